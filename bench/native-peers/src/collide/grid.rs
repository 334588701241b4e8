//! The textbook broad phase for boxes of one size: a counting sort into cells as large as the largest.

type Bounds = [[f32; 3]; 2];

#[derive(Default)]
pub struct Grid {
    starts: Vec<u32>,
    sorted: Vec<(Bounds, u32)>,
}

pub fn overlap(one: &Bounds, other: &Bounds) -> bool {
    (0..3).fold(true, |all, axis| {
        all & (one[0][axis] <= other[1][axis]) & (other[0][axis] <= one[1][axis])
    })
}

impl Grid {
    pub fn pairs(&mut self, boxes: &[Bounds], pairs: &mut Vec<[u32; 2]>) {
        let (mut low, mut high, mut side) = ([f32::MAX; 3], [f32::MIN; 3], 0.0f32);
        for ([min, max], axis) in
            boxes.iter().flat_map(|bounds| (0..3).map(move |axis| (bounds, axis)))
        {
            (low[axis], high[axis]) = (low[axis].min(min[axis]), high[axis].max(min[axis]));
            side = side.max(max[axis] - min[axis]);
        }
        // A border of empty cells spares the bounds checks.
        let place = |corner: &[f32; 3], axis: usize| {
            ((corner[axis] - low[axis]) / (side * 1.001)) as usize + 1
        };
        let [columns, rows, layers] = [0, 1, 2].map(|axis| place(&high, axis) + 2);
        let cell =
            |[min, _]: &Bounds| (place(min, 2) * rows + place(min, 1)) * columns + place(min, 0);
        self.starts.clear();
        self.starts.resize(columns * rows * layers + 2, 0);
        boxes.iter().for_each(|bounds| self.starts[cell(bounds) + 2] += 1);
        (1..self.starts.len()).for_each(|at| self.starts[at] += self.starts[at - 1]);
        self.sorted.resize(boxes.len(), Default::default());
        for (bounds, index) in boxes.iter().zip(0..) {
            let start = &mut self.starts[cell(bounds) + 1];
            self.sorted[*start as usize] = (*bounds, index);
            *start += 1;
        }
        let layer = rows * columns;
        for (at, (bounds, index)) in self.sorted.iter().enumerate() {
            let (own, start) = (cell(bounds), |cell: usize| self.starts[cell] as usize);
            let later_rows = [columns, layer - columns, layer, layer + columns];
            let runs = later_rows.map(|step| start(own + step - 1)..start(own + step + 2));
            for run in std::iter::once(at + 1..start(own + 2)).chain(runs) {
                let met = self.sorted[run].iter().filter(|other| overlap(bounds, &other.0));
                met.for_each(|other| pairs.push([*index, other.1]));
            }
        }
    }
}
