//! CSV with dialect detection: finds the separator, the header and the decimal mark, and reads
//! numbers from named columns.

use crate::error::{Fault, FileError, line_at, quoted};
use crate::text::angles::parse_angle;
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

/// A table's cells as text.
pub(super) struct TextTable {
    /// For a table without one, the names of the columns in their given order.
    pub header: Vec<String>,
    pub header_line: usize,
    /// Each with its line.
    pub rows: Vec<(usize, Result<csv::StringRecord, String>)>,
    /// The decimal mark, unless a number shows another.
    pub usual_mark: char,
    pub warning: Option<String>,
}

/// Finds a table as [`read_table`] does, and leaves its cells to the caller.
pub(super) fn read_text_table(
    text: &str,
    columns: &[Names],
    required: usize,
    most_unnamed: usize,
) -> Result<TextTable, Fault> {
    let table = Table::open(text, columns, required, most_unnamed)?;
    table.check_titles()?;
    let (mut rows, mut counted, mut line) = (Vec::new(), 0, 1);
    let warning = table.for_each_record(&mut |offset, row| {
        (counted, line) = (offset, line + line_at(&text[counted..], offset - counted) - 1);
        rows.push((line, row));
        Ok(())
    })?;
    let (usual_mark, Layout { header, start, .. }) = (table.usual_mark(), table.layout);
    let unnamed = || columns[..most_unnamed].iter().map(|names| names[0].to_owned()).collect();
    let header = if header.is_empty() { unnamed() } else { header };
    Ok(TextTable {
        header,
        header_line: line_at(text, start.saturating_sub(1)),
        rows,
        usual_mark,
        warning,
    })
}

pub(super) fn repeated(name: &str) -> String {
    format!("there are two columns for {name}; remove one")
}

/// The cells of the first row of a table that has no header with the `required` columns above that row, and
/// their separator. Here a row is any line of at least that many numbers and nothing else.
pub(super) fn first_bare_row(text: &str, required: &[Names]) -> Option<(Vec<String>, u8)> {
    for line in text.lines().take(MOST_TITLE_LINES) {
        for separator in SEPARATORS {
            let mut cells = cells_of(line.trim_start_matches('#'), separator);
            cells.retain(|cell| !cell.is_empty());
            if required
                .iter()
                .all(|names| cells.iter().any(|cell| names.contains(&key_of(cell).as_str())))
            {
                return None;
            } else if cells.len() >= required.len()
                && !starts_like_comment(line)
                && cells.iter().all(|cell| is_number(cell))
            {
                return Some((cells, separator));
            }
        }
    }
    None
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
    table.check_repeats()?;
    table.check_titles()?;
    let commented_out = table.for_each_row(take)?;
    let unused =
        table.ignored_columns().map(|name| format!("the column {} is not used", quoted(name)));
    Ok(unused.chain(commented_out).collect())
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
                    let layout =
                        Layout { separator, start: start + line.len(), positions, header: cells };
                    return Ok(Self { text, columns, required, layout });
                } else if starts_like_comment(line) {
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

    fn check_repeats(&self) -> Result<(), Fault> {
        let keys: Vec<_> = self.layout.header.iter().map(|name| key_of(name)).collect();
        let is_repeated =
            |names: &&Names| keys.iter().filter(|key| names.contains(&key.as_str())).count() > 1;
        self.columns.iter().find(is_repeated).map_or(Ok(()), |names| {
            Err(Fault::at(self.text, self.layout.start - 1, repeated(names[0])))
        })
    }

    /// The named columns that are not read.
    fn ignored_columns(&self) -> impl Iterator<Item = &str> {
        let header = self.layout.header.iter().enumerate();
        header
            .filter(|(at, name)| !name.is_empty() && !self.layout.positions.contains(&Some(*at)))
            .map(|(_, name)| name.as_str())
    }

    /// Refuses a row among the lines that were skipped as titles.
    fn check_titles(&self) -> Result<(), Fault> {
        let Layout { separator, start, header, .. } = &self.layout;
        let mut offset = 0;
        for line in self.text[..*start].split_inclusive('\n') {
            // Without a header, a line of nothing but numbers is a row that lacks some.
            let cells = cells_of(line, *separator);
            let is_partial = header.is_empty()
                && cells.len() > 1
                && cells.iter().any(|cell| is_number(cell))
                && cells.iter().all(|cell| cell.is_empty() || is_number(cell));
            if is_partial || !starts_like_comment(line) && self.is_row_alone(line) {
                let cause = match header.is_empty() {
                    true => "is not a whole row; give it all its numbers, and no stray quote",
                    false => "is a row above the header; move the header to the top",
                };
                let cause = format!("{} {cause}", quoted(line.trim()));
                return Err(Fault::at(self.text, offset, cause));
            }
            offset += line.len();
        }
        Ok(())
    }

    /// How many of the required columns hold a number.
    fn numbers_in(&self, row: &csv::StringRecord) -> usize {
        let positions = self.layout.positions[..self.required].iter().flatten();
        let is_angle = |cell: &str| cell.contains(['°', '\'']) && parse_angle(cell).is_ok();
        positions
            .filter(|&&at| row.get(at).is_some_and(|cell| is_number(cell) || is_angle(cell)))
            .count()
    }

    /// Whether a line, read by itself and with or without its quotes, has all the numbers of a row.
    fn is_row_alone(&self, line: &str) -> bool {
        [line, &line.replace('"', "")].into_iter().any(|line| {
            self.numbers_in(&cells_of(line, self.layout.separator).into()) == self.required
        })
    }

    /// Whether a record is a comment. Where the first column holds names, one such as `#12` starts
    /// a row, which is told from a comment by the cells that follow it.
    fn is_comment(&self, row: &csv::StringRecord) -> bool {
        let Layout { separator, positions, header, .. } = &self.layout;
        if !starts_like_comment(&row[0]) {
            return false;
        } else if positions.contains(&Some(0)) {
            return true;
        }
        let (numbers, is_as_wide) = (self.numbers_in(row), row.len() == header.len());
        let is_row = match *separator {
            b' ' if &row[0] == "#" => is_as_wide && numbers == self.required,
            b' ' => 2 * numbers > self.required || is_as_wide && numbers > 0,
            _ if is_as_wide && !row[0].starts_with("# ") => {
                row.iter().skip(1).any(|cell| !cell.is_empty())
            }
            _ => numbers > 0,
        };
        !is_row
    }

    /// Refuses a record in which a stray quote has joined rows. A quoted cell may well have several
    /// lines, but its quote then closes, and no two of the lines are rows by themselves.
    fn check_quotes(&self, record: &Record<'_>) -> Result<(), Fault> {
        if !record.text.contains('\n') {
            return Ok(());
        }
        let rows = record.text.lines().filter(|line| self.is_row_alone(line)).take(2).count();
        let is_open = record.text.matches('"').count() % 2 == 1;
        match is_open || rows > usize::from(!self.is_comment(&record.cells)) {
            true => Err(Fault::at(
                self.text,
                record.offset,
                "a quote opens here and does not close on this line, so it would take in the rows below; close it or remove it",
            )),
            false => Ok(()),
        }
    }

    fn usual_mark(&self) -> char {
        if self.layout.separator == b';' { ',' } else { '.' }
    }

    /// Returns a warning if rows are commented out.
    fn for_each_row(&self, take: Take<'_>) -> Result<Option<String>, Fault> {
        let positions = &self.layout.positions;
        let cells = self.records().map(|record| record.cells).filter(|row| !self.is_comment(row));
        let cells = cells.flat_map(|row| {
            positions.iter().map(move |at| at.and_then(|at| row.get(at)).unwrap_or("").to_owned())
        });
        let (mark, mut values) =
            (DecimalMark::infer(cells, self.usual_mark()), vec![None; positions.len()]);
        self.for_each_record(&mut |offset, row| {
            let fault = |cause: String| Fault::at(self.text, offset, cause);
            let row = row.map_err(fault)?;
            for (column, value) in values.iter_mut().enumerate() {
                let name = self.columns[column][0];
                *value = match positions[column]
                    .and_then(|at| row.get(at))
                    .filter(|cell| !cell.is_empty())
                {
                    Some(cell) => Some(
                        mark.parse(cell).map_err(|problem| fault(format!("{name} {problem}")))?,
                    ),
                    None if column < self.required => {
                        return Err(fault(format!("{name} is missing; give it a number")));
                    }
                    None => None,
                };
            }
            take(&values).map_err(fault)
        })
    }

    /// Calls `take` with each row's offset, and its cells unless there are too many. Returns a warning if rows
    /// are commented out.
    fn for_each_record(
        &self,
        take: &mut dyn FnMut(usize, Result<csv::StringRecord, String>) -> Result<(), Fault>,
    ) -> Result<Option<String>, Fault> {
        let Layout { positions, header, .. } = &self.layout;
        let width =
            if header.is_empty() { positions.iter().flatten().count() } else { header.len() };
        let mut commented_out = Vec::new();
        for record in self.records() {
            self.check_quotes(&record)?;
            let Record { offset, cells: row, .. } = record;
            if self.is_comment(&row) {
                let line = record.text.trim_start_matches(['#', '"', ' ']);
                commented_out.extend(self.is_row_alone(line).then_some(offset));
            } else if row.iter().skip(width).any(|cell| !cell.is_empty()) {
                let cause = format!(
                    "the row has {} values for {width} columns; with decimal commas, separate columns by semicolons",
                    row.len()
                );
                take(offset, Err(cause))?;
            } else {
                take(offset, Ok(row))?;
            }
        }
        Ok(commented_out.first().map(|&first| {
            format!(
                "rows that start with # are skipped as comments: {}, from line {} on",
                commented_out.len(),
                line_at(self.text, first)
            )
        }))
    }

    /// The rows and comments. Empty rows and repeats of the header are left out.
    fn records(&self) -> impl Iterator<Item = Record<'a>> {
        let Layout { separator, start, header, .. } = &self.layout;
        records(self.text, *start, *separator).filter(move |Record { cells, .. }| {
            let is_header = || cells.iter().map(|cell| cell.trim_start_matches('#')).eq(header);
            cells.iter().any(|cell| !cell.is_empty()) && !cells.iter().eq(header) && !is_header()
        })
    }
}

struct Record<'a> {
    offset: usize,
    /// As it is written, without its line end.
    text: &'a str,
    /// Trimmed.
    cells: csv::StringRecord,
}

/// The records from byte `start` on.
fn records(text: &str, start: usize, separator: u8) -> impl Iterator<Item = Record<'_>> {
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .trim(csv::Trim::All)
        .from_reader(&text.as_bytes()[start..]);
    let mut end = start;
    std::iter::from_fn(move || {
        let mut cells = csv::StringRecord::new();
        // Reading valid UTF-8 from memory, with rows of any length, cannot fail.
        reader.read_record(&mut cells).ok().filter(|&has_record| has_record)?;
        if separator == b' ' {
            cells = cells.iter().filter(|cell| !cell.is_empty()).collect();
        }
        let earlier_end = std::mem::replace(&mut end, start + reader.position().byte() as usize);
        let own = text[earlier_end..end].trim_start_matches('\n');
        Some(Record { offset: end - own.len(), text: own.trim_end_matches('\n'), cells })
    })
}

fn cells_of(line: &str, separator: u8) -> Vec<String> {
    let first = records(line, 0, separator).next();
    first.map_or_else(Vec::new, |record| record.cells.iter().map(str::to_owned).collect())
}

/// Whether a line starts with `#` and is not a spreadsheet's error value, such as `#DIV/0!` or
/// `#N/A`.
fn starts_like_comment(text: &str) -> bool {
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
/// metres and degrees are dropped, so a column in another unit matches no name.
pub(super) fn key_of(heading: &str) -> String {
    let heading = heading.to_lowercase();
    let name = ["(m)", "[m]", "(deg)", "[deg]", "(degrees)", "(dms)", "(wgs84)", "(wgs 84)"]
        .iter()
        .find_map(|unit| heading.strip_suffix(unit))
        .unwrap_or(&heading);
    name.chars().filter(|character| character.is_alphanumeric()).collect()
}
