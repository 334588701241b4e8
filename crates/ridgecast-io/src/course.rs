//! Courses in files: their settings as TOML, and their ground in every format that can hold it.

use crate::atomic::FileSet;
use crate::error::{Fault, FileError};
use crate::export::{Preset, WriteOptions, Written, write_heights, write_mesh, write_scene};
use crate::mesh::{MeshData, is_mesh_file};
use crate::recipe::versioned::parse_versioned;
use crate::source::{DISK, Files};
use crate::{HeightMap, Heights, Progress, links};
use ridgecast::{Course, CourseSettings, Instance, Lane, Pose, Scene, TileKind};
use serde::{Deserialize, Serialize};
use std::io::Write;
use std::path::Path;
use toml::de::DeTable;

const VERSION: i64 = 1;

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Document {
    version: i64,
    course: CourseTable,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct CourseTable {
    levels: Option<u32>,
    seed: Option<u64>,
    tile_size: Option<f64>,
    cell_size: Option<f64>,
    border: Option<f64>,
    difficulty: Option<Vec<f64>>,
    jitter: Option<bool>,
    shuffle: Option<bool>,
    #[serde(rename = "lane")]
    lanes: Option<Vec<LaneTable>>,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct LaneTable {
    kind: String,
    count: Option<u32>,
    range: Option<Vec<f64>>,
    width: Option<f64>,
    platform: Option<f64>,
    margin: Option<f64>,
    depth: Option<f64>,
    bumps: Option<f64>,
}

/// A plain array would silently drop the end of a longer list, such as one written with decimal commas.
fn pair(key: &str, given: Option<Vec<f64>>, usual: [f64; 2]) -> Result<[f64; 2], Fault> {
    given.map_or(Ok(usual), |list| {
        list.try_into().map_err(|list| Fault::new(format!("{key} is {list:?}; use two numbers")))
    })
}

impl CourseTable {
    fn of(settings: &CourseSettings) -> Self {
        let lane = |lane: &Lane| LaneTable {
            kind: lane.kind.name().into(),
            count: Some(lane.count),
            range: Some(lane.range.into()),
            width: Some(lane.width),
            platform: Some(lane.platform),
            margin: Some(lane.margin),
            depth: Some(lane.depth),
            bumps: Some(lane.bumps),
        };
        Self {
            levels: Some(settings.levels),
            seed: Some(settings.seed),
            tile_size: Some(settings.tile_size),
            cell_size: Some(settings.cell_size),
            border: Some(settings.border),
            difficulty: Some(settings.difficulty.into()),
            jitter: Some(settings.jitter),
            shuffle: Some(settings.shuffle),
            lanes: Some(settings.lanes.iter().map(lane).collect()),
        }
    }

    fn course(self) -> Result<Course, Fault> {
        let mut settings = CourseSettings::default();
        if let Some(lanes) = self.lanes {
            let lane = |(table, number): (LaneTable, usize)| {
                table.lane().map_err(|fault| fault.within(format!("lane {number}")))
            };
            settings.lanes = lanes.into_iter().zip(0..).map(lane).collect::<Result<_, _>>()?;
        }
        settings.levels = self.levels.unwrap_or(settings.levels);
        settings.seed = self.seed.unwrap_or(settings.seed);
        settings.tile_size = self.tile_size.unwrap_or(settings.tile_size);
        settings.cell_size = self.cell_size.unwrap_or(settings.cell_size);
        settings.border = self.border.unwrap_or(settings.border);
        settings.difficulty = pair("difficulty", self.difficulty, settings.difficulty)?;
        settings.jitter = self.jitter.unwrap_or(settings.jitter);
        settings.shuffle = self.shuffle.unwrap_or(settings.shuffle);
        Ok(Course::new(settings)?)
    }
}

impl LaneTable {
    fn lane(self) -> Result<Lane, Fault> {
        let mut lane = Lane::from(self.kind.parse::<TileKind>()?);
        lane.count = self.count.unwrap_or(lane.count);
        lane.range = pair("range", self.range, lane.range)?;
        lane.width = self.width.unwrap_or(lane.width);
        lane.platform = self.platform.unwrap_or(lane.platform);
        lane.margin = self.margin.unwrap_or(lane.margin);
        lane.depth = self.depth.unwrap_or(lane.depth);
        lane.bumps = self.bumps.unwrap_or(lane.bumps);
        Ok(lane)
    }
}

/// Whether a file is TOML that describes a course.
pub fn is_course_file(path: impl AsRef<Path>) -> bool {
    DISK.is_course(path.as_ref())
}

impl Files<'_> {
    /// A file that is no valid TOML counts if a line looks like a course's, so that it gets this reader's message.
    pub(crate) fn is_course(&self, path: &Path) -> bool {
        let has_key = |text: String| match DeTable::parse(&text) {
            Ok(table) => {
                table.get_ref().keys().any(|key| key.get_ref().eq_ignore_ascii_case("course"))
            }
            Err(_) => text.lines().any(|line| line.trim_start().starts_with("[course")),
        };
        links::extension(path) == "toml" && self.read_text(path).is_ok_and(has_key)
    }

    /// As [`read_course`], from these files.
    ///
    /// # Errors
    /// As that function.
    pub fn read_course(&self, name: impl AsRef<Path>) -> Result<Course, FileError> {
        let read = || {
            parse_versioned::<Document>(&self.read_text(name.as_ref())?, "course", VERSION)?
                .course
                .course()
        };
        read().map_err(|fault| fault.in_file(name.as_ref()))
    }
}

/// Reads a course's settings, and lays it out.
///
/// # Errors
/// If the file is not TOML, is of a newer version, or has an unknown key or a value out of range.
pub fn read_course(path: impl AsRef<Path>) -> Result<Course, FileError> {
    DISK.read_course(path)
}

/// Builds a course from JSON that has the keys of a course file's `[course]` table.
pub fn course_of_keys(json: &str) -> Result<Course, String> {
    let make = || {
        serde_path_to_error::deserialize::<_, CourseTable>(serde_json::from_str::<
            serde_json::Value,
        >(json)?)?
        .course()
    };
    make().map_err(|fault: Fault| fault.into_cause().replace("field", "key"))
}

/// The JSON from which [`course_of_keys`] makes the same course.
pub fn keys_of_course(course: &Course) -> String {
    serde_json::json!(CourseTable::of(course.settings())).to_string()
}

/// Writes a course's settings as `.toml`, its ground with upright risers as MJCF (`.xml` or `.mjcf`) or as a
/// mesh, or else its heights as [`write_heights`] does. Only heights take `options`.
///
/// # Errors
/// If the extension is unknown, an option does not apply, or writing fails.
pub fn write_course(
    path: impl AsRef<Path>,
    course: &Course,
    options: &WriteOptions,
    progress: Progress<'_>,
) -> Result<Written, FileError> {
    let (path, extension) = (path.as_ref(), links::extension(path.as_ref()));
    let (is_model, refused) =
        (matches!(extension.as_str(), "xml" | "mjcf"), |error| Fault::from(error).in_file(path));
    if !(is_model || extension == "toml" || is_mesh_file(path)) {
        let map = HeightMap::of_field(&course.to_field().map_err(refused)?);
        return write_heights(path, &Heights::of_map(&map).map_err(refused)?, options, progress);
    } else if *options
        != (WriteOptions {
            preset: options.preset.filter(|&preset| is_model && preset == Preset::Mujoco),
            ..WriteOptions::default()
        })
    {
        let cause = "options that write heights, such as a preset or a tile size, do not apply to a course in this format; drop them";
        return Err(Fault::bad_argument(cause).in_file(path));
    } else if extension == "toml" {
        return write_settings(path, course);
    }
    let mesh = course.to_mesh().map_err(refused)?;
    if !is_model {
        return write_mesh(path, &MeshData::of_mesh(&mesh));
    }
    let mut scene = Scene::new().map_err(refused)?;
    let placed = scene.update(|scene| {
        scene
            .add_geometry(mesh)
            .and_then(|mesh| scene.insert(Instance::fixed(mesh, Pose::IDENTITY)))
    });
    placed.map_err(refused)?;
    write_scene(path, &scene, None)
}

fn write_settings(path: &Path, course: &Course) -> Result<Written, FileError> {
    // A recipe or a scene cannot be made again from a command.
    if path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0) && !is_course_file(path) {
        return Err(Fault::bad_argument(
            "the course would replace a file that is no course; give it another name",
        )
        .in_file(path));
    }
    let document = Document { version: VERSION, course: CourseTable::of(course.settings()) };
    let text = toml::to_string(&document).map_err(|error| Fault::from(error).in_file(path))?;
    let mut files = FileSet::of_documents();
    files.add(path, |out| write!(out, "# A Ridgecast course.\n{text}"))?;
    Ok(Written { files: files.commit()?, ..Written::default() })
}
