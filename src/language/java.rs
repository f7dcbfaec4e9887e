//! Java's rules on names, which students' files and LMS downloads seldom keep.

use std::sync::LazyLock;

use regex::Regex;

/// The names in one source file.
#[derive(Debug, Default, PartialEq)]
pub struct Outline {
    /// The top-level public type, after which the file must be named.
    pub public: Option<String>,
    /// The binary name of the class that has `main`. Other classes may have one for their tests.
    pub main: Option<String>,
}

/// `code` has had its comments and strings blanked.
pub fn outline(code: &str) -> Outline {
    static TOKEN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"[\w$.]+|[{};(]").expect("a valid pattern"));
    let tokens: Vec<_> = TOKEN.find_iter(code).map(|token| token.as_str()).collect();
    let (mut outline, mut package) = (Outline::default(), String::new());
    let mut mains = Vec::new();
    // For each open brace, the type that it opens, if it opens one.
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
            public final class Outer<T> { Object k = Outer.class; static class In { public static void main(String[] a) {} } }";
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
