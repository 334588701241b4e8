//! Boxes that drift through a cube and bounce off its walls.

use crate::collision_peers::Bounds;
use testkit::Random;

#[derive(Clone)]
pub struct Swarm {
    pub boxes: Vec<Bounds>,
    /// The first so many move.
    pub moving: usize,
    velocities: Vec<[f32; 3]>,
    side: f32,
    /// The seed of the next frame's velocities, if they are drawn anew for each.
    jitter: Option<u64>,
}

impl Swarm {
    /// 100,000 boxes fill a cube of side 64, and other counts have the same density.
    pub fn new(
        count: usize,
        moving: usize,
        mut edges: impl FnMut(&mut Random) -> [f64; 3],
    ) -> Self {
        let (side, mut random) = (64.0 * (count as f64 / 1e5).cbrt(), Random::new(7));
        let any_box = |_| {
            let (centre, edges) = ([(); 3].map(|()| random.real(0.0..side)), edges(&mut random));
            [-0.5, 0.5].map(|end| [0, 1, 2].map(|axis| (centre[axis] + end * edges[axis]) as f32))
        };
        let boxes = (0..count).map(any_box).collect();
        let velocities = (0..moving).map(|_| any_velocity(&mut random)).collect();
        Self { boxes, moving, velocities, side: side as f32, jitter: None }
    }

    pub fn of_even_sizes(count: usize, moving: usize) -> Self {
        Self::new(count, moving, |random| [(); 3].map(|()| random.real(0.5..1.5)))
    }

    /// Edges from 0.1 to 30, with as much area in each octave of sizes.
    pub fn of_mixed_sizes(count: usize) -> Self {
        Self::new(count, count, |random| {
            let size = (0.2 / random.real(1e-4..1.0).sqrt()).min(20.0);
            [(); 3].map(|()| size * random.real(0.5..1.5))
        })
    }

    pub fn jittering(self) -> Self {
        Self { jitter: Some(0), ..self }
    }

    pub fn advance(&mut self) {
        if let Some(seed) = &mut self.jitter {
            let mut random = Random::new(*seed);
            self.velocities.fill_with(|| any_velocity(&mut random));
            *seed += 1;
        }
        for ([min, max], velocity) in self.boxes.iter_mut().zip(&mut self.velocities) {
            for axis in 0..3 {
                let centre = (min[axis] + max[axis]) / 2.0;
                if centre < 0.0 || centre > self.side {
                    velocity[axis] = velocity[axis].copysign(self.side / 2.0 - centre);
                }
                (min[axis], max[axis]) = (min[axis] + velocity[axis], max[axis] + velocity[axis]);
            }
        }
    }
}

fn any_velocity(random: &mut Random) -> [f32; 3] {
    [(); 3].map(|()| random.real(-0.05..0.05) as f32)
}
