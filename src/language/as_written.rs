//! What a student wrote, where the build has something else. A rule on the source reads this.

use super::dependencies::read_text;
use super::java;
use super::pattern::pattern;
use super::searches::{descends, only_reads_text};
use super::source::Source;
use super::versions::is_hidden;
use crate::model::{Data, Digest, File};

#[derive(Clone, Debug, Default)]
pub struct AsWritten {
    /// Each source's path and digest in the plan, and its author's text.
    sources: Vec<(String, Digest, Data)>,
    /// The sources that were not saved as plain UTF-8, with the bytes that were handed in.
    pub as_saved: Vec<File>,
    /// The student's tests that no build has.
    tests: Vec<File>,
    /// The path of each copy that was made for a command, and that of its original.
    pub copies: Vec<(String, String)>,
}

impl AsWritten {
    /// `sources` are what has become of `files`.
    pub(super) fn of(sources: &[Source], files: &[File]) -> Self {
        let written = |own: &Source| {
            Some((own.file.path.clone(), own.file.data.digest, own.as_written.clone()?))
        };
        let is_test = |file: &&File| {
            ["java", "c", "cpp", "cc"].contains(&file.extension())
                && !is_hidden(&file.path)
                && sources.iter().all(|own| own.file.name() != file.name())
                && file.path.to_lowercase().contains("test")
        };
        // Where the sources have lost their package, their tests lose it too.
        let beside_sources = |file: &File| {
            let is_in_package =
                |own: &Source| java::is_source(&own.file) && java::package_of(&own.text).is_some();
            if !java::is_source(file) || sources.iter().any(is_in_package) {
                return file.clone();
            }
            let text =
                pattern!(r"(?m-u)^package [\w.]+;").replace(&read_text(file), "").into_owned();
            File::new(&file.path, Data::new(text))
        };
        let saved = |own: &Source| Some(File { data: own.as_saved.clone()?, ..own.file.clone() });
        let own = || sources.iter().filter(|own| !own.supplied);
        Self {
            sources: own().filter_map(written).collect(),
            as_saved: own().filter_map(saved).collect(),
            copies: Vec::new(),
            tests: files.iter().filter(is_test).map(beside_sources).collect(),
        }
    }

    /// Notes that the file at `path` was made from `original`.
    pub(super) fn add_copy(&mut self, path: &str, original: &File) {
        let written = self.of_file(original).map_or(original.data.clone(), |own| own.data);
        self.sources.push((path.to_owned(), original.data.digest, written));
    }

    /// Whether the student wrote the source at `path`.
    pub(super) fn has(&self, path: &str) -> bool {
        self.sources.iter().any(|(own, ..)| own == path)
    }

    /// What the author wrote in `file`, if the judge has rewritten that. It may be a copy under another path.
    pub fn of_file(&self, file: &File) -> Option<File> {
        let at_path = self.sources.iter().find(|(path, ..)| *path == file.path);
        let copied = || self.sources.iter().find(|(_, digest, _)| *digest == file.data.digest);
        let (.., data) = at_path.or_else(copied)?;
        (data.digest != file.data.digest).then(|| File { data: data.clone(), ..file.clone() })
    }

    /// Those of the student's tests that the commands in `scripts` are about, where they would look for them. Beside
    /// `given` tests, only a rule on the text means any that it does not name.
    pub fn tests_for(&self, scripts: &str, given: &[&File]) -> Vec<File> {
        if self.tests.is_empty() {
            return Vec::new();
        }
        let is_about_tests = match only_reads_text(scripts, given) {
            true => {
                pattern!(r"Test|TEST|EXPECT|test_|_test|tests?/|junit").is_match(scripts)
                    || scripts.contains("assert") && !scripts.contains('!')
            }
            false => {
                pattern!(r"junit|gtest").is_match(scripts)
                    && !given.iter().any(|file| {
                        ["java", "cpp", "cc"].contains(&file.extension())
                            && pattern!(r"@Test|TEST").is_match(&read_text(file))
                    })
            }
        };
        let descends = descends(scripts) || pattern!(r"tests?/").is_match(scripts);
        let place = |file: &File| match descends {
            true => file.clone(),
            false => File::new(file.name(), file.data.clone()),
        };
        self.tests
            .iter()
            .filter(|file| is_about_tests || scripts.contains(file.name()))
            .map(place)
            .collect()
    }
}
