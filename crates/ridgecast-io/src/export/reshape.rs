//! Resampling and hole filling, for engines that take only some sizes, and no holes.

use crate::elevation::{HeightMap, allocate};
use crate::error::Fault;
use rayon::prelude::*;
use ridgecast::{Lattice, Region};

/// The height of the map's own triangles, at a place counted in cells from the south-west sample.
fn height_at(map: &HeightMap, place: [f64; 2]) -> f64 {
    debug_assert!(map.size[0] >= 2 && map.size[1] >= 2);
    let [x, y] = [0, 1].map(|axis| (place[axis] as usize).min(map.size[axis] - 2));
    let corner = |east: usize, north: usize| {
        f64::from(map.heights[(map.size[1] - 1 - y - north) * map.size[0] + x + east])
    };
    let (east, north) = (place[0] - x as f64, place[1] - y as f64);
    let (third, long, short) =
        if east >= north { (corner(1, 0), east, north) } else { (corner(0, 1), north, east) };
    corner(0, 0) * (1.0 - long) + third * (long - short) + corner(1, 1) * short
}

/// Resamples a map to `size`, with the new samples `step` old cells apart. Also returns the largest
/// vertical distance from an old sample to the new surface.
pub(super) fn resample(
    map: &HeightMap,
    size: [usize; 2],
    step: [f64; 2],
) -> Result<(HeightMap, f64), Fault> {
    let mut new = HeightMap::new(allocate(Region::from(size).sample_count()?)?, size);
    new.heights.par_chunks_mut(size[0]).rev().enumerate().for_each(|(y, row)| {
        for (x, height) in row.iter_mut().enumerate() {
            *height = height_at(map, [x as f64 * step[0], y as f64 * step[1]]) as f32;
        }
    });
    let lattice = map.place.lattice();
    new.place = map.place.on(Lattice::new(
        lattice.origin(),
        [0, 1].map(|axis| lattice.cell_size()[axis] * step[axis]),
    ));
    let row_error = |(y, row): (usize, &[f32])| {
        let places = (0..row.len()).map(|x| [x as f64 / step[0], y as f64 / step[1]]).zip(row);
        let covered =
            places.filter(|(place, _)| (0..2).all(|axis| place[axis] < size[axis] as f64 - 0.999));
        covered
            .map(|(place, &height)| (height_at(&new, place) - f64::from(height)).abs())
            .fold(0.0, f64::max)
    };
    let error = map
        .heights
        .par_chunks(map.size[0])
        .rev()
        .enumerate()
        .map(row_error)
        .reduce(|| 0.0, f64::max);
    Ok((new, error))
}

/// Extends a map east and north to `size`, by repeating its last column and row.
pub(super) fn pad(map: &HeightMap, size: [usize; 2]) -> Result<HeightMap, Fault> {
    let mut new = HeightMap::new(allocate(Region::from(size).sample_count()?)?, size);
    let ([width, height], added_rows) = (map.size, size[1] - map.size[1]);
    debug_assert!(0 < width && width <= size[0] && 0 < height);
    for (number, row) in new.heights.chunks_mut(size[0]).enumerate() {
        let old = &map.heights[number.saturating_sub(added_rows) * width..][..width];
        row[..width].copy_from_slice(old);
        row[width..].fill(old[width - 1]);
    }
    new.place = map.place.clone();
    Ok(new)
}

/// Pull-push hole filling (Gortler and others, "The Lumigraph", 1996): averages the known heights
/// into a half-size copy, fills that recursively, and interpolates the holes from it. A filled
/// height stays within the range of those around it. At least one height must be known.
pub(super) fn fill_holes(heights: &mut [f32], [width, height]: [usize; 2]) {
    debug_assert!(heights.len() == width * height && heights.iter().any(|each| !each.is_nan()));
    if heights.len() == 1 || !heights.iter().any(|height| height.is_nan()) {
        return;
    }
    let half = [width.div_ceil(2), height.div_ceil(2)];
    let mean = |index: usize| {
        let (x, y) = (index % half[0] * 2, index / half[0] * 2);
        let block = (y..height.min(y + 2)).flat_map(|y| &heights[y * width..][x..width.min(x + 2)]);
        let (sum, count) = block
            .filter(|each| !each.is_nan())
            .fold((0.0, 0.0), |(sum, count), &each| (sum + f64::from(each), count + 1.0));
        (sum / count) as f32
    };
    let mut coarse: Vec<_> = (0..half[0] * half[1]).map(mean).collect();
    fill_holes(&mut coarse, half);
    let nearest_two = |fine: usize, count: usize| {
        [(fine / 2, 0.75), ((fine / 2 + fine % 2 * 2).saturating_sub(1).min(count - 1), 0.25)]
    };
    for (index, hole) in heights.iter_mut().enumerate().filter(|(_, each)| each.is_nan()) {
        let row = |y: usize| {
            nearest_two(index % width, half[0])
                .iter()
                .map(|&(x, weight)| weight * f64::from(coarse[y * half[0] + x]))
                .sum::<f64>()
        };
        *hole = nearest_two(index / width, half[1])
            .iter()
            .map(|&(y, weight)| weight * row(y))
            .sum::<f64>() as f32;
    }
}
