//! What GitHub Actions shows: annotations, and the step summary. Students read both, so they are
//! rendered from the students' view.

use std::sync::LazyLock;

use regex::Regex;

use super::details::{self, Heading};
use super::view::{View, Work};
use crate::language::places_in;
use crate::model::{
    KIB, Note, Verdict, count, escape_controls, escape_line, shorten, show_millis, show_size,
};

/// GitHub shows at most this many annotations of one kind for a step.
const MOST_ANNOTATIONS: usize = 10;
/// The summary explains this many submissions, in this many lines each.
const MOST_EXPLAINED: usize = 100;
const MOST_LINES: usize = 80;
/// GitHub drops the whole summary if it is over 1 MiB.
const SUMMARY_BYTES: usize = 900 * 1024;

/// Escapes text so that GitHub cannot read any line as a workflow command, whoever wrote it.
pub fn escape_workflow_commands(text: &str) -> String {
    static LEADING: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m)^(\s*):(:)").expect("a valid pattern"));
    LEADING.replace_all(text, "$1: $2").replace("##[", "## [")
}

/// Returns a headline on what is wrong with some work, and the details.
fn describe(work: &Work) -> (String, String) {
    if let Some(found) = work.counterexample.filter(|_| work.fails_only_generated_input()) {
        let details = details::plain(&details::of_counterexample(found, Heading::Actual));
        return ("passes every case, but fails a generated input".into(), details);
    }
    let surprise = work.surprise.map(|surprise| format!("not as declared: {surprise}"));
    let headline = surprise.unwrap_or_else(|| work.verdict.to_string());
    let Some(case) = work.representative_case().filter(|_| work.verdict != Verdict::Accepted)
    else {
        return (headline, String::new());
    };
    let logs = if case.ran { Vec::new() } else { work.logs() };
    let with_logs = |first: &str| [&[first], &logs[..]].concat().join("\n");
    match work.reason.filter(|_| !case.ran) {
        Some(reason) => (headline, with_logs(reason)),
        None if case.is_hidden => (format!("{headline} on {} (hidden)", case.name), String::new()),
        None => {
            (format!("{headline} on {}", case.name), with_logs(&details::plain(&case.details())))
        }
    }
}

fn failed_or_ungraded(view: View<'_>) -> impl Iterator<Item = Work<'_>> {
    view.works().filter(|work| work.fell_short() || work.verdict == Verdict::JudgeError)
}

fn notes(view: View<'_>) -> impl Iterator<Item = (Work<'_>, &Note)> {
    view.graded().flat_map(|work| work.notes.iter().map(move |note| (work, note)))
}

/// The file and the line of the submission that an annotation should point at.
fn place_of(work: &Work, details: &str) -> Option<(String, u32)> {
    let sources = work.source_paths();
    let crash = work.representative_case().and_then(|case| case.crash_place());
    let named = places_in(details).map(|(path, line)| (path.to_owned(), line));
    let only = (sources.len() == 1).then(|| (sources[0].to_owned(), 1));
    crash.into_iter().chain(named).find(|(path, _)| sources.contains(&path.as_str())).or(only)
}

/// `locate` gives the path in the checkout of a problem's source file.
pub fn annotations(view: View, locate: impl Fn((&str, &str)) -> Option<String>) -> String {
    let data = |text: &str| {
        escape_workflow_commands(&escape_controls(text.as_bytes()))
            .replace('%', "%25")
            .replace('\n', "%0A")
    };
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let annotation = |work: Work| {
        let (headline, details) = describe(&work);
        let place = place_of(&work, &details).and_then(|(path, line)| {
            Some(format!("file={},line={line},", property(&locate((work.problem, &path))?)))
        });
        let title = property(&shorten(&format!("{}: {}", work.problem, work.name), 200));
        format!(
            "::error {}title={title}::{}\n",
            place.unwrap_or_default(),
            data(&shorten(format!("{headline}\n{details}").trim_end(), 3000))
        )
    };
    let notice = |(work, note): (Work, &Note)| {
        let title = property(&shorten(&format!("{}: {}", work.problem, work.name), 200));
        format!("::notice title={title}::{}\n", data(&shorten(&note.text, 3000)))
    };
    let errors = failed_or_ungraded(view).take(MOST_ANNOTATIONS).map(annotation);
    errors.chain(notes(view).take(MOST_ANNOTATIONS).map(notice)).collect()
}

/// Escapes text so that neither Markdown nor HTML reads any of it as markup.
fn escape(text: &str) -> String {
    escape_up_to(text, 200)
}

fn escape_up_to(text: &str, length: usize) -> String {
    let entity = |c: char| {
        if "<>&|*`[]\\~$@#!\"".contains(c) { format!("&#{};", u32::from(c)) } else { c.into() }
    };
    escape_line(&shorten(text, length))
        .chars()
        .map(entity)
        .collect::<String>()
        .replace("://", ":&#47;/")
        .replace("__", "&#95;&#95;")
}

/// Returns Markdown to add to a summary that already has `used` bytes.
pub fn summary(view: View, used: u64) -> String {
    let mut pieces =
        Vec::from_iter(view.partial().map(|text| format!("\n**These are {text}.**\n")));
    for problem in view.problems() {
        const HEADER: &str =
            "| | Submission | Verdict | Score | Time | Memory |\n|---|---|---|--:|--:|--:|";
        pieces.push(format!("\n### {}\n\n{HEADER}\n", escape(problem.title)));
        for row in problem.works() {
            let mark = if row.verdict == Verdict::JudgeError {
                "⚠️"
            } else if row.fell_short() {
                "❌"
            } else {
                "✅"
            };
            let score =
                row.score.map_or("ungraded".into(), |score| format!("{score}/{}", row.max_score));
            let peak = row.peak().map(|(cpu, memory)| [show_millis(cpu), show_size(memory * KIB)]);
            let [time, memory] = peak.unwrap_or_default();
            pieces.push(format!(
                "| {mark} | {} | {} | {score} | {time} | {memory} |\n",
                escape(row.name),
                row.verdict
            ));
        }
    }
    pieces.push(format!("\nIsolation: {}\n", view.isolation));
    for (work, note) in notes(view) {
        let (problem, name) = (escape(work.problem), escape(work.name));
        pieces.push(format!("\nNote on {problem}: {name}: {}\n", escape_up_to(&note.text, 1000)));
    }
    for work in failed_or_ungraded(view).take(MOST_EXPLAINED) {
        let (headline, details) = describe(&work);
        let mut lines: Vec<_> = details.lines().take(MOST_LINES).map(escape).collect();
        lines.extend(details.lines().nth(MOST_LINES).map(|_| "…".into()));
        let title = escape(&format!("{}: {}: {headline}", work.problem, work.name));
        // The details go on one line, since a blank line would end the HTML block.
        pieces.push(format!(
            "\n<details><summary>{title}</summary><pre>{}</pre></details>\n",
            lines.join("<br>")
        ));
    }
    let unexplained = failed_or_ungraded(view).skip(MOST_EXPLAINED).count();
    if unexplained > 0 {
        pieces.push(format!("\n… and {} in the reports.\n", count(unexplained, "more failure")));
    }
    let mut room = SUMMARY_BYTES.saturating_sub(used as usize);
    let fitting = pieces
        .iter()
        .take_while(|piece| room.checked_sub(piece.len()).map(|left| room = left).is_some())
        .count();
    let more = pieces.len() - fitting;
    pieces[..fitting].concat()
        + &if more > 0 {
            format!("\n… and {} in the reports.\n", count(more, "more line"))
        } else {
            String::new()
        }
}
