//! Files that lie in the problem's folder and are not in its `files`, though they may have been meant to be.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::OnceLock;

use bstr::ByteSlice;
use walkdir::WalkDir;

use crate::content::{decode, is_junk};
use crate::language::identifiers;
use crate::model::{Case, Data, File, Kind, Problem, split_extension};

pub const LARGEST: u64 = 8 << 20;
pub const MOST: usize = 50;
/// A longer input is data, and nobody's answer to a prompt for a file's name.
const LONGEST_INPUT: u64 = 4096;

pub const DATA: [&str; 6] = ["txt", "csv", "tsv", "json", "dat", "bin"];
const HEADERS: [&str; 2] = ["h", "hpp"];
/// A program names these without their endings.
const MODULES: [&str; 6] = ["java", "py", "js", "rs", "c", "cpp"];
/// What lies in these folders was given to students without them.
const HANDOUTS: [&str; 3] = ["starter", "handout", "provided"];

/// The folder is read only when something could have needed one of them.
#[derive(Default)]
pub struct ForgottenFiles(OnceLock<Vec<File>>);

impl ForgottenFiles {
    pub fn all(&self, problem: &Problem) -> &[File] {
        self.0.get_or_init(|| if problem.package.is_some() { Vec::new() } else { read(problem) })
    }

    fn data(&self, problem: &Problem) -> impl Iterator<Item = &File> + use<'_> {
        self.all(problem).iter().filter(|file| DATA.contains(&file.extension()))
    }

    /// The data files that the arguments, the input or the call of `case` name.
    pub fn named_by(&self, case: &Case, problem: &Problem) -> Vec<File> {
        self.data(problem).filter(|file| names(case, &file.path)).cloned().collect()
    }

    /// Those that a case, the problem's Python or one of a hand-in's `files` names, and that the hand-in does not have.
    pub fn wanted_by(&self, files: &[File], problem: &Problem) -> Vec<File> {
        let tests = problem.handin.supplied.iter().filter(|file| file.extension() == "py");
        let sources = files.iter().chain(tests).filter(|file| !DATA.contains(&file.extension()));
        let texts = sources.filter_map(|file| file.data.head(1 << 18).ok());
        let text: String = texts.map(|head| decode(&head) + "\n").collect();
        let is_wanted = |file: &&File| match file.extension() {
            "c" | "cpp" => text.contains(&format!("\"{}.h", file.stem())),
            ending if MODULES.contains(&ending) => {
                files.iter().any(|own| own.extension() == ending)
                    && identifiers(&text).any(|word| word == file.stem())
            }
            ending => {
                text.contains(file.name())
                    || text.contains(&format!(".{ending}"))
                        && text.split(['"', '\'']).any(|own| own == file.stem())
                    || problem.cases.iter().any(|case| names(case, &file.path))
            }
        };
        let is_absent =
            |file: &&File| !files.iter().any(|own| own.name().eq_ignore_ascii_case(file.name()));
        let wanted = self.all(problem).iter().filter(is_absent).filter(is_wanted);
        BTreeMap::from_iter(wanted.map(|file| (&file.path, file.clone()))).into_values().collect()
    }
}

/// The words in the input of `case` that may be the names of data files.
pub fn typed_names(case: &Case) -> Vec<String> {
    let input = (case.input.len <= LONGEST_INPUT)
        .then(|| case.input.bytes().ok())
        .flatten()
        .unwrap_or_default();
    let is_name =
        |word: &&str| word.rsplit_once('.').is_some_and(|(_, ending)| DATA.contains(&ending));
    input
        .fields_with(char::is_whitespace)
        .filter_map(|word| word.to_str().ok())
        .filter(is_name)
        .map(str::to_owned)
        .collect()
}

fn names(case: &Case, path: &str) -> bool {
    !matches!(case.kind, Kind::Command(_) | Kind::Suite(_)) && case.kind.passes_path(path)
        || typed_names(case).iter().any(|name| name == path)
}

/// Whether `problem` supplies, requires or awaits the file at `path`, or its reference has it.
pub fn is_known(problem: &Problem, path: &str) -> bool {
    let of_cases = problem.cases.iter().flat_map(|case| &case.files);
    let reference = problem.reference_files().unwrap_or_default();
    of_cases.chain(&problem.handin.supplied).chain(reference).any(|file| file.path == path)
        || problem.handin.required.iter().any(|own| own == path)
        || problem.cases.iter().any(|case| case.kind.written_files().contains(&path))
}

fn read(problem: &Problem) -> Vec<File> {
    let is_unclaimed = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0
            || HANDOUTS.contains(&&*name)
            || (entry.file_type().is_file() || name == "data")
                && !is_junk(&name)
                && !problem.own_files.iter().any(|own| own.ends_with(&*name))
    };
    let entries = WalkDir::new(&problem.dir).max_depth(2).sort_by_file_name().into_iter();
    let entries = entries.filter_entry(is_unclaimed).flatten();
    let read = |entry: walkdir::DirEntry| {
        let path = entry.path().strip_prefix(&problem.dir).ok()?.to_str()?;
        let path = path
            .split_once('/')
            .filter(|(folder, _)| HANDOUTS.contains(folder))
            .map_or(path, |(_, name)| name);
        let ending = path.rsplit_once('.')?.1;
        let may_be_needed =
            [&DATA[..], &HEADERS, &MODULES, &["sh"]].iter().any(|own| own.contains(&ending));
        (may_be_needed && entry.metadata().ok()?.len() <= LARGEST && !is_known(problem, path))
            .then(|| Some(File::new(path, Data::new(std::fs::read(entry.path()).ok()?))))?
    };
    // A header or an interface that only some cases bring may be needed by every build.
    let of_cases = problem.cases.iter().flat_map(|case| &case.files);
    let is_part = |file: &&File| HEADERS.contains(&file.extension()) || file.extension() == "java";
    // So may the data with which the reference has passed.
    let is_data = |file: &&File| {
        let mut given = of_cases.clone().chain(&problem.handin.supplied).map(|own| &own.path);
        DATA.contains(&file.extension())
            && !given.any(|path| *path == file.path)
            && !problem.handin.required.contains(&file.path)
    };
    let of_reference = problem.reference_files().unwrap_or_default().iter().filter(is_data);
    let parts: BTreeMap<_, _> = of_cases
        .clone()
        .filter(is_part)
        .chain(of_reference)
        .map(|file| (&file.path, file))
        .collect();
    let found = entries.filter_map(read).chain(parts.into_values().cloned());
    found.chain(beside_cases(problem)).take(MOST).collect()
}

/// The data files that a case names without a folder, and that lie among the cases or in `data/`.
fn beside_cases(problem: &Problem) -> Vec<File> {
    let passed = |case: &Case| match &case.kind {
        Kind::Run(run) => [typed_names(case), run.args.clone()].concat(),
        _ => Vec::new(),
    };
    let is_name = |name: &String| {
        !name.contains('/')
            && DATA.contains(&split_extension(name).1)
            && !problem.dir.join(name).exists()
    };
    let names =
        BTreeSet::from_iter(problem.cases.iter().flat_map(passed)).into_iter().filter(is_name);
    let read = |name: String| {
        let paths = ["cases", "tests", "data"].map(|folder| problem.dir.join(folder).join(&name));
        let is_small = |path: &&PathBuf| path.metadata().is_ok_and(|own| own.len() <= LARGEST);
        let path = paths.iter().find(is_small).filter(|_| !is_known(problem, &name))?;
        Some(File::new(name, Data::new(std::fs::read(path).ok()?)))
    };
    names.filter_map(read).take(MOST).collect()
}
