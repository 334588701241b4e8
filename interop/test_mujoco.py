"""MuJoCo loads the preset, and its own rays hit where ours do."""

import shlex

import mujoco
import numpy as np
import pytest
from programs import distances, lopsided, ridgecast, write_grid


def distances_in_mujoco(model_file, rays):
    model = mujoco.MjModel.from_xml_path(model_file)
    data, geom = mujoco.MjData(model), np.zeros(1, np.int32)
    mujoco.mj_forward(model, data)
    return np.array(
        [mujoco.mj_ray(model, data, ray[:3], ray[3:], None, 1, -1, geom) for ray in rays]
    )


def rays_onto(south_west, north_east):
    """From above the middle, so that none meets the walls that MuJoCo puts around a field."""
    random = np.random.default_rng(2)
    origins = random.uniform([*south_west, 130], [*north_east, 200], (300, 3))
    directions = random.uniform([*south_west, 0], [*north_east, 0], (300, 3)) - origins
    return np.hstack([origins, directions / np.linalg.norm(directions, axis=1, keepdims=True)])


@pytest.mark.parametrize(
    ("output", "flags"),
    [("ground.xml", ""), ("tiles.xml", "--tile-size 12"), ('R&D\'s "<hill>".xml', "")],
)
def test_rays_agree_on_lopsided_oblong_ground(output, flags):
    write_grid("ground.asc", lopsided(41, 23), south_west=(-30, 70), cell=(4, 2.5))
    ridgecast(f"convert ground.asc --preset mujoco {flags} -o {shlex.quote(output)}")
    rays = rays_onto((-29, 71), (129, 124))
    np.testing.assert_allclose(
        distances_in_mujoco(output, rays), distances("ground.asc", rays), atol=1e-3
    )


def test_rays_agree_on_a_window_of_a_world():
    world = "--landscape fractal --feature-size 32 --relief 20 --cell-size 1"
    ridgecast(f"generate {world} --size 60x35 --origin 5,-20 -o world.toml")
    ridgecast("generate world.toml --preset mujoco -o world.xml")
    rays = rays_onto((12, -13), (57, 7))
    np.testing.assert_allclose(
        distances_in_mujoco("world.xml", rays), distances("world.toml", rays), atol=1e-3
    )
