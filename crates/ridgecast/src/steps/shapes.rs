//! The geometry of polygons and stamps, and the weights with which they fade into the ground.

use super::alignment::Leg;
use crate::authoring::Stamp;
use crate::math::{Rect, greater, lesser};

pub(super) type Edge = [[f64; 2]; 2];

pub(super) fn edges_of(points: &[[f64; 2]]) -> impl Iterator<Item = Edge> {
    points.iter().zip(points.iter().cycle().skip(1)).map(|(&from, &to)| [from, to])
}

/// The distance to a polygon's outline, negative inside by the even–odd rule. Edges that do not reach the point's
/// row may be left out, if it is enough to know distances up to theirs.
pub(super) fn signed_distance(
    edges: impl Iterator<Item = Edge>,
    position @ [x, y]: [f64; 2],
) -> f64 {
    let (mut distance, mut is_inside) = (f64::INFINITY, false);
    for [from, to] in edges {
        if (from[1] > y) != (to[1] > y) {
            is_inside ^= x - from[0] < (to[0] - from[0]) * ((y - from[1]) / (to[1] - from[1]));
        }
        if Rect::around([from, to]).distance_to(position) < distance {
            let leg = Leg::between(from, to);
            distance = lesser(distance, leg.distance_to(leg.local(position)));
        }
    }
    if is_inside { -distance } else { distance }
}

/// 1 up to a distance of zero, and 0 past `blend`, with a smooth step between.
#[inline]
pub(super) fn fade(distance: f64, blend: f64) -> f64 {
    if distance <= 0.0 {
        return 1.0;
    }
    let inward = greater(1.0 - distance / blend, 0.0);
    inward * inward * (3.0 - 2.0 * inward)
}

/// Gives exactly `from` at a weight of 0, and `to` at 1.
#[inline]
pub(super) fn mix(from: f64, to: f64, weight: f64) -> f64 {
    from * (1.0 - weight) + to * weight
}

/// A stamp with its turn worked out.
pub(super) struct PlacedStamp<'a> {
    stamp: &'a Stamp,
    sine: f64,
    cosine: f64,
}

impl<'a> PlacedStamp<'a> {
    pub fn new(stamp: &'a Stamp) -> Self {
        let [cosine, sine] = crate::math::Pose::heading(stamp.yaw);
        Self { stamp, sine, cosine }
    }

    pub fn bounds(&self) -> Rect {
        let ([east, north], [x, y]) = (self.stamp.half_extents(), self.stamp.centre);
        let [cosine, sine] = [self.cosine.abs(), self.sine.abs()];
        let reach = [east * cosine + north * sine, east * sine + north * cosine];
        Rect { low: [x - reach[0], y - reach[1]], high: [x + reach[0], y + reach[1]] }
    }

    /// From its middle, along its own axes.
    fn local(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        let [east, north] = [x - self.stamp.centre[0], y - self.stamp.centre[1]];
        [east * self.cosine + north * self.sine, north * self.cosine - east * self.sine]
    }

    /// How far a position lies past its border; negative inside.
    pub fn outside(&self, position: [f64; 2]) -> f64 {
        let (local, half) = (self.local(position), self.stamp.half_extents());
        greater(local[0].abs() - half[0], local[1].abs() - half[1])
    }

    pub fn weight(&self, outside: f64) -> f64 {
        fade(outside + self.stamp.blend, self.stamp.blend)
    }

    /// The column and the row, with fractions, within the map.
    fn place(&self, position: [f64; 2]) -> [f64; 2] {
        let ([east, north], [width, height]) =
            (self.local(position), self.stamp.size.map(|side| (side - 1) as f64));
        let cell = self.stamp.cell_size;
        [
            (0.5 * width + east / cell).clamp(0.0, width),
            (0.5 * height - north / cell).clamp(0.0, height),
        ]
    }

    pub fn height(&self, position: [f64; 2], old: f64) -> f64 {
        let (&Stamp { ref heights, size, lift, is_added, .. }, weight) =
            (self.stamp, self.weight(self.outside(position)));
        let place = self.place(position);
        let [column, row] = [0, 1].map(|axis| (place[axis] as usize).min(size[axis] - 2));
        // A hole must not spread to the samples beside it, on which it has no weight.
        let between = |from: f64, to: f64, share: f64| match share {
            0.0 => from,
            1.0 => to,
            _ => mix(from, to, share),
        };
        let along = |row: usize| {
            let pair = &heights[row * size[0] + column..];
            between(pair[0].into(), pair[1].into(), place[0] - column as f64)
        };
        match between(along(row), along(row + 1), place[1] - row as f64) + lift {
            own if own.is_nan() => old,
            own if is_added => old + own * weight,
            own => mix(old, own, weight),
        }
    }

    /// The range of its heights over a rectangle, with the lift, and whether it has holes there. `None` if that would
    /// take too long to find.
    pub fn range_over(&self, rect: &Rect) -> Option<([f64; 2], bool)> {
        const MOST_SAMPLES: usize = 1 << 14;
        // Clamping keeps the order along each axis, so the corners still span all places.
        let (places, size) =
            (Rect::around(rect.corners().map(|corner| self.place(corner))), self.stamp.size);
        let [first, last] = [places.low.map(|at| at - 0.01), places.high.map(|at| at + 1.01)]
            .map(|place| [0, 1].map(|axis| (place[axis] as usize).min(size[axis] - 1)));
        ((last[0] - first[0] + 1) * (last[1] - first[1] + 1) <= MOST_SAMPLES).then(|| {
            let rows = (first[1]..=last[1])
                .map(|row| &self.stamp.heights[row * size[0]..][first[0]..=last[0]]);
            let (range, has_holes) = range_of(rows.flatten());
            (range.map(|height| height + self.stamp.lift), has_holes)
        })
    }
}

/// The least and the greatest height, which are inverted if there are none, and whether there is a hole.
pub(super) fn range_of<'a>(heights: impl IntoIterator<Item = &'a f32>) -> ([f64; 2], bool) {
    heights.into_iter().fold(
        ([f64::INFINITY, f64::NEG_INFINITY], false),
        |([low, high], has_holes), &height| {
            ([low.min(height.into()), high.max(height.into())], has_holes || height.is_nan())
        },
    )
}
