//! Everything about a walk that depends only on the signs of the ray's x and y, as tables.

use crate::height_field::index::Index;
use crate::height_field::tree::{BRANCHING, MAX_LEVELS};

/// Where a ray enters (index 0) and leaves (index 1) each child of a node, in cells from the
/// node's corner.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(crate) struct Planes {
    pub y: [[f32; 16]; 2],
    /// The same for every row of children.
    pub x: [[f32; BRANCHING]; 2],
    pub node_side: f32,
}

/// A child's turn is its place in the visiting order.
#[derive(Clone, Copy)]
pub(crate) struct Heading {
    planes: [Planes; MAX_LEVELS],
    /// For the low and the high byte of a mask of lanes.
    turns_of_lanes: [[u16; 256]; 2],
    child_of_turn: [Index; 16],
    /// XOR with this makes a lane of a turn, and a turn of a lane.
    flip: usize,
}

static HEADINGS: [Heading; 4] =
    [Heading::new(0), Heading::new(1), Heading::new(2), Heading::new(3)];

impl Heading {
    /// Bits 0 and 1 of `signs` say that the ray runs west and south.
    #[inline(always)]
    pub fn of(signs: usize) -> &'static Self {
        &HEADINGS[signs % 4]
    }

    const fn new(signs: usize) -> Self {
        let (west, south) = (signs & 1, signs >> 1);
        let mut heading = Self {
            planes: [Planes { y: [[0.0; 16]; 2], x: [[0.0; 4]; 2], node_side: 0.0 }; MAX_LEVELS],
            turns_of_lanes: [[0; 256]; 2],
            child_of_turn: [Index::new(0, 0); 16],
            flip: west * 0b0011 + south * 0b1100,
        };
        let mut lane = 0;
        while lane < 16 {
            let turn = lane ^ heading.flip;
            heading.child_of_turn[turn] = Index::of_lane(lane as u32);
            let mut byte = 0;
            while byte < 256 {
                heading.turns_of_lanes[lane / 8][byte] |= ((byte >> (lane % 8) & 1) << turn) as u16;
                byte += 1;
            }
            let (column, row, mut level) = (lane % BRANCHING, lane / BRANCHING, 0);
            while level < MAX_LEVELS {
                let (planes, side) = (&mut heading.planes[level], (4_u64 << (2 * level)) as f32);
                planes.node_side = side * BRANCHING as f32;
                planes.x[west][column] = column as f32 * side;
                planes.x[1 - west][column] = (column + 1) as f32 * side;
                planes.y[south][lane] = row as f32 * side;
                planes.y[1 - south][lane] = (row + 1) as f32 * side;
                level += 1;
            }
            lane += 1;
        }
        heading
    }

    #[inline(always)]
    pub fn planes(&self, level: usize) -> &Planes {
        &self.planes[level % MAX_LEVELS]
    }

    #[inline(always)]
    pub fn in_visiting_order(&self, lanes: usize) -> u32 {
        let [low, high] = &self.turns_of_lanes;
        u32::from(low[lanes & 0xff] | high[lanes >> 8 & 0xff])
    }

    /// The child with the earliest of `turns`, and its lane.
    #[inline(always)]
    pub fn first(&self, turns: u32) -> (Index, usize) {
        let turn = turns.trailing_zeros() as usize % 16;
        (self.child_of_turn[turn], (turn ^ self.flip) % 16)
    }
}
