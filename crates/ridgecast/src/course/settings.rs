//! The numbers that define a course.

use crate::error::{Error, find_by_name};
use std::ops::RangeInclusive;

/// The most cells in a course. Its mesh has up to ten triangles for each.
const MOST_CELLS: f64 = (1u64 << 25) as f64;

/// What stands on a tile. Each says what a [`Lane`]'s `range` and `width` measure, in metres.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TileKind {
    /// Level ground.
    Flat,
    /// Fractal ground: its height from lowest to highest, and the size of its largest features.
    Rough,
    /// A pyramid that rises to the platform: its rise over its run.
    Slope,
    /// The same, falling to the platform.
    SlopeDown,
    /// Steps that rise to the platform: the riser, and the tread.
    Stairs,
    /// The same, falling to the platform.
    StairsDown,
    /// A grid of squares at random heights: the most that one is raised or sunk, and their side.
    Boxes,
    /// Scattered blocks and hollows: their greatest height, and their mean side.
    Obstacles,
    /// Trenches around the platform: their width, and that of the landings between them.
    Gaps,
    /// Stepping stones in shifted rows: the gap between them, and their side.
    Stones,
    /// Crossed sine waves: their height from trough to crest, and their length.
    Waves,
    /// The platform is sunk: its depth.
    Pit,
    /// The platform is raised: its height.
    Pedestal,
    /// Low walls around the platform: their height, and their thickness.
    Rails,
}

impl TileKind {
    /// Every kind.
    pub const ALL: &[Self] = &[
        Self::Flat,
        Self::Rough,
        Self::Slope,
        Self::SlopeDown,
        Self::Stairs,
        Self::StairsDown,
        Self::Boxes,
        Self::Obstacles,
        Self::Gaps,
        Self::Stones,
        Self::Waves,
        Self::Pit,
        Self::Pedestal,
        Self::Rails,
    ];

    /// The name used in course files and on the command line.
    pub fn name(self) -> &'static str {
        self.defaults().0
    }

    /// The name, and a lane's range and width.
    fn defaults(self) -> (&'static str, [f64; 2], f64) {
        match self {
            Self::Flat => ("flat", [0.0, 0.0], 1.0),
            Self::Rough => ("rough", [0.05, 0.4], 1.6),
            Self::Slope => ("slope", [0.05, 0.4], 1.0),
            Self::SlopeDown => ("slope-down", [0.05, 0.4], 1.0),
            Self::Stairs => ("stairs", [0.05, 0.23], 0.3),
            Self::StairsDown => ("stairs-down", [0.05, 0.23], 0.3),
            Self::Boxes => ("boxes", [0.025, 0.15], 0.5),
            Self::Obstacles => ("obstacles", [0.05, 0.25], 1.0),
            Self::Gaps => ("gaps", [0.1, 0.8], 1.0),
            Self::Stones => ("stones", [0.1, 0.4], 0.5),
            Self::Waves => ("waves", [0.05, 0.4], 2.0),
            Self::Pit => ("pit", [0.1, 0.6], 1.0),
            Self::Pedestal => ("pedestal", [0.1, 0.6], 1.0),
            Self::Rails => ("rails", [0.05, 0.3], 0.2),
        }
    }
}

impl std::str::FromStr for TileKind {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        find_by_name("the kind of tile", &name.trim().replace('_', "-"), Self::ALL, Self::name)
    }
}

/// A row of tiles of one kind, which get harder toward the east. Lengths are metres, and those along
/// the ground are rounded to whole cells.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Lane {
    /// What stands on its tiles.
    pub kind: TileKind,
    /// How many such lanes lie side by side. Each has its own random numbers. By default 1.
    pub count: u32,
    /// The kind's main measure at the difficulties 0 and 1.
    pub range: [f64; 2],
    /// The size of the kind's features.
    pub width: f64,
    /// The side of the level square in a tile's middle, where robots start. By default 2.
    pub platform: f64,
    /// The level strip along a tile's edges. By default 0.3.
    pub margin: f64,
    /// How far the floor lies below gaps and stones. By default 1.
    pub depth: f64,
    /// The height, from lowest to highest, of fractal roughness on top of all else. By default 0.
    pub bumps: f64,
}

impl From<TileKind> for Lane {
    fn from(kind: TileKind) -> Self {
        let (_, range, width) = kind.defaults();
        Self { kind, count: 1, range, width, platform: 2.0, margin: 0.3, depth: 1.0, bumps: 0.0 }
    }
}

/// Everything that decides a [`Course`](crate::Course).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CourseSettings {
    /// From south to north.
    pub lanes: Vec<Lane>,
    /// The tiles in each lane. By default 10.
    pub levels: u32,
    /// Any number.
    pub seed: u64,
    /// The side of a tile in metres, which is a whole number of cells. By default 8.
    pub tile_size: f64,
    /// The side of a cell in metres. By default 0.1.
    pub cell_size: f64,
    /// The metres of level ground around all the tiles. By default 0.
    pub border: f64,
    /// The difficulties of the first and the last level, from 0 to 1.
    pub difficulty: [f64; 2],
    /// Draws each tile's difficulty from its level's share of the whole span, so that no two lanes are alike.
    pub jitter: bool,
    /// Puts the tiles in random places, for training without a curriculum.
    pub shuffle: bool,
}

impl Default for CourseSettings {
    /// A lane each of rough ground, both slopes, both stairs, boxes, gaps and stones.
    fn default() -> Self {
        use TileKind::*;
        Self::new([Rough, Slope, SlopeDown, Stairs, StairsDown, Boxes, Gaps, Stones])
    }
}

impl CourseSettings {
    /// The defaults, with these lanes or kinds.
    pub fn new(lanes: impl IntoIterator<Item = impl Into<Lane>>) -> Self {
        Self {
            lanes: lanes.into_iter().map(Into::into).collect(),
            levels: 10,
            seed: 0,
            tile_size: 8.0,
            cell_size: 0.1,
            border: 0.0,
            difficulty: [0.0, 1.0],
            jitter: false,
            shuffle: false,
        }
    }

    /// The nearest whole number of cells.
    pub(super) fn cells(&self, metres: f64) -> usize {
        (metres / self.cell_size).round() as usize
    }

    pub(super) fn validate(&self) -> Result<(), Error> {
        within("the cell size", self.cell_size, 1e-6..=1e6)?;
        within("the number of levels", self.levels.into(), 1.0..=1e4)?;
        within("the border", self.border, 0.0..=1e9)?;
        self.difficulty.iter().try_for_each(|&each| within("a difficulty", each, 0.0..=1.0))?;
        let side = self.tile_size / self.cell_size;
        if !(side >= 4.0 && (side - side.round()).abs() <= 1e-6 * side) {
            let remedy =
                format!("use a multiple of the cell size {}, of 4 cells or more", self.cell_size);
            return Err(Error::invalid("the tile size", self.tile_size, remedy));
        } else if self.lanes.is_empty() {
            return Err(Error::invalid("the number of lanes", 0, "name at least one kind of tile"));
        }
        self.lanes.iter().try_for_each(|lane| self.validate_lane(lane))?;
        let lanes = self.lanes.iter().map(|lane| f64::from(lane.count)).sum();
        let span = |tiles: f64| tiles * side + 2.0 * self.border / self.cell_size;
        let cells = span(self.levels.into()) * span(lanes);
        if cells > MOST_CELLS {
            let remedy = format!(
                "use fewer tiles, larger cells or a narrower border, for at most {MOST_CELLS}"
            );
            return Err(Error::invalid("the course's number of cells", cells.round(), remedy));
        }
        Ok(())
    }

    fn validate_lane(&self, lane: &Lane) -> Result<(), Error> {
        let (name, tile) =
            (|key: &str| format!("the {key} of {}", lane.kind.name()), self.tile_size);
        // No height may be so great that 32-bit floats lose the rest.
        let heights = 0.0..=1e3 * tile;
        within(&name("count"), lane.count.into(), 1.0..=1e4)?;
        lane.range.iter().try_for_each(|&end| within(&name("range"), end, heights.clone()))?;
        within(&name("depth"), lane.depth, heights.clone())?;
        within(&name("bumps"), lane.bumps, heights)?;
        within(&name("width"), lane.width, 0.0..=1e3 * tile)?;
        within(&name("margin"), lane.margin, 0.0..=tile / 2.0)?;
        within(&name("platform"), lane.platform, 0.0..=1e3 * tile)?;
        let has_platform = !matches!(lane.kind, TileKind::Flat | TileKind::Rough | TileKind::Waves);
        let needed = self.cells(lane.platform).max(2) + 2 * self.cells(lane.margin) + 2;
        if has_platform && needed > self.cells(tile) {
            let remedy = format!(
                "that and the margins fill a tile of {tile} m; use a smaller platform or larger tiles"
            );
            return Err(Error::invalid(name("platform"), lane.platform, remedy));
        }
        Ok(())
    }
}

pub(super) fn within(name: &str, value: f64, range: RangeInclusive<f64>) -> Result<(), Error> {
    match range.contains(&value) {
        true => Ok(()),
        false => {
            Err(Error::invalid(name, value, format!("use {} to {}", range.start(), range.end())))
        }
    }
}
