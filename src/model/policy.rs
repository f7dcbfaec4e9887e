//! What lateness costs, and what an instructor grants to one student.
//!
//! All times are local times in the course's time zone, so a day runs from 23:59 to 23:59 even when
//! the clocks change. Seconds never count.

use jiff::SignedDuration;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use super::json::{is_false, number};
use super::{count, parse_duration, round_score};

const HOUR: i64 = 60;
const DAY: i64 = 24 * HOUR;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Policy {
    /// The IANA name of the zone that the course's clocks are in.
    pub timezone: Option<String>,
    pub due: Option<DateTime>,
    pub grace_minutes: u32,
    pub penalty: Option<Penalty>,
    pub max_penalty: Option<Amount>,
    pub attempt: Counted,
}

/// Which of a student's attempts counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Counted {
    /// The last one. The others are not graded.
    #[default]
    Latest,
    /// The one that scores most after penalties.
    Best,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Penalty {
    pub amount: Amount,
    /// It is charged for each period of this length that has begun; without one, only once.
    pub per_minutes: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Amount {
    Points(f64),
    /// A percentage of the problem's maximum.
    Percent(f64),
}

/// What the platform says of a class's submission, above all when it came in.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Arrival {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<DateTime>,
    /// The zone of `time`, if that is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timezone: Option<String>,
    /// Whether the platform marked it late, where it says that and gives no time.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub late: Option<bool>,
    /// The attempt's number, from 1, if the student made several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attempt: Option<u32>,
    /// A second id of the student, which a gradebook may have in place of the first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub other_id: Option<String>,
    /// Whether `time` is from a Moodle worksheet, and not from the download.
    #[serde(skip_serializing_if = "is_false")]
    pub from_worksheet: bool,
    /// A later due date that the platform has granted to this student.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub extended_until: Option<DateTime>,
    #[serde(skip_serializing_if = "WorksheetFacts::is_empty")]
    pub worksheet: WorksheetFacts,
    /// The times of all the student's uploads in the download that this command read.
    #[serde(skip)]
    pub uploads: Vec<DateTime>,
}

/// What else a Moodle worksheet said of the work. It is stored, so that the warnings that follow
/// from it outlast the command that read the worksheet.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct WorksheetFacts {
    pub draft: bool,
    /// Whether it gave a time, and did not call that late.
    pub on_time: bool,
    /// Whether the extension was granted to only some members of the team.
    pub partly_extended: bool,
    /// The time that the graded work had, before a newer worksheet gave a later one.
    pub graded_as_of: Option<DateTime>,
    /// Whether a regrade brought other files, so that the time may be that of the earlier ones.
    #[serde(skip_serializing_if = "is_false")]
    pub replaced: bool,
    /// A member of another team, whose number as a participant is this team's id.
    pub same_number: Option<String>,
    /// Whether this command graded the work anew, and took its time from the earlier results.
    #[serde(skip)]
    pub regraded: bool,
}

impl WorksheetFacts {
    pub fn is_empty(&self) -> bool {
        *self == Self { regraded: self.regraded, ..Self::default() }
    }
}

/// What the adjustments file holds for one student on one problem.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Grant {
    pub extension: Option<Extension>,
    /// This replaces the time of their last attempt.
    pub submitted: Option<DateTime>,
    /// This replaces what the cases earn, even if the work is ungraded. It has a comment too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score: Option<(Amount, String)>,
    /// Points added or taken, each with its comment.
    pub manual: Vec<(Amount, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Extension {
    Minutes(u32),
    Until(DateTime),
    Unlimited,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lateness {
    OnTime,
    Minutes(i64),
    /// Marked late, by an unknown time.
    Marked,
    /// Marked late, with an extension that may or may not cover it.
    Extended,
    Unknown,
}

/// One step from a raw score to the final one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Adjustment {
    /// `late` or `manual`.
    pub kind: String,
    #[serde(serialize_with = "number")]
    pub points: f64,
    pub comment: String,
}

/// Reads `15 min`, `2 days` or `1 week`. The unit is required: a bare number would be ambiguous.
pub fn parse_minutes(text: &str) -> Option<u32> {
    let text = text.trim().to_lowercase();
    let (mut rest, mut seconds) = (text.as_str(), 0.0);
    loop {
        // Each part is a number and a unit, as in `1 day 12 hours`.
        let unit = rest.find(char::is_alphabetic)?;
        let end = rest[unit..].find(|c: char| !c.is_alphabetic());
        let (part, after) = rest.split_at(end.map_or(rest.len(), |end| unit + end));
        seconds += match part.strip_suffix("weeks").or(part.strip_suffix("week")) {
            Some(weeks) => parse_duration(&format!("{weeks}d"))?.as_secs_f64() * 7.0,
            None => parse_duration(part)?.as_secs_f64(),
        };
        if after.is_empty() {
            return u32::try_from((seconds / 60.0).ceil() as u64).ok();
        }
        rest = after.trim_start_matches([' ', ',']).trim_start_matches("and ");
    }
}

/// Writes a time such as `2 days 3 hours 1 minute`.
fn show_minutes(minutes: i64) -> String {
    let parts =
        [(minutes / DAY, "day"), (minutes % DAY / HOUR, "hour"), (minutes % HOUR, "minute")];
    let parts = parts.into_iter().filter(|&(number, _)| number > 0);
    parts.map(|(number, unit)| count(number as usize, unit)).collect::<Vec<_>>().join(" ")
}

impl Amount {
    /// Reads `10%` or `2 points`.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let (number, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.')?);
        let number: f64 = number.parse().ok()?;
        match unit.trim() {
            "%" if number <= 100.0 => Some(Self::Percent(number)),
            "point" | "points" | "pt" | "pts" if number <= 1e9 => Some(Self::Points(number)),
            _ => None,
        }
    }

    pub fn of(self, most: f64) -> f64 {
        match self {
            Self::Points(points) => points,
            Self::Percent(percent) => most * percent / 100.0,
        }
    }
}

impl Penalty {
    /// Reads `25%`, `10% per day` or `1 point per 2 hours`.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.to_lowercase();
        let Some((amount, period)) = text.split_once(" per ").or(text.split_once('/')) else {
            return Some(Self { amount: Amount::parse(&text)?, per_minutes: None });
        };
        let minutes = parse_minutes(period).or_else(|| parse_minutes(&format!("1{period}")));
        Some(Self {
            amount: Amount::parse(amount)?,
            per_minutes: Some(minutes.filter(|&m| m > 0)?),
        })
    }
}

impl Policy {
    pub fn is_default(&self) -> bool {
        *self == Self::default()
    }

    /// Lateness starts where the extension and then the grace period end.
    pub fn lateness(&self, arrival: &Arrival, extension: Option<Extension>) -> Lateness {
        let minute = |time: DateTime| time.duration_since(DateTime::MIN).as_mins();
        let due = match extension {
            Some(Extension::Unlimited) => return Lateness::OnTime,
            Some(Extension::Until(time)) => Some(minute(time)),
            Some(Extension::Minutes(more)) => self.due.map(|due| minute(due) + i64::from(more)),
            None => self.due.max(arrival.extended_until).map(minute),
        };
        match (arrival.time.zip(due), arrival.late) {
            (Some((time, due)), _) => match minute(time) - due - i64::from(self.grace_minutes) {
                ..=0 => Lateness::OnTime,
                minutes => self.without_skipped_hour(time, minutes),
            },
            (None, Some(true)) if extension.is_some() => Lateness::Extended,
            (None, Some(true)) => Lateness::Marked,
            (None, Some(false)) => Lateness::OnTime,
            (None, None) => Lateness::Unknown,
        }
    }

    /// Work that came at `time` is `late` by the clock. An hour that the clocks have skipped counts only towards whole days.
    fn without_skipped_hour(&self, time: DateTime, late: i64) -> Lateness {
        let grace = i64::from(self.grace_minutes);
        let skipped = || {
            let zone = TimeZone::get(self.timezone.as_ref()?).ok()?;
            let due = time.checked_sub(SignedDuration::from_mins(late + grace)).ok()?;
            let passed = zone.to_timestamp(time).ok()?.duration_since(zone.to_timestamp(due).ok()?);
            Some(late + grace - passed.as_mins())
        };
        let really = late - skipped().unwrap_or(0).max(0);
        let period = self.penalty.and_then(|own| own.per_minutes).map_or(DAY, i64::from);
        match really {
            ..=0 if grace % DAY != 0 => Lateness::OnTime,
            1.. if period % DAY != 0 => Lateness::Minutes(really),
            _ => Lateness::Minutes(late),
        }
    }

    /// Applies the late penalty and the manual adjustments to `raw` out of `most`. Returns the
    /// unrounded score and the steps that lead to it. No step takes the score below zero.
    pub fn adjust(
        &self,
        (raw, most): (f64, f64),
        lateness: Lateness,
        manual: &[(Amount, String)],
    ) -> (f64, Vec<Adjustment>) {
        let late = self.charge(lateness, most).filter(|&(cost, _)| cost.min(raw) > 0.0);
        let mut manual: Vec<_> =
            manual.iter().map(|(amount, why)| ("manual", amount.of(most), why.clone())).collect();
        // Additions come first, so that the order of the file's rows cannot change a score.
        manual.sort_by_key(|&(_, points, _)| points < 0.0);
        let mut score = raw;
        let steps = late.map(|(cost, why)| ("late", -cost, why)).into_iter().chain(manual);
        let steps = steps.map(|(kind, points, comment)| {
            let points = points.max(-score);
            score += points;
            Adjustment { kind: kind.into(), points: round_score(points), comment }
        });
        let steps = steps.collect();
        (score, steps)
    }

    fn charge(&self, lateness: Lateness, most: f64) -> Option<(f64, String)> {
        let penalty = self.penalty?;
        let period = penalty.per_minutes.map(|minutes| i64::from(minutes.max(1)));
        let (times, why) = match (lateness, period) {
            (Lateness::Minutes(late), _) => (
                period.map_or(1, |period| (late + period - 1) / period),
                format!(
                    "{} late{}",
                    show_minutes(late),
                    if self.grace_minutes > 0 { ", after the grace period" } else { "" }
                ),
            ),
            (Lateness::Marked, Some(period)) => {
                (1, format!("marked LATE, counted as {}", show_minutes(period)))
            }
            (Lateness::Marked, None) => (1, "marked LATE".into()),
            _ => return None,
        };
        let limit = self.max_penalty.map_or(f64::INFINITY, |limit| limit.of(most));
        Some(((penalty.amount.of(most) * times as f64).min(limit), why))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_hour_that_the_clocks_skip_is_not_charged() {
        for (penalty, hours) in [("1 point per 12 hours", 12), ("1 point per day", 13)] {
            let policy = Policy {
                timezone: Some("Europe/Berlin".into()),
                due: "2026-03-28T23:59".parse().ok(),
                penalty: Penalty::parse(penalty),
                ..Policy::default()
            };
            let arrival = Arrival { time: "2026-03-29T12:59".parse().ok(), ..Arrival::default() };
            assert_eq!(policy.lateness(&arrival, None), Lateness::Minutes(hours * HOUR));
            assert_eq!(
                Policy { grace_minutes: 12 * 60, ..policy }.lateness(&arrival, None),
                Lateness::OnTime
            );
        }
    }

    #[test]
    fn reads_penalties_and_refuses_bare_numbers() {
        let read = |text| Penalty::parse(text).map(|found| (found.amount, found.per_minutes));
        assert_eq!(read("10% per day"), Some((Amount::Percent(10.0), Some(1440))));
        assert_eq!(read("0.5 Points / 2 hours"), Some((Amount::Points(0.5), Some(120))));
        assert_eq!(read("5%/week"), Some((Amount::Percent(5.0), Some(10_080))));
        assert_eq!(read("25 %"), Some((Amount::Percent(25.0), None)));
        for bad in ["10", "-5%", "120%", "10% per", "10% per 0 days", "10% per 2", "1,5%"] {
            assert_eq!(read(bad), None, "{bad}");
        }
    }

    #[test]
    fn each_period_that_has_begun_is_charged_up_to_the_limit() {
        let policy = Policy {
            due: "2026-03-01T23:59".parse().ok(),
            grace_minutes: 15,
            penalty: Penalty::parse("10% per day"),
            max_penalty: Amount::parse("35%"),
            ..Policy::default()
        };
        for (time, score) in [
            ("2026-03-02T00:14:59", 8.0),
            ("2026-03-02T00:15:00", 7.0),
            ("2026-03-03T00:14:59", 7.0),
            ("2026-03-03T00:15:00", 6.0),
            ("2026-04-01T00:00:00", 4.5),
        ] {
            let arrival = Arrival { time: time.parse().ok(), ..Arrival::default() };
            let lateness = policy.lateness(&arrival, None);
            assert_eq!(policy.adjust((8.0, 10.0), lateness, &[]).0, score, "{time}");
        }
    }

    #[test]
    fn the_steps_add_up_and_never_go_below_zero() {
        let policy = Policy { penalty: Penalty::parse("50%"), ..Policy::default() };
        let manual =
            [(Amount::Points(-9.0), "copied".into()), (Amount::Points(1.0), "neat".into())];
        let (score, steps) = policy.adjust((3.0, 10.0), Lateness::Marked, &manual);
        assert_eq!(steps.iter().map(|step| step.points).collect::<Vec<_>>(), [-3.0, 1.0, -1.0]);
        assert_eq!(score, 0.0);
    }
}
