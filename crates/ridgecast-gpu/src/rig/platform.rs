//! What wgpu and CUDA each supply: memory, compiled kernels and launches.

use super::job::Job;
use super::source::Kernel;
use crate::heap::{QUAD_BYTES, Upload};
use crate::shader::Contents;
use ridgecast::Error;
use std::any::Any;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub(super) trait Platform: Send + Sync {
    fn name(&self) -> &str;

    fn is_software(&self) -> bool;

    /// The most quads of geometry, and of any other buffer.
    fn most_quads(&self) -> [usize; 2];

    /// The most invocations of one launch.
    fn most_threads(&self) -> usize;

    fn allocate(&self, quads: usize) -> Result<Box<dyn Memory>, Error>;

    /// The kernels for a heap that holds these kinds of geometry. They are compiled once.
    fn program(&self, contents: Contents, heap: &dyn Memory) -> Result<Arc<dyn Program>, Error>;

    /// Refuses an array of the caller's that is not in this device's memory.
    fn check_address(&self, name: &str, address: u64) -> Result<(), Error>;

    /// Whether launches on this stream are being recorded in a graph.
    fn is_capturing(&self, stream: usize) -> Result<bool, Error>;
}

/// Uploads, copies and reads come after all earlier launches, and before all later ones.
pub(super) trait Memory: Any + Send + Sync + Upload {
    /// What a kernel adds to an offset in it, to find an array there.
    fn address(&self) -> u64;

    fn read(&self, quads: Range<usize>, read: &mut dyn FnMut(&[u8])) -> Result<(), Error>;

    fn copy_from(
        &self,
        target: usize,
        older: &dyn Memory,
        quads: Range<usize>,
    ) -> Result<(), Error>;
}

pub(super) trait Program: Send + Sync {
    /// The memories are the heap, the rig's own, and the one through which the host's arrays pass.
    fn launch(
        &self,
        kernel: Kernel,
        job: &Job,
        memories: [&dyn Memory; 3],
        threads: u32,
        stream: usize,
    ) -> Result<(), Error>;
}

/// A platform only ever meets its own memory.
pub(super) fn downcast<T: Memory>(memory: &dyn Memory) -> &T {
    (memory as &dyn Any).downcast_ref().expect("memory stays on the platform that allocated it")
}

/// The counts of [`DeviceUsage`](ridgecast::DeviceUsage).
#[derive(Default)]
pub(super) struct Meter {
    pub bytes: AtomicU64,
    pub uploaded_bytes: AtomicU64,
    pub rays: AtomicU64,
}

/// Memory that is counted.
pub(super) struct Buffer {
    pub memory: Box<dyn Memory>,
    pub quads: usize,
    meter: Arc<Meter>,
}

impl Buffer {
    pub fn new(platform: &dyn Platform, quads: usize, meter: &Arc<Meter>) -> Result<Self, Error> {
        let quads = quads.max(1);
        let memory = platform.allocate(quads)?;
        meter.bytes.fetch_add((quads * QUAD_BYTES) as u64, Relaxed);
        Ok(Self { memory, quads, meter: meter.clone() })
    }
}

impl Upload for Buffer {
    fn upload(&self, pieces: &[(usize, &[u32])]) -> Result<(), Error> {
        debug_assert!(pieces.iter().all(|(word, words)| word + words.len() <= 4 * self.quads));
        let bytes: usize = pieces.iter().map(|(_, words)| size_of_val(*words)).sum();
        self.meter.uploaded_bytes.fetch_add(bytes as u64, Relaxed);
        if bytes == 0 { Ok(()) } else { self.memory.upload(pieces) }
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        self.meter.bytes.fetch_sub((self.quads * QUAD_BYTES) as u64, Relaxed);
    }
}
