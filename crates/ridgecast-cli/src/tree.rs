//! The flags that choose a mesh's tree.

use crate::console::warn;
use crate::failure::Failure;
use crate::values;
use clap::{Args, ValueEnum};
use ridgecast::internals::testing::BinaryMesh;
use ridgecast::{
    Aabb, Builder, Bvh, BvhOptions, Dop14, Dop18, Dop26, Error, Geometry, Mesh, Obb, Quality,
    Sphere, TreeStatistics,
};
use ridgecast_io::MeshData;
use std::path::Path;
use std::time::{Duration, Instant};

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "A mesh's binary tree")]
pub struct TreeFlags {
    /// The bounding volume [default: aabb]
    #[arg(long, ignore_case = true)]
    volume: Option<VolumeName>,
    /// How the tree gets its shape [default: sah]
    #[arg(long, ignore_case = true)]
    builder: Option<BuilderName>,
    /// The cost of a node, for the surface area heuristic [default: 1]
    #[arg(long, value_name = "C", value_parser = values::positive, allow_hyphen_values = true)]
    traversal_cost: Option<f64>,
    /// The cost of a triangle [default: 1]
    #[arg(long, value_name = "C", value_parser = values::positive, allow_hyphen_values = true)]
    intersection_cost: Option<f64>,
    /// The most triangles in a leaf [default: 4]
    #[arg(long, value_name = "N", allow_hyphen_values = true)]
    max_leaf_size: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum VolumeName {
    Aabb,
    Sphere,
    Obb,
    Dop14,
    Dop18,
    Dop26,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum BuilderName {
    Sah,
    Median,
    BottomUp,
    Insertion,
}

/// Evaluates `$work` with `$V` as the volume that `$name` stands for.
macro_rules! with_volume {
    ($name:expr, $V:ident => $work:expr) => {
        with_volume!($name, $V => $work, Aabb Sphere Obb Dop14 Dop18 Dop26)
    };
    ($name:expr, $V:ident => $work:expr, $($volume:ident)*) => {
        match $name.unwrap_or(VolumeName::Aabb) {
            $(VolumeName::$volume => {
                type $V = $volume;
                $work
            })*
        }
    };
}

impl TreeFlags {
    pub fn options(&self) -> Result<BvhOptions, Failure> {
        let mut options = BvhOptions::from(match self.builder.unwrap_or(BuilderName::Sah) {
            BuilderName::Sah => Builder::Sah,
            BuilderName::Median => Builder::Median,
            BuilderName::BottomUp => Builder::BottomUp,
            BuilderName::Insertion => Builder::Insertion,
        });
        options.traversal_cost = self.traversal_cost.unwrap_or(options.traversal_cost);
        options.intersection_cost = self.intersection_cost.unwrap_or(options.intersection_cost);
        options.max_leaf_size = self.max_leaf_size.unwrap_or(options.max_leaf_size);
        options.validate()?;
        Ok(options)
    }

    pub fn warn_if_given(&self) {
        if *self != Self::default() {
            warn(
                "ground and scenes have trees of their own, so --volume, --builder and their settings change nothing",
            );
        }
    }

    /// Builds the mesh with its usual eight-wide tree, or with a binary one if any flag is given.
    pub fn geometry(&self, data: MeshData, path: &Path) -> Result<Box<dyn Geometry>, Failure> {
        let options = self.options()?;
        let build = || -> Result<Box<dyn Geometry>, Error> {
            if *self == Self::default() {
                return Ok(Box::new(Mesh::new(&data.vertices, &data.triangles)?));
            }
            let mesh = quick_mesh(&data)?;
            with_volume!(self.volume, V => Ok(Box::new(BinaryMesh::<V>::new(mesh, options)?)))
        };
        build().map_err(|error| Failure::in_file(path, error))
    }

    /// The binary tree's figures, and how long it took to build.
    pub fn measure(
        &self,
        data: MeshData,
        path: &Path,
    ) -> Result<(TreeStatistics, Duration), Failure> {
        let options = self.options()?;
        let measure = || -> Result<_, Error> {
            let triangles: Vec<_> = quick_mesh(&data)?.triangles().collect();
            let start = Instant::now();
            with_volume!(self.volume, V => {
                let (tree, time) = (Bvh::<V>::with_options(&triangles, options)?, start.elapsed());
                Ok((tree.statistics(), time))
            })
        };
        measure().map_err(|error| Failure::in_file(path, error))
    }
}

/// A binary tree takes its triangles from a `Mesh`, which rounds them, so that every tree gives the
/// same answers. That mesh's own tree is not traced, so it is built the quickest way.
fn quick_mesh(data: &MeshData) -> Result<Mesh, Error> {
    Mesh::with_options(&data.vertices, &data.triangles, Quality::Fast)
}
