//! Looks further for a problem's answer when no file has its name.
//!
//! Only names decide, and never scores. Work that may be the answer, but is not clearly so, leaves
//! the student ungraded.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use super::entries::{Entry, Finder};
use super::gather::{MOST_ARCHIVES, files_in};
use super::match_problem::is_named_for;
use crate::content::{entry_name, read_hand_in};
use crate::language::{is_current, reachable};
use crate::model::{Note, NoteKind, Problem, Submission, Ungradable, list, split_extension};

/// A file with one of these words in its name is about an answer, and may not be one.
const ASIDE: [&str; 10] =
    ["test", "tests", "tester", "old", "backup", "bak", "starter", "template", "helper", "utils"];

/// Splits a name at its marks, its inner capitals and the edges of its numbers.
fn words(name: &str) -> Vec<String> {
    let letters: Vec<_> = name.chars().collect();
    let is_one_word = |a: &char, b: &char| {
        a.is_numeric() && b.is_numeric()
            || a.is_alphabetic() && b.is_alphabetic() && !(a.is_lowercase() && b.is_uppercase())
    };
    let runs = letters.chunk_by(is_one_word).filter(|run| run[0].is_alphanumeric());
    runs.map(|run| String::from_iter(run).to_lowercase()).collect()
}

/// Tells whether one of the problem's names is among the words of `stem`.
fn mentions(stem: &str, problem: &Problem) -> bool {
    let own = words(crate::language::without_copy_mark(stem).as_deref().unwrap_or(stem));
    let aliases = problem.aliases.iter().map(|alias| split_extension(alias).0);
    aliases.chain([problem.id.as_str()]).map(words).any(|name| {
        let is_name =
            |part: &[String]| part.concat() == name.concat() || unpadded(part).eq(unpadded(&name));
        (0..own.len()).any(|from| (from..own.len()).any(|to| is_name(&own[from..=to])))
    })
}

/// `words` without the zeros that pad a number, as in `q01`.
fn unpadded(words: &[String]) -> impl Iterator<Item = &str> {
    words.iter().map(|word| word.trim_start_matches('0'))
}

impl<'a> Finder<'a> {
    /// Returns the problem that an entry is named for, or else the only one that its name mentions.
    pub fn problem_of(&self, entry: &Entry) -> Option<&'a Problem> {
        let exact = self.problems.iter().find(|problem| is_named_for(entry, problem));
        let mut near = self.problems.iter().filter(|problem| mentions(entry.stem(), problem));
        exact.or_else(|| near.next().filter(|_| near.next().is_none()))
    }

    /// Returns the innermost of `file` and its folders under `root` that is named for a problem.
    fn named_part(&self, root: &Path, file: &Entry) -> Option<(&'a Problem, Entry)> {
        let folders = file.path.ancestors().skip(1).take_while(|&folder| folder != root);
        let folders = folders.map(|path| Entry {
            name: entry_name(path),
            path: path.to_owned(),
            is_dir: true,
            is_link: false,
        });
        let mut parts = std::iter::once(file.clone()).chain(folders);
        parts.find_map(|part| Some((self.problem_of(&part)?, part)))
    }

    /// Lists the paths under `root` of the sources that are named for `problem`, or whose folder is.
    /// Tests, old versions and the like are left out.
    pub fn possible_answers(&self, problem: &Problem, root: &Path) -> Vec<String> {
        let is_named = |file: &Entry| {
            file.is_runnable(problem)
                && !file.is_binary()
                && self.named_part(root, file).is_some_and(|(owner, _)| owner.id == problem.id)
        };
        let shown = |file: Entry| Some(file.path.strip_prefix(root).ok()?.display().to_string());
        let mut paths: Vec<_> = files_in(root).filter(is_named).filter_map(shown).collect();
        let is_aside = |path: &str| words(path).iter().any(|word| ASIDE.contains(&word.as_str()));
        paths.retain(|path| is_current(path) && !is_aside(path));
        paths.sort();
        paths
    }

    /// Whether the name of `file` mentions a problem that has another program of its exact name
    /// beside it, as `ex1_2.py` does beside `ex1.py`.
    fn is_spare(&self, file: &Entry) -> bool {
        let Some(owner) = self.problem_of(file) else { return false };
        let is_answer = |other: &Entry| {
            other.stem() == owner.id
                && other.is_runnable(owner)
                && std::fs::read(&other.path).ok() != std::fs::read(&file.path).ok()
        };
        let beside = || self.entries(file.path.parent()?).ok();
        file.stem() != owner.id
            && file.is_runnable(owner)
            && !file.is_binary()
            && !words(file.stem()).iter().any(|word| ASIDE.contains(&word.as_str()))
            && beside().is_some_and(|all| all.iter().any(is_answer))
    }

    /// Lists the programs and archives under `root` that are no other problem's answer, nor only its helper.
    fn unclaimed(&self, problem: &Problem, root: &Path) -> Vec<Entry> {
        let is_given = |file: &Entry| {
            let given = self.problems.iter().flat_map(|own| &own.handin.supplied);
            given.into_iter().any(|own| own.name() == file.name)
        };
        // The assignment may have problems that are not in this run.
        let is_for_sibling = |file: &Entry| {
            file.stem() != problem.id
                && problem.dir.join("..").join(file.stem()).join("problem.toml").is_file()
        };
        let (mut free, mut answers) = (Vec::new(), BTreeMap::<PathBuf, Vec<String>>::new());
        // Source may have been saved as text, or without its ending.
        let may_be_source = |file: &Entry| {
            ["", "txt", "text"].contains(&split_extension(&file.name).1.to_lowercase().as_str())
                && mentions(file.stem(), problem)
                && !file.is_binary()
        };
        let may_be_answer = |file: &Entry| self.may_hold_program(file) || may_be_source(file);
        for file in files_in(root).filter(|file| may_be_answer(file) && !is_given(file)) {
            let owner = self.named_part(root, &file).map(|(owner, _)| &owner.id);
            if is_for_sibling(&file)
                || owner.is_some_and(|id| *id != problem.id) && !self.is_spare(&file)
            {
                let folder = file.path.parent().unwrap_or(root).to_owned();
                answers.entry(folder).or_default().push(file.name);
            } else {
                free.push(file);
            }
        }
        let is_named = |file: &Entry| {
            self.named_part(root, file).is_some_and(|(owner, _)| owner.id == problem.id)
                && !words(file.stem()).iter().any(|word| ASIDE.contains(&word.as_str()))
        };
        let named = Vec::from_iter(free.iter().filter(|file| is_named(file)).cloned());
        for (folder, names) in answers {
            if free.is_empty() {
                break;
            }
            let files = read_hand_in(&folder, &folder, self.excluded_paths, |_| false);
            let used = reachable(files.unwrap_or_default(), &names);
            let used: HashSet<_> = used.iter().map(|file| folder.join(&file.path)).collect();
            free.retain(|file| !used.contains(&file.path));
        }
        // One answer may build on another.
        if free.is_empty() {
            free.extend(named);
        }
        free.sort_by(|a, b| a.path.cmp(&b.path));
        free
    }

    /// Returns the answer to `problem` in `work`, which has no file of its name. Returns `None` if
    /// nothing there could be the answer. Archives are opened to a depth of `depth`.
    pub fn misnamed_answer(
        &mut self,
        problem: &Problem,
        work: &Submission,
        depth: usize,
    ) -> Option<Submission> {
        let root = work.path.as_ref().ok()?;
        let shown = |path: &Path| path.strip_prefix(root).unwrap_or(path).display().to_string();
        let (mut found, mut unknown) = (BTreeMap::new(), Vec::new());
        let mut archives = 0;
        for file in self.unclaimed(problem, root) {
            let is_clear = |part: &Entry| {
                (part.is_dir || part.is_archive() || part.is_runnable(problem) && !part.is_binary())
                    && !words(part.stem()).iter().any(|word| ASIDE.contains(&word.as_str()))
            };
            let named = self.named_part(root, &file).filter(|(owner, _)| owner.id == problem.id);
            let named = named.map(|(_, part)| part).filter(is_clear);
            let at = |path: &Path| Submission { path: Ok(path.to_owned()), ..work.clone() };
            archives += usize::from(file.is_archive());
            match named {
                _ if problem.handin.strict => unknown.push(shown(&file.path)),
                Some(part) if part.is_dir || part.is_archive() => {
                    found.insert(shown(&part.path), at(&part.path));
                }
                Some(part) => {
                    let beside = at(part.path.parent().unwrap_or(root));
                    let answer = Submission { focus: vec![part.name], ..beside };
                    found.insert(shown(&part.path), answer);
                }
                None if file.is_archive() && depth > 0 && archives <= MOST_ARCHIVES => {
                    let inside = self.unpack_archives(at(&file.path));
                    let answer = self.answer_in(problem, &inside, depth - 1);
                    match answer.path {
                        Ok(_) => drop(found.insert(shown(&file.path), answer)),
                        Err(Ungradable::NothingForProblem(_)) => {}
                        Err(_) => unknown.push(shown(&file.path)),
                    }
                }
                None => unknown.push(shown(&file.path)),
            }
        }
        // An archive that is named for one problem may hold the answers to all.
        if found.is_empty() && depth > 0 && !problem.handin.strict {
            let is_for_other = |file: &Entry| {
                file.is_archive() && self.problem_of(file).is_some_and(|own| own.id != problem.id)
            };
            let packed: Vec<_> = files_in(root).filter(is_for_other).take(MOST_ARCHIVES).collect();
            for file in packed {
                let inside = Submission { path: Ok(file.path.clone()), ..work.clone() };
                let inside = self.unpack_archives(inside);
                let answer = self.answer_in(problem, &inside, depth - 1);
                if answer.path.is_ok() && inside.path.is_ok_and(|path| path.is_dir()) {
                    found.insert(shown(&file.path), answer);
                }
            }
        }
        if found.len() == 1 {
            let (name, mut answer) = found.pop_first()?;
            let text = format!("The answer to {} was taken from {name}.", problem.id);
            answer.notes.push(Note::new(NoteKind::NameCorrected, text));
            return Some(answer);
        }
        let names: Vec<_> = found.into_keys().chain(unknown).collect();
        let why = format!(
            "no file is named for {0}, but the answer may be in {1}; \
            name the one that counts {2}, or remove what is no answer",
            problem.id,
            list(&names, 5),
            problem.aliases.first().cloned().unwrap_or_else(|| format!("{}.<ext>", problem.id)),
        );
        // With one problem, work that has none of its names is listed among the zeros.
        (!names.is_empty() && self.problems.len() > 1)
            .then(|| Submission { path: Err(Ungradable::Unreadable(why)), ..work.clone() })
    }
}
