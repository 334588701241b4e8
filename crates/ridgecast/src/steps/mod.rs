//! Replays a recipe's steps lazily: a tree finds those that reach a place, and they act there in their order.
//!
//! A sample's height depends on its own generated height and on what the steps have taken from the ground: a road's
//! profile and a polygon's level. Those are worked out once, when first needed, and depend on no cache.

mod alignment;
mod bounding;
mod earthworks;
mod extent;
mod profile;
mod replay;
mod shapes;

pub(crate) use extent::union;
pub(crate) use replay::Replay;

use crate::authoring::{Action, Road, Step};
use crate::bvh::{Builder, Bvh};
use crate::edit::{Stroke, Tool};
use crate::error::Error;
use crate::fractal::Recipe;
use crate::limits::{MAX_COORDINATE, MAX_ROAD_CELLS};
use crate::materials::{Cover, from_srgb};
use crate::math::{Lattice, Rect, Vec3, greater, lesser};
use crate::volume::Aabb;
use arrayvec::ArrayVec;
use earthworks::Earthworks;
use extent::{Effect, Tally, footprints};
use shapes::{PlacedStamp, edges_of, signed_distance};
use std::cell::Cell;
use std::sync::{Arc, OnceLock};

pub(crate) struct Steps {
    recipe: Arc<Recipe>,
    lattice: Lattice,
    /// The diagonal of a cell.
    margin: f64,
    works: Vec<Work>,
    /// In the order of the steps.
    pieces: Vec<Piece>,
    tree: Bvh<Aabb>,
    /// Holds the ground after all steps.
    pub range: [f64; 2],
    /// Around the last step.
    pub latest: Rect,
}

/// What is known of one step.
#[derive(Clone)]
struct Work {
    effect: Effect,
    earthworks: OnceLock<Arc<Earthworks>>,
    level: OnceLock<f64>,
}

/// A span of a road, or the whole of any other step.
struct Piece {
    step: u32,
    span: u32,
    bounds: Rect,
}

/// Checks a valid step against a terrain's cells.
fn check_on_lattice(step: &Step, cell_size: f64) -> Result<(), Error> {
    let (Action::Road(road) | Action::Ditch(road)) = &step.action else { return Ok(()) };
    let length: f64 = road
        .points
        .windows(2)
        .map(|pair| alignment::distance(pair[0].position, pair[1].position))
        .sum();
    let most = MAX_ROAD_CELLS as f64 * cell_size;
    match length <= most {
        true => Ok(()),
        false => {
            let remedy =
                format!("the limit is {most} m, or {MAX_ROAD_CELLS} (2^24) cells, so split it");
            Err(Error::invalid("the road's length", length, remedy))
        }
    }
}

fn box_of(rect: &Rect) -> Aabb {
    let [low, high] = [rect.low, rect.high]
        .map(|corner| corner.map(|at| at.clamp(-MAX_COORDINATE, MAX_COORDINATE)));
    Aabb::from_ordered(Vec3::new(low[0], low[1], 0.0), Vec3::new(high[0], high[1], 0.0))
}

impl Steps {
    /// `None` without steps. `ground` holds the generated heights. If the recipe only adds steps to that of `earlier`,
    /// what was worked out for those is kept.
    pub fn new(
        recipe: &Arc<Recipe>,
        lattice: Lattice,
        ground: [f64; 2],
        earlier: Option<&Self>,
    ) -> Result<Option<Self>, Error> {
        if recipe.steps.is_empty() {
            return Ok(None);
        }
        let (cell, mut tally) = (lattice.cell_size()[0], Tally::new(ground));
        let (margin, mut works, mut pieces) =
            (cell * std::f64::consts::SQRT_2, Vec::new(), Vec::<Piece>::new());
        let mut latest = Rect::at([0.0; 2]);
        for (index, step) in recipe.steps.iter().enumerate() {
            let numbered = |error: Error| error.within(format_args!("step {}", index + 1));
            check_on_lattice(step, cell).map_err(numbered)?;
            let first = pieces.len();
            footprints(&step.action, &lattice, margin, |bounds| {
                // Paint fades out over one more cell.
                let bounds = bounds.grown(margin + 8.0 * f64::EPSILON * bounds.magnitude());
                pieces.push(Piece {
                    step: index as u32,
                    span: (pieces.len() - first) as u32,
                    bounds,
                });
            });
            latest = Rect::around(
                pieces[first..].iter().flat_map(|piece| [piece.bounds.low, piece.bounds.high]),
            );
            let effect = tally.add(&step.action, latest, margin);
            let known = earlier.and_then(|earlier| earlier.works.get(index)).cloned();
            works.push(known.unwrap_or(Work {
                effect,
                earthworks: OnceLock::new(),
                level: OnceLock::new(),
            }));
        }
        let range = tally.whole_range();
        if greater(-range[0], range[1]) > 2.0 * MAX_COORDINATE {
            let remedy = format!("keep the sum of what they add within ±{MAX_COORDINATE:e} metres");
            return Err(Error::invalid("the range of heights after the steps", range, remedy));
        }
        let boxes: Vec<_> = pieces.iter().map(|piece| box_of(&piece.bounds)).collect();
        let tree = Bvh::with_options(&boxes, Builder::Median)?;
        Ok(Some(Self {
            recipe: recipe.clone(),
            lattice,
            margin,
            works,
            pieces,
            tree,
            range,
            latest,
        }))
    }

    fn step_of(&self, piece: u32) -> usize {
        self.pieces[piece as usize].step as usize
    }

    /// `None` unless the step is a road or a ditch.
    fn earthworks(&self, step: usize) -> Option<(&Road, &Earthworks)> {
        let action = &self.recipe.steps[step].action;
        let (Action::Road(road) | Action::Ditch(road)) = action else { return None };
        let make =
            || Arc::new(Earthworks::new(road, matches!(action, Action::Ditch(_)), self.margin));
        Some((road, self.works[step].earthworks.get_or_init(make)))
    }

    fn piece_reaches(&self, piece: usize, rect: &Rect) -> bool {
        let Piece { step, span, bounds } = &self.pieces[piece];
        bounds.meets(rect)
            && self
                .earthworks(*step as usize)
                .is_none_or(|(_, works)| works.frontages(*span as usize, rect).next().is_some())
    }

    /// Whether a step may change a sample in the rectangle.
    pub fn reach(&self, rect: &Rect) -> bool {
        let mut is_found = false;
        self.tree.for_each_overlap(&box_of(rect), |piece| {
            is_found = is_found || self.piece_reaches(piece, rect)
        });
        is_found
    }

    /// Lends the pieces whose bounds meet a rectangle, in order.
    fn with_pieces<T>(&self, rect: &Rect, work: impl FnOnce(&mut Vec<u32>) -> T) -> T {
        thread_local! {
            /// Fitting a road nests one call within another.
            static LISTS: Cell<ArrayVec<Vec<u32>, 2>> = const { Cell::new(ArrayVec::new_const()) };
        }
        let mut lists = LISTS.take();
        let mut pieces = lists.pop().unwrap_or_default();
        LISTS.set(lists);
        pieces.clear();
        self.tree.for_each_overlap(&box_of(rect), |piece| {
            pieces.extend(self.pieces[piece].bounds.meets(rect).then_some(piece as u32))
        });
        pieces.sort_unstable();
        let result = work(&mut pieces);
        let mut lists = LISTS.take();
        let _ = lists.try_push(pieces);
        LISTS.set(lists);
        result
    }

    /// The pieces of one step after another.
    fn by_step<'a>(&'a self, pieces: &'a [u32]) -> impl Iterator<Item = (usize, &'a [u32])> {
        pieces
            .chunk_by(|&one, &other| self.step_of(one) == self.step_of(other))
            .map(|own| (self.step_of(own[0]), own))
    }

    /// How far a position lies outside the part of a step that it paints and clears; negative inside.
    fn outside(&self, step: usize, pieces: &[u32], position: [f64; 2]) -> f64 {
        if let Some((road, works)) = self.earthworks(step) {
            let legs = pieces.iter().flat_map(|&piece| {
                works.alignment.legs_of(self.pieces[piece as usize].span as usize)
            });
            return legs
                .map(|leg| leg.distance_to(leg.local(position)))
                .fold(f64::INFINITY, lesser)
                - 0.5 * road.width;
        }
        match &self.recipe.steps[step].action {
            Action::Edit(edit) => match edit.0 {
                Tool::Brush { centre, stroke: Stroke::Level { core: radius, .. }, .. }
                | Tool::Brush { centre, radius, .. } => {
                    alignment::distance(centre, position) - radius
                }
                Tool::Stamp { region, .. } => {
                    Rect::of_points(&self.lattice, 0, region).distance_to(position)
                }
            },
            Action::Level(crate::authoring::Level { points, .. }) | Action::Area(points) => {
                signed_distance(edges_of(points), position)
            }
            Action::Stamp(stamp) => PlacedStamp::new(stamp).outside(position),
            Action::Road(_) | Action::Ditch(_) => f64::INFINITY,
        }
    }

    /// Lays the steps' materials over a cover. They fade out over half the `spacing` of the painted points, in metres.
    pub fn paint(&self, cover: Cover, position: [f64; 2], spacing: f64) -> Cover {
        let fade = lesser(0.5 * spacing, 0.7 * self.margin);
        self.with_pieces(&Rect::at(position), |pieces| {
            self.by_step(pieces).fold(cover, |cover, (index, own)| {
                let Step { material: Some(material), colour, .. } = self.recipe.steps[index] else {
                    return cover;
                };
                match shapes::fade(self.outside(index, own, position), fade) {
                    0.0 => cover,
                    share => cover.painted(material, colour.map(from_srgb), share as f32),
                }
            })
        })
    }

    /// Whether a step clears the scatter within `clearance` metres of a position.
    pub fn clear(&self, position: [f64; 2], clearance: f64) -> bool {
        self.with_pieces(&Rect::at(position).grown(clearance), |pieces| {
            self.by_step(pieces).any(|(index, own)| {
                self.recipe.steps[index].clears_scatter
                    && self.outside(index, own, position) <= clearance
            })
        })
    }
}
