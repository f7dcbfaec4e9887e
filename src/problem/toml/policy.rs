//! The `[policy]` table. A problem's keys override its assignment's, one by one.

use jiff::tz::TimeZone;

use super::document::Document;
use super::raw::{self, At};
use crate::model::{Amount, Moment, Penalty, Policy, parse_minutes};

impl Document<'_> {
    pub fn policy(&self, raw: &Option<raw::Policy>, policy: &mut Policy) {
        let Some(raw) = raw else { return };
        if let Some(at) = &raw.timezone {
            let known = TimeZone::get(at).ok().and_then(|zone| Some(zone.iana_name()?.to_owned()));
            policy.timezone = known.or_else(|| {
                self.refuse(at, "this machine knows no such time zone; name one like \"America/New_York\" or \"UTC\", or install tzdata")
            });
        }
        if let Some(at) = &raw.due {
            let zone = policy.timezone.as_deref().and_then(|name| TimeZone::get(name).ok());
            policy.due = match (Moment::parse(at), zone) {
                (Err(why), _) => self.refuse(at, why),
                (Ok(due), Some(zone)) => Some(due.on(&zone)),
                (Ok(_), None) if raw.timezone.is_some() => None,
                (Ok(_), None) => self.refuse(at, "a due date needs the course's time zone; add a line like `timezone = \"America/New_York\"`"),
            };
        }
        if let Some(at) = &raw.grace {
            let grace = self.phrase(at, parse_minutes, "\"15 min\" or \"2 hours\"");
            policy.grace_minutes = grace.unwrap_or(0);
        }
        if let Some(at) = &raw.penalty {
            let like = "\"10% per day\", \"1 point per 2 hours\" or \"25%\"";
            policy.penalty = self.phrase(at, Penalty::parse, like);
        }
        if let Some(at) = &raw.max_penalty {
            policy.max_penalty = self.phrase(at, Amount::parse, "\"50%\" or \"5 points\"");
        }
        policy.attempt = raw.attempt.as_deref().copied().unwrap_or(policy.attempt);
    }

    fn phrase<T>(&self, at: &At<String>, parse: fn(&str) -> Option<T>, like: &str) -> Option<T> {
        parse(at).or_else(|| self.refuse(at, format!("write this with its unit, like {like}")))
    }
}
