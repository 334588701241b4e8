//! The character controller.

use crate::Outcome;
use crate::arguments::{Numbers, overlay, pose, query, settings, vector};
use crate::geometry::Handle;
use crate::results::{ToJs, record};
use ridgecast::CharacterOptions;
use serde::Deserialize;
use wasm_bindgen::prelude::*;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Keys {
    up: Option<Numbers<3>>,
    skin: Option<f64>,
    max_slope: Option<f64>,
    step_height: Option<f64>,
    snap_distance: Option<f64>,
    rides_platforms: Option<bool>,
}

#[wasm_bindgen]
pub struct Character(ridgecast::Character);

#[wasm_bindgen]
impl Character {
    #[wasm_bindgen(constructor)]
    pub fn new(shape: &Handle, options: JsValue) -> Outcome<Self> {
        let (shape, given) = (shape.0.convex()?, settings::<Keys>("options", options)?);
        let mut options = CharacterOptions::for_shape(shape);
        overlay!(options, given: skin, max_slope, step_height, snap_distance, rides_platforms);
        options.up = given.up.map_or(options.up, |up| up.0.into());
        Ok(Self(ridgecast::Character::with_options(shape.clone(), options)?))
    }

    pub fn move_and_slide(
        &mut self,
        world: &Handle,
        from: JsValue,
        motion: JsValue,
        options: JsValue,
    ) -> Outcome {
        let (from, motion) = (pose("pose", from)?, vector("motion", motion)?);
        let moved =
            self.0.move_and_slide_with(world.0.queries(), from, motion, &query(options)?)?;
        Ok(record! {
            pose: moved.pose,
            ground: moved.ground,
            wall: moved.wall,
            hitCeiling: moved.hit_ceiling,
            standingOn: moved.standing_on(),
            carried: moved.carried,
            turned: moved.turned,
            pushed: moved.pushed,
            isCrushed: moved.is_crushed,
        })
    }

    pub fn change_shape(
        &mut self,
        world: &Handle,
        from: JsValue,
        shape: &Handle,
        options: JsValue,
    ) -> Outcome {
        let (from, shape) = (pose("pose", from)?, shape.0.convex()?.clone());
        Ok(self.0.change_shape_with(world.0.queries(), from, shape, &query(options)?)?.to_js())
    }
}
