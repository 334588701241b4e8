//! `files.window.*`: a viewshed on a small part of a huge GeoTIFF, beside `gdal_viewshed`.

use crate::Failure;
use crate::gdal::Gdal;
use crate::report::{Report, Unit};
use crate::timing::{Contestant, race, wall_seconds};
use ridgecast::{Landscape, Recipe, Terrain};
use ridgecast_io::{
    Heights, ReadOptions, WriteOptions, open_height_map, read_height_map, write_heights,
};
use ridgecast_sight::{Ground, SightOptions, sight_line};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

const OBSERVER: [f64; 2] = [151_230.0, 148_760.0];

pub fn run(report: &mut Report) -> Result<(), Failure> {
    if !report.wants_some("files.window") {
        return Ok(());
    }
    let (gdal, folder, map, [x, y]) = (Gdal::load()?, tempfile::tempdir()?, huge_map()?, OBSERVER);
    let program = std::env::var_os("RIDGECAST")
        .ok_or("start the benchmark through bench/run, which builds the command line")?;
    let calls: [(&OsStr, String); 2] = [
        (
            &program,
            format!(
                "viewshed MAP --observer {x},{y} --observer-height 30 --radius 5000 --crop -o ours.tif"
            ),
        ),
        (
            "gdal_viewshed".as_ref(),
            format!("-q -ox {x} -oy {y} -oz 30 -md 5000 -cc 0 -vv 1 MAP theirs.tif"),
        ),
    ];
    let run = |command: &mut Command, arguments: &str| {
        command.args(
            arguments
                .split(' ')
                .map(|word| if word == "MAP" { map.as_os_str() } else { word.as_ref() }),
        );
        assert!(
            command
                .current_dir(&folder)
                .stderr(Stdio::null())
                .status()
                .is_ok_and(|status| status.success()),
            "{command:?}"
        );
    };
    let seconds = race(&mut calls.each_ref().map(|(program, arguments)| {
        Box::new(move || wall_seconds(|| run(&mut Command::new(program), arguments)))
            as Contestant<'_>
    }));
    check(&map, &folder.path().join("ours.tif"))?;
    let mut peaks = Vec::new();
    for (program, arguments) in &calls {
        run(Command::new("time").args(["--format=%M", "--output=peak"]).arg(program), arguments);
        peaks.push(
            std::fs::read_to_string(folder.path().join("peak"))?.trim().parse::<f64>()? * 1.024e-3,
        );
    }
    let peer = format!("gdal_viewshed, {}", gdal.name);
    report.record(
        "files.window.time",
        "30,000²",
        Unit::Cost("ms"),
        seconds[0] * 1e3,
        (&peer, seconds[1] * 1e3),
    );
    report.record("files.window.memory", "30,000²", Unit::Cost("MB"), peaks[0], (&peer, peaks[1]));
    Ok(())
}

/// It takes a minute to write, so it is kept beside this program.
fn huge_map() -> Result<PathBuf, Failure> {
    let (path, mut options) =
        (std::env::current_exe()?.with_file_name("huge.tif"), WriteOptions::default());
    options.is_cog = true;
    if !path.exists() {
        eprintln!("  writing {}", path.display());
        let terrain = Terrain::new(Recipe::of_landscape(Landscape::Fractal, 1))?;
        write_heights(
            &path,
            &Heights::of_window(&terrain, [30_000; 2].into())?,
            &options,
            &|_| {},
        )?;
    }
    Ok(path)
}

/// Holds some cells to their sight lines.
fn check(map: &Path, result: &Path) -> Result<(), Failure> {
    let (file, seen) = (
        open_height_map(&[map], &ReadOptions::default(), &|_| {})?,
        read_height_map(result, &ReadOptions::default(), &|_| {})?,
    );
    let (ground, mut options, [width, height]) =
        (Ground::of_file(&file), SightOptions::default(), seen.size);
    (options.observer_height, options.radius) = (30.0, Some(5000.0));
    for (number, &cell) in seen.heights.iter().enumerate().step_by(499) {
        let target = seen
            .place
            .lattice()
            .position([number % width, height - 1 - number / width].map(|at| at as i64));
        let line = sight_line(&ground, OBSERVER, target, &options)?;
        assert_eq!(
            line.is_visible.filter(|_| line.is_in_view),
            (!cell.is_nan()).then_some(cell == 1.0)
        );
    }
    Ok(())
}
