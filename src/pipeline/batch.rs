//! The second and third steps: preparing the loaded problems, and grading their submissions.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::failure::Failure;
use super::load::Loaded;
use crate::grade::{self, Grader, Prepared, Progress};
use crate::model::{self, FORMAT, ProblemResult, Results, Student, Submission};
use crate::report::ReportsFolder;
use crate::sandbox::Scratch;
use crate::submission::Roster;

/// Prepared problems, their submissions, and what runs them.
pub struct Batch<'a> {
    pub prepared: Vec<Prepared>,
    pub roster: Roster,
    pub grader: Grader<'a>,
    /// Whether a blank program is tried too, to warn of the cases that it passes.
    pub tries_blank: bool,
    /// This comes last, so that it is dropped after the rest, which may have files in it.
    _scratch: Arc<Scratch>,
}

/// Refuses a job whose reports could not be written.
pub fn check_writable(folder: &ReportsFolder) -> Result<(), Failure> {
    folder.check_writable().map_err(|error| {
        Failure::refused(format!(
            "cannot write reports to {error}; choose another folder with --out"
        ))
    })
}

impl<'a> Batch<'a> {
    /// Tries each package's accepted solutions, before it grades anybody else's work.
    pub fn try_accepted(&mut self) {
        self.prepared.iter_mut().for_each(|own| grade::try_accepted(&self.grader, own));
    }

    /// With `skip_cache`, no run of a reference is taken from the cache.
    pub fn prepare(
        loaded: Loaded,
        progress: &'a dyn Progress,
        skip_cache: bool,
    ) -> Result<Self, Failure> {
        let tries_blank = loaded.is_class;
        let Loaded { scratch, problems, mut roster, engine, excluded_paths, hidden_paths, .. } =
            loaded;
        let executor = engine.executor(&scratch, hidden_paths, &mut roster.notes)?;
        let grader = Grader::new(executor, progress, excluded_paths);
        let prepared =
            problems.into_iter().map(|own| grade::prepare(&grader, own, skip_cache)).collect();
        let mut batch = Self { prepared, roster, grader, tries_blank, _scratch: scratch };
        if tries_blank {
            batch.validate_inputs();
        }
        Ok(batch)
    }

    pub fn validate_inputs(&mut self) {
        for prepared in &mut self.prepared {
            grade::note_invalid_inputs(&self.grader, prepared);
        }
    }

    /// Grades everyone on every problem at once, and compares the examples with their declared
    /// verdicts.
    pub fn grade(&self) -> Vec<ProblemResult> {
        let problems = || self.prepared.iter().zip(&self.roster.submissions);
        let work: Vec<_> = problems()
            .flat_map(|(prepared, all)| all.iter().map(move |submission| (prepared, submission)))
            .collect();
        let mut rows = grade::grade(&self.grader, &work).into_iter();
        let result = |(prepared, all): (&Prepared, &Vec<Submission>)| {
            let mut result = prepared.result.clone();
            result.policy.clone_from(&prepared.problem.policy);
            for (submission, mut row) in all.iter().zip(rows.by_ref()) {
                row.arrival.clone_from(&submission.arrival);
                result.submissions.push(row);
            }
            grade::blame_driver(&self.grader, prepared, &mut result);
            model::score_problem(&mut result);
            result.skip_reference_if_all_skipped();
            if self.tries_blank {
                grade::try_blank(&self.grader, prepared, &mut result);
            }
            for example in all.iter().filter(|submission| submission.example) {
                if let Some(expected) = prepared.problem.expect.get(&example.name) {
                    expected.record(&example.name, &mut result);
                }
            }
            result
        };
        problems().map(result).collect()
    }

    /// Puts the graded `problems` together with all that they refer to.
    pub fn into_results(self, problems: Vec<ProblemResult>) -> Results {
        let work = self.roster.submissions.iter().flatten();
        let names: BTreeMap<_, _> = work.map(|own| (&own.student, &own.student_name)).collect();
        let student = |(id, name): (&String, &String)| Student {
            id: id.clone(),
            name: name.clone(),
            total: None,
            max_total: 0.0,
        };
        let sandbox = &self.grader.executor.sandbox;
        Results {
            format: FORMAT,
            judge_version: env!("CARGO_PKG_VERSION").into(),
            isolation: sandbox.isolation(),
            isolation_notes: sandbox.notes.clone(),
            notes: self.roster.notes.clone(),
            intake: self.roster.intake.clone(),
            class: self.roster.class.clone(),
            late_work: Vec::new(),
            mismatches: Vec::new(),
            shard: None,
            partial: false,
            students_left_out: Vec::new(),
            before_you_publish: None,
            similarity: false,
            adjustments_file: None,
            students: names.into_iter().map(student).collect(),
            problems,
            excerpts: std::mem::take(&mut self.grader.excerpts()),
        }
    }
}
