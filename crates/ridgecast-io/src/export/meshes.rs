//! Writes heights as one mesh or a set of them.

use super::job::Job;
use super::textures::{Layer, Texture};
use super::{surface, tiling};
use crate::elevation::{Heights, RowOrder, has_edits_as_steps};
use crate::error::{Fault, FileError};
use crate::mesh::data::check_counts;
use crate::mesh::formats::{Drape, Finish};
use crate::mesh::{MeshFormat, formats};
use ridgecast::{Lattice, Surface};
use std::path::Path;

/// The default thickness of an STL's base, as a fraction of the map's longer side.
const USUAL_BASE: f64 = 0.02;
/// The side of the largest texture that every viewer takes.
const MOST_TEXELS: usize = 4096;

pub(super) fn write(
    job: &mut Job<'_>,
    path: &Path,
    format: MeshFormat,
    whole: &Heights<'_>,
) -> Result<(), FileError> {
    let (options, size, in_file) = (job.options, whole.size(), |fault: Fault| fault.in_file(path));
    let tiles = tiling::split(path, size, options.tile_size, None).map_err(in_file)?;
    if tiles.len() > 1
        && options.max_error.is_some_and(|metres| metres > 0.0)
        && format != MeshFormat::Stl
    {
        job.warn(Some(
            "each tile is simplified by itself, so neighbours may part by up to twice --max-error"
                .into(),
        ));
    }
    let frame = whole.place().frame(size);
    let lattice = whole.place().in_metres(&frame).lattice();
    let is_local = options.is_local || frame.scale()[..2] != [1.0; 2];
    if is_local && !options.is_local {
        job.warn(Some(
            "a mesh is in metres, so its positions count from the map's south-west sample".into(),
        ));
    }
    let longer_side =
        (0..2).map(|axis| (size[axis] - 1) as f64 * lattice.cell_size()[axis]).fold(0.0, f64::max);
    let base =
        (format == MeshFormat::Stl).then(|| options.base.unwrap_or(USUAL_BASE * longer_side));
    let lowest = |heights: &Heights<'_>| -> Result<f64, Fault> {
        let range = if base.is_some() && tiles.len() > 1 { heights.summary()?.range } else { None };
        Ok(range.map_or(0.0, |[lowest, _]| f64::from(lowest) * frame.scale()[2]))
    };
    let (lowest_of_all, mut triangles) = (lowest(whole).map_err(in_file)?, 0);
    let is_painted =
        matches!(format, MeshFormat::Glb | MeshFormat::Gltf) && whole.terrain().is_some();
    let paint = is_painted.then(|| whole.surface()).transpose().map_err(in_file)?;
    for (done, tile) in tiles.iter().enumerate() {
        let heights = whole.part(tile.start, tile.size);
        let make = || -> Result<_, Fault> {
            if options.max_error.is_none() {
                check_room(&heights, format)
                    .map_err(|fault| fault.within("without --max-error or --tile-size"))?;
            }
            let mut map = heights.to_map()?.into_metres(&frame);
            if is_local {
                map.place.south_west =
                    Some([0, 1].map(|axis| tile.start[axis] as f64 * lattice.cell_size()[axis]));
            }
            let placed = map.place.lattice();
            // Deepen the base of higher tiles, so that all printed tiles have their floor at one
            // height.
            let above_the_lowest = lowest(&heights)? - lowest_of_all;
            let progress = |share: f64| (job.progress)((done as f64 + share) / tiles.len() as f64);
            let base = base.map(|base| base + above_the_lowest);
            Ok((surface::mesh_of(map, options.max_error, base, &progress)?, placed))
        };
        let (mesh, placed) = make().map_err(in_file)?;
        // Skip an empty tile. If all are empty, let the last one go on to the writer, which reports
        // that.
        if mesh.triangles.is_empty() && done + 1 < tiles.len() + usize::from(triangles > 0) {
            job.warn(Some("tiles that have no ground are left out".into()));
            continue;
        }
        let drape = paint.as_ref().map(|paint| drape(paint, &heights, placed));
        let drape = drape.transpose().map_err(in_file)?;
        let finish = Finish { is_smooth: true, drape: drape.as_ref(), colours: None };
        let warning = formats::write(format, &mut job.files, &tile.path, &mesh, finish)?;
        triangles += mesh.triangles.len();
        job.warn(mesh.warnings.into_iter().chain(warning));
    }
    if options.tile_size.is_some() {
        job.warn(tiling::stale_tiles(path, None, &job.files));
    }
    (job.written.size, job.written.triangles) = (Some(size), Some(triangles));
    Ok(())
}

/// The colours of a window, for a mesh whose samples stand on `lattice`. The texture's sides are
/// powers of two, which older viewers need for mipmaps.
fn drape(surface: &Surface<'_>, window: &Heights<'_>, lattice: Lattice) -> Result<Drape, Fault> {
    let cells = window.size().map(|side| side - 1);
    let size = cells.map(|cells| cells.next_power_of_two().clamp(2, MOST_TEXELS));
    let (extent, mut png) = (cells.map(|cells| cells as f64), Vec::new());
    Texture { surface, window, start: [0.0; 2], extent, size }.encode(&mut png, Layer::Colour)?;
    let extent = [0, 1].map(|axis| extent[axis] * lattice.cell_size()[axis]);
    Ok(Drape { png, size, south_west: lattice.origin(), extent })
}

/// Refuses ground whose whole mesh is too large, before any memory is taken for it.
fn check_room(heights: &Heights<'_>, format: MeshFormat) -> Result<(), Fault> {
    let check = |vertices: u64, triangles: u64| {
        check_counts(0, triangles)?;
        match format {
            MeshFormat::Glb => {
                Ok(formats::check_binary_room(vertices, triangles, heights.terrain().is_some())?)
            }
            _ => Ok::<(), Fault>(()),
        }
    };
    let [width, height] = heights.size().map(|side| side as u64);
    let (samples, most_triangles) = (width * height, 2 * (width - 1) * (height - 1));
    if check(samples, most_triangles).is_ok() {
        return Ok(());
    }
    // Holes may make it fit. A terrain has them only among its edits, so it need not be generated.
    // Each takes at most six triangles with it, and leaves its six neighbours without any at worst.
    if let Some(terrain) = heights.terrain().filter(|terrain| !has_edits_as_steps(terrain)) {
        let edited = terrain.edited_patches().flat_map(|(_, heights)| heights);
        let holes = edited.filter(|height| height.is_nan()).count() as u64;
        check(samples.saturating_sub(7 * holes), most_triangles.saturating_sub(6 * holes))?;
    }
    let (mut triangles, mut north) = (0, Vec::<f32>::new());
    heights.for_each_row(RowOrder::NorthFirst, |south| {
        for (north, south) in north.windows(2).zip(south.windows(2)) {
            if !(south[0].is_nan() || north[1].is_nan()) {
                triangles += u64::from(!north[0].is_nan()) + u64::from(!south[1].is_nan());
            }
        }
        south.clone_into(&mut north);
        Ok(())
    })?;
    // A triangulation in the plane has at least half as many vertices as triangles.
    check(triangles / 2, triangles)
}
