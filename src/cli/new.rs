//! `judge new`: write a problem that already runs.

use std::fs;
use std::path::PathBuf;

use super::{Exit, Failure, say};
use crate::content::at;
use crate::model::visible_line;
use crate::problem::problem_schema;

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
#[command(after_help = "Examples:\n  judge new problems/sum")]
pub struct Args {
    /// The folder to make. It must be new, or empty
    dir: PathBuf,
}

pub fn run(Args { dir }: &Args) -> Result<Exit, Failure> {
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
    for (name, text) in STARTER.into_iter().chain([("problem.schema.json", schema.as_str())]) {
        let path = dir.join(name);
        fs::create_dir_all(path.parent().unwrap_or(dir))
            .and_then(|()| fs::write(&path, text))
            .map_err(|error| Failure::refused(format!("cannot write {}", at(&path)(error))))?;
    }
    let dir = visible_line(&dir.to_string_lossy());
    say(&format!(
        "Wrote a problem to {dir}. Grade its examples with:\n\n  judge run {}\n",
        shlex::try_quote(&dir).unwrap_or_default()
    ));
    Ok(Exit::Success)
}
