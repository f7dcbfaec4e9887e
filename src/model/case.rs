//! A case: one run of a submission, which yields one scored case or, for a suite, several.

use std::borrow::Cow;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Checker, Data, ExitCode, File, Kind, Run, Settings, Test, TestDefaults};

/// What all kinds of case have in common. The rest is in [`Kind`].
#[derive(Clone, Debug)]
pub struct Case {
    pub name: String,
    /// An index into the problem's groups.
    pub group: Option<usize>,
    pub hidden: bool,
    /// The case's points, one by default. The tests of a suite share these points, or are worth one
    /// each.
    pub points: Option<f64>,
    /// This text is shown when the case fails.
    pub feedback: Option<String>,
    pub input: Data,
    /// The generator's arguments, if the generator must first supply `input`.
    pub seed: Option<Seed>,
    /// These are placed in the working folder.
    pub files: Vec<File>,
    pub kind: Kind,
    pub settings: Arc<Settings>,
    /// Arguments for each of the problem's validators, if any have some.
    pub validator_args: Vec<Vec<String>>,
}

/// What a generator is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Seed {
    pub seed: u64,
    /// From 1 to 100.
    pub size: u32,
}

/// A case as the results list it, with a verdict and points of its own: a whole case, or one of the
/// tests that its run reports.
#[derive(Clone, Copy)]
pub struct ScoredCase<'a> {
    pub case: &'a Case,
    pub test: Option<&'a Test>,
}

impl<'a> ScoredCase<'a> {
    /// Its name in the results, which students may see.
    pub fn name(&self) -> Cow<'a, str> {
        self.name_with(self.test.map(|test| &*test.label))
    }

    /// Its name in the problem. For a hidden test, this may hold parameters that are secret.
    pub fn full_name(&self) -> Cow<'a, str> {
        self.name_with(self.test.map(|test| &*test.name))
    }

    fn name_with(&self, test: Option<&str>) -> Cow<'a, str> {
        match test {
            Some(test) => format!("{}/{test}", self.case.name).into(),
            None => Cow::Borrowed(&self.case.name),
        }
    }

    pub fn group(&self) -> Option<usize> {
        self.test.map_or(self.case.group, |test| test.group)
    }

    pub fn is_hidden(&self) -> bool {
        self.test.map_or(self.case.hidden, |test| test.hidden)
    }

    pub fn feedback(&self) -> Option<&'a str> {
        self.test.map_or(&self.case.feedback, |test| &test.feedback).as_deref()
    }

    /// The points that the problem gives it, if it gives any.
    pub fn points(&self) -> Option<f64> {
        self.test.map_or(self.case.points, |test| test.points)
    }
}

impl Case {
    /// A case that runs the program on `input`, and expects nothing yet.
    pub fn new(name: impl Into<String>, input: Data, settings: &Arc<Settings>) -> Self {
        Self {
            name: name.into(),
            group: None,
            hidden: false,
            points: None,
            feedback: None,
            input,
            seed: None,
            files: Vec::new(),
            kind: Kind::Run(Run::default()),
            settings: Arc::clone(settings),
            validator_args: Vec::new(),
        }
    }

    /// The scored cases that one run of this case decides. There is always at least one: a suite
    /// whose tests are not known counts as one scored case.
    pub fn scored(&self) -> impl Iterator<Item = ScoredCase<'_>> {
        let tests = self.kind.tests();
        let whole = tests.is_empty().then_some(None);
        tests.iter().map(Some).chain(whole).map(|test| ScoredCase { case: self, test })
    }

    /// Keeps the scored cases that `wanted` accepts, and says whether there are any.
    pub fn keep_scored(&mut self, wanted: impl Fn(ScoredCase) -> bool) -> bool {
        let kept: Vec<_> = self.scored().filter(|&scored| wanted(scored)).collect();
        let is_wanted = !kept.is_empty();
        let kept = kept.iter().filter_map(|scored| scored.test).cloned().collect();
        if let Some(tests) = self.kind.tests_mut() {
            *tests = kept;
        }
        is_wanted
    }

    /// What its tests have, if it is a suite, unless the problem says otherwise of them.
    pub fn test_defaults(&self) -> TestDefaults<'_> {
        let Self { name, group, hidden, points, .. } = self;
        let feedback = self.feedback.as_deref();
        TestDefaults { suite_name: name, group: *group, hidden: *hidden, feedback, points: *points }
    }

    /// Its own group and its tests' groups, for when the problem's groups are numbered afresh.
    pub fn groups_mut(&mut self) -> impl Iterator<Item = &mut Option<usize>> {
        let tests = self.kind.tests_mut().into_iter().flatten();
        tests.map(|test| &mut test.group).chain([&mut self.group])
    }

    /// The program that talks with the submission, if there is one.
    pub fn interactor(&self) -> Option<&Checker> {
        let checker = self.settings.checker.as_ref();
        checker.filter(|checker| checker.interactive && matches!(self.kind, Kind::Run(_)))
    }

    /// Whether a reference would supply its expected output.
    pub fn takes_output(&self) -> bool {
        self.kind.needs_output_from_reference()
            && self.interactor().is_none_or(|own| own.next.is_some())
    }

    /// Whether a reference would supply anything for it.
    pub fn takes_answers(&self) -> bool {
        self.takes_output() || self.kind.needs_files_or_tests_from_reference()
    }

    /// Whether, without a reference, it would have nothing to check.
    pub fn needs_reference(&self) -> bool {
        let checks_otherwise = matches!(self.kind, Kind::Run(_))
            && (self.settings.checker.is_some()
                || matches!(self.settings.exit_code, ExitCode::Is(1..)));
        let checks_otherwise = checks_otherwise
            || matches!(self.kind, Kind::Command(_))
            || !self.kind.expected_files().is_empty();
        self.takes_output() && !checks_otherwise || self.kind.needs_files_or_tests_from_reference()
    }
}
