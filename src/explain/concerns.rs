//! Draws up "Before you publish", the list that ends a class's run.
//!
//! The list is made afresh from scored results, so it is right after a regrade or a merge too. It
//! stays short because a line covers every student and problem that has the same thing wrong.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use crate::model::{
    Concern, ConcernKind, LateWork, NoteKind, ProblemResult, Remark, Results, SubmissionResult,
    Verdict, WorkName, count, list, shorten,
};

const MOST_NAMED: usize = 6;
/// This many reasons for ungraded work get a line each. Any others share one.
const MOST_REASONS: usize = 2;
/// A reason is cut short after this many characters.
const LONGEST_REASON: usize = 400;

type Row<'a> = (&'a ProblemResult, &'a SubmissionResult);

/// Returns `None` unless the results are a class's.
pub fn concerns(results: &Results) -> Option<Vec<Concern>> {
    if !results.is_class() && results.shard.is_none() {
        return None;
    }
    let class = Class { results };
    let mut all = class.partial();
    all.extend(class.ungraded());
    all.extend(class.refusals());
    all.extend(class.zeros());
    all.extend(class.warnings());
    all.extend(class.mismatches());
    all.extend(class.dropped_late_work());
    all.extend(class.doubtful_scores_by_hand());
    all.extend(class.forgiven());
    all.sort_by_key(|concern| concern.kind);
    Some(all)
}

/// Why work that was handed in has no points.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Zero {
    NoProgram,
    NotBuilt,
    NoCasePassed,
    Deducted,
}

impl Zero {
    fn cause_and_action(self) -> (&'static str, &'static str) {
        match self {
            Self::NoProgram => (
                "no program was found in what was handed in",
                "Look for a misnamed or damaged file, correct it, and regrade with --student ID.",
            ),
            Self::NotBuilt => (
                "the program does not compile",
                "Read the compiler's message in index.html, and check that the mistake is the student's.",
            ),
            Self::NoCasePassed => (
                "the program earns nothing on any case",
                "Read a failure in index.html; one slip, such as a prompt, can fail every case.",
            ),
            Self::Deducted => (
                "lateness or an adjustment took every point",
                "Check the time and the deduction; the adjustments file can give an extension.",
            ),
        }
    }
}

struct Class<'a> {
    results: &'a Results,
}

impl<'a> Class<'a> {
    fn rows(&self) -> impl Iterator<Item = Row<'a>> + use<'a> {
        let problems = self.results.problems.iter();
        problems.flat_map(|problem| problem.graded().map(move |row| (problem, row)))
    }

    fn has_several_problems(&self) -> bool {
        self.results.problems.len() > 1
    }

    /// Names the first few students by the ids that `--student` takes.
    fn names(&self, rows: &[Row]) -> String {
        let name = |(problem, row): &Row| {
            let id = shorten(row.student.as_deref().unwrap_or_default(), 60);
            if self.has_several_problems() { format!("{id} on {}", problem.id) } else { id }
        };
        list(rows.iter().map(name), MOST_NAMED)
    }

    fn partial(&self) -> Vec<Concern> {
        let Results { partial, shard, students_left_out: left_out, .. } = self.results;
        let line = |text: String, action| Concern::new(ConcernKind::Partial, text, action);
        let cases = partial.then(|| {
            let text = "These are partial results, for only some of the cases";
            line(text.into(), "Grade again without --case.")
        });
        let shard = shard.as_ref().map(|shard| {
            let (index, count) = (shard.index, shard.count);
            let text = format!("These are partial results, for only shard {index} of {count}");
            line(text, "Join all the shards with `judge merge`.")
        });
        let students = (!left_out.is_empty()).then(|| {
            let (number, names) = (count(left_out.len(), "student"), list(left_out, MOST_NAMED));
            let text =
                format!("These are partial results, without {number} who handed in: {names}");
            line(text, "Grade again without --student, or name them too.")
        });
        [cases, shard, students].into_iter().flatten().collect()
    }

    fn ungraded(&self) -> Vec<Concern> {
        let mut concerns = Vec::new();
        let mut by_reason: BTreeMap<&str, Vec<Row>> = BTreeMap::new();
        for problem in &self.results.problems {
            let mut by_errors = Vec::new();
            for row in problem.graded().filter(|row| row.score.is_none()) {
                let case = row.cases.iter().find(|case| case.verdict == row.verdict);
                if case.is_some_and(|case| problem.errors_explain(row, &case.name)) {
                    by_errors.push((problem, row));
                } else {
                    let reason = reason_of(row).and_then(|reason| reason.lines().next());
                    by_reason
                        .entry(reason.unwrap_or("no case was run"))
                        .or_default()
                        .push((problem, row));
                }
            }
            concerns.extend(self.problem_errors(problem, &by_errors));
        }
        let mut groups: Vec<_> = by_reason.into_iter().collect();
        groups.sort_by_key(|(_, rows)| std::cmp::Reverse(rows.len()));
        let line = |rows: &[Row], why: &str, action| {
            let (number, names) = (count(rows.len(), "submission"), self.names(rows));
            about(
                rows,
                ConcernKind::Ungraded,
                format!("{number} not graded ({names}){why}"),
                action,
            )
        };
        let explained = if groups.len() > MOST_REASONS + 1 { MOST_REASONS } else { groups.len() };
        for (reason, rows) in &groups[..explained] {
            // The reason for work that could not be read or built has its own remedy.
            let has_remedy = rows.iter().all(|(_, row)| row.reason.is_some());
            let action = if has_remedy { "" } else { "Put that right, and run again." };
            let fits =
                |own: &str| own.lines().count() == 1 && own.chars().count() <= LONGEST_REASON;
            let has_whole_reason = rows.iter().all(|(_, row)| reason_of(row).is_some_and(fits));
            let why = format!(": {}", shorten(reason, LONGEST_REASON));
            concerns.push(Concern { has_whole_reason, ..line(rows, &why, action) });
        }
        let reasons = groups[explained..].iter().map(|(reason, _)| shorten(reason, 90));
        let reasons = list(reasons.map(|reason| format!("“{reason}”")), MOST_NAMED);
        let rest: Vec<_> = groups.drain(explained..).flat_map(|(_, rows)| rows).collect();
        if !rest.is_empty() {
            let action = "Read each reason in index.html, put it right, and run again.";
            concerns.push(line(&rest, &format!(", for other reasons: {reasons}"), action));
        }
        concerns
    }

    /// The errors themselves are long, and are shown with their problem.
    fn problem_errors(&self, problem: &ProblemResult, ungraded: &[Row]) -> Option<Concern> {
        let errors = Some(problem.remarks.errors.len()).filter(|&errors| errors > 0)?;
        let mut text = format!("The problem {} has {}", problem.id, count(errors, "error"));
        if !ungraded.is_empty() {
            let students = ungraded.iter().filter_map(|(_, row)| row.student.as_ref());
            let (number, names) = (count(ungraded.len(), "submission"), list(students, MOST_NAMED));
            text += &format!(", with {number} not graded as a result ({names})");
        }
        let action = "Correct the problem, and run again.";
        Some(about(ungraded, ConcernKind::ProblemError, text, action))
    }

    fn refusals(&self) -> Option<Concern> {
        let was_refused = |(_, row): &Row| {
            row.cases.iter().any(|case| case.refused && case.verdict != Verdict::Accepted)
        };
        let rows: Vec<_> = self.rows().filter(was_refused).collect();
        let (number, names) = (count(rows.len(), "submission"), self.names(&rows));
        let text =
            format!("{number} lost points after the sandbox refused something harmless: {names}");
        let action =
            "Read the message for staff in index.html, or grade with --isolation namespaces.";
        (!rows.is_empty()).then(|| about(&rows, ConcernKind::Setup, text, action))
    }

    fn zeros(&self) -> Vec<Concern> {
        let with_files = self.rows().filter(|(_, row)| !row.sources.is_empty());
        let with_files: HashSet<_> = with_files.map(|(_, row)| &row.student).collect();
        let mut groups: BTreeMap<Zero, Vec<Row>> = BTreeMap::new();
        for (problem, row) in self.rows() {
            if !row.score.is_some_and(|score| score <= 0.0) || row.max_score <= 0.0 {
                continue;
            }
            // A student whose files all went to other problems has skipped this one.
            let has_skipped = row.sources.is_empty()
                && (row.arrival.is_none() || with_files.contains(&row.student));
            let why = match row.verdict {
                _ if row.raw_score.is_some_and(|raw| raw > 0.0) => Zero::Deducted,
                Verdict::Missing if has_skipped => continue,
                Verdict::Missing => Zero::NoProgram,
                Verdict::CompileError => Zero::NotBuilt,
                _ => Zero::NoCasePassed,
            };
            groups.entry(why).or_default().push((problem, row));
        }
        let line = |(why, rows): (Zero, Vec<Row>)| {
            let (cause, action) = why.cause_and_action();
            let (number, names) = (count(rows.len(), "zero"), self.names(&rows));
            about(&rows, ConcernKind::Zero, format!("{number} where {cause}: {names}"), action)
        };
        groups.into_iter().map(line).collect()
    }

    fn warnings(&self) -> Vec<Concern> {
        let mut concerns = Vec::new();
        for problem in &self.results.problems {
            let prefix = if self.has_several_problems() {
                format!("{}: ", problem.id)
            } else {
                String::new()
            };
            let mut seen = HashSet::new();
            for Remark { cause, text, .. } in &problem.remarks.warnings {
                let kind = ConcernKind::of_warning(cause).filter(|_| seen.insert(text));
                let Some(kind) = kind else { continue };
                let action = match kind {
                    ConcernKind::SuspectCase => "If the case is wrong, correct it and run again.",
                    ConcernKind::PolicyChanged => "Check whose scores have moved.",
                    _ => "",
                };
                concerns.push(Concern::new(kind, format!("{prefix}{text}"), action));
            }
        }
        concerns
    }

    fn mismatches(&self) -> Vec<Concern> {
        let all: Vec<_> = self.rows().collect();
        let mut places: HashMap<_, Vec<_>> = HashMap::new();
        for (place, (_, row)) in all.iter().enumerate() {
            places.entry(row.student.as_ref()).or_default().push(place);
        }
        let line = |own: &Remark| {
            let named = own.students.iter().filter_map(|id| places.get(&Some(id))).flatten();
            let rows: Vec<_> = BTreeSet::from_iter(named).into_iter().map(|&at| all[at]).collect();
            about(&rows, ConcernKind::Mismatch, own.text.clone(), "")
        };
        let mismatches = self.results.mismatches.iter();
        mismatches.filter(|own| !self.results.is_said_by_ungraded(own)).map(line).collect()
    }

    fn dropped_late_work(&self) -> Option<Concern> {
        let dropped: Vec<_> = self.results.dropped_late_work().collect();
        let name = |late: &&LateWork| {
            format!("{} on {} (from {})", shorten(&late.student, 60), late.problem, late.from)
        };
        let names = list(dropped.iter().map(name), MOST_NAMED);
        let text = format!(
            "Work that came by --student is not in this run, and no longer counts: {names}"
        );
        let action = "Put it with the class's work, or regrade it with --student again. \
            To withdraw it, regrade that student from the class's folder.";
        let is_dropped = |(problem, row): &Row| {
            let student = row.student.as_ref();
            dropped.iter().any(|late| late.problem == problem.id && Some(&late.student) == student)
        };
        let rows: Vec<_> = self.rows().filter(is_dropped).collect();
        (!dropped.is_empty()).then(|| about(&rows, ConcernKind::Mismatch, text, action))
    }

    fn doubtful_scores_by_hand(&self) -> Option<Concern> {
        let is_doubtful = |(problem, row): &Row| {
            let grant = row.student.as_ref().and_then(|student| problem.grants.get(student));
            let given = grant.and_then(|own| own.score.as_ref()).map(|own| own.0.of(row.max_score));
            given.is_some_and(|own| {
                own > row.max_score || row.raw_score.is_some_and(|raw| own < raw)
            })
        };
        let rows: Vec<_> = self.rows().filter(is_doubtful).collect();
        let names = list(rows.iter().filter_map(|(_, row)| row.student.as_ref()), MOST_NAMED);
        let text =
            format!("A score by hand is above the maximum, or below what the cases earn: {names}");
        let action =
            "Check its row in the adjustments file. A score is out of the problem's own points.";
        (!rows.is_empty()).then(|| about(&rows, ConcernKind::Mismatch, text, action))
    }

    fn forgiven(&self) -> Option<Concern> {
        let rows: Vec<_> = self.rows().filter(|(_, row)| !row.notes.is_empty()).collect();
        let mut by_kind: BTreeMap<NoteKind, Vec<Row>> = BTreeMap::new();
        for &(problem, row) in &rows {
            for kind in row.notes.iter().map(|note| note.kind).collect::<BTreeSet<_>>() {
                by_kind.entry(kind).or_default().push((problem, row));
            }
        }
        let part =
            |(kind, rows): (NoteKind, Vec<Row>)| format!("{} ({})", label(kind), self.names(&rows));
        let parts: Vec<_> = by_kind.into_iter().map(part).collect();
        let number = count(rows.len(), "submission");
        let text = format!("Something was forgiven in {number}: {}", parts.join("; "));
        let action =
            "Read their notes, and if you would take points off, use the adjustments file.";
        (!rows.is_empty()).then(|| about(&rows, ConcernKind::Forgiven, text, action))
    }
}

/// Says why `row` has its verdict.
fn reason_of(row: &SubmissionResult) -> Option<&str> {
    let case = || row.cases.iter().find(|case| case.verdict == row.verdict);
    row.reason.as_deref().or_else(|| case()?.reason.as_deref())
}

/// A kind's name in `results.json`, as words.
fn label(kind: NoteKind) -> String {
    let name = serde_json::to_value(kind).unwrap_or_default();
    name.as_str().unwrap_or_default().replace('_', " ")
}

fn about(rows: &[Row], kind: ConcernKind, text: String, action: &str) -> Concern {
    let name = |(problem, row): &Row| WorkName {
        problem: problem.id.clone(),
        student: row.student.clone().unwrap_or_default(),
    };
    Concern { submissions: rows.iter().map(name).collect(), ..Concern::new(kind, text, action) }
}
