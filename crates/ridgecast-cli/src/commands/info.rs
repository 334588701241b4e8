//! `ridgecast info`.

use crate::console::print_facts;
use crate::failure::Failure;
use crate::input::{Input, InputFlags};
use ridgecast::{Aabb, Geometry};
use ridgecast_io::{HeightMap, MeshData};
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
            Input::Map(map) => map_facts(&map),
            Input::Recipe(world) => map_facts(
                &HeightMap::of_window(&world.terrain, world.window)
                    .map_err(|error| Failure::in_file(&self.input, error))?,
            ),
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

fn map_facts(map: &HeightMap) -> Vec<(&'static str, Value)> {
    let ([width, height], summary) = (map.size, map.summary());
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
