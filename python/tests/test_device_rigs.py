"""Rigs and ray casters on `device="gpu"` and `device="cuda"`.

CUDA is a stand-in that runs the real kernels on the host, or with RIDGECAST_TEST_CARD the first card.
"""

import contextlib
import ctypes
import ctypes.util
import os
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import ridgecast as rc

pytestmark = pytest.mark.filterwarnings("ignore:the adapter")
HAS_CARD = "RIDGECAST_TEST_CARD" in os.environ
needs_the_stand_in = pytest.mark.skipif(HAS_CARD, reason="it looks inside the driver")
OUTPUTS = ["point", "normal", "incidence", "instance", "label"]
Size = ctypes.c_size_t


class Array:
    """A framework's array. `view` is NumPy's view of a copy on the host, and gives it its strides."""

    def __init__(self, cuda, address, whole, view, stream=None):
        self.cuda, self.address, self.whole, self.view = cuda, address, whole, view
        start = address + view.ctypes.data - whole.ctypes.data
        self.ndim = view.ndim
        self.__cuda_array_interface__ = view.__array_interface__ | {
            "data": (start, False),
            "stream": stream,
        }

    def __getitem__(self, index):
        return Array(self.cuda, self.address, self.whole, self.view[index])

    def set(self, values):
        self.view[...] = values
        self.cuda.call("cuMemcpyHtoD_v2", self.address, self.whole.ctypes.data, self.whole.nbytes)
        self.cuda.call("cuCtxSynchronize")
        return self


class Cuda:
    """The driver's own API, as a framework calls it."""

    def __init__(self):
        self.folder = Path()
        if not HAS_CARD:
            build = Path(__file__).parents[2] / "crates/ridgecast-gpu/tests/host_cuda/build"
            self.folder = Path(subprocess.check_output(build, text=True).strip())
            os.environ["RIDGECAST_NVRTC"] = str(self.folder / "libnvrtc.so.13")
        self.driver = ctypes.CDLL(str(self.folder / "libcuda.so.1"))
        self.call("cuInit", 0)
        self.call("cuCtxPushCurrent_v2", self.make("cuDevicePrimaryCtxRetain", 0))
        self.stream = self.make("cuStreamCreate", 1)

    def call(self, name, *arguments):
        assert getattr(self.driver, name)(*map(Size, arguments)) == 0, name

    def make(self, name, *arguments):
        made = Size()
        self.call(name, ctypes.addressof(made), *arguments)
        return made.value

    def ask(self, name):
        getattr(self.driver, name).restype = Size
        return getattr(self.driver, name)()

    def put(self, values, dtype=None, stream=None):
        whole = np.array(values, dtype, order="C")
        address = self.make("cuMemAlloc_v2", max(whole.nbytes, 1))
        return Array(self, address, whole, whole, stream).set(whole)

    def get(self, array):
        self.call("cuCtxSynchronize")
        if isinstance(array, Array):
            address, whole, view = array.address, array.whole, array.view
        else:
            address = array.__cuda_array_interface__["data"][0]
            whole = view = np.empty(array.shape, array.dtype)
        self.call("cuMemcpyDtoH_v2", whole.ctypes.data, address, whole.nbytes)
        return view.copy()

    @contextlib.contextmanager
    def capture(self):
        """Gives a function that replays the graph."""
        graph, ready = Size(), []
        self.call("cuStreamBeginCapture_v2", self.stream, 0)
        try:
            yield lambda: self.call("cuGraphLaunch", ready[0], self.stream)
        finally:
            self.call("cuStreamEndCapture", self.stream, ctypes.addressof(graph))
        ready.append(self.make("cuGraphInstantiateWithFlags", graph.value, 0))


class Wgpu:
    put, get = staticmethod(np.array), staticmethod(np.array)


@pytest.fixture(scope="module")
def cuda():
    if not HAS_CARD and sys.platform != "linux":
        pytest.skip("the stand-in is built as Linux builds libraries")
    return Cuda()


@pytest.fixture(params=["gpu", "cuda"])
def device(request):
    """Its name, and how arrays get there and back."""
    return request.param, request.getfixturevalue("cuda") if request.param == "cuda" else Wgpu


def rows(random, *shape):
    """Positions over the scene's ground, and quaternions."""
    places = random.uniform((12, 12, 5), (20, 20, 9), (*shape, 3))
    return np.concatenate([places, random.normal(size=(*shape, 4))], axis=-1)


def links_in(scene, count):
    shapes = [rc.Convex.sphere(1.5), rc.Convex.capsule(0.5, 2), rc.Convex.cylinder(1, 1)]
    links = [scene.insert(own, moving=True, environment=np.arange(count)) for own in shapes]
    return np.stack(links, axis=1)


def camera(**keywords):
    return rc.Sensor.depth_camera((16, 12), noise=0.05, dropout=0.1, seed=5, **keywords)


def assert_near(readings, expected, get):
    for name, array in expected._arrays().items():
        own = get(getattr(readings, name))
        assert own.dtype == array.dtype and own.shape == array.shape
        assert np.isclose(own, array, rtol=1e-4, atol=1e-3, equal_nan=True).mean() > 0.995, name
    assert np.isfinite(expected.range).any()


def test_steps_read_what_the_cpu_does(scene, device):
    (name, arrays), random, moving = device, np.random.default_rng(0), links_in(scene, 6)
    settings = {"moving": moving, "outputs": OUTPUTS, "labels": np.arange(60), "scalar_first": True}
    rig = rc.Rig(scene, camera(rate=10), 6, device=name, **settings)
    on_cpu = rc.Rig(pickle.loads(pickle.dumps(scene)), camera(rate=10), 6, **settings)
    matrices = rc.Pose(rows(random, 6)[:, :3], degrees=random.uniform(0, 360, (6, 3))).matrix
    for step in (
        {"poses": rows(random, 6), "instance_poses": rows(random, 6, 3)},
        {"poses": matrices.astype(np.float32), "instance_poses": rows(random, 18)[:, :3]},
        {"poses": matrices, "instance_poses": rows(random, 18), "end_poses": rows(random, 6)},
        {"poses": matrices, "instance_poses": rows(random, 18), "only": np.arange(6) % 2 == 0},
        {"poses": matrices, "instance_poses": rows(random, 18), "only": np.array([5, 0, 5])},
    ):
        readings = rig.scan(**{key: arrays.put(value) for key, value in step.items()})
        assert_near(readings, on_cpu.scan(**step), arrays.get)
        rig = pickle.loads(pickle.dumps(rig))
    for each in (rig, on_cpu):
        each.reset()
    readings = rig.scan(arrays.put(matrices), instance_poses=arrays.put(step["instance_poses"]))
    assert_near(readings, on_cpu.scan(matrices, instance_poses=step["instance_poses"]), arrays.get)


def test_views_of_a_simulator_are_read_and_written_in_place(scene, device):
    (name, arrays), random, moving = device, np.random.default_rng(1), links_in(scene, 4)
    states = np.concatenate([rows(random, 4, 5), np.zeros((4, 5, 6))], axis=-1).astype(np.float32)
    on_device, observation = arrays.put(states), arrays.put(np.full((4, 200), 7, np.float32))
    rig, on_cpu = (
        rc.Rig(scene, camera(), 4, moving=moving, miss=-1, outputs="label", device=own)
        for own in (name, "cpu")
    )
    only, out = np.array([1, 3], np.int32), observation[:, 5:197]
    readings = rig.scan(
        on_device[:, 0, :7], instance_poses=on_device[:, 2:, :7], only=arrays.put(only), out=out
    )
    expected = np.full((4, 200), 7, np.float32)
    labels = on_cpu.scan(
        states[:, 0, :7], instance_poses=states[:, 2:, :7], only=only, out=expected[:, 5:197]
    ).label
    assert readings.range is out
    np.testing.assert_allclose(arrays.get(observation), expected, atol=1e-3)
    np.testing.assert_array_equal(arrays.get(readings.label), labels)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_an_invalid_pose_blinds_its_own_environment(scene, device, dtype):
    (name, arrays), random, moving = device, np.random.default_rng(2), links_in(scene, 7)
    rig = rc.Rig(
        scene,
        rc.Sensor.lidar([-60, 0, 60], 9),
        7,
        moving=moving,
        miss=-1,
        outputs="point",
        device=name,
    )
    poses, links = rows(random, 7).astype(dtype), rows(random, 7, 3).astype(dtype)

    def scan(poses, links):
        readings = rig.scan(arrays.put(poses), instance_poses=arrays.put(links))
        assert np.isfinite(arrays.get(readings.point)).all()
        return arrays.get(readings.range)

    good, bad_poses, bad_links = scan(poses, links), poses.copy(), links.copy()
    bad_poses[1, 0], bad_poses[2, 6], bad_poses[3, 3:], bad_links[5, 2, 1] = (
        np.nan,
        np.inf,
        0,
        np.nan,
    )
    ranges = scan(bad_poses, bad_links)
    assert (good > 0).any(axis=(1, 2)).all() and (ranges[[1, 2, 3, 5]] == -1).all()
    np.testing.assert_array_equal(ranges[[0, 4, 6]], good[[0, 4, 6]])
    np.testing.assert_array_equal(scan(poses, links), good)

    matrices = rc.Pose(poses[:, :3], quaternion=poses[:, 3:]).matrix.astype(dtype)
    matrices[0], matrices[1, :3, :3] = matrices[0].T.copy(), 2 * matrices[1, :3, :3]
    assert (scan(matrices, links) == -1).all(axis=(1, 2)).tolist() == [True] * 2 + [False] * 5


def test_plain_rays_broadcast_and_see_their_environments(scene, device):
    (name, arrays), random, moving = device, np.random.default_rng(3), links_in(scene, 3)
    origins, directions = (
        rows(random, 4, 1)[..., :3],
        random.normal(size=(300, 3)).astype(np.float32),
    )
    links, numbers = rows(random, 3, 3), np.array([[2], [0], [-1], [9]])
    caster = rc.RayCaster(scene, device=name, moving=moving, outputs=OUTPUTS, exclude_group=1)
    scene.set_poses(moving, rc.Pose(links[..., :3], quaternion=links[..., 3:]))
    for limits in (np.inf, 6, random.uniform(0, 20, (4, 300))):
        readings = caster.cast(
            arrays.put(origins),
            arrays.put(directions),
            limits if np.isscalar(limits) else arrays.put(limits),
            environment=arrays.put(numbers),
            instance_poses=arrays.put(links),
        )
        for row, (number,) in enumerate(numbers):
            own = np.broadcast_to(limits, (4, 300))[row]
            hits = scene.cast_rays(
                origins[row],
                directions,
                own,
                environment=None if number < 0 else number,
                exclude_group=1,
            )
            np.testing.assert_allclose(arrays.get(readings.range)[row], hits.distance, atol=1e-3)
            np.testing.assert_array_equal(arrays.get(readings.instance)[row], hits.instance)
            np.testing.assert_allclose(
                arrays.get(readings.point)[row][hits.hit], hits.point[hits.hit], atol=1e-3
            )
    ball, up = rc.RayCaster(rc.Convex.sphere(1), device=name), arrays.put([0.0, 0, 5])
    assert arrays.get(ball.cast(up, arrays.put([0.0, 0, -3])).range) == pytest.approx(4)
    assert ball.cast(up, arrays.put(np.zeros((0, 3)))).range.shape == (0,)


def test_endless_terrain_needs_a_region_and_follows_its_edits(device):
    (name, arrays), terrain, probes = device, rc.Terrain(7), rc.Sensor.probes(max_range=1e5)
    with pytest.raises(RuntimeError, match="state the region"):
        rc.Rig(terrain, probes, 2, device=name)
    rig = rc.Rig(terrain, probes, 2, region=rc.Region((-50, -50), (101, 101)), device=name)
    poses = np.array([[3.3, 4.5, 5000], [9000, 0, 5000]])
    for _ in range(2):
        ranges = arrays.get(rig.scan(arrays.put(poses)).range)
        np.testing.assert_allclose(
            ranges[0], rc.Rig(terrain, probes, 2).scan(poses).range[0], rtol=1e-6
        )
        assert np.isnan(ranges[1]).all()
        terrain.edit(rc.Edit.crater((0, 0), 50, 30))


def test_a_map_in_degrees_takes_its_own_coordinates_through_wgpu(cuda):
    heights = np.random.default_rng(0).uniform(0, 50, (20, 20))
    field = rc.HeightField(
        rc.HeightMap(heights, cell_size=0.001, south_west=(8, 47), crs="EPSG:4326")
    )
    poses = rc.Pose([[8.0103, 47.0051, 80]], degrees=[0, 0, 30])
    for given in (poses, poses.matrix, poses.position):
        on_cpu, on_gpu = (
            rc.Rig(field, rc.Sensor.probes(), 1, device=own).scan(given) for own in ("cpu", "gpu")
        )
        assert_near(on_gpu, on_cpu, np.array)
    with pytest.raises(ValueError, match="must be in metres"):
        rc.Rig(field, rc.Sensor.probes(), 1, device="cuda")


def test_a_graph_replays_steps_and_follows_edits(scene, cuda):
    random, moving = np.random.default_rng(4), links_in(scene, 5)
    rig = rc.Rig(scene, camera(), 5, moving=moving, device="cuda")
    poses, links = cuda.put(rows(random, 5)), cuda.put(rows(random, 5, 3))
    out = cuda.put(np.zeros(rig.shape, np.float32))

    def captured():
        with cuda.capture() as replay:
            rig.scan(poses, instance_poses=links, out=out, stream=cuda.stream)
        return replay

    def check(replay, steps):
        on_cpu = rc.Rig(pickle.loads(pickle.dumps(scene)), camera(), 5, moving=moving)
        rig.reset()
        for _ in range(steps):
            poses.set(rows(random, 5)), links.set(rows(random, 5, 3))
            replay()
            assert_near(
                rc.Readings(out), on_cpu.scan(poses.view, instance_poses=links.view), cuda.get
            )

    replay = captured()
    check(replay, 3)
    scene.edit(1, rc.Edit.raise_((16, 16), 12, 3))
    scene.set_poses([2, 3], [[15, 15, 7], [18, 13, 7]])
    with pytest.raises(RuntimeError, match="call update before the capture"):
        captured()
    assert not rig.update()
    check(replay, 1)

    # The graph knows nothing of new memory, so it goes on with the scene that it has.
    scene.insert(rc.Terrain(1).bake(99), [500, 0, 0])
    scene.insert(rc.Convex.sphere(2), [16, 16, 7])
    assert rig.update()
    replay()
    assert np.isfinite(cuda.get(out)).any()
    check(captured(), 2)
    assert not rig.update()
    with pytest.raises(RuntimeError, match="give it in out"), cuda.capture():
        rig.scan(poses, instance_poses=links, stream=cuda.stream)


@needs_the_stand_in
def test_a_step_only_launches_on_the_callers_stream(field, cuda):
    rig, poses = rc.Rig(field, rc.Sensor.probes(), 2, device="cuda"), [[9.0, 9, 20]] * 2
    plain, streamed = cuda.put(poses), cuda.put(poses, stream=77)
    ranges = rig.scan(plain).range
    calls = cuda.ask("mock_slow_calls")
    for given, stream, expected in [
        (plain, None, 0),
        (streamed, None, 77),
        (streamed, 88, 88),
        (plain, type("Stream", (), {"cuda_stream": 5})(), 5),
        (plain, type("Stream", (), {"ptr": 6})(), 6),
        (plain, type("Stream", (), {"__cuda_stream__": lambda _: (0, 7)})(), 7),
    ]:
        assert rig.scan(given, stream=stream).range is ranges
        assert cuda.ask("mock_last_stream") == expected
        assert ranges.__cuda_array_interface__["stream"] == (expected or 1)
    assert cuda.ask("mock_slow_calls") == calls


def test_memory_is_the_geometry_once_and_little_for_each_instance(cuda):
    scene, probes = rc.Scene(), rc.Sensor.probes()
    scene.insert(rc.Terrain(1, landscape="fractal").bake(513))
    ground = rc.Rig(scene, probes, 1, device="cuda").device_bytes
    assert 4 < ground / 513**2 < 5
    moving = links_in(scene, 500)
    rigs = [rc.Rig(scene, probes, 500, moving=moving, device="cuda") for _ in range(2)]
    assert 100 < (rigs[0].device_bytes - ground) / (2 * moving.size) < 350


def test_bad_arrays_say_what_to_do(scene, cuda):
    rig, poses = rc.Rig(scene, rc.Sensor.probes(), 4, device="cuda"), np.zeros((4, 7), np.float32)
    good, wide = cuda.put(poses), cuda.put(np.zeros((4, 11, 40), np.float32))
    frozen, stray, repeated = (cuda.put(np.zeros((4, 187), np.float32)) for _ in range(3))
    frozen.__cuda_array_interface__["data"] = (frozen.address, True)
    stray.__cuda_array_interface__["data"] = (stray.whole.ctypes.data, False)
    repeated.__cuda_array_interface__["strides"] = (0, 4)
    for error, message, keywords in [
        (TypeError, "poses must be an array on the CUDA card, but is ndarray", {"poses": poses}),
        (
            TypeError,
            "poses holds float16; use float32 or float64",
            {"poses": cuda.put(poses, np.float16)},
        ),
        (ValueError, r"poses has the shape \(3, 7\)", {"poses": good[:3]}),
        (ValueError, "give a contiguous array", {"poses": good[:, :6:2]}),
        (ValueError, "give a contiguous array", {"poses": good[::-1]}),
        (ValueError, "give a contiguous array", {"out": wide[..., :17]}),
        (ValueError, "its items overlap", {"out": repeated}),
        (ValueError, "out's range has the shape", {"out": wide}),
        (TypeError, "out's range holds float64", {"out": cuda.put(np.zeros((4, 187)))}),
        (ValueError, "read-only", {"out": frozen}),
        (RuntimeError, "range is in no memory that CUDA knows", {"out": stray}),
        (TypeError, "only must be an array on the CUDA card", {"only": [1]}),
        (ValueError, "only has the shape", {"only": cuda.put([True])}),
        (ValueError, "needs a rate", {"end_poses": good}),
        (TypeError, "give those as `moving`", {"instance_poses": good}),
        (TypeError, "stream must be", {"stream": "fast"}),
    ]:
        with pytest.raises(error, match=message):
            rig.scan(**{"poses": good} | keywords)
    with pytest.raises(TypeError, match='use the device "cuda"'):
        rc.Rig(scene, rc.Sensor.probes(), 4, device="gpu").scan(good)
    with pytest.raises(TypeError, match="give instance_poses each time"):
        rc.Rig(scene, rc.Sensor.probes(), 4, moving=[2], device="cuda").scan(good)
    with pytest.raises(ValueError, match="list only instances that the scene has"):
        rc.Rig(scene, rc.Sensor.probes(), 4, moving=[4], device="cuda")
    with pytest.raises(RuntimeError, match="there is no CUDA device 99"):
        rc.RayCaster(scene, device="cuda:99")
    with pytest.raises(ValueError, match="cuda:1"):
        rc.RayCaster(scene, device="tpu")
    with pytest.raises(ValueError, match="a Rig or a RayCaster"):
        scene.cast_rays([0, 0, 0], [0, 0, 1], device="cuda")


@needs_the_stand_in
def test_another_card_and_too_little_memory_are_errors(field, cuda):
    probes, poses = rc.Sensor.probes(), cuda.put([[9.0, 9, 20]])
    with pytest.raises(RuntimeError, match="poses is on cuda:0, but the rig is on cuda:1; move it"):
        rc.Rig(field, probes, 1, device="cuda:1").scan(poses)
    scene = rc.Scene()
    scene.insert(field)
    rig = rc.Rig(scene, probes, 1, device="cuda")
    expected = cuda.get(rig.scan(poses).range)
    scene.insert(rc.Terrain(1).bake(99), [500, 0, 0])
    cuda.driver.mock_limit_allocations(Size(20_000))
    try:
        with pytest.raises(RuntimeError, match="too little memory to allocate"):
            rig.scan(poses)
    finally:
        cuda.driver.mock_limit_allocations(Size(-1))
    np.testing.assert_array_equal(cuda.get(rig.scan(poses).range), expected)


@needs_the_stand_in
def test_a_missing_driver_or_compiler_is_an_error(cuda):
    def message(before, **variables):
        script = f"import ctypes, sys, ridgecast as rc; {before}; rc.RayCaster(rc.Convex.sphere(1))"
        inherited = {key: value for key, value in os.environ.items() if key != "RIDGECAST_NVRTC"}
        command = [sys.executable, "-c", script]
        return subprocess.run(
            command, env=inherited | variables, capture_output=True, text=True, check=False
        ).stderr

    driver = f"ctypes.CDLL({str(cuda.folder / 'libcuda.so.1')!r})"
    assert "RIDGECAST_NVRTC is" in message(driver, RIDGECAST_NVRTC="absent.so")
    if not ctypes.util.find_library("cuda"):
        assert "NVIDIA's driver was not found" in message("pass")
    if not ctypes.util.find_library("nvrtc") and not list(Path(sys.prefix).glob("lib/libnvrtc*")):
        assert "pip install nvidia-cuda-nvrtc" in message(
            f"{driver}; sys.path.clear()", CUDA_PATH="absent"
        )


@pytest.mark.skipif(not HAS_CARD, reason="the frameworks need a card")
@pytest.mark.parametrize("name", ["torch", "cupy", "warp", "jax.numpy"])
def test_the_frameworks_exchange_arrays(field, name):
    own = pytest.importorskip(name)
    put, get = {
        "torch": (lambda array: own.as_tensor(array, device="cuda"), lambda array: array.cpu()),
        "cupy": (lambda array: own.asarray(array), lambda array: array.get()),
        "warp": (
            lambda array: own.array(array, dtype=own.float32, device="cuda"),
            lambda array: array.numpy(),
        ),
        "jax.numpy": (lambda array: own.asarray(array), np.array),
    }[name]
    poses = rows(np.random.default_rng(0), 9).astype(np.float32)
    rig, on_cpu = (rc.Rig(field, camera(), 9, device=each) for each in ("cuda", "cpu"))
    given = put(poses)
    assert_near(rig.scan(given), on_cpu.scan(poses), lambda array: np.asarray(get(put(array))))
