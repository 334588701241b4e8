//! Downloads as they arrive: ZIP archives of tiles, and single files in gzip.

use super::{Format, hgt};
use crate::error::{Fault, quoted};
use crate::links;
use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use tempfile::TempDir;

/// An archive may unpack to this, or to `MOST_GROWTH` times its size if that is more.
const ALWAYS_UNPACKED: u64 = 1 << 27;
const MOST_GROWTH: u64 = 64;
const MOST_MEMBERS: usize = 1 << 12;
const SIDECARS: [&str; 9] = ["prj", "tfw", "tifw", "pgw", "pngw", "wld", "json", "xml", "msk"];

/// The height maps of an archive, in a temporary folder. No name in the archive decides where a file goes.
pub(super) struct Unpacked {
    folder: TempDir,
    room: u64,
    /// Each file's path, and its name in the archive.
    pub maps: Vec<(PathBuf, String)>,
}

pub(super) fn is_archive(path: &Path) -> bool {
    matches!(links::extension(path).as_str(), "zip" | "gz")
}

impl Unpacked {
    pub fn new(path: &Path) -> Result<Self, Fault> {
        let file = File::open(path)?;
        let room = ALWAYS_UNPACKED.max(file.metadata()?.len().saturating_mul(MOST_GROWTH));
        let mut unpacked = Self { folder: tempfile::tempdir()?, room, maps: Vec::new() };
        if links::extension(path) == "gz" {
            let name = path.file_stem().unwrap_or_default().to_string_lossy();
            unpacked.add(&name, 0, &mut flate2::read::MultiGzDecoder::new(file))?;
        } else {
            unpacked.add_zip(file)?;
        }
        match unpacked.maps.is_empty() {
            true => Err(Fault::new(
                "the archive holds no height map, such as a .hgt, .tif or .asc file",
            )),
            false => Ok(unpacked),
        }
    }

    fn add_zip(&mut self, file: File) -> Result<(), Fault> {
        let damaged = |error| Fault::damaged("archive", error);
        let mut archive = zip::ZipArchive::new(BufReader::new(file)).map_err(damaged)?;
        let mut members = Vec::new();
        for index in 0..archive.len() {
            let member = archive.by_index_raw(index).map_err(damaged)?;
            let name = String::from_utf8_lossy(member.name_raw()).replace('\\', "/");
            let format = Format::of(Path::new(&name)).ok();
            let is_wanted =
                format.is_some() || SIDECARS.contains(&links::extension(Path::new(&name)).as_str());
            if is_wanted
                && member.is_file()
                && !name.rsplit('/').next().is_some_and(|last| last.starts_with('.'))
            {
                members.push((name, format, index, member.size()));
            }
        }
        // Beside a survey's files, an image is a preview.
        let has_survey =
            members.iter().any(|(_, format, ..)| format.is_some_and(Format::is_of_surveys));
        members.retain(|(_, format, ..)| !has_survey || format.is_none_or(Format::is_of_surveys));
        if members.iter().fold(0, |sum: u64, member| sum.saturating_add(member.3)) > self.room {
            return Err(self.too_large());
        } else if members.len() > MOST_MEMBERS {
            return Err(Fault::new(format!(
                "the archive has more than {MOST_MEMBERS} files, which is the limit; unpack it yourself"
            )));
        }
        members.sort_by(|one, other| one.0.cmp(&other.0));
        let mut folders = HashMap::new();
        for (name, _, index, _) in members {
            let next = folders.len();
            let folder = *folders
                .entry(name.rsplit_once('/').unwrap_or_default().0.to_owned())
                .or_insert(next);
            let mut member = archive.by_index(index).map_err(|error| {
                Fault::new(format!(
                    "{} cannot be unpacked ({error}); unpack the archive yourself",
                    quoted(&name)
                ))
            })?;
            self.add(&name, folder, &mut member)?;
        }
        Ok(())
    }

    fn add(&mut self, name: &str, folder: usize, contents: &mut dyn Read) -> Result<(), Fault> {
        let is_safe = |each: char| each.is_alphanumeric() || "._- ()".contains(each);
        let last = name.rsplit('/').next().unwrap_or(name).replace(|each| !is_safe(each), "_");
        let path = self.folder.path().join(format!("{folder}-{last}"));
        let is_hgt = links::extension(&path) == "hgt";
        let room = if is_hgt { self.room.min(hgt::LONGEST) } else { self.room };
        let mut out = io::BufWriter::with_capacity(1 << 18, File::create_new(&path)?);
        let copied = io::copy(&mut contents.take(room + 1), &mut out)
            .and_then(|bytes| io::Write::flush(&mut out).map(|()| bytes));
        match copied.map_err(|error| Fault::damaged("archive", error).within(quoted(name)))? {
            bytes if bytes <= room => self.room -= bytes,
            _ if is_hgt => {
                return Err(Fault::new(format!(
                    "{} unpacks to more than any SRTM tile",
                    quoted(name)
                )));
            }
            _ => return Err(self.too_large()),
        }
        if Format::of(&path).is_ok() {
            self.maps.push((path, name.replace(char::is_control, " ")));
        }
        Ok(())
    }

    fn too_large(&self) -> Fault {
        Fault::new(format!(
            "the archive unpacks to more than {} MiB and {MOST_GROWTH} times its size, which is the limit; unpack it yourself",
            ALWAYS_UNPACKED >> 20
        ))
    }
}
