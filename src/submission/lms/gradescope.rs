//! Reads a Gradescope export, which has a folder for each submission and a file that says whose
//! each folder is.

use std::collections::BTreeMap;
use std::fs;

use jiff::tz::TimeZone;
use serde::Deserialize;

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
    created_at: Option<String>,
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

/// Returns, for each folder that the file names, a label for each member of the group that handed
/// it in.
pub fn labels(metadata: &Entry) -> Result<BTreeMap<String, Vec<Label>>, String> {
    let text = decode(&fs::read(&metadata.path).map_err(|error| error.to_string())?);
    // A large class, with its autograder's results, is far over the parser's default budget.
    let options = serde_saphyr::options! { budget: None };
    let records: BTreeMap<String, Record> = serde_saphyr::from_str_with_options(&text, options)
        .map_err(|error| shorten(error.to_string().lines().next().unwrap_or(""), 200))?;
    let mut labels = BTreeMap::new();
    for (folder, record) in records {
        let time = match record.created_at.as_deref().map(Moment::parse).transpose() {
            // In YAML, a time without an offset is in UTC.
            Ok(Some(Moment::Clock(time))) => {
                TimeZone::UTC.to_timestamp(time).ok().map(Moment::Instant)
            }
            Ok(time) => time,
            Err(why) => return Err(format!("{folder}: {why}")),
        };
        let label = |person: Submitter| {
            let mut ids = [person.sid, person.email].into_iter().flatten();
            let id = ids.find(|id| !id.trim().is_empty()).unwrap_or_else(|| folder.clone());
            let name = person.name.unwrap_or_else(|| id.clone());
            Label { id, name, attempt: folder.clone(), time, late: None, role: EntryRole::Folder }
        };
        let members = record.submitters.into_iter().map(label).collect();
        labels.insert(folder, members);
    }
    Ok(labels)
}
