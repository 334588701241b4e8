//! Makes one level of a continent from the level before.

use super::channels::{COARSE_RING, Channels, FARTHEST_FROM_A_PATH};
use super::drainage::{Router, UNDRAINED, for_each_vector};
use super::fields::{Noise, subdivide, unit};
use super::layers::{Layers, SINK};
use super::nodes::Nodes;
use super::sketch::Sketch;
use super::stream_power::{Rock, steepness};
use super::valleys::{self, Nearest, Valleys};
use super::{Generator, Stage, hillsides};
use crate::fractal::hash::Purpose;
use crate::fractal::patch::{Patch, Span, load};
use crate::math::{greater, lesser};
use crate::simd::{SimdPath, dispatch};
use fearless_simd::{f32x16, prelude::*};

const SETTLING_PASSES: usize = FARTHEST_FROM_A_PATH;
/// Catchments are counted anew up to this many cells, over this many steps upstream. Larger ones are inherited.
const COUNTED_CELLS: f32 = 32.0;
const COUNTED_STEPS: usize = 11;
/// Where a river has left its bed for another, the old one dries up over this many steps.
const ABANDONED_STEPS: usize = 3;
/// Paths that meet join again within this many steps.
const CARRIED_STEPS: usize = 3;

/// Working memory.
#[derive(Default)]
pub(super) struct Workspace {
    /// The result.
    pub fine: Layers,
    /// The smooth subdivision of the coarse heights.
    pub smooth: Patch,
    /// The heights that the ground should have, if it drains with them.
    pub target: Patch,
    pub noise: Patch,
    pub spare: [Patch; 3],
    /// Serves valleys first, and then erosion.
    scratch: Nearest,
    nodes: Nodes,
    streams: Vec<usize>,
}

impl Stage {
    /// How many extra points this level needs on each side of those that are wanted.
    pub(super) fn ring(&self, heights_only: bool) -> i64 {
        let routing =
            1 + if self.adds_streams { ABANDONED_STEPS + COUNTED_STEPS } else { CARRIED_STEPS };
        (valleys::RING
            + self.erosion_passes
            + SETTLING_PASSES
            + if heights_only { 0 } else { routing }) as i64
    }

    /// The points of the level before that `wanted` is made from.
    pub(super) fn parents(&self, wanted: Span, heights_only: bool) -> Span {
        wanted.widened(self.ring(heights_only)).parents().grown(COARSE_RING)
    }

    /// How far this level can put a point outside the range of the coarse points near it, where no
    /// height is farther from zero than `magnitude`.
    pub(super) fn greatest_move(&self, magnitude: f64) -> f64 {
        let fall =
            f64::from(self.fall.metres) + f64::from(self.fall.share_of_height) * 2.0 * magnitude;
        f64::from(self.leeway) + 2.0 * (SETTLING_PASSES + 1) as f64 * fall
    }
}

impl Workspace {
    /// Makes the points of `span` in `self.fine`. Those within the stage's ring of its border are invalid.
    pub fn refine(
        &mut self,
        (generator, path): (&Generator, SimdPath),
        (stage, span): (&Stage, Span),
        coarse: &Layers,
        heights_only: bool,
    ) {
        let (noise, hydraulics) = (Noise::new(path, &stage.axes, span), generator.hydraulics);
        let sketch = generator.sketch.as_ref().filter(|_| stage.is_sketched);
        let Self { fine, smooth, target, scratch, .. } = self;
        fine.reshape(span);

        // The fields are subdivided and displaced.
        subdivide(path, &coarse.uplift, 0.0, span, &mut fine.uplift);
        sketch.inspect(|sketch| sketch.lay_uplift(stage.shift, &mut fine.uplift));
        if stage.uplift_noise > 0.0 {
            noise.fill(Purpose::Uplift, stage.uplift_noise, &mut self.noise);
            for (uplift, noise) in fine.uplift.all_mut().iter_mut().zip(self.noise.all()) {
                *uplift += noise * unit(*uplift + 0.2);
            }
        }
        subdivide(path, &coarse.height, 0.0, span, smooth);
        subdivide(path, &coarse.height, stage.sharpness, span, target);
        noise.fill(Purpose::Displacement, 1.0, &mut self.noise);
        dispatch!(path, _simd => roughen(stage, [smooth, &fine.uplift, &self.noise], target.all_mut()));

        // The drainage tree becomes falling paths.
        noise.fill(Purpose::East, 0.35, &mut fine.offset[0]);
        noise.fill(Purpose::North, 0.35, &mut fine.offset[1]);
        let raised = &mut scratch[0];
        if stage.adds_streams {
            fine.height.all_mut().fill(UNDRAINED);
        } else {
            hillsides::raise(path, coarse, stage.leeway, raised);
            hillsides::draw(path, &coarse.step, raised, &mut fine.height);
        }
        Noise::new(path, &stage.coarse_axes, coarse.height.span).fill(
            Purpose::Bend,
            1.0,
            &mut self.noise,
        );
        let hillsides = if stage.adds_streams { &coarse.height } else { &*raised };
        self.nodes.place(path, stage, coarse, hillsides);
        Channels { path, stage, hydraulics, coarse, nodes: &self.nodes, bends: &self.noise }
            .draw(fine);
        valleys::list_streams(path, &fine.area, stage.least_guarded, &mut self.streams);

        // The ground between the paths takes its shape.
        Valleys {
            path,
            hydraulics,
            spacing: stage.spacing,
            least_area: stage.least_valley,
            smooth,
        }
        .shape(&self.streams, fine, scratch, target);
        let mut router = Router { path, ring: valleys::RING, spare: &mut self.spare };
        if stage.erosion_passes > 0 {
            let [softness, rate, steps, cells] = scratch;
            noise.fill(Purpose::Hardness, stage.hardness, softness);
            noise.fill(Purpose::Crag, 1.0, &mut self.noise);
            dispatch!(path, _simd => weather(stage, smooth, fine, softness.all_mut(), rate.all_mut()));
            restrain(path, stage, smooth, fine, target);
            let rock = Rock {
                softness,
                rate,
                noise: &self.noise,
                spacing: stage.spacing,
                passes: stage.erosion_passes,
            };
            router.erode(target, &rock, [steps, cells]);
        }
        if generator.sketch.is_some() {
            keep_coast(stage, smooth, target);
        }
        valleys::raise_levees(&self.streams, fine, target);
        restrain(path, stage, smooth, fine, target);
        sketch.inspect(|sketch| follow(sketch, stage, fine, target));
        noise.fill(Purpose::Fall, 1.0, &mut self.noise);
        router.settle(&mut fine.height, [target, &self.noise], stage.fall, SETTLING_PASSES);
        if !heights_only {
            route(&mut router, stage, fine);
        }
    }
}

/// Finds the receivers and catchments of the finished heights.
fn route(router: &mut Router<'_>, stage: &Stage, fine: &mut Layers) {
    router.choose_receivers(fine);
    if !stage.adds_streams {
        return router.carry_catchments(fine, CARRIED_STEPS);
    }
    let cell_area = stage.spacing * stage.spacing;
    router.carry_catchments(fine, COUNTED_STEPS);
    router.drop_unfed(fine, ABANDONED_STEPS);
    for area in fine.area.all_mut() {
        *area = if *area > (COUNTED_CELLS - 1.0) * cell_area { *area } else { 0.0 };
    }
    router.accumulate(fine, cell_area, COUNTED_STEPS, COUNTED_CELLS);
}

/// Keeps channels in their beds, and other ground near the smooth subdivision. The second is what bounds the
/// ground before it is generated.
fn restrain(path: SimdPath, stage: &Stage, smooth: &Patch, fine: &Layers, target: &mut Patch) {
    dispatch!(path, simd => for_each_vector!(target, 0, index => {
        let (smooth, bed): (f32x16<_>, f32x16<_>) = (load(simd, &smooth.values, index), load(simd, &fine.height.values, index));
        let (area, height): (f32x16<_>, f32x16<_>) = (load(simd, &fine.area.values, index), load(simd, &target.values, index));
        // A river does not run out to sea on a causeway.
        let bed = smooth.simd_lt(0.0).select(smooth.min(bed), bed);
        let height = height.max(smooth - stage.leeway).min(smooth + stage.leeway);
        target.store(index, area.simd_gt(0.0).select(bed, height));
    }));
}

/// Erosion toward a deep sea would carry off whole cells of a sketch's low coast. This lets only the bumps
/// fray it.
fn keep_coast(stage: &Stage, smooth: &Patch, target: &mut Patch) {
    for (height, smooth) in target.all_mut().iter_mut().zip(smooth.all()) {
        *height = greater(*height, lesser(smooth - stage.bumps, stage.least_land));
    }
}

/// Sinks the sketch's sea, and keeps its land dry.
fn follow(sketch: &Sketch, stage: &Stage, fine: &mut Layers, target: &mut Patch) {
    for point in target.span.points() {
        let index = target.index(point);
        target.values[index] = match sketch.sea_floor(stage.shift, stage.spacing, point) {
            Some(floor) => {
                (fine.height.values[index], fine.area.values[index], fine.step.values[index]) =
                    (floor, 0.0, SINK);
                floor
            }
            None if fine.area.values[index] > 0.0 => fine.height.values[index],
            None => greater(target.values[index], stage.least_land),
        };
    }
}

/// Displaces the ground: a little everywhere, which frays coasts, and most on the
/// steep rock of ranges.
#[inline(always)]
fn roughen(stage: &Stage, [smooth, uplift, noise]: [&Patch; 3], target: &mut [f32]) {
    let (stride, count) = (smooth.stride, smooth.all().len() - 2 * smooth.stride);
    let (west, east) =
        (&smooth.values[stride - 1..][..count], &smooth.values[stride + 1..][..count]);
    let (south, north) = (&smooth.values[..count], &smooth.values[2 * stride..][..count]);
    let (uplift, noise) = (&uplift.values[stride..][..count], &noise.values[stride..][..count]);
    let (Stage { spacing, bumps, crags, .. }, target) = (*stage, &mut target[stride..][..count]);
    for at in 0..count {
        let (dx, dy) = (east[at] - west[at], north[at] - south[at]);
        let rise = lesser(0.5 * (dx * dx + dy * dy).sqrt(), spacing);
        let rockiness = crags[0] + crags[1] * unit(uplift[at]) * unit(rise * (2.0 / spacing) - 0.9);
        // Bumps mostly rise on land, so that plains stand above their rivers.
        let lift = 0.6 * bumps * unit((east[at] + west[at]) / (4.0 * bumps + 1e-6));
        target[at] += noise[at] * (bumps + rise * rockiness) + lift;
    }
}

/// Works out the [`Rock`]'s softness, which starts as noise, and its rate.
#[inline(always)]
fn weather(stage: &Stage, smooth: &Patch, fine: &Layers, softness: &mut [f32], rate: &mut [f32]) {
    let (count, Stage { discharge, erosion: [in_plains, in_ranges], shelf, .. }) =
        (rate.len(), *stage);
    let [heights, uplifts, areas] =
        [smooth, &fine.uplift, &fine.area].map(|patch| &patch.values[..count]);
    let softness = &mut softness[..count];
    for at in 0..count {
        // Nothing erodes the sea floor, so ranges fade out below the shore.
        let uplift = uplifts[at] * unit(1.0 + heights[at] / shelf);
        softness[at] = (1.0 + softness[at]) * discharge / steepness(uplift);
        rate[at] =
            if areas[at] > 0.0 { 0.0 } else { in_plains + (in_ranges - in_plains) * unit(uplift) };
    }
}
