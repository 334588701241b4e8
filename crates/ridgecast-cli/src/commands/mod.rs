//! One module per command.

mod bvh;
mod collide;
mod completions;
mod convert;
mod edit;
mod generate;
mod info;
mod los;
mod raycast;
mod render;
mod scan;
mod scatter;
mod shade;
mod viewshed;

use crate::failure::Failure;

#[derive(clap::Subcommand)]
pub enum Command {
    Render(Box<render::Render>),
    Generate(Box<generate::Generate>),
    Edit(edit::Edit),
    Scatter(Box<scatter::Scatter>),
    Raycast(raycast::Raycast),
    Collide(collide::Collide),
    Los(los::Los),
    Viewshed(viewshed::Viewshed),
    Shade(shade::Shade),
    Scan(Box<scan::Scan>),
    Info(info::Info),
    Convert(convert::Convert),
    Bvh(bvh::Bvh),
    Completions(completions::Completions),
}

impl Command {
    pub fn run(self, program: fn() -> clap::Command) -> Result<(), Failure> {
        match self {
            Self::Render(command) => command.run(),
            Self::Generate(command) => command.run(),
            Self::Edit(command) => command.run(),
            Self::Scatter(command) => command.run(),
            Self::Raycast(command) => command.run(),
            Self::Collide(command) => command.run(),
            Self::Los(command) => command.run(),
            Self::Viewshed(command) => command.run(),
            Self::Shade(command) => command.run(),
            Self::Scan(command) => command.run(),
            Self::Info(command) => command.run(),
            Self::Convert(command) => command.run(),
            Self::Bvh(command) => command.run(),
            Self::Completions(command) => command.run(program()),
        }
    }
}
