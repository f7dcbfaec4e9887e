//! Dates and times, as people, spreadsheets and learning platforms write them.

use std::sync::LazyLock;

use jiff::Timestamp;
use jiff::civil::{Date, DateTime, Time};
use jiff::tz::{Offset, TimeZone};
use regex::Regex;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Moment {
    /// A local date and time, with no time zone.
    Clock(DateTime),
    Instant(Timestamp),
}

impl Moment {
    /// Returns the local time in `zone`. A time without a zone is assumed to be in `zone` already.
    pub fn on(self, zone: &TimeZone) -> DateTime {
        match self {
            Self::Clock(time) => time,
            Self::Instant(instant) => zone.to_datetime(instant),
        }
    }

    /// Parses a date and time. A date without a time means 23:59. The error says what to write
    /// instead.
    pub fn parse(text: &str) -> Result<Self, String> {
        static TIME: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(
                r"(?x)^(.*?)(?:[\s,]+|t)
                  ([0-9]{1,2}):([0-9]{2})(?::([0-9]{2})(?:[.,][0-9]+)?)?
                  \s*(?:([ap])\.?m\.?)?
                  \s*(?:(z|utc|gmt)|([+-])([0-9]{2}):?([0-9]{2})?)?$",
            )
            .expect("a valid pattern")
        });
        let unknown = || format!("`{text}` is not a date; write it as 2026-03-14 23:59");
        let lower = text.trim().to_lowercase();
        let Some(found) = TIME.captures(&lower) else {
            return Ok(Self::Clock(date(&lower, text)?.ok_or_else(unknown)?.at(23, 59, 0, 0)));
        };
        let part = |index| found.get(index).map(|part| part.as_str());
        let number = |index| part(index).and_then(|part| part.parse::<i8>().ok()).unwrap_or(0);
        let hour = match (part(5), number(2)) {
            (None, hour) => hour,
            (Some(half), hour @ 1..=12) => hour % 12 + if half == "p" { 12 } else { 0 },
            _ => return Err(unknown()),
        };
        let time = Time::new(hour, number(3), number(4), 0).map_err(|_| unknown())?;
        let clock = date(&found[1], text)?.ok_or_else(unknown)?.to_datetime(time);
        if part(6).or(part(7)).is_none() {
            return Ok(Self::Clock(clock));
        }
        let ahead = i32::from(number(8)) * 3600 + i32::from(number(9)) * 60;
        Offset::from_seconds(if part(7) == Some("-") { -ahead } else { ahead })
            .and_then(|offset| offset.to_timestamp(clock))
            .map(Self::Instant)
            .map_err(|_| unknown())
    }
}

/// Parses a date. Returns `None` if `lower` is not a date, and an error if it is ambiguous.
fn date(lower: &str, written: &str) -> Result<Option<Date>, String> {
    const MONTHS: &str =
        "january february march april may june july august september october november december";
    const DAYS: &str = "monday tuesday wednesday thursday friday saturday sunday";
    let among = |names: &str, word: &str| {
        names.split(' ').position(|name| word.len() >= 3 && name.starts_with(word))
    };
    let (mut numbers, mut named) = (Vec::new(), None);
    for word in lower.split([' ', '\u{a0}', ',', '-', '/', '.']).filter(|word| !word.is_empty()) {
        match (word.parse::<u16>(), among(MONTHS, word)) {
            (Ok(number), _) => numbers.push(number),
            (_, Some(month)) if named.is_none() => named = Some(month as u16 + 1),
            _ if among(DAYS, word).is_some() => {}
            _ => return Ok(None),
        }
    }
    let (year, month, day) = match (named, numbers.as_slice()) {
        (Some(month), &[year @ 1000..=9999, day] | &[day, year]) => (year, month, day),
        (None, &[year @ 1000..=9999, month, day]) => (year, month, day),
        // 26-03-14 may start or end with its year.
        (None, &[_, _, 0..100]) if lower.contains('-') => return Ok(None),
        (None, &[day, month, year]) if lower.contains('.') || day > 12 || day == month => {
            (year, month, day)
        }
        (None, &[month, day @ 13..=31, year]) => (year, month, day),
        (None, [_, _, _]) => {
            return Err(format!(
                "`{written}` could have its day or its month first; write it as 2026-03-14 or 14 Mar 2026"
            ));
        }
        _ => return Ok(None),
    };
    let year = if year < 100 { year + 2000 } else { year };
    let fits = (1970..=2200).contains(&year) && month <= 12 && day <= 31;
    Ok(fits.then(|| Date::new(year as i16, month as i8, day as i8).ok()).flatten())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_each_spelling_of_a_time() {
        let evening = jiff::civil::date(2026, 3, 14).at(23, 59, 0, 0);
        for text in [
            "2026-03-14",
            "2026-03-14T23:59",
            "2026/3/14 23:59:00",
            "14.03.2026 23:59",
            "3/14/26 11:59 PM",
            "14/03/2026",
            "14-Mar-26",
            "Mar 14, 2026 11:59 p.m.",
            "Saturday, 14 March 2026, 11:59\u{202f}PM",
            "2026-03-14 23:59:00.123456000 Z",
            "2026-03-14 16:59:00 -07:00",
            "2026-03-15T05:29+0530",
        ] {
            assert_eq!(Moment::parse(text).map(|at| at.on(&TimeZone::UTC)), Ok(evening), "{text}");
        }
    }

    #[test]
    fn refuses_what_could_mean_two_things_or_nothing() {
        assert!(Moment::parse("3/4/2026").unwrap_err().contains("day or its month"));
        for text in ["", "46095", "2026-02-30", "26-03-14", "14 Mar", "2026-03-14 23:59 EST"] {
            assert!(Moment::parse(text).is_err(), "{text}");
        }
    }
}
