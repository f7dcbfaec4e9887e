//! The results as the page's script reads them; `results.js` has the same types.
//!
//! A cell of the heat map is four numbers. The first is an index into a table of outcomes, which
//! many cells share. Rows are made as they are written, so only that table is held in memory.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::HashMap;
use std::hash::{Hash, Hasher};
use std::io::{self, BufWriter, Write};
use std::ops::Not;

use serde::{Serialize, Serializer};
use serde_json::ser::{CharEscape, CompactFormatter, Formatter};

use super::excerpts::{Selection, shown_keys};
use crate::model::{
    Adjustment, BuildInfo, CaseInfo, CaseResult, Cluster, Concern, ConcernKind, Counterexample,
    Digest, Excerpts, Isolation, Level, NOTHING_TO_CHECK, Note, ProblemResult, Remark, Results,
    Similar, SourceInfo, Student, SubmissionResult, Verdict, escape_controls, shorten,
};

/// A case whose output is left out keeps this many characters of each message.
const BRIEF_LENGTH: usize = 200;

#[derive(Serialize)]
struct Report<'a, P> {
    version: &'a str,
    isolation: Isolation,
    isolation_notes: &'a [String],
    notes: Vec<&'a String>,
    partial: Option<String>,
    before_you_publish: Option<Vec<PageConcern<'a>>>,
    nothing_to_check: &'a str,
    students: &'a [Student],
    problems: P,
    /// This comes last, since writing the problems fills it.
    outcomes: &'a Outcomes<'a>,
}

#[derive(Serialize)]
struct PageConcern<'a> {
    level: Level,
    #[serde(flatten)]
    concern: &'a Concern,
}

#[derive(Serialize)]
struct Problem<'a, R> {
    id: &'a str,
    title: &'a str,
    weight: Option<f64>,
    max_score: f64,
    errors: Vec<&'a str>,
    warnings: Vec<&'a str>,
    cases: &'a [CaseInfo],
    clusters: &'a [Cluster],
    similar: &'a [Similar],
    rows: R,
}

#[derive(Serialize)]
struct PageRow<'a> {
    name: &'a str,
    student: Option<&'a str>,
    verdict: Verdict,
    reason: Option<&'a str>,
    notes: &'a [Note],
    declared: Option<&'a str>,
    surprise: Option<&'a str>,
    raw_score: Option<f64>,
    adjustments: &'a [Adjustment],
    score: Option<f64>,
    language: Option<&'a str>,
    sources: &'a [SourceInfo],
    builds: &'a [BuildInfo],
    counterexample: Option<&'a Counterexample>,
    cells: Vec<(usize, f64, f64, u64)>,
}

/// Points as their bits, so that they can be hashed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Points(u64);

impl Serialize for Points {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_f64(f64::from_bits(self.0))
    }
}

#[derive(PartialEq, Eq, Hash, Serialize)]
struct Outcome<'a> {
    verdict: Verdict,
    score: Option<Points>,
    max_score: Points,
    #[serde(skip_serializing_if = "Not::not")]
    partial: bool,
    ran: bool,
    /// Whether the page has no room for what it printed.
    #[serde(skip_serializing_if = "Not::not")]
    cut: bool,
    /// Whether the results had no room for it either.
    #[serde(skip_serializing_if = "Not::not")]
    abridged: bool,
    /// Whether the page has no room for its messages.
    #[serde(skip_serializing_if = "Not::not")]
    bare: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    checker: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<&'a str>,
    /// The keys of its output, stderr, transcript and diff.
    #[serde(skip_serializing_if = "Option::is_none")]
    keys: Option<[Option<Digest>; 4]>,
}

/// A case's result, which counts as equal to another if the page shows the same for both. It is much
/// smaller than its outcome, and a class may have as many outcomes as results.
#[derive(Clone, Copy)]
struct ShownCase<'a> {
    case: &'a CaseResult,
    cut: bool,
    bare: bool,
}

impl<'a> ShownCase<'a> {
    fn outcome(self) -> Outcome<'a> {
        let Self { case, cut, bare } = self;
        let keys = shown_keys(case);
        let abridged = case.abridged.is_some();
        let brief = |text: &'a str| {
            if cut || abridged { shorten(text, BRIEF_LENGTH).into() } else { text.into() }
        };
        Outcome {
            verdict: case.verdict,
            score: case.score.map(|score| Points(score.to_bits())),
            max_score: Points(case.max_score.to_bits()),
            partial: case.credit.is_some_and(|share| share > 0.0),
            ran: case.ran(),
            cut,
            abridged,
            bare,
            reason: case.reason.as_deref().filter(|_| !bare).map(brief),
            checker: case.staff_message.as_deref().filter(|_| !bare).map(brief),
            hint: case.hint.as_ref().filter(|_| !bare).map(|hint| hint.text.as_str()),
            keys: Some(keys).filter(|_| !cut && keys != [None; 4]),
        }
    }
}

impl PartialEq for ShownCase<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.outcome() == other.outcome()
    }
}

impl Eq for ShownCase<'_> {}

impl Hash for ShownCase<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.outcome().hash(state);
    }
}

/// Each distinct outcome, with its index.
struct Outcomes<'a> {
    selection: &'a Selection,
    known: RefCell<HashMap<ShownCase<'a>, usize>>,
}

impl<'a> Outcomes<'a> {
    fn index(&self, case: &'a CaseResult, bare: bool) -> usize {
        let cut =
            shown_keys(case).into_iter().flatten().any(|key| bare || !self.selection.has(key));
        let mut known = self.known.borrow_mut();
        let next = known.len();
        *known.entry(ShownCase { case, cut, bare }).or_insert(next)
    }

    fn row(&self, row: &'a SubmissionResult) -> PageRow<'a> {
        let cell = |(case, is_described): (&'a CaseResult, bool)| {
            (self.index(case, !is_described), case.cpu_ms, case.wall_ms, case.memory_kib)
        };
        PageRow {
            name: &row.name,
            student: row.student.as_deref(),
            verdict: row.verdict,
            reason: row.reason.as_deref(),
            notes: &row.notes,
            declared: row.declared.as_deref(),
            surprise: row.surprise.as_deref(),
            raw_score: row.raw_score,
            adjustments: &row.adjustments,
            score: row.score,
            language: row.language.as_deref(),
            sources: &row.sources,
            builds: &row.builds,
            counterexample: row.counterexample.as_ref(),
            cells: row.cases.iter().zip(self.selection.described_cases(row)).map(cell).collect(),
        }
    }

    /// With `has_list`, the warnings that are in "Before you publish" are left out.
    fn problem(&self, problem: &'a ProblemResult, has_list: bool) -> Problem<'a, impl Serialize> {
        let is_shown = |own: &&Remark| !has_list || ConcernKind::of_warning(&own.cause).is_none();
        Problem {
            id: &problem.id,
            title: &problem.title,
            weight: problem.weight,
            max_score: problem.max_score,
            errors: problem.remarks.errors.iter().map(|error| error.text.as_str()).collect(),
            warnings: problem
                .remarks
                .warnings
                .iter()
                .filter(is_shown)
                .map(|warning| warning.text.as_str())
                .collect(),
            cases: &problem.cases,
            clusters: &problem.clusters,
            similar: &problem.similar,
            rows: Stream(problem.submissions.iter().map(|row| self.row(row))),
        }
    }
}

impl Serialize for Outcomes<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let known = self.known.borrow();
        let mut ordered: Vec<_> = known.iter().collect();
        ordered.sort_unstable_by_key(|&(_, index)| index);
        serializer.collect_seq(ordered.into_iter().map(|(case, _)| case.outcome()))
    }
}

/// A list whose items are made as they are written.
struct Stream<I>(I);

impl<I: Iterator<Item: Serialize> + Clone> Serialize for Stream<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.clone())
    }
}

pub fn write_results(
    results: &Results,
    selection: &Selection,
    out: &mut dyn Write,
) -> io::Result<()> {
    let outcomes = Outcomes { selection, known: RefCell::default() };
    let concerns = results.before_you_publish.as_deref();
    let page_concern = |concern| PageConcern { concern, level: concern.kind.level() };
    let report = Report {
        version: &results.judge_version,
        isolation: results.isolation,
        isolation_notes: &results.isolation_notes,
        notes: results.unlisted_notes(),
        partial: results.partial_notice(),
        before_you_publish: concerns.map(|all| all.iter().map(page_concern).collect()),
        nothing_to_check: NOTHING_TO_CHECK,
        students: &results.students,
        problems: Stream(
            results.problems.iter().map(|problem| outcomes.problem(problem, concerns.is_some())),
        ),
        outcomes: &outcomes,
    };
    write(&report, out)
}

/// The texts and then the diffs, each with its key. A diff's many rows go without field names.
pub fn write_excerpts(
    excerpts: &Excerpts,
    selection: &Selection,
    out: &mut dyn Write,
) -> io::Result<()> {
    let texts = excerpts.texts.iter().filter(|&(&key, _)| selection.has(key));
    let diffs = excerpts.diffs.iter().filter(|&(&key, _)| selection.has(key)).map(|(key, diff)| {
        let rows = diff.rows.iter().map(|row| (row.expected, row.actual, &row.pieces));
        (key, (Stream(rows), diff.more))
    });
    write(&(Stream(texts), Stream(diffs)), out)
}

/// Writes JSON that is safe inside a `<script>` element.
fn write(value: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    // JSON is written in tiny pieces. Without a buffer, each would be a dynamic call.
    let mut out = BufWriter::with_capacity(1 << 16, out);
    value.serialize(&mut serde_json::Serializer::with_formatter(&mut out, ScriptSafeFormatter))?;
    out.flush()
}

/// Applies [`escape_controls`] to every string, and escapes each `<`, which could end the element.
struct ScriptSafeFormatter;

impl Formatter for ScriptSafeFormatter {
    fn write_string_fragment<W: Write + ?Sized>(
        &mut self,
        out: &mut W,
        fragment: &str,
    ) -> io::Result<()> {
        if fragment.bytes().all(|byte| byte < 0x7f && byte != b'<') {
            return out.write_all(fragment.as_bytes());
        }
        let shown = escape_controls(fragment.as_bytes());
        out.write_all(shown.replace('\\', r"\\").replace('<', r"\u003c").as_bytes())
    }

    fn write_char_escape<W: Write + ?Sized>(
        &mut self,
        out: &mut W,
        escape: CharEscape,
    ) -> io::Result<()> {
        let control = match escape {
            CharEscape::Backspace => 0x08,
            CharEscape::FormFeed => 0x0c,
            CharEscape::CarriageReturn => b'\r',
            CharEscape::AsciiControl(byte) => byte,
            _ => return CompactFormatter.write_char_escape(out, escape),
        };
        out.write_all(escape_controls(&[control]).as_bytes())
    }
}
