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


def stored_pickle(name):
    return pickle.loads((Path(__file__).parent / "fixtures" / name).read_bytes())


@pytest.mark.parametrize(
    ("name", "count"), [("version-1.pickle", 6), ("version-1-worlds.pickle", 5)]
)
def test_pickles_of_version_1_open(name, count):
    stored = stored_pickle(name)
    assert len(stored["geometries"]) == count
    for geometry, distances in stored["geometries"]:
        assert np.isfinite(distances).any()
        np.testing.assert_array_equal(geometry.cast_rays(*stored["rays"]).distance, distances)


def test_stored_rigs_resume_their_noise_and_stored_sensors_open():
    stored = stored_pickle("version-1-worlds.pickle")
    assert len(stored["rigs"]) == 4
    for rig, ranges, labels in stored["rigs"]:
        readings = rig.scan(stored["poses"])
        np.testing.assert_allclose(readings.range, ranges, rtol=1e-6)
        np.testing.assert_array_equal(readings.label, labels)
    assert stored["preset"] == rc.Sensor.preset("vlp-16", noise=0.02)


def test_a_sensor_opens_from_its_first_module_and_without_its_later_fields():
    stored = (
        b"ccopyreg\n__newobj__\n(cridgecast._scan\nSensor\ntR(Vkind\nVprobes\nVelevations\n(t"
        b"Vgrid\n(I3\nI2\ntVstep\nF0.5\nVmin_range\nI0\nVmax_range\nI100\nVnoise\nI0\nVseed\nI0\n"
        b"Vrate\nNdb."
    )
    sensor = pickle.loads(stored)
    assert (sensor, sensor.shape) == (rc.Sensor.probes((3, 2), 0.5), (2, 3))


def test_a_map_file_of_version_1_opens(tmp_path):
    rc.HeightMap([[1, 2], [3, 4]], 5).write(tmp_path / "a.asc")
    restore, _ = rc.MapFile(tmp_path / "a.asc").__reduce__()
    unset = ("cell_size", "encoding", "raw_size", "crs", "height_unit", "up", "window")
    options = {**dict.fromkeys(unset), "nodata": 4, "big_endian": False}
    state = {"paths": [str(tmp_path / "a.asc")], "options": options, "changed": [0]}
    np.testing.assert_array_equal(restore("MapFile", 1, state).read(), [[1, 2], [3, np.nan]])


def test_a_newer_pickle_is_refused(field):
    restore, (kind, _, state) = field.__reduce__()
    with pytest.raises(ValueError, match="version 2.*newer Ridgecast"):
        restore(kind, 2, state)
