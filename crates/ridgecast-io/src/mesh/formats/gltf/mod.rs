//! glTF 2.0, as JSON or in the binary container GLB.

mod accessor;
mod buffers;
mod document;
mod nodes;
mod read;
mod write;

pub(super) use read::read;
pub(crate) use write::check_binary_room;
pub(super) use write::{write_binary, write_text};
