//! The steps of a recipe.

use super::material::Material;
use super::{LEAST_LENGTH, check_colour, check_metres};
use crate::edit::Edit;
use crate::error::{Error, check_range};
use crate::limits::{MAX_COORDINATE, MAX_STEP_POINTS, MAX_STEPS};
use crate::math::Region;
use std::sync::Arc;

/// A change that a [`Recipe`](crate::Recipe) replays on whatever ground lies under it, and only where one looks.
///
/// An [`Edit`], a [`Road`], a [`Level`] and a [`Stamp`] convert into it. Positions are `[x, y]` in metres.
///
/// ```
/// use ridgecast::{Recipe, Road, Terrain};
///
/// let mut recipe = Recipe::new(7);
/// recipe.steps.push(Road::new([[0.0, 500.0, 900.0], [2000.0, 500.0, 1000.0]], 8.0).into());
/// assert_eq!(Terrain::new(recipe)?.height_at([1000.0, 500.0]), Some(950.0));
/// # Ok::<(), ridgecast::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Step {
    /// Where it acts, and what it does to the heights.
    pub action: Action,
    /// Covers the ground there. A road starts with [`Material::Scree`], and other steps with none.
    pub material: Option<Material>,
    /// The material's sRGB from 0 to 1, in place of its usual colour.
    pub colour: Option<[f32; 3]>,
    /// Whether no scattered object stands there. It starts as true for all but edits and stamps.
    pub clears_scatter: bool,
}

/// What a [`Step`] does to the heights.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Action {
    /// What [`Terrain::edit`](crate::Terrain::edit) does.
    Edit(Edit),
    /// A strip along a smooth curve that is level across, with cuttings and embankments.
    Road(Road),
    /// The same without embankments, so it only lowers the ground.
    Ditch(Road),
    /// Levels a polygon.
    Level(Level),
    /// Lays a height map on the ground.
    Stamp(Stamp),
    /// Leaves the heights of a polygon as they are, for a step that only paints or clears it.
    Area(Vec<[f64; 2]>),
}

/// A road or a ditch: a centripetal Catmull–Rom spline through its points.
///
/// Between two neighbouring points that both state a height, it climbs evenly. Elsewhere it follows the ground
/// as closely as its grade allows.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Road {
    /// Two or more. If the last stands on the first, the curve is closed.
    pub points: Vec<Waypoint>,
    /// Of the level strip. Samples up to a cell's diagonal outside it are levelled too, so that every triangle
    /// under the strip lies in it.
    pub width: f64,
    /// The greatest rise for each metre along it, 0 to 10; by default 0.12. Stated heights override it.
    pub grade: f64,
    /// The slope of cuttings in degrees, 1 to 89; by default 45.
    pub cutting: f64,
    /// The slope of embankments; by default 34.
    pub embankment: f64,
    /// How far beside the strip the ground may change; by default 20 widths. Banks steepen to end within it.
    pub reach: f64,
    /// How far below the ground it lies where it follows that. A negative depth raises it.
    pub depth: f64,
    /// Ground below this height is followed as if it were this high, which makes a causeway over water.
    pub lowest: Option<f64>,
}

/// A point of a [`Road`]. `[x, y]` and `[x, y, z]` convert into it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Waypoint {
    /// East and north.
    pub position: [f64; 2],
    /// The height of the road there, if it is stated.
    pub height: Option<f64>,
}

/// A levelled polygon.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Level {
    /// Three or more corners, in either order. Where the outline crosses itself, the even–odd rule holds.
    pub points: Vec<[f64; 2]>,
    /// By default the mean height of the ground at its corners.
    pub height: Option<f64>,
    /// The metres outside it over which it leads back to the old ground.
    pub blend: f64,
}

/// A height map that is laid on the ground, by bilinear interpolation.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stamp {
    /// Row-major with the north row first. NaN leaves the ground as it is. Steps can share them.
    pub heights: Arc<[f32]>,
    /// Width and height in samples, two or more each.
    pub size: [usize; 2],
    /// Where its middle stands.
    pub centre: [f64; 2],
    /// Metres between its samples.
    pub cell_size: f64,
    /// Degrees counter-clockwise.
    pub yaw: f64,
    /// Metres that are added to its heights.
    pub lift: f64,
    /// The metres inside its border over which it fades in.
    pub blend: f64,
    /// Whether its heights are added to the ground's. By default they replace them.
    pub is_added: bool,
}

impl From<[f64; 2]> for Waypoint {
    fn from(position: [f64; 2]) -> Self {
        Self { position, height: None }
    }
}

impl From<[f64; 3]> for Waypoint {
    fn from([x, y, z]: [f64; 3]) -> Self {
        Self { position: [x, y], height: Some(z) }
    }
}

impl Road {
    /// A road with the default grade and banks.
    pub fn new(points: impl IntoIterator<Item = impl Into<Waypoint>>, width: f64) -> Self {
        Self {
            points: points.into_iter().map(Into::into).collect(),
            width,
            grade: 0.12,
            cutting: 45.0,
            embankment: 34.0,
            reach: 20.0 * width,
            depth: 0.0,
            lowest: None,
        }
    }

    /// The settings of an [`Action::Ditch`] that follows the ground `depth` metres below it, with a grade of 1.
    pub fn ditch(
        points: impl IntoIterator<Item = impl Into<Waypoint>>,
        width: f64,
        depth: f64,
    ) -> Self {
        Self { grade: 1.0, depth, reach: 20.0 * width.max(depth), ..Self::new(points, width) }
    }

    fn validate(&self) -> Result<(), Error> {
        check_points(self.points.iter().map(|point| point.position), 2)?;
        check_metres("the width", self.width, LEAST_LENGTH)?;
        for (point, number) in self.points.iter().zip(1..) {
            if let Some(height) = point.height.filter(|height| !is_coordinate(*height)) {
                check_metres(&format!("the height of point {number}"), height, -MAX_COORDINATE)?;
            }
        }
        for (pair, number) in self.points.windows(2).zip(2..) {
            let gap = |axis: usize| (pair[0].position[axis] - pair[1].position[axis]).abs();
            if gap(0).max(gap(1)) <= 1e-6 * self.width {
                let remedy = "the point before it stands there too, to a millionth of the width; remove or move one";
                return Err(Error::invalid(format!("point {number}"), pair[1].position, remedy));
            }
        }
        check_range("the grade", self.grade, 0.0..=10.0)?;
        check_range("the cutting's slope", self.cutting, 1.0..=89.0)?;
        check_range("the embankment's slope", self.embankment, 1.0..=89.0)?;
        check_metres("the reach", self.reach, 0.0)?;
        check_metres("the depth", self.depth, -MAX_COORDINATE)?;
        check_metres("the lowest height", self.lowest.unwrap_or(0.0), -MAX_COORDINATE)
    }
}

impl Level {
    /// A polygon at the mean height of its corners, without a blend.
    pub fn new(points: impl Into<Vec<[f64; 2]>>) -> Self {
        Self { points: points.into(), height: None, blend: 0.0 }
    }
}

impl Stamp {
    /// A map that replaces the ground, and fades in over a tenth of its shorter side.
    pub fn new(
        heights: impl Into<Arc<[f32]>>,
        size: [usize; 2],
        centre: [f64; 2],
        cell_size: f64,
    ) -> Self {
        let blend = 0.1 * size[0].min(size[1]).saturating_sub(1) as f64 * cell_size;
        Self {
            heights: heights.into(),
            size,
            centre,
            cell_size,
            yaw: 0.0,
            lift: 0.0,
            blend,
            is_added: false,
        }
    }

    /// Half its width and height, in metres.
    pub(crate) fn half_extents(&self) -> [f64; 2] {
        self.size.map(|side| 0.5 * (side - 1) as f64 * self.cell_size)
    }

    fn validate(&self, are_heights_checked: bool) -> Result<(), Error> {
        if self.size.iter().any(|&side| side < 2) {
            return Err(Error::invalid(
                "the stamp's size",
                self.size,
                "use two or more samples each way",
            ));
        }
        Region::from(self.size).check_len(self.heights.len())?;
        let mut heights =
            self.heights.iter().take(if are_heights_checked { 0 } else { usize::MAX });
        if let Some(&height) = heights.find(|height| f64::from(height.abs()) > MAX_COORDINATE) {
            check_metres("a height of the stamp", height.into(), -MAX_COORDINATE)?;
        }
        check_points([self.centre].into_iter(), 1)?;
        check_range("the stamp's cell size", self.cell_size, LEAST_LENGTH..=1e9)?;
        check_range("the yaw", self.yaw, -360.0..=360.0)?;
        check_metres("the lift", self.lift, -MAX_COORDINATE)?;
        check_metres("the blend", self.blend, 0.0)
    }
}

impl Step {
    /// A step with the usual material and clearing of its kind.
    pub fn new(action: Action) -> Self {
        Self {
            material: matches!(action, Action::Road(_)).then_some(Material::Scree),
            colour: None,
            clears_scatter: !matches!(action, Action::Edit(_) | Action::Stamp(_)),
            action,
        }
    }

    /// Checks what can be checked without a terrain.
    pub(crate) fn validate(&self) -> Result<(), Error> {
        self.check(&mut |_| false)
    }

    fn check(&self, was_seen: &mut dyn FnMut(&Stamp) -> bool) -> Result<(), Error> {
        check_colour(self.colour)?;
        if let (Some(colour), None) = (self.colour, self.material) {
            return Err(Error::invalid("the colour", colour, "give the step a material too"));
        }
        match &self.action {
            Action::Edit(_) => Ok(()),
            Action::Road(road) | Action::Ditch(road) => road.validate(),
            Action::Level(Level { points, height, blend }) => {
                check_polygon(points)?;
                check_metres("the height", height.unwrap_or(0.0), -MAX_COORDINATE)?;
                check_metres("the blend", *blend, 0.0)
            }
            Action::Stamp(stamp) => stamp.validate(was_seen(stamp)),
            Action::Area(points) => check_polygon(points),
        }
    }
}

impl From<Edit> for Step {
    fn from(edit: Edit) -> Self {
        Self::new(Action::Edit(edit))
    }
}

impl From<Road> for Step {
    fn from(road: Road) -> Self {
        Self::new(Action::Road(road))
    }
}

impl From<Level> for Step {
    fn from(level: Level) -> Self {
        Self::new(Action::Level(level))
    }
}

impl From<Stamp> for Step {
    fn from(stamp: Stamp) -> Self {
        Self::new(Action::Stamp(stamp))
    }
}

pub(crate) fn check_steps(steps: &[Step]) -> Result<(), Error> {
    if steps.len() > MAX_STEPS {
        return Err(Error::invalid(
            "the number of steps",
            steps.len(),
            format!("the limit is {MAX_STEPS}"),
        ));
    }
    // Many stamps may share one large map.
    let mut maps = rustc_hash::FxHashSet::default();
    steps.iter().zip(1..).try_for_each(|(step, number)| {
        step.check(&mut |stamp| !maps.insert(stamp.heights.as_ptr()))
            .map_err(|error| error.within(format_args!("step {number}")))
    })
}

fn is_coordinate(metres: f64) -> bool {
    metres.abs() <= MAX_COORDINATE
}

fn check_points(
    points: impl ExactSizeIterator<Item = [f64; 2]>,
    least: usize,
) -> Result<(), Error> {
    check_range("the number of points", points.len(), least..=MAX_STEP_POINTS)?;
    match points.zip(1..).find(|(point, _)| !point.iter().copied().all(is_coordinate)) {
        Some((point, number)) => {
            let remedy = format!("keep it within ±{MAX_COORDINATE:e} metres");
            Err(Error::invalid(format!("point {number}"), point, remedy))
        }
        None => Ok(()),
    }
}

fn check_polygon(points: &[[f64; 2]]) -> Result<(), Error> {
    check_points(points.iter().copied(), 3)?;
    let from_first = |point: &[f64; 2]| [point[0] - points[0][0], point[1] - points[0][1]];
    let along = points.iter().map(from_first).find(|&way| way != [0.0; 2]).unwrap_or_default();
    match points.iter().map(from_first).any(|[x, y]| x * along[1] != y * along[0]) {
        true => Ok(()),
        false => Err(Error::invalid(
            "the polygon's area",
            0,
            "give corners that are not all on one line",
        )),
    }
}
