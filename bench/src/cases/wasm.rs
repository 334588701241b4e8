//! `wasm.*`: the JavaScript package in Node, and the playground in Chromium. `js/bench` has their side.

use crate::Failure;
use crate::guest::{Guest, save, save_rays};
use crate::report::{Report, Unit};
use crate::scenes::fields::field_stages;
use crate::scenes::meshes::Model;
use crate::scenes::rays::{RayKind, Stage};
use crate::timing::{cpu_seconds, race};
use ridgecast::{Geometry, HeightField, Ray, Recipe, Terrain};
use std::path::Path;
use std::process::{Command, Stdio};

const SIDE: usize = 4097;
/// The peer would take minutes for all of a stage's rays.
const EVERY: usize = 8;

fn node(script: &str) -> Command {
    let mut command = Command::new("node");
    command.arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("../js/bench").join(script));
    command
}

pub fn run(report: &mut Report, data: Option<&Path>) -> Result<(), Failure> {
    if report.wants("wasm.generate") {
        generate(report)?;
    }
    if report.wants_some("wasm.rays") {
        let (field, mesh) = (&field_stages(None)?[0], Model::bunny_or_stand_in(data)?);
        rays(report, field, &Model::of_field(&field.geometry), Some(&field.geometry))?;
        rays(report, &mesh.stage()?, &mesh, None)?;
    }
    if report.wants_some("wasm.playground") {
        playground(report)?;
    }
    Ok(())
}

fn generate(report: &mut Report) -> Result<(), Failure> {
    let (terrain, folder) = (Terrain::new(Recipe::new(1))?, tempfile::tempdir()?);
    let mut heights = terrain.heights([SIDE; 2])?;
    save(folder.path(), "heights", heights.iter().copied())?;
    let guest =
        Guest::start(node("race.js").args(["generating", &SIDE.to_string()]), folder.path())?;
    let native = Box::new(|| cpu_seconds(|| terrain.fill_heights([SIDE; 2], &mut heights)));
    let seconds = race(&mut [guest.contestant("ours"), native]);
    let rate = |which: usize| (SIDE * SIDE) as f64 / seconds[which] / 1e6;
    report.record(
        "wasm.generate",
        "alpine",
        Unit::Rate("M samples/s"),
        rate(0),
        ("ourselves, native", rate(1)),
    );
    guest.finish()
}

fn rays(
    report: &mut Report,
    stage: &Stage<impl Geometry>,
    model: &Model,
    field: Option<&HeightField>,
) -> Result<(), Failure> {
    let sample: Vec<_> = RayKind::Diffuse.rays(stage).into_iter().step_by(EVERY).collect();
    stage.check_sample(&sample);
    // The guest makes its rays from these origins and directions, and must find the same bits.
    let remade = sample.iter().map(|ray| Ray::new(ray.origin(), ray.direction()));
    let (remade, mut hits, folder) =
        (remade.collect::<Result<Vec<_>, _>>()?, Vec::new(), tempfile::tempdir()?);
    stage.geometry.cast_rays(&remade, &mut hits);
    save_rays(folder.path(), &sample, &hits)?;
    save(folder.path(), "vertices", model.vertices.as_flattened().iter().copied())?;
    save(folder.path(), "triangles", model.triangles.as_flattened().iter().copied())?;
    save(folder.path(), "heights", field.iter().flat_map(|field| field.heights()).copied())?;

    let side = field.map_or(0, |field| field.region().size()[0]);
    let guest = Guest::start(node("race.js").args(["casting", &side.to_string()]), folder.path())?;
    let seconds =
        race(&mut ["ours", "single", "centre", "sah", "leaves"].map(|name| guest.contestant(name)));
    let rates: Vec<_> = seconds.iter().map(|seconds| sample.len() as f64 / seconds / 1e6).collect();
    let peer = (guest.peer_name.as_str(), rates[2..].iter().copied().fold(0.0, f64::max));
    for (id, ours) in [("wasm.rays", rates[0]), ("wasm.rays.single", rates[1])] {
        if report.wants(id) {
            report.record(id, stage.name, Unit::Rate("M rays/s"), ours, peer);
        }
    }
    guest.finish()
}

fn playground(report: &mut Report) -> Result<(), Failure> {
    let printed = node("playground.js").stderr(Stdio::inherit()).output()?.stdout;
    let [first, frame]: [f64; 2] = serde_json::from_slice(&printed)?;
    for (id, ours, budget) in
        [("wasm.playground.first", first, 2000.0), ("wasm.playground.frame", frame, 4.0)]
    {
        if report.wants(id) {
            report.record(id, "continent", Unit::Cost("ms"), ours, ("its budget", budget));
        }
    }
    Ok(())
}
