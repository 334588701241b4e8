//! Documents as other programs spell them, and as people paste them.

use crate::common::{Folder, assert_refused};
use ridgecast_io::{MeshData, RecipeFile, write_mesh};

#[test]
fn a_gltf_may_write_its_integers_as_decimals() {
    let folder = Folder::new();
    let mesh = MeshData::new(vec![[0.0; 3], [1.5, 0.0, 0.0], [0.0, 2.0, 0.0]], vec![[0, 1, 2]]);
    write_mesh(folder.path("a.gltf"), &mesh).unwrap();
    let text = String::from_utf8(folder.bytes("a.gltf")).unwrap();
    assert!(text.contains("\"count\":3,"));
    folder.put("b.gltf", text.replace("\"count\":3,", "\"count\":3.0,"));
    assert_eq!(folder.mesh("b.gltf"), Ok(mesh));
    folder.put("c.gltf", text.replace("\"count\":3,", "\"count\":3.5,"));
    assert_refused(folder.mesh("c.gltf"), "c.gltf", "3.5");
}

#[test]
fn a_no_break_space_in_a_recipe_is_named() {
    let folder = Folder::with("w.toml", "version = 1\nseed =\u{a0}7\n");
    let outcome = RecipeFile::read(folder.path("w.toml")).map_err(|error| error.to_string());
    assert_refused(outcome, "w.toml, line 2", "no-break space");
}
