//! Results as a struct of arrays: a dictionary of NumPy arrays, which threads fill in place.

use crate::failure::{Failure, Outcome};
use crate::threads::{Interrupt, run, run_here};
use numpy::PyReadwriteArray1;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use rayon::prelude::*;
use std::ops::Range;

pub type Table<'py> = Bound<'py, PyDict>;

/// The value of one column in one row.
pub trait Entry: bytemuck::NoUninit {
    const DTYPE: &str;

    fn shape() -> Vec<usize> {
        Vec::new()
    }
}

macro_rules! entries {
    ($($kind:ty => $dtype:literal),*) => {$(
        impl Entry for $kind {
            const DTYPE: &str = $dtype;
        }
    )*};
}
entries!(bool => "?", i8 => "i1", i32 => "i4", i64 => "i8", u64 => "u8", f32 => "f4", f64 => "f8");

impl<T: Entry + bytemuck::Pod, const LENGTH: usize> Entry for [T; LENGTH]
where
    Self: bytemuck::Pod,
{
    const DTYPE: &str = T::DTYPE;

    fn shape() -> Vec<usize> {
        [vec![LENGTH], T::shape()].concat()
    }
}

pub struct Column {
    pub name: &'static str,
    pub dtype: &'static str,
    pub shape: Vec<usize>,
    pub bytes: usize,
}

pub trait Record: Copy + Send + Sync {
    fn columns() -> Vec<Column>;

    /// Writes each answer's row into the columns. A column with no bytes is skipped.
    fn scatter<T>(answers: &[T], row_of: impl Fn(&T) -> Self, columns: &mut [&mut [u8]]);
}

/// Declares a struct whose fields become the columns of a table.
macro_rules! record {
    ($name:ident { $($field:ident: $kind:ty),* $(,)? }) => {
        #[derive(Clone, Copy)]
        pub struct $name {
            $(pub $field: $kind),*
        }

        impl $crate::table::Record for $name {
            fn columns() -> Vec<$crate::table::Column> {
                vec![$($crate::table::Column {
                    name: stringify!($field),
                    dtype: <$kind as $crate::table::Entry>::DTYPE,
                    shape: <$kind as $crate::table::Entry>::shape(),
                    bytes: size_of::<$kind>(),
                }),*]
            }

            // `row_of` is inlined into each column's loop, where only that column's value is
            // computed.
            fn scatter<T>(answers: &[T], row_of: impl Fn(&T) -> Self, columns: &mut [&mut [u8]]) {
                let mut columns = columns.iter_mut();
                $(if let Some(column) = columns.next() {
                    for (entry, answer) in column.chunks_exact_mut(size_of::<$kind>()).zip(answers) {
                        entry.copy_from_slice(bytemuck::bytes_of(&row_of(answer).$field));
                    }
                })*
            }
        }
    };
}
pub(crate) use record;

/// How a batch is divided among threads.
#[derive(Clone, Copy)]
pub struct Plan<'a> {
    /// Few enough that Ctrl-C, which is checked between tasks, takes effect at once.
    pub rows_per_task: usize,
    /// Whether a batch of just one task may run on the calling thread.
    pub is_brief: bool,
    /// Columns that are left out, because they would hold nothing for this geometry.
    pub skipped: &'a [&'a str],
}

impl Plan<'_> {
    pub const fn of(rows_per_task: usize) -> Self {
        Self { rows_per_task, is_brief: false, skipped: &[] }
    }
}

/// A table with one row for each element of the batch. `fill` appends the rows of a range to an
/// empty list, and its `Scratch` is reused from task to task.
pub fn tabulate<'py, Scratch: Default, R: Record>(
    py: Python<'py>,
    shape: &[usize],
    plan: Plan<'_>,
    fill: impl Fn(Range<usize>, &mut Scratch, &mut Vec<R>) -> Outcome<()> + Sync,
) -> Outcome<Table<'py>> {
    let replace = |range, scratch: &mut _, rows: &mut Vec<R>| {
        rows.clear();
        fill(range, scratch, rows)
    };
    tabulate_as(py, shape, plan, replace, |&row| row)
}

/// Like [`tabulate`], but `fill` replaces the list with answers of any type. `row_of` converts them
/// as they are written to the columns, which saves a copy.
pub fn tabulate_as<'py, Scratch: Default, T, R: Record>(
    py: Python<'py>,
    shape: &[usize],
    plan: Plan<'_>,
    fill: impl Fn(Range<usize>, &mut Scratch, &mut Vec<T>) -> Outcome<()> + Sync,
    row_of: impl Fn(&T) -> R + Copy + Sync,
) -> Outcome<Table<'py>> {
    let (table, mut arrays) = allocate::<R>(py, shape, plan.skipped)?;
    let (count, per_task) = (shape.iter().product::<usize>(), plan.rows_per_task);
    let mut tasks: Vec<_> = (0..count.div_ceil(per_task)).map(|_| Vec::new()).collect();
    for (bytes, column) in bytes_of(&mut arrays)?.into_iter().zip(R::columns()) {
        let mut shares = bytes.chunks_mut(per_task * column.bytes);
        tasks.iter_mut().for_each(|task| task.push(shares.next().unwrap_or_default()));
    }
    let work = |state: &mut (Scratch, Vec<T>), task: usize, columns: &mut [&mut [u8]]| {
        let (scratch, answers) = state;
        fill(task * per_task..count.min((task + 1) * per_task), scratch, answers)?;
        R::scatter(answers, row_of, columns);
        Ok(())
    };
    match &mut tasks[..] {
        [only] if plan.is_brief => run_here(py, |_| work(&mut Default::default(), 0, only))?,
        tasks => run(py, |interrupt| {
            let results = tasks.par_iter_mut().enumerate().panic_fuse().map_init(
                Default::default,
                |state, (task, columns)| {
                    interrupt.check();
                    work(state, task, columns)
                },
            );
            results.find_first(Result::is_err).unwrap_or(Ok(()))
        })?,
    }
    Ok(table)
}

/// One row for each element of the batch.
pub fn tabulate_each<'py, R: Record>(
    py: Python<'py>,
    shape: &[usize],
    plan: Plan<'_>,
    answer: impl Fn(usize) -> Outcome<R> + Sync,
) -> Outcome<Table<'py>> {
    tabulate(py, shape, plan, |range, (), rows| {
        range.into_iter().try_for_each(|index| answer(index).map(|row| rows.push(row)))
    })
}

/// Any number of rows for each of `count` elements, in their order.
pub fn gather<'py, Scratch: Default, R: Record>(
    py: Python<'py>,
    count: usize,
    answer: impl Fn(usize, &mut Scratch, &mut Vec<R>) -> Outcome<()> + Sync,
) -> Outcome<Table<'py>> {
    const PER_TASK: usize = 64;
    let task = |interrupt: &Interrupt, task: usize| {
        let (mut scratch, mut rows) = (Scratch::default(), Vec::new());
        for index in task * PER_TASK..count.min((task + 1) * PER_TASK) {
            interrupt.check();
            answer(index, &mut scratch, &mut rows)?;
        }
        Ok(rows)
    };
    let rows = run(py, |interrupt| {
        let tasks = (0..count.div_ceil(PER_TASK))
            .into_par_iter()
            .panic_fuse()
            .map(|number| task(interrupt, number));
        let lists = tasks.collect::<Vec<_>>().into_iter().collect::<Outcome<Vec<_>>>()?;
        Ok(lists.into_iter().flatten().collect::<Vec<_>>())
    })?;
    table_of(py, &rows)
}

pub fn table_of<'py, R: Record>(py: Python<'py>, rows: &[R]) -> Outcome<Table<'py>> {
    let (table, mut arrays) = allocate::<R>(py, &[rows.len()], &[])?;
    R::scatter(rows, |&row| row, &mut bytes_of(&mut arrays)?);
    Ok(table)
}

type Bytes<'py> = Option<PyReadwriteArray1<'py, u8>>;

/// Has NumPy allocate the columns, so that running out of memory raises `MemoryError`.
fn allocate<'py, R: Record>(
    py: Python<'py>,
    shape: &[usize],
    skipped: &[&str],
) -> PyResult<(Table<'py>, Vec<Bytes<'py>>)> {
    let (table, empty) = (PyDict::new(py), py.import(intern!(py, "numpy"))?.getattr("empty")?);
    let array_of = |column: Column| {
        if skipped.contains(&column.name) {
            return Ok(None);
        }
        let array = empty.call1(([shape, &column.shape].concat(), column.dtype))?;
        table.set_item(column.name, &array)?;
        let flat = array.call_method0(intern!(py, "ravel"))?;
        Ok(Some(flat.call_method1(intern!(py, "view"), (intern!(py, "u1"),))?.extract()?))
    };
    let arrays = R::columns().into_iter().map(array_of).collect::<PyResult<_>>()?;
    Ok((table, arrays))
}

fn bytes_of<'a>(arrays: &'a mut [Bytes<'_>]) -> Outcome<Vec<&'a mut [u8]>> {
    let slices = arrays.iter_mut().map(|array| match array {
        Some(array) => array.as_slice_mut().map_err(Failure::value),
        None => Ok(Default::default()),
    });
    slices.collect()
}
