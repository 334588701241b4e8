//! Flow routing over a whole map by D8 steepest descent, to hold a continent's water against.

use ridgecast::{Region, Terrain};

/// A catchment of this many square metres makes a river.
const RIVER: f64 = 1e6;

/// Counts of a window's inner samples. Those on its border have unknown neighbours.
#[derive(Clone, Copy, Debug, Default)]
pub struct Survey {
    /// Samples above the sea.
    pub land: usize,
    /// Land without a lower neighbour. Where there is none, there is no closed depression.
    pub pits: usize,
    /// Land whose receiver has a smaller catchment.
    pub falls: usize,
    /// Links of the terrain's own rivers along which the water's surface rises.
    pub rises: usize,
    /// Samples whose whole basin is in the window, and which the terrain or the accumulation calls a river.
    pub rivers: usize,
    /// Those at which the two differ by more than a factor of two.
    pub rivers_off: usize,
    /// Land that is flatter than 5°.
    pub flat: usize,
    /// Land that is steeper than 25°.
    pub steep: usize,
}

impl Survey {
    /// Whether water runs downhill everywhere, and only ever gathers.
    pub fn drains(&self) -> bool {
        self.pits + self.falls + self.rises == 0
    }

    /// Adds the counts of a window.
    pub fn add(&mut self, terrain: &Terrain, region: Region) {
        let heights = terrain.heights(region).expect("the window is valid");
        let water = terrain.water(region).expect("the window is valid");
        for river in terrain.rivers(region, RIVER).expect("the window is valid") {
            let links = river.points.windows(2);
            self.rises += links.filter(|link| link[1].position.z > link[0].position.z).count();
        }
        let ([width, rows], cell) = (region.size(), terrain.lattice().cell_size()[0]);
        let is_inner = |at: usize| {
            (1..width - 1).contains(&(at % width)) && (1..rows - 1).contains(&(at / width))
        };
        let mut areas: Vec<_> = (0..heights.len())
            .map(|at| if is_inner(at) { cell * cell } else { f64::INFINITY })
            .collect();
        let mut land: Vec<_> = (0..heights.len()).filter(|&at| heights[at] > 0.0).collect();
        land.sort_unstable_by_key(|&at| !heights[at].to_bits());
        for at in land {
            let receiver = steepest_descent(&heights, [width, rows], at);
            let area = areas[at];
            receiver.inspect(|&receiver| areas[receiver] += area);
            if !is_inner(at) {
                continue;
            }
            let own = f64::from(water[at].catchment);
            let falls =
                receiver.is_some_and(|receiver| water[receiver].catchment < water[at].catchment);
            let is_river = area.is_finite() && own.max(area) >= RIVER;
            let rise =
                |step: usize| f64::from(heights[at + step] - heights[at - step]) / (2.0 * cell);
            let degrees = rise(1).hypot(rise(width)).atan().to_degrees();
            self.land += 1;
            self.pits += usize::from(receiver.is_none());
            self.falls += usize::from(falls);
            self.rivers += usize::from(is_river);
            self.rivers_off += usize::from(is_river && !(0.5..=2.0).contains(&(own / area)));
            self.flat += usize::from(degrees < 5.0);
            self.steep += usize::from(degrees > 25.0);
        }
    }
}

fn steepest_descent(heights: &[f32], [width, rows]: [usize; 2], at: usize) -> Option<usize> {
    let (x, y, mut most, mut receiver) = (at % width, at / width, 0.0, None);
    for row in y.saturating_sub(1)..rows.min(y + 2) {
        for column in x.saturating_sub(1)..width.min(x + 2) {
            let run = if row != y && column != x { std::f64::consts::SQRT_2 } else { 1.0 };
            let slope = (f64::from(heights[at]) - f64::from(heights[row * width + column])) / run;
            if slope > most {
                (most, receiver) = (slope, Some(row * width + column));
            }
        }
    }
    receiver
}
