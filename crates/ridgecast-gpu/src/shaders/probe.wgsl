// A ray in one geometry's frame, and what it has found so far.
//
// Nothing here decides a hit. Each test says "no", "surely" or "perhaps", with a pad that covers any
// rounding, fusing or reordering, and the CPU tests exactly what is left. Lengths are in the scene's
// unit, in which everything lies within 1 of the centre.

struct Probe {
    origin: vec3f,
    direction: vec3f,
    inverse: vec3f,
    // From stored metres to the unit.
    scale: vec3f,
    // Bounds the error of any coordinate relative to the ray.
    pad: f32,
    // Rows of the shear that takes the ray to the z axis, and a point's z to its distance.
    across: vec3f,
    upward: vec3f,
    along: vec3f,
}

// Farther than any two points of a scene are apart.
const FAR = 8.0;
// Keeps a dispatch short. A ray that needs more is traced by the CPU.
const MOST_STEPS = 8192u;

// The ray's own limit, and the distance beyond which nothing can be nearest any more.
var<private> range: f32;
var<private> reach: f32;
// Four candidates, each with the least distance that it may have. One beyond the reach is a free slot.
var<private> lows: vec4f;
var<private> primitives: vec4u;
var<private> owners: vec4u;
// The least distance of any candidate that found no slot.
var<private> overflow: f32;
var<private> owner: u32;
var<private> is_blocked: bool;
var<private> steps: u32;

fn begin(limit: f32) {
    range = limit;
    reach = limit;
    lows = vec4f(FAR);
    overflow = FAR;
}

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

// Where the ray is within a box that is given relative to its origin.
fn span_of_box(probe: Probe, low: vec3f, high: vec3f) -> vec2f {
    let one = low * probe.inverse;
    let other = high * probe.inverse;
    let enter = min(one, other);
    let leave = max(one, other);
    return vec2f(max(enter.x, max(enter.y, enter.z)), min(leave.x, min(leave.y, leave.z)));
}

fn take_step() -> bool {
    steps += 1u;
    return LIGHTING || steps <= MOST_STEPS;
}

// If the ray's line hits the primitive, it does so between `low` and `high`.
fn offer(low: f32, high: f32, is_sure: bool, primitive: u32) {
    if high < 0.0 || low > reach {
        return;
    }
    if is_sure && low > 0.0 && high < range {
        if ANY_HIT {
            is_blocked = true;
            reach = -FAR;
            return;
        }
        reach = min(reach, high);
    }
    let free = lows > vec4f(reach);
    let slot = vec4(free.x, free.y && !free.x, free.z && !any(free.xy), free.w && !any(free.xyz));
    lows = select(lows, vec4f(low), slot);
    primitives = select(primitives, vec4u(primitive), slot);
    owners = select(owners, vec4u(owner), slot);
    overflow = select(min(overflow, low), overflow, any(free));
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
