//! Standard output for results; standard error for notes and progress.

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use ridgecast_io::Progress;
use serde_json::{Map, Value};
use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::time::Duration;

pub fn note(message: impl Display) {
    // If standard error is closed, there is nowhere to report that either.
    let _ = writeln!(io::stderr(), "{message}");
}

pub fn warn(message: impl Display) {
    note(format!("warning: {message}"));
}

/// Writes to standard output. A reader that stops early, as `head` does, is not an error.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), String> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("cannot write to standard output: {error}"))
        }
        _ => Ok(()),
    }
}

/// Prints named values, as one JSON object or as one to a line.
pub fn print_facts(
    facts: impl IntoIterator<Item = (&'static str, Value)>,
    as_json: bool,
) -> Result<(), String> {
    let facts: Map<_, _> =
        facts.into_iter().map(|(name, value)| (name.to_owned(), value)).collect();
    print(|out| match as_json {
        true => writeln!(out, "{}", Value::Object(facts)),
        false => facts.iter().try_for_each(|(name, value)| writeln!(out, "{name:<18} {value}")),
    })
}

/// Shows a bar while `work` runs, if it lasts and standard error is a terminal.
pub fn with_progress<T>(label: &'static str, work: impl FnOnce(Progress<'_>) -> T) -> T {
    const STEPS: u64 = 1000;
    const PATIENCE: Duration = Duration::from_millis(200);
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}% {eta:>4}")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::with_draw_target(Some(STEPS), ProgressDrawTarget::stderr())
        .with_style(style)
        .with_message(label);
    let result = work(&|share| {
        if bar.elapsed() > PATIENCE {
            bar.set_position((share * STEPS as f64) as u64);
        }
    });
    bar.finish_and_clear();
    result
}
