//! Programs that were written for a data file as it was saved, with its byte-order mark or its CRLF.

use super::obstacle::leave_to_staff;
use super::outcome::Outcome;
use super::second_try::Performed;
use crate::exec::Program;
use crate::model::{Case, Data, Digest, File, RunSpec};

const UNSURE: &str = "it may be written for the bytes of a data file as that was saved, with CRLF or a byte-order mark; \
    set `binary = true`, or give the score in the adjustments file";

const NAMES_OF_MARK: [&str; 9] =
    ["feff", "FEFF", "\u{feff}", "xef", "xEF", "utf-16", "utf16", "UTF-16", "UTF_16"];

fn original(file: &File) -> Option<&Data> {
    let is_data =
        ["csv", "tsv", "txt", "dat", "json", "xml", "in", "log"].contains(&file.extension());
    file.data.saved.as_deref().filter(|_| is_data)
}

fn given<'a>(case: &'a Case, program: &'a Program) -> impl Iterator<Item = &'a File> {
    let is_kept = |file: &&File| case.files.iter().all(|own| own.path != file.path);
    program.supplied.iter().filter(is_kept).chain(&case.files)
}

/// What an outcome depends on, beside the texts that `case` and `program` have.
pub fn digests(case: &Case, program: &Program) -> Vec<Digest> {
    let files = case.kind.expected_files().iter().filter_map(|(_, data)| data.as_ref());
    let texts = given(case, program)
        .map(|file| &file.data)
        .chain(files)
        .chain(case.kind.expected())
        .chain([&case.input]);
    texts.filter_map(|text| Some(text.saved.as_ref()?.digest)).collect()
}

/// Tries a failed run with its data as it was saved. Most languages hide CRLF on Windows, so a pass counts only if the program names the mark.
pub fn try_again(
    (case, program, spec): (&Case, &Program, &RunSpec),
    usual: (Outcome, Data),
    perform: impl Fn(&RunSpec) -> Performed,
) -> Performed {
    let saved = |file: &File| Some(File { data: original(file)?.clone(), ..file.clone() });
    let files = Vec::from_iter(given(case, program).filter_map(saved));
    let is_marked = |data: &&Data| data.head(1).is_ok_and(|head| !head.is_ascii());
    let input =
        case.input.saved.as_deref().filter(is_marked).filter(|_| case.interactor().is_none());
    if files.is_empty() && input.is_none() || usual.0.ending.usage.exceeded.is_some() {
        return Ok(usual);
    }
    let has_mark = input.is_some() || files.iter().any(|file| is_marked(&&file.data));
    let mut other = RunSpec { stdin: input.unwrap_or(&spec.stdin).clone(), ..spec.clone() };
    other.place(files);
    let is_the_cause = perform(&other)?.0.is_flawless() && !perform(spec)?.0.is_flawless();
    // Windows reads the mark as these letters.
    let is_for_windows = has_mark && program.source_has("\u{ef}\u{bb}\u{bf}");
    match is_the_cause {
        true if has_mark && NAMES_OF_MARK.iter().any(|name| program.source_has(name)) => {
            perform(&other)
        }
        false if !is_for_windows => Ok(usual),
        _ => Ok((leave_to_staff(usual.0, UNSURE), usual.1)),
    }
}
