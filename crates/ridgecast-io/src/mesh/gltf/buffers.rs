//! Where a glTF's bytes are: in its own binary chunk, in its text, or in files of its folder.

use super::document::Buffer;
use super::{BINARY_CHUNK, JSON_CHUNK, MAGIC};
use crate::error::{Fault, quoted};
use crate::text::decode;
use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Component, Path, PathBuf};

pub(super) enum Bytes {
    /// Opened anew for each use, since a document may name more files than can be open.
    InFile(PathBuf, u64),
    InMemory(Vec<u8>),
}

impl Bytes {
    pub fn reader(&self, range: Range<u64>) -> Result<Box<dyn Read + '_>, Fault> {
        Ok(match self {
            Self::InMemory(bytes) => Box::new(&bytes[range.start as usize..range.end as usize]),
            Self::InFile(path, start) => {
                let mut file = File::open(path)?;
                file.seek(SeekFrom::Start(start + range.start))?;
                Box::new(file)
            }
        })
    }
}

/// The JSON of a file in either form, and where its binary chunk lies.
pub(super) fn open(path: &Path) -> Result<(String, Option<Range<u64>>), Fault> {
    let file = File::open(path)?;
    let (file_bytes, mut reader, mut bytes) =
        (file.metadata()?.len(), BufReader::new(file), Vec::new());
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

/// `own_chunk` is the binary chunk of the GLB at `path`.
pub(super) fn locate(
    buffer: &Buffer,
    path: &Path,
    own_chunk: Option<Range<u64>>,
) -> Result<Bytes, Fault> {
    let (bytes, length) = match (buffer.uri.as_deref(), own_chunk) {
        (None, Some(chunk)) => {
            (Bytes::InFile(path.to_owned(), chunk.start), chunk.end - chunk.start)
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
            let file = within_folder(uri, path)?;
            let length = file.metadata()?.len();
            (Bytes::InFile(file, 0), length)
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

/// Neither `..` nor a link may lead out of the document's folder.
fn within_folder(uri: &str, document: &Path) -> Result<PathBuf, Fault> {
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
    let folder = document.parent().unwrap_or(Path::new("")).join(".").canonicalize()?;
    let file =
        folder.join(name).canonicalize().map_err(|error| Fault::from(error).within(quoted(uri)))?;
    match (file.starts_with(&folder), file.is_file()) {
        (true, true) => Ok(file),
        (true, false) => Err(Fault::new(format!("{} is not a file", quoted(uri)))),
        (false, _) => Err(outside()),
    }
}
