//! The programs that a problem needs, and the Ubuntu packages that hold them.

use std::collections::BTreeSet;

use crate::language;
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

/// The shell's own words, and the programs of every Ubuntu and of the built-in languages' packages.
const ALWAYS_THERE: &str = "ar as awk base64 basename bash break cargo case cat cc cd chmod cmp comm \
    continue cp c++ cut date diff dirname done du echo egrep esac eval exit export expr false fgrep fi find \
    fold for g++ gcc grep gzip head jar java javac javap kill ld ln ls make md5sum mkdir mkfifo mktemp mv nl \
    nm node objdump od paste perl printf pwd python python3 read readelf realpath return rev rm rmdir rustc \
    sed seq set sh sha1sum sha256sum shift sleep sort stat strings tac tail tar tee test touch tr trap true \
    ulimit umask uniq unset wait wc yes";

/// After one of these words, the next is a program too.
const STARTERS: &str =
    "! command do elif else env exec if nice stdbuf then time timeout until while xargs";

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
                .extend(settings.checker.iter().flat_map(|checker| interpreters(&checker.tool)));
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

/// The programs that a command's words start. A shell's `-c` is followed.
fn started_by(words: &[String]) -> Vec<String> {
    let is_skipped = |word: &&String| {
        is_among(file_name(word), STARTERS)
            || word.contains('=')
            || word.starts_with(|c: char| c == '-' || c.is_ascii_digit())
    };
    let mut rest = words.iter().skip_while(is_skipped);
    let Some(first) = rest.next() else { return Vec::new() };
    let name = if first.starts_with('/') { file_name(first) } else { first };
    let is_name = name.starts_with(char::is_alphabetic)
        && name.chars().all(|c| c.is_alphanumeric() || "+-._".contains(c));
    match (rest.next().map(String::as_str), rest.next()) {
        (Some("-c"), Some(line)) if is_among(name, "sh bash") => in_command(line),
        _ => Vec::from_iter(is_name.then(|| name.to_owned())),
    }
}

/// The programs that a line of shell starts, up to any here-document.
fn in_command(line: &str) -> Vec<String> {
    let line = line.split("<<").next().unwrap_or(line).replace("\\\n", " ");
    let mut quote = None;
    let is_break = |c: char| {
        match (quote, c) {
            (None, '\'' | '"') => quote = Some(c),
            (Some(open), _) if open == c => quote = None,
            _ => {}
        }
        quote.is_none() && ";|&(\n".contains(c)
    };
    let commands = line.split(is_break).filter_map(shlex::split);
    commands.flat_map(|words| started_by(&words)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_each_program_of_a_command_and_nothing_else() {
        for (line, programs) in [
            ("sqlite3 :memory: < q.sql | sort 2>&1", "sqlite3 sort"),
            ("A=1 timeout -k 1 5 valgrind {run} && ./test; /usr/bin/gdb x", "valgrind gdb"),
            ("if ! jq . a; then python3 -c 'a; b | c'; fi", "jq python3 fi"),
            ("sh -c 'cmake . && make'\npython3 - <<END\nimport x\nEND", "cmake make python3"),
        ] {
            assert_eq!(in_command(line).join(" "), programs);
        }
    }
}
