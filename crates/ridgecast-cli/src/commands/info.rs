//! `ridgecast info`.

use crate::console::print;
use crate::failure::Failure;
use crate::input::{Input, InputFlags};
use ridgecast_io::HeightMap;
use serde_json::{Map, Value, json};
use std::path::PathBuf;

/// Print a height map's size, range and place
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ridgecast info slope.asc --json")]
pub struct Info {
    /// A height map (.npy, .asc, .png) or a recipe (.toml)
    input: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: InputFlags,
}

impl Info {
    pub fn run(self) -> Result<(), Failure> {
        let map = match self.reading.open(&self.input)? {
            Input::Map(map) => map,
            Input::Recipe(world) => HeightMap::of_window(&world.terrain, world.window)
                .map_err(|error| Failure::in_file(&self.input, error))?,
        };
        let facts = facts(&map);
        print(|out| match self.json {
            true => writeln!(out, "{}", Value::Object(facts)),
            false => facts.iter().try_for_each(|(name, value)| writeln!(out, "{name:<18} {value}")),
        })
        .map_err(Failure::other)
    }
}

fn facts(map: &HeightMap) -> Map<String, Value> {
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
    facts.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))).collect()
}
