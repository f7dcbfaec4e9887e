//! Telling a mistake in the problem's own source from one that a student's file caused in it.

use super::c;
use super::output::{is_native, places_in};
use super::pattern::pattern;
use crate::model::{Case, File, file_name};

/// The first error in a compiler's `log`, if it lies in one of the `supplied` files and is not the
/// kind that a missing or different declaration of the student's would cause.
pub fn error_in_supplied<'a>(
    language_name: &str,
    log: &'a str,
    supplied: &[File],
) -> Option<&'a str> {
    let lines: Vec<_> = log.lines().collect();
    let first = lines
        .iter()
        .position(|line| pattern!(r"(?:^|: )(?:fatal )?error\b|^\w+Error: ").is_match(line))?;
    // Python and Node name the place before the error, and Rust after it.
    let place = |line: &&'a str| places_in(line).next().map(|(path, _)| path);
    let near = lines[first..].iter().take(2).chain(lines[..first].iter().rev());
    let path = near.filter_map(place).next().or_else(|| log.split(':').next())?;
    let file = supplied.iter().find(|file| file.name() == file_name(path))?;
    let is_syntax = pattern!(
        r"error: (?:expected |stray |missing terminating|illegal |unclosed |reached end of file|not a statement|.* expected$)|unclosed delimiter|^(?:Syntax|Indentation|Tab)Error"
    );
    let is_own = is_syntax.is_match(lines[first])
        || is_native(language_name)
            && !lines[first].contains("fatal")
            && stands_alone(file, supplied);
    is_own.then_some(lines[first])
}

/// Whether the C or C++ `file` is compiled without any file of the student's.
fn stands_alone(file: &File, supplied: &[File]) -> bool {
    let includes_only_supplied = |file: &File| {
        let text =
            String::from_utf8_lossy(&file.data.head(1 << 20).unwrap_or_default()).into_owned();
        let is_supplied = |name: &str| supplied.iter().any(|own| own.name() == file_name(name));
        c::local_headers(&text).all(is_supplied)
    };
    supplied.iter().filter(|other| c::is_header(other)).chain([file]).all(includes_only_supplied)
}

/// The line of `stderr` that says that a command cannot be read, or that it or one of the `supplied`
/// files needs a module or a script that is not there.
/// `is_left_out` says whether the problem has a file of some name that it does not supply.
pub fn lack_in<'a>(
    stderr: &'a str,
    supplied: &[File],
    is_left_out: impl Fn(&str) -> bool,
) -> Option<&'a str> {
    let of_command = pattern!(
        r"(?m)^sh: \d+: (?:Syntax error|\[\[: not found|source: not found|Bad substitution).*|^sh: -c: line \d+: syntax error.*|^\S*ld: cannot find -l.*|^Can't locate \S+ in @INC|^\S+: error: unrecognized (?:command.line option|argument to).*|^[a-z0-9]+: (?:invalid|unrecognized) option.*|^sed: can't read (?:s/|:).*|^\S*(?:pytest|__main__\.py): error: unrecognized arguments: .*|^\S*python[\d.]*: (?:No module named |can't open file |Error while finding module ).*"
    );
    let of_file = pattern!(
        r#"(?m)^  File "([^"]+)".*\n(?:    .*\n)*((?:ModuleNotFound|Syntax|Indentation|Tab)Error: .*)|^Error: (Cannot find module .*)\nRequire stack:\n- (.*)"#
    );
    let is_supplied = |path: &str| supplied.iter().any(|file| file.name() == file_name(path));
    let of_script = pattern!(
        r"(?m)^([^:\n]+): (?:line )?[0-9]+: ((?:[Ss]yntax error|\[\[: not found|source: not found|Bad substitution).*)|^(.+):[0-9]+\n.*\n[ \t^]*\n\n(SyntaxError: (?:Unexpected|missing|Invalid) .*)"
    );
    let in_supplied =
        of_file.captures_iter(stderr).chain(of_script.captures_iter(stderr)).find_map(|found| {
            let (path, line) = match found.get(3) {
                Some(line) if line.as_str().starts_with("Cannot find") => (found.get(4)?, line),
                Some(path) => (path, found.get(4)?),
                None => (found.get(1)?, found.get(2)?),
            };
            is_supplied(path.as_str()).then_some(line.as_str())
        });
    let names_unusable_file = |line: &&str| {
        let mut words = line.split([' ', ':', '\'', '"']).filter(|word| !word.is_empty());
        if line.starts_with("sh: ") && line.ends_with(": Permission denied") {
            return words.any(is_supplied);
        }
        line.contains("No such file") && words.any(|word| !is_supplied(word) && is_left_out(word))
    };
    let of_command = of_command.find(stderr).map(|found| found.as_str());
    let of_build = pattern!(
        r"(?m)^([^:\s]+):[0-9]+:(?: (\*\*\* missing separator)|[0-9]+: (error: unused .*\[-Werror.*)|[0-9]+: (fatal error: .*No such file.*)\n.*# *include *<)"
    );
    let of_build = of_build.captures(stderr).map(|found| found.extract::<2>().1);
    let in_build = of_build.filter(|[path, _]| is_supplied(path)).map(|[_, error]| error);
    let in_build = in_build.or_else(|| {
        error_in_supplied("", stderr, supplied).filter(|line| line.contains(": error: "))
    });
    of_command.or(in_supplied).or(in_build).or_else(|| stderr.lines().find(names_unusable_file))
}

/// What `stderr` says, if the case's wrapper refuses to start, or its command lacks its input or its answer.
pub fn refusal_in<'a>(stderr: &'a str, case: &Case) -> Option<&'a str> {
    let line = case.kind.command().unwrap_or_default();
    let data =
        pattern!(r"(?:\{run\}[^|;&<]*< *|\| *(?:diff|cmp)(?: -[a-zA-Z]+)* - )([0-9A-Za-z_./-]+)");
    let mut paths = data.captures_iter(line).map(|found| found.extract::<1>().1[0]);
    let lack = |path| stderr.lines().find(|own| own.contains(path) && own.contains("No such file"));
    if let Some(lack) =
        paths.find_map(|path| lack(path).filter(|_| line.matches(path).count() == 1))
    {
        return Some(lack);
    }
    let wrapper = file_name(case.settings.wrapper.first()?);
    let first = stderr.lines().next()?;
    first.split_once(": ").filter(|(speaker, _)| file_name(speaker) == wrapper).map(|_| first)
}

/// What pytest says in `text`, if a test in one of the `supplied` files lacks a fixture.
pub fn missing_fixture<'a>(text: &'a str, supplied: &[File]) -> Option<&'a str> {
    let message = pattern!(r"file ([^\n]+), line [0-9]+(?:.*\n)+?E +(fixture '[^']+' not found)");
    let found = message.captures(text)?;
    let is_supplied = supplied.iter().any(|file| file.name() == file_name(&found[1]));
    found.get(2).filter(|_| is_supplied).map(|line| line.as_str())
}

/// The line of `stderr` that says that a call's `setup` itself failed, outside the submission's code.
pub fn error_in_setup(stderr: &str) -> Option<&str> {
    let found = pattern!(r#"(?m)^  File "<setup>", .*\n(\w+Error: .*)\n?\z"#).captures(stderr)?;
    found.get(1).map(|line| line.as_str().split(". Did you ").next().unwrap_or_default())
}
