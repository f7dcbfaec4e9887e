//! What goes to standard output: the terminal report, or JSON; and what GitHub Actions reads there.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::stdout::{self, say};
use crate::model::{Results, escape_line};
use crate::pipeline::{Failure, Published};
use crate::report::{self, Earlier, Kept, View, github, terminal};

/// The most files that are named as kept in `history/`.
const MOST_KEPT: usize = 5;

#[derive(clap::Args)]
#[group(id = "output")]
pub struct Options {
    /// Print results.json to standard output, and the usual report to standard error
    #[arg(long)]
    json: bool,
}

impl Options {
    /// With `solutions`, the output is a check on those, and students may read it.
    pub fn show<'a>(&self, solutions: &'a [PathBuf]) -> Show<'a> {
        Show { json: self.json, solutions }
    }
}

#[derive(Clone, Copy)]
pub struct Show<'a> {
    json: bool,
    solutions: &'a [PathBuf],
}

fn is_github() -> bool {
    std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true")
}

impl Show<'_> {
    /// Prints the results and where their reports are, and returns the results.
    pub fn published(&self, published: Published) -> Result<Results, Failure> {
        self.results(&published.results, &published.earlier);
        let written = published.written?;
        self.say(&format!("Reports: {}\n", escape_line(&written.dir.join("").to_string_lossy())));
        if let Some((path, summary)) = written.gradebook {
            self.say(&(escape_line(&format!("Gradebook: {}: {summary}", path.display())) + "\n"));
        }
        let yellow = anstyle::AnsiColor::Yellow.on_default();
        let kept = written.kept.iter().take(MOST_KEPT).map(|Kept { original, copy }| {
            let (original, copy) = (original.display(), copy.display());
            format!("{original} was not as judge had written it, so it is kept as {copy}")
        });
        let more = written.kept.len().saturating_sub(MOST_KEPT);
        let more = (more > 0).then(|| format!("history/ also keeps {more} more of your files"));
        for warning in kept.chain(more).chain(written.warnings) {
            self.say(&format!("{yellow}warning:{yellow:#} {}\n", escape_line(&warning)));
        }
        if self.solutions.is_empty() {
            self.say(&terminal::before_you_publish(View::for_staff(&published.results)));
        }
        Ok(published.results)
    }

    /// Prints text for people.
    pub fn say(&self, text: &str) {
        self.print(&if is_github() {
            github::escape_workflow_commands(text)
        } else {
            text.to_owned()
        });
    }

    fn print(&self, text: &str) {
        if self.json {
            let _ = anstream::stderr().write_all(text.as_bytes());
        } else {
            say(text);
        }
    }

    fn results(&self, results: &Results, earlier: &Earlier) {
        let (view, changes) = (View::for_students(results), earlier.compare(results));
        self.say(&match self.solutions {
            [] => terminal::render(View::for_staff(results), &changes),
            _ => terminal::render(view, &changes),
        });
        if is_github() {
            self.print(&github::annotations(view, |source| self.locate(source)));
            if let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY") {
                let file = std::fs::OpenOptions::new().append(true).create(true).open(&path);
                let append = |mut file: std::fs::File| {
                    file.write_all(github::summary(view, file.metadata()?.len()).as_bytes())
                };
                if let Err(error) = file.and_then(append) {
                    self.say(&format!(
                        "note: cannot write the step summary to {}: {error}\n",
                        path.display()
                    ));
                }
            }
        }
        if self.json {
            stdout::write(|out| report::write_json(results, out));
        }
    }

    /// The path of a source file in the checkout, given the problem's id and its path in the submission.
    fn locate(&self, (problem, source): (&str, &str)) -> Option<String> {
        let places =
            |root: &PathBuf| [root.join(problem).join(source), root.join(source), root.clone()];
        let found = self
            .solutions
            .iter()
            .flat_map(places)
            .find(|path| path.is_file() && path.ends_with(source))?
            .canonicalize()
            .ok()?;
        let checkout = std::env::var_os("GITHUB_WORKSPACE")
            .map_or_else(|| Path::new(".").canonicalize(), |dir| Path::new(&dir).canonicalize())
            .ok()?;
        Some(found.strip_prefix(checkout).ok()?.to_string_lossy().into_owned())
    }
}
