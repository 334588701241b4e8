//! One ray's way through the tree, worked out before any of the map is read.

use super::cull_ray::{Frame, Probe};
use super::dda::Sweep;
use super::slab_test::Beam;
use super::traverse::Reached;
use crate::height_field::tree::HeightTree;
use fearless_simd::Simd;
use std::ops::ControlFlow::{self, Continue};

#[derive(Clone, Copy)]
pub(crate) enum Course {
    /// The ray certainly misses the map.
    Miss,
    Sweep(Sweep),
    FromRoot,
}

impl Course {
    /// With the beam for testing nodes.
    #[inline(always)]
    pub fn plot<S: Simd>(frame: &Frame, probe: &Probe<S>) -> (Self, Beam) {
        let beam = Beam::of(probe);
        let [enter, leave] = beam.clip(probe.step.simd, &frame.corners);
        let course = if enter > leave {
            Self::Miss
        } else {
            Sweep::new(probe, [enter, leave], frame.corners[1]).map_or(Self::FromRoot, Self::Sweep)
        };
        (course, beam)
    }

    /// Calls `visit` with each leaf, front to back, until it breaks.
    #[inline(always)]
    #[allow(clippy::redundant_closure, reason = "a call through `&mut` would not be inlined")]
    pub fn follow<S: Simd>(
        self,
        simd: S,
        tree: &HeightTree,
        beam: &Beam,
        mut visit: impl FnMut(Reached) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        match self {
            Self::Miss => Continue(()),
            Self::Sweep(sweep) => sweep.for_each_node(
                &tree.skyline,
                #[inline(always)]
                |at| {
                    tree.walk_lowest_node(
                        simd,
                        beam,
                        at,
                        #[inline(always)]
                        |reached| visit(reached),
                    )
                },
            ),
            Self::FromRoot => {
                std::hint::cold_path();
                tree.walk(simd, beam, visit)
            }
        }
    }
}
