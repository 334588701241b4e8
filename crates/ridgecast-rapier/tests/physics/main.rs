//! Terrain under rapier, in one program, since each takes long to link.

mod drive;
mod ground;
mod queries;
mod simulation;
