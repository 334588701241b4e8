//! The peers that are written in Rust. They live in a shared library so that they can be compiled
//! with `target-cpu=native` while Ridgecast, in the same process, is not.

mod collide;
mod fractal;
mod mesh;
