//! Loads the Rust peers that `bench/run` compiled for this processor.

use crate::Failure;
use libloading::{Library, library_filename};
use std::path::PathBuf;

pub type Handle = *mut std::ffi::c_void;

pub fn load_library(name: &str) -> Result<Library, Failure> {
    let folder = std::env::var_os("NATIVE_PEERS_DIR")
        .ok_or("start the benchmark through bench/run, which builds the peers")?;
    // SAFETY: it is one of the benchmark's own libraries, which do nothing as they load.
    Ok(unsafe { Library::new(PathBuf::from(folder).join(library_filename(name)))? })
}

pub struct NativePeers {
    textbook: unsafe extern "C" fn(*mut f32, usize, f32),
    fbm_sum: unsafe extern "C" fn(*const [i64; 2], usize) -> f64,
    mesh_build: unsafe extern "C" fn(u32, *const [f32; 3], usize, *const [u32; 3], usize) -> Handle,
    mesh_drop: unsafe extern "C" fn(Handle),
    mesh_refit: unsafe extern "C" fn(Handle, *const [f32; 3]),
    mesh_cast: unsafe extern "C" fn(Handle, *const [[f32; 3]; 2], *mut f32, usize, bool),
    _library: Library,
}

impl NativePeers {
    pub fn load() -> Result<Self, Failure> {
        let library = load_library("native_peers")?;
        // SAFETY: the library is `native-peers`, whose functions have these signatures. It stays
        // loaded for as long as they can be called.
        unsafe {
            Ok(Self {
                textbook: *library.get(b"textbook_diamond_square")?,
                fbm_sum: *library.get(b"fbm_sum")?,
                mesh_build: *library.get(b"mesh_build")?,
                mesh_drop: *library.get(b"mesh_drop")?,
                mesh_refit: *library.get(b"mesh_refit")?,
                mesh_cast: *library.get(b"mesh_cast")?,
                _library: library,
            })
        }
    }

    pub fn textbook_diamond_square(&self, heights: &mut [f32], roughness: f32) {
        // SAFETY: the slice holds at least the square of that side.
        unsafe { (self.textbook)(heights.as_mut_ptr(), heights.len().isqrt(), roughness) }
    }

    pub fn mesh(
        &self,
        kind: MeshKind,
        vertices: &[[f32; 3]],
        triangles: &[[u32; 3]],
    ) -> PeerMesh<'_> {
        // SAFETY: each pointer and length are those of one slice.
        let handle = unsafe {
            (self.mesh_build)(
                kind as u32,
                vertices.as_ptr(),
                vertices.len(),
                triangles.as_ptr(),
                triangles.len(),
            )
        };
        PeerMesh { peers: self, handle, vertex_count: vertices.len() }
    }

    pub fn fbm_sum(&self, points: &[[i64; 2]]) -> f64 {
        // SAFETY: pointer and length are those of one slice.
        unsafe { (self.fbm_sum)(points.as_ptr(), points.len()) }
    }
}

/// The values are those that `mesh_build` takes.
#[derive(Clone, Copy)]
pub enum MeshKind {
    ObvhsWide = 0,
    ObvhsBinary = 1,
    Parry = 2,
}

impl MeshKind {
    pub fn name(self) -> &'static str {
        ["obvhs 0.4 CwBvh, medium", "obvhs 0.4 Bvh2, medium", "parry 0.31 TriMesh"][self as usize]
    }
}

pub struct PeerMesh<'a> {
    peers: &'a NativePeers,
    handle: Handle,
    vertex_count: usize,
}

impl PeerMesh<'_> {
    pub fn refit(&mut self, vertices: &[[f32; 3]]) {
        assert_eq!(vertices.len(), self.vertex_count);
        // SAFETY: the mesh is alive, and has this many vertices.
        unsafe { (self.peers.mesh_refit)(self.handle, vertices.as_ptr()) }
    }

    /// Each ray is an origin and a direction. A miss gives infinity.
    pub fn cast(&self, rays: &[[[f32; 3]; 2]], any: bool, distances: &mut Vec<f32>) {
        distances.resize(rays.len(), 0.0);
        // SAFETY: the mesh is alive, and both slices have this length.
        unsafe {
            (self.peers.mesh_cast)(
                self.handle,
                rays.as_ptr(),
                distances.as_mut_ptr(),
                rays.len(),
                any,
            )
        }
    }
}

impl Drop for PeerMesh<'_> {
    fn drop(&mut self) {
        // SAFETY: this is the only owner of the handle.
        unsafe { (self.peers.mesh_drop)(self.handle) }
    }
}
