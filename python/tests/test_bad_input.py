import re

import numpy as np
import pytest
import ridgecast as rc

FIELD = rc.HeightField(np.zeros((3, 3)))
BALL, DOWN, NAN = rc.Convex.sphere(1), [0, 0, -1], np.nan
LATE_NAN = np.ones((3000, 2, 3))
LATE_NAN[2500:, 1, 2] = NAN

CASES = [
    (lambda: FIELD.cast_rays(np.ones((4, 2)), DOWN), ValueError, "origins has the shape (4, 2)"),
    (
        lambda: FIELD.cast_rays(np.ones((4, 3)), np.ones((5, 3))),
        ValueError,
        "origins (4,), directions (5,)",
    ),
    (lambda: FIELD.cast_rays(LATE_NAN, DOWN), ValueError, "origins[2500, 1]"),
    (
        lambda: FIELD.cast_rays_any(np.ones((9, 1, 3)), [DOWN, [0, 0, 0]]),
        ValueError,
        "directions[1]",
    ),
    (lambda: FIELD.cast_rays_all(DOWN, DOWN, [1, NAN]), ValueError, "max_distance[1]"),
    (lambda: FIELD.cast_rays([[1, 2, 3], [1]], DOWN), ValueError, "origins is not an array"),
    (lambda: FIELD.cast_rays(None, DOWN), TypeError, "origins must hold real numbers"),
    (lambda: FIELD.cast_rays([1j, 0, 0], DOWN), TypeError, "origins must hold real numbers"),
    (lambda: FIELD.cast_rays(DOWN, DOWN, layer=1), TypeError, "'layer'"),
    (lambda: FIELD.cast_rays(DOWN, DOWN, device="tpu"), ValueError, "device is"),
    (lambda: FIELD.contains([DOWN, [NAN, 0, 0]]), ValueError, "points[1]"),
    (lambda: FIELD.height_at([[0, 0], [np.inf, 0]]), ValueError, "positions[1]"),
    (lambda: FIELD.overlaps(FIELD, DOWN), TypeError, "shape must be a Convex"),
    (lambda: FIELD.overlaps(BALL, [DOWN, [NAN, 0, 0]]), ValueError, "poses[1]"),
    (lambda: FIELD.sweep(BALL, DOWN, [DOWN, [NAN, 0, 0]]), ValueError, "motions[1]"),
    (lambda: FIELD.render(image_size=(10**6, 5)), ValueError, "16384"),
    (lambda: FIELD.render(mode="oil"), ValueError, "mode is"),
    (lambda: rc.HeightField([1, 2, 3]), ValueError, "heights has the shape (3,)"),
    (lambda: rc.HeightField([[0, np.inf], [0, 0]]), ValueError, "row 0, column 1"),
    (lambda: rc.HeightField([[0, 0]] * 2, cell_size=0), ValueError, "cell size"),
    (lambda: rc.Mesh(np.eye(3), [[0, 1, 3]]), ValueError, "triangles[0, 2] is 3"),
    (lambda: rc.Mesh(np.eye(3), [[0, -1, 2]]), ValueError, "triangles[0, 1] is -1"),
    (lambda: rc.Mesh([DOWN, [NAN] * 3, DOWN], [[0, 1, 2]]), ValueError, "vertices[1]"),
    (lambda: rc.Convex.sphere(-1), ValueError, "radius"),
    (lambda: rc.Pose(quaternion=[[0, 0, 0, 1], [0] * 4]), ValueError, "quaternion[1]"),
    (lambda: rc.Pose.from_matrix(np.diag([2, 2, 2, 1])), ValueError, "matrix:"),
    (lambda: rc.Terrain(-1), ValueError, "seed is -1"),
    (lambda: rc.Terrain(roughness=NAN), ValueError, "roughness is nan"),
    (lambda: rc.Terrain(roughness="high"), ValueError, "roughness"),
    (lambda: rc.Terrain(landscape="moon"), ValueError, "moon"),
    (lambda: rc.Terrain(rougness=1), TypeError, "'rougness'"),
    (lambda: rc.Terrain().heights(10**6), ValueError, "2147483648"),
    (lambda: rc.Terrain().heights((5, 0)), ValueError, "size[1] is 0"),
    (lambda: rc.Terrain().heights(5, (2**41, 0)), ValueError, "1099511627776"),
    (lambda: rc.Scene().add_geometry(rc.Scene()), TypeError, "do not nest"),
    (lambda: rc.Scene().insert(3), ValueError, "geometry is 3"),
    (lambda: rc.distance(rc.Terrain(), rc.Terrain()), ValueError, "endless"),
    (lambda: rc.sight_lines(FIELD, (1, 1), [(0, 0), (9, 9)]), ValueError, "targets[1]"),
    (lambda: rc.sight_lines(FIELD, [(0, 0), (9, 9)], (1, 1)), ValueError, "observers[1]"),
    (lambda: rc.viewshed(rc.Terrain(), (0, 0)), ValueError, "radius"),
    (lambda: rc.sun_hours(FIELD, "2026-01-01"), ValueError, "location="),
    (
        lambda: rc.scan(FIELD, rc.Sensor.probes(), [[1, 1, 1], [9, 9, 1]], above_ground=True),
        ValueError,
        "poses[1]",
    ),
    (lambda: rc.Sensor.lidar([200]), ValueError, "elevation"),
    (lambda: FIELD.to_map().write("no/such/folder.tif"), FileNotFoundError, "folder.tif"),
    *(
        (lambda name=name: rc.read(name), FileNotFoundError, name)
        for name in (
            f"missing.{kind}"
            for kind in [
                "tif",
                "hgt",
                "asc",
                "png",
                "npy",
                "r16",
                "exr",
                "zip",
                "obj",
                "stl",
                "ply",
                "glb",
                "toml",
            ]
        )
    ),
    (lambda: rc.Scene.read("missing.toml"), FileNotFoundError, "missing.toml"),
]


@pytest.mark.parametrize(("call", "kind", "message"), CASES, ids=[case[2] for case in CASES])
def test_the_fault_is_named(call, kind, message):
    with pytest.raises(kind, match=re.escape(message)):
        call()


def test_a_damaged_file_is_named_with_its_line(tmp_path):
    (tmp_path / "bad.obj").write_text("v 0 0 0\nf 1 2 3\n")
    with pytest.raises(ValueError, match="bad.obj, line 2"):
        rc.read(tmp_path / "bad.obj")
