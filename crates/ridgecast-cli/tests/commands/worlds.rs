//! Roads, scattered objects and forests.

use super::Folder;

const ROAD: &str =
    "[[step]]\nkind = \"road\"\npoints = [[0, 100, 500], [600, 100, 520]]\nwidth = 8\n";
const POSTS: &str = "[[scatter]]\nkind = \"post\"\ndensity = 3\nbox = [1, 1, 5]\n";

fn rows(table: &str) -> Vec<Vec<&str>> {
    table.lines().skip(1).map(|line| line.split(',').collect()).collect()
}

#[test]
fn steps_survive_a_change_of_seed_and_landscape() {
    let folder = Folder::new();
    folder.write("world.toml", &format!("version = 1\n{ROAD}{POSTS}"));
    folder.run("edit world.toml --as-steps flatten:300,400,50,77,0");
    folder.write("rays.csv", "x,y,z,dx,dy,dz\n300,100,9000,0,0,-1\n300,400,9000,0,0,-1\n");
    for flags in ["--seed 5", "--landscape continent", "--landscape mesa --seed 9"] {
        folder.run(&format!("generate world.toml {flags} -o world.toml"));
        let hits = folder.run("raycast world.toml rays.csv");
        assert_eq!(
            rows(&hits).iter().map(|row| row[5]).collect::<Vec<_>>(),
            ["510", "77"],
            "{flags}"
        );
    }
    assert!(rows(&folder.run("scatter world.toml --size 33")).iter().all(|row| row[0] == "post"));
    folder.write("bad.toml", &format!("version = 1\n\n{}", ROAD.replace("= 8", "= 0")));
    folder.assert_refused(
        "generate bad.toml -o a.npy",
        1,
        "bad.toml, line 3: step 1: the width is 0.0",
    );
}

#[test]
fn tiles_list_the_objects_of_their_window_once_on_any_number_of_threads() {
    let folder = Folder::new();
    folder.run("generate --landscape continent --seed 7 -o world.toml");
    folder.run("scatter world.toml --origin -40,0 --size 81x41 -o whole.csv");
    let whole = String::from_utf8(folder.read("whole.csv")).unwrap();
    let parts = ["-40,0", "0,0"].map(|origin| {
        folder.run(&format!("scatter world.toml --origin {origin} --size 41 --threads 1"))
    });
    let (mut joined, mut expected) =
        (parts.iter().flat_map(|part| rows(part)).collect::<Vec<_>>(), rows(&whole));
    joined.sort();
    expected.sort();
    assert!(
        whole.starts_with("kind,x,y,z,yaw,scale\n") && expected.len() > 100 && joined == expected
    );

    assert_eq!(folder.run("scatter --size 9"), "kind,x,y,z,yaw,scale\n");
    folder.assert_refused("scatter world.toml -o trees.png", 2, ".csv, .glb or .gltf");
    folder.assert_refused("scatter world.toml --size 40000", 2, "the limit is 67108864");
    folder.assert_refused("scatter whole.csv", 2, "not a recipe");
}

#[test]
fn rays_scans_and_pictures_meet_the_objects_only_on_request() {
    let folder = Folder::new();
    folder.write("world.toml", &format!("version = 1\nlandscape = 'mesa'\n{POSTS}"));
    let table = folder.run("scatter world.toml --size 33");
    let [x, y, z] = [1, 2, 3].map(|column| rows(&table)[0][column].parse::<f64>().unwrap());
    folder.write("rays.csv", &format!("x,y,z,dx,dy,dz\n{x},{y},9000,0,0,-1\n"));
    let height = |flags: &str| {
        rows(&folder.run(&format!("raycast world.toml rays.csv{flags}")))[0][5]
            .parse::<f64>()
            .unwrap()
    };
    assert!((height("") - z).abs() < 1e-6 && (height(" --scatter") - z - 5.0).abs() < 1e-6);

    let scan =
        format!("scan world.toml --pose {},{y},1.5 --above-bare-ground --sensor vlp-16", x + 6.0);
    folder.run(&format!("{scan} -o bare.csv"));
    folder.run(&format!("{scan} --scatter -o posts.csv"));
    assert!(folder.read("posts.csv").len() > folder.read("bare.csv").len());
    folder.write("ridge.asc", super::RIDGE);
    folder.assert_refused("raycast ridge.asc rays.csv --scatter", 2, "not a recipe");
    folder.assert_refused("render ridge.asc --view ground", 2, "needs a recipe's terrain");
}
