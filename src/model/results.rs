//! The contents of `results.json`, from which every report is rendered.
//!
//! Users keep this file, so a field may be added (with a default) but never renamed or removed.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::json::{is_false, number, optional_number};
use super::{
    Adjustment, Arrival, Cluster, Counterexample, Diff, Digest, End, Grant, Group, Hint, Isolation,
    Note, Policy, Remarks, Seed, Shard, Similar, Verdict,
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
    /// Where the download, the gradebook, the times or the adjustments did not match.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub mismatches: Vec<super::Remark>,
    /// Set where these are the results of only part of a class.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
    /// Whether some cases were left out, by `--case`.
    #[serde(default, skip_serializing_if = "is_false")]
    pub partial: bool,
    /// Whether submissions were compared for copied code.
    #[serde(default, skip_serializing_if = "is_false")]
    pub similarity: bool,
    /// The adjustments file that was read, unless it is the one beside these results.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub adjustments_file: Option<String>,
    pub students: Vec<Student>,
    pub problems: Vec<ProblemResult>,
    #[serde(flatten)]
    pub excerpts: Excerpts,
}

/// Sources, excerpts and diffs, each stored once and named elsewhere by its key.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Excerpts {
    pub texts: BTreeMap<Digest, String>,
    pub diffs: BTreeMap<Digest, Diff>,
}

impl Excerpts {
    /// Stores a text, unless it is empty.
    pub fn keep_text(&mut self, text: &str) -> Option<Digest> {
        if text.is_empty() {
            return None;
        }
        let key = Digest::of_bytes(text.as_bytes());
        self.texts.entry(key).or_insert_with(|| text.to_owned());
        Some(key)
    }

    pub fn keep_diff(&mut self, diff: &Diff) -> Digest {
        let key = Digest::of(diff);
        self.diffs.entry(key).or_insert_with(|| diff.clone());
        key
    }

    pub fn text(&self, key: Option<Digest>) -> Option<&str> {
        self.texts.get(&key?).map(String::as_str)
    }

    pub fn diff(&self, key: Option<Digest>) -> Option<&Diff> {
        self.diffs.get(&key?)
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
    pub cases: Vec<CaseResult>,
    #[serde(default)]
    pub counterexample: Option<Counterexample>,
}

impl SubmissionResult {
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
            reason,
            crash: None,
            staff_message: None,
            hint: None,
            output_digest: None,
            output: None,
            stderr: None,
            transcript: None,
            diff: None,
        }
    }

    pub fn ran(&self) -> bool {
        self.output_digest.is_some()
    }
}
