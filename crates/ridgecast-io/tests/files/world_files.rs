//! Steps and scatter rules in recipes and as text, and objects as tables and instances.

use crate::common::{Folder, assert_refused, lopsided};
use ridgecast::{
    Action, Edit, Geometry, Landscape, Lattice, Model, Ray, Recipe, Road, SceneGeometry, Terrain,
    Vec3,
};
use ridgecast_io::{
    MeshData, ReadOptions, RecipeFile, SceneFile, steps_from_text, steps_to_text, write_mesh,
    write_objects,
};
use testkit::worlds::stepped_world;

const STORED: &str = include_str!("../fixtures/steps-v1.toml");

fn read(folder: &Folder, name: &str) -> Result<RecipeFile, String> {
    RecipeFile::read(folder.path(name)).map_err(|error| error.to_string())
}

/// Holes are equal in print.
fn printed(value: impl std::fmt::Debug) -> String {
    format!("{value:?}")
}

#[test]
fn a_stored_recipe_keeps_its_ground_and_its_objects_and_reads_back() {
    let folder = Folder::with("world.toml", STORED);
    let file = read(&folder, "world.toml").unwrap();
    let terrain = file.terrain().unwrap();
    let hash = |numbers: &mut dyn Iterator<Item = u64>| {
        numbers.fold(0_u64, |hash, bits| (hash ^ bits).wrapping_mul(0x100_0000_01b3))
    };
    let (heights, objects) =
        (terrain.heights([65, 65]).unwrap(), terrain.objects([65, 65]).unwrap());
    let numbers = objects.iter().flat_map(|object| {
        object.position.to_array().into_iter().chain([object.yaw, object.scale])
    });
    let hashes = [
        hash(&mut heights.iter().map(|height| height.to_bits().into())),
        hash(&mut numbers.map(f64::to_bits)),
    ];
    assert_eq!(hashes, [0x5085_f5a6_6f90_58bf, 0xd066_9e3d_e9b9_e559], "{hashes:x?}");
    file.write(folder.path("again.toml")).unwrap();
    assert_eq!(printed(read(&folder, "again.toml").unwrap().recipe), printed(file.recipe));
}

#[test]
fn steps_are_sent_as_text_without_losing_a_bit() {
    for seed in 0..60 {
        let steps = stepped_world(seed).0.recipe().steps.clone();
        let text = steps_to_text(&steps).unwrap();
        assert_eq!(
            printed(steps_from_text(&text.replace('\n', "\r\n")).unwrap()),
            printed(&steps),
            "{text}"
        );
    }
    assert_eq!(steps_from_text(&steps_to_text(&[]).unwrap()).unwrap(), []);
    let refusal = steps_from_text("\n[[step]]\nkind = 'stamp'\nfile = 'hill.asc'\ncentre = [0, 0]")
        .unwrap_err();
    assert!(
        refusal.line() == Some(2) && refusal.to_string().contains("cannot name a file"),
        "{refusal}"
    );
}

#[test]
fn an_impossible_step_or_rule_is_an_error_with_its_line() {
    let road = "kind = 'road'\npoints = [[0, 0], [9, 9]]\n";
    for (table, expected) in [
        (format!("[[step]]\n{road}width = -1"), "line 7: step 2: the width is -1.0"),
        (format!("[[step]]\n{road}width = nan"), "line 7: step 2: the width is NaN"),
        (format!("[[step]]\n{road}"), "line 7: step 2: width is missing, which a road needs"),
        (
            format!("[[step]]\n{road}width = 2\nradius = 3"),
            "line 7: step 2: a road takes no radius",
        ),
        (format!("[[step]]\n{road}widht = 2"), "line 10: unknown key `widht`"),
        (
            format!("[[step]]\n{road}width = 2\nmaterial = 'tar'"),
            "line 7: step 2: the material is \"tar\"; use one of rock",
        ),
        (
            "[[step]]\nkind = 'road'\nwidth = 2\npoints = [[0, 0], [1,5, 2,5]]".into(),
            "line 7: step 2: point 2 has 4 numbers",
        ),
        (
            "[[step]]\nkind = 'road'\nwidth = 2\npoints = [[0, 0], [1e12, 0]]".into(),
            "line 7: step 2: the road's length",
        ),
        (
            "[[step]]\nkind = 'bridge'".into(),
            "line 7: step 2: the kind is \"bridge\"; use road, ditch",
        ),
        (
            "[[step]]\nkind = 'hole'\ncentre = [0, 0]\nradius = 0".into(),
            "line 7: step 2: the edit's radius is 0.0",
        ),
        ("[[step]]\nkind = 'stamp'\nfile = 'gone.asc'".into(), "line 7: step 2: "),
        (
            "[[step]]\nkind = 'patch'\nheights = [[1, 2], [3]]".into(),
            "line 7: step 2: row 2 of the heights has 1",
        ),
        (
            "[[scatter]]\nkind = 'a'\ndensity = 900\nspacing = 9".into(),
            "line 7: scatter rule 1: the density is 900.0",
        ),
        (
            "[[scatter]]\nkind = 'a'\ndensity = 1\nmodel = 'palm'".into(),
            "line 7: scatter rule 1: the model is \"palm\"",
        ),
        (
            "[[scatter]]\nkind = 'a'\ndensity = 1\nmodel = 'rock'\nsphere = 1".into(),
            "line 7: scatter rule 1: give only one of",
        ),
        ("[scatter]\nkind = 'a'".into(), "double brackets"),
        ("[[scatter]]\nkind = 'a'".into(), "line 7: missing key `density`"),
    ] {
        let folder =
            Folder::with("w.toml", format!("version = 1\n[[step]]\n{road}width = 2\n\n{table}"));
        assert_refused(read(&folder, "w.toml"), "w.toml", expected);
    }
}

#[test]
fn stamps_and_meshes_are_read_once_and_named_again_from_another_folder() {
    let stamp =
        "[[step]]\nkind = 'stamp'\nfile = 'hill.asc'\nscale = 2\ncentre = [0, 0]\nblend = 0\n";
    let rules = "[[scatter]]\nkind = 'tent'\ndensity = 5\nfile = 'tent.obj'\n[[scatter]]\nkind = 'stone'\ndensity = 5\nhull = 'tent.obj'\nup = 'y'\n";
    let (folder, hill) = (
        Folder::with("w.toml", format!("version = 1\n{stamp}{stamp}{rules}")),
        lopsided([5, 5], Lattice::from(10.0)),
    );
    folder.save("hill.asc", &hill);
    let tent = MeshData::new(
        vec![[-1.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 2.0], [0.0, 2.0, 0.0]],
        vec![[0, 1, 2], [1, 3, 2]],
    );
    write_mesh(folder.path("tent.obj"), &tent).unwrap();
    let file = read(&folder, "w.toml").unwrap();
    let [Action::Stamp(one), Action::Stamp(other)] = [0, 1].map(|at| &file.recipe.steps[at].action)
    else {
        panic!("no stamps")
    };
    assert!(std::sync::Arc::ptr_eq(&one.heights, &other.heights));
    assert_eq!(file.terrain().unwrap().sample([0, 0]).unwrap(), 2.0 * hill.heights[12]);
    assert!(
        matches!(&file.recipe.scatter[0].model, Some(Model::Mesh(vertices, _)) if vertices[..] == tent.vertices)
    );

    std::fs::create_dir(folder.path("deeper")).unwrap();
    file.write(folder.path("deeper/w.toml")).unwrap();
    let text = String::from_utf8(folder.bytes("deeper/w.toml")).unwrap();
    assert!(
        text.contains("\"../hill.asc\"") && text.matches("\"../tent.obj\"").count() == 2,
        "{text}"
    );
    assert_eq!(read(&folder, "deeper/w.toml").unwrap().recipe, file.recipe);
}

#[test]
fn steps_are_appended_to_a_recipe_that_has_edits_and_both_are_kept() {
    let folder = Folder::with("w.toml", "# Mine.\r\nversion = 1\r\n[erosion]\r\ngullies = 1");
    RecipeFile::edit(folder.path("w.toml"), &[Edit::flatten([500.0; 2], 30.0, 7.0, 0.0).unwrap()])
        .unwrap();
    let road = Road::new([[0.0, 0.0, 9.0], [99.0, 0.0, 9.0]], 5.0);
    RecipeFile::add_steps(folder.path("w.toml"), &[road.clone().into()]).unwrap();
    let (text, file) =
        (String::from_utf8(folder.bytes("w.toml")).unwrap(), read(&folder, "w.toml").unwrap());
    assert!(
        text.starts_with("# Mine.\r\n") && text.contains("gullies = 1\r\n\r\n[[step]]\r\n"),
        "{text}"
    );
    let mut terrain = file.terrain().unwrap();
    assert_eq!([[500.0; 2], [50.0, 0.0]].map(|at| terrain.height_at(at)), [Some(7.0), Some(9.0)]);

    terrain.add_step(Edit::raise([500.0; 2], 99.0, 3.0).unwrap()).unwrap();
    file.write_with(folder.path("w.toml"), &terrain).unwrap();
    assert_eq!(
        read(&folder, "w.toml").unwrap().terrain().unwrap().height_at([500.0; 2]),
        Some(10.0)
    );

    folder.put("list.toml", "version = 1\nstep = []\n");
    let refusal = RecipeFile::add_steps(folder.path("list.toml"), &[road.into()])
        .map_err(|error| error.to_string());
    assert_refused(refusal, "list.toml", "write each as [[step]]");
}

#[test]
fn objects_are_written_as_a_table_and_as_instances() {
    let (folder, terrain) =
        (Folder::new(), Terrain::new(Recipe::of_landscape(Landscape::Continent, 7)).unwrap());
    let (rules, objects) = (&terrain.recipe().scatter, &terrain.objects([60, 60]).unwrap()[..20]);
    write_objects(folder.path("a.csv"), rules, objects).unwrap();
    let text = String::from_utf8(folder.bytes("a.csv")).unwrap();
    assert!(text.starts_with("kind,x,y,z,yaw,scale\n") && text.lines().count() == 21);
    for (line, object) in text.lines().skip(1).zip(objects) {
        let (kind, numbers) = line.split_once(',').unwrap();
        let expected = object.position.to_array().into_iter().chain([object.yaw, object.scale]);
        assert!(
            kind == rules[object.id.rule()].kind
                && numbers.split(',').map(|number| number.parse::<f64>().unwrap()).eq(expected)
        );
    }

    let forest = ridgecast::Forest::new(terrain.clone()).unwrap();
    for name in ["a.glb", "a.gltf"] {
        let (written, mesh) =
            (write_objects(folder.path(name), rules, objects).unwrap(), folder.mesh(name).unwrap());
        assert!(
            written.triangles == Some(mesh.triangles.len()) && folder.bytes(name).len() < 60_000
        );
        for corner in mesh.vertices.iter().step_by(17) {
            let nearest = forest.closest_point((*corner).into()).unwrap().unwrap();
            assert!(nearest.distance < 1e-3, "{corner:?}");
        }
    }
    let refusal = |name: &str, objects| {
        write_objects(folder.path(name), rules, objects).map_err(|error| error.to_string())
    };
    assert_refused(refusal("a.obj", objects), "a.obj", "end the name in .csv");
    assert_refused(refusal("b.glb", &[]), "b.glb", "cannot be empty");
}

#[test]
fn a_scene_file_asks_for_the_forest() {
    let folder = Folder::with("world.toml", STORED);
    let scene = |keys: &str| {
        folder.put("scene.toml", format!("version = 1\n[geometry.land]\nfile = 'world.toml'\n{keys}\n[[instance]]\ngeometry = 'land'"));
        SceneFile::read(folder.path("scene.toml"), &ReadOptions::default(), &|_| {})
            .map_err(|error| error.to_string())
    };
    let file = scene("scatter = true").unwrap();
    let Ok(SceneGeometry::Forest(forest)) = file.scene.geometry(file.geometries["land"]) else {
        panic!("not a forest")
    };
    let tree = forest.terrain().objects([65, 65]).unwrap()[0];
    let down = Ray::new(tree.position + Vec3::Z * 99.0, -Vec3::Z).unwrap();
    assert_eq!(file.scene.cast_ray(&down).unwrap().part.object(), Some(tree.id));
    assert_eq!(scene("").unwrap().scene.cast_ray(&down).unwrap().part.object(), None);
    assert_refused(scene("scatter = true\nbake = true"), "scene.toml", "not baked");
}
