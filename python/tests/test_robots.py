import pickle
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import ridgecast as rc

FLOOR = rc.HeightField(np.zeros((2, 2)), 100)
PROBES = rc.Sensor.probes(noise=0.05, dropout=0.1)


def standing(count, height=1.0):
    return np.tile([50, 50, height], (count, 1))


def test_a_course_is_that_of_its_settings_its_file_and_the_command_line(cli, tmp_path):
    course = rc.Course(
        ["rough", "stairs-down", "gaps"], levels=2, seed=2**64 - 1, bumps=0.02, count=2
    )
    flags = [
        "--course",
        "rough,stairs-down,gaps",
        "--levels",
        "2",
        "--bumps",
        "0.02",
        "--lane-count",
        "2",
    ]
    cli("generate", *flags, "--seed", 2**64 - 1, "-o", "theirs.npy")
    course.write(tmp_path / "course.toml")
    scene = rc.Scene()
    scene.insert(course)
    copies = [
        rc.Course(**course.settings),
        rc.read(tmp_path / "course.toml"),
        pickle.loads(pickle.dumps(scene)).geometries()[0],
    ]
    for copy in [course, *copies]:
        np.testing.assert_array_equal(copy.to_field().heights, np.load(tmp_path / "theirs.npy"))
    assert course.shape == (2, 6) and course.difficulties[:, 0].tolist() == [0, 1]
    patches = course.flat_patches(5, 0.3, 0.05)
    np.testing.assert_allclose(course.height_at(patches[:, 2:, :, :2]), patches[:, 2:, :, 2])
    assert (patches[:, 2:, :, :2] // 8 == np.stack(np.mgrid[:2, 2:6], -1)[:, :, None]).all()
    assert np.isnan(course.flat_patches(2, 5)).all()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rc.Course(["stars"]), "lane 0: .*stairs"),
        (lambda: rc.Course(["gaps"], level=3), "unknown key `level`"),
        (lambda: rc.Course([{"kind": "gaps", "range": (1, 2, 3)}]), "two numbers"),
        (lambda: rc.Course(cell_size=np.nan), "cell_size is nan"),
        (lambda: rc.Sensor.preset("vlp-32"), "vlp-16"),
        (lambda: rc.Sensor.probes(planar=True), "only a camera"),
        (lambda: rc.Sensor.beams([[1, 0, 0], [0, 0, 0]]), "beam 1"),
        (lambda: rc.Rig(FLOOR, PROBES, 3, environment=[0, 1]), "each of the 3"),
        (lambda: rc.Rig(FLOOR, PROBES, 3, follow="yaw"), "heading"),
        (lambda: rc.Rig(FLOOR, PROBES, 3, outputs=["colour"]), "incidence"),
        (lambda: rc.scan(FLOOR, PROBES, [1, 1, 1], labels=[1, 2]), "2 labels for 1"),
    ],
)
def test_wrong_settings_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_robots_on_one_spot_see_only_their_own_environment():
    scene, count = rc.Scene(), 50
    scene.insert(FLOOR)
    heights = np.linspace(0.2, 0.7, count)
    bodies = scene.insert(
        rc.Convex.cuboid([2, 2, 0.1]),
        standing(count, 0) + heights[:, None] * (0, 0, 1),
        moving=True,
        environment=np.arange(count),
        group=3,
    )
    rig = rc.Rig(
        scene,
        rc.Sensor.probes(),
        count,
        outputs=["instance", "label", "normal"],
        labels=np.arange(count + 1) + 5,
    )
    found = rig.scan(standing(count))
    np.testing.assert_allclose(found.range[:, 3, 3], 0.9 - heights, atol=1e-6)
    assert (found.instance[:, 0, 0] == bodies).all() and (found.label == found.instance + 5).all()
    assert (
        (found.normal == (0, 0, 1)).all()
        and found.point is None
        and found.range.dtype == np.float32
    )
    scene.set_poses(bodies, standing(count, 0.4))
    np.testing.assert_allclose(rig.scan(standing(count)).range, 0.5)
    for hidden in ({"exclude_group": 3}, {"exclude_instances": bodies}, {"environment": 99}):
        assert (
            rc.Rig(scene, rc.Sensor.probes(), count, **hidden).scan(standing(count)).range == 1
        ).all()


def test_every_form_of_pose_reads_the_same():
    random, camera = np.random.default_rng(0), rc.Sensor.depth_camera((8, 6))
    turns, positions = random.normal(size=(9, 4)), standing(9)
    poses, rig = rc.Pose(positions, quaternion=turns), rc.Rig(FLOOR, camera, 9)
    expected = rc.scan(FLOOR, camera, poses).range
    for given in (poses, poses.matrix, np.hstack([positions, turns]), [poses[k] for k in range(9)]):
        np.testing.assert_allclose(rig.scan(given).range, expected, rtol=1e-6)
    scalar_first = np.hstack([positions, np.roll(turns, 1, axis=1)]).astype(np.float32)
    np.testing.assert_allclose(
        rc.Rig(FLOOR, camera, 9, scalar_first=True).scan(scalar_first).range, expected, rtol=1e-4
    )


def test_a_wrong_step_names_the_environment_and_leaves_the_rig_as_it_was():
    rig, good = rc.Rig(FLOOR, PROBES, 4), standing(4)
    with_nan = good.copy()
    with_nan[2, 1] = np.nan
    shared = np.zeros(rig.shape, np.float32)
    for poses, keywords, message in [
        (with_nan, {}, "environment 2: .*NaN"),
        (np.hstack([good, np.zeros((4, 4))]), {}, "environment 0: .*rotation"),
        (good[:3], {}, "each of the 4 environments"),
        ([[1, 1, 1]] * 3 + [[1, 1]], {}, "environment 3"),
        ([[1, 1, 1], None, None, None], {}, "environment 1"),
        (good, {"only": [4]}, "only"),
        (good, {"out": np.zeros(rig.shape)}, "float32"),
        (good, {"out": shared[1:]}, "shape"),
        (good, {"out": {"range": shared, "incidence": shared}}, "overlaps"),
        (good, {"end_poses": good}, "rate"),
    ]:
        with pytest.raises((ValueError, TypeError), match=message):
            rig.scan(poses, **keywords)
    np.testing.assert_array_equal(rig.scan(good).range, rc.Rig(FLOOR, PROBES, 4).scan(good).range)
    assert np.isfinite(rig.scan(with_nan, only=[0]).range).any(axis=(1, 2)).tolist() == [
        True,
        False,
        False,
        False,
    ]


def test_results_stay_while_held_and_steps_reuse_their_memory():
    rig, poses = rc.Rig(FLOOR, PROBES, 2000, miss=9), standing(2000)
    row = rig.scan(poses).range[7]
    copy = row.copy()
    for _ in range(3):
        last = rig.scan(poses)
    tracemalloc.start()
    for _ in range(5):
        last = rig.scan(poses)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 20_000 and (row == copy).all() and (last.range[7] != row).any()

    resumed = pickle.loads(pickle.dumps(rig))
    assert (resumed.scan(poses).range == rig.scan(poses).range).all()
    rig.reset()
    with ThreadPoolExecutor(3) as threads:
        assert sum((each.range[7] == row).all() for each in threads.map(rig.scan, [poses] * 6)) == 1


def test_some_robots_are_written_into_the_columns_of_an_observation():
    rig, observations = rc.Rig(FLOOR, rc.Sensor.probes(), 3), np.full((3, 235), -1, np.float32)
    rig.scan(standing(3), only=[True, False, True], out=observations[:, 48:])
    assert observations[:, 47:49].tolist() == [[-1, 1], [-1, -1], [-1, 1]]
    first = rig.scan(standing(3))
    assert rig.scan(standing(3, 2), only=[1], out=first).range is first.range
    assert first.range[:, 0, 0].tolist() == [1, 2, 1]


def test_scans_at_one_time_differ_and_none_runs_past_the_trajectory():
    ranges = rc.scan(FLOOR, rc.Sensor.probes(noise=0.05), standing(500), times=0.02).range
    assert ranges.std(0).mean() == pytest.approx(0.05, rel=0.05)
    for start in (0, 1403636580.8385556):
        for sensor, count in (
            (rc.Sensor.lidar([-45], 1, rate=10), 10),
            (rc.Sensor.probes(rate=10), 11),
        ):
            assert (
                len(rc.scan(FLOOR, sensor, standing(2), [start, start + 1], trajectory=True))
                == count
            )


def test_bare_ground_lies_under_a_tree():
    scene, probe = rc.Scene(), rc.Sensor.probes((1, 1))
    scene.insert(FLOOR, [0, 0, 3])
    scene.insert(rc.Convex.sphere(2), [[50, 50, 9], [50, 50, -5]])
    heights = [
        rc.scan(scene, probe, [50, 50, 1], above_ground=how).points[0, 2] for how in (True, "bare")
    ]
    assert heights == [11, 3]


def test_a_dataset_is_that_of_the_command_line_and_its_poses_read_back(cli, tmp_path, field):
    field.to_map().write(tmp_path / "field.tif")
    (tmp_path / "path.txt").write_text("0 5 5 9 0 0 0 1\n0.25 9 9 9 0 0 0.6 0.8\n")
    poses, times = rc.read_poses(tmp_path / "path.txt")
    lidar = rc.Sensor.preset("vlp-16", noise=0.01)
    assert (
        rc.write_dataset(tmp_path / "ours", field, lidar, poses, times, reflectivity=0.5, labels=40)
        == 2
    )
    cli(
        *[
            "scan",
            "field.tif",
            "--poses",
            "path.txt",
            "--sensor",
            "vlp-16",
            "--noise",
            "0.01",
            "--dataset",
            "kitti",
            "--reflectivity",
            "0.5",
            "--labels",
            "40",
            "-o",
            "theirs",
        ]
    )
    for name in ("velodyne/000001.bin", "labels/000001.label", "poses.txt"):
        assert (
            (tmp_path / "ours" / name).read_bytes()
            == (tmp_path / "theirs" / name).read_bytes()
            != b""
        )
    poses, times = rc.read_poses(tmp_path / "ours/poses.txt")
    assert times is None and poses.position.round(9).tolist() == [[5, 5, 9], [6.6, 6.6, 9]]
    with pytest.raises(ValueError, match="new or empty folder"):
        rc.write_dataset(tmp_path / "ours", field, lidar, poses)


def test_signed_distances_and_turning_sweeps():
    found = FLOOR.signed_distances([[50, 50, 2], [50, 50, -3]])
    assert found.distance.tolist() == [2, -3] and (found.gradient == (0, 0, 1)).all()
    rod, start = rc.Convex.cuboid([2, 0, 0]), [50, 50, 1]
    assert not FLOOR.sweep(rod, start, [0, 0, 0]).hit
    np.testing.assert_allclose(
        FLOOR.sweep(rod, start, [0, 0, 0], turns=[[0, 60, 0], [0, 0, 60]]).fraction, [0.5, np.inf]
    )
    assert FLOOR.sweep(rod, start, rc.Pose(start, degrees=(0, 120, 0))).fraction == pytest.approx(
        0.25
    )


def test_small_cells_warn_and_the_remedy_helps(recwarn):
    rc.Terrain(cell_size=0.05, relief=12)
    rc.Terrain(cell_size=1)
    assert not recwarn
    with pytest.warns(UserWarning, match="200 times as steep.*relief to 12,"):
        rc.Terrain(cell_size=0.05)
