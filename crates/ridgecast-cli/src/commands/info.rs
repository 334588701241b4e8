//! `ridgecast info`.

use crate::console::{print_facts, with_progress};
use crate::failure::Failure;
use crate::input::{self, Input, Opened};
use crate::reading::InputFlags;
use crate::world::World;
use ridgecast::{Aabb, Course, Geometry};
use ridgecast_io::{Heights, MeshData, Place, SceneFile, Summary};
use serde_json::{Value, json};
use std::path::PathBuf;

/// Print a height map's size, range and place, a mesh's triangles and area, a scene's instances, or a course's tiles
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ridgecast info valley.tif --json")]
pub struct Info {
    #[arg(required = true, help = input::HELP)]
    input: Vec<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: InputFlags,
}

impl Info {
    pub fn run(self) -> Result<(), Failure> {
        let facts = match Opened::new(&self.input, &self.reading)? {
            Opened::Map(map) => {
                let summary = with_progress("reading", |progress| map.file.summary(progress))?;
                map.report();
                map_facts(map.file.size(), map.file.place(), map.file.nodata(), summary)
            }
            Opened::Other(Input::Map(_)) => unreachable!("a height map is only opened"),
            Opened::Other(Input::Recipe(world)) => recipe_facts(&world)?,
            Opened::Other(Input::Mesh(mesh)) => mesh_facts(&mesh),
            Opened::Other(Input::Scene(file)) => scene_facts(&file),
            Opened::Other(Input::Course(course)) => course_facts(&course),
        };
        print_facts(facts, self.json).map_err(Failure::other)
    }
}

fn corners(bounds: Option<Aabb>) -> Value {
    json!(bounds.map(|bounds| [bounds.min().to_array(), bounds.max().to_array()]))
}

fn scene_facts(SceneFile { scene, crs, frame, .. }: &SceneFile) -> Vec<(&'static str, Value)> {
    let bounds = scene
        .bounds()
        .map(|bounds| [bounds.min(), bounds.max()].map(|corner| frame.to_own(corner).to_array()));
    let mut facts =
        vec![("instances", json!(scene.instances().count())), ("bounds", json!(bounds))];
    facts.extend(crs.as_ref().map(|crs| ("crs", json!(crs.to_string()))));
    facts
}

fn course_facts(course: &Course) -> Vec<(&'static str, Value)> {
    let [levels, lanes] = course.size();
    let places = (0..levels).flat_map(|level| (0..lanes).map(move |lane| [level, lane]));
    let tiles = places.filter_map(|place @ [level, lane]| {
        let tile = course.tile(place)?;
        Some(json!({ "level": level, "lane": lane, "kind": tile.kind.name(), "difficulty": tile.difficulty, "spawn_point": tile.spawn_point.to_array() }))
    });
    vec![("levels", json!(levels)), ("lanes", json!(lanes)), ("tiles", tiles.collect())]
}

fn mesh_facts(mesh: &MeshData) -> Vec<(&'static str, Value)> {
    vec![
        ("triangles", json!(mesh.triangles.len())),
        ("bounds", corners(mesh.bounds())),
        ("area", json!(mesh.area())),
    ]
}

/// The facts of the recipe's window, followed by those of the whole terrain.
fn recipe_facts(world: &World) -> Result<Vec<(&'static str, Value)>, Failure> {
    let World { terrain, window, file } = world;
    let heights = Heights::of_window(terrain, *window)?;
    // Report the guide's coordinate system only if the terrain stands on the guide's own grid.
    // Otherwise queries do not take positions in it.
    let guided = world.heights()?.place().clone();
    let place =
        if guided.lattice() == heights.place().lattice() { &guided } else { heights.place() };
    let mut facts = map_facts(window.size(), place, None, heights.summary()?);
    facts.extend([
        ("landscape", json!(file.landscape.name())),
        ("seed", json!(file.recipe.seed)),
        ("endless_bounds", corners(terrain.bounds())),
        ("edited", json!(terrain.edited_patches().next().is_some())),
    ]);
    Ok(facts)
}

fn map_facts(
    size: [usize; 2],
    place: &Place,
    nodata: Option<f64>,
    summary: Summary,
) -> Vec<(&'static str, Value)> {
    let [min, max] = [0, 1].map(|end| summary.range.map(|range| f64::from(range[end])));
    let scale = place.frame(size).scale();
    let in_metres = place
        .cell_size
        .filter(|_| scale[..2] != [1.0; 2])
        .map(|[x, y]| [x * scale[0], y * scale[1]]);
    let facts = [
        ("width", Some(json!(size[0]))),
        ("height", Some(json!(size[1]))),
        ("min", Some(json!(min))),
        ("max", Some(json!(max))),
        ("nodata_count", Some(json!(summary.holes))),
        ("nodata", nodata.filter(|value| value.is_finite()).map(|value| json!(value))),
        ("height_unit", place.height_unit.map(|unit| json!(unit.name()))),
        ("cell_size", place.cell_size.map(|size| json!(size))),
        ("first_cell_centre", place.north_west(size[1]).map(|position| json!(position))),
        ("crs", place.crs.as_ref().map(|crs| json!(crs.to_string()))),
        ("cell_size_metres", in_metres.map(|size| json!(size))),
        ("scale_error", place.scale_error(size).map(|share| json!(share))),
    ];
    facts.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
}
