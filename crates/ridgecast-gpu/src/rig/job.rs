//! The structs of `kernels/job.wgsl`, which says what each field is.

use bytemuck::{Pod, Zeroable};

pub(super) const IN_SENSOR_FRAME: u32 = 1;
pub(super) const IS_SKEWED: u32 = 2;
pub(super) const IS_PARTIAL: u32 = 4;
pub(super) const FIRST_BLANKED: usize = 8;

/// Farther than any two points are apart. A limit is never more.
pub(super) const FAR: f64 = 1e30;

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Rows {
    pub address: [u32; 2],
    pub strides: [u32; 2],
    pub kind: [u32; 4],
}

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Job {
    pub inputs: [Rows; 4],
    pub outputs: [Rows; 6],
    pub centre: [f32; 4],
    pub seed: [u32; 2],
    pub precession: [u32; 2],
    pub excluded: [u32; 2],
    pub dropout: [u32; 2],
    pub first_row: u32,
    pub first_item: u32,
    pub item_count: u32,
    pub per_row: u32,
    pub sets: u32,
    pub list: u32,
    pub beams: u32,
    pub set_count: u32,
    pub robot_count: u32,
    pub flags: u32,
    pub follow: u32,
    pub miss: f32,
    pub nearest: f32,
    pub farthest: f32,
    pub noise: f32,
    pub two: u32,
}

/// The low word, and the high one.
pub(super) fn words_of(number: u64) -> [u32; 2] {
    [number as u32, (number >> 32) as u32]
}

/// Whether there is a number, and which.
pub(super) fn optional(number: Option<u32>) -> [u32; 2] {
    [number.is_some().into(), number.unwrap_or(0)]
}
