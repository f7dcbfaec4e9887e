//! Commands that search the sources with `grep`. One operand that is not there makes `grep` fail even
//! where it finds its text, so that `! grep goto *.c *.h` would pass all work without a header.

use std::collections::BTreeSet;

use super::dependencies::read_text;
use super::pattern::pattern;
use super::shell;
use super::stubs::is_current;
use super::table::is_vendored;
use super::versions::folder_of;
use crate::model::{Data, File, file_name, split_extension, stays_inside};

/// An empty file for each operand in `scripts` that names none of `files`. Its name is the very pattern,
/// which the shell then passes on. For a ban it holds the `own` sources that may be meant: those in
/// other folders or with an unusual ending.
pub fn stand_ins_for_search(scripts: &str, files: &[&File], own: &[&File]) -> Vec<File> {
    // An empty file would count as one that lacks the text.
    if !only_searches(scripts) || scripts.contains(":0") {
        return Vec::new();
    }
    let builds = pattern!(r"(?-u)\b(?:g?cc|clang|make|javac)\b|[gc]\+\+").is_match(scripts);
    let mut operands = BTreeSet::new();
    for word in searches_in(scripts).split(|c: char| c.is_whitespace() || ";|&()\"'=".contains(c)) {
        let word = word.trim_start_matches("./");
        match pattern!(r"^([0-9A-Za-z_/*]*\*\.)\{([a-z,]+)\}$").captures(word) {
            Some(found) => {
                operands.extend(found[2].split(',').map(|ending| format!("{}{ending}", &found[1])))
            }
            None => operands.extend([word.to_owned()]),
        }
    }
    let is_operand = |word: &String| {
        pattern!(r"^[0-9A-Za-z_/*]*\*\.(?:[ch](?:pp|c|h)?|java|py|js|rs)$").is_match(word)
            || !builds
                && scripts.matches(word).count() == 1
                && pattern!(r"^[0-9A-Za-z_/]+(?:\.h(?:pp)?|/)$").is_match(word)
    };
    let is_there = |word: &str| {
        let is_named = |file: &&File| match file_name(word).strip_prefix('*') {
            Some(ending) if word.starts_with("*/") || word.starts_with("**/") => {
                file.path.matches('/').count() == 1 && file.path.ends_with(ending)
            }
            Some(ending) => folder_of(&file.path) == folder_of(word) && file.path.ends_with(ending),
            None => file.path == word || word.ends_with('/') && file.path.starts_with(word),
        };
        files.iter().any(is_named)
    };
    let is_ban = !builds && scripts.contains("! grep ");
    let stand_in = |word: String| {
        // Beside an operand that finds the sources, another such as `src/*.c` needs nothing.
        let kin = kin_of(&word, own).filter(|_| is_ban && !word.contains('/'));
        let text: String = kin.map(|file| read_text(file) + "\n").collect();
        File::new(word, Data::new(text))
    };
    let is_absent = |word: &String| stays_inside(word.trim_end_matches('/')) && !is_there(word);
    operands.into_iter().filter(is_operand).filter(is_absent).map(stand_in).collect()
}

/// Whether `scripts` search, and have no step that may ask whether there is a file, or what it lacks.
pub(super) fn only_searches(scripts: &str) -> bool {
    scripts.contains("grep ")
        && !pattern!(r"(?-u)\b(?:ls|find|cd|stat) |(?:test|\[) (?:! )?-[defs] | -[a-zA-Z]*L")
            .is_match(scripts)
}

/// Whether `scripts` look into all folders.
pub(super) fn descends(scripts: &str) -> bool {
    pattern!(r"grep +(?:-[^ ]+ +)*-[A-Za-z]*[rR]|find ").is_match(scripts)
}

const TEXT_TOOLS: &str = "awk cat cmp cut diff echo egrep expr false fgrep find grep head ls printf sed sort tail test tr true uniq wc";

/// Whether `scripts` start nothing but tools for text, and those of the `given` files that they are.
pub fn only_reads_text(scripts: &str, given: &[&File]) -> bool {
    let starts = given.iter().filter(|file| file.extension() == "sh").flat_map(|file| {
        ["bash ./", "bash ", "sh ./", "sh ", "./"].map(|start| format!("{start}{}", file.path))
    });
    let scripts = starts.fold(scripts.to_owned(), |text, start| text.replace(&start, "true"));
    let is_text_tool = |name: &String| TEXT_TOOLS.split(' ').any(|tool| tool == name);
    !pattern!(
        r#"(?m-u)\{run\}|(?:^|[;&|(]) *(?:"?\./|\. |source |\{entry\}|"?\$[\w{])|python|-exec|> *\w+\.\w"#
    )
    .is_match(&scripts)
        && shell::programs_started_by(&scripts).iter().all(is_text_tool)
}

/// The sources among `own` that are in the language of the path or pattern `word`, and are no tests.
pub(super) fn kin_of<'a>(word: &'a str, own: &'a [&'a File]) -> impl Iterator<Item = &'a File> {
    let is_kin = move |file: &&File| match split_extension(word).1 {
        "c" => ["c", "cpp", "C"].contains(&file.extension()),
        "cpp" => ["cpp", "cc", "cxx", "CPP"].contains(&file.extension()),
        "py" => {
            file.extension().eq_ignore_ascii_case("py")
                || file.extension().is_empty() && is_python_script(file)
        }
        ending @ ("java" | "js" | "rs" | "sh") => file.extension() == ending,
        _ => false,
    };
    own.iter().copied().filter(is_kin).filter(|file| is_work(file))
}

pub(super) fn is_work(file: &File) -> bool {
    is_current(&file.path) && !is_vendored(&file.path) && !is_named_as_test(file.name())
}

pub(super) fn is_named_as_test(name: &str) -> bool {
    pattern!(r"^[Tt]ests?[_.A-Z]|[_.]tests?\.|Tests?\.").is_match(name)
}

fn is_python_script(file: &File) -> bool {
    file.executable
        && read_text(file)
            .lines()
            .next()
            .is_some_and(|line| line.starts_with("#!") && line.contains("python"))
}

/// The steps of `scripts` that start `grep`, or set a variable that it may be given.
fn searches_in(scripts: &str) -> String {
    let scripts = scripts.replace("\\\n", " ");
    let quoted = pattern!(r#"'[^']*'|"[^"]*""#);
    let plain = quoted.replace_all(&scripts, |found: &regex::Captures| {
        if found[0].contains("*.") { found[0].to_owned() } else { String::new() }
    });
    let is_search =
        |step: &&str| step.contains("grep ") || pattern!(r"^\s*[A-Za-z_]+=").is_match(step);
    Vec::from_iter(plain.split([';', '|', '&', '\n']).filter(is_search)).join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_grep_alone_is_given_gets_a_stand_in() {
        let source = File::new("lab.c", Data::default());
        let table: [(&str, &[&str]); 4] = [
            ("! grep -E '(a|b)' *.c *.h inc/", &["*.h", "inc/"]),
            ("F=\"*.c *.h\"; ! grep a $F", &["*.h"]),
            ("{run} out/ *.py | sed s/a/b/ && grep -r a out/", &[]),
            ("test -z \"$(grep -L ifndef *.h)\"", &[]),
        ];
        for (line, paths) in table {
            let files = stand_ins_for_search(line, &[&source], &[&source]);
            assert_eq!(Vec::from_iter(files.iter().map(|file| &*file.path)), paths, "{line}");
        }
    }
}
