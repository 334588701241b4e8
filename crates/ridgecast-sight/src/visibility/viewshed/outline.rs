//! The window's outline as the eye sees it in one quadrant, which tells the directions that still
//! lead to samples. On a long strip, nearly all of them leave the window within a few columns.

use super::observer_view::ObserverView;
use crate::visibility::sweep::Quadrant;

pub(super) struct Outline {
    first_column: i64,
    /// For each column, the range of directions of the samples in it and in all later columns.
    spans: Vec<[f64; 2]>,
}

impl Outline {
    pub fn of(view: &ObserverView<'_>, quadrant: Quadrant) -> Self {
        let [first, last] = quadrant.window(view.window);
        let first_column = quadrant.turn(view.eye.grid_point)[0].floor() as i64;
        let direction = |index, otherwise: f64| {
            let [x, y] = quadrant.turn(view.eye.project(quadrant.turn(index)));
            if x > 0.0 { y / x } else { otherwise }
        };
        let mut span = [f64::INFINITY, f64::NEG_INFINITY];
        let widen = |column| {
            // One row beyond the window leaves room for rounding.
            span[0] = span[0].min(direction([column, first[1] - 1], f64::NEG_INFINITY));
            span[1] = span[1].max(direction([column, last[1] + 1], f64::INFINITY));
            span
        };
        let mut spans: Vec<_> = (first_column..=last[0]).rev().map(widen).collect();
        spans.reverse();
        Self { first_column, spans }
    }

    /// The range of directions that holds every sample from this column on.
    pub fn span_from(&self, column: i64) -> [f64; 2] {
        self.spans[(column - self.first_column) as usize]
    }
}
