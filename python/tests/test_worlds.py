import io
import math
import pickle

import numpy as np
import pytest
import ridgecast as rc

ROAD = {"kind": "road", "points": [[0, 100, 500], [600, 100, 520]], "width": 8}
FIRS = {"kind": "fir", "density": 40, "model": "conifer", "height": (-math.inf, math.inf)}


def test_steps_are_the_same_from_keywords_calls_text_files_and_pickles(cli, tmp_path):
    hill = np.array([[0, 1, np.nan], [2, 9, 4]], np.float32)
    stamp = {"kind": "stamp", "heights": hill, "centre": (200, 400), "cell_size": 50, "add": True}
    steps = [ROAD, rc.Edit.crater((300, 300), 50, 9), stamp, rc.Edit.stamp((5, 50), hill)]
    terrain, later = rc.Terrain(seed=3, step=steps), rc.Terrain(seed=3)
    changed = [later.add_step(step) for step in rc.steps_from_text(rc.steps_to_text(steps))]
    assert terrain.height_at((300, 100)) == 510
    assert changed[1].origin <= (25, 25)

    later.write(tmp_path / "saved.toml")
    rc.Terrain(seed=3).write(tmp_path / "appended.toml")
    rc.Terrain.add_steps_to_file(tmp_path / "appended.toml", *steps)
    cli("generate", "saved.toml", "--size", 65, "-o", "saved.npy")
    copies = [later, pickle.loads(pickle.dumps(later)), rc.Terrain(**later.recipe)]
    for copy in [*copies, rc.read(tmp_path / "appended.toml")]:
        np.testing.assert_array_equal(copy.heights(65), terrain.heights(65))
    np.testing.assert_array_equal(np.load(tmp_path / "saved.npy"), terrain.heights(65))


@pytest.mark.parametrize(
    ("keywords", "error", "words"),
    [
        ({"step": [{**ROAD, "width": 0}]}, ValueError, "step 1: the width is 0"),
        ({"step": [{**ROAD, "width": math.nan}]}, ValueError, r"step\[0\].width has nan"),
        ({"step": [{**ROAD, "colur": 1}]}, ValueError, "unknown key `colur`"),
        ({"step": ROAD}, TypeError, "a list of dictionaries"),
        ({"scatter": [{**FIRS, "spacing": 99}]}, ValueError, "scatter rule 1: the density"),
        ({"scatter": [{**FIRS, "scale": (1, math.inf)}]}, ValueError, "scale has inf"),
    ],
)
def test_bad_steps_and_rules_are_named(keywords, error, words):
    with pytest.raises(error, match=words):
        rc.Terrain(**keywords)


def test_objects_are_those_of_the_command_line(cli, tmp_path):
    terrain = rc.Terrain(seed=7, landscape="continent")
    objects = terrain.objects(41, (-9, 3))
    text = cli("scatter", "--landscape", "continent", "--seed", 7, "--size", 41, "--origin", "-9,3")
    table = np.genfromtxt(io.StringIO(text), delimiter=",", names=True, dtype=None, encoding=None)
    assert len(objects) > 50
    assert table["kind"].tolist() == objects.kind.tolist()
    np.testing.assert_array_equal(np.c_[table["x"], table["y"], table["z"]], objects.position)
    np.testing.assert_array_equal(
        terrain.height_at(objects.position[:, :2]), objects.position[:, 2]
    )
    east = objects.poses.transform_vectors([1, 0, 0])
    np.testing.assert_allclose(np.degrees(np.arctan2(east[:, 1], east[:, 0])) % 360, table["yaw"])
    terrain.write_objects(tmp_path / "objects.csv", 41, (-9, 3))
    assert (tmp_path / "objects.csv").read_text() == text
    assert len(rc.Terrain(seed=7, landscape="continent", scatter=[]).objects(41)) == 0


def test_a_forest_is_solid_and_remembers_what_was_felled(tmp_path):
    terrain = rc.Terrain(seed=2, landscape="mesa", scatter=[FIRS])
    forest, trees = terrain.forest(), terrain.objects(21)
    above = trees.position + np.array([0, 0, 90])
    assert np.all(terrain.cast_rays(above, [0, 0, -1]).distance > 89.99)
    hits = forest.cast_rays(above, [0, 0, -1])
    np.testing.assert_array_equal(forest.object_at(hits.point), trees.id)
    assert forest.object_at([[np.nan] * 3])[0, 0] == -1

    assert [forest.remove_objects(trees.id[:5]), forest.remove_objects(trees.id[:6])] == [5, 1]
    forest.write(tmp_path / "felled.toml")
    scene = rc.Scene()
    scene.insert(scene.add_geometry(terrain.forest()))
    assert scene.remove_objects(0, trees.id[:6]) == 6
    copies = [pickle.loads(pickle.dumps(own)) for own in (forest, scene)]
    for copy in [forest, scene, *copies, rc.Forest.read(tmp_path / "felled.toml")]:
        is_felled = copy.cast_rays(above, [0, 0, -1]).distance > 80
        assert is_felled.tolist() == [True] * 6 + [False] * (len(trees) - 6)
    assert len(terrain.objects(21)) == len(trees) == len(forest.terrain().objects(21)) + 6
    with pytest.raises(TypeError, match=r"forest.terrain\(\)"):
        rc.viewshed(forest, (0, 0), radius=50)


@pytest.mark.parametrize("workers", [0, 2])
def test_a_streamer_follows_the_viewer_and_the_edits(workers):
    terrain = rc.Terrain(seed=4)
    streamer = rc.Streamer(terrain, cells=8, levels=4, pixels=60, workers=workers, surface=True)
    chunks = {}

    def take(update):
        for key in update.dropped:
            del chunks[key]
        chunks.update({chunk.key: chunk for chunk in update.added})
        assert sorted(chunks) == sorted(streamer.keys)

    for x in range(0, 300, 10):
        take(streamer.update([x, 0, terrain.height_at((x, 0))]))
    terrain.edit(rc.Edit.crater((300, 20), 30, 9))
    take(streamer.settle([300, 0, terrain.height_at((300, 0))]))
    underfoot, alone = chunks[0, 3, 0], terrain.build_chunk((0, 3, 0), 8, surface=True)
    assert streamer.is_settled
    assert not streamer.morph_weights((0, 3, 0)).any()
    np.testing.assert_array_equal(underfoot.heights, terrain.heights(9, (24, 0)))
    np.testing.assert_array_equal(alone.positions[:, 2], underfoot.heights.ravel())
    np.testing.assert_array_equal(alone.colours, terrain.map("colour", 9, (24, 0)).reshape(-1, 3))
    assert (alone.error, alone.spacing, alone.centre) == (0, 10, (280, 40, 0))
    with pytest.raises(ValueError, match="either in metres"):
        rc.Streamer(terrain, metres=1, pixels=2)


def test_a_character_rides_pushes_and_crouches():
    scene, tall, low = rc.Scene(), rc.Convex.capsule(0.4, 0.5), rc.Convex.sphere(0.4)
    deck = scene.insert(rc.Convex.cuboid([9, 9, 0.5]), [0, 0, -0.5], moving=True)
    beam = scene.insert(rc.Convex.cuboid([0.5, 9, 0.1]), [-3, 0, 1.3], moving=True)
    walker, fall = rc.Character(tall, rides_platforms=True), np.array([0, 0, -0.1])
    moved = walker.move_and_slide(scene, [2, 0, 0.95], fall)
    scene.set_poses(deck, rc.Pose([0, 1, -0.5], degrees=[0, 0, 90]))
    moved = walker.move_and_slide(scene, moved.pose, fall)
    assert (moved.standing_on, moved.turned) == (deck, pytest.approx(90))
    np.testing.assert_allclose(moved.carried, [-2, 3, 0], atol=1e-9)
    np.testing.assert_allclose(moved.pose.quaternion, [0, 0, 0.5**0.5, 0.5**0.5], atol=1e-9)

    moved = walker.move_and_slide(scene, moved.pose, [-3, 0, -0.1])
    assert moved.pushed.instance == beam
    crouched = walker.change_shape(scene, moved.pose, low)
    under = walker.move_and_slide(scene, crouched, moved.pushed.motion + fall).pose
    assert under.position[0] == pytest.approx(-3)
    assert walker.change_shape(scene, under, tall) is None
    assert walker.shape is low


def test_a_pose_gives_back_its_quaternion():
    given = np.random.default_rng(0).normal(size=(4, 5, 4))
    given /= np.linalg.norm(given, axis=-1, keepdims=True)
    np.testing.assert_allclose(abs((rc.Pose(quaternion=given).quaternion * given).sum(-1)), 1)
