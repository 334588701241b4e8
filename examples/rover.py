"""Rovers drive over a course in MuJoCo, and Ridgecast reads their sensors.

    pip install . mujoco && python examples/rover.py

Each rover has an environment of its own. It drives east from a tile's middle, and brakes where its
height probes see a drop. At the end, the depth cameras' pictures are saved as depth.npy.
"""

import tempfile
from pathlib import Path

import mujoco
import numpy as np
import ridgecast
from ridgecast.mujoco import Bridge

CONTROL_PERIOD = 0.02
WHEEL_SPEED = 5
LONGEST_DROP = 0.7

WHEELS = {f"wheel{k}": (0.3 * (-1) ** (k // 2), 0.27 * (-1) ** k) for k in range(4)}
WHEEL = """<body pos="{x} {y} -0.05"><joint name="{name}" axis="0 1 0" armature="0.05"/>
  <geom type="cylinder" size="0.17 0.05" zaxis="0 1 0" mass="1" friction="1.2"/></body>"""
MODEL = """<mujoco>
  <option timestep="0.004" integrator="implicitfast"/>
  <include file="course.xml"/>
  <worldbody><body name="rover"><freejoint/>
    <geom type="box" size="0.35 0.18 0.06" mass="8"/>
    <geom type="capsule" fromto="0 0 0 0 0 0.25" size="0.02" mass="0.1"/>
    {wheels}
  </body></worldbody>
  <actuator>{motors}</actuator>
</mujoco>"""


class Rovers:
    def __init__(self, course: ridgecast.Course, starts: np.ndarray) -> None:
        self.scene = ridgecast.Scene()
        self.scene.insert(course)
        rock = ridgecast.Convex.hull(np.random.default_rng(0).normal(size=(30, 3)))
        self.scene.insert(
            rock, starts + (2.5, 1.2, 0), scale=np.tile([0.2, 0.15, 0.12], (len(starts), 1))
        )

        wheels = (WHEEL.format(name=name, x=x, y=y) for name, (x, y) in WHEELS.items())
        motors = (f'<velocity joint="{name}" kv="8" forcerange="-25 25"/>' for name in WHEELS)
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            self.scene.write(folder / "course.xml")
            (folder / "rover.xml").write_text(
                MODEL.format(wheels="".join(wheels), motors="".join(motors))
            )
            self.model = mujoco.MjModel.from_xml_path(str(folder / "rover.xml"))
        self.states = [mujoco.MjData(self.model) for _ in starts]
        for state, start in zip(self.states, starts, strict=True):
            state.qpos[:3] = start + (0, 0, 0.25)

        # The scene has the world already. The probes look through the rovers, which are group 0.
        self.bridge = Bridge(self.scene, self.model, len(starts), world=False, group=0)
        self.probes = ridgecast.Rig(
            self.scene,
            ridgecast.Sensor.probes(),
            len(starts),
            mount=(0.4, 0, 2),
            exclude_group=0,
            miss=100,
            scalar_first=True,
        )
        self.camera_mount = ridgecast.Pose((0.05, 0, 0.3), degrees=(0, 25, 0))
        self.camera = ridgecast.Sensor.depth_camera((64, 48), max_range=8)
        self.cameras = ridgecast.Rig(
            self.scene, self.camera, len(starts), mount=self.camera_mount, scalar_first=True
        )
        self.follow()

    def follow(self) -> None:
        for state in self.states:
            mujoco.mj_kinematics(self.model, state)
        self.bridge.update(self.states)
        self.poses = np.array([state.qpos[:7] for state in self.states])

    def step(self) -> None:
        drops = self.probes.scan(self.poses).range - 2
        is_safe = drops[:, :, 8:].max(axis=(1, 2)) < LONGEST_DROP
        for state, drives in zip(self.states, is_safe, strict=True):
            state.ctrl[:] = WHEEL_SPEED * drives
            mujoco.mj_step(self.model, state, round(CONTROL_PERIOD / self.model.opt.timestep))
        self.follow()


def main() -> None:
    course = ridgecast.Course(
        ["rough", "slope-down", "stairs", "boxes", "gaps"], levels=2, difficulty=(0, 0.3), border=2
    )
    starts = course.spawn_points[1]
    rovers = Rovers(course, starts)
    for _ in range(round(4 / CONTROL_PERIOD)):
        rovers.step()
    for kind, start, pose in zip(course.kinds[1], starts, rovers.poses, strict=True):
        print(f"{kind:<10} {pose[0] - start[0]:.1f} m")
    np.save("depth.npy", rovers.cameras.scan(rovers.poses).range)


if __name__ == "__main__":
    main()
