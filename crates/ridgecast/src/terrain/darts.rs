//! Poisson-disc sampling of an endless plane, by dart throwing in phases (after Wei, 2008).
//!
//! Each cell of a grid gets one dart. Cells take turns by the parity of their indices, in four phases. A cell throws
//! until its dart is clear of those of earlier phases. Cells of one phase are too far apart to conflict. So a dart
//! depends only on the cells within three of its own, and any part of the plane can be sampled alone.

use crate::authoring::ScatterRule;
use crate::math::{Rect, Region, splitmix};
use crate::query::ObjectId;

/// A cell that is still not clear after this many throws stays empty.
const THROWS: u64 = 24;

#[derive(Clone, Copy)]
pub(super) struct Darts {
    key: u64,
    /// The side of a cell, in metres.
    pitch: f64,
    /// In cells, and under 1.
    spacing: f64,
}

fn phase([x, y]: [i64; 2]) -> i64 {
    (x & 1) + 2 * (y & 1)
}

impl Darts {
    /// The kind's name seeds them, so that rules can be added and removed without moving the others.
    pub fn new(seed: u64, rule: &ScatterRule) -> Self {
        let key =
            rule.kind.bytes().fold(splitmix(seed), |key, byte| splitmix(key ^ u64::from(byte)));
        Self { key, pitch: rule.pitch(), spacing: rule.spacing / rule.pitch() * (1.0 + 1e-6) }
    }

    /// The cells whose darts may lie in a rectangle.
    pub fn cells_under(&self, rect: &Rect) -> Option<Region> {
        let (rect, most) = (rect.grown(4.0 * f64::EPSILON * rect.magnitude()), ObjectId::MAX_CELL);
        Region::between(
            rect.low.map(|at| ((at / self.pitch).floor() as i64).max(-most)),
            rect.high.map(|at| ((at / self.pitch).floor() as i64).min(most)),
        )
    }

    fn bits(&self, [x, y]: [i64; 2], draw: u64) -> u64 {
        splitmix(splitmix(splitmix(self.key ^ x as u64) ^ y as u64) ^ draw)
    }

    /// Three more uniform numbers of a cell, from 0 to under 1.
    pub fn draws(&self, cell: [i64; 2]) -> [f64; 3] {
        let bits = self.bits(cell, THROWS);
        [0, 21, 42].map(|shift| (bits >> shift & 0x1f_ffff) as f64 / f64::from(1 << 21))
    }

    pub fn position(&self, cell: [i64; 2]) -> Option<[f64; 2]> {
        let offset = self.offset(cell)?;
        Some([0, 1].map(|axis| (cell[axis] as f64 + offset[axis]) * self.pitch))
    }

    /// Where the dart lies in its cell.
    fn offset(&self, cell @ [x, y]: [i64; 2]) -> Option<[f64; 2]> {
        let mut neighbours: [[Option<Option<[f64; 2]>>; 3]; 3] = Default::default();
        let throw = |draw| {
            let bits = self.bits(cell, draw);
            [bits >> 32, bits & 0xffff_ffff].map(|half| half as f64 / (1u64 << 32) as f64)
        };
        (0..THROWS).map(throw).find(|dart| {
            let [columns, rows] =
                dart.map(|at| -i64::from(at < self.spacing)..=i64::from(1.0 - at < self.spacing));
            rows.flat_map(|north| columns.clone().map(move |east| [east, north])).all(
                |[east, north]| {
                    let other = [x + east, y + north];
                    phase(other) >= phase(cell)
                        || neighbours[(north + 1) as usize][(east + 1) as usize]
                            .get_or_insert_with(|| self.offset(other))
                            .is_none_or(|other| {
                                let gap = [
                                    other[0] + east as f64 - dart[0],
                                    other[1] + north as f64 - dart[1],
                                ];
                                gap[0] * gap[0] + gap[1] * gap[1] >= self.spacing * self.spacing
                            })
                },
            )
        })
    }
}
