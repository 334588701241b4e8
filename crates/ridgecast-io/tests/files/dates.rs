//! Dates and times as people and spreadsheets write them.

use ridgecast_io::{parse_date, parse_time};
use std::time::{Duration, UNIX_EPOCH};

/// 2026-06-21 at 12:00 UTC.
const NOON: Duration = Duration::from_secs(1_782_043_200);

#[test]
fn every_common_form_gives_the_same_moment() {
    for date in [
        "2026-06-21",
        "2026/6/21",
        "20260621",
        "21.6.2026",
        "21/06/2026",
        "6/21/2026",
        "21-Jun-2026",
        "June 21st, 2026",
        " Sunday, 21 JUNE 2026 ",
        "2026年6月21日",
        "2026-06-21 00:00:00",
        "6/21/2026 12:00 AM",
    ] {
        assert_eq!(parse_date(date), Ok(UNIX_EPOCH + NOON), "{date}");
    }
    for time in [
        "2026-06-21T12:00:00.000Z",
        "21.06.2026 14:00 +02:00",
        "6/21/2026 5:00 am -0700",
        "June 21, 2026 at 5:30:00 P.M. UTC+5:30",
        "2026-06-21 12:00 gmt",
        "2026-06-21t14:00+02",
    ] {
        assert_eq!(parse_time(time), Ok(UNIX_EPOCH + NOON), "{time}");
    }
}

#[test]
fn what_is_in_doubt_is_refused() {
    for (time, cause) in [
        ("01/02/2026 12:00 UTC", "write 2026-02-01 or 2026-01-02"),
        ("21/06/26 12:00 UTC", "a year of four digits"),
        ("46194.5", "a year of four digits"),
        ("2026-02-30 12:00 UTC", "has no day 30"),
        ("2026-06-21", "a time of day"),
        ("2026-06-21 13:00 PM UTC", "a time of day"),
        ("2026-06-21 12:00", "a time zone"),
        ("2026-06-21 12:00 IST", "a time zone"),
        ("21 Juin 2026 12:00Z", "not a month"),
    ] {
        let message = parse_time(time).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    assert!(parse_date("2026-06-21 14:00").is_err());
}

#[test]
fn a_named_zone_has_its_summer_time() {
    assert_eq!(parse_time("2026-06-21 14:00 Europe/Zurich"), Ok(UNIX_EPOCH + NOON));
    assert!(
        parse_time("2026-10-25 02:30 Europe/Zurich")
            .unwrap_err()
            .to_string()
            .contains("the clocks change")
    );
}
