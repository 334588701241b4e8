//! `mesh.*`: triangle meshes against Embree, obvhs and parry.

use super::rays::time_singly;
use super::{scatter, slivers};
use crate::Failure;
use crate::embree::{self, Embree};
use crate::native_peers::{MeshKind, NativePeers};
use crate::report::{Report, Unit};
use crate::scenes::fields::generated_field;
use crate::scenes::meshes::{Model, narrow};
use crate::scenes::rays::{PICTURE_SIDE, RayKind, Stage};
use crate::timing::{Contestant, cpu_seconds, race};
use ridgecast::{Mesh, Quality, Ray, Recipe, Terrain};
use std::cell::LazyCell;
use std::path::Path;

const RAY_CASES: [(&str, RayKind); 5] = [
    ("mesh.rays.primary", RayKind::Primary),
    ("mesh.rays.diffuse", RayKind::Diffuse),
    ("mesh.rays.shadow", RayKind::Shadow),
    ("mesh.batch.primary", RayKind::PrimaryBlocks),
    ("mesh.batch.diffuse", RayKind::Diffuse),
];

const RUST_PEERS: [(&str, &[MeshKind]); 2] = [
    ("mesh.obvhs", &[MeshKind::ObvhsWide, MeshKind::ObvhsBinary]),
    ("mesh.parry", &[MeshKind::Parry]),
];

pub fn run(report: &mut Report, data: Option<&Path>) -> Result<(), Failure> {
    if !report.wants_some("mesh.") {
        return Ok(());
    }
    let mut models = match data {
        Some(data) => vec![Model::bunny(data)?, Model::zdm2(data)?, Model::cycloidal(data)?],
        None => Vec::new(),
    };
    models.push(Model::of_field(&generated_field()?));
    let (embree, peers) = (Embree::load(), NativePeers::load()?);
    for model in &models {
        let stage = model.stage()?;
        eprintln!("{}: {} triangles", model.name, model.triangles.len());
        if let Ok(embree) = &embree {
            model.build(report, embree, "mesh.build.sah", Quality::High, embree::Quality::Medium);
            model.build(report, embree, "mesh.build.fast", Quality::Fast, embree::Quality::Low);
            model.refit(report, embree, &peers, &stage);
            model.memory(report, embree, &stage.geometry);
            let forms = LazyCell::new(|| {
                [embree::Quality::Medium, embree::Quality::High]
                    .map(|quality| model.in_embree(embree, quality).robust().build())
            });
            for (id, kind) in RAY_CASES {
                if report.wants(id) {
                    stage.race_embree(report, id, kind, &*forms);
                }
            }
        }
        for (group, kinds) in RUST_PEERS {
            model.against_rust_peer(report, group, kinds, &peers, &stage);
        }
    }
    slivers::run(report, embree.as_ref().ok())?;
    scatter::run(report, data)?;
    scaling(report)?;
    embree.map(drop)
}

impl Model {
    fn in_embree<'a>(&self, embree: &'a Embree, quality: embree::Quality) -> embree::Scene<'a> {
        embree.triangles(&self.vertices, &self.triangles, quality)
    }

    fn time_build(&self, quality: Quality) -> f64 {
        cpu_seconds(|| {
            Mesh::with_options(&self.vertices, &self.triangles, quality).expect("a valid mesh")
        })
    }

    /// Our time includes checking and copying the input. Embree already holds it.
    fn build(
        &self,
        report: &mut Report,
        embree: &Embree,
        id: &str,
        ours: Quality,
        theirs: embree::Quality,
    ) {
        if !report.wants(id) {
            return;
        }
        let time = |scene: embree::Scene<'_>| cpu_seconds(|| scene.build());
        let seconds = race(&mut [
            Box::new(|| self.time_build(ours)),
            Box::new(|| time(self.in_embree(embree, theirs))),
            Box::new(|| time(self.in_embree(embree, theirs).dynamic())),
        ]);
        let peer = (&*format!("{} {theirs:?}", embree.name), seconds[1].min(seconds[2]) * 1e3);
        report.record(id, self.name, Unit::Cost("ms"), seconds[0] * 1e3, peer);
    }

    fn refit(
        &self,
        report: &mut Report,
        embree: &Embree,
        peers: &NativePeers,
        stage: &Stage<Mesh>,
    ) {
        if !report.wants("mesh.refit") {
            return;
        }
        let bend = (stage.lift * 1e3) as f32;
        let moved: &Vec<_> = &self
            .vertices
            .iter()
            .map(|&[x, y, z]| [x, y, z + bend * (0.05 * x / bend).sin()])
            .collect();
        let mut ours = stage.geometry.clone();
        let mut in_embree = Some(self.in_embree(embree, embree::Quality::Refit).dynamic().build());
        let mut in_parry = peers.mesh(MeshKind::Parry, &self.vertices, &self.triangles);
        let seconds = race(&mut [
            Box::new(|| cpu_seconds(|| ours.refit(moved).expect("valid vertices"))),
            Box::new(|| {
                let scene = in_embree.take().expect("it is put back").0.move_vertices(moved);
                cpu_seconds(|| in_embree = Some(scene.build()))
            }),
            Box::new(|| cpu_seconds(|| in_parry.refit(moved))),
        ]);
        let soup = testkit::oracle::Soup::numbered(ours.triangles());
        let refitted = Stage { geometry: ours, soup, ..*stage };
        refitted.check_sample(&RayKind::Primary.rays(&refitted));
        let peer = match seconds[1] < seconds[2] {
            true => (&*embree.name, seconds[1] * 1e3),
            false => (MeshKind::Parry.name(), seconds[2] * 1e3),
        };
        report.record("mesh.refit", self.name, Unit::Cost("ms"), seconds[0] * 1e3, peer);
    }

    /// Vertices, indices and tree together, on both sides.
    fn memory(&self, report: &mut Report, embree: &Embree, mesh: &Mesh) {
        if !report.wants("mesh.memory") {
            return;
        }
        let before = embree.bytes_in_use();
        let scene = self.in_embree(embree, embree::Quality::Medium);
        let buffers = embree.bytes_in_use() - before;
        let built = scene.build();
        let [ours, theirs, buffers] =
            [mesh.bytes() as f64, embree.bytes_in_use() - before, buffers]
                .map(|bytes| bytes / self.triangles.len() as f64);
        eprintln!("  vertices and indices take {buffers:.1} B/triangle of each");
        report.record(
            "mesh.memory",
            self.name,
            Unit::Cost("B/triangle"),
            ours,
            (&built.0.name, theirs),
        );
    }

    fn against_rust_peer(
        &self,
        report: &mut Report,
        group: &str,
        kinds: &[MeshKind],
        peers: &NativePeers,
        stage: &Stage<Mesh>,
    ) {
        let build = |kind| peers.mesh(kind, &self.vertices, &self.triangles);
        // Gives our seconds, and the name and seconds of the peer's fastest kind.
        let against = |ours: &dyn Fn() -> f64, theirs: &dyn Fn(usize) -> f64| {
            let mut contestants: Vec<Contestant<'_>> = vec![Box::new(ours)];
            contestants.extend(
                (0..kinds.len()).map(|kind| Box::new(move || theirs(kind)) as Contestant<'_>),
            );
            let seconds = race(&mut contestants);
            let best = kinds
                .iter()
                .zip(&seconds[1..])
                .min_by(|a, b| a.1.total_cmp(b.1))
                .expect("some kinds");
            (seconds[0], best.0.name(), *best.1)
        };
        let id = format!("{group}.build");
        if report.wants(&id) {
            let (ours, name, theirs) = against(&|| self.time_build(Quality::High), &|kind| {
                cpu_seconds(|| build(kinds[kind]))
            });
            report.record(&id, self.name, Unit::Cost("ms"), ours * 1e3, (name, theirs * 1e3));
        }
        let built = LazyCell::new(|| kinds.iter().map(|&kind| build(kind)).collect::<Vec<_>>());
        for (id, kind) in &RAY_CASES[..3] {
            let id = id.replace("mesh.rays", group);
            if !report.wants(&id) {
                continue;
            }
            // Every eighth row, since these peers are slow.
            let rays: Vec<Ray> =
                kind.rays(stage).chunks(PICTURE_SIDE).step_by(8).flatten().copied().collect();
            let (built, narrowed) = (&*built, narrow_rays(&rays));
            let cast = |peer: usize| {
                let mut distances = vec![1.0; rays.len()];
                (
                    cpu_seconds(|| {
                        built[peer].cast(&narrowed, kind.asks_for_any_hit(), &mut distances)
                    }),
                    distances,
                )
            };
            let (ours, name, theirs) =
                against(&|| time_singly(&stage.geometry, &rays, *kind), &|peer| cast(peer).0);
            stage.check_sample(&rays);
            stage.compare(&rays, *kind, kinds[0].name(), cast(0).1.into_iter());
            let rate = |seconds: f64| rays.len() as f64 / seconds / 1e6;
            report.record(&id, self.name, Unit::Rate("M rays/s"), rate(ours), (name, rate(theirs)));
        }
    }
}

fn narrow_rays(rays: &[Ray]) -> Vec<[[f32; 3]; 2]> {
    rays.iter().map(|ray| [ray.origin(), ray.direction()].map(narrow)).collect()
}

/// Twenty million triangles against two million.
fn scaling(report: &mut Report) -> Result<(), Failure> {
    if !report.wants_some("mesh.scaling") {
        return Ok(());
    }
    let terrain = Terrain::new(Recipe::new(1))?;
    let models =
        [Model::of_field(&terrain.bake([3164; 2])?), Model::of_field(&terrain.bake([1001; 2])?)];
    let mut record = |id: &str, unit, totals: [f64; 2]| {
        let [large, small] = [0, 1].map(|size| totals[size] / models[size].triangles.len() as f64);
        if report.wants(id) {
            report.record(
                id,
                "20 M triangles",
                Unit::Cost(unit),
                large,
                ("ourselves at 2 M", small),
            );
        }
    };
    for (id, quality) in [("mesh.scaling.sah", Quality::High), ("mesh.scaling.fast", Quality::Fast)]
    {
        let seconds = race(
            &mut models
                .each_ref()
                .map(|model| Box::new(move || model.time_build(quality)) as Contestant<'_>),
        );
        record(id, "ns/triangle", [seconds[0] * 1e9, seconds[1] * 1e9]);
    }
    let bytes = |model: &Model| {
        Mesh::new(&model.vertices, &model.triangles).map(|mesh| mesh.bytes() as f64)
    };
    record("mesh.scaling.memory", "B/triangle", [bytes(&models[0])?, bytes(&models[1])?]);
    Ok(())
}
