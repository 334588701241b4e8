"""Threads, forks and Ctrl-C. Each runs in a process of its own, where a hang or a crash shows."""

import subprocess
import sys
import textwrap

import pytest

START = """
import os, signal, sys, threading, time
import numpy as np
import ridgecast as rc
terrain = rc.Terrain(7)
field = terrain.bake(257)
origins = np.random.default_rng(0).uniform((0, 0, 5000), (2500, 2500, 6000), (20000, 3))
"""


def run(code, folder=None):
    command = [sys.executable, "-c", START + textwrap.dedent(code)]
    done = subprocess.run(
        command, check=False, capture_output=True, text=True, timeout=120, cwd=folder
    )
    assert (done.returncode, done.stdout) == (0, "done\n"), done.stderr
    assert "panicked" not in done.stderr


@pytest.mark.parametrize(
    "job",
    [
        "terrain.cast_rays_any(origins[:, None] * (1e4, 1e4, 0.3), origins[:2000] * (1, 1, 0))",
        "field.render(image_size=(8000, 8000), samples=256)",
        "rc.count_observers(field, np.tile(origins[:, :2], (20, 1)))",
        "terrain.write('kept.npy', 40000)",
    ],
)
def test_ctrl_c_stops_a_job_that_would_run_for_long(job, tmp_path):
    """The signal comes from a Python thread, which can run only if the job has released the GIL."""
    (tmp_path / "kept.npy").write_text("older")
    code = f"""
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits "ignore"
        threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            {job}
        except KeyboardInterrupt:
            assert field.cast_rays(origins, (0, 0, -1)).hit.all()
            print("done")
    """
    run(code, tmp_path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["older"]


def test_a_query_sees_one_state_while_threads_edit():
    run("""
        from concurrent.futures import ThreadPoolExecutor
        flat = rc.HeightField(np.zeros((257, 257)), 10)
        def work(number):
            if number % 2:
                flat.edit(rc.Edit.stamp((0, 0), np.full((257, 257), number)))
            else:
                assert np.ptp(flat.cast_rays(origins, (0, 0, -1)).point[:, 2]) == 0
        list(ThreadPoolExecutor(6).map(work, range(120)))
        print("done")
    """)


def test_children_work_after_a_fork_from_a_busy_process():
    run("""
        expected = field.cast_rays(origins, (0, 0, -1)).distance
        def churn():
            while True:
                terrain.cast_rays(origins[:500], (0, 0, -1))
                terrain.edit(rc.Edit.raise_((-9000, 0), 300, 1))
        threading.Thread(target=churn, daemon=True).start()
        for _ in range(8):
            if (child := os.fork()) == 0:
                terrain.edit(rc.Edit.raise_((-9000, 0), 300, 1))
                os._exit(int((terrain.cast_rays(origins, (0, 0, -1)).distance != expected).any()))
            assert os.waitpid(child, 0)[1] == 0
        print("done")
    """)


def test_numpy_is_the_only_import():
    run("""
        assert not {"xarray", "dask", "typing_extensions"} & set(sys.modules)
        print("done")
    """)
