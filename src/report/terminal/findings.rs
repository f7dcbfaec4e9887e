//! Counterexamples, shared bugs and similar code.

use super::Audience;
use super::details::show_parts;
use super::page::{BAD, BOLD, DIM, PLAIN, Page, style_of};
use crate::model::{Excerpts, ProblemResult, SubmissionResult, count, list};
use crate::report::failure::{self, Detail};

const MOST_COUNTEREXAMPLES: usize = 8;
const MOST_CLUSTERS: usize = 5;
const MOST_PAIRS: usize = 10;

pub fn show(page: &mut Page, problem: &ProblemResult, excerpts: &Excerpts, audience: Audience) {
    counterexamples(page, problem);
    clusters(page, problem, excerpts, audience);
    if !problem.similar.is_empty() {
        page.put(BOLD, "Similar code")
            .put(DIM, "  evidence to read in index.html, not a verdict")
            .end();
        for pair in problem.similar.iter().take(MOST_PAIRS) {
            page.put(PLAIN, format!("  {:>3.0}%  {} and {}", pair.score * 100.0, pair.a, pair.b))
                .end();
        }
        page.more(problem.similar.len().saturating_sub(MOST_PAIRS), "pair");
        page.gap();
    }
}

fn counterexamples(page: &mut Page, problem: &ProblemResult) {
    let mut rows: Vec<_> =
        problem.graded().filter_map(|row| Some((row, row.counterexample.as_ref()?))).collect();
    rows.sort_by_key(|(row, _)| !row.is_exposed());
    for (row, counterexample) in rows.iter().take(MOST_COUNTEREXAMPLES) {
        page.put(DIM, "── ")
            .put(BOLD, &row.name)
            .put(PLAIN, ": ")
            .put(style_of(counterexample.verdict), counterexample.verdict.name());
        page.put(PLAIN, " on a generated input")
            .put(DIM, ", the smallest counterexample found")
            .end();
        if row.is_exposed() {
            page.put(
                BAD,
                "  · it has full marks, so the cases are too weak or its answers are hard-coded",
            )
            .put(DIM, " (--save-cases adds this input)")
            .end();
        }
        show_parts(page, &failure::of_counterexample(counterexample));
        page.gap();
    }
    page.more(rows.len().saturating_sub(MOST_COUNTEREXAMPLES), "counterexample");
}

fn clusters(page: &mut Page, problem: &ProblemResult, excerpts: &Excerpts, audience: Audience) {
    if problem.clusters.is_empty() {
        return;
    }
    page.gap();
    page.put(BOLD, "Shared bugs").end();
    for cluster in problem.clusters.iter().take(MOST_CLUSTERS) {
        let cases = if cluster.cases.len() == 1 {
            "this case".into()
        } else {
            format!("these {}", count(cluster.cases.len(), "case"))
        };
        page.put(
            PLAIN,
            format!(
                "  {} fail exactly {cases}, alike: {}",
                count(cluster.submissions.len(), "student"),
                list(&cluster.cases, 4)
            ),
        )
        .end();
        page.put(DIM, format!("    · {}", list(&cluster.submissions, 5))).end();
        let example = |row: &SubmissionResult| {
            let shown = problem.cases.iter().zip(&row.cases).filter(|(info, _)| {
                cluster.cases.contains(&info.name) && (audience == Audience::Staff || !info.hidden)
            });
            let (info, result) = shown.min_by_key(|(info, _)| info.hidden)?;
            let remarks =
                failure::parts(info, result, excerpts, true).into_iter().filter_map(|part| {
                    if let Detail::Remark(_, text) = part { text.lines().next() } else { None }
                });
            Some(format!("    · on {}: {}", info.name, remarks.collect::<Vec<_>>().join(". ")))
        };
        if let Some(example) = problem
            .graded()
            .find(|row| cluster.submissions.first() == Some(&row.name))
            .and_then(example)
        {
            page.put(PLAIN, crate::model::shorten(&example, 300)).end();
        }
    }
    page.more(problem.clusters.len().saturating_sub(MOST_CLUSTERS), "shared bug");
    page.gap();
}
