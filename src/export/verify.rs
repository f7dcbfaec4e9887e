//! Checks that an exported copy, once loaded again, matches the problem that it was made from.

use std::collections::{BTreeMap, BTreeSet};

use super::error::{ExportError, refuse};
use super::freeze::scoring_plan;
use crate::model::{Case, Checker, Digest, File, Handin, Problem, Settings, Tool};
use crate::problem::kind_keys;

/// The parts of a problem or a case that affect a grade, each with its name in a message.
type Aspects = Vec<(&'static str, Digest)>;

/// A later file replaces an earlier one, and otherwise their order does not matter.
fn by_path(files: &[File]) -> BTreeMap<&str, &File> {
    files.iter().map(|file| (file.path.as_str(), file)).collect()
}

fn of_problem(problem: &Problem) -> Aspects {
    let Handin { supplied, supplied_for, required, entry, largest, strict } = &problem.handin;
    let own = &problem.own_limits;
    vec![
        (
            "its list of cases",
            Digest::of(&Vec::from_iter(
                problem.scored_cases().map(|case| (case.name(), case.is_hidden(), case.feedback())),
            )),
        ),
        ("its supplied files", Digest::of(&by_path(supplied))),
        ("files that are supplied to one language only", Digest::of(supplied_for)),
        ("what must be handed in", Digest::of(&(required, entry, largest, strict))),
        ("its exposed paths", Digest::of(&BTreeSet::from_iter(&problem.expose))),
        ("its languages", Digest::of(&problem.settings.languages)),
        ("when it stops after timeouts", Digest::of(&problem.stop_after_timeouts)),
        (
            "its limits on builds and checkers",
            Digest::of(&[own.build, own.tools].map(|limits| (limits.time, limits.memory))),
        ),
    ]
}

/// Every field is named, so that a new one cannot be forgotten here.
fn of_case(case: &Case) -> Aspects {
    let Case {
        name: _,
        points: _,
        seed: _,
        validator_args: _,
        group: _,
        hidden,
        feedback,
        input,
        files,
        kind,
        settings,
    } = case;
    let Settings {
        comparison,
        checker,
        exit_code,
        may_raise,
        limits,
        auto_time,
        languages,
        wrapper,
        env,
    } = &**settings;
    let checker =
        checker.as_ref().map(|Checker { tool, protocol, args, interactive, scores, next }| {
            let digest = |tool: &Tool| match tool {
                Tool::Builtin(name) => Digest::of(name),
                Tool::Source { files, entry, .. } => {
                    Digest::of(&(by_path(files), entry.as_ref().filter(|_| files.len() > 1)))
                }
            };
            (digest(tool), protocol, args, interactive, scores, next.as_ref().map(digest))
        });
    let expected_files = BTreeMap::from_iter(kind.expected_files().iter().cloned());
    vec![
        ("what students see", Digest::of(&(hidden, feedback))),
        ("the input", Digest::of(&(input, by_path(files)))),
        ("the expected output", Digest::of(&(kind.expected(), kind.prints(), expected_files))),
        ("how the program must end", Digest::of(&(exit_code, may_raise))),
        ("the arguments, call or command", Digest::of(&kind_keys(kind).to_string())),
        ("the way of comparing", Digest::of(comparison)),
        ("the checker", Digest::of(&checker)),
        ("the limits", Digest::of(&(limits, auto_time))),
        ("the languages", Digest::of(languages)),
        ("the wrapper or variables", Digest::of(&(wrapper, env))),
    ]
}

fn difference(wanted: Aspects, found: Aspects) -> Option<&'static str> {
    wanted.into_iter().zip(found).find(|(a, b)| a != b).map(|((name, _), _)| name)
}

/// Refuses a copy that differs from `wanted`. With `scoring`, its groups and points must match too.
pub fn verify(wanted: &Problem, copy: &Problem, scoring: bool) -> Result<(), ExportError> {
    let lost = |what: &str| {
        refuse(wanted, format!("a copy cannot express {what}; use the original as it is"))
    };
    if let Some(what) = difference(of_problem(wanted), of_problem(copy)) {
        return lost(what);
    }
    if scoring && wanted.groups != copy.groups {
        return lost("its groups");
    }
    let worths = [scoring_plan(wanted), scoring_plan(copy)];
    for (case, copied) in wanted.cases.iter().zip(&copy.cases) {
        if let Some(what) = difference(of_case(case), of_case(copied)) {
            return lost(&format!("{what} of case `{}`", case.name));
        }
    }
    for (index, (scored, copied)) in wanted.scored_cases().zip(copy.scored_cases()).enumerate() {
        let gap = (worths[0].worth(index) - worths[1].worth(index)).abs();
        if scoring && (gap > 1e-6 || scored.group() != copied.group()) {
            return lost(&format!("the points of case `{}`", scored.name()));
        }
    }
    Ok(())
}
