//! The real shaders against the CPU, whose own tests hold it to the oracles. A missing adapter fails them.

mod answers;
mod common;
mod jobs;
mod limits;
mod rigs;
mod updates;
