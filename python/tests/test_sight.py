import datetime

import numpy as np
import pytest
import ridgecast as rc
import rioxarray
import xarray as xr

EYE = (1.5 + 20 / 3600, 42.5 + 15 / 3600)


@pytest.fixture
def dem(tmp_path):
    heights = rc.Terrain(7).heights((50, 40))
    heights[3, 4] = np.nan
    own = rc.HeightMap(heights, 1 / 3600, south_west=(1.5, 42.5), crs="EPSG:4326")
    own.write(tmp_path / "dem.tif")
    return own


@pytest.mark.parametrize(
    ("job", "flags"),
    [
        (
            lambda dem: rc.viewshed(dem, EYE, target_height=3),
            f"viewshed --observer {EYE[0]},{EYE[1]} --target-height 3",
        ),
        (lambda dem: rc.sunlit(dem, (100, 20)), "shade --sun 100,20"),
        (
            lambda dem: rc.sunlit(
                dem, time=datetime.datetime(2026, 3, 1, 9, tzinfo=datetime.timezone.utc)
            ),
            "shade --time 2026-03-01T09:00Z",
        ),
        (
            lambda dem: rc.sun_hours(dem, datetime.date(2026, 3, 1), step=60),
            "shade --sun-hours 2026-03-01 --step 60",
        ),
        (rc.sky_view, "shade --sky-view"),
    ],
)
def test_rasters_match_the_command_line_in_every_form(cli, tmp_path, dem, job, flags):
    command, *rest = flags.split()
    cli(command, "dem.tif", *rest, "-o", "theirs.tif")
    expected = rioxarray.open_rasterio(tmp_path / "theirs.tif", masked=True)
    assert np.nanstd(expected) > 0
    for ground in (dem, rc.read(tmp_path / "dem.tif")):
        np.testing.assert_array_equal(job(ground), expected[0])
    job(dem).write(tmp_path / "ours.tif")
    xr.testing.assert_allclose(
        rioxarray.open_rasterio(tmp_path / "ours.tif", masked=True), expected
    )
    source = rioxarray.open_rasterio(tmp_path / "dem.tif")
    for turn in (lambda a: a, lambda a: a[0, ::-1], lambda a: a[0, :, ::-1].T):
        result = job(turn(source))
        xr.testing.assert_allclose(result, turn(expected))
        assert result.rio.crs == "EPSG:4326"


def test_a_map_leaves_as_a_georeferenced_data_array(dem, tmp_path):
    array, theirs = dem.to_xarray(), rioxarray.open_rasterio(tmp_path / "dem.tif", masked=True)
    assert array.rio.crs == theirs.rio.crs and array.rio.transform().almost_equals(
        theirs.rio.transform(), 1e-12
    )
    assert rc.HeightMap(array).place == dem.place


def test_fill_values_are_holes_and_uneven_coordinates_are_refused():
    array = xr.DataArray(
        [[1, -99, 3]] * 2, {"y": [0, 5], "x": [0, 5, 10]}, attrs={"_FillValue": -99}
    )
    assert np.isnan(rc.HeightField(array).heights[:, 1]).all()
    with pytest.raises(ValueError, match="'x' is not evenly spaced at index 1"):
        rc.HeightField(array.assign_coords(x=[0, 2, 10]))


def test_rays_on_a_map_in_degrees_take_degrees_and_give_metres(dem):
    hit = rc.HeightField(dem).cast_rays([*EYE, 9000], [0, 0, -1])
    np.testing.assert_allclose(hit.point, [*EYE, dem.heights[-16, 20]], rtol=1e-9)
    assert hit.distance == pytest.approx(9000 - hit.point[2])


def test_lines_viewsheds_counts_and_horizons_agree(field):
    x, y = np.meshgrid(np.arange(33), np.arange(33)[::-1])
    eyes, seen = [(5, 6), (20.5, 9)], 0
    for eye in eyes:
        lines = rc.sight_lines(field, eye, np.stack([x, y], -1))
        np.testing.assert_array_equal(lines.visible, rc.viewshed(field, eye))
        np.testing.assert_array_equal(
            lines.visible, rc.least_visible_height(field, eye).values == 0
        )
        assert (lines.clearance[lines.hidden] < 0).all() and lines.hidden.any()
        seen = seen + lines.visible
    np.testing.assert_array_equal(rc.count_observers(field, eyes), seen)
    top = rc.horizon(field, eyes[0], [90])
    rise = field.heights[-7, 6:] - field.heights[-7, 5] - 2
    assert top.elevation[0] == pytest.approx(
        np.degrees(np.arctan(rise / np.arange(1, 28))).max(), abs=1e-4
    )
    assert rc.plot_profile(field, *eyes, frequency=5e9).pixels.ndim == 3


def test_thousands_of_sensors_scan_in_one_call(field):
    places = np.random.default_rng(0).uniform((2, 2, 1), (30, 30, 1), (2000, 3))
    scans = rc.scan(field, rc.Sensor.probes((3, 3)), places, above_ground=True)
    assert scans.shape == (2000, 3, 3)
    np.testing.assert_allclose(scans.range[:, 1, 1], 1)
    np.testing.assert_allclose(
        scans.position[..., 2], field.height_at(scans.position[..., :2]), atol=1e-9
    )
    noisy = rc.scan(field, rc.Sensor.probes((3, 3), noise=0.01), places, above_ground=True)
    assert noisy.range[:, 1, 1].std() == pytest.approx(0.01, rel=0.1)


def test_each_robot_looks_through_its_own_body():
    scene, places = rc.Scene(), [[0, 0, 0], [10, 0, 0]]
    scene.insert(rc.Convex.sphere(1), places, group=[5, 6])
    scans = rc.scan(scene, rc.Sensor.lidar([0], 180), places, exclude_group=[5, 6])
    assert scans.instance[:, 0].tolist() == [[1, -1], [-1, 0]]


def test_a_moving_scan_is_that_of_the_command_line(cli, tmp_path, field):
    field.to_map().write(tmp_path / "field.tif")
    (tmp_path / "path.csv").write_text("time,x,y,z\n0,5,5,20\n1,25,9,22\n")
    cli(
        "scan",
        *[
            "field.tif",
            "--poses",
            "path.csv",
            "--rate",
            "2",
            "--elevations",
            "-50,-60",
            "--azimuth-step",
            "10",
            "-o",
            "theirs.csv",
        ],
    )
    lidar = rc.Sensor.lidar([-50, -60], 10, rate=2)
    scans = rc.scan(field, lidar, [[5, 5, 20], [25, 9, 22]], [0, 1], trajectory=True)
    assert scans.write(tmp_path / "ours.csv") == len(scans.points) > 50
    assert (tmp_path / "ours.csv").read_text() == (tmp_path / "theirs.csv").read_text()
