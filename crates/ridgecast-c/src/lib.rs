//! Ridgecast: endless, editable terrain, and exact ray and collision queries on it, on meshes and on scenes.
//!
//! x is east, y is north and z is up, in metres. Angles are degrees. Grids are row-major with the north row first.
//!
//! Errors. A function that can fail returns RIDGECAST_OK or another status, and ridgecast_last_error() then has the
//! message. After a failure, a new handle is NULL and other outputs mean nothing. A pointer may be NULL only where
//! that is stated, or where its count is 0. Text is UTF-8, and ends in a zero byte.
//!
//! Handles. A function that ends in a pointer to a pointer makes a handle, which is yours to free. Freeing NULL does
//! nothing. The library copies what it keeps, so handles and buffers can be freed in any order.
//!
//! Buffers. An output array comes with its `capacity` in elements. If that is too small, nothing is written to it, the
//! status is RIDGECAST_SHORT_BUFFER, and `count`, where there is one, says how many are needed. An output array must
//! not overlap another argument.
//!
//! Structs. One that starts with `struct_size` may gain fields at its end in a later release. Set that field to the
//! struct's size, for outputs too, as RIDGECAST_INIT does. In an array, set it in the first
//! element. The library touches no more than that many bytes, so a program keeps working with a newer library. The
//! other structs never change.
//!
//! Threads. Any number of threads may pass one handle at the same time as a pointer to const. A call that takes it
//! without const needs it alone. Handles may move between threads, and different handles are independent, copies too.
//! Batches, builds and generation share one pool of threads; see ridgecast_set_threads(). The pool does not survive
//! fork(). Results are the same bits on any number of threads, provided that they keep the default floating-point
//! mode: rounding to nearest, and no flushing of subnormal numbers to zero.

// Exporting a name counts as unsafe. Pointers are followed only in `pointers.rs`, and for a stamp's heights.
#![allow(unsafe_code)]

#[cfg(panic = "abort")]
compile_error!("a panic must unwind, so that it can be reported as RIDGECAST_PANIC");

mod character;
mod edits;
mod geometry;
mod library;
mod pointers;
mod rays;
mod scatter;
mod scenes;
mod shapes;
mod solids;
mod status;
mod streaming;
mod terrain;
mod values;
