"""Each writer is cut off in the middle of its file, and the older files must stay as they were."""

import os
import resource
import signal
import subprocess

import pytest

RASTERS = ["tif", "asc", "png", "r16", "raw", "r32", "exr", "npy"]
MESHES = ["glb", "gltf", "obj", "ply", "stl"]
PRESETS = {"unity": "raw", "unreal": "png", "godot": "exr", "gazebo": "png", "mujoco": "bin"}

# A second run writes something else, since N is 1 and then 2.
COMMANDS = [
    *(f"generate --seed N --size 129 -o out.{kind}" for kind in ["toml", *RASTERS, *MESHES]),
    *(
        f"generate --seed N --size 129 --preset {name} -o out.{kind}"
        for name, kind in PRESETS.items()
    ),
    "generate --seed N --size 129 --tile-size 65 -o out.tif",
    *(f"convert meshN.obj -o out.{kind}" for kind in MESHES),
    "edit world.toml crater:N00,0,300,20",
    "render --seed N --size 65 --image-size 200x100 -o out.png",
    "raycast mapN.tif rays.csv -o out.csv",
    "los mapN.tif pairs.csv -o out.csv",
    *(f"viewshed mapN.tif --observer 500,500 -o out.{kind}" for kind in ("tif", "png")),
    "shade mapN.tif --sky-view -o out.tif",
    "shade mapN.tif --horizon 500,500 -o out.csv",
    *(
        f"scan mapN.tif --pose 500,500,2 --above-ground --channels 4 -o out.{kind}"
        for kind in ("ply", "las", "npy", "csv", "png")
    ),
]


def run(folder, command, before_start=None):
    arguments = [os.environ["RIDGECAST"], *command.split()]
    return subprocess.run(
        arguments, cwd=folder, check=False, capture_output=True, preexec_fn=before_start
    )


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.mark.parametrize("is_killed", [True, False], ids=["killed", "disk full"])
@pytest.mark.parametrize("command", COMMANDS)
def test_older_files_stay(tmp_path, command, is_killed):
    for seed in (1, 2):
        for name in (f"map{seed}.tif", f"mesh{seed}.obj"):
            run(tmp_path, f"generate --seed {seed} --size 129 -o {name}")
    (tmp_path / "world.toml").write_text("version = 1\n")
    (tmp_path / "rays.csv").write_text("500,500,9000,0,0,-1\n" * 50)
    (tmp_path / "pairs.csv").write_text("x1,y1,x2,y2\n" + "5,5,900,900\n" * 50)
    inputs = contents(tmp_path)
    assert run(tmp_path, command.replace("N", "1")).returncode == 0
    older = contents(tmp_path)
    cap = max(len(content) for name, content in older.items() if name not in inputs) // 2

    def limit_files():
        """Past the cap the system kills the process, or with the signal ignored refuses the write."""
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL if is_killed else signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (cap, cap))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    done = run(tmp_path, command.replace("N", "2"), limit_files)
    assert done.returncode == (-signal.SIGXFSZ if is_killed else 1), done.stderr
    left = contents(tmp_path)
    # A killed process cannot remove its hidden temporary file.
    assert {
        name: own for name, own in left.items() if not (is_killed and name.startswith("."))
    } == older
