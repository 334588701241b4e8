"""What GDAL writes reads alike here, and what is written here reads alike in GDAL."""

import shlex
import struct
import zipfile
from pathlib import Path

import numpy as np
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

TILED = "-co TILED=YES -co BLOCKXSIZE=32 -co BLOCKYSIZE=16"
BIG_ENDIAN = "-co ENDIANNESS=BIG"
ONE_LARGE_STRIP = "-outsize 900 700 -r bilinear -co BLOCKYSIZE=700"
LAYOUTS = [
    *(f"-ot {kind} -a_nodata 0" for kind in ["Byte", "UInt16", "UInt32", "UInt64"]),
    *(f"-ot {kind} {BIG_ENDIAN}" for kind in ["Int16", "Int32", "Int64", "Float32", "Float64"]),
    *(f"-co COMPRESS={codec} {TILED}" for codec in ["LZW", "DEFLATE", "ZSTD", "PACKBITS", "LZMA"]),
    *(f"-co COMPRESS={codec} {TILED}" for codec in ["LERC", "LERC_DEFLATE", "LERC_ZSTD"]),
    *(f"-co COMPRESS={codec} {ONE_LARGE_STRIP}" for codec in ["LZW", "ZSTD -co ZSTD_LEVEL=22"]),
    "-co COMPRESS=LERC -co MAX_Z_ERROR=0.1 -a_nodata nan -co BLOCKYSIZE=7",
    "-ot Int16 -co COMPRESS=LERC",
    *(f"-ot {kind} -co COMPRESS=LERC {BIG_ENDIAN}" for kind in ["Int16", "Int32", "Float64"]),
    "-ot Byte -a_nodata 0 -co COMPRESS=LERC",
    *(
        f"-ot {kind} -co COMPRESS={codec} -co PREDICTOR={predictor} {layout}"
        for kind, codec, predictor in [
            ("Int16", "LZW", 2),
            ("Int32", "ZSTD", 2),
            ("Float32", "DEFLATE", 2),
            ("Float64", "LZW", 2),
            ("Float32", "DEFLATE", 3),
            ("Float64", "ZSTD", 3),
        ]
        # libtiff garbles what it writes with the float predictor in a foreign byte order.
        for layout in [TILED, f"-co BLOCKYSIZE=5 {BIG_ENDIAN if predictor == 2 else ''}"]
    ),
    "-ot Byte -co PIXELTYPE=SIGNEDBYTE -a_nodata 0",
    "-ot UInt16 -co NBITS=12 -a_nodata 0",
    "-ot Byte -co NBITS=7 -a_nodata 0 -co COMPRESS=LZW",
    "-co NBITS=16 -a_nodata none",
    f"-co BIGTIFF=YES {BIG_ENDIAN} {TILED}",
    f"-co SPARSE_OK=TRUE {TILED} -co COMPRESS=DEFLATE",
    "-co SPARSE_OK=TRUE -co BLOCKYSIZE=2 -srcwin 0 -9 75 60",
    "-of COG -co BLOCKSIZE=128 -outsize 300 200",
    "-of COG -co COMPRESS=ZSTD -co PREDICTOR=YES -co SPARSE_OK=TRUE -srcwin -600 0 700 50",
    "-ot Int16 -scale 0 100 0 1000 -a_scale 0.1 -a_offset -50",
    "-mo AREA_OR_POINT=Point",
    "-a_ullr 500000 4000000 502250 4001000",
    "-a_ullr 502250 4001000 500000 4000000",
    "-b 1 -b 1 -co INTERLEAVE=PIXEL -co COMPRESS=LZW -co PREDICTOR=3",
    f"-b 1 -b 1 -co INTERLEAVE=BAND {TILED}",
    "-b 1 -b 1 -b 1 -ot Byte -a_nodata 0 -co PHOTOMETRIC=RGB",
    "-mask mask -a_nodata none --config GDAL_TIFF_INTERNAL_MASK YES",
    "-mask mask -a_nodata none --config GDAL_TIFF_INTERNAL_MASK NO",
    "-ot Byte -b 1 -b mask -a_nodata none -co ALPHA=YES",
    "-co PROFILE=BASELINE -co TFW=YES",
    "-co PROFILE=BASELINE",
    "-co PROFILE=GeoTIFF -ot Int16 -a_scale 0.5",
]
SYSTEMS = [
    ("EPSG:32611", (500000, 4000000), 30),
    ("EPSG:4326", (7.5, 46.25), 1 / 3600),
    ("EPSG:4269", (-105, 40), 1 / 10800),
    ("EPSG:4979", (7.5, -46.25), 0.001),
    ("EPSG:4807", (1, 50), 0.001),
    ("EPSG:3857", (1e6, 8e6), 19.1),
    ("EPSG:3395", (1e6, 8e6), 19.1),
    ("EPSG:2227", (6e6, 2e6), 10),
    ("EPSG:2222", (7e5, 5e5), 3),
    ("EPSG:3035", (4e6, 3e6), 25),
    ("EPSG:2056", (2.6e6, 1.2e6), 0.5),
    ("EPSG:27700", (3e5, 5e5), 50),
    ("EPSG:2193", (1.5e6, 5.2e6), 8),
    ("EPSG:3031", (2e5, -1.5e6), 8),
    ("EPSG:26910+5703", (5e5, 5e6), 1),
    ("EPSG:7415", (1.5e5, 4.5e5), 0.5),
    ("'+proj=tmerc +lon_0=10.5 +k=0.9999 +x_0=50000 +ellps=GRS80'", (6e4, 5e6), 5),
    ("'+proj=lcc +lat_1=33 +lat_2=45 +lat_0=39 +lon_0=-96 +datum=NAD83 +units=us-ft'", (0, 0), 9),
    ("'+proj=aea +lat_1=29.5 +lat_2=44.5 +lat_0=23 +lon_0=-96 +datum=WGS84'", (0, 1e6), 30),
    ("'+proj=longlat +R=3396190'", (137, -5), 0.001),
    ("'+proj=eqc +R=1737400'", (3e5, 1e6), 59),
]


def assert_alike(ours, theirs):
    values, north_west, cell_size = seen_by_gdal(theirs)
    facts = info(ours)
    np.testing.assert_array_equal(heights(ours), values)
    assert facts["first_cell_centre"] == pytest.approx(north_west, rel=1e-11, abs=1e-9)
    assert facts["cell_size"] == pytest.approx(cell_size, rel=1e-12)


@pytest.fixture
def ground():
    values = lopsided(75, 50)
    values[16:33, 31:66] = values[3, 4] = np.nan
    write_grid("ground.asc", values, cell=(30, 20))
    return values


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_kind_of_geotiff_is_read(ground, layout):
    run(f"gdal_translate -q -a_srs EPSG:32611 {layout} ground.asc map.tif")
    assert_alike("map.tif", "map.tif")
    assert info("map.tif")["crs"] == "EPSG:32611"


def test_a_lossy_picture_codec_is_refused_by_name(ground):
    run("gdal_translate -q -ot Byte -co COMPRESS=JPEG ground.asc map.tif")
    assert "JPEG" in refusal("info map.tif")


@pytest.mark.parametrize("name", ["map.tif", "map.asc"])
def test_gdal_reads_what_is_written(ground, name):
    ridgecast(f"convert ground.asc --crs EPSG:32611 -o {name}")
    assert_alike("ground.asc", name)
    assert facts_of(name)["bands"][0]["noDataValue"] == -9999
    assert "EPSG:32611" in run(f"gdalsrsinfo -o epsg {name}")


def test_a_generated_window_stands_in_its_place():
    ridgecast("generate --size 301x77 --origin -40,9 --cell-size 2.5 -o world.toml")
    ridgecast("generate world.toml -o window.tif")
    assert_alike("world.toml", "window.tif")


def metres_per_unit(name, position, cell):
    """Along x and y, as PROJ measures them in space."""
    shape = [term for term in proj_string(name) if term.startswith(("+R=", "+ellps=", "+datum="))]
    x, y = position
    points = [(x - cell, y), (x + cell, y), (x, y - cell), (x, y + cell)]
    source = run(f"gdalsrsinfo -o wkt1 --single-line {name}").strip()
    source = source if source.startswith(("GEOGCS", "PROJCS")) else " ".join(proj_string(name))
    output = run(
        f"gdaltransform -s_srs '{source}' -t_srs '+proj=geocent {' '.join(shape) or '+datum=WGS84'}'",
        "".join(f"{x} {y} 0\n" for x, y in points),
    )
    west, east, south, north = np.loadtxt(output.splitlines())
    return np.linalg.norm([east - west, north - south], axis=1) / (2 * cell)


def proj_string(name):
    return sorted(run(f"gdalsrsinfo -o proj4 {name}").split())


@pytest.mark.parametrize(("system", "corner", "cell"), SYSTEMS)
def test_a_coordinate_system_is_understood_and_kept(ground, system, corner, cell):
    x, y = corner
    extent = f"{x} {y + 50 * cell} {x + 75 * cell} {y}"
    run(f"gdal_translate -q -a_srs {system} -a_ullr {extent} ground.asc given.tif")
    run("gdal_translate -q -of AAIGrid given.tif given.asc")
    real = metres_per_unit("given.tif", (x + 37.5 * cell, y + 25 * cell), cell) * cell
    for given, copy in [("given.tif", "a.tif"), ("given.tif", "b.asc"), ("given.asc", "c.tif")]:
        ridgecast(f"convert {given} -o {copy}")
        assert_alike(given, copy)
        facts = info(copy)
        used = np.array(facts.get("cell_size_metres", facts["cell_size"]))
        assert abs(real / used - 1).max() <= facts.get("scale_error", 1e-4) + 2e-5
        assert abs(real / used - 1).max() < 0.015
        assert metres_per_unit(copy, corner, cell) == pytest.approx(
            metres_per_unit("given.tif", corner, cell), rel=2e-5
        )
    assert facts_of("a.tif")["coordinateSystem"] == facts_of("given.tif")["coordinateSystem"]
    assert facts_of("a.tif")["geoTransform"] == facts_of("given.tif")["geoTransform"]
    if system.startswith("EPSG") and system not in ["EPSG:4979", "EPSG:7415"]:
        assert info("given.tif")["crs"] == info("given.asc")["crs"] == system.split("+")[0]


PROJECTIONS = [
    "omerc +lat_0=40 +lonc=10 +alpha=30 +gamma=20",
    "omerc +no_uoff +lat_0=40 +lonc=10 +alpha=30 +gamma=20",
    "somerc +lat_0=46",
    "eqdc +lat_1=20 +lat_2=40",
    "gnom +lat_0=30",
    "ortho +lat_0=30",
    "poly +lat_0=20",
    "cea +lat_ts=30",
    "merc +lat_ts=20",
    "stere +lat_0=90 +lat_ts=70",
    *["mill", "robin", "vandg", "moll"],
]
KEPT_SYSTEMS = [
    *(f"+proj={projection} +lon_0=10 +x_0=1000 +datum=WGS84" for projection in PROJECTIONS),
    "+proj=tmerc +lon_0=9 +ellps=bessel +towgs84=598.1,73.7,418.2,0.202,0.045,-2.455,6.7",
    "+proj=utm +zone=33 +ellps=intl +towgs84=-87,-98,-121",
    "+proj=utm +zone=11 +datum=WGS84 +units=km",
    *(f"EPSG:{code}" for code in [9377, 27572, 3035, 3413, 5514, 2053, 3167]),
]


@pytest.mark.parametrize("system", KEPT_SYSTEMS)
def test_a_position_means_the_same_after_every_conversion(ground, system):
    def on_the_globe(name):
        output = run(f"gdaltransform -t_srs EPSG:4326 -output_xy {name}", "0 0\n")
        return [float(word) for word in output.split()]

    run(f"gdal_translate -q -a_srs '{system}' -a_ullr 900 800 975 750 ground.asc given.tif")
    wkt2 = run("gdalsrsinfo -o wkt2 --single-line given.tif").strip()
    ridgecast("convert given.tif -o a.asc")
    ridgecast("convert a.asc -o b.tif")
    ridgecast(f"convert given.tif --crs {shlex.quote(wkt2)} -o c.asc")
    for copy in "a.asc", "b.tif", "c.asc":
        assert on_the_globe(copy) == pytest.approx(on_the_globe("given.tif"), abs=1e-8), copy
        if system.startswith("EPSG"):
            assert info(copy)["crs"] == system


@pytest.mark.parametrize(("code", "name"), [(6247, "col_urban"), (8857, "eqearth")])
def test_a_projection_that_wkt_1_has_no_name_for_is_read_from_a_prj(ground, code, name):
    ridgecast(f"convert ground.asc --crs EPSG:{code} -o map.asc")
    assert f"+proj={name}" in proj_string("map.asc")


@pytest.mark.parametrize(
    "system", ["32611", "32611+5703", "32611+5703 -co GEOTIFF_VERSION=1.0", "4979"]
)
def test_the_third_scale_counts_where_it_does_in_gdal(ground, system):
    run(f"gdal_translate -q -a_srs EPSG:{system} -a_ullr 0 50 9.375 37.5 ground.asc map.tif")
    before, scale, after = Path("map.tif").read_bytes().partition(struct.pack("<2d", 0.125, 0.25))
    Path("map.tif").write_bytes(before + scale + struct.pack("<d", 0.5) + after[8:])
    assert_alike("map.tif", "map.tif")


def test_depths_are_written_as_the_heights_that_they_are(ground):
    run("gdal_translate -q -a_srs EPSG:32611+5715 ground.asc given.tif")
    ridgecast("convert given.tif -o copy.tif")
    np.testing.assert_array_equal(seen_by_gdal("copy.tif")[0], -ground)
    wkt = facts_of("copy.tif")["coordinateSystem"]["wkt"]
    assert "Mean Sea Level" in wkt and ",down" not in wkt


def test_heights_in_feet_stay_feet(ground):
    run("gdal_translate -q -a_srs EPSG:2227+6360 ground.asc given.tif")
    for copy in ["copy.tif", "copy.asc"]:
        ridgecast(f"convert given.tif -o {copy}")
        assert_alike("given.tif", copy)
        assert info(copy)["height_unit"] == "us-ft"
    assert facts_of("copy.tif")["bands"][0]["unit"] == "US survey foot"


def test_tiles_join_as_in_a_virtual_raster(ground):
    for number, window in enumerate(["0 0 40 20", "40 0 35 20", "0 19 41 31"]):
        run(f"gdal_translate -q -a_srs EPSG:32611 -srcwin {window} ground.asc {number}.tif")
    run("gdalbuildvrt -q whole.vrt 0.tif 1.tif 2.tif")
    assert_alike("2.tif 0.tif 1.tif", "whole.vrt")


def test_zipped_srtm_tiles_join_as_in_a_virtual_raster():
    both = lopsided(2401, 1201).astype(">i2")
    both[5, 7] = -32768
    Path("tiles").mkdir()
    for name, part in [("S01W001.hgt", both[:, :1201]), ("S01E000.hgt", both[:, 1200:])]:
        part.tofile(name)
        with zipfile.ZipFile(f"tiles/{name}.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.write(name)
    run("gdalbuildvrt -q whole.vrt S01W001.hgt S01E000.hgt")
    assert_alike("tiles", "whole.vrt")


@pytest.mark.parametrize("kind", ["Byte", "UInt16"])
def test_a_png_is_placed_by_the_files_beside_it(ground, kind):
    run(f"gdal_translate -q -ot {kind} -a_nodata 0 -co WORLDFILE=YES ground.asc map.png")
    assert_alike("map.png", "map.png")
