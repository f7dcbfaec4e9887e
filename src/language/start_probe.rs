//! Finding out whether a command starts the sources that it is given, or only reads them.

use super::dependencies::read_text;
use super::pattern::pattern;
use crate::model::{Data, File};

/// A script that takes the place of `source`. Once it is started or imported, it makes the file `mark` in
/// the folder `$JUDGE_MARKS`.
pub fn probe_for(source: &File, mark: &str) -> Option<File> {
    let (code, sign) = match source.extension() {
        "py" => (
            format!("import os\nopen(os.environ.get('JUDGE_MARKS', '.') + '/{mark}', 'w').close()"),
            "#",
        ),
        "js" | "cjs" | "mjs" => (
            format!(
                "const mark = (fs) => fs.writeFileSync((process.env.JUDGE_MARKS ?? '.') + '/{mark}', '');\n\
             if (typeof require === 'function') mark(require('fs')); else import('fs').then(mark);"
            ),
            "//",
        ),
        "sh" => (format!(": > \"${{JUDGE_MARKS:-.}}/{mark}\""), "#"),
        _ => return None,
    };
    let text = read_text(source);
    let first_line = text.lines().next().filter(|line| line.starts_with("#!")).unwrap_or_default();
    // A script may search the file before it starts it.
    let comments: String = text.lines().flat_map(|line| [sign, " ", line, "\n"]).collect();
    Some(File { data: Data::new(format!("{first_line}\n{code}\n{comments}")), ..source.clone() })
}

/// Whether `line`, or a script among the `given` files, may build a program. Without that, a command can
/// only read the source of a compiled language.
pub fn builds_program(line: &str, given: &[&File]) -> bool {
    let scripts =
        given.iter().filter(|file| ["sh", "py", "js", "pl", ""].contains(&file.extension()));
    let is_used = |file: &&&File| line.contains(file.name()) || line.contains("make");
    let text =
        scripts.filter(is_used).fold(line.to_owned(), |all, file| all + "\n" + &read_text(file));
    let builder = pattern!(
        r"(?-u)(?:^|[\s!-\-/:-@`{])(?:g?cc|clang|c?make|javac?|rustc|cargo|CC|CXX|source)\b|[gc]\+\+|(?m:^\. )"
    );
    builder.is_match(&text)
        && !pattern!(r#"[ "']-(?:E[ "']|fpreprocessed|fsyntax-only)"#).is_match(&text)
}
