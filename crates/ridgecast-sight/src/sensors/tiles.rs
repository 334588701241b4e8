//! The order in which a grid of beams is traced: through bands of four rings, column after column. Any sixteen
//! in a row are then a 4 × 4 tile, which makes a packet.

use std::ops::Range;

pub(super) const RINGS_PER_BAND: usize = 4;

/// The column and the ring of each beam in these rings.
pub(super) fn in_tiles(columns: usize, rings: Range<usize>) -> impl Iterator<Item = [usize; 2]> {
    rings.clone().step_by(RINGS_PER_BAND).flat_map(move |first| {
        let band = first..rings.end.min(first + RINGS_PER_BAND);
        (0..columns).flat_map(move |column| band.clone().map(move |ring| [column, ring]))
    })
}
