//! Files as names and bytes.

use crate::Outcome;
use crate::geometry::{Handle, mesh_options};
use crate::results::{ToJs, list_of};
use js_sys::Uint8Array;
use ridgecast::{Mesh, UpAxis};
use ridgecast_io::internals::{files_of_terrain, png_of_heights};
use ridgecast_io::{Files, ReadOptions};
use std::io::Cursor;
use std::path::Path;
use wasm_bindgen::prelude::*;

fn files_of(names: Vec<String>, contents: Vec<Uint8Array>) -> Outcome<Files<'static>> {
    let mut named = names.into_iter().zip(contents);
    Ok(named.try_fold(Files::new(), |files, (name, bytes)| {
        files.with(name, Cursor::new(bytes.to_vec()))
    })?)
}

#[wasm_bindgen]
impl Handle {
    pub fn read_terrain(
        name: &str,
        names: Vec<String>,
        contents: Vec<Uint8Array>,
        options: JsValue,
    ) -> Outcome<Self> {
        let files = files_of(names, contents)?;
        let file = files.read_recipe(name)?;
        Self::of_terrain(files.read_terrain(&file)?, file, options)
    }

    /// Appends the reader's warnings to `warnings`.
    pub fn read_mesh(
        name: &str,
        names: Vec<String>,
        contents: Vec<Uint8Array>,
        up: Option<String>,
        options: JsValue,
        warnings: &js_sys::Array,
    ) -> Outcome<Self> {
        let mut reading = ReadOptions::default();
        reading.up = match up.as_deref() {
            None => None,
            Some("y") => Some(UpAxis::Y),
            Some("z") => Some(UpAxis::Z),
            Some(other) => return Err(JsError::new(&format!("up is {other:?}; use y or z"))),
        };
        let data = files_of(names, contents)?.read_mesh(name, &reading, &|_| {})?;
        data.warnings.iter().for_each(|warning| _ = warnings.push(&warning.into()));
        Ok(Self::of(Mesh::with_options(&data.vertices, &data.triangles, mesh_options(options)?)?))
    }

    /// Pairs of a name and its bytes.
    pub fn write(&self, name: &str, region: JsValue) -> Outcome {
        let (path, (terrain, file)) = (Path::new(name), self.terrain_and_file()?);
        let files = match path.extension().map(|ending| ending.to_ascii_lowercase()) {
            Some(ending) if ending == "toml" => files_of_terrain(path, file, terrain)?,
            Some(ending) if ending == "png" => {
                let heights = file.heights(terrain, self.window(region)?.1)?;
                vec![(path.to_owned(), png_of_heights(path, &heights)?)]
            }
            _ => return Err(JsError::new(&format!("{name}: end the name in .toml or .png"))),
        };
        let pairs = files.iter().map(|(path, bytes)| {
            [(&*path.to_string_lossy()).to_js(), bytes.as_slice().to_js()].to_js()
        });
        Ok(list_of(pairs))
    }
}
