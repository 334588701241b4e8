import pickle
import tracemalloc

import numpy as np
import pytest
import ridgecast as rc


def brute_force(triangles, origins, directions):
    """The distance to every triangle, or inf."""
    ways = (directions / np.linalg.norm(directions, axis=-1, keepdims=True))[:, None]
    first, second = triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]
    offsets, normals = origins[:, None] - triangles[:, 0], np.cross(first, second)
    turned, facing = np.cross(offsets, ways), -(ways * normals).sum(-1)
    u, v = (turned * second).sum(-1) / facing, -(turned * first).sum(-1) / facing
    t = (offsets * normals).sum(-1) / facing
    return np.where((u >= 0) & (v >= 0) & (u + v <= 1) & (t >= 0), t, np.inf)


def test_mesh_rays_match_brute_force(mesh, rays):
    expected = brute_force(mesh.vertices[mesh.triangles], *rays)
    hits, crossings = mesh.cast_rays(*rays), mesh.cast_rays_all(*rays)
    assert 100 < hits.hit.sum() < 1400
    np.testing.assert_allclose(hits.distance, expected.min(1))
    np.testing.assert_array_equal(hits.triangle, np.where(hits.hit, expected.argmin(1), -1))
    np.testing.assert_array_equal(mesh.cast_rays_any(*rays), hits.hit)
    np.testing.assert_allclose(crossings.distance, expected[crossings.query, crossings.triangle])
    assert len(crossings) == np.isfinite(expected).sum()
    found = hits[hits.hit]
    corners = mesh.vertices[mesh.triangles[found.triangle]]
    np.testing.assert_allclose(
        (found.barycentric[..., None] * corners).sum(1), found.point, atol=1e-9
    )
    assert np.isnan(hits.point[~hits.hit]).all()


def test_field_rays_match_brute_force(field, rays, tmp_path):
    field.to_map().write(tmp_path / "field.obj")
    mesh, few = rc.read(tmp_path / "field.obj"), [part[:200] for part in rays]
    hits = field.cast_rays(*few)
    np.testing.assert_allclose(
        hits.distance, brute_force(mesh.vertices[mesh.triangles], *few).min(1), 1e-5
    )
    np.testing.assert_array_equal(hits.cell[hits.hit], np.floor(hits.point[hits.hit, :2]))
    np.testing.assert_allclose(
        field.height_at(hits.point[hits.hit, :2]), hits.point[hits.hit, 2], atol=1e-9
    )
    np.testing.assert_array_equal(field.normal_at(hits.point[hits.hit, :2]), hits.normal[hits.hit])


@pytest.mark.parametrize(
    "form",
    [
        np.ndarray.tolist,
        np.asfortranarray,
        lambda array: np.repeat(array, 2, axis=0)[::2],
        lambda array: np.frombuffer(b"x" + array.tobytes(), offset=1).reshape(array.shape),
        *(
            lambda array, kind=kind: array.astype(kind)
            for kind in ("f2", "f4", ">f8", "g", "i1", ">i8")
        ),
    ],
)
def test_any_type_and_order_gives_the_same_hits(field, rays, same, form):
    origins, directions = (np.round(part) for part in rays)
    same(field.cast_rays(origins, directions), field.cast_rays(form(origins), form(directions)))


def test_batches_broadcast(field, rays, same):
    origins, directions, limits = (
        rays[0][:7, None, None],
        rays[1][:5, None],
        np.array([9, 25, np.inf]),
    )
    hits = field.cast_rays(origins, directions, limits)
    assert hits.shape == (7, 5, 3) and hits.point.shape == (7, 5, 3, 3)
    for i, j, k in np.ndindex(hits.shape):
        same(hits[i, j, k], field.cast_rays(origins[i, 0, 0], directions[j, 0], limits[k]))
    assert hits[..., 0].point.shape == (7, 5, 3)
    assert field.cast_rays([], [0, 0, -1]).distance.shape == (0,)
    assert isinstance(field.cast_rays([1, 1, 99], [0, 0, -1]).distance, float)


@pytest.mark.parametrize("kind", [np.float32, np.float64])
def test_contiguous_rays_are_not_copied(field, kind):
    origins = np.full((200_000, 3), 99, kind)
    tracemalloc.start()
    field.cast_rays_any(origins, origins)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < origins.nbytes / 4


def test_spawned_rays_clear_their_own_surface(mesh, rays):
    first = mesh.cast_rays(*rays)
    onward = rays[1][first.hit]
    second = mesh.cast_rays(first[first.hit].spawn(onward), onward)
    assert second.hit.any() and (second.triangle != first.triangle[first.hit]).all()


def test_filters_pass_over_instances(scene, rays, same):
    assert {0, 1, 2, 12} <= set(scene.cast_rays(*rays).instance)
    assert set(scene.cast_rays(*rays, layers=2).instance) == {-1, 1}
    blind = scene.cast_rays(*rays, exclude_group=0)
    same(blind, scene.cast_rays(*rays, exclude_instances=range(2, 11)))
    assert not set(blind.instance) & set(range(2, 11))


def test_threads_change_nothing(scene, rays, same):
    usual = scene.cast_rays(*rays)
    rc.set_threads(3)
    try:
        assert rc.threads() == 3
        same(usual, scene.cast_rays(*rays))
    finally:
        rc.set_threads(None)


def test_instances_have_a_scale_and_an_environment():
    scene, box = rc.Scene(), rc.Convex.cuboid([1, 1, 1])
    scene.insert(box, scale=[9, 9, -0.5])
    scene.insert(box, np.zeros((3, 3)), scale=[1, 2, 3], environment=np.arange(3))
    for copy in scene, pickle.loads(pickle.dumps(scene)):
        assert copy.scales().tolist() == [[9, 9, -0.5], [1] * 3, [2] * 3, [3] * 3]
        assert copy.environments().tolist() == [-1, 0, 1, 2]
        rays = [[0, 0, 10], [8, 0, 10], [20, 0, 10]], [0, 0, -1]
        tops = [copy.ray_distances(*rays, environment=own) for own in (None, 1, 7)]
        assert tops[0].dtype == np.float32
        assert np.array(tops).tolist() == [[7, 9.5, np.inf], [8, 9.5, np.inf], [9.5, 9.5, np.inf]]
    with pytest.raises(ValueError, match="instance 1: .*only meshes, hulls, boxes"):
        scene.insert(rc.Convex.sphere(1), np.zeros((2, 3)), scale=[[1, 1, 1], [1, 2, 1]])
    assert len(scene.instances().ids) == 4 and len(scene.geometries()) == 2
