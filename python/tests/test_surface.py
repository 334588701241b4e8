import json

import numpy as np
import pytest
import ridgecast
import ridgecast.dask

SHAPES = {"materials": (7,), "colour": (3,), "normal": (3,), "slope": ()}


@pytest.mark.parametrize("name", SHAPES)
def test_windows_points_tiles_and_files_agree(name, tmp_path):
    terrain, window = ridgecast.Terrain(seed=3, landscape="islands"), ((50, 30), (-20, 7))
    values = terrain.map(name, *window)
    assert (values.shape, values.dtype) == ((30, 50, *SHAPES[name]), np.float32)
    positions = 10.0 * np.stack(np.meshgrid(np.arange(-20, 30), np.arange(36, 6, -1)), axis=-1)
    np.testing.assert_array_equal(terrain.map_at(name, positions), values)
    np.testing.assert_array_equal(terrain.map_at(name, positions[2, 3]), values[2, 3])
    lazy = ridgecast.dask.map(terrain, name, *window, chunks=(16, 11))
    np.testing.assert_array_equal(lazy.compute(scheduler="sync"), values)
    terrain.write(tmp_path / "a.npy", *window, map=name)
    np.testing.assert_array_equal(np.load(tmp_path / "a.npy"), values)


def test_normals_and_slopes_are_those_of_central_differences():
    terrain = ridgecast.Terrain(seed=7)
    south, east = np.gradient(terrain.heights(42, (-1, -1)).astype(float), 10)
    normal = np.stack([-east, south, np.ones_like(east)], axis=-1)[1:-1, 1:-1]
    normal /= np.linalg.norm(normal, axis=-1, keepdims=True)
    np.testing.assert_allclose(terrain.map("normal", 40), normal, atol=1e-6)
    np.testing.assert_allclose(
        terrain.map("slope", 40), np.degrees(np.arccos(normal[..., 2])), atol=1e-4
    )


def test_strips_of_a_large_window_join():
    terrain = ridgecast.Terrain(landscape="fractal")
    tall = terrain.map("slope", (2100, 1030))
    np.testing.assert_array_equal(tall[-60:], terrain.map("slope", (2100, 60)))


def test_materials_have_names_and_a_hole_has_none():
    terrain = ridgecast.Terrain(landscape="mesa")
    assert ridgecast.MATERIALS[terrain.map("materials", 200).sum((0, 1)).argmax()] in (
        "sand",
        "rock",
    )
    terrain.edit(ridgecast.Edit.hole((0, 0), 50))
    assert np.isnan(terrain.map_at("materials", [0, 0])).all()
    assert terrain.map_at("colour", np.empty((0, 2))).shape == (0, 3)


def test_textures_are_written_beside_the_heights(tmp_path):
    written = ridgecast.Terrain().write(tmp_path / "a.raw", 33, preset="unity", textures=True)
    assert [path.name for path in written.files[-3:]] == [
        "a_colour.png",
        "a_splat0.png",
        "a_splat1.png",
    ]


def test_a_continent_has_water_and_rivers(tmp_path):
    terrain = ridgecast.Terrain(seed=7, landscape="continent")
    water, flow = terrain.map("water", 300), terrain.map("flow", 300)
    assert (water > 0).any()
    np.testing.assert_array_equal(flow.any(axis=-1), water > 0)
    lazy = ridgecast.dask.map(terrain, "catchment", 300, chunks=170).compute(scheduler="sync")
    np.testing.assert_array_equal(lazy, terrain.map("catchment", 300))

    rivers = terrain.rivers(300, least_catchment=5e5)
    terrain.write(tmp_path / "a.geojson", 300, least_catchment=5e5)
    features = json.loads((tmp_path / "a.geojson").read_text())["features"]
    assert rivers
    for river, feature in zip(rivers, features, strict=True):
        np.testing.assert_allclose(feature["geometry"]["coordinates"], river.points, rtol=1e-6)
        np.testing.assert_allclose(feature["properties"]["widths"], river.width, rtol=1e-6)
    with pytest.raises(ValueError, match="continent"):
        ridgecast.Terrain().map_at("catchment", [0, 0])


def test_bad_input_is_refused():
    terrain = ridgecast.Terrain()
    with pytest.raises(ValueError, match="materials"):
        terrain.map("mud", 4)
    with pytest.raises(ValueError, match=r"positions\[1\]"):
        terrain.map_at("slope", [[0, 0], [np.nan, 0]])
    with pytest.raises(ValueError, match="limit"):
        terrain.map("colour", 10**6)


def test_a_window_is_written_cloud_optimised(tmp_path):
    terrain = ridgecast.Terrain(seed=7)
    terrain.write(tmp_path / "window.tif", size=40, cog=True)
    terrain.to_map(40).write(tmp_path / "map.tif", cog=True)
    assert (tmp_path / "window.tif").read_bytes() == (tmp_path / "map.tif").read_bytes()
