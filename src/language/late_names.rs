//! Names that a Python module defines only after it has read input, which an import has none of.

use super::dependencies::read_text;
use super::lacking_in_build::REMEDY;
use super::pattern::pattern;
use super::source::identifiers;
use crate::model::File;

/// Says so if `stderr` may only show that one of `files` was imported, and never came to such a definition.
pub fn lack_in(stderr: &str, files: &[File]) -> Option<String> {
    let modules = || files.iter().filter(|file| file.extension() == "py").map(read_text);
    let has_line =
        |test: &dyn Fn(&str) -> bool| modules().any(|text| lines_after_input(&text).any(test));
    let imports = stderr.matches(", in <module>").count();
    let has_stopped = stderr.contains("EOFError")
        && imports > 1
        && has_line(&|line| {
            pattern!(r"^[ \t]+(?:def |import |from |[A-Z][A-Z_]* *=)").is_match(line)
        });
    let lacks_import = || {
        let missed = pattern!(r"(?-u)NameError: name '(\w+)' is not defined").captures(stderr)?;
        // Where the program was started, its author has seen the same error.
        let is_started = !stderr.contains("<call>") && imports == 1 && modules().count() == 1;
        let imports_it = |line: &str| {
            line.split_once("import ").is_some_and(|(_, names)| {
                names.starts_with('*') || identifiers(names).any(|own| own == &missed[1])
            })
        };
        Some(!is_started && has_line(&imports_it))
    };
    (has_stopped || lacks_import() == Some(true))
        .then(|| format!("it defines a name only after it has read input, which an import has none of; move that up, {REMEDY}"))
}

/// The lines of the blocks outside any function or guard, from the first use of `input` on.
fn lines_after_input(text: &str) -> impl Iterator<Item = &str> {
    let (mut is_in_block, mut has_read) = (false, false);
    text.lines().filter(move |line| {
        if !line.is_empty() && !line.starts_with([' ', '\t', '#']) {
            is_in_block = pattern!(r"^(?:try|if|el[a-z]+|while|for|with)[ :]").is_match(line)
                && !line.contains("__name__");
        }
        has_read |= line.contains("input(");
        is_in_block && has_read
    })
}
