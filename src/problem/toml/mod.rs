//! Loading a problem of our own format: `problem.toml`, case files, and the `assignment.toml` above.

mod cases;
mod document;
mod groups;
mod kinds;
mod policy;
mod raw;
mod schema;
mod settings;

use std::cell::RefCell;
use std::path::{Path, PathBuf};

pub use cases::ValidateCase;
use document::Document;
pub use kinds::kind_keys;
use raw::{Key, Words};
pub use raw::{assignment_schema, problem_schema};
use settings::Inherited;

use super::mistakes::suggest;
use super::{Mistakes, folder_name};
use crate::content::SpillDir;
use crate::model::{Expectation, Problem};

/// Loads the problem in `dir`. The result is valid only if nothing was added to `mistakes`.
pub fn load(
    dir: &Path,
    spill_dir: &SpillDir,
    validate: ValidateCase,
    mistakes: &mut Mistakes,
) -> Problem {
    let found = RefCell::new(std::mem::take(mistakes));
    let id = folder_name(dir);
    let mut problem = Problem { title: id.clone(), id, dir: dir.to_owned(), ..Problem::default() };
    let above = assignment(&mut problem, spill_dir, &found);
    if let Some((document, raw)) =
        Document::read::<raw::Problem>(dir.join("problem.toml"), spill_dir, &found)
    {
        read(&mut problem, &document, &raw, &above, validate);
    }
    *mistakes = found.into_inner();
    problem
}

fn assignment(
    problem: &mut Problem,
    spill_dir: &SpillDir,
    mistakes: &RefCell<Mistakes>,
) -> Inherited {
    let dir = &problem.dir;
    let above = dir.file_name().and(dir.parent()).map_or_else(|| dir.join(".."), Path::to_owned);
    let Some((document, raw)) =
        Document::read::<raw::Assignment>(above.join("assignment.toml"), spill_dir, mistakes)
    else {
        return Inherited::default();
    };
    for (name, member) in &raw.problem {
        if !above.join(name).is_dir() {
            let folders = std::fs::read_dir(above.join("."))
                .into_iter()
                .flatten()
                .flatten()
                .filter(|entry| entry.path().is_dir());
            let mut folders: Vec<_> = folders.map(|entry| folder_name(&entry.path())).collect();
            folders.sort();
            document.mistake(
                member.span(),
                &format!(
                    "there is no problem `{name}` beside this file; {}",
                    suggest(name, folders.iter().map(String::as_str))
                ),
            );
        }
        let Some(at) = &member.file else { continue };
        let taken = |file: &String| {
            raw.problem.iter().any(|(other, theirs)| {
                other < name
                    && theirs.file.as_ref().is_some_and(|files| files.items().contains(file))
            })
        };
        if let Some(file) = at.items().into_iter().find(taken) {
            document.mistake(
                at.span(),
                &format!("`{file}` belongs to another problem too; give each its own name"),
            );
        }
    }
    if let Some(member) = raw.problem.get(&problem.id) {
        problem.weight = member.weight.as_ref().and_then(|weight| document.points(weight));
        problem.aliases = member.file.as_ref().map(|files| files.items()).unwrap_or_default();
    }
    common(problem, &document, &raw.expose, &raw.stop_after_timeouts, &raw.forgive);
    document.policy(&raw.policy, &mut problem.policy);
    document.inherit(&Inherited::default(), &raw.layer(), Some(&mut problem.own_limits))
}

/// Reads the keys that `problem.toml` and `assignment.toml` have, but groups and cases do not.
fn common(
    problem: &mut Problem,
    document: &Document,
    expose: &Key<Words>,
    stop_after_timeouts: &Key<i64>,
    forgive: &Key<bool>,
) {
    if let Some(forgive) = forgive {
        problem.handin.strict = !**forgive;
    }
    if let Some(most) = stop_after_timeouts {
        problem.stop_after_timeouts =
            document.within(most, 1..=1_000_000).map(|most| most as usize);
    }
    let Some(at) = expose else { return };
    for name in at.items() {
        let name = match (name.strip_prefix("~/"), std::env::home_dir()) {
            (Some(rest), Some(home)) => home.join(rest).to_string_lossy().into_owned(),
            _ => name,
        };
        let Some(real) = document.existing(at, &name).and_then(|path| path.canonicalize().ok())
        else {
            continue;
        };
        if ["/", "/tmp", "/dev", "/proc", "/sys"].iter().any(|wide| real == Path::new(wide))
            || real.starts_with("/proc")
        {
            document.mistake(
                at.span(),
                &format!(
                    "{} cannot be exposed whole; name the folder in it that programs need",
                    real.display()
                ),
            );
        } else if [std::env::home_dir(), Some(problem.dir.clone())]
            .into_iter()
            .flatten()
            .any(|hidden| hidden.canonicalize().is_ok_and(|hidden| hidden == real))
        {
            document.mistake(
                at.span(),
                &format!(
                    "{} always stays hidden; name the folder in it that programs need",
                    real.display()
                ),
            );
        }
        // A program may use the path as it was written, even if that goes through a link.
        problem.expose.extend(
            Some(PathBuf::from(&name))
                .filter(|given| given.is_absolute() && !name.contains("..") && *given != real),
        );
        problem.expose.push(real);
    }
}

fn read(
    problem: &mut Problem,
    document: &Document,
    raw: &raw::Problem,
    above: &Inherited,
    validate: ValidateCase,
) {
    let top = document.inherit(above, &raw.layer(), Some(&mut problem.own_limits));
    common(problem, document, &raw.expose, &raw.stop_after_timeouts, &raw.forgive);
    document.policy(&raw.policy, &mut problem.policy);
    problem.title = raw.title.as_deref().unwrap_or(&problem.id).clone();
    problem.reference = raw.reference.as_ref().and_then(|at| document.tool(at));
    problem.generator = raw.generator.as_ref().and_then(|at| document.tool(at));
    problem.validators = raw.validator.iter().filter_map(|at| document.tool(at)).collect();
    problem.handin.supplied =
        raw.files.as_ref().map(|files| document.files(files, top.binary)).unwrap_or_default();
    problem.handin.required = raw
        .required
        .iter()
        .flat_map(|at| at.items().into_iter().filter_map(|name| document.inner_name(at, &name)))
        .collect();
    problem.starter =
        raw.starter.as_ref().map(|files| document.files(files, false)).unwrap_or_default();
    problem.handin.entry = raw.entry.as_ref().map(|names| names.items()).unwrap_or_default();
    problem.expect = raw
        .expect
        .iter()
        .map(|(name, verdict)| (name.clone(), Expectation::Verdict(**verdict)))
        .collect();
    (problem.groups, problem.cases) = cases::load(document, raw, &top, validate);
    problem.settings = top.settings;
    problem.own_files = document.claimed.take();
    problem
        .own_files
        .extend(["problem.toml", "cases", "submissions"].map(|name| problem.dir.join(name)));

    let mut mistakes = document.mistakes.borrow_mut();
    if problem.cases.is_empty() {
        mistakes.in_file(
            &problem.dir,
            "it has no cases; add NAME.in with NAME.out, or a [[case]] table in problem.toml",
        );
    }
    if raw.reference.is_none() && problem.cases.iter().any(|case| case.settings.auto_time) {
        mistakes.in_file(&document.path, "`time = \"auto\"` is derived from the reference; name a `reference`, or state the time");
    }
}
