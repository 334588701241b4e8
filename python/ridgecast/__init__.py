"""Fractal terrain, and exact ray, collision, sight and sensor queries on NumPy arrays.

x is east, y is north and z is up, in metres. Grids have the north row first, and sizes are
(width, height). `ridgecast.dask` spreads work over a cluster, and `ridgecast.mujoco` follows a simulation.

>>> import ridgecast
>>> field = ridgecast.Terrain(seed=7).bake(257)
>>> hits = field.cast_rays([[500, 500, 9000], [-500, 0, 9000]], [0, 0, -1])
>>> hits.hit.tolist()
[True, False]
"""

from . import _native
from ._caster import RayCaster
from ._character import Character, Footing, Movement, Push
from ._chunks import Chunk
from ._convex import Convex
from ._course import Course
from ._cuda import CudaArray
from ._edit import Edit, Region
from ._files import Written
from ._geometry import Geometry, QueryOptions, distance, intersecting_triangles, intersects
from ._ground import Ground, HeightField
from ._map_file import MapFile
from ._maps import HeightMap, Raster
from ._mesh import Mesh
from ._objects import Objects
from ._picture import Picture, RenderOptions
from ._place import Place
from ._pose import Pose
from ._process import set_threads, threads
from ._read import read
from ._readings import Readings
from ._results import (
    ClosestPoints,
    Contacts,
    Crossings,
    Hits,
    Impacts,
    Separations,
    SignedDistances,
    TrianglePairs,
)
from ._rig import Rig
from ._scan import Scans, read_poses, scan, write_dataset
from ._scene import Collisions, Instances, Scene
from ._sensor import Sensor
from ._shade import Sun, sky_view, sun_at, sun_hours, sunlit
from ._sight import (
    Horizon,
    PathProfile,
    SightLines,
    SightOptions,
    Viewsheds,
    count_observers,
    horizon,
    least_visible_height,
    path_profile,
    plot_profile,
    sight_lines,
    viewshed,
    viewsheds,
)
from ._sites import Sites, read_links, read_sites
from ._steps import steps_from_text, steps_to_text
from ._streaming import ChunkUpdate, Streamer
from ._surface import MATERIALS, River
from ._terrain import Forest, Recipe, Terrain

__version__ = _native.VERSION

__all__ = [
    "MATERIALS",
    "Character",
    "Chunk",
    "ChunkUpdate",
    "ClosestPoints",
    "Collisions",
    "Contacts",
    "Convex",
    "Course",
    "Crossings",
    "CudaArray",
    "Edit",
    "Footing",
    "Forest",
    "Geometry",
    "Ground",
    "HeightField",
    "HeightMap",
    "Hits",
    "Horizon",
    "Impacts",
    "Instances",
    "MapFile",
    "Mesh",
    "Movement",
    "Objects",
    "PathProfile",
    "Picture",
    "Place",
    "Pose",
    "Push",
    "QueryOptions",
    "Raster",
    "RayCaster",
    "Readings",
    "Recipe",
    "Region",
    "RenderOptions",
    "Rig",
    "River",
    "Scans",
    "Scene",
    "Sensor",
    "Separations",
    "SightLines",
    "SightOptions",
    "SignedDistances",
    "Sites",
    "Streamer",
    "Sun",
    "Terrain",
    "TrianglePairs",
    "Viewsheds",
    "Written",
    "count_observers",
    "distance",
    "horizon",
    "intersecting_triangles",
    "intersects",
    "least_visible_height",
    "path_profile",
    "plot_profile",
    "read",
    "read_links",
    "read_poses",
    "read_sites",
    "scan",
    "set_threads",
    "sight_lines",
    "sky_view",
    "steps_from_text",
    "steps_to_text",
    "sun_at",
    "sun_hours",
    "sunlit",
    "threads",
    "viewshed",
    "viewsheds",
    "write_dataset",
]
