//! Building a set of files into programs, whether it is a student's work or the reference.

mod built;
mod doubts;
mod kept_sources;
mod sources;
mod trials;

use std::sync::Arc;

use built::with_reason;
pub use built::{Built, BuiltSubmission};
pub use kept_sources::keep_sources;
pub use sources::{HandIn, Sources};

use super::build_needs::BuildNeeds;
use super::doubtful_files::{doubt_about_files, misnamed_part};
use super::grader::{Grader, lock};
use super::hand_in_files::{folders_in, read_files, source_among_clutter};
use super::outcome::NotRun;
use crate::content::log_about;
use crate::exec::ExecError;
use crate::language::{self, LeftBehind, Leniency, Plan, PlanRequest, Reading, Unplanned};
use crate::model::{
    BuildInfo, Case, Digest, Kind, Language, Note, Problem, Submission, SubmissionResult, Tool,
    Ungradable, Verdict,
};

const MOST_NOTES: usize = 12;

#[derive(Clone, Copy)]
pub struct Builder<'a> {
    pub grader: &'a Grader<'a>,
    pub problem: &'a Problem,
    pub needs: &'a BuildNeeds,
}

impl Builder<'_> {
    /// Builds the reading that was graded, which is the usual one until another is chosen.
    pub fn build_submission(&self, submission: &Submission) -> BuiltSubmission {
        self.read_and_build(submission).0
    }

    /// The same, but also returns the files if they could be read.
    pub fn read_and_build(&self, submission: &Submission) -> (BuiltSubmission, Option<HandIn>) {
        match self.read(submission) {
            Ok(hand_in) => {
                let reading = self.grader.reading_of(self.problem, submission);
                (self.build_hand_in(submission, &hand_in, reading), Some(hand_in))
            }
            Err(unread) => {
                let row = SubmissionResult::new(&submission.name, Some(&submission.student));
                let incomplete = submission.incomplete.clone();
                (BuiltSubmission { incomplete, ..self.for_all_variants(row, Err(unread)) }, None)
            }
        }
    }

    pub fn build_hand_in(
        &self,
        submission: &Submission,
        hand_in: &HandIn,
        reading: Reading,
    ) -> BuiltSubmission {
        let mut row = SubmissionResult::new(&submission.name, Some(&submission.student));
        row.sources = keep_sources(self.grader, &hand_in.files);
        row.notes.extend(submission.notes.iter().chain(&hand_in.note).cloned());
        let built = self.build_files(row, Sources { reading, ..hand_in.sources(submission) });
        let entry = built.program().and_then(|program| program.entry.as_deref());
        let doubt = || {
            let planned = built.program().map_or(&[][..], |program| program.files());
            doubt_about_files(&hand_in.files, entry, self.problem)
                .or_else(|| misnamed_part(&hand_in.files, planned, self.problem))
        };
        let misplaced = || {
            let path = submission.path.as_ref().ok().filter(|_| !self.problem.handin.strict)?;
            source_among_clutter(path, &hand_in.files, self.problem)
        };
        let incomplete = submission.incomplete.clone().or_else(doubt).or_else(misplaced);
        let left_behind = Arc::clone(&hand_in.left_behind);
        BuiltSubmission { incomplete, left_behind, ..built }
    }

    /// The [`BuiltSubmission::plan_key`] that `sources` would have.
    pub fn plan_key(&self, sources: Sources) -> Digest {
        let request = self.request(sources, &self.needs.variants[0]);
        let plan = || self.plan(sources, request, &mut Vec::new());
        key_of(&log_about(&self.problem.id, &sources.reading.to_string(), plan))
    }

    /// Builds a program that does nothing, in the language of the first of `like` that has one.
    pub fn build_blank<'p>(&'p self, like: impl Iterator<Item = &'p str>) -> BuiltSubmission {
        let Problem { handin, settings, cases, .. } = self.problem;
        let is_called = cases.iter().any(|case| matches!(case.kind, Kind::Call(_)));
        let files = language::blank_program(handin, &settings.languages, like, is_called);
        let row = SubmissionResult::new("a blank program", None);
        self.build_files(row, Sources { files: &files, ..Sources::default() })
    }

    /// Whether `built` starts at the program that an editor put there.
    pub fn starts_template(&self, built: &BuiltSubmission) -> bool {
        let Some(program) = built.program() else { return false };
        let entry =
            program.files().iter().find(|file| program.main_source.as_ref() == Some(&file.path));
        entry.is_some_and(|file| {
            language::is_editors_template(file, &self.problem.settings.languages)
        })
    }

    pub fn build_reference(&self, reference: &Tool) -> BuiltSubmission {
        let row = SubmissionResult::new(&reference.name(), None);
        match reference {
            Tool::Source { files, .. } => {
                let sources = |reading| Sources { files, reading, ..Sources::default() };
                let build = |reading| self.build_files(row.clone(), sources(reading));
                let usual = build(Reading::Usual);
                let may_tidy = (usual.program().is_none()
                    || files.len() > 1 && self.starts_template(&usual))
                    && !self.problem.handin.strict
                    && self.plan_key(sources(Reading::Tidied)) != usual.plan_key;
                let tidied = may_tidy.then(|| build(Reading::Tidied));
                tidied.filter(|built| built.program().is_some()).unwrap_or(usual)
            }
            Tool::Builtin(name) => {
                let build = || self.grader.executor.builtin(name);
                let program = log_about(&self.problem.id, &row.name, build);
                self.for_all_variants(row, program.map(Arc::new).map_err(NotRun::from))
            }
        }
    }

    /// Builds `sources` for each set of languages, and describes the builds in `row`.
    pub fn build_files(&self, row: SubmissionResult, sources: Sources) -> BuiltSubmission {
        log::debug!("{}: building {}", self.problem.id, row.name);
        log_about(&self.problem.id, &row.name.clone(), || self.build_variants(row, sources))
    }

    fn build_variants(&self, mut row: SubmissionResult, sources: Sources) -> BuiltSubmission {
        let usual = &self.needs.variants[0];
        // Most variants differ only in languages that the submission does not use.
        let mut done: Vec<(_, Built)> = Vec::new();
        let (mut builds, mut plan_key): (Vec<Built>, _) = (Vec::new(), None);
        let mut is_in_doubt = false;
        for (variant, languages) in self.needs.variants.iter().enumerate() {
            let (request, mut notes) = (self.request(sources, languages), Vec::new());
            let plan = self.plan(sources, request, &mut notes);
            plan_key.get_or_insert_with(|| key_of(&plan));
            is_in_doubt |= plan.as_ref().is_ok_and(|plan| plan.is_in_doubt);
            for note in at_most(notes, MOST_NOTES).into_iter().filter(|_| variant == 0) {
                if !row.notes.contains(&note) {
                    log::debug!("{}", note.text);
                    row.notes.push(note);
                }
            }
            let has_built = matches!(builds.first(), Some(Ok(_)));
            if self.needs.valgrind_variant == Some(variant) {
                let plan = plan.ok().filter(|_| has_built);
                let built = plan
                    .and_then(|plan| self.build_for_valgrind(&plan, variant, sources, &mut row));
                builds.push(built.unwrap_or_else(|| builds[0].clone()));
                continue;
            }
            let mut build = |plan: &Plan| match has_built {
                true => self.build_for_group(plan, variant, sources, &mut row),
                false => self.build_plan(plan, variant, sources, &mut row),
            };
            let built = plan.and_then(|plan| {
                let leniency = self.leniency(sources);
                // A command's own `make` must get the group's checks, which the Makefile then has.
                let starts_make = self.needs.starts_make[variant];
                let direct =
                    language::plan_without_makefile(&plan, sources.files, request, leniency, usual);
                if let Some(direct) =
                    direct.filter(|own| !(starts_make && language::only_adds_checks(own)))
                {
                    return build(&direct).map_err(|failure| match failure.verdict {
                        Verdict::CompileError if has_built => {
                            NotRun::judge_error(language::NEEDS_MAKEFILE)
                        }
                        _ => failure,
                    });
                }
                let key = (plan.language.clone(), Digest::of(&plan.files));
                if let Some((_, built)) = done.iter().find(|(other, _)| *other == key) {
                    return built.clone();
                }
                let built = build(&plan);
                done.push((key, built.clone()));
                built
            });
            builds.push(built);
        }
        BuiltSubmission { is_in_doubt, ..with_reason(row, builds, plan_key) }
    }

    fn for_all_variants(&self, row: SubmissionResult, built: Built) -> BuiltSubmission {
        with_reason(row, vec![built; self.needs.variants.len()], None)
    }

    pub fn read(&self, submission: &Submission) -> Result<HandIn, NotRun> {
        let path = submission.path.as_ref().map_err(Ungradable::verdict_and_reason);
        let path = path.map_err(|(verdict, reason)| NotRun::new(verdict, reason))?;
        // A package's own submissions may link to anything in the package.
        let is_packaged = submission.example && self.problem.package.is_some();
        let boundary = if is_packaged { &self.problem.dir } else { path };
        log_about(&self.problem.id, &submission.name, || {
            let (focus, shared) = (&submission.focus, &self.grader.shared_folders);
            let folders = folders_in(path);
            let starts_itself = self.needs.starts_itself;
            let is_shared = !focus.is_empty() && !is_packaged;
            if let Some(files) = is_shared.then(|| lock(shared).get(path)).flatten() {
                let (files, rest) = LeftBehind::cut_out(files, focus, starts_itself);
                return Ok(HandIn { files, folders, note: None, left_behind: Arc::new(rest) });
            }
            let (files, note) =
                read_files(self.problem, &self.grader.excluded_paths, path, boundary)
                    .map_err(NotRun::judge_error)?;
            if is_shared && note.is_none() {
                lock(shared).keep(path, &files);
            }
            let (files, rest) = LeftBehind::cut_out(files, focus, starts_itself);
            Ok(HandIn { files, folders, note, left_behind: Arc::new(rest) })
        })
    }

    fn request<'a>(&'a self, sources: Sources<'a>, languages: &'a [Language]) -> PlanRequest<'a> {
        PlanRequest {
            problem: &self.problem.id,
            handin: &self.problem.handin,
            languages,
            needs_entry: self.needs.needs_entry,
            focus: sources.focus,
            called: &self.needs.called,
            outputs: &self.needs.outputs,
            leftovers: &self.needs.leftovers,
            layout: &self.needs.layout,
            early_exit: self.needs.early_exit,
            tools: self.needs.tools,
            case_sources: &self.needs.case_sources,
        }
    }

    fn leniency<'a>(&'a self, sources: Sources<'a>) -> Leniency<'a> {
        Leniency {
            reading: sources.reading,
            // The visible cases can then show whether a hidden case's file was mistaken for the student's.
            case_files: match sources.reading.tidies() {
                true => &self.needs.all_case_files,
                false => &self.needs.case_files,
            },
            case_names: &self.needs.case_names,
            named_sources: &self.needs.named_sources,
            searches_sources: self.needs.searches_sources,
            shell_functions: &self.needs.shell_functions,
            folders: sources.folders,
        }
    }

    fn plan(
        &self,
        sources: Sources,
        request: PlanRequest,
        notes: &mut Vec<Note>,
    ) -> Result<Plan, NotRun> {
        let handin = (sources.entry.is_some() || !sources.added.is_empty()).then(|| {
            let mut handin = request.handin.clone();
            sources.entry.into_iter().for_each(|entry| handin.entry = vec![entry.into()]);
            handin.supplied.extend_from_slice(sources.added);
            handin
        });
        let request = PlanRequest { handin: handin.as_ref().unwrap_or(request.handin), ..request };
        let plan = language::plan_hand_in(sources.files, request, self.leniency(sources), notes);
        let mut plan = plan.map_err(|error| match error {
            // Packages come with solutions in every language that contests know.
            Unplanned::Missing(_) if sources.is_example && self.problem.package.is_some() => {
                NotRun::new(Verdict::Skipped, "its language is not one that this judge knows")
            }
            Unplanned::Missing(reason) => NotRun::new(Verdict::Missing, reason),
            Unplanned::TooLong(_) => NotRun::new(Verdict::CompileError, error),
            other => NotRun::judge_error(other),
        })?;
        if let Some(change) = sources.change {
            change(&mut plan);
        }
        if sources.reading.tidies() {
            language::leave_out_namesakes(&mut plan, self.problem, notes);
        }
        self.needs.library_functions.apply(&mut plan)?;
        self.needs.library_names.apply(&mut plan, &self.problem.handin.supplied)?;
        Ok(plan)
    }

    /// Builds without the optimiser what has built with it. Some programs link only with its help.
    fn build_for_valgrind(
        &self,
        plan: &Plan,
        variant: usize,
        sources: Sources,
        row: &mut SubmissionResult,
    ) -> Option<Built> {
        let count = row.builds.len();
        let built = self.build_plan(&language::for_valgrind(plan)?, variant, sources, row);
        if built.is_err() {
            row.builds.truncate(count);
        }
        built.is_ok().then_some(built)
    }

    /// Builds under a group's flags what the problem's own have built.
    fn build_for_group(
        &self,
        plan: &Plan,
        variant: usize,
        sources: Sources,
        row: &mut SubmissionResult,
    ) -> Built {
        const UNCHECKED: &str = "it builds only without the group's flags; \
            add `-O2` or what else it needs to those, or give its `score` in the adjustments file";
        let is_refused =
            |built: &Built| built.as_ref().is_err_and(|own| own.verdict == Verdict::CompileError);
        let mut built = self.build_plan(plan, variant, sources, row);
        let other = row.builds.first().filter(|_| is_refused(&built));
        if let Some(other) =
            other.and_then(|usual| language::with_usual_standard(plan, &usual.command))
        {
            row.builds.pop();
            built = self.build_plan(&other, variant, sources, row);
        }
        match is_refused(&built) && language::only_adds_checks(plan) {
            true => Err(NotRun::judge_error(UNCHECKED)),
            false => built,
        }
    }

    fn build_plan(
        &self,
        plan: &Plan,
        variant: usize,
        sources: Sources,
        row: &mut SubmissionResult,
    ) -> Built {
        let Self { grader, problem, needs } = self;
        row.language = Some(plan.language.name.clone());
        let limits = problem.own_limits.build;
        let build = |plan: &Plan| {
            grader.executor.build(plan, &needs.env, &problem.handin, limits, needs.needs_entry)
        };
        let mut built = build(plan);
        let failed =
            built.as_ref().ok().filter(|own| own.program.is_err() && !problem.handin.strict);
        let others = failed.map(|own| language::with_other_standards(plan, &own.log));
        let for_mac = failed
            .and_then(|own| language::with_flags_of_mac(plan, &own.log, &problem.handin.supplied));
        let fresh = || language::fresh_build::plan_without_products(plan, &problem.handin.supplied);
        let goals =
            failed.into_iter().flat_map(|_| language::with_named_goals(&fresh(), &needs.layout));
        let classes = failed
            .filter(|_| !needs.needs_entry)
            .and_then(|own| language::without_broken_classes(plan, &own.log, &needs.layout));
        for (other, note) in others.into_iter().flatten().chain(for_mac).chain(goals).chain(classes)
        {
            if let Some(other) = build(&other).ok().filter(|own| own.program.is_ok()) {
                row.notes.extend(Some(note).filter(|note| !row.notes.contains(note)));
                built = Ok(other);
                break;
            }
        }
        if built
            .as_ref()
            .is_ok_and(|own| own.program.is_err() && needs.leaves_to_commands(&own.log, plan))
        {
            log::debug!("not building: the commands can do without that");
            built = build(&Plan { build: Vec::new(), run: Vec::new(), ..fresh() });
        }
        let lacking = match &built {
            Ok(_) => needs.lacking.as_ref(),
            Err(ExecError::Missing(missing)) => Some(&missing.0),
            Err(_) => None,
        };
        if let Some(name) = lacking.filter(|_| sources.is_example) {
            return Err(NotRun::new(Verdict::Skipped, format!("`{name}` is not installed")));
        }
        let build = built?;
        let is_seen = |case: &Case| !case.hidden && needs.variant_of(case) == variant;
        row.builds.push(BuildInfo {
            command: build.command,
            toolchain: build.toolchain,
            log: grader.excerpts().keep_text(&build.log),
            hidden: variant > 0 && !problem.cases.iter().any(is_seen),
        });
        build.program.map(Arc::new).map_err(|reason| {
            let lack = sources.left_behind.and_then(|rest| rest.lack_in(&build.log));
            let doubt = || {
                doubts::doubt_about_errors(&build.log, plan, sources.files, problem)
                    .or_else(|| needs.clash_of_programs(&build.log))
            };
            let lack = lack.or_else(|| (!problem.handin.strict).then(doubt)?);
            lack.map_or_else(|| NotRun::new(Verdict::CompileError, reason), NotRun::judge_error)
        })
    }
}

/// Puts one note in place of those that come after the first `most`.
fn at_most(mut notes: Vec<Note>, most: usize) -> Vec<Note> {
    if notes.len() > most + 1 {
        let rest = notes.split_off(most);
        notes.push(Note::new(rest[0].kind, format!("{} more things were forgiven.", rest.len())));
    }
    notes
}

fn key_of(plan: &Result<Plan, NotRun>) -> Digest {
    match plan {
        Ok(Plan { files, data, built_data, build, run, language, .. }) => {
            Digest::of(&(files, data, built_data, build, run, &language.env))
        }
        Err(unplanned) => Digest::of(&unplanned.reason),
    }
}
