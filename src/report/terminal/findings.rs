//! Counterexamples, shared bugs and similar code.

use std::collections::HashSet;

use super::failures::show_details;
use super::page::{BAD, BOLD, DIM, PLAIN, Page, style_of};
use crate::model::{count, list};
use crate::report::details::{self, Detail, Heading};
use crate::report::view::{Audience, CaseView, ProblemView, Work};

const MOST_COUNTEREXAMPLES: usize = 8;
const MOST_CLUSTERS: usize = 5;
const MOST_PAIRS: usize = 10;

pub fn show<A: Audience>(page: &mut Page, problem: ProblemView<A>) {
    counterexamples(page, problem);
    clusters(page, problem);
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

fn counterexamples<A: Audience>(page: &mut Page, problem: ProblemView<A>) {
    let mut rows: Vec<_> =
        problem.graded().filter_map(|row| Some((row, row.counterexample?))).collect();
    rows.sort_by_key(|(row, _)| !row.fails_only_generated_input());
    for (row, counterexample) in rows.iter().take(MOST_COUNTEREXAMPLES) {
        page.put(DIM, "── ")
            .put(BOLD, row.name)
            .put(PLAIN, ": ")
            .put(style_of(counterexample.verdict), counterexample.verdict.name());
        page.put(PLAIN, " on a generated input")
            .put(DIM, ", the smallest counterexample found")
            .end();
        if row.fails_only_generated_input() {
            page.put(
                BAD,
                "  · it has full marks, so the cases are too weak or its answers are hard-coded",
            )
            .put(DIM, " (--save-cases adds this input)")
            .end();
        }
        show_details(page, &details::of_counterexample(counterexample, Heading::Actual));
        page.gap();
    }
    page.more(rows.len().saturating_sub(MOST_COUNTEREXAMPLES), "counterexample");
}

fn clusters<A: Audience>(page: &mut Page, problem: ProblemView<A>) {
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
        let example = |work: Work<A>| {
            let shared: HashSet<&str> = cluster.cases.iter().map(|name| &**name).collect();
            let is_shared = |case: &CaseView<A>| shared.contains(case.name);
            let case = work.cases().filter(is_shared).min_by_key(|case| case.is_hidden)?;
            let first_line = |detail| match detail {
                Detail::Reason(text) | Detail::Remark(_, text) => text.lines().next(),
                _ => None,
            };
            let remarks: Vec<_> = case.details().into_iter().filter_map(first_line).collect();
            (!remarks.is_empty()).then(|| format!("    · on {}: {}", case.name, remarks.join(". ")))
        };
        let is_first =
            |work: &Work<A>| cluster.submissions.first().is_some_and(|name| name == work.name);
        if let Some(example) = problem.graded().find(is_first).and_then(example) {
            page.put(PLAIN, crate::model::shorten(&example, 300)).end();
        }
    }
    page.more(problem.clusters.len().saturating_sub(MOST_CLUSTERS), "shared bug");
    page.gap();
}
