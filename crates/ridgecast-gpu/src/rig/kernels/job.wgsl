// What one launch is asked, and the caller's arrays. `job.rs` has the same structs.

struct Rows {
    // The address in two words, and the bytes from one row to the next and from one item of a row to the next.
    place: vec4u,
    // The type of the elements, and the form of a pose.
    kind: vec4u,
}

// The types of element. An array that was not given has none.
const ABSENT = 0u;
const DOUBLE = 2u;
const LONG = 4u;
const BOOLEAN = 5u;

struct Job {
    // Each kernel says what its inputs are.
    first: Rows,
    second: Rows,
    third: Rows,
    fourth: Rows,
    range: Rows,
    point: Rows,
    normal: Rows,
    incidence: Rows,
    instance: Rows,
    label: Rows,
    // The boxes of instances count from here.
    centre: vec4f,
    seed: vec2u,
    // The turns by which each scan's pattern is twisted from the one before, times 2^64.
    precession: vec2u,
    // Whether a batch of rays looks through a group, and which.
    excluded: vec2u,
    // Whether beams drop out, and the greatest random word at which one does.
    dropout: vec2u,
    // The arrays begin at this row of the batch, and this launch at this item of the arrays.
    first_row: u32,
    first_item: u32,
    item_count: u32,
    per_row: u32,
    // Addresses in the rig's own memory.
    sets: u32,
    list: u32,
    beams: u32,
    set_count: u32,
    robot_count: u32,
    flags: u32,
    follow: u32,
    miss: u32,
    nearest: f32,
    farthest: f32,
    noise: f32,
    // 2, which the compiler must not know.
    two: u32,
}

// The flags.
const IN_SENSOR_FRAME = 1u;
const IS_SKEWED = 2u;
const IS_PARTIAL = 4u;
// From this bit up, each output has one that is set if a robot that does not scan reads misses there.
const FIRST_BLANKED = 8u;

// Farther than any two points are apart, in metres.
const FAR = 1e30;
// `ridgecast::limits::MAX_COORDINATE`.
const MOST_METRES = 1e15;

// This invocation's row of the arrays, and its item in that row.
var<private> item: vec2u;
// Set once it has read a number that it cannot use.
var<private> is_invalid: bool;

// False for the invocations that fill up the last workgroup.
fn take_item(id: vec3u) -> bool {
    let index = job.first_item + id.x;
    let row = index / job.per_row;
    item = vec2u(row, index - row * job.per_row);
    return index < job.item_count;
}

fn has(flag: u32) -> bool {
    return (job.flags & flag) != 0u;
}

fn is_given(rows: Rows) -> bool {
    return rows.kind.x != ABSENT;
}

// A float or a double, as a sum of two floats. It is taken apart as bits, since WGSL has no doubles and need not
// keep NaN apart from numbers. What is larger than FAR becomes that.
fn read_real(rows: Rows, index: u32) -> vec2f {
    if rows.kind.x != DOUBLE {
        let bits = read_word(rows, item, index);
        let size = bits & 0x7fffffffu;
        is_invalid = is_invalid || size > 0x7f800000u;
        return vec2f(bitcast<f32>((bits ^ size) | min(size, bitcast<u32>(f32(FAR)))), 0.0);
    }
    let low = read_word(rows, item, 2u * index);
    let high = read_word(rows, item, 2u * index + 1u);
    let sign = high & 0x80000000u;
    let exponent = (high >> 20u) & 0x7ffu;
    if exponent > 1023u + 98u {
        is_invalid = is_invalid || (exponent == 0x7ffu && ((high << 12u) | low) != 0u);
        return vec2f(select(FAR, -FAR, sign != 0u), 0.0);
    } else if exponent < 1023u - 74u {
        return vec2f(0.0);
    }
    let own = exponent - (1023u - 127u);
    let leading = bitcast<f32>(sign | (own << 23u) | ((high & 0xfffffu) << 3u) | (low >> 29u));
    return vec2f(leading, f32(low & 0x1fffffffu) * bitcast<f32>(sign | ((own - 52u) << 23u)));
}

// Three numbers that are `step` apart. It is zero if they are invalid.
fn read_point(rows: Rows, first: u32, step: u32) -> Point {
    let x = read_real(rows, first);
    let y = read_real(rows, first + step);
    let z = read_real(rows, first + 2u * step);
    let high = vec3f(x.x, y.x, z.x);
    if largest(high) > MOST_METRES {
        is_invalid = true;
        return Point(vec3f(0.0), vec3f(0.0));
    }
    return Point(high, vec3f(x.y, y.y, z.y));
}

fn read_vector(rows: Rows, first: u32, step: u32) -> vec3f {
    return rounded(read_point(rows, first, step));
}

// A 32-bit or 64-bit integer, as its low and its high word.
fn read_whole(rows: Rows) -> vec2u {
    let low = read_word(rows, item, 0u);
    if rows.kind.x == LONG {
        return vec2u(low, read_word(rows, item, 1u));
    }
    return vec2u(low, 0u - (low >> 31u));
}

fn write_vector(rows: Rows, place: vec2u, bits: vec3u) {
    write_word(rows, place, 0u, bits.x);
    write_word(rows, place, 1u, bits.y);
    write_word(rows, place, 2u, bits.z);
}

fn own_floats(address: u32) -> vec4f {
    return bitcast<vec4f>(own(address));
}

fn set_own_floats(address: u32, values: vec4f) {
    set_own(address, bitcast<vec4u>(values));
}

// Keeps the fourth word as it is.
fn set_own_vector(address: u32, vector: vec3f) {
    set_own(address, vec4u(bitcast<vec3u>(vector), own(address).w));
}
