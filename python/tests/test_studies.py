import pickle

import numpy as np
import pytest
import ridgecast as rc


@pytest.fixture
def dem(tmp_path):
    heights = rc.Terrain(seed=3).heights((150, 120))
    own = rc.HeightMap(heights, 10, south_west=(499_500, 5_149_000), crs=32632)
    (tmp_path / "tiles").mkdir()
    own.write(tmp_path / "tiles" / "t.tif", tile_size=64, cog=True)
    return own


def test_an_opened_map_answers_as_one_that_is_read(dem, tmp_path, same):
    opened = pickle.loads(pickle.dumps(rc.MapFile(tmp_path / "tiles")))
    assert (opened.shape, opened.place) == (dem.shape, dem.place)
    window = (499_600, 5_149_000, 499_900, 5_149_100)
    for part in [opened.read(window), rc.HeightMap.read(tmp_path / "tiles", window=window)]:
        np.testing.assert_array_equal(part.heights, dem.heights[-11:, 10:41])
    ends = np.random.default_rng(0).uniform((499_500, 5_149_000), (500_990, 5_150_190), (2, 30, 2))
    same(rc.sight_lines(opened, *ends), rc.sight_lines(dem, *ends))
    seen = rc.viewshed(opened, (500_000, 5_149_500), radius=200, crop=True)
    whole = rc.viewshed(dem, (500_000, 5_149_500), radius=200)
    np.testing.assert_array_equal(seen.values, whole.values[49:90, 30:71])
    assert seen.place.south_west == (499_800, 5_149_300) and seen.plot().to_png()
    assert rc.viewshed(dem.to_xarray(), (500_000, 5_149_500), radius=200, crop=True).x[0] == 499_800


def test_a_study_equals_that_of_the_command_line(dem, tmp_path, cli):
    sites = "name;lat;lon;Tip height;radius\nA;46°30'N;9°E;80;400\nB;46,502;9,005;;\n"
    (tmp_path / "sites.csv").write_text(sites)
    rc.HeightMap(np.eye(40) * 20, 10, south_west=(500_100, 5_149_500)).write(tmp_path / "trees.tif")
    with pytest.warns(UserWarning, match="looks like a height"):
        rc.read_sites(tmp_path / "sites.csv", dem.place.crs)
    masts = rc.read_sites(tmp_path / "sites.csv", dem.place.crs, height_column="Tip height")
    assert masts.columns == {"name": ["A", "B"]}
    cover = {"sea_level": 900, "screen_heights": rc.MapFile(tmp_path / "trees.tif")}
    seen = rc.viewsheds(dem, masts, best=1, which=True, observer_height=30, **cover)
    flags = "--observer-height 30 --sea-level 900 --screen-heights trees.tif --best 1"
    table = cli(
        *f"viewshed tiles --observers sites.csv {flags} --which which.tif -o count.npy".split(),
        "--height-column=Tip height",
    )
    assert [float(row.split(",")[3]) for row in table.splitlines()[1:]] == seen.area.tolist()
    assert seen.best.tolist() == [seen.area.argmax()]
    np.testing.assert_array_equal(seen.counts.values, np.load(tmp_path / "count.npy"))
    seen.which.write(tmp_path / "ours.tif")
    assert (tmp_path / "ours.tif").read_bytes() == (tmp_path / "which.tif").read_bytes()
    with pytest.raises(TypeError, match="sea_levl"):
        rc.viewshed(dem, masts.position[0], sea_levl=0)


def test_links_and_their_profiles(dem, tmp_path):
    links = "x1,y1,x2,y2,h2,frequency\n499600,5149100,500800,5149100,9,1GHz\n"
    (tmp_path / "links.csv").write_text(links)
    lines = rc.sight_lines(dem, *rc.read_links(tmp_path / "links.csv", None))
    ends = (499_600, 5_149_100), (500_800, 5_149_100)
    expected = rc.sight_lines(dem, *ends, target_height=9, frequency=1e9)
    assert (lines.bearing[0], lines.fresnel[0]) == (90, expected.fresnel)
    np.testing.assert_allclose(rc.path_profile(dem, *ends).point[:, 2], dem.heights[-11, 10:131])


def test_hours_of_sun_add_up_over_days():
    level = rc.HeightMap([[0, np.nan], [-5, 0]])
    options = {"location": (0, 0), "step": 120, "sea_level": 0}
    year = rc.sun_hours(level, "2026-01-01", until="2026-12-31", **options)
    np.testing.assert_allclose(year.values, 365 * 12.08, rtol=0.003)
