"""GDAL reads maps of several channels, and the Khronos validator accepts textured ground."""

import json
from pathlib import Path

import numpy as np
import pytest
import rasterio
from programs import ridgecast, run

VALIDATOR = Path(__file__).with_name("validate_gltf.js")


@pytest.mark.parametrize("name", ["materials", "colour", "slope"])
def test_gdal_reads_each_channel_as_a_band(name):
    for output in ("map.tif", "map.npy"):
        ridgecast(f"generate --size 300x250 --origin 5,-9 --map {name} -o {output}")
    with rasterio.open("map.tif") as file:
        np.testing.assert_array_equal(np.dstack(file.read()), np.atleast_3d(np.load("map.npy")))
        assert file.xy(249, 0) == (50, -90)


@pytest.mark.parametrize(
    "call", ["-o out.gltf", "--max-error 2 -o out.glb", "--origin 900000000,0 -o out.glb"]
)
def test_the_validator_accepts_the_texture(call):
    ridgecast(f"generate --size 70x33 {call}")
    report = json.loads(run(f"node '{VALIDATOR}' {call.split()[-1]}"))
    assert report["issues"]["messages"] == []
    assert report["info"]["hasTextures"] and report["info"]["maxUVs"] == 1
