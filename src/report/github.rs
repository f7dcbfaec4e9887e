//! What GitHub Actions shows: annotations, and the step summary. Students read both, so they say
//! nothing of a hidden case but its verdict.

use std::sync::LazyLock;

use regex::Regex;

use super::failure;
use crate::model::{
    KIB, ProblemResult, Results, SubmissionResult, Verdict, count, escape_controls, escape_line,
    shorten, show_millis, show_size,
};

/// GitHub shows no more of one kind for a step.
const MOST_ANNOTATIONS: usize = 10;
/// It drops a summary over 1 MiB whole.
const SUMMARY_BYTES: usize = 900 * 1024;

/// Text in which no line is a workflow command, whoever wrote it.
pub fn disarm(text: &str) -> String {
    static LEADING: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m)^(\s*):(:)").expect("a valid pattern"));
    LEADING.replace_all(text, "$1: $2").replace("##[", "## [")
}

/// A headline, and more.
fn describe(
    results: &Results,
    problem: &ProblemResult,
    row: &SubmissionResult,
) -> (String, String) {
    if let Some(counterexample) = row.counterexample.as_ref().filter(|_| row.is_exposed()) {
        return (
            "passes every case, but fails a generated input".into(),
            failure::plain(&failure::of_counterexample(counterexample)),
        );
    }
    let headline = row
        .surprise
        .as_ref()
        .map_or(row.verdict.to_string(), |surprise| format!("not as declared: {surprise}"));
    let failed =
        problem.cases.iter().zip(&row.cases).filter(|(_, result)| {
            result.verdict == row.verdict && row.verdict != Verdict::Accepted
        });
    match (&row.reason, failed.min_by_key(|(info, _)| (info.extra_credit, info.hidden))) {
        (Some(reason), Some((_, result))) if !result.ran() => {
            let logs = row
                .builds
                .iter()
                .filter(|build| !build.hidden)
                .filter_map(|build| results.excerpts.text(build.log));
            (headline, [reason.as_str()].into_iter().chain(logs).collect::<Vec<_>>().join("\n"))
        }
        (_, Some((info, _))) if info.hidden => {
            (format!("{headline} on {} (hidden)", info.name), String::new())
        }
        (_, Some((info, result))) => (
            format!("{headline} on {}", info.name),
            failure::plain(&failure::parts(info, result, &results.excerpts, false)),
        ),
        (_, None) => (headline, String::new()),
    }
}

fn troubled(results: &Results) -> impl Iterator<Item = (&ProblemResult, &SubmissionResult)> {
    let rows = results
        .problems
        .iter()
        .flat_map(|problem| problem.submissions.iter().map(move |row| (problem, row)));
    rows.filter(|(_, row)| row.fell_short() || row.verdict == Verdict::JudgeError)
}

/// `locate` gives the path in the checkout of a problem's source file.
pub fn annotations(results: &Results, locate: impl Fn((&str, &str)) -> Option<String>) -> String {
    static PLACE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"at line (\d+) of ([^\s:]*\w)|(?m)^([^\s:]+):(\d+):|File "([^"]+)", line (\d+)|--> ([^\s:]+):(\d+)"#).expect("a valid pattern")
    });
    let data = |text: &str| {
        disarm(&escape_controls(text.as_bytes())).replace('%', "%25").replace('\n', "%0A")
    };
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let annotation = |(problem, row): (&ProblemResult, &SubmissionResult)| {
        let (headline, details) = describe(results, problem, row);
        let is_source = |path: &&str| row.sources.iter().any(|source| source.path == *path);
        let named = PLACE.captures_iter(&details).find_map(|found| {
            let parts = || found.iter().skip(1).flatten().map(|part| part.as_str());
            Some((parts().find(is_source)?, parts().find_map(|part| part.parse::<u32>().ok())?))
        });
        let place = named.or_else(|| {
            Some((row.sources.first().filter(|_| row.sources.len() == 1)?.path.as_str(), 1))
        });
        let place = place.and_then(|(path, line)| {
            Some(format!("file={},line={line},", property(&locate((&problem.id, path))?)))
        });
        let title = property(&shorten(&format!("{}: {}", problem.id, row.name), 200));
        format!(
            "::error {}title={title}::{}\n",
            place.unwrap_or_default(),
            data(&shorten(format!("{headline}\n{details}").trim_end(), 3000))
        )
    };
    troubled(results).take(MOST_ANNOTATIONS).map(annotation).collect()
}

/// Text in which Markdown and HTML see nothing of theirs.
fn escape(text: &str) -> String {
    let entity = |c: char| {
        if "<>&|*`[]\\~$@#!\"".contains(c) { format!("&#{};", u32::from(c)) } else { c.into() }
    };
    escape_line(&shorten(text, 200))
        .chars()
        .map(entity)
        .collect::<String>()
        .replace("://", ":&#47;/")
        .replace("__", "&#95;&#95;")
}

/// Markdown, to be added to a summary that already has `used` bytes.
pub fn summary(results: &Results, used: u64) -> String {
    let mut pieces = Vec::new();
    for problem in &results.problems {
        pieces.push(format!("\n### {}\n\n| | Submission | Verdict | Score | Time | Memory |\n|---|---|---|--:|--:|--:|\n", escape(&problem.title)));
        for row in &problem.submissions {
            let mark = if row.verdict == Verdict::JudgeError {
                "⚠️"
            } else if row.fell_short() {
                "❌"
            } else {
                "✅"
            };
            let (score, (cpu, memory)) = (
                row.score.map_or("ungraded".into(), |score| format!("{score}/{}", row.max_score)),
                row.peak(),
            );
            let [time, memory] = [show_millis(cpu), show_size(memory * KIB)]
                .map(|text| if row.ran() { text } else { String::new() });
            pieces.push(format!(
                "| {mark} | {} | {} | {score} | {time} | {memory} |\n",
                escape(&row.name),
                row.verdict
            ));
        }
    }
    pieces.push(format!("\nIsolation: {}\n", results.isolation));
    for (problem, row) in troubled(results).take(100) {
        let (headline, details) = describe(results, problem, row);
        let lines: Vec<_> = details.lines().take(80).map(escape).collect();
        let title = escape(&format!("{}: {}: {headline}", problem.id, row.name));
        // On one line, since a blank one would end the HTML block.
        pieces.push(format!(
            "\n<details><summary>{title}</summary><pre>{}</pre></details>\n",
            lines.join("<br>")
        ));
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
