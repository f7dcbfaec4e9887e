//! Putting a variable into a shell command as one word, whatever quotes surround that place.

use super::pattern::pattern;

/// What is open at some place in a script. Each number is the index at which its text begins.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Open {
    SingleQuote(usize),
    DoubleQuote(usize),
    Parenthesis,
    Backtick,
    /// The current line of a here-document.
    Document(usize),
}

/// The quotes or the here-document that are open at the end of `script`.
fn open_at_end(script: &str) -> Option<Open> {
    let (bytes, mut open, mut delimiter) = (script.as_bytes(), Vec::new(), None);
    let mut next = 0;
    while let Some(&byte) = bytes.get(next) {
        let before = next.checked_sub(1).map_or(b' ', |index| bytes[index]);
        next += 1;
        match (open.last().copied(), byte) {
            (Some(Open::SingleQuote(_)), b'\'')
            | (Some(Open::DoubleQuote(_)), b'"')
            | (Some(Open::Parenthesis), b')')
            | (Some(Open::Backtick), b'`') => drop(open.pop()),
            (Some(Open::Document(start)), b'\n') => {
                open.pop();
                if delimiter.take_if(|end| *end == script[start..next].trim()).is_none() {
                    open.push(Open::Document(next));
                }
            }
            (Some(Open::SingleQuote(_) | Open::Document(_)), _) => {}
            (_, b'\\') => next += 1,
            (_, b'`') => open.push(Open::Backtick),
            (_, b'(') if before == b'$' => open.push(Open::Parenthesis),
            (Some(Open::DoubleQuote(_)), _) => {}
            (_, b'(') => open.push(Open::Parenthesis),
            (_, b'\'') => open.push(Open::SingleQuote(next)),
            (_, b'"') => open.push(Open::DoubleQuote(next)),
            (_, b'#') if before.is_ascii_whitespace() => {
                next += script[next..].find('\n').unwrap_or(script.len());
            }
            (_, b'<') if before != b'<' => {
                let found = pattern!(r#"^<-? *['"\\]?([A-Za-z_]+)"#).captures(&script[next..]);
                delimiter = found.and_then(|own| Some(own.get(1)?.as_str())).or(delimiter);
            }
            (_, b'\n') if delimiter.is_some() => open.push(Open::Document(next)),
            _ => {}
        }
    }
    open.pop().filter(|own| !matches!(own, Open::Parenthesis | Open::Backtick))
}

/// Whether the end of `script` is outside all quotes.
pub fn ends_unquoted(script: &str) -> bool {
    open_at_end(script).is_none()
}

/// How to write the exported `variable` directly after `script`.
pub fn variable_after(script: &str, variable: &str) -> String {
    // Another shell reads such a text, and would split a value that had been filled in already.
    // After `env -i`, though, it would not have the variable.
    let is_for_shell = |start: usize| {
        !script[..start].contains("env -")
            && pattern!(r"(?-u)(?:\b(?:ba|da|z|k)?sh(?: +[\w-]+)* +-[a-z]*c|\beval) +$")
                .is_match(&script[..start - 1])
    };
    match open_at_end(script) {
        None => format!(r#""${variable}""#),
        Some(Open::Document(start)) if ends_unquoted(&script[start..]) => {
            format!(r#""${variable}""#)
        }
        Some(Open::SingleQuote(start)) if is_for_shell(start) => {
            variable_after(&script[start..], variable)
        }
        Some(Open::SingleQuote(_)) => format!(r#"'"${variable}"'"#),
        Some(Open::DoubleQuote(start))
            if is_for_shell(start) && ends_unquoted(&script[start..].replace("\\\"", "\"")) =>
        {
            format!(r#"\"\${variable}\""#)
        }
        Some(_) => format!("${{{variable}}}"),
    }
}

/// Replaces each `placeholder` by what `word` returns for the part of the script before it.
pub fn fill(script: &str, placeholder: &str, word: impl Fn(&str) -> String) -> String {
    let (mut filled, mut done) = (String::new(), 0);
    for (start, _) in script.match_indices(placeholder) {
        filled += &script[done..start];
        filled += &word(&script[..start]);
        done = start + placeholder.len();
    }
    filled + &script[done..]
}

/// Returns `script`, changed so that a here-document gets the values of the judge's variables although its
/// delimiter is in quotes. The document may be for a program that knows no such variables.
pub fn with_documents_filled(script: &str) -> String {
    let start = pattern!(r#"<<(-? *)['"]([A-Za-z_]+)['"](.*\n)"#);
    let Some(found) = start.captures(script) else { return script.to_owned() };
    let (before, rest) = (&script[..found.get_match().start()], &script[found.get_match().end()..]);
    let lines = rest.split_inclusive('\n').take_while(|line| line.trim() != &found[2]);
    let (text, after) = rest.split_at(lines.map(str::len).sum());
    let after = with_documents_filled(after);
    if !text.contains("${JUDGE_") || !ends_unquoted(before) {
        return format!("{before}{}{text}{after}", &found[0]);
    }
    let text = pattern!(r"[\\$`]").replace_all(text, r"\$0").replace(r"\${JUDGE_", "${JUDGE_");
    format!("{before}<<{}{}{}{text}{after}", &found[1], &found[2], &found[3])
}
