//! Seeded randomness, so that every run tests the same cases.

use proptest::test_runner::{Config, RngSeed};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use ridgecast::Vec3;
use std::ops::{Range, RangeInclusive};

/// A `proptest` configuration with a fixed seed that writes no files.
pub fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1982),
        failure_persistence: None,
        max_shrink_iters: 64,
        ..Config::default()
    }
}

/// A reproducible stream of test values.
pub struct Random(Xoshiro256PlusPlus);

impl Random {
    /// The stream for `seed`.
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    /// A uniform real number.
    pub fn real(&mut self, range: Range<f64>) -> f64 {
        range.start + (range.end - range.start) * self.0.random::<f64>()
    }

    /// A uniform whole number.
    pub fn integer(&mut self, range: RangeInclusive<i64>) -> i64 {
        self.0.random_range(range)
    }

    /// True with the given probability.
    pub fn chance(&mut self, probability: f64) -> bool {
        self.0.random_bool(probability)
    }

    /// One of `items`.
    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.0.random_range(0..items.len())]
    }

    /// A uniform unit vector.
    pub fn direction(&mut self) -> Vec3 {
        let (z, angle) = (self.real(-1.0..1.0), self.real(0.0..std::f64::consts::TAU));
        let radius = (1.0 - z * z).sqrt();
        Vec3::new(radius * angle.cos(), radius * angle.sin(), z)
    }

    /// A uniform point of a triangle.
    pub fn point_in(&mut self, [a, b, c]: [Vec3; 3]) -> Vec3 {
        let (u, v) = (self.real(0.0..1.0), self.real(0.0..1.0));
        let (u, v) = if u + v > 1.0 { (1.0 - u, 1.0 - v) } else { (u, v) };
        a + (b - a) * u + (c - a) * v
    }
}
