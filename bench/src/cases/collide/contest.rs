//! One question on many poses, put to Ridgecast and to its peers.

use crate::Failure;
use crate::collision_peers::{Owned, Question, Trial};
use crate::report::{Report, Unit};
use crate::timing::{Contestant, cpu_seconds, race};
use ridgecast::{Pose, Vec3};
use testkit::Random;

pub struct Contest<'a> {
    pub id: &'a str,
    pub scene: &'a str,
    pub trials: &'a [Trial],
    /// Answers that differ by more count as different.
    pub tolerance: f64,
}

pub struct Rival<'a> {
    pub name: &'a str,
    pub question: Question,
    pub shapes: [&'a Owned<'a>; 2],
}

impl Contest<'_> {
    /// Checks the first `checked` answers against `oracle`, and as many that each rival disputes. Records
    /// the fastest rival.
    pub fn hold(
        &self,
        report: &mut Report,
        mut ours: impl FnMut(Pose, Vec3) -> Option<f64>,
        (checked, oracle): (usize, &dyn Fn(Pose, Vec3) -> Option<f64>),
        rivals: &[Rival<'_>],
    ) -> Result<(), Failure> {
        if !report.wants(self.id) {
            return Ok(());
        }
        let inputs: Vec<(Pose, Vec3)> =
            self.trials.iter().map(|trial| (trial.pose(), trial.motion.into())).collect();
        let (mut answers, mut others) = (Vec::new(), vec![vec![0.0; inputs.len()]; rivals.len()]);
        let mut contestants: Vec<Contestant<'_>> = vec![Box::new(|| {
            answers.clear();
            cpu_seconds(|| answers.extend(inputs.iter().map(|&(pose, motion)| ours(pose, motion))))
        })];
        for (Rival { question, shapes, .. }, answers) in rivals.iter().zip(&mut others) {
            let trials = shapes[0].adopt(self.trials);
            contestants.push(Box::new(move || {
                cpu_seconds(|| shapes[0].ask(*question, shapes[1], &trials, answers))
            }));
        }
        let times: Vec<f64> = race(&mut contestants)
            .iter()
            .map(|seconds| seconds * 1e6 / inputs.len() as f64)
            .collect();
        drop(contestants);

        let differ = |one: Option<f64>, other: Option<f64>, tolerance: f64| {
            one.zip(other).map_or(one != other, |(one, other)| (one - other).abs() > tolerance)
        };
        eprintln!("  {} of {} have an answer", answers.iter().flatten().count(), answers.len());
        let mut sample: Vec<usize> = (0..checked).collect();
        for ((rival, theirs), time) in rivals.iter().zip(&others).zip(&times[1..]) {
            let theirs =
                |trial: usize| (!theirs[trial].is_nan()).then_some(f64::from(theirs[trial]));
            let disputed = (0..answers.len())
                .filter(|&trial| differ(answers[trial], theirs(trial), self.tolerance));
            eprintln!("  {}: {time:.2} µs, differs on {}", rival.name, disputed.clone().count());
            sample.extend(disputed.take(checked));
        }
        for trial in sample {
            let ((pose, motion), answer) = (inputs[trial], answers[trial]);
            let expected = oracle(pose, motion);
            if differ(answer, expected, self.tolerance / 1e3) {
                return Err(
                    format!("{}: {answer:?} should be {expected:?} at {pose:?}", self.id).into()
                );
            }
        }
        let named = rivals.iter().map(|rival| rival.name).zip(times[1..].iter().copied());
        let fastest =
            named.min_by(|one, other| one.1.total_cmp(&other.1)).ok_or("there is no rival")?;
        report.record(self.id, self.scene, Unit::Cost("µs"), times[0], fastest);
        Ok(())
    }
}

pub const UPRIGHT: [f32; 4] = [0.0, 0.0, 0.0, 1.0];

/// Uniform over all rotations (Shoemake, 1992).
pub fn any_rotation(random: &mut Random) -> [f32; 4] {
    let (share, [first, second]) =
        (random.real(0.0..1.0), [(); 2].map(|()| random.real(0.0..std::f64::consts::TAU)));
    let (one, other) = (share.sqrt(), (1.0 - share).sqrt());
    [one * first.sin(), one * first.cos(), other * second.sin(), other * second.cos()]
        .map(|at| at as f32)
}
