//! Endless terrains and stored fields.

use crate::array_view::ArrayView;
use crate::failure::{Failure, Outcome};
use crate::handle::{Body, FrameParts, Handle, frame_of};
use crate::maps::{Map, PlaceParts, grid_of, parts_of};
use crate::records::NOWHERE;
use crate::rows::Argument;
use crate::table::{Plan, Table, record, tabulate_each};
use crate::threads::run;
use numpy::{PyArray1, PyReadonlyArray2, PyReadwriteArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;
use ridgecast::internals::support::copy_of_heights;
use ridgecast::{Edit, HeightField, Lattice, Region, Terrain};
use ridgecast_io::internals::{
    guide_of, keys_of, recipe_of_keys, steepness_warning, thorn_warning,
};
use ridgecast_io::{Frame, HeightMap, HeightUnit, RecipeFile};

/// The origin and the size.
pub type RegionParts = ([i64; 2], [usize; 2]);

pub fn region_of((origin, size): RegionParts) -> Region {
    Region::new(origin, size)
}

pub fn handle_of(terrain: Terrain, file: RecipeFile) -> Handle {
    Handle { recipe: Some(file), ..Handle::new(terrain) }
}

#[pyfunction]
pub fn terrain(
    py: Python<'_>,
    keys: &str,
    guide: Option<(Bound<'_, Map>, u32)>,
    thickness: f64,
    cache_limit: Option<usize>,
) -> Outcome<Handle> {
    let guide = guide.map(|(map, refine)| (map.get().0.clone(), refine));
    run(py, |_| {
        let guide = guide.map(|(map, refine)| ((*map).clone(), refine));
        let file = recipe_of_keys(keys, guide).map_err(Failure::value)?;
        file.window.map_or(Ok(0), |window| window.sample_count())?;
        let terrain = Terrain::new(file.recipe.clone())?.with_thickness(thickness)?;
        Ok(handle_of(
            terrain.with_cache_limit(cache_limit.unwrap_or(Terrain::DEFAULT_CACHE_LIMIT)),
            file,
        ))
    })
}

/// The feature size and the period with which a map of this size tiles.
#[pyfunction]
pub fn wrapping(handle: &Handle, size: [usize; 2]) -> Outcome<(u64, Option<[u64; 2]>)> {
    let wrapped = handle.recipe_file()?.recipe.clone().wrapped(size)?;
    Ok((wrapped.feature_size, wrapped.period))
}

#[pyfunction]
pub fn recipe_keys(py: Python<'_>, handle: &Handle) -> Outcome<String> {
    // The terrain may have gained steps and lost objects since it was made.
    let mut file = handle.recipe_file()?.clone();
    file.recipe.clone_from(handle.body.snapshot(py).terrain()?.recipe());
    keys_of(&file).map_err(Failure::value)
}

#[pyfunction]
pub fn recipe_window(handle: &Handle) -> Outcome<RegionParts> {
    let window = handle.recipe_file()?.window.unwrap_or(RecipeFile::DEFAULT_WINDOW);
    Ok((window.origin(), window.size()))
}

#[pyfunction]
pub fn recipe_warning(handle: &Handle) -> Outcome<Option<String>> {
    let file = handle.recipe_file()?;
    Ok(thorn_warning(&file.recipe).map(str::to_owned).or_else(|| steepness_warning(file)))
}

#[pyfunction]
pub fn recipe_guide(handle: &Handle) -> Outcome<Option<(Map, u32)>> {
    Ok(guide_of(handle.recipe_file()?).map(|(map, refine)| (map.into(), refine)))
}

#[pyfunction]
pub fn cache_limit(py: Python<'_>, handle: &Handle) -> Outcome<usize> {
    Ok(handle.body.snapshot(py).terrain()?.cache_limit())
}

#[pyfunction]
pub fn prefetch(py: Python<'_>, handle: &Handle, centre: [f64; 2], radius: f64) -> Outcome<()> {
    let body = handle.body.snapshot(py);
    crate::threads::run_detached(py, move || match body.forest() {
        Ok(forest) => Ok(forest.prefetch(centre, radius)?),
        Err(_) => Ok(body.terrain()?.prefetch(centre, radius)?),
    })
}

/// Checks a window, and gives its place.
#[pyfunction]
pub fn window_place(py: Python<'_>, handle: &Handle, window: RegionParts) -> Outcome<PlaceParts> {
    let body = handle.body.snapshot(py);
    Ok(parts_of(handle.recipe_file()?.heights(body.terrain()?, region_of(window))?.place()))
}

#[pyfunction]
pub fn fill_heights(
    py: Python<'_>,
    handle: &Handle,
    origin: [i64; 2],
    mut out: PyReadwriteArray2<'_, f32>,
) -> Outcome<()> {
    /// About a tenth of a second's work, so that Ctrl-C is noticed soon. Thinner strips would spend
    /// too much of their time on their margins.
    const SAMPLES_PER_STRIP: usize = 1 << 24;
    let (body, [rows, width]) = (handle.body.snapshot(py), [out.shape()[0], out.shape()[1].max(1)]);
    let (out, step) =
        (out.as_slice_mut().map_err(Failure::value)?, (SAMPLES_PER_STRIP / width).max(256));
    run(py, |interrupt| {
        for (strip, top) in out.chunks_mut(step * width).zip((0..=rows).rev().step_by(step)) {
            interrupt.check();
            let height = strip.len() / width;
            let south = origin[1].saturating_add((top - height) as i64);
            body.terrain()?
                .fill_heights(Region::new([origin[0], south], [width, height]), strip)?;
        }
        Ok(())
    })
}

#[pyfunction]
pub fn edited_patches<'py>(
    py: Python<'py>,
    handle: &Handle,
) -> Outcome<Vec<(RegionParts, Bound<'py, PyArray1<f32>>)>> {
    let patch = |(region, heights): (Region, _)| {
        ((region.origin(), region.size()), PyArray1::from_vec(py, heights))
    };
    Ok(handle.body.snapshot(py).terrain()?.edited_patches().map(patch).collect())
}

#[pyfunction]
pub fn field(
    py: Python<'_>,
    heights: PyReadonlyArray2<'_, f32>,
    layout: Layout,
    frame: Option<FrameParts>,
) -> Outcome<Handle> {
    let ((heights, size), (origin, position, cell_size, thickness)) = (grid_of(&heights)?, layout);
    run(py, |_| {
        let field = HeightField::new(
            heights,
            Region::new(origin, size),
            Lattice::new(position, cell_size),
        )?;
        let body = Body::Single(field.with_thickness(thickness)?.into());
        Ok(Handle::of(body, frame.map_or(Frame::METRES, frame_of)))
    })
}

#[pyfunction]
pub fn field_of_map(py: Python<'_>, map: &Map, thickness: f64) -> Outcome<Handle> {
    run(py, |_| {
        let mut copy = HeightMap::new(copy_of_heights(&map.0.heights)?, map.0.size);
        copy.place = map.0.place.clone();
        let mut place = map.0.place.clone();
        place.height_unit = Some(HeightUnit::Metre);
        let field = copy.into_field()?.with_thickness(thickness)?;
        Ok(Handle::of(Body::Single(field.into()), place.frame(map.0.size)))
    })
}

#[pyfunction]
pub fn field_heights(py: Python<'_>, handle: &Handle) -> Outcome<ArrayView> {
    let body = handle.body.snapshot(py);
    Ok(ArrayView::new(body.clone(), body.field()?.heights(), body.field()?.region().size()))
}

/// The first sample's index, the lattice's origin and cell size, and the thickness.
type Layout = ([i64; 2], [f64; 2], [f64; 2], f64);

#[pyfunction]
pub fn layout(py: Python<'_>, handle: &Handle) -> Outcome<Layout> {
    let body = handle.body.snapshot(py);
    let (origin, lattice, thickness) = match body.field() {
        Ok(field) => (field.region().origin(), field.lattice(), field.thickness()),
        Err(_) => body.terrain().map(|terrain| ([0; 2], terrain.lattice(), terrain.thickness()))?,
    };
    Ok((origin, lattice.origin(), lattice.cell_size(), thickness))
}

record!(SurfaceRow { height: f64, normal: [f64; 3] });

#[pyfunction]
pub fn surface_at<'py>(
    py: Python<'py>,
    handle: &Handle,
    shape: Vec<usize>,
    positions: Argument<'py>,
    wants_normals: bool,
) -> Outcome<Table<'py>> {
    let (body, positions) = (handle.body.snapshot(py), positions.rows(&shape)?);
    let (field, skipped) = (body.field().ok(), &[if wants_normals { "height" } else { "normal" }]);
    let plan = Plan { rows_per_task: 1024, is_brief: field.is_some(), skipped };
    tabulate_each(py, &shape, plan, |index| {
        let [x, y] = positions.finite(index)?;
        let [at @ .., _] = handle.frame.to_metres([x, y, 0.0]).to_array();
        let (height, normal) = match (field, wants_normals) {
            (Some(field), false) => (field.height_at(at), None),
            (Some(field), true) => (None, field.normal_at(at)),
            (None, false) => (body.terrain()?.height_at(at), None),
            (None, true) => (None, body.terrain()?.normal_at(at)),
        };
        Ok(SurfaceRow {
            height: height.unwrap_or(f64::NAN),
            normal: normal.map_or(NOWHERE, Into::into),
        })
    })
}

#[derive(FromPyObject)]
pub enum EditParts<'py> {
    Stamp(String, [i64; 2], PyReadonlyArray2<'py, f32>),
    Brush(String, [f64; 2], Vec<f64>),
}

pub fn edit_of(parts: EditParts<'_>, frame: &Frame) -> Outcome<Edit> {
    Ok(match parts {
        EditParts::Stamp(_kind, origin, heights) => {
            let (heights, size) = grid_of(&heights)?;
            Edit::stamp(Region::new(origin, size), heights)
        }
        EditParts::Brush(kind, [x, y], numbers) => {
            let [centre @ .., _] = frame.to_metres([x, y, 0.0]).to_array();
            match (&*kind, &numbers[..]) {
                ("raise", &[radius, metres]) => Edit::raise(centre, radius, metres),
                ("lower", &[radius, metres]) => Edit::lower(centre, radius, metres),
                ("crater", &[radius, depth]) => Edit::crater(centre, radius, depth),
                ("flatten", &[radius, height, blend]) => {
                    Edit::flatten(centre, radius, height, blend)
                }
                ("hole", &[radius]) => Edit::hole(centre, radius),
                _ => return Err(Failure::value(format!("{kind} with {numbers:?} is not an edit"))),
            }
        }
    }?)
}

/// Edits ground. In a scene, `member` is the index of the geometry to edit.
#[pyfunction]
pub fn edit(
    py: Python<'_>,
    handle: &Handle,
    member: usize,
    parts: EditParts<'_>,
) -> Outcome<Option<RegionParts>> {
    let edit = edit_of(parts, &handle.frame)?;
    let changed = handle
        .body
        .change(py, |body| body.change_member(member, |ground| Ok(ground.edit(&edit)?)))?;
    Ok(changed.map(|region| (region.origin(), region.size())))
}
