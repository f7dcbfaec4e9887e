//! Starter files that a student has not filled in.

use std::collections::HashSet;

use super::c;
use super::dependencies::read_text;
use super::pattern::pattern;
use super::source::is_own_code;
use super::versions::{is_hidden, is_in_old_folder, is_older_version, side_of};
use crate::model::{File, Problem};

/// Whether a source holds only comments, imports, and functions that do nothing, or is marked as
/// unfinished and gives no result.
pub fn is_stub(file: &File) -> bool {
    let text = read_text(file);
    let code = pattern!(r#"(?s)""".*?"""|'''.*?'''|/\*.*?\*/"#).replace_all(&text, "");
    let idle = pattern!(
        r"(?x) ^(?:
            pass | \.\.\. | [{}];? | main\(\) | return(?:\ (?:None|null|0))?;?
            | raise\ NotImplementedError.* | import\ [a-z.*]+;? | (?:using|package)\ [^;]*;
            | (?:def|class|if\ __name__)\ [^=]*(?:=[^:]*)?:(?:\ pass)?
            | (?:public|class|int|void|fn|function)\ [^;={]*\{?\}?
        )?\s*(?:(?:\#|//).*)?$"
    );
    // Starter code often reads the input, and leaves the rest to do.
    let is_left_open = pattern!(r"(?i-u)\bto ?do\b|your code").is_match(&text)
        && !pattern!(r"print|puts|putc|cout|console|echo|write|return +[^0N\s;]")
            .is_match(&pattern!(r"(?m)^[ \t]*(?:#|//).*").replace_all(&code, ""));
    is_left_open || code.lines().all(|line| idle.is_match(line.trim()))
}

/// Whether the file at `path` is a part of the current work, and not of an old version or a tool.
pub fn is_current(path: &str) -> bool {
    !is_in_old_folder(path) && !is_hidden(path)
}

/// The reason to leave work ungraded whose `stub` would be graded in place of `other`.
pub fn doubt_about_stub(stub: &str, other: &str) -> String {
    format!(
        "{stub} is not filled in, and the answer may be {other}; remove the one that does not count"
    )
}

/// Says so if a required source is a stub, and another file may be its filled-in copy.
pub fn stub_beside_work(files: &[File], problem: &Problem) -> Option<String> {
    let is_required = |file: &&File| {
        problem.handin.required.contains(&file.path)
            && (is_own_code(file, &problem.settings.languages) || file.extension() == "sh")
            && file.stem() != "__init__"
    };
    files.iter().filter(is_required).find_map(|stub| {
        let is_work = |other: &&File| {
            (other.name() == stub.name() || fills_in(other, stub, problem))
                && other.path != stub.path
                && is_current(&other.path)
                && other.path.rsplit('/').skip(1).all(|folder| side_of(folder).is_none())
                && !is_stub(other)
        };
        let other = files.iter().find(is_work).filter(|_| is_stub(stub))?;
        Some(doubt_about_stub(&stub.path, &other.path))
    })
}

/// Whether `other` has a name that nobody asked for, and defines a function that `stub` leaves empty.
fn fills_in(other: &File, stub: &File, problem: &Problem) -> bool {
    let functions = |file: &File| -> HashSet<String> {
        let text = read_text(file);
        match file.extension() {
            "py" => pattern!(r"(?m-u)^def (\w+)")
                .captures_iter(&text)
                .map(|own| own[1].to_owned())
                .collect(),
            _ => c::names_with_bodies(&c::without_comments_and_strings(&text)),
        }
    };
    other.extension() == stub.extension()
        && !problem.handin.required.contains(&other.path)
        && !problem.handin.supplied.iter().any(|own| own.name() == other.name())
        && !is_older_version(&other.path, &stub.path)
        && functions(other).intersection(&functions(stub)).any(|name| name != "main")
}

/// Says so if the program starts at a stub, and a file with a longer form of its name is filled in.
pub fn stub_before_version(files: &[File], entry: &str) -> Option<String> {
    let stub =
        files.iter().filter(|file| file.path.ends_with(entry)).min_by_key(|own| own.path.len())?;
    let is_work = |other: &&File| {
        other.extension() == stub.extension()
            && other.stem().strip_prefix(stub.stem()).is_some_and(|rest| !rest.is_empty())
            && is_current(&other.path)
            && !is_older_version(&other.path, &stub.path)
            && !pattern!(r"(?i-u)test|example|sample|demo|copy").is_match(other.stem())
            && !is_stub(other)
    };
    let other = files.iter().find(is_work).filter(|_| is_stub(stub))?;
    Some(doubt_about_stub(&stub.path, &other.path))
}
