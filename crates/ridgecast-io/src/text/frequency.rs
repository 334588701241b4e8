//! Radio frequencies, with their units.

/// The units in lower case, each with its hertz.
pub(crate) const FREQUENCY_UNITS: [(&str, f64); 4] =
    [("ghz", 1e9), ("mhz", 1e6), ("khz", 1e3), ("hz", 1.0)];

/// Splits a text such as `5.8 GHz` into its number and the hertz in its unit. A bare number could mean MHz or GHz.
pub fn split_frequency(text: &str) -> Option<(&str, f64)> {
    FREQUENCY_UNITS.into_iter().find_map(|(name, hertz)| {
        let (number, unit) =
            text.split_at_checked(text.trim_end().len().checked_sub(name.len())?)?;
        unit.trim_end().eq_ignore_ascii_case(name).then_some((number.trim(), hertz))
    })
}
