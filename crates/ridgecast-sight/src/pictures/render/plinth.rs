//! The plinth: gives a map walls, so that from outside it looks like a solid model and not like a
//! sheet.

use ridgecast::{HeightField, Region};

/// A copy of `field` in which the holes, and a ring around the border, drop to `foot`. Its cells
/// keep their lattice indices.
pub(super) fn with_walls(field: &HeightField, foot: f64) -> Result<HeightField, ridgecast::Error> {
    let ([west, south], [width, height]) = (field.region().origin(), field.region().size());
    let foot = (foot as f32).next_down();
    let mut heights = vec![foot; (width + 2) * (height + 2)];
    for (row, original) in heights.chunks_mut(width + 2).skip(1).zip(field.heights().chunks(width))
    {
        for (height, original) in row[1..].iter_mut().zip(original) {
            // `max` takes the foot in place of NaN.
            *height = original.max(foot);
        }
    }
    HeightField::new(
        heights,
        Region::new([west - 1, south - 1], [width + 2, height + 2]),
        field.lattice(),
    )
}
