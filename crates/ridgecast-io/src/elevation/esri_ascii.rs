//! ESRI ASCII grids: a header of keys and values, then the heights from the north row on. Both
//! are read by token, so line breaks may fall anywhere.

use super::map::{HeightMap, allocate, checked_count};
use super::nodata::nodata_test;
use super::{Reading, Writing};
use crate::atomic::Output;
use crate::error::{Fault, quoted};
use crate::geo::Place;
use crate::source::Input;
use crate::text::decode;
use crate::text::numbers::DecimalMark;
use std::io::{self, Write};

const KEYS: [&str; 10] = [
    "ncols",
    "nrows",
    "xllcorner",
    "yllcorner",
    "xllcenter",
    "yllcenter",
    "cellsize",
    "dx",
    "dy",
    "nodatavalue",
];

/// These hold the header, any titles above it, and enough heights to show the decimal mark.
const HEADER_BYTES: u64 = 1 << 14;

/// A piece of the text, with the offset at which it starts.
type Token<'a> = (usize, &'a str);

pub(super) fn read(
    mut file: Input<'_>,
    &Reading { progress, is_header_enough, .. }: &Reading<'_>,
) -> Result<HeightMap, Fault> {
    if is_header_enough {
        file = file.part(0..file.length().min(HEADER_BYTES));
    }
    let text = decode(file.read_rest(Vec::new())?)?;
    let header = Header::read(&text)?;
    let (size, count) = checked_count([header.count("ncols")?, header.count("nrows")?])?;

    // Commas are either separators or decimal marks. They separate if keeping them inside the
    // tokens gives both the wrong count and a token that is no number.
    let has_commas = text[header.end..].contains(',');
    let count_tokens = |commas_separate| tokens(&text, header.end, commas_separate).count();
    let commas_separate = has_commas
        && count_tokens(false) != count
        && tokens(&text, header.end, false).any(|(_, token)| !is_number(token));
    let wrong_count = || {
        let found = count_tokens(commas_separate);
        let remedy =
            if found < count { "the file may be cut short" } else { "correct ncols and nrows" };
        let cause = format!(
            "there are {found} heights, but the header promises {}x{} = {count}; {remedy}",
            size[0], size[1]
        );
        Fault::at(&text, text.trim_end().len(), cause)
    };
    let numbers = header.entries.iter().map(|(_, token)| *token).chain(tokens(
        &text,
        header.end,
        commas_separate,
    ));
    let mark = if text.contains(',') {
        DecimalMark::infer(numbers.map(|(_, token)| token), '.')
    } else {
        DecimalMark::Point
    };

    let nodata = header.number("nodatavalue", mark)?;
    if is_header_enough {
        return Ok(HeightMap {
            place: header.place(mark)?,
            nodata,
            ..HeightMap::new(Vec::new(), size)
        });
    }
    // A height takes at least a digit and a separator. Check that before allocating.
    if (text.len() - header.end) / 2 < count {
        return Err(wrong_count());
    }
    let is_hole = nodata_test(nodata, true);
    let mut heights: Vec<f32> = allocate(count)?;
    let mut values = tokens(&text, header.end, commas_separate);
    for (index, height) in heights.iter_mut().enumerate() {
        let (offset, token) = values.next().ok_or_else(wrong_count)?;
        let value: f64 = parse_height(token, mark).map_err(|problem| {
            Fault::at(
                &text,
                offset,
                format!(
                    "the height in row {}, column {} {problem}",
                    index / size[0],
                    index % size[0]
                ),
            )
        })?;
        *height = if is_hole(value) { f32::NAN } else { value as f32 };
        if index % (1 << 18) == 0 {
            progress(index as f64 / count as f64);
        }
    }
    if values.next().is_some() {
        return Err(wrong_count());
    }
    Ok(HeightMap { place: header.place(mark)?, nodata, ..HeightMap::new(heights, size) })
}

/// A number, or NaN for one of the words that GRASS and R write for a hole.
fn parse_height(token: &str, mark: DecimalMark) -> Result<f64, String> {
    let is_hole = || ["null", "*", "NA"].iter().any(|word| word.eq_ignore_ascii_case(token));
    mark.parse(token).or_else(|problem| if is_hole() { Ok(f64::NAN) } else { Err(problem) })
}

fn is_number(token: &str) -> bool {
    [DecimalMark::Point, DecimalMark::Comma].iter().any(|&mark| parse_height(token, mark).is_ok())
}

/// The tokens from `offset` on. `#` starts a comment that runs to the end of its line.
fn tokens(text: &str, mut offset: usize, commas_separate: bool) -> impl Iterator<Item = Token<'_>> {
    let is_gap = |character: char| {
        character.is_whitespace() || matches!(character, ';' | ',' | '"' | '=' | ':')
    };
    std::iter::from_fn(move || {
        let mut rest = text[offset..].trim_start_matches(is_gap);
        while rest.starts_with('#') {
            rest = rest.split_once('\n')?.1.trim_start_matches(is_gap);
        }
        let start = text.len() - rest.len();
        let len = rest
            .find(|character| is_gap(character) && (commas_separate || character != ','))
            .unwrap_or(rest.len());
        offset = start + len;
        (len > 0).then(|| (start, rest[..len].trim_end_matches(',')))
    })
}

struct Header<'a> {
    text: &'a str,
    entries: Vec<(&'static str, Token<'a>)>,
    end: usize,
}

impl<'a> Header<'a> {
    fn read(text: &'a str) -> Result<Self, Fault> {
        let known = |word: &str| {
            let word = word.to_ascii_lowercase().replace('_', "").replace("centre", "center");
            KEYS.into_iter().find(|&key| key == word || key == "nodatavalue" && word == "nodata")
        };
        let starts_with_key = |line: &str| {
            tokens(line, 0, true).next().is_some_and(|(_, word)| known(word).is_some())
        };
        let mut end = text
            .split_inclusive('\n')
            .take_while(|line| !starts_with_key(line))
            .map(str::len)
            .sum();
        let mut entries = Vec::new();
        while let Some((offset, word)) = tokens(text, end, true).next()
            && word.starts_with(char::is_alphabetic)
            && !is_number(word)
        {
            let fault = |cause: String| Fault::at(text, offset, cause);
            let key = known(word).ok_or_else(|| {
                fault(format!(
                    "{} is neither a height nor a header key; the keys are {}",
                    quoted(word),
                    KEYS.join(", ").replace("nodata", "nodata_")
                ))
            })?;
            if entries.iter().any(|(earlier, _)| *earlier == key) {
                return Err(fault(format!("{word} is given twice; remove one")));
            }
            let value = tokens(text, offset + word.len(), false)
                .next()
                .ok_or_else(|| fault(format!("{word} has no value; the file may be cut short")))?;
            entries.push((key, value));
            end = value.0 + value.1.len();
        }
        Ok(Self { text, entries, end })
    }

    fn get(&self, key: &str) -> Option<Token<'a>> {
        self.entries.iter().find(|(name, _)| *name == key).map(|(_, value)| *value)
    }

    fn count(&self, key: &str) -> Result<u64, Fault> {
        let (offset, value) = self.get(key).ok_or_else(|| {
            Fault::new(format!(
                "the header has no {key}; an ESRI ASCII grid starts with ncols and nrows"
            ))
        })?;
        let whole = value.strip_suffix(".0").unwrap_or(value);
        whole.parse().map_err(|_| {
            Fault::at(
                self.text,
                offset,
                format!("{key} is {}; use a whole number of at least 1", quoted(value)),
            )
        })
    }

    fn number(&self, key: &str, mark: DecimalMark) -> Result<Option<f64>, Fault> {
        // Some tools write the header with points and the heights with commas.
        let parse = |(offset, value): Token<'_>| {
            let own_mark = if value.contains(',') { mark } else { DecimalMark::Point };
            if key == "nodatavalue" { parse_height(value, own_mark) } else { own_mark.parse(value) }
                .map_err(|problem| Fault::at(self.text, offset, format!("{key} {problem}")))
        };
        self.get(key).map(parse).transpose()
    }

    fn place(&self, mark: DecimalMark) -> Result<Place, Fault> {
        let pair = |[east, north]: [&str; 2]| match (
            self.number(east, mark)?,
            self.number(north, mark)?,
        ) {
            (Some(east), Some(north)) => Ok(Some([east, north])),
            (None, None) => Ok(None),
            _ => {
                Err(Fault::new(format!("the header has only one of {east} and {north}; give both")))
            }
        };
        let cell_size = pair(["dx", "dy"])?.or(pair(["cellsize", "cellsize"])?);
        let [dx, dy] = cell_size.unwrap_or([1.0; 2]);
        let from_corner =
            pair(["xllcorner", "yllcorner"])?.map(|[x, y]| [x + dx / 2.0, y + dy / 2.0]);
        let mut place = Place::default();
        (place.cell_size, place.south_west) =
            (cell_size, pair(["xllcenter", "yllcenter"])?.or(from_corner));
        Ok(place)
    }
}

pub(super) fn write(out: &mut Output<'_>, writing: &Writing<'_>) -> io::Result<()> {
    let (heights, lattice) = (writing.heights, writing.heights.place().lattice());
    let ([width, height], [x, y]) = (heights.size(), lattice.origin());
    writeln!(out, "ncols {width}\nnrows {height}\nxllcenter {x}\nyllcenter {y}")?;
    match lattice.cell_size() {
        [dx, dy] if dx == dy => writeln!(out, "cellsize {dx}")?,
        [dx, dy] => writeln!(out, "dx {dx}\ndy {dy}")?,
    }
    let lowest =
        heights.summary().map_err(io::Error::other)?.range.map_or(0.0, |[lowest, _]| lowest);
    let unused = if lowest > -9998.0 { -9999.0 } else { (lowest * 2.0).floor().max(f32::MIN) };
    let nodata = heights.nodata().filter(|value| value.is_finite()).unwrap_or(unused);
    // GDAL takes the heights for 32-bit integers unless it sees a point or an exponent early on.
    let nodata =
        if nodata.abs() < 1e9 { nodata.to_string() } else { format!("{:e}", f64::from(nodata)) };
    writeln!(out, "NODATA_value {nodata}")?;
    writing.for_each_row(|row| {
        for (column, &height) in row.iter().enumerate() {
            let gap = if column == 0 { "" } else { " " };
            match height.is_nan() {
                true => write!(out, "{gap}{nodata}")?,
                false => write!(out, "{gap}{height}")?,
            }
        }
        writeln!(out)
    })
}
