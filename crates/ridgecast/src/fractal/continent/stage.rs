//! The constants of one level of a continent.

use super::drainage::LeastFall;
use super::stream_power::CONCAVITY;
use crate::fractal::hash::Axis;

/// Levels with points closer than this many metres add no streams: real ones begin well below the ridge.
const FINEST_STREAMS: f64 = 28.0;

/// The constants of one level. Lengths are the metres that the continent is laid out in.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stage {
    pub axes: [Axis; 2],
    /// The seeds of this level, on the points of the one before.
    pub coarse_axes: [Axis; 2],
    /// Its cells are 2 to this power of the finest cells wide.
    pub shift: u32,
    pub spacing: f32,
    pub adds_streams: bool,
    /// Whether the sketch decides where its land and sea are.
    pub is_sketched: bool,
    /// The area of a cell, to the power of the concavity.
    pub discharge: f32,
    /// The least catchments of a stream that keeps its bed, of one that is guarded against being diverted, and
    /// of one whose valley is shaped.
    pub least_channel: f32,
    pub least_guarded: f32,
    pub least_valley: f32,
    /// The least height that a sketch's land aims for.
    pub least_land: f32,
    pub fall: LeastFall,
    /// No point aims farther from the smooth subdivision.
    pub leeway: f32,
    pub sharpness: f32,
    pub uplift_noise: f32,
    /// Displacement in metres.
    pub bumps: f32,
    /// Displacement as a share of the rise over one cell: on all slopes, and more on steep rock.
    pub crags: [f32; 2],

    /// Rock is harder or softer by up to this share.
    pub hardness: f32,
    /// The rate of erosion in plains and in ranges.
    pub erosion: [f32; 2],
    pub erosion_passes: usize,
    /// The depth of the sea down to which there is erosion.
    pub shelf: f32,
    /// The weight of each of a stream's neighbouring points in the position of an old one, times two.
    pub rounding: f32,
}

impl Stage {
    pub fn new(
        [axes, coarse_axes]: [[Axis; 2]; 2],
        shift: u32,
        spacing: f64,
        is_sketched: bool,
        roughness: f64,
    ) -> Self {
        let adds_streams = spacing >= FINEST_STREAMS;
        let metres = spacing.min(20_000.0) as f32;
        let rugged = (2.0 * roughness) as f32;
        // A point with a donor drains two coarse cells, which are eight of this level.
        let least_channel = match spacing {
            FINEST_STREAMS.. => (6.0 * spacing * spacing) as f32,
            14.0.. => 25_000.0,
            _ => 60_000.0,
        };
        // Erosion fades toward the fine end, where soil creeps and rounds all but high rock.
        let (erosion_passes, erosion) = match spacing {
            220.0.. => (6, [0.42, 0.42]),
            110.0.. => (5, [0.3, 0.42]),
            56.0.. => (4, [0.15, 0.36]),
            FINEST_STREAMS.. => (4, [0.03, 0.23]),
            14.0.. => (3, [0.0, 0.19]),
            // The default cells are spared the cost. Finer ones get ribs and runnels on their rock.
            2.0..7.0 => (4, [0.0, 0.06]),
            _ => (0, [0.0; 2]),
        };
        Self {
            axes,
            coarse_axes,
            shift,
            spacing: spacing as f32,
            adds_streams,
            is_sketched,
            discharge: libm::pow(spacing, 2.0 * CONCAVITY) as f32,
            least_channel,
            least_guarded: if adds_streams {
                (30.0 * spacing * spacing) as f32
            } else {
                least_channel
            },
            least_valley: if adds_streams {
                (100.0 * spacing * spacing) as f32
            } else {
                least_channel
            },
            least_land: 0.002 * metres,
            fall: LeastFall {
                metres: 2e-4 * metres,
                share_of_height: (2e-6 * metres).clamp(1e-6, 1e-3),
            },
            leeway: (0.8 * metres).min(900.0),
            sharpness: if adds_streams { 0.0 } else { (1.0 - metres / 40.0).min(0.8) },
            uplift_noise: if adds_streams {
                0.26 * (metres / 5000.0).min(1.0).sqrt().sqrt()
            } else {
                0.0
            },
            bumps: if adds_streams { (0.006 * metres).min(25.0) } else { 0.002 * metres * rugged },
            crags: if adds_streams {
                [0.16, if spacing < 250.0 { 0.35 * rugged } else { 0.0 }]
            } else {
                [0.08 * rugged, 0.42 * rugged * (metres / 20.0).sqrt().sqrt()]
            },
            // Even rock would leave long ridges straight along the grid.
            hardness: if spacing > 200.0 { 0.7 } else { 0.35 },
            erosion,
            erosion_passes,
            shelf: 10.0 + 0.04 * metres,
            rounding: if adds_streams { 0.17 } else { 0.25 },
        }
    }
}
