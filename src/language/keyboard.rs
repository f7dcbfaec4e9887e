//! The signs of a program that was only ever run at a keyboard.

use super::c;
use super::pattern::pattern;

/// Whether Java, JavaScript or Rust may throw away the input that follows the line which it reads.
pub fn takes_one_line(text: &str) -> bool {
    if text.contains("System.in") {
        return has_several_java_readers(&c::blanked(text));
    }
    let has = |sign: &str| text.contains(sign);
    has(".question(")
        || has("process.stdin")
            && pattern!(r#"(?:on|once|addListener)\(["'`]data"#).is_match(text)
            && !pattern!(r#"\(["'`](?:end|close)"#).is_match(text)
        || has("stdin()") && has("BufReader::new(")
}

/// A reader in a static field, or one at the top of `main`, is made only once.
fn has_several_java_readers(code: &str) -> bool {
    let mut places = code.match_indices("System.in").map(|(at, _)| &code[..at]);
    let Some(before) = places.next() else { return false };
    let statement = before.rsplit([';', '{', '}']).next().unwrap_or_default();
    let in_main = before.rsplit_once(" main").map_or("", |(_, rest)| rest);
    let is_made_once = statement.contains("static ")
        || in_main.matches('{').count() == in_main.matches('}').count() + 1
            && !pattern!(r"\}[^;{}]*\)[^;{}()]*\{").is_match(in_main);
    places.next().is_some() || !is_made_once
}

/// Whether C or C++ calls `read` on its standard input.
pub fn reads_descriptor(text: &str) -> bool {
    text.contains("read") && pattern!(r"(?-u)\bread *\( *(?:0|STDIN_FILENO) *,").is_match(text)
}

/// Whether Python or Java reads a line and drops it, as a program does to keep its window open.
pub fn waits_for_enter(text: &str) -> bool {
    let python = pattern!(r#"(?m)^[ \t]*input\((?:"[^"\n]*"|'[^'\n]*')?\)[ \t]*(?:#.*)?$"#);
    let java = pattern!(
        r"(?-u)[;{}]\s*(?:\w+|new Scanner\(System\.in\))\.nextLine\(\);\s*(?:(?:\w+\.close\(|System\.exit\(0)\);\s*)*\}"
    );
    text.contains("input(") && python.is_match(text)
        || text.contains("nextLine") && java.is_match(&c::blanked(text))
}
