//! Training courses for robots: a grid of tiles, by kind and rising difficulty.

mod patches;
mod random;
mod settings;
mod terraces;
mod tiles;
mod triangulation;

pub use settings::{CourseSettings, Lane, TileKind};

use crate::error::Error;
use crate::height_field::HeightField;
use crate::math::{Lattice, Vec3};
use random::Random;
use std::fmt;
use std::sync::Arc;
use terraces::{Terrace, Terraces};
use tiles::TilePlan;

/// The solid reaches this share of a tile's side below the lowest ground.
const BASE: f64 = 0.125;

/// A grid of tiles for training robots. Lanes lie side by side from south to north, and their levels get
/// harder toward the east. The first tile's south-west corner is the origin.
///
/// It is a pure function of its settings, and is cheap to clone. Queries go to its [mesh](Self::to_mesh).
///
/// ```
/// use ridgecast::{Course, CourseSettings, Geometry, Ray, TileKind, Vec3};
///
/// let mut settings = CourseSettings::new([TileKind::Rough, TileKind::StairsDown]);
/// settings.levels = 3;
/// let course = Course::new(settings)?;
/// let start = course.tile([2, 1]).expect("the hardest stairs").spawn_point;
///
/// let ahead = Ray::new(start + Vec3::new(0.0, 0.0, 0.1), Vec3::X)?;
/// let riser = course.to_mesh()?.cast_ray(&ahead).expect("the stairs lead up from there");
/// assert_eq!(riser.normal, -Vec3::X);
/// # Ok::<(), ridgecast::Error>(())
/// ```
#[derive(Clone)]
pub struct Course(Arc<Parts>);

struct Parts {
    settings: CourseSettings,
    ground: Terraces,
    terraces: Vec<Terrace>,
    /// Level after level.
    tiles: Vec<Tile>,
    bottom: f32,
}

/// One square of a [`Course`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tile {
    /// What stands on it.
    pub kind: TileKind,
    /// From 0 to 1.
    pub difficulty: f64,
    /// Its middle, at the height of the highest ground on the inner half of its platform.
    pub spawn_point: Vec3,
    first_cell: [usize; 2],
    floor: Option<f32>,
}

/// A piece of a course with upright sides and an unbroken top, which a simulator can collide with.
pub struct Block {
    /// The lowest corner of its box.
    pub low: Vec3,
    /// The highest.
    pub high: Vec3,
    /// The samples east and north, and their heights with the north row first. `None` if it fills its box.
    pub top: Option<([usize; 2], Vec<f32>)>,
}

/// A course's arrays, south row first. A cell's corners stand at their samples plus its step, in `f32`.
pub struct CourseGrid<'a> {
    /// Cells east and north.
    pub size: [usize; 2],
    /// The cells west and south of the origin.
    pub border: usize,
    /// Grid lines stand at its multiples, rounded to `f32`.
    pub cell_size: f64,
    /// One for each grid point.
    pub samples: &'a [f32],
    /// One for each cell.
    pub steps: &'a [f32],
}

impl Course {
    /// Lays out the tiles.
    ///
    /// # Errors
    /// If a setting is out of range, or the course would have more than 2^25 cells.
    pub fn new(settings: CourseSettings) -> Result<Self, Error> {
        settings.validate()?;
        let each = |lane: &Lane| std::iter::repeat_n(*lane, lane.count as usize);
        let lanes: Vec<_> = settings.lanes.iter().flat_map(each).collect();
        let (side, border) = (settings.cells(settings.tile_size), settings.cells(settings.border));
        let size = [settings.levels as usize, lanes.len()].map(|tiles| tiles * side + 2 * border);
        let mut ground = Terraces::level(size, border, settings.cell_size);
        let (mut tiles, mut terraces) = (Vec::new(), Vec::new());

        let mut order: Vec<_> = (0..settings.levels as usize * lanes.len()).collect();
        if settings.shuffle {
            Random(!settings.seed).shuffle(&mut order);
        }
        for (place, number) in order.into_iter().enumerate() {
            let (level, lane) = (number / lanes.len(), number % lanes.len());
            let random = Random(settings.seed).branch(level).branch(lane);
            let difficulty = difficulty_of(&settings, level, random);
            let plan = TilePlan::new(&settings, lanes[lane], difficulty, random);
            let first_cell =
                [place / lanes.len(), place % lanes.len()].map(|tile| border + tile * side);
            ground.paste(first_cell, side, &plan.samples()?, &plan.steps());
            ground.split(first_cell.map(|first| first..first + side), &mut terraces);
            let spawn_point = spawn_point(&settings, &ground, first_cell, &lanes[lane]);
            tiles.push(Tile {
                kind: lanes[lane].kind,
                difficulty,
                spawn_point,
                first_cell,
                floor: plan.floor(),
            });
        }
        let [east, north] = size.map(|cells| cells - border);
        for strip in [
            [0..size[0], 0..border],
            [0..size[0], north..size[1]],
            [0..border, border..north],
            [east..size[0], border..north],
        ] {
            ground.split(strip, &mut terraces);
        }
        let cells = (0..size[1]).flat_map(|y| (0..size[0]).map(move |x| [x, y]));
        let lowest = cells.flat_map(|cell| ground.top(cell)).fold(0.0, f32::min);
        let bottom = (f64::from(lowest) - BASE * settings.tile_size) as f32;
        Ok(Self(Arc::new(Parts { settings, ground, terraces, tiles, bottom })))
    }

    /// What it was made from.
    pub fn settings(&self) -> &CourseSettings {
        &self.0.settings
    }

    /// The number of levels, and of lanes.
    pub fn size(&self) -> [usize; 2] {
        let levels = self.0.settings.levels as usize;
        [levels, self.0.tiles.len() / levels]
    }

    /// The tile at `[level, lane]`, if there is one.
    pub fn tile(&self, [level, lane]: [usize; 2]) -> Option<&Tile> {
        let [levels, lanes] = self.size();
        (level < levels && lane < lanes).then(|| &self.0.tiles[level * lanes + lane])
    }

    /// The height of the ground at `[x, y]`, as a vertical ray finds it on the mesh; `None` off the course.
    #[inline]
    pub fn height_at(&self, position: [f64; 2]) -> Option<f64> {
        self.0.ground.height_at(position)
    }

    /// The course as a height map. Each riser becomes a ramp over the cell to its west or south.
    ///
    /// # Errors
    /// If memory runs out.
    pub fn to_field(&self) -> Result<HeightField, Error> {
        let (settings, ground) = (self.settings(), &self.0.ground);
        let [columns, rows] = ground.size;
        let height = |x: usize, y: usize| {
            ground.sample([x, y]) + ground.steps[y.min(rows - 1) * columns + x.min(columns - 1)]
        };
        let heights = (0..=rows).rev().flat_map(|y| (0..=columns).map(move |x| height(x, y)));
        let start = 0.0 - settings.cells(settings.border) as f64 * settings.cell_size;
        HeightField::new(
            heights.collect(),
            [columns + 1, rows + 1],
            Lattice::new([start; 2], [settings.cell_size; 2]),
        )
    }

    #[inline]
    pub(crate) fn grid(&self) -> CourseGrid<'_> {
        let Terraces { size, border, ref samples, ref steps, .. } = self.0.ground;
        CourseGrid { size, border, cell_size: self.0.settings.cell_size, samples, steps }
    }

    pub(crate) fn triangles(&self) -> (Vec<[f64; 3]>, Vec<[u32; 3]>) {
        triangulation::triangulate(&self.0.ground, &self.0.terraces, self.0.bottom)
    }

    /// Pieces that together fill the mesh, and do not overlap.
    pub(crate) fn blocks(&self) -> Vec<Block> {
        let Parts { ground, terraces, bottom, .. } = &*self.0;
        let block = |Terrace { cells: [x, y], step, is_level }: &Terrace| {
            let size = if *is_level { [1, 1] } else { [x.len() + 1, y.len() + 1] };
            let rows = (y.start..y.start + size[1]).rev();
            let points =
                rows.flat_map(|row| (x.start..x.start + size[0]).map(move |column| [column, row]));
            let heights: Vec<_> = points.map(|point| ground.sample(point) + step).collect();
            let highest = heights.iter().copied().fold(*bottom, f32::max);
            Block {
                low: Vec3::new(
                    ground.lines[0][x.start],
                    ground.lines[1][y.start],
                    (*bottom).into(),
                ),
                high: Vec3::new(ground.lines[0][x.end], ground.lines[1][y.end], highest.into()),
                top: (!is_level).then_some((size, heights)),
            }
        };
        terraces.iter().map(block).collect()
    }
}

fn difficulty_of(settings: &CourseSettings, level: usize, random: Random) -> f64 {
    let (level, levels, [easiest, hardest]) =
        (level as f64, f64::from(settings.levels), settings.difficulty);
    let share = match settings.levels {
        _ if settings.jitter => (level + random.unit()) / levels,
        1 => 0.5,
        _ => level / (levels - 1.0),
    };
    easiest + (hardest - easiest) * share
}

fn spawn_point(
    settings: &CourseSettings,
    ground: &Terraces,
    first_cell: [usize; 2],
    lane: &Lane,
) -> Vec3 {
    let side = settings.cells(settings.tile_size);
    let inset = side.saturating_sub(settings.cells(lane.platform / 2.0).max(1)) / 2;
    let [columns, rows] = first_cell.map(|first| first + inset..first + side - inset);
    let tops = rows.flat_map(|y| columns.clone().flat_map(move |x| ground.top([x, y])));
    let border = settings.cells(settings.border);
    let [x, y] =
        first_cell.map(|first| (((first - border) / side) as f64 + 0.5) * settings.tile_size);
    Vec3::new(x, y, tops.fold(f32::NEG_INFINITY, f32::max).into())
}

impl fmt::Debug for Course {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Course").field(self.settings()).finish()
    }
}
