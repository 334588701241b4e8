//! `gpu.*`: the best adapter against our own CPU path on all cores, by wall time.

use crate::Failure;
use crate::report::{Report, Unit};
use crate::scenes::fields::field_stages;
use crate::scenes::rays::{RayKind, Stage};
use crate::timing::{on_threads, race, wall_seconds};
use ridgecast::{Device, Geometry, Mesh, QueryOptions};
use ridgecast_gpu::internals::shader_seconds;
use std::path::Path;

pub fn run(report: &mut Report, data: Option<&Path>) -> Result<(), Failure> {
    if !report.wants_some("gpu.") {
        return Ok(());
    }
    let device = ridgecast_gpu::open()?;
    let kind = if device.is_software() { ", a software rasteriser" } else { "" };
    let peer = format!("our CPU path; ours is {}{kind}", device.name());
    on_threads(0, || {
        for stage in field_stages(data)? {
            race_the_cpu(report, "gpu.field", &stage, &device, &peer)?;
            if report.wants("gpu.field.memory") {
                device.load(&stage.geometry)?;
                let [ours, cpu] = [device.usage().bytes as f64, stage.geometry.bytes() as f64]
                    .map(|bytes| bytes / stage.geometry.heights().len() as f64);
                report.record(
                    "gpu.field.memory",
                    stage.name,
                    Unit::Cost("B/sample"),
                    ours,
                    (&peer, cpu),
                );
            }
            if report.wants_some("gpu.mesh") && stage.name == "generated" {
                let (vertices, triangles) = testkit::ground::indexed(&stage.geometry);
                let Stage { name, soup, camera, lift, .. } = stage;
                let soup = testkit::oracle::Soup::numbered(soup.triangles.into_iter());
                let stage =
                    Stage { name, geometry: Mesh::new(&vertices, &triangles)?, soup, camera, lift };
                race_the_cpu(report, "gpu.mesh", &stage, &device, &peer)?;
            }
        }
        Ok(())
    })
}

fn race_the_cpu(
    report: &mut Report,
    group: &str,
    stage: &Stage<impl Geometry>,
    device: &Device,
    peer: &str,
) -> Result<(), Failure> {
    for (name, kind) in [("primary", RayKind::PrimaryBlocks), ("diffuse", RayKind::Diffuse)] {
        if !report.wants_some(&format!("{group}.{name}")) {
            continue;
        }
        let (geometry, rays, options) =
            (&stage.geometry, kind.rays(stage), QueryOptions::default());
        let (before, mut ours, mut theirs) = (device.usage(), Vec::new(), Vec::new());
        device.cast_rays(geometry, &rays, &options, &mut ours)?;
        let retraced = device.usage().retraced_rays - before.retraced_rays;
        eprintln!("  the CPU traced {retraced} of {} rays again", rays.len());
        let seconds = race(&mut [
            Box::new(|| shader_seconds(geometry, &rays).expect("the device works")),
            Box::new(|| {
                wall_seconds(|| {
                    device
                        .cast_rays(geometry, &rays, &options, &mut ours)
                        .expect("the device works")
                })
            }),
            Box::new(|| wall_seconds(|| geometry.cast_rays(&rays, &mut theirs))),
        ]);
        assert!(ours == theirs, "the GPU differs from the CPU");
        stage.check_sample(&rays);
        let rate = |which: usize| rays.len() as f64 / seconds[which] / 1e6;
        for (which, part) in ["shader", "whole"].into_iter().enumerate() {
            let id = format!("{group}.{name}.{part}");
            if report.wants(&id) {
                report.record(
                    &id,
                    stage.name,
                    Unit::Rate("M rays/s"),
                    rate(which),
                    (peer, rate(2)),
                );
            }
        }
    }
    Ok(())
}
