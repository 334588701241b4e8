//! The native half of the Python package. It converts and calls; `python/ridgecast` holds the classes that users
//! see, and checks the shapes of arrays.

mod array_view;
mod characters;
mod copy_on_write;
mod courses;
mod defaults;
#[cfg(feature = "gpu")]
mod device_rigs;
mod devices;
mod failure;
mod files;
mod forks;
mod ground;
mod handle;
mod land;
mod map_files;
mod maps;
mod members;
mod meshes;
mod pictures;
mod poses;
mod proximity;
mod rays;
mod records;
mod rigs;
mod rows;
mod scans;
mod scenes;
mod sensors;
mod shapes;
mod sight;
mod streaming;
mod surface;
mod table;
mod threads;
mod worlds;

#[pyo3::pymodule(gil_used = true)]
mod _native {
    #[pymodule_export]
    use crate::array_view::ArrayView;
    #[pymodule_export]
    use crate::characters::Character;
    #[pymodule_export]
    use crate::courses::{
        course, course_field, course_heights, course_keys, course_tiles, flat_patches, read_course,
        write_course,
    };
    #[pymodule_export]
    use crate::defaults::defaults;
    #[cfg(feature = "gpu")]
    #[pymodule_export]
    use crate::device_rigs::{DeviceMemory, DeviceRig, find_nvrtc_in};
    #[pymodule_export]
    use crate::devices::check_gpu_support;
    #[pymodule_export]
    use crate::files::{
        edit_file, file_kind, read_map, read_mesh, read_scene, read_terrain, write_bytes,
        write_counts, write_map, write_mask, write_mesh, write_recipe, write_scene, write_window,
    };
    #[pymodule_export]
    use crate::forks::{after_fork_in_child, after_fork_in_parent, before_fork};
    #[pymodule_export]
    use crate::ground::{
        cache_limit, edit, edited_patches, field, field_heights, field_of_map, fill_heights,
        layout, prefetch, recipe_guide, recipe_keys, recipe_warning, recipe_window, surface_at,
        terrain, window_place, wrapping,
    };
    #[pymodule_export]
    use crate::handle::Handle;
    #[pymodule_export]
    use crate::map_files::{OpenMap, read_sites};
    #[pymodule_export]
    use crate::maps::{
        Map, check_field, checked_map, coordinate_scale, crs_of_grid_mapping, nodata_range,
        place_in_metres, wkt,
    };
    #[pymodule_export]
    use crate::meshes::{
        mesh, mesh_settings, mesh_triangles, mesh_vertices, self_intersections, update_mesh,
    };
    #[pymodule_export]
    use crate::pictures::{encode_png, plot_overlay, plot_profile, render, render_map};
    #[pymodule_export]
    use crate::poses::{compose, invert, poses, quaternions, transform};
    #[pymodule_export]
    use crate::proximity::{
        closest_points, contains, distance, intersecting_triangles, intersects, signed_distances,
    };
    #[pymodule_export]
    use crate::rays::{cast_rays, cast_rays_all, cast_rays_any, ray_distances, spawn_origins};
    #[pymodule_export]
    use crate::rigs::Rig;
    #[pymodule_export]
    use crate::scans::{read_poses, scan, write_dataset, write_points};
    #[pymodule_export]
    use crate::scenes::{
        add_geometry, collide, framed_scene, geometries, insert, instances, remove,
        remove_geometry, scene, scene_margin, set_poses, transient_geometries,
    };
    #[pymodule_export]
    use crate::sensors::{preset_settings, sensor_size};
    #[pymodule_export]
    use crate::shapes::{contacts, convex, convex_numbers, overlaps, sweep};
    #[pymodule_export]
    use crate::sight::{
        count_observers, flooded, horizon, least_visible_height, path_profile, reached_regions,
        sight_lines, sky_view, sun_at, sun_hours, sunlit, viewshed, viewsheds,
    };
    #[pymodule_export]
    use crate::streaming::{Streamer, build_chunk};
    #[pymodule_export]
    use crate::surface::{fill_map, fill_map_at, map_channels, material_names, rivers};
    #[pymodule_export]
    use crate::threads::{set_threads, threads};
    #[pymodule_export]
    use crate::worlds::{
        add_step, add_steps_to_file, object_kinds, objects, objects_at, remove_objects,
        step_of_edit, steps_from_text, steps_to_text, with_objects, write_objects,
    };

    #[pymodule_init]
    fn start(_module: &pyo3::Bound<'_, pyo3::types::PyModule>) -> pyo3::PyResult<()> {
        ridgecast_io::internals::clean_up_on_signals();
        Ok(())
    }

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
