"""Nothing is lost when several write at once or a signal comes, and nothing is kept that is gone."""

import os
import pickle
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import ridgecast as rc


@pytest.fixture
def recipe(tmp_path):
    rc.Terrain(landscape="fractal", relief=0).write(tmp_path / "w.toml")
    return tmp_path / "w.toml"


def test_edits_of_a_file_queue(recipe, cli):
    def dig(number):
        if number % 2:
            return cli("edit", "w.toml", "lower:0,0,30,1")
        return rc.Terrain.edit_file(recipe, rc.Edit.lower((0, 0), 30, 1))

    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(dig, range(8)))
    assert results[0] == [rc.Region((-2, -2), (5, 5))]
    assert rc.Terrain.read(recipe).height_at((0, 0)) == -8
    assert sorted(os.listdir(recipe.parent)) == ["w.edits", "w.toml"]


def test_terrains_that_were_read_together_keep_each_others_edits(recipe):
    one, other, late = (rc.Terrain.read(recipe) for _ in range(3))
    for terrain, x in (one, 0), (other, 100), (late, 10):
        terrain.edit(rc.Edit.lower((x, 0), 30, 1))
    one.write(recipe)
    with pytest.warns(UserWarning, match="keeps those edits"):
        other.write(recipe)
    with pytest.raises(ValueError, match="edited both"):
        late.write(recipe)
    assert rc.Terrain.read(recipe).height_at([(0, 0), (100, 0)]).tolist() == [-1, -1]


def test_saving_over_an_edited_recipe_warns(recipe):
    rc.Terrain.edit_file(recipe, rc.Edit.hole((0, 0), 30))
    edits = recipe.with_suffix(".edits").read_bytes()
    with pytest.warns(UserWarning, match="they stay in"):
        rc.Terrain(seed=1).write(recipe)
    assert recipe.with_suffix(".edits").read_bytes() == edits


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_a_signal_leaves_no_part_file(tmp_path, name):
    script = (
        "import signal, ridgecast; signal.signal(signal.SIGINT, signal.default_int_handler);"
        "ridgecast.Terrain().write('big.npy', size=30001)"
    )
    job = subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path, stderr=subprocess.DEVNULL)
    while not os.listdir(tmp_path):
        assert job.poll() is None
        time.sleep(0.01)
    job.send_signal(getattr(signal, name))
    assert job.wait() == -getattr(signal, name)
    assert not os.listdir(tmp_path)


def test_an_eroded_guide_in_the_classic_style_warns(tmp_path):
    guide = [[0, 90], [40, 10]]
    with pytest.warns(UserWarning, match="thorns"):
        rc.Terrain.guided(guide, 3, landscape="alpine").write(tmp_path / "w.toml")
    with pytest.warns(UserWarning, match="thorns"):
        assert rc.Terrain.read(tmp_path / "w.toml").recipe["style"] == "classic"


def test_a_geometry_that_insert_added_leaves_with_its_last_instance():
    scene, ball = rc.Scene(), rc.Convex.sphere(1)
    kept = scene.add_geometry(ball)
    scene.remove(scene.insert(kept))
    pair = scene.insert(ball, [[0, 0, 0], [5, 0, 0]])
    scene.insert(ball, np.empty((0, 3)))
    with pytest.raises(ValueError, match="poses"):
        scene.insert(ball, [np.nan, 0, 0])
    for own in pickle.loads(pickle.dumps(scene)), scene:
        own.remove(pair[0])
        assert list(own.geometries()) == [kept, 1]
        own.remove(pair[1])
        assert list(own.geometries()) == [kept]
    scene.remove_geometry(1)
    with pytest.raises(ValueError, match="geometry is 1"):
        scene.remove_geometry(1)
