//! `python.*`: the installed package against Open3D, and against the same call from Rust.

use crate::Failure;
use crate::report::{Report, Unit};
use crate::scenes::fields::field_stages;
use crate::scenes::rays::RayKind;
use crate::timing::{Contestant, cpu_seconds, race};
use ridgecast::Geometry;
use std::cell::RefCell;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};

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
        let save = |name: &str, numbers: Vec<f64>| {
            std::fs::write(
                folder.path().join(name),
                numbers.into_iter().flat_map(f64::to_ne_bytes).collect::<Vec<_>>(),
            )
        };
        save("heights", field.heights().iter().map(|&height| height.into()).collect())?;
        save("origins", rays.iter().flat_map(|ray| ray.origin().to_array()).collect())?;
        save("directions", rays.iter().flat_map(|ray| ray.direction().to_array()).collect())?;
        save(
            "distances",
            hits.iter().map(|hit| hit.map_or(f64::INFINITY, |hit| hit.distance)).collect(),
        )?;

        let mut child = Command::new(&python)
            .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/python/rays.py"))
            .args([
                field.region().size()[0].to_string(),
                field.lattice().cell_size()[0].to_string(),
            ])
            .current_dir(&folder)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let mut lines = BufReader::new(child.stdout.take().ok_or("no pipe")?).lines();
        let peer = lines.next().ok_or("the Python side failed")??;
        let pipes = RefCell::new((child.stdin.take().ok_or("no pipe")?, lines));
        let asking = |name: &'static str| -> Contestant<'_> {
            let pipes = &pipes;
            Box::new(move || {
                let (input, lines) = &mut *pipes.borrow_mut();
                writeln!(input, "{name}").ok();
                lines
                    .next()
                    .and_then(|line| line.ok()?.parse().ok())
                    .expect("the Python side answers")
            })
        };
        let from_rust = Box::new(|| cpu_seconds(|| field.cast_rays(&rays, &mut hits)));
        let seconds = race(&mut [asking("ours"), asking("open3d"), from_rust]);
        drop(pipes);
        child.wait()?;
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
