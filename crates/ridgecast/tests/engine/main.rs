//! One program holds all these tests, so that the generic code that they share is compiled once.

mod bvh;
mod character;
mod chunks;
mod collision_cases;
mod continents;
mod convex_pairs;
mod diamond_square;
mod dynamic_tree;
mod edits;
mod flush_pieces;
mod guides;
mod height_field_cases;
mod height_field_conformance;
mod materials;
mod mesh_cases;
mod mesh_conformance;
mod mesh_topology;
mod no_allocation;
mod recipes;
mod scenes;
mod shape_conformance;
mod sunken_shapes;
mod terrain_rays;
mod terrain_shapes;
mod terrain_statistics;
mod volumes;
