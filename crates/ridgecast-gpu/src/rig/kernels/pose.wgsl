// Positions as double-floats (Dekker, 1971), and rigid poses.
//
// A position is the sum of two floats, which gives it 48 bits. So its offset from a neighbour is as exact at a
// northing of 4,000 km as at zero, on devices that have no doubles or slow ones.

struct Point {
    high: vec3f,
    low: vec3f,
}

struct Pose {
    axes: mat3x3f,
    position: Point,
}

const IDENTITY = mat3x3f(vec3f(1.0, 0.0, 0.0), vec3f(0.0, 1.0, 0.0), vec3f(0.0, 0.0, 1.0));
const TURN = 6.283185307179586;

// The forms of a pose in the caller's array.
const POSITION = 0u;
const SCALAR_FIRST = 2u;
const MATRIX = 3u;
const AXES = 4u;

fn rounded(point: Point) -> vec3f {
    return point.high + point.low;
}

// Knuth's two-sum, which keeps what the sum of the high parts loses.
fn moved(point: Point, offset: vec3f) -> Point {
    let sum = opaque(point.high + offset);
    let taken = opaque(sum - point.high);
    return Point(sum, opaque(point.high - opaque(sum - taken)) + opaque(offset - taken) + point.low);
}

fn offset_from(start: Point, end: Point) -> Point {
    return moved(Point(end.high, opaque(end.low - start.low)), -start.high);
}

// By Taylor's series, since WGSL's own sine may be off by 2^-11.
fn sine_of_turns(turns: f32) -> f32 {
    let nearest = turns - floor(turns + 0.5);
    let angle = TURN * select(nearest, sign(nearest) * 0.5 - nearest, abs(nearest) > 0.25);
    let square = angle * angle;
    let tail = 1.0 / 362880.0 - square * (1.0 / 39916800.0 - square * (1.0 / 6227020800.0));
    return angle + angle * square * (-1.0 / 6.0 + square * (1.0 / 120.0 + square * (-1.0 / 5040.0 + square * tail)));
}

fn cosine_of_turns(turns: f32) -> f32 {
    return sine_of_turns(0.25 - abs(turns));
}

// As `Pose::from_quaternion` does it, so that quarter turns are exact.
fn axes_of(quaternion: vec4f) -> mat3x3f {
    let squares = quaternion * quaternion;
    let whole = (squares.x + squares.y) + (squares.z + squares.w);
    let diagonal = (squares.w + squares.xyz) - (squares.yzx + squares.zxy);
    let pairs = quaternion.yzx * quaternion.zxy;
    let turns = quaternion.w * quaternion.xyz;
    let sums = 2.0 * (opaque(pairs) + opaque(turns));
    let differences = 2.0 * (opaque(pairs) - opaque(turns));
    return mat3x3f(
        vec3f(diagonal.x, sums.z, differences.y) / whole,
        vec3f(differences.z, diagonal.y, sums.x) / whole,
        vec3f(sums.y, differences.x, diagonal.z) / whole,
    );
}

// Shepperd's method: of the four multiples of the quaternion that the entries give, the longest is the most exact.
fn quaternion_of(axes: mat3x3f) -> vec4f {
    let diagonal = vec3f(axes[0].x, axes[1].y, axes[2].z);
    let below = vec3f(axes[1].z, axes[2].x, axes[0].y);
    let above = vec3f(axes[2].y, axes[0].z, axes[1].x);
    let sums = below + above;
    let turns = below - above;
    let trace = diagonal.x + diagonal.y + diagonal.z;
    let squares = 1.0 + 2.0 * diagonal - trace;
    var best = vec4f(turns, 1.0 + trace);
    if trace <= 0.0 {
        if squares.x >= max(squares.y, squares.z) {
            best = vec4f(squares.x, sums.z, sums.y, turns.x);
        } else if squares.y >= squares.z {
            best = vec4f(sums.z, squares.y, sums.x, turns.y);
        } else {
            best = vec4f(sums.y, sums.x, squares.z, turns.z);
        }
    }
    return best / select(length(best), -length(best), best.w < 0.0);
}

// Accepts what `Pose::from_axes` does, and repairs its rounding by a Newton step.
fn checked_axes(x: vec3f, y: vec3f, z: vec3f) -> mat3x3f {
    let faults = vec3f(dot(x, x) - 1.0, dot(y, y) - 1.0, dot(x, y));
    is_invalid = is_invalid || max(largest(faults), largest(cross(x, y) - z)) >= 1e-4;
    let axes = mat3x3f(x, y, z);
    return mat3x3f(1.5 * x - 0.5 * (axes * (x * axes)), 1.5 * y - 0.5 * (axes * (y * axes)), 1.5 * z - 0.5 * (axes * (z * axes)));
}

// An invalid pose gives the identity.
fn read_pose(rows: Rows) -> Pose {
    let form = rows.kind.y;
    // Where the position starts, and how far apart a vector's numbers are.
    let step = select(1u, 4u, form == MATRIX);
    let across = select(3u, 1u, form == MATRIX);
    var pose = Pose(IDENTITY, read_point(rows, select(0u, 3u * across, form >= MATRIX), step));
    if form >= MATRIX {
        pose.axes = checked_axes(read_vector(rows, 0u, step), read_vector(rows, across, step), read_vector(rows, 2u * across, step));
        if form == MATRIX {
            let fault = max(largest(read_vector(rows, 12u, 1u)), abs(read_real(rows, 15u).x - 1.0));
            is_invalid = is_invalid || fault > 1e-6;
        }
    } else if form != POSITION {
        let scalar = read_real(rows, select(6u, 3u, form == SCALAR_FIRST));
        let quaternion = vec4f(read_vector(rows, select(3u, 4u, form == SCALAR_FIRST), 1u), scalar.x + scalar.y);
        let size = max(largest(quaternion.xyz), abs(quaternion.w));
        is_invalid = is_invalid || size < 1e-15 || size > MOST_METRES;
        pose.axes = axes_of(quaternion);
    }
    if is_invalid {
        return Pose(IDENTITY, Point(vec3f(0.0), vec3f(0.0)));
    }
    return pose;
}
