//! Reads a Gradescope export, which has a folder for each submission and a file that says whose
//! each folder is.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use jiff::tz::TimeZone;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::names::{EntryRole, Label};
use crate::content::decode;
use crate::model::{Moment, shorten};
use crate::submission::entries::Entry;

pub const METADATA: &str = "submission_metadata.yml";

#[derive(Deserialize)]
struct Record {
    #[serde(rename = ":submitters", alias = "submitters")]
    submitters: Vec<Submitter>,
    #[serde(rename = ":created_at", alias = "created_at")]
    created_at: Option<Time>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Time {
    Text(String),
    /// This is how Ruby on Rails writes a time that has a zone.
    WithZone {
        utc: String,
    },
    Unknown(IgnoredAny),
}

impl Time {
    /// A time that cannot be read counts as unknown, which is reported if there is a due date.
    fn moment(&self) -> Option<Moment> {
        let (Self::Text(text) | Self::WithZone { utc: text }) = self else { return None };
        match Moment::parse(text).ok()? {
            // In YAML, a time without an offset is in UTC.
            Moment::Clock(time) => TimeZone::UTC.to_timestamp(time).ok().map(Moment::Instant),
            instant => Some(instant),
        }
    }
}

#[derive(Deserialize)]
struct Submitter {
    #[serde(rename = ":name", alias = "name")]
    name: Option<String>,
    #[serde(rename = ":sid", alias = "sid")]
    sid: Option<String>,
    #[serde(rename = ":email", alias = "email")]
    email: Option<String>,
}

/// Finds the SIDs such as `N/A` or `0000` that people with different emails share.
fn placeholder_ids(records: &BTreeMap<String, Record>) -> BTreeSet<String> {
    let mut emails = BTreeMap::<_, BTreeSet<_>>::new();
    for person in records.values().flat_map(|record| &record.submitters) {
        if let Some((sid, email)) = person.sid.as_ref().zip(person.email.as_ref()) {
            emails.entry(sid).or_default().insert(email.to_lowercase());
        }
    }
    emails.retain(|sid, emails| emails.len() > 1 && !sid.contains(|c| matches!(c, '1'..='9')));
    emails.into_keys().cloned().collect()
}

/// Returns, for each folder that the file names, a label for each member of the group that handed
/// it in.
pub fn labels(metadata: &Entry) -> Result<BTreeMap<String, Vec<Label>>, String> {
    let text = decode(&fs::read(&metadata.path).map_err(|error| error.to_string())?);
    // Ruby has a tag of its own for a name that it writes in base64.
    let text = text.replace(":name: !binary ", ":name: !!binary ");
    // A large class, with its autograder's results, is far over the parser's default budget.
    // Those results are whatever the autograder wrote, and must not stop the rest from being read.
    let options = serde_saphyr::options! {
        budget: None,
        non_finite_float_policy: serde_saphyr::NonFiniteFloatPolicy::PassThrough,
        duplicate_keys: serde_saphyr::DuplicateKeyPolicy::LastWins,
    };
    let records: BTreeMap<String, Record> = serde_saphyr::from_str_with_options(&text, options)
        .map_err(|error| shorten(error.to_string().lines().next().unwrap_or(""), 200))?;
    let placeholders = placeholder_ids(&records);
    let mut labels = BTreeMap::new();
    for (folder, record) in records {
        let time = record.created_at.as_ref().and_then(Time::moment);
        let label = |person: Submitter| {
            let ids = [person.sid.filter(|sid| !placeholders.contains(sid)), person.email]
                .into_iter()
                .flatten();
            let mut ids = ids.map(|id| id.trim().to_owned()).filter(|id| !id.is_empty());
            let (id, other_id) = (ids.next().unwrap_or_else(|| folder.clone()), ids.next());
            let (name, attempt) = (person.name.unwrap_or_else(|| id.clone()), folder.clone());
            let (assignment, role) = (String::new(), EntryRole::Folder);
            Label { id, name, assignment, other_id, attempt, time, late: None, role }
        };
        let members = record.submitters.into_iter().map(label).collect();
        labels.insert(folder, members);
    }
    Ok(labels)
}
