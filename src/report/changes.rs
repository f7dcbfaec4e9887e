//! What a new run changes, against the results that its folder already holds.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::ErrorKind;
use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;

use super::json::JsonFile;
use crate::model::{
    CaseResult, LateWork, ProblemResult, Results, Student, SubmissionResult, Verdict, list,
    round_score,
};

/// The scores in a folder's present `results.json`.
pub enum Earlier {
    Absent,
    /// The file cannot be read. It is still kept, since a later release or a person may understand
    /// it.
    Unreadable,
    Scores(Scores),
}

#[derive(Deserialize)]
pub struct Scores {
    students: Vec<Student>,
    problems: Vec<Problem>,
    #[serde(default)]
    partial: bool,
    #[serde(default)]
    late_work: Vec<LateWork>,
}

#[derive(Deserialize)]
struct Problem {
    id: String,
    submissions: Vec<EarlierRow>,
}

#[derive(Deserialize)]
struct EarlierRow {
    student: Option<String>,
    score: Option<f64>,
    cases: Box<[Case]>,
}

#[derive(Deserialize)]
struct Case {
    name: Arc<str>,
    verdict: Verdict,
    score: Option<f64>,
}

/// All that a new run changes.
pub struct Changes<'a> {
    pub scores: Vec<Change<'a>>,
    /// The students who are new, and those who are no longer graded.
    pub new: Vec<&'a str>,
    pub gone: Vec<&'a str>,
}

/// One student's score on one problem, before and after.
pub struct Change<'a> {
    pub problem: &'a str,
    pub student: &'a str,
    pub before: Option<f64>,
    pub after: Option<f64>,
    /// This says in words on which cases it changed.
    pub cases: String,
}

impl Earlier {
    pub fn read(path: &Path) -> Self {
        match JsonFile::open(path) {
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                Self::Absent
            }
            file => file.and_then(|mut file| file.parse()).map_or(Self::Unreadable, Self::Scores),
        }
    }

    pub fn late_work(&self) -> Vec<LateWork> {
        match self {
            Self::Scores(scores) => scores.late_work.clone(),
            Self::Absent | Self::Unreadable => Vec::new(),
        }
    }

    /// What [`Self::read`] gives for the file that `results` were read from.
    pub fn of(results: &Results) -> Self {
        let case = |own: &CaseResult| Case {
            name: Arc::clone(&own.name),
            verdict: own.verdict,
            score: own.score,
        };
        let row = |own: &SubmissionResult| EarlierRow {
            student: own.student.clone(),
            score: own.score,
            cases: own.cases.iter().map(case).collect(),
        };
        let problem = |own: &ProblemResult| Problem {
            id: own.id.clone(),
            submissions: own.submissions.iter().map(row).collect(),
        };
        Self::Scores(Scores {
            students: results.students.clone(),
            problems: results.problems.iter().map(problem).collect(),
            partial: results.partial,
            late_work: results.late_work.clone(),
        })
    }

    /// Whether writing `results` would lose a student or a score.
    pub fn differs_from(&self, results: &Results) -> bool {
        let Self::Scores(scores) = self else { return matches!(self, Self::Unreadable) };
        let student = |student: &Student| (student.id.clone(), student.total, student.max_total);
        let before = scores
            .problems
            .iter()
            .flat_map(|problem| problem.submissions.iter().map(|row| (&problem.id, &row.student)));
        let after = results
            .problems
            .iter()
            .flat_map(|problem| problem.submissions.iter().map(|row| (&problem.id, &row.student)));
        !scores.students.iter().map(student).eq(results.students.iter().map(student))
            || scores.partial != results.partial
            || !before.eq(after)
            || !self.changes(results).is_empty()
    }

    pub fn compare<'a>(&'a self, results: &'a Results) -> Changes<'a> {
        let [new, gone] = self.new_and_gone_students(results);
        Changes { scores: self.changes(results), new, gone }
    }

    /// Lists who gained or lost points, the greatest losses first.
    fn changes<'a>(&self, results: &'a Results) -> Vec<Change<'a>> {
        let Self::Scores(scores) = self else { return Vec::new() };
        let rows = scores.problems.iter().flat_map(|problem| {
            problem
                .submissions
                .iter()
                .filter_map(|row| Some(((problem.id.as_str(), row.student.as_deref()?), row)))
        });
        let rows: HashMap<_, _> = rows.collect();
        let mut changes = Vec::new();
        for (problem, row) in results
            .problems
            .iter()
            .flat_map(|problem| problem.graded().map(move |row| (problem.id.as_str(), row)))
        {
            let student = row.student.as_deref().unwrap_or_default();
            let Some(old) = rows.get(&(problem, student)) else { continue };
            let same_cases = old
                .cases
                .iter()
                .map(|case| (&*case.name, case.score))
                .eq(row.cases.iter().map(|case| (&*case.name, case.score)));
            let cases = if same_cases { String::new() } else { cases_changed(old, row) };
            if old.score != row.score || !cases.is_empty() {
                changes.push(Change {
                    problem,
                    student,
                    before: old.score,
                    after: row.score,
                    cases,
                });
            }
        }
        changes.sort_by(|a, b| a.gain().total_cmp(&b.gain()));
        changes
    }

    /// The students who are new in `results`, and those who are no longer in it.
    fn new_and_gone_students<'a>(&'a self, results: &'a Results) -> [Vec<&'a str>; 2] {
        let Self::Scores(scores) = self else { return Default::default() };
        let ids = |students: &'a [Student]| {
            students
                .iter()
                .map(|student| student.id.as_str())
                .collect::<std::collections::BTreeSet<_>>()
        };
        let (before, after) = (ids(&scores.students), ids(&results.students));
        [after.difference(&before).copied().collect(), before.difference(&after).copied().collect()]
    }
}

impl Change<'_> {
    pub fn gain(&self) -> f64 {
        self.after.zip(self.before).map_or(0.0, |(after, before)| round_score(after - before))
    }
}

/// Cases by name, each with a number whose sign says whether it gained or lost.
type Gains<'a> = Vec<(Cow<'a, str>, f64)>;

fn cases_changed(old: &EarlierRow, new: &SubmissionResult) -> String {
    // A new or a corrected case shifts the points of the others in its group, but they are not the
    // cause.
    let mut gains = verdict_changes(old, new);
    if gains.is_empty() && new.score != old.score {
        gains = point_changes(old, new);
    }
    let side = |word: &str, sign: f64| {
        Some(list(gains.iter().filter(|(_, gain)| gain * sign > 1e-9).map(|(name, _)| name), 4))
            .filter(|names| !names.is_empty())
            .map(|names| format!("{word} on {names}"))
    };
    [side("gained", 1.0), side("lost", -1.0)].into_iter().flatten().collect::<Vec<_>>().join("; ")
}

fn verdict_changes<'a>(old: &EarlierRow, new: &'a SubmissionResult) -> Gains<'a> {
    let verdicts: HashMap<_, _> =
        old.cases.iter().map(|case| (&*case.name, case.verdict)).collect();
    let has_dropped = new.score < old.score;
    let changed = new.cases.iter().filter_map(|case| {
        let gain = match (verdicts.get(&*case.name), case.verdict) {
            (Some(&before), Verdict::Accepted) if before != Verdict::Accepted => 1.0,
            (Some(Verdict::Accepted), now) if now.is_failure() => -1.0,
            (None, now) if now.is_failure() && has_dropped => -1.0,
            _ => return None,
        };
        Some((Cow::Borrowed(&*case.name), gain))
    });
    changed.collect()
}

fn point_changes<'a>(old: &EarlierRow, new: &'a SubmissionResult) -> Gains<'a> {
    let mut gains = Gains::new();
    let mut before: HashMap<&str, f64> =
        old.cases.iter().map(|case| (&*case.name, case.score.unwrap_or(0.0))).collect();
    for case in &new.cases {
        gains.push((
            Cow::Borrowed(&case.name),
            case.score.unwrap_or(0.0) - before.remove(&*case.name).unwrap_or(0.0),
        ));
    }
    gains.extend(old.cases.iter().filter_map(|case| {
        Some((format!("{} (removed)", case.name).into(), -before.get(&*case.name)?))
    }));
    gains
}
