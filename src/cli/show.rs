//! What goes to standard output: the terminal report, or JSON; and what GitHub Actions reads there.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::model::Results;
use crate::report::{self, Audience, Earlier, github};

#[derive(clap::Args)]
#[group(id = "output")]
pub struct Options {
    /// Print results.json to standard output, and the usual report to standard error
    #[arg(long)]
    json: bool,
}

impl Options {
    pub fn show(&self, audience: Audience) -> Show<'static> {
        Show { audience, json: self.json, solutions: &[] }
    }
}

#[derive(Clone, Copy)]
pub struct Show<'a> {
    audience: Audience,
    json: bool,
    solutions: &'a [PathBuf],
}

fn is_github() -> bool {
    std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true")
}

impl Show<'_> {
    /// Annotations will point into `solutions`.
    pub fn annotating(self, solutions: &[PathBuf]) -> Show<'_> {
        Show { solutions, ..self }
    }

    /// Prints text for people.
    pub fn say(&self, text: &str) {
        self.print(&if is_github() { github::disarm(text) } else { text.to_owned() });
    }

    fn print(&self, text: &str) {
        if self.json {
            let _ = anstream::stderr().write_all(text.as_bytes());
        } else {
            super::say(text);
        }
    }

    pub fn results(&self, results: &Results, earlier: &Earlier) {
        self.say(&report::render(results, earlier, self.audience));
        if is_github() {
            self.print(&github::annotations(results, |source| self.locate(source)));
            if let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY") {
                let file = std::fs::OpenOptions::new().append(true).create(true).open(&path);
                let append = |mut file: std::fs::File| {
                    file.write_all(github::summary(results, file.metadata()?.len()).as_bytes())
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
            let mut json = Vec::new();
            // It can only stand inside a string, where this spelling means the same.
            let _ = report::write_json(results, &mut json).and_then(|()| {
                io::stdout().write_all(&bstr::ByteSlice::replace(&json[..], "##[", "##\\u005b"))
            });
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
