//! The hash of everything in a problem that affects its verdicts.
//!
//! `results.json` stores it, and `--student` and `judge merge` compare it with a later one. So an
//! unchanged problem must keep its digest in every release. Each value is therefore spelled out
//! here, in the order and form that format 1 fixed, and no model type is hashed whole.
//!
//! To add a key, list it in [`later_keys`] where the problem uses it. To add a kind of case, give
//! it the next variant of [`StoredKind`]. Never reorder or remove anything.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use serde::Serialize;

use crate::language;
use crate::model::{
    Call, Case, Checker, Comparison, Digest, ExitCode, File, Folding, Group, Handin, Kind,
    Language, Limits, Mode, Problem, Protocol, ScoredCase, Scores, Scoring, Settings, Suite, Tool,
};

/// `loaded` are the cases of the prepared `problem` as they were before the reference completed them.
pub fn problem_digest(problem: &Problem, loaded: &[Case]) -> Digest {
    digest_with(problem, loaded, &language::builtin())
}

/// `builtin` are the languages that every problem starts from.
fn digest_with(problem: &Problem, loaded: &[Case], builtin: &[Language]) -> Digest {
    // Many cases share their settings, which are hashed once.
    let mut known = HashMap::new();
    let settings_of = |ScoredCase { case, .. }: ScoredCase| {
        let hash = || Digest::of(&settings(&case.settings, builtin));
        *known.entry(Arc::as_ptr(&case.settings)).or_insert_with(hash)
    };
    let format_1 = Digest::of(&(
        Vec::from_iter(problem.cases.iter().zip(loaded).flat_map(|(own, loaded)| {
            own.scored().map(move |scored| case(scored, expected(own, loaded)))
        })),
        Vec::from_iter(problem.scored_cases().map(settings_of)),
        Vec::from_iter(problem.groups.iter().map(group)),
        handin(&problem.handin),
        problem.stop_after_timeouts,
    ));
    let later = later_keys(problem, loaded);
    if later.is_empty() { format_1 } else { Digest::of(&(format_1, later)) }
}

/// The name and the hashed value of each key that came after format 1, where the problem uses it.
fn later_keys(problem: &Problem, loaded: &[Case]) -> Vec<(&'static str, Digest)> {
    let mut keys = Vec::new();
    keys.extend(problem.handin.strict.then(|| ("forgive", Digest::of(&false))));
    for (case, loaded) in problem.cases.iter().zip(loaded) {
        let name = &case.name;
        keys.extend(case.kind.prints().map(|text| ("prints", Digest::of(&(name, text)))));
        let next = case.settings.checker.as_ref().and_then(Checker::next_checker);
        keys.extend(next.map(|next| ("checker", Digest::of(&(name, checker(&next))))));
        // These two count only where they are written, since format 1's problems now derive them.
        let may_raise = loaded.settings.may_raise.as_ref();
        keys.extend(may_raise.map(|kind| ("may_raise", Digest::of(&(name, kind)))));
        if let Kind::Call(Call { defines, .. }) = &loaded.kind
            && !defines.is_empty()
        {
            keys.push(("defines", Digest::of(&(name, defines))));
        }
    }
    keys
}

/// The hash of a case's expected output. Format 1 wrote a value from the reference in ASCII.
fn expected(case: &Case, loaded: &Case) -> Option<Digest> {
    // This value follows from the other cases, which are hashed too.
    let is_derived = matches!(&case.kind, Kind::Call(call) if call.context.must_return_none);
    let expected = case.kind.expected().filter(|_| !is_derived)?;
    if !(matches!(case.kind, Kind::Call(_)) && loaded.takes_output()) {
        return Some(expected.digest);
    }
    let literal = String::from_utf8_lossy(&expected.bytes().ok()?).into_owned();
    Some(Digest::of_bytes(language::python::ascii_literal(&literal).as_bytes()))
}

#[derive(Serialize)]
enum StoredKind<'a> {
    Run,
    Call { setup: &'a str, code: &'a str, raises: Option<&'a str> },
    Command { line: &'a str, report: Option<&'a str> },
    Test { line: &'a str, report: &'a str, suite: &'a str, test: &'a str },
}

fn case(scored: ScoredCase<'_>, expected: Option<Digest>) -> impl Serialize {
    let case = scored.case;
    let mut args: &[String] = &[];
    let kind = match (&case.kind, scored.test) {
        (Kind::Run(run), _) => {
            args = &run.args;
            StoredKind::Run
        }
        (Kind::Call(call), _) => {
            StoredKind::Call { setup: &call.setup, code: &call.code, raises: call.raises() }
        }
        (Kind::Command(command), _) => StoredKind::Command { line: &command.line, report: None },
        (Kind::Suite(suite), None) => {
            StoredKind::Command { line: &suite.line, report: Some(&suite.report) }
        }
        (Kind::Suite(Suite { line, report, .. }), Some(test)) => {
            StoredKind::Test { line, report, suite: &case.name, test: &test.name }
        }
    };
    (
        (
            scored.full_name(),
            scored.group(),
            scored.is_hidden(),
            scored.points(),
            scored.feedback(),
        ),
        (&case.input, case.seed.map(|seed| (seed.seed, seed.size))),
        (expected, args, files(&case.files), case.kind.expected_files()),
        (exit_code(case.settings.exit_code), kind, &case.validator_args),
    )
}

fn exit_code(code: ExitCode) -> impl Serialize {
    #[derive(Serialize)]
    enum Stored {
        Is(i32),
        Any,
    }
    match code {
        ExitCode::Is(code) => Stored::Is(code),
        ExitCode::Any => Stored::Any,
    }
}

fn files(files: &[File]) -> Vec<(&str, Digest, bool)> {
    files.iter().map(|file| (file.path.as_str(), file.data.digest, file.executable)).collect()
}

fn settings<'a>(settings: &'a Settings, builtin: &[Language]) -> impl Serialize + use<'a> {
    // Every field is named, so that whoever adds one has to decide about it here. How a program
    // must end is hashed with each case.
    let Settings {
        comparison: how,
        checker: judge,
        exit_code: _,
        may_raise: _,
        limits,
        auto_time,
        languages,
        wrapper,
        env,
    } = settings;
    let Limits { time, memory, output, disk, processes } = limits;
    // A built-in language added after format 1 is hashed only if the problem changes it.
    let counts = |own: &&Language| language::is_in_format_1(&own.name) || !builtin.contains(own);
    (
        comparison(how),
        judge.as_ref().map(checker),
        (time, memory, output, disk, processes),
        auto_time,
        Vec::from_iter(languages.iter().filter(counts).map(language)),
        wrapper,
        env,
    )
}

fn comparison(comparison: &Comparison) -> impl Serialize {
    let Comparison { mode, tolerance, folding, extract, icpc } = comparison;
    let mode: u32 = match mode {
        Mode::Lines => 0,
        Mode::Tokens => 1,
        Mode::Exact => 2,
        Mode::Contains => 3,
        Mode::Regex => 4,
    };
    let folding: u32 = match folding {
        Folding::None => 0,
        Folding::Ascii => 1,
        Folding::Unicode => 2,
    };
    (mode, tolerance.map(|bounds| (bounds.absolute, bounds.relative)), folding, extract, icpc)
}

fn checker(checker: &Checker) -> impl Serialize {
    #[derive(Serialize)]
    enum StoredTool<'a> {
        Builtin(&'a str),
        Source(&'a str, Vec<(&'a str, Digest, bool)>, Option<&'a str>),
    }
    #[derive(Serialize)]
    enum StoredScores {
        Ignored,
        Count,
        CountOr(f64),
    }
    let Checker { tool, protocol, args, interactive, scores, next: _ } = checker;
    let tool = match tool {
        Tool::Builtin(name) => StoredTool::Builtin(name),
        Tool::Source { name, files: own, entry } => {
            StoredTool::Source(name, files(own), entry.as_deref())
        }
    };
    let protocol: u32 = match protocol {
        Protocol::Icpc => 0,
        Protocol::Testlib => 1,
    };
    let scores = match *scores {
        Scores::Ignored => StoredScores::Ignored,
        Scores::Count => StoredScores::Count,
        Scores::CountOr(points) => StoredScores::CountOr(points),
    };
    (tool, protocol, args, interactive, scores)
}

/// Returns only the keys of format 1. The judge's other facts about a language are not part of a
/// problem.
fn language(own: &Language) -> impl Serialize {
    (
        (&own.name, &own.extensions, &own.companions, &own.markers, &own.shebang, &own.main),
        (&own.build, &own.run, &own.flags, &own.needs, &own.env),
        (&own.out_of_memory, &own.lacking, &own.sample, own.time_factor, own.memory_factor),
    )
}

fn group(group: &Group) -> impl Serialize {
    let Group { name, parent, points, scoring, extra_credit, requires } = group;
    let scoring: u32 = match scoring {
        Scoring::Sum => 0,
        Scoring::All => 1,
        Scoring::Min => 2,
    };
    (name, parent, points, scoring, extra_credit, requires)
}

fn handin(handin: &Handin) -> impl Serialize {
    let Handin { supplied, supplied_for, required, entry, largest, strict: _ } = handin;
    let supplied_for: BTreeMap<_, _> =
        supplied_for.iter().map(|(language, own)| (language, files(own))).collect();
    (files(supplied), supplied_for, required, entry, largest)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Data;

    fn digest(languages: &[Language], builtin: &[Language]) -> Digest {
        let settings = Settings { languages: Arc::new(languages.to_vec()), ..Settings::default() };
        let cases = vec![Case::new("one", Data::new("1\n"), &Arc::new(settings))];
        digest_with(&Problem { cases: cases.clone(), ..Problem::default() }, &cases, builtin)
    }

    #[test]
    fn a_new_built_in_language_counts_only_where_a_problem_changes_it() {
        let today = language::builtin();
        let mut later = today.to_vec();
        later.insert(2, Language { name: "ada".into(), ..Language::default() });
        let before = digest(&today, &today);
        assert_eq!(digest(&later, &later), before);

        let mut changed = later.clone();
        changed[2].flags.push("-O2".into());
        assert_ne!(digest(&changed, &later), before);
    }
}
