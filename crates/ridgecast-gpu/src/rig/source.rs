//! Joins the WGSL files into the one text that both back ends compile.

use crate::shader::{Contents, shared_source, tree_walk};

/// The entry points.
#[derive(Clone, Copy)]
pub(super) enum Kernel {
    Place,
    Refit,
    Choose,
    Aim,
    Scan,
    Rays,
}

/// In the order of [`Kernel`].
pub(super) const KERNEL_NAMES: [&str; 6] = ["place", "refit", "choose", "aim", "scan", "rays"];

/// The heap has `pages` bindings of 2 to the power `page_bits` quads.
pub(super) fn wgsl(contents: Contents, pages: usize, page_bits: u32) -> String {
    [
        shared_source(contents, pages, page_bits).as_str(),
        &tree_walk("walk_instances", "visit_instance", "own"),
        include_str!("kernels/bindings.wgsl"),
        include_str!("kernels/job.wgsl"),
        include_str!("kernels/pose.wgsl"),
        include_str!("kernels/hit.wgsl"),
        include_str!("kernels/ground.wgsl"),
        include_str!("kernels/trace.wgsl"),
        include_str!("kernels/noise.wgsl"),
        include_str!("kernels/readings.wgsl"),
        include_str!("kernels/moving.wgsl"),
        include_str!("kernels/scan.wgsl"),
        include_str!("kernels/rays.wgsl"),
    ]
    .concat()
}
