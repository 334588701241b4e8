//! Ridgecast side by side with its peers. Start it through `bench/run`.

mod cases;
mod collision_peers;
mod embree;
mod gdal;
mod guest;
mod native_peers;
mod report;
mod scenes;
mod timing;

use clap::Parser;
use report::Report;
use std::path::PathBuf;
use std::process::ExitCode;

type Failure = Box<dyn std::error::Error + Send + Sync>;

/// Runs Ridgecast side by side with its peers. A ratio above 1 means that Ridgecast is better.
#[derive(Parser)]
#[command(name = "bench/run", bin_name = "bench/run")]
struct Arguments {
    /// Run only the cases whose id starts with this
    #[arg(default_value = "")]
    prefix: String,
    /// Print a JSON list instead of a table
    #[arg(long)]
    json: bool,
    /// Add the real scenes from this folder, which holds dem/ and mesh/
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// The benchmark starts itself with this, to measure memory in a new process
    #[arg(long, hide = true)]
    peak_of: Option<PathBuf>,
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    if let Some(path) = arguments.peak_of {
        return finish(cases::files::print_peak(&path).err().as_slice());
    }
    let mut report = Report::new(arguments.prefix);
    let outcomes = timing::on_threads(1, || {
        [
            cases::fractal::run(&mut report),
            cases::field::run(&mut report, arguments.data.as_deref()),
            cases::mesh::run(&mut report, arguments.data.as_deref()),
            cases::collide::run(&mut report, arguments.data.as_deref()),
            cases::scene::run(&mut report),
            cases::endless::run(&mut report),
            cases::continent::run(&mut report),
            cases::world::run(&mut report),
            #[cfg(feature = "rapier")]
            cases::rapier::run(&mut report),
            cases::files::run(&mut report),
            cases::window::run(&mut report),
            cases::sight::run(&mut report, arguments.data.as_deref()),
            cases::python::run(&mut report, arguments.data.as_deref()),
            cases::wasm::run(&mut report, arguments.data.as_deref()),
            cases::rig::run(&mut report),
            cases::cuda::run(&mut report),
            #[cfg(feature = "gpu")]
            cases::gpu::run(&mut report, arguments.data.as_deref()),
            cases::choices::run(&mut report, arguments.data.as_deref()),
        ]
    });
    report.print(arguments.json);
    let mut failures: Vec<Failure> = outcomes.into_iter().filter_map(Result::err).collect();
    if failures.is_empty() && report.is_empty() {
        failures.push(
            "no case has that prefix; try fractal, field, mesh, collide, scene, endless, continent, world, rapier, files, sight, python, wasm, rig, gpu or bvh"
                .into(),
        );
    }
    finish(&failures)
}

fn finish(failures: &[Failure]) -> ExitCode {
    failures.iter().for_each(|failure| eprintln!("error: {failure}"));
    if failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
