//! `collide.broad.*`: all exact pairs of 100,000 boxes, frame after frame.

use crate::Failure;
use crate::collision_peers::{Bounds, BroadKind, CollisionPeers};
use crate::report::{Report, Unit};
use crate::scenes::swarm::Swarm;
use crate::timing::{Contestant, cpu_seconds, race};
use ridgecast::{Aabb, DynamicTree};
use std::cell::Cell;

const BOXES: usize = 100_000;

/// A round is long enough for every box to leave its fat box, so the best round is no lucky one.
const FRAMES_PER_ROUND: usize = 24;

const RIVALS: [(BroadKind, &str); 3] = [
    (BroadKind::Parry, "parry 0.31 Bvh"),
    (BroadKind::Bullet, "Bullet btDbvt"),
    (BroadKind::Grid, "uniform grid"),
];

pub fn run(report: &mut Report, peers: &CollisionPeers) -> Result<(), Failure> {
    // A grid's cells must hold the largest box, which on mixed sizes makes it brute force.
    let cases = [
        ("collide.broad.all", Swarm::of_even_sizes(BOXES, BOXES), &RIVALS[..]),
        ("collide.broad.tenth", Swarm::of_even_sizes(BOXES, BOXES / 10), &RIVALS[..]),
        ("collide.broad.mixed", Swarm::of_mixed_sizes(BOXES), &RIVALS[..2]),
    ];
    for (id, swarm, rivals) in cases {
        if report.wants(id) {
            compare(report, peers, [id, "steady"], &swarm, rivals)?;
            compare(report, peers, [id, "jittering"], &swarm.jittering(), &rivals[..1])?;
        }
    }
    Ok(())
}

#[inline]
fn aabb([min, max]: &Bounds) -> Aabb {
    Aabb::new(*min, *max).expect("the swarm's boxes are valid")
}

#[derive(Clone, Default)]
struct Tally {
    /// Of the last frame.
    pairs: Cell<usize>,
    /// The seconds of the slowest frame in the last round.
    slowest: Cell<f64>,
}

/// Moving the swarm itself is not timed.
fn contestant<'a>(
    swarm: &Swarm,
    tally: &'a Tally,
    mut frame: impl FnMut(&Swarm) -> usize + 'a,
) -> Contestant<'a> {
    let mut swarm = swarm.clone();
    Box::new(move || {
        tally.slowest.set(0.0);
        let seconds = (0..FRAMES_PER_ROUND).map(|_| {
            swarm.advance();
            let seconds = cpu_seconds(|| tally.pairs.set(frame(&swarm)));
            tally.slowest.set(seconds.max(tally.slowest.get()));
            seconds
        });
        seconds.sum::<f64>() / FRAMES_PER_ROUND as f64
    })
}

fn compare(
    report: &mut Report,
    peers: &CollisionPeers,
    [id, scene]: [&str; 2],
    swarm: &Swarm,
    rivals: &[(BroadKind, &str)],
) -> Result<(), Failure> {
    let mut tree = DynamicTree::new()?;
    let proxies = tree.insert_many(&swarm.boxes.iter().map(aabb).collect::<Vec<_>>())?;
    let (mut pairs, counts) = (Vec::new(), vec![Tally::default(); 1 + rivals.len()]);
    let mut contestants = vec![contestant(swarm, &counts[0], |swarm| {
        let moves = proxies.iter().copied().zip(swarm.boxes[..swarm.moving].iter().map(aabb));
        tree.move_many(moves).expect("no proxy is stale");
        tree.pairs(&mut pairs);
        pairs.len()
    })];
    for (&(kind, _), count) in rivals.iter().zip(&counts[1..]) {
        let mut phase = peers.broad_phase(kind, &swarm.boxes)?;
        contestants
            .push(contestant(swarm, count, move |swarm| phase.frame(&swarm.boxes, swarm.moving)));
    }
    let times: Vec<f64> = race(&mut contestants).iter().map(|seconds| seconds * 1e3).collect();
    drop(contestants);

    let narrow = |bounds: Aabb| {
        [bounds.min(), bounds.max()].map(|corner| corner.to_array().map(|at| at as f32))
    };
    let boxes: Vec<Bounds> = tree.iter().map(|(_, bounds)| narrow(bounds)).collect();
    let (mut brute_force, mut expected) = (peers.broad_phase(BroadKind::BruteForce, &boxes)?, 0);
    let seconds = cpu_seconds(|| expected = brute_force.frame(&boxes, 0));
    if expected != pairs.len() {
        return Err(format!("{id}: {} pairs should be {expected}", pairs.len()).into());
    }
    eprintln!("  brute force: {:.0} ms, {expected} pairs", seconds * 1e3);
    for (((_, name), time), count) in rivals.iter().zip(&times[1..]).zip(&counts[1..]) {
        eprintln!("  {name}: {time:.1} ms, {} pairs", count.pairs.get());
    }
    eprintln!(
        "  slowest frame: ours {:.1} ms, parry {:.1} ms",
        counts[0].slowest.get() * 1e3,
        counts[1].slowest.get() * 1e3
    );
    report.record(id, scene, Unit::Cost("ms/frame"), times[0], (rivals[0].1, times[1]));
    Ok(())
}
