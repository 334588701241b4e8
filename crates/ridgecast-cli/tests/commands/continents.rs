//! Continents from flags, recipes and sketches.

use super::Folder;

#[test]
fn a_continent_is_saved_with_its_settings() {
    let folder = Folder::new();
    let flags = "--landscape continent --seed 3 --size 65 --sea-share 0.2 --mountains 0.8 --wetness 2 --detail 3";
    folder.run(&format!("generate {flags} -o world.toml"));
    folder.run(&format!("generate {flags} -o direct.asc"));
    folder.run("generate world.toml -o rebuilt.asc");
    folder.write(
        "short.toml",
        "version = 1\nseed = 3\n[continent]\nsea_share = 0.2\nmountains = 0.8\nwetness = 2\ndetail = 3\n",
    );
    folder.run("generate short.toml --size 65 -o short.asc");
    assert!(folder.read("direct.asc") == folder.read("rebuilt.asc"));
    assert!(folder.read("direct.asc") == folder.read("short.asc"));
    assert_eq!(folder.info("direct.asc")["cell_size"][0], 1.25);

    folder.run("edit world.toml crater:40,40,10,3");
    folder.assert_refused("generate world.toml --mountains 0.7 -o a.npy", 1, "--no-edits");
    folder.assert_refused("generate --mountains 0.7 -o a.npy", 2, "--landscape continent");
    folder.assert_refused(
        "generate --landscape continent --sea-share 2 -o a.npy",
        2,
        "sea share is 2",
    );
}

#[test]
fn a_sketch_is_covered_at_any_detail() {
    let folder = Folder::new();
    folder.write(
        "isle.asc",
        "ncols 3\nnrows 3\nxllcenter 0\nyllcenter 0\ncellsize 640\n0 0 0\n0 900 0\n0 0 0\n",
    );
    let flags = "--guide isle.asc --landscape continent";
    folder.run(&format!("generate {flags} --refine 5 --detail 1 -o world.toml"));
    folder.run(&format!("generate {flags} --refine 5 --detail 1 -o direct.npy"));
    folder.run("generate world.toml -o rebuilt.npy");
    assert!(folder.read("direct.npy") == folder.read("rebuilt.npy"));
    let info = folder.info("direct.npy");
    assert!(
        info["width"] == 129
            && info["min"].as_f64() < Some(0.0)
            && info["max"].as_f64() > Some(50.0),
        "{info}"
    );

    folder.run(&format!("generate {flags} --lod 4 -o overview.npy"));
    assert_eq!(folder.info("overview.npy")["width"], 129);
    folder.assert_refused("generate --guide isle.asc -o a.npy", 2, "--refine");
}
