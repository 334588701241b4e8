"""Readers that are not ours open a drive's files, and its poses put the scans back together."""

from pathlib import Path

import laspy
import numpy as np
import pytest
from plyfile import PlyData
from programs import ridgecast
from pypcd4 import PointCloud

SCENE = """version = 1
geometry = { course.file = "course.toml", ball.sphere = 0.5 }
instance = [{ geometry = "course" }, { geometry = "ball", move = [6, 4, 1] }]
"""
SCAN = "scan yard.toml --poses tum.txt --channels 8 --azimuth-step 2 --labels 40,70 --reflectivity 0.5,1"


@pytest.fixture
def whole():
    """All scans in one file, in the world's frame."""
    ridgecast("generate --course boxes --levels 2 -o course.toml")
    Path("yard.toml").write_text(SCENE)
    Path("tum.txt").write_text(
        "10.5 3 4 1 0 0 0 1\n11.5 4 5 1 0 0.6 0 0.8\n12 9 4 1 0.5 0.5 0.5 0.5\n"
    )
    ridgecast(f"{SCAN} -o whole.npy")
    points = np.load("whole.npy")
    assert (
        set(points["label"]) == {40, 70}
        and 0.49 < points["intensity"][points["label"] == 40].max() <= 0.5
    )
    return points


def positions(points):
    return np.column_stack([points[axis] for axis in "xyz"])


def test_kitti_as_its_development_kit_reads_it(whole):
    ridgecast(f"{SCAN} --dataset kitti -o drive")
    poses, clouds = np.loadtxt("drive/poses.txt").reshape(-1, 3, 4), []
    for pose, path in zip(poses, sorted(Path("drive/velodyne").iterdir()), strict=True):
        cloud = np.fromfile(path, "<f4").reshape(-1, 4)
        labels = np.fromfile(f"drive/labels/{path.stem}.label", "<u4")
        clouds.append(
            np.column_stack(
                [
                    cloud[:, :3] @ pose[:, :3].T + pose[:, 3],
                    cloud[:, 3],
                    labels & 0xFFFF,
                    labels >> 16,
                ]
            )
        )
    expected = np.column_stack(
        [positions(whole), whole["intensity"], whole["label"], whole["instance"] + 1]
    )
    np.testing.assert_allclose(np.concatenate(clouds), expected, atol=1e-5)
    assert np.loadtxt("drive/times.txt").tolist() == [10.5, 11.5, 12]


def test_pypcd4_reads_one_file_and_a_drive(whole):
    ridgecast(f"{SCAN} -o whole.pcd")
    ridgecast(f"{SCAN} --dataset pcd -o drive")
    cloud = PointCloud.from_path("whole.pcd").pc_data
    for name in whole.dtype.names:
        np.testing.assert_allclose(cloud[name], whole[name], atol=1e-5)
    scans = [PointCloud.from_path(path).pc_data for path in sorted(Path("drive").glob("*.pcd"))]
    np.testing.assert_allclose(
        np.linalg.norm(positions(np.concatenate(scans)), axis=1), whole["range"], atol=1e-5
    )
    np.testing.assert_allclose(np.loadtxt("drive/poses.txt"), np.loadtxt("tum.txt"), atol=1e-12)


def test_ply_of_floats_and_las_have_intensities_and_labels(whole):
    ridgecast(f"{SCAN} --float32 -o whole.ply")
    ridgecast(f"{SCAN} -o whole.las")
    ply, las = PlyData.read("whole.ply")["vertex"].data, laspy.read("whole.las")
    assert ply["x"].dtype == np.float32
    np.testing.assert_allclose(positions(ply), positions(whole), atol=1e-5)
    np.testing.assert_allclose(las.intensity / 65535, ply["intensity"], atol=1e-5)
    assert (las.label == whole["label"]).all() and (ply["label"] == whole["label"]).all()
