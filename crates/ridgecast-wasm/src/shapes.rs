//! Queries with points and convex shapes.

use crate::Outcome;
use crate::arguments::{pose, query, vector};
use crate::geometry::Handle;
use crate::results::{ToJs, list};
use ridgecast::Placed;
use wasm_bindgen::prelude::*;

fn placed(shape: &Handle, at: JsValue, margin: f64) -> Outcome<Placed<'_>> {
    Ok(shape.0.convex()?.at(pose("pose", at)?).with_margin(margin)?)
}

#[wasm_bindgen]
impl Handle {
    pub fn closest_point(&self, point: JsValue, options: JsValue) -> Outcome {
        Ok(self.0.queries().closest_point_with(vector("point", point)?, &query(options)?)?.to_js())
    }

    pub fn signed_distance(&self, point: JsValue, options: JsValue) -> Outcome {
        Ok(self
            .0
            .queries()
            .signed_distance_with(vector("point", point)?, &query(options)?)?
            .to_js())
    }

    pub fn contains(&self, point: JsValue, options: JsValue) -> Outcome<bool> {
        Ok(self.0.queries().contains_with(vector("point", point)?, &query(options)?)?)
    }

    pub fn overlaps(
        &self,
        shape: &Self,
        at: JsValue,
        margin: f64,
        options: JsValue,
    ) -> Outcome<bool> {
        Ok(self.0.queries().overlaps_with(&placed(shape, at, margin)?, &query(options)?))
    }

    pub fn contacts(&self, shape: &Self, at: JsValue, margin: f64, options: JsValue) -> Outcome {
        let mut manifolds = Vec::new();
        self.0.queries().contacts_with(
            &placed(shape, at, margin)?,
            &query(options)?,
            &mut manifolds,
        );
        Ok(list(&manifolds))
    }

    pub fn sweep(
        &self,
        shape: &Self,
        at: JsValue,
        margin: f64,
        motion: JsValue,
        turn: JsValue,
        options: JsValue,
    ) -> Outcome {
        let straight = placed(shape, at, margin)?.moving(vector("motion", motion)?)?;
        let sweep =
            if turn.is_undefined() { straight } else { straight.turning(vector("turn", turn)?)? };
        Ok(self.0.queries().sweep_with(&sweep, &query(options)?).to_js())
    }
}
