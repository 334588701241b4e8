//! Terraced ground: a height field in which each cell may be raised by its own step, so that upright
//! risers stand between cells.

use std::ops::Range;

/// Rows run from south to north. The top of a cell is two triangles, as on any ground, and each of
/// its corners stands at that sample plus the cell's step.
pub(super) struct Terraces {
    /// Cells east and north.
    pub size: [usize; 2],
    /// The cells west and south of the origin.
    pub border: usize,
    /// The coordinates of the grid's lines. They are rounded to `f32`, as a mesh would round them.
    pub lines: [Vec<f64>; 2],
    cells_per_metre: f64,
    pub samples: Vec<f32>,
    pub steps: Vec<f32>,
}

/// A rectangle of cells that share one step, so that its top is unbroken.
#[derive(Clone)]
pub(super) struct Terrace {
    pub cells: [Range<usize>; 2],
    pub step: f32,
    pub is_level: bool,
}

impl Terrace {
    pub fn corners(&self) -> [[usize; 2]; 4] {
        let [x, y] = &self.cells;
        [[x.start, y.start], [x.end, y.start], [x.end, y.end], [x.start, y.end]]
    }
}

impl Terraces {
    /// Level ground, with the point (0, 0) `border` cells in from its south-west corner.
    pub fn level(size: [usize; 2], border: usize, cell_size: f64) -> Self {
        let line = |index: usize| f64::from(((index as f64 - border as f64) * cell_size) as f32);
        Self {
            size,
            border,
            lines: size.map(|cells| (0..=cells).map(line).collect()),
            cells_per_metre: 1.0 / cell_size,
            samples: vec![0.0; (size[0] + 1) * (size[1] + 1)],
            steps: vec![0.0; size[0] * size[1]],
        }
    }

    /// Fills in a square of `side` cells.
    pub fn paste(&mut self, [x, y]: [usize; 2], side: usize, samples: &[f32], steps: &[f32]) {
        for (row, samples) in samples.chunks(side + 1).enumerate() {
            self.samples[(y + row) * (self.size[0] + 1) + x..][..=side].copy_from_slice(samples);
        }
        for (row, steps) in steps.chunks(side).enumerate() {
            self.steps[(y + row) * self.size[0] + x..][..side].copy_from_slice(steps);
        }
    }

    #[inline(always)]
    pub fn sample(&self, [x, y]: [usize; 2]) -> f32 {
        self.samples[y * (self.size[0] + 1) + x]
    }

    /// `None` off the ground, which an index that has wrapped below zero is too.
    #[inline(always)]
    pub fn step(&self, [x, y]: [usize; 2]) -> Option<f32> {
        (x < self.size[0] && y < self.size[1]).then(|| self.steps[y * self.size[0] + x])
    }

    /// The heights of a cell's south-west, south-east, north-east and north-west corners.
    #[inline(always)]
    pub fn top(&self, [x, y]: [usize; 2]) -> [f32; 4] {
        let (step, stride) = (self.steps[y * self.size[0] + x], self.size[0] + 1);
        let samples = &self.samples[y * stride + x..][..stride + 2];
        [samples[0] + step, samples[1] + step, samples[stride + 1] + step, samples[stride] + step]
    }

    /// The cell along an axis that holds a coordinate, how far across it that lies, and whether it is
    /// on the line that the cell shares with the one before.
    #[inline(always)]
    fn locate(&self, axis: usize, at: f64) -> Option<(usize, f64, bool)> {
        let (lines, last) = (&self.lines[axis], self.size[axis] - 1);
        let mut cell = (((at - lines[0]) * self.cells_per_metre) as u32 as usize).min(last);
        // The lines are rounded, so the guess can be a cell off.
        while !(lines[cell] <= at && at < lines[cell + 1]) {
            if at < lines[cell] && cell > 0 {
                cell -= 1;
            } else if at >= lines[cell + 1] && cell < last {
                cell += 1;
            } else {
                return (at == lines[last + 1]).then_some((last, 1.0, false));
            }
        }
        let offset = at - lines[cell];
        Some((cell, offset / (lines[cell + 1] - lines[cell]), offset == 0.0 && cell > 0))
    }

    /// The height of the top. On a riser, it is that of the higher side.
    #[inline(always)]
    pub fn height_at(&self, [x, y]: [f64; 2]) -> Option<f64> {
        let ((column, east, is_on_column), (row, north, is_on_row)) =
            (self.locate(0, x)?, self.locate(1, y)?);
        let mut height = self.height_in([column, row], [east, north]);
        if is_on_column | is_on_row {
            let (column, east) = if is_on_column {
                ([column, column - 1], [east, 1.0])
            } else {
                ([column; 2], [east; 2])
            };
            let (row, north) =
                if is_on_row { ([row, row - 1], [north, 1.0]) } else { ([row; 2], [north; 2]) };
            for (x, y) in [(0, 1), (1, 0), (1, 1)] {
                height = height.max(self.height_in([column[x], row[y]], [east[x], north[y]]));
            }
        }
        Some(height)
    }

    #[inline(always)]
    fn height_in(&self, cell: [usize; 2], [east, north]: [f64; 2]) -> f64 {
        let [start, south_east, end, north_west] = self.top(cell);
        let (middle, more, less) =
            if east >= north { (south_east, east, north) } else { (north_west, north, east) };
        let (start, middle, end) = (f64::from(start), f64::from(middle), f64::from(end));
        start + more * (middle - start) + less * (end - middle)
    }

    /// Covers a rectangle of cells with few terraces, by greedy meshing: each grows east as far as
    /// the step stays the same, and then north.
    pub fn split(&self, [columns, rows]: [Range<usize>; 2], terraces: &mut Vec<Terrace>) {
        // For each column, the first row that no terrace covers yet.
        let mut free = vec![rows.start; columns.len()];
        for (x, y) in rows.clone().flat_map(|y| columns.clone().map(move |x| (x, y))) {
            let Some(step) = self.step([x, y]).filter(|_| free[x - columns.start] <= y) else {
                continue;
            };
            let joins = |x: usize, row: usize| {
                free[x - columns.start] <= y && self.step([x, row]) == Some(step)
            };
            let east = (x..columns.end).find(|&x| !joins(x, y)).unwrap_or(columns.end);
            let north =
                (y..rows.end).find(|&row| !(x..east).all(|x| joins(x, row))).unwrap_or(rows.end);
            free[x - columns.start..east - columns.start].fill(north);
            let first = self.sample([x, y]);
            let is_level =
                (y..=north).all(|row| (x..=east).all(|x| self.sample([x, row]) == first));
            terraces.push(Terrace { cells: [x..east, y..north], step, is_level });
        }
    }
}
