//! `collide.broad.*`: all exact pairs of 100,000 boxes, frame after frame.

use crate::Failure;
use crate::collision_peers::{Bounds, BroadKind, CollisionPeers, Fattening};
use crate::report::{Report, Unit};
use crate::scenes::swarm::Swarm;
use crate::timing::{Contestant, cpu_seconds, race};
use ridgecast::{Aabb, DynamicTree};
use std::cell::Cell;

const BOXES: usize = 100_000;

/// A round is long enough for every box to leave its fat box, so the best round is no lucky one.
const FRAMES_PER_ROUND: usize = 24;

/// A peer, with the settings of which its best counts.
struct Rival {
    kind: BroadKind,
    name: &'static str,
    /// Its row's id is the case's with this added.
    suffix: &'static str,
    settings: &'static [Fattening],
}

const fn fat(margin: f32, frames_ahead: f32) -> Fattening {
    Fattening { margin, frames_ahead }
}

const RIVALS: [Rival; 3] = [
    Rival {
        kind: BroadKind::Parry,
        name: "parry 0.31 Bvh",
        suffix: "",
        settings: &[fat(0.0, 0.0), fat(0.1, 0.0), fat(0.2, 0.0), fat(0.4, 0.0)],
    },
    Rival {
        kind: BroadKind::Bullet,
        name: "Bullet btDbvt",
        suffix: ".bullet",
        settings: &[fat(0.05, 16.0), fat(0.1, 32.0), fat(0.3, 2.0)],
    },
    Rival {
        kind: BroadKind::Grid,
        name: "uniform grid",
        suffix: ".grid",
        settings: &[fat(0.0, 0.0)],
    },
];

pub fn run(report: &mut Report, peers: &CollisionPeers) -> Result<(), Failure> {
    // A grid's cells must hold the largest box, which on mixed sizes makes it brute force.
    let cases = [
        ("collide.broad.all", Swarm::of_even_sizes(BOXES, BOXES), &RIVALS[..]),
        ("collide.broad.tenth", Swarm::of_even_sizes(BOXES, BOXES / 10), &RIVALS[..]),
        ("collide.broad.mixed", Swarm::of_mixed_sizes(BOXES), &RIVALS[..2]),
    ];
    for (id, swarm, rivals) in cases {
        if report.wants_some(id) {
            compare(report, peers, [id, "steady"], &swarm, rivals)?;
            compare(report, peers, [id, "jittering"], &swarm.jittering(), rivals)?;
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
    rivals: &[Rival],
) -> Result<(), Failure> {
    let mut tree = DynamicTree::new()?;
    let proxies = tree.insert_many(&swarm.boxes.iter().map(aabb).collect::<Vec<_>>())?;
    let entries: Vec<_> = rivals
        .iter()
        .flat_map(|rival| rival.settings.iter().map(move |&own| (rival, own)))
        .collect();
    let (mut pairs, counts) = (Vec::new(), vec![Tally::default(); 1 + entries.len()]);
    let mut contestants = vec![contestant(swarm, &counts[0], |swarm| {
        let moves = proxies.iter().copied().zip(swarm.boxes[..swarm.moving].iter().map(aabb));
        tree.move_many(moves).expect("no proxy is stale");
        tree.pairs(&mut pairs);
        pairs.len()
    })];
    for (&(rival, fattening), count) in entries.iter().zip(&counts[1..]) {
        let mut phase = peers.broad_phase(rival.kind, fattening, &swarm.boxes)?;
        contestants
            .push(contestant(swarm, count, move |swarm| phase.frame(&swarm.boxes, swarm.moving)));
    }
    let times: Vec<f64> = race(&mut contestants).iter().map(|seconds| seconds * 1e3).collect();
    drop(contestants);

    let narrow = |bounds: Aabb| {
        [bounds.min(), bounds.max()].map(|corner| corner.to_array().map(|at| at as f32))
    };
    let boxes: Vec<Bounds> = tree.iter().map(|(_, bounds)| narrow(bounds)).collect();
    let (mut brute_force, mut expected) =
        (peers.broad_phase(BroadKind::BruteForce, Fattening::default(), &boxes)?, 0);
    let seconds = cpu_seconds(|| expected = brute_force.frame(&boxes, 0));
    if expected != pairs.len() {
        return Err(format!("{id}: {} pairs should be {expected}", pairs.len()).into());
    }
    eprintln!("  brute force: {:.0} ms, {expected} pairs", seconds * 1e3);
    eprintln!("  ours: slowest frame {:.1} ms", counts[0].slowest.get() * 1e3);
    let results = || entries.iter().zip(&times[1..]).zip(&counts[1..]);
    for (((Rival { name, .. }, Fattening { margin, frames_ahead }), time), count) in results() {
        eprintln!(
            "  {name}, margin {margin}, {frames_ahead} frames ahead: {time:.1} ms, slowest {:.1} ms",
            count.slowest.get() * 1e3
        );
        if count.pairs.get() != expected {
            return Err(
                format!("{id}: {name} lists {} pairs of {expected}", count.pairs.get()).into()
            );
        }
    }
    for Rival { kind, name, suffix, .. } in rivals {
        let own = results().filter(|(((rival, _), _), _)| rival.kind == *kind);
        let best = own.map(|((_, &time), _)| time).fold(f64::INFINITY, f64::min);
        report.record(
            &format!("{id}{suffix}"),
            scene,
            Unit::Cost("ms/frame"),
            times[0],
            (name, best),
        );
    }
    Ok(())
}
