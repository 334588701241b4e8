//! A scene's geometries by the numbers that Python knows, and which of them leave with their last
//! instance.

use crate::failure::{Failure, Outcome};
use ridgecast::GeometryId;

#[derive(Clone, Default)]
pub struct Members(Vec<Slot>);

#[derive(Clone, Copy)]
enum Slot {
    Free,
    /// It was added by itself, and stays until it is removed.
    Lasting(GeometryId),
    /// It was added for an `insert`, and has this many instances.
    Transient(GeometryId, usize),
    /// It has left with its last instance.
    Gone,
}

impl Members {
    pub fn add(&mut self, id: GeometryId, is_transient: bool) {
        self.0.resize(self.0.len().max(id.index() + 1), Slot::Free);
        self.0[id.index()] = if is_transient { Slot::Transient(id, 0) } else { Slot::Lasting(id) };
    }

    pub fn id(&self, index: usize) -> Outcome<GeometryId> {
        match self.0.get(index) {
            Some(&(Slot::Lasting(id) | Slot::Transient(id, _))) => Ok(id),
            _ => Err(Failure::value(format!("geometry is {index}, which the scene lacks"))),
        }
    }

    pub fn is_gone(&self, index: usize) -> bool {
        matches!(self.0.get(index), Some(Slot::Gone))
    }

    pub fn free(&mut self, index: usize) {
        self.0[index] = Slot::Free;
    }

    pub fn add_instance(&mut self, id: GeometryId) {
        if let Slot::Transient(_, instances) = &mut self.0[id.index()] {
            *instances += 1;
        }
    }

    /// Returns whether the geometry must now be removed from the scene.
    pub fn remove_instance(&mut self, id: GeometryId) -> bool {
        let slot = &mut self.0[id.index()];
        match slot {
            Slot::Transient(_, 1) => *slot = Slot::Gone,
            Slot::Transient(_, instances) => *instances -= 1,
            _ => {}
        }
        matches!(slot, Slot::Gone)
    }

    pub fn transient(&self) -> Vec<usize> {
        (0..self.0.len()).filter(|&index| matches!(self.0[index], Slot::Transient(..))).collect()
    }
}
