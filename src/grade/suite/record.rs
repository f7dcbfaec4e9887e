//! Reading from pytest's progress what became of each test, and which one is to blame for a run's end.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::time::Duration;

use super::junit::{Reported, Status, safe_message, safe_name};
use super::matching;
use super::whole::{assessment_of, other_parameters, partly_skipped, read_report};
use crate::exec::ExecError;
use crate::grade::outcome::TestState;
use crate::language::python::pytest::{self, Event, Step, StepResult, Used};
use crate::model::{
    Assessment, Data, End, Ending, Exceeded, Ran, Suite, Test, Usage, fault, function_of,
};

/// One run of the command.
pub struct Process {
    pub ending: Ending,
    pub ran: Ran,
}

pub fn progress_of(ran: &Ran) -> Option<&Data> {
    ran.files.get(1)?.as_ref().filter(|progress| progress.len > 0)
}

/// What the runs so far have shown.
#[derive(Default)]
pub struct Record {
    /// Each session's tests in order, by the session's report.
    collected: BTreeMap<String, Vec<Step>>,
    /// The tests that have an outcome, and the files that cannot be imported.
    settled: HashMap<Step, Settled>,
    /// The functions and classes in those files.
    lost_names: HashMap<String, Step>,
    /// The tests in the reports that the progress does not know under their names.
    others: Vec<Reported>,
    /// How many runs have found tests, and the most that one of them found.
    runs_with_tests: usize,
    most_tests: usize,
    pub timeouts: usize,
    pub doubtful: bool,
}

struct Settled {
    status: Status,
    state: TestState,
    /// Whether it came to its end, so that pytest would report it.
    has_ended: bool,
}

impl Record {
    /// Takes in a run. Returns whether it was cut short, so that another would get further.
    pub fn add(&mut self, suite: &Suite, process: &Process) -> Result<bool, ExecError> {
        let Process { ending, ran } = process;
        let progress = progress_of(ran).map(Data::bytes).transpose()?.unwrap_or_default();
        let before = self.settled.len();
        let mut open: Option<(Step, Used)> = None;
        let (mut is_first_test, mut is_cut_short) = (true, !ending.is_as_required());
        let mut tests = 0;
        for event in pytest::read_events(&progress) {
            match event {
                Event::Collected { steps } => {
                    tests += steps.len();
                    self.collect(steps);
                }
                Event::Began { step, used } => {
                    // An earlier session of the same command ended in the middle of a step.
                    if let Some((step, _)) = open.replace((step, used)) {
                        let usage = Usage { exceeded: None, end: End::Exited(0), ..ending.usage };
                        self.settle_exit(step, ending, usage, None);
                        is_cut_short = true;
                    }
                }
                // The sandbox takes a moment to notice, and by then a later test may be running.
                Event::Ended { used, .. }
                    if ending.usage.exceeded == Some(Exceeded::Memory)
                        && used.memory > ending.limits.memory =>
                {
                    break;
                }
                Event::Ended { result, message, defines, used } => {
                    let Some((step, began)) = open.take() else { continue };
                    self.lost_names.extend(defines.into_iter().map(|name| (name, step.clone())));
                    is_first_test &= step.copy.is_none();
                    // A file that cannot be imported keeps pytest from finding a test by its name.
                    is_cut_short |= step.copy.is_none() && result != StepResult::Passed;
                    self.settle_result(step, ending, [began, used], result, &message);
                }
            }
        }
        if let Some((step, began)) = open {
            is_cut_short = true;
            self.settle_last(step, began, ending, is_first_test);
        }
        self.add_others(read_report(suite, ran)?.unwrap_or_default());
        self.runs_with_tests += usize::from(tests > 0);
        self.most_tests = self.most_tests.max(tests);
        // Each run settles a test, so only tests that keep changing their names can take this many.
        let is_endless = self.runs_with_tests > 2 * self.most_tests;
        Ok(is_cut_short && self.settled.len() > before && !is_endless)
    }

    pub fn collected_steps(&self) -> impl Iterator<Item = &Step> {
        self.collected.values().flatten()
    }

    pub fn settled_steps(&self) -> impl Iterator<Item = &Step> {
        self.settled.keys()
    }

    fn collect(&mut self, steps: Vec<Step>) {
        let Some(first) = steps.first() else { return };
        let all = self.collected.entry(first.report.clone()).or_default();
        let known: HashSet<_> = all.iter().cloned().collect();
        all.extend(steps.into_iter().filter(|step| !known.contains(step)));
    }

    /// Settles a step that came to its end. Each test has the time limit to itself.
    fn settle_result(
        &mut self,
        step: Step,
        ending: &Ending,
        [began, ended]: [Used; 2],
        result: StepResult,
        message: &str,
    ) {
        let status = match result {
            StepResult::Passed if step.copy.is_none() => return,
            StepResult::Passed => Status::Passed,
            StepResult::Failed => Status::Failed(safe_message(message)),
            StepResult::Skipped => Status::Skipped,
        };
        let cpu = millis(ended.cpu_ms.saturating_sub(began.cpu_ms));
        let own = Usage {
            end: End::Exited(0),
            exceeded: (cpu > ending.limits.time).then_some(Exceeded::Cpu),
            stopped: false,
            cpu,
            wall: millis(ended.wall_ms.saturating_sub(began.wall_ms)),
            stalled: ending.usage.stalled,
            memory: ended.memory,
        };
        self.doubtful |= own.is_borderline(&ending.limits);
        self.timeouts += usize::from(own.timed_out());
        // A derived time limit must allow for starting pytest, so a sound run is measured whole.
        let usage = if ending.is_as_required() && !own.timed_out() { ending.usage } else { own };
        let state = state_with(ending, usage, assessment_of(&status));
        self.settled.entry(step).or_insert(Settled { status, state, has_ended: true });
    }

    /// Settles the step in which the run ended, unless earlier tests may have used up its limits. It
    /// then comes first in the next run.
    fn settle_last(&mut self, step: Step, began: Used, ending: &Ending, is_first_test: bool) {
        let Ending { usage, limits, .. } = ending;
        let own = Usage {
            cpu: usage.cpu.saturating_sub(millis(began.cpu_ms)),
            wall: usage.wall.saturating_sub(millis(began.wall_ms)),
            ..*usage
        };
        let waited = own.wall.saturating_sub(usage.stalled);
        let blamed = match usage.exceeded {
            None => return self.settle_exit(step, ending, own, Some(usage.end)),
            Some(Exceeded::Cpu) if own.cpu > limits.time => own,
            Some(Exceeded::Wall) if waited > limits.wall().mul_f64(0.9) => own,
            Some(_) if is_first_test => *usage,
            Some(_) => return,
        };
        self.doubtful |= usage.is_borderline(limits);
        self.timeouts += usize::from(usage.timed_out());
        self.settle_failure(step, state_with(ending, blamed, Assessment::NotMade));
    }

    /// Settles a step during which the process ended by itself, in the way `end` if that is known.
    fn settle_exit(&mut self, step: Step, ending: &Ending, usage: Usage, end: Option<End>) {
        let how = match end {
            // This is how a shell reports a signal.
            Some(End::Exited(code @ 129..=159)) => Some(End::Signaled(code - 128)),
            end => end,
        };
        let usage = Usage { end: how.unwrap_or(usage.end), ..usage };
        self.doubtful |= usage.end == End::Signaled(libc::SIGKILL);
        let crash = fault(&usage, &ending.limits, ending.wanted, false);
        let what = crash.map_or_else(|| "ended the whole process".into(), |(_, reason)| reason);
        let when = if step.copy.is_some() { "during this test" } else { "while it was imported" };
        let assessment = Assessment::Crashed(format!("the program {what} {when}"));
        let usage = Usage { end: End::Exited(0), ..usage };
        self.settle_failure(step, state_with(ending, usage, assessment));
    }

    fn settle_failure(&mut self, step: Step, state: TestState) {
        let status = Status::Failed(String::new());
        self.settled.entry(step).or_insert(Settled { status, state, has_ended: false });
    }

    /// Keeps the tests of other runners, and those that rename themselves in the report.
    fn add_others(&mut self, report: Vec<Reported>) {
        let steps = self.collected_steps().chain(self.settled.keys());
        let mut known: HashSet<_> = steps.map(|step| safe_name(&step.name)).collect();
        known.extend(self.others.iter().map(|test| test.name.clone()));
        self.others.extend(report.into_iter().filter(|test| !known.contains(&test.name)));
    }

    /// The tests that came to their end, and whose function is not one that the suite lists.
    pub fn unlisted(&self, suite: &Suite) -> HashSet<Step> {
        let listed: HashSet<_> = suite.listed.iter().map(|test| function_of(&test.name)).collect();
        let is_unlisted = |(step, known): &(&Step, &Settled)| {
            let has_run = step.copy.is_some() && known.has_ended && known.status != Status::Skipped;
            has_run && !listed.contains(function_of(&step.name))
        };
        self.settled.iter().filter(is_unlisted).map(|(step, _)| step.clone()).collect()
    }

    pub fn is_complete(&self, suite: &Suite) -> bool {
        self.states(suite).iter().all(Option::is_some)
    }

    /// The state of each listed test that has one so far.
    pub fn states(&self, suite: &Suite) -> Vec<Option<TestState>> {
        let steps: Vec<_> = self.collected_steps().collect();
        let as_reported = |step: &&Step| Reported {
            suites: Default::default(),
            name: safe_name(&step.name),
            scope: None,
            status: self.settled.get(step).map_or(Status::Passed, |known| known.status.clone()),
        };
        let report: Vec<_> = steps.iter().map(as_reported).chain(self.others.clone()).collect();
        let files: Vec<_> = self.broken_files().filter(|(file, _)| !file.name.is_empty()).collect();
        let of_file = |test: &Test| {
            let holds = |(file, _): &&(&Step, _)| {
                let rest = test.name.strip_prefix(&safe_name(&file.name));
                rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
            };
            let (_, state) = files.iter().filter(holds).max_by_key(|(file, _)| &file.name)?;
            Some(TestState::clone(state))
        };
        let found = matching::find(&suite.listed, &report);
        let mut changed = matching::with_other_parameters(&report, &found);
        for step in steps.iter().filter(|step| !self.settled.contains_key(step)) {
            changed.remove(function_of(&safe_name(&step.name)));
        }
        // A short name may also stand for a test in a file that cannot be imported.
        let lost = |test: &Test| {
            let start = function_of(&test.name)
                .split(['.', ':'])
                .next()
                .filter(|_| test.place.is_none())?;
            let is_module = steps.iter().any(|step| step.name.starts_with(&format!("{start}.")));
            self.settled.get(self.lost_names.get(start).filter(|_| !is_module)?)
        };
        let state = |(test, found): (&Test, Option<usize>)| match found {
            Some(_) if lost(test).is_some() => Some(lost(test)?.state.clone()),
            _ if matching::is_partly_skipped(test, found, &report) => Some(partly_skipped()),
            Some(index) if index < steps.len() => {
                Some(self.settled.get(steps[index])?.state.clone())
            }
            Some(index) => {
                Some(TestState::ReportedBeforeFailure(assessment_of(&report[index].status)))
            }
            None if changed.contains(function_of(&test.name)) => Some(other_parameters()),
            None => of_file(test),
        };
        suite.listed.iter().zip(found).map(state).collect()
    }

    fn broken_files(&self) -> impl Iterator<Item = (&Step, &TestState)> {
        let files = self.settled.iter().filter(|(step, _)| step.copy.is_none());
        files.map(|(file, known)| (file, &known.state))
    }

    /// A file outside pytest's root folder has no name, so its tests are those that never turn up.
    pub fn nameless_broken_file(&self) -> Option<&TestState> {
        let nameless = self.broken_files().filter(|(file, _)| file.name.is_empty());
        nameless.min_by_key(|(file, _)| &file.path).map(|(_, state)| state)
    }
}

fn millis(count: u32) -> Duration {
    Duration::from_millis(count.into())
}

/// A test is not held to have failed in a process that the sandbox or the machine hindered.
fn state_with(ending: &Ending, usage: Usage, assessment: Assessment) -> TestState {
    let obstacle = ending.obstacle.clone().filter(|_| !assessment.is_right());
    let assessment = obstacle.map_or(assessment, Assessment::Failed);
    TestState::Followed(Box::new(Ending { usage, ..ending.clone() }), assessment)
}
