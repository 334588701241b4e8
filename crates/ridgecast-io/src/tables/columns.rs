//! CSV with dialect detection: finds the separator, the header and the decimal mark, and reads
//! numbers from named columns.

use crate::error::{Fault, FileError, quoted};
use crate::text::decode;
use crate::text::numbers::DecimalMark;
use std::io::Read;
use std::path::Path;

/// The separators that are tried, in order. A space stands for any run of spaces.
const SEPARATORS: [u8; 5] = [b';', b'\t', b',', b'|', b' '];
/// Titles and notes above the header may take this many lines.
const MOST_TITLE_LINES: usize = 100;

/// A column's name, followed by its aliases. All are written as [`key_of`] gives them.
pub(super) type Names = &'static [&'static str];

/// Calls `take` with each row's numbers, and returns the warnings.
///
/// The first `required` columns must be present and filled. Any other is `None` if it is absent or empty.
/// A table without a header has its columns in the given order. It may have the optional ones only if
/// `is_order_evident`, which says that no other order is plausible.
pub(super) fn read_table<const N: usize>(
    mut reader: impl Read,
    name: &Path,
    columns: [Names; N],
    required: usize,
    is_order_evident: bool,
    mut take: impl FnMut([Option<f64>; N]) -> Result<(), String>,
) -> Result<Vec<String>, FileError> {
    let most_unnamed = if is_order_evident { N } else { required };
    let take: Take<'_> = &mut |row| take(std::array::from_fn(|column| row[column]));
    read(&mut reader, &columns, required, most_unnamed, take).map_err(|fault| fault.in_file(name))
}

/// Takes a row's numbers, one for each column, or says what is wrong with them.
type Take<'a> = &'a mut dyn FnMut(&[Option<f64>]) -> Result<(), String>;

/// The part of [`read_table`] that is not generic, and so is compiled once for all tables.
fn read(
    reader: &mut dyn Read,
    columns: &[Names],
    required: usize,
    most_unnamed: usize,
    take: Take<'_>,
) -> Result<Vec<String>, Fault> {
    debug_assert!(0 < required && required <= most_unnamed && most_unnamed <= columns.len());
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes)?;
    let text = decode(bytes)?;
    let table = Table::open(&text, columns, required, most_unnamed)?;
    table.for_each_row(take)?;
    Ok(table
        .ignored_columns()
        .map(|name| format!("the column {} is not used", quoted(name)))
        .collect())
}

struct Table<'a> {
    text: &'a str,
    columns: &'a [Names],
    required: usize,
    layout: Layout,
}

struct Layout {
    separator: u8,
    /// The byte at which the rows begin.
    start: usize,
    /// For each column, the index of the cell that holds it in a row, if the table has that column.
    positions: Vec<Option<usize>>,
    /// Empty if the table has no header.
    header: Vec<String>,
}

impl<'a> Table<'a> {
    /// Finds the header below any titles. A table without one has at most `most_unnamed` columns.
    fn open(
        text: &'a str,
        columns: &'a [Names],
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
                let position =
                    |names: &Names| keys.iter().position(|key| names.contains(&key.as_str()));
                let positions: Vec<_> = columns.iter().map(position).collect();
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
                        positions: (0..columns.len())
                            .map(|at| (at < most_unnamed).then_some(at))
                            .collect(),
                        header: Vec::new(),
                    };
                    return doubtful.map_or(Ok(Self { text, columns, required, layout }), Err);
                }
                // This line is no header and no row, so it is skipped as a title. If it looks like
                // a broken one of either, remember that: rows below it cannot be trusted without a
                // header.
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

    fn for_each_row(&self, take: Take<'_>) -> Result<(), Fault> {
        let Layout { separator, positions, header, .. } = &self.layout;
        let cells = self.rows().flat_map(|(_, row)| {
            positions.iter().map(move |at| at.and_then(|at| row.get(at)).unwrap_or("").to_owned())
        });
        let mark = DecimalMark::infer(cells, if *separator == b';' { ',' } else { '.' });
        let width =
            if header.is_empty() { positions.iter().flatten().count() } else { header.len() };

        let mut values = vec![None; positions.len()];
        for (offset, row) in self.rows() {
            let fault = |cause: String| Fault::at(self.text, offset, cause);
            if row.iter().skip(width).any(|cell| !cell.is_empty()) {
                let cause = format!(
                    "the row has {} values for {width} columns; with decimal commas, separate columns by semicolons",
                    row.len()
                );
                return Err(fault(cause));
            }
            values.fill(None);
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
            take(&values).map_err(fault)?;
        }
        Ok(())
    }

    /// Each row with its offset in the text. Empty rows, comments and repeats of the header are
    /// left out.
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

/// Whether a line starts with `#` and is not a spreadsheet's error value, such as `#DIV/0!` or
/// `#N/A`.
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

/// Reduces a heading to lower-case letters and digits, so that `"Dir X (m)"` becomes `dirx`. Only
/// the unit metres is dropped, so a column in another unit matches no name.
fn key_of(heading: &str) -> String {
    let heading = heading.to_lowercase();
    let name =
        ["(m)", "[m]"].iter().find_map(|unit| heading.strip_suffix(unit)).unwrap_or(&heading);
    name.chars().filter(|character| character.is_alphanumeric()).collect()
}
