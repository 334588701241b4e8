"""Windows, VRTs and Cloud Optimized GeoTIFFs agree with GDAL, and sites with PROJ."""

import csv
import io
import shutil
from pathlib import Path

import numpy as np
import pyproj
import pytest
from programs import (
    facts_of,
    heights,
    info,
    lopsided,
    refusal,
    ridgecast,
    run,
    seen_by_gdal,
    write_grid,
)


def validate(name):
    """GDAL's validator comes with its Python scripts, and needs their interpreter."""
    python = Path(shutil.which("gdal_calc.py")).read_text().splitlines()[0].removeprefix("#!")
    module = "osgeo_utils.samples.validate_cloud_optimized_geotiff"
    report = run(f"{python} -m {module} --full-check=yes {name}")
    assert "is a valid cloud optimized GeoTIFF" in report and "warnings" not in report


def test_gdal_accepts_cloud_optimized_maps_and_counts():
    ridgecast("generate --size 1100x700 -o plain.tif")
    Path("masts.csv").write_text("x,y\n3000,3000\n4000,3500\n")
    look = "viewshed plain.tif --crs EPSG:32611 --radius 2000"
    for job, kind in [
        ("convert plain.tif --crs EPSG:32611", "Float32"),
        (f"{look} --observer 3000,3000", "Byte"),
        (f"{look} --observers masts.csv", "UInt16"),
        ("generate --size 600 --map normal", "Float32"),
    ]:
        ridgecast(f"{job} --cog -o cog.tif")
        ridgecast(f"{job} -o strips.tif")
        validate("cog.tif")
        for ours, plain in zip(seen_by_gdal("cog.tif"), seen_by_gdal("strips.tif"), strict=True):
            np.testing.assert_array_equal(ours, plain)
        assert facts_of("cog.tif")["bands"][0]["type"] == kind
    ridgecast("convert plain.tif --cog -o cog.tif")
    run("gdal_translate -q -oo OVERVIEW_LEVEL=0 cog.tif half.tif")
    means = heights("plain.tif").astype(float).reshape(350, 2, 550, 2).mean((1, 3))
    np.testing.assert_array_equal(heights("half.tif"), means.astype(np.float32))


@pytest.mark.parametrize(
    "storage",
    [
        "-co TILED=YES -co BLOCKXSIZE=16 -co BLOCKYSIZE=32 -co COMPRESS=LZW",
        "-ot Int16 -a_scale 0.5 -a_offset 7 -a_nodata 60 -co BLOCKYSIZE=5 -co COMPRESS=DEFLATE",
        "-ot Byte -co NBITS=7",
    ],
)
def test_windows_of_a_map_and_of_its_vrt_are_gdals(storage):
    write_grid("ground.asc", lopsided(90, 70))
    run(f"gdal_translate -q -a_srs EPSG:32611 {storage} ground.asc map.tif")
    for name, part in [("a", "0 0 50 70"), ("b", "45 0 45 30"), ("c", "50 30 40 40")]:
        run(f"gdal_translate -q -srcwin {part} map.tif {name}.tif")
    run("gdalbuildvrt -q tiles.vrt a.tif b.tif c.tif")
    run("gdal_translate -q -of VRT -srcwin 3 4 80 60 tiles.vrt part.vrt")
    run("gdal_translate -q -projwin 500600 4001800 502100 4000300 map.tif theirs.tif")
    for name in ["map.tif", "tiles.vrt", "part.vrt"]:
        ridgecast(f"convert {name} --window 500600,4000300,502100,4001800 -o ours.tif")
        for ours, theirs in zip(seen_by_gdal("ours.tif"), seen_by_gdal("theirs.tif"), strict=True):
            np.testing.assert_array_equal(ours, theirs)
    run("gdalwarp -q -of VRT -t_srs EPSG:4326 map.tif warped.vrt")
    assert "warping" in refusal("info warped.vrt")


def test_a_sparse_map_past_the_limit_on_samples():
    size = "-outsize 100000 100000 -a_ullr 0 1e6 1e6 0 -a_srs EPSG:32611 -a_nodata -9999"
    run(
        f"gdal_create -q {size} -ot Float32 -co TILED=YES -co SPARSE_OK=YES -co BIGTIFF=YES huge.tif"
    )
    values = lopsided(75, 50)
    write_grid("ground.asc", values, south_west=(500005, 400005), cell=(10, 10))
    run("gdalwarp -q -s_srs EPSG:32611 ground.asc huge.tif")
    facts = info("huge.tif")
    assert (facts["nodata_count"], facts["max"]) == (10**10 - values.size, values.max())
    look = "--crs EPSG:32611 --observer 500305,400205 --radius 150"
    for name in ["huge.tif", "ground.asc"]:
        ridgecast(f"viewshed {name} {look} --crop -o {name}.npy")
    np.testing.assert_array_equal(np.load("huge.tif.npy"), np.load("ground.asc.npy"))
    assert "crop" in refusal(f"viewshed huge.tif {look} -o all.tif")


@pytest.mark.parametrize(
    ("code", "place", "metres"),
    [
        (32631, (1.5, 42.5), 1e-3),
        (3035, (25.0, 61.0), 1e-3),
        (2154, (-1.5, 47.2), 1e-3),
        (3857, (174.8, -41.3), 1e-3),
        (2229, (-118.2, 34.1), 2),
        (27700, (-4.2, 57.3), 0.01),
        (2056, (7.7, 46.0), 0.01),
        (28992, (5.3, 52.2), 1),
        (31467, (9.2, 48.8), 3),
        (27572, (2.4, 46.5), 3),
        (23030, (-3.7, 40.4), 10),
    ],
)
def test_latitude_and_longitude_land_where_proj_puts_them(code, place, metres):
    expected = pyproj.Transformer.from_crs(4326, code, always_xy=True).transform(*place)
    write_grid("ground.asc", lopsided(9, 9), np.round(expected) - 4000, cell=(1000, 1000))
    site = f"lon,lat\n{place[0]},{place[1]}\n"
    table = ridgecast(f"viewshed ground.asc --crs EPSG:{code} --observers - --best 1", site)
    (row,) = csv.DictReader(io.StringIO(table))
    assert np.hypot(float(row["x"]) - expected[0], float(row["y"]) - expected[1]) < metres


def test_links_have_the_bearing_and_the_distance_of_proj():
    write_grid("ground.asc", lopsided(9, 9), south_west=(690000, 6650000), cell=(2000, 2000))
    link = "lon1,lat1,lon2,lat2\n12.45,59.97,12.6,60.05\n"
    (row,) = csv.DictReader(io.StringIO(ridgecast("los ground.asc - --crs EPSG:32632", link)))
    bearing, _, distance = pyproj.Geod(ellps="WGS84").inv(12.45, 59.97, 12.6, 60.05)
    assert float(row["true_bearing"]) == pytest.approx(bearing, abs=0.01)
    assert float(row["distance"]) == pytest.approx(distance, rel=1e-4)
