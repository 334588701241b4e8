// Rays over a height field: a hierarchical DDA through its min-max pyramid, as in Tevs, Ihrke and Seidel (2008).
// `layout/field.rs` lays it out.
//
// Over one triangle, the ray's height above the ground is linear. The ray hits where that changes its sign, or
// comes within its own rounding of zero. The next triangle starts where the last one ends, so none leaks.
//
// Lengths on the map are cells, and count from the sample next to the ray's origin. So hits are as exact on a wide
// field as on a narrow one. Each axis is mirrored if the ray runs against it: cell k is then called ~k.

struct Ground {
    // The address of the table of levels. The heights follow it.
    address: u32,
    cells: vec2u,
    // All ones for an axis that is mirrored.
    mirror: vec2i,
    // The grid line, and the stored height, from which the origin counts.
    anchor: vec2i,
    base: f32,
    origin: vec3f,
    // For each metre along the ray.
    rate: vec3f,
    // Cells, and stored heights, for each metre.
    per_metre: vec3f,
}

const LEVEL_TABLE_QUADS = 4u;
// A leaf of the pyramid is 2 to this power cells wide.
const LEAF_SHIFT = 2u;

// A rate of zero gives a distance that is never reached, and no infinity.
fn inverse_of(rate: f32) -> f32 {
    return 1.0 / select(rate, 1e-25, abs(rate) < 1e-25);
}

// The span is the metres along the ray between which it is over this triangle. The gap is its height above the
// triangle's plane at `first`, and `rises` are that plane's over a cell.
fn test_plane(ground: Ground, span: vec2f, first: f32, gap: f32, rises: vec2f, heading: vec2f) {
    let rate = ground.rate.z - dot(rises, heading);
    let gaps = gap + rate * (span - first);
    let pads = (span + slack) * (doubt * (dot(abs(rises), ground.per_metre.xy) + ground.per_metre.z));
    if span.x <= span.y && any(gaps <= pads) && any(gaps >= -pads) {
        let root = first - gap * inverse_of(rate);
        accept(clamp(root, span.x, span.y), vec3f(-rises, 1.0) * ground.per_metre);
    }
}

fn test_cell(ground: Ground, cell: vec2i, span: vec2f) {
    let own_cell = vec2u(cell ^ ground.mirror);
    let north = (ground.cells.y - 1u - own_cell.y) * (ground.cells.x + 1u) + own_cell.x;
    let south = north + ground.cells.x + 1u;
    let address = ground.address + LEVEL_TABLE_QUADS;
    // As bits, since a GPU need not keep NaN apart from numbers.
    let bits = vec4u(word(address, south), word(address, south + 1u), word(address, north), word(address, north + 1u));
    let is_hole = (bits & vec4u(0x7fffffffu)) > vec4u(0x7f800000u);
    if is_hole.x || is_hole.w {
        return;
    }
    let heights = bitcast<vec4f>(select(bits, bits.xxxx, is_hole)) - ground.base;
    let levels = ground.origin.z + ground.rate.z * span;
    let top = max(max(heights.x, heights.y), max(heights.z, heights.w));
    if min(levels.x, levels.y) > top + doubt * (span.y + slack) * ground.per_metre.z {
        return;
    }

    // Where the ray starts in the cell and how it runs, without the mirror.
    let signs = select(vec2f(1.0), vec2f(-1.0), ground.mirror != vec2i(0));
    let within = ((ground.origin.xy - vec2f(cell - ground.anchor)) + ground.rate.xy * span.x) * signs - min(signs, vec2f(0.0));
    let heading = ground.rate.xy * signs;
    // The two halves overlap a little, so that a ray on the diagonal meets the one that is no hole.
    let inverse = inverse_of(heading.x - heading.y);
    let overlap = doubt * slack * (ground.per_metre.x + ground.per_metre.y);
    let crossings = span.x + (within.y - within.x + vec2f(-overlap, overlap)) * inverse;
    let before = vec2f(span.x, min(span.y, max(crossings.x, crossings.y)));
    let after = vec2f(max(span.x, min(crossings.x, crossings.y)), span.y);
    let gap = levels.x - heights.x;
    if !is_hole.y {
        let rises = vec2f(heights.y - heights.x, heights.w - heights.y);
        test_plane(ground, select(before, after, inverse > 0.0), span.x, gap - dot(rises, within), rises, heading);
    }
    if !is_hole.z {
        let rises = vec2f(heights.w - heights.z, heights.z - heights.x);
        test_plane(ground, select(after, before, inverse > 0.0), span.x, gap - dot(rises, within), rises, heading);
    }
}

// The cell that the ray is over, moved by `aside`, among those from `first` to `last`.
fn cell_at(ground: Ground, distance: f32, aside: vec2f, first: vec2i, last: vec2i) -> vec2i {
    let place = floor(ground.origin.xy + ground.rate.xy * distance + aside);
    return clamp(vec2i(clamp(place, vec2f(-1e6), vec2f(1e6))) + ground.anchor, first, last);
}

// The lowest and the highest height of the block of this size that holds a cell.
fn range_of(ground: Ground, cell: vec2i, shift: u32) -> vec2f {
    let block = vec2u(cell ^ ground.mirror) >> vec2u(shift);
    let stride = ((ground.cells.x - 1u) >> (shift + 1u)) + 1u;
    let node = ground.address + word(ground.address, shift - LEAF_SHIFT) + 2u * ((block.y >> 1u) * stride + (block.x >> 1u));
    let child = (block.x & 1u) + 2u * (block.y & 1u);
    return bitcast<vec2f>(vec2u(word(node, child), word(node + 1u, child)));
}

// Each round goes down a level or on to a later cell, so it ends.
fn march(ground: Ground, inverse: vec3f, span: vec2f, first: vec2i, last: vec2i, top_shift: u32) {
    var distance = span.x;
    var cell = first;
    // A block is 2 to this power cells wide.
    var shift = min(top_shift, select(LEAF_SHIFT, LEAF_SHIFT + 3u, span.x > 0.0));
    loop {
        let ends = cell | vec2i(i32((1u << shift) - 1u));
        let exits = (vec2f(ends + 1 - ground.anchor) - ground.origin.xy) * inverse.xy;
        // The last cell takes the ray to the span's end, which lies a little beyond the field.
        let within = select(exits, vec2f(FAR), ends >= last);
        let exit = clamp(min(within.x, within.y), distance, span.y);
        var is_near = false;
        if shift == 0u {
            test_cell(ground, cell, vec2f(distance, exit));
            if own_normal.z != 0.0 {
                break;
            }
        } else {
            let pad = doubt * (exit + slack) * ground.per_metre.z;
            let range = range_of(ground, cell, shift) - ground.base + vec2f(-pad, pad);
            let levels = ground.origin.z + ground.rate.z * vec2f(distance, exit);
            is_near = min(levels.x, levels.y) <= range.y && max(levels.x, levels.y) >= range.x;
            if is_near && levels.x > range.y {
                distance = clamp((range.y - ground.origin.z) * inverse.z, distance, exit);
            }
        }
        var low = cell;
        var high = min(ends, last);
        if is_near {
            shift = select(shift - 1u, 0u, shift == LEAF_SHIFT);
        } else if exit >= span.y {
            break;
        } else {
            let is_across = within.x <= within.y;
            let line = select(ends.y, ends.x, is_across) + 1;
            low = select(cell, vec2i(line), vec2(is_across, !is_across));
            high = max(high, low);
            distance = exit;
            // Up a level, if the line is one of that level's.
            let wider = max(shift + 1u, LEAF_SHIFT);
            shift = select(shift, wider, wider <= top_shift && (u32(line) & ((1u << wider) - 1u)) == 0u);
        }
        cell = cell_at(ground, distance, vec2f(0.0), low, high);
    }
}

// Keeps 7 bits, so that the product with a number of half cells is exact.
fn leading_bits(value: vec3f) -> vec3f {
    return bitcast<vec3f>(bitcast<vec3u>(value) & vec3u(0xfffe0000u));
}

// `local` is the ray's origin from the field's middle at a height of 0, and `blur` the length whose rounding that has.
fn trace_field(record: u32, local: Point, way: vec3f, blur: f32) {
    let grid = own(record + 5u);
    let cell_size = own_floats(record + 6u);
    let heights = own_floats(record + 7u);
    let sizes = vec3f(cell_size.xy, heights.x);
    let per_metre = 1.0 / sizes;
    let middle = vec2f(grid.xy) * 0.5;
    let sample = clamp(floor(rounded(local).xy * per_metre.xy + middle), vec2f(0.0), 2.0 * middle);

    // Cody and Waite's reduction: each size in three parts, of which the first two multiply exactly.
    let counts = vec3f(sample - middle, local.high.z * per_metre.z);
    let coarse = leading_bits(sizes);
    let fine = leading_bits(sizes - coarse);
    let rest = opaque(opaque(sizes - coarse) - fine) + vec3f(cell_size.zw, 0.0);
    let start = opaque(opaque(opaque(local.high - counts * coarse) - counts * fine) - counts * rest) + local.low;
    slack = max(blur, largest(start)) + max(sizes.x, sizes.y) + 2.0 * ROUNDING * largest(origin.high);

    let is_mirrored = way.xy < vec2f(0.0);
    let mirror = select(vec2i(0), vec2i(-1), is_mirrored);
    let anchor = select(vec2i(sample), -vec2i(sample), is_mirrored);
    let own_start = vec3f(select(start.xy, -start.xy, is_mirrored), start.z) * per_metre;
    let ground = Ground(grid.z, grid.xy, mirror, anchor, counts.z, own_start, vec3f(abs(way.xy), way.z) * per_metre, per_metre);
    let inverse = vec3f(inverse_of(ground.rate.x), inverse_of(ground.rate.y), inverse_of(ground.rate.z));

    // The field's box is padded, so that tiles overlap.
    let corner = select(vec2i(0), -vec2i(grid.xy), is_mirrored);
    let low = vec3f(vec2f(corner - anchor), heights.y - counts.z) - own_start;
    let high = vec3f(vec2f(corner + vec2i(grid.xy) - anchor), heights.z - counts.z) - own_start;
    let aside = doubt * slack * per_metre;
    let over = span_between((low - doubt * abs(low) - aside) * inverse, (high + doubt * abs(high) + aside) * inverse);
    let span = vec2f(max(over.x, 0.0), min(over.y, reach));
    if span.x > span.y {
        return;
    }
    let far_corner = corner + vec2i(grid.xy) - 1;
    let first = cell_at(ground, span.x, -aside.xy, corner, far_corner);
    let more = vec2u(cell_at(ground, span.y, aside.xy, first, far_corner) - first);
    if any(more > vec2u(1u)) {
        march(ground, inverse, span, cell_at(ground, span.x, vec2f(0.0), corner, far_corner), far_corner, grid.w + LEAF_SHIFT);
        return;
    }
    // A height probe is over so few cells that it needs no pyramid. On a grid line it tries both sides, of which one
    // may be a hole.
    for (var number = 0u; number < 1u << (more.x + more.y); number += 1u) {
        let cell = first + vec2i(vec2u(number & more.x, number >> more.x));
        let near = vec2f(cell - anchor) - own_start.xy;
        let enter = select((near - aside.xy) * inverse.xy, vec2f(0.0), cell == first);
        let leave = select((near + 1.0 + aside.xy) * inverse.xy, vec2f(FAR), cell == first + vec2i(more));
        test_cell(ground, cell, vec2f(max(span.x, max(enter.x, enter.y)), min(span.y, min(leave.x, leave.y))));
    }
}
