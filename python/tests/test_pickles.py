import pickle
from pathlib import Path

import numpy as np
import pytest
import ridgecast as rc


def again(value):
    return pickle.loads(pickle.dumps(value))


@pytest.mark.parametrize("name", ["field", "mesh", "scene"])
def test_a_geometry_gives_the_same_bits_again(request, rays, same, name):
    geometry = request.getfixturevalue(name)
    same(geometry.cast_rays(*rays), again(geometry).cast_rays(*rays))


def test_a_scene_keeps_its_numbers_and_roles(scene):
    copy = again(scene)
    assert copy.geometries().keys() == scene.geometries().keys()
    for name in ("ids", "geometry", "moving", "layers", "collides_with", "group"):
        np.testing.assert_array_equal(
            getattr(copy.instances(), name), getattr(scene.instances(), name)
        )
    np.testing.assert_array_equal(copy.collide().pairs, scene.collide().pairs)
    assert len(again(rc.Scene()).instances().ids) == 0


def test_a_terrain_pickles_to_its_recipe_guide_and_edits():
    plain = rc.Terrain(7, thickness=5)
    plain.prefetch((0, 0), 10)
    assert len(pickle.dumps(plain)) < 2000 and again(plain).thickness == 5
    coarse = rc.HeightMap(
        np.arange(20).reshape(4, 5) ** 2, 0.001, south_west=(1, 42), crs=4326, height_unit="ft"
    )
    for terrain in (plain, rc.Terrain.guided(coarse, 4, 1, landscape="hills", style="classic")):
        terrain.edit(rc.Edit.crater((100, 100), 80, 9))
        ours, theirs = terrain.to_map(60), again(terrain).to_map(60)
        np.testing.assert_array_equal(ours, theirs)
        assert ours.place == theirs.place


def test_a_field_in_degrees_stays_in_its_place(same):
    field = rc.HeightField(rc.HeightMap([[1, 2], [3, 5]], 0.001, south_west=(1, 42), crs=4326))
    ray = [1.0005, 42.0002, 99], [0.1, 0, -1]
    assert field.cast_rays(*ray).hit and again(field).to_map().place == field.to_map().place
    same(field.cast_rays(*ray), again(field).cast_rays(*ray))


def test_pickles_of_version_1_open():
    stored = pickle.loads((Path(__file__).parent / "fixtures" / "version-1.pickle").read_bytes())
    assert len(stored["geometries"]) == 6
    for geometry, distances in stored["geometries"]:
        assert np.isfinite(distances).any()
        np.testing.assert_array_equal(geometry.cast_rays(*stored["rays"]).distance, distances)


def test_a_newer_pickle_is_refused(field):
    restore, (kind, _, state) = field.__reduce__()
    with pytest.raises(ValueError, match="version 2.*newer Ridgecast"):
        restore(kind, 2, state)
