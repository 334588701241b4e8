//! Terrains, forests and height fields: their heights, maps, objects and edits.

use crate::Outcome;
use crate::arguments::{Numbers, numbers, region, settings};
use crate::geometry::Handle;
use crate::results::{ToJs, column, list_of, record};
use ridgecast::{
    Action, Forest, HeightField, Lattice, Object, ObjectId, Region, River, SceneGeometry, Step,
    SurfaceMap, Terrain,
};
use ridgecast_io::RecipeFile;
use ridgecast_io::internals::{
    Held, WrongType, file_following, keys_of, model_of, recipe_of_keys, steps_of_keys,
};
use serde::Deserialize;
use std::path::Path;
use wasm_bindgen::prelude::*;

fn refused(cause: String) -> JsError {
    JsError::new(&cause)
}

/// From the JSON of one table.
fn step_of(table: &str) -> Outcome<Step> {
    let steps = steps_of_keys(&format!("[{table}]")).map_err(refused)?;
    Ok(steps.into_iter().next().ok_or(WrongType("a step"))?)
}

pub fn edit(ground: &mut SceneGeometry, table: &str) -> Outcome {
    match step_of(table)?.action {
        Action::Edit(edit) => Ok(ground.edit(&edit)?.to_js()),
        _ => Err(JsError::new("this kind is a step and not an edit; use addStep")),
    }
}

pub fn add_step(ground: &mut SceneGeometry, table: &str) -> Outcome {
    Ok(ground.add_step(step_of(table)?)?.to_js())
}

pub fn remove_object(ground: &mut SceneGeometry, id: JsValue) -> Outcome<bool> {
    #[derive(Deserialize)]
    struct Keys {
        rule: usize,
        cell: Numbers<2, i64>,
    }
    let Keys { rule, cell } = settings("id", id)?;
    Ok(ground.remove_object(ObjectId::new(rule, cell.0)?)?.is_some())
}

impl Handle {
    pub fn of_terrain(mut terrain: Terrain, file: RecipeFile, options: JsValue) -> Outcome<Self> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields, rename_all = "camelCase")]
        struct Keys {
            cache_limit: Option<usize>,
            thickness: Option<f64>,
        }
        let Keys { cache_limit, thickness } = settings("options", options)?;
        terrain = cache_limit.into_iter().fold(terrain, Terrain::with_cache_limit);
        terrain = thickness.into_iter().try_fold(terrain, Terrain::with_thickness)?;
        Ok(Self(Held::of_terrain(terrain, file)))
    }

    /// The terrain, and the given region of it.
    pub fn window(&self, given: JsValue) -> Outcome<(&Terrain, Region)> {
        let (terrain, file) = self.terrain_and_file()?;
        Ok((terrain, region(given, file.window)?))
    }

    pub fn terrain_and_file(&self) -> Outcome<(&Terrain, &RecipeFile)> {
        Ok((self.0.terrain()?, self.0.file().ok_or(WrongType("a terrain"))?))
    }
}

#[wasm_bindgen]
impl Handle {
    pub fn new_terrain(keys: &str, options: JsValue) -> Outcome<Self> {
        let file = recipe_of_keys(keys, None).map_err(refused)?;
        Self::of_terrain(Terrain::new(file.recipe.clone())?, file, options)
    }

    pub fn new_field(heights: Vec<f32>, given: JsValue, lattice: JsValue) -> Outcome<Self> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields, rename_all = "camelCase")]
        struct Keys {
            origin: Option<Numbers<2>>,
            cell_size: Numbers<2>,
        }
        let Keys { origin, cell_size } = settings("lattice", lattice)?;
        let lattice = Lattice::new(origin.map_or([0.0; 2], |origin| origin.0), cell_size.0);
        Ok(Self::of(HeightField::new(heights, region(given, None)?, lattice)?))
    }

    pub fn forest(&self) -> Outcome<Self> {
        Ok(Self(self.0.with(Forest::new(self.0.terrain()?.clone())?)))
    }

    /// As JSON.
    pub fn recipe(&self) -> Outcome<String> {
        let (terrain, file) = self.terrain_and_file()?;
        keys_of(&file_following(file, terrain)).map_err(refused)
    }

    pub fn lattice(&self) -> Outcome {
        let lattice = self.0.ask(HeightField::lattice, Terrain::lattice)?;
        Ok(record! { origin: lattice.origin(), cellSize: lattice.cell_size() })
    }

    pub fn height_at(&self, x: f64, y: f64) -> Outcome<f64> {
        let found =
            self.0.ask(|field| field.height_at([x, y]), |terrain| terrain.height_at([x, y]))?;
        Ok(found.unwrap_or(f64::NAN))
    }

    pub fn normal_at(&self, x: f64, y: f64) -> Outcome {
        Ok(self
            .0
            .ask(|field| field.normal_at([x, y]), |terrain| terrain.normal_at([x, y]))?
            .to_js())
    }

    pub fn field_region(&self) -> Outcome {
        Ok(self.0.field()?.region().to_js())
    }

    pub fn field_heights(&self) -> Outcome<Vec<f32>> {
        Ok(self.0.field()?.heights().to_vec())
    }

    pub fn heights(&self, region: JsValue) -> Outcome<Vec<f32>> {
        let (terrain, region) = self.window(region)?;
        Ok(terrain.heights(region)?)
    }

    /// It goes band by band, so the module's memory, which never shrinks, need not hold the whole window.
    pub fn fill_heights(&self, region: JsValue, out: &js_sys::Float32Array) -> Outcome<()> {
        const ROWS: usize = 512;
        let (terrain, region) = self.window(region)?;
        let (count, [width, rows], [west, south]) =
            (region.sample_count()?, region.size(), region.origin());
        if out.length() as usize != count {
            return Err(JsError::new(&format!(
                "the array has {} numbers; the window needs {count}",
                out.length()
            )));
        }
        for top in (0..rows).step_by(ROWS) {
            let bottom = rows.min(top + ROWS);
            let band = terrain.heights(Region::new(
                [west, south + (rows - bottom) as i64],
                [width, bottom - top],
            ))?;
            out.subarray((top * width) as u32, (bottom * width) as u32).copy_from(&band);
        }
        Ok(())
    }

    pub fn map(&self, name: &str, region: JsValue) -> Outcome<Vec<f32>> {
        let (terrain, region) = self.window(region)?;
        Ok(terrain.surface()?.map(name.parse::<SurfaceMap>()?, region)?)
    }

    pub fn bake(&self, region: JsValue) -> Outcome<Self> {
        let (terrain, region) = self.window(region)?;
        Ok(Self::of(terrain.bake(region)?))
    }

    pub fn prefetch(&self, centre: JsValue, radius: f64) -> Outcome<()> {
        self.0.prefetch(numbers("centre", centre)?, radius)
    }

    pub fn rivers(&self, region: JsValue, least_catchment: f64) -> Outcome {
        let (terrain, region) = self.window(region)?;
        let river = |River { points, .. }: River| {
            record! {
                points: column(&points, |point| point.position.to_array()),
                width: column(&points, |point| [point.width]),
                catchment: column(&points, |point| [point.catchment]),
            }
        };
        Ok(list_of(terrain.rivers(region, least_catchment)?.into_iter().map(river)))
    }

    pub fn objects(&self, region: JsValue) -> Outcome {
        let (terrain, region) = self.window(region)?;
        let objects: Vec<Object> = terrain.objects(region)?;
        Ok(record! {
            rule: column(&objects, |object| [object.id.rule() as u8]),
            cell: column(&objects, |object| object.id.cell().map(|at| at as f64)),
            position: column(&objects, |object| object.position.to_array()),
            yaw: column(&objects, |object| [object.yaw]),
            scale: column(&objects, |object| [object.scale]),
        })
    }

    pub fn models(&self) -> Outcome {
        let model = |rule| {
            let found = model_of(Path::new("the recipe"), rule)?;
            Ok(found.map_or(JsValue::NULL, |(mesh, colours)| {
                record! {
                    vertices: mesh.vertices.as_flattened(),
                    triangles: mesh.triangles.as_flattened(),
                    colours: colours.as_flattened(),
                }
            }))
        };
        let models = self.0.terrain()?.recipe().scatter.iter().map(model);
        Ok(list_of(models.collect::<Outcome<Vec<_>>>()?.into_iter()))
    }

    pub fn edit(&mut self, table: &str) -> Outcome {
        edit(self.0.single_mut()?, table)
    }

    pub fn add_step(&mut self, table: &str) -> Outcome {
        add_step(self.0.single_mut()?, table)
    }

    pub fn remove_object(&mut self, id: JsValue) -> Outcome<bool> {
        remove_object(self.0.single_mut()?, id)
    }
}
