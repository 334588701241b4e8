//! `collide.*`.

mod broad;
mod capsule;
mod contest;
mod convex;
mod frames;
mod pair;

use crate::Failure;
use crate::collision_peers::CollisionPeers;
use crate::report::Report;
use std::path::Path;

pub fn run(report: &mut Report, data: Option<&Path>) -> Result<(), Failure> {
    if !report.wants_some("collide.") {
        return Ok(());
    }
    let peers = CollisionPeers::load()?;
    convex::run(report, &peers)?;
    capsule::run(report, &peers, data)?;
    broad::run(report, &peers)?;
    frames::run(report)?;
    pair::run(report, &peers, data)
}
