//! `collide.broad.*`: all exact pairs of 100,000 boxes, frame after frame, against parry. The slower
//! peers have groups of their own.

use crate::Failure;
use crate::collision_peers::{Bounds, BroadKind, CollisionPeers, Fattening};
use crate::report::{Report, Unit};
use crate::scenes::swarm::Swarm;
use crate::timing::{Contestant, cpu_seconds, race};
use ridgecast::{Aabb, DynamicTree, Proxy, Volume};
use std::cell::Cell;

const BOXES: usize = 100_000;

/// A round is long enough for every box to leave its fat box, so the best round is no lucky one.
const FRAMES_PER_ROUND: usize = 24;

const SLOWEST: &str = "collide.broad.slowest";

/// A peer, with the settings of which its best counts.
struct Rival {
    kind: BroadKind,
    name: &'static str,
    /// The ids of its rows are this and the case.
    group: &'static str,
    settings: &'static [Fattening],
}

const fn fat(margin: f32, frames_ahead: f32) -> Fattening {
    Fattening { margin, frames_ahead }
}

const RIVALS: [Rival; 3] = [
    Rival {
        kind: BroadKind::Parry,
        name: "parry 0.31 Bvh",
        group: "collide.broad",
        settings: &[fat(0.0, 0.0), fat(0.1, 0.0), fat(0.2, 0.0), fat(0.4, 0.0)],
    },
    Rival {
        kind: BroadKind::Bullet,
        name: "Bullet btDbvt",
        group: "collide.bullet",
        settings: &[fat(0.05, 16.0), fat(0.1, 32.0), fat(0.3, 2.0)],
    },
    Rival {
        kind: BroadKind::Grid,
        name: "uniform grid",
        group: "collide.grid",
        settings: &[fat(0.0, 0.0)],
    },
];

pub fn run(report: &mut Report, peers: &CollisionPeers) -> Result<(), Failure> {
    // A grid's cells must hold the largest box, which on mixed sizes makes it brute force.
    let cases = [
        ("all", Swarm::of_even_sizes(BOXES, BOXES), &RIVALS[..]),
        ("tenth", Swarm::of_even_sizes(BOXES, BOXES / 10), &RIVALS[..]),
        ("mixed", Swarm::of_mixed_sizes(BOXES), &RIVALS[..2]),
    ];
    for (case, swarm, rivals) in cases {
        let is_wanted = |rival: &&Rival| {
            report.wants(&format!("{}.{case}", rival.group)) || has_slowest_row(report, rival, case)
        };
        let rivals: Vec<_> = rivals.iter().filter(is_wanted).collect();
        if !rivals.is_empty() {
            compare(report, peers, [case, "steady"], &swarm, &rivals)?;
            compare(report, peers, [case, "jittering"], &swarm.jittering(), &rivals)?;
        }
    }
    Ok(())
}

fn has_slowest_row(report: &Report, rival: &Rival, case: &str) -> bool {
    report.wants(SLOWEST) && rival.kind == BroadKind::Parry && case != "tenth"
}

/// All pairs in order, by sweep and prune along x.
fn expected_pairs(tree: &DynamicTree) -> Vec<[Proxy; 2]> {
    let (mut boxes, mut pairs): (Vec<_>, _) = (tree.iter().collect(), Vec::new());
    boxes.sort_by(|one, other| one.1.min().x.total_cmp(&other.1.min().x));
    for (place, &(proxy, bounds)) in boxes.iter().enumerate() {
        let later = boxes[place + 1..].iter().take_while(|other| other.1.min().x <= bounds.max().x);
        let meeting = later.filter(|other| other.1.overlaps(&bounds));
        pairs.extend(meeting.map(|&(other, _)| [proxy.min(other), proxy.max(other)]));
    }
    pairs.sort();
    pairs
}

#[inline]
fn aabb([min, max]: &Bounds) -> Aabb {
    Aabb::new(*min, *max).expect("the swarm's boxes are valid")
}

#[derive(Clone, Default)]
struct Tally {
    /// Of the last frame.
    pairs: Cell<usize>,
    /// The seconds of the slowest frame after the first round, in which buffers grow.
    slowest: Cell<f64>,
}

/// Moving the swarm itself is not timed.
fn contestant<'a>(
    swarm: &Swarm,
    tally: &'a Tally,
    mut frame: impl FnMut(&Swarm) -> usize + 'a,
) -> Contestant<'a> {
    let (mut swarm, mut is_warm) = (swarm.clone(), false);
    Box::new(move || {
        let counts = std::mem::replace(&mut is_warm, true);
        let seconds = (0..FRAMES_PER_ROUND).map(|_| {
            swarm.advance();
            let seconds = cpu_seconds(|| tally.pairs.set(frame(&swarm)));
            tally.slowest.update(|slowest| if counts { slowest.max(seconds) } else { slowest });
            seconds
        });
        seconds.sum::<f64>() / FRAMES_PER_ROUND as f64
    })
}

fn compare(
    report: &mut Report,
    peers: &CollisionPeers,
    [case, scene]: [&str; 2],
    swarm: &Swarm,
    rivals: &[&Rival],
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

    pairs.sort();
    if pairs != expected_pairs(&tree) {
        return Err(format!("{case}: the pairs are wrong").into());
    }
    let (expected, slowest) = (pairs.len(), counts[0].slowest.get() * 1e3);
    eprintln!("  ours: {expected} pairs, slowest frame {slowest:.1} ms");
    let results = || entries.iter().zip(&times[1..]).zip(&counts[1..]);
    for (((Rival { name, .. }, Fattening { margin, frames_ahead }), time), count) in results() {
        eprintln!(
            "  {name}, margin {margin}, {frames_ahead} frames ahead: {time:.1} ms, slowest {:.1} ms",
            count.slowest.get() * 1e3
        );
        if count.pairs.get() != expected {
            return Err(
                format!("{case}: {name} lists {} pairs of {expected}", count.pairs.get()).into()
            );
        }
    }
    for rival @ Rival { kind, name, group, .. } in rivals {
        let own = || results().filter(|(((rival, _), _), _)| rival.kind == *kind);
        let id = format!("{group}.{case}");
        if report.wants(&id) {
            let best = own().map(|((_, &time), _)| time).fold(f64::INFINITY, f64::min);
            report.record(&id, scene, Unit::Cost("ms/frame"), times[0], (name, best));
        }
        if has_slowest_row(report, rival, case) {
            let best =
                own().map(|(_, tally)| tally.slowest.get() * 1e3).fold(f64::INFINITY, f64::min);
            report.record(
                SLOWEST,
                &format!("{case}, {scene}"),
                Unit::Cost("ms"),
                slowest,
                (name, best),
            );
        }
    }
    Ok(())
}
