"""The Python side of `cuda.*`: from device arrays to device arrays, against NVIDIA Warp on the same card.

For each scene it prints a line of JSON. Both sides are timed as CUDA graphs, so Python's time is in neither.
"""

import json
import sys
import time
from collections.abc import Callable
from functools import partial

import mujoco
import numpy as np
import ridgecast
import rigs
import warp as wp

CELLS, RAYS, STEPS, ROUNDS, BUILDERS = 1024, 1 << 22, 20, 5, ("lbvh", "sah", "median", "cubql")
FAR = 1e9

Meshes = dict[str, tuple[wp.Mesh, int]]
"""One mesh by the name of its builder, with the bytes of the mesh and its tree."""


@wp.func
def distance_to(mesh: wp.uint64, origin: wp.vec3, direction: wp.vec3, limit: float) -> float:
    query = wp.mesh_query_ray(mesh, origin, direction, limit)
    return wp.where(query.result, query.t, limit)


@wp.kernel(enable_backward=False)
def warp_rays(
    mesh: wp.uint64,
    origins: wp.array(dtype=wp.vec3),
    directions: wp.array(dtype=wp.vec3),
    out: wp.array(dtype=float),
) -> None:
    ray = wp.tid()
    out[ray] = distance_to(mesh, origins[ray], directions[ray], FAR)


@wp.kernel(enable_backward=False)
def warp_sensors(
    ground: wp.uint64,
    meshes: wp.array(dtype=wp.uint64),
    radii: wp.array(dtype=float),
    poses: wp.array(dtype=wp.transform),
    link_poses: wp.array2d(dtype=wp.transform),
    origins: wp.array(dtype=wp.vec3),
    directions: wp.array(dtype=wp.vec3),
    places: wp.array(dtype=int),
    limit: float,
    out: wp.array2d(dtype=float),
) -> None:
    robot, beam = wp.tid()
    origin = wp.transform_point(poses[robot], origins[beam])
    direction = wp.transform_vector(poses[robot], directions[beam])
    nearest = limit
    for link in range(meshes.shape[0]):
        pose = link_poses[robot, link]
        aside = wp.cross(wp.transform_get_translation(pose) - origin, direction)
        if wp.length_sq(aside) <= radii[link] * radii[link]:
            back = wp.transform_inverse(pose)
            start, way = wp.transform_point(back, origin), wp.transform_vector(back, direction)
            nearest = distance_to(meshes[link], start, way, nearest)
    out[robot, places[beam]] = distance_to(ground, origin, direction, nearest)


def seconds(step: Callable[[], object]) -> float:
    step()
    with wp.ScopedCapture() as capture:
        for _ in range(STEPS):
            step()
    times = []
    for _ in range(ROUNDS):
        wp.synchronize()
        start = time.perf_counter()
        wp.capture_launch(capture.graph)
        wp.synchronize()
        times.append((time.perf_counter() - start) / STEPS)
    return min(times)


def report(case: str, scene: str, unit: str, ours: float, builder: str, peer: float) -> None:
    name = f"Warp {wp.__version__} ({builder}) on {wp.get_device().name}"
    print(json.dumps([case, scene, unit, ours, name, peer]), file=sys.__stdout__, flush=True)


def race(
    case: str,
    scene: str,
    shape: tuple[int, ...],
    ours: Callable[..., object],
    peers: dict[str, Callable[..., object]],
    agreeing: float = 0.999,
) -> None:
    """Each side takes the array to fill, and Warp's fastest builder counts."""
    own, theirs = wp.zeros(shape, dtype=float), wp.zeros(shape, dtype=float)
    peer, builder = min((seconds(partial(step, theirs)), name) for name, step in peers.items())
    our_time = seconds(lambda: ours(out=own))
    share = np.isclose(own.numpy(), theirs.numpy(), rtol=1e-3, atol=1e-2).mean()
    assert share > agreeing, f"{case}, {scene}: only {share} of the rays agree with Warp"
    report(case, scene, "M rays/s", own.size / our_time / 1e6, builder, own.size / peer / 1e6)


def floats(values: np.ndarray, dtype: type = float) -> wp.array:
    return wp.array(np.ascontiguousarray(values, np.float32), dtype=dtype)


def warp_meshes(vertices: np.ndarray, triangles: np.ndarray) -> Meshes:
    meshes = {}
    for builder in BUILDERS:
        wp.synchronize()
        before = wp.get_mempool_used_mem_current()
        indices = wp.array(triangles.astype(np.int32).ravel(), dtype=int)
        try:
            mesh = wp.Mesh(floats(vertices, wp.vec3), indices, bvh_constructor=builder)
        except (RuntimeError, ValueError) as error:
            print(f"Warp's builder {builder} is left out: {error}")
            continue
        wp.synchronize()
        meshes[builder] = mesh, wp.get_mempool_used_mem_current() - before
    return meshes


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def camera(size: tuple[int, int], fov: float) -> np.ndarray:
    """The directions of its pixels by row and column, with x forward."""
    right, down = np.meshgrid(*(np.arange(side) - (side - 1) / 2 for side in size))
    focal = size[0] / 2 / np.tan(np.radians(fov / 2))
    return unit(np.stack([np.full(right.shape, focal), -right, -down], axis=-1))


def in_tiles(rings: int, columns: int) -> np.ndarray:
    """The order in which a rig traces its beams. Warp gets it too."""
    places = np.arange(rings * columns).reshape(rings, columns)
    return np.concatenate([places[first : first + 4].T.ravel() for first in range(0, rings, 4)])


def pose_rows(poses: ridgecast.Pose) -> np.ndarray:
    """Positions and quaternions (x, y, z, w), as Warp's transforms are."""
    quaternions = np.zeros((*poses.shape, 4))
    for own, rotation in zip(
        quaternions.reshape(-1, 4), poses.rotation.reshape(-1, 9), strict=True
    ):
        mujoco.mju_mat2Quat(own, rotation)
    return np.concatenate([poses.position, np.roll(quaternions, -1, axis=-1)], axis=-1)


def peers_with_sensors(
    grounds: Meshes,
    poses: ridgecast.Pose,
    beams: tuple[np.ndarray, np.ndarray],
    limit: float,
    links: tuple[list[Meshes], np.ndarray] | None = None,
) -> dict[str, Callable[..., object]]:
    origins, directions = np.broadcast_arrays(*beams)
    order, count = in_tiles(*origins.shape[:2]), poses.shape[0]
    meshes, link_poses = links or ([], np.zeros((count, 1, 7)))
    corners = [next(iter(each.values()))[0].points.numpy() for each in meshes]
    arrays = [
        floats(np.array([np.linalg.norm(vertices, axis=1).max() for vertices in corners])),
        floats(pose_rows(poses), wp.transform),
        floats(link_poses, wp.transform),
        *(floats(each.reshape(-1, 3)[order], wp.vec3) for each in (origins, directions)),
        wp.array(order, dtype=int),
        limit,
    ]

    def peer(builder: str) -> Callable[..., object]:
        ids = wp.array([each[builder][0].id for each in meshes], dtype=wp.uint64)
        inputs = [grounds[builder][0].id, ids, *arrays]
        return lambda out: wp.launch(warp_sensors, out.shape, [*inputs, out])

    return {builder: peer(builder) for builder in grounds}


def on_ground(field: ridgecast.HeightField, count: int, margin: float) -> ridgecast.Hits:
    places = np.random.default_rng(1).uniform(margin, CELLS - margin, (count, 2))
    return field.cast_rays(np.column_stack([places, np.full(count, 1e3)]), [0, 0, -1])


def rays(field: ridgecast.HeightField, grounds: Meshes) -> None:
    heights, side = field.heights, round(RAYS**0.5)
    lift = heights.max() + 0.12 * np.linalg.norm([CELLS, CELLS, np.ptp(heights)])
    eye = np.array([0.02 * CELLS, 0.02 * CELLS, lift])
    pitch = np.degrees(np.arctan2(lift - heights.mean(), 0.28 * CELLS * 2**0.5))
    view = ridgecast.Pose(degrees=(0, pitch, 45)).transform_vectors(camera((side, side), 50))
    hits, scatter = on_ground(field, RAYS, 0), np.random.default_rng(2).normal(size=(RAYS, 3))
    batches = {
        "primary": (np.tile(eye, (RAYS, 1)), view.reshape(-1, 3)[in_tiles(side, side)]),
        "diffuse": (hits.point + 1e-3 * hits.normal, unit(hits.normal + 0.999 * unit(scatter))),
    }
    caster = ridgecast.RayCaster(field, miss=FAR)
    for name, batch in batches.items():
        inputs = [floats(each, wp.vec3) for each in batch]
        peers = {
            builder: partial(
                lambda own, out: wp.launch(warp_rays, RAYS, [*own, out]), [mesh.id, *inputs]
            )
            for builder, (mesh, _) in grounds.items()
        }
        race("cuda.rays", name, (RAYS,), partial(caster.cast, *inputs), peers)


def sensors(field: ridgecast.HeightField, grounds: Meshes) -> None:
    elevations = np.linspace(22.5, -22.5, 64)
    around, up = np.radians(np.meshgrid(np.arange(1024) * 360 / 1024, elevations))
    spin = np.stack([np.cos(up) * np.cos(around), np.cos(up) * np.sin(around), np.sin(up)], -1)
    ahead, left = np.meshgrid(np.arange(-8, 9) * 0.1, np.arange(5, -6, -1) * 0.1)
    grid, origin, kinds = np.stack([ahead, left, 0 * left], axis=-1), np.zeros(3), ridgecast.Sensor
    for name, count, sensor, beams, lift in (
        ("probes", rigs.COUNT, kinds.probes(), (grid, np.array([0, 0, -1.0])), 20),
        (
            "cameras",
            rigs.COUNT,
            kinds.depth_camera((64, 48), 90),
            (origin, camera((64, 48), 90)),
            1,
        ),
        ("LiDAR", rigs.COUNT // 16, kinds.lidar(elevations, 360 / 1024), (origin, spin), 1.8),
    ):
        degrees = np.random.default_rng(3).uniform(0, (0, 0, 360), (count, 3))
        poses = ridgecast.Pose(
            on_ground(field, count, 0.1 * CELLS).point + (0, 0, lift), degrees=degrees
        )
        rig = ridgecast.Rig(field, sensor, count, miss=100, device="cuda")
        ours, peers = (
            partial(rig.scan, floats(pose_rows(poses))),
            peers_with_sensors(grounds, poses, beams, 100.0),
        )
        race("cuda.sensors", name, (count, rig.shape[1] * rig.shape[2]), ours, peers)


def link_mesh(kind: int, size: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A box, a cylinder or a capsule, as a profile that is turned about z."""
    radius, half, segments, stretch = size[0], size[1], 16, np.ones(3)
    profile = np.array([[0, -half], [radius, -half], [radius, half], [0, half]])
    if kind == mujoco.mjtGeom.mjGEOM_BOX:
        profile, segments, stretch = np.array([[0, -1], [2**0.5, -1], [2**0.5, 1], [0, 1]]), 4, size
    elif kind == mujoco.mjtGeom.mjGEOM_CAPSULE:
        angles = np.radians([-90, -60, -30, 0, 0, 30, 60, 90])
        profile = radius * np.column_stack([np.cos(angles), np.sin(angles)])
        profile[:, 1] += np.repeat([-half, half], 4)
    turns = (np.arange(segments) + 0.5) * 2 * np.pi / segments
    vertices = np.array(
        [[out * np.cos(turn), out * np.sin(turn), z] for out, z in profile for turn in turns]
    )
    first = np.arange(len(vertices) - segments)
    second = first - first % segments + (first + 1) % segments
    quads = [first, second, second + segments, first, second + segments, first + segments]
    return vertices * stretch, np.column_stack(quads).reshape(-1, 3)


def robots() -> None:
    """`rig.cameras`, with the links' poses on the card."""
    course = ridgecast.Course()
    bodies, model = rigs.bodies_on(course, False), mujoco.MjModel.from_xml_string(rigs.LONE_ROBOT)
    scene, _ = rigs.fleet(course, bodies)
    instances = scene.instances()
    by_robot = np.argsort(scene.environments(), kind="stable")[1:].reshape(rigs.COUNT, -1)
    link_poses, mesh = pose_rows(instances.poses[by_robot]), course.to_mesh()
    sensor = ridgecast.Sensor.depth_camera((64, 48), 90, max_range=10)
    mount = ridgecast.Pose((0.1, 0, 0.15), degrees=(0, 30, 0))
    moving = instances.ids[by_robot]
    rig = ridgecast.Rig(
        scene, sensor, rigs.COUNT, mount=mount, miss=10, moving=moving, device="cuda"
    )
    ours = partial(rig.scan, floats(bodies), instance_poses=floats(link_poses))

    parts = [
        warp_meshes(*link_mesh(*geom))
        for geom in zip(model.geom_type, model.geom_size, strict=True)
    ]
    eyes = ridgecast.Pose(bodies[:, :3], quaternion=bodies[:, 3:]) @ mount
    grounds, beams = warp_meshes(mesh.vertices, mesh.triangles), (np.zeros(3), camera((64, 48), 90))
    peers = peers_with_sensors(grounds, eyes, beams, 10.0, (parts, link_poses))
    # Warp's links have facets.
    race("cuda.robots", "course", (rigs.COUNT, 3072), ours, peers, 0.99)


def main(cases: list[str]) -> None:
    recipe = {"cell_size": 1, "feature_size": 512, "relief": 125, "roughness": 0.55}
    field = ridgecast.Terrain(seed=1, landscape="fractal", **recipe).bake(CELLS + 1)
    north, east = np.mgrid[: CELLS + 1, : CELLS + 1]
    vertices = np.stack([east, north, field.heights[::-1]], axis=-1).reshape(-1, 3)
    corners = (north * (CELLS + 1) + east)[:-1, :-1].reshape(-1, 1)
    triangles = (corners + [0, 1, CELLS + 2, 0, CELLS + 2, CELLS + 1]).reshape(-1, 3)
    grounds = warp_meshes(vertices, triangles)
    if "cuda.memory" in cases:
        peer, builder = min((size, name) for name, (_, size) in grounds.items())
        ours = ridgecast.RayCaster(field).device_bytes
        report(
            "cuda.memory",
            "generated",
            "B/sample",
            ours / len(vertices),
            builder,
            peer / len(vertices),
        )
    if "cuda.rays" in cases:
        rays(field, grounds)
    if "cuda.sensors" in cases:
        sensors(field, grounds)
    if "cuda.robots" in cases:
        robots()


if __name__ == "__main__":
    # Warp prints its progress, and standard output is for the figures.
    sys.stdout = sys.stderr
    wp.set_device("cuda:0")
    main(sys.argv[1:])
