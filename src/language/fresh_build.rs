//! Commands that build the program for themselves, and must not get the judge's earlier build in place of their own.

use bstr::ByteSlice;

use super::c;
use super::dependencies::read_text;
use super::make::is_makefile;
use super::pattern::pattern;
use crate::model::File;

/// The files around a command.
pub struct Around<'a> {
    /// Those that the problem supplies.
    pub supplied: &'a [File],
    /// Those that its case brings.
    pub of_case: &'a [File],
    /// Those that were built from.
    pub sources: &'a [File],
}

/// `line`, changed so that its first step builds anew, if its result could otherwise be that of the earlier build.
pub fn with_fresh_build(line: &str, around: &Around) -> Option<String> {
    if line.contains("{run}") {
        return None;
    }
    let steps = [
        (makes_classes(line, around), "find . -name '*.class' -delete; "),
        (makes_usual_program(line, around), "rm -f a.out; "),
        (script_reads_warnings(line, around), "export MAKEFLAGS=B; "),
    ];
    let before: String =
        steps.iter().filter(|(is_due, _)| *is_due).map(|(_, step)| *step).collect();
    let rebuilding = with_all_remade(line, around);
    (!before.is_empty() || rebuilding.is_some())
        .then(|| format!("{before}{}", rebuilding.as_deref().unwrap_or(line)))
}

/// Make would find nothing to do, where the command reads its warnings, sets its flags or changes a source.
fn with_all_remade(line: &str, around: &Around) -> Option<String> {
    let first =
        pattern!(r#"\A(\s*(?:! )?make)((?: +(?:[0-9A-Za-z_=+.,/-]|"[^"]*"|'[^']*')+)*)([^;\n]*)"#)
            .captures(line)?;
    let (_, [start, words, rest]) = first.extract();
    let words = shlex::split(words)?;
    let is_target = |word: &&String| {
        !word.starts_with('-') && !word.contains('=') && word.parse::<u32>().is_err()
    };
    let is_variant = |word: &String| pattern!(r"^(?:debug|release|asan|sanitize)$").is_match(word);
    let step = rest.split("&&").next().unwrap_or_default().replace("/dev/null", "");
    let is_read = step.replace("||", "").contains('|') || pattern!(r"> *[A-Za-z/]").is_match(&step);
    let builds_all = words.iter().filter(is_target).all(|word| word == "all");
    let is_due = words.iter().any(|word| {
        word.contains("FLAGS=")
            || word.starts_with("CC=")
            || word.starts_with("CXX=")
            || is_variant(word)
    }) || builds_all
        && (is_read
            || words.iter().any(|word| word.contains('='))
            || around.of_case.iter().any(c::is_header))
        || words.iter().filter(is_target).any(|target| has_own_variables(target, around));
    (is_due && !minds_earlier_build(line)).then(|| format!("{start} -B{}", &line[start.len()..]))
}

/// Whether `commands` remove the earlier build, or ask what is left to do after it.
fn minds_earlier_build(commands: &str) -> bool {
    pattern!(r#"up.to.date|othing to be|touch|utime|make +-[a-z]*[qnB]|[ "']clean"#)
        .is_match(commands)
}

/// Whether the Makefile sets a variable for `target` and what that needs.
fn has_own_variables(target: &str, around: &Around) -> bool {
    let text = around
        .sources
        .iter()
        .find(|file| is_makefile(&file.path))
        .map(read_text)
        .unwrap_or_default();
    let mut rules = text.lines().filter_map(|line| line.strip_prefix(target));
    rules.any(|rest| pattern!(r"(?-u)^ *: *\w+ *[+:]?= *-").is_match(rest))
}

/// Whether `line` starts a script of the problem's that looks for warnings in what Make prints.
fn script_reads_warnings(line: &str, around: &Around) -> bool {
    let is_started =
        |file: &&File| ["sh", "py"].contains(&file.extension()) && line.contains(file.name());
    let mut scripts =
        around.supplied.iter().chain(around.of_case).filter(is_started).map(read_text);
    scripts
        .any(|text| text.contains("make") && text.contains("arning") && !minds_earlier_build(&text))
}

/// `line` without Make's words on an earlier build, where its output is to be `expected`.
pub fn with_make_silent(line: &str, expected: &[u8]) -> Option<String> {
    let rest = line.strip_prefix("make &&")?;
    let shows_build = ["make", "cc", "++"].iter().any(|word| expected.contains_str(word));
    (!shows_build).then(|| format!("make -s &&{rest}"))
}

/// Whether its first step is to make the classes that it runs.
fn makes_classes(line: &str, around: &Around) -> bool {
    let into_folder =
        pattern!(r"(?-u)\A\s*javac -d (\w+) [\w*. /]+&&[ -~]*?\bjava -cp (\w+) ").captures(line);
    let by_make = pattern!(r"\A\s*make(?: -s)?(?: all)? *(?:>|&&|;|$)").is_match(line)
        && around.sources.iter().any(|file| is_makefile(&file.path));
    (into_folder.is_some_and(|found| found[1] == found[2]) || by_make)
        && around.sources.iter().any(|file| file.extension() == "java")
        && !around.sources.iter().chain(around.of_case).any(|file| file.extension() == "class")
}

/// Whether its first step is a compiler, or a script of the student's, that is to make `a.out`.
fn makes_usual_program(line: &str, around: &Around) -> bool {
    let first = line.trim_start().split([';', '\n', '&']).next().unwrap_or_default();
    let compiles = pattern!(r"^(?:g?cc|clang|(?:clang|[gc])\+\+) ").is_match(first)
        && !pattern!(r" -(?:[cES](?: |$)|o|fsyntax|M)").is_match(first);
    let script = pattern!(r"^(?:(?:ba)?sh |\./)((?:build|compile)\.sh) *$").captures(first);
    let is_own =
        |name: &str| around.supplied.iter().chain(around.of_case).all(|file| file.path != name);
    line.contains("a.out") && (compiles || script.is_some_and(|found| is_own(&found[1])))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_command_that_means_to_build_builds_anew() {
        let around = Around { supplied: &[], of_case: &[], sources: &[] };
        for (line, fresh) in [
            ("! make 2>&1 | grep warning", Some("! make -B 2>&1 | grep warning")),
            ("make 2>err; test ! -s err", Some("make -B 2>err; test ! -s err")),
            ("make CFLAGS=\"-g -O0\" && ./lab", Some("make -B CFLAGS=\"-g -O0\" && ./lab")),
            ("make -s debug && ./lab", Some("make -B -s debug && ./lab")),
            ("cc main.c; ./a.out", Some("rm -f a.out; cc main.c; ./a.out")),
            ("make >/dev/null 2>&1 && ./lab | sort", None),
            ("make test | grep OK", None),
            ("make | grep 'up to date'", None),
            ("cc -c main.c && ./a.out", None),
        ] {
            assert_eq!(with_fresh_build(line, &around).as_deref(), fresh, "{line}");
        }
    }
}
