"""Calls every function of the installed library properly, and then with one argument wrong at a time."""

import ctypes
import math
import os
import subprocess
from ctypes import addressof, byref, c_void_p, sizeof
from types import SimpleNamespace

import pytest
from interface import ROOT, Type, ctype_of, layouts, read

ITEMS = read()
TYPES = layouts(ITEMS)
FUNCTIONS = {item.name: item for item in ITEMS if item.kind == "function"}
GROWABLE = {item.name for item in ITEMS if item.is_growable}
STATUS = SimpleNamespace(
    **{item.name[10:]: int(item.value) for item in ITEMS if item.kind == "constant"}
)
LIBRARY = ctypes.CDLL(os.environ["RIDGECAST_LIBRARY"])
for name, item in FUNCTIONS.items():
    getattr(LIBRARY, name).argtypes = [ctype_of(member.type, TYPES) for member in item.members]
    getattr(LIBRARY, name).restype = ctype_of(Type.of(item.value), TYPES)

FALLIBLE = [name[10:] for name, item in FUNCTIONS.items() if item.value == "RidgecastStatus"]
FALLIBLE.remove("set_threads")  # It works once in a process; answers.c calls it.
RECIPE = b"version = 1\nfeature_size = 16\n[[scatter]]\nkind = 'fir'\ndensity = 50\nsphere = 1"
ROAD = b"[[step]]\nkind = 'road'\npoints = [[0, 0], [50, 9]]\nwidth = 9"
KINDS = ["terrain", "forest", "field", "mesh", "shape", "scene"]


def call(name, *arguments):
    return getattr(LIBRARY, f"ridgecast_{name}")(*arguments)


def error():
    return ctypes.string_at(call("last_error")).decode()


def ok(name, *arguments):
    assert call(name, *arguments) == STATUS.OK, error()


def new(name, *arguments):
    handle = c_void_p()
    ok(name, *arguments, byref(handle))
    return handle


def struct(name, *values, **fields):
    kind = TYPES[f"Ridgecast{name}"]
    return kind(*[sizeof(kind)] * (kind.__name__ in GROWABLE), *values, **fields)


def array(kind, *values):
    return (TYPES.get(kind, kind) * len(values))(*values)


def filled(kind, name, *arguments):
    value = struct(kind)
    ok(name, *arguments, byref(value))
    return value


class World:
    """A handle of each kind, and arguments with which each function succeeds and lists something."""

    def __init__(self):
        self.region = struct("Region", (0, 0), (5, 5))
        self.pose = struct("Pose", (0, 0, 0), (0, 0, 0, 1))
        self.ray = struct("Ray", (0.1, 0.1, 9000), (0, 0, -1), math.inf)
        self.terrain = new("terrain_from_text", RECIPE)
        self.forest = new("forest_new", self.terrain)
        self.field = new("terrain_bake", self.terrain, self.region)
        self.triangles = array("u32", 0, 1, 2)
        vertices = array("f32", 0, 0, 0, 1, 0, 0, 0, 1, 0)
        self.mesh = new("mesh_new", vertices, 3, self.triangles, 1, None)
        self.shape = new("convex_sphere", 1)
        self.character = new("character_new", self.shape, None)
        self.streamer_options = filled("StreamerOptions", "streamer_options_default")
        self.streamer_options.cells, self.streamer_options.levels = 2, 1
        self.streamer = new("streamer_new", byref(self.streamer_options))
        for x in (900, 0):
            self.update = new("streamer_settle", self.streamer, self.terrain, struct("Vec3", x))

        # Instance 1 has just left instance 0, and instance 2 has just come to it.
        self.scene, index = new("scene_new", 0), byref(ctypes.c_int64())
        for geometry in (self.shape, self.field):
            ok("scene_add_geometry", self.scene, geometry, index)
        self.instance = filled("Instance", "instance_default", self.scene, 0)
        self.instance.is_moving = True
        for _ in range(2):
            ok("scene_insert", self.scene, byref(self.instance), index)
        ok("scene_collide", self.scene)
        away = struct("Pose", (9, 0, 0), (0, 0, 0, 1))
        ok("scene_set_poses", self.scene, array("i64", 1), byref(away), 1)
        ok("scene_insert", self.scene, byref(self.instance), index)
        ok("scene_collide", self.scene)

    def close(self):
        for kind in KINDS:
            call("geometry_free", getattr(self, kind))
        call("character_free", self.character)
        call("streamer_free", self.streamer)
        call("chunk_update_free", self.update)

    def handle(self, function, name):
        if name == "geometry" and not function.startswith("scene"):
            return self.scene
        other = {"ground": "field", "world": "terrain", "geometry": "shape", "first": "mesh"}
        return getattr(self, "shape" if name == "second" else other.get(name, name))

    def argument(self, function, member):
        name, (base, pointers, is_const, _) = member.name, member.type
        if pointers == 2:
            return array(c_void_p, 1)
        if base not in TYPES:
            return self.handle(function, name)
        if not pointers:
            numbers = {"capacity": 999, "cells": 2, "vertex_count": 3, "geometry": 0}
            numbers["index"] = int(function in ("scene_edit", "scene_remove_geometry"))
            numbers.update(rule=0, count=25 if function == "height_field_new" else 1)
            structs = {
                "RidgecastRegion": self.region,
                "RidgecastLattice": struct("Lattice", (0, 0), (1, 1)),
                "RidgecastVec3": struct("Vec3", 1, 1, 1),
            }
            if base.startswith("Ridgecast"):
                return TYPES[base].from_buffer_copy(structs.get(base, TYPES[base]()))
            return numbers.get(name, 1)
        if not is_const and base != "RidgecastPose":
            outputs = (TYPES[base] * 999)()
            if base in GROWABLE:
                outputs[0].struct_size = sizeof(TYPES[base])
            return outputs
        if base == "c_char":
            texts = {"recipe": RECIPE, "step": ROAD, "map": b"colour", "path": b"world.toml"}
            return ctypes.create_string_buffer(texts[name])
        if not base.startswith("Ridgecast"):
            return array(base, *[1, 2, 0] * 9)
        return array(base, self.input(base.removeprefix("Ridgecast")))

    def input(self, kind):
        return {
            "Pose": lambda: self.pose,
            "Ray": lambda: self.ray,
            "Vec3": lambda: struct("Vec3"),
            "Instance": lambda: self.instance,
            "Edit": lambda: struct("Edit", STATUS.EDIT_CRATER, radius=20, metres=1),
            "Sweep": lambda: struct("Sweep", self.pose),
            "Hit": lambda: filled("Hit", "cast_ray", self.shape, byref(self.ray), None),
            "QueryOptions": lambda: filled(kind, "query_options_default"),
            "MeshOptions": lambda: filled(kind, "mesh_options_default"),
            "StreamerOptions": lambda: self.streamer_options,
            "CharacterOptions": lambda: filled(kind, "character_options_default", self.shape),
        }[kind]()

    def arguments(self, function):
        members = FUNCTIONS[f"ridgecast_{function}"].members
        return {member.name: self.argument(function, member) for member in members}


@pytest.fixture
def world(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "world.toml").write_bytes(RECIPE)
    made = World()
    yield made
    made.close()


@pytest.mark.parametrize("function", FALLIBLE)
def test_each_wrong_argument_is_refused(world, function):
    members = FUNCTIONS[f"ridgecast_{function}"].members

    def refused(status, **changes):
        arguments = world.arguments(function) | changes
        assert call(function, *arguments.values()) == status, (changes, error())
        last = members[-1]
        if last.type.pointers == 2 and last.name not in changes:
            assert arguments[last.name][0] is None
        return arguments

    for name, (base, pointers, is_const, _), _ in members:
        if pointers and not (name == "options" and is_const):
            refused(STATUS.BAD_POINTER, **{name: None})
            assert error() == f"{name} is NULL"
        if pointers and base in TYPES and sizeof(TYPES[base]) > 1:
            value = world.arguments(function)[name]
            refused(STATUS.BAD_POINTER, **{name: addressof(value) + 1})
        if base in GROWABLE:
            value = world.arguments(function)[name]
            for value[0].struct_size in (0, 8, sizeof(TYPES[base]) + 8):
                refused(STATUS.BAD_STRUCT_SIZE, **{name: value})
        if name == "capacity":
            refused(STATUS.SHORT_BUFFER, capacity=0)
            needed = int(error().split()[-1])
            arguments = refused(STATUS.SHORT_BUFFER, capacity=needed - 1)
            buffer = members[list(arguments).index(name) - 1].name
            assert bytes(arguments[buffer]) == bytes(world.arguments(function)[buffer])
            assert arguments.get("count", [needed])[0] == needed
            ok(function, *(world.arguments(function) | {name: needed}).values())
    ok(function, *world.arguments(function).values())


def extremes(kind):
    """Values of a type at which arithmetic fails."""
    if kind in (ctypes.c_double, ctypes.c_float):
        return [math.nan, math.inf, -1e300, -1, 0]
    if kind in (ctypes.c_int32, ctypes.c_int64, ctypes.c_uint32, ctypes.c_uint64):
        return [-1, 0, 1 << (8 * sizeof(kind) - 1), (1 << (8 * sizeof(kind) - 1)) - 1]
    return []


def numbers_in(kind, offset=0):
    """The offsets and types of a struct's numbers."""
    if hasattr(kind, "_fields_"):
        for name, inner in kind._fields_:
            if name not in ("struct_size", "heights"):
                yield from numbers_in(inner, offset + getattr(kind, name).offset)
    elif hasattr(kind, "_length_"):
        yield from numbers_in(kind._type_, offset)
    else:
        yield offset, kind


@pytest.mark.parametrize("function", FALLIBLE)
def test_no_value_or_kind_of_geometry_panics(world, function):
    def survives(**changes):
        status = call(function, *(world.arguments(function) | changes).values())
        assert status != STATUS.PANIC, (changes, error())

    for name, (base, pointers, is_const, _), _ in FUNCTIONS[f"ridgecast_{function}"].members:
        if base == "RidgecastGeometry" and pointers == 1:
            for kind in KINDS:
                survives(**{name: getattr(world, kind)})
        # The caller vouches for the lengths of its arrays.
        elif base not in TYPES or name.endswith(("count", "capacity")):
            continue
        elif not pointers and not base.startswith("Ridgecast"):
            for value in extremes(TYPES[base]):
                survives(**{name: value})
        elif is_const or not pointers:
            for offset, kind in numbers_in(TYPES[base]):
                for value in extremes(kind):
                    changed = world.arguments(function)[name]
                    kind.from_buffer(changed, offset).value = value
                    survives(**{name: changed})


def heights(world, terrain):
    values = (ctypes.c_float * 25)()
    ok("terrain_heights", terrain, world.region, values, 25)
    return list(values)


def test_a_saved_world_comes_back_with_its_changes(world):
    before, changed = heights(world, world.forest), byref(struct("Region"))
    ok("terrain_add_step", world.forest, ROAD, changed)
    stepped = heights(world, world.forest)
    ok("edit", world.forest, byref(world.input("Edit")), changed)
    ok("terrain_write", world.forest, "sauvé.toml".encode())
    again = heights(world, new("terrain_read", "sauvé.toml".encode()))
    assert before != stepped != again == heights(world, world.forest)
    assert heights(world, world.terrain) == before


def test_a_scene_owns_its_copy_of_the_ground(world):
    before, changed = heights(world, world.terrain), byref(struct("Region"))
    ok("scene_replace_geometry", world.scene, 1, world.terrain)
    ok("scene_edit", world.scene, 1, byref(world.input("Edit")), changed)
    assert heights(world, world.terrain) == before
    ok("edit", world.terrain, byref(world.input("Edit")), changed)
    copy = new("scene_geometry", world.scene, 1)
    ok("terrain_write", copy, b"copy.toml")
    saved = heights(world, new("terrain_read", b"copy.toml"))
    assert saved == heights(world, world.terrain) != before


def test_a_streamer_notices_an_edit_in_a_copy(world):
    copy, counts = new("geometry_clone", world.terrain), [ctypes.c_size_t(), ctypes.c_size_t()]
    for is_edited in (False, True):
        if is_edited:
            ok("edit", copy, byref(world.input("Edit")), byref(struct("Region")))
        update = new("streamer_settle", world.streamer, copy, struct("Vec3"))
        ok("chunk_update_counts", update, *map(byref, counts))
        assert (counts[1].value > 0) == is_edited


def xyz(vector):
    return vector.x, vector.y, vector.z


def test_a_character_rides_a_platform_and_pushes_a_crate(world):
    scene, index = new("scene_new", 0), ctypes.c_int64()
    for half_extents, at in [((9, 9, 1), (0, 0, -1)), ((1, 9, 2), (4, 0, 2))]:
        box = new("convex_cuboid", struct("Vec3", *half_extents))
        ok("scene_add_geometry", scene, box, byref(index))
        instance = filled("Instance", "instance_default", scene, index)
        instance.pose.translation = at
        ok("scene_insert", scene, byref(instance), byref(index))

    options = filled("CharacterOptions", "character_options_default", world.shape)
    assert not options.rides_platforms
    options.rides_platforms = True
    rider = new("character_new", world.shape, byref(options))

    def move(pose, *motion):
        arguments = rider, scene, byref(pose), struct("Vec3", *motion), None
        return filled("Movement", "character_move_and_slide", *arguments)

    moved = move(struct("Pose", (0, 0, 1.5), (0, 0, 0, 1)), 0, 0, -1)
    assert moved.has_ground and moved.ground_part.instance == 0 and not moved.has_pushed
    platform = filled("Instance", "scene_instance", scene, 0)
    platform.pose.translation.y = 0.5
    ok("scene_replace", scene, 0, byref(platform))
    moved = move(moved.pose, 5, 0, -0.1)
    assert xyz(moved.carried) == pytest.approx((0, 0.5, 0))
    assert moved.has_wall and xyz(moved.wall) == pytest.approx((-1, 0, 0))
    assert moved.has_pushed and moved.pushed_part.instance == 1
    assert moved.pushed_point.x == pytest.approx(3)
    assert moved.pushed_motion.x == pytest.approx(3, abs=0.1)
    call("character_free", rider)


def test_a_contact_keeps_its_id_while_it_slides(world):
    floor, box = (new("convex_cuboid", struct("Vec3", side, side, 1)) for side in (9, 1))

    def ids(x):
        pose, count = struct("Pose", (x, 0, 1.9), (0, 0, 0, 1)), ctypes.c_size_t()
        contacts = array("RidgecastContact", *[struct("Contact")] * 4)
        ok("contacts", floor, box, byref(pose), 0, None, contacts, 4, byref(count))
        return {contact.id for contact in contacts[: count.value]}

    assert ids(0) == ids(0.5) and len(ids(0)) == 4


def test_new_chunks_morph_until_the_streamer_settles(world):
    options = world.streamer_options
    options.levels, options.workers, options.pixels = 2, 0, 1
    streamer, is_settled = new("streamer_new", byref(options)), ctypes.c_bool()
    new("streamer_settle", streamer, world.terrain, struct("Vec3", 0, 0, 1e9))
    keys, added, weights, seen = [], ctypes.c_size_t(), (ctypes.c_float * 9)(), []
    for _ in range(200):
        update = new("streamer_update", streamer, world.terrain, struct("Vec3"))
        ok("chunk_update_counts", update, byref(ctypes.c_size_t()), byref(added))
        chunks = (filled("Chunk", "chunk_update_added", update, at) for at in range(added.value))
        keys += [chunk.key for chunk in chunks if chunk.key.level == 0 and not chunk.colours]
        if keys:
            ok("streamer_morph_weights", streamer, keys[0], weights, 9)
            seen.append(weights[4])
    ok("streamer_is_settled", streamer, byref(is_settled))
    assert is_settled and seen == sorted(seen, reverse=True) and seen[0] > 0.5 > seen[-1] == 0


def test_poses_are_set_all_or_none(world):
    ok("scene_remove", world.scene, 2)
    poses = array("RidgecastPose", world.pose, world.pose)
    assert (
        call("scene_set_poses", world.scene, array("i64", 1, 2), poses, 2) == STATUS.INVALID_VALUE
    )
    assert error().startswith("indices[1]: ")
    assert filled("Instance", "scene_instance", world.scene, 1).pose.translation.x == 9


@pytest.mark.parametrize(
    ("function", "text", "status", "message"),
    [
        ("terrain_from_text", b"version = 1\nsead = 7", "INVALID_VALUE", "the recipe, line 2"),
        ("terrain_from_text", b"\xff", "INVALID_VALUE", "recipe is not UTF-8"),
        ("terrain_read", b"absent.toml", "IO_ERROR", "absent.toml"),
    ],
)
def test_a_bad_recipe_is_explained(function, text, status, message):
    assert call(function, text, byref(c_void_p())) == getattr(STATUS, status)
    assert message in error()


def test_short_inputs_and_wrong_kinds_are_refused(world):
    arguments = world.arguments("height_field_new") | {"count": 24}
    assert call("height_field_new", *arguments.values()) == STATUS.SHORT_BUFFER
    arguments = world.arguments("mesh_new") | {"vertex_count": -1}
    assert call("mesh_new", *arguments.values()) == STATUS.INVALID_VALUE
    assert call("scene_collide", world.mesh) == STATUS.WRONG_TYPE
    for name in FUNCTIONS:
        if name.endswith("_free"):
            call(name[10:], None)


def test_heights_have_the_golden_hashes():
    folder = ROOT / "crates/ridgecast/tests"
    lines = (folder / "golden_hashes.txt").read_text().splitlines()[:10]
    lines += (folder / "golden_hashes_of_continents.txt").read_text().splitlines()[:1]
    for golden, landscape, *style in map(str.split, lines):
        recipe = f"version = 1\nseed = 7\nlandscape = '{landscape}'\n"
        recipe += "".join(f"style = '{each}'" for each in style)
        printed = subprocess.check_output([os.environ["RIDGECAST_ANSWERS"], recipe], text=True)
        assert printed.strip() == golden, recipe
