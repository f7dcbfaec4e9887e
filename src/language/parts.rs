//! Answers with several programs, which the problem's commands build or start one by one. A broken one
//! is then to cost only its own cases.

use std::collections::BTreeSet;

use super::dependencies::read_text;
use super::pattern::pattern;
use super::{Layout, Plan, java, make};
use crate::model::{Case, File, Note, NoteKind, Problem, file_name, list};

const MOST_GOALS: usize = 6;

/// Whether `line` compiles for itself, only has Make run the program, or is a search.
pub fn needs_no_build(line: &str) -> bool {
    match line.matches("make").count() {
        0 => pattern!(r"^(?:cd [!-~]+ && )?(?:g?cc|clang|[gc]\+\+|javac) |^!? ?grep ")
            .is_match(line.trim()),
        count => count == 1 && pattern!(r"(?-u)\bmake(?: -[\w-]+)* run\b").is_match(line),
    }
}

/// How a command starts by building one target, folder or class.
struct Start<'a> {
    /// The command from that step on.
    line: &'a str,
    name: &'a str,
    is_target: bool,
}

impl<'a> Start<'a> {
    fn of(case: &'a Case) -> Option<Self> {
        let line = case.kind.command()?.trim();
        let cleaning = pattern!(r"(?-u)^make(?: -s)? clean(?: *[0-9]?>[ &\w/.>]*?)? *(?:&&|;) *");
        let line = &line[cleaning.find(line).map_or(0, |found| found.end())..];
        let step = pattern!(
            r"(?x-u) ^(?:timeout\ \w+\ )?
            (?: make(?:\ (?:-[sBk]+|-j\ ?[0-9]*|-C\ \.|--no-print-directory))*\ (?:clean\ )? | (make(?:\ -s)?\ -C\ |cd\ |javac\ ) )
            (\w[\w-]*)(?:\.java)? (?:\ (?:-[sB]|-j[0-9]*|run|\w+=[\w-]*))*
            (?:\ *[0-9]?>[\ &\w/.>]*?)? (?:\ *\|\ *tee\ [\w.]+)? \ *(?:&&|;|$)"
        );
        let found = step.captures(line)?;
        Some(Self { line, name: found.get(2)?.as_str(), is_target: found.get(1).is_none() })
    }

    /// Whether it makes a target, and then goes on to use that.
    fn makes_goal(&self) -> bool {
        self.is_target
            && (self.line.contains("&& ") || self.line.contains("; "))
            && self.name != "clean"
    }

    /// Whether it builds a program of the student's, and not the whole or the problem's tests.
    fn is_part(&self, case: &Case, problem: &Problem) -> bool {
        let whole =
            pattern!(r"(?i-u)test|check|^(?:all|clean|run|debug|release|build|src|valgrind)$");
        let mut given = problem.handin.supplied.iter().chain(&case.files);
        !whole.is_match(self.name)
            && given.all(|file| file.stem() != self.name)
            && (!self.line.starts_with("cd ")
                || needs_no_build(self.line)
                || self.line.contains("make"))
    }
}

/// Leaves out the searches, and a plain `make`, which fails by itself if the default goal does.
fn cases_with_programs(problem: &Problem) -> impl Iterator<Item = &Case> {
    let needs_none = |line: &str| {
        line.trim_start_matches(['!', ' ']).starts_with("grep ")
            || pattern!(r"^make(?: -[sB]+| all)*$").is_match(line.trim())
    };
    problem.cases.iter().filter(move |case| !case.kind.command().is_some_and(needs_none))
}

/// Whether all those cases start by building one of several targets, folders or classes of the student's.
pub fn has_parts(problem: &Problem) -> bool {
    let part = |case| Some(Start::of(case).filter(|start| start.is_part(case, problem))?.name);
    let parts: Option<BTreeSet<_>> = cases_with_programs(problem).map(part).collect();
    parts.is_some_and(|parts| parts.len() > 1)
}

/// Each set of targets that gives all cases what they need, so that the rest of the default goal may be broken.
pub(super) fn goals(problem: &Problem) -> Vec<BTreeSet<String>> {
    // Such a case builds for itself, or only looks for a file that was handed in.
    let needs_no_goal = pattern!(
        r"^!? ?make(?: |$)|^test -[efs] (?:[Mm]akefile|README|[!-~]+\.(?:c|cpp|h|md|txt))$"
    );
    let (mut starts, mut ready, mut starts_entry) = (Vec::new(), BTreeSet::new(), false);
    for case in cases_with_programs(problem) {
        let line = case.kind.command().filter(|line| !line.contains("{run}"));
        let started = line
            .and_then(|line| pattern!(r"(?-u)^\./([\w-]+)(?: [ <\w.-]*)?$").captures(line.trim()));
        match (line, started, Start::of(case).filter(Start::makes_goal)) {
            (None, ..) => starts_entry = true,
            (_, Some(found), _) => drop(ready.insert(found[1].to_owned())),
            (.., Some(start)) => starts.push((start, case)),
            (Some(line), ..) if needs_no_goal.is_match(line.trim()) => {}
            _ => return Vec::new(),
        }
    }
    let names = |starts: &[(Start, _)]| {
        BTreeSet::from_iter(starts.iter().map(|(own, _)| own.name.to_owned()))
    };
    let made = names(&starts);
    match &problem.handin.entry[..] {
        _ if made.is_empty() => return Vec::new(),
        // A command that makes its own goal needs no other, and one that finds no program fails by itself.
        _ if !starts_entry => {
            let without = |name| ready.iter().filter(|own| *own != name).cloned().collect();
            let fewer = std::iter::once(ready.clone()).chain(ready.iter().map(without));
            let singles = made.into_iter().map(|name| BTreeSet::from([name]));
            return fewer.chain(singles).filter(|goals| !goals.is_empty()).collect();
        }
        [entry] => return vec![ready.into_iter().chain([entry.clone()]).collect()],
        _ => {}
    }
    // The other cases must get the program that they mean, and not the one that is left.
    starts.retain(|(_, case)| !case.group.is_some_and(|index| problem.groups[index].extra_credit));
    let is_only_program = problem.handin.entry.is_empty()
        && ready.is_empty()
        && starts.iter().all(|(own, _)| own.line.contains(&format!("./{}", own.name)));
    Vec::from_iter(Some(names(&starts)).filter(|names| is_only_program && names.len() == 1))
}

/// `plan` with only the targets that the cases need, in each way that there is.
pub fn with_named_goals(plan: &Plan, layout: &Layout) -> Vec<(Plan, Note)> {
    let with = |goals: &BTreeSet<String>| {
        let mut plan = plan.clone();
        plan.build.extend(goals.iter().cloned());
        let text =
            format!("The default goal does not build, so only this was made: {}.", list(goals, 5));
        (plan, Note::new(NoteKind::UnusedLeftOut, text))
    };
    layout
        .goals
        .iter()
        .filter(|_| plan.language.name == make::NAME)
        .take(MOST_GOALS)
        .map(with)
        .collect()
}

/// `plan` without the Java programs that have `errors`, where commands can do with the others.
pub fn without_broken_classes(plan: &Plan, errors: &str, layout: &Layout) -> Option<(Plan, Note)> {
    let places =
        layout.starts_several_classes().then(|| pattern!(r"(?m)^(.*\.java):[0-9]+: error"))?;
    let broken =
        BTreeSet::from_iter(places.captures_iter(errors).map(|found| found.extract::<1>().1[0]));
    let mut plan = plan.clone();
    plan.build.retain(|word| !broken.contains(word.as_str()));
    let is_program = |path: &str| layout.started.contains(file_name(path));
    let stands_in = |file: &File| {
        let text = read_text(file);
        !broken.contains(&*file.path)
            && java::type_names(&text)
                .any(|name| broken.iter().any(|path| file_name(path) == format!("{name}.java")))
    };
    let is_apart = !errors.contains("duplicate class")
        && !plan.files.iter().filter(|file| java::is_source(file)).any(stands_in)
        && broken.iter().all(|path| is_program(path));
    let text = format!(
        "This does not compile, so the other programs were built without it: {}.",
        list(&broken, 5)
    );
    (is_apart && !broken.is_empty() && plan.build.iter().any(|word| is_program(word)))
        .then(|| (plan, Note::new(NoteKind::UnusedLeftOut, text)))
}
