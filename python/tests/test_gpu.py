"""`device="gpu"` and `--device gpu`. They need a build with that feature, and an adapter."""

import os
import subprocess

import numpy as np
import pytest
import ridgecast as rc

pytestmark = pytest.mark.filterwarnings("ignore:the adapter")


def test_rays_follow_a_changing_scene(scene, rays, same):
    for _ in range(2):
        hits = scene.cast_rays(*rays, exclude_group=1)
        same(hits, scene.cast_rays(*rays, exclude_group=1, device="gpu"))
        np.testing.assert_array_equal(
            hits.hit, scene.cast_rays_any(*rays, exclude_group=1, device="gpu")
        )
        scene.set_poses([2, 3], [[9, 9, 9], [20, 9, 9]])
        scene.edit(1, rc.Edit.crater((16, 16), 9, 4))


def test_scans_pictures_and_shade(field):
    terrain, lidar, poses = rc.Terrain(7), rc.Sensor.lidar([-20, -5], 5), [[0, 0, 2], [900, 0, 2]]
    on_cpu, on_gpu = (
        rc.scan(terrain, lidar, poses, above_ground=True, device=name) for name in ("cpu", "gpu")
    )
    assert on_gpu.hit.any()
    np.testing.assert_allclose(on_gpu.range, on_cpu.range, rtol=1e-9)
    np.testing.assert_array_equal(
        field.render(image_size=(40, 30), device="gpu"), field.render(image_size=(40, 30))
    )
    np.testing.assert_allclose(rc.sky_view(field, device="gpu"), rc.sky_view(field), atol=1e-3)
    with pytest.raises(RuntimeError, match="bake a region"):
        terrain.cast_rays([0, 0, 0], [0, 0, 1], device="gpu")


@pytest.mark.parametrize(
    "command",
    [
        "raycast world.toml rays.csv -o out.csv",
        "raycast map.tif rays.csv -o out.csv",
        "render map.tif --image-size 40x30 -o out.png",
        "scan map.tif --pose 300,300,2 --above-ground --sensor depth-camera --image-size 40x30 -o out.csv",
        "render world.toml --camera 0,0,3000 --look-at 900,0,0 --horizon 4000 --image-size 40x30 --mode depth -o out.png",
        "shade map.tif --sun 120,20 -o out.npy",
    ],
)
def test_commands_write_the_same_on_both_devices(cli, tmp_path, command):
    rc.Terrain(7).write(tmp_path / "world.toml")
    rc.Terrain(7).write(tmp_path / "map.tif", 65)
    (tmp_path / "rays.csv").write_text(
        "x,y,z,dx,dy,dz\n3,4,5000,.05,.02,-1\n0,0,9e4,0,0,1\n-900,0,4000,0,0,-1"
    )
    output = tmp_path / command.split()[-1]
    cli(*command.split())
    expected = output.read_bytes()
    output.unlink()
    cli(*command.split(), "--device", "gpu")
    assert output.read_bytes() == expected


@pytest.mark.parametrize(
    ("variables", "status", "message"),
    [
        ({"WGPU_BACKEND": "noop"}, 1, "no GPU adapter was found"),
        ({"WGPU_ADAPTER_NAME": "abacus"}, 1, "but the adapters are"),
        ({"WGPU_ADAPTER_NAME": "llvmpipe"}, 0, "is a software one"),
    ],
)
def test_the_adapter_is_never_changed_in_silence(tmp_path, variables, status, message):
    command = [
        os.environ.get("RIDGECAST", "ridgecast"),
        *["render", "--size", "9", "--image-size", "8x8", "--device", "gpu"],
    ]
    done = subprocess.run(
        command,
        check=False,
        cwd=tmp_path,
        env=os.environ | variables,
        capture_output=True,
        text=True,
    )
    assert done.returncode == status and message in done.stderr
    assert (tmp_path / "ridgecast.png").exists() == (status == 0)
