//! The programs that a problem needs, and the Ubuntu packages that hold them.

use std::collections::BTreeSet;

use crate::language::{self, shell};
use crate::model::{Language, Problem, Tool, file_name};

/// Programs that are in no built-in language, each with its Ubuntu package.
const PACKAGES: [(&str, &str); 27] = [
    ("ant", "ant"),
    ("bc", "bc"),
    ("bison", "bison"),
    ("checkstyle", "checkstyle"),
    ("clang", "clang"),
    ("clang++", "clang"),
    ("clang-format", "clang-format"),
    ("cmake", "cmake"),
    ("cppcheck", "cppcheck"),
    ("ctest", "cmake"),
    ("flake8", "flake8"),
    ("flex", "flex"),
    ("gdb", "gdb"),
    ("gfortran", "gfortran"),
    ("ghc", "ghc"),
    ("git", "git"),
    ("go", "golang-go"),
    ("jq", "jq"),
    ("mvn", "maven"),
    ("nasm", "nasm"),
    ("npm", "npm"),
    ("ocaml", "ocaml-nox"),
    ("pylint", "pylint"),
    ("racket", "racket"),
    ("ruby", "ruby"),
    ("sqlite3", "sqlite3"),
    ("valgrind", "valgrind"),
];

/// The programs of every Ubuntu, and of the built-in languages' packages.
const ALWAYS_THERE: &str = "ar as awk base64 basename bash c++ cargo cat cc chmod cmp comm cp cut date diff \
    dirname du echo egrep env expr false fgrep find fold g++ gcc grep gzip head jar java javac javap kill ld \
    ln ls make md5sum mkdir mkfifo mktemp mv nl nm node objdump od paste perl printf pwd python python3 \
    readelf realpath rev rm rmdir rustc sed seq sh sha1sum sha256sum sleep sort stat stdbuf strings tac tail \
    tar tee test touch tr true uniq wc yes";

#[derive(Default)]
pub struct Needs {
    pub packages: BTreeSet<&'static str>,
    /// No package is known for these programs.
    pub unknown: BTreeSet<String>,
}

pub fn needs(problems: &[Problem]) -> Needs {
    let mut programs = BTreeSet::new();
    let builtin = language::builtin();
    for problem in problems {
        let settings = problem.cases.iter().map(|case| &case.settings);
        for settings in settings.chain([&problem.settings]) {
            let changed = settings.languages.iter().filter(|own| !builtin.contains(own));
            programs.extend(changed.flat_map(of_language));
            programs.extend(started_by(&settings.wrapper));
            programs
                .extend(settings.checker.iter().flat_map(|own| own.tools()).flat_map(interpreters));
        }
        programs.extend(problem.reference.iter().flat_map(interpreters));
        let lines = problem.cases.iter().filter_map(|case| case.kind.command());
        for line in lines.collect::<BTreeSet<_>>() {
            programs.extend(in_command(line));
            // `python3 -m pytest` needs the package too.
            let named = language::optional_packages().filter(|(program, _)| line.contains(program));
            programs.extend(named.map(|(program, _)| program.to_owned()));
        }
    }
    let mut needs = Needs { packages: language::packages().collect(), ..Needs::default() };
    for program in programs.into_iter().filter(|program| !is_among(program, ALWAYS_THERE)) {
        match language::optional_packages().chain(PACKAGES).find(|pair| pair.0 == program) {
            Some((_, package)) => drop(needs.packages.insert(package)),
            None => drop(needs.unknown.insert(program)),
        }
    }
    needs
}

fn is_among(word: &str, words: &str) -> bool {
    words.split(' ').any(|known| known == word)
}

fn of_language(language: &Language) -> Vec<String> {
    let started = [&language.build, &language.run].into_iter().flat_map(|words| started_by(words));
    started.chain(language.needs.iter().cloned()).collect()
}

/// The programs that the `#!` lines of a tool's files name.
fn interpreters(tool: &Tool) -> Vec<String> {
    let Tool::Source { files, .. } = tool else { return Vec::new() };
    let heads = files.iter().filter_map(|file| file.data.head(200).ok());
    let line = |head: &[u8]| {
        let text = String::from_utf8_lossy(head);
        text.lines().next()?.strip_prefix("#!").map(str::to_owned)
    };
    heads.filter_map(|head| line(&head)).flat_map(|line| in_command(&line)).collect()
}

fn started_by(words: &[String]) -> Vec<String> {
    match words {
        [shell, flag, line, ..] if flag == "-c" && shell.ends_with("sh") => in_command(line),
        _ => in_command(&shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default()),
    }
}

/// The programs that a line of shell starts, up to any here-document.
fn in_command(line: &str) -> Vec<String> {
    let programs = shell::programs_started_by(line.split("<<").next().unwrap_or(line));
    programs.iter().map(|program| file_name(program).to_owned()).collect()
}
