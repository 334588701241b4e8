//! `field.*`: stored height fields against Embree.

use crate::Failure;
use crate::embree::{Built, Embree, Form, Quality, Rays, pack};
use crate::report::{Report, Unit};
use crate::scenes::{RayKind, big_tujunga, generated_field, rays_at_seams};
use crate::timing::{Contestant, cpu_seconds, on_threads, race, wall_seconds};
use ridgecast::{Geometry, HeightField, Ray};
use std::cell::LazyCell;
use std::hint::black_box;
use std::path::Path;
use testkit::ground::triangles_of;
use testkit::oracle::{Soup, check_any};

const RAY_CASES: [(&str, RayKind); 6] = [
    ("field.rays.primary", RayKind::Primary),
    ("field.rays.diffuse", RayKind::Diffuse),
    ("field.rays.shadow", RayKind::Shadow),
    ("field.rays.sight", RayKind::Sight),
    ("field.batch.primary", RayKind::PrimaryBlocks),
    ("field.batch.diffuse", RayKind::Diffuse),
];
const ORACLE_SAMPLE: usize = 40;

struct Scene {
    name: &'static str,
    field: HeightField,
    soup: Soup,
}

pub fn run(report: &mut Report, data: Option<&Path>) -> Result<(), Failure> {
    if !report.wants_some("field.") {
        return Ok(());
    }
    let mut fields = vec![("generated", generated_field()?)];
    fields.extend(data.map(big_tujunga).transpose()?.map(|field| ("bigtujunga", field)));
    let embree = Embree::load();
    for (name, field) in fields {
        let scene = Scene { name, soup: triangles_of(&field), field };
        let [width, height] = scene.field.region().size();
        eprintln!(
            "{name}: {width}x{height}, {:.0} m of relief",
            scene.field.bounds().map_or(0.0, |bounds| bounds.size().z)
        );
        if let Ok(embree) = &embree {
            scene.build(report, embree);
            scene.memory(report, embree);
            let forms = LazyCell::new(|| scene.in_every_form(embree));
            for (id, kind) in RAY_CASES {
                if report.wants(id) {
                    scene.rays(report, id, kind, &forms);
                }
            }
            if report.wants("field.rays") {
                scene.count_leaks(embree);
            }
        }
        scene.threads(report);
    }
    embree.map(drop)
}

impl Scene {
    fn in_every_form<'a>(&self, embree: &'a Embree) -> Vec<Built<'a>> {
        let settings = [Form::Triangles, Form::Quads, Form::Grid]
            .map(|form| [(form, Quality::Medium), (form, Quality::High)]);
        settings
            .as_flattened()
            .iter()
            .map(|&(form, quality)| embree.scene(&self.field, form, quality).build())
            .collect()
    }

    /// Both sides already hold their input in their own layout.
    fn build(&self, report: &mut Report, embree: &Embree) {
        if !report.wants("field.build") {
            return;
        }
        let theirs = |quality| {
            let scene = embree.scene(&self.field, Form::Grid, quality);
            cpu_seconds(|| scene.build())
        };
        let seconds = race(&mut [
            Box::new(|| {
                let heights = self.field.heights().to_vec();
                cpu_seconds(|| {
                    HeightField::new(heights, self.field.region(), self.field.lattice())
                        .expect("a valid field")
                })
            }),
            Box::new(|| theirs(Quality::Low)),
            Box::new(|| theirs(Quality::Medium)),
        ]);
        report.record(
            "field.build",
            self.name,
            Unit::Cost("ms"),
            seconds[0] * 1e3,
            (&format!("{} Grid", embree.name), seconds[1].min(seconds[2]) * 1e3),
        );
    }

    /// Vertices and tree together, on both sides.
    fn memory(&self, report: &mut Report, embree: &Embree) {
        if report.wants("field.memory") {
            let before = embree.bytes_in_use();
            let grid = embree.scene(&self.field, Form::Grid, Quality::Medium).build();
            let [ours, theirs] = [self.field.bytes() as f64, embree.bytes_in_use() - before]
                .map(|bytes| bytes / self.soup.triangles.len() as f64);
            report.record(
                "field.memory",
                self.name,
                Unit::Cost("B/triangle"),
                ours,
                (&grid.0.name, theirs),
            );
        }
    }

    fn rays(&self, report: &mut Report, id: &str, kind: RayKind, forms: &[Built<'_>]) {
        let (field, rays) = (&self.field, &kind.rays(&self.field, &self.soup));
        let (singles, eights, sixteens) = (&pack::<1>(rays), &pack::<8>(rays), &pack::<16>(rays));
        let is_batch = id.contains("batch");
        let mut hits = Vec::new();
        field.cast_rays(rays, &mut hits);

        let mut names = vec![String::new()];
        let mut contestants: Vec<Contestant<'_>> =
            vec![Box::new(|| match (is_batch, kind.asks_for_any_hit()) {
                (true, _) => cpu_seconds(|| field.cast_rays(rays, &mut hits)),
                (false, true) => {
                    cpu_seconds(|| rays.iter().filter(|ray| field.cast_ray_any(ray)).count())
                }
                (false, false) => {
                    cpu_seconds(|| rays.iter().for_each(|ray| _ = black_box(&field.cast_ray(ray))))
                }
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
            rays.iter().zip(&hits).all(|(ray, hit)| field.cast_ray(ray) == *hit),
            "a batch differs from single rays"
        );
        self.check(rays, singles, kind, &forms[0]);
        let best = (1..seconds.len())
            .min_by(|&a, &b| seconds[a].total_cmp(&seconds[b]))
            .expect("the best heat goes on");
        let rate = |contestant: usize| rays.len() as f64 / seconds[contestant] / 1e6;
        report.record(id, self.name, Unit::Rate("M rays/s"), rate(0), (&names[best], rate(best)));
    }

    /// Holds a sample of our answers to the oracle, and says how often Embree's differ.
    fn check(&self, rays: &[Ray], packed: &[Rays<1>], kind: RayKind, peer: &Built<'_>) {
        for ray in rays.iter().step_by(rays.len() / ORACLE_SAMPLE + 1) {
            let expected = self.soup.hits(ray);
            self.soup
                .check_nearest(&expected, self.field.cast_ray(ray).as_ref())
                .expect("the nearest hit is right");
            check_any(&expected, self.field.cast_ray_any(ray)).expect("any hit is right");
        }
        let tolerance = 0.01 * self.field.lattice().cell_size()[0];
        let (mut hit_count, mut differing) = (0, 0);
        for (ray, packed) in rays.iter().zip(packed) {
            let ours = self.field.cast_ray(ray).map(|hit| hit.distance);
            hit_count += usize::from(ours.is_some());
            differing += usize::from(match kind.asks_for_any_hit() {
                true => ours.is_some() != peer.is_occluded(packed),
                false => {
                    (ours.unwrap_or(f64::MAX)
                        - f64::from(peer.intersect(packed, false)[0]).min(f64::MAX))
                    .abs()
                        > tolerance
                }
            });
        }
        eprintln!(
            "  {hit_count} of {} rays hit; {} differs on {differing}",
            rays.len(),
            peer.0.name
        );
    }

    fn count_leaks(&self, embree: &Embree) {
        let rays = rays_at_seams(&self.field, &self.soup);
        let ours = rays.iter().filter(|ray| self.field.cast_ray(ray).is_none()).count();
        let triangles = || embree.scene(&self.field, Form::Triangles, Quality::Medium);
        let [plain, robust] = [triangles(), triangles().robust()].map(|scene| {
            let scene = scene.build();
            pack::<1>(&rays)
                .iter()
                .filter(|ray| scene.intersect(ray, false)[0].is_infinite())
                .count()
        });
        eprintln!(
            "  of {} rays at vertices and edges, Ridgecast leaks {ours}, {} {plain} ({robust} in robust mode)",
            rays.len(),
            embree.name
        );
        assert_eq!(ours, 0);
    }

    fn threads(&self, report: &mut Report) {
        if !report.wants("field.threads") {
            return;
        }
        let rays = RayKind::Diffuse.rays(&self.field, &self.soup);
        let [mut on_two, mut on_one] = [Vec::new(), Vec::new()];
        let time = |threads, hits: &mut Vec<_>| {
            on_threads(threads, || wall_seconds(|| self.field.cast_rays(&rays, hits)))
        };
        let seconds =
            race(&mut [Box::new(|| time(2, &mut on_two)), Box::new(|| time(1, &mut on_one))]);
        assert!(on_two == on_one, "the thread count changed an answer");
        let rate = |contestant: usize| rays.len() as f64 / seconds[contestant] / 1e6;
        report.record(
            "field.threads",
            self.name,
            Unit::Rate("M rays/s"),
            rate(0),
            ("ourselves on one thread", rate(1)),
        );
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
