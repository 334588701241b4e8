//! Sight on an opened map, or on a window of one, has the bits that it has on the whole map.

use crate::common::{map_of, random_map, random_options, random_position};
use proptest::prelude::*;
use ridgecast::Lattice;
use ridgecast_io::{
    HeightMap, Heights, MapFile, Observer, ReadOptions, WriteOptions, open_height_map,
    write_heights,
};
use ridgecast_sight::{
    Error, Ground, SightOptions, count_observers, horizon, least_visible_height, sight_line,
    sight_lines, viewshed,
};
use std::path::Path;
use testkit::{Random, seeded};

fn save_tiles(folder: &Path, map: &HeightMap, side: usize) {
    let mut options = WriteOptions::default();
    options.tile_size = Some(side);
    write_heights(folder.join("t.tif"), &Heights::of_map(map).unwrap(), &options, &|_| {}).unwrap();
}

fn open(folder: &Path, window: Option<[f64; 4]>) -> MapFile<'static> {
    let mut options = ReadOptions::default();
    options.window = window;
    open_height_map(&[folder], &options, &|_| {}).unwrap()
}

fn bits(map: Result<HeightMap, Error>) -> Option<([usize; 2], Vec<Option<u32>>)> {
    map.ok().map(|map| {
        (map.size, map.heights.iter().map(|it| (!it.is_nan()).then(|| it.to_bits())).collect())
    })
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn answers_do_not_depend_on_what_is_read(seed: u64, epsg in prop::sample::select(&[0, 32631, 4326])) {
        let (mut random, folder) = (Random::new(seed), tempfile::tempdir().unwrap());
        save_tiles(folder.path(), &random_map(&mut random, 130, epsg), 50);
        let (file, whole) = (open(folder.path(), None), open(folder.path(), None).into_map(&|_| {}).unwrap());
        let (grounds, mut options) = ([Ground::of_map(&whole).unwrap(), Ground::of_file(&file)], random_options(&mut random));
        let sites = [(); 3].map(|()| Observer::new(random_position(&mut random, &whole), None));
        let (eye, cell) = (sites[0].position, whole.place.lattice().cell_size());
        let pairs = [[sites[0], sites[1]], [sites[2], sites[0]], [sites[1], sites[2]]];
        let [expected, found] = grounds.each_ref().map(|ground| sight_lines(ground, &pairs, &options, &|_| {}));
        prop_assert_eq!(expected, found);

        (options.radius, options.is_cropped) = (Some(random.real(1.0..25.0) * cell[0] * whole.frame().scale()[0]), random.chance(0.5));
        let answers = |ground: &Ground<'_>, options: &SightOptions, sites: &[Observer]| (
            bits(viewshed(ground, eye, options, &|_| {}).map(|mask| mask.to_map())),
            bits(least_visible_height(ground, eye, options, &|_| {})),
            bits(count_observers(ground, sites, options, &|_| {})),
            horizon(ground, eye, &[0.0, 77.0, 200.0], options).ok(),
        );
        prop_assert_eq!(answers(&grounds[0], &options, &sites), answers(&grounds[1], &options, &sites));

        options.is_cropped = true;
        let [across, up] = cell.map(|side| 51.0 * side);
        let window = open(folder.path(), Some([eye[0] - across, eye[1] - up, eye[0] + across, eye[1] + up]));
        let read = window.read(window.size(), &|_| {}).unwrap();
        for part in [Ground::of_file(&window), Ground::of_map(&read).unwrap()] {
            // A window that is far from the centre of a map in degrees takes its own scale.
            if read.frame() == whole.frame() && cell[1] >= cell[0] {
                prop_assert_eq!(answers(&grounds[0], &options, &sites[..1]), answers(&part, &options, &sites[..1]));
            }
        }
    }
}

#[test]
fn a_damaged_tile_is_named_by_the_jobs_that_need_it() {
    let folder = tempfile::tempdir().unwrap();
    save_tiles(
        folder.path(),
        &map_of([121, 61], Lattice::new([0.0; 2], [1.0; 2]), 0, |[x, y]| (x * y).sin()),
        61,
    );
    let east =
        std::fs::File::options().write(true).open(folder.path().join("t_x1_y0.tif")).unwrap();
    east.set_len(2000).unwrap();
    let (file, mut options) = (open(folder.path(), None), SightOptions::default());
    let ground = Ground::of_file(&file);
    (options.radius, options.is_cropped) = (Some(10.0), true);
    assert!(sight_line(&ground, [1.0, 1.0], [57.0, 60.0], &options).is_ok());
    assert_eq!(viewshed(&ground, [20.0, 30.0], &options, &|_| {}).unwrap().size, [21, 21]);
    let errors = [
        sight_line(&ground, [1.0, 1.0], [90.0, 60.0], &options).err(),
        viewshed(&ground, [55.0, 30.0], &options, &|_| {}).err(),
        sight_line(&ground, [90.0, 1.0], [1.0, 1.0], &options).err(),
    ];
    assert!(
        errors.iter().all(
            |error| matches!(error, Some(Error::Unreadable(cause)) if cause.contains("t_x1_y0.tif"))
        ),
        "{errors:?}"
    );
}
