//! `los`, `viewshed`, `shade` and `scan`.

use super::{Folder, RIDGE, TENT};

fn with_ridge() -> Folder {
    let folder = Folder::new();
    folder.write("ridge.asc", RIDGE);
    folder
}

fn text(folder: &Folder, name: &str) -> String {
    String::from_utf8(folder.read(name)).unwrap()
}

/// With its numbers rounded to six decimals.
fn rounded(table: &str) -> String {
    let round = |cell: &str| {
        cell.parse()
            .map_or(cell.to_owned(), |number: f64| ((number * 1e6).round() / 1e6 + 0.0).to_string())
    };
    table
        .lines()
        .map(|row| row.split(',').map(round).collect::<Vec<_>>().join(",") + "\n")
        .collect()
}

#[cfg(not(feature = "gpu"))]
#[test]
fn a_build_without_the_gpu_says_how_to_get_it() {
    for job in [
        "raycast a.tif -",
        "render",
        "scan a.tif --pose 0,0,0 -o a.ply",
        "shade a.tif --sky-view -o b.tif",
    ] {
        Folder::new().assert_refused(&format!("{job} --device gpu"), 1, "--features gpu");
    }
}

#[test]
fn los_prints_a_row_for_each_pair() {
    let folder = with_ridge();
    folder.write("pairs.csv", "x1,y1,x2,y2,h1,h2\n0,2,8,2,,\n0,2,8,2,4,4\n0,2,4,2,,\n");
    folder.write("saved.csv", "Links\r\nH2;H1;Name;Lon1;Lat1;Lon2;Lat2\r\n;;a;0;2,0;8;2\r\n\r\n4;4;b;0;2;8;2\r\n;;c;0;2;4;2\r\n");
    let rows = ["0,hidden,-2,2,2,1.5,8,90,", "1,visible,1,,,,8,90,", "2,visible,,,,,4,90,"];
    let header = "pair,result,clearance,x,y,z,distance,bearing,true_bearing";
    assert_eq!(
        ["pairs", "saved"].map(|name| rounded(&folder.run(&format!("los ridge.asc {name}.csv")))),
        [
            format!("{header}\n{}\n", rows.join("\n")),
            format!("{header},Name\n{},a\n{},b\n{},c\n", rows[0], rows[1], rows[2])
        ]
    );
    // A wave of half a metre has a zone of 1 m in the middle of 8 m.
    assert!(
        rounded(&folder.run("los ridge.asc pairs.csv --frequency 599.584916MHz"))
            .contains("\n1,visible,1,,,,1,8,90,\n")
    );
}

#[test]
fn viewshed_writes_visibility_heights_or_counts() {
    let folder = with_ridge();
    folder.write("masts.csv", "x,y,height\n0,0,\n8,4,10\n");
    for (flags, rows) in [
        ("--observer 0,0", "1 1 0\n1 1 0\n"),
        ("--observer 0,0 --radius 4", "1 -9999 -9999\n1 1 -9999\n"),
        ("--observers masts.csv", "2 2 1\n2 2 1\n"),
    ] {
        folder.run(&format!("viewshed ridge.asc {flags} -o seen.tif -o seen.png"));
        folder.run("convert seen.tif -o seen.asc");
        assert!(
            text(&folder, "seen.asc").replace("255", "-9999").ends_with(rows),
            "{flags}: {}",
            text(&folder, "seen.asc")
        );
    }
    folder.run("viewshed ridge.asc --observer 0,0 --least-visible-height -o least.npy");
    assert!((folder.info("least.npy")["max"].as_f64().unwrap() - 4.0).abs() < 1e-5);
    assert_eq!(
        folder.info("seen.tif")["first_cell_centre"],
        folder.info("ridge.asc")["first_cell_centre"]
    );
}

#[test]
fn shade_casts_shadows_and_lists_a_horizon() {
    let folder = with_ridge();
    folder.run("shade ridge.asc --sun 270,30 -o sun.asc");
    assert!(text(&folder, "sun.asc").ends_with("1 1 0\n1 1 0\n"));
    folder.run("shade ridge.asc --time 2026-03-20T07:30Z --location 0,-1 -o morning.asc");
    assert!(text(&folder, "morning.asc").contains("\n0 1 1\n"));
    let table = folder.run("shade ridge.asc --horizon 0,2 --observer-height 7 --bearings 4");
    assert_eq!(
        rounded(&table).lines().skip(2).step_by(2).collect::<Vec<_>>(),
        ["90,-41.185925,8,8,2,0,", "270,,,,,,"]
    );
}

#[test]
fn scan_follows_a_table_of_poses() {
    let folder = with_ridge();
    folder
        .write("poses.csv", "# timestamp tx ty tz qx qy qz qw\n5 2 2 1 0 0 0 1\n7 4 2 1 0 0 0 1\n");
    folder.run("scan ridge.asc --poses poses.csv --above-ground --sensor probes --grid 1 --rate 1 -o down.csv");
    let expected = "x,y,z,range,time,ring,column,instance\n2,2,1.5,1,5,0,0,\n3,2,2.25,1,6,0,0,\n4,2,3,1,7,0,0,\n";
    assert_eq!(rounded(&text(&folder, "down.csv")), expected);
    for name in ["a.png", "a.LAS", "a.ply"] {
        folder.run(&format!("scan ridge.asc --pose 1,2,4 --channels 4 -o {name}"));
        assert!(folder.read(name).len() > 2000);
    }
}

#[test]
fn faults_name_their_place_and_write_nothing() {
    let folder = with_ridge();
    folder.write("tent.obj", TENT);
    folder.write("pairs.csv", "x1,y1,x2,y2\n0,2,8,2\n\n0,2,2,8\n");
    folder.write("poses.csv", "time,x,y,z\n2,0,0,9\n1,0,0,9\n");
    folder.write("bare.csv", "0,0,1,8,2,1\n");
    folder.run("generate -o world.toml");
    for (arguments, status, expected) in [
        (
            "los ridge.asc pairs.csv -o out.csv",
            1,
            "pairs.csv, line 4: the target at 2,8 is off the map, whose samples span x 0 to 8 and y 0 to 4; x and y look swapped",
        ),
        ("los ridge.asc bare.csv", 1, "bare.csv, line 1"),
        ("los ridge.asc pairs.csv -o pairs.csv", 2, "would replace the table"),
        ("los ridge.asc pairs.csv --frequency 900", 2, "900MHz"),
        ("los tent.obj pairs.csv", 2, "is not ground"),
        (
            "viewshed ridge.asc --observer 0,0 --nodata 3 -o out.tif",
            1,
            "ridge.asc: the observer at 0,0 is in a void",
        ),
        (
            "viewshed ridge.asc --observer 0,0 --observer-height -1 -o out.tif",
            2,
            "the observer's height is -1",
        ),
        ("viewshed ridge.asc --observer 0,0 -o out.glb", 2, "end the name in .tif"),
        ("viewshed world.toml --observer 0,0 -o out.tif", 2, "--radius"),
        ("viewshed world.toml --observer 0,0 --radius 1e6 -o out.tif", 1, "2^31"),
        ("shade ridge.asc --sun-hours 01/02/2026 -o out.tif", 2, "ambiguous"),
        ("shade ridge.asc --sun-hours 2026-02-01 -o out.tif", 2, "--location"),
        (
            "scan ridge.asc --poses poses.csv -o out.ply",
            1,
            "poses.csv, line 3: the time 1 is not after 2",
        ),
        ("scan ridge.asc --pose 0,0,9 --exclude-group 1 -o out.ply", 2, "has no group 1"),
        ("scan ridge.asc --pose 0,0,9 --fov 60 -o out.ply", 2, "--sensor depth-camera"),
    ] {
        folder.assert_refused(arguments, status, expected);
    }
    assert_eq!(std::fs::read_dir(&folder.0).unwrap().count(), 6);
}
