import os
import subprocess

import numpy as np
import pytest
import ridgecast as rc


@pytest.fixture
def cli(tmp_path):
    """Runs the command line in the test's folder. RIDGECAST names the program."""

    def run(*arguments):
        command = [os.environ.get("RIDGECAST", "ridgecast"), *map(str, arguments)]
        done = subprocess.run(command, cwd=tmp_path, check=False, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@pytest.fixture
def field():
    return rc.Terrain(seed=3, landscape="fractal", feature_size=16, cell_size=1, relief=6).bake(33)


@pytest.fixture
def mesh():
    random = np.random.default_rng(1)
    corners = random.uniform(0, 32, (60, 1, 3)) + random.normal(0, 3, (60, 3, 3))
    return rc.Mesh(corners.reshape(-1, 3), np.arange(180).reshape(-1, 3))


@pytest.fixture
def scene(field, mesh):
    """With gaps among its numbers."""
    random, scene = np.random.default_rng(2), rc.Scene(margin=0.01)
    unused = scene.add_geometry(rc.Convex.sphere(1))
    scene.insert(field)
    scene.insert(mesh, rc.Pose([1, 2, 3], degrees=[5, 0, 10]), layers=2)
    for group, shape in enumerate(
        [rc.Convex.capsule(1, 2), rc.Convex.hull(random.normal(size=(50, 3)))]
    ):
        poses = rc.Pose(random.uniform(0, 32, (9, 3)), quaternion=random.normal(size=(9, 4)))
        scene.insert(shape, poses, moving=True, group=group)
    scene.remove([4, 7])
    scene.remove_geometry(unused)
    return scene


@pytest.fixture
def rays():
    random = np.random.default_rng(0)
    origins = random.uniform((-5, -5, 10), (37, 37, 40), (1500, 3))
    return origins, random.uniform((0, 0, -5), (32, 32, 5), (1500, 3)) - origins


@pytest.fixture
def same():
    """Compares two results bit for bit."""

    def check(one, other):
        for name, array in one._arrays().items():
            np.testing.assert_array_equal(array, getattr(other, name), name)

    return check
