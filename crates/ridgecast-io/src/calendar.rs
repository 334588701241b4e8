//! Dates and times, in the forms that people and spreadsheets write.

use crate::error::quoted;
use jiff::civil::{Date, Time};
use jiff::tz::{Offset, TimeZone};
use std::fmt;
use std::time::SystemTime;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] =
    ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

/// Why a date or a time was refused.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DateError(String);

impl fmt::Display for DateError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for DateError {}

/// Parses a date such as `2026-06-21`, `21.6.2026`, `6/21/2026` or `21 June 2026`, and returns noon
/// UTC on that day.
///
/// # Errors
/// If there is no such day, or the text is ambiguous, as `01/02/2026` is.
pub fn parse_date(text: &str) -> Result<SystemTime, DateError> {
    let parse = || {
        let (day, clock) = split_at_clock(text);
        // A spreadsheet may add midnight to a date.
        if !clock.is_empty() && time_of(clock)? != (Time::midnight(), "") {
            return Err("it has a time of day; give the date alone".to_owned());
        }
        moment(date_of(day)?, Time::constant(12, 0, 0, 0), &TimeZone::UTC)
    };
    parse().map_err(|cause| DateError(format!("{} is not a usable date: {cause}", quoted(text))))
}

/// Parses a date as [`parse_date`] does, then a time such as `14:30` or `2:30 PM`, and then a zone:
/// `UTC`, `+02:00` or a name such as `Europe/Zurich`.
///
/// # Errors
/// As [`parse_date`], or if the zone is missing, or its clocks skip or repeat that time.
pub fn parse_time(text: &str) -> Result<SystemTime, DateError> {
    let parse = || {
        let (day, clock) = split_at_clock(text);
        let (date, (time, zone)) = (date_of(day)?, time_of(clock)?);
        moment(date, time, &zone_of(zone)?)
    };
    parse().map_err(|cause| DateError(format!("{} is not a usable time: {cause}", quoted(text))))
}

fn moment(date: Date, time: Time, zone: &TimeZone) -> Result<SystemTime, String> {
    let moment = zone.to_ambiguous_timestamp(date.to_datetime(time)).unambiguous();
    let moment = moment.map_err(|_| "the clocks change then; give the offset, such as +02:00")?;
    moment.try_into().map_err(|_| "this system's clock does not reach it".to_owned())
}

/// Splits the text into its date and the rest, which starts at the hour before the first colon.
fn split_at_clock(text: &str) -> (&str, &str) {
    let Some(colon) = text.find(':') else { return (text, "") };
    let day = text[..colon].trim_end_matches(|each: char| each.is_ascii_digit());
    let before_letter = day
        .strip_suffix(['T', 't'])
        .filter(|rest| rest.ends_with(|each: char| each.is_ascii_digit()));
    (before_letter.unwrap_or(day), &text[day.len()..])
}

fn date_of(text: &str) -> Result<Date, String> {
    let lower = text.to_lowercase();
    let is_among = |word: &str, name: &str| word.len() >= 3 && name.starts_with(word);
    let (mut numbers, mut named_month) = (Vec::new(), None);
    for word in lower
        .split(|each: char| !each.is_alphanumeric() || "年月日".contains(each))
        .filter(|word| !word.is_empty())
    {
        let digits = ["st", "nd", "rd", "th"]
            .iter()
            .find_map(|ending| word.strip_suffix(ending))
            .unwrap_or(word);
        if let Ok(number) = digits.parse::<i32>() {
            numbers.push((number, digits.len()));
        } else if let Some(month) =
            MONTHS.iter().position(|name| is_among(word, name)).filter(|_| named_month.is_none())
        {
            named_month = Some(month as i32 + 1);
        } else if !WEEKDAYS.iter().any(|name| is_among(word, name)) && !["of", "at"].contains(&word)
        {
            return Err(format!(
                "{} is not a month; write the date as in 2026-06-21",
                quoted(word)
            ));
        }
    }
    let [year, month, day] = match (&numbers[..], named_month) {
        (&[(year, 4), (day, ..=2)] | &[(day, ..=2), (year, 4)], Some(month)) => [year, month, day],
        (&[(whole, 8)], None) => [whole / 10_000, whole / 100 % 100, whole % 100],
        (&[(year, 4), (month, _), (day, _)], None) => [year, month, day],
        // A date written with full stops always has the day first.
        (&[(day, _), (month, _), (year, 4)], None)
            if day > 12 || day == month || text.contains('.') =>
        {
            [year, month, day]
        }
        (&[(month, _), (day @ 13.., _), (year, 4)], None) => [year, month, day],
        (&[(one, _), (other, _), (year, 4)], None) => {
            return Err(format!(
                "it is ambiguous; write {year}-{other:02}-{one:02} or {year}-{one:02}-{other:02}"
            ));
        }
        _ => {
            return Err(
                "it needs a day, a month and a year of four digits, as in 2026-06-21".into()
            );
        }
    };
    let date =
        || Date::new(year.try_into().ok()?, month.try_into().ok()?, day.try_into().ok()?).ok();
    date().ok_or_else(|| format!("month {month} of {year} has no day {day}"))
}

/// Parses the time of day at the start of `text`. Also returns the rest, which should be the zone.
fn time_of(text: &str) -> Result<(Time, &str), String> {
    let rest = text.trim_start_matches(|each: char| each.is_ascii_digit() || ":.,".contains(each));
    let (clock, rest) = (text[..text.len() - rest.len()].trim_end_matches(','), rest.trim());
    let word =
        rest.split(|each: char| each.is_whitespace() || "+-".contains(each)).next().unwrap_or("");
    let is_afternoon =
        ["am", "pm"].iter().position(|half| word.replace('.', "").eq_ignore_ascii_case(half));
    let parse = || {
        let (hour, minutes) = clock.split_once(':')?;
        let hour = match (hour.parse::<usize>().ok()?, is_afternoon) {
            (hour, None) => hour,
            (hour @ 1..=12, Some(half)) => hour % 12 + 12 * half,
            _ => return None,
        };
        format!("{hour:02}:{minutes}").parse().ok()
    };
    let zone = if is_afternoon.is_some() { rest[word.len()..].trim() } else { rest };
    parse()
        .map(|time| (time, zone))
        .ok_or_else(|| "it needs a time of day, as in 14:30 or 2:30 PM".to_owned())
}

fn zone_of(text: &str) -> Result<TimeZone, String> {
    let upper = text.to_uppercase().replace('\u{2212}', "-");
    let offset = ["UTC", "GMT", "Z"]
        .iter()
        .find_map(|name| upper.strip_prefix(name))
        .unwrap_or(&upper)
        .trim();
    let fixed = || {
        let (sign, digits) = offset
            .strip_prefix('+')
            .map(|rest| (1, rest))
            .or(offset.strip_prefix('-').map(|rest| (-1, rest)))?;
        let (hours, minutes) = digits
            .split_once(':')
            .or(digits.split_at_checked(2).filter(|_| digits.len() == 4))
            .unwrap_or((digits, "0"));
        let [hours, minutes] =
            [hours.parse::<u8>().ok()?, minutes.parse().ok().filter(|&minutes| minutes < 60)?]
                .map(i32::from);
        Offset::from_seconds(sign * (hours * 60 + minutes) * 60).ok().map(TimeZone::fixed)
    };
    // Only full names are accepted, because an abbreviation such as CET or IST is ambiguous.
    let named = || text.contains('/').then(|| TimeZone::get(text).ok()).flatten();
    let zone = if offset.is_empty() && !text.is_empty() {
        Some(TimeZone::UTC)
    } else {
        fixed().or_else(named)
    };
    zone.ok_or_else(|| {
        "end it with a time zone: UTC, an offset such as +02:00, or a name such as Europe/Zurich"
            .to_owned()
    })
}
