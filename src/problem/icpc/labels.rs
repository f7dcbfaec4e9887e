//! Loads a package's example submissions, and what their folders and `submissions.yaml` require of
//! them.

use globset::{GlobBuilder, GlobMatcher};
use serde_json::Value;

use super::programs::{entries, files, obstacle};
use super::rules::Rules;
use super::yaml::{PackageResult, Yaml};
use crate::language::name_of_icpc_code;
use crate::model::Class::{Ac, Rte, Tle, Wa};
use crate::model::{Bound, Class, Expectation, File, Problem, Rule, Submission, Ungradable};
use crate::problem::folder_name;

fn rule(permitted: &[Class], required: &[Class]) -> Rule {
    Rule {
        cases: None,
        permitted: permitted.to_vec(),
        required: required.to_vec(),
        score: None,
        partial: false,
        message: None,
        bound: None,
    }
}

/// Returns what the format requires of the submissions in a folder of this name.
fn folder_rule(folder: &str, rules: &Rules) -> Option<Rule> {
    let all = &Class::ALL;
    Some(match folder {
        "accepted" => rule(&[Ac], all),
        "wrong_answer" => rule(&[Ac, Wa], &[Wa]),
        "time_limit_exceeded" if rules.legacy => rule(&[Ac, Wa, Tle], &[Tle]),
        "time_limit_exceeded" => rule(&[Ac, Tle], &[Tle]),
        "run_time_error" if rules.legacy => rule(all, &[Rte]),
        "run_time_error" => rule(&[Ac, Rte], &[Rte]),
        "rejected" => rule(all, &[Wa, Tle, Rte]),
        "brute_force" => rule(&[Ac, Tle, Rte], &[Tle, Rte]),
        "partially_accepted" => Rule { partial: true, ..rule(all, all) },
        _ => return None,
    })
}

/// Returns whether a rule gives a lower or an upper bound on the time limit, when the package does
/// not say.
fn implied_bound(rule: &Rule, legacy: bool) -> Option<Bound> {
    if rule.required == [Tle] {
        return Some(Bound::Upper);
    }
    let is_lower = if legacy { rule.permitted == [Ac] } else { !rule.permitted.contains(&Tle) };
    is_lower.then_some(Bound::Lower)
}

/// Returns whether a pattern matches the path or any folder above it.
fn matches(glob: &GlobMatcher, path: &str) -> bool {
    path.match_indices('/')
        .map(|(end, _)| &path[..end])
        .chain([path])
        .any(|part| glob.is_match(part))
}

fn glob(yaml: &Yaml, pattern: &str) -> PackageResult<GlobMatcher> {
    Ok(GlobBuilder::new(pattern.trim_end_matches('/'))
        .literal_separator(true)
        .build()
        .map_err(|error| yaml.refuse(error))?
        .compile_matcher())
}

/// Returns `base`, changed by the keys of one entry in `submissions.yaml`.
fn amended(mut base: Rule, yaml: &mut Yaml, legacy: bool) -> PackageResult<Rule> {
    for (key, classes) in [("permitted", &mut base.permitted), ("required", &mut base.required)] {
        if let Some(value) = yaml.take(key) {
            *classes = serde_json::from_value(value).map_err(|_| {
                yaml.refuse(format!("`{key}` must be a list of AC, WA, TLE and RTE"))
            })?;
        }
    }
    if let Some(words) = yaml.words("score")? {
        let numbers: Result<Vec<f64>, _> = words.iter().map(|word| word.parse()).collect();
        base.score = match numbers.as_deref() {
            Ok(&[exact]) => Some((exact, exact)),
            Ok(&[low, high]) => Some((low, high)),
            _ => return Err(yaml.refuse("`score` must be a number, or a list of two")),
        };
    }
    base.message = yaml.text("message")?.filter(|message| !message.is_empty());
    base.bound = match yaml.text("use_for_time_limit")?.as_deref() {
        None | Some("true") => implied_bound(&base, legacy),
        Some("false") => None,
        Some("lower") => {
            base.permitted.retain(|&class| class != Tle);
            Some(Bound::Lower)
        }
        Some("upper") => {
            base.required = vec![Tle];
            Some(Bound::Upper)
        }
        Some(_) => {
            return Err(yaml.refuse("`use_for_time_limit` must be true, false, lower or upper"));
        }
    };
    Ok(base)
}

/// Returns whether the judge knows the language with this code, and any of `files` is in it.
fn has_file_in_language(problem: &Problem, code: &str, files: &[File]) -> bool {
    let mut languages = problem.settings.languages.iter();
    let known = languages
        .find(|language| language.name == name_of_icpc_code(code) && language.shebang.is_none());
    let Some(language) = known else { return false };
    files
        .iter()
        .any(|file| language.extensions.iter().any(|extension| extension == file.extension()))
}

/// Reads a rule that applies only to the cases that match `cases`. It is nested under the
/// submissions' `pattern` in `yaml`.
fn rule_for_cases(
    problem: &Problem,
    yaml: &Yaml,
    pattern: &str,
    cases: &str,
    value: Value,
    legacy: bool,
) -> PackageResult<Rule> {
    let wanted = glob(yaml, cases)?;
    let mut inner = yaml.inner(&format!("`{cases}` under `{pattern}`"), Some(value))?;
    let matching = problem.cases.iter().filter(|case| matches(&wanted, &case.name));
    let names: Vec<_> = matching.map(|case| case.name.clone()).collect();
    if names.is_empty() {
        return Err(yaml.refuse(format!(
            "`{cases}` under `{pattern}` matches no case; write a path under data/"
        )));
    }
    let rule = amended(rule(&Class::ALL, &Class::ALL), &mut inner, legacy)?;
    inner.finish()?;
    Ok(Rule { cases: Some(names), ..rule })
}

/// Returns the example submissions, and records in `problem` what is expected of each.
pub fn load(problem: &mut Problem, rules: &Rules) -> PackageResult<Vec<Submission>> {
    let dir = problem.dir.join("submissions");
    let mut yaml = Yaml::read(dir.join("submissions.yaml"))?;
    let listed = yaml
        .rest()
        .into_iter()
        .map(|(pattern, value)| Ok((glob(&yaml, &pattern)?, pattern, value)))
        .collect::<PackageResult<Vec<(GlobMatcher, String, Value)>>>()?;
    let mut examples = Vec::new();
    for folder in entries(&dir)?.into_iter().filter(|path| path.is_dir()) {
        let label = folder_name(&folder);
        for path in entries(&folder)? {
            let name = format!("{label}/{}", folder_name(&path));
            let files = files(&path, &problem.dir)?;
            let mut skip = obstacle(&files, rules.legacy).map(str::to_owned);
            let mut default = folder_rule(&label, rules)
                .map(|rule| Rule { bound: implied_bound(&rule, rules.legacy), ..rule });
            let (mut required, mut focus) = (Vec::new(), Vec::new());
            for (_, pattern, value) in listed.iter().filter(|(glob, ..)| matches(glob, &name)) {
                let mut entry = yaml.inner(&format!("`{pattern}`"), Some(value.clone()))?;
                entry.ignore(&["authors", "model_solution"]);
                if let Some(code) = entry.text("language")?
                    && !has_file_in_language(problem, &code, &files)
                {
                    skip = Some(format!(
                        "its `language` is {code}, \
                         which this judge does not know by those file names"
                    ));
                }
                if let Some(main) = entry.text("entrypoint")? {
                    let file = files.iter().find(|file| file.path == main || file.stem() == main);
                    focus.extend(file.map(|file| file.path.clone()));
                }
                // A pattern that is the folder's own name changes the folder's rule. Any other
                // pattern adds a rule.
                let base = default
                    .take_if(|_| *pattern == label)
                    .unwrap_or_else(|| rule(&Class::ALL, &Class::ALL));
                required.push(amended(base, &mut entry, rules.legacy)?);
                for (cases, value) in entry.rest() {
                    required.push(rule_for_cases(
                        problem,
                        &yaml,
                        pattern,
                        &cases,
                        value,
                        rules.legacy,
                    )?);
                }
            }
            required.extend(default);
            if required.is_empty() {
                skip = Some(format!("the format gives the folder {label} no meaning"));
            }
            problem.expect.insert(name.clone(), Expectation::Label(label.clone(), required));
            let path = skip.map_or(Ok(path), |why| Err(Ungradable::Skipped(why)));
            examples.push(Submission {
                student: name.clone(),
                student_name: name.clone(),
                name,
                path,
                focus,
                example: true,
                arrival: None,
                notes: Vec::new(),
                incomplete: None,
            });
        }
    }
    Ok(examples)
}
