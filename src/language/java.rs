//! Java: its rules on names, which students' files and LMS downloads seldom keep, its class path,
//! and its stack traces.

use super::c::without_comments_and_strings;
use super::crash::{Crash, place};
use super::pattern::pattern;
use crate::model::File;

pub fn is_source(file: &File) -> bool {
    file.extension() == "java"
}

/// Whether it declares a module. An IDE writes such a file, and may ask for a test framework in it.
pub fn is_module_descriptor(file: &File) -> bool {
    file.name() == "module-info.java"
}

/// The path that the compiler requires of `file`, if it is Java and has a public type.
pub fn proper_path(file: &File, text: &str) -> Option<String> {
    if !is_source(file) {
        return None;
    }
    let public = outline(&without_comments_and_strings(text)).public?;
    let folder = file.path.strip_suffix(file.name()).unwrap_or_default();
    Some(format!("{folder}{public}.java"))
}

/// The binary name of the class in `text` at which the program starts.
pub fn main_class(text: &str) -> Option<String> {
    outline(&without_comments_and_strings(text)).main
}

/// The class path: `dir`, and then each jar among `files` as `path` spells it.
pub fn class_path(dir: &str, files: &[File], path: impl Fn(&str) -> String) -> String {
    let jars = files.iter().filter(|file| file.extension() == "jar").map(|jar| path(&jar.path));
    std::iter::once(dir.to_owned()).chain(jars).collect::<Vec<_>>().join(":")
}

pub fn read_crash(stderr: &str) -> Option<Crash> {
    let trace = &stderr[stderr.find("Exception in thread \"")?..];
    let exception =
        pattern!(r#"(?m)^Exception in thread "[^"]*" (?:[\w$]+\.)*([\w$]+)(?::(.*))?$"#);
    let exception = exception.captures(trace)?;
    // The library's frames start with their module and a slash.
    let own_frame = pattern!(r"(?m)^\tat [\w$.<>]+\(([\w$]+\.java):(\d+)\)");
    let own_place = own_frame.captures(trace).and_then(|frame| place(&frame));
    Some(Crash::from_captures(&exception, own_place))
}

/// The names in one source file.
#[derive(Debug, Default, PartialEq)]
struct Outline {
    /// The top-level public type, after which the file must be named.
    public: Option<String>,
    /// The binary name of the class that has `main`. Other classes may have one for their tests.
    main: Option<String>,
}

/// `code` has had its comments and strings blanked.
fn outline(code: &str) -> Outline {
    let tokens = pattern!(r"[\w$.]+|[{};(]").find_iter(code);
    let tokens: Vec<_> = tokens.map(|token| token.as_str()).collect();
    let (mut outline, mut package) = (Outline::default(), String::new());
    let mut mains = Vec::new();
    // `open` has an item for each open brace: the type that the brace opens, if it opens one.
    let (mut open, mut declared, mut public) = (Vec::new(), None, false);
    for (index, &token) in tokens.iter().enumerate() {
        let next = |ahead: usize| tokens.get(index + ahead).copied().unwrap_or("");
        match token {
            "package" if open.is_empty() => package = format!("{}.", next(1)),
            "public" => public = open.is_empty(),
            "class" | "interface" | "enum" | "record"
                if next(1).starts_with(|c: char| c.is_alphabetic() || c == '_') =>
            {
                declared = Some(next(1));
                if public && outline.public.is_none() {
                    outline.public = Some(next(1).to_owned());
                }
            }
            "void"
                if (next(1), next(2)) == ("main", "(")
                    && tokens[index.saturating_sub(4)..index].contains(&"static") =>
            {
                let names: Vec<&str> = open.iter().flatten().copied().collect();
                mains.extend((!names.is_empty()).then(|| names.join("$")));
            }
            "{" => {
                open.push(declared.take());
                public = false;
            }
            "}" => drop(open.pop()),
            ";" => declared = None,
            _ => {}
        }
    }
    let rank =
        |name: &String| (Some(name) != outline.public.as_ref(), name != "Main", name.contains('$'));
    outline.main = mains.into_iter().min_by_key(rank).map(|name| package + &name);
    outline
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_class_that_has_main() {
        let code = "package a.b; class Helper { int record; void main(int x) {} }
            public final class Outer<T> { Object k = Outer.class;
                static class In { public static void main(String[] a) {} } }";
        assert_eq!(
            outline(code),
            Outline { public: Some("Outer".into()), main: Some("a.b.Outer$In".into()) }
        );
        for (code, main) in [
            ("class Stack { M } public class Sum { M }", "Sum"),
            ("class Sum { static class Node { M } M }", "Sum"),
            ("class Stack { M } class Main { M }", "Main"),
        ] {
            let code = code.replace(" M ", " public static void main(String[] a) {} ");
            assert_eq!(outline(&code).main.unwrap(), main, "{code}");
        }
    }
}
