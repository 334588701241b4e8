"""An array, a DataArray and a file stand in the same place, and get the same warnings."""

import pickle
import warnings

import numpy as np
import pyproj
import pytest
import rasterio
import ridgecast as rc
import rioxarray
import xarray

HEIGHTS = np.arange(12, dtype=np.float32).reshape(3, 4) + 100
X, Y = 5e5 + 30 * np.arange(4), 4e6 + 30 * np.arange(3)[::-1]
NORTH_UP = rasterio.Affine(30, 0, X[0] - 15, 0, -30, Y[0] + 15)

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def data_array(x=X, y=Y, unit=None, mapping=None, **attrs):
    notes = {} if unit is None else {"units": unit}
    coords = {"y": ("y", y, notes), "x": ("x", x, notes)}
    if mapping is not None:
        coords["crs"], attrs["grid_mapping"] = ((), 0, mapping), "crs"
    return xarray.DataArray(HEIGHTS, coords, ("y", "x"), attrs=attrs)


def tiff(path, values=HEIGHTS, transform=NORTH_UP, **more):
    with rasterio.open(
        path, "w", "GTiff", 4, 3, 1, dtype="float32", transform=transform, **more
    ) as out:
        out.write(values, 1)
    return path


def noted(make):
    with warnings.catch_warnings(record=True) as notes:
        warnings.simplefilter("always")
        made = make()
    ours = [note for note in notes if note.category is UserWarning]
    assert all(note.filename == __file__ for note in ours)
    return made, [str(note.message).rpartition(".tif: ")[2] for note in ours]


@pytest.mark.parametrize(
    ("crs", "corner", "cell", "lowest", "word"),
    [
        ("EPSG:26910+6360", (5e5, 4e6), 30, 0, None),
        ("EPSG:32631+5715", (5e5, 4e6), 30, 0, "depths"),
        ("EPSG:2227", (6e6, 2e6), 30, 0, "feet"),
        ("EPSG:4326", (5e5, 4e6), 30, 0, "no latitude"),
        ("EPSG:4326", (10, 70), 1, 0, "off by"),
        ("EPSG:32611", (5e5, 4e6), 30, -9999, "fill value"),
        (None, (138, 36), 1 / 1024, 0, "look like degrees"),
    ],
)
def test_all_sources_are_checked_alike(tmp_path, crs, corner, cell, lowest, word):
    values = np.where(HEIGHTS == 100, lowest, HEIGHTS)
    transform = rasterio.Affine(cell, 0, corner[0], 0, -cell, corner[1])
    path = tiff(tmp_path / "a.tif", values, transform, crs=crs)
    read, expected = noted(lambda: rc.HeightMap.read(path))
    assert word in "".join(expected) if word else not expected
    for make in (
        lambda: rc.HeightMap(
            values, cell, south_west=(corner[0] + cell / 2, corner[1] - 2.5 * cell), crs=crs
        ),
        lambda: rc.HeightMap(rioxarray.open_rasterio(path)),
        lambda: rc.HeightMap(rioxarray.open_rasterio(path, parse_coordinates=False)),
    ):
        made, notes = noted(make)
        assert (made.place[:2], notes) == (read.place[:2], expected)
        np.testing.assert_array_equal(rc.HeightField(made).heights, rc.HeightField(read).heights)
    again, _ = noted(lambda: rc.HeightField(rc.HeightField(read).to_map().to_xarray()))
    np.testing.assert_array_equal(again.heights, rc.HeightField(read).heights)


def test_a_bare_array_with_fill_values_warns():
    with pytest.warns(UserWarning, match="fill value"):
        rc.HeightField([[1, 2], [3, -32768]])


@pytest.mark.parametrize(
    ("code", "position"),
    [
        (32611, (-117, 36)),
        (4326, (8, 47)),
        (3413, (-40, 72)),
        (5041, (10, 85)),
        (5070, (-100, 40)),
        (2154, (3, 46)),
        (3035, (10, 50)),
        (3395, (10, 50)),
        (6933, (10, 30)),
        ("+proj=lcc +lat_1=25 +lat_0=25 +lon_0=-95 +R=6371229", (-100, 30)),
        ("+proj=tmerc +lon_0=9 +ellps=bessel +towgs84=598,73,418", (9, 50)),
    ],
)
def test_a_grid_mapping_needs_no_well_known_text(code, position):
    crs = pyproj.CRS(code)
    x, y = pyproj.Transformer.from_crs(4326, crs, always_xy=True).transform(*position)
    mapping = {key: value for key, value in crs.to_cf().items() if key != "crs_wkt"}
    place = rc.HeightMap(
        data_array(x + (X - X[0]) / 1e5, y + (Y - Y[2]) / 1e5, mapping=mapping)
    ).place
    back = pyproj.Transformer.from_crs(place.crs, 4326, always_xy=True)
    assert back.transform(*place.south_west) == pytest.approx(position, abs=2e-5)


def test_a_grid_mapping_that_cannot_be_used_is_not_silent():
    with pytest.warns(UserWarning, match="decode_coords"):
        rc.HeightMap(data_array(grid_mapping="crs"))
    assert rc.HeightMap(data_array(grid_mapping="crs"), crs=32611).place.crs == "EPSG:32611"
    with pytest.warns(UserWarning, match="geostationary"):
        rc.HeightMap(data_array(mapping={"grid_mapping_name": "geostationary"}))
    with pytest.raises(ValueError, match="rotated pole"):
        rc.HeightMap(data_array(mapping={"grid_mapping_name": "rotated_latitude_longitude"}))


def test_coordinates_count_in_their_own_unit():
    utm = pyproj.CRS(32611).to_cf()
    bare = {key: value for key, value in utm.items() if key != "crs_wkt"} | {"false_easting": 500}
    for mapping, crs in (utm, "EPSG:32611"), (bare, "EPSG:32611"), (None, None):
        place = rc.HeightMap(data_array(X / 1e3, Y / 1e3, "km", mapping)).place
        assert (*place.cell_size, *place.south_west) == pytest.approx((30, 30, 5e5, 4e6))
        assert place.crs == crs
    degrees = data_array(X / 1e5, Y / 1e5, "degrees")
    assert rc.HeightMap(degrees).place.crs == "EPSG:4326"
    with pytest.warns(UserWarning, match="furlong"):
        rc.HeightMap(data_array(unit="furlong"))


def test_values_count_as_their_attributes_say():
    assert rc.HeightMap(data_array(units="US_survey_feet")).place.height_unit == "us-ft"
    with pytest.warns(UserWarning, match="fathom"):
        rc.HeightMap(data_array(units="fathom"))
    with pytest.warns(UserWarning, match="depths"):
        assert rc.HeightMap(data_array(positive="down")).heights[0, 0] == -100
    filled = data_array(_FillValue=-3.4e38).copy(deep=True)
    filled[0, 0] = np.finfo("f4").min
    assert np.isnan(rc.HeightMap(filled).heights).sum() == 1


def test_rasters_that_are_not_on_a_north_up_grid(tmp_path):
    rotated = tiff(
        tmp_path / "a.tif", transform=rasterio.Affine(24, 18, 5e5, 18, -24, 4e6), crs=32611
    )
    with pytest.raises(ValueError, match="rotated"):
        rc.HeightMap(rioxarray.open_rasterio(rotated))
    with pytest.warns(rasterio.errors.NotGeoreferencedWarning):
        unplaced = rioxarray.open_rasterio(tiff(tmp_path / "b.tif", transform=None))
    np.testing.assert_array_equal(rc.HeightMap(unplaced).heights, HEIGHTS)
    curved = xarray.DataArray(HEIGHTS, {"lat": (("j", "i"), HEIGHTS / 10)}, ("j", "i"))
    with pytest.warns(UserWarning, match="2-D coordinates"):
        rc.HeightMap(curved)
    with pytest.warns(UserWarning, match="does not say where it stands"):
        rc.HeightMap(xarray.DataArray(HEIGHTS, attrs={"crs": "EPSG:4326"}))


@pytest.mark.parametrize(
    ("crs", "unit"), [("EPSG:26910+6360", None), (26910, "us-ft"), (None, "cm")]
)
def test_a_height_unit_survives_xarray(tmp_path, crs, unit):
    dem = rc.HeightMap(HEIGHTS, 30, south_west=(5e5, 4e6), crs=crs, height_unit=unit)
    dem.to_xarray().rio.to_raster(tmp_path / "a.tif")
    assert rc.HeightMap(dem.to_xarray()).place == dem.place
    assert rc.HeightMap.read(tmp_path / "a.tif").place == dem.place
    seen = rc.viewshed(dem, (5e5, 4e6))
    np.testing.assert_array_equal(rc.HeightField(seen.to_xarray()).heights, seen.values)


def test_longitudes_wrap_after_pickling_too():
    field = rc.HeightField(rc.HeightMap(HEIGHTS, 0.125, south_west=(179.875, -16), crs=4326))
    for each in field, pickle.loads(pickle.dumps(field)):
        assert each.height_at([-179.875, -16]) == HEIGHTS[2, 2]


def test_coordinates_may_jump_at_the_antimeridian():
    across = data_array([179.75, 179.875, -180, -179.875], [0.25, 0.125, 0], "degrees")
    assert rc.HeightMap(across).place[:2] == ((0.125, 0.125), (179.75, 0))


def test_the_moon_has_no_air_and_no_earthly_sun():
    moon = rc.HeightMap(np.zeros((3, 200)), 0.001, crs=pyproj.CRS("+proj=longlat +R=1737400"))
    bare, airless, airy = (
        rc.horizon(moon, (0, 0.001), [90], refraction=k).distance for k in (None, 0, 1 / 7)
    )
    assert bare == airless < airy
    with pytest.raises(ValueError, match="not the Earth"):
        rc.sun_hours(moon, "2026-06-21")


def test_far_sight_on_a_flat_earth_warns():
    wide = rc.HeightMap(np.zeros((3, 50)), 1000)
    with pytest.warns(UserWarning, match="flat"):
        rc.viewshed(wide, (0, 0))
    assert rc.viewshed(wide, (0, 0), flat=True).values.all()
