//! `ridgecast bvh`.

use crate::console::print_facts;
use crate::failure::Failure;
use crate::files::read_mesh;
use crate::reading::InputFlags;
use crate::tree::TreeFlags;
use serde_json::json;
use std::path::PathBuf;

/// Build a binary tree over a mesh, and print its size and cost
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  ridgecast bvh level.obj --volume obb --builder bottom-up --json"
)]
pub struct Bvh {
    /// A mesh (.obj, .stl, .ply, .gltf, .glb)
    mesh: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    tree: TreeFlags,
    #[command(flatten)]
    reading: InputFlags,
}

impl Bvh {
    pub fn run(self) -> Result<(), Failure> {
        self.tree.options()?;
        let (tree, time) = self.tree.measure(read_mesh(&self.mesh, &self.reading)?, &self.mesh)?;
        let facts = [
            ("nodes", json!(tree.nodes)),
            ("leaves", json!(tree.leaves)),
            ("depth", json!(tree.depth)),
            ("sah_cost", json!(tree.sah_cost)),
            ("bytes", json!(tree.bytes)),
            ("build_ms", json!(time.as_nanos() as f64 / 1e6)),
        ];
        print_facts(facts, self.json).map_err(Failure::other)
    }
}
