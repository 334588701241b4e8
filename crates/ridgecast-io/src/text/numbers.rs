//! Numbers with a decimal point or a decimal comma, and with or without grouped thousands.

use crate::error::quoted;
use std::str::FromStr;

/// The decimal mark that a file uses throughout.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum DecimalMark {
    Point,
    Comma,
    /// No number in the file shows which mark it uses, so this one is assumed. A number such as
    /// `1,234` is then a fraction if it has this mark, and is refused as ambiguous if it has the
    /// other.
    Presumed(char),
}

impl DecimalMark {
    /// Takes the mark from the first number that can be read in only one way.
    pub fn infer<T: AsRef<str>>(numbers: impl IntoIterator<Item = T>, presumed: char) -> Self {
        numbers
            .into_iter()
            .find_map(|number| Self::shown_by(number.as_ref()))
            .unwrap_or(Self::Presumed(presumed))
    }

    fn shown_by(number: &str) -> Option<Self> {
        if !number.contains(['.', ',']) {
            return None;
        }
        match (read::<f64>(number, '.', ','), read::<f64>(number, ',', '.')) {
            (Some(_), None) => Some(Self::Point),
            (None, Some(_)) => Some(Self::Comma),
            _ => None,
        }
    }

    /// Parses a number. The error has no subject, as in "is ..., which is not a number", so that
    /// the caller can put the number's name before it.
    pub fn parse<T: FromStr>(self, number: &str) -> Result<T, String> {
        let mark = match self {
            Self::Point => '.',
            Self::Comma => ',',
            Self::Presumed(mark) => mark,
        };
        let other = if mark == '.' { ',' } else { '.' };
        let is_number_otherwise = || read::<f64>(number, other, mark).is_some();
        if matches!(self, Self::Presumed(_)) && number.contains(other) && is_number_otherwise() {
            return Err(format!(
                "is {}, which could be a fraction or thousands; drop the '{other}' if it marks thousands, or else add a 0 at the end",
                quoted(number)
            ));
        }
        read(number, mark, other).ok_or_else(|| match is_number_otherwise() {
            true => format!("is {}, but other numbers use '{mark}' as the decimal mark; use one mark throughout", quoted(number)),
            false => format!("is {}, which is not a number", quoted(number)),
        })
    }
}

/// Parses a number with these marks. Thousands must come in groups of exactly three digits.
fn read<T: FromStr>(number: &str, decimal: char, grouping: char) -> Option<T> {
    if decimal == '.'
        && let Ok(value) = number.parse()
    {
        return Some(value);
    }
    let number = number.replacen('\u{2212}', "-", 1);
    let (whole, fraction) = number.split_once(decimal).unwrap_or((&number, ""));
    let is_separator = |character: char| {
        character == grouping || character.is_whitespace() || "'\u{2019}".contains(character)
    };
    if fraction.contains(is_separator) {
        return None;
    }
    if !whole.contains(is_separator) {
        return number.replacen(decimal, ".", 1).parse().ok();
    }
    let mut groups = whole.trim_start_matches(['-', '+']).split(is_separator);
    let leading = groups
        .next()
        .is_some_and(|group| (1..=3).contains(&group.len()) && !group.starts_with('0'));
    let is_grouped = leading
        && groups.all(|group| group.len() == 3 && group.bytes().all(|byte| byte.is_ascii_digit()));
    format!("{}.{fraction}", whole.replace(is_separator, "")).parse().ok().filter(|_| is_grouped)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse_all(numbers: &[&str]) -> Result<Vec<f64>, String> {
        let mark = DecimalMark::infer(numbers, '.');
        numbers.iter().map(|number| mark.parse(number)).collect()
    }

    #[test]
    fn one_clear_number_settles_the_file() {
        assert_eq!(
            parse_all(&["1,234", "0,5", "-1.234,5", "2e3", "1,5E-1"]),
            Ok(vec![1.234, 0.5, -1234.5, 2000.0, 0.15])
        );
        assert_eq!(
            parse_all(&["1,234", ".5", "\u{2212}1 234.5", "1'000"]),
            Ok(vec![1234.0, 0.5, -1234.5, 1000.0])
        );
        assert_eq!(parse_all(&["1.234", "7"]), Ok(vec![1.234, 7.0]));
    }

    #[test]
    fn doubt_is_refused() {
        assert!(parse_all(&["1,234", "7"]).unwrap_err().contains("fraction or thousands"));
        assert!(parse_all(&["0.5", "0,5"]).unwrap_err().contains("one mark throughout"));
        for word in ["1,23,4", "1 2", "12 m", "", "-", "1..2"] {
            assert!(parse_all(&[word]).unwrap_err().contains("not a number"), "{word}");
        }
    }
}
