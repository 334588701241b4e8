//! glTF buffers: the binary chunk of a GLB, base64 data in the JSON, or files in the document's
//! folder.

use super::document::Buffer;
use crate::error::{Fault, quoted};
use crate::links;
use crate::source::{Files, Input};
use crate::text::decode;
use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Component, Path, PathBuf};

pub(super) const MAGIC: &[u8; 4] = b"glTF";
pub(super) const JSON_CHUNK: &[u8; 4] = b"JSON";
pub(super) const BINARY_CHUNK: &[u8; 4] = b"BIN\0";

pub(super) enum Bytes<'a> {
    /// A file, and the offset at which the buffer starts. The file is opened anew for each use, because a
    /// document may name more files than can be open at once.
    InFile(&'a Files<'a>, PathBuf, u64),
    InMemory(Vec<u8>),
}

impl Bytes<'_> {
    pub fn reader(&self, range: Range<u64>) -> Result<Box<dyn Read + '_>, Fault> {
        Ok(match self {
            Self::InMemory(bytes) => Box::new(&bytes[range.start as usize..range.end as usize]),
            Self::InFile(files, path, start) => {
                let mut file = files.open(path)?;
                file.seek(SeekFrom::Start(start + range.start))?;
                Box::new(file)
            }
        })
    }
}

/// Reads the JSON of a `.gltf` or a `.glb`. Also returns the range of the binary chunk, if there is one.
pub(super) fn open(file: Input<'_>) -> Result<(String, Option<Range<u64>>), Fault> {
    let (file_bytes, mut reader, mut bytes) = (file.length(), BufReader::new(file), Vec::new());
    reader.by_ref().take(20).read_to_end(&mut bytes)?;
    if !bytes.starts_with(MAGIC) {
        reader.read_to_end(&mut bytes)?;
        return Ok((decode(bytes)?, None));
    }
    let number = |bytes: [u8; 4]| u64::from(u32::from_le_bytes(bytes));
    let &[_, version, whole, json_bytes, kind] = bytes.as_chunks().0 else {
        return Err(Fault::cut_short(format!("its {file_bytes} bytes are less than a header")));
    };
    let (promised, json_end) =
        (number(whole).max(20 + number(json_bytes)), 20 + number(json_bytes));
    if number(version) != 2 || kind != *JSON_CHUNK {
        return Err(Fault::new(format!(
            "this is a GLB of version {}, or a damaged one; export it as glTF 2.0",
            number(version)
        )));
    } else if promised > file_bytes {
        return Err(Fault::cut_short(format!(
            "it promises {promised} bytes, and has {file_bytes}"
        )));
    }
    bytes.clear();
    reader.by_ref().take(number(json_bytes)).read_to_end(&mut bytes)?;
    let mut next = [[0; 4]; 2];
    let has_binary = reader.read_exact(next.as_flattened_mut()).is_ok() && next[1] == *BINARY_CHUNK;
    let binary = has_binary.then(|| json_end + 8..(json_end + 8 + number(next[0])).min(file_bytes));
    Ok((String::from_utf8_lossy(&bytes).trim_matches(['\0', '\u{feff}']).to_owned(), binary))
}

/// Finds a buffer's bytes, and checks their length. `own_chunk` is the binary chunk of the GLB at
/// `path`.
pub(super) fn locate<'a>(
    buffer: &Buffer,
    files: &'a Files<'a>,
    path: &Path,
    own_chunk: Option<Range<u64>>,
) -> Result<Bytes<'a>, Fault> {
    let (bytes, length) = match (buffer.uri.as_deref(), own_chunk) {
        (None, Some(chunk)) => {
            (Bytes::InFile(files, path.to_owned(), chunk.start), chunk.end - chunk.start)
        }
        (None, None) => return Err(Fault::new("it has neither a uri nor a binary chunk")),
        (Some(uri), _) if uri.starts_with("data:") => {
            let (_, encoded) = uri
                .split_once(";base64,")
                .ok_or_else(|| Fault::new("its data is not in base64"))?;
            let bytes = STANDARD_NO_PAD.decode(encoded.trim_end_matches('='))?;
            let length = bytes.len() as u64;
            (Bytes::InMemory(bytes), length)
        }
        (Some(uri), _) => {
            let file = within_folder(files, uri, path)?;
            let length = files.open(&file)?.length();
            (Bytes::InFile(files, file, 0), length)
        }
    };
    match length < buffer.byte_length {
        true => Err(Fault::cut_short(format!(
            "it promises {} bytes, and has {length}",
            buffer.byte_length
        ))),
        false => Ok(bytes),
    }
}

/// Resolves a buffer's URI to a file. Neither `..` nor a symbolic link may lead out of the
/// document's folder.
fn within_folder(files: &Files<'_>, uri: &str, document: &Path) -> Result<PathBuf, Fault> {
    let outside = || {
        Fault::new(format!(
            "{} lies outside the file's folder, which is all that is read; move it there",
            quoted(uri)
        ))
    };
    let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
    let depth = Path::new(&name).components().try_fold(0usize, |depth, part| match part {
        Component::Normal(_) => Some(depth + 1),
        Component::CurDir => Some(depth),
        Component::ParentDir => depth.checked_sub(1),
        _ => None,
    });
    if depth.is_none() || name.split('/').next().is_some_and(|first| first.contains(':')) {
        return Err(outside());
    }
    let folder = files.canonical(&links::folder_of(document).join("."))?;
    let file = files
        .canonical(&folder.join(name))
        .map_err(|error| Fault::from(error).within(quoted(uri)))?;
    match (file.starts_with(&folder), files.is_file(&file)) {
        (true, true) => Ok(file),
        (true, false) => Err(Fault::new(format!("{} is not a file", quoted(uri)))),
        (false, _) => Err(outside()),
    }
}
