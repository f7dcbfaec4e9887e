//! Loads an ICPC (Kattis) problem package, legacy or 2025-09, into the same model as any problem.
//!
//! Its files are used byte for byte. If it uses an unsupported feature that could change a verdict,
//! it is refused with an error that names the feature.

mod data;
mod labels;
mod misnamed;
mod programs;
mod rules;
mod scoring;
mod unread_cases;
mod yaml;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

pub use misnamed::misnamed_yaml;
use rules::Rules;
use serde_json::Value;
use yaml::{PackageError, PackageResult, Yaml};

use super::{Mistakes, folder_name};
use crate::model::{Checker, KIB, Limits, MIB, Package, Problem, Protocol, Scores, Settings};

/// Loads the package in `dir`. The result may be used only if nothing was added to `mistakes`.
pub fn load(dir: &Path, mistakes: &mut Mistakes) -> Problem {
    let id = folder_name(dir);
    let mut problem = Problem { title: id.clone(), id, dir: dir.to_owned(), ..Problem::default() };
    problem.own_files = [
        "problem.yaml",
        "data",
        "submissions",
        "output_validator",
        "output_validators",
        "input_validators",
        "include",
        "generators",
        "solution",
    ]
    .map(|name| dir.join(name))
    .into();
    if let Err(error) = read(&mut problem) {
        error.report(mistakes);
    } else {
        unread_cases::report(&problem, mistakes);
        let validators = dir.join("output_validators");
        if problem.settings.checker.is_none()
            && programs::entries(&validators).is_ok_and(|found| !found.is_empty())
        {
            let remedy = "if it should be, put `validation: custom` in problem.yaml";
            mistakes.warn(&validators, format!("it is not used; {remedy}"));
        }
    }
    misnamed::warn(dir, mistakes);
    problem
}

fn read(problem: &mut Problem) -> PackageResult<()> {
    let dir = problem.dir.clone();
    let mut yaml = Yaml::read(dir.join("problem.yaml"))?;
    yaml.ignore(&[
        "uuid",
        "version",
        "author",
        "credits",
        "source",
        "source_url",
        "license",
        "rights_owner",
        "keywords",
        "embargo_until",
        "allow_file_writing",
    ]);
    let legacy = match yaml.text("problem_format_version")?.as_deref() {
        None | Some("legacy" | "legacy-icpc") => true,
        Some("2025-09" | "2025-09-draft" | "2023-07" | "2023-07-draft") => false,
        Some(other) => return Err(yaml.unsupported(&format!("problem_format_version `{other}`"))),
    };
    let name = yaml.take("name");
    let translated = name
        .as_ref()
        .and_then(Value::as_object)
        .and_then(|names| names.get("en").or(names.values().next()));
    problem.title =
        translated.or(name.as_ref()).and_then(Value::as_str).unwrap_or(&problem.id).to_owned();

    let types = yaml.words("type")?.unwrap_or_default();
    let validation = yaml.words("validation")?.unwrap_or_default();
    let kinds = [types, validation].concat();
    let supported = ["pass-fail", "scoring", "interactive", "default", "custom", "score"];
    if let Some(kind) = kinds.iter().find(|kind| !supported.contains(&kind.as_str())) {
        return Err(yaml.unsupported(&format!("the problem type `{kind}`")));
    }
    let is = |kind: &str| kinds.iter().any(|own| own == kind);
    if !yaml.table("constants")?.rest().is_empty() {
        return Err(yaml.unsupported("`constants`"));
    }
    for key in ["grading", "scoring"] {
        let mut grading = yaml.table(key)?;
        if grading.text("objective")?.is_some_and(|objective| objective != "max") {
            return Err(yaml.unsupported("an `objective` other than max"));
        }
        grading.ignore(&["show_test_data_groups"]);
        grading.finish()?;
    }
    if dir.join("static_validator").exists() {
        return Err(PackageError::unsupported(&dir.join("static_validator"), "a static validator"));
    }

    let rules = Rules {
        legacy,
        scoring: is("scoring"),
        validator_scores: is("scoring") && (is("score") || !legacy),
        flags: yaml.words("validator_flags")?.unwrap_or_default(),
    };
    let validator = if legacy && !is("custom") { None } else { programs::output_validator(&dir)? };
    if validator.is_none() && (is("custom") || is("interactive")) {
        return Err(yaml.refuse(
            "it asks for a custom output validator, but the package has none; \
             add it, or correct the type",
        ));
    }
    let mut settings = Settings {
        checker: validator.map(|tool| Checker {
            tool,
            protocol: Protocol::Icpc,
            args: Vec::new(),
            interactive: is("interactive"),
            scores: Scores::Ignored,
            next: None,
        }),
        languages: programs::languages(),
        ..Settings::default()
    };
    let mut package = limits(problem, &mut settings, yaml.table("limits")?, legacy)?;
    problem.settings = Arc::new(settings.clone());
    // The package's own programs may be in any language, but submissions must be in one that it
    // lists.
    settings.languages = programs::allowed(&yaml.words("languages")?.unwrap_or_default());
    yaml.finish()?;

    programs::included(problem)?;
    programs::input_validators(problem, legacy)?;
    package.trials = data::load(problem, &settings, &rules)?;
    package.examples = labels::load(problem, &rules)?;
    problem.package = Some(package);
    Ok(())
}

fn limits(
    problem: &mut Problem,
    settings: &mut Settings,
    mut yaml: Yaml,
    legacy: bool,
) -> PackageResult<Package> {
    let positive = |yaml: &mut Yaml, key: &str| match yaml.number(key)? {
        Some(number) if !(0.001..=1e6).contains(&number) => {
            Err(yaml.refuse(format!("`{key}` must be from 0.001 to a million")))
        }
        number => Ok(number),
    };
    let seconds =
        |yaml: &mut Yaml, key: &str| Ok(positive(yaml, key)?.map(Duration::from_secs_f64));
    let size = |yaml: &mut Yaml, key: &str, default: u64| {
        Ok(positive(yaml, key)?.map_or(default, |mib| (mib * MIB as f64) as u64))
    };
    let stated = match seconds(&mut yaml, "time_limit")? {
        None => time_limit_file(&problem.dir)?,
        stated => stated,
    };
    settings.auto_time = stated.is_none();
    settings.limits = Limits {
        time: stated.unwrap_or(Settings::AUTO_CEILING),
        memory: size(&mut yaml, "memory", 2048 * MIB)?,
        output: size(&mut yaml, "output", 8 * MIB)?,
        ..Limits::CASE
    };
    problem.handin.largest = positive(&mut yaml, "code")?.map(|kib| kib as u64 * KIB);
    let own = &mut problem.own_limits;
    own.build.time = seconds(&mut yaml, "compilation_time")?.unwrap_or(own.build.time);
    own.build.memory = size(&mut yaml, "compilation_memory", own.build.memory)?;
    own.tools.time = seconds(&mut yaml, "validation_time")?.unwrap_or(Duration::from_secs(60));
    own.tools.memory = size(&mut yaml, "validation_memory", own.tools.memory)?;
    own.tools.output = size(&mut yaml, "validation_output", 0)?.max(own.tools.output);

    let mut multipliers = yaml.table("time_multipliers")?;
    let package = Package {
        multiplier: positive(&mut yaml, "time_multiplier")?
            .or(positive(&mut multipliers, "ac_to_time_limit")?)
            .unwrap_or(if legacy { 5.0 } else { 2.0 }),
        margin: positive(&mut yaml, "time_safety_margin")?
            .or(positive(&mut multipliers, "time_limit_to_tle")?)
            .unwrap_or(if legacy { 2.0 } else { 1.5 }),
        strict_margin: !legacy,
        resolution: seconds(&mut yaml, "time_resolution")?.unwrap_or(Duration::from_secs(1)),
        examples: Vec::new(),
        trials: Vec::new(),
    };
    multipliers.finish()?;
    yaml.finish()?;
    Ok(package)
}

/// Reads the time limit, in seconds, from a file that a contest system or an author has left in the
/// package.
fn time_limit_file(dir: &Path) -> PackageResult<Option<Duration>> {
    for (name, prefix) in [(".timelimit", ""), ("domjudge-problem.ini", "timelimit")] {
        let path = dir.join(name);
        let text =
            std::fs::read(&path).map(|bytes| crate::content::decode(&bytes)).unwrap_or_default();
        if let Some(value) = text
            .lines()
            .find_map(|line| line.trim().strip_prefix(prefix).filter(|rest| !rest.is_empty()))
        {
            let time = crate::model::parse_duration(value.trim_matches([' ', '=', '\'', '"']))
                .filter(|time| (1..=86_400_000).contains(&time.as_millis()));
            return time.map(Some).ok_or_else(|| {
                PackageError::new(&path, "the time limit must be a number of seconds")
            });
        }
    }
    Ok(None)
}
