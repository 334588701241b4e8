//! Sweeps one wedge of directions outward from the eye, a column of cells at a time.
//!
//! Each sample is held against the horizon of the columns before it, which is known to within rounding.
//! The few that it leaves in doubt are traced.

use super::backdrop::{Backdrop, Facing, NOISE, SHARPNESS};
use super::blocks::BLOCK;
use super::outlook::Outlook;
use crate::ground::{Index, Samples};
use crate::line::TOUCH;
use crate::sweep::{Quadrant, larger, smaller};
use ridgecast::Vec3;
use std::ops::Range;

/// Samples within this many cells of the eye are not swept.
pub(super) const NEAR: i64 = 7;
const FIRST_SWEPT_COLUMN: i64 = 3;

/// What is kept of a row of samples, and of the cell that lies after it in y.
#[derive(Clone, Copy)]
struct Row {
    inner: Vec3,
    outer: Vec3,
    /// The triangle on the inner column, and the one on the outer.
    facings: [Facing; 2],
}

pub(super) struct Wedge<'a> {
    outlook: &'a Outlook<'a>,
    quadrant: Quadrant,
    /// The directions whose samples are answered here.
    own: [f64; 2],
    window: [Index; 2],
    backdrop: Backdrop,
    first_row: i64,
    rows: Vec<Row>,
}

impl<'a> Wedge<'a> {
    pub fn new(outlook: &'a Outlook<'a>, quadrant: Quadrant, own: [f64; 2]) -> Self {
        let (eye, window) = (&outlook.eye, quadrant.window(outlook.window));
        let cell = quadrant.turn(eye.cell).map(f64::abs);
        let backdrop = Backdrop::new([own[0] - 1e-6, own[1] + 1e-6], cell, eye.curvature);
        let blank = Row { inner: Vec3::ZERO, outer: Vec3::ZERO, facings: [Facing::Hole; 2] };
        let (first_row, rows) = (window[0][1] - 2 * BLOCK, window[1][1] - window[0][1] + 4 * BLOCK);
        Self {
            outlook,
            quadrant,
            own,
            window,
            backdrop,
            first_row,
            rows: vec![blank; rows as usize],
        }
    }

    pub fn sweep(mut self) {
        let [x, y] = self.quadrant.turn(self.outlook.eye.spot).map(|at| at.floor() as i64);
        let (mut column, mut runs) = (x + FIRST_SWEPT_COLUMN, Vec::new());
        self.add_surroundings(x - 1..column, y - NEAR..y + NEAR);
        while column < self.window[1][0] {
            let end = ((column.div_euclid(BLOCK) + 1) * BLOCK).min(self.window[1][0]);
            self.find_runs([column, end], &mut runs);
            for row in runs.iter().flat_map(|run| run.start..=run.end) {
                self.rows[row].outer = self.point([column, self.first_row + row as i64]);
            }
            for column in column + 1..=end {
                runs.iter().for_each(|run| self.advance(column, run.clone()));
                runs.iter().for_each(|run| self.answer(column, run.clone()));
                runs.iter().for_each(|run| self.add_strip(run.clone()));
            }
            column = end;
        }
    }

    #[inline(always)]
    fn chart(&self, index: Index) -> [f64; 2] {
        self.quadrant.turn(self.outlook.eye.chart(self.quadrant.turn(index)))
    }

    #[inline(always)]
    fn point(&self, index: Index) -> Vec3 {
        let [x, y] = self.chart(index);
        Vec3::new(
            x,
            y,
            self.outlook.grid.height(self.quadrant.turn(index)) - self.outlook.eye.height,
        )
    }

    /// Next to the eye there is no order of columns, so every edge counts.
    fn add_surroundings(&mut self, columns: Range<i64>, rows: Range<i64>) {
        for (x, y) in columns.flat_map(|x| rows.clone().map(move |y| (x, y))) {
            let [a, b, c, d] =
                [[x, y], [x + 1, y], [x + 1, y + 1], [x, y + 1]].map(|index| self.point(index));
            for corners @ [a, b, c] in [[a, b, c], [a, c, d]] {
                let facing = self.backdrop.facing(corners);
                if facing != Facing::Hole {
                    [[a, b], [b, c], [c, a]]
                        .into_iter()
                        .for_each(|edge| self.backdrop.add_edge(edge));
                }
                self.backdrop.add_inside(facing, corners);
            }
        }
    }

    /// The row in which a direction meets a column, to within two, or else the nearer end of the window.
    fn row_toward(&self, direction: f64, column: i64) -> i64 {
        let within = |row: i64| row.clamp(self.window[0][1], self.window[1][1]);
        let mut row = within(self.quadrant.turn(self.outlook.eye.spot)[1] as i64);
        for _ in 0..64 {
            let [x, y] = self.chart([column, row]);
            let before = row;
            row = within(row + (direction * x - y).round() as i64);
            if (row - before).abs() <= 1 {
                break;
            }
        }
        row
    }

    /// The cells between two columns that may show, as ranges of `rows`.
    fn find_runs(&mut self, columns: [i64; 2], runs: &mut Vec<Range<usize>>) {
        let [low, high] =
            self.own.map(|direction| columns.map(|column| self.row_toward(direction, column)));
        let [first, last] =
            [low[0].min(low[1]) - 3, high[0].max(high[1]) + 3].map(|row| row.div_euclid(BLOCK));
        runs.clear();
        for block in first..=last {
            let start = (block * BLOCK - self.first_row) as usize;
            match runs.last_mut() {
                _ if self.is_hidden(columns, block) => {}
                Some(run) if run.end == start => run.end += BLOCK as usize,
                _ => runs.push(start..start + BLOCK as usize),
            }
        }
    }

    #[inline(always)]
    fn is_hidden(&mut self, [inner, outer]: [i64; 2], block: i64) -> bool {
        let Outlook { blocks, eye, target_height, .. } = self.outlook;
        let own = self.quadrant.turn([inner.div_euclid(BLOCK), block]);
        let top = blocks.top(own.map(|index| index - i64::from(self.quadrant.is_reversed)));
        if !top.is_finite() || self.outlook.wants_heights() {
            return top == f64::NEG_INFINITY;
        }
        let [south, north] = [block * BLOCK, (block + 1) * BLOCK];
        let corners = [[inner, south], [inner, north], [outer, south], [outer, north]]
            .map(|index| self.chart(index));
        // On a globe, a block's sides are bent.
        let pad = if eye.is_on_globe() { 0.25 } else { 0.0 };
        let [[near, far], [right, left]] = [0, 1].map(|axis| {
            let [a, b, c, d] =
                [corners[0][axis], corners[1][axis], corners[2][axis], corners[3][axis]];
            [smaller(smaller(a, b), smaller(c, d)) - pad, larger(larger(a, b), larger(c, d)) + pad]
        });
        if near < 1.0 {
            return false;
        }
        let most = |value: f64| value / if value > 0.0 { near } else { far };
        let span = [
            larger(-most(-right), self.backdrop.span[0]),
            smaller(most(left), self.backdrop.span[1]),
        ];
        let nearest = Vec3::new(near, larger(right, smaller(left, 0.0)), 0.0);
        let rise = top + target_height - eye.height - self.backdrop.drop(nearest);
        let margin = 4.0 * TOUCH * (eye.cell[0] + eye.cell[1]) + NOISE * most(rise).abs();
        span[0] > span[1] || most(rise) + margin < self.backdrop.horizon.bounds(span)[0]
    }

    /// Moves on to the next column, and adds the edges of the one before.
    fn advance(&mut self, column: i64, run: Range<usize>) {
        for row in run.start..=run.end {
            let outer = self.point([column, self.first_row + row as i64]);
            let row = &mut self.rows[row];
            (row.inner, row.outer) = (row.outer, outer);
        }
        for row in run {
            let [own, next] = [&self.rows[row], &self.rows[row + 1]];
            let facings = [
                self.backdrop.facing([own.inner, next.outer, next.inner]),
                self.backdrop.facing([own.inner, own.outer, next.outer]),
            ];
            // After a hidden block the older facing is stale, but then the edge is hidden too.
            self.backdrop.add_edge_between(own.facings[1], facings[0], [own.inner, next.inner]);
            self.rows[row].facings = facings;
        }
    }

    fn add_strip(&mut self, run: Range<usize>) {
        for row in run.clone() {
            let [own, next] = [&self.rows[row], &self.rows[row + 1]];
            let [inner, outer] = own.facings;
            self.backdrop.add_edge_between(inner, outer, [own.inner, next.outer]);
            if row + 1 < run.end {
                self.backdrop.add_edge_between(inner, next.facings[1], [next.inner, next.outer]);
            }
            self.backdrop.add_inside(inner, [own.inner, next.outer, next.inner]);
            self.backdrop.add_inside(outer, [own.inner, own.outer, next.outer]);
        }
    }

    /// The ends of a run lie in hidden blocks, or outside the wedge.
    fn answer(&mut self, column: i64, run: Range<usize>) {
        let [first, last] = self.window.map(|corner| (corner[1] - self.first_row) as usize);
        let (outlook, wants_heights) = (self.outlook, self.outlook.wants_heights());
        for row in first.max(run.start + 1)..(last + 1).min(run.end) {
            let [before, own, after] = [&self.rows[row - 1], &self.rows[row], &self.rows[row + 1]];
            let (target, direction) = (own.outer, own.outer.y / own.outer.x);
            if !(self.own[0] <= direction && direction <= self.own[1] && target.x > 0.0) {
                continue;
            }
            let index = self.quadrant.turn([column, self.first_row + row as i64]);
            let facing = own.facings[0];
            if facing == Facing::Hole && !outlook.grid.has_corner(index) {
                outlook.answer(index, f64::NAN, false);
                continue;
            }

            // Bounds on the least target height that is visible.
            let distance = self.backdrop.distance_squared(target).sqrt();
            let floor = target.z - self.backdrop.drop(target);
            let [low, high] = self
                .backdrop
                .horizon
                .bounds([direction; 2])
                .map(|bound| bound * target.x - floor - TOUCH * distance);
            let noise = NOISE * (target.z.abs() + floor.abs());
            let (mut low, mut high, mut crosses_hole) =
                (larger(low - noise, 0.0), larger(high + noise, 0.0), false);
            if low > outlook.target_height && !wants_heights {
                continue;
            }

            // Ground that only rises toward the target cannot hide it, and what only falls has had a crest.
            let is_steady = matches!(facing, Facing::Front | Facing::Back)
                && own.facings[1] == facing
                && before.facings[0] == facing
                && before.inner.y <= direction * before.inner.x
                && after.inner.y >= direction * after.inner.x;
            if !is_steady {
                let last_cells;
                (last_cells, crosses_hole) = outlook.trace(index, 1.0 - 2.0 / target.x);
                (low, high) = (larger(low, last_cells), larger(high, last_cells));
            }
            let is_sure = match wants_heights {
                true => high == 0.0 || low > 0.0 && high - low <= 1.9 * SHARPNESS * distance,
                false => high <= outlook.target_height || low > outlook.target_height,
            };
            match self.backdrop.voids.cover(direction).filter(|_| is_sure) {
                Some(is_void) => outlook.answer(index, high, is_void || crosses_hole),
                None => outlook.settle_by_tracing(index),
            }
        }
    }
}
