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
# MuJoCo would take minutes for all robots, so it casts for every so many.
PEER_STRIDE = 128
# NumPy is fastest on so many robots at a time, whose temporaries stay in the cache.
NUMPY_CHUNK = 128

LEG = """<body pos="{x} {y} 0"><joint axis="1 0 0"/><geom type="cylinder" size="0.046 0.03" zaxis="0 1 0"/>
<body pos="0 {side} 0"><joint axis="0 1 0" ref="-35"/><geom type="capsule" size="0.02" fromto="0 0 0 0 0 -0.2"/>
<body pos="0 0 -0.2"><joint axis="0 1 0" ref="70"/><geom type="capsule" size="0.015" fromto="0 0 0 0 0 -0.2"/>
</body></body></body>"""
LEGS = "".join(LEG.format(x=x, y=y, side=y * 1.5) for x in (0.19, -0.19) for y in (0.05, -0.05))
ROBOT = f'<body><freejoint/><geom type="box" size="0.19 0.05 0.06"/>{LEGS}</body>'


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


def models_of(course: ridgecast.Course) -> list[mujoco.MjModel]:
    """The robot on the course as boxes and height fields, and on the course as one mesh."""
    as_mesh = '<asset><mesh name="m" file="course.obj" inertia="shell"/></asset><worldbody><geom type="mesh" mesh="m" contype="0" conaffinity="0"/></worldbody>'
    with tempfile.TemporaryDirectory() as name:
        folder, models = Path(name), []
        course.write(folder / "course.xml")
        course.write(folder / "course.obj")
        for ground in ('<include file="course.xml"/>', as_mesh):
            (folder / "robot.xml").write_text(
                f"<mujoco>{ground}<worldbody>{ROBOT}</worldbody></mujoco>"
            )
            models.append(mujoco.MjModel.from_xml_path(str(folder / "robot.xml")))
    return models


def cameras(course: ridgecast.Course) -> None:
    models, poses, scene = models_of(course), bodies_on(course, False), ridgecast.Scene()
    joints = np.hstack(
        [
            poses[:, :3],
            np.roll(poses[:, 3:], 1, axis=1),
            np.random.default_rng(1).normal(0, 0.4, (COUNT, 12)),
        ]
    )
    states = [mujoco.MjData(model) for model in models]

    def posed(which: int, robot: int) -> mujoco.MjData:
        states[which].qpos = joints[robot]
        mujoco.mj_kinematics(models[which], states[which])
        return states[which]

    geoms = [
        (state.geom_xpos.copy(), state.geom_xmat.copy())
        for state in map(partial(posed, 1), range(COUNT))
    ]
    batch = SimpleNamespace(
        geom_xpos=np.array([each[0] for each in geoms]),
        geom_xmat=np.array([each[1] for each in geoms]),
    )
    scene.insert(course)
    bridge = Bridge(scene, models[1], COUNT, world=False)
    assert bridge.instances.shape == (COUNT, 13)
    reach, mount = 10, ridgecast.Pose((0.1, 0, 0.15), degrees=(0, 30, 0))
    rig = ridgecast.Rig(
        scene, ridgecast.Sensor.depth_camera((64, 48), max_range=reach), COUNT, mount=mount, miss=-1
    )
    ours, theirs = np.zeros((COUNT, 3072), np.float32), np.zeros((2, COUNT // PEER_STRIDE, 3072))

    right, down = np.meshgrid(np.arange(64) - 31.5, np.arange(48) - 23.5)
    beams = np.stack([np.full(right.shape, 32), -right, -down], axis=-1).reshape(-1, 3)
    eyes = ridgecast.Pose(poses[::PEER_STRIDE, :3], quaternion=poses[::PEER_STRIDE, 3:]) @ mount
    directions = eyes[:, None].transform_vectors(
        beams / np.linalg.norm(beams, axis=1, keepdims=True)
    )
    ids = np.zeros(3072, np.int32)

    def step() -> None:
        bridge.update(batch)
        rig.scan(poses, out=ours)

    def peer(which: int) -> None:
        for row, (eye, rays) in enumerate(zip(eyes.position, directions, strict=True)):
            state = posed(which, row * PEER_STRIDE)
            mujoco.mj_multiRay(
                models[which],
                state,
                eye,
                rays.ravel(),
                None,
                1,
                -1,
                ids,
                theirs[which, row],
                None,
                3072,
                reach,
            )

    seconds = race(step, partial(peer, 0), partial(peer, 1))
    for found in np.where(theirs > reach, -1, theirs):
        assert np.isclose(ours[::PEER_STRIDE], found, atol=1e-3).mean() > 0.999
    rates = theirs[0].size / np.array(seconds[1:])
    print(
        f"  MuJoCo: {rates[0] / 1e6:.3f} M rays/s on geoms, {rates[1] / 1e6:.3f} on a mesh",
        file=sys.stderr,
    )
    report(
        "rig.cameras", "course", ours.size / seconds[0], f"MuJoCo {mujoco.__version__}", rates.max()
    )


if __name__ == "__main__":
    ridgecast.set_threads(1)
    for case, run in (("rig.probes", probes), ("rig.cameras", cameras)):
        if case in sys.argv[1:]:
            run(ridgecast.Course())
