//! Remembers the work that `--student` took from outside the class's folder.
//!
//! A later run on that folder does not find the work, and must not drop it without a word.

use jiff::civil::DateTime;
use serde::{Deserialize, Serialize};

use super::{Digest, ProblemResult, Results, SubmissionResult, may_be_needed};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LateWork {
    pub problem: String,
    pub student: String,
    /// The folder or archive that held it, as the command named it.
    pub from: String,
    /// When it was handed in, if the download said so.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time: Option<DateTime>,
    /// The digests of its files, other than documents.
    pub files: Vec<Digest>,
}

impl LateWork {
    pub fn of(row: &SubmissionResult, problem: &str, from: &str) -> Self {
        let needed = row.sources.iter().filter(|source| may_be_needed(&source.path));
        Self {
            problem: problem.to_owned(),
            student: row.student.clone().unwrap_or_default(),
            from: from.to_owned(),
            time: row.upload_time(),
            files: needed.map(|source| source.digest).collect(),
        }
    }

    /// Tells whether `problem` has neither this work nor a later upload of the same student.
    pub fn is_absent_from(&self, problem: &ProblemResult) -> bool {
        let rows = problem.submissions.iter().chain(&problem.other_attempts);
        let mut own = rows.filter(|row| row.student.as_ref() == Some(&self.student));
        !own.any(|row| {
            let has = |digest: &Digest| row.sources.iter().any(|file| file.digest == *digest);
            let is_later = row.upload_time().zip(self.time).is_some_and(|(own, late)| own > late);
            is_later || self.files.iter().all(has)
        })
    }
}

impl Results {
    /// The late work that these results should have, and do not.
    pub fn dropped_late_work(&self) -> impl Iterator<Item = &LateWork> {
        self.late_work.iter().filter(|late| self.shard.is_none() && self.lacks(late) == Some(true))
    }

    /// Takes over the late work of the results that these replace, unless the class now has it.
    pub fn remember_late_work(&mut self, mut earlier: Vec<LateWork>) {
        earlier.retain(|late| self.lacks(late) != Some(false));
        self.late_work = earlier;
    }

    /// Returns `None` if these results are not for the problem of `late`.
    fn lacks(&self, late: &LateWork) -> Option<bool> {
        let problem = self.problems.iter().find(|problem| problem.id == late.problem)?;
        Some(late.is_absent_from(problem))
    }
}
