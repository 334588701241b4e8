//! Runs a streamer's jobs: on its own threads, or on the caller's within a time budget.

use super::built::{Measured, build};
use crate::chunk::Chunk;
use crate::error::Error;
use crate::terrain::Terrain;
use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;
use web_time::Instant;

/// Each job holds the state of the terrain that it is for, so edits need not wait for it.
pub(super) enum Job {
    Build {
        terrain: Arc<Terrain>,
        chunk: Chunk,
        known_error: Option<f64>,
        has_surface: bool,
    },
    /// Bakes the nearest tile that is missing, so that chunks never wait long behind it.
    Prefetch {
        terrain: Arc<Terrain>,
        centre: [f64; 2],
        radius: f64,
    },
}

pub(super) enum Outcome {
    Built(Box<Measured>),
    Prefetched { is_complete: bool },
}

impl Job {
    fn run(self) -> Outcome {
        match self {
            Self::Build { terrain, chunk, known_error, has_surface } => Outcome::Built(Box::new(
                build(&terrain, &chunk, known_error).and_then(|(mut built, error)| {
                    if has_surface {
                        built.surface = terrain.surface()?.chunk(&chunk)?;
                    }
                    Ok((built, error))
                }),
            )),
            Self::Prefetch { terrain, centre, radius } => {
                // Without the memory for a tile, queries go on as before.
                let missing = terrain.tiles_to_bake(centre, radius).unwrap_or_default();
                let is_baked = missing.first().is_some_and(|&tile| terrain.bake_tile(tile).is_ok());
                Outcome::Prefetched { is_complete: !is_baked || missing.len() == 1 }
            }
        }
    }
}

pub(super) enum Builders {
    /// The threads end once this is dropped, after the job at hand.
    Threads(Sender<Job>, Mutex<Receiver<std::thread::Result<Outcome>>>),
    Caller {
        jobs: VecDeque<Job>,
        budget: Duration,
        usual: Duration,
    },
}

impl Builders {
    pub fn new(workers: usize, budget: Duration) -> Result<Self, Error> {
        if workers == 0 {
            return Ok(Self::Caller { jobs: VecDeque::new(), budget, usual: Duration::ZERO });
        }
        let ((jobs, waiting), (finished, outcomes)) = (channel::<Job>(), channel());
        let waiting = Arc::new(Mutex::new(waiting));
        for _ in 0..workers {
            let (waiting, finished) = (waiting.clone(), finished.clone());
            let work = move || {
                let next = || waiting.lock().unwrap_or_else(PoisonError::into_inner).recv().ok();
                std::iter::from_fn(next)
                    .all(|job| finished.send(catch_unwind(AssertUnwindSafe(|| job.run()))).is_ok());
            };
            std::thread::Builder::new().name("ridgecast-streamer".to_owned()).spawn(work).map_err(
                |error| {
                    Error::invalid(
                        "the number of workers",
                        workers,
                        format!("a thread cannot start ({error}), so use fewer, or 0"),
                    )
                },
            )?;
        }
        Ok(Self::Threads(jobs, Mutex::new(outcomes)))
    }

    pub fn submit(&mut self, job: Job) {
        match self {
            Self::Threads(jobs, _) => jobs.send(job).expect("the workers outlive their streamer"),
            Self::Caller { jobs, .. } => jobs.push_back(job),
        }
    }

    /// Hands over the outcomes that are ready, or that the budget allows for. With `waits`, there is at least one, so a
    /// job must be under way.
    pub fn collect(&mut self, waits: bool, take: &mut dyn FnMut(Outcome)) {
        match self {
            Self::Threads(_, outcomes) => {
                let outcomes = outcomes.get_mut().unwrap_or_else(PoisonError::into_inner);
                let first = waits.then(|| outcomes.recv().ok()).flatten();
                first
                    .into_iter()
                    .chain(outcomes.try_iter())
                    .for_each(|outcome| take(outcome.unwrap_or_else(|panic| resume_unwind(panic))));
            }
            Self::Caller { jobs, budget, usual } => {
                let (start, mut spent) = (Instant::now(), Duration::ZERO);
                while let Some(job) = jobs.pop_front() {
                    take(job.run());
                    let elapsed = start.elapsed();
                    // The next job is expected to take as long as the slower of the latest ones.
                    (*usual, spent) = ((*usual * 7 / 8).max(elapsed - spent), elapsed);
                    if spent + *usual >= *budget {
                        return;
                    }
                }
            }
        }
    }
}
