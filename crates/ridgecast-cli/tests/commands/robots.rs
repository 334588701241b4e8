//! Courses, pose files and datasets.

use crate::Folder;

#[test]
fn a_saved_course_rebuilds_and_flags_override_it() {
    let folder = Folder::new();
    let flags = "--course rough,STAIRS --levels 3 --seed 5 --cell-size 0.2 --bumps 0.03 --jitter";
    folder.run(&format!("generate {flags} -o course.toml"));
    folder.run(&format!("generate {flags} --border 1 -o direct.npy"));
    folder.run("generate course.toml --border 1 -o saved.npy");
    assert!(folder.read("direct.npy") == folder.read("saved.npy"));
    assert_eq!(folder.info("course.toml")["tiles"][5]["kind"], "stairs");
    folder.run("convert course.toml -o course.tif");
    assert_eq!(
        (folder.info("course.tif")["width"].as_u64(), folder.info("course.tif")["height"].as_u64()),
        (Some(121), Some(81))
    );

    folder.run("generate -o world.toml");
    folder.write("wrong.toml", "version = 1\n[course]\nlevel = 3\n");
    folder.write(
        "endless.toml",
        "version = 1\ngeometry.ground.file = \"world.toml\"\n[[instance]]\ngeometry = \"ground\"\n",
    );
    for (arguments, status, expected) in [
        ("generate --levels 3 -o out.npy", 2, "--course rough,stairs"),
        ("generate --course gaps --relief 3 -o out.npy", 2, "only --seed and --cell-size"),
        ("generate --course gaps --cell-size 0.3 -o out.npy", 2, "multiple of the cell size"),
        ("generate --course gaps --max-error 1 -o out.glb", 2, "do not apply"),
        ("generate --course gaps -o world.toml", 2, "no course"),
        ("generate --seed 1 -o course.toml", 2, "replace the course"),
        ("info wrong.toml", 1, "wrong.toml, line 3: unknown key `level`"),
        ("convert endless.toml -o out.xml", 1, "bake = true"),
    ] {
        folder.assert_refused(arguments, status, expected);
    }
}

#[test]
fn pose_files_of_datasets_are_read_as_they_come() {
    let folder = Folder::new();
    folder.run("generate --course flat --levels 1 -o flat.toml");
    let poses_of = |name: &str, text: &str, flags: &str| {
        folder.write(name, text);
        folder.run(&format!("scan flat.toml --poses {name}{flags} --channels 2 --azimuth-step 90 --dataset pcd -o {name}.out"));
        let written = String::from_utf8(folder.read(&format!("{name}.out/poses.txt"))).unwrap();
        written
            .split_whitespace()
            .map(|word| (word.parse::<f64>().unwrap() * 1e5).round())
            .collect::<Vec<_>>()
    };
    let expected =
        poses_of("own", "time,x,y,z,yaw\n1403636580.5,1,2,3,0\n1403636581,4,5,6,73.739795\n", "");
    let euroc = "1403636580500000000,1,2,3,1,0,0,0\n1403636581000000000,4,5,6,0.8,0,0,0.6\n";
    let header = "#timestamp [ns], p_RS_R_x [m], p_RS_R_y [m], p_RS_R_z [m], q_RS_w [], q_RS_x [], q_RS_y [], q_RS_z []\n";
    folder.write("times.txt", "1.4036365805e+09\n1.403636581e+09\n");
    for (name, text, flags) in [
        (
            "tum",
            "# ground truth\r\n1403636580.5 1 2 3 0 0 0 1\r\n1403636581 4 5 6 0 0 0.6 0.8\r\n",
            "",
        ),
        (
            "kitti",
            "1 0 0 1 0 1 0 2 0 0 1 3\n2.8e-01 -9.6e-01 0 4 0.96 0.28 0 5 0 0 1 6\n",
            " --times times.txt",
        ),
        (
            "camera",
            "1 0 0 -2 0 1 0 -3 0 0 1 1\n0.28 0 -0.96 -5 0 1 0 -6 0.96 0 0.28 4\n",
            " --times times.txt --camera-axes",
        ),
        ("euroc", euroc, ""),
        ("tabs", &euroc.replace(',', "\t"), ""),
        ("headed", &format!("{header}{euroc}"), ""),
        ("truth", &euroc.replace('\n', ",9,9,9,9,9,9,9,9,9\n"), ""),
    ] {
        assert_eq!(poses_of(name, text, flags), expected, "{name}");
    }

    folder.write("commas", "0.5,1,2,3,0,0,0,1\n");
    folder.write("other", "0.5 1 2 3 10 20 30 0\n");
    folder.write("short", "0.5 1 2 3 0 0 0 1\n1 1 2 3 0 0 1\n");
    for (flags, status, expected) in [
        ("--poses commas -o out.pcd", 1, "commas, line 1: without a header these are EuRoC's"),
        ("--poses other -o out.pcd", 1, "quaternion's length"),
        ("--poses short -o out.pcd", 1, "short, line 2"),
        ("--poses tum --times times.txt -o out.pcd", 1, "drop --times"),
        ("--poses tum --rate 1 -o out.pcd", 2, "one scan takes"),
        ("--poses tum --dataset kitti -o tum.out", 2, "new or empty folder"),
    ] {
        folder.assert_refused(&format!("scan flat.toml {flags}"), status, expected);
    }
}
