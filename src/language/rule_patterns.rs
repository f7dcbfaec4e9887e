//! The patterns such as `*.h` or `src/*.java` in a rule, and the graded sources that they do not reach.

use std::collections::{BTreeMap, BTreeSet};

use globset::{GlobBuilder, GlobMatcher};

use super::c;
use super::dependencies::read_text;
use super::pattern::pattern;
use super::searches::{descends, is_work, kin_of};
use super::source::{Source, is_own_code};
use super::table::builtin;
use super::versions::folder_of;
use crate::model::{Data, File, file_name, split_extension};

struct Pattern<'a> {
    word: &'a str,
    matcher: GlobMatcher,
}

impl<'a> Pattern<'a> {
    fn all_in(scripts: &'a str) -> Vec<Self> {
        let is_pattern = |word: &&str| {
            pattern!(r"(?-u)^(?:[\w*-]+/)*(?:\*(?:\.(?:[ch](?:pp|c|h)?|java|py|js|rs))?|\w+\.\*)$")
                .is_match(word)
        };
        let words = scripts.split(|c: char| c.is_whitespace() || ";|&()".contains(c));
        let words = words.map(|word| word.trim_start_matches("./")).filter(is_pattern);
        let compile = |word| {
            let matcher =
                GlobBuilder::new(word).literal_separator(true).build().ok()?.compile_matcher();
            Some(Self { word, matcher })
        };
        BTreeSet::from_iter(words).into_iter().filter_map(compile).collect()
    }

    fn ending(&self) -> &str {
        split_extension(self.word).1
    }

    fn is_for_headers(&self) -> bool {
        self.ending().starts_with('h')
    }

    /// The `own` sources of the kind that it is for, in its folder or below that.
    fn kin<'f>(&'f self, own: &'f [&'f File]) -> Vec<&'f File> {
        let languages = builtin();
        let is_code = |file: &&File| {
            let stem = file_name(self.word).strip_suffix(".*");
            is_work(file)
                && is_own_code(file, &languages)
                && stem.is_none_or(|own| own == file.stem())
        };
        let mut kin = match self.ending() {
            "" | "*" => Vec::from_iter(own.iter().copied().filter(is_code)),
            _ if self.is_for_headers() => Vec::from_iter(
                own.iter().copied().filter(is_code).filter(|file| c::is_header(file)),
            ),
            _ => kin_of(self.word, own).collect(),
        };
        let is_in_tests = |file: &File| {
            Source::data(File::new(format!("{}a", folder_of(&file.path)), Data::default()))
                .is_test()
        };
        kin.retain(|file| file.path.starts_with(folder_of(self.word)) && !is_in_tests(file));
        kin
    }
}

/// Copies of the `own` sources for each pattern in `scripts` that matches none of `files`, unless another pattern
/// finds those sources.
pub fn copies_for_patterns(scripts: &str, files: &[&File], own: &[&File]) -> Vec<File> {
    let patterns = if descends(scripts) { Vec::new() } else { Pattern::all_in(scripts) };
    let is_idle = |own: &&Pattern| {
        own.ending().len() > usize::from(own.word.ends_with('*'))
            && !folder_of(own.word).contains('*')
            && !files.iter().any(|file| own.matcher.is_match(&file.path))
    };
    let (mut copies, mut copied) = (BTreeMap::new(), BTreeSet::new());
    for pattern in patterns.iter().filter(is_idle) {
        for file in pattern.kin(own) {
            let is_found = files.iter().any(|other| {
                other.data.digest == file.data.digest && is_reached(other, &patterns, scripts)
            });
            if !is_found && !is_reached(file, &patterns, scripts) && copied.insert(&file.path) {
                let path =
                    |stem: &str| format!("{}{stem}.{}", folder_of(pattern.word), pattern.ending());
                let is_taken = copies.contains_key(&path(file.stem()));
                let stem = if is_taken {
                    file.path.replace(['/', '.'], "_")
                } else {
                    file.stem().to_owned()
                };
                copies.insert(path(&stem), file.data.clone());
            }
        }
    }
    copies.into_iter().map(|(path, data)| File::new(path, data)).collect()
}

fn is_reached(file: &File, patterns: &[Pattern], scripts: &str) -> bool {
    patterns.iter().any(|own| own.matcher.is_match(&file.path))
        || scripts.contains(&format!(" {}", file.path))
}

/// For each pattern in `scripts` that passes over some of the `own` sources, one of those, and a file with their text
/// that it matches. A source counts as seen if the patterns find its text among `files`.
pub fn passed_over_by_patterns(
    scripts: &str,
    files: &[&File],
    own: &[&File],
) -> Vec<(String, File)> {
    let patterns = if descends(scripts) { Vec::new() } else { Pattern::all_in(scripts) };
    let reached = files.iter().filter(|file| is_reached(file, &patterns, scripts));
    let seen = BTreeSet::from_iter(reached.map(|file| file.data.digest));
    let join = |pattern: &Pattern| {
        let mut missed = pattern.kin(own);
        missed.retain(|file| {
            !seen.contains(&file.data.digest) && !is_reached(file, &patterns, scripts)
        });
        let text = String::from_iter(missed.iter().map(|file| read_text(file) + "\n"));
        Some((
            missed.first()?.path.clone(),
            File::new(pattern.word.replace('*', "others"), Data::new(text)),
        ))
    };
    patterns.iter().filter_map(join).collect()
}
