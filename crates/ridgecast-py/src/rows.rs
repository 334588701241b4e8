//! NumPy arguments, read in place and broadcast to a batch.

use crate::failure::{Failure, Outcome};
use numpy::{PyReadonlyArrayDyn, PyUntypedArrayMethods};
use pyo3::prelude::*;
use ridgecast::internals::state::restored_pose;
use ridgecast::{Pose, Vec3};
use std::fmt::Display;
use std::ops::Range;

/// The name of an argument, and its C-contiguous array. The last axis holds one element's numbers.
#[derive(FromPyObject)]
pub struct Argument<'py>(String, Floats<'py>);

#[derive(FromPyObject)]
enum Floats<'py> {
    Double(PyReadonlyArrayDyn<'py, f64>),
    Single(PyReadonlyArrayDyn<'py, f32>),
}

#[derive(Clone, Copy)]
enum Numbers<'a> {
    Double(&'a [f64]),
    Single(&'a [f32]),
}

pub struct Rows<'a, const WIDTH: usize> {
    name: &'a str,
    numbers: Numbers<'a>,
    own_shape: &'a [usize],
    batch_shape: &'a [usize],
    /// The step in elements from one index of the batch to the next: 0 for a single element, and 1
    /// for a full array. `None` if the array is broadcast along only some axes.
    stride: Option<usize>,
}

impl Argument<'_> {
    /// Views the array as rows of `WIDTH` numbers, broadcast to `batch`. Python has already checked
    /// that the shapes agree.
    pub fn rows<'a, const WIDTH: usize>(&'a self, batch: &'a [usize]) -> Outcome<Rows<'a, WIDTH>> {
        let (numbers, shape) = match &self.1 {
            Floats::Double(array) => (array.as_slice().map(Numbers::Double), array.shape()),
            Floats::Single(array) => (array.as_slice().map(Numbers::Single), array.shape()),
        };
        let own_shape = shape.strip_suffix(&[WIDTH]);
        let own_shape = own_shape.ok_or_else(|| Failure::wrong_type("another shape"))?;
        let stride = match own_shape.iter().product::<usize>() {
            1 => Some(0),
            count => (count == batch.iter().product::<usize>()).then_some(1),
        };
        let numbers = numbers.map_err(Failure::value)?;
        Ok(Rows { name: &self.0, numbers, own_shape, batch_shape: batch, stride })
    }

    /// A copy of all elements, which must be finite.
    pub fn to_vec<const WIDTH: usize>(&self) -> Outcome<Vec<[f64; WIDTH]>> {
        self.convert(|rows, index| rows.finite(index))
    }

    /// Converts the element at each index.
    pub fn convert<const WIDTH: usize, T>(
        &self,
        convert: impl Fn(&Rows<'_, WIDTH>, usize) -> Outcome<T>,
    ) -> Outcome<Vec<T>> {
        let shape = match &self.1 {
            Floats::Double(array) => array.shape(),
            Floats::Single(array) => array.shape(),
        };
        let batch = &shape[..shape.len().saturating_sub(1)];
        let rows = self.rows(batch)?;
        (0..batch.iter().product()).map(|index| convert(&rows, index)).collect()
    }
}

impl<const WIDTH: usize> Rows<'_, WIDTH> {
    #[inline(always)]
    pub fn get(&self, index: usize) -> [f64; WIDTH] {
        let own = self.stride.map_or_else(|| self.own_index(index), |stride| index * stride);
        match self.numbers {
            Numbers::Double(numbers) => numbers.as_chunks().0[own],
            Numbers::Single(numbers) => numbers.as_chunks::<WIDTH>().0[own].map(f64::from),
        }
    }

    /// The elements of a range. They are read in place if they are contiguous `f64`, and are
    /// otherwise converted into `spare`.
    pub fn run<'a>(
        &'a self,
        range: Range<usize>,
        spare: &'a mut Vec<[f64; WIDTH]>,
    ) -> &'a [[f64; WIDTH]] {
        spare.clear();
        match (self.numbers, self.stride) {
            (Numbers::Double(numbers), Some(1)) => return &numbers.as_chunks().0[range],
            (_, Some(0)) => spare.resize(range.len(), self.get(0)),
            _ => spare.extend(range.map(|index| self.get(index))),
        }
        spare
    }

    pub fn finite(&self, index: usize) -> Outcome<[f64; WIDTH]> {
        match self.get(index) {
            row if row.iter().all(|number| number.is_finite()) => Ok(row),
            row => Err(self.error_at(index, format!("{row:?} is not finite"))),
        }
    }

    /// An error that names the argument, and its element at this index of the batch.
    #[cold]
    pub fn error_at(&self, index: usize, cause: impl Display) -> Failure {
        let mut place: Vec<_> = self.own_axes(index).map(|(at, _)| at.to_string()).collect();
        place.reverse();
        match place.is_empty() {
            true => Failure::value(format!("{}: {cause}", self.name)),
            false => Failure::value(format!("{}[{}]: {cause}", self.name, place.join(", "))),
        }
    }

    /// For each of the array's axes, from the last to the first: the coordinate that an index of
    /// the batch has on it, and its length.
    fn own_axes(&self, mut index: usize) -> impl Iterator<Item = (usize, usize)> {
        let lengths = self.own_shape.iter().rev().zip(self.batch_shape.iter().rev());
        lengths.map(move |(&own, &whole)| {
            let at = index % whole;
            index /= whole;
            (at.min(own - 1), own)
        })
    }

    #[inline(never)]
    fn own_index(&self, index: usize) -> usize {
        let add = |(sum, step), (at, length)| (sum + at * step, step * length);
        self.own_axes(index).fold((0, 1), add).0
    }
}

/// A pose's three axes, and its translation.
pub type PoseRows<'a> = Rows<'a, 12>;

impl PoseRows<'_> {
    pub fn pose(&self, index: usize) -> Outcome<Pose> {
        let [x, y, z, translation] =
            bytemuck::cast::<_, [[f64; 3]; 4]>(self.get(index)).map(Vec3::from);
        restored_pose([x, y, z], translation).map_err(|error| self.error_at(index, error))
    }
}

pub fn row_of_pose(pose: &Pose) -> [f64; 12] {
    let [x, y, z] = pose.axes();
    bytemuck::cast([x, y, z, pose.translation()].map(Vec3::to_array))
}
