//! `python.*`: the installed package against Open3D, and against the same call from Rust.

use crate::Failure;
use crate::guest::{Guest, save, save_rays};
use crate::report::{Report, Unit};
use crate::scenes::fields::field_stages;
use crate::scenes::rays::RayKind;
use crate::timing::{cpu_seconds, race};
use ridgecast::Geometry;
use std::path::Path;
use std::process::Command;

pub fn run(report: &mut Report, data: Option<&Path>) -> Result<(), Failure> {
    if !report.wants_some("python.") {
        return Ok(());
    }
    let python =
        std::env::var_os("BENCH_PYTHON").ok_or("start the python cases through bench/run")?;
    for stage in field_stages(data)? {
        let (field, rays, folder) =
            (&stage.geometry, RayKind::Diffuse.rays(&stage), tempfile::tempdir()?);
        let mut hits = Vec::new();
        field.cast_rays(&rays, &mut hits);
        stage.check_sample(&rays);
        save(folder.path(), "heights", field.heights().iter().copied())?;
        save_rays(folder.path(), &rays, &hits)?;

        let mut command = Command::new(&python);
        command.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/python/rays.py"));
        command.args([
            field.region().size()[0].to_string(),
            field.lattice().cell_size()[0].to_string(),
        ]);
        let guest = Guest::start(&mut command, folder.path())?;
        let from_rust = Box::new(|| cpu_seconds(|| field.cast_rays(&rays, &mut hits)));
        let seconds = race(&mut [guest.contestant("ours"), guest.contestant("open3d"), from_rust]);
        let peer = guest.peer_name.clone();
        guest.finish()?;
        let rate = |which: usize| rays.len() as f64 / seconds[which] / 1e6;
        for (id, peer) in
            [("python.rays", (&*peer, rate(1))), ("python.overhead", ("our Rust call", rate(2)))]
        {
            if report.wants(id) {
                report.record(id, stage.name, Unit::Rate("M rays/s"), rate(0), peer);
            }
        }
    }
    Ok(())
}
