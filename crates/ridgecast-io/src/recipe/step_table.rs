//! The TOML schema of a step: one flat table, whose `kind` says which keys it takes.

use super::assets::{Assets, Reader};
use super::lists::Exactly;
use crate::error::{Fault, one_of, quoted};
use crate::links;
use ridgecast::internals::worlds::{Stroke, Tool, tool_of};
use ridgecast::{Action, Edit, Level, Region, Road, Stamp, Step, Waypoint};
use serde::{Deserialize, Serialize};
use std::path::Path;
use std::sync::Arc;

const KINDS: &[&str] = &[
    "road", "ditch", "level", "area", "stamp", "raise", "lower", "crater", "flatten", "hole",
    "patch",
];
/// The material of a step that has none, where its kind usually has one.
const NO_MATERIAL: &str = "none";

#[derive(Default, Deserialize, PartialEq, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct StepTable {
    kind: String,
    points: Option<Vec<Vec<f64>>>,
    #[serde(alias = "center")]
    centre: Option<Exactly<f64, 2>>,
    origin: Option<Exactly<i64, 2>>,
    width: Option<f64>,
    radius: Option<f64>,
    height: Option<f64>,
    depth: Option<f64>,
    grade: Option<f64>,
    cutting: Option<f64>,
    embankment: Option<f64>,
    reach: Option<f64>,
    lowest: Option<f64>,
    blend: Option<f64>,
    file: Option<String>,
    scale: Option<f64>,
    cell_size: Option<f64>,
    yaw: Option<f64>,
    lift: Option<f64>,
    add: Option<bool>,
    material: Option<String>,
    #[serde(alias = "color")]
    colour: Option<Exactly<f32, 3>>,
    clear_scatter: Option<bool>,
    /// Rows from the north. A hole is `nan` in TOML, and `null` in JSON.
    heights: Option<Vec<Vec<Option<f32>>>>,
}

/// Takes a key that the kind cannot do without.
macro_rules! needed {
    ($table:ident.$key:ident) => {
        $table.$key.take().ok_or_else(|| {
            Fault::new(format!("{} is missing, which a {} needs", stringify!($key), $table.kind))
        })?
    };
}

fn rows_of(heights: &[f32], width: usize) -> Option<Vec<Vec<Option<f32>>>> {
    Some(heights.chunks(width).map(|row| row.iter().copied().map(Some).collect()).collect())
}

impl StepTable {
    /// Keys that have their usual values are left out.
    pub fn of(step: &Step, assets: &Assets, folder: &Path) -> Result<Self, Fault> {
        let unless = |value: f64, usual: f64| (value != usual).then_some(value);
        let of_kind = |kind: &str| Self { kind: kind.to_owned(), ..Self::default() };
        let corners =
            |points: &[[f64; 2]]| Some(points.iter().map(|point| point.to_vec()).collect());
        let table = match &step.action {
            Action::Edit(edit) => match *tool_of(edit) {
                Tool::Brush { centre, radius, stroke } => {
                    let round = |kind| Self {
                        centre: Some(Exactly(centre)),
                        radius: Some(radius),
                        ..of_kind(kind)
                    };
                    match stroke {
                        Stroke::Mound { height: height @ ..0.0 } => {
                            Self { depth: Some(-height), ..round("lower") }
                        }
                        Stroke::Mound { height } => Self { height: Some(height), ..round("raise") },
                        Stroke::Crater { depth } => Self { depth: Some(depth), ..round("crater") },
                        Stroke::Level { height, core, blend } => Self {
                            height: Some(height),
                            radius: Some(core),
                            blend: unless(blend, 0.0),
                            ..round("flatten")
                        },
                        Stroke::Hole => round("hole"),
                    }
                }
                Tool::Stamp { region, ref heights } => Self {
                    origin: Some(Exactly(region.origin())),
                    heights: rows_of(heights, region.size()[0]),
                    ..of_kind("patch")
                },
            },
            Action::Road(road) | Action::Ditch(road) => {
                let is_ditch = matches!(step.action, Action::Ditch(_));
                let usual = usual_road(Vec::new(), road.width, is_ditch.then_some(road.depth));
                let point =
                    |point: &Waypoint| point.position.into_iter().chain(point.height).collect();
                Self {
                    points: Some(road.points.iter().map(point).collect()),
                    width: Some(road.width),
                    depth: if is_ditch { Some(road.depth) } else { unless(road.depth, 0.0) },
                    grade: unless(road.grade, usual.grade),
                    cutting: unless(road.cutting, usual.cutting),
                    embankment: unless(road.embankment, usual.embankment),
                    reach: unless(road.reach, usual.reach),
                    lowest: road.lowest,
                    ..of_kind(if is_ditch { "ditch" } else { "road" })
                }
            }
            Action::Level(level) => Self {
                points: corners(&level.points),
                height: level.height,
                blend: unless(level.blend, 0.0),
                ..of_kind("level")
            },
            Action::Area(points) => Self { points: corners(points), ..of_kind("area") },
            Action::Stamp(stamp) => {
                let file = assets.map_of(&stamp.heights).filter(|file| file.size == stamp.size);
                Self {
                    file: file.map(|file| links::name_from(folder, &file.path)).transpose()?,
                    scale: file.and_then(|file| unless(file.scale, 1.0)),
                    heights: file.map_or_else(|| rows_of(&stamp.heights, stamp.size[0]), |_| None),
                    centre: Some(Exactly(stamp.centre)),
                    cell_size: Some(stamp.cell_size),
                    yaw: unless(stamp.yaw, 0.0),
                    lift: unless(stamp.lift, 0.0),
                    blend: Some(stamp.blend),
                    add: stamp.is_added.then_some(true),
                    ..of_kind("stamp")
                }
            }
            _ => return Err(Fault::new("this release cannot write that kind of step")),
        };
        let usual = Step::new(step.action.clone());
        let material = || step.material.map_or(NO_MATERIAL, |material| material.name()).to_owned();
        Ok(Self {
            material: (step.material != usual.material).then(material),
            colour: step.colour.map(Exactly),
            clear_scatter: (step.clears_scatter != usual.clears_scatter)
                .then_some(step.clears_scatter),
            ..table
        })
    }

    /// Errors start with the step's number. The engine checks the ranges of most values.
    pub fn into_steps(tables: Vec<Self>, reader: &mut Reader<'_>) -> Result<Vec<Step>, Fault> {
        let step = |(table, number): (Self, usize)| {
            table.into_step(reader).map_err(|fault| fault.within(format_args!("step {number}")))
        };
        tables.into_iter().zip(1..).map(step).collect()
    }

    fn into_step(mut self, reader: &mut Reader<'_>) -> Result<Step, Fault> {
        let mut step = Step::new(self.take_action(reader)?);
        if let Some(name) = self.material.take() {
            step.material =
                (!name.eq_ignore_ascii_case(NO_MATERIAL)).then(|| name.parse()).transpose()?;
        }
        step.colour = self.colour.take().map(|colour| colour.0);
        step.clears_scatter = self.clear_scatter.take().unwrap_or(step.clears_scatter);
        let kind = std::mem::take(&mut self.kind);
        if self == Self::default() {
            return Ok(step);
        }
        let left = toml::Table::try_from(Self {
            heights: self.heights.as_ref().map(|_| Vec::new()),
            ..self
        })?;
        let keys: Vec<_> = left.keys().map(String::as_str).filter(|&key| key != "kind").collect();
        Err(Fault::new(format!("a {kind} takes no {}; drop it", one_of(&keys))))
    }

    fn take_action(&mut self, reader: &mut Reader<'_>) -> Result<Action, Fault> {
        self.kind.make_ascii_lowercase();
        let edit = match self.kind.as_str() {
            "road" => return self.take_road(None).map(Action::Road),
            "ditch" => {
                let depth = needed!(self.depth);
                return self.take_road(Some(depth)).map(Action::Ditch);
            }
            "level" => {
                let mut level = Level::new(self.take_corners()?);
                (level.height, level.blend) =
                    (self.height.take(), self.blend.take().unwrap_or(0.0));
                return Ok(Action::Level(level));
            }
            "area" => return self.take_corners().map(Action::Area),
            "stamp" => return self.take_stamp(reader).map(Action::Stamp),
            "raise" => {
                Edit::raise(needed!(self.centre).0, needed!(self.radius), needed!(self.height))
            }
            "lower" => {
                Edit::lower(needed!(self.centre).0, needed!(self.radius), needed!(self.depth))
            }
            "crater" => {
                Edit::crater(needed!(self.centre).0, needed!(self.radius), needed!(self.depth))
            }
            "flatten" => Edit::flatten(
                needed!(self.centre).0,
                needed!(self.radius),
                needed!(self.height),
                self.blend.take().unwrap_or(0.0),
            ),
            "hole" => Edit::hole(needed!(self.centre).0, needed!(self.radius)),
            "patch" => {
                let (heights, size) = self.take_rows()?;
                Edit::stamp(Region::new(needed!(self.origin).0, size), heights)
            }
            other => {
                return Err(Fault::new(format!(
                    "the kind is {}; use {}",
                    quoted(other),
                    one_of(KINDS)
                )));
            }
        };
        Ok(Action::Edit(edit?))
    }

    fn take_points(&mut self, may_have_heights: bool) -> Result<Vec<Waypoint>, Fault> {
        let point = |(numbers, number): (Vec<f64>, usize)| match numbers[..] {
            [x, y] => Ok([x, y].into()),
            [x, y, z] if may_have_heights => Ok([x, y, z].into()),
            _ => {
                let forms = if may_have_heights { "[x, y] or [x, y, z]" } else { "[x, y]" };
                Err(Fault::new(format!(
                    "point {number} has {} numbers; write it as {forms}",
                    numbers.len()
                )))
            }
        };
        needed!(self.points).into_iter().zip(1..).map(point).collect()
    }

    fn take_corners(&mut self) -> Result<Vec<[f64; 2]>, Fault> {
        Ok(self.take_points(false)?.into_iter().map(|point| point.position).collect())
    }

    fn take_road(&mut self, depth_of_ditch: Option<f64>) -> Result<Road, Fault> {
        let mut road = usual_road(self.take_points(true)?, needed!(self.width), depth_of_ditch);
        road.depth = self.depth.take().unwrap_or(road.depth);
        road.grade = self.grade.take().unwrap_or(road.grade);
        road.cutting = self.cutting.take().unwrap_or(road.cutting);
        road.embankment = self.embankment.take().unwrap_or(road.embankment);
        road.reach = self.reach.take().unwrap_or(road.reach);
        road.lowest = self.lowest.take();
        Ok(road)
    }

    fn take_rows(&mut self) -> Result<(Vec<f32>, [usize; 2]), Fault> {
        let rows = needed!(self.heights);
        let size = [rows.first().map_or(0, Vec::len), rows.len()];
        if let Some((row, number)) = rows.iter().zip(1..).find(|(row, _)| row.len() != size[0]) {
            return Err(Fault::new(format!(
                "row {number} of the heights has {}, but the first has {}",
                row.len(),
                size[0]
            )));
        }
        Ok((rows.into_iter().flatten().map(|height| height.unwrap_or(f32::NAN)).collect(), size))
    }

    fn take_stamp(&mut self, reader: &mut Reader<'_>) -> Result<Stamp, Fault> {
        let (heights, size): (Arc<[f32]>, _) = match (self.file.take(), self.heights.is_some()) {
            (Some(name), false) => {
                let file = reader.map(&name, self.scale.take().unwrap_or(1.0))?;
                self.cell_size = self.cell_size.or(file.cell_size);
                (file.heights.clone(), file.size)
            }
            (None, true) => self.take_rows().map(|(heights, size)| (heights.into(), size))?,
            _ => return Err(Fault::new("a stamp needs either a file or heights")),
        };
        let mut stamp = Stamp::new(heights, size, needed!(self.centre).0, needed!(self.cell_size));
        (stamp.yaw, stamp.lift) = (self.yaw.take().unwrap_or(0.0), self.lift.take().unwrap_or(0.0));
        (stamp.blend, stamp.is_added) =
            (self.blend.take().unwrap_or(stamp.blend), self.add.take().unwrap_or(false));
        Ok(stamp)
    }
}

fn usual_road(points: Vec<Waypoint>, width: f64, depth_of_ditch: Option<f64>) -> Road {
    match depth_of_ditch {
        Some(depth) => Road::ditch(points, width, depth),
        None => Road::new(points, width),
    }
}
