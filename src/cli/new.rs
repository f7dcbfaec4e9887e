//! `judge new`: write a problem that already runs.

use std::fs;
use std::path::{Path, PathBuf};

use clap::builder::PossibleValuesParser;
use include_dir::{Dir, include_dir};

use super::exit::Exit;
use super::stdout::say;
use crate::content::{is_junk, with_path};
use crate::model::escape_line;
use crate::pipeline::Failure;
use crate::problem::{folder_name, problem_schema};

static PROBLEMS: Dir = include_dir!("$CARGO_MANIFEST_DIR/problems");
static SUBMISSIONS: Dir = include_dir!("$CARGO_MANIFEST_DIR/submissions");

/// The reference is in C, since whoever has built `judge` has a C compiler.
const STARTER: [(&str, &str); 7] = [
    ("problem.toml", include_str!("starter/problem.toml")),
    ("statement.md", "# Sum of numbers\n\nRead a count N, and then N integers. Print their sum.\n"),
    ("solution.c", include_str!("starter/solution.c")),
    ("cases/sample.in", "3\n1 2 3\n"),
    ("cases/sample.out", "6\n"),
    ("submissions/right.py", "input()\nprint(sum(int(word) for word in input().split()))\n"),
    ("submissions/overflows.c", include_str!("starter/overflows.c")),
];

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  judge new problems/sum\n  judge new demo --from forms")]
pub struct Args {
    /// The folder to make. It must be new, or empty
    dir: PathBuf,
    /// Write out a problem that ships with the judge, with its example submissions
    #[arg(long, value_name = "NAME", value_parser = PossibleValuesParser::new(PROBLEMS.dirs().filter_map(|dir| dir.path().to_str())))]
    from: Option<String>,
}

/// The files under `dir`, by their paths from `root`.
fn files_in(dir: &'static Dir, root: &Path) -> Vec<(PathBuf, &'static [u8])> {
    let own = dir.files().filter_map(|file| {
        Some((file.path().strip_prefix(root).ok()?.to_owned(), file.contents()))
    });
    let inner = dir.dirs().filter(|inner| !is_junk(&folder_name(inner.path())));
    own.chain(inner.flat_map(|inner| files_in(inner, root))).collect()
}

fn shipped(name: &str) -> Vec<(PathBuf, &'static [u8])> {
    let files = |all: &'static Dir| {
        all.get_dir(name).map(|dir| files_in(dir, Path::new(name))).unwrap_or_default()
    };
    let examples = files(&SUBMISSIONS)
        .into_iter()
        .map(|(path, bytes)| (Path::new("submissions").join(path), bytes));
    files(&PROBLEMS).into_iter().chain(examples).collect()
}

pub fn run(Args { dir, from }: &Args) -> Result<Exit, Failure> {
    if dir.is_file()
        || fs::read_dir(dir).is_ok_and(|mut entries| {
            entries.any(|entry| entry.is_ok_and(|entry| entry.file_name() != ".git"))
        })
    {
        return Err(Failure::refused(format!(
            "{} already exists, and is not an empty folder; choose another name",
            dir.display()
        )));
    }
    let schema = format!("{:#}\n", problem_schema());
    let starter = || {
        STARTER
            .into_iter()
            .chain([("problem.schema.json", schema.as_str())])
            .map(|(name, text)| (name.into(), text.as_bytes()))
            .collect()
    };
    let files: Vec<(PathBuf, &[u8])> = from.as_deref().map_or_else(starter, |name| shipped(name));
    for (name, text) in files {
        let path = dir.join(name);
        fs::create_dir_all(path.parent().unwrap_or(dir))
            .and_then(|()| fs::write(&path, text))
            .map_err(|error| {
                Failure::refused(format!("cannot write {}", with_path(&path)(error)))
            })?;
    }
    let dir = escape_line(&dir.to_string_lossy());
    say(&format!(
        "Wrote a problem to {dir}. Grade its examples with:\n\n  judge run {}\n",
        shlex::try_quote(&dir).unwrap_or_default()
    ));
    Ok(Exit::Success)
}
