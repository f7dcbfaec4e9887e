//! A reference whose answers may come from this machine, or from the way in which it is read.

use std::collections::HashSet;

use bstr::ByteSlice;

use super::build::{BuiltSubmission, Sources};
use super::grader::Grader;
use super::kinds::kind_of;
use super::prepared::Prepared;
use super::reference_data;
use super::schedule::grade_thoroughly;
use crate::content::decode;
use crate::language::{self, Reading, pattern};
use crate::model::{
    Case, CaseResult, Data, File, Kind, Note, NoteKind, Problem, Settings, SubmissionResult,
    Verdict,
};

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
    if let Some((path, mended)) = reference_data::with_missed_file(problem, files) {
        let cause = format!(
            "the reference's answer depends on {path}, which lies in the problem's folder, and not where a run looks for it; \
             list it in `files` under that path, or remove it"
        );
        others.push((build(&mended, Reading::Usual), cause.clone()));
        // A path that leads above the source is mended only for the problem's own files.
        let climbs = |file: &File| {
            file.data.head(1 << 18).is_ok_and(|head| language::climbs(&decode(&head)))
        };
        if files.iter().any(climbs) {
            let added = &Vec::from_iter(
                mended.into_iter().filter(|own| files.iter().all(|file| file.path != own.path)),
            );
            let row = SubmissionResult::new("the reference as on its author's machine", None);
            let sources = Sources { files, added, reading: Reading::Guessed, ..Sources::default() };
            others.push((builder.build_files(row, sources), cause));
        }
    }
    if let Some((path, files)) = reference_data::without_sample(problem, files) {
        let cause = format!(
            "the reference finds its own {path} in a case about a missing file; remove it from the reference"
        );
        others.push((build(&files, Reading::Usual), cause));
    }
    if usual.program().is_some_and(|own| own.habits().counts_on_crlf)
        && prepared.needs.keyboard.gives_crlf()
    {
        let split_at_lf = |file: &File| {
            let split =
                |text: &[u8]| text.replace(r#"t("\r\n"#, r#"t("\n"#).replace(r"t('\r\n", r"t('\n");
            File {
                data: file.data.bytes().map_or(file.data.clone(), |text| Data::new(split(&text))),
                ..file.clone()
            }
        };
        let cause = "the reference splits its input at `\\r\\n`, which only Windows gives it; split it at `\\n`";
        others.push((
            build(&Vec::from_iter(files.iter().map(split_at_lf)), Reading::Usual),
            cause.into(),
        ));
    }
    if let Some((entry, other)) = program_passed_over(problem, usual, loaded) {
        let row = SubmissionResult::new("another program of the reference's", None);
        let built =
            builder.build_files(row, Sources { files, entry: Some(&other), ..Sources::default() });
        let cause = format!(
            "the reference starts at {entry}, which gives every case the same answer, and {other} does not; remove the one that does not count"
        );
        others.push((built, cause));
    }
    let source_has = |text: &str| {
        files.iter().any(|file| file.data.head(1 << 18).is_ok_and(|head| head.contains_str(text)))
    };
    let gives_answers = loaded.iter().any(Case::takes_answers);
    for (cause, change) in
        language::habits_of_reference(files, loaded).into_iter().filter(|_| gives_answers)
    {
        let row = SubmissionResult::new("the reference as on its author's machine", None);
        let sources = Sources { files, change: Some(change), ..Sources::default() };
        if builder.plan_key(sources) != usual.plan_key {
            others.push((builder.build_files(row, sources), cause.to_owned()));
        }
    }
    if let Some(saved) = files.iter().find(|file| language::is_saved_by(file, files)) {
        let cause = format!(
            "the reference's answer depends on {}, which a trial of it may have left; remove it, or list it in `files`",
            saved.path
        );
        let is_given = problem.handin.supplied.iter().any(|own| own.path == saved.path);
        let rest = Vec::from_iter(files.iter().filter(|own| own.path != saved.path).cloned());
        others.extend((!is_given).then(|| (build(&rest, Reading::Usual), cause)));
    }
    let guessed = Sources { files, reading: Reading::Guessed, ..Sources::default() };
    let has_data = !problem.handin.supplied.is_empty()
        || problem.cases.iter().any(|case| !case.files.is_empty());
    let serves_window = ["fflush(stdin)", "[2J", "\\033c"].into_iter().any(source_has);
    if (has_data || serves_window)
        && !problem.handin.strict
        && builder.plan_key(guessed) != usual.plan_key
    {
        let built = build(files, Reading::Guessed);
        let may_be_cause = |note: &&Note| {
            (note.kind == NoteKind::NameCorrected || serves_window)
                && !usual.row.notes.contains(note)
        };
        if let Some(note) = built.row.notes.iter().find(may_be_cause) {
            let cause = format!(
                "the reference gives another answer like this: \"{}\" Correct that in its source, or state the answer",
                note.text
            );
            others.push((built, cause));
        }
    }
    let faults = faults_of_answers(grader, prepared, usual, loaded);
    prepared.add_run_faults(faults);
    let answered: HashSet<_> =
        loaded.iter().filter(|case| case.takes_answers()).map(|case| &*case.name).collect();
    for (built, cause) in others {
        let row = grade_thoroughly(grader, prepared, built, false);
        let overflows = |case: &CaseResult| {
            grader.excerpts().text(case.stderr).is_some_and(|text| text.contains("with overflow"))
        };
        let differing = row.cases.iter().filter(|case| {
            (case.verdict == Verdict::WrongAnswer
                || case.verdict == Verdict::RuntimeError && overflows(case))
                && answered.contains(&*case.name)
        });
        prepared.add_faults(differing.map(|case| (case.name.to_string(), cause.clone())).collect());
    }
}

/// For each case, says so if the `reference` has answered it without running, or without the file that it names.
fn faults_of_answers(
    grader: &Grader,
    prepared: &Prepared,
    reference: &BuiltSubmission,
    loaded: &[Case],
) -> Vec<Option<String>> {
    const IDLE: &str = "the reference only defines functions, and so prints nothing; \
        make it start them, or use `call`";
    const ELAPSED: &str = "the reference's answer holds the time that it has taken; leave that out, or compare with `extract`";
    const UNSORTED: &str = "the reference's answer has the keys of an array in the order of a hash table; sort it, or state the answer";
    const ADDRESS: &str = "the reference's answer holds an address in memory, which differs from program to program; \
        leave that out, or compare with `extract`";
    let problem = &prepared.problem;
    let files = problem.reference_files().unwrap_or_default();
    let prints_address = files.iter().any(|file| {
        let text = file.data.start_of_text(1 << 16);
        pattern!(r"printf\([^;]*(?:,|(?:int|long|unsigned|_t)\)) *&[0-9A-Za-z_]+ *[,)]|<< *&[0-9A-Za-z_]+ *[<;]|print\((?:.*[ ,{(])?id\(").is_match(&text)
    });
    let measures_time = files.iter().any(|file| {
        pattern!(
            r"(?:perf_counter|time\.time|process_time|clock|nanoTime|currentTimeMillis|(?:::|Date\.|performance\.)now)\(\)"
        )
        .find_iter(&file.data.start_of_text(1 << 16))
        .count()
            > 1
    });
    let lists_unsorted = files.iter().filter_map(language::shell::commands_in).any(|text| {
        let listing = pattern!(r#"(?m-u)for *\(\w+ in \w+\)[\s{]*print|for \w+ in "?\$\{!\w+\[@\]\}"?[;\s]+do\s+(?:echo|printf)"#);
        !pattern!(r"(?-u)\ba?sort").is_match(&text) && text.contains(if text.contains("[@]") { "declare -A" } else { "awk" }) && listing.is_match(&text)
    });
    let computes_address = files
        .iter()
        .any(|file| file.data.head(1 << 16).is_ok_and(|text| text.contains_str("0x7ff")));
    let is_idle = problem.handin.supplied.is_empty()
        && language::does_nothing(files, &problem.settings.languages);
    let fault = |(case, loaded): (&Case, &Case)| {
        let is_silent = matches!(&case.kind, Kind::Run(run) if run.expected.as_ref().is_some_and(|own| own.len == 0));
        if is_idle && is_silent && case.input.len > 0 && loaded.takes_output() {
            return Some(IDLE.to_owned());
        }
        if loaded.takes_output() && !computes_address && holds_address(case, prints_address) {
            return Some(ADDRESS.to_owned());
        }
        let how = &case.settings.comparison;
        let is_whole =
            loaded.takes_output() && case.settings.checker.is_none() && how.extract.is_none();
        let answer =
            || case.kind.expected().map_or(String::new(), |own| own.start_of_text(1 << 14));
        if is_whole
            && measures_time
            && pattern!(
                r"(?i-u)\b0(?:\.0+ ?(?:m?s|secs?|(?:milli)?seconds)| ?(?:ms|milliseconds))\b|\b(?:time|elapsed)[ :=a-z]*0\.0+\b"
            )
            .is_match(&answer())
        {
            return Some(ELAPSED.to_owned());
        }
        if is_whole
            && lists_unsorted
            && case.kind.command().is_none_or(|line| !line.contains("sort"))
            && (answer().trim().contains('\n') || answer().split_whitespace().count() > 2)
        {
            return Some(UNSORTED.to_owned());
        }
        if let Some(path) = misspelt_argument(case).filter(|_| loaded.takes_answers()) {
            return Some(format!(
                "the case names its file {path} in other capitals, so the reference does not find it here; correct that"
            ));
        }
        let named = prepared.needs.forgotten_files.named_by(case, problem);
        // A trial of a reference that appends to a file has left that file.
        let appends = || {
            files.iter().any(|own| {
                own.data.head(1 << 18).is_ok_and(|text| {
                    pattern!(r#", *["']a\+?["']|ios::app|appendFile"#).is_match(&decode(&text))
                })
            })
        };
        let path = named.first().filter(|_| loaded.takes_answers() && !appends())?.path.clone();
        let mut supplied = Case { files: [&case.files[..], &named].concat(), ..case.clone() };
        if let Kind::Run(run) = &mut supplied.kind {
            run.absent.clear();
        }
        let program = prepared.program_for(reference, case).as_ref().ok()?;
        let (outcome, _) = prepared.runner(grader).run(&supplied, program).ok()?;
        (outcome.verdict() == Verdict::WrongAnswer).then(|| {
            format!("the reference's answer depends on {path}, which lies in the problem's folder and is not given to the run; list it in `files`, or remove it")
        })
    };
    problem.cases.iter().zip(loaded).map(fault).collect()
}

/// Whether the whole answer to `case` counts, and has a pointer or Java's name for an object that it was not given.
/// Where the reference `prints_address`, any long number is taken for one.
fn holds_address(case: &Case, prints_address: bool) -> bool {
    let start = |data: &Data| data.start_of_text(1 << 14);
    let answer = case.kind.expected().map(start);
    let address = || {
        pattern!(
            r"(?m-u)\b0x(?:7ff|555)[0-9a-f]{8}[0-9a-e]\b|(?:\b[A-Z]\w*|\[[A-Z]|;)@[1-7][0-9a-f]{6,7}(?:[\s,\]]|$)"
        )
    };
    let has_hex = |text: String| pattern!(r"0x|@|[0-9a-fA-F]{12}").is_match(&text);
    let Settings { checker, comparison, .. } = &*case.settings;
    let has_one = |text: String| {
        (text.contains("0x") || text.contains('@')) && address().is_match(&text)
            || prints_address && pattern!(r"[0-9a-f]{6}[0-9]|[0-9][0-9a-f]{6}").is_match(&text)
    };
    answer.is_some_and(has_one)
        && checker.is_none()
        && comparison.extract.is_none()
        && !case.files.iter().map(|file| &file.data).chain([&case.input]).map(start).any(has_hex)
        && !kind_of(case).invocation().is_some_and(has_hex)
}

/// The path of a file of `case` that its arguments name only in other capitals.
fn misspelt_argument(case: &Case) -> Option<&str> {
    let Kind::Run(run) = &case.kind else { return None };
    let paths = || case.files.iter().map(|file| file.path.as_str());
    let unknown =
        || run.args.iter().filter(|arg| arg.contains('.') && paths().all(|path| path != *arg));
    paths().find(|path| {
        unknown().any(|arg| arg.eq_ignore_ascii_case(path))
            && run.args.iter().all(|arg| arg != path)
    })
}

/// The entry point of a `reference` that has given one answer to several cases, and another program in it.
fn program_passed_over(
    problem: &Problem,
    reference: &BuiltSubmission,
    loaded: &[Case],
) -> Option<(String, String)> {
    let answered = problem.cases.iter().zip(loaded).filter(|(_, loaded)| loaded.takes_output());
    let answers: Vec<_> =
        answered.filter_map(|(case, _)| Some(case.kind.expected()?.digest)).collect();
    let is_constant = answers.len() > 1 && answers.iter().all(|own| *own == answers[0]);
    let program = reference.program().filter(|_| is_constant && problem.handin.entry.is_empty())?;
    let is_own = |path: &&String| problem.handin.supplied.iter().all(|file| file.path != **path);
    let entry = program.entry.as_ref().filter(is_own)?;
    let others =
        language::other_programs(program.files(), entry, &problem.settings.languages, false, false);
    Some((entry.clone(), others.iter().find(is_own)?.clone()))
}
