//! Edits and guides that are stored beside a recipe.

use ridgecast::{Edit, Landscape, Recipe, Region, Terrain};
use ridgecast_io::{
    GuideFile, HeightMap, Heights, RecipeFile, read_edits, write_edits, write_heights,
};
use std::fs;

const STORED: &[u8] = include_bytes!("../fixtures/alpine-v1.edits");
const AREA: Region = Region::new([-20, -20], [41, 41]);

fn unedited() -> Terrain {
    Terrain::new(Recipe::new(7)).unwrap()
}

fn dug() -> Terrain {
    let mut terrain = unedited();
    terrain.edit(&Edit::crater([0.0, 0.0], 35.0, 12.0).unwrap()).unwrap();
    terrain.edit(&Edit::hole([100.0, -50.0], 10.0).unwrap()).unwrap();
    terrain
}

fn bits(terrain: &Terrain) -> Vec<u32> {
    terrain.heights(AREA).unwrap().into_iter().map(f32::to_bits).collect()
}

#[test]
fn edits_of_version_1_open_and_are_written_alike() {
    let folder = tempfile::tempdir().unwrap();
    let (path, mut terrain) = (folder.path().join("world.edits"), unedited());
    fs::write(&path, STORED).unwrap();
    read_edits(&path, &mut terrain).unwrap();
    assert!(bits(&terrain) == bits(&dug()) && bits(&terrain) != bits(&unedited()));
    write_edits(&path, &dug()).unwrap();
    assert_eq!(fs::read(&path).unwrap(), STORED);
}

#[test]
fn any_damage_is_found_and_changes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let (path, mut terrain) = (folder.path().join("world.edits"), unedited());
    for at in 0..STORED.len() {
        let mut flipped = STORED.to_vec();
        flipped[at] ^= 1 << (at % 8);
        for bytes in [&flipped, &STORED[..at]] {
            fs::write(&path, bytes).unwrap();
            let message = read_edits(&path, &mut terrain).unwrap_err().to_string();
            assert!(message.contains("world.edits") && message.contains("damaged"), "{message}");
        }
    }
    assert_eq!(terrain.edited_patches().count(), 0);
}

#[test]
fn edits_keep_to_their_recipe() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("world.edits");
    fs::write(&path, STORED).unwrap();
    let changes: [fn(&mut Recipe); 6] = [
        |recipe| recipe.seed = 8,
        |recipe| recipe.relief = recipe.relief.next_up(),
        |recipe| recipe.level_of_detail = 1,
        |recipe| recipe.period = Some([1024; 2]),
        |recipe| recipe.curve = None,
        |recipe| recipe.erosion.as_mut().unwrap().base_curve.rounding = 0.5,
    ];
    for change in changes {
        let mut recipe = Recipe::new(7);
        change(&mut recipe);
        let mut other = Terrain::new(recipe).unwrap();
        assert!(read_edits(&path, &mut other).unwrap_err().to_string().contains("another recipe"));
        assert!(
            write_edits(&path, &other)
                .unwrap_err()
                .to_string()
                .contains("other than edits of this recipe")
        );
        assert_eq!(fs::read(&path).unwrap(), STORED);
    }
    let mut stretched = Recipe::new(7);
    stretched.cell_size = 2.0;
    read_edits(&path, &mut Terrain::new(stretched).unwrap()).unwrap();
}

#[test]
fn a_recipe_finds_its_guide_and_edits_after_their_folder_has_moved() {
    let folder = tempfile::tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    fs::create_dir_all(at("old/worlds")).unwrap();
    let mut map = HeightMap::new(vec![1.0, 50.0, 3.0, 4.0, 5.0, 90.0], [3, 2]);
    (map.place.cell_size, map.place.south_west) = (Some([80.0; 2]), Some([1000.0, 2000.0]));
    let guide = GuideFile::new(at("old/a \"sketch\".asc"), Default::default());
    write_heights(&guide.path, &Heights::of_map(&map).unwrap(), &Default::default(), &|_| {})
        .unwrap();
    let mut file = RecipeFile::guided(map, guide, 3, 9).unwrap().shaped_like(Landscape::Alpine);
    let mut terrain = file.terrain().unwrap();
    terrain.edit(&Edit::raise([1050.0, 2050.0], 30.0, 5.0).unwrap()).unwrap().unwrap();
    file.edits = Some(at("old/worlds/w.edits"));
    write_edits(at("old/worlds/w.edits"), &terrain).unwrap();
    file.write(at("old/worlds/w.toml")).unwrap();

    fs::rename(at("old"), at("new")).unwrap();
    let moved = RecipeFile::read(at("new/worlds/w.toml")).unwrap();
    assert_eq!((&moved.recipe, moved.window), (&file.recipe, Some([17, 9].into())));
    assert_eq!((moved.recipe.cell_size, bits(&moved.terrain().unwrap())), (10.0, bits(&terrain)));
    fs::remove_file(at("new/worlds/w.edits")).unwrap();
    assert!(moved.terrain().unwrap_err().to_string().contains("w.edits"));
}

#[test]
fn a_stored_guide_must_be_whole_and_unchanged() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("world.toml"), include_str!("../fixtures/guided-v1.toml"))
        .unwrap();
    let read = |rows: &str| {
        let header = "ncols 3\nnrows 2\nxllcenter 0\nyllcenter 0\ncellsize 4\nnodata_value -1\n";
        fs::write(folder.path().join("ridge.asc"), format!("{header}{rows}")).unwrap();
        RecipeFile::read(folder.path().join("world.toml")).map_err(|error| error.to_string())
    };
    assert_eq!(
        read("0.0\t3 0\r\n0 3e0 0").unwrap().terrain().unwrap().sample([4, 0]).unwrap(),
        3.0
    );
    assert!(
        read("0 3 0 0 3.001 0")
            .unwrap_err()
            .contains("ridge.asc has changed since the recipe was saved")
    );
    let message = read("0 3 0 0 -1 0").unwrap_err();
    assert!(
        message.contains("world.toml, line") && message.contains("row 1, column 1 is NaN"),
        "{message}"
    );
}

#[test]
fn saving_replaces_only_the_edits_that_the_older_recipe_names() {
    let folder = tempfile::tempdir().unwrap();
    let [recipe, edits] = ["world.toml", "world.edits"].map(|name| folder.path().join(name));
    let (file, mut terrain) = (RecipeFile::new(Landscape::Alpine, 7), dug());
    terrain.edit(&Edit::raise([9.0, 9.0], 30.0, 5.0).unwrap()).unwrap();

    fs::write(&edits, STORED).unwrap();
    let message = file.write_with(&recipe, &terrain).unwrap_err().to_string();
    assert!(message.contains("world.edits") && message.contains("does not name it"), "{message}");
    assert!(fs::read(&edits).unwrap() == STORED && !recipe.exists());

    fs::remove_file(&edits).unwrap();
    for saved in [dug(), terrain] {
        assert_eq!(file.write_with(&recipe, &saved).unwrap(), [recipe.clone(), edits.clone()]);
        assert_eq!(bits(&RecipeFile::read(&recipe).unwrap().terrain().unwrap()), bits(&saved));
    }
}
