//! The contents of `results.json`, from which every report is rendered.
//!
//! Users keep this file, so a field may be added (with a default) but never renamed or removed.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::json::{exact_list, is_false, number, optional_number};
use super::{
    Adjustment, Arrival, Cause, Cluster, Concern, Counterexample, Digest, End, Excerpts, Grant,
    Group, Hint, Isolation, Note, Policy, Remarks, Seed, Shard, Similar, Verdict, count,
};

/// The newest version of `results.json` and `problem.toml` that this program reads, and writes.
pub const FORMAT: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Results {
    pub format: u32,
    pub judge_version: String,
    pub isolation: Isolation,
    /// What the kernel could not enforce.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub isolation_notes: Vec<String>,
    /// Remarks on the run as a whole, such as entries that were not graded.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// Those of `notes` that came from reading the class, with the students that they concern.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub intake: Vec<super::IntakeNote>,
    /// The folder or archive of the whole class, as the command named it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub class: Option<String>,
    /// The work that `--student` took from elsewhere, and that `class` is not known to hold.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub late_work: Vec<super::LateWork>,
    /// Where the download, the gradebook, the times or the adjustments did not match.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub mismatches: Vec<super::Remark>,
    /// Set where these are the results of only part of a class.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
    /// Whether some cases were left out, by `--case`.
    #[serde(default, skip_serializing_if = "is_false")]
    pub partial: bool,
    /// The students who handed in work that `--student` passed over, and that no earlier run graded.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub students_left_out: Vec<String>,
    /// What staff should look at before the grades go out. Only a class's results have this list.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub before_you_publish: Option<Vec<Concern>>,
    /// Whether submissions were compared for copied code.
    #[serde(default, skip_serializing_if = "is_false")]
    pub similarity: bool,
    /// The adjustments file that was read, unless it is the one beside these results.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub adjustments_file: Option<String>,
    pub students: Vec<Student>,
    pub problems: Vec<ProblemResult>,
    /// `report/with_excerpts.rs` reads these, since serde would hold a flattened field twice.
    #[serde(flatten, skip_deserializing)]
    pub excerpts: Excerpts,
}

impl Results {
    /// Whether these are a class's results, as opposed to those of examples or of `--solution`.
    pub fn is_class(&self) -> bool {
        let mut rows = self.problems.iter().flat_map(|problem| &problem.submissions);
        rows.any(|row| row.arrival.is_some())
    }

    /// Says what these results lack, if they are not those of a whole run. It names no student.
    pub fn partial_notice(&self) -> Option<String> {
        let share = |shard: &Shard| format!("only shard {} of {}", shard.index, shard.count);
        let left_out = count(self.students_left_out.len(), "student");
        let lacks = [
            self.partial.then(|| "only some of the cases".to_owned()),
            self.shard.as_ref().map(share),
            (!self.students_left_out.is_empty()).then(|| format!("{left_out} left out")),
        ];
        let lacks: Vec<_> = lacks.into_iter().flatten().collect();
        (!lacks.is_empty()).then(|| format!("partial results: {}", lacks.join(", and ")))
    }

    /// The notes on the run, less those that "Before you publish" repeats with a remedy.
    pub fn unlisted_notes(&self) -> Vec<&String> {
        let listed = self.intake.iter().filter(|note| note.action.is_some());
        let listed = listed.filter(|_| self.before_you_publish.is_some());
        let listed: HashSet<_> = listed.map(super::IntakeNote::sentence).collect();
        self.notes.iter().filter(|&note| !listed.contains(note)).collect()
    }

    /// Drops the excerpts that nothing refers to any more.
    pub fn drop_unused_excerpts(&mut self) {
        let mut keys = HashSet::new();
        for problem in &self.problems {
            keys.extend(problem.starter.iter().filter_map(|source| source.text));
            keys.extend(
                problem.cases.iter().flat_map(|case| [case.input, case.expected]).flatten(),
            );
            for row in problem.submissions.iter().chain(&problem.other_attempts) {
                keys.extend(row.sources.iter().filter_map(|source| source.text));
                keys.extend(row.builds.iter().filter_map(|build| build.log));
                keys.extend(row.cases.iter().flat_map(CaseResult::excerpt_keys));
            }
        }
        self.excerpts.retain(&keys);
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Student {
    pub id: String,
    pub name: String,
    /// `None` while any of their work is ungraded.
    #[serde(serialize_with = "optional_number")]
    pub total: Option<f64>,
    #[serde(serialize_with = "number")]
    pub max_total: f64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ProblemResult {
    pub id: String,
    pub title: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub weight: Option<f64>,
    #[serde(serialize_with = "number")]
    pub max_score: f64,
    #[serde(flatten)]
    pub remarks: Remarks,
    pub groups: Vec<Group>,
    pub cases: Vec<CaseInfo>,
    /// The hash of everything that affects verdicts. It tells whether two results are for the same
    /// problem.
    #[serde(default)]
    pub digest: Option<Digest>,
    /// Code that every student was given.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub starter: Vec<SourceInfo>,
    #[serde(default, skip_serializing_if = "Policy::is_default")]
    pub policy: Policy,
    /// What the adjustments file held when this was last scored, by student.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub grants: BTreeMap<String, Grant>,
    /// Once scored, a student has one row here: the attempt that counts.
    pub submissions: Vec<SubmissionResult>,
    /// Attempts that were graded, but are not the student's best.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub other_attempts: Vec<SubmissionResult>,
    pub clusters: Vec<Cluster>,
    pub similar: Vec<Similar>,
}

impl ProblemResult {
    /// Marks the reference as skipped if this machine can run neither it nor any example. No work
    /// was left ungraded then, so the errors become warnings. The problem must have been scored.
    pub fn skip_reference_if_all_skipped(&mut self) {
        let skipped = |row: &SubmissionResult| row.verdict == Verdict::Skipped;
        let Some(reason) = self.graded().next().and_then(|row| row.reason.clone()) else { return };
        let Some((reference, others)) = self.submissions.split_first_mut() else { return };
        if reference.role == Role::Reference && !reference.ran() && others.iter().all(skipped) {
            reference.cases.iter_mut().for_each(|case| case.verdict = Verdict::Skipped);
            reference.reason = Some(reason);
            self.remarks.warnings.append(&mut self.remarks.errors);
        }
    }

    /// Whether one of the problem's errors says why `row` is ungraded on the case of this name.
    pub fn errors_explain(&self, row: &SubmissionResult, case: &str) -> bool {
        let explains = |cause: &Cause| match cause {
            Cause::FaultyCases { cases } => {
                row.reason.is_none() && cases.iter().any(|name| name == case)
            }
            Cause::Reference => {
                let reference = self.submissions.first();
                row.reason.is_some() && reference.is_some_and(|own| own.reason == row.reason)
            }
            _ => false,
        };
        self.remarks.errors.iter().any(|error| explains(&error.cause))
    }

    /// Every row but the reference's.
    pub fn graded(&self) -> impl Iterator<Item = &SubmissionResult> {
        self.submissions.iter().filter(|submission| submission.role == Role::Submission)
    }
}

/// A case as the problem defines it. Every submission lists its results in the same order.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CaseInfo {
    pub name: Arc<str>,
    pub group: Option<Arc<str>>,
    pub hidden: bool,
    pub extra_credit: bool,
    /// Its own points, before any group scales them.
    #[serde(serialize_with = "number")]
    pub points: f64,
    #[serde(serialize_with = "number")]
    pub time_limit_ms: f64,
    /// Whether the time limit was derived from measurements.
    #[serde(skip_serializing_if = "is_false")]
    pub time_limit_derived: bool,
    pub memory_limit_kib: u64,
    /// Its arguments, call or command.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub invocation: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub feedback: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<Seed>,
    /// The key of the beginning of the input.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input: Option<Digest>,
    /// The key of the beginning of the expected output.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected: Option<Digest>,
    pub input_digest: Option<Digest>,
    pub expected_digest: Option<Digest>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Reference,
    Submission,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SubmissionResult {
    pub name: String,
    /// The student's id, or `None` for the reference.
    pub student: Option<String>,
    pub role: Role,
    pub verdict: Verdict,
    /// Why it was not run, or not graded.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// What the judge forgave in it, or had to choose.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<Note>,
    /// What the problem declares for this example.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub declared: Option<String>,
    /// How the result differs from `declared`, if it does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub surprise: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub arrival: Option<Arrival>,
    /// Whether the problem has changed since these verdicts were reached.
    #[serde(default, skip_serializing_if = "is_false")]
    pub outdated: bool,
    #[serde(serialize_with = "optional_number")]
    pub raw_score: Option<f64>,
    pub adjustments: Vec<Adjustment>,
    /// The final score. `None` means ungraded, which is not the same as zero.
    #[serde(serialize_with = "optional_number")]
    pub score: Option<f64>,
    #[serde(serialize_with = "number")]
    pub max_score: f64,
    #[serde(default)]
    pub language: Option<String>,
    #[serde(default)]
    pub sources: Vec<SourceInfo>,
    /// One build for each set of compiler flags in the problem.
    #[serde(default)]
    pub builds: Vec<BuildInfo>,
    #[serde(deserialize_with = "exact_list")]
    pub cases: Vec<CaseResult>,
    #[serde(default)]
    pub counterexample: Option<Counterexample>,
}

impl SubmissionResult {
    /// Turns each case whose verdict is in doubt into a `judge_error`.
    pub fn leave_ungraded(&mut self, reason: &str, is_in_doubt: impl Fn(Verdict) -> bool) {
        for case in self.cases.iter_mut().filter(|case| is_in_doubt(case.verdict)) {
            (case.verdict, case.reason) = (Verdict::JudgeError, Some(reason.into()));
            self.reason = Some(reason.into());
        }
    }

    /// The names of the cases that it has passed.
    pub fn passed_cases(&self) -> impl Iterator<Item = &str> {
        self.cases.iter().filter(|case| case.verdict == Verdict::Accepted).map(|case| &*case.name)
    }

    pub fn has_timed_out_on(&self, name: &str) -> bool {
        self.cases.iter().any(|case| case.verdict == Verdict::TimeLimit && *case.name == *name)
    }

    /// A row with nothing in it yet.
    pub fn new(name: &str, student: Option<&str>) -> Self {
        Self {
            name: name.to_owned(),
            student: student.map(str::to_owned),
            role: if student.is_some() { Role::Submission } else { Role::Reference },
            verdict: Verdict::JudgeError,
            reason: None,
            notes: Vec::new(),
            declared: None,
            surprise: None,
            arrival: None,
            outdated: false,
            raw_score: None,
            adjustments: Vec::new(),
            score: None,
            max_score: 0.0,
            language: None,
            sources: Vec::new(),
            builds: Vec::new(),
            cases: Vec::new(),
            counterexample: None,
        }
    }

    /// Which of its student's attempts it is, from 1.
    pub fn attempt(&self) -> u32 {
        self.arrival.as_ref().and_then(|arrival| arrival.attempt).unwrap_or(1)
    }

    /// When it was handed in, if the download itself says so.
    pub fn upload_time(&self) -> Option<jiff::civil::DateTime> {
        self.arrival.as_ref().filter(|arrival| !arrival.from_worksheet)?.time
    }

    /// Whether it passes every case, and yet is wrong on a generated input.
    pub fn fails_only_generated_input(&self) -> bool {
        self.verdict == Verdict::Accepted && self.counterexample.is_some()
    }

    /// Whether it did worse than required: it did not get its declared verdict, or it has none and
    /// was not accepted, or it fails only on a generated input.
    pub fn fell_short(&self) -> bool {
        let missed = if self.declared.is_some() {
            self.surprise.is_some()
        } else {
            self.verdict.is_failure()
        };
        missed || self.fails_only_generated_input()
    }

    /// Whether any case of it was run.
    pub fn ran(&self) -> bool {
        self.cases.iter().any(CaseResult::ran)
    }

    /// Says for each case whether its excerpts fit in `room` bytes, where `size` gives their size.
    ///
    /// The case that best shows what is wrong always fits. Next come the first failure of each kind,
    /// the visible failures, the hidden ones, and the cases that passed.
    pub fn cases_that_fit(
        &self,
        mut room: usize,
        size: impl Fn(&CaseResult) -> usize,
    ) -> Vec<bool> {
        let sizes: Vec<_> = self.cases.iter().map(size).collect();
        let mut fits = vec![true; sizes.len()];
        if sizes.iter().sum::<usize>() <= room {
            return fits;
        }
        let mut kinds = HashSet::new();
        let rank = |(index, case): (usize, &CaseResult)| {
            let is_repeat = !kinds.insert((case.verdict, case.hidden));
            let is_pass = case.verdict == Verdict::Accepted;
            (is_pass, is_repeat, case.verdict != self.verdict, case.hidden, index)
        };
        let mut order: Vec<_> = self.cases.iter().enumerate().map(rank).collect();
        order.sort_unstable();
        for (place, (.., index)) in order.into_iter().enumerate() {
            fits[index] = place == 0 || sizes[index] <= room;
            if fits[index] {
                room = room.saturating_sub(sizes[index]);
            }
        }
        fits
    }

    /// The CPU time of its slowest case, and the memory of its largest.
    pub fn peak(&self) -> (f64, u64) {
        self.cases.iter().fold((0.0, 0), |(cpu, memory), case| {
            (case.cpu_ms.max(cpu), case.memory_kib.max(memory))
        })
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SourceInfo {
    pub path: String,
    /// The hash of the file as it was handed in.
    pub digest: Digest,
    /// The key of its text, unless it is binary or too large.
    pub text: Option<Digest>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BuildInfo {
    pub command: String,
    /// The version of each program used.
    pub toolchain: Vec<String>,
    /// The key of the compiler's output.
    pub log: Option<Digest>,
    /// Whether only hidden cases use this build.
    #[serde(default, skip_serializing_if = "is_false")]
    pub hidden: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CaseResult {
    pub name: Arc<str>,
    pub group: Option<Arc<str>>,
    pub hidden: bool,
    pub verdict: Verdict,
    #[serde(serialize_with = "optional_number")]
    pub score: Option<f64>,
    #[serde(serialize_with = "number")]
    pub max_score: f64,
    /// The share that a checker gave, where it gave one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub credit: Option<f64>,
    pub cpu_ms: f64,
    pub wall_ms: f64,
    pub memory_kib: u64,
    pub cached: bool,
    /// Whether it was run again alone, because its timing was in doubt.
    #[serde(default, skip_serializing_if = "is_false")]
    pub repeated: bool,
    /// Whether the program carried on after the sandbox had refused it something harmless.
    #[serde(default, skip_serializing_if = "is_false")]
    pub refused: bool,
    /// Why it has this verdict.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// How the program crashed, where its ending alone gave it a runtime error. This is not stored;
    /// only the hint that is made from it is.
    #[serde(skip)]
    pub crash: Option<End>,
    /// What a checker said for staff only.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub staff_message: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hint: Option<Hint>,
    /// The hash of the whole output.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub output_digest: Option<Digest>,
    /// The key of the beginning of the output, where the case failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub output: Option<Digest>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stderr: Option<Digest>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub transcript: Option<Digest>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub diff: Option<Digest>,
    /// Set where the four keys above were dropped, since the submission printed too much to store.
    /// It is a hash of how the case failed, by which shared bugs are still found.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub abridged: Option<Digest>,
}

impl CaseResult {
    /// The result of a case that was not run.
    pub fn unrun(case: &CaseInfo, verdict: Verdict, reason: Option<String>) -> Self {
        Self {
            name: Arc::clone(&case.name),
            group: case.group.clone(),
            hidden: case.hidden,
            verdict,
            score: None,
            max_score: 0.0,
            credit: None,
            cpu_ms: 0.0,
            wall_ms: 0.0,
            memory_kib: 0,
            cached: false,
            repeated: false,
            refused: false,
            reason,
            crash: None,
            staff_message: None,
            hint: None,
            output_digest: None,
            output: None,
            stderr: None,
            transcript: None,
            diff: None,
            abridged: None,
        }
    }

    pub fn excerpt_keys(&self) -> impl Iterator<Item = Digest> + use<> {
        [self.output, self.stderr, self.transcript, self.diff].into_iter().flatten()
    }

    pub fn ran(&self) -> bool {
        self.output_digest.is_some()
    }
}
