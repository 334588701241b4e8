//! Collision queries with parry, and a uniform grid. `bench/src/collision_peers.rs` holds the other
//! side of each call.

mod broad;
mod grid;
mod narrow;
