//! Makes cases from `[[case]]` tables and from files. A table and files may describe the same case.

use std::collections::HashMap;
use std::path::Path;

use rayon::prelude::*;

use super::document::Document;
use super::groups::Groups;
use super::kinds::read_kind;
use super::raw::{self, At, Files};
use super::settings::Inherited;
use super::suites;
use crate::model::{Case, Data, ExitCode, Group, Kind, Mode, Run, Seed};
use crate::problem::MOST_CASES;
use crate::problem::case_files::{self, Declared, Pair};

/// Says what is wrong with a case's expected output, such as a pattern that does not parse.
pub type ValidateCase = fn(&Case) -> Result<(), String>;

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
    let mut drafts = drafts(document, problem);
    let is_suite =
        |draft: &&Draft| draft.raw.is_some_and(|raw| raw.junit.is_some() && raw.count.is_none());
    let suites: Vec<_> = drafts.iter().filter(is_suite).map(|draft| draft.name.clone()).collect();
    let is_for_test = |draft: &mut Draft| {
        let has_files = draft.pair.input.is_some() || draft.pair.expected.is_some();
        !has_files && draft.raw.is_some_and(|raw| suites::test_of(raw, &suites).is_some())
    };
    let for_tests: Vec<_> =
        drafts.extract_if(.., is_for_test).filter_map(|draft| draft.raw).collect();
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

    let (mut cases, mut scored) = (Vec::new(), 0);
    for (draft, (group, here)) in drafts.iter().zip(settled) {
        let (input, expected) = (contents.next().flatten(), contents.next().flatten());
        for (path, data) in [(&draft.pair.input, &input), (&draft.pair.expected, &expected)] {
            if let Some((path, data)) = path.as_ref().zip(data.as_ref()) {
                document.check_text(path, data, here.binary);
            }
        }
        let mut case = Case {
            group,
            hidden: here.hidden,
            feedback: here.feedback.clone(),
            ..Case::new(&draft.name, input.unwrap_or_default(), &here.settings)
        };
        let mut broken_rules = Vec::new();
        match draft.raw {
            Some(raw) => {
                fill(document, &mut case, raw, &here);
                (case.kind, broken_rules) = read_kind(document, raw, &here, expected);
            }
            None => case.kind = Kind::Run(Run { expected, ..Run::default() }),
        }
        validate(document, draft, &case, problem, broken_rules, validate_expected);
        let count = draft.raw.and_then(|raw| raw.count.as_ref());
        let count = count.and_then(|count| document.within(count, 1..=MOST_CASES as i64));
        scored += count.map_or_else(|| case.scored().count(), |count| count as usize);
        match count {
            Some(count) => cases.extend((0..count as u64).map(|n| Case {
                name: format!("{}-{}", case.name, n + 1),
                seed: case.seed.map(|first| Seed { seed: first.seed + n, ..first }),
                ..case.clone()
            })),
            None => cases.push(case),
        }
        if scored > MOST_CASES {
            document.mistakes.borrow_mut().in_file(
                &document.path,
                format!("it has more than {MOST_CASES} cases; split the problem"),
            );
            break;
        }
    }
    let mut names = std::collections::HashSet::new();
    let mut all = cases.iter().flat_map(Case::scored).map(|scored| scored.name());
    if let Some(duplicate) = all.find(|name| !names.insert(name.clone())) {
        document.mistakes.borrow_mut().in_file(
            &document.path,
            format!("`count` makes a second case called `{duplicate}`; rename one"),
        );
    }
    drop(all);
    suites::add_to_tests(document, &for_tests, &mut groups, &mut cases);
    let groups = groups.finish(&mut cases);
    suites::finish(document, &groups, &mut cases);
    (groups, cases)
}

/// Lists the cases: first those in files, and then the tables that match no files.
fn drafts<'a>(document: &Document, problem: &'a raw::Problem) -> Vec<Draft<'a>> {
    let tables = &problem.case;
    let linked =
        tables.iter().flat_map(|table| table.linked()).map(|name| document.dir().join(name));
    let summary = |table: &'a At<raw::Case>| {
        let name = table.name.as_deref().map_or("", String::as_str);
        (name, table.input.is_some() || table.expected.is_some())
    };
    let declared = Declared {
        claimed: document.claimed.borrow().iter().cloned().chain(linked).collect(),
        tables: tables.iter().map(summary).collect(),
        has_reference: problem.reference.is_some(),
    };
    let pairs = case_files::find(document.dir(), &declared, &mut document.mistakes.borrow_mut());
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

/// Reads the keys that all kinds of case have.
fn fill(document: &Document, case: &mut Case, raw: &raw::Case, here: &Inherited) {
    let text = |at: &At<raw::Text>| document.text(at, at, here.binary).unwrap_or_default();
    case.points = raw.points.as_ref().and_then(|points| document.points(points));
    case.hidden = raw.hidden.as_deref().copied().unwrap_or(case.hidden);
    case.feedback = raw.feedback.as_deref().cloned().or(case.feedback.take());
    case.input = raw.input.as_ref().map_or(case.input.clone(), text);
    case.files =
        raw.files.as_ref().map(|files| document.fixtures(files, here.binary)).unwrap_or_default();
    if raw.seed.is_some() || raw.size.is_some() || raw.count.is_some() {
        let seed =
            raw.seed.as_ref().and_then(|seed| document.within(seed, 0..=i64::MAX)).unwrap_or(1);
        let size = raw.size.as_ref().and_then(|size| document.within(size, 1..=100)).unwrap_or(100);
        case.seed = Some(Seed { seed: seed as u64, size: size as u32 });
    }
}

/// Reports keys that contradict each other, and cases that could not be graded.
fn validate(
    document: &Document,
    draft: &Draft,
    case: &Case,
    problem: &raw::Problem,
    mut broken_rules: Vec<&str>,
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
            let rules = [
                (
                    case.seed.is_some() && raw.input.is_some(),
                    "has both `input` and a seed; keep one",
                ),
                (
                    case.seed.is_some() && case.kind.expected().is_some() && raw.count.is_some(),
                    "makes many inputs, which one `expected` cannot fit; remove it",
                ),
                (
                    case.seed.is_some() && problem.generator.is_none(),
                    "is made from a seed, so the problem needs a `generator`",
                ),
            ];
            broken_rules
                .extend(rules.into_iter().filter_map(|(broken, rule)| broken.then_some(rule)));
            broken_rules.iter().for_each(|rule| complain(format!("case `{name}` {rule}")));
        }
        _ => {}
    }
    if let Err(error) = validate_expected(case) {
        complain(format!("case `{name}`: {error}"));
    }
    let (settings, is_run) = (&case.settings, matches!(case.kind, Kind::Run(_)));
    // Only the case's own key counts. One that it inherits must not hide a forgotten answer.
    let asks_for_success = is_run
        && settings.exit_code == ExitCode::Is(0)
        && draft.raw.is_some_and(|raw| raw.exit_code.is_some());
    if case.needs_reference() && problem.reference.is_none() && !asks_for_success {
        complain(match case.kind {
            Kind::Suite(_) => format!(
                "case `{name}` takes its list of tests from the reference; name a `reference` in problem.toml"
            ),
            _ => format!(
                "case `{name}` has no expected output; give it one (`expected`, or {name}.out), or name a `reference` in problem.toml"
            ),
        });
    } else if case.takes_output()
        && is_run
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
        && is_run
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
        let mut paths: Vec<_> = [&self.input, &self.expected, &self.prints]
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
