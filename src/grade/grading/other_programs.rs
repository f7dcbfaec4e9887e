//! A hand-in with several programs, of which the graded one may not be the answer.

use std::collections::BTreeSet;

use super::Grading;
use crate::language;
use crate::model::{CaseInfo, SubmissionResult};

/// Only so many of a hand-in's other programs are tried.
const MOST_TRIED: usize = 12;

impl Grading<'_> {
    /// Says so if `row` has failures, and another program in the hand-in does better.
    pub(super) fn doubt_about_entry(&self, row: &SubmissionResult) -> Option<String> {
        let (handin, languages) =
            (&self.prepared.problem.handin, &self.prepared.problem.settings.languages);
        let may_doubt = !handin.strict
            && handin.entry.is_empty()
            && row.sources.len() > 1
            && row.passed_cases().count() < row.cases.len();
        let (submission, program) = (self.submission.filter(|_| may_doubt)?, self.built.program()?);
        let is_own = |path: &&String| handin.supplied.iter().all(|given| given.path != **path);
        let entry = program
            .entry
            .as_ref()
            .filter(|path| is_own(path) && !handin.required.contains(path))?;
        let (is_called, is_asked_for) =
            (!self.prepared.needs.called.is_empty(), submission.focus.contains(entry));
        let others =
            language::other_programs(program.files(), entry, languages, is_called, is_asked_for);
        let own: BTreeSet<_> = row.passed_cases().map(str::to_owned).collect();
        let does_better = |start: &&String| {
            self.builder().build_from(submission, start).is_some_and(|built| {
                built.program().is_some_and(|other| other.entry.as_ref() == Some(*start))
                    && self.shows_better_program(&self.passed_by(&built), &own, entry)
            })
        };
        let start = others.iter().filter(is_own).take(MOST_TRIED).find(does_better)?;
        Some(format!("{entry} fails cases that {start} passes; remove the one that does not count"))
    }

    /// Whether to pass `theirs` is more than chance, where the program at `entry` passes `own`.
    fn shows_better_program(
        &self,
        theirs: &BTreeSet<String>,
        own: &BTreeSet<String>,
        entry: &str,
    ) -> bool {
        let cases = &self.prepared.result.cases;
        if theirs.len() <= own.len()
            || theirs.difference(own).all(|name| self.is_rule_on_source(name))
        {
            return false;
        }
        if theirs.len() == cases.len() {
            return true;
        }
        let is_gained =
            |case: &CaseInfo| theirs.contains(&*case.name) && !own.contains(&*case.name);
        let mut visible = cases.iter().filter(|case| !case.hidden).peekable();
        if visible.peek().is_some() && !visible.any(is_gained) {
            return false;
        }
        let blank = self.passed_by(&self.builder().build_blank([entry].into_iter()));
        let earned = theirs - &blank;
        // A demonstration that prints a constant passes the cases with that one answer.
        let passed = cases.iter().filter(|case| earned.contains(&*case.name));
        let answers: Vec<_> = passed.map(|case| case.expected).collect();
        let is_constant = answers.iter().all(|own| own.is_some() && *own == answers[0]);
        !is_constant && earned.len() > 1.max(own.difference(&blank).count())
    }

    /// Any file that leaves the work to another may pass such a case.
    fn is_rule_on_source(&self, name: &str) -> bool {
        let only_reads = |line: &str| {
            line.contains("{entry}")
                && !["{run}", "python3 {entry}", "sh {entry}"]
                    .iter()
                    .any(|start| line.contains(start))
        };
        let mut cases = self.prepared.problem.cases.iter();
        cases.any(|case| case.name == name && case.kind.command().is_some_and(only_reads))
    }
}
