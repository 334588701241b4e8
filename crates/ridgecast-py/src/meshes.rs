//! Triangle meshes.

use crate::failure::{Failure, Outcome};
use crate::handle::Handle;
use crate::records::PartPair;
use crate::rows::Argument;
use crate::table::{Table, table_of};
use crate::threads::{run, run_detached};
use numpy::{PyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use ridgecast::internals::state::mesh_options;
use ridgecast::{Mesh, MeshOptions, Quality, SceneGeometry};

#[pyfunction]
pub fn mesh(
    py: Python<'_>,
    vertices: Argument<'_>,
    triangles: PyReadonlyArray2<'_, u32>,
    is_fast: bool,
    max_bloat: f64,
) -> Outcome<Handle> {
    let vertices = vertices.to_vec::<3>()?;
    let triangles = triangles.as_slice().map_err(Failure::value)?.as_chunks().0.to_vec();
    let mut options = MeshOptions::from(if is_fast { Quality::Fast } else { Quality::High });
    options.max_bloat = max_bloat;
    run_detached(py, move || Ok(Handle::new(Mesh::with_options(&vertices, &triangles, options)?)))
}

#[pyfunction]
pub fn mesh_vertices<'py>(py: Python<'py>, handle: &Handle) -> Outcome<Bound<'py, PyArray1<f64>>> {
    let body = handle.body.snapshot(py);
    Ok(PyArray1::from_iter(py, body.mesh()?.vertices().flat_map(|vertex| vertex.to_array())))
}

#[pyfunction]
pub fn mesh_triangles<'py>(py: Python<'py>, handle: &Handle) -> Outcome<Bound<'py, PyArray1<u32>>> {
    Ok(PyArray1::from_slice(py, handle.body.snapshot(py).mesh()?.indices().as_flattened()))
}

/// The last two arguments of [`mesh`].
#[pyfunction]
pub fn mesh_settings(py: Python<'_>, handle: &Handle) -> Outcome<(bool, f64)> {
    let options = mesh_options(handle.body.snapshot(py).mesh()?);
    Ok((options.quality == Quality::Fast, options.max_bloat))
}

/// Moves a mesh's vertices. In a scene, `member` is the index of that mesh.
#[pyfunction]
pub fn update_mesh(
    py: Python<'_>,
    handle: &Handle,
    member: usize,
    vertices: Argument<'_>,
) -> Outcome<bool> {
    let vertices = vertices.to_vec::<3>()?;
    handle.body.change(py, |body| {
        body.change_member(member, |geometry| match geometry {
            SceneGeometry::Mesh(mesh) => Ok(mesh.update(&vertices)?),
            _ => Err(Failure::wrong_type("a Mesh")),
        })
    })
}

#[pyfunction]
pub fn self_intersections<'py>(py: Python<'py>, handle: &Handle) -> Outcome<Table<'py>> {
    let (body, mut pairs) = (handle.body.snapshot(py), Vec::new());
    run(py, |_| body.mesh().map(|mesh| mesh.self_intersections(&mut pairs)))?;
    table_of(py, &pairs.iter().map(|pair| PartPair::of(pair.map(Some))).collect::<Vec<_>>())
}
