//! The peer of `endless.alpine.points`. `bench/run` builds it within an earlier Ridgecast, and the benchmark
//! compiles the same file with today's.

use ridgecast::{Recipe, Terrain};
use std::time::Instant;

/// How many terrains are asked.
pub const PLACES: usize = 40;
/// How many points each is asked for.
pub const POINTS: usize = 1000;
const RADIUS: f64 = 2000.0;

/// Asks a new terrain at each place for the heights of points around it. Gives the seconds that this took, and
/// a hash of the heights.
pub fn first_points() -> (f64, u64) {
    let mut state = 1_u64;
    let mut uniform = || {
        state =
            state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 11) as f64 / (1_u64 << 52) as f64 - 1.0
    };
    let (mut seconds, mut hash) = (0.0, 0_u64);
    for _ in 0..PLACES {
        let centre = [uniform() * 1e6, uniform() * 1e6];
        let points: Vec<[f64; 2]> = std::iter::repeat_with(|| [uniform(), uniform()])
            .filter(|[x, y]| x * x + y * y <= 1.0)
            .map(|[x, y]| [centre[0] + x * RADIUS, centre[1] + y * RADIUS])
            .take(POINTS)
            .collect();
        let (terrain, start) =
            (Terrain::new(Recipe::new(1)).expect("a valid recipe"), Instant::now());
        for point in points {
            hash =
                hash.rotate_left(7) ^ terrain.height_at(point).expect("there is no hole").to_bits();
        }
        seconds += start.elapsed().as_secs_f64();
    }
    (seconds, hash)
}

#[allow(dead_code, reason = "only the peer's program starts here")]
fn main() {
    let (seconds, hash) = first_points();
    println!("{seconds} {hash}");
}
