// A ray in one geometry's frame. The exact path and a rig's kernels share this, and the walks that take it.

struct Probe {
    origin: vec3f,
    direction: vec3f,
    inverse: vec3f,
    // From stored metres to the ray's unit of length.
    scale: vec3f,
    // Bounds the error of any coordinate relative to the ray.
    pad: f32,
    // Rows of the shear that takes the ray to the z axis, and a point's z to its distance.
    across: vec3f,
    upward: vec3f,
    along: vec3f,
}

// The kinds of record.
const FIELD = 1u;
const TREE = 2u;
const TRIANGLE = 3u;
const CAPSULE = 4u;
const CYLINDER = 5u;
const CUBOID = 6u;

// The distance beyond which nothing can be nearest any more.
var<private> reach: f32;

fn probe_of(origin: vec3f, direction: vec3f, scale: f32, pad: f32) -> Probe {
    let size = abs(direction);
    let inverse = select(vec3f(1.0), vec3f(-1.0), direction < vec3f(0.0)) / max(size, vec3f(1e-12));
    var main = vec3f(0.0, 0.0, 1.0);
    if size.x >= max(size.y, size.z) {
        main = vec3f(1.0, 0.0, 0.0);
    } else if size.y >= size.z {
        main = vec3f(0.0, 1.0, 0.0);
    }
    let along = main * inverse;
    let across = main.zxy - along * dot(main.zxy, direction);
    let upward = main.yzx - along * dot(main.yzx, direction);
    return Probe(origin, direction, inverse, vec3f(scale), pad, across, upward, along);
}

fn largest(vector: vec3f) -> f32 {
    let size = abs(vector);
    return max(size.x, max(size.y, size.z));
}

fn vector_of(quad: vec4u) -> vec3f {
    return bitcast<vec3f>(quad.xyz);
}

// Where the ray is within a box that is given relative to its origin.
fn span_of_box(probe: Probe, low: vec3f, high: vec3f) -> vec2f {
    return span_between(low * probe.inverse, high * probe.inverse);
}

// The same from the distances to its low and its high planes.
fn span_between(one: vec3f, other: vec3f) -> vec2f {
    let enter = min(one, other);
    let leave = max(one, other);
    return vec2f(max(enter.x, max(enter.y, enter.z)), min(leave.x, min(leave.y, leave.z)));
}

// Mesa's software driver silently ends all loops after 65,535 rounds in all. `rounds` is 2, which the
// compiler must not know.
fn loops_still_run(rounds: u32) -> bool {
    var count = 0u;
    for (var left = rounds; left != 0u; left >>= 1u) {
        count = 3u * count + 1u;
    }
    return count == 4u;
}
