// Writes what one ray has found into the caller's arrays.

// A bit for each output that is left as it is.
var<private> skipped: u32;

fn takes(rows: Rows, number: u32) -> bool {
    return is_given(rows) && ((skipped >> number) & 1u) == 0u;
}

fn range_bits(reading: f32) -> u32 {
    return select(job.miss, bitcast<u32>(reading), struck != 0u);
}

// The range, the instance and the label.
fn write_scalars(place: vec2u, reading: f32) {
    var names = vec2u(0xffffffffu);
    if struck != 0u && (takes(job.instance, 4u) || takes(job.label, 5u)) {
        names = vec2u(own(struck + 7u).w, own(struck + 3u).w >> 16u);
    }
    if takes(job.range, 0u) {
        write_word(job.range, place, 0u, range_bits(reading));
    }
    if takes(job.instance, 4u) {
        write_word(job.instance, place, 0u, names.x);
    }
    if takes(job.label, 5u) {
        write_word(job.label, place, 0u, names.y);
    }
}

fn takes_vectors() -> bool {
    return takes(job.point, 1u) || takes(job.normal, 2u) || takes(job.incidence, 3u);
}

// The point, the normal and the incidence. `reading` is `scale` times the metres along the ray. The point lies on the
// line from `start` along `heading`, and `frame` has the axes in which the normal is given.
fn write_vectors(place: vec2u, reading: f32, scale: f32, start: Point, heading: vec3f, frame: mat3x3f) {
    let bits = range_bits(reading);
    if takes(job.point, 1u) {
        let point = start.high + opaque(start.low + heading * (bitcast<f32>(bits) / scale));
        write_vector(job.point, place, select(bitcast<vec3u>(point), vec3u(bits), (bits & 0x7fffffffu) > 0x7f800000u));
    }
    let normal = select(vec3f(0.0), struck_normal / length(struck_normal), struck != 0u);
    let cosine = dot(normal, direction);
    if takes(job.normal, 2u) {
        write_vector(job.normal, place, bitcast<vec3u>(select(normal, -normal, cosine > 0.0) * frame));
    }
    if takes(job.incidence, 3u) {
        write_word(job.incidence, place, 0u, bitcast<u32>(min(abs(cosine), 1.0)));
    }
}
