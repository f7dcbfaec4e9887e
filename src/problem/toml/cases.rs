//! Making cases from `[[case]]` tables and from files, which may describe the same one.

use std::collections::HashMap;
use std::path::Path;

use rayon::prelude::*;

use super::document::Document;
use super::groups::Groups;
use super::raw::{self, At, Files};
use super::settings::Inherited;
use crate::model::{Action, Case, Data, Group, Mode, Seed};
use crate::problem::case_files::{self, Pair};
use crate::problem::{MOST_CASES, ValidateCase};

/// What is known of a case before its files are read.
struct Draft<'a> {
    name: String,
    pair: Pair,
    raw: Option<&'a At<raw::Case>>,
}

pub fn load(
    document: &Document,
    problem: &raw::Problem,
    top: &Inherited,
    validate_expected: ValidateCase,
) -> (Vec<Group>, Vec<Case>) {
    let drafts = drafts(document, &problem.case);
    document.claimed.borrow_mut().extend(
        drafts
            .iter()
            .flat_map(|draft| [&draft.pair.input, &draft.pair.expected])
            .flatten()
            .cloned(),
    );
    let folder = |draft: &'_ Draft| {
        draft
            .name
            .rsplit_once('/')
            .filter(|_| draft.pair.input.is_some() || draft.pair.expected.is_some())
            .map(|(folder, _)| folder.to_owned())
    };
    let mut folders: Vec<_> = drafts.iter().filter_map(folder).collect();
    folders.dedup();
    let mut groups = Groups::new(
        document,
        &problem.group,
        top,
        &folders.iter().map(String::as_str).collect::<Vec<_>>(),
    );

    let mut settled = Vec::new();
    for draft in &drafts {
        let group = groups.place(
            &draft.name,
            draft.raw.is_some_and(|raw| raw.count.is_some()),
            draft.raw.and_then(|raw| raw.group.as_ref()),
            folder(draft).as_deref(),
        );
        let above = groups.inherited(group);
        settled.push((
            group,
            draft
                .raw
                .map_or_else(|| above.clone(), |raw| document.inherit(above, &raw.layer(), None)),
        ));
    }
    let spill_dir = document.spill_dir;
    let paths: Vec<_> = drafts
        .iter()
        .zip(&settled)
        .flat_map(|(draft, (_, here))| {
            [&draft.pair.input, &draft.pair.expected].map(|path| (path, here.binary))
        })
        .collect();
    let contents: Vec<_> = paths
        .into_par_iter()
        .map(|(path, binary)| path.as_ref().map(|path| spill_dir.read_case(path, binary)))
        .collect();
    let mut contents = contents.into_iter().map(|read| {
        read.map(|read| {
            read.unwrap_or_else(|error| {
                document
                    .mistakes
                    .borrow_mut()
                    .unreadable(document.dir(), format!("cannot read {error}"));
                Data::default()
            })
        })
    });

    let mut cases = Vec::new();
    for (draft, (group, here)) in drafts.iter().zip(settled) {
        let (input, expected) = (contents.next().flatten(), contents.next().flatten());
        let mut case = Case {
            group,
            expected,
            hidden: here.hidden,
            feedback: here.feedback.clone(),
            exit_code: here.exit_code,
            ..Case::new(&draft.name, input.unwrap_or_default(), &here.settings)
        };
        if let Some(raw) = draft.raw {
            fill(document, &mut case, raw, &here);
        }
        let tests = draft.raw.and_then(|raw| listed_tests(document, &case, raw));
        validate(
            document,
            draft,
            tests.iter().flatten().next().unwrap_or(&case),
            problem,
            validate_expected,
        );
        match draft
            .raw
            .and_then(|raw| raw.count.as_ref())
            .and_then(|count| document.within(count, 1..=MOST_CASES as i64))
        {
            Some(count) => cases.extend((0..count as u64).map(|n| Case {
                name: format!("{}-{}", case.name, n + 1),
                seed: case.seed.map(|first| Seed { seed: first.seed + n, ..first }),
                ..case.clone()
            })),
            None => cases.extend(tests.unwrap_or_else(|| vec![case])),
        }
        if cases.len() > MOST_CASES {
            document.mistakes.borrow_mut().in_file(
                &document.path,
                format!("it has more than {MOST_CASES} cases; split the problem"),
            );
            break;
        }
    }
    let mut names = std::collections::HashSet::new();
    if let Some(twin) = cases.iter().find(|case| !names.insert(&case.name)) {
        document.mistakes.borrow_mut().in_file(
            &document.path,
            format!("`count` makes a second case called `{}`; rename one", twin.name),
        );
    }
    (groups.finish(&mut cases), cases)
}

/// Cases in files come first, then the tables that are cases of their own.
fn drafts<'a>(document: &Document, tables: &'a [At<raw::Case>]) -> Vec<Draft<'a>> {
    let mut claimed = document.claimed.borrow().clone();
    claimed.extend(
        tables.iter().flat_map(|table| table.linked()).map(|name| document.dir().join(name)),
    );
    let pairs = case_files::find(document.dir(), &claimed, &mut document.mistakes.borrow_mut());
    let mut drafts: Vec<_> =
        pairs.into_iter().map(|(name, pair)| Draft { name, pair, raw: None }).collect();
    let mut by_name: HashMap<_, _> =
        drafts.iter().enumerate().map(|(index, draft)| (draft.name.clone(), index)).collect();
    for (number, raw) in tables.iter().enumerate() {
        let name = raw.name.as_deref().cloned().unwrap_or_else(|| format!("case-{}", number + 1));
        let span = raw.name.as_ref().map_or(raw.span(), At::span);
        let index = *by_name.entry(name.clone()).or_insert(drafts.len());
        match drafts.get_mut(index) {
            _ if name.trim().is_empty() || name.contains(char::is_control) => {
                by_name.remove(&name);
                document.mistake(span, "a case's name is one line of text, and not empty");
            }
            None => drafts.push(Draft { name, pair: Pair::default(), raw: Some(raw) }),
            Some(Draft { raw: Some(_), .. }) => document.mistake(
                span,
                &format!("there is already a case `{name}`; give each its own name"),
            ),
            Some(draft) => draft.raw = Some(raw),
        }
    }
    drafts
}

fn fill(document: &Document, case: &mut Case, raw: &raw::Case, here: &Inherited) {
    let text = |at: &At<raw::Text>| document.text(at, at, here.binary).unwrap_or_default();
    case.points = raw.points.as_ref().and_then(|points| document.points(points));
    case.hidden = raw.hidden.as_deref().copied().unwrap_or(case.hidden);
    case.feedback = raw.feedback.as_deref().cloned().or(case.feedback.take());
    case.input = raw.input.as_ref().map_or(case.input.clone(), text);
    case.expected = raw.expected.as_ref().map(text).or(case.expected.take());
    case.args = raw.args.as_ref().and_then(|args| document.words(args)).unwrap_or_default();
    case.files =
        raw.files.as_ref().map(|files| document.files(files, here.binary)).unwrap_or_default();
    if let Some(at) = &raw.expected_files {
        case.expected_files = match &**at {
            Files::Names(names) => names
                .items()
                .iter()
                .filter_map(|name| Some((document.inner_name(at, name)?, None)))
                .collect(),
            Files::Contents(_) => document
                .files(at, here.binary)
                .into_iter()
                .map(|file| (file.path, Some(file.data)))
                .collect(),
        };
    }
    if raw.seed.is_some() || raw.size.is_some() || raw.count.is_some() {
        let seed =
            raw.seed.as_ref().and_then(|seed| document.within(seed, 0..=i64::MAX)).unwrap_or(1);
        let size = raw.size.as_ref().and_then(|size| document.within(size, 1..=100)).unwrap_or(100);
        case.seed = Some(Seed { seed: seed as u64, size: size as u32 });
    }
    if let Some(code) = &raw.call {
        case.action = Action::Call {
            setup: here.setup.clone(),
            code: code.to_string(),
            raises: raw.raises.as_deref().cloned(),
        };
    } else if let Some(line) = &raw.command {
        if line.trim().is_empty() || line.contains('\0') {
            document.mistake(line.span(), "this must be a shell command");
        }
        case.action = Action::Command {
            line: line.to_string(),
            junit: raw.junit.as_ref().and_then(|at| document.inner_name(at, at)),
        };
    }
}

/// A case for each of a suite's `tests`, where it lists them itself.
fn listed_tests(document: &Document, suite: &Case, raw: &raw::Case) -> Option<Vec<Case>> {
    let tests = raw.tests.as_ref()?;
    let (Action::Command { junit: Some(_), .. }, None) = (&suite.action, &raw.count) else {
        return document
            .refuse(tests, "`tests` goes with `command` and `junit`, and not with `count`");
    };
    if tests.is_empty()
        || tests.iter().collect::<std::collections::HashSet<_>>().len() < tests.len()
    {
        return document.refuse(tests, "this must list at least one test, and each only once");
    }
    Some(suite.tests(tests).collect())
}

/// Reports keys that contradict each other, and cases that could not be graded.
fn validate(
    document: &Document,
    draft: &Draft,
    case: &Case,
    problem: &raw::Problem,
    validate_expected: ValidateCase,
) {
    let name = &case.name;
    let complain = |message: String| match (
        draft.raw,
        draft.pair.input.as_ref().or(draft.pair.expected.as_ref()),
    ) {
        (Some(raw), _) => {
            document.mistake(raw.name.as_ref().map_or(raw.span(), At::span), &message)
        }
        (None, file) => {
            document.mistakes.borrow_mut().in_file(file.unwrap_or(&document.path), message)
        }
    };
    let shown = |path: &Path| path.display().to_string();
    match (draft.raw, &draft.pair) {
        (None, Pair { input: None, .. }) => {
            complain(format!("there is no {name}.in for it; add one, even if it is empty"))
        }
        (Some(raw), pair) => {
            let clashes = [
                (
                    pair.input
                        .as_deref()
                        .filter(|_| raw.input.is_some() || case.seed.is_some())
                        .map(shown),
                    "already gives its input",
                ),
                (
                    pair.expected.as_deref().filter(|_| raw.expected.is_some()).map(shown),
                    "already gives its expected output",
                ),
            ];
            for (file, what) in clashes {
                file.into_iter().for_each(|file| {
                    complain(format!(
                        "case `{name}`: {file} {what}; remove one, or rename the case"
                    ))
                });
            }
            let prints = raw
                .call
                .as_ref()
                .and_then(|code| code.trim().lines().last())
                .is_some_and(|line| line.starts_with("print("));
            let rules = [
                (
                    prints && raw.raises.is_none(),
                    "ends its `call` with `print`, whose value is always None; end it with the value itself",
                ),
                (
                    raw.call.is_some() && raw.command.is_some(),
                    "has both `call` and `command`; keep one",
                ),
                (raw.raises.is_some() && raw.call.is_none(), "has `raises` but no `call`; add one"),
                (
                    raw.raises.is_some() && case.expected.is_some(),
                    "has both `raises` and `expected`; keep one",
                ),
                (
                    raw.junit.is_some() && raw.command.is_none(),
                    "has `junit` but no `command` to write it; add one",
                ),
                (
                    raw.junit.is_some()
                        && (case.expected.is_some() || !case.expected_files.is_empty()),
                    "is judged by its JUnit file; remove `expected` and `expected_files`",
                ),
                (
                    raw.args.is_some() && case.action != Action::Run,
                    "has `args`, which a `call` or a `command` does not take; write them into it",
                ),
                (
                    case.seed.is_some() && raw.input.is_some(),
                    "has both `input` and a seed; keep one",
                ),
                (
                    case.seed.is_some() && case.expected.is_some() && raw.count.is_some(),
                    "makes many inputs, which one `expected` cannot fit; remove it",
                ),
                (
                    case.seed.is_some() && problem.generator.is_none(),
                    "is made from a seed, so the problem needs a `generator`",
                ),
            ];
            rules
                .into_iter()
                .filter(|&(broken, _)| broken)
                .for_each(|(_, rule)| complain(format!("case `{name}` {rule}")));
        }
        _ => {}
    }
    if let Err(error) = validate_expected(case) {
        complain(format!("case `{name}`: {error}"));
    }
    let settings = &case.settings;
    if case.needs_reference() && problem.reference.is_none() {
        complain(match case.action {
            Action::Command { junit: Some(_), .. } => format!(
                "case `{name}` takes its list of tests from the reference; name a `reference` in problem.toml"
            ),
            _ => format!(
                "case `{name}` has no expected output; give it one (`expected`, or {name}.out), or name a `reference` in problem.toml"
            ),
        });
    } else if case.takes_output()
        && case.action == Action::Run
        && settings.checker.is_none()
        && settings.comparison.mode == Mode::Regex
        && problem.reference.is_some()
    {
        complain(format!(
            "case `{name}` is compared by `regex`, and the reference's output is not a pattern; give it `expected`"
        ));
    }
    if settings.comparison.tolerance.is_some()
        && matches!(settings.comparison.mode, Mode::Contains | Mode::Regex)
        && settings.checker.is_none()
        && case.action == Action::Run
    {
        complain(format!(
            "case `{name}` has a `tolerance`, which `contains` and `regex` cannot honour; use `extract` to pick out the number"
        ));
    }
}

impl raw::Case {
    /// The paths that it names.
    fn linked(&self) -> Vec<String> {
        let link = |text: &raw::Text| {
            if let raw::Text::Linked(link) = text { Some(link.file.clone()) } else { None }
        };
        let mut paths: Vec<_> = [&self.input, &self.expected]
            .into_iter()
            .flatten()
            .filter_map(|text| link(text))
            .collect();
        for files in [&self.files, &self.expected_files].into_iter().flatten() {
            match &**files {
                Files::Names(names) => paths.extend(names.items()),
                Files::Contents(contents) => paths.extend(contents.values().filter_map(link)),
            }
        }
        paths
    }
}
