//! The positive control of a problem that has no reference: its own source must compile, its
//! commands and drivers must find what they need, and its checker should accept the expected output.

use std::collections::BTreeMap;

use super::blank::build_blank;
use super::grader::Grader;
use super::prepared::Prepared;
use crate::language::{error_in_setup, error_in_supplied, lack_in, missing_fixture, refusal_in};
use crate::language::{mac_form_in, needs_gawk, shell};
use crate::model::{
    CaseResult, Cause, Excerpts, ProblemResult, Remark, SubmissionResult, Tool, Verdict, list,
    shorten,
};

const LACK: &str = "the problem's command or driver cannot run";
const REASON: &str = "the problem's own source does not compile";

/// Turns the failures that the problem caused into its faults. The rows must not have been scored yet.
pub fn blame_driver(grader: &Grader, prepared: &Prepared, result: &mut ProblemResult) {
    if prepared.reference.is_none() {
        blame_source(grader, prepared, result);
        blame_lack(grader, prepared, result);
        blame_fixtures(&grader.excerpts(), prepared, result);
        blame_setup(&grader.excerpts(), result);
        blame_hidden_lack(grader, prepared, result);
        doubt_checker(&grader.excerpts(), prepared, result);
    }
}

/// Warns of a case that nobody passes, and whose checker rejects the expected output itself. That is no
/// certain fault, since an answer file need not be a whole output. It is one if the checker needs gawk.
fn doubt_checker(excerpts: &Excerpts, prepared: &Prepared, result: &mut ProblemResult) {
    let (mut cases, mut faulty) = (Vec::new(), Vec::new());
    for (index, scored) in prepared.problem.scored_cases().enumerate() {
        let expected = excerpts.text(result.cases[index].expected).map(str::trim);
        let is_rejected =
            |own: &CaseResult| own.verdict == Verdict::WrongAnswer && own.crash.is_none();
        let mut own = result.submissions.iter().map(|row| &row.cases[index]);
        let is_doubtful = scored.case.settings.checker.is_some()
            && scored.case.kind.expected_files().is_empty()
            && expected.is_some()
            && own.clone().all(|own| own.verdict != Verdict::Accepted)
            && own.any(|own| {
                is_rejected(own) && excerpts.text(own.output).map(str::trim) == expected
            });
        let lacks_gawk = || match scored.case.settings.checker.as_ref().map(|own| &own.tool) {
            Some(Tool::Source { files, .. }) => {
                files.iter().filter_map(shell::commands_in).any(|own| needs_gawk(&own))
            }
            _ => false,
        };
        if is_doubtful && lacks_gawk() {
            let own = result.submissions.iter_mut().map(|row| &mut row.cases[index]);
            for own in own.filter(|own| is_rejected(own)) {
                (own.verdict, own.reason) = (Verdict::JudgeError, Some(LACK.into()));
            }
            faulty.push(scored.name().into_owned());
        } else if is_doubtful {
            cases.push(scored.name().into_owned());
        }
    }
    report_lacks([("its checker needs gawk".into(), faulty)].into(), result);
    if !cases.is_empty() {
        let text = format!(
            "nobody passes {}, where the checker rejects the expected output itself; correct it, or name a `reference` to show that it can be passed",
            list(&cases, 5)
        );
        result.remarks.warnings.push(Remark::new(Cause::Setup, text));
    }
}

/// Leaves a case ungraded if nobody passes it, and a blank program lacks the same thing there.
fn blame_lack(grader: &Grader, prepared: &Prepared, result: &mut ProblemResult) {
    let is_left_out = |path: &str| {
        !path.starts_with('/')
            && prepared.problem.dir.join(path).is_file()
            && !prepared.problem.handin.required.iter().any(|own| own == path)
    };
    let mut blank = None;
    let mut faulty = BTreeMap::<String, Vec<String>>::new();
    for (case, indices) in prepared.problem.cases.iter().zip(&prepared.scored) {
        let supplied = || [&prepared.problem.handin.supplied[..], &case.files].concat();
        let own = || result.submissions.iter().flat_map(|row| &row.cases[indices.clone()]);
        if own().any(|own| own.verdict == Verdict::Accepted) {
            continue;
        }
        let supplied = supplied();
        let find = |stderr: &str| {
            let lack = lack_in(stderr, &supplied, is_left_out);
            lack.or_else(|| refusal_in(stderr, case)).map(str::to_owned)
        };
        let lack_of = |own: &CaseResult| find(grader.excerpts().text(own.stderr)?);
        if !own().any(|own| lack_of(own).is_some()) {
            continue;
        }
        let blank = blank.get_or_insert_with(|| build_blank(grader, prepared, result));
        let Ok(program) = prepared.program_for(blank, case) else { continue };
        let Ok((outcome, _)) = prepared.runner(grader).run(case, program) else { continue };
        let Some(lack) = find(&outcome.stderr) else { continue };
        // A wrapper may print a notice and still do its work.
        if case.kind.command().is_none() && outcome.ending.is_as_required() {
            continue;
        }
        let rows = result.submissions.iter_mut();
        let mut is_found = false;
        for own in rows.flat_map(|row| &mut row.cases[indices.clone()]) {
            if lack_of(own).is_some_and(|found| found == lack) {
                (own.verdict, own.reason, is_found) =
                    (Verdict::JudgeError, Some(LACK.into()), true);
            }
        }
        let names = case.scored().filter(|_| is_found).map(|scored| scored.name().into_owned());
        faulty.entry(shorten(&lack, 200)).or_default().extend(names);
    }
    report_lacks(faulty, result);
}

/// Leaves a command ungraded if nobody passes it, and it was written for another machine's tools, or
/// hides that its own source does not compile.
fn blame_hidden_lack(grader: &Grader, prepared: &Prepared, result: &mut ProblemResult) {
    let mut blank = None;
    let mut faulty = BTreeMap::<String, Vec<String>>::new();
    for (case, indices) in prepared.problem.cases.iter().zip(&prepared.scored) {
        let Some(line) = case.kind.command() else { continue };
        let own = || result.submissions.iter().flat_map(|row| &row.cases[indices.clone()]);
        let has_failed = |own: &CaseResult| own.verdict == Verdict::WrongAnswer;
        if own().any(|own| own.verdict == Verdict::Accepted) || !own().any(has_failed) {
            continue;
        }
        let supplied = [&prepared.problem.handin.supplied[..], &case.files].concat();
        let scripts = shell::scripts_behind(line, supplied.iter()).join("\n");
        let mac_form = |own: &CaseResult| {
            mac_form_in(grader.excerpts().text(own.stderr)?, |form| scripts.contains(form))
        };
        let of_tools = own().find_map(mac_form).map(|form| format!("only a Mac has `{form}`"));
        let of_tools = of_tools.or_else(|| needs_gawk(&scripts).then(|| "it needs gawk".into()));
        let of_source = || {
            let blank = blank.get_or_insert_with(|| build_blank(grader, prepared, result));
            let program = prepared.program_for(blank, case).as_ref().ok()?;
            let errors = prepared.runner(grader).run(case, program).ok()?.0.caught_errors;
            let lack = lack_in(&errors, &supplied, |_| false)?;
            lack.contains("error: ").then(|| lack.to_owned())
        };
        let Some(lack) = of_tools.or_else(|| line.contains("2>").then(of_source)?) else {
            continue;
        };
        let own = result.submissions.iter_mut().flat_map(|row| &mut row.cases[indices.clone()]);
        for own in own.filter(|own| has_failed(own)) {
            (own.verdict, own.reason) = (Verdict::JudgeError, Some(LACK.into()));
        }
        let names = case.scored().map(|scored| scored.name().into_owned());
        faulty.entry(shorten(&lack, 200)).or_default().extend(names);
    }
    report_lacks(faulty, result);
}

/// Leaves a test of the problem's ungraded if nobody passes it, and pytest has no fixture for it.
fn blame_fixtures(excerpts: &Excerpts, prepared: &Prepared, result: &mut ProblemResult) {
    let mut faulty = BTreeMap::<String, Vec<String>>::new();
    for (index, scored) in prepared.problem.scored_cases().enumerate() {
        let is_passed = |row: &SubmissionResult| row.cases[index].verdict == Verdict::Accepted;
        if scored.case.kind.command().is_none() || result.submissions.iter().any(is_passed) {
            continue;
        }
        let supplied = [&prepared.problem.handin.supplied[..], &scored.case.files].concat();
        let mut lack = None;
        for own in result.submissions.iter_mut().map(|row| &mut row.cases[index]) {
            let mut texts = own.reason.as_deref().into_iter().chain(excerpts.text(own.output));
            if let Some(found) = texts.find_map(|text| missing_fixture(text, &supplied)) {
                lack = Some(shorten(found, 200));
                (own.verdict, own.reason) = (Verdict::JudgeError, Some(LACK.into()));
            }
        }
        if let Some(lack) = lack {
            faulty.entry(lack).or_default().push(scored.name().into_owned());
        }
    }
    report_lacks(faulty, result);
}

/// `faulty` has the names of the cases for each thing that is lacking.
fn report_lacks(faulty: BTreeMap<String, Vec<String>>, result: &mut ProblemResult) {
    for (lack, cases) in faulty.into_iter().filter(|(_, cases)| !cases.is_empty()) {
        let text = format!(
            "{LACK} on {} ({lack}); correct the command, install what is missing, or list it in `files` or `required`",
            list(&cases, 5)
        );
        result.remarks.errors.push(Remark::new(Cause::FaultyCases { cases }, text));
    }
}

/// Leaves a case ungraded if its `setup` fails in the same way for everyone who gets that far. A
/// name that one or two students lack may be their own mistake.
pub fn blame_setup(excerpts: &Excerpts, result: &mut ProblemResult) {
    const LEAST_STUDENTS: usize = 3;
    let error_of = |own: &CaseResult| error_in_setup(excerpts.text(own.stderr)?);
    let mut faulty = BTreeMap::<String, Vec<String>>::new();
    for (index, case) in result.cases.iter().enumerate() {
        let own = || result.submissions.iter().map(|row| &row.cases[index]);
        let mut counts = BTreeMap::<&str, usize>::new();
        own().filter_map(error_of).for_each(|error| *counts.entry(error).or_default() += 1);
        let Some((error, count)) = counts.into_iter().max_by_key(|&(_, count)| count) else {
            continue;
        };
        let has_called = |own: &CaseResult| {
            matches!(own.verdict, Verdict::Accepted | Verdict::WrongAnswer)
                || excerpts.text(own.stderr).is_some_and(|text| text.contains("File \"<call>\""))
        };
        if count < LEAST_STUDENTS || own().any(has_called) {
            continue;
        }
        let rows = result.submissions.iter_mut().map(|row| &mut row.cases[index]);
        for own in rows.filter(|own| error_of(own) == Some(error)) {
            (own.verdict, own.reason) = (Verdict::JudgeError, Some(LACK.into()));
        }
        faulty.entry(shorten(error, 200)).or_default().push(case.name.to_string());
    }
    for (error, cases) in faulty {
        let text = format!(
            "`setup` fails for everyone on {} ({error}); correct it, or name a `reference` to show that it works",
            list(&cases, 5)
        );
        result.remarks.errors.push(Remark::new(Cause::FaultyCases { cases }, text));
    }
}

/// Leaves work ungraded if it failed to build because of a mistake in the problem's `files`. That is
/// so if a blank program gets the same error there.
fn blame_source(grader: &Grader, prepared: &Prepared, result: &mut ProblemResult) {
    let supplied = &prepared.problem.handin.supplied;
    if supplied.is_empty() {
        return;
    }
    let log_of = |row: &SubmissionResult| {
        let excerpts = grader.excerpts();
        row.builds.iter().filter_map(|build| excerpts.text(build.log)).collect::<String>()
    };
    let is_unbuilt = |case: &CaseResult| case.verdict == Verdict::CompileError;
    let error_of = |row: &SubmissionResult| {
        let (language, log) = (row.language.clone()?, log_of(row));
        Some((error_in_supplied(&language, &log, supplied)?.to_owned(), language))
    };
    let unbuilt = result.submissions.iter().filter(|row| row.cases.iter().any(is_unbuilt));
    let suspects: Vec<_> = unbuilt.filter_map(error_of).collect();
    if suspects.is_empty() {
        return;
    }
    let blank_log = log_of(&build_blank(grader, prepared, result).row);
    let Some((error, language)) = suspects.into_iter().find(|(error, _)| blank_log.contains(error))
    else {
        return;
    };
    for row in &mut result.submissions {
        if row.language.as_ref() == Some(&language) && row.cases.iter().any(is_unbuilt) {
            row.reason = Some(REASON.into());
            for case in row.cases.iter_mut().filter(|case| is_unbuilt(case)) {
                (case.verdict, case.reason) = (Verdict::JudgeError, Some(REASON.into()));
            }
        }
    }
    result
        .remarks
        .error(format!("{REASON}; mend it, and name a `reference` to test it with: {error}"));
}
