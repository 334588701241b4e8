//! What a road does to the ground: a level strip, and the cuttings and embankments beside it.
//!
//! Each leg asks the ground beside it to lie between its embankment and its cutting. Ground moves only as far as
//! the most demanding leg asks.

use super::alignment::{Alignment, Leg};
use super::profile::Profile;
use crate::authoring::Road;
use crate::math::{Rect, greater, lesser};

pub(super) struct Earthworks {
    pub alignment: Alignment,
    pub profile: Profile,
    /// Half the width of the strip, with the margin.
    half_width: f64,
    /// The diagonal of a cell.
    margin: f64,
    reach: f64,
    /// The rise for each metre. A ditch has an infinite one for its embankments, and so none.
    cutting: f64,
    embankment: f64,
}

/// A leg, as a rectangle of ground sees it.
#[derive(Clone, Copy)]
pub(super) struct Frontage {
    leg: Leg,
    /// No point of the rectangle is nearer to the strip.
    gap: f64,
    /// The least and the greatest chainage whose height the rectangle may read.
    pub stretch: [f64; 2],
}

/// How far from its middle a road may change the ground.
pub(super) fn half_span(road: &Road, margin: f64) -> f64 {
    0.5 * road.width + margin + road.reach
}

impl Earthworks {
    /// `margin` is the diagonal of a cell.
    pub fn new(road: &Road, is_ditch: bool, margin: f64) -> Self {
        let (alignment, slope) =
            (Alignment::new(road), |degrees: f64| libm::tan(degrees.to_radians()));
        Self {
            profile: Profile::new(road, &alignment, greater(2.0 * road.width, margin)),
            alignment,
            half_width: 0.5 * road.width + margin,
            margin,
            reach: road.reach,
            cutting: slope(road.cutting),
            embankment: if is_ditch { f64::INFINITY } else { slope(road.embankment) },
        }
    }

    /// The legs of a span that may change a rectangle.
    pub fn frontages(&self, span: usize, rect: &Rect) -> impl Iterator<Item = Frontage> {
        self.alignment.legs_of(span).iter().filter_map(move |leg| {
            let (distance, faced) = leg.face(rect);
            // The slack covers rounding, so that no rectangle passes over a leg that one of its points would feel.
            let slack = 1e-3 * self.margin
                + 8.0 * f64::EPSILON * (distance + faced[0].abs() + faced[1].abs());
            let gap = greater(distance - self.half_width - slack, 0.0);
            let stretch =
                || [faced[0] - slack, faced[1] + slack].map(|along| self.chainage(leg, along));
            (gap <= self.reach).then(|| Frontage { leg: *leg, gap, stretch: stretch() })
        })
    }

    #[inline]
    fn chainage(&self, leg: &Leg, along: f64) -> f64 {
        let before = if leg.chainage == 0.0 { self.margin } else { 0.0 };
        let after =
            if leg.chainage + leg.length == self.alignment.length() { self.margin } else { 0.0 };
        leg.chainage + lesser(greater(along, -before), leg.length + after)
    }

    /// How far a bank of slope 1 has risen, `gap` metres from the strip. It steepens without end toward the reach.
    #[inline]
    fn run(&self, gap: f64) -> f64 {
        let share = gap / self.reach;
        let fourth = (share * share) * (share * share);
        if gap < self.reach { gap * (1.0 + 0.25 * fourth / (1.0 - share)) } else { f64::INFINITY }
    }

    /// The leg raises no ground above the first height, and lowers none below the second.
    pub fn limits(&self, frontage: &Frontage) -> [f64; 2] {
        let [low, high] = self.profile.range_within(frontage.stretch);
        let slack = 1e-12 * (low.abs() + high.abs());
        let run = if frontage.gap > 0.0 { self.run(frontage.gap) } else { 0.0 };
        let filled = if self.embankment.is_finite() {
            high + slack - run * self.embankment
        } else {
            f64::NEG_INFINITY
        };
        [filled, low - slack + run * self.cutting]
    }

    /// Whether the leg can be left out for ground within a range of heights.
    pub fn spares(&self, frontage: &Frontage, [low, high]: [f64; 2]) -> bool {
        frontage.gap > 0.0
            && matches!(self.limits(frontage), [filled, cut] if filled <= low && high <= cut)
    }

    pub fn height(&self, frontages: &[Frontage], position: [f64; 2], old: f64) -> f64 {
        // Each holds an amount, and the gap of the leg that asks for it.
        let (mut nearest, mut fill, mut cut) = ((old, f64::INFINITY), (0.0, 1.0), (0.0, 1.0));
        for Frontage { leg, .. } in frontages {
            let local = leg.local(position);
            let gap = leg.distance_to(local) - self.half_width;
            let road = || self.profile.height_at(self.chainage(leg, local[0]));
            if gap <= 0.0 {
                if gap < nearest.1 {
                    nearest = (road(), gap);
                }
            } else if gap < self.reach && nearest.1 > 0.0 {
                let (above, run) = (road() - old, self.run(gap));
                let [to_fill, to_cut] =
                    [above - run * self.embankment, -above - run * self.cutting];
                fill = if to_fill > fill.0 { (to_fill, gap) } else { fill };
                cut = if to_cut > cut.0 { (to_cut, gap) } else { cut };
            }
        }
        if nearest.1 <= 0.0 {
            return if self.embankment.is_finite() { nearest.0 } else { lesser(nearest.0, old) };
        } else if fill.0 == 0.0 || cut.0 == 0.0 {
            return old + (fill.0 - cut.0);
        }
        // Between the two arms of a hairpin, one may ask for fill and the other for a cut. The nearer one prevails.
        let [for_fill, for_cut] = [fill.0 * cut.1, cut.0 * fill.1];
        old + (fill.0 * for_fill - cut.0 * for_cut) / greater(for_fill + for_cut, f64::MIN_POSITIVE)
    }
}
