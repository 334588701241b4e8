"""Drops balls into a world from the JSON positions on standard input; prints where they touch."""

import json
import os
import sys
from pathlib import Path

os.environ["GZ_IP"] = "127.0.0.1"

import gz.math7  # noqa: F401
from gz.sim8 import Link, Model, TestFixture, World, world_entity

RADIUS = 0.1
BALL = """<model name="ball_{}"><pose>{} {} {} 0 0 0</pose><link name="ball"><collision name="ball">
<geometry><sphere><radius>{}</radius></sphere></geometry></collision></link></model>"""

starts = json.load(sys.stdin)
balls = "".join(BALL.format(number, *start, RADIUS) for number, start in enumerate(starts))
scene = Path("dropped.sdf").absolute()
scene.write_text(Path(sys.argv[1]).read_text().replace("</world>", balls + "</world>"))
ends = [None] * len(starts)


def note_positions(_info, entities):
    world = World(world_entity(entities))
    for number in range(len(starts)):
        model = Model(world.model_by_name(entities, f"ball_{number}"))
        position = Link(model.link_by_name(entities, "ball")).world_pose(entities).pos()
        ends[number] = [position.x(), position.y(), position.z() - RADIUS]


fixture = TestFixture(str(scene))
fixture.on_post_update(note_positions)
fixture.finalize()
fixture.server().run(True, 2000, False)
print(json.dumps(ends))
