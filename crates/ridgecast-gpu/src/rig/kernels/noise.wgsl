// The counter-based noise and dropout of `ridgecast-sight`'s rig. A 64-bit number is its low and its high word.

fn long_sum(one: vec2u, other: vec2u) -> vec2u {
    let sum = one + other;
    return vec2u(sum.x, sum.y + u32(sum.x < one.x));
}

fn long_product(one: vec2u, other: vec2u) -> vec2u {
    return vec2u(one.x * other.x, high_product(one.x, other.x) + one.x * other.y + one.y * other.x);
}

fn folded(state: vec2u, shift: u32) -> vec2u {
    return state ^ vec2u((state.x >> shift) | (state.y << (32u - shift)), state.y >> shift);
}

fn splitmix(counter: vec2u) -> vec2u {
    var state = long_sum(counter, vec2u(0x7f4a7c15u, 0x9e3779b9u));
    state = long_product(folded(state, 30u), vec2u(0x1ce4e5b9u, 0xbf58476du));
    state = long_product(folded(state, 27u), vec2u(0x133111ebu, 0x94d049bbu));
    return folded(state, 31u);
}

fn key_at_step(robot: u32, step: vec2u) -> vec2u {
    return splitmix(splitmix(splitmix(job.seed) ^ vec2u(robot, 0u)) ^ step);
}

fn is_dropped(key: vec2u, beam: u32) -> bool {
    return job.dropout.x != 0u && splitmix(~key ^ vec2u(beam, 0u)).x <= job.dropout.y;
}

// The CPU's series, since WGSL's own logarithm is coarse near 1.
fn logarithm(value: f32) -> f32 {
    let exponent = (bitcast<i32>(value) - 0x3f3504f3i) >> 23u;
    let mantissa = bitcast<f32>(bitcast<i32>(value) - exponent * 0x800000i);
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let square = ratio * ratio;
    return f32(exponent) * 0.6931471805599453 + ratio * (2.0 + square * (2.0 / 3.0 + square * (0.4 + square * (2.0 / 7.0))));
}

// Box and Muller's transform.
fn gaussian(key: vec2u, beam: u32) -> f32 {
    const SCALE = 1.0 / 2147483648.0;
    let bits = splitmix(key ^ vec2u(beam, 0u));
    let radius = sqrt(max(-2.0 * logarithm(f32((bits.y >> 1u) | 1u) * SCALE), 0.0));
    return radius * sine_of_turns(f32(bitcast<i32>(bits.x)) * (0.25 * SCALE));
}
