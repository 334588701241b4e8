//! One program holds all these tests, so that the generic code that they share is compiled once.

mod common;
mod coordinate_systems;
mod dates;
mod downloads;
mod edit_files;
mod height_maps;
mod map_values;
mod mesh_files;
mod obj_files;
mod presets;
mod ray_tables;
mod real_data;
mod recipe_files;
mod saving_recipes;
mod scene_files;
mod site_tables;
mod streams;
mod surface_maps;
mod surfaces;
mod survey_files;
mod table_rows;
mod terrain3d;
mod text_variants;
mod unused_vertices;
mod windows;
mod world_files;
