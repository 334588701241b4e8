//! Parsers for the values of flags.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use ridgecast::{Landscape, Pose, Style};
use ridgecast_io::internals::split_frequency;
use std::str::FromStr;

pub fn finite(text: &str) -> Result<f64, String> {
    text.trim()
        .parse()
        .ok()
        .filter(|value: &f64| value.is_finite())
        .ok_or_else(|| "use a finite number, such as 0.5".to_owned())
}

pub fn positive(text: &str) -> Result<f64, String> {
    finite(text)
        .ok()
        .filter(|&value| value > 0.0)
        .ok_or_else(|| "use a finite number above zero".to_owned())
}

/// A number from 0 to 1.
pub fn share(text: &str) -> Result<f32, String> {
    text.trim()
        .parse()
        .ok()
        .filter(|share| (0.0..=1.0).contains(share))
        .ok_or_else(|| "use a number from 0 to 1".to_owned())
}

/// A number, or a quotient such as `1/7`.
pub fn fraction(text: &str) -> Result<f64, String> {
    let (above, below) = text.split_once('/').unwrap_or((text, "1"));
    Ok(finite(above)? / positive(below)?)
}

/// A frequency in hertz. The unit is required, since a bare number could mean MHz or GHz.
pub fn frequency(text: &str) -> Result<f64, String> {
    let hertz =
        split_frequency(text).and_then(|(number, hertz)| Some(positive(number).ok()? * hertz));
    hertz
        .ok_or_else(|| "use a number above zero with its unit, such as 900MHz or 5.8GHz".to_owned())
}

/// A position, and perhaps a roll, pitch and yaw in degrees.
pub fn pose(text: &str) -> Result<Pose, String> {
    let whole = numbers(text).or_else(|_| numbers(text).map(|[x, y, z]| [x, y, z, 0.0, 0.0, 0.0]));
    let [x, y, z, roll, pitch, yaw] =
        whole.map_err(|_| "use X,Y,Z or X,Y,Z,ROLL,PITCH,YAW with finite numbers")?;
    Pose::from_degrees([roll, pitch, yaw], [x, y, z]).map_err(|error| error.to_string())
}

/// `N` or `WxH`.
pub fn size(text: &str) -> Result<[usize; 2], String> {
    let text = text.to_lowercase();
    let (width, height) = text.split_once(['x', '×']).unwrap_or((&text, &text));
    match [width, height].map(|side| side.trim().parse()) {
        [Ok(width @ 1..), Ok(height @ 1..)] => Ok([width, height]),
        _ => {
            Err("use N or WxH with whole numbers of at least 1, such as 1025 or 200x100".to_owned())
        }
    }
}

pub fn index_pair(text: &str) -> Result<[i64; 2], String> {
    list(text, |item| item.trim().parse().ok())
        .ok_or_else(|| "use two whole numbers, such as -256,0".to_owned())
}

pub fn numbers<const N: usize>(text: &str) -> Result<[f64; N], String> {
    list(text, |item| finite(item).ok())
        .ok_or_else(|| format!("use {N} finite numbers, separated by commas"))
}

fn list<T, const N: usize>(text: &str, parse: impl Fn(&str) -> Option<T>) -> Option<[T; N]> {
    text.split(',').map(parse).collect::<Option<Vec<T>>>()?.try_into().ok()
}

pub fn landscape() -> impl TypedValueParser<Value = Landscape> {
    PossibleValuesParser::new(Landscape::ALL.iter().map(|landscape| landscape.name()))
        .try_map(|name| Landscape::from_str(&name))
}

pub fn style() -> impl TypedValueParser<Value = Style> {
    PossibleValuesParser::new(Style::ALL.iter().map(|style| style.name()))
        .try_map(|name| Style::from_str(&name))
}
