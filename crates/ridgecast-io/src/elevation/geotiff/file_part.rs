//! A range of a file that several readers share.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

pub(super) struct FilePart<'a> {
    file: &'a Mutex<File>,
    unread: Range<u64>,
}

impl<'a> FilePart<'a> {
    pub fn new(file: &'a Mutex<File>, unread: Range<u64>) -> Self {
        Self { file, unread }
    }
}

impl Read for FilePart<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(self.unread.start))?;
        let count = (&*file).take(self.unread.end - self.unread.start).read(out)?;
        self.unread.start += count as u64;
        Ok(count)
    }
}
