//! Java's rules on names, which students' files and LMS downloads seldom keep.

use std::sync::LazyLock;

use regex::Regex;

/// The names in one source file.
#[derive(Debug, Default, PartialEq)]
pub struct Outline {
    /// The top-level public type, after which the file must be named.
    pub public: Option<String>,
    /// The binary name of the class that has `main`.
    pub main: Option<String>,
}

/// `code` has had its comments and strings blanked.
pub fn outline(code: &str) -> Outline {
    static TOKEN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"[\w$.]+|[{};(]").expect("a valid pattern"));
    let tokens: Vec<_> = TOKEN.find_iter(code).map(|token| token.as_str()).collect();
    let (mut outline, mut package) = (Outline::default(), String::new());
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
                    && outline.main.is_none()
                    && tokens[index.saturating_sub(4)..index].contains(&"static") =>
            {
                let names: Vec<&str> = open.iter().flatten().copied().collect();
                outline.main = (!names.is_empty()).then(|| format!("{package}{}", names.join("$")));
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
    }
}
