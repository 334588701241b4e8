import numpy as np
import pytest
import ridgecast as rc

FLOOR = rc.HeightField(np.zeros((3, 3)), 50)
BALL = rc.Convex.sphere(1)


def test_all_forms_of_a_pose_agree():
    pose = rc.Pose([1, 2, 3], degrees=[0, 0, 90])
    for other in (
        rc.Pose([1, 2, 3], quaternion=[0, 0, 1, 1]),
        rc.Pose([1, 2, 3], quaternion=[1, 0, 0, 1], scalar_first=True),
        rc.Pose([1, 2, 3], rotation=[[0, -1, 0], [1, 0, 0], [0, 0, 1]]),
        rc.Pose.from_matrix(pose.matrix),
    ):
        np.testing.assert_allclose(other.matrix, pose.matrix)
    many = rc.Pose(np.eye(3), degrees=np.eye(3) * 20)
    np.testing.assert_allclose((pose @ many).matrix, pose.matrix @ many.matrix, atol=1e-15)
    np.testing.assert_allclose(many.inverse()[1].matrix, np.linalg.inv(many.matrix[1]), atol=1e-15)
    assert rc.Pose.Y_UP.transform_vectors([0, 1, 2]).tolist() == [0, 2, -1]
    with pytest.raises(ValueError, match=r"such as Pose\(rows"):
        FLOOR.overlaps(BALL, np.ones((2, 7)))


def test_shape_queries_on_a_floor():
    places = [[30, 20, 0.5], [30, 20, 1.25], [30, 20, 5]]
    assert FLOOR.overlaps(BALL, places).tolist() == [True, False, False]
    assert FLOOR.overlaps(BALL, [rc.Pose(place) for place in places], margin=0.5).tolist() == [
        True,
        True,
        False,
    ]
    np.testing.assert_allclose(FLOOR.sweep(BALL, places, [0, 0, -1]).fraction, [0, 0.25, np.inf])
    contacts = FLOOR.contacts(rc.Convex.cuboid([1, 1, 1]), rc.Pose(places).matrix)
    assert set(contacts.query) == {0} and len(contacts) == 4
    np.testing.assert_allclose(contacts.depth, 0.5)
    np.testing.assert_allclose(contacts.normal, [[0, 0, 1]] * 4)
    assert FLOOR.contains([[5, 5, -1], [5, 5, 1]]).tolist() == [True, False]
    np.testing.assert_allclose(FLOOR.closest_points([-3, 7, 4]).point, [0, 7, 0])


def test_meshes_meet_and_deform(mesh):
    sheet = rc.Mesh([[0, 0, -1], [9, 0, -1], [0, 0, 1]], [[0, 1, 2]])
    places = [[10, 5, 0], [10, 5, 4]]
    assert rc.intersects(FLOOR, sheet, places).tolist() == [True, False]
    np.testing.assert_allclose(rc.distance(FLOOR, sheet, places).distance, [0, 3])
    pairs = rc.intersecting_triangles(FLOOR, sheet, places)
    assert pairs.query.tolist() == [0] and pairs.cell[0, 0].tolist() == [0, 0]
    sheet.update(sheet.vertices + [0, 0, 3])
    assert not rc.intersects(FLOOR, sheet, places[0])
    alone = [rc.Mesh(corners, [[0, 1, 2]]) for corners in mesh.vertices[mesh.triangles]]
    expected = [
        [i, j] for i in range(60) for j in range(i + 1, 60) if rc.intersects(alone[i], alone[j])
    ]
    assert expected and mesh.self_intersections().tolist() == expected


def test_thousands_of_poses_update_in_one_call():
    random, scene = np.random.default_rng(0), rc.Scene()
    ids = scene.insert(
        BALL, np.zeros((2000, 1)) + [0, 0, 0] + np.arange(2000)[:, None] * 3, moving=True
    )
    assert len(scene.collide().pairs) == 0
    places = random.uniform(0, 50, (2000, 3))
    scene.set_poses(ids, places)
    gaps = np.linalg.norm(places[:, None] - places, axis=-1)
    collisions = scene.collide()
    np.testing.assert_array_equal(collisions.pairs, np.argwhere(np.triu(gaps <= 2, 1)))
    np.testing.assert_array_equal(collisions.began, collisions.pairs)
    np.testing.assert_allclose(collisions.contacts.depth, 2 - gaps[tuple(collisions.pairs.T)])
    np.testing.assert_array_equal(scene.instances().poses.position, places)


def test_ground_in_a_scene_takes_a_crater(field):
    scene = rc.Scene()
    ground = scene.add_geometry(field)
    scene.insert(ground, [100, 0, 0])
    before = scene.cast_rays([116, 16, 99], [0, 0, -1]).distance
    scene.edit(ground, rc.Edit.lower((16, 16), 5, 2))
    assert scene.cast_rays([116, 16, 99], [0, 0, -1]).distance == pytest.approx(before + 2)


def test_a_refused_update_moves_nothing(scene):
    before = scene.instances().poses.matrix
    with pytest.raises(ValueError, match=r"instances\[1\] is 4"):
        scene.set_poses([2, 4], [0, 0, 0])
    np.testing.assert_array_equal(scene.instances().poses.matrix, before)
