//! The caller's arrays, in the host's memory or in the device's.
//!
//! A batch is some rows of equally many items, and an item is a few numbers without gaps: a pose, a point or a range.

use super::job::{Rows, words_of};

/// The numbers are those of `kernels/job.wgsl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Element {
    F32 = 1,
    F64,
    I32,
    I64,
    Bool,
}

/// The numbers of one pose, numbered as in `kernels/pose.wgsl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PoseForm {
    /// A position.
    Position,
    /// A position, and a quaternion (x, y, z, w).
    ScalarLast,
    /// A position, and a quaternion (w, x, y, z).
    ScalarFirst,
    /// A 4 × 4 matrix, row after row.
    Matrix,
    /// Three axes, and a position.
    Axes,
}

/// An array in CUDA memory.
#[derive(Clone, Copy, Debug)]
pub struct DeviceAddress {
    pub(super) address: u64,
    strides: [u32; 2],
}

impl DeviceAddress {
    /// `strides` are the bytes from one row to the next, and from one item of a row to the next.
    ///
    /// # Safety
    /// Every item of the batch that this is used for must lie in memory that the caller owns, aligned for its
    /// elements, until the stream has run the launch. Kernels write through it if it is an output.
    #[allow(unsafe_code)]
    pub unsafe fn new(address: u64, strides: [u32; 2]) -> Self {
        Self { address, strides }
    }

    pub(super) fn rows_from(self, first_row: usize, kind: [u32; 4]) -> Rows {
        let address = self.address + first_row as u64 * u64::from(self.strides[0]);
        Rows { address: words_of(address), strides: self.strides, kind }
    }
}

/// An array that a kernel reads.
#[derive(Clone, Copy)]
pub enum Input<'a> {
    /// All items, without gaps.
    Host(&'a [u8], Element),
    /// It is read where it is.
    Device(DeviceAddress, Element),
}

/// An array of poses.
#[derive(Clone, Copy)]
pub struct Poses<'a>(pub Input<'a>, pub PoseForm);

/// An array that a kernel writes.
pub enum Output<'a> {
    /// All items, without gaps.
    Host(&'a mut [u8]),
    /// It is written where it is.
    Device(DeviceAddress),
}

/// Ranges, points, normals, incidences, instances and labels. The last two are `i32`, and the others `f32`.
pub type Outputs<'a> = [Option<Output<'a>>; 6];

pub(super) const OUTPUT_NAMES: [&str; 6] =
    ["range", "point", "normal", "incidence", "instance", "label"];

/// The bytes of an item of each output.
pub(super) const OUTPUT_BYTES: [usize; 6] = [4, 12, 12, 4, 4, 4];

/// What a step and a batch of rays have in common.
pub struct Launch<'a> {
    /// Those of the moving instances, with the rows and the items in each row that they come in.
    pub instance_poses: Option<(Poses<'a>, [usize; 2])>,
    /// Those that are wanted.
    pub outputs: Outputs<'a>,
    /// A CUDA stream. 0 is the default one.
    pub stream: usize,
}

/// An input as a kernel takes it.
#[derive(Clone, Copy)]
pub(super) struct Argument<'a> {
    pub name: &'static str,
    pub input: Input<'a>,
    form: PoseForm,
    numbers: usize,
}

impl<'a> Argument<'a> {
    /// Each item has this many numbers.
    pub fn new(name: &'static str, input: Input<'a>, numbers: usize) -> Self {
        Self { name, input, form: PoseForm::Position, numbers }
    }

    pub fn of_poses(name: &'static str, Poses(input, form): Poses<'a>) -> Self {
        Self { name, input, form, numbers: [3, 7, 7, 16, 12][form as usize] }
    }

    fn element(&self) -> Element {
        let (Input::Host(_, element) | Input::Device(_, element)) = self.input;
        element
    }

    pub fn item_bytes(&self) -> usize {
        self.numbers
            * match self.element() {
                Element::Bool => 1,
                Element::F32 | Element::I32 => 4,
                Element::F64 | Element::I64 => 8,
            }
    }

    pub fn kind(&self) -> [u32; 4] {
        [self.element() as u32, self.form as u32, 0, 0]
    }
}
