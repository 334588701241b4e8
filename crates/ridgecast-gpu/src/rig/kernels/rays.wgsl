// A plain batch of rays.

// `first` has origins, and `second` directions of any length. `third` may have limits, and `fourth` environments,
// where a negative one sees all. An invalid ray misses.
@compute @workgroup_size(64)
fn rays(@builtin(global_invocation_id) id: vec3u) {
    if !take_item(id) {
        return;
    }
    origin = read_point(job.first, 0u, 1u);
    let way = read_vector(job.second, 0u, 1u);
    var limit = job.farthest;
    if is_given(job.third) {
        let parts = read_real(job.third, 0u);
        limit = parts.x + parts.y;
    }
    var own_set = ALL_SETS;
    if is_given(job.fourth) {
        let number = read_whole(job.fourth);
        own_set = select(select(job.set_count, min(number.x, job.set_count) + 1u, number.y == 0u), ALL_SETS, number.y >= 0x80000000u);
    }
    excluded = job.excluded;
    if largest(way) > 1e-30 && limit >= 0.0 && !is_invalid {
        let scaled = way / largest(way);
        direction = scaled / length(scaled);
        if !is_spoiled(own_set) {
            trace(own_set, limit);
        }
    }
    write_scalars(item, reach);
    if takes_vectors() {
        write_vectors(item, reach, 1.0, origin, direction, IDENTITY);
    }
}
