"""Scenes reach MuJoCo and glTF viewers whole, and a rig reads what MuJoCo's own rays do."""

import json
import warnings
from pathlib import Path

import mujoco
import numpy as np
import pytest
import ridgecast as rc
import rover
from programs import lopsided, ridgecast, run
from ridgecast.mujoco import Bridge

VALIDATOR = Path(__file__).with_name("validate_gltf.js")


def mj_rays(model, data, origins, directions):
    geom = np.zeros(1, np.int32)
    units = directions / np.linalg.norm(directions, axis=-1, keepdims=True)
    found = [
        mujoco.mj_ray(model, data, *ray, None, 1, -1, geom)
        for ray in zip(origins, units, strict=True)
    ]
    return np.where(np.less(found, 0), np.inf, found)


def loaded(path):
    model = mujoco.MjModel.from_xml_path(path)
    data = mujoco.MjData(model)
    mujoco.mj_forward(model, data)
    return model, data


def rays_between(above, below, count=1500):
    random = np.random.default_rng(0)
    origins = random.uniform(*above, (count, 3))
    return origins, random.uniform(*below, (count, 3)) - origins


def yard(ground_scale=1):
    """Ground, with every kind of geometry over it at scales of every kind."""
    random, scene = np.random.default_rng(1), rc.Scene()
    ground = rc.HeightField((lopsided(41, 31) - 70) / 50, cell_size=(1, 1.25))
    scene.insert(ground, np.multiply((-20, -19, 0), ground_scale), scale=ground_scale)
    soup = rc.Mesh(random.normal(size=(30, 3)), np.arange(30).reshape(-1, 3))
    free = [
        soup,
        rc.Convex.hull(random.normal(size=(20, 3))),
        rc.Convex.cuboid([1, 0.5, 0.3]),
        rc.Convex.triangle(np.eye(3) * 2),
    ]
    round_ones = [rc.Convex.sphere(0.7), rc.Convex.capsule(0.4, 0.8), rc.Convex.cylinder(0.6, 0.5)]
    for shape in free + round_ones:
        poses = rc.Pose(
            random.uniform((-8, -8, 2), (8, 8, 5), (4, 3)), quaternion=random.normal(size=(4, 4))
        )
        sizes = random.uniform(0.5, 1.5, (4, 3 if shape in free else 1)) * random.choice(
            [-1, 1], (4, 3)
        )
        scene.insert(shape, poses, scale=sizes, moving=[False, False, False, True])
    return scene


OVER_THE_YARD = ((-9, -9, 9), (9, 9, 12)), ((-9, -9, 0), (9, 9, 0))


@pytest.mark.parametrize("ground_scale", [1, (-1, 1, 1), (1.5, -1.5, 1.5), (-1, -1, 1)])
def test_mujoco_meets_a_written_scene_where_we_do(ground_scale):
    scene = yard(ground_scale)
    with pytest.warns(UserWarning, match="convex hull|no volume"):
        scene.write("R&D <yard>.xml")
    rays = rays_between(*OVER_THE_YARD)
    hits = scene.cast_rays(*rays)
    assert len(np.unique(hits.instance)) > 25
    np.testing.assert_allclose(mj_rays(*loaded("R&D <yard>.xml"), *rays), hits.distance, atol=1e-4)


@pytest.mark.parametrize("flags", ["", "--bumps 0.04 --border 1"])
def test_a_course_has_upright_risers_in_mujoco_and_two_can_be_included(flags):
    ridgecast(f"generate --course rough,stairs,stones,boxes --levels 2 {flags} -o course.toml")
    ridgecast("convert course.toml -o course.xml")
    ridgecast("generate --course slope --levels 1 -o other.xml")
    rays = rays_between(((0, 0, 2.5), (16, 32, 3)), ((0, 0, -1), (16, 32, 0)))
    hits = rc.read("course.toml").cast_rays(*rays)
    assert (hits.normal[:, 2] == 0).sum() > 200
    np.testing.assert_allclose(mj_rays(*loaded("course.xml"), *rays), hits.distance, atol=1e-3)
    Path("both.xml").write_text(
        '<mujoco><include file="course.xml"/><include file="other.xml"/></mujoco>'
    )
    assert loaded("both.xml")[0].ngeom == loaded("course.xml")[0].ngeom + 1


@pytest.mark.parametrize("name", ["yard.glb", "yard.gltf"])
def test_a_scene_as_gltf_is_valid_and_the_same(name):
    scene = yard((-1, 1, 1))
    scene.write(name)
    assert json.loads(run(f"node '{VALIDATOR}' {name}"))["issues"]["messages"] == []
    rays = rays_between(*OVER_THE_YARD)
    ours, theirs = scene.cast_rays(*rays), rc.read(name).cast_rays(*rays)
    errors, is_round = abs(ours.distance - theirs.distance), ours.instance > 16
    assert errors[~is_round].max() < 1e-4 and np.median(errors[is_round]) < 0.01


def test_the_bridge_takes_every_kind_of_geom():
    model = mujoco.MjModel.from_xml_string("""<mujoco><asset>
      <hfield name="h" nrow="3" ncol="4" size="2 1.5 1 0.5" elevation="0 1 3 2  5 0 2 1  1 4 0 3"/>
      <mesh name="m" vertex="0 0 0  2 0 0  0 1 0  0 0 1.5  1 1 1"/></asset><worldbody>
      <geom type="plane" size="0 0 1" pos="0 0 -1"/><geom type="hfield" hfield="h" pos="3 3 0" euler="0 0 20"/>
      <body pos="-3 3 0" euler="10 20 30"><geom type="mesh" mesh="m"/></body>
      <body mocap="true" pos="3 -3 0"><geom type="ellipsoid" size="1 0.5 0.7"/></body>
      <body pos="-3 -3 1"><freejoint/><geom type="box" size="1 0.5 0.2"/><geom size="2" rgba="1 1 1 0"/>
        <body pos="2 0 0"><joint/><geom type="capsule" size="0.3" fromto="0 0 0 1 1 0"/>
        <geom type="cylinder" size="0.4 0.6" pos="2 2 0"/><geom size="0.5" pos="0 2 0"/></body></body>
    </worldbody></mujoco>""")
    scene, random = rc.Scene(), np.random.default_rng(0)
    bridge, states = Bridge(scene, model, 3), [mujoco.MjData(model) for _ in range(3)]
    with pytest.raises(ValueError, match="environment 0: geom 3 has no pose yet"):
        bridge.update(states)
    for state in states:
        state.qpos += random.normal(0, 0.3, model.nq)
        state.mocap_pos += random.normal(0, 0.3, 3)
        mujoco.mj_kinematics(model, state)
    bridge.update(states)
    assert bridge.instances.shape == (3, 5) and bridge.world_geoms.tolist() == [0, 1, 2]
    rays = rays_between(((-8, -8, 4), (8, 8, 6)), ((-5, -5, -1), (5, 5, 0)))
    for environment, state in enumerate(states):
        hits = scene.cast_rays(*rays, environment=environment)
        errors = abs(hits.distance - mj_rays(model, state, *rays))
        is_ellipsoid = hits.instance == bridge.instances[environment, 0]
        assert np.median(errors[is_ellipsoid]) < 0.003 and (errors[~is_ellipsoid] > 1e-5).sum() <= 1


def test_the_rovers_drive_and_their_cameras_see_what_mujoco_does():
    course = rc.Course(["rough", "stairs", "gaps"], levels=1, difficulty=(0.2, 0.2), border=3)
    starts = course.spawn_points[0]
    with warnings.catch_warnings(action="error"):
        rovers = rover.Rovers(course, starts)
    for _ in range(150):
        rovers.step()
    travelled = rovers.poses[:, 0] - starts[:, 0]
    assert travelled[:2].min() > 1.5 and travelled[2] < 0.7
    assert abs(rovers.poses[:, 2] - course.height_at(rovers.poses[:, :2]) - 0.22).max() < 0.1

    readings = rovers.cameras.scan(rovers.poses).range
    right, down = np.meshgrid(np.arange(64) - 31.5, np.arange(48) - 23.5)
    beams = np.stack([np.full(right.shape, 32), -right, -down], axis=-1).reshape(-1, 3)
    for pose, state, ours in zip(rovers.poses, rovers.states, readings, strict=True):
        eye = rc.Pose(pose[:3], quaternion=pose[3:], scalar_first=True) @ rovers.camera_mount
        theirs = mj_rays(
            rovers.model,
            state,
            np.tile(eye.position, (len(beams), 1)),
            eye.transform_vectors(beams),
        )
        assert (theirs < 0.6).sum() > 100, "the camera sees its own rover"
        np.testing.assert_allclose(ours.ravel(), np.where(theirs > 8, np.nan, theirs), atol=1e-3)
