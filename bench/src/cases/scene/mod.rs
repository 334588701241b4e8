//! `scene.*`.

mod frames;
mod rays;

use crate::Failure;
use crate::report::Report;
use crate::scenes::fields::generated_field;

pub fn run(report: &mut Report) -> Result<(), Failure> {
    if !report.wants_some("scene.") {
        return Ok(());
    }
    let field = generated_field()?;
    frames::environments(report, &field)?;
    frames::resting(report, &field)?;
    rays::run(report, &field)
}
