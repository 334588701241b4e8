//! Loads the Rust peers that `bench/run` compiled for this processor.

use crate::Failure;
use libloading::{Library, library_filename};
use std::path::PathBuf;

pub struct NativePeers {
    textbook: unsafe extern "C" fn(*mut f32, usize, f32),
    fbm_sum: unsafe extern "C" fn(*const [i64; 2], usize) -> f64,
    _library: Library,
}

impl NativePeers {
    pub fn load() -> Result<Self, Failure> {
        let folder = std::env::var_os("NATIVE_PEERS_DIR")
            .ok_or("start the benchmark through bench/run, which builds the peers")?;
        // SAFETY: the library is `native-peers`, whose functions have these signatures. It stays
        // loaded for as long as they can be called.
        unsafe {
            let library =
                Library::new(PathBuf::from(folder).join(library_filename("native_peers")))?;
            Ok(Self {
                textbook: *library.get(b"textbook_diamond_square")?,
                fbm_sum: *library.get(b"fbm_sum")?,
                _library: library,
            })
        }
    }

    pub fn textbook_diamond_square(&self, heights: &mut [f32], roughness: f32) {
        // SAFETY: the slice holds at least the square of that side.
        unsafe { (self.textbook)(heights.as_mut_ptr(), heights.len().isqrt(), roughness) }
    }

    pub fn fbm_sum(&self, points: &[[i64; 2]]) -> f64 {
        // SAFETY: pointer and length are those of one slice.
        unsafe { (self.fbm_sum)(points.as_ptr(), points.len()) }
    }
}
