import numpy as np
import pytest
import ridgecast as rc


@pytest.mark.parametrize(
    ("make", "flags"),
    [
        (
            lambda: rc.Terrain(seed=7).heights((200, 100), (-5, 9)),
            "--seed 7 --size 200x100 --origin -5,9",
        ),
        (
            lambda: rc.Terrain(2**64 - 1, landscape="mesa", feature_size=64, roughness=0.4).heights(
                50
            ),
            f"--seed {2**64 - 1} --landscape mesa --feature-size 64 --roughness 0.4 --size 50",
        ),
        (
            lambda: rc.Terrain.textbook([1, 2, 3, 4], 5, 9).heights(),
            "--corners 1,2,3,4 --iterations 5 --seed 9",
        ),
        (lambda: rc.Terrain.wrapped((65, 129), 2).heights(), "--wrap --size 65x129 --seed 2"),
    ],
)
def test_heights_are_those_of_generate(cli, tmp_path, make, flags):
    cli("generate", *flags.split(), "-o", "out.npy")
    np.testing.assert_array_equal(make(), np.load(tmp_path / "out.npy"), strict=True)


def test_a_window_of_several_strips_joins():
    terrain = rc.Terrain(1, landscape="fractal")
    heights = terrain.heights((70_000, 300), (5, -7))
    np.testing.assert_array_equal(heights[:, :9], terrain.heights((9, 300), (5, -7)))


def test_the_recipe_makes_the_same_world():
    terrain = rc.Terrain(np.uint64(5), erosion={"rate": 0.3}, position=np.array([7.0, 8.0]))
    assert terrain.recipe["erosion"]["rate"] == 0.3
    np.testing.assert_array_equal(rc.Terrain(**terrain.recipe).heights(40), terrain.heights(40))


def test_a_guided_and_edited_world_is_saved_whole(cli, tmp_path):
    coarse = np.random.default_rng(0).uniform(0, 99, (5, 6)).astype("f4")
    guide = rc.HeightMap(coarse, 30, south_west=(5e5, 4e6), crs=32611)
    terrain = rc.Terrain.guided(guide, 3, seed=4)
    np.testing.assert_array_equal(terrain.heights()[::8, ::8], coarse)
    assert terrain.to_map().place[:3] == ((3.75, 3.75), (5e5, 4e6), "EPSG:32611")
    assert terrain.edit(rc.Edit.crater((5e5 + 60, 4e6 + 60), 20, 9)) is not None
    assert len(terrain.write(tmp_path / "world.toml").files) == 3
    cli("generate", "world.toml", "-o", "out.npy")
    np.testing.assert_array_equal(np.load(tmp_path / "out.npy"), terrain.heights())
    np.testing.assert_array_equal(rc.read(tmp_path / "world.toml").heights(), terrain.heights())


def test_edits_agree_on_terrain_and_field_and_spare_older_views(same):
    terrain = rc.Terrain(4)
    field = terrain.bake(41, (-20, -20))
    view, before = field.heights, field.heights.copy()
    for edit in [
        rc.Edit.raise_((0, 0), 90, 30),
        rc.Edit.flatten((90, 50), 30, 500, 20),
        rc.Edit.hole((-100, 0), 25),
        rc.Edit.stamp((3, -9), [[1, 2], [3, np.nan]]),
    ]:
        assert terrain.edit(edit) == field.edit(edit)
    np.testing.assert_array_equal(field.heights, terrain.heights(41, (-20, -20)))
    np.testing.assert_array_equal(view, before)
    assert not view.flags.writeable
    origins = np.random.default_rng(0).uniform((-190, -190, 5000), (190, 190, 6000), (99, 3))
    same(field.cast_rays(origins, [0, 0, -1]), terrain.cast_rays(origins, [0, 0, -1]))


def test_presets_and_formats_are_written(tmp_path):
    terrain = rc.Terrain(4)
    assert [
        file.suffix for file in terrain.write(tmp_path / "a.bin", 33, preset="mujoco").files
    ] == [".bin", ".json", ".xml"]
    terrain.write(tmp_path / "a.tif", (30, 20), (4, 5))
    again = rc.HeightMap.read(tmp_path / "a.tif")
    np.testing.assert_array_equal(again, terrain.heights((30, 20), (4, 5)))
    assert again.place.south_west == (40, 50)


@pytest.mark.parametrize("mode", ["colour", "hillshade", "depth"])
def test_pictures_are_those_of_render(cli, tmp_path, mode):
    cli("render", *f"--seed 7 --size 65 --image-size 48x32 --mode {mode} -o theirs.png".split())
    picture = rc.Terrain(7).render(65, image_size=(48, 32), mode=mode)
    picture.write(tmp_path / "ours.png")
    assert np.asarray(picture).shape[:2] == (32, 48)
    assert (tmp_path / "ours.png").read_bytes() == (tmp_path / "theirs.png").read_bytes()


def test_notebooks_get_pictures(field, mesh, scene):
    small = rc.Terrain.textbook([0, 0, 0, 9], 4)
    for shown in (small, field, field.to_map(), mesh, scene, rc.viewshed(field, (5, 5))):
        assert shown._repr_png_().startswith(b"\x89PNG") and repr(shown).startswith("<")
    assert rc.Scene()._repr_png_() is None
