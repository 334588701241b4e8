"""Balls that are dropped in Gazebo come to rest on our ground.

Gazebo is too large to install for every change. GAZEBO_PYTHON names a Python that has it.
"""

import json
import os
from pathlib import Path

import numpy as np
import pytest
from programs import distances, ridgecast, run, write_grid

DROPPER = Path(__file__).with_name("drop_in_gazebo.py")


@pytest.mark.skipif("GAZEBO_PYTHON" not in os.environ, reason="needs Gazebo")
@pytest.mark.parametrize("flags", ["", "--tile-size 17"])
def test_balls_rest_on_lopsided_oblong_terraces(flags):
    terraces = np.array([[3, 9, 4], [7, 5, 12], [6, 2, 8]], np.float32)
    ground = terraces.repeat(11, axis=0).repeat(11, axis=1)
    write_grid("ground.asc", ground, south_west=(-30, 70), cell=(2, 1))
    ridgecast(f"convert ground.asc --preset gazebo {flags} -o world.sdf")
    # Half a cell from the edges of the terraces, so that a shift shows too.
    places = [(-30 + 2 * x, 70 + y) for x in (0.5, 11.5, 20.5, 31.5) for y in (0.5, 20.5, 22.5)]
    tops = 20 - distances("ground.asc", [(x, y, 20, 0, 0, -1) for x, y in places])
    starts = json.dumps([(x, y, top + 1) for (x, y), top in zip(places, tops, strict=True)])
    ends = run(f"{os.environ['GAZEBO_PYTHON']} '{DROPPER}' world.sdf", starts).splitlines()[-1]
    np.testing.assert_allclose(json.loads(ends), np.column_stack([places, tops]), atol=5e-3)
