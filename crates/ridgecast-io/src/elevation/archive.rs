//! ZIP and tar archives of tiles, and single maps in gzip, as download sites supply them.

use super::Format;
use super::quality_layers::{is_height_layer, is_quality_layer};
use crate::error::{Fault, quoted};
use crate::links;
use crate::source::{Files, Input};
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use tempfile::SpooledTempFile;

/// The limit against ZIP bombs: an archive may unpack to this many bytes, or to `MOST_GROWTH` times
/// its own size if that is more.
const ALWAYS_UNPACKED: u64 = 1 << 27;
const MOST_GROWTH: u64 = 64;
const MOST_MEMBERS: usize = 1 << 12;
const SIDECARS: [&str; 9] = ["prj", "tfw", "tifw", "pgw", "pngw", "wld", "json", "xml", "msk"];
/// The bytes of the largest SRTM tile.
const LONGEST_HGT: u64 = 2 * 3601 * 3601;

/// Unpacks the height maps of an archive and their side files. Returns those, and the names of the maps.
pub(super) fn unpack(
    files: &Files<'_>,
    path: &Path,
) -> Result<(Files<'static>, Vec<PathBuf>), Fault> {
    let file = files.open(path)?;
    // A caller who supplies streams may have no disk, as in a browser.
    let most_in_memory = if files.is_disk() { 0 } else { ALWAYS_UNPACKED as usize };
    let mut unpacker = Unpacker {
        store: SpooledTempFile::new(most_in_memory),
        room: ALWAYS_UNPACKED.max(file.length().saturating_mul(MOST_GROWTH)),
        members: Vec::new(),
    };
    let inner = path.file_stem().unwrap_or_default().to_string_lossy();
    let gunzip = flate2::read::MultiGzDecoder::new;
    match (links::extension(path).as_str(), links::extension(Path::new(&*inner)).as_str()) {
        ("tar", _) => unpacker.add_tar(&mut BufReader::new(file))?,
        ("tgz", _) | ("gz", "tar") => unpacker.add_tar(&mut gunzip(file))?,
        ("gz", _) => unpacker.add(&inner, &mut gunzip(file))?,
        _ => unpacker.add_zip(file)?,
    }
    let store = Input::of_stream(unpacker.store)?;
    let (mut unpacked, mut maps) = (Files::new(), Vec::new());
    for (name, bytes) in unpacker.members {
        unpacked.insert(&name, store.part(bytes)).map_err(|fault| fault.within(name.display()))?;
        if Format::of(&name).is_ok() {
            maps.push(name);
        }
    }
    match maps.is_empty() {
        true => {
            Err(Fault::new("the archive holds no height map, such as a .hgt, .tif or .asc file"))
        }
        false => Ok((unpacked, maps)),
    }
}

/// Whether a member is a height map or a side file, and is not hidden.
fn is_readable(name: &Path) -> bool {
    (Format::of(name).is_ok() || SIDECARS.contains(&links::extension(name).as_str()))
        && !name.file_name().unwrap_or_default().as_encoded_bytes().starts_with(b".")
}

/// Removes the members that only accompany the heights: quality layers, and images that come with
/// survey data, which are its previews.
fn keep_heights<T>(members: &mut Vec<(PathBuf, T)>) {
    let format = |name: &Path| Format::of(name).ok();
    if members.iter().any(|(name, _)| format(name).is_some_and(Format::is_of_surveys)) {
        members.retain(|(name, _)| format(name).is_none_or(Format::is_of_surveys));
    }
    if members.iter().any(|(name, _)| format(name).is_some() && is_height_layer(name)) {
        members.retain(|(name, _)| !is_quality_layer(name));
    }
    members.sort_by(|one, other| one.0.cmp(&other.0));
}

fn too_many() -> Fault {
    Fault::new(format!(
        "the archive has more than {MOST_MEMBERS} files, which is the limit; unpack it yourself"
    ))
}

/// All members go into one temporary file, so no name in the archive ever becomes a path on the disk.
struct Unpacker {
    store: SpooledTempFile,
    /// How many more bytes may be unpacked.
    room: u64,
    /// Each member's name, and where it lies in `store`.
    members: Vec<(PathBuf, Range<u64>)>,
}

impl Unpacker {
    fn add_zip(&mut self, file: Input<'_>) -> Result<(), Fault> {
        let damaged = |error| Fault::damaged("archive", error);
        let mut archive = zip::ZipArchive::new(BufReader::new(file)).map_err(damaged)?;
        let mut members = Vec::new();
        for index in 0..archive.len() {
            let member = archive.by_index_raw(index).map_err(damaged)?;
            let name = String::from_utf8_lossy(member.name_raw()).replace('\\', "/");
            if member.is_file() && is_readable(Path::new(&name)) {
                members.push((PathBuf::from(name), (index, member.size())));
            }
        }
        keep_heights(&mut members);
        if members.iter().fold(0, |sum: u64, (_, (_, size))| sum.saturating_add(*size)) > self.room
        {
            return Err(self.too_large());
        } else if members.len() > MOST_MEMBERS {
            return Err(too_many());
        }
        for (name, (index, _)) in members {
            let name = name.to_string_lossy();
            let mut member = archive.by_index(index).map_err(|error| {
                Fault::new(format!(
                    "{} cannot be unpacked ({error}); unpack the archive yourself",
                    quoted(&name)
                ))
            })?;
            self.add(&name, &mut member)?;
        }
        Ok(())
    }

    /// A tar archive has no directory, so its members are chosen only after they are unpacked.
    fn add_tar(&mut self, stream: &mut dyn Read) -> Result<(), Fault> {
        // Members that are skipped must count against the limit too.
        let mut archive = tar::Archive::new(stream.take(self.room + 1));
        let mut add_all = || {
            let damaged = |error| Fault::damaged("archive", error);
            for member in archive.entries().map_err(damaged)? {
                let mut member = member.map_err(damaged)?;
                let name = String::from_utf8_lossy(&member.path_bytes()).into_owned();
                if self.members.len() == MOST_MEMBERS {
                    return Err(too_many());
                } else if member.header().entry_type().is_file() && is_readable(Path::new(&name)) {
                    self.add(&name, &mut member)?;
                }
            }
            Ok(())
        };
        let added = add_all();
        // Reading to the end verifies gzip's checksum.
        let mut rest = archive.into_inner();
        let drained = added.and_then(|()| {
            io::copy(&mut rest, &mut io::sink()).map_err(|error| Fault::damaged("archive", error))
        });
        keep_heights(&mut self.members);
        if rest.limit() == 0 { Err(self.too_large()) } else { drained.map(drop) }
    }

    fn add(&mut self, name: &str, contents: &mut dyn Read) -> Result<(), Fault> {
        let path = PathBuf::from(name.replace(char::is_control, " "));
        let is_hgt = links::extension(&path) == "hgt";
        let room = if is_hgt { self.room.min(LONGEST_HGT) } else { self.room };
        let mut out = BufWriter::with_capacity(1 << 18, &mut self.store);
        let copied = io::copy(&mut contents.take(room + 1), &mut out)
            .and_then(|bytes| out.flush().map(|()| bytes));
        drop(out);
        match copied.map_err(|error| Fault::damaged("archive", error).within(quoted(name)))? {
            bytes if bytes <= room => {
                let start = self.members.last().map_or(0, |(_, last)| last.end);
                self.members.push((path, start..start + bytes));
                self.room -= bytes;
                Ok(())
            }
            _ if is_hgt => {
                Err(Fault::new(format!("{} unpacks to more than any SRTM tile", quoted(name))))
            }
            _ => Err(self.too_large()),
        }
    }

    fn too_large(&self) -> Fault {
        Fault::new(format!(
            "the archive unpacks to more than {} MiB and {MOST_GROWTH} times its size, which is the limit; unpack it yourself",
            ALWAYS_UNPACKED >> 20
        ))
    }
}
