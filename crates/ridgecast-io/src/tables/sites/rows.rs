//! Reads the sites of a row.

use super::headings::{End, Headings};
use super::placing::{Placer, Written};
use super::raw::{RawTable, Row};
use crate::error::quoted;
use crate::observer::Observer;
use crate::text::frequency::split_frequency;
use crate::text::numbers::DecimalMark;

pub(super) struct RowReader<'a> {
    header: &'a [String],
    headings: &'a Headings,
    mark: DecimalMark,
    pub placer: Placer,
}

impl<'a> RowReader<'a> {
    pub fn new(table: &'a RawTable, headings: &'a Headings, placer: Placer) -> Self {
        let cells = table.rows.iter().flat_map(|row| headings.numeric().map(|at| row.cell(at)));
        let numbers = cells.map(|cell| split_frequency(cell).map_or(cell, |(number, _)| number));
        Self {
            header: &table.header,
            headings,
            mark: DecimalMark::infer(numbers, table.usual_mark),
            placer,
        }
    }

    /// One for each end. The first has the row's limits and its frequency.
    pub fn sites(&mut self, row: &Row) -> Result<Vec<Observer>, String> {
        row.cells.as_ref()?;
        let mut sites = Vec::new();
        for (number, end) in self.headings.ends.iter().enumerate() {
            let position = match row.positions.get(number) {
                Some(&position) => self.placer.of_geometry(position)?,
                None => self.position(row, end)?,
            };
            let height = self.number(row, end.height.map(|(at, _)| at))?;
            sites.push(Observer::new(
                position,
                height.zip(end.height).map(|(height, (_, unit))| height * unit),
            ));
        }
        let [radius, start, end, lower, upper] =
            self.headings.limits.map(|at| self.number(row, at));
        let pair = |first: Option<f64>, second: Option<f64>, [least, most]: [f64; 2]| {
            first.or(second).map(|_| [first.unwrap_or(least), second.unwrap_or(most)])
        };
        let first = &mut sites[0];
        (first.radius, first.frequency) = (radius?, self.frequency(row)?);
        (first.sector, first.vertical_limits) =
            (pair(start?, end?, [0.0, 360.0]), pair(lower?, upper?, [-90.0, 90.0]));
        Ok(sites)
    }

    fn position(&mut self, row: &Row, End { plane, angles, .. }: &End) -> Result<[f64; 2], String> {
        let is_filled = |columns: &[usize; 2]| columns.iter().any(|&at| !row.cell(at).is_empty());
        let angles_first = angles.filter(|columns| is_filled(columns) || plane.is_none());
        let [plane, angles] =
            [plane.filter(|columns| is_filled(columns) || angles_first.is_none()), angles_first]
                .map(|columns| {
                    columns.map(|columns| {
                        Written::parse(
                            columns.map(|at| row.cell(at)),
                            columns.map(|at| self.name(at)),
                            self.mark,
                        )
                    })
                });
        self.placer.of_cells(plane.transpose()?, angles.transpose()?)
    }

    /// What a message calls a column.
    fn name(&self, at: usize) -> &'a str {
        self.header[at].lines().next().unwrap_or("")
    }

    fn number(&self, row: &Row, column: Option<usize>) -> Result<Option<f64>, String> {
        let parse = |at: usize| {
            self.mark.parse(row.cell(at)).map_err(|problem| format!("{} {problem}", self.name(at)))
        };
        column.filter(|&at| !row.cell(at).is_empty()).map(parse).transpose()
    }

    fn frequency(&self, row: &Row) -> Result<Option<f64>, String> {
        let Some((at, unit)) = self.headings.frequency.filter(|&(at, _)| !row.cell(at).is_empty())
        else {
            return Ok(None);
        };
        let (cell, name) = (row.cell(at), self.name(at));
        let (number, hertz) = split_frequency(cell).or(unit.map(|hertz| (cell, hertz))).ok_or_else(|| {
            format!("{name} is {}, which has no unit; write it as in 900MHz, or head the column frequency_MHz", quoted(cell))
        })?;
        let number: f64 = self.mark.parse(number).map_err(|problem| format!("{name} {problem}"))?;
        Ok(Some(number * hertz))
    }
}
