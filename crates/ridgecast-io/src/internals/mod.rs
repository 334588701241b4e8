//! For Ridgecast's own crates, which pin this exact version. It may change in any release.

// Writing outputs.
pub use crate::atomic::{clean_up_on_signals, write_whole};
#[cfg(feature = "png")]
pub use crate::elevation::png_of_heights;
pub use crate::error::is_wrong_call;
#[cfg(feature = "meshes")]
pub use crate::export::model_of;
pub use crate::export::{check_object_file, write_object_table};
pub use crate::links::is_same_file;
#[cfg(feature = "png")]
pub use crate::picture::{PixelFormat, encode_png, write_png};
pub use crate::source::{check_output, protect_inputs, record_input};

// Telling what kind of input a file is.
#[cfg(feature = "recipes")]
pub use crate::course::{course_of_keys, is_course_file, keys_of_course};
pub use crate::mesh::is_mesh_file;
#[cfg(feature = "scenes")]
pub use crate::scene::detect::is_scene_file;

// The command line's tables.
#[cfg(feature = "tables")]
pub use crate::tables::{
    hits::{HitRows, write_hit_table},
    output::{check_table_name, write_table_file},
    poses::{open_table, read_pose_table, read_time_table},
    results::{Cell, ResultTable, Shape},
    sites::{Check, parse_site, read_sites_checked},
};

// Recipes for Python's keywords and pickles, and saved with warnings.
#[cfg(feature = "recipes")]
pub use crate::recipe::{
    guide::{carry_over, thorn_warning, window_at_detail},
    in_memory::{file_of, guide_of, keys_of, keys_of_steps, recipe_of_keys, steps_of_keys},
    merge::MergeBases,
    save::{file_following, files_of_terrain, save_recipe, save_terrain},
    steepness::steepness_warning,
};

// The handle of C and JavaScript.
#[cfg(feature = "recipes")]
mod held;
#[cfg(feature = "recipes")]
pub use held::{Held, WrongType};

// Geodesy for sight lines, frames for pickles, and the units and grid mappings of xarray.
pub use crate::geo::internals::*;

// Arrays, which get the checks that files get.
pub use crate::elevation::{check_array, fill_value_warnings, nodata_range, summary_of};

// Maps that are read and written a part at a time.
pub use crate::elevation::{RowSource, SampleType, block_at, heights_of_rows};

pub use crate::text::frequency::split_frequency;
