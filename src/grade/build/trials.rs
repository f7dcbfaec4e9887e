//! Other builds of the reading that was graded. They only serve to raise a doubt.

use super::{Builder, BuiltSubmission, Sources};
use crate::language::{Plan, Reading};
use crate::model::{Submission, SubmissionResult, list};

impl Builder<'_> {
    /// Builds it with a `change` to its plan, unless that is still the plan of `graded`. Only the change may let
    /// the reading that guesses show its worth, so that one is built next.
    pub fn builds_changed(
        &self,
        submission: &Submission,
        graded: &BuiltSubmission,
        change: fn(&mut Plan),
    ) -> impl Iterator<Item = BuiltSubmission> {
        let (hand_in, mut keys) = (self.read(submission).ok(), vec![graded.plan_key]);
        let readings = [self.grader.reading_of(self.problem, submission), Reading::Guessed];
        readings.into_iter().filter_map(move |reading| {
            let unchanged = Sources { reading, ..hand_in.as_ref()?.sources(submission) };
            let sources = Sources { change: Some(change), ..unchanged };
            let key = self.plan_key(sources);
            if keys.contains(&key) || key == self.plan_key(unchanged) {
                return None;
            }
            keys.push(key);
            Some(self.build_files(SubmissionResult::new(&submission.name, None), sources))
        })
    }

    /// Builds it so that it starts at `entry`.
    pub fn build_from(&self, submission: &Submission, entry: &str) -> Option<BuiltSubmission> {
        let hand_in = self.read(submission).ok()?;
        Some(
            self.build_trial(
                submission,
                Sources { entry: Some(entry), ..hand_in.sources(submission) },
            ),
        )
    }

    /// Builds it with the files that the problem may have forgotten to supply, and lists those.
    pub fn build_with_forgotten(
        &self,
        submission: &Submission,
    ) -> Option<(BuiltSubmission, String)> {
        let forgotten = &self.needs.forgotten_files;
        forgotten.all(self.problem).first()?;
        let hand_in = self.read(submission).ok()?;
        let wanted = forgotten.wanted_by(&hand_in.files, self.problem);
        let sources = Sources { added: &wanted, ..hand_in.sources(submission) };
        let paths = list(wanted.iter().map(|file| &file.path), 5);
        (!wanted.is_empty()).then(|| (self.build_trial(submission, sources), paths))
    }

    fn build_trial(&self, submission: &Submission, sources: Sources) -> BuiltSubmission {
        let reading = self.grader.reading_of(self.problem, submission);
        self.build_files(
            SubmissionResult::new(&submission.name, None),
            Sources { reading, ..sources },
        )
    }
}
