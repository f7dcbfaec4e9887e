//! The `results.json` that Gradescope reads from an autograder.

use serde_json::{Value, json};

use super::details;
use super::view::{CaseView, View, Work};
use crate::model::{Isolation, Verdict, escape_controls, round_score};

/// Details of failures are left out after this many bytes, so that the file stays small.
const DETAIL_BYTES: usize = 1_000_000;

/// Returns `None` unless the results are of exactly one student. `hidden` is the visibility of hidden cases.
///
/// Ungraded work has no score anywhere: given scores for its tests, Gradescope would add them up.
/// Nor has work that was graded on only some of the cases.
pub fn render(all: View, hidden: &str) -> Option<Value> {
    let [view] = <[_; 1]>::try_from(all.by_student()).ok()?;
    let (mut remarks, mut tests, mut room) = (Vec::new(), Vec::new(), DETAIL_BYTES);
    let total = view.student.total.filter(|_| !view.lacks_cases);
    remarks.extend(all.partial().filter(|_| view.lacks_cases));
    for work in &view.works {
        let prefix =
            if view.works.len() > 1 { format!("{}: ", work.problem) } else { String::new() };
        remarks.extend(work.reason.map(|reason| format!("{prefix}{reason}")));
        remarks.extend(work.notes.iter().map(|note| format!("{prefix}note: {}", note.text)));
        remarks.extend(work.logs().iter().map(|log| format!("{prefix}the compiler says:\n{log}")));
        for case in work.cases() {
            let extra = if case.extra_credit { " (extra credit)" } else { "" };
            let details = match case.details() {
                details if room > 0 || details.is_empty() => details::plain(&details),
                _ => details::LEFT_OUT_OF_FILE.into(),
            };
            room = room.saturating_sub(details.len());
            let mut test = json!({
                "name": text(&format!("{prefix}{}{extra}", case.name)),
                "status": if case.verdict == Verdict::Accepted { "passed" } else { "failed" },
                "output": text(&format!("{}\n{details}", case.verdict)),
                "output_format": "text",
                "visibility": if case.is_hidden { hidden } else { "visible" },
            });
            if total.is_some() {
                [test["score"], test["max_score"]] = points(work, &case).map(Value::from);
            }
            tests.push(test);
        }
    }
    if all.isolation == Isolation::None {
        remarks.push("Isolation: none. This submission was run without a sandbox.".into());
    }
    let mut report = json!({
        "output": text(&remarks.join("\n\n")),
        "output_format": "text",
        "stdout_visibility": "hidden",
        "tests": tests,
    });
    if let Some(total) = total {
        report["score"] = total.into();
    }
    Some(report)
}

fn text(text: &str) -> String {
    escape_controls(text.trim_end().as_bytes())
}

/// What a case earned and could earn, as a part of the total. Extra credit adds to no maximum.
fn points(work: &Work, case: &CaseView) -> [f64; 2] {
    [case.score.unwrap_or(0.0), if case.extra_credit { 0.0 } else { case.max_score }]
        .map(|points| round_score(points * work.scale))
}
