//! Files in a folder that goes away.

#![allow(dead_code, reason = "each test file uses a part")]

use ridgecast::Lattice;
use ridgecast_io::{
    HeightMap, Heights, MeshData, ReadOptions, WriteOptions, Written, read_height_map, read_mesh,
    write_heights,
};
use std::path::PathBuf;
use testkit::Random;

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn with(name: &str, bytes: impl AsRef<[u8]>) -> Self {
        let folder = Self::new();
        folder.put(name, bytes);
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn put(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
    }

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn map(&self, name: &str) -> Result<HeightMap, String> {
        self.map_with(name, |_| {})
    }

    /// Also checks that the folder's files give the same outcome as streams.
    pub fn map_with(
        &self,
        name: &str,
        set: impl FnOnce(&mut ReadOptions),
    ) -> Result<HeightMap, String> {
        let options = changed(set);
        let outcome =
            read_height_map(self.path(name), &options, &|_| {}).map_err(|error| error.to_string());
        if self.path(name).is_file() && !name.contains('/') {
            crate::streams::assert_same_map(self.0.path(), name, &options, &outcome);
        }
        outcome
    }

    pub fn mesh(&self, name: &str) -> Result<MeshData, String> {
        self.mesh_with(name, |_| {})
    }

    pub fn mesh_with(
        &self,
        name: &str,
        set: impl FnOnce(&mut ReadOptions),
    ) -> Result<MeshData, String> {
        read_mesh(self.path(name), &changed(set), &|_| {}).map_err(|error| error.to_string())
    }

    pub fn save(&self, name: &str, map: &HeightMap) -> Written {
        self.save_with(name, &Heights::of_map(map).unwrap(), |_| {}).unwrap()
    }

    pub fn save_with(
        &self,
        name: &str,
        heights: &Heights<'_>,
        set: impl FnOnce(&mut WriteOptions),
    ) -> Result<Written, String> {
        write_heights(self.path(name), heights, &changed(set), &|_| {})
            .map_err(|error| error.to_string())
    }
}

fn changed<T: Default>(set: impl FnOnce(&mut T)) -> T {
    let mut options = T::default();
    set(&mut options);
    options
}

#[track_caller]
pub fn assert_refused<T>(outcome: Result<T, String>, name: &str, cause: &str) {
    let message = outcome.err().unwrap_or_else(|| panic!("{name} passed, in spite of: {cause}"));
    assert!(message.contains(name) && message.contains(cause), "{message}\nlacks: {cause}");
}

/// Heights that compare equal where both are holes.
pub fn with_holes(heights: &[f32]) -> Vec<Option<f32>> {
    heights.iter().map(|&height| (!height.is_nan()).then_some(height)).collect()
}

/// Rough ground from 20 to 120 m that no flip or turn maps onto itself.
pub fn lopsided(size: [usize; 2], lattice: Lattice) -> HeightMap {
    let mut random = Random::new(1);
    let heights = (0..size[0] * size[1]).map(|index| {
        let (x, y) =
            ((index % size[0]) as f64 / size[0] as f64, (index / size[0]) as f64 / size[1] as f64);
        (20.0
            + 55.0 * x * x
            + 30.0 * y
            + 10.0 * (5.0 * x * y).sin().powi(2)
            + random.real(0.0..5.0)) as f32
    });
    let mut map = HeightMap::new(heights.collect(), size);
    map.place = lattice.into();
    map
}
