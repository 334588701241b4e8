//! One point of an uneroded, unwrapped world, at a cost of one vector step per level.
//!
//! A window of 4 × 4 points determines 5 × 5 of the next level, and those contain the window of
//! whichever child cell holds the point. The sums are those of `subdivide.rs`, in the same order.

use super::hash::{keys_from, noise};
use super::plan::{Level, Plan};
use super::recipe::Style;
use fearless_simd::{Simd, f32x16, i32x16, prelude::*, u32x16};

/// For each lane, the bytes of the lane that it is taken from. Lane `4 * y + x` is the point
/// `x - 1` east and `y - 1` north of the cell that holds the wanted point.
type Shuffle = [u8; 64];

/// The shuffle that fills the lane at (`$x`, `$y`) from the lane `$source`, for each of the four
/// children `$east`, `$north`.
macro_rules! shuffles {
    (|$x:ident, $y:ident, $east:ident, $north:ident| $source:expr) => {{
        let mut table = [[0; 64]; 4];
        let mut entry = 0;
        while entry < 4 * 64 {
            let (child, byte) = (entry / 64, entry % 64);
            #[allow(unused_variables)]
            let ($x, $y, $east, $north) = (byte / 4 % 4, byte / 16, child % 2, child / 2);
            table[child][byte] = (($source) % 16 * 4 + byte % 4) as u8;
            entry += 1;
        }
        table
    }};
}

/// Along one axis, lane `lane` of child `child` is fine point `lane + child + 1`, counting from
/// the coarse window's first point. Even fine points are old ones, and odd ones lie between two.
const fn fine(lane: usize, child: usize) -> usize {
    lane + child + 1
}

/// The coarse point before a fine one, the one after it, and the one that it is or follows.
const fn before(fine: usize) -> usize {
    (fine - 1) / 2
}
const fn after(fine: usize) -> usize {
    fine / 2 + 1
}
const fn at(fine: usize) -> usize {
    fine / 2
}

static SMOOTH_NORTHWARD: [[Shuffle; 4]; 3] = [
    shuffles!(|x, y, east, north| 4 * before(fine(y, north)) + x),
    shuffles!(|x, y, east, north| 4 * after(fine(y, north)) + x),
    shuffles!(|x, y, east, north| 4 * at(fine(y, north)) + x),
];
static SMOOTH_EASTWARD: [[Shuffle; 4]; 3] = [
    shuffles!(|x, y, east, north| 4 * y + before(fine(x, east))),
    shuffles!(|x, y, east, north| 4 * y + after(fine(x, east))),
    shuffles!(|x, y, east, north| 4 * y + at(fine(x, east))),
];

/// The two corners and the two centres that a midpoint is the mean of. An old point gets itself
/// twice as its corners, and a centre gets itself twice as its centres.
static CLASSIC_CORNERS: [[Shuffle; 4]; 2] = [
    shuffles!(|x, y, east, north| 4 * at(fine(y, north)) + at(fine(x, east))),
    shuffles!(|x, y, east, north| 4 * at(fine(y, north) + 1) + at(fine(x, east) + 1)),
];
static CLASSIC_CENTRES: [[Shuffle; 4]; 2] = [
    shuffles!(|x, y, east, north| 4 * before(fine(y, north)) + before(fine(x, east))),
    shuffles!(|x, y, east, north| 4 * at(fine(y, north)) + at(fine(x, east))),
];

/// A key vector holds fine points 1 to 8 eastward, then the same northward. These pick the column
/// and the row keys for a window, and for the 3 × 3 centres.
static WINDOW_KEYS: [[Shuffle; 4]; 2] =
    [shuffles!(|x, y, east, north| x + east), shuffles!(|x, y, east, north| 8 + y + north)];
static CENTRE_KEYS: [[Shuffle; 4]; 2] =
    [shuffles!(|x, y, east, north| 2 * x), shuffles!(|x, y, east, north| 8 + 2 * y)];

/// -1 in the lanes of each child's window whose column (first) or row (second) is an old one.
static IS_OLD: [[[i32; 16]; 2]; 4] = {
    let mut table = [[[0; 16]; 2]; 4];
    let mut entry = 0;
    while entry < 4 * 16 {
        let (child, lane) = (entry / 16, entry % 16);
        table[child][0][lane] = fine(lane % 4, child % 2) as i32 % 2 - 1;
        table[child][1][lane] = fine(lane / 4, child / 2) as i32 % 2 - 1;
        entry += 1;
    }
    table
};

/// Whether [`height`] can serve this plan.
pub(crate) fn serves(plan: &Plan) -> bool {
    plan.continent.is_none() && !plan.is_eroded() && plan.levels[0].axes[0].period.is_none()
}

#[inline(always)]
pub(crate) fn height<S: Simd>(simd: S, plan: &Plan, [x, y]: [i64; 2]) -> f32 {
    let mut shift = plan.levels.len() - 1;
    let first = [(x >> shift) - 1, (y >> shift) - 1];
    let mut window = match &plan.guide {
        Some(guide) => f32x16::from_fn(simd, |lane| {
            guide.at([first[0] + lane as i64 % 4, first[1] + lane as i64 / 4])
        }),
        None => displacement(
            keys_from(simd, &plan.levels[0].axes, first),
            &WINDOW_KEYS,
            0,
            plan.levels[0].amplitude,
        ),
    };
    for level in &plan.levels[1..] {
        shift -= 1;
        let [x, y] = [x >> shift, y >> shift];
        let child = ((x & 1) + 2 * (y & 1)) as usize;
        let keys = keys_from(simd, &level.axes, [(x & !1) - 1, (y & !1) - 1]);
        // Only AVX-512 shuffles sixteen lanes by a table in one instruction. Elsewhere a
        // mispredicted branch costs less, since it makes the tables constant.
        window = match child {
            _ if S::f32s::LEN == 16 => step(plan.style, window, level, keys, child),
            0 => step(plan.style, window, level, keys, 0),
            1 => step(plan.style, window, level, keys, 1),
            2 => step(plan.style, window, level, keys, 2),
            _ => step(plan.style, window, level, keys, 3),
        };
    }
    plan.finish(window)[4 + 1]
}

#[inline(always)]
fn step<S: Simd>(
    style: Style,
    window: f32x16<S>,
    level: &Level,
    keys: u32x16<S>,
    child: usize,
) -> f32x16<S> {
    match style {
        Style::Smooth => smooth_step(window, level, keys, child),
        Style::Classic => classic_step(window, level, keys, child),
    }
}

#[inline(always)]
fn smooth_step<S: Simd>(
    window: f32x16<S>,
    level: &Level,
    keys: u32x16<S>,
    child: usize,
) -> f32x16<S> {
    let blended = smooth_along(window, &SMOOTH_NORTHWARD, child, 1);
    smooth_along(blended, &SMOOTH_EASTWARD, child, 0)
        + displacement(keys, &WINDOW_KEYS, child, level.amplitude)
}

#[inline(always)]
fn smooth_along<S: Simd>(
    window: f32x16<S>,
    [before, after, at]: &[[Shuffle; 4]; 3],
    child: usize,
    axis: usize,
) -> f32x16<S> {
    let simd = window.simd;
    let is_old = is_old(simd, child, axis);
    let own_weight = is_old.select(f32x16::splat(simd, 6.0), f32x16::splat(simd, 0.0));
    let scale = is_old.select(f32x16::splat(simd, 0.125), f32x16::splat(simd, 0.5));
    let neighbours = window.swizzle_dyn(before[child]) + window.swizzle_dyn(after[child]);
    (neighbours + window.swizzle_dyn(at[child]) * own_weight) * scale
}

#[inline(always)]
fn classic_step<S: Simd>(
    window: f32x16<S>,
    level: &Level,
    keys: u32x16<S>,
    child: usize,
) -> f32x16<S> {
    let pairs = window + window.slide::<1>(window);
    let centres = (pairs + pairs.slide::<4>(pairs)) * 0.25
        + displacement(keys, &CENTRE_KEYS, 0, level.diamond_amplitude);

    let two_corners = window.swizzle_dyn(CLASSIC_CORNERS[0][child])
        + window.swizzle_dyn(CLASSIC_CORNERS[1][child]);
    let two_centres = centres.swizzle_dyn(CLASSIC_CENTRES[0][child])
        + centres.swizzle_dyn(CLASSIC_CENTRES[1][child]);
    let midpoints = (two_corners + two_centres) * 0.25
        + displacement(keys, &WINDOW_KEYS, child, level.amplitude);
    let (old_column, old_row) = (is_old(window.simd, child, 0), is_old(window.simd, child, 1));
    (old_column ^ old_row).select(midpoints, old_row.select(two_corners, two_centres) * 0.5)
}

#[inline(always)]
fn is_old<S: Simd>(simd: S, child: usize, axis: usize) -> fearless_simd::mask32x16<S> {
    i32x16::load_array_ref(simd, &IS_OLD[child][axis]).simd_lt(0)
}

#[inline(always)]
fn displacement<S: Simd>(
    keys: u32x16<S>,
    [columns, rows]: &[[Shuffle; 4]; 2],
    child: usize,
    amplitude: f32,
) -> f32x16<S> {
    noise(keys.swizzle_dyn(columns[child]), keys.swizzle_dyn(rows[child]), amplitude)
}
