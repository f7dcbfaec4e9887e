//! What a call learns from the problem's other calls, and from the source of its reference.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

use bstr::ByteSlice;

use crate::compare::is_search;
use crate::language::{identifiers, pattern, python};
use crate::model::{Call, CallResult, Case, Data, Digest, Kind, Problem};

/// A call is shown this many others of each of its functions.
const MOST_SHARED: usize = 10;

fn call_of(case: &Case) -> Option<&Call> {
    if let Kind::Call(call) = &case.kind { Some(call) } else { None }
}

fn checker_of(case: &Case) -> Option<Digest> {
    let checker = case.settings.checker.as_ref().filter(|checker| !checker.interactive)?;
    Some(Digest::of(&checker.tool))
}

/// Tells each call whether the problem forgives, which built-ins the submission must replace, and
/// which of its own variables are only arguments.
pub fn settle_calls(problem: &mut Problem) {
    let reference = problem.reference_files().unwrap_or_default();
    let calls = problem.cases.iter().filter_map(call_of);
    let codes: BTreeSet<_> = calls.flat_map(|call| [&call.setup, &call.code]).collect();
    if codes.is_empty() {
        return;
    }
    let (redefined, globals) =
        (python::redefined_builtins(reference), python::global_variables(reference));
    let setting_up = python::setting_up(reference);
    let imported = python::imported_names(reference);
    let is_other = |case: &&Case| call_of(case).is_none_or(|call| call.prints.is_some());
    let for_output = problem.cases.iter().filter(is_other).filter_map(checker_of);
    let for_output: BTreeSet<_> = for_output.collect();
    let (has_reference, helpers) = (!reference.is_empty(), helpers_of(problem));
    let passed = codes.into_iter().flat_map(|code| python::passed_variables(code));
    let passed: BTreeSet<_> =
        passed.filter(|name| !globals.contains(*name)).map(str::to_owned).collect();
    for case in &mut problem.cases {
        let has_value_checker = checker_of(case).is_some_and(|own| !for_output.contains(&own));
        let Kind::Call(call) = &mut case.kind else { continue };
        call.context.has_value_checker = has_value_checker;
        let among = |names: &BTreeSet<String>, code: &str| {
            let used = identifiers(code).filter_map(|word| names.get(word));
            Vec::from_iter(used.cloned().collect::<BTreeSet<_>>())
        };
        call.context.strict = problem.handin.strict;
        let code = format!("{} {}", call.setup, call.code);
        call.context.arguments = among(&passed, &code);
        call.context.has_reference = has_reference;
        let defined = defined_by(call).into_iter().filter(|name| helpers.contains(*name));
        call.context.helpers = defined.map(str::to_owned).collect();
        call.context.imported = among(&imported, &code);
        call.context.imported.retain(|name| python::last_called(&call.code) != Some(name));
        call.context.redefined = among(&redefined, &code);
        if call.defines.is_empty() {
            call.defines = among(&redefined, &call.code);
            // Without a reference, the last function is the one that the case is about.
            let is_asked_for = |name: &&str| {
                let mut imports = code.lines().filter(|line| line.contains("import "));
                !has_reference
                    && python::is_library_function(name)
                    && !call.code.contains(&format!(".{name}"))
                    && !imports.any(|line| line.contains(name) || line.contains('*'))
            };
            let last = python::last_called(&call.code).filter(is_asked_for).map(str::to_owned);
            call.defines.extend(last);
        }
    }
    share_visible_calls(problem, &setting_up);
}

fn defined_by(call: &Call) -> BTreeSet<&str> {
    [&call.setup, &call.code].into_iter().flat_map(|code| python::defined_functions(code)).collect()
}

/// The functions that cases define and call themselves. One that another case calls without
/// defining it is the submission's, and the definition is a stand-in.
fn helpers_of(problem: &Problem) -> BTreeSet<String> {
    let (mut own, mut of_submission) = (BTreeSet::new(), BTreeSet::new());
    for call in problem.cases.iter().filter_map(call_of) {
        let defined = defined_by(call);
        for name in python::called_functions(&call.code) {
            if defined.contains(name) { &mut own } else { &mut of_submission }.insert(name);
        }
    }
    own.difference(&of_submission).map(|name| (*name).to_owned()).collect()
}

/// Tells each call what the visible ones test, and how they call it. A run can read this, so
/// nothing comes from another hidden case.
fn share_visible_calls(problem: &mut Problem, setting_up: &BTreeSet<String>) {
    let functions = |call: &Call| {
        let names = python::called_functions(&call.code).into_iter();
        Vec::from_iter(names.filter(|name| !setting_up.contains(*name)).map(str::to_owned))
    };
    let visible = problem.cases.iter().filter(|case| !case.hidden).filter_map(call_of);
    let tested: BTreeSet<_> = visible.clone().flat_map(functions).collect();
    let mut working = BTreeMap::<String, Vec<String>>::new();
    for call in visible.filter(|call| !is_type_error(call)) {
        for name in python::called_functions(&call.code) {
            let codes = working.entry(name.to_owned()).or_default();
            codes.extend((codes.len() < MOST_SHARED).then(|| call.code.clone()));
        }
    }
    for case in &mut problem.cases {
        let Kind::Call(call) = &mut case.kind else { continue };
        call.context.tested = Vec::from_iter(&tested | &BTreeSet::from_iter(functions(call)));
        if is_type_error(call) {
            let names = python::called_functions(&call.code).into_iter();
            call.context.working =
                names.filter_map(|name| working.get(name)).flatten().cloned().collect();
        }
    }
}

fn is_type_error(call: &Call) -> bool {
    call.raises().is_some_and(|name| python::is_kind_of("TypeError", name))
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
        let is_searched = is_search(how.mode) || how.extract.is_some();
        if let Kind::Call(call) = &mut case.kind
            && loaded.takes_output()
            && !is_searched
            && call.returns_none()
            && python::last_called(&call.code).is_some_and(|name| printing.contains(name))
        {
            (call.result, call.prints) = (CallResult::Unchecked, Some(Data::default()));
            call.context.reference_returned_none = true;
        }
    }
}

/// Where a function returns a value in some calls, its `None` in the others is an answer too, even
/// if the reference also prints there.
pub fn require_none(problem: &mut Problem) {
    fn function_of(call: &Call) -> Option<&str> {
        python::last_called(&call.code).filter(|_| call.code.trim_end().ends_with(')'))
    }
    let has_value = |call: &&Call| {
        let CallResult::Returns(Some(value)) = &call.result else { return false };
        value
            .head(1 << 12)
            .is_ok_and(|text| !python::holds_only_none(String::from_utf8_lossy(&text).trim()))
    };
    let with_values = problem.cases.iter().filter_map(call_of).filter(has_value);
    let mut returning: BTreeSet<_> =
        with_values.filter_map(function_of).map(str::to_owned).collect();
    // Two classes may each have a method of that name.
    let reference = problem.reference_files().unwrap_or_default();
    returning.retain(|name| {
        let texts = reference.iter().filter_map(|file| file.data.head(1 << 18).ok());
        texts
            .map(|text| String::from_utf8_lossy(&text).matches(&format!("def {name}(")).count())
            .sum::<usize>()
            < 2
    });
    for case in &mut problem.cases {
        let Kind::Call(call) = &mut case.kind else { continue };
        call.context.must_return_none = call.context.reference_returned_none
            && function_of(call).is_some_and(|name| returning.contains(name));
        if call.context.must_return_none {
            call.result = CallResult::Returns(Some(Data::new("None")));
        }
    }
}

fn rounds(code: &[u8]) -> bool {
    pattern!(r"(?-u)(?:\b|_)a?round\w* *[(,]|Decimal|fsum|f\}")
        .is_match(&String::from_utf8_lossy(code))
}

fn texts_of_reference(problem: &Problem) -> impl Iterator<Item = Cow<'_, [u8]>> {
    let files = problem.reference_files().unwrap_or_default();
    files.iter().filter_map(|file| file.data.head(1 << 18).ok())
}

/// Whether the reference rounds in the function that `call` ends with.
pub fn is_rounded_by_reference(call: &Call, problem: &Problem) -> bool {
    let head = format!("def {}(", python::last_called(&call.code).unwrap_or_default());
    texts_of_reference(problem).any(|text| {
        let rest = text.split_once_str(&head).unwrap_or_default().1;
        let is_inside = |line: &&[u8]| {
            line.first().is_none_or(u8::is_ascii_whitespace) && !line.contains_str("def ")
        };
        rest.lines().take(1).chain(rest.lines().skip(1).take_while(is_inside)).any(rounds)
    })
}

/// Marks the calls whose floats nobody has rounded, and that have no tolerance. A float from the
/// reference is such a one unless the reference rounds, and a stated one if it has all of its digits.
pub fn note_rounding_noise(problem: &mut Problem, loaded: &[Case]) {
    let is_rounded = LazyCell::new(|| texts_of_reference(problem).any(|text| rounds(&text)));
    let is_noisy = |(case, loaded): (&Case, &Case)| {
        let CallResult::Returns(Some(value)) = &call_of(case)?.result else { return None };
        let text = String::from_utf8_lossy(&value.head(1 << 16).ok()?).into_owned();
        // Such numbers are too large or too small to be told apart under the tolerance.
        let is_extreme = pattern!(r"(?:^|[^.0-9])[0-9]{11}|[0-9]e[-+]").is_match(&text);
        let is_noisy = match loaded.takes_output() && !*is_rounded {
            true => pattern!(r"[0-9]\.[0-9]").is_match(&text),
            false => pattern!(r"\.[0-9]{14}").is_match(&text),
        };
        Some(is_noisy && !is_extreme && case.settings.comparison.tolerance.is_none())
    };
    let noisy: Vec<_> = problem.cases.iter().zip(loaded).map(is_noisy).collect();
    for (case, is_noisy) in problem.cases.iter_mut().zip(noisy) {
        if let Kind::Call(call) = &mut case.kind {
            call.context.has_rounding_noise = is_noisy == Some(true);
        }
    }
}
