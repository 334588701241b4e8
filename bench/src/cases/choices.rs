//! `bvh.*`: every volume with every builder, beside brute force. It also prints the manual's table.

use super::rays::time_singly;
use crate::Failure;
use crate::report::{Report, Unit};
use crate::scenes::meshes::Model;
use crate::scenes::rays::{RayKind, Stage};
use crate::timing::{cpu_seconds, race};
use ridgecast::internals::testing::BinaryMesh;
use ridgecast::{
    Aabb, Builder, Bvh, Dop14, Dop18, Dop26, Geometry, Mesh, Obb, Quality, Ray, Sphere, Volume,
};
use std::path::Path;

const RAY_COUNT: usize = 50_000;
const BRUTE_FORCE_RAYS: usize = 100;
const BUILDERS: [(&str, Builder); 4] = [
    ("sah", Builder::Sah),
    ("median", Builder::Median),
    ("bottom-up", Builder::BottomUp),
    ("insertion", Builder::Insertion),
];

struct Table<'a> {
    report: &'a mut Report,
    stage: Stage<Mesh>,
    rays: Vec<Ray>,
    /// In millions of rays per second.
    brute_force: f64,
    lines: Vec<String>,
}

pub fn run(report: &mut Report, data: Option<&Path>) -> Result<(), Failure> {
    if !report.wants_some("bvh.") {
        return Ok(());
    }
    let model = Model::bunny_or_stand_in(data)?;
    let stage = model.stage()?;
    let rays = RayKind::Diffuse.rays(&stage)[..RAY_COUNT].to_vec();
    stage.check_sample(&rays);
    let test_all =
        || rays[..BRUTE_FORCE_RAYS].iter().map(|ray| stage.soup.hits(ray).len()).sum::<usize>();
    let brute_force =
        BRUTE_FORCE_RAYS as f64 / race(&mut [Box::new(|| cpu_seconds(test_all))])[0] / 1e6;

    let mut table = Table { report, stage, rays, brute_force, lines: Vec::new() };
    table.volume::<Aabb>("aabb")?;
    table.volume::<Sphere>("sphere")?;
    table.volume::<Obb>("obb")?;
    table.volume::<Dop14>("dop14")?;
    table.volume::<Dop18>("dop18")?;
    table.volume::<Dop26>("dop26")?;
    for (name, quality) in [("high", Quality::High), ("fast", Quality::Fast)] {
        let build = || Mesh::with_options(&model.vertices, &model.triangles, quality);
        let mesh = build()?;
        table.row(["mesh", name], &mesh, &|| cpu_seconds(build), mesh.bytes(), None);
    }
    eprintln!(
        "\n| Volume | Builder | Build, ms | B/triangle | SAH cost | Nodes/ray | Triangles/ray | M rays/s |\n|---|---|---|---|---|---|---|---|"
    );
    table.lines.iter().for_each(|line| eprintln!("{line}"));
    eprintln!(
        "| brute force | | 0 | 0 | {0} | 0 | {0} | {brute_force:.4} |",
        model.triangles.len()
    );
    Ok(())
}

impl Table<'_> {
    fn volume<V: Volume>(&mut self, volume: &str) -> Result<(), Failure> {
        let triangles = self.stage.soup.triangles.clone();
        for (name, builder) in BUILDERS {
            let mesh = BinaryMesh::<V>::new(self.stage.geometry.clone(), builder)?;
            let (statistics, build) =
                (mesh.statistics(), || Bvh::<V>::with_options(&triangles, builder));
            self.row(
                [volume, name],
                &mesh,
                &|| cpu_seconds(build),
                statistics.bytes,
                Some(statistics.sah_cost),
            );
        }
        Ok(())
    }

    fn row(
        &mut self,
        [volume, builder]: [&str; 2],
        geometry: &impl Geometry,
        time_build: &dyn Fn() -> f64,
        bytes: usize,
        sah_cost: Option<f64>,
    ) {
        let (id, rays) = (format!("bvh.{volume}.{builder}"), &self.rays);
        if !self.report.wants(&id) {
            return;
        }
        assert!(
            rays.iter().all(|ray| geometry.cast_ray(ray) == self.stage.geometry.cast_ray(ray)),
            "{id} differs"
        );
        let seconds = race(&mut [
            Box::new(time_build),
            Box::new(|| time_singly(geometry, rays, RayKind::Diffuse)),
        ]);
        let visits = rays.iter().map(|ray| geometry.visits(ray));
        let totals = visits.fold([0, 0], |[nodes, triangles], visits| {
            [nodes + visits.nodes, triangles + visits.primitives]
        });
        let [nodes, triangles] = totals.map(|total| total as f64 / rays.len() as f64);
        let rate = rays.len() as f64 / seconds[1] / 1e6;
        self.lines.push(format!(
            "| {volume} | {builder} | {:.0} | {:.0} | {} | {nodes:.1} | {triangles:.1} | {rate:.2} |",
            seconds[0] * 1e3,
            bytes as f64 / self.stage.soup.triangles.len() as f64,
            sah_cost.map_or(String::new(), |cost| format!("{cost:.1}")),
        ));
        self.report.record(
            &id,
            self.stage.name,
            Unit::Rate("M rays/s"),
            rate,
            ("brute force", self.brute_force),
        );
    }
}
