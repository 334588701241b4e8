// Poses instances from the caller's array, and refits their trees bottom-up, one level for each launch.
//
// The fourth word of a box's high corner says whether an instance below it has an invalid pose.

// `first` has the poses. For each, the list has the instance's centre in its own frame with the address of its
// record, which is 0 if it is hidden, and the signs of its scale with the address of its box.
@compute @workgroup_size(64)
fn place(@builtin(global_invocation_id) id: vec3u) {
    if !take_item(id) {
        return;
    }
    let entry = job.list + 2u * ((job.first_row + item.x) * job.per_row + item.y);
    let record = own(entry).w;
    if record == 0u {
        return;
    }
    let pose = read_pose(job.first);
    let centre = moved(pose.position, pose.axes * own_floats(entry).xyz);
    let signs = own_floats(entry + 1u);
    let x = pose.axes[0] * signs.x;
    let y = pose.axes[1] * signs.y;
    let z = pose.axes[2] * signs.z;
    let extent = abs(x) * own_floats(record).w + abs(y) * own_floats(record + 1u).w + abs(z) * own_floats(record + 2u).w;
    let flags = (own(record + 3u).w & ~IS_UNPLACED) | select(0u, IS_UNPLACED, is_invalid);
    set_own_vector(record, x);
    set_own_vector(record + 1u, y);
    set_own_vector(record + 2u, z);
    set_own(record + 3u, vec4u(bitcast<vec3u>(centre.high), flags));
    set_own_vector(record + 4u, centre.low);

    let middle = opaque(centre.high - job.centre.xyz) + centre.low;
    let padded = extent + 32.0 * ROUNDING * (largest(middle) + largest(extent));
    let slot = own(entry + 1u).w;
    set_own_vector(slot, middle - padded);
    set_own(slot + 1u, vec4u(bitcast<vec3u>(middle + padded), u32(is_invalid)));
}

// The list has the address of each box to fit, and of the node that holds its two children.
@compute @workgroup_size(64)
fn refit(@builtin(global_invocation_id) id: vec3u) {
    if !take_item(id) {
        return;
    }
    let entry = own(job.list + job.first_row + item.x);
    let node = entry.y;
    let high = max(own_floats(node + 1u).xyz, own_floats(node + 3u).xyz);
    set_own_vector(entry.x, min(own_floats(node).xyz, own_floats(node + 2u).xyz));
    set_own(entry.x + 1u, vec4u(bitcast<vec3u>(high), own(node + 1u).w | own(node + 3u).w));
}
