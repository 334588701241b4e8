"""Sight lines agree with PROJ's geodesics, and other programs read the results."""

import csv
import io
import json
from pathlib import Path

import laspy
import numpy as np
import plyfile
import pyproj
from programs import distances, facts_of, lopsided, ridgecast, run, seen_by_gdal, write_grid


def surface(values, x, y):
    """The height at fractional indices from the south-west sample."""
    (column, east), (row, north), up = divmod(x, 1), divmod(y, 1), values[::-1].astype(float)
    column, row = column.astype(int), row.astype(int)
    middle = np.where(east > north, up[row, column + 1], up[row + 1, column])
    most, least = np.maximum(east, north), np.minimum(east, north)
    return (1 - most) * up[row, column] + (most - least) * middle + least * up[row + 1, column + 1]


def test_lines_in_degrees_follow_the_geodesics_of_proj():
    values, earth = lopsided(101, 101) * 8, pyproj.Geod(ellps="WGS84")
    write_grid("ground.asc", values, south_west=(10, 60), cell=(0.01, 0.01))
    pairs = np.random.default_rng(3).uniform([10.05, 60.05] * 2, [10.95, 60.95] * 2, (40, 4))
    table = "".join(",".join(map(str, pair)) + "\n" for pair in pairs)
    rows = csv.DictReader(io.StringIO(ridgecast("los ground.asc - --crs EPSG:4326", table)))
    hidden = 0
    for pair, row in zip(pairs, rows, strict=True):
        track = np.array(earth.npts(*pair, 200_000, initial_idx=0, terminus_idx=0))
        ground = surface(values, *((track - [10, 60]) / 0.01).T)
        length, share = earth.inv(*pair)[2], np.linspace(0, 1, len(track))
        sag = (1 - 1 / 7) * length**2 * share * (1 - share) / (2 * 6_371_008.8)
        lowest = ((ground[0] + 2) * (1 - share) + ground[-1] * share - sag - ground).min()
        assert row["result"] == ("hidden" if lowest < -1e-6 else "visible")
        if row["result"] == "hidden":
            hidden += 1
            assert abs(float(row["clearance"]) - lowest) < 0.03
    assert hidden > 20


def test_gdal_reads_a_viewshed_on_the_grid_of_its_map():
    write_grid("ground.asc", lopsided(75, 50))
    run("gdal_translate -q -a_srs EPSG:32611 ground.asc map.tif")
    ridgecast("viewshed map.tif --observer 501000,4000700 --radius 900 -o seen.tif -o seen.npy")
    values = seen_by_gdal("seen.tif")[0]
    np.testing.assert_array_equal(values, np.load("seen.npy"))
    np.testing.assert_array_equal(np.unique(values), [0, 1, np.nan])
    for key in ["geoTransform", "coordinateSystem"]:
        assert facts_of("seen.tif")[key] == facts_of("map.tif")[key]


def test_point_clouds_read_alike_in_numpy_plyfile_and_laspy():
    write_grid("ground.asc", lopsided(75, 50))
    for name in ["cloud.npy", "cloud.ply", "cloud.las"]:
        flags = "--crs EPSG:32611 --pose 501000,4000700,90 --channels 8 --rate 10 --max-range 900"
        ridgecast(f"scan ground.asc {flags} -o {name}")
    points, las = np.load("cloud.npy"), laspy.read("cloud.las")
    np.testing.assert_array_equal(plyfile.PlyData.read("cloud.ply")["vertex"].data, points)
    for field in points.dtype.names:
        stored = las["gps_time" if field == "time" else field]
        np.testing.assert_allclose(np.array(stored), points[field], rtol=0, atol=1e-4)
    assert las.header.parse_crs().to_epsg() == 32611
    assert abs(las.header.maxs[0] - points["x"].max()) < 1e-3
    origin, some = np.array([501000, 4000700, 90]), points[::50]
    rays = [(*origin, *(np.array(list(point)[:3]) - origin)) for point in some]
    np.testing.assert_allclose(distances("ground.asc", rays), some["range"], atol=1e-6)


def test_gdal_finds_links_where_they_are():
    write_grid("ground.asc", lopsided(9, 9))
    pair = "x1,y1,x2,y2\n500020,4000020,500200,4000100\n"
    ridgecast("los ground.asc - --crs EPSG:32611 -o links.geojson", pair)
    run("ogr2ogr -t_srs EPSG:4326 degrees.geojson links.geojson")
    (link,) = json.loads(Path("degrees.geojson").read_text())["features"]
    to_degrees = pyproj.Transformer.from_crs(32611, 4326, always_xy=True).transform
    expected = [to_degrees(500020, 4000020), to_degrees(500200, 4000100)]
    np.testing.assert_allclose(link["geometry"]["coordinates"], expected, rtol=1e-9)
    assert link["properties"]["result"] in ("visible", "hidden")
