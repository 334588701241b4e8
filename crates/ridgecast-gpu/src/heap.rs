//! Device memory as one run of quads, spread over several buffers.

use crate::context::Context;
use ridgecast::Error;
use ridgecast::internals::backend::device_error;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use wgpu::BufferUsages;

/// Sixteen bytes, which a shader loads at once. Addresses count these.
pub(crate) type Quad = [u32; 4];

pub(crate) const QUAD_BYTES: usize = size_of::<Quad>();

/// Bounds the staging memory of an upload.
const BYTES_PER_WRITE: usize = 16 << 20;

/// Device memory that takes words. Each piece goes to a word, of which a quad has four.
pub(crate) trait Upload {
    fn upload(&self, pieces: &[(usize, &[u32])]) -> Result<(), Error>;
}

impl Upload for Heap {
    fn upload(&self, pieces: &[(usize, &[u32])]) -> Result<(), Error> {
        self.write(pieces.iter().copied())
    }
}

/// Sends those of `quads` that differ from `older`, which is what stands at `address` now.
pub(crate) fn upload_changes(
    memory: &dyn Upload,
    address: usize,
    older: &[Quad],
    quads: &[Quad],
) -> Result<(), Error> {
    /// A write costs about as much as sending this many quads that have not changed.
    const LONGEST_GAP: usize = 32;
    let mut runs: Vec<std::ops::Range<usize>> = Vec::new();
    for index in (0..quads.len()).filter(|&index| older.get(index) != Some(&quads[index])) {
        match runs.last_mut() {
            Some(run) if index <= run.end + LONGEST_GAP => run.end = index + 1,
            _ => runs.push(index..index + 1),
        }
    }
    let pieces = runs.into_iter().map(|run| (4 * (address + run.start), quads[run].as_flattened()));
    memory.upload(&pieces.collect::<Vec<_>>())
}

pub(crate) struct Heap {
    context: Arc<Context>,
    pub pages: Vec<wgpu::Buffer>,
    pub binding: wgpu::BindGroup,
    capacity: usize,
    used: usize,
    uploaded_bytes: Arc<AtomicU64>,
}

impl Heap {
    pub fn check_room(context: &Context, quads: usize) -> Result<(), Error> {
        let most = context.most_pages << context.page_bits;
        match quads <= most {
            true => Ok(()),
            false => Err(device_error(format!(
                "the geometry needs {} bytes, and the GPU {} can bind {}; use a smaller part of it, or the CPU",
                quads * QUAD_BYTES,
                context.name,
                most * QUAD_BYTES
            ))),
        }
    }

    /// With room for `spare` more quads, if the device has that.
    pub fn new(
        context: &Arc<Context>,
        quads: usize,
        spare: usize,
        uploaded_bytes: &Arc<AtomicU64>,
    ) -> Result<Self, Error> {
        Self::check_room(context, quads)?;
        let (capacity, page) =
            ((quads + spare).min(context.most_pages << context.page_bits), 1 << context.page_bits);
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_DST | BufferUsages::COPY_SRC;
        let page_at = |first: usize| {
            context.buffer(((capacity - first).min(page) * QUAD_BYTES) as u64, usage)
        };
        let pages: Vec<_> =
            context.guarded(|| Ok((0..capacity).step_by(page).map(page_at).collect()))?;
        let binding =
            context.guarded(|| Ok(context.bind(&context.heap_layout(pages.len()), &pages)))?;
        Ok(Self {
            context: context.clone(),
            pages,
            binding,
            capacity,
            used: 0,
            uploaded_bytes: uploaded_bytes.clone(),
        })
    }

    pub fn bytes(&self) -> u64 {
        (self.capacity * QUAD_BYTES) as u64
    }

    pub fn room(&self) -> usize {
        self.capacity - self.used
    }

    /// Space is never freed: a full heap is replaced.
    pub fn take(&mut self, quads: usize) -> usize {
        self.used += quads;
        self.used - quads
    }

    /// The buffer that holds a byte, its offset there, and the bytes from there to the page's end.
    fn locate(&self, byte: usize) -> (&wgpu::Buffer, u64, usize) {
        let page = QUAD_BYTES << self.context.page_bits;
        (&self.pages[byte / page], (byte % page) as u64, page - byte % page)
    }

    fn write<'a>(&self, pieces: impl IntoIterator<Item = (usize, &'a [u32])>) -> Result<(), Error> {
        self.context.guarded(|| {
            let mut staged = 0;
            for (word, words) in pieces {
                let (mut byte, mut rest) = (4 * word, bytemuck::cast_slice::<_, u8>(words));
                self.uploaded_bytes.fetch_add(rest.len() as u64, Relaxed);
                while !rest.is_empty() {
                    let (buffer, offset, room) = self.locate(byte);
                    let (now, later) = rest.split_at(rest.len().min(room).min(BYTES_PER_WRITE));
                    self.context.queue.write_buffer(buffer, offset, now);
                    // However short a write is, it takes a staging buffer of its own.
                    (byte, rest, staged) = (byte + now.len(), later, staged + now.len().max(4096));
                    if staged >= BYTES_PER_WRITE {
                        self.context.wait(self.context.submit(|_| {}))?;
                        staged = 0;
                    }
                }
            }
            Ok(())
        })
    }

    /// Gives the new address of quads that it copies on the device.
    pub fn adopt(&mut self, older: &Self, address: usize, quads: usize) -> Result<usize, Error> {
        let target = self.take(quads);
        self.copy_from(target, older, address, quads).map(|()| target)
    }

    pub fn copy_from(
        &self,
        target: usize,
        older: &Self,
        address: usize,
        quads: usize,
    ) -> Result<(), Error> {
        let copy = |encoder: &mut wgpu::CommandEncoder| {
            let mut done = 0;
            while done < quads * QUAD_BYTES {
                let (from, from_offset, from_room) = older.locate(address * QUAD_BYTES + done);
                let (to, to_offset, to_room) = self.locate(target * QUAD_BYTES + done);
                let bytes = (quads * QUAD_BYTES - done).min(from_room).min(to_room);
                encoder.copy_buffer_to_buffer(from, from_offset, to, to_offset, bytes as u64);
                done += bytes;
            }
        };
        self.context.guarded(|| Ok(self.context.submit(copy))).map(drop)
    }
}
