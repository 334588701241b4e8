//! A chunk with all that a game needs of it: its mesh, its error, its morph targets and its collider.

use crate::chunk::{Chunk, ChunkMesh, Morphing};
use crate::error::Error;
use crate::materials::SurfacePoint;
use crate::math::Vec3;
use crate::terrain::Terrain;

/// How far each part of a chunk is morphed, from 0 to 1: its inside in the middle, and its sides and corners around
/// that. The north row and the west column come first, as in the mesh's UVs.
pub type MorphWeights = [[f32; 3]; 3];

/// What [`Terrain::build_chunk`] and a [`Streamer`](crate::Streamer) give.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BuiltChunk {
    /// Which one it is.
    pub chunk: Chunk,
    /// As [`Terrain::chunk`] gives it.
    pub mesh: ChunkMesh,
    /// The mesh is nowhere more than these metres above or below the ground that queries see.
    pub error: f64,
    /// Each vertex's height on the triangles of the next coarser level.
    pub morph_heights: Vec<f32>,
    /// Its normal there.
    pub morph_normals: Vec<[f32; 3]>,
    /// Its heights for a physics engine.
    pub collider: HeightGrid,
    /// What [`Surface::chunk`](crate::Surface::chunk) gives, if a streamer was asked for it, and else empty.
    pub surface: Vec<SurfacePoint>,
}

/// A square of heights, as physics engines take a height-field collider. It is not stitched, and at level 0 it is the
/// ground that queries see. Each cell is split from south-west to north-east.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct HeightGrid {
    /// `side` × `side` of them, row-major with the north row first. With y up, columns run along x and rows along z.
    /// NaN is a hole.
    pub heights: Vec<f32>,
    /// Samples along each side.
    pub side: usize,
    /// Metres between them.
    pub spacing: f64,
    /// The middle of the square at height zero, in the chunk's axes.
    pub centre: Vec3,
    /// The lowest and the highest height, or zeros if all are holes.
    pub range: [f32; 2],
}

impl BuiltChunk {
    /// The mesh's positions under some morph weights, as a vertex shader would work them out.
    pub fn morphed(&self, weights: &MorphWeights) -> impl Iterator<Item = [f32; 3]> {
        let (up, weights) = (self.chunk.up_index(), *weights);
        let vertices = self.mesh.positions.iter().zip(&self.mesh.uvs).zip(&self.morph_heights);
        vertices.map(move |((position, uv), target)| {
            let ([column, row], mut position) =
                (uv.map(|along| usize::from(along > 0.0) + usize::from(along == 1.0)), *position);
            position[up] =
                position[up] * (1.0 - weights[row][column]) + target * weights[row][column];
            position
        })
    }
}

impl Terrain {
    /// A [chunk](Self::chunk) with its error, morph targets and collider. Bounding the error takes most of the time.
    ///
    /// ```
    /// use ridgecast::{Chunk, Recipe, Terrain};
    ///
    /// let terrain = Terrain::new(Recipe::new(7))?;
    /// assert_eq!(terrain.build_chunk(&Chunk::new([0, 0], 32, 0)?)?.error, 0.0);
    /// assert!(terrain.build_chunk(&Chunk::new([0, 0], 32, 3)?)?.error > 1.0);
    /// # Ok::<(), ridgecast::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`chunk`](Self::chunk).
    pub fn build_chunk(&self, chunk: &Chunk) -> Result<BuiltChunk, Error> {
        Ok(build(self, chunk, None)?.0)
    }
}

/// A chunk, and its error without stitching.
pub(super) type Measured = Result<(BuiltChunk, f64), Error>;

/// The error without stitching need not be worked out again if it is `known`.
pub(super) fn build(terrain: &Terrain, chunk: &Chunk, known: Option<f64>) -> Measured {
    chunk.check_within(terrain.max_index())?;
    let (lattice, level, points) = (terrain.lattice(), chunk.level(), chunk.points());
    let Morphing { mesh, heights: morph_heights, normals: morph_normals } =
        chunk.morphing(&lattice, &|level, points| terrain.at_level(level, points))?;
    let heights = terrain.at_level(level, points)?;
    let own_error = known.map_or_else(|| terrain.deviation(level, points, &heights), Ok)?;
    let error = own_error + chunk.stitching_error(&mesh, &heights);

    let [[west, south], [east, north]] =
        [chunk.region().origin(), chunk.region().last()].map(|index| lattice.position(index));
    let solid = || heights.iter().copied().filter(|height| !height.is_nan());
    let collider = HeightGrid {
        range: [solid().reduce(f32::min), solid().reduce(f32::max)].map(Option::unwrap_or_default),
        side: points.size()[0],
        spacing: lattice.cell_size()[0] * f64::from(1u32 << level),
        centre: chunk.turned(Vec3::new(west.midpoint(east), south.midpoint(north), 0.0)),
        heights,
    };
    Ok((
        BuiltChunk {
            chunk: *chunk,
            mesh,
            error,
            morph_heights,
            morph_normals,
            collider,
            surface: Vec::new(),
        },
        own_error,
    ))
}
