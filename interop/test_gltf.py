"""The Khronos validator finds nothing wrong with a written glTF."""

import json
from pathlib import Path

import numpy as np
import pytest
from programs import info, lopsided, ridgecast, run, write_grid

VALIDATOR = Path(__file__).with_name("validate_gltf.js")


@pytest.mark.parametrize(
    "call",
    [
        "ground.asc -o out.glb",
        "ground.asc -o out.gltf",
        "ground.asc --local --max-error 3 -o out.glb",
        "world.toml -o out.glb",
        "solid.stl -o out.glb",
    ],
)
def test_the_validator_has_no_complaint(call):
    values = lopsided(31, 20)
    values[5:8, 9:12] = np.nan
    write_grid("ground.asc", values)
    ridgecast("generate --size 300x250 -o world.toml")
    ridgecast("convert ground.asc -o solid.stl")
    ridgecast(f"convert {call}")
    name = call.split()[-1]
    report = json.loads(run(f"node '{VALIDATOR}' {name}"))
    assert report["issues"]["messages"] == []
    assert report["info"]["totalTriangleCount"] == info(name)["triangles"]


@pytest.mark.parametrize("name", ["trees.glb", "trees.gltf"])
def test_scattered_objects_are_instances_of_a_few_meshes(name):
    window = "--landscape continent --seed 7 --origin -100,1100 --size 17"
    ridgecast(f"scatter {window} -o trees.csv")
    ridgecast(f"scatter {window} -o {name}")
    report = json.loads(run(f"node '{VALIDATOR}' {name}"))
    assert report["issues"]["messages"] == []
    kinds = [line.split(",")[0] for line in Path("trees.csv").read_text().splitlines()[1:]]
    assert len(kinds) > 50
    assert report["info"]["drawCallCount"] == len(set(kinds))
