//! What a build leaves: the programs, or the reasons why there are none.

use std::collections::HashSet;
use std::sync::Arc;

use crate::exec::Program;
use crate::grade::build_needs::BuildNeeds;
use crate::grade::outcome::{NotRun, Outcome};
use crate::language::{self, LeftBehind};
use crate::model::{Digest, Handin, SubmissionResult, Verdict};

/// A program, or the verdict of every case that would have used it.
pub type Built = Result<Arc<Program>, NotRun>;

/// A submission, built once for each set of languages that the problem's cases use.
#[derive(Clone)]
pub struct BuiltSubmission {
    /// Its row in the results, which has no cases yet.
    pub row: SubmissionResult,
    pub builds: Vec<Built>,
    /// Why it may not be all that the student meant. It then counts only if it passes every case.
    pub incomplete: Option<String>,
    /// This is the same for readings that come to the same program, or to the same error.
    pub plan_key: Digest,
    /// Whether its reading forgives what may as well be a mistake.
    pub is_in_doubt: bool,
    pub(super) left_behind: Arc<LeftBehind>,
}

impl BuiltSubmission {
    /// Whether no program was found in it.
    pub fn is_missing(&self) -> bool {
        self.builds
            .first()
            .is_some_and(|built| built.as_ref().is_err_and(|own| own.verdict == Verdict::Missing))
    }

    /// The program that the problem's own settings build, if it builds.
    pub fn program(&self) -> Option<&Program> {
        self.builds.first()?.as_deref().ok()
    }

    /// Says so if one of its runs crashed for want of something that its author's machine has.
    pub fn lack_shown_by<'o>(
        &self,
        outcomes: impl Iterator<Item = &'o Outcome>,
        handin: &Handin,
        needs: &BuildNeeds,
    ) -> Option<String> {
        let has_case_driver = !needs.case_sources.is_empty();
        let program = self.program()?;
        let failures =
            outcomes.filter(|own| !own.is_flawless() && own.verdict() != Verdict::JudgeError);
        let mut seen = HashSet::new();
        let mut errors = failures.map(Outcome::errors).filter(|own| seen.insert(Digest::of(own)));
        errors.find_map(|own| {
            let left_behind = self.left_behind.lack_in(&own);
            let lack = left_behind.or_else(|| language::lack_in_run(&own, program.files()));
            let doubt = || {
                language::lack_of_folder(&own, program.files()).or_else(|| {
                    language::part_in_own_main(&own, program.files(), &handin.supplied)
                        .filter(|_| has_case_driver)
                })
            };
            lack.or_else(|| (!handin.strict).then(doubt)?)
        })
    }

    /// The key under which its outcomes are cached.
    pub fn key(&self) -> Digest {
        Digest::of(&self.builds.iter().flatten().next().map(|program| program.key))
    }
}

/// Gives the row the reason of its first failed build.
pub fn with_reason(
    mut row: SubmissionResult,
    builds: Vec<Built>,
    plan_key: Option<Digest>,
) -> BuiltSubmission {
    let failure = builds.iter().find_map(|built| built.as_ref().err());
    row.reason = failure.map(|failure| failure.reason.clone());
    let plan_key = plan_key.unwrap_or_else(|| Digest::of(&row.reason));
    let left_behind = Arc::default();
    BuiltSubmission { row, builds, incomplete: None, plan_key, is_in_doubt: false, left_behind }
}
