//! Recipes that are edited and saved by several at once.

use crate::common::Folder;
use rayon::prelude::*;
use ridgecast::{Edit, Landscape, Terrain};
use ridgecast_io::internals::{MergeBases, save_terrain};
use ridgecast_io::{GuideFile, HeightMap, RecipeFile};
use std::path::Path;

const LEVEL: &str = "version = 1\nlandscape = 'fractal'\nrelief = 0\n";

fn mound(x: f64) -> Edit {
    Edit::raise([x, 0.0], 30.0, 1.0).unwrap()
}

fn stored(path: &Path) -> Terrain {
    RecipeFile::read(path).unwrap().terrain().unwrap()
}

#[test]
fn the_tasks_of_one_thread_pool_queue_without_a_deadlock() {
    let folder = Folder::with("w.toml", LEVEL);
    // An edit of this size uses all threads itself.
    let (path, wide) = (folder.path("w.toml"), [Edit::raise([0.0; 2], 700.0, 1.0).unwrap()]);
    (0..8).into_par_iter().for_each(|_| drop(RecipeFile::edit(&path, &wide).unwrap()));
    assert_eq!(stored(&path).sample([0, 0]).unwrap(), 8.0);
    assert_eq!(folder.path("").read_dir().unwrap().count(), 2);
}

#[test]
fn a_failed_edit_saves_none() {
    let folder = Folder::with("w.toml", LEVEL);
    let error = RecipeFile::edit(folder.path("w.toml"), &[mound(0.0), mound(1e14)]).unwrap_err();
    assert!(error.to_string().contains("w.toml: edit 2"), "{error}");
    assert_eq!(folder.bytes("w.toml"), LEVEL.as_bytes());
    assert_eq!(folder.path("").read_dir().unwrap().count(), 1);
}

#[test]
fn saving_keeps_what_others_have_edited_since_the_terrain_was_read() {
    let folder = Folder::with("w.toml", LEVEL);
    let (path, mut bases) = (folder.path("w.toml"), MergeBases::default());
    let (file, mut terrain) = (RecipeFile::read(&path).unwrap(), stored(&path));
    bases.record(&path, &terrain);
    let mut save = |terrain: &Terrain| save_terrain(&path, &file, terrain, &mut bases);
    let heights = || [0, 8, 16].map(|x| stored(&path).sample([x, 0]).unwrap());
    for _ in 0..2 {
        terrain.edit(&mound(0.0)).unwrap();
        assert!(save(&terrain).unwrap().warnings.is_empty());
    }

    RecipeFile::edit(&path, &[mound(80.0)]).unwrap();
    terrain.edit(&mound(160.0)).unwrap();
    assert!(save(&terrain).unwrap().warnings[0].contains("keeps those edits"));
    assert_eq!(heights(), [2.0, 1.0, 1.0]);

    terrain.edit(&mound(80.0)).unwrap();
    assert!(save(&terrain).unwrap_err().to_string().contains("edited both here and"));
    assert_eq!(heights(), [2.0, 1.0, 1.0]);

    let mut unrelated = Terrain::new(file.recipe.clone()).unwrap();
    unrelated.edit(&mound(0.0)).unwrap();
    let written = save_terrain(&path, &file, &unrelated, &mut MergeBases::default()).unwrap();
    assert!(written.warnings[0].contains("had other edits") && heights() == [1.0, 0.0, 0.0]);
}

#[test]
fn a_guide_replaces_only_the_older_recipes_guide() {
    let folder = Folder::new();
    let path = folder.path("w.toml");
    let save = |height: f32| {
        let map = HeightMap::new(vec![height, 2.0, 3.0, 4.0], [2, 2]);
        let file = RecipeFile::guided(map, GuideFile::new("", Default::default()), 1, 0).unwrap();
        file.write_with(&path, &file.terrain().unwrap())
    };
    for height in [1.0, 7.0] {
        assert_eq!(save(height).unwrap(), [path.clone(), folder.path("w.guide.tif")]);
        assert_eq!(stored(&path).sample([0, 2]).unwrap(), height);
        assert_eq!(folder.path("").read_dir().unwrap().count(), 2);
    }
    RecipeFile::new(Landscape::Hills, 0).write(&path).unwrap();
    assert!(save(1.0).unwrap_err().to_string().contains("does not name it"));
    // The very same guide is what a killed save leaves behind.
    save(7.0).unwrap();
}
