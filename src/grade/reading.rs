//! Choosing how a hand-in is read, when the usual reading does not pass every case.
//!
//! The choice depends on the files, their builds and the visible cases, and on nothing hidden. Where
//! a reading that was not chosen does better on the whole, the judge cannot tell which is meant.

use std::collections::BTreeSet;

use super::build::{Builder, BuiltSubmission, HandIn, Sources};
use crate::language::{self, Reading};
use crate::model::{Case, Digest, ExitCode, Note, NoteKind, Submission, SubmissionResult};

/// A run's timing was in doubt, so the choice has to be made again on a quiet machine.
pub struct Doubt;

/// What a build does on the visible cases.
pub struct Passes {
    /// The names of the scored cases that it passes.
    pub cases: BTreeSet<String>,
    /// Whether there are visible cases, and it passes them all.
    pub are_all: bool,
}

/// The readings of one hand-in that come to different programs. Each is built when it is needed.
pub struct Readings<'a> {
    builder: Builder<'a>,
    submission: &'a Submission,
    hand_in: HandIn,
    untried: std::vec::IntoIter<Reading>,
    plans: Vec<Digest>,
    /// The usual reading comes first.
    tried: Vec<Tried>,
    /// The index in `tried` of the one that is graded.
    graded: usize,
}

struct Tried {
    reading: Reading,
    built: BuiltSubmission,
    /// Whether it is bold, and is not just tried because nothing else builds.
    is_bold: bool,
    /// Whether it would only undo a fault that some case is about.
    is_unfair: bool,
}

impl<'a> Readings<'a> {
    /// Returns `None` if the problem allows no other reading, or none differs from `usual`.
    pub fn of(
        builder: Builder<'a>,
        submission: &'a Submission,
        hand_in: HandIn,
        usual: &BuiltSubmission,
    ) -> Option<Self> {
        // A package's labels are about its programs exactly as they are.
        let is_labelled = submission.example && builder.problem.package.is_some();
        if builder.problem.handin.strict || is_labelled {
            return None;
        }
        let usual = Tried {
            reading: Reading::Usual,
            built: usual.clone(),
            is_bold: false,
            is_unfair: false,
        };
        let mut readings = Self {
            plans: vec![usual.built.plan_key],
            tried: vec![usual],
            untried: Vec::from(Reading::OTHERS).into_iter(),
            graded: 0,
            builder,
            submission,
            hand_in,
        };
        // Guessing includes tidying, so one plan shows that most hand-ins need neither.
        if readings.plans.contains(&readings.plan_key(Reading::Guessed)) {
            let differs = |own: &Reading| {
                readings.may_leave_out(*own) && !readings.plans.contains(&readings.plan_key(*own))
            };
            let rest = Reading::OTHERS.into_iter().filter(differs);
            readings.untried = Vec::from_iter(rest).into_iter();
        }
        (readings.untried.len() > 0).then_some(readings)
    }

    fn plan_key(&self, reading: Reading) -> Digest {
        self.builder.plan_key(Sources { reading, ..self.hand_in.sources(self.submission) })
    }

    fn has_built(&self) -> bool {
        self.tried.last().is_some_and(|last| last.built.program().is_some())
    }

    /// Whether it could help to leave out what `reading` does. Unused sources can spoil only a build.
    fn may_leave_out(&self, reading: Reading) -> bool {
        let may_change = || {
            self.hand_in.has_more_than_a_program()
                || self.builder.needs.layout.names_only_source()
                    && self
                        .hand_in
                        .sources(self.submission)
                        .files
                        .iter()
                        .all(|file| file.stem() != "main")
        };
        reading.leaves_out_unused() && (!self.has_built() || reading.is_bold() && may_change())
    }

    /// Builds the next reading that differs from those so far, and returns its index in `tried`.
    fn build_next(&mut self) -> Option<usize> {
        while let Some(reading) = self.untried.next() {
            if reading.leaves_out_unused() && !self.may_leave_out(reading) {
                continue;
            }
            let key = self.plan_key(reading);
            if self.plans.contains(&key) {
                continue;
            }
            self.plans.push(key);
            log::debug!(
                "{}: trying {reading} of {}",
                self.builder.problem.id,
                self.submission.name
            );
            let is_bold = self.has_built() && reading.is_bold();
            let built = self.builder.build_hand_in(self.submission, &self.hand_in, reading);
            self.tried.push(Tried { reading, built, is_bold, is_unfair: false });
            return Some(self.tried.len() - 1);
        }
        None
    }

    /// Returns the reading to grade, unless that is the usual one, which passes `most`. Even an
    /// editor's template passes a rule on the source, so one passed case settles nothing. A reading
    /// wins if it passes what the best one so far does, and more.
    pub fn choose(
        &mut self,
        mut most: Passes,
        passes: impl Fn(&BuiltSubmission) -> Result<Passes, Doubt>,
    ) -> Result<Option<BuiltSubmission>, Doubt> {
        let (mut best, mut equals) = (None, Vec::new());
        while !most.are_all
            && let Some(index) = self.build_next()
        {
            if self.tried[index].built.is_in_doubt {
                continue;
            }
            let own = passes(&self.tried[index].built)?;
            // Without the data that it needs, a wrong program may pass a case that asks for a refusal.
            let succeeds = |case: &Case| !case.hidden && case.settings.exit_code == ExitCode::Is(0);
            let is_proven = || own.are_all && self.builder.problem.cases.iter().any(succeeds);
            if self.tried[index].is_bold && !is_proven() {
                continue;
            }
            // What an untouched template passes is no work of the student's.
            if best.is_none()
                && !own.cases.is_superset(&most.cases)
                && self.replaces_template(index)
            {
                (most, best) = (own, Some(index));
                equals.clear();
            } else if own.cases == most.cases {
                equals.push(index);
            } else if own.cases.is_superset(&most.cases) {
                let gained: Vec<_> = own.cases.difference(&most.cases).collect();
                let unearned = match self.skips_top_level(index) {
                    true => self.count_top_level_tests(&gained, &passes)?,
                    false => 0,
                };
                // If only some of the gain is unearned, neither reading gives the right score.
                self.tried[index].is_unfair = unearned == gained.len();
                if unearned == 0 {
                    (most, best) = (own, Some(index));
                }
            }
        }
        let Some(index) = best.or_else(|| self.among_equals(equals)) else { return Ok(None) };
        let (Builder { grader, problem, .. }, reading) = (&self.builder, self.tried[index].reading);
        log::debug!("{}: grading {reading} of {}", problem.id, self.submission.name);
        grader.record_reading(problem, self.submission, reading);
        let mut built = self.tried[index].built.clone();
        if self.further_notes(index).next().is_none() {
            built.row.notes.push(Note::new(NoteKind::ReadAs, GIVEN_ALL));
        }
        self.graded = index;
        Ok(Some(built))
    }

    /// Whether the reading at `index` starts another program where the graded one starts what is
    /// certainly an editor's template.
    fn replaces_template(&self, index: usize) -> bool {
        let entry = |index: usize| self.tried[index].built.program().map(|own| &own.main_source);
        !self.tried[index].reading.guesses()
            && self.adds(index, NoteKind::TemplateLeftOut)
            && entry(index) != entry(self.graded)
            && self.builder.starts_template(&self.tried[self.graded].built)
    }

    fn skips_top_level(&self, index: usize) -> bool {
        self.tried[index].reading.guesses() && self.adds(index, NoteKind::OwnMainIgnored)
    }

    /// How many of these cases ask that a module does nothing when it is imported. Their names may
    /// say so, or else a blank module passes them.
    fn count_top_level_tests(
        &self,
        cases: &[&String],
        passes: impl Fn(&BuiltSubmission) -> Result<Passes, Doubt>,
    ) -> Result<usize, Doubt> {
        if cases.iter().all(|name| language::is_about_top_level(name)) {
            return Ok(cases.len());
        }
        let paths = self.tried[0].built.row.sources.iter().map(|source| source.path.as_str());
        let mut blank = passes(&self.builder.build_blank(paths))?;
        // A blank module has no examples that could fail.
        let has_doctests =
            |case: &&Case| case.kind.command().is_some_and(|line| line.contains("doctest"));
        for case in self.builder.problem.cases.iter().filter(has_doctests) {
            blank.cases.remove(&case.name);
        }
        let is_named = |name: &str| language::is_about_top_level(name);
        if cases.iter().all(|name| is_named(name) || blank.cases.contains(*name)) {
            return Ok(cases.len());
        }
        // A suite's tests all fail with its import, even a rule on the source that a blank passes.
        let is_whole = |name: &str| self.builder.problem.cases.iter().any(|case| case.name == name);
        let is_test =
            |name: &&&String| is_named(name) || blank.cases.contains(**name) && is_whole(name);
        Ok(cases.iter().filter(is_test).count())
    }

    /// The reading to grade when none passes more than the usual one. A wrong program is still owed
    /// its own errors and its points on other cases, so a reading that involves no guess may count.
    fn among_equals(&self, mut equals: Vec<usize>) -> Option<usize> {
        equals.retain(|&index| !self.tried[index].reading.guesses());
        let builds = |index: usize| self.tried[index].built.program().is_some();
        // A reading that leaves nothing of the work says nothing about it.
        equals.retain(|&index| !self.tried[index].built.is_missing());
        // If none builds, the last has the fewest errors that are not the program's own.
        let index = *equals.iter().find(|&&index| builds(index)).or(equals.last())?;
        // A Makefile that cannot run here may have had flags that the sources need.
        if self.adds(index, NoteKind::BuildFileLeftOut) && !builds(index) {
            return None;
        }
        let is_better = !builds(0)
            || self.adds(index, NoteKind::TemplateLeftOut)
            || self.adds(index, NoteKind::NameCorrected) && builds(index);
        is_better.then_some(index)
    }

    /// What the reading at `index` forgives, and the graded one does not.
    fn further_notes(&self, index: usize) -> impl Iterator<Item = &Note> {
        let known = &self.tried[self.graded].built.row.notes;
        self.tried[index].built.row.notes.iter().filter(|note| !known.contains(note))
    }

    fn adds(&self, index: usize, kind: NoteKind) -> bool {
        self.further_notes(index).any(|note| note.kind == kind)
    }

    /// Says why `row` cannot stand, if another reading passes more cases. `passed`
    /// runs a build on every case, and names those that it passes.
    pub fn doubt_about(
        mut self,
        row: &SubmissionResult,
        passed: impl Fn(&BuiltSubmission) -> BTreeSet<String>,
    ) -> Option<String> {
        while self.build_next().is_some() {}
        let own: BTreeSet<_> = row.passed_cases().map(str::to_owned).collect();
        let graded = &self.tried[self.graded];
        let entry = |tried: &Tried| tried.built.program().map(|own| own.main_source.clone());
        let is_rival = |&index: &usize| {
            let other = &self.tried[index];
            // An earlier reading has lost already, unless it has data that the graded one lacks.
            let has_more_data = graded.is_bold && index + 1 == self.graded;
            if index <= self.graded && !has_more_data || other.is_unfair || entry(other).is_none() {
                return false;
            }
            let theirs = passed(&other.built);
            // A slow program gets no second chance, but a trial's loop may wait for input for ever.
            let counts =
                |name: &&String| !row.has_timed_out_on(name) || self.skips_top_level(index);
            let mut gained = theirs.difference(&own).filter(counts);
            if gained.all(|name| self.skips_top_level(index) && language::is_about_top_level(name))
            {
                return false;
            }
            let succeeds = |case: &Case| {
                case.settings.exit_code == ExitCode::Is(0)
                    && case.scored().any(|scored| theirs.contains(&*scored.name()))
            };
            // Another program that passes a few more cases is not thereby the one that was meant.
            let is_plausible = entry(other) == entry(graded)
                || theirs.len() == row.cases.len()
                || entry(graded).is_none() && other.built.is_in_doubt && !other.reading.guesses()
                || self.replaces_template(index);
            // Without its file a program may pass the cases about errors, whatever the others are worth.
            let mends_path = !other.is_bold
                && entry(other) == entry(graded)
                && self.adds(index, NoteKind::NameCorrected);
            let passes_more = theirs.len() > own.len()
                && is_plausible
                && self.builder.problem.cases.iter().any(succeeds);
            has_more_data || mends_path || passes_more
        };
        let index = (0..self.tried.len()).find(is_rival)?;
        let notes: Vec<_> = self.further_notes(index).map(|note| note.text.as_str()).collect();
        let how = if notes.is_empty() { GIVEN_ALL.to_owned() } else { notes.join(" ") };
        Some(format!(
            "its score depends on how it is read, and the visible cases do not settle that. \
             It passes more like this: \"{how}\" If that is right, change the submission in that way. \
             Or give its `score` in the adjustments file"
        ))
    }
}

/// What a reading does where it has no note of its own.
const GIVEN_ALL: &str = "The program was given each of its own files and folders that it may need.";
