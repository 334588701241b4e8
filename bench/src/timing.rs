//! Interleaved timing, so that a slow moment of the machine hits every contestant alike.

use cpu_time::ProcessTime;
use std::time::Instant;

const ROUNDS: usize = 5;

/// Does its work once, and returns the seconds that count.
pub type Contestant<'a> = Box<dyn FnMut() -> f64 + 'a>;

/// Each contestant's best of five.
pub fn race(contestants: &mut [Contestant<'_>]) -> Vec<f64> {
    let mut best = vec![f64::INFINITY; contestants.len()];
    for _ in 0..ROUNDS {
        for (best, contestant) in best.iter_mut().zip(contestants.iter_mut()) {
            *best = best.min(contestant());
        }
    }
    best
}

/// Dropping the result is not timed.
pub fn cpu_seconds<T>(work: impl FnOnce() -> T) -> f64 {
    let start = ProcessTime::now();
    let _result = std::hint::black_box(work());
    start.elapsed().as_secs_f64()
}

pub fn wall_seconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64()
}

pub fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .build()
        .expect("threads can be started")
        .install(work)
}
