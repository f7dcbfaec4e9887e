//! `results.json`: writing it, and reading it back.

use std::io::{self, Write};
use std::path::Path;

use serde::Deserialize;

use crate::content::normalise;
use crate::model::{FORMAT, Results, recover_causes};

#[derive(Debug, thiserror::Error)]
#[error("{path}: {cause}")]
pub struct ReadError {
    path: String,
    cause: String,
}

pub fn write(results: &Results, out: &mut dyn Write) -> io::Result<()> {
    serde_json::to_writer(&mut *out, results)?;
    out.write_all(b"\n")
}

/// Reads the results in a file, and makes sure that their parts fit together.
pub fn read(path: &Path) -> Result<Results, ReadError> {
    #[derive(Deserialize)]
    struct Version {
        format: u64,
    }

    let refuse = |cause: String| ReadError { path: path.display().to_string(), cause };
    let damaged = |what: String| {
        refuse(format!(
            "it is damaged, or is not a judge's results ({what}); grade again, or take a copy from history/"
        ))
    };
    let bytes = std::fs::read(path).map_err(|error| {
        refuse(format!("cannot read it: {error}; name a folder that `judge run` wrote"))
    })?;
    let bytes = normalise(&bytes);
    let Version { format } =
        serde_json::from_slice(&bytes).map_err(|error| damaged(error.to_string()))?;
    if format != u64::from(FORMAT) {
        return Err(refuse(format!(
            "it is in format {format}, but this judge reads format {FORMAT}; upgrade judge"
        )));
    }
    let mut results: Results =
        serde_json::from_slice(&bytes).map_err(|error| damaged(error.to_string()))?;
    for problem in &results.problems {
        let mut links =
            problem.groups.iter().flat_map(|group| group.requires.iter().chain(&group.parent));
        let aligned = |row: &crate::model::SubmissionResult| {
            row.cases.iter().map(|case| &case.name).eq(problem.cases.iter().map(|case| &case.name))
        };
        if links.any(|&index| index >= problem.groups.len())
            || !problem.submissions.iter().chain(&problem.other_attempts).all(aligned)
        {
            return Err(damaged(format!(
                "the groups, cases and submissions of {} do not match",
                problem.id
            )));
        }
    }
    results.problems.iter_mut().for_each(recover_causes);
    Ok(results)
}

/// Reads only the name of the adjustments file, which even damaged results may still give.
pub fn read_adjustments_file(path: &Path) -> Option<String> {
    #[derive(Deserialize)]
    struct Named {
        adjustments_file: Option<String>,
    }
    serde_json::from_slice::<Named>(&std::fs::read(path).ok()?).ok()?.adjustments_file
}
