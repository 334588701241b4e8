import pickle
from typing import Any

import numpy as np
import pytest
import ridgecast as rc


def test_keywords_are_the_flags(cli: Any, tmp_path: Any) -> None:
    flags = "--landscape continent --seed 4 --mountains 0.9 --detail 2 --wrap --size 129"
    cli("generate", *flags.split(), "-o", "out.npy")
    settings = {"mountains": 0.9, "detail": 2}
    terrain = rc.Terrain.wrapped(129, 4, landscape="continent", continent=settings)
    np.testing.assert_array_equal(terrain.heights(), np.load(tmp_path / "out.npy"), strict=True)
    with pytest.raises(ValueError, match="wetness"):
        rc.Terrain(landscape="continent", continent={"wetness": -1})


def test_a_sketched_continent_survives_a_pickle() -> None:
    sketch = np.pad(np.full((5, 5), 800.0), 2)
    terrain = rc.Terrain.guided(sketch, 4, landscape="continent", continent={"detail": 1})
    heights = terrain.heights()
    assert heights.shape == (257, 257)
    assert heights[128, 128] > 0 > heights[0, 0]
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(terrain)).heights(), heights)


def test_dask_tiles_join() -> None:
    lazy = pytest.importorskip("ridgecast.dask")
    terrain = rc.Terrain(2, landscape="continent", continent={"sea_share": 0.2})
    tiled = lazy.heights(terrain, 200, (-50, 2**39), chunks=70).compute()
    np.testing.assert_array_equal(tiled, terrain.heights(200, (-50, 2**39)))
