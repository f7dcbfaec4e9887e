//! How each raw score became a final one, and which attempt counted.

use std::collections::HashMap;

use super::page::{BAD, BOLD, DIM, GOOD, PLAIN, Page};
use crate::model::{list, shorten};
use crate::report::view::{Audience, ProblemView};

const MOST_SHOWN: usize = 100;

pub fn adjustments<A: Audience>(page: &mut Page, problem: ProblemView<A>) {
    let mut others: HashMap<_, Vec<_>> = HashMap::new();
    for other in problem.other_attempts() {
        let text = format!("attempt {} scores {}", other.attempt, shown(other.score));
        others.entry(other.student).or_default().push(text);
    }
    let rows: Vec<_> = problem
        .graded()
        .map(|row| (row, others.remove(&row.student).unwrap_or_default()))
        .filter(|(row, others)| !row.adjustments.is_empty() || !others.is_empty())
        .collect();
    if rows.is_empty() {
        return;
    }
    page.put(BOLD, "Adjustments").end();
    for (row, others) in rows.iter().take(MOST_SHOWN) {
        let (raw, score) = (shown(row.raw_score), shown(row.score));
        page.put(PLAIN, format!("  {}: raw {raw}, final {score}", shorten(row.name, 100))).end();
        for step in row.adjustments {
            page.put(if step.points < 0.0 { BAD } else { GOOD }, format!("  {:>+8}", step.points))
                .put(DIM, format!("  {}: {}", step.kind, shorten(&step.comment, 120)))
                .end();
        }
        if !others.is_empty() {
            let text = format!("    attempt {} counts; {}", row.attempt, list(others, 5));
            page.put(DIM, text).end();
        }
    }
    page.more(rows.len().saturating_sub(MOST_SHOWN), "submission");
    page.gap();
}

fn shown(score: Option<f64>) -> String {
    score.map_or("ungraded".into(), |score| score.to_string())
}
