// Where a ray's line is within a capsule, a cylinder or a box.

const NO_SPAN = vec2f(FAR, -FAR);

// Through the closest point, since the textbook's discriminant cancels.
fn span_of_ball(origin: vec3f, direction: vec3f, radius: f32) -> vec2f {
    let speed = dot(direction, direction);
    if speed < 1e-24 {
        return select(NO_SPAN, -NO_SPAN, dot(origin, origin) <= radius * radius);
    }
    let middle = -dot(origin, direction) / speed;
    let aside = origin + direction * middle;
    let room = radius * radius - dot(aside, aside);
    return select(NO_SPAN, middle + vec2f(-1.0, 1.0) * sqrt(max(room, 0.0) / speed), room >= 0.0);
}

fn joined(one: vec2f, other: vec2f) -> vec2f {
    return vec2f(min(one.x, other.x), max(one.y, other.y));
}

// `size` is a box's half extents, or the radius twice and the half height.
fn span_of_shape(probe: Probe, kind: u32, size: vec3f, growth: f32) -> vec2f {
    let is_round = kind == CAPSULE;
    let half = size + vec3f(growth, growth, select(growth, 0.0, is_round));
    if any(half < vec3f(0.0)) {
        return NO_SPAN;
    }
    var span = span_of_box(probe, -half - probe.origin, half - probe.origin);
    if kind != CUBOID {
        let level = vec3f(1.0, 1.0, 0.0);
        let tube = span_of_ball(probe.origin * level, probe.direction * level, half.x);
        span = vec2f(max(span.x, tube.x), min(span.y, tube.y));
    }
    span = select(NO_SPAN, span, span.x <= span.y);
    if is_round {
        let end = vec3f(0.0, 0.0, half.z);
        span = joined(span, span_of_ball(probe.origin - end, probe.direction, half.x));
        span = joined(span, span_of_ball(probe.origin + end, probe.direction, half.x));
    }
    return span;
}
