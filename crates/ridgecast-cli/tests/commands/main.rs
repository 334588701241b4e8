//! The commands as a user calls them.

mod continents;
mod files;
mod no_loss;
mod robots;
mod sight;
mod studies;
mod surface;
mod worlds;

use serde_json::{Value, json};
use std::process::{Command, Output};

/// An empty working folder.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ridgecast"));
        command.args(arguments.split(' ')).current_dir(&self.0);
        command
    }

    fn run(&self, arguments: &str) -> String {
        printed(self.command(arguments).output().unwrap())
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.0.path().join(name)).unwrap()
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::write(self.0.path().join(name), text).unwrap();
    }

    #[track_caller]
    fn assert_refused(&self, arguments: &str, status: i32, expected: &str) {
        let output = self.command(arguments).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(status) && message.contains(expected),
            "{arguments}: {message}"
        );
    }

    fn info(&self, name: &str) -> Value {
        serde_json::from_str(&self.run(&format!("info {name} --json"))).unwrap()
    }
}

fn printed(output: Output) -> String {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// A ridge that runs north, 3 m high at x = 4.
const RIDGE: &str = "ncols 3\nnrows 2\nxllcenter 0\nyllcenter 0\ncellsize 4\n0 3 0\n0 3 0\n";

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(Folder::new().run(&format!("completions {shell}")).contains("observer-height"));
    }
}

#[test]
fn the_worked_example() {
    let folder = Folder::new();
    folder.run("generate --iterations 1 --corners 0,4,8,12 --relief 0 -o a.asc");
    assert!(folder.read("a.asc").ends_with(b"\n0 4 4\n5 6 7\n8 8 12\n"));
}

#[test]
fn a_saved_recipe_rebuilds_its_window_and_flags_override_it() {
    let folder = Folder::new();
    let flags = "--landscape islands --seed 18446744073709551615 --size 70x40 --origin -256,3";
    folder.run(&format!("generate {flags} -o world.toml"));
    folder.run(&format!("generate {flags} -o direct.npy"));
    folder.run("generate world.toml -o rebuilt.npy");
    folder.run("generate world.toml --seed 1 -o other.npy");
    assert!(folder.read("direct.npy") == folder.read("rebuilt.npy"));
    assert!(folder.read("direct.npy") != folder.read("other.npy"));
}

#[test]
fn threads_and_instruction_sets_change_no_output() {
    let folder = Folder::new();
    for (call, file) in
        [("generate --size 300", "a.npy"), ("render --size 129 --image-size 64x36", "a.png")]
    {
        let outputs = [("", 3), ("scalar", 1), ("avx2", 2)].map(|(cap, threads)| {
            let mut command = folder.command(&format!("{call} --threads {threads} -o {file}"));
            printed(command.env("RIDGECAST_SIMD", cap).output().unwrap());
            folder.read(file)
        });
        assert!(outputs[0] == outputs[1] && outputs[0] == outputs[2], "{call}");
    }
}

#[test]
fn info_says_what_each_format_keeps() {
    let folder = Folder::new();
    folder.write("ridge.asc", RIDGE);
    let mut expected = json!({"width": 3, "height": 2, "min": 0.0, "max": 3.0, "nodata_count": 0});
    folder.run("convert ridge.asc -o ridge.npy");
    assert_eq!(folder.info("ridge.npy"), expected);
    (expected["cell_size"], expected["first_cell_centre"]) = (json!([4.0, 4.0]), json!([0.0, 4.0]));
    folder.run("convert ridge.asc -o ridge.png");
    assert_eq!([folder.info("ridge.asc"), folder.info("ridge.png")], [expected.clone(), expected]);
    assert_eq!(folder.info("ridge.asc --nodata 3")["nodata_count"], 2);
}

#[test]
fn raycast_prints_a_row_per_ray_or_per_crossing() {
    let folder = Folder::new();
    folder.write("ridge.asc", RIDGE);
    folder.write("rays.csv", "x,y,z,dx,dy,dz,max\n-1,1,1.5,2,0,0,\n-1,1,1.5,1,0,0,2.5\n");
    let header = "ray,hit,distance,x,y,z,nx,ny,nz,instance,primitive\n";
    let [entry, exit, miss] =
        ["0,1,3,2,1,1.5,-0.6,0,0.8,,0:0:0\n", "0,1,7,6,1,1.5,0.6,0,0.8,,1:0:0\n", "1,0,,,,,,,,,\n"];
    assert_eq!(folder.run("raycast ridge.asc rays.csv"), [header, entry, miss].concat());
    let rays = std::fs::File::open(folder.0.path().join("rays.csv")).unwrap();
    let all = folder.command("raycast ridge.asc - --all").stdin(rays).output().unwrap();
    assert_eq!(printed(all), [header, entry, exit, miss].concat());
}

#[test]
fn render_needs_no_arguments_and_has_four_modes() {
    let folder = Folder::new();
    let shape = |name| {
        let reader =
            png::Decoder::new(std::io::Cursor::new(folder.read(name))).read_info().unwrap();
        (reader.info().size(), reader.info().bits_per_pixel())
    };
    folder.run("render");
    assert_eq!(shape("ridgecast.png"), ((1280, 720), 24));
    folder.write("ridge.asc", RIDGE);
    for (mode, bits) in [("colour", 24), ("hillshade", 8), ("depth", 16), ("normal", 24)] {
        folder.run(&format!("render ridge.asc --mode {mode} --image-size 40x30 -o a.png"));
        assert_eq!(shape("a.png"), ((40, 30), bits));
    }
}

#[test]
fn every_help_has_an_example() {
    for command in ["generate", "info", "convert", "raycast", "render"] {
        let help = Folder::new().run(&format!("{command} --help"));
        assert!(help.split_once("Example").unwrap().1.contains(&format!("ridgecast {command}")));
    }
}

#[test]
fn failures_have_a_status_and_a_message_and_leave_older_files_alone() {
    let folder = Folder::new();
    let inputs = [
        ("ridge.asc", RIDGE),
        ("cut.asc", &RIDGE[..RIDGE.len() - 4]),
        ("new.toml", "version = 9"),
        ("zero.csv", "0,0,9,0,0,0"),
        ("old.png", "older"),
    ];
    inputs.iter().for_each(|(name, text)| folder.write(name, text));
    let failures = [
        ("generate --size 0", 2, "at least 1"),
        ("generate --size 100000", 2, "2^31"),
        ("generate --roughness 1.5", 2, "the roughness is 1.5; use 0.0 to 1.0"),
        ("generate --relief nan", 2, "finite"),
        ("generate --iterations 99", 2, "0 to 30"),
        ("generate --wrap --size 101 --feature-size 64", 2, "must divide both periods"),
        ("generate --wrap --iterations 2 --corners 0,0,0,1", 2, "four equal corners"),
        ("generate new.toml", 1, "new.toml, line 1: the version is 9"),
        ("convert cut.asc", 1, "cut.asc, line 7: there are 4 heights"),
        ("convert absent.asc", 1, "absent.asc"),
        ("raycast ridge.asc zero.csv", 1, "zero.csv, line 1: the ray's direction"),
        ("render --image-size 99999x9", 2, "16384"),
        ("render ridge.asc --seed 3", 2, "do not apply"),
    ];
    for (call, status, expected) in failures {
        let output = folder.command(&format!("{call} -o old.png")).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(message.contains(expected), "{call}: {message}");
        assert_eq!((output.status.code(), output.stdout.len()), (Some(status), 0), "{call}");
        assert_eq!(folder.read("old.png"), b"older");
    }
    assert_eq!(std::fs::read_dir(&folder.0).unwrap().count(), inputs.len());
}

/// A tent over [0, 2] × [0, 2] whose ridge, 1 m high, runs north.
const TENT: &str = "v 0 0 0\nv 1 0 1\nv 1 2 1\nv 0 2 0\nv 2 0 0\nv 2 2 0\nf 1 2 3 4\nf 2 5 6 3\n";

#[test]
fn a_mesh_is_described_with_either_axis_up() {
    let folder = Folder::new();
    folder.write("tent.obj", TENT);
    let info = folder.info("tent.obj");
    assert_eq!(
        (&info["triangles"], &info["bounds"]),
        (&json!(4), &json!([[0.0, 0.0, 0.0], [2.0, 2.0, 1.0]]))
    );
    assert!((info["area"].as_f64().unwrap() - 32f64.sqrt()).abs() < 1e-12);
    assert_eq!(
        folder.info("tent.obj --up y")["bounds"],
        json!([[0.0, -1.0, 0.0], [2.0, 0.0, 2.0]])
    );
}

#[test]
fn every_tree_prints_the_same_hits_and_its_own_figures() {
    let folder = Folder::new();
    folder.write("tent.obj", TENT);
    folder.write("rays.csv", "-1,0.25,0.5,1,0,0\n1,1,3,0,0,-1\n9,9,9,0,0,1\n");
    let expected = folder.run("raycast tent.obj rays.csv --all");
    let rows: Vec<Vec<_>> = expected.lines().skip(1).map(|row| row.split(',').collect()).collect();
    let brief: Vec<_> = rows.iter().map(|row| [row[0], row[2], row[10]]).collect();
    assert_eq!(brief, [["0", "1.5", "0"], ["0", "2.5", "2"], ["1", "2", "0"], ["2", "", ""]]);
    let builders = ["sah", "median", "bottom-up", "insertion"].into_iter().cycle();
    for (volume, builder) in
        ["aabb", "sphere", "obb", "dop14", "dop18", "dop26"].into_iter().zip(builders)
    {
        let flags = format!("--volume {volume} --builder {builder} --max-leaf-size 1");
        assert_eq!(folder.run(&format!("raycast tent.obj rays.csv --all {flags}")), expected);
        let tree: Value =
            serde_json::from_str(&folder.run(&format!("bvh tent.obj {flags} --json"))).unwrap();
        assert_eq!((&tree["nodes"], &tree["leaves"]), (&json!(7), &json!(4)));
        assert!(
            ["depth", "sah_cost", "bytes", "build_ms"]
                .iter()
                .all(|key| tree[key].as_f64().unwrap() > 0.0)
        );
    }
}

#[test]
fn faults_with_meshes_have_their_status_and_leave_no_picture() {
    let folder = Folder::new();
    folder.write("tent.obj", TENT);
    folder.write("torn.obj", &TENT.replace("5 6", "5 7"));
    for (arguments, status, expected) in [
        ("render torn.obj", 1, "torn.obj, line 8: a corner is vertex 7"),
        ("render tent.obj --view scenic", 2, "needs ground"),
        ("render tent.obj --seed 3", 2, "not a recipe"),
        ("bvh tent.obj --max-leaf-size 0", 2, "use 1 to 64"),
        ("bvh ridge.asc", 1, "use .obj"),
        ("convert tent.obj -o a.npy", 2, "is a mesh"),
    ] {
        folder.assert_refused(arguments, status, expected);
    }
    assert!(!folder.0.path().join("ridgecast.png").exists());
    folder.run("render tent.obj --mode cost --image-size 16x9");
    assert!(folder.read("ridgecast.png").starts_with(b"\x89PNG"));
}

fn collide(folder: &Folder, arguments: &str) -> Value {
    serde_json::from_str(&folder.run(&format!("collide {arguments} --json"))).unwrap()
}

#[test]
fn collide_answers_for_shapes_and_files_in_either_order() {
    let folder = Folder::new();
    folder.write("ridge.asc", RIDGE);
    folder.write("tent.obj", TENT);
    folder.write("points.obj", "v 0 0 0\nv 2 0 0\nv 0 2 0\nv 2 0 0\n");
    let cases = [
        ("hull:points.obj sphere:1 --move 0.5,0.5,3", json!({"distance": 2.0})),
        (
            "ridge.asc sphere:0.5 --move 4,1,3.5 --sweep 0,2,0 --margin 0.01",
            json!({"impact": null}),
        ),
        (
            "box:1,1,1 box:1,1,1 --move 1.75,0,0",
            json!({"overlap": true, "distance": 0.0, "depth": 0.25, "normal": [1.0, 0.0, 0.0]}),
        ),
        (
            "Sphere:1 capsule:0.5,2 --rotate 0,90,0 --move -5,0,0",
            json!({"overlap": false, "distance": 1.5, "points": [[-1.0, 0.0, 0.0], [-2.5, 0.0, 0.0]], "depth": null}),
        ),
        ("ridge.asc sphere:0.5 --move 4,2,3.25", json!({"depth": 0.25, "normal": [0.0, 0.0, 1.0]})),
        (
            "sphere:0.5 ridge.asc --move -4,-2,-3.25",
            json!({"depth": 0.25, "normal": [0.0, 0.0, -1.0]}),
        ),
        (
            "ridge.asc cylinder:1,1 --move 4,2,-50 --sweep 0,0,0",
            json!({"overlap": true, "impact": 0.0}),
        ),
        (
            "ridge.asc cylinder:1,1 --move 4,2,-50 --thickness 5 --sweep 1,0,0",
            json!({"overlap": false, "impact": null}),
        ),
        ("tent.obj tent.obj --move 0,2.5,0", json!({"overlap": false, "distance": 0.5})),
        ("tent.obj sphere:0.1 --move 1,1,0.3", json!({"overlap": false})),
        ("hull:tent.obj sphere:0.1 --move 1,1,0.3", json!({"overlap": true})),
    ];
    for (arguments, expected) in cases {
        let found = collide(&folder, arguments);
        for (key, value) in expected.as_object().unwrap() {
            assert_eq!(found.get(key), Some(value), "{arguments}: {found}");
        }
    }
    for arguments in [
        "tent.obj sphere:0.5 --move 1,1,4.5 --sweep 0,0,-10",
        "sphere:0.5 tent.obj --rotate 0,0,90 --move 1,-1,-4.5 --sweep 0,0,10",
    ] {
        assert!(
            (collide(&folder, arguments)["impact"].as_f64().unwrap() - 0.3).abs() < 1e-9,
            "{arguments}"
        );
    }
}

#[test]
fn every_command_takes_a_scene_and_names_its_faults() {
    let folder = Folder::new();
    let scene = "version = 1\ngeometry.ground.file = '../ridge.asc'\ngeometry.ball.sphere = 1\n\
        instance = [{ geometry = 'ground' }, { geometry = 'ball', move = [4, 2, 6] }]\n";
    std::fs::create_dir(folder.0.path().join("levels")).unwrap();
    folder.write("ridge.asc", RIDGE);
    folder.write("levels/one.toml", scene);
    folder.write("levels/torn.toml", &scene.replace("../ridge.asc", "gone.obj"));
    folder.write("rays.csv", "4,2,9,0,0,-1\n4,0,9,0,0,-1\n");
    let hits = folder.run("raycast levels/one.toml rays.csv");
    assert!(
        hits.contains("\n0,1,2,4,2,7,0,0,1,1,0\n1,1,6,") && hits.ends_with(",0,0:0:0\n"),
        "{hits}"
    );
    assert_eq!(folder.info("levels/one.toml")["instances"], 2);
    assert_eq!(collide(&folder, "levels/one.toml sphere:1 --move 4,2,9")["distance"], 1.0);
    folder.run("render levels/one.toml --image-size 16x9");
    for (arguments, status, expected) in [
        (
            "collide levels/torn.toml sphere:1",
            1,
            "torn.toml, line 2: geometry \"ground\": levels/gone.obj",
        ),
        ("collide sphere:-1 sphere:1", 2, "the sphere's radius is -1.0"),
        ("collide box:1,1 sphere:1", 2, "box:HX,HY,HZ"),
        ("collide cone:1,1 sphere:1", 2, "use a file, sphere:R"),
        ("collide sphere:1 sphere:1 --move nan,0,0", 2, "finite numbers"),
        ("collide ridge.asc ridge.asc --sweep 1,0,0", 2, "needs a convex shape"),
    ] {
        let output = folder.command(arguments).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(status) && message.contains(expected),
            "{arguments}: {message}"
        );
    }
}

#[test]
fn a_recipe_is_endless_and_carries_its_edits() {
    let folder = Folder::new();
    folder.run("generate --seed 7 --size 9 --origin 99999996,-4 -o w.toml");
    folder.write(
        "rays.csv",
        "x,y,z,dx,dy,dz\n1e9,0,9000,0,0,-1\n-5e11,7,9000,0,0,-1\n1e14,0,9000,0,0,-1\n",
    );
    let heights = || {
        let table = folder.run("raycast w.toml rays.csv");
        table
            .lines()
            .skip(1)
            .map(|row| row.split(',').nth(5).unwrap().parse().ok())
            .collect::<Vec<Option<f64>>>()
    };
    let before = heights();
    assert!(before[1].is_some() && before[2].is_none());

    folder.run("edit w.toml flatten:1e9,0,100,-700,0");
    folder.run("edit w.toml lower:1e9,0,30,50 hole:-5e11,7,20");
    assert_eq!(heights(), [Some(-750.0), None, None]);
    assert_eq!([&folder.info("w.toml")["min"], &folder.info("w.toml")["max"]], [-750.0, -700.0]);
    assert_eq!(collide(&folder, "w.toml sphere:1 --move 1000000060,0,-690")["distance"], 9.0);
    folder.write(
        "scene.toml",
        "version = 1\n[geometry.g]\nfile = 'w.toml'\n[[instance]]\ngeometry = 'g'\n",
    );
    assert!(folder.run("raycast scene.toml rays.csv").contains(",-750,"));
    folder.run("render scene.toml --image-size 8x6");

    let stored = [folder.read("w.toml"), folder.read("w.edits")];
    let failures = [
        ("edit w.toml raise:0,0,50,5 crater:1e14,0,5,5", 2, "(2^40) cells"),
        ("edit w.toml crater:0,0,5", 2, "use 4 finite numbers"),
        ("generate w.toml --seed 8 -o w.toml", 1, "w.edits: these edits belong to another recipe"),
        ("collide w.toml w.toml", 2, "two endless terrains"),
        ("render w.toml --horizon 1e9", 2, "use at most 500000 m"),
    ];
    for (arguments, status, expected) in failures {
        let output = folder.command(arguments).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(status) && message.contains(expected), "{message}");
    }
    assert_eq!([folder.read("w.toml"), folder.read("w.edits")], stored);
    folder.run("generate w.toml --seed 8 --no-edits -o other.npy");
}

#[test]
fn the_first_edit_keeps_a_recipe_as_it_was_written() {
    let folder = Folder::new();
    let (head, body) = ("# Level one\r\n\r\n", "version = 1 # keep\r\n[erosion]\r\ngullies = 0.8");
    folder.write("bob's.toml", &format!("{head}{body}"));
    folder.run("edit bob's.toml hole:0,0,30");
    folder.run("edit bob's.toml hole:500,0,30");
    let expected = format!("{head}edits = \"bob's.edits\"\r\n{body}");
    assert_eq!(String::from_utf8(folder.read("bob's.toml")).unwrap(), expected);
}

#[test]
fn a_guide_keeps_its_heights_and_its_place() {
    let folder = Folder::new();
    folder.write("ridge.asc", &RIDGE.replace("xllcenter 0", "xllcenter 100"));
    folder.run("generate --guide ridge.asc --refine 2 -o fine.asc");
    folder.run("generate --guide ridge.asc --refine 2 -o w.toml");
    assert_eq!(
        folder.command("generate w.toml -o ridge.asc").output().unwrap().status.code(),
        Some(2)
    );
    folder.run("generate w.toml -o again.asc");
    assert_eq!(folder.read("fine.asc"), folder.read("again.asc"));
    let facts = folder.info("fine.asc");
    assert_eq!([&facts["width"], &facts["height"]], [9, 5]);
    assert_eq!(
        [&facts["cell_size"], &facts["first_cell_centre"]],
        [&json!([1.0, 1.0]), &json!([100.0, 4.0])]
    );
    folder.write("rays.csv", "x,y,z,dx,dy,dz\n104,4,10,0,0,-1\n");
    assert!(folder.run("raycast w.toml rays.csv").contains("0,1,7,104,4,3,"));
}
