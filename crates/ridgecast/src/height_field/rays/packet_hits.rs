//! The nearest hit of each ray in a packet, found by the facet test on eight rays at once.

use super::triangle_cull::LeafCells;
use crate::height_field::facet::Facets;
use crate::height_field::grid::Grid;
use crate::height_field::index::Index;
use crate::height_field::tree::BRANCHING;
use crate::query::Part;
use crate::query::batch::Answers;
use crate::simd::bundle::{BUNDLE_SIZE, Bundle, PACKET_SIZE};
use crate::simd::lanes::{permuted_widely, set_bits};
use fearless_simd::{Simd, f32x16, f64x8, i32x16, mask64x8, prelude::*, u32x16};

/// One facet for each ray of a bundle.
#[derive(Clone, Copy)]
struct Choice<S: Simd> {
    /// Its cell's lattice index, and its cell's four heights.
    numbers: [f64x8<S>; 6],
    north_west: u32,
}

impl<S: Simd> Choice<S> {
    #[inline(always)]
    fn facets(&self, grid: &Grid) -> Facets<f64x8<S>> {
        let [x, y, corners @ ..] = self.numbers;
        Facets::new(
            &grid.lattice,
            [x, y],
            corners,
            mask64x8::from_bitmask(x.simd, self.north_west.into()),
        )
    }
}

pub(crate) struct PacketHits<'a, S: Simd> {
    grid: &'a Grid,
    bundles: &'a [Bundle<S>; 2],
    /// The ray parameters, or infinity.
    nearest: [f64x8<S>; 2],
    /// The facets that were hit, if whole hits are wanted.
    facets: Option<[Choice<S>; 2]>,
    /// The rays that need exact arithmetic. They leave the packet.
    pub doubtful: u32,
}

impl<'a, S: Simd> PacketHits<'a, S> {
    #[inline(always)]
    pub fn new(
        simd: S,
        grid: &'a Grid,
        bundles: &'a [Bundle<S>; 2],
        answers: &Answers<'_>,
    ) -> Self {
        let none = Choice { numbers: [f64x8::splat(simd, 0.0); 6], north_west: 0 };
        let facets = if let Answers::Nearest(_) = answers { Some([none; 2]) } else { None };
        Self { grid, bundles, nearest: [f64x8::splat(simd, f64::INFINITY); 2], facets, doubtful: 0 }
    }

    /// Tests each ray against its candidates in a leaf, and gives the rays that are finished. Leaves come
    /// front to back, so those are all that hit.
    #[inline(always)]
    pub fn offer(&mut self, leaf: Index, cells: &LeafCells<S>, mut candidates: u32x16<S>) -> u32 {
        let (simd, mut finished) = (candidates.simd, 0);
        while let asked @ 1.. = (!candidates.simd_eq(0)).to_bitmask() as u32 {
            let others = candidates & (candidates - 1);
            let choices = self.choose(leaf, cells, candidates ^ others);
            candidates = others;
            for (half, choice) in choices.iter().enumerate() {
                let asked = asked >> (half * BUNDLE_SIZE) & 0xff;
                if asked == 0 {
                    continue;
                }
                let found = choice.facets(self.grid).filter(&self.bundles[half]);
                let nearer =
                    asked & found.hits & found.t.simd_lt(self.nearest[half]).to_bitmask() as u32;
                let (is_nearer, doubtful) = (
                    mask64x8::from_bitmask(simd, nearer.into()),
                    asked & !(found.hits | found.misses),
                );
                self.nearest[half] = is_nearer.select(found.t, self.nearest[half]);
                if let Some(facets) = &mut self.facets {
                    let Choice { numbers, north_west } = &mut facets[half];
                    for (kept, &new) in numbers.iter_mut().zip(&choice.numbers) {
                        *kept = is_nearer.select(new, *kept);
                    }
                    *north_west = *north_west & !nearer | choice.north_west & nearer;
                }
                self.doubtful |= doubtful << (half * BUNDLE_SIZE);
                finished |= (nearer | doubtful) << (half * BUNDLE_SIZE);
            }
        }
        finished
    }

    /// The facets that one bit in each lane stands for.
    #[inline(always)]
    fn choose(&self, leaf: Index, cells: &LeafCells<S>, bits: u32x16<S>) -> [Choice<S>; 2] {
        let simd = bits.simd;
        // As a float, a power of two has its bit's place in the exponent.
        let floats: f32x16<S> = bits.bitcast::<i32x16<S>>().to_float();
        let lanes = ((floats.bitcast::<u32x16<S>>() >> 23) - 127) & 15;
        let north_west = bits.simd_ge(1 << 16).to_bitmask() as u32;

        let [a, b, c, d] = cells.whole().corners;
        let rows: [f32x16<S>; 6] = [
            (lanes & 3).bitcast::<i32x16<S>>().to_float(),
            (lanes >> 2).bitcast::<i32x16<S>>().to_float(),
            permuted_widely(a, lanes),
            permuted_widely(b, lanes),
            permuted_widely(c, lanes),
            permuted_widely(d, lanes),
        ];
        let [mut first, mut second] = [[f64x8::splat(simd, 0.0); 6]; 2];
        for (row, numbers) in rows.into_iter().enumerate() {
            (first[row], second[row]) = simd.widen_f32x16(numbers);
        }
        for (axis, leaves) in [leaf.x(), leaf.y()].into_iter().enumerate() {
            let corner = (self.grid.region.origin()[axis] + (leaves * BRANCHING) as i64) as f64;
            (first[axis], second[axis]) = (first[axis] + corner, second[axis] + corner);
        }
        [
            Choice { numbers: first, north_west: north_west & 0xff },
            Choice { numbers: second, north_west: north_west >> BUNDLE_SIZE },
        ]
    }

    /// Writes an answer for every ray. The caller must trace the doubtful ones again.
    #[inline(always)]
    pub fn write(&self, answers: &mut Answers<'_>) {
        let ([first, second], simd) = (self.nearest, self.nearest[0].simd);
        let with_hits = first.simd_lt(f64::INFINITY).to_bitmask()
            | second.simd_lt(f64::INFINITY).to_bitmask() << BUNDLE_SIZE;
        match answers {
            Answers::Distances(distances) => {
                let all = simd.narrow_f64x8(
                    first * self.bundles[0].step_length,
                    second * self.bundles[1].step_length,
                );
                match distances.as_mut_array::<PACKET_SIZE>() {
                    Some(whole) => *whole = all.to_array(),
                    None => distances.copy_from_slice(&all.to_array()[..distances.len()]),
                }
            }
            Answers::Any(blocked) => blocked
                .iter_mut()
                .enumerate()
                .for_each(|(ray, any)| *any = with_hits >> ray & 1 == 1),
            Answers::Nearest(hits) => {
                set_bits::<PACKET_SIZE>(!with_hits & ((1 << hits.len()) - 1))
                    .for_each(|ray| hits[ray] = None);
                for (half, choice) in self.facets.iter().flatten().enumerate() {
                    let lanes = with_hits >> (half * BUNDLE_SIZE) & 0xff;
                    if lanes == 0 {
                        continue;
                    }
                    let found =
                        choice.facets(self.grid).hits(&self.bundles[half], self.nearest[half]);
                    let cells = [
                        simd.cvt_i64_f64x8(choice.numbers[0]),
                        simd.cvt_i64_f64x8(choice.numbers[1]),
                    ];
                    for lane in set_bits::<BUNDLE_SIZE>(lanes) {
                        let part = Part::ground(
                            [cells[0][lane], cells[1][lane]],
                            choice.north_west >> lane & 1 == 1,
                        );
                        hits[half * BUNDLE_SIZE + lane] =
                            Some(found.get(part, |numbers| numbers[lane]));
                    }
                }
            }
        }
    }
}
