// A walk through a height field's quadtree, without a stack. `layout/field.rs` lays it out.

struct Field {
    cells: vec2u,
    cell_size: vec2f,
    // The sample index, and the height in metres, from which the ray's origin counts.
    anchor: vec3f,
    // The address of the table of levels. The heights follow it.
    address: u32,
    top_level: u32,
}

const LEVEL_TABLE_QUADS = 4u;
const LEAF_SIDE = 4u;

fn field_of(record: u32) -> Field {
    let grid = load(record + 5u);
    let lengths = bitcast<vec4f>(load(record + 6u));
    return Field(grid.xy, lengths.xy, vec3f(vec2f(grid.xy) * 0.5, lengths.z), grid.z, grid.w);
}

fn word(address: u32, index: u32) -> u32 {
    return load(address + (index >> 2u))[index & 3u];
}

// As bits, since a GPU need not keep NaN apart from numbers.
fn height_bits(field: Field, sample: vec2u) -> u32 {
    let index = (field.cells.y - sample.y) * (field.cells.x + 1u) + sample.x;
    return word(field.address + LEVEL_TABLE_QUADS, index);
}

// How far grid lines and heights are from the ray's origin.
fn east_of(probe: Probe, field: Field, columns: vec4f) -> vec4f {
    return (columns - field.anchor.x) * field.cell_size.x - probe.origin.x;
}

fn north_of(probe: Probe, field: Field, rows: vec4f) -> vec4f {
    return (rows - field.anchor.y) * field.cell_size.y - probe.origin.y;
}

fn up_of(probe: Probe, field: Field, heights: vec4f) -> vec4f {
    return (heights - field.anchor.z) * probe.scale.z - probe.origin.z;
}

fn test_cell(probe: Probe, field: Field, cell: vec2u, span: vec2f) {
    let bits = vec4u(
        height_bits(field, cell),
        height_bits(field, cell + vec2u(1u, 0u)),
        height_bits(field, cell + vec2u(0u, 1u)),
        height_bits(field, cell + 1u),
    );
    let is_hole = (bits & vec4u(0x7fffffffu)) > vec4u(0x7f800000u);
    if is_hole.x || is_hole.w {
        return;
    }
    let x = east_of(probe, field, f32(cell.x) + vec4f(0.0, 1.0, 0.0, 1.0));
    let y = north_of(probe, field, f32(cell.y) + vec4f(0.0, 0.0, 1.0, 1.0));
    let z = up_of(probe, field, bitcast<vec4f>(select(bits, bits.xxxx, is_hole)));
    let low = vec3f(x.x, y.x, select(min(min(z.x, z.y), min(z.z, z.w)), -FAR, LIGHTING));
    let high = vec3f(x.w, y.w, max(max(z.x, z.y), max(z.z, z.w)));
    let own = span_of_box(probe, low - 2.0 * probe.pad, high + 2.0 * probe.pad);
    if max(own.x, span.x) > min(own.y, span.y) {
        return;
    }
    let first = 2u * (cell.y * field.cells.x + cell.x);
    for (var half = 0u; half < 2u; half += 1u) {
        let is_north_west = half == 1u;
        if !select(is_hole.y, is_hole.z, is_north_west) {
            let third = select(vec3f(x.y, y.y, z.y), vec3f(x.z, y.z, z.z), is_north_west);
            if LIGHTING {
                test_shadow(probe, vec3f(x.x, y.x, z.x), third, vec3f(x.w, y.w, z.w));
            } else {
                test_triangle(probe, vec3f(x.x, y.x, z.x), third, vec3f(x.w, y.w, z.w), first + half);
            }
        }
    }
}

// The first and last cell along one axis that the ray is over during a span.
fn cells_under(probe: Probe, origin: f32, direction: f32, span: vec2f, cell_size: f32, anchor: f32, limits: vec2u) -> vec2u {
    let ends = origin + direction * span;
    let padded = vec2f(min(ends.x, ends.y), max(ends.x, ends.y)) + vec2f(-2.0, 2.0) * probe.pad;
    return vec2u(clamp(floor(padded / cell_size + anchor), vec2f(f32(limits.x)), vec2f(f32(limits.y))));
}

fn test_leaf(probe: Probe, field: Field, leaf: vec2u, span: vec2f) {
    let first = leaf * LEAF_SIDE;
    let last = min(first + LEAF_SIDE, field.cells) - 1u;
    let rows = cells_under(probe, probe.origin.y, probe.direction.y, span, field.cell_size.y, field.anchor.y, vec2u(first.y, last.y));
    // One loop over all cells keeps neighbouring rays in step.
    var cell = vec2u(1u, rows.x - 1u);
    var last_column = 0u;
    loop {
        if cell.x > last_column {
            if cell.y == rows.y {
                break;
            }
            cell.y += 1u;
            let sides = north_of(probe, field, f32(cell.y) + vec4f(0.0, 1.0, 0.0, 0.0)).xy;
            let times = (sides + vec2f(-2.0, 2.0) * probe.pad) * probe.inverse.y;
            let within = clamp(times, span.xx, span.yy);
            let columns = cells_under(probe, probe.origin.x, probe.direction.x, within, field.cell_size.x, field.anchor.x, vec2u(first.x, last.x));
            cell.x = columns.x;
            last_column = columns.y;
        }
        test_cell(probe, field, cell, span);
        steps += 1u;
        cell.x += 1u;
    }
}

fn walk_field(probe: Probe, field: Field) {
    let pad = 2.0 * probe.pad;
    // A child's number, with this flipped, is its place in the ray's order.
    let flip = u32(probe.inverse.x < 0.0) | (u32(probe.inverse.y < 0.0) << 1u);
    let order = vec4u(1u) << (vec4u(0u, 1u, 2u, 3u) ^ vec4u(flip));
    var level = field.top_level;
    var node = vec2u(0u);
    // Four bits for each level: the children that are still to be visited.
    var trail = vec2u(0u);
    while take_step() && reach >= 0.0 {
        let side = LEAF_SIDE << level;
        let stride = (field.cells.x + 2u * side - 1u) >> (level + 3u);
        let address = field.address + word(field.address, level) + 2u * (node.y * stride + node.x);
        let bottoms = bitcast<vec4f>(load(address));
        let tops = bitcast<vec4f>(load(address + 1u));

        let lines = vec4f(0.0, 1.0, 1.0, 2.0) * f32(side);
        let pads = vec4f(-pad, pad, -pad, pad);
        let x = (east_of(probe, field, f32(2u * side * node.x) + lines) + pads) * probe.inverse.x;
        let y = (north_of(probe, field, f32(2u * side * node.y) + lines) + pads) * probe.inverse.y;
        let exists = bottoms <= tops;
        let anchor = vec4f(field.anchor.z);
        let floors = select(up_of(probe, field, select(anchor, bottoms, exists)), vec4f(-FAR), LIGHTING);
        let below = (floors - pad) * probe.inverse.z;
        let above = (up_of(probe, field, select(anchor, tops, exists)) + pad) * probe.inverse.z;
        let enter = max(max(min(x.xzxz, x.ywyw), min(y.xxzz, y.yyww)), max(min(below, above), vec4f(0.0)));
        let leave = min(min(max(x.xzxz, x.ywyw), max(y.xxzz, y.yyww)), min(max(below, above), vec4f(reach)));
        let bits = select(vec4u(0u), order, (enter <= leave) & exists);
        var children = bits.x | bits.y | bits.z | bits.w;

        if level == 0u {
            for (; children != 0u; children &= children - 1u) {
                let child = firstTrailingBit(children) ^ flip;
                if enter[child] <= reach {
                    test_leaf(probe, field, 2u * node + vec2u(child & 1u, child >> 1u), vec2f(enter[child], leave[child]));
                }
            }
        }
        let placed = children << (4u * (level & 7u));
        trail |= select(vec2u(placed, 0u), vec2u(0u, placed), level >= 8u);
        if all(trail == vec2u(0u)) {
            break;
        }
        let is_deep = trail.x != 0u;
        let bit = select(32u + firstTrailingBit(trail.y), firstTrailingBit(trail.x), is_deep);
        trail &= trail - select(vec2u(0u, 1u), vec2u(1u, 0u), is_deep);
        let child = (bit & 3u) ^ flip;
        node = 2u * (node >> vec2u((bit >> 2u) - level)) + vec2u(child & 1u, child >> 1u);
        level = (bit >> 2u) - 1u;
    }
}
