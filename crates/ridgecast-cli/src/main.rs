//! The `ridgecast` command. It parses, calls the libraries and prints.

mod commands;
mod console;
mod course;
mod device;
mod failure;
mod files;
mod input;
mod map_input;
mod operand;
mod picture;
mod reading;
mod sensor;
mod sight;
mod sites;
mod tables;
mod tree;
mod values;
mod world;
mod writing;

use clap::{CommandFactory, Parser};
use failure::Failure;
use ridgecast_io::internals::{clean_up_on_signals, protect_inputs};
use std::process::ExitCode;

/// Makes diamond-square terrain, and casts rays on, scans, collides and draws terrain, meshes and scenes.
#[derive(Parser)]
#[command(
    name = "ridgecast",
    version,
    max_term_width = 100,
    after_help = "Example:\n  ridgecast render --seed 7 -o mountains.png"
)]
struct Arguments {
    #[command(subcommand)]
    command: commands::Command,
    /// Threads to work on [default: one per core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024), allow_negative_numbers = true, help_heading = "Everywhere")]
    threads: Option<u16>,
}

fn main() -> ExitCode {
    match run(Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => failure.report(),
    }
}

fn run(arguments: Arguments) -> Result<(), Failure> {
    protect_inputs();
    clean_up_on_signals();
    let threads = arguments.threads.map_or(0, usize::from);
    rayon::ThreadPoolBuilder::new().num_threads(threads).build_global().map_err(Failure::other)?;
    arguments.command.run(Arguments::command)
}
