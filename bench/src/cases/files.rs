//! `files.*`: reading GeoTIFFs beside GDAL, and binary meshes, at two sizes.

use crate::Failure;
use crate::gdal::Gdal;
use crate::report::{Report, Unit};
use crate::timing::{cpu_seconds, race};
use ridgecast::{Recipe, Terrain};
use ridgecast_io::{
    HeightMap, Heights, MeshData, ReadOptions, WriteOptions, read_height_map, read_mesh,
    write_heights,
};
use std::path::Path;
use std::process::Command;

const GEOTIFFS: [(&str, &str); 5] = [
    ("Deflate", "-co COMPRESS=DEFLATE -co PREDICTOR=3 -co TILED=YES"),
    ("LZW", "-co COMPRESS=LZW -co TILED=YES"),
    ("LZW, int16", "-co COMPRESS=LZW -co PREDICTOR=2 -ot Int16"),
    ("ZSTD", "-co COMPRESS=ZSTD -co PREDICTOR=3 -co TILED=YES"),
    ("LERC", "-co COMPRESS=LERC -co MAX_Z_ERROR=0.01 -co TILED=YES"),
];

pub fn run(report: &mut Report) -> Result<(), Failure> {
    let folder = tempfile::tempdir()?;
    if report.wants_some("files.mesh") {
        meshes(report, folder.path())?;
    }
    if report.wants_some("files.geotiff") {
        geotiffs(report, folder.path())?;
    }
    Ok(())
}

fn geotiffs(report: &mut Report, folder: &Path) -> Result<(), Failure> {
    const SIDES: [usize; 2] = [4097, 12_956];
    let gdal = Gdal::load()?;
    let [plain, paths] =
        ["plain", "packed"].map(|name| SIDES.map(|side| folder.join(format!("{name}{side}.tif"))));
    let wants_large = report.wants("files.geotiff.scaling") || report.wants("files.geotiff.memory");
    let sizes = 0..1 + usize::from(wants_large);
    sizes.clone().try_for_each(|size| write_ground(&plain[size], SIDES[size]))?;
    for (scene, flags) in GEOTIFFS {
        sizes.clone().try_for_each(|size| gdal.translate(flags, &plain[size], &paths[size]))?;
        if map(&paths[0])?.heights != gdal.read(&paths[0], SIDES[0])? {
            return Err(format!("the heights in {scene} differ from GDAL's").into());
        }
        if report.wants("files.geotiff.read") {
            let seconds = race(&mut [
                Box::new(|| cpu_seconds(|| map(&paths[0]))),
                Box::new(|| cpu_seconds(|| gdal.read(&paths[0], SIDES[0]))),
            ]);
            report.record(
                "files.geotiff.read",
                scene,
                Unit::Cost("ms"),
                seconds[0] * 1e3,
                (&gdal.name, seconds[1] * 1e3),
            );
        }
        let counts = SIDES.map(|side| side * side);
        growth(
            report,
            "files.geotiff",
            scene,
            [&paths[0], &paths[1]],
            counts,
            ["ns/sample", "B/sample"],
        )?;
    }
    Ok(())
}

fn meshes(report: &mut Report, folder: &Path) -> Result<(), Failure> {
    const SIDES: [usize; 2] = [1001, 3163];
    for scene in ["stl", "ply", "glb"] {
        let paths = SIDES.map(|side| folder.join(format!("{side}.{scene}")));
        let mut counts = [0; 2];
        for (size, path) in paths.iter().enumerate() {
            write_ground(path, SIDES[size])?;
            counts[size] = mesh(path)?.triangles.len();
            assert!(counts[size] >= 2 * (SIDES[size] - 1).pow(2));
        }
        growth(
            report,
            "files.mesh",
            scene,
            [&paths[0], &paths[1]],
            counts,
            ["ns/triangle", "B/triangle"],
        )?;
        paths.iter().try_for_each(std::fs::remove_file)?;
    }
    Ok(())
}

/// The second file has ten times as much as the first.
fn growth(
    report: &mut Report,
    group: &str,
    scene: &str,
    paths: [&Path; 2],
    counts: [usize; 2],
    [time_unit, memory_unit]: [&'static str; 2],
) -> Result<(), Failure> {
    let [scaling, memory] = ["scaling", "memory"].map(|case| format!("{group}.{case}"));
    if report.wants(&scaling) {
        let seconds =
            race(&mut paths.map(|path| Box::new(move || cpu_seconds(|| result_bytes(path))) as _));
        let [small, large] = [0, 1].map(|size| seconds[size] * 1e9 / counts[size] as f64);
        report.record(
            &scaling,
            scene,
            Unit::Cost(time_unit),
            large,
            ("ourselves at a tenth", small),
        );
    }
    for size in (0..2).filter(|_| report.wants(&memory)).collect::<Vec<_>>() {
        let child =
            Command::new(std::env::current_exe()?).arg("--peak-of").arg(paths[size]).output()?;
        let [peak, result] = serde_json::from_slice::<[f64; 2]>(&child.stdout)?
            .map(|bytes| bytes / counts[size] as f64);
        let scene = format!("{scene}, {} M", counts[size] / 1_000_000);
        report.record(&memory, &scene, Unit::Cost(memory_unit), peak, ("the result alone", result));
    }
    Ok(())
}

/// Reads a file, and prints this whole process's peak memory and the size of the result.
pub fn print_peak(path: &Path) -> Result<(), Failure> {
    let result = result_bytes(path)?;
    let status = std::fs::read_to_string("/proc/self/status")?;
    let peak = status.split_whitespace().skip_while(|&word| word != "VmHWM:").nth(1);
    println!(
        "[{}, {result}]",
        peak.ok_or("the system does not tell peak memory")?.parse::<u64>()? * 1024
    );
    Ok(())
}

fn result_bytes(path: &Path) -> Result<usize, Failure> {
    if path.extension().is_some_and(|extension| extension == "tif") {
        return Ok(size_of_val(&map(path)?.heights[..]));
    }
    let mesh = mesh(path)?;
    Ok(size_of_val(&mesh.vertices[..]) + size_of_val(&mesh.triangles[..]))
}

fn map(path: &Path) -> Result<HeightMap, Failure> {
    Ok(read_height_map(path, &ReadOptions::default(), &|_| {})?)
}

fn mesh(path: &Path) -> Result<MeshData, Failure> {
    Ok(read_mesh(path, &ReadOptions::default(), &|_| {})?)
}

fn write_ground(path: &Path, side: usize) -> Result<(), Failure> {
    let terrain = Terrain::new(Recipe::new(1))?;
    write_heights(
        path,
        &Heights::of_window(&terrain, [side; 2].into())?,
        &WriteOptions::default(),
        &|_| {},
    )?;
    Ok(())
}
