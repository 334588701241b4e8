//! Commands lose nothing: not each other's edits, not their inputs, and not the user's other files.

use super::{Folder, RIDGE};
use std::collections::BTreeMap;
use std::process::{Child, Stdio};

const RAY: &str = "0,0,9000,0,0,-1\n";

impl Folder {
    fn start(&self, arguments: &str) -> Child {
        self.command(arguments).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
    }

    fn names(&self) -> Vec<String> {
        let entries = self.0.path().read_dir().unwrap();
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
    }

    fn contents(&self) -> BTreeMap<String, Vec<u8>> {
        let files = self.names().into_iter().filter(|name| self.0.path().join(name).is_file());
        files.map(|name| (name.clone(), self.read(&name))).collect()
    }

    fn has_hidden_files(&self) -> bool {
        self.names().iter().any(|name| name.starts_with('.'))
    }

    /// What a successful command says on standard error.
    fn notes(&self, arguments: &str) -> String {
        let output = self.command(arguments).output().unwrap();
        let notes = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.success(), "{arguments}: {notes}");
        notes
    }

    #[track_caller]
    fn assert_changes_nothing(&self, arguments: &str, expected: &str) {
        let before = self.contents();
        self.assert_refused(arguments, 2, expected);
        assert!(self.contents() == before, "{arguments}");
    }

    fn height_at_zero(&self, input: &str) -> f64 {
        self.write("ray.csv", RAY);
        let table = self.run(&format!("raycast {input} ray.csv"));
        table.lines().nth(1).unwrap().split(',').nth(5).unwrap().parse().unwrap()
    }
}

#[test]
fn edits_at_the_same_time_add_up_even_through_two_recipes() {
    let folder = Folder::new();
    folder.write("a.toml", "version = 1\nrelief = 0\nlandscape = 'fractal'\n");
    let raise_through = |recipes: [&str; 2]| {
        let start =
            |job: usize| folder.start(&format!("edit {} raise:0,0,200,1", recipes[job % 2]));
        let jobs: Vec<_> = (0..6).map(start).collect();
        assert!(jobs.into_iter().all(|mut job| job.wait().unwrap().success()));
    };
    raise_through(["a.toml"; 2]);
    folder.run("generate a.toml -o b.toml");
    raise_through(["a.toml", "b.toml"]);
    assert_eq!(folder.height_at_zero("b.toml"), 12.0);
    assert!(!folder.has_hidden_files());
}

#[test]
fn what_a_killed_first_edit_leaves_is_taken_over() {
    let folder = Folder::new();
    let recipe = "version = 1\nrelief = 0\nlandscape = 'fractal'\n";
    folder.write("w.toml", "version = 1");
    // The first of its three steps leaves its locks, and an edit file without edits. That may even
    // be of another world, if the recipe was being replaced.
    folder.run("edit w.toml raise:0,0,50,0");
    for (name, text) in [("w.toml", recipe), (".w.toml.lock", ""), (".w.edits.lock", "")] {
        folder.write(name, text);
    }
    folder.run("edit w.toml raise:0,0,50,3");
    assert!(folder.height_at_zero("w.toml") == 3.0 && !folder.has_hidden_files());

    assert!(folder.notes("generate w.toml --size 9 -o w.toml").starts_with("wrote"));
    assert!(folder.notes("generate w.toml --no-edits -o w.toml").contains("they stay in w.edits"));
    folder.assert_refused("edit w.toml hole:0,0,9", 1, "w.toml does not name it");
    folder.write("w.toml", "version = 1\nedits = 'w.toml'\n");
    folder.assert_refused("edit w.toml hole:0,0,9", 1, "cannot be one file");
}

#[test]
fn no_output_replaces_a_file_that_was_read() {
    let folder = Folder::new();
    folder.write("ridge.asc", RIDGE);
    folder.write("rays.csv", RAY);
    folder.run("convert ridge.asc -o ridge.png");
    folder.run("convert ridge.asc -o ridge.ply");
    folder.run("convert ridge.asc --tile-size 2 -o part.tif");
    folder.run("convert ridge.asc --preset mujoco -o sim.bin");
    folder.run("generate --guide ridge.png --refine 1 -o w.toml");
    folder.write("notes.toml", "version = 1\nedits = 'dug.txt'\n");
    folder.run("generate -o dug.toml");
    folder.run("edit dug.toml hole:0,0,30");
    std::fs::write(folder.0.path().join("dug.txt"), folder.read("dug.edits")).unwrap();
    let geometry = |name| {
        format!(
            "[geometry.{name}]\nfile = '{name}.{}'\n[[instance]]\ngeometry = '{name}'\n",
            if name == "w" { "toml" } else { "ply" }
        )
    };
    folder.write("scene.toml", &format!("version = 1\n{}{}", geometry("w"), geometry("ridge")));
    std::fs::create_dir(folder.0.path().join("tiles")).unwrap();
    folder.run("convert ridge.asc --tile-size 2 -o tiles/t.tif");
    for arguments in [
        "raycast notes.toml rays.csv -o dug.txt",
        "render scene.toml -o ridge.png",
        "scan scene.toml --pose 1,1,9 -o ridge.ply",
        "scan w.toml --pose 1,1,9 -o tiles/../ridge.png",
        "convert tiles -o tiles/t_x1_y0.tif",
        "viewshed tiles --observer 1,1 -o seen.tif -o tiles/t_x0_y0.tif",
        "convert part_x0_y0.tif part_x1_y0.tif --tile-size 2 -o part.tif",
        "convert sim.bin --preset mujoco -o sim.xml",
        "convert ridge.png --preset gazebo -o ridge.sdf",
    ] {
        folder.assert_changes_nothing(arguments, "would replace the input");
    }
    if cfg!(target_os = "linux") {
        let table = std::fs::File::open(folder.0.path().join("rays.csv")).unwrap();
        let output = folder.command("raycast ridge.asc - -o rays.csv").stdin(table).output();
        assert_eq!(output.unwrap().status.code(), Some(2));
    }
}

#[test]
fn a_side_file_replaces_only_our_own() {
    let folder = Folder::new();
    for (output, side) in [
        ("--preset mujoco -o a.bin", "a.xml"),
        ("--preset gazebo -o b.png", "b.sdf"),
        ("-o c.r16", "c.r16.json"),
        ("--preset gazebo -o d.sdf", "d.png"),
        ("--preset mujoco -o e.xml", "e.bin"),
    ] {
        let command = |flags: &str| format!("generate {flags} {output}");
        folder.write(side, "{\"ridge\": \"mine\"}");
        folder.assert_changes_nothing(&command("--size 9"), side);
        std::fs::remove_file(folder.0.path().join(side)).unwrap();
        folder.run(&command("--size 9"));
        folder.run(&command("--size 17 --seed 5 --origin -40,3"));
    }
    folder.run("generate --size 9 --tile-size 5 --preset mujoco -o a.bin");
    let model = String::from_utf8(folder.read("a.xml")).unwrap();
    folder.write("a.xml", &model.replace("</worldbody>", "<body name=\"robot\"/></worldbody>"));
    folder.assert_changes_nothing("generate --size 9 --preset mujoco -o a.bin", "a.xml");
}

#[test]
fn a_prj_goes_with_its_map_unless_the_input_needs_it() {
    let folder = Folder::new();
    folder.write("ridge.asc", RIDGE);
    folder.write("a.prj", "EPSG:32611");
    folder.run("convert ridge.asc --crs EPSG:32633 -o a.asc");
    assert_eq!(folder.info("a.asc")["crs"], "EPSG:32633");

    let image = std::fs::File::create(folder.0.path().join("b.png")).unwrap();
    png::Encoder::new(image, 2, 2).write_header().unwrap().write_image_data(&[1, 2, 3, 4]).unwrap();
    folder.write("b.pgw", "30\n0\n0\n-30\n500000\n4000000\n");
    folder.write("b.prj", "EPSG:32611");
    folder.run("convert b.png -o b.asc");
    assert_eq!(folder.read("b.prj"), b"EPSG:32611");
    folder.assert_changes_nothing("convert b.png --height-unit ft -o b.asc", "b.prj");
}

#[cfg(unix)]
#[test]
fn a_signal_leaves_the_older_tiles_and_no_part_files() {
    use std::os::unix::process::ExitStatusExt;
    let folder = Folder::new();
    folder.run("generate --size 9 --tile-size 5 -o t.npy");
    // Nobody reads this pipe, so the writer waits at it with the tiles before it written.
    let pipe = folder.0.path().join("t_x1_y0.npy");
    std::fs::remove_file(&pipe).unwrap();
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let before = folder.contents();
    let mut job = folder.start("generate --seed 1 --size 9 --tile-size 5 -o t.npy");
    while !folder.has_hidden_files() {
        assert!(job.try_wait().unwrap().is_none());
        std::thread::yield_now();
    }
    let kill = format!("kill -TERM {}", job.id());
    assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    assert_eq!(job.wait().unwrap().signal(), Some(15));
    assert!(folder.contents() == before);
}

#[test]
fn stale_tiles_are_pointed_out() {
    let folder = Folder::new();
    for (output, stale) in [
        ("--tile-size 33 -o a.tif", "remove a_x2_y0.tif\n"),
        ("--tile-size 33 -o a.glb", "remove a_x2_y0.glb\n"),
        ("--tile-size 33 --preset unity -o a.raw", "remove a_2_0.raw\n"),
    ] {
        assert!(!folder.notes(&format!("generate --size 97x33 {output}")).contains("stale"));
        assert!(folder.notes(&format!("generate --size 65x33 {output}")).contains(stale));
    }
}

#[test]
fn a_table_is_not_given_another_formats_name() {
    let folder = Folder::new();
    folder.write("ridge.asc", RIDGE);
    folder.write("rays.csv", RAY);
    folder.write("pairs.csv", "0,0,8,4\n");
    for command in
        ["raycast ridge.asc rays.csv", "los ridge.asc pairs.csv", "shade ridge.asc --horizon 1,1"]
    {
        for extension in ["shp", "GPKG", "kml", "xlsx", "json", "parquet", "glb"] {
            folder.assert_changes_nothing(&format!("{command} -o a.{extension}"), ".csv");
        }
        let table = folder.run(command);
        for (name, separator) in [("a.txt", ","), ("a.dat", ","), ("a", ","), ("a.tsv", "\t")] {
            folder.run(&format!("{command} -o {name}"));
            assert_eq!(folder.read(name), table.replace(',', separator).as_bytes());
        }
    }
    folder.assert_changes_nothing("raycast ridge.asc rays.csv -o a.geojson", ".csv");
}

#[test]
fn an_eroded_guide_in_the_classic_style_is_warned_about() {
    let folder = Folder::new();
    folder.write("ridge.asc", RIDGE);
    let guided = "generate --guide ridge.asc --refine 3 -o w.toml";
    for flags in ["", " --landscape alpine --style smooth", " --landscape alpine --style classic"] {
        assert!(!folder.notes(&format!("{guided}{flags}")).contains("thorns"));
    }
    assert!(folder.notes(&format!("{guided} --landscape alpine")).contains("--style smooth"));
    assert!(folder.notes("generate w.toml -o w.npy").contains("thorns"));
}

#[test]
fn a_glb_that_is_too_large_is_refused_before_it_is_made() {
    // These 4.8 GB would take minutes to make in a test build.
    Folder::new().assert_refused("generate --size 10001 -o a.glb", 1, "at most 4 GiB");
}
