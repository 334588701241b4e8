// Decides hits, in floats that a compiler may fuse or reorder.
//
// Triangles take the sheared test of Woop, Benthin and Wald (2013), with a bound on its rounding. A ray that may
// touch an edge hits the triangles on both sides of it, so none leaks. Lengths are metres.

// Half a unit in the last place.
const ROUNDING = 1.0 / 16777216.0;

// Only the exact path limits a ray's steps, since it can hand the ray to the CPU.
fn take_step() -> bool {
    return true;
}

// A point at a distance d from the ray's origin is off by at most `doubt * (d + slack)` across the ray.
var<private> doubt: f32;
var<private> slack: f32;
// The normal of the nearest hit in the instance at hand, of any length. It is zero until there is one.
var<private> own_normal: vec3f;

fn accept(distance: f32, normal: vec3f) {
    if distance >= 0.0 && distance <= reach {
        reach = distance;
        own_normal = normal;
    }
}

// The least depth at which the ray passes an edge within `radius`, or FAR. The corners are sheared, so that the ray is
// at the origin of x and y.
fn depth_of_edges(x: vec3f, y: vec3f, depths: vec3f, radius: f32) -> f32 {
    let run = x.yzx - x;
    let rise = y.yzx - y;
    let shares = clamp(-(x * run + y * rise) / max(run * run + rise * rise, vec3f(1e-36)), vec3f(0.0), vec3f(1.0));
    let aside = x + shares * run;
    let above = y + shares * rise;
    let near = select(vec3f(FAR), depths + shares * (depths.yzx - depths), aside * aside + above * above <= vec3f(radius * radius));
    return min(near.x, min(near.y, near.z));
}

// The corners are relative to the ray's origin.
fn test_triangle(probe: Probe, a: vec3f, b: vec3f, c: vec3f, _primitive: u32) {
    let corners = mat3x3f(a, b, c);
    let x = probe.across * corners;
    let y = probe.upward * corners;
    let pad = doubt * (max(largest(a), max(largest(b), largest(c))) + slack);
    let weights = x.yzx * y.zxy - y.yzx * x.zxy;
    // Each factor is off by at most the pad. The further quarter covers rounding the products.
    let sizes = abs(x) + abs(y);
    let errors = (1.25 * (sizes.yzx + sizes.zxy) + 2.0 * pad) * pad;
    if any(weights > errors) && any(weights < -errors) {
        return;
    }
    if all(x > vec3f(pad)) || all(x < vec3f(-pad)) || all(y > vec3f(pad)) || all(y < vec3f(-pad)) {
        return;
    }
    // With the second edge at right angles to the first, the product does not cancel for a sliver.
    let edge = b - a;
    let product = cross(edge, (c - a) - edge * (dot(edge, c - a) / max(dot(edge, edge), 1e-36)));
    let normal = product * (1.0 / max(largest(product), 1e-36));
    let facing = dot(normal, probe.direction);
    // It has no area across the ray. A fused product of two equal edges is not zero.
    if facing == 0.0 || all(b == c) {
        return;
    }
    // The plane gives the distance, which is then exact on level ground however large its triangles are.
    let depths = probe.along * corners;
    var distance = clamp(dot(normal, a) / facing, min(depths.x, min(depths.y, depths.z)), max(depths.x, max(depths.y, depths.z)));
    let is_inside = any(weights > vec3f(0.0)) != any(weights < vec3f(0.0));
    if !is_inside || abs(facing) < 0.05 {
        let at_edge = depth_of_edges(x, y, depths, 1.5 * pad);
        if at_edge < FAR {
            // A plane that is seen nearly edge on says little. The edge still stops the ray, but yields to a neighbour.
            distance = select(at_edge + 2.0 * pad, distance, abs(distance - at_edge) <= 4.0 * pad && abs(facing) > 0.1);
        } else if !is_inside {
            return;
        }
    }
    accept(distance, normal);
}

fn test_shape(probe: Probe, kind: u32, size: vec3f) {
    let grown = span_of_shape(probe, kind, size, doubt * (largest(size) + slack));
    if grown.x > min(grown.y, reach) || grown.y < 0.0 {
        return;
    }
    let exact = span_of_shape(probe, kind, size, 0.0);
    let span = select(grown, exact, exact.x <= exact.y);
    let distance = select(span.y, span.x, span.x >= 0.0);
    let point = probe.origin + probe.direction * distance;
    let gaps = abs(point) - size;
    var normal = vec3f(0.0, 0.0, 1.0);
    if kind == CAPSULE {
        normal = vec3f(point.xy, point.z - clamp(point.z, -size.z, size.z));
    } else if kind == CYLINDER {
        normal = select(normal, vec3f(point.xy, 0.0), length(point.xy) - size.x > gaps.z);
    } else if max(gaps.x, gaps.y) > gaps.z {
        normal = select(vec3f(0.0, 1.0, 0.0), vec3f(1.0, 0.0, 0.0), gaps.x > gaps.y);
    }
    accept(distance, select(normal, probe.direction, largest(normal) == 0.0));
}
