//! Zero-copy views of heights, through NumPy's array interface.

use pyo3::prelude::*;
use pyo3::types::PyDict;

/// `numpy.asarray` turns this into a read-only array, which keeps it alive.
#[pyclass(frozen, module = "ridgecast._native")]
pub struct ArrayView {
    /// Owns the heights. An `Arc` that is shared is never changed in place, so they stay as they
    /// are.
    _owner: std::sync::Arc<dyn Send + Sync>,
    address: usize,
    size: [usize; 2],
}

impl ArrayView {
    /// `heights` must belong to `owner`.
    pub fn new(owner: std::sync::Arc<dyn Send + Sync>, heights: &[f32], size: [usize; 2]) -> Self {
        Self { _owner: owner, address: heights.as_ptr().expose_provenance(), size }
    }
}

#[pymethods]
impl ArrayView {
    #[getter(__array_interface__)]
    fn array_interface<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let interface = PyDict::new(py);
        interface.set_item("version", 3)?;
        interface.set_item("shape", (self.size[1], self.size[0]))?;
        interface
            .set_item("typestr", if cfg!(target_endian = "little") { "<f4" } else { ">f4" })?;
        interface.set_item("data", (self.address, true))?;
        Ok(interface)
    }
}
