//! Tables of numbers in named columns, with any common separator.

use super::decode;
use super::numbers::DecimalMark;
use crate::error::{Fault, FileError, quoted};
use std::io::Read;
use std::path::Path;

/// A space stands for any run of spaces.
const SEPARATORS: [u8; 5] = [b';', b'\t', b',', b'|', b' '];
/// Titles and notes above the header may take this many lines.
const MOST_TITLE_LINES: usize = 100;

/// A column's name first, then other names for it; all in lower case, letters and digits only.
pub(crate) type Names = &'static [&'static str];

/// Calls `take` with each row's numbers, and returns the warnings. The first `required` columns must be
/// there and filled; another that is absent or empty is `None`. Without a header the columns come in their
/// order, the optional ones only if that `is_evident`.
pub(crate) fn read_table<const N: usize>(
    mut reader: impl Read,
    name: &Path,
    columns: [Names; N],
    required: usize,
    is_evident: bool,
    take: impl FnMut([Option<f64>; N]) -> Result<(), String>,
) -> Result<Vec<String>, FileError> {
    let read = || {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes)?;
        let text = decode(bytes)?;
        let table = Table::open(&text, columns, required, if is_evident { N } else { required })?;
        table.for_each_row(take)?;
        Ok(table
            .ignored_columns()
            .map(|name| format!("the column {} is not used", quoted(name)))
            .collect())
    };
    read().map_err(|fault: Fault| fault.in_file(name))
}

struct Table<'a, const N: usize> {
    text: &'a str,
    columns: [Names; N],
    required: usize,
    layout: Layout<N>,
}

struct Layout<const N: usize> {
    separator: u8,
    /// The byte at which the rows begin.
    start: usize,
    /// The cell that holds each column.
    positions: [Option<usize>; N],
    /// Empty if the table has no header.
    header: Vec<String>,
}

impl<'a, const N: usize> Table<'a, N> {
    /// Finds the header below any titles. A table without one has at most `most_unnamed` columns.
    fn open(
        text: &'a str,
        columns: [Names; N],
        required: usize,
        most_unnamed: usize,
    ) -> Result<Self, Fault> {
        let expected =
            columns[..required].iter().map(|names| names[0]).collect::<Vec<_>>().join(",");
        let mut doubtful = None;
        let mut start = 0;
        for line in text.split_inclusive('\n').take(MOST_TITLE_LINES) {
            for separator in SEPARATORS {
                let cells = cells_of(line.trim_start_matches('#'), separator);
                let keys: Vec<String> = cells.iter().map(|cell| key_of(cell)).collect();
                let positions =
                    columns.map(|names| keys.iter().position(|key| names.contains(&key.as_str())));
                let filled = cells.iter().filter(|cell| !cell.is_empty()).count();
                let numbers = cells.iter().filter(|cell| is_number(cell)).count();
                if positions[..required].iter().all(Option::is_some) {
                    let is_repeated = |names: &&Names| {
                        keys.iter().filter(|key| names.contains(&key.as_str())).count() > 1
                    };
                    if let Some(names) = columns.iter().find(is_repeated) {
                        return Err(Fault::at(
                            text,
                            start,
                            format!("there are two columns for {}; remove one", names[0]),
                        ));
                    }
                    let layout =
                        Layout { separator, start: start + line.len(), positions, header: cells };
                    return Ok(Self { text, columns, required, layout });
                } else if is_comment(line) {
                    continue;
                } else if numbers == filled && (required..=most_unnamed).contains(&filled) {
                    let layout = Layout {
                        separator,
                        start,
                        positions: std::array::from_fn(|at| (at < most_unnamed).then_some(at)),
                        header: Vec::new(),
                    };
                    return doubtful.map_or(Ok(Self { text, columns, required, layout }), Err);
                }
                // Skipping a broken header or first row as a title would misread the rest.
                let named = positions.iter().flatten().count();
                if doubtful.is_none()
                    && (named >= 2
                        || numbers > filled / 2 && numbers >= 2
                        || separator != b' ' && filled >= required)
                {
                    let missing =
                        columns.iter().zip(positions).find(|(_, position)| position.is_none());
                    let cause = match missing.filter(|_| numbers == 0) {
                        Some((names, _)) => {
                            format!("the header has no column {}; it needs {expected}", names[0])
                        }
                        None => format!(
                            "{} is neither the header {expected} nor a row of {required} numbers",
                            quoted(line.trim())
                        ),
                    };
                    doubtful = Some(Fault::at(text, start, cause));
                }
            }
            start += line.len();
        }
        Err(doubtful.unwrap_or_else(|| {
            Fault::new(format!("no table found; it should start with the header {expected}"))
        }))
    }

    /// The named columns that are not read.
    fn ignored_columns(&self) -> impl Iterator<Item = &str> {
        let header = self.layout.header.iter().enumerate();
        header
            .filter(|(at, name)| !name.is_empty() && !self.layout.positions.contains(&Some(*at)))
            .map(|(_, name)| name.as_str())
    }

    fn for_each_row(
        &self,
        mut take: impl FnMut([Option<f64>; N]) -> Result<(), String>,
    ) -> Result<(), Fault> {
        let Layout { separator, positions, header, .. } = &self.layout;
        let cells = self.rows().flat_map(|(_, row)| {
            positions.map(|at| at.and_then(|at| row.get(at)).unwrap_or("").to_owned())
        });
        let mark = DecimalMark::infer(cells, if *separator == b';' { ',' } else { '.' });
        let width =
            if header.is_empty() { positions.iter().flatten().count() } else { header.len() };

        for (offset, row) in self.rows() {
            let fault = |cause: String| Fault::at(self.text, offset, cause);
            if row.iter().skip(width).any(|cell| !cell.is_empty()) {
                let cause = format!(
                    "the row has {} values for {width} columns; with decimal commas, separate columns by semicolons",
                    row.len()
                );
                return Err(fault(cause));
            }
            let mut values = [None; N];
            for (column, value) in values.iter_mut().enumerate() {
                let name = self.columns[column][0];
                match positions[column].and_then(|at| row.get(at)).filter(|cell| !cell.is_empty()) {
                    Some(cell) => {
                        *value = Some(
                            mark.parse(cell)
                                .map_err(|problem| fault(format!("{name} {problem}")))?,
                        )
                    }
                    None if column < self.required => {
                        return Err(fault(format!("{name} is missing; give it a number")));
                    }
                    None => {}
                }
            }
            take(values).map_err(fault)?;
        }
        Ok(())
    }

    /// Each row with its offset in the text, less empty rows, comments and repeats of the header.
    fn rows(&self) -> impl Iterator<Item = (usize, csv::StringRecord)> {
        let Layout { separator, start, header, .. } = &self.layout;
        records(&self.text[*start..], *separator)
            .map(move |(offset, row)| (start + offset, row))
            .filter(move |(_, row)| {
                row.iter().any(|cell| !cell.is_empty())
                    && !is_comment(&row[0])
                    && !row.iter().eq(header)
            })
    }
}

/// Trimmed records, each with the offset at which it starts.
fn records(text: &str, separator: u8) -> impl Iterator<Item = (usize, csv::StringRecord)> {
    let reader = csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .trim(csv::Trim::All)
        .from_reader(text.as_bytes());
    // Reading valid UTF-8 from memory, with rows of any length, cannot fail.
    reader.into_records().flatten().map(move |row| {
        let offset = row.position().map_or(0, |position| position.byte() as usize);
        let blank_lines = text.bytes().skip(offset).take_while(|&byte| byte == b'\n').count();
        let row = if separator == b' ' {
            row.iter().filter(|cell| !cell.is_empty()).collect()
        } else {
            row
        };
        (offset + blank_lines, row)
    })
}

fn cells_of(line: &str, separator: u8) -> Vec<String> {
    let first = records(line, separator).next();
    first.map_or_else(Vec::new, |(_, row)| row.iter().map(str::to_owned).collect())
}

/// Starts with `#`, but is not what a spreadsheet puts in a failed cell, such as `#DIV/0!` or `#N/A`.
fn is_comment(text: &str) -> bool {
    let Some(rest) = text.trim_start().strip_prefix('#') else { return false };
    let word = rest
        .split(|character: char| character.is_whitespace() || ",;|".contains(character))
        .next()
        .unwrap_or("");
    let is_capitals = word.starts_with(char::is_uppercase) && !word.contains(char::is_lowercase);
    !(is_capitals && (word.ends_with(['!', '?']) || word.starts_with("N/") || word == "NV"))
}

fn is_number(cell: &str) -> bool {
    [DecimalMark::Point, DecimalMark::Comma].iter().any(|mark| mark.parse::<f64>(cell).is_ok())
}

/// `"Dir X (m)"` becomes `dirx`. Any other unit stays, and so fails to match.
fn key_of(heading: &str) -> String {
    let heading = heading.to_lowercase();
    let name =
        ["(m)", "[m]"].iter().find_map(|unit| heading.strip_suffix(unit)).unwrap_or(&heading);
    name.chars().filter(|character| character.is_alphanumeric()).collect()
}
