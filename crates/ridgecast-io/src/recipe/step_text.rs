//! Steps as text, to send to other players or to append to a recipe.

use super::assets::{Assets, Reader};
use super::step_table::StepTable;
use super::versioned::parse;
use crate::error::{Fault, FileError};
use crate::text::decode;
use ridgecast::Step;
use ridgecast::internals::worlds::check_step;
use serde::{Deserialize, Serialize};
use std::path::Path;
use toml::de::DeTable;

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct StepList {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    step: Vec<StepTable>,
}

/// Steps as the `[[step]]` tables of a recipe. They name no file, and [`steps_from_text`] gives the same steps again, bit
/// for bit. An [`Edit`](ridgecast::Edit) converts into a step, and is its [action](Step::action) then.
///
/// ```
/// use ridgecast::{Action, Edit};
/// use ridgecast_io::{steps_from_text, steps_to_text};
///
/// let crater = Edit::crater([500.0, 500.0], 12.0, 3.0)?;
/// let message = steps_to_text(&[crater.clone().into()])?;
/// assert_eq!(steps_from_text(&message)?[0].action, Action::Edit(crater));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// If a field of a step is outside its documented range or the [limits](ridgecast::limits).
pub fn steps_to_text(steps: &[Step]) -> Result<String, FileError> {
    let text = || Ok(toml::to_string(&StepList { step: tables_of(steps)? })?);
    text().map_err(|fault: Fault| fault.in_file(Path::new("the steps")))
}

/// Reads and validates `[[step]]` tables. It opens no file, whatever the text names.
///
/// # Errors
/// If the text is not TOML, or a step is not valid. The error has its line.
pub fn steps_from_text(text: &str) -> Result<Vec<Step>, FileError> {
    let read = || {
        let text = decode(text.into())?;
        let StepList { step } = parse(&text)?;
        checked_steps(step, &mut Reader::new(None)).map_err(|fault| located(fault, &text))
    };
    read().map_err(|fault| fault.in_file(Path::new("the steps")))
}

fn check(steps: &[Step]) -> Result<(), Fault> {
    (1..).zip(steps).try_for_each(|(number, step)| {
        check_step(step).map_err(|error| Fault::from(error).within(format_args!("step {number}")))
    })
}

pub(super) fn tables_of(steps: &[Step]) -> Result<Vec<StepTable>, Fault> {
    check(steps)?;
    steps.iter().map(|step| StepTable::of(step, &Assets::default(), Path::new(""))).collect()
}

pub(super) fn checked_steps(
    tables: Vec<StepTable>,
    reader: &mut Reader<'_>,
) -> Result<Vec<Step>, Fault> {
    let steps = StepTable::into_steps(tables, reader)?;
    check(&steps).map(|()| steps)
}

/// Puts a fault that starts with the number of a step or a scatter rule on the line of that table.
pub(super) fn located(fault: Fault, text: &str) -> Fault {
    let start =
        [("step ", "step"), ("scatter rule ", "scatter")].into_iter().find_map(|(prefix, key)| {
            let number: usize =
                fault.cause().strip_prefix(prefix)?.split_once(':')?.0.parse().ok()?;
            let document = DeTable::parse(text).ok()?;
            Some(document.get_ref().get(key)?.get_ref().as_array()?.get(number - 1)?.span().start)
        });
    match start {
        Some(start) => Fault::at(text, start, fault.cause()),
        None => fault,
    }
}
