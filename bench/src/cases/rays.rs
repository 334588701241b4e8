//! One kind of rays on any geometry, against every setting of Embree's.

use crate::embree::{Built, Rays, pack};
use crate::report::{Report, Unit};
use crate::scenes::rays::{RayKind, Stage};
use crate::timing::{Contestant, cpu_seconds, race};
use ridgecast::{Geometry, Ray};
use std::hint::black_box;
use testkit::oracle::check_any;

const ORACLE_SAMPLE: usize = 40;

/// One call per ray.
pub fn time_singly(geometry: &impl Geometry, rays: &[Ray], kind: RayKind) -> f64 {
    match kind.asks_for_any_hit() {
        true => cpu_seconds(|| rays.iter().filter(|ray| geometry.cast_ray_any(ray)).count()),
        false => cpu_seconds(|| rays.iter().for_each(|ray| _ = black_box(&geometry.cast_ray(ray)))),
    }
}

impl<G: Geometry> Stage<G> {
    pub fn race_embree(&self, report: &mut Report, id: &str, kind: RayKind, forms: &[Built<'_>]) {
        let (geometry, rays) = (&self.geometry, &kind.rays(self));
        let (singles, eights, sixteens) = (&pack::<1>(rays), &pack::<8>(rays), &pack::<16>(rays));
        let is_batch = id.contains("batch");
        let mut hits = Vec::new();
        geometry.cast_rays(rays, &mut hits);

        let mut distances = vec![0.0; rays.len()];
        geometry.ray_distances(rays, &mut distances).expect("each ray has a distance");
        let ours = || match is_batch {
            true if id.ends_with("distances") => {
                cpu_seconds(|| geometry.ray_distances(rays, &mut distances))
            }
            true => cpu_seconds(|| geometry.cast_rays(rays, &mut hits)),
            false => time_singly(geometry, rays, kind),
        };
        let mut rivals: Vec<Rival<'_>> = Vec::new();
        for form in forms {
            let any_hit =
                move || cpu_seconds(|| singles.iter().filter(|ray| form.is_occluded(ray)).count());
            rivals.push(match kind.asks_for_any_hit() {
                true => (form.0.name.clone(), Box::new(any_hit)),
                false => single_rival(form, singles),
            });
            if is_batch {
                rivals.extend(packet_rivals(
                    form,
                    eights,
                    sixteens,
                    kind == RayKind::PrimaryBlocks,
                ));
            }
        }
        let (ours, (peer, theirs)) = race_the_best(Box::new(ours), rivals);

        assert!(
            rays.iter().zip(&hits).all(|(ray, hit)| geometry.cast_ray(ray) == *hit),
            "a batch differs from single rays"
        );
        let rounded = hits.iter().map(|hit| hit.map_or(f32::INFINITY, |hit| hit.distance as f32));
        assert!(rounded.eq(distances), "a distance differs from its hit's");
        self.check_sample(rays);
        let distances = singles.iter().map(|ray| match kind.asks_for_any_hit() {
            true if forms[0].is_occluded(ray) => 0.0,
            true => f32::INFINITY,
            false => forms[0].intersect(ray, false)[0],
        });
        self.compare(rays, kind, &forms[0].0.name, distances);
        let rate = |seconds: f64| rays.len() as f64 / seconds / 1e6;
        report.record(id, self.name, Unit::Rate("M rays/s"), rate(ours), (&peer, rate(theirs)));
    }

    pub fn check_sample(&self, rays: &[Ray]) {
        for ray in rays.iter().step_by(rays.len() / ORACLE_SAMPLE + 1) {
            let expected = self.soup.hits(ray);
            self.soup
                .check_nearest(&expected, self.geometry.cast_ray(ray).as_ref())
                .expect("the nearest hit is right");
            check_any(&expected, self.geometry.cast_ray_any(ray)).expect("any hit is right");
        }
    }

    /// Says how often a peer's distances differ from ours. Its misses are infinite.
    pub fn compare(
        &self,
        rays: &[Ray],
        kind: RayKind,
        peer: &str,
        distances: impl Iterator<Item = f32>,
    ) {
        let (mut hit_count, mut differing) = (0, 0);
        for (ray, theirs) in rays.iter().zip(distances) {
            let ours = self.geometry.cast_ray(ray).map(|hit| hit.distance);
            hit_count += usize::from(ours.is_some());
            let is_off = |ours: f64| {
                !kind.asks_for_any_hit() && (ours - f64::from(theirs)).abs() > 10.0 * self.lift
            };
            differing +=
                usize::from(ours.is_some() != theirs.is_finite() || ours.is_some_and(is_off));
        }
        eprintln!("  {hit_count} of {} rays hit; {peer} differs on {differing}", rays.len());
    }
}

/// One setting of Embree's, with its name.
pub type Rival<'a> = (String, Contestant<'a>);

pub fn single_rival<'a>(form: &'a Built<'_>, rays: &'a [Rays<1>]) -> Rival<'a> {
    (form.0.name.clone(), Box::new(move || time_packets(form, rays, false)))
}

pub fn packet_rivals<'a>(
    form: &'a Built<'_>,
    eights: &'a [Rays<8>],
    sixteens: &'a [Rays<16>],
    may_cohere: bool,
) -> std::vec::IntoIter<Rival<'a>> {
    let mut rivals: Vec<Rival<'a>> = Vec::new();
    for coherent in [false, true].into_iter().filter(|&coherent| may_cohere || !coherent) {
        let name = |lanes| {
            format!("{}, {lanes} wide{}", form.0.name, if coherent { ", coherent" } else { "" })
        };
        rivals.push((name(8), Box::new(move || time_packets(form, eights, coherent))));
        rivals.push((name(16), Box::new(move || time_packets(form, sixteens, coherent))));
    }
    rivals.into_iter()
}

/// Our seconds, and the name and seconds of the fastest rival. All run one heat, and those within a quarter
/// of the best go on.
pub fn race_the_best<'a>(ours: Contestant<'a>, mut rivals: Vec<Rival<'a>>) -> (f64, (String, f64)) {
    let heats: Vec<f64> = rivals.iter_mut().map(|(_, rival)| rival()).collect();
    let best_heat = heats.iter().copied().fold(f64::INFINITY, f64::min);
    let finalists = rivals.into_iter().zip(heats).filter(|(_, heat)| *heat <= 1.25 * best_heat);
    let (names, mut contestants): (Vec<_>, Vec<_>) = finalists.map(|(rival, _)| rival).unzip();
    contestants.insert(0, ours);
    let seconds = race(&mut contestants);
    let best = names
        .into_iter()
        .zip(seconds[1..].iter().copied())
        .min_by(|one, other| one.1.total_cmp(&other.1));
    (seconds[0], best.expect("the best heat goes on"))
}

fn time_packets<const LANES: usize>(
    scene: &Built<'_>,
    packets: &[Rays<LANES>],
    coherent: bool,
) -> f64 {
    cpu_seconds(|| {
        packets.iter().for_each(|packet| _ = black_box(scene.intersect(packet, coherent)))
    })
}
