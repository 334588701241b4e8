//! Changes to ground, as functions of a sample's place and old height.

use crate::error::Error;
use crate::limits::MAX_COORDINATE;
use crate::math::{Lattice, Region};
use crate::memory;

/// A change to a [`Terrain`](crate::Terrain) or a [`HeightField`](crate::HeightField). Both give the
/// same heights, bit for bit.
///
/// Centres are `[x, y]` in the ground's own frame, and all lengths are metres. An edit moves samples,
/// so one that is narrower than a cell may miss them all. Only a stamp fills a hole.
///
/// ```
/// use ridgecast::{Edit, Recipe, Terrain};
///
/// let mut terrain = Terrain::new(Recipe::new(7))?;
/// let changed = terrain.edit(&Edit::flatten([500.0, 500.0], 40.0, 1200.0, 30.0)?)?;
/// assert_eq!(terrain.height_at([510.0, 490.0]), Some(1200.0));
/// assert_eq!(changed.map(|region| region.size()), Some([13, 13]));
/// # Ok::<(), ridgecast::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Edit(pub(crate) Tool);

#[allow(missing_docs)]
#[derive(Clone, Debug, PartialEq)]
pub enum Tool {
    /// The radius includes a blend.
    Brush {
        centre: [f64; 2],
        radius: f64,
        stroke: Stroke,
    },
    Stamp {
        region: Region,
        heights: Vec<f32>,
    },
}

#[allow(missing_docs)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stroke {
    Mound { height: f64 },
    Crater { depth: f64 },
    Level { height: f64, core: f64, blend: f64 },
    Hole,
}

impl Edit {
    /// Adds a smooth mound that is `metres` high in its centre.
    ///
    /// # Errors
    /// If a number is not finite or past [`MAX_COORDINATE`], or the radius is not above zero.
    pub fn raise(centre: [f64; 2], radius: f64, metres: f64) -> Result<Self, Error> {
        Self::brush(centre, radius, Stroke::Mound { height: checked("height", metres)? })
    }

    /// Digs a smooth hollow that is `metres` deep in its centre.
    ///
    /// # Errors
    /// As [`raise`](Self::raise).
    pub fn lower(centre: [f64; 2], radius: f64, metres: f64) -> Result<Self, Error> {
        Self::brush(centre, radius, Stroke::Mound { height: -checked("depth", metres)? })
    }

    /// Digs a bowl that is `depth` deep in its centre. From 63% of the radius outward, it throws up a
    /// rim of 8% of that depth.
    ///
    /// # Errors
    /// As [`raise`](Self::raise).
    pub fn crater(centre: [f64; 2], radius: f64, depth: f64) -> Result<Self, Error> {
        Self::brush(centre, radius, Stroke::Crater { depth: checked("depth", depth)? })
    }

    /// Sets the ground within the radius to `height`, and leads back to the old ground over a
    /// further `blend` metres.
    ///
    /// # Errors
    /// As [`raise`](Self::raise), or if the blend is negative.
    pub fn flatten(centre: [f64; 2], radius: f64, height: f64, blend: f64) -> Result<Self, Error> {
        let (height, core) = (checked("height", height)?, checked_radius(radius)?);
        if checked("blend", blend)? < 0.0 {
            return Err(Error::invalid("the edit's blend", blend, "use zero or more metres"));
        }
        Self::brush(centre, core + blend, Stroke::Level { height, core, blend })
    }

    /// Removes the samples within the radius, and so the triangles that touch them.
    ///
    /// # Errors
    /// As [`raise`](Self::raise).
    pub fn hole(centre: [f64; 2], radius: f64) -> Result<Self, Error> {
        Self::brush(centre, radius, Stroke::Hole)
    }

    /// Replaces the samples of a region by `heights`, which are row-major with the north row first.
    /// NaN cuts a hole.
    ///
    /// # Errors
    /// If the number of heights is not width × height, a height is past [`MAX_COORDINATE`], or the
    /// region is off the lattice.
    pub fn stamp(region: Region, heights: Vec<f32>) -> Result<Self, Error> {
        region.check_len(heights.len())?;
        check_heights(region, &heights)?;
        Ok(Self(Tool::Stamp { region, heights }))
    }

    fn brush(centre: [f64; 2], radius: f64, stroke: Stroke) -> Result<Self, Error> {
        let centre = [checked("x", centre[0])?, checked("y", centre[1])?];
        Ok(Self(Tool::Brush { centre, radius: checked_radius(radius)?, stroke }))
    }

    /// A region that holds all the samples that may change.
    pub(crate) fn footprint(
        &self,
        lattice: &Lattice,
        max_index: i64,
    ) -> Result<Option<Region>, Error> {
        let (centre, radius) = match self.0 {
            Tool::Stamp { region, .. } => {
                return region.check_within(max_index).map(|()| Some(region));
            }
            Tool::Brush { centre, radius, .. } => (centre, radius),
        };
        let ends = [-radius, radius]
            .map(|reach| [0, 1].map(|axis| lattice.place(axis, centre[axis] + reach)));
        if ends.as_flattened().iter().any(|place| place.abs() > max_index as f64) {
            let remedy = format!(
                "with its radius of {radius} m, keep it within ±{max_index} (2^{}) cells of zero",
                max_index.ilog2()
            );
            return Err(Error::invalid("the edit's centre", centre, remedy));
        }
        Ok(Region::between(ends[0].map(|at| at.floor() as i64), ends[1].map(|at| at.ceil() as i64)))
    }

    /// The heights of a region after the edit.
    pub(crate) fn applied(
        &self,
        lattice: &Lattice,
        region: Region,
        before: &[f32],
    ) -> Result<Vec<f32>, Error> {
        let mut after = memory::collected(before.iter().copied())?;
        match &self.0 {
            Tool::Stamp { region: stamped, heights } => region.paste(&mut after, stamped, heights),
            Tool::Brush { centre, radius, stroke } => {
                for (height, index) in after.iter_mut().zip(region.indices()) {
                    let [x, y] = lattice.position(index);
                    let (east, north) = (x - centre[0], y - centre[1]);
                    let distance = (east * east + north * north).sqrt();
                    if distance <= *radius && !height.is_nan() {
                        *height = stroke.height(f64::from(*height), distance, *radius) as f32;
                    }
                }
            }
        }
        // Unchanged samples keep their bits, and new holes get one fixed NaN, so equal heights have
        // equal bits.
        for (after, &before) in after.iter_mut().zip(before) {
            if *after == before || after.is_nan() {
                *after = if *after == before || before.is_nan() { before } else { f32::NAN };
            }
        }
        check_heights(region, &after)?;
        Ok(after)
    }
}

impl Stroke {
    pub(crate) fn height(self, old: f64, distance: f64, radius: f64) -> f64 {
        let squared = (distance / radius) * (distance / radius);
        let bell = (1.0 - squared) * (1.0 - squared);
        match self {
            Self::Mound { height } => old + height * bell,
            Self::Crater { depth } => old - depth * bell * (1.0 - 2.5 * squared),
            Self::Level { height, core, .. } if distance <= core => height,
            Self::Level { height, core, .. } => {
                let inward = (radius - distance) / (radius - core);
                old + (height - old) * (inward * inward * (3.0 - 2.0 * inward))
            }
            Self::Hole => f64::NAN,
        }
    }
}

fn checked(name: &str, metres: f64) -> Result<f64, Error> {
    if metres.abs() <= MAX_COORDINATE {
        return Ok(metres);
    }
    let remedy = format!("keep it within ±{MAX_COORDINATE:e} metres");
    Err(Error::invalid(format!("the edit's {name}"), metres, remedy))
}

fn checked_radius(radius: f64) -> Result<f64, Error> {
    match checked("radius", radius)? > 0.0 {
        true => Ok(radius),
        false => Err(Error::invalid("the edit's radius", radius, "use more than zero metres")),
    }
}

fn check_heights(region: Region, heights: &[f32]) -> Result<(), Error> {
    let mut samples = heights.iter().zip(region.indices());
    let Some((height, index)) =
        samples.find(|(height, _)| f64::from(height.abs()) > MAX_COORDINATE)
    else {
        return Ok(());
    };
    let remedy = format!("keep heights within ±{MAX_COORDINATE:e}, and mark a hole as NaN");
    Err(Error::invalid(format!("the edited height at lattice index {index:?}"), height, remedy))
}
