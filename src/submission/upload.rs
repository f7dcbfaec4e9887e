//! Tells a whole program from a part of one, by comparing an upload with the earlier ones.

use std::path::Path;

use super::entries::{Entry, Finder};
use crate::content::decode;
use crate::language::{Uploaded, is_own_code, needed_by, pattern};
use crate::model::{File, Kind, Problem, list, may_be_needed, split_extension};

type Files<'a> = Vec<&'a Uploaded<'a>>;

/// An upload for one problem, and what the student had handed in before it.
pub struct Upload<'a> {
    finder: &'a Finder<'a>,
    problem: &'a Problem,
    is_one_problem: bool,
    new: Files<'a>,
    /// The files of the attempt that counts so far.
    current: Files<'a>,
    /// The last earlier file of each path that the upload does not have.
    earlier: Files<'a>,
    /// The upload's programs, without its tests and tools.
    code: Files<'a>,
    /// Those of `code` that answer this problem.
    answer: Files<'a>,
    /// What the upload leaves of the current answer.
    rest: Files<'a>,
    /// The files of the current answer that define what the upload defines too.
    outdated: Files<'a>,
    /// The code in `rest`, without its tests and tools.
    users: Files<'a>,
    /// The upload's files that `users` need.
    used: Files<'a>,
}

/// Tells whether the student's own code must start the program, with no driver to call it.
pub fn needs_start(problem: &Problem) -> bool {
    let is_code = |file: &File| is_own_code(file, &problem.settings.languages);
    problem.cases.iter().all(|case| matches!(case.kind, Kind::Run { .. }))
        && !problem
            .handin
            .supplied
            .iter()
            .any(|file| is_code(file) && !crate::language::is_header(file))
        && problem.handin.supplied_for.is_empty()
}

fn named(name: &str, is_dir: bool) -> Entry {
    Entry { name: name.to_owned(), path: Path::new("").into(), is_dir, is_link: false }
}

fn paths(files: &[&Uploaded]) -> String {
    list(files.iter().map(|own| &own.file.path), 5)
}

/// Tells whether a file may be a program in a form that cannot be run, such as `sum.py.txt`.
fn may_be_disguised(file: &File, problem: &Problem) -> bool {
    let is_source = |name| crate::language::is_runnable(name, b"", &problem.settings.languages);
    let (stem, ending) = split_extension(file.name());
    let is_build_file =
        problem.settings.languages.iter().flat_map(|own| &own.markers).any(|name| name == stem);
    ending == "ipynb"
        || may_be_needed(file.name()) && (is_source(stem) || ending == "txt" && is_build_file)
}

/// Tells whether a file may be a program that was saved without its ending. It then has the name of
/// the problem or of some `current` code, or a line that calls something.
fn may_lack_ending(own: &Uploaded, current: &[&Uploaded], problem: &Problem) -> bool {
    let name = own.file.name();
    let has_call = || {
        let text = decode(&own.file.data.head(4096).unwrap_or_default());
        pattern!(r"(?:print|input|log|main|\$)\(").is_match(&text)
    };
    own.file.extension().is_empty()
        && !own.is_build_file()
        && !own.is_code()
        && !own.is_executable()
        && may_be_needed(name)
        && (name == problem.id
            || current.iter().any(|old| old.is_code() && old.file.stem() == name)
            || has_call())
        && !own.file.data.head(256).unwrap_or_default().contains(&0)
}

fn has_path(files: &[&Uploaded], own: &Uploaded) -> bool {
    files.iter().any(|other| other.file.path.eq_ignore_ascii_case(&own.file.path))
}

impl<'a> Upload<'a> {
    /// The files are those of the upload, of the attempt that counts so far, and of all earlier ones.
    pub fn compare(
        finder: &'a Finder,
        problem: &'a Problem,
        is_one_problem: bool,
        files: [&'a [Uploaded<'a>]; 3],
    ) -> Self {
        let [new, current, earlier] = files.map(Vec::from_iter);
        let is_answer = |own: &&Uploaded| is_one_problem || owner(finder, own) == Some(&problem.id);
        let mut code = new.clone();
        code.retain(|own| own.is_code() || own.is_executable());
        code.retain(|own| !own.serves(&current) || finder.is_required(own.file.name()));
        let answer = code.iter().copied().filter(is_answer).collect();
        let mut rest: Vec<_> = current.iter().copied().filter(is_answer).collect();
        rest.retain(|own| !has_path(&new, own));
        let is_outdated =
            |old: &mut &Uploaded| !old.starts() && code.iter().any(|own| own.clashes_with(old));
        let outdated = rest.extract_if(.., is_outdated).collect();
        let users: Vec<_> = rest.iter().copied().filter(|own| own.is_code()).collect();
        let users: Vec<_> = users.iter().copied().filter(|own| !own.serves(&users)).collect();
        let mut used = needed_by(&users, &[&new[..], &earlier].concat());
        used.retain(|own| has_path(&new, own));
        Self {
            finder,
            problem,
            is_one_problem,
            new,
            current,
            earlier,
            code,
            answer,
            rest,
            outdated,
            users,
            used,
        }
    }

    fn is_answer(&self, own: &Uploaded) -> bool {
        self.is_one_problem || owner(self.finder, own) == Some(&self.problem.id)
    }

    fn answers_other_problem(&self, own: &Uploaded) -> bool {
        !self.is_one_problem && owner(self.finder, own).is_some_and(|id| id != self.problem.id)
    }

    fn is_used(&self, own: &Uploaded) -> bool {
        self.used.iter().any(|other| other.file.path == own.file.path)
    }

    fn is_changed(&self, own: &Uploaded) -> bool {
        let same =
            self.current.iter().find(|old| old.file.path.eq_ignore_ascii_case(&own.file.path));
        same.is_some_and(|old| old.file.data.bytes().ok() != own.file.data.bytes().ok())
    }

    /// Whether the earlier program or the problem has a use for this file of the upload.
    fn is_wanted(&self, own: &Uploaded) -> bool {
        let is_asked_for = || {
            self.finder.is_required(own.file.name())
                || self.is_changed(own) && self.finder.has_commands()
        };
        self.is_used(own) || self.is_one_problem && is_asked_for() || self.is_new_build_file(own)
    }

    /// Whether it replaces the build file of the earlier answer, or is one that the answer lacked.
    fn is_new_build_file(&self, own: &Uploaded) -> bool {
        self.is_answer(own)
            && match has_path(&self.current, own) {
                true => self.is_changed(own) && own.may_build(&self.rest),
                false => own.builds(&self.rest),
            }
    }

    pub fn is_for_other_problem(&self) -> bool {
        self.code.iter().any(|own| self.answers_other_problem(own))
    }

    pub fn is_whole(&self) -> bool {
        // Where the cases call the code, definitions are a whole answer.
        let is_library =
            |own: &Uploaded| !needs_start(self.problem) && own.is_source() && !self.is_used(own);
        self.answer.iter().any(|own| own.starts() || is_library(own))
    }

    /// Whether an upload that is no whole program belongs to the earlier one.
    pub fn is_part(&self) -> bool {
        let had_start = self.current.iter().any(|own| self.is_answer(own) && own.starts());
        let has_answer = !self.answer.is_empty();
        self.answer.iter().any(|own| !had_start || has_path(&self.current, own))
            || !needs_start(self.problem) && has_answer
            || (!self.is_for_other_problem() || has_answer)
                && self.new.iter().any(|own| self.is_wanted(own))
    }

    /// Whether it changes the program, so that its own time counts.
    pub fn is_new_code(&self) -> bool {
        self.code.iter().any(|own| self.is_answer(own) || self.is_used(own))
            || self.new.iter().any(|own| self.is_changed(own) && self.is_wanted(own))
    }

    pub fn doubt_as_part(&self) -> Option<String> {
        (!self.outdated.is_empty()).then(|| {
            format!(
                "{} may or may not replace {} of an earlier upload; \
                put the files that count in one upload",
                paths(&self.code),
                paths(&self.outdated)
            )
        })
    }

    /// Whether a new name says that its file is not the answer itself.
    fn is_named_as_aside(&self, own: &Uploaded) -> bool {
        let name = pattern!(r"(?i-u)bonus|^(?:extra|starter|example|sample)|[_-]old$");
        name.is_match(own.file.stem())
            && !name.is_match(&self.problem.id)
            && !has_path(&self.current, own)
    }

    /// The file of the upload that may be a later form of `old` under another name.
    fn stand_in_for(&self, old: &Uploaded) -> Option<&Uploaded<'a>> {
        let may_stand_in = |own: &&Uploaded| {
            !self.finder.is_required(own.file.name())
                && !own.is_no_answer()
                && !self.is_named_as_aside(own)
                && own.stands_for(old)
        };
        self.answer.iter().copied().find(may_stand_in).filter(|_| !has_path(&self.new, old))
    }

    pub fn doubt_as_whole(&self) -> Option<String> {
        let required = &self.problem.handin.required;
        let mut replaced = self.earlier.clone();
        replaced
            .retain(|own| required.contains(&own.file.path) && self.stand_in_for(own).is_some());
        if self.answer.iter().all(|own| self.is_named_as_aside(own)) {
            replaced.extend(&self.users);
        }
        if !replaced.is_empty() {
            return Some(format!(
                "{} may or may not replace {} of an earlier upload; keep only the upload that counts",
                paths(&self.answer),
                paths(&replaced)
            ));
        }
        let launchers: Vec<_> = self.users.iter().copied().filter(|own| own.starts()).collect();
        let are_modules =
            self.answer.iter().all(|own| !own.starts() || self.is_used(own) || own.is_no_answer());
        (needs_start(self.problem) && !launchers.is_empty() && are_modules).then(|| {
            format!(
                "{} may be a whole program, or a part of the earlier {}; \
                put the files that count in one upload",
                paths(&self.answer),
                paths(&launchers)
            )
        })
    }

    /// Names what may be meant as a program, in an upload that replaces nothing.
    pub fn doubt_as_aside(&self) -> Option<String> {
        let mut others = self.code.clone();
        others.retain(|own| self.answers_other_problem(own));
        let theirs = [needed_by(&others, &self.new), others].concat();
        let mut unsure = self.code.clone();
        unsure.extend(self.new.iter().filter(|own| may_be_disguised(&own.file, self.problem)));
        let is_news = |own: &Uploaded| self.is_changed(own) || !has_path(&self.current, own);
        unsure.extend(self.new.iter().filter(|own| {
            may_lack_ending(own, &self.current, self.problem)
                || !self.is_for_other_problem() && own.may_build(&self.rest) && is_news(own)
        }));
        unsure.retain(|own| {
            !theirs.iter().any(|other| other.file.path == own.file.path)
                && !self.answers_other_problem(own)
        });
        (!unsure.is_empty()).then(|| {
            format!(
                "{} of a later upload may be meant to replace this; \
                keep only the upload that counts",
                paths(&unsure)
            )
        })
    }

    /// The earlier files that a whole program needs.
    pub fn joined_to_whole(&self) -> Vec<File> {
        let build_files = self.new.iter().filter(|own| self.is_one_problem && own.is_build_file());
        self.joined(Vec::from_iter(self.answer.iter().chain(build_files).copied()), Vec::new())
    }

    /// The earlier files that make a program of a part.
    pub fn joined_to_part(&self) -> Vec<File> {
        let mut build_files = self.new.clone();
        build_files.retain(|own| self.is_new_build_file(own));
        self.joined([&self.answer[..], &self.rest, &build_files].concat(), self.rest.clone())
    }

    /// Adds to `joined` the earlier files that `program` needs or that the problem requires.
    fn joined(&self, program: Files<'a>, mut joined: Files<'a>) -> Vec<File> {
        let required = &self.problem.handin.required;
        joined.extend(needed_by(&program, &[&self.new[..], &self.earlier].concat()));
        joined.extend(
            self.earlier.iter().filter(|own| {
                required.contains(&own.file.path) && self.stand_in_for(own).is_none()
            }),
        );
        joined.retain(|own| !has_path(&self.new, own));
        joined.sort_by(|a, b| a.file.path.cmp(&b.file.path));
        joined.dedup_by(|a, b| a.file.path == b.file.path);
        joined.into_iter().map(|own| own.file.clone()).collect()
    }
}

/// Returns the id of the problem that a file, or else one of its folders, is named for.
fn owner<'a>(finder: &'a Finder, own: &Uploaded) -> Option<&'a str> {
    let mut parts = own.file.path.rsplit('/').enumerate();
    let found = parts.find_map(|(depth, name)| finder.problem_of(&named(name, depth > 0)));
    found.map(|problem| problem.id.as_str())
}
