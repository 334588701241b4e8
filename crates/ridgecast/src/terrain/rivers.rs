//! Rivers as polylines.

use super::Terrain;
use crate::error::Error;
use crate::fractal::Span;
use crate::math::{Region, Vec3};
use rustc_hash::FxHashMap;

/// A stretch of river between two confluences, its source, its mouth or the border of a window.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct River {
    /// Two or more, from upstream to downstream. The last is the first of the river that this one joins.
    pub points: Vec<RiverPoint>,
}

/// A point on the middle of a [`River`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RiverPoint {
    /// On the water's surface.
    pub position: Vec3,
    /// In metres.
    pub width: f32,
    /// The square metres that drain through it.
    pub catchment: f32,
}

impl Terrain {
    /// The rivers of a window that drain at least `least_catchment` square metres. One that leaves the window
    /// ends at its first point outside, where the next window's river begins. Only a
    /// [continent](crate::Continent) has any, and edits do not move them.
    ///
    /// ```
    /// use ridgecast::{Landscape, Recipe, Terrain};
    ///
    /// let terrain = Terrain::new(Recipe::of_landscape(Landscape::Continent, 7))?;
    /// for river in terrain.rivers([300, 300], 1e6)? {
    ///     assert!(river.points[0].position.z > river.points[river.points.len() - 1].position.z);
    /// }
    /// # Ok::<(), ridgecast::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the region is empty or outside the [`limits`](crate::limits), or the catchment is negative or NaN.
    pub fn rivers(
        &self,
        region: impl Into<Region>,
        least_catchment: f64,
    ) -> Result<Vec<River>, Error> {
        let region = region.into();
        self.sample_count(region)?;
        if least_catchment.is_nan() || least_catchment < 0.0 {
            return Err(Error::invalid(
                "the least catchment",
                least_catchment,
                "use 0 or more square metres",
            ));
        }
        let Some(source) = self.plan.source(self.path) else { return Ok(Vec::new()) };
        let window = Span { first: region.origin(), last: region.last() };
        let streams =
            source.stream_points(self.plan.finest(), window.grown(1), least_catchment as f32);
        let numbers: FxHashMap<_, _> =
            streams.iter().map(|stream| stream.point).zip(0_usize..).collect();
        let receivers: Vec<_> = (streams.iter())
            .map(|stream| {
                numbers.get(&stream.receiver.filter(|_| window.holds(stream.point))?).copied()
            })
            .collect();
        let mut donors = vec![0_u8; streams.len()];
        receivers.iter().flatten().for_each(|&receiver| donors[receiver] += 1);

        let point = |number: usize| {
            let (stream, cell) = (&streams[number], self.lattice.cell_size()[0]);
            let ([x, y], [east, north]) =
                (self.lattice.position(stream.point), stream.offset.map(f64::from));
            let position = Vec3::new(x + east * cell, y + north * cell, stream.surface.into());
            RiverPoint { position, width: stream.width, catchment: stream.catchment }
        };
        let starts = (0..streams.len()).filter(|&at| donors[at] != 1 && receivers[at].is_some());
        let rivers = starts.map(|start| {
            let (mut points, mut next) = (vec![point(start)], receivers[start]);
            while let Some(at) = next {
                points.push(point(at));
                next = receivers[at].filter(|_| donors[at] == 1);
            }
            River { points }
        });
        Ok(rivers.collect())
    }
}
