//! The header of a NumPy `.npy` file: a Python dictionary with the array's type, order and shape.

use crate::error::Fault;
use std::io::Read;

const MAGIC: &[u8] = b"\x93NUMPY";
/// A plain array's header has about 128 bytes, and one pair each of braces and brackets.
const LONGEST: u64 = 4096;
/// This also bounds the depth of the parser's recursion.
const MOST_BRACKETS: usize = 8;
const MOST_DIGITS: usize = 20;

pub(super) struct Header {
    /// The type as Python writes it, such as `'<f4'` with its quotes.
    pub description: String,
    pub is_column_major: bool,
    pub shape: Vec<u64>,
    /// The offset of the first element in the file.
    pub end: u64,
}

impl Header {
    pub fn read(file: &mut dyn Read) -> Result<Self, Fault> {
        let damaged = |cause: &str| {
            Fault::new(format!("not a NumPy array of heights ({cause}); save it with numpy.save"))
        };
        let mut start = Vec::new();
        file.take(LONGEST).read_to_end(&mut start)?;
        let (version, length, rest) = match start.strip_prefix(MAGIC) {
            Some(&[1, minor, a, b, ref rest @ ..]) => ([1, minor], [a, b, 0, 0], rest),
            Some(&[major, minor, a, b, c, d, ref rest @ ..]) => {
                ([major, minor], [a, b, c, d], rest)
            }
            _ => return Err(damaged("it does not start like one")),
        };
        let text = rest.get(..u32::from_le_bytes(length) as usize);
        let text = text.ok_or_else(|| damaged("its header is cut short or too long"))?;
        let digits = text.iter().filter(|byte| byte.is_ascii_digit()).count();
        let brackets = text.iter().filter(|byte| b"([{".contains(byte)).count();
        if brackets > MOST_BRACKETS || digits > MOST_DIGITS {
            return Err(damaged(
                "its header describes a nested type, or far more than the limit of 2^31 samples",
            ));
        }
        let end = (start.len() - rest.len() + text.len()) as u64;
        let text = str::from_utf8(text).ok().filter(|_| matches!(version, [1..=3, 0]));
        text.and_then(|text| Self::parse(text, end))
            .ok_or_else(|| damaged("its header is malformed"))
    }

    fn parse(mut text: &str, end: u64) -> Option<Self> {
        let Literal::Items('{', entries) = Literal::take(&mut text)? else { return None };
        let value = |key: &str| {
            let is_key = |[name, _]: &&[Literal<'_>; 2]| *name == Literal::Text(key);
            entries.as_chunks().0.iter().rfind(is_key).map(|[_, value]| value)
        };
        let Literal::Word(order @ ("True" | "False")) = value("fortran_order")? else {
            return None;
        };
        let (description, shape) = (value("descr")?.as_type()?, value("shape")?.as_shape()?);
        text.trim().is_empty().then_some(Self {
            description,
            is_column_major: *order == "True",
            shape,
            end,
        })
    }

    /// The header of a row-major float32 array in this machine's byte order.
    pub fn for_floats([width, height]: [usize; 2], channels: usize) -> Vec<u8> {
        /// The format asks that the elements start at a multiple of this.
        const ALIGNMENT: usize = 64;
        const BEFORE_TEXT: usize = MAGIC.len() + 4;
        let order = if cfg!(target_endian = "big") { '>' } else { '<' };
        let depth = if channels > 1 { format!("{channels}, ") } else { String::new() };
        let text = format!(
            "{{'descr': '{order}f4', 'fortran_order': False, 'shape': ({height}, {width}, {depth}), }}"
        );
        let length = (BEFORE_TEXT + text.len() + 1).next_multiple_of(ALIGNMENT) - BEFORE_TEXT;
        let padded = format!("{text:0$}\n", length - 1);
        [MAGIC, &[1, 0], &(length as u16).to_le_bytes(), padded.as_bytes()].concat()
    }
}

/// As much of Python's literals as NumPy writes.
#[derive(PartialEq)]
enum Literal<'a> {
    Text(&'a str),
    /// A number, `True` or `False`.
    Word(&'a str),
    /// A tuple, list or dictionary, with its opening bracket. A dictionary's keys and values alternate.
    Items(char, Vec<Self>),
}

impl<'a> Literal<'a> {
    /// Parses the literal at the start of `text`, and leaves the rest there.
    fn take(text: &mut &'a str) -> Option<Self> {
        *text = text.trim_start();
        let (literal, rest) = match text.chars().next()? {
            quote @ ('\'' | '"') => {
                text[1..].split_once(quote).map(|(inner, rest)| (Self::Text(inner), rest))?
            }
            open @ ('(' | '[' | '{') => {
                let close = match open {
                    '(' => ')',
                    '[' => ']',
                    _ => '}',
                };
                let (mut items, mut rest) = (Vec::new(), text[1..].trim_start());
                while !rest.starts_with(close) {
                    items.push(Self::take(&mut rest)?);
                    let is_key = open == '{' && items.len() % 2 == 1;
                    let is_last = !is_key && rest.starts_with(close);
                    if !is_last {
                        rest = rest.strip_prefix(if is_key { ':' } else { ',' })?.trim_start();
                    }
                }
                (Self::Items(open, items), &rest[1..])
            }
            _ => {
                let end = text.find(|each: char| !each.is_alphanumeric()).filter(|&end| end > 0)?;
                (Self::Word(&text[..end]), &text[end..])
            }
        };
        *text = rest.trim_start();
        Some(literal)
    }

    fn as_shape(&self) -> Option<Vec<u64>> {
        let Self::Items('(' | '[', sides) = self else { return None };
        let number =
            |side: &Self| if let Self::Word(word) = side { word.parse().ok() } else { None };
        sides.iter().map(number).collect()
    }

    /// Spells a plain or a structured type, the latter only for the message that refuses it.
    fn as_type(&self) -> Option<String> {
        let field = |field: &Self| {
            let Self::Items(_, parts) = field else { return None };
            let (name, kind, shape) = match &parts[..] {
                [Self::Text(name), kind] => (name, kind, String::new()),
                [Self::Text(name), kind, shape] => {
                    let sides: String =
                        shape.as_shape()?.iter().map(|side| format!("{side},")).collect();
                    (name, kind, format!(", ({sides})"))
                }
                _ => return None,
            };
            Some(format!("('{}', {}{shape}), ", name.escape_debug(), kind.as_type()?))
        };
        match self {
            Self::Text(code) if code.starts_with(['<', '>', '|']) => {
                Some(format!("'{}'", code.escape_debug()))
            }
            Self::Items('[', fields) => {
                Some(format!("[{}]", fields.iter().map(field).collect::<Option<String>>()?))
            }
            _ => None,
        }
    }
}
