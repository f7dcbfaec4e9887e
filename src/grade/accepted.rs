//! The positive control of a package: where its accepted solutions fail, the package is at fault.

use std::collections::{BTreeMap, HashSet};

use super::grader::Grader;
use super::prepared::Prepared;
use super::schedule::grade;
use crate::language::lacks_module;
use crate::model::{Cause, Class, Remark, Submission, Verdict, list};

const AT_FAULT: &str = "the package's accepted solutions fail another case";

/// Runs accepted solutions until each case has been passed by one of them.
///
/// A case that one gets wrong, or lacks the memory for, and that none passes leaves everybody
/// ungraded. One that is only too slow here, or lacks a module, gives a warning.
pub fn try_accepted(grader: &Grader, prepared: &mut Prepared) {
    let problem = &prepared.problem;
    let must_pass = |example: &&Submission| {
        let mut rules = problem.expect.get(&example.name).into_iter().flat_map(|own| own.rules());
        rules.any(|rule| rule.cases.is_none() && rule.permitted == [Class::Ac])
    };
    let examples = problem.package.iter().flat_map(|package| &package.examples);
    let examples: Vec<_> = examples.filter(must_pass).collect();
    let names = prepared.result.cases.iter().map(|case| case.name.to_string());
    let mut open: HashSet<_> = names.filter(|name| !prepared.faults.contains_key(name)).collect();
    let (mut wrong, mut limited) = (BTreeMap::new(), BTreeMap::new());
    for &example in &examples {
        if open.is_empty() {
            break;
        }
        for case in grade(grader, &[(&*prepared, example)]).into_iter().flat_map(|row| row.cases) {
            let (name, reason) = (case.name.to_string(), case.reason.unwrap_or_default());
            let cannot_run = grader.excerpts().text(case.stderr).is_some_and(lacks_module);
            match case.verdict {
                Verdict::Accepted => drop(open.remove(&name)),
                _ if cannot_run => {}
                Verdict::MemoryLimit => {
                    wrong.entry(name).or_insert(format!(
                        "no accepted solution of the package stays within the memory limit; \
                        raise `memory` in problem.yaml\n    {}: {reason}",
                        example.name
                    ));
                }
                Verdict::WrongAnswer | Verdict::RuntimeError | Verdict::OutputLimit => {
                    // Students read only the first line.
                    wrong.entry(name).or_insert(format!(
                        "no accepted solution of the package passes; correct the case or the \
                        validator's settings, or remove the solution\n    {}: {reason}",
                        example.name
                    ));
                }
                Verdict::TimeLimit => drop(limited.insert(name, ())),
                _ => {}
            }
        }
    }
    let has_examples = !examples.is_empty();
    wrong.retain(|name, _| open.remove(name));
    limited.retain(|name, ()| open.remove(name));
    let mut warn = |text| prepared.result.remarks.warnings.push(Remark::new(Cause::Setup, text));
    if !limited.is_empty() {
        warn(format!(
            "no accepted solution of the package stays within the limits here on {}; \
            a right program may lose points too, so raise the limit or use a faster machine",
            list(limited.keys(), 5)
        ));
    } else if has_examples && wrong.is_empty() && !open.is_empty() {
        warn(
            "no accepted solution of the package runs here, so its answers are unchecked; \
            `judge check` says why"
                .to_owned(),
        );
    }
    if wrong.is_empty() {
        return;
    }
    prepared.add_faults(wrong.into_iter().collect());
    // The cause, such as a tolerance that is not read, may also fail right programs on other cases.
    for case in &prepared.result.cases {
        prepared.faults.entry(case.name.to_string()).or_insert_with(|| AT_FAULT.to_owned());
    }
    if let Some(Remark { cause: Cause::FaultyCases { cases }, .. }) =
        prepared.result.remarks.errors.last_mut()
    {
        let spared = prepared.faults.iter().filter(|(_, why)| *why == AT_FAULT);
        cases.extend(spared.map(|(name, _)| name.clone()));
    }
}
