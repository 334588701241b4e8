//! Visibility studies: sites with names, results for each of them, and windows of a map.

use super::{Folder, RIDGE};

fn with_sites() -> Folder {
    let folder = Folder::new();
    folder.write("ridge.asc", RIDGE);
    folder.write(
        "masts.csv",
        "name,x,y,tip,result\n=1+1,0,0,1,-5\nlost,99,0,1,\n\"B, tall\",8,4,10,@x\n",
    );
    folder
}

fn text(folder: &Folder, name: &str) -> String {
    String::from_utf8(folder.read(name)).unwrap()
}

#[test]
fn each_observer_gets_its_results_and_keeps_its_text() {
    let (folder, flags) =
        (with_sites(), "viewshed ridge.asc --observers masts.csv --height-column TIP");
    folder.assert_refused(
        &format!("{flags} -o a.tif"),
        1,
        "masts.csv, line 3: the observer at 99,0 is off the map",
    );
    assert_eq!(
        folder
            .run(&format!("{flags} --skip-bad-rows --best 2 --which which.asc -o count.tif --cog")),
        "observer,x,y,area,rank,added_area,covered_area,name,result\n0,0,0,64,,,,'=1+1,-5\n2,8,4,96,1,96,96,\"B, tall\",'@x\n"
    );
    assert!(text(&folder, "which.asc").ends_with("1 1 2\n1 1 2\n"));
    assert_eq!(
        text(&folder, "which.asc.csv"),
        "value,observer,name,result\n1,0,'=1+1,-5\n1,2,\"B, tall\",'@x\n2,2,\"B, tall\",'@x\n"
    );
    assert_eq!(folder.info("count.tif")["nodata"], 65535.0);
    folder.run(&format!("{flags} --skip-bad-rows --summary sites.geojson"));
    assert!(text(&folder, "sites.geojson").contains(r#""area":64.0,"name":"=1+1""#));

    let output = folder
        .command("viewshed ridge.asc --observers masts.csv --skip-bad-rows -o a.tif")
        .output()
        .unwrap();
    let warnings = String::from_utf8(output.stderr).unwrap();
    assert!(
        warnings.contains("\"tip\" looks like a height") && warnings.contains("line 3 is skipped"),
        "{warnings}"
    );
}

#[test]
fn sites_are_paired_with_targets_or_with_each_other() {
    let folder = with_sites();
    folder.write("homes.csv", "x,y,id\n0,4,a\n8,0,b\n");
    folder.write("radars.csv", "x,y,sector_start,sector_end\n0,0,350,10\n0,4,,\n");
    let columns = |flags: &str, wanted: &[usize]| -> Vec<String> {
        let row = |row: &str| {
            wanted.iter().map(|&at| row.split(',').nth(at).unwrap()).collect::<Vec<_>>().join(" ")
        };
        folder.run(&format!("los ridge.asc {flags}")).lines().map(row).collect()
    };
    assert_eq!(
        columns("radars.csv --targets homes.csv", &[1, 9, 10, 11]),
        [
            "result observer target target_id",
            "visible 0 0 a",
            "outside 0 1 b",
            "visible 1 0 a",
            "hidden 1 1 b"
        ]
    );
    assert_eq!(
        columns("homes.csv --all-pairs --observer-height 4", &[1, 10, 12])[1..],
        ["visible a b"]
    );
    assert_eq!(columns("radars.csv --all-pairs", &[7])[1..], ["0", "180"]);
    folder.run("los ridge.asc homes.csv --all-pairs --profile path.csv");
    assert!(text(&folder, "path.csv").starts_with("distance,x,y,z\n0,0,4,0\n"));
}

#[test]
fn commands_read_only_what_they_can_touch() {
    let folder = Folder::new();
    folder.run(
        "generate --size 1100x300 --cell-size 1 --landscape fractal --relief 20 --cog -o whole.tif",
    );
    let whole = folder.read("whole.tif");
    std::fs::write(folder.0.path().join("cut.tif"), &whole[..whole.len() - 9]).unwrap();
    folder.write("rays.csv", "x,y,z,dx,dy,dz,max\n70.3,80,900,0,0,-1,\n300,200,100,1,0.3,-1,300\n");
    folder.write("links.csv", "x1,y1,x2,y2\n10,20,900,250.5\n");
    for job in [
        "raycast MAP rays.csv -o out.csv",
        "los MAP links.csv -o out.csv",
        "scan MAP --pose 600,100,2 --above-ground --channels 4 --max-range 50 -o out.csv",
        "shade MAP --horizon 600,100 --radius 300 -o out.csv",
        "viewshed MAP --observer 600,100 --radius 300 -o out.tif",
        "convert MAP --window 5,5,1000,200 -o out.tif",
    ] {
        let [one, other] = ["whole.tif", "cut.tif"].map(|map| {
            folder.run(&job.replace("MAP", map));
            folder.read(job.rsplit(' ').next().unwrap())
        });
        assert!(one == other, "{job}");
    }
    assert_eq!(folder.info("out.tif")["width"], 996);
    folder.run("viewshed cut.tif --observer 600,100 --radius 30 --crop -o out.tif");
    assert_eq!(folder.info("out.tif")["first_cell_centre"], serde_json::json!([570.0, 130.0]));
    folder.assert_refused("info cut.tif", 1, "cut.tif: the file is cut short: tile 2");
    folder.assert_refused("viewshed cut.tif --observer 600,100 -o none.tif", 1, "tile 2");
    folder.assert_refused("convert whole.tif --cog -o none.npy", 2, "--cog belongs to a .tif");
}

#[test]
fn the_sea_and_screens_change_what_is_seen() {
    let folder = with_sites();
    folder.write("trees.asc", &RIDGE.replace("0 3 0", "0 9 0"));
    for (flags, rows) in [
        ("viewshed ridge.asc --observer 0,0 --sea-level 3", "1 1 1\n"),
        ("viewshed ridge.asc --observer -90,0 --sea-level 0 --nodata 3", "1 1 1\n"),
        ("viewshed ridge.asc --observer 0,0 --observer-height 10 --screens trees.asc", "1 0 0\n"),
        (
            "viewshed ridge.asc --observer 0,0 --target-height 9 --screen-heights trees.asc",
            "1 1 0\n",
        ),
        ("shade ridge.asc --sun 270,30 --sea-level 2", "1 1 1\n"),
    ] {
        folder.run(&format!("{flags} -o out.asc"));
        assert!(text(&folder, "out.asc").ends_with(rows), "{flags}: {}", text(&folder, "out.asc"));
    }
}
