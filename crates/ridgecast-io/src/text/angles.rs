//! Latitudes and longitudes with a hemisphere, or in degrees, minutes and seconds.

use crate::error::quoted;

/// An angle as it was written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Angle {
    pub degrees: f64,
    /// 0 if a letter says that it is a longitude, and 1 for a latitude.
    pub axis: Option<usize>,
}

/// Parses forms such as `46°30'15.5"N`, `N 46 30.258`, `-7:12:30` and `7,2083 E`. The error has no subject.
pub(crate) fn parse_angle(text: &str) -> Result<Angle, String> {
    let fault = |cause: &str| format!("is {}, {cause}", quoted(text));
    let malformed = || fault("which is neither a number nor an angle such as 46°30'15\"N");
    let mut rest = text.trim().replace('\u{2212}', "-").replace(',', ".").to_ascii_uppercase();
    // In 46d30m15s, the last letter stands for seconds and not for south.
    if let Some(seconds) =
        rest.find('M').and_then(|minutes| Some(minutes + rest[minutes..].find('S')?))
        && rest[..seconds].trim_end().ends_with(|it: char| it.is_ascii_digit())
    {
        rest.replace_range(seconds..=seconds, " ");
    }
    let is_hemisphere = |letter: char| "NSEW".contains(letter);
    let letters: Vec<_> = rest.chars().filter(|&letter| is_hemisphere(letter)).collect();
    let rest = rest.trim().trim_matches(is_hemisphere).trim();
    let (has_minus, rest) = (rest.starts_with('-'), rest.strip_prefix(['-', '+']).unwrap_or(rest));
    // Latin-1's degree sign arrives as U+FFFD.
    let is_mark = |mark: char| mark.is_whitespace() || "°º˚'′’‘\"″”“:-DM\u{fffd}".contains(mark);
    let parts: Vec<_> = rest.split(is_mark).filter(|part| !part.is_empty()).collect();
    let is_plain = |part: &&str| part.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    if !(1..=3).contains(&parts.len()) || !parts.iter().all(is_plain) || letters.len() > 1 {
        return Err(malformed());
    }
    let numbers: Vec<f64> =
        parts.iter().map(|part| part.parse().map_err(|_| malformed())).collect::<Result<_, _>>()?;
    let is_negative = matches!(letters[..], ['S' | 'W']);
    if parts[..parts.len() - 1].iter().any(|part| part.contains('.')) {
        return Err(fault("but only its last number may have a fraction"));
    } else if numbers[1..].iter().any(|&number| number >= 60.0) {
        return Err(fault("but minutes and seconds must be below 60"));
    } else if has_minus && !letters.is_empty() {
        return Err(fault("which has both a sign and a hemisphere; drop one"));
    }
    let degrees = numbers.iter().rev().fold(0.0, |smaller, number| number + smaller / 60.0);
    let axis = letters.first().map(|letter| usize::from("NS".contains(*letter)));
    Ok(Angle { degrees: if has_minus || is_negative { -degrees } else { degrees }, axis })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_usual_form_is_read() {
        for text in [
            "46°30'45\"S",
            "S46 30 45",
            "-46:30:45",
            "46º 30.75′ s",
            "46,5125 S",
            "46d30m45sS",
            "-46d 30m 45s",
            "46-30-45S",
        ] {
            assert_eq!(parse_angle(text).map(|angle| angle.degrees), Ok(-46.5125), "{text}");
        }
        assert_eq!(parse_angle("-0°30'"), Ok(Angle { degrees: -0.5, axis: None }));
        assert_eq!(parse_angle("7d30m E"), Ok(Angle { degrees: 7.5, axis: Some(0) }));
    }

    #[test]
    fn doubt_is_refused() {
        for text in
            ["", "N", "46 61 0", "46.5 30", "-46 30 S", "N46E", "4N6", "1 2 3 4", "46..5", "high"]
        {
            assert!(parse_angle(text).is_err(), "{text}");
        }
    }
}
