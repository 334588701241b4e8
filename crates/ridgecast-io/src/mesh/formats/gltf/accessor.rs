//! glTF accessors: streams their numbers from the buffers, with sparse substitutions applied.

use super::buffers::{self, Bytes};
use super::document::{Accessor, Document, Sparse, item, unsupported};
use crate::error::{Fault, quoted};
use crate::source::Files;
use std::cell::OnceCell;
use std::ops::Range;
use std::path::Path;

const ITEMS_PER_BATCH: u64 = 1 << 13;

/// The most items in an accessor without a buffer view. Those are zeros, so a tiny file could claim
/// any number.
const MOST_ZEROS: u64 = 1 << 20;

pub(super) struct Accessors<'a> {
    document: &'a Document,
    files: &'a Files<'a>,
    path: &'a Path,
    own_chunk: Option<Range<u64>>,
    /// Each buffer is located on first use, so those that only images or animations use need not
    /// exist.
    buffers: Vec<OnceCell<Bytes<'a>>>,
}

/// A strided sequence of items in a buffer view, already checked to lie within it.
struct Run<'a> {
    bytes: &'a Bytes<'a>,
    start: u64,
    stride: u64,
    count: u64,
    component: u32,
    is_normalized: bool,
}

impl<'a> Accessors<'a> {
    pub fn new(
        document: &'a Document,
        files: &'a Files<'a>,
        path: &'a Path,
        own_chunk: Option<Range<u64>>,
    ) -> Self {
        Self {
            document,
            files,
            path,
            own_chunk,
            buffers: document.buffers.iter().map(|_| OnceCell::new()).collect(),
        }
    }

    /// The number of items in an accessor, after checking that each has `N` numbers and that its
    /// data exists.
    pub fn count<const N: usize>(&self, index: usize) -> Result<u64, Fault> {
        let accessor = item(&self.document.accessors, "accessor", index)?;
        self.dense::<N>(accessor)
            .map(|_| accessor.count)
            .map_err(|fault| fault.within(format!("accessor {index}")))
    }

    pub fn for_each<const N: usize>(
        &self,
        index: usize,
        mut take: impl FnMut([f64; N]) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let accessor = item(&self.document.accessors, "accessor", index)?;
        let mut read = || {
            let changes = accessor
                .sparse
                .as_ref()
                .map(|sparse| self.changes::<N>(accessor, sparse))
                .transpose()?;
            let (mut changes, mut number) =
                (changes.unwrap_or_default().into_iter().peekable(), -1.0);
            let mut take = |value| {
                number += 1.0;
                take(
                    changes
                        .next_if(|&(changed, _)| changed == number)
                        .map_or(value, |(_, value)| value),
                )
            };
            match self.dense::<N>(accessor)? {
                Some(run) => run.for_each(take)?,
                None => (0..accessor.count).try_for_each(|_| take([0.0; N]))?,
            }
            changes.next().map_or(Ok(()), |_| {
                Err(Fault::new("its sparse indices do not rise within its count"))
            })
        };
        read().map_err(|fault| fault.within(format!("accessor {index}")))
    }

    pub fn append<const N: usize>(
        &self,
        index: usize,
        items: &mut Vec<[f64; N]>,
    ) -> Result<(), Fault> {
        self.for_each(index, pushing_onto(items))
    }

    pub fn collect<const N: usize>(&self, index: usize) -> Result<Vec<[f64; N]>, Fault> {
        let mut items = Vec::new();
        self.append(index, &mut items).map(|()| items)
    }

    /// The accessor's items before any sparse substitution, or `None` if they are all zeros.
    fn dense<const N: usize>(&self, accessor: &Accessor) -> Result<Option<Run<'_>>, Fault> {
        let shape = if N == 1 { "SCALAR".to_owned() } else { format!("VEC{N}") };
        if accessor.shape != shape {
            return Err(Fault::new(format!(
                "its type is {}, where {shape} is needed",
                quoted(&accessor.shape)
            )));
        }
        let Some(view) = accessor.buffer_view else {
            let compression =
                self.document.extensions_used.iter().find(|name| name.contains("draco"));
            return match (&accessor.sparse, compression) {
                (None, Some(name)) => Err(unsupported(name)),
                _ if accessor.count > MOST_ZEROS => Err(Fault::new(format!(
                    "it promises {} items, and has no data",
                    accessor.count
                ))),
                _ => Ok(None),
            };
        };
        let run =
            self.run::<N>(view, accessor.byte_offset, accessor.count, accessor.component_type)?;
        Ok(Some(Run { is_normalized: accessor.normalized, ..run }))
    }

    /// The sparse substitutions: the index of each replaced item, with its new value.
    fn changes<const N: usize>(
        &self,
        accessor: &Accessor,
        sparse: &Sparse,
    ) -> Result<Vec<(f64, [f64; N])>, Fault> {
        let (Sparse { count, indices, values }, mut numbers, mut changes) =
            (sparse, Vec::new(), Vec::new());
        let indices = self.run::<1>(
            indices.buffer_view,
            indices.byte_offset,
            *count,
            indices.component_type.unwrap_or(0),
        )?;
        let values =
            self.run::<N>(values.buffer_view, values.byte_offset, *count, accessor.component_type)?;
        indices.for_each::<1>(pushing_onto(&mut numbers))?;
        Run { is_normalized: accessor.normalized, ..values }
            .for_each(pushing_onto(&mut changes))?;
        Ok(numbers.into_flattened().into_iter().zip(changes).collect())
    }

    fn run<const N: usize>(
        &self,
        view_index: usize,
        offset: u64,
        count: u64,
        component: u32,
    ) -> Result<Run<'_>, Fault> {
        let view = item(&self.document.buffer_views, "buffer view", view_index)?;
        let buffer = item(&self.document.buffers, "buffer", view.buffer)?;
        let item_bytes = N as u64 * component_bytes(component)? as u64;
        let stride = view.byte_stride.filter(|&stride| stride > 0).map_or(item_bytes, u64::from);
        let needed = count
            .saturating_sub(1)
            .saturating_mul(stride)
            .saturating_add(item_bytes * count.min(1))
            .saturating_add(offset);
        if stride < item_bytes || needed > view.byte_length {
            return Err(Fault::new(format!(
                "its {count} items do not fit the {} bytes of buffer view {view_index}",
                view.byte_length
            )));
        } else if view.byte_offset.saturating_add(view.byte_length) > buffer.byte_length {
            return Err(Fault::new(format!(
                "buffer view {view_index} runs past the {} bytes of its buffer",
                buffer.byte_length
            )));
        }
        let bytes = match self.buffers[view.buffer].get() {
            Some(bytes) => bytes,
            None => {
                let found = buffers::locate(
                    buffer,
                    self.files,
                    self.path,
                    self.own_chunk.clone().filter(|_| view.buffer == 0),
                );
                let found =
                    found.map_err(|fault| fault.within(format!("buffer {}", view.buffer)))?;
                self.buffers[view.buffer].get_or_init(|| found)
            }
        };
        Ok(Run {
            bytes,
            start: view.byte_offset + offset,
            stride,
            count,
            component,
            is_normalized: false,
        })
    }
}

fn pushing_onto<T>(items: &mut Vec<T>) -> impl FnMut(T) -> Result<(), Fault> {
    |item| {
        items.push(item);
        Ok(())
    }
}

fn component_bytes(component: u32) -> Result<usize, Fault> {
    match component {
        5120 | 5121 => Ok(1),
        5122 | 5123 => Ok(2),
        5125 | 5126 => Ok(4),
        _ => Err(Fault::new(format!("{component} is not a component type"))),
    }
}

impl Run<'_> {
    fn for_each<const N: usize>(
        &self,
        take: impl FnMut([f64; N]) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let whole =
            |value: f64, top: f64| if self.is_normalized { (value / top).max(-1.0) } else { value };
        match self.component {
            5120 => self.decode(|bytes| whole(i8::from_le_bytes(bytes).into(), 127.0), take),
            5121 => self.decode(|[byte]| whole(byte.into(), 255.0), take),
            5122 => self.decode(|bytes| whole(i16::from_le_bytes(bytes).into(), 32767.0), take),
            5123 => self.decode(|bytes| whole(u16::from_le_bytes(bytes).into(), 65535.0), take),
            5125 => self.decode(|bytes| u32::from_le_bytes(bytes).into(), take),
            _ => self.decode(|bytes| f32::from_le_bytes(bytes).into(), take),
        }
    }

    fn decode<const N: usize, const BYTES: usize>(
        &self,
        number: impl Fn([u8; BYTES]) -> f64,
        mut take: impl FnMut([f64; N]) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        debug_assert!(self.stride >= (N * BYTES) as u64);
        // The last item need not have the padding of its stride.
        let mut unread =
            (self.count * self.stride).saturating_sub(self.stride - (N * BYTES) as u64);
        let mut reader = self.bytes.reader(self.start..self.start + unread)?;
        let mut batch = vec![0; unread.min(ITEMS_PER_BATCH * self.stride) as usize];
        while unread > 0 {
            batch.truncate(unread.min(batch.len() as u64) as usize);
            reader.read_exact(&mut batch)?;
            unread -= batch.len() as u64;
            for item in batch.chunks(self.stride as usize) {
                take(std::array::from_fn(|index| number(item.as_chunks().0[index])))?;
            }
        }
        Ok(())
    }
}
