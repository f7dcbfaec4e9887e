//! Tries a failed case again as the program's author may have run it.
//!
//! The source does not show whether its author had a file or a pipe for input, a file or a terminal
//! for output, or one folder or two.

use super::data_copies;
use super::keyboard::Keyboard;
use super::line_ends::{self, OpenInputs};
use super::outcome::Outcome;
use super::{memory_fit, obstacle};
use crate::exec::{ExecError, Program};
use crate::model::{
    Case, Data, Exceeded, Isolation, Kind, Provisions, RunSpec, SharedFolders, file_name,
};

const LINE_END: &str = "it passes only if the input ends with a line end; add one to the case, \
    or put `no-newline` in the case's name if it is to test that";

const SAMPLE: &str = "it reads its own sample, and passes if the case's file is put in that place; \
    correct its path, or give its `score` in the adjustments file";

pub type Performed = Result<(Outcome, Data), ExecError>;

/// A case with the other output that the reference has for it.
pub struct SecondAnswer {
    pub case: Case,
    /// An output that only buffering has changed is as good as the first. One that comes from reading
    /// the input in another way may not be.
    pub is_right: bool,
}

/// The run of a case that has failed.
pub struct Failed<'a> {
    pub case: &'a Case,
    pub program: &'a Program,
    pub spec: &'a RunSpec,
    pub isolation: Isolation,
    pub open_inputs: &'a OpenInputs,
    pub keyboard: Keyboard,
}

impl Failed<'_> {
    fn with(&self, change: impl FnOnce(&mut Provisions)) -> RunSpec {
        let mut other = self.spec.clone();
        change(&mut other.provisions);
        other
    }

    /// The other ways in which the case could be run. Most programs have none.
    fn other_ways(&self, Outcome { ending, stderr, .. }: &Outcome) -> Vec<RunSpec> {
        let Self { case, program, spec, .. } = *self;
        let mut ways = Vec::new();
        // `rewind(stdin)` reads a file again, and is harmless at a keyboard or in a pipe.
        if program.needs().may_need_other_input && case.input.len > 0 && case.interactor().is_none()
        {
            ways.push(self.with(|own| own.piped_input ^= true));
        }
        // A loop that waits for the end of the line never ends without one.
        if ending.usage.exceeded.is_none() || program.habits().reads_characters {
            let typed = self.open_inputs.typed(case);
            ways.extend(typed.map(|stdin| RunSpec { stdin, ..spec.clone() }));
        }
        if stderr.contains("OutOfMemoryError: Java heap")
            && spec.argv.iter().any(|word| word.starts_with("-Xmx"))
        {
            ways.push(memory_fit::with_whole_heap(spec));
        }
        if ending.usage.exceeded == Some(Exceeded::Memory) {
            ways.extend(memory_fit::thriftier_runs(spec, case, program));
        }
        if ending.usage.exceeded.is_some() {
            return ways;
        }
        // A file that was handed in must not pass for one that the run wrote.
        if !spec.in_program
            && spec.own_folder.as_ref().is_some_and(|own| own.asks_for_folder)
            && !spec.collect.iter().any(|path| program.has_file_named(file_name(path)))
        {
            ways.push(RunSpec { in_program: true, ..spec.clone() });
        }
        // Valgrind takes a frame of over 2 MB for another stack, and then reports each use of it.
        let is_summed_up = case.kind.command().is_some_and(|line| line.contains("valgrind"))
            && program.habits().may_have_large_array;
        if (is_summed_up || stderr.contains("is on thread 1's stack"))
            && !case.settings.env.contains_key("VALGRIND_OPTS")
        {
            let mut other = spec.clone();
            other.env_mut().insert("VALGRIND_OPTS".into(), "--max-stackframe=16000000".into());
            ways.push(other);
        }
        ways.extend(self.ways_of_other_machines());
        let habits = program.habits();
        // Buffering changes what a program prints, and never how it ends.
        let is_about_output = ending.is_as_required() || ending.is_command;
        // In the other tiers, every write waits until the pipe has taken it.
        let may_lose_output = habits.may_drop_output && self.isolation == Isolation::None;
        let may_help = (habits.depends_on_buffering || may_lose_output) && is_about_output
            || habits.needs_terminal;
        if may_help && can_use_terminal(case) {
            ways.push(self.with(|own| own.terminal_output = true));
            if habits.has_c && case.input.len > 0 {
                ways.push(self.with(|own| (own.terminal_output, own.typed_input) = (true, true)));
            }
        }
        ways
    }

    /// The ways that supply something which the program may have taken for granted.
    pub fn ways_of_other_machines(&self) -> Vec<RunSpec> {
        let Self { case, program, spec, .. } = *self;
        let (habits, mut ways) = (program.habits(), Vec::new());
        if habits.may_need_pipe && !spec.provisions.piped_input && case.interactor().is_none() {
            ways.push(self.with(|own| own.piped_input = true));
        }
        // `$USER` and the list of users disagree, and the answer may have come from either.
        if habits.asks_for_user && self.isolation != Isolation::Namespaces {
            ways.push(self.with(|own| own.listed_user = true));
            let renamed = self.with(|own| own.renamed_user = true);
            ways.push(RunSpec { shared_folders: SharedFolders::Redirected, ..renamed });
        }
        if !habits.missing_locales.is_empty() {
            ways.push(RunSpec { other_locales: habits.missing_locales.clone(), ..spec.clone() });
        }
        // A script may print colours of its own wherever it finds a terminal's type.
        if habits.reads_terminal_type && !case.settings.env.contains_key("TERM") {
            let mut other = spec.clone();
            other.env_mut().remove("TERM");
            ways.push(other);
        }
        ways
    }

    /// Runs the other ways. One of them counts only if both outcomes repeat, since an unreliable
    /// program is to gain nothing by it.
    pub fn try_again(
        &self,
        usual: (Outcome, Data),
        perform: impl Fn(&RunSpec) -> Performed,
    ) -> Performed {
        for other in self.other_ways(&usual.0) {
            let (outcome, output) = perform(&other)?;
            if !outcome.is_flawless() {
                continue;
            }
            if other.stdin.len != self.spec.stdin.len
                && self.open_inputs.is_sure(self.case) == Some(false)
            {
                return Ok((obstacle::leave_to_staff(usual.0, LINE_END), usual.1));
            }
            // Whether a worker is killed before it has written its buffer is a matter of chance.
            // So where output was lost, it is the run on the terminal that must repeat once more.
            let has_lost_output = other.provisions.terminal_output && usual.1.len < output.len;
            let is_confirmed = match has_lost_output {
                true => perform(&other)?.0.is_flawless(),
                false => !perform(self.spec)?.0.is_flawless(),
            };
            return if is_confirmed { perform(&other) } else { Ok(usual) };
        }
        let Self { case, program, spec, keyboard, .. } = *self;
        let over_samples = data_copies::over_samples(case, program);
        if !over_samples.is_empty()
            && keyboard.is_allowed
            && usual.0.ending.usage.exceeded.is_none()
        {
            let mut other = spec.clone();
            other.place(over_samples);
            if perform(&other)?.0.is_flawless() && !perform(spec)?.0.is_flawless() {
                return Ok((obstacle::leave_to_staff(usual.0, SAMPLE), usual.1));
            }
        }
        if let Some(other) = line_ends::with_redirected_input_ended(spec, case, program)
            && keyboard.is_allowed
            && perform(&other)?.0.is_flawless()
        {
            return Ok((obstacle::leave_to_staff(usual.0, LINE_END), usual.1));
        }
        if let Some(typed) = keyboard.run(case, program, spec, &usual.0)
            && perform(&typed)?.0.is_flawless()
            && !perform(spec)?.0.is_flawless()
            && let again = perform(&typed)?
            && again.0.is_flawless()
        {
            return Ok(Keyboard::settle(program, &typed, usual, again));
        }
        Ok((keyboard.doubt_in_command(case, program, usual.0), usual.1))
    }
}

/// Whether the case's own output is what the program prints.
pub fn can_use_terminal(case: &Case) -> bool {
    matches!(case.kind, Kind::Run(_) | Kind::Command(_)) && case.interactor().is_none()
}
