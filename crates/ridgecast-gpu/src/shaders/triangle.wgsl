// The sheared test of Woop, Benthin and Wald (2013), with error bounds in place of exact signs.

// The corners are relative to the ray's origin.
fn test_triangle(probe: Probe, a: vec3f, b: vec3f, c: vec3f, primitive: u32) {
    let corners = mat3x3f(a, b, c);
    let x = probe.across * corners;
    let y = probe.upward * corners;
    let pad = probe.pad;
    if all(x > vec3f(pad)) || all(x < vec3f(-pad)) || all(y > vec3f(pad)) || all(y < vec3f(-pad)) {
        return;
    }
    let weights = x.yzx * y.zxy - y.yzx * x.zxy;
    // Each factor is off by at most the pad. The further half covers rounding the products.
    let sizes = abs(x) + abs(y);
    let errors = (1.5 * (sizes.yzx + sizes.zxy) + 2.0 * pad) * pad;
    let is_left = weights > errors;
    let is_right = weights < -errors;
    if any(is_left) && any(is_right) {
        return;
    }

    let depths = probe.along * corners;
    var low = min(depths.x, min(depths.y, depths.z));
    var high = max(depths.x, max(depths.y, depths.z));
    let area = dot(weights, vec3f(1.0));
    let error = dot(errors, vec3f(1.0));
    if abs(area) > error {
        // A true hit's weights cancel around its depth, so only their errors move the estimate.
        let distance = low + dot(weights, depths - low) / area;
        let spread = (high - low) * (error / abs(area));
        low = max(low, distance - spread);
        high = min(high, distance + spread);
    }
    offer(low - 3.0 * pad, high + 3.0 * pad, all(is_left) || all(is_right), primitive);
}

// For lighting, where ground is solid: a ray is blocked if it passes under an edge. The origin is a sample, and the
// corners are exact differences from it, so neighbouring triangles agree.
fn test_shadow(probe: Probe, a: vec3f, b: vec3f, c: vec3f) {
    let corners = mat3x3f(a, b, c);
    let heading = probe.direction.xy;
    let run = vec3f(heading, 0.0) * corners;
    let raw_sides = vec3f(-heading.y, heading.x, 0.0) * corners;
    let sides = select(raw_sides, vec3f(0.0), abs(raw_sides) <= 1e-6 * abs(run));
    let crosses = (sign(sides) * sign(sides.yzx) <= vec3f(0.0)) & (sides != sides.yzx);
    let share = sides / select(vec3f(1.0), sides - sides.yzx, crosses);
    let heights = vec3f(a.z, b.z, c.z);
    // Both are times the heading's squared length. Touching is lit, and so is a crossing at the origin itself.
    let ground = mix(heights, heights.yzx, share) * dot(heading, heading);
    let distance = mix(run, run.yzx, share);
    let is_ahead = distance > 1e-5 * (abs(run) + abs(run.yzx));
    if any(crosses & is_ahead & (ground > 1.000001 * distance * probe.direction.z)) {
        is_blocked = true;
        reach = -FAR;
    }
}
