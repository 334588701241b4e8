// What a ray has found so far, on the exact path.
//
// Nothing here decides a hit. Each test says "no", "surely" or "perhaps", with a pad that covers any
// rounding, fusing or reordering, and the CPU tests exactly what is left. Lengths are in the scene's
// unit, in which everything lies within 1 of the centre.

// Farther than any two points of a scene are apart.
const FAR = 8.0;
// Keeps a dispatch short. A ray that needs more is traced by the CPU.
const MOST_STEPS = 8192u;

// The ray's own limit.
var<private> range: f32;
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

// The true surface lies between the shape grown and shrunk by the pad.
fn test_shape(probe: Probe, kind: u32, size: vec3f) {
    let pad = 3.0 * probe.pad;
    let outer = span_of_shape(probe, kind, size, pad) + vec2f(-pad, pad);
    if outer.x <= outer.y {
        let inner = span_of_shape(probe, kind, size, -pad);
        let is_sure = inner.x <= inner.y && outer.x > 0.0;
        offer(outer.x, select(outer.y, inner.x + pad, is_sure), is_sure, 0u);
    }
}
