import os
import signal
import time

import dask
import dask.array as da
import numpy as np
import pytest
import ridgecast as rc
import ridgecast.dask
from distributed import Client, LocalCluster


@pytest.fixture(scope="module")
def client():
    settings = {
        "n_workers": 2,
        "threads_per_worker": 2,
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
    }
    with LocalCluster(processes=True, **settings) as cluster, Client(cluster) as client:
        yield client


def test_tiles_join_into_the_eager_window(client, tmp_path):
    terrain = rc.Terrain(7)
    terrain.edit(rc.Edit.crater((500, 500), 300, 50))
    lazy, eager = (
        rc.dask.heights(terrain, (250, 130), (-5, 9), chunks=(64, 50)),
        terrain.heights((250, 130), (-5, 9)),
    )
    terrain.edit(rc.Edit.hole((500, 500), 300))
    np.testing.assert_array_equal(lazy.compute(), eager, strict=True)
    lazy.to_zarr(tmp_path / "window.zarr")
    np.testing.assert_array_equal(da.from_zarr(tmp_path / "window.zarr"), eager)


def test_a_corner_of_a_million_by_million_window(client):
    corner = rc.dask.heights(rc.Terrain(7), 10**6)[-3:, -4:]
    np.testing.assert_array_equal(corner.compute(), rc.Terrain(7).heights((4, 3), (10**6 - 4, 0)))


def test_rays_equal_the_eager_ones_from_one_build_per_worker(client, scene, rays, same):
    def count_builds():
        restore, rc.builds = rc.Scene._restore, []
        rc.Scene._restore = lambda state: rc.builds.append(1) or restore(state)

    client.run(count_builds)
    (hits,) = dask.compute(rc.dask.cast_rays(scene, *rays, chunks=50, exclude_group=1))
    same(scene.cast_rays(*rays, exclude_group=1), hits)
    origins, directions = da.from_array(rays[0][:40, None], chunks=(7, 1, 2)), rays[1][:9]
    blocked = rc.dask.cast_rays_any(scene, origins, directions, 30).compute()
    np.testing.assert_array_equal(blocked, scene.cast_rays_any(origins, directions, 30))
    assert max(client.run(lambda: len(rc.builds)).values()) == 1


def test_observers_are_counted_on_the_maps_coordinates(client, field):
    eyes, ground = np.random.default_rng(0).uniform(0, 32, (21, 2)), field.to_map().to_xarray()
    lazy = rc.dask.count_observers(ground, eyes, chunks=4, radius=20)
    assert lazy.chunks is not None
    assert lazy.compute().identical(rc.count_observers(ground, eyes, radius=20))


def test_results_survive_a_worker_that_is_lost_midway(client, field, rays, same, tmp_path):
    mark = tmp_path / "killed"

    def die_once(block, block_id=None):
        time.sleep(0.02)
        if block_id[0] == 5 and not mark.exists():
            mark.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return block

    terrain, eyes = rc.Terrain(7), rays[0][:12, :2].clip(0, 32)
    origins = da.from_array(rays[0], chunks=(100, 3)).map_blocks(die_once, meta=np.empty((0, 0)))
    before = set(client.run(os.getpid).values())
    hits, heights, counts = dask.compute(
        rc.dask.cast_rays(field, origins, rays[1]),
        rc.dask.heights(terrain, 300, chunks=50),
        rc.dask.count_observers(field, eyes, chunks=1),
    )
    assert mark.exists() and before - set(client.run(os.getpid).values())
    same(field.cast_rays(*rays), hits)
    np.testing.assert_array_equal(heights, terrain.heights(300))
    np.testing.assert_array_equal(counts, rc.count_observers(field, eyes))


def test_each_worker_reads_its_own_windows_of_an_opened_map(client, tmp_path, same):
    dem = rc.Terrain(seed=3).to_map((150, 120))
    dem.write(tmp_path / "dem.tif", cog=True)
    opened = rc.MapFile(tmp_path / "dem.tif")
    np.testing.assert_array_equal(rc.dask.read(opened, chunks=(64, 50)).compute(), dem.heights)
    sites = np.random.default_rng(0).uniform(0, 700, (2, 6, 2))
    options = {"radius": np.linspace(100, 400, 6), "screen_heights": rc.HeightMap(np.eye(99), 10)}
    counts = rc.dask.count_observers(opened, sites[0], tile_size=50, **options)
    np.testing.assert_array_equal(counts.compute(), rc.count_observers(dem, sites[0], **options))
    (lines,) = dask.compute(rc.dask.sight_lines(opened, sites[0, :, None], sites[1], chunks=12))
    same(lines, rc.sight_lines(dem, sites[0, :, None], sites[1]))
