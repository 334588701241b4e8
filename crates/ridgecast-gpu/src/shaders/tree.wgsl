// A walk through a binary tree of boxes, nearer child first. WGSL has no generics, so this text is included
// once for meshes and once for instances, with the three names in capitals replaced.
//
// A node is four quads: each child's low corner with its link, and its high corner. A link of 0 is no child.

fn WALK(probe: Probe, root: u32) {
    const LEAF = 0x80000000u;
    var stack: array<u32, 61>;
    var depth = 0u;
    var link = 0u;
    // A plane of a box then takes one multiply-add.
    let rate = probe.scale * probe.inverse;
    let to_low = (-probe.origin - 2.0 * probe.pad) * probe.inverse;
    let to_high = (-probe.origin + 2.0 * probe.pad) * probe.inverse;
    while take_step() && reach >= 0.0 {
        var next = 0u;
        if link >= LEAF {
            VISIT(probe, root + (link - LEAF));
        } else {
            let first = FETCH(root + link);
            let second = FETCH(root + link + 2u);
            let one = span_between(vector_of(first) * rate + to_low, vector_of(FETCH(root + link + 1u)) * rate + to_high);
            let other = span_between(vector_of(second) * rate + to_low, vector_of(FETCH(root + link + 3u)) * rate + to_high);
            let enters = max(vec2f(one.x, other.x), vec2f(0.0)) <= min(vec2f(one.y, other.y), vec2f(reach));
            var links = select(vec2u(0u), vec2u(first.w, second.w), enters);
            if links.x == 0u || (links.y != 0u && other.x < one.x) {
                links = links.yx;
            }
            if links.y != 0u {
                stack[depth] = links.y;
                depth += 1u;
            }
            next = links.x;
        }
        if next == 0u {
            if depth == 0u {
                break;
            }
            depth -= 1u;
            next = stack[depth];
        }
        link = next;
    }
}
