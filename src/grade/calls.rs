//! What a call learns from the problem's other calls, and from the source of its reference.

use std::collections::BTreeSet;

use crate::language::python;
use crate::model::{Call, CallResult, Case, Data, Kind, Mode, Problem, Tool};

fn call_of(case: &Case) -> Option<&Call> {
    if let Kind::Call(call) = &case.kind { Some(call) } else { None }
}

/// Tells each call whether the problem forgives, which built-ins the submission must replace, and
/// which of its own variables are only arguments.
pub fn settle_calls(problem: &mut Problem) {
    let reference = match &problem.reference {
        Some(Tool::Source { files, .. }) => &files[..],
        _ => &[],
    };
    let calls = problem.cases.iter().filter_map(call_of);
    let codes: BTreeSet<_> = calls.flat_map(|call| [&call.setup, &call.code]).collect();
    if codes.is_empty() {
        return;
    }
    let (redefined, globals) =
        (python::redefined_builtins(reference), python::global_variables(reference));
    let passed = codes.into_iter().flat_map(|code| python::passed_variables(code));
    let passed: BTreeSet<_> =
        passed.filter(|name| !globals.contains(*name)).map(str::to_owned).collect();
    for case in &mut problem.cases {
        let Kind::Call(call) = &mut case.kind else { continue };
        let among = |names: &BTreeSet<String>, code: &str| {
            let used = python::words_in(code).into_iter().filter_map(|word| names.get(word));
            Vec::from_iter(used.cloned().collect::<BTreeSet<_>>())
        };
        call.strict = problem.handin.strict;
        call.arguments = among(&passed, &format!("{} {}", call.setup, call.code));
        if call.defines.is_empty() {
            call.defines = among(&redefined, &call.code);
        }
    }
}

/// Where a function is judged by what it prints, a call for which the reference prints nothing must
/// print nothing. `loaded` are the cases as they were before the reference completed them.
pub fn require_silence(problem: &mut Problem, loaded: &[Case]) {
    let calls = problem.cases.iter().filter_map(call_of);
    let printing = calls.filter(|call| matches!(call.result, CallResult::Unchecked));
    let printing: BTreeSet<_> =
        printing.filter_map(|call| python::last_called(&call.code)).map(str::to_owned).collect();
    for (case, loaded) in problem.cases.iter_mut().zip(loaded) {
        let how = &case.settings.comparison;
        let is_search = matches!(how.mode, Mode::Contains | Mode::Regex) || how.extract.is_some();
        if let Kind::Call(call) = &mut case.kind
            && loaded.takes_output()
            && !is_search
            && call.returns_none()
            && python::last_called(&call.code).is_some_and(|name| printing.contains(name))
        {
            (call.result, call.prints) = (CallResult::Unchecked, Some(Data::default()));
        }
    }
}
