"""The Python side of `python.rays`. It times the contestant that each line of its input names."""

import sys
import time

import numpy as np
import open3d
import ridgecast

width, cell = int(sys.argv[1]), float(sys.argv[2])
heights = np.fromfile("heights").reshape(-1, width)
origins, directions = (np.fromfile(name).reshape(-1, 3) for name in ("origins", "directions"))

ridgecast.set_threads(1)
field = ridgecast.HeightField(heights, cell_size=cell)

x, y = np.meshgrid(np.arange(width) * cell, np.arange(len(heights))[::-1] * cell)
index = np.arange(heights.size, dtype=np.uint32).reshape(heights.shape)
south_west, north_east = index[1:, :-1], index[:-1, 1:]
halves = [south_west, index[1:, 1:], north_east, south_west, north_east, index[:-1, :-1]]
scene = open3d.t.geometry.RaycastingScene()
scene.add_triangles(
    open3d.core.Tensor(np.stack([x, y, heights], -1).reshape(-1, 3).astype(np.float32)),
    open3d.core.Tensor(np.stack(halves, -1).reshape(-1, 3)),
)
their_rays = open3d.core.Tensor(np.hstack([origins, directions]).astype(np.float32))

contestants = {
    "ours": lambda: field.cast_rays(origins, directions).distance,
    "open3d": lambda: scene.cast_rays(their_rays, nthreads=1)["t_hit"].numpy(),
}
ours, theirs = (cast() for cast in contestants.values())
np.testing.assert_allclose(ours, np.fromfile("distances"), rtol=1e-9, atol=1e-9)
differing = np.count_nonzero(~np.isclose(theirs, ours, rtol=1e-3, atol=1e-2 * cell))
print(f"  Open3D differs on {differing} of {len(ours)} rays", file=sys.stderr)

print(f"Open3D {open3d.__version__}", flush=True)
for line in sys.stdin:
    # A virtual machine may hand idle pages back to its host. This fetches them again, for either
    # side, as the Rust side's reused buffer has them already.
    contestants[line.strip()]()
    start = time.process_time()
    contestants[line.strip()]()
    print(time.process_time() - start, flush=True)
