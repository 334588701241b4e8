"""The Python side of `rig.*`. For each scene it prints a line of JSON with the rays per second."""

import json
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import mujoco
import numpy as np
import ridgecast
from ridgecast.mujoco import Bridge

COUNT, CELL, ROUNDS = 4096, 0.1, 5
# MuJoCo would take a quarter of a minute for all robots, so it casts for every so many.
PEER_STRIDE = 16
# NumPy is fastest on so many robots at a time, whose temporaries stay in the cache.
NUMPY_CHUNK = 128

LEG = """<body pos="{x} {y} 0"><joint axis="1 0 0"/><geom type="cylinder" size="0.046 0.03" zaxis="0 1 0"/>
<body pos="0 {side} 0"><joint axis="0 1 0" ref="-35"/><geom type="capsule" size="0.02" fromto="0 0 0 0 0 -0.2"/>
<body pos="0 0 -0.2"><joint axis="0 1 0" ref="70"/><geom type="capsule" size="0.015" fromto="0 0 0 0 0 -0.2"/>
</body></body></body>"""
LEGS = "".join(LEG.format(x=x, y=y, side=y * 1.5) for x in (0.19, -0.19) for y in (0.05, -0.05))
ROBOT = f'<body><freejoint/><geom type="box" size="0.19 0.05 0.06"/>{LEGS}</body>'
LONE_ROBOT = f"<mujoco><worldbody>{ROBOT}</worldbody></mujoco>"


def race(*contestants: Callable[[], object]) -> list[float]:
    """The least CPU time of each, from rounds in which they take turns."""

    def seconds(work: Callable[[], object]) -> float:
        start = time.process_time()
        work()
        return time.process_time() - start

    return np.min([[seconds(work) for work in contestants] for _ in range(ROUNDS)], axis=0).tolist()


def report(case: str, scene: str, ours: float, peer_name: str, peer: float) -> None:
    print(json.dumps([case, scene, ours / 1e6, peer_name, peer / 1e6]), flush=True)


def numpy_probes(planes: np.ndarray, poses: np.ndarray, out: np.ndarray) -> None:
    """`planes` has each triangle's height at its cell's corner, and its rise east and north."""
    columns = planes.shape[2]
    base, east, north = planes.reshape(3, -1)
    ahead, left = (
        each.ravel().astype(np.float32)
        for each in np.meshgrid(np.arange(-8, 9), np.arange(5, -6, -1))
    )
    for first in range(0, COUNT, NUMPY_CHUNK):
        x, y, z, _, _, k, w = poses[first : first + NUMPY_CHUNK].T[..., None]
        cosine, sine = w * w - k * k, 2 * w * k
        u, v = x / CELL + cosine * ahead - sine * left, y / CELL + sine * ahead + cosine * left
        column, row = np.floor(u), np.floor(v)
        u -= column
        v -= row
        index = ((row * columns + column) * 2 + (v > u)).astype(np.intp)
        heights = base.take(index) + u * east.take(index) + v * north.take(index)
        np.subtract(z, heights, out=out[first : first + NUMPY_CHUNK])


def planes_of(ground: ridgecast.Course | ridgecast.HeightField) -> np.ndarray:
    assert ground.bounds is not None
    x, y = np.meshgrid(*(np.arange(round(side / CELL)) for side in ground.bounds[1, :2]))
    halves = []
    for u, v in ((0.6, 0.1), (0.1, 0.6)):
        at, east, north = (
            ground.height_at(np.stack([x + u + du, y + v + dv], -1) * CELL)
            for du, dv in ((0, 0), (0.3, 0), (0, 0.3))
        )
        east, north = (east - at) / 0.3, (north - at) / 0.3
        halves.append([at - u * east - v * north, east, north])
    return np.ascontiguousarray(np.moveaxis(halves, 0, -1), np.float32)


def bodies_on(course: ridgecast.Course, are_on_grid_lines: bool) -> np.ndarray:
    """Positions and quaternions: at the spawn points, or anywhere near them and facing any way."""
    random = np.random.default_rng(0)
    positions, yaw = random.choice(course.spawn_points.reshape(-1, 3), COUNT), np.zeros(COUNT)
    if not are_on_grid_lines:
        positions[:, :2] += random.uniform(-3, 3, (COUNT, 2))
        yaw = random.uniform(-np.pi, np.pi, COUNT)
    positions[:, 2] = (
        np.maximum(course.height_at(positions[:, :2]), np.minimum(positions[:, 2], 0)) + 0.35
    )
    return np.column_stack([positions, np.zeros((COUNT, 2)), np.sin(yaw / 2), np.cos(yaw / 2)])


def probes(course: ridgecast.Course) -> None:
    for name, ground in (("field", course.to_field()), ("course", course)):
        planes, rig = planes_of(ground), ridgecast.Rig(ground, ridgecast.Sensor.probes(), COUNT)
        for place, are_on_grid_lines in (("", False), (", on lines", True)):
            poses = (bodies_on(course, are_on_grid_lines) + (0, 0, 20, 0, 0, 0, 0)).astype(
                np.float32
            )
            ours, theirs = (np.zeros((COUNT, 187), np.float32) for _ in range(2))
            seconds = race(
                partial(rig.scan, poses, out=ours), partial(numpy_probes, planes, poses, theirs)
            )
            sample = ridgecast.Pose(poses[::64, :3], quaternion=poses[::64, 3:])
            np.testing.assert_allclose(
                ours[::64],
                ridgecast.scan(ground, ridgecast.Sensor.probes(), sample).range.reshape(-1, 187),
                rtol=1e-6,
            )
            # On a riser, NumPy's rounding may pick the other side.
            assert np.isclose(ours, theirs, atol=1e-3).mean() > (
                0.8 if are_on_grid_lines and ground is course else 0.999
            )
            report(
                "rig.probes",
                name + place,
                ours.size / seconds[0],
                f"NumPy {np.__version__}",
                ours.size / seconds[1],
            )


def model_on(course: ridgecast.Course) -> mujoco.MjModel:
    """The robot, on the course as boxes and height fields. As one mesh, rays take 100 times as long."""
    with tempfile.TemporaryDirectory() as name:
        course.write(Path(name, "course.xml"))
        text = f'<mujoco><include file="course.xml"/><worldbody>{ROBOT}</worldbody></mujoco>'
        Path(name, "robot.xml").write_text(text)
        return mujoco.MjModel.from_xml_path(str(Path(name, "robot.xml")))


def joints_at(poses: np.ndarray) -> np.ndarray:
    legs = np.random.default_rng(1).normal(0, 0.4, (COUNT, 12))
    return np.hstack([poses[:, :3], np.roll(poses[:, 3:], 1, axis=1), legs])


def fleet(
    course: ridgecast.Course, poses: np.ndarray
) -> tuple[ridgecast.Scene, Callable[[], None]]:
    """A scene with each robot's 13 links in group 0, and the call that moves them all."""
    model = mujoco.MjModel.from_xml_string(LONE_ROBOT)
    state, scene = mujoco.MjData(model), ridgecast.Scene()
    batch = SimpleNamespace(geom_xpos=np.zeros((COUNT, 13, 3)), geom_xmat=np.zeros((COUNT, 13, 9)))
    for robot, joints in enumerate(joints_at(poses)):
        state.qpos = joints
        mujoco.mj_kinematics(model, state)
        batch.geom_xpos[robot], batch.geom_xmat[robot] = state.geom_xpos, state.geom_xmat
    scene.insert(course)
    move = partial(Bridge(scene, model, COUNT, group=0).update, batch)
    move()
    return scene, move


def cameras(course: ridgecast.Course) -> None:
    model, poses = model_on(course), bodies_on(course, False)
    (scene, move), state, joints = fleet(course, poses), mujoco.MjData(model), joints_at(poses)
    reach, mount = 10, ridgecast.Pose((0.1, 0, 0.15), degrees=(0, 30, 0))
    camera = ridgecast.Sensor.depth_camera((64, 48), max_range=reach)
    rig = ridgecast.Rig(scene, camera, COUNT, mount=mount, miss=-1)
    ours, theirs = np.zeros((COUNT, 3072), np.float32), np.zeros((COUNT // PEER_STRIDE, 3072))

    right, down = np.meshgrid(np.arange(64) - 31.5, np.arange(48) - 23.5)
    beams = np.stack([np.full(right.shape, 32), -right, -down], axis=-1).reshape(-1, 3)
    eyes = ridgecast.Pose(poses[::PEER_STRIDE, :3], quaternion=poses[::PEER_STRIDE, 3:]) @ mount
    directions = eyes[:, None].transform_vectors(
        beams / np.linalg.norm(beams, axis=1, keepdims=True)
    )
    ids, peer_seconds = np.zeros(3072, np.int32), []

    def step() -> None:
        move()
        rig.scan(poses, out=ours)

    def peer() -> None:
        """Only the rays count, since a simulation has done the kinematics already."""
        peer_seconds.append(0.0)
        for row, (eye, rays) in enumerate(zip(eyes.position, directions, strict=True)):
            state.qpos = joints[row * PEER_STRIDE]
            mujoco.mj_kinematics(model, state)
            start = time.process_time()
            mujoco.mj_multiRay(
                model, state, eye, rays.ravel(), None, 1, -1, ids, theirs[row], None, 3072, reach
            )
            peer_seconds[-1] += time.process_time() - start

    seconds, _ = race(step, peer)
    assert (
        np.isclose(ours[::PEER_STRIDE], np.where(theirs > reach, -1, theirs), atol=1e-3).mean()
        > 0.999
    )
    report(
        "rig.cameras",
        "course",
        ours.size / seconds,
        f"MuJoCo {mujoco.__version__}",
        theirs.size / min(peer_seconds),
    )


if __name__ == "__main__":
    ridgecast.set_threads(1)
    for case, run in (("rig.probes", probes), ("rig.cameras", cameras)):
        if case in sys.argv[1:]:
            run(ridgecast.Course())
