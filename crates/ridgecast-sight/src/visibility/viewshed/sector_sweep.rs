//! Sector sweep: advances one sector of directions outward from the eye, a column of cells at a
//! time.
//!
//! Each sample is compared with the occlusion horizon of the columns before it, whose height is
//! known to within rounding. The few samples that this leaves in doubt are traced.

use super::block_extremes::BLOCK;
use super::block_sight::{BlockSight, Strip};
use super::observer_view::ObserverView;
use super::occlusion_horizon::{Facing, OcclusionHorizon, ROUNDING, SHARPNESS};
use super::outline::Outline;
use crate::ground::{Index, Samples};
use crate::numeric::larger;
use crate::visibility::line::GRAZING_ANGLE;
use crate::visibility::sweep::Quadrant;
use ridgecast::Vec3;
use std::ops::Range;

/// Samples within this many cells of the eye are traced, and not swept.
pub(super) const NEAR: i64 = 7;
const FIRST_SWEPT_COLUMN: i64 = 3;

/// The sweep's state in one row: its samples in the previous (`inner`) and the current (`outer`)
/// column, and the cell between this row and the next.
#[derive(Clone, Copy)]
struct Row {
    inner: Vec3,
    outer: Vec3,
    /// Of the cell's triangle with an edge on the inner column, and of the one with an edge on the
    /// outer.
    facings: [Facing; 2],
}

pub(super) struct Sector<'a> {
    view: &'a ObserverView<'a>,
    quadrant: Quadrant,
    /// The directions whose samples are answered here.
    own: [f64; 2],
    window: [Index; 2],
    occluders: OcclusionHorizon,
    first_row: i64,
    rows: Vec<Row>,
}

impl<'a> Sector<'a> {
    pub fn new(view: &'a ObserverView<'a>, quadrant: Quadrant, own: [f64; 2]) -> Self {
        debug_assert!(-1.0 <= own[0] && own[0] < own[1] && own[1] <= 1.0);
        let (eye, window) = (&view.eye, quadrant.window(view.window));
        let cell = quadrant.turn(eye.cell).map(f64::abs);
        let occluders = OcclusionHorizon::new([own[0] - 1e-6, own[1] + 1e-6], cell, eye.curvature);
        let blank = Row { inner: Vec3::ZERO, outer: Vec3::ZERO, facings: [Facing::Hole; 2] };
        let (first_row, rows) = (window[0][1] - 2 * BLOCK, window[1][1] - window[0][1] + 4 * BLOCK);
        Self { view, quadrant, own, window, occluders, first_row, rows: vec![blank; rows as usize] }
    }

    pub fn sweep(mut self, outline: &Outline) {
        let [x, y] = self.quadrant.turn(self.view.eye.grid_point).map(|at| at.floor() as i64);
        let (mut column, mut runs) = (x + FIRST_SWEPT_COLUMN, Vec::new());
        self.add_surroundings(x - 1..column, y - NEAR..y + NEAR);
        while column < self.window[1][0] {
            let span = outline.span_from(column);
            if span[0] > self.own[1] || span[1] < self.own[0] {
                return;
            }
            self.occluders.narrow(span);
            let end = ((column.div_euclid(BLOCK) + 1) * BLOCK).min(self.window[1][0]);
            self.find_runs([column, end], &mut runs);
            for row in runs.iter().flat_map(|run| run.start..=run.end) {
                self.rows[row].outer = self.point([column, self.first_row + row as i64]);
            }
            for column in column + 1..=end {
                runs.iter().for_each(|run| self.advance(column, run.clone()));
                runs.iter().for_each(|run| self.answer(column, run.clone()));
                runs.iter().for_each(|run| self.add_strip(column, run.clone()));
            }
            column = end;
        }
    }

    #[inline(always)]
    fn project(&self, index: Index) -> [f64; 2] {
        self.quadrant.turn(self.view.eye.project(self.quadrant.turn(index)))
    }

    #[inline(always)]
    fn point(&self, index: Index) -> Vec3 {
        let [x, y] = self.project(index);
        Vec3::new(x, y, self.view.grid.height(self.quadrant.turn(index)) - self.view.eye.height)
    }

    /// Whether a sight line may pass through a cell. Straight ones stay within the window. If the
    /// cells around it counted as holes, the lines along its border would all be in doubt, and traced.
    #[inline(always)]
    fn may_be_crossed(&self, [x, y]: Index) -> bool {
        let [first, last] = self.window;
        (first[0]..last[0]).contains(&x) && (first[1]..last[1]).contains(&y)
            || self.view.eye.is_on_globe()
    }

    /// Adds the cells next to the eye. Sight lines do not cross those in the order of columns, so
    /// all their edges are added, silhouettes or not.
    fn add_surroundings(&mut self, columns: Range<i64>, rows: Range<i64>) {
        for (x, y) in columns.flat_map(|x| rows.clone().map(move |y| (x, y))) {
            let [a, b, c, d] =
                [[x, y], [x + 1, y], [x + 1, y + 1], [x, y + 1]].map(|index| self.point(index));
            for corners @ [a, b, c] in [[a, b, c], [a, c, d]] {
                let facing = self.occluders.facing(corners);
                if facing != Facing::Hole {
                    [[a, b], [b, c], [c, a]]
                        .into_iter()
                        .for_each(|edge| self.occluders.add_edge(edge));
                }
                if self.may_be_crossed([x, y]) {
                    self.occluders.add_inside(facing, corners);
                }
            }
        }
    }

    /// The row in which a direction meets a column, to within two rows. Outside the window, it is
    /// the window's nearer end.
    fn row_toward(&self, direction: f64, column: i64) -> i64 {
        let within = |row: i64| row.clamp(self.window[0][1], self.window[1][1]);
        let mut row = within(self.quadrant.turn(self.view.eye.grid_point)[1] as i64);
        for _ in 0..64 {
            let [x, y] = self.project([column, row]);
            let before = row;
            row = within(row + (direction * x - y).round() as i64);
            if (row - before).abs() <= 1 {
                break;
            }
        }
        row
    }

    /// Replaces `runs` with the ranges of `rows` whose cells between two columns must be swept.
    fn find_runs(&mut self, columns: [i64; 2], runs: &mut Vec<Range<usize>>) {
        let [low, high] =
            self.own.map(|direction| columns.map(|column| self.row_toward(direction, column)));
        let [first, last] =
            [low[0].min(low[1]) - 3, high[0].max(high[1]) + 3].map(|row| row.div_euclid(BLOCK));
        runs.clear();
        let mut strip = Strip { view: self.view, quadrant: self.quadrant, columns, facing: 0..0 };
        for block in first..=last {
            let start = (block * BLOCK - self.first_row) as usize;
            match (strip.sight(block, &mut self.occluders), runs.last_mut()) {
                (BlockSight::Hidden, _) => {}
                (BlockSight::Open, _) => self.answer_open(columns, block),
                (BlockSight::Mixed, Some(run)) if run.end == start => run.end += BLOCK as usize,
                (BlockSight::Mixed, _) => runs.push(start..start + BLOCK as usize),
            }
        }
        // Blocks may reach far past the window, and only the rows next to it matter.
        let [south, north] = self.window.map(|corner| (corner[1] - self.first_row) as usize);
        runs.retain_mut(|run| {
            *run = run.start.max(south - 2)..run.end.min(north + 2);
            run.start < run.end
        });
    }

    /// Answers the samples of an open block, but for its inner column, and notes that its cells face the eye.
    fn answer_open(&mut self, [inner, outer]: [i64; 2], block: i64) {
        let (south, north) = (block * BLOCK, (block + 1) * BLOCK);
        let first = (south - self.first_row) as usize;
        self.rows[first..first + BLOCK as usize]
            .iter_mut()
            .for_each(|row| row.facings = [Facing::Front; 2]);

        let is_own = |index| {
            let [x, y] = self.project(index);
            (self.own[0]..=self.own[1]).contains(&(y / x))
        };
        let (south, north) = (south.max(self.window[0][1]), north.min(self.window[1][1]));
        if south <= north
            && [[inner, south], [inner, north], [outer, south], [outer, north]]
                .into_iter()
                .all(is_own)
        {
            return self
                .view
                .mark_visible(self.quadrant.window([[inner + 1, south], [outer, north]]));
        }
        // An open block is never on a globe, so the sector's own samples of a column lie together.
        for column in inner + 1..=outer {
            let mut own = (south..north + 1).filter(|&row| is_own([column, row]));
            if let Some(first) = own.next() {
                let ends = [first, own.next_back().unwrap_or(first)].map(|row| [column, row]);
                self.view.mark_visible(self.quadrant.window(ends));
            }
        }
    }

    /// Moves a run on to the next column, and adds the silhouette edges along the column that it
    /// leaves.
    fn advance(&mut self, column: i64, run: Range<usize>) {
        for row in run.start..=run.end {
            let outer = self.point([column, self.first_row + row as i64]);
            let row = &mut self.rows[row];
            (row.inner, row.outer) = (row.outer, outer);
        }
        for row in run {
            let [own, next] = [&self.rows[row], &self.rows[row + 1]];
            let facings = [
                self.occluders.facing([own.inner, next.outer, next.inner]),
                self.occluders.facing([own.inner, own.outer, next.outer]),
            ];
            // Just after a hidden block, the previous cell's facing is out of date. That does no
            // harm, since the edge borders the block and is hidden too.
            self.occluders.add_edge_between(own.facings[1], facings[0], [own.inner, next.inner]);
            self.rows[row].facings = facings;
        }
    }

    /// Adds the edges and the triangles between the inner and the outer column.
    fn add_strip(&mut self, column: i64, run: Range<usize>) {
        for row in run.clone() {
            let [own, next] = [&self.rows[row], &self.rows[row + 1]];
            let [inner, outer] = own.facings;
            self.occluders.add_edge_between(inner, outer, [own.inner, next.outer]);
            if row + 1 < run.end {
                self.occluders.add_edge_between(inner, next.facings[1], [next.inner, next.outer]);
            }
            if self.may_be_crossed([column - 1, self.first_row + row as i64]) {
                self.occluders.add_inside(inner, [own.inner, next.outer, next.inner]);
                self.occluders.add_inside(outer, [own.inner, own.outer, next.outer]);
            }
        }
    }

    /// Answers a run's samples in the outer column. Its first and last row are skipped, since they
    /// lie in skipped blocks or outside the sector.
    fn answer(&mut self, column: i64, run: Range<usize>) {
        let [first, last] = self.window.map(|corner| (corner[1] - self.first_row) as usize);
        let (view, wants_heights) = (self.view, self.view.wants_heights());
        for row in first.max(run.start + 1)..(last + 1).min(run.end) {
            let [before, own, after] = [&self.rows[row - 1], &self.rows[row], &self.rows[row + 1]];
            let (target, direction) = (own.outer, own.outer.y / own.outer.x);
            if !(self.own[0] <= direction && direction <= self.own[1] && target.x > 0.0) {
                continue;
            }
            let index = self.quadrant.turn([column, self.first_row + row as i64]);
            let facing = own.facings[0];
            if facing == Facing::Hole && !view.grid.has_corner(index) {
                view.answer(index, f64::NAN, false);
                continue;
            }

            // Bounds on the least target height that is visible.
            let distance = self.occluders.distance_squared(target).sqrt();
            let floor = target.z - self.occluders.drop(target);
            let mut bounds = self.occluders.horizon.bounds([direction; 2]);
            if target.y == 0.0 && !view.eye.is_on_globe() {
                // The horizon jumps along a border of the map, where the eye's row may well lie.
                bounds[0] = self.occluders.horizon.lower_bound_at_exact(0.0);
            }
            let [low, high] =
                bounds.map(|bound| bound * target.x - floor - GRAZING_ANGLE * distance);
            let rounding = ROUNDING * (target.z.abs() + floor.abs());
            let (mut low, mut high, mut crosses_hole) =
                (larger(low - rounding, 0.0), larger(high + rounding, 0.0), false);
            let lift = view.lift(index);
            if low > lift && !wants_heights {
                continue;
            }

            // The last cells before the target are not in the horizon yet. If they all face the eye
            // they cannot hide it, and if they all face away their silhouette has been added.
            // Otherwise trace that part of the line.
            let is_steady = matches!(facing, Facing::Front | Facing::Back)
                && own.facings[1] == facing
                && before.facings[0] == facing
                && before.inner.y <= direction * before.inner.x
                && after.inner.y >= direction * after.inner.x;
            if !is_steady {
                let last_cells;
                (last_cells, crosses_hole) = view.trace(index, 1.0 - 2.0 / target.x);
                (low, high) = (larger(low, last_cells), larger(high, last_cells));
            }
            let is_sure = match wants_heights {
                true => high == 0.0 || low > 0.0 && high - low <= 1.9 * SHARPNESS * distance,
                false => high <= lift || low > lift,
            };
            match self.occluders.holes.cover(direction).filter(|_| is_sure) {
                Some(is_over_hole) => view.answer(index, high, is_over_hole || crosses_hole),
                None => view.settle_by_tracing(index),
            }
        }
    }
}
