//! A reference whose answers may come from this machine, or from the way in which it is read.

use std::collections::HashSet;

use super::build::Sources;
use super::grader::Grader;
use super::prepared::Prepared;
use super::schedule::grade_thoroughly;
use crate::content::decode;
use crate::language::{self, Reading, pattern};
use crate::model::{Case, Data, File, Note, NoteKind, Problem, SubmissionResult, Verdict};

/// Finds the cases whose answer may not be the one that the reference's author saw. Nothing else shows
/// that, since a reference is right by definition on the `loaded` cases that it answers.
pub fn check_surroundings(grader: &Grader, prepared: &mut Prepared, loaded: &[Case]) {
    let problem = &prepared.problem;
    let (Some(files), Some(usual)) = (problem.reference_files(), &prepared.reference) else {
        return;
    };
    let builder = prepared.builder(grader);
    let build = |files: &[File], reading| {
        let row = SubmissionResult::new("the reference as on its author's machine", None);
        builder.build_files(row, Sources { files, reading, ..Sources::default() })
    };
    let mut others = Vec::new();
    // C reads CRLF as LF only on Windows.
    if let Some((path, files)) = language::with_unix_line_ends(files, &problem.settings.languages) {
        let cause = format!(
            "the reference's answer depends on the CRLF line ends in {path}, which Windows hides from it; \
             save that file with LF, or open it in binary mode"
        );
        others.push((build(&files, Reading::Usual), cause));
    }
    if let Some(file) = forgotten_data(problem, files) {
        let cause = format!(
            "the reference's answer depends on {}, which lies beside it and is not given to any run; \
             list it in `files`, or remove it",
            file.path
        );
        others.push((build(&[files, &[file]].concat(), Reading::Usual), cause));
    }
    let guessed = Sources { files, reading: Reading::Guessed, ..Sources::default() };
    let has_data = !problem.handin.supplied.is_empty()
        || problem.cases.iter().any(|case| !case.files.is_empty());
    if has_data && !problem.handin.strict && builder.plan_key(guessed) != usual.plan_key {
        let built = build(files, Reading::Guessed);
        let is_about_path =
            |note: &&Note| note.kind == NoteKind::NameCorrected && !usual.row.notes.contains(note);
        if let Some(note) = built.row.notes.iter().find(is_about_path) {
            let cause = format!(
                "the reference gives another answer like this: \"{}\" Correct that path, or state the answer",
                note.text
            );
            others.push((built, cause));
        }
    }
    let answered: HashSet<_> =
        loaded.iter().filter(|case| case.takes_answers()).map(|case| &*case.name).collect();
    for (built, cause) in others {
        let row = grade_thoroughly(grader, prepared, built, false);
        let differing = row
            .cases
            .iter()
            .filter(|case| case.verdict == Verdict::WrongAnswer && answered.contains(&*case.name));
        prepared.add_faults(differing.map(|case| (case.name.to_string(), cause.clone())).collect());
    }
}

/// A file in the problem's folder that a `reference` of one file names, and that no run has or writes.
fn forgotten_data(problem: &Problem, reference: &[File]) -> Option<File> {
    let [only] = reference else { return None };
    let text = decode(&only.data.head(1 << 18).ok()?);
    let is_known = |path: &str| {
        let given =
            problem.cases.iter().flat_map(|case| &case.files).chain(&problem.handin.supplied);
        given.chain(reference).any(|file| file.path == path)
            || problem.cases.iter().any(|case| case.kind.written_files().contains(&path))
    };
    let names =
        pattern!(r#"(?-u)["']([\w-][\w/-]*\.(?:txt|csv|tsv|json|dat))["']"#).captures_iter(&text);
    let mut paths = names.map(|found| found.extract::<1>().1[0]).filter(|path| !is_known(path));
    paths.find_map(|path| {
        Some(File::new(path, Data::new(std::fs::read(problem.dir.join(path)).ok()?)))
    })
}
