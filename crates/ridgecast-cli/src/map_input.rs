//! A height map that a command has opened, and of which it reads only what it needs.

use crate::console::{warn, with_progress};
use crate::failure::Failure;
use ridgecast::{Region, UpAxis};
use ridgecast_io::{HeightMap, MapFile, ReadOptions, open_height_map};
use std::cell::Cell;
use std::path::{Path, PathBuf};

pub struct MapInput {
    pub file: Box<MapFile<'static>>,
    reporter: Reporter,
}

struct Reporter {
    /// Warnings name the map, unless it is several tiles.
    name: Option<PathBuf>,
    reported: Cell<usize>,
}

impl Reporter {
    /// Prints those of all the warnings so far that are new.
    fn report(&self, warnings: &[String]) {
        warnings[self.reported.replace(warnings.len())..]
            .iter()
            .for_each(|warning| self.warn(warning));
    }

    fn warn(&self, warning: &str) {
        warn(
            self.name
                .as_ref()
                .map_or(warning.to_owned(), |name| format!("{}: {warning}", name.display())),
        );
    }
}

impl MapInput {
    /// Opens one height map from its tiles, of which there is at least one.
    pub fn open(tiles: &[impl AsRef<Path>], options: &ReadOptions) -> Result<Self, Failure> {
        debug_assert!(!tiles.is_empty());
        let file = with_progress("reading", |progress| open_height_map(tiles, options, progress))?;
        let name = (tiles.len() == 1).then(|| tiles[0].as_ref().to_owned());
        let input =
            Self { file: Box::new(file), reporter: Reporter { name, reported: Cell::new(0) } };
        input.report();
        if options.up == Some(UpAxis::Y) {
            input.reporter.warn("a height map's heights are always up, so --up changes nothing");
        }
        Ok(input)
    }

    /// Prints the warnings about what has been read since the last call.
    pub fn report(&self) {
        self.reporter.report(&self.file.warnings());
    }

    pub fn read(self) -> Result<HeightMap, Failure> {
        let Self { file, reporter } = self;
        let map = with_progress("reading", |progress| file.into_map(progress))?;
        reporter.report(&map.warnings);
        Ok(map)
    }

    pub fn read_part(self, region: Region) -> Result<HeightMap, Failure> {
        if region.size() == self.file.size() {
            return self.read();
        }
        let map = with_progress("reading", |progress| self.file.read(region, progress))?;
        self.report();
        Ok(map)
    }
}
