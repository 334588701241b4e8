// One ray from each sample of a field toward one light.

// The weight that has arrived, and the greatest squared sine at which the sky is known to be hidden.
@group(1) @binding(2) var<storage, read_write> sums: array<vec2f>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= job.count {
        return;
    }
    var field = field_of(job.root);
    let number = job.first + id.x;
    let sample = vec2u(number % (field.cells.x + 1u), field.cells.y - number / (field.cells.x + 1u));
    let bits = height_bits(field, sample);
    if (bits & 0x7fffffffu) > 0x7f800000u {
        return;
    }
    field.anchor = vec3f(vec2f(sample), bitcast<f32>(bits));

    var sum = sums[id.x];
    // For the sky, each dispatch halves the interval that holds the horizon.
    let tried = sum.y + job.stride;
    let is_sky = job.stride > 0.0;
    let direction = select(job.light, vec3f(job.light.xy * sqrt(1.0 - tried), sqrt(tried)), is_sky);
    begin(4.0);
    walk_field(probe_of(vec3f(0.0), direction, bitcast<f32>(load(job.root + 2u).w), 2e-6), field);

    sum.y = select(sum.y, tried, is_blocked);
    if !is_sky {
        sum.x += select(job.weight, 0.0, is_blocked);
    } else if job.weight > 0.0 {
        sum = vec2f(sum.x + job.weight * (1.0 - select(0.0, sum.y + 0.5 * job.stride, sum.y > 0.0)), 0.0);
    }
    sums[id.x] = select(vec2f(-1e30, 0.0), sum, loops_still_run(job.two));
}
