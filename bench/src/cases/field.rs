//! `field.*`: stored height fields against Embree.

use crate::Failure;
use crate::embree::{Built, Embree, Form, Quality, pack};
use crate::report::{Report, Unit};
use crate::scenes::fields::field_stages;
use crate::scenes::rays::{RayKind, Stage, rays_at_seams};
use crate::timing::{cpu_seconds, on_threads, race, wall_seconds};
use ridgecast::{Geometry, HeightField};
use std::cell::LazyCell;
use std::path::Path;

const RAY_CASES: [(&str, RayKind); 7] = [
    ("field.rays.primary", RayKind::Primary),
    ("field.rays.diffuse", RayKind::Diffuse),
    ("field.rays.shadow", RayKind::Shadow),
    ("field.rays.sight", RayKind::Sight),
    ("field.batch.primary", RayKind::PrimaryBlocks),
    ("field.batch.distances", RayKind::PrimaryBlocks),
    ("field.batch.diffuse", RayKind::Diffuse),
];

pub fn run(report: &mut Report, data: Option<&Path>) -> Result<(), Failure> {
    if !report.wants_some("field.") {
        return Ok(());
    }
    let embree = Embree::load();
    for scene in field_stages(data)? {
        let name = scene.name;
        let [width, height] = scene.geometry.region().size();
        eprintln!(
            "{name}: {width}x{height}, {:.0} m of relief",
            scene.geometry.bounds().map_or(0.0, |bounds| bounds.size().z)
        );
        if let Ok(embree) = &embree {
            scene.build(report, embree);
            scene.memory(report, embree);
            let forms = LazyCell::new(|| scene.in_every_form(embree));
            for (id, kind) in RAY_CASES {
                if report.wants(id) {
                    scene.race_embree(report, id, kind, &forms);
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

impl Stage<HeightField> {
    pub fn in_every_form<'a>(&self, embree: &'a Embree) -> Vec<Built<'a>> {
        let settings = [Form::Triangles, Form::Quads, Form::Grid]
            .map(|form| [(form, Quality::Medium), (form, Quality::High)]);
        settings
            .as_flattened()
            .iter()
            .map(|&(form, quality)| embree.field(&self.geometry, form, quality).build())
            .collect()
    }

    /// Both sides already hold their input in their own layout.
    fn build(&self, report: &mut Report, embree: &Embree) {
        if !report.wants("field.build") {
            return;
        }
        let theirs = |quality| {
            let scene = embree.field(&self.geometry, Form::Grid, quality);
            cpu_seconds(|| scene.build())
        };
        let seconds = race(&mut [
            Box::new(|| {
                let heights = self.geometry.heights().to_vec();
                cpu_seconds(|| {
                    HeightField::new(heights, self.geometry.region(), self.geometry.lattice())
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
            let grid = embree.field(&self.geometry, Form::Grid, Quality::Medium).build();
            let [ours, theirs] = [self.geometry.bytes() as f64, embree.bytes_in_use() - before]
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

    fn count_leaks(&self, embree: &Embree) {
        let rays = rays_at_seams(&self.geometry, &self.soup);
        let ours = rays.iter().filter(|ray| self.geometry.cast_ray(ray).is_none()).count();
        let triangles = || embree.field(&self.geometry, Form::Triangles, Quality::Medium);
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
        let rays = RayKind::Diffuse.rays(self);
        let [mut on_two, mut on_one] = [Vec::new(), Vec::new()];
        let time = |threads, hits: &mut Vec<_>| {
            on_threads(threads, || wall_seconds(|| self.geometry.cast_rays(&rays, hits)))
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
