//! A contestant in another language: a process that times whatever each line of its input names.

use crate::Failure;
use crate::timing::Contestant;
use std::cell::RefCell;
use std::io::{BufRead, BufReader, Lines, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

pub struct Guest {
    /// Its first line.
    pub peer_name: String,
    pipes: RefCell<(ChildStdin, Lines<BufReader<ChildStdout>>)>,
    child: Child,
}

impl Guest {
    /// Runs it in `folder`, and waits until it is ready.
    pub fn start(command: &mut Command, folder: &Path) -> Result<Self, Failure> {
        let mut child =
            command.current_dir(folder).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let mut lines = BufReader::new(child.stdout.take().ok_or("no pipe")?).lines();
        let peer_name = lines.next().ok_or("the other language's side failed")??;
        let pipes = RefCell::new((child.stdin.take().ok_or("no pipe")?, lines));
        Ok(Self { peer_name, pipes, child })
    }

    pub fn contestant(&self, name: &'static str) -> Contestant<'_> {
        Box::new(move || {
            let (input, lines) = &mut *self.pipes.borrow_mut();
            writeln!(input, "{name}").ok();
            lines.next().and_then(|line| line.ok()?.parse().ok()).expect("the guest answers")
        })
    }

    pub fn finish(mut self) -> Result<(), Failure> {
        drop(self.pipes);
        Ok(self.child.wait().map(drop)?)
    }
}

/// Leaves numbers for a guest to read, as `f64`.
pub fn save(
    folder: &Path,
    name: &str,
    numbers: impl Iterator<Item = impl Into<f64>>,
) -> Result<(), Failure> {
    let bytes: Vec<u8> = numbers.flat_map(|number| number.into().to_ne_bytes()).collect();
    Ok(std::fs::write(folder.join(name), bytes)?)
}

/// Leaves rays, and the distances that the guest must find.
pub fn save_rays(
    folder: &Path,
    rays: &[ridgecast::Ray],
    hits: &[Option<ridgecast::Hit>],
) -> Result<(), Failure> {
    save(folder, "origins", rays.iter().flat_map(|ray| ray.origin().to_array()))?;
    save(folder, "directions", rays.iter().flat_map(|ray| ray.direction().to_array()))?;
    save(folder, "distances", hits.iter().map(|hit| hit.map_or(f64::INFINITY, |hit| hit.distance)))
}
