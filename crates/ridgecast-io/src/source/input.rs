//! Positioned reads: independent cursors into one seekable stream, which threads can share.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

/// An open file or stream, or a range of one. Each clone has a position of its own.
///
/// Every format's reader takes this one type, so it is compiled once for all kinds of stream.
#[derive(Clone)]
pub(crate) struct Input<'a> {
    stream: Arc<dyn ReadAt + 'a>,
    /// The bytes of `stream` that may be read. A whole file is read until it ends, whatever its `length`.
    window: Range<u64>,
    length: u64,
    /// Counted from the start of `window`.
    position: u64,
}

trait ReadAt: Send + Sync {
    fn read_at(&self, offset: u64, out: &mut [u8]) -> io::Result<usize>;
}

/// A stream that remembers its position. Reading it in order then never seeks, so text can come from a pipe.
struct Tracked<R> {
    reader: R,
    /// `None` after a failure, which may have left the reader anywhere.
    position: Option<u64>,
}

/// The lock is held only while bytes are copied, so threads decompress in parallel.
impl<R: Read + Seek + Send> ReadAt for Mutex<Tracked<R>> {
    fn read_at(&self, offset: u64, out: &mut [u8]) -> io::Result<usize> {
        let mut stream = self.lock().unwrap_or_else(PoisonError::into_inner);
        if stream.position.take() != Some(offset) {
            stream.reader.seek(SeekFrom::Start(offset))?;
        }
        let count = stream.reader.read(out)?;
        stream.position = Some(offset + count as u64);
        Ok(count)
    }
}

impl<'a> Input<'a> {
    /// `file` must be newly opened, so that it is at its start.
    pub fn of_file(file: File) -> io::Result<Self> {
        let length = file.metadata()?.len();
        Ok(Self::new(Tracked { reader: file, position: Some(0) }, length))
    }

    pub fn of_stream(mut reader: impl Read + Seek + Send + 'a) -> io::Result<Self> {
        let length = reader.seek(SeekFrom::End(0))?;
        Ok(Self::new(Tracked { reader, position: Some(length) }, length))
    }

    fn new(stream: Tracked<impl Read + Seek + Send + 'a>, length: u64) -> Self {
        Self { stream: Arc::new(Mutex::new(stream)), window: 0..u64::MAX, length, position: 0 }
    }

    /// The size in bytes. It is 0 for a pipe.
    pub fn length(&self) -> u64 {
        self.length
    }

    /// A range of the bytes, as an input of its own.
    pub fn part(&self, range: Range<u64>) -> Self {
        debug_assert!(range.start <= range.end && range.end <= self.length);
        Self {
            stream: self.stream.clone(),
            window: self.window.start + range.start..self.window.start + range.end,
            length: range.end - range.start,
            position: 0,
        }
    }

    /// Appends the unread bytes to `bytes`, which grows only once, and returns it.
    pub fn read_rest(&mut self, mut bytes: Vec<u8>) -> io::Result<Vec<u8>> {
        let unread = self.length.saturating_sub(self.position);
        bytes.try_reserve_exact(unread.try_into().unwrap_or(usize::MAX))?;
        self.read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

impl Read for Input<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let offset = self.window.start.saturating_add(self.position);
        let count = match self.window.end.saturating_sub(offset).min(out.len() as u64) as usize {
            0 => 0,
            wanted => self.stream.read_at(offset, &mut out[..wanted])?,
        };
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for Input<'_> {
    fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        let position = match target {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::End(step) => self.length.checked_add_signed(step),
            SeekFrom::Current(step) => self.position.checked_add_signed(step),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
