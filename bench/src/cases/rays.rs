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

        let mut names = vec![String::new()];
        let mut contestants: Vec<Contestant<'_>> = vec![Box::new(|| match is_batch {
            true => cpu_seconds(|| geometry.cast_rays(rays, &mut hits)),
            false => time_singly(geometry, rays, kind),
        })];
        let mut rivals: Vec<(String, Contestant<'_>)> = Vec::new();
        for form in forms {
            rivals.push((
                form.0.name.clone(),
                Box::new(move || match kind.asks_for_any_hit() {
                    true => {
                        cpu_seconds(|| singles.iter().filter(|ray| form.is_occluded(ray)).count())
                    }
                    false => time_packets(form, singles, false),
                }),
            ));
            for coherent in [false, true]
                .into_iter()
                .filter(|&coherent| is_batch && (!coherent || kind == RayKind::PrimaryBlocks))
            {
                let name = |lanes| {
                    format!(
                        "{}, {lanes} wide{}",
                        form.0.name,
                        if coherent { ", coherent" } else { "" }
                    )
                };
                rivals.push((name(8), Box::new(move || time_packets(form, eights, coherent))));
                rivals.push((name(16), Box::new(move || time_packets(form, sixteens, coherent))));
            }
        }
        // One heat for every setting of Embree's; those within a quarter of the best go on.
        let heats: Vec<f64> = rivals.iter_mut().map(|(_, rival)| rival()).collect();
        let best_heat = heats.iter().copied().fold(f64::INFINITY, f64::min);
        for ((name, rival), _) in
            rivals.into_iter().zip(heats).filter(|(_, heat)| *heat <= 1.25 * best_heat)
        {
            names.push(name);
            contestants.push(rival);
        }
        let seconds = race(&mut contestants);
        drop(contestants);

        assert!(
            rays.iter().zip(&hits).all(|(ray, hit)| geometry.cast_ray(ray) == *hit),
            "a batch differs from single rays"
        );
        self.check_sample(rays);
        let distances = singles.iter().map(|ray| match kind.asks_for_any_hit() {
            true if forms[0].is_occluded(ray) => 0.0,
            true => f32::INFINITY,
            false => forms[0].intersect(ray, false)[0],
        });
        self.compare(rays, kind, &forms[0].0.name, distances);
        let best = (1..seconds.len())
            .min_by(|&a, &b| seconds[a].total_cmp(&seconds[b]))
            .expect("the best heat goes on");
        let rate = |contestant: usize| rays.len() as f64 / seconds[contestant] / 1e6;
        report.record(id, self.name, Unit::Rate("M rays/s"), rate(0), (&names[best], rate(best)));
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

fn time_packets<const LANES: usize>(
    scene: &Built<'_>,
    packets: &[Rays<LANES>],
    coherent: bool,
) -> f64 {
    cpu_seconds(|| {
        packets.iter().for_each(|packet| _ = black_box(scene.intersect(packet, coherent)))
    })
}
