//! `ridgecast info`.

use crate::console::print_facts;
use crate::failure::Failure;
use crate::input::{Input, InputFlags};
use crate::world::World;
use ridgecast::{Aabb, Geometry};
use ridgecast_io::{HeightMap, MeshData, Summary};
use serde_json::{Value, json};
use std::path::PathBuf;

/// Print a height map's size, range and place, a mesh's triangles and area, or a scene's instances
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ridgecast info slope.asc --json")]
pub struct Info {
    /// A height map (.npy, .asc, .png), a recipe or scene (.toml), or a mesh (.obj)
    input: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: InputFlags,
}

impl Info {
    pub fn run(self) -> Result<(), Failure> {
        let facts = match self.reading.open(&self.input)? {
            Input::Map(map) => map_facts(&map, map.summary()),
            Input::Recipe(world) => {
                recipe_facts(&world).map_err(|error| Failure::in_file(&self.input, error))?
            }
            Input::Mesh(mesh) => mesh_facts(&mesh),
            Input::Scene(scene) => vec![
                ("instances", json!(scene.instances().count())),
                ("bounds", corners(scene.bounds())),
            ],
        };
        print_facts(facts, self.json).map_err(Failure::other)
    }
}

fn corners(bounds: Option<Aabb>) -> Value {
    json!(bounds.map(|bounds| [bounds.min().to_array(), bounds.max().to_array()]))
}

fn mesh_facts(mesh: &MeshData) -> Vec<(&'static str, Value)> {
    vec![
        ("triangles", json!(mesh.triangles.len())),
        ("bounds", corners(mesh.bounds())),
        ("area", json!(mesh.area())),
    ]
}

/// Those of the window, and then of the whole terrain.
fn recipe_facts(
    World { terrain, window, file }: &World,
) -> Result<Vec<(&'static str, Value)>, std::io::Error> {
    let (mut place, lattice) = (HeightMap::new(Vec::new(), window.size()), terrain.lattice());
    (place.cell_size, place.south_west) =
        (Some(lattice.cell_size()), Some(lattice.position(window.origin())));
    let mut facts = map_facts(&place, Summary::of_window(terrain, *window)?);
    facts.extend([
        ("landscape", json!(file.landscape.name())),
        ("seed", json!(file.recipe.seed)),
        ("endless_bounds", corners(terrain.bounds())),
        ("edited", json!(terrain.edited_patches().next().is_some())),
    ]);
    Ok(facts)
}

fn map_facts(map: &HeightMap, summary: Summary) -> Vec<(&'static str, Value)> {
    let [width, height] = map.size;
    let [min, max] = [0, 1].map(|end| summary.range.map(|range| f64::from(range[end])));
    let north_west = map.south_west.map(|_| map.lattice().position([0, height as i64 - 1]));
    let facts = [
        ("width", Some(json!(width))),
        ("height", Some(json!(height))),
        ("min", Some(json!(min))),
        ("max", Some(json!(max))),
        ("nodata_count", Some(json!(summary.holes))),
        ("cell_size", map.cell_size.map(|size| json!(size))),
        ("first_cell_centre", north_west.map(|position| json!(position))),
    ];
    facts.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
}
