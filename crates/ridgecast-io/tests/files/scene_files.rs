//! Scene files, good and bad.

use ridgecast::{Geometry, Ray, Vec3};
use ridgecast_io::internals::is_scene_file;
use ridgecast_io::{FileError, ReadOptions, SceneFile};

const VERSION_1: &str = include_str!("../fixtures/scene-v1.toml");

fn read(text: &str) -> Result<SceneFile, FileError> {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    std::fs::create_dir(folder.path().join("maps")).unwrap();
    write(
        "maps/slope.asc",
        "ncols 3\nnrows 2\nxllcenter 0\nyllcenter 0\ncellsize 1\n4 4 -1\n4 4 -1\n",
    );
    write("maps/roof.obj", "v -1 7 1\nv 1 7 1\nv 0 7 -1\nf 1 2 3\n");
    write("world.toml", "version = 1\n[window]\norigin = [0, 0]\nsize = [9, 9]\n");
    write("scene.toml", text);
    assert!(
        is_scene_file(folder.path().join("scene.toml"))
            && !is_scene_file(folder.path().join("world.toml"))
    );
    SceneFile::read(folder.path().join("scene.toml"), &ReadOptions::default(), &|_| {})
}

#[test]
fn version_1_reads_as_it_always_has() {
    for text in [VERSION_1.to_owned(), format!("\u{feff}{}", VERSION_1.replace('\n', "\r\n"))] {
        let SceneFile { scene, warnings, .. } = read(&text).unwrap();
        for (index, top) in [4.0, 7.0, 3.0, 0.5, 1.5, 1.0, 0.0, 2.0, 7.0].into_iter().enumerate() {
            let hit = scene
                .cast_ray(&Ray::new([100.0 * index as f64, 0.0, 10.0], -Vec3::Z).unwrap())
                .unwrap();
            assert!(
                (hit.point.z - top).abs() < 1e-12 && hit.part.instance().unwrap().index() == index,
                "{hit:?}"
            );
        }
        let inside = [[9.0, 9.0, 2.0], [9.0, 9.0, 1.0], [11.0, 9.0, 2.0]]
            .map(|point| scene.contains(point.into()).unwrap());
        assert_eq!(inside, [true, false, false]);
        let (_, block) = scene.instances().nth(2).unwrap();
        assert_eq!(
            (block.is_moving, block.layers, block.collides_with, block.group),
            (true, 1 << 63 | 1, 2, Some(7))
        );
        assert_eq!(warnings, [""; 0]);
    }
}

#[test]
fn an_instance_has_a_scale_and_an_environment() {
    let placed = |name: &str, keys: &str| {
        read(&format!(
            "version = 1\n[geometry]\nblock.box = [1, 1, 1]\nball.sphere = 1\n[[instance]]\ngeometry = '{name}'\n{keys}"
        ))
    };
    for (name, keys, scale, environment) in [
        ("ball", "scale = -2", [-2.0; 3], None),
        ("block", "scale = [1, 2.5, -3]\nenvironment = 4", [1.0, 2.5, -3.0], Some(4)),
    ] {
        let (_, &instance) = placed(name, keys).as_ref().unwrap().scene.instances().next().unwrap();
        assert_eq!((instance.scale.to_array(), instance.environment), (scale, environment));
    }
    for (keys, cause) in [
        ("scale = [1, 2, 3]", "instance 0: the instance's scale is [1.0, 2.0, 3.0]; only meshes"),
        ("scale = [1,5, 2, 3]", "one number, or a list of three"),
        ("scale = 0", "use magnitudes"),
    ] {
        let message = placed("ball", keys).unwrap_err().to_string();
        assert!(message.contains(cause) && message.contains("line"), "{message}");
    }
}

#[test]
fn a_recipe_can_be_baked_and_an_unused_geometry_is_noted() {
    let file =
        read("version = 1\n[geometry.world]\nfile = \"world.toml\"\ncell_size = 2\nbake = true\n")
            .unwrap();
    let bounds = file.scene.geometry(file.geometries["world"]).unwrap().as_geometry().bounds();
    assert_eq!(bounds.unwrap().size().x, 16.0);
    assert_eq!(file.warnings, ["no [[instance]] places the geometry \"world\""]);
}

#[test]
fn faults_name_the_line_and_the_cause() {
    let faults = [
        ("version = 1", "version = 2", 2, "a newer scene needs a newer Ridgecast"),
        ("'maps\\roof.obj'", "'maps/gone.obj'", 11, "gone.obj: No such file"),
        ("maps/slope.asc", ".", 5, "there is no height map here"),
        ("maps/slope.asc", "scene.toml", 5, "scenes do not nest"),
        ("thickness = 2.5", "thickness = -1", 5, "thickness is -1.0"),
        ("sphere = 0.5", "sphere = -0.5", 15, "geometry \"ball\": the sphere's radius is -0.5"),
        ("sphere = 0.5", "sphere = 0.5, box = [1, 1, 1]", 15, "exactly one of"),
        ("sphere = 0.5", "sphere = 0.5, thickness = 1", 15, "belong to ground"),
        ("box = [1, 2, 3]", "box = [1,5, 2, 3]", 16, "has 4 items, and needs 3"),
        ("geometry = \"ball\"", "geometry = \"bal\"", 40, "no geometry named \"bal\""),
        (
            "move = [300, 0, 0]",
            "move = [nan, 0, 0]",
            39,
            "instance 3: the pose's translation is [NaN",
        ),
        ("move = [300, 0, 0]", "position = [300, 0, 0]", 41, "unknown key `position`"),
        ("layers = [0, 63]", "layers = [64]", 30, "there is no layer 64"),
    ];
    for (good, bad, line, cause) in faults {
        let error = read(&VERSION_1.replacen(good, bad, 1)).unwrap_err();
        assert!(error.line() == Some(line) && error.to_string().contains(cause), "{error}");
    }
}
