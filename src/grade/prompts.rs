//! Prompts that run into the answer after them, where a keyboard's Enter would part the two.

use bstr::ByteSlice;
use regex::bytes::Regex;

use super::outcome::Findings;
use crate::compare::is_search;
use crate::content::decode;
use crate::exec::Program;
use crate::language::pattern;
use crate::model::{Case, Data, Kind, Note, NoteKind};

const LARGEST: u64 = 1 << 20;
const MOST_PROMPTS: usize = 20;

/// `output` without the ends of such prompts, if it has one and `case` leaves prompts free.
pub fn parted(output: &Data, case: &Case, program: &Program) -> Option<Data> {
    let how = &case.settings.comparison;
    let is_free = (matches!(case.kind, Kind::Run(_)) && case.input.len > 0
        || matches!(case.kind, Kind::Command(_)))
        && case.settings.checker.is_none()
        && (is_search(how.mode) || how.extract.is_some());
    let output = (is_free && output.len <= LARGEST).then(|| output.bytes())?.ok()?;
    let (prompts, mut text) = (open_prompts(program), Vec::new());
    // Further on in a line, the same words may be the label of the answer.
    for mut line in output.lines_with_terminator() {
        while let Some(found) = prompts.iter().find_map(|prompt| prompt.captures(line)) {
            text.extend([&found[1], b": "].concat());
            line = &line[found[0].len()..];
        }
        text.extend(line);
    }
    (text != *output).then(|| Data::new(text))
}

/// Whether the dash at the end of a prompt could make a wrong answer to `case` right.
pub fn may_gain_by_dash(case: &Case) -> bool {
    let expected = case.kind.expected().filter(|own| own.len < 64).and_then(|own| own.bytes().ok());
    expected.is_some_and(|text| {
        text.starts_with(b"-") && text.trim_ascii().find_byteset(b" \n").is_none()
    })
}

pub const UNSURE_DASH: &str = "the minus sign of its answer may be the dash at the end of its prompt; \
    give the case an `expected` with a label, or give the score in the adjustments file";

/// Says on `findings` that they are about such an output.
pub fn noted(findings: Findings) -> Findings {
    let text = "The end of a prompt was not read as the start of the answer.";
    Findings { note: Some(Note::new(NoteKind::ReadAs, text)), ..findings }
}

/// A pattern for each text that the program prints just before it reads, and that ends with a number or a
/// dash. Its group is the rest of that text.
fn open_prompts(program: &Program) -> Vec<Regex> {
    let prompt = pattern!(
        r#"(?x) (?:input|question)\(f?["'`](?:[^"'`\n]*\\n)?([^"'`\n\\]+)["'`]
        | (?:print[f!]?\(|<<\ *|write\(|echo\ -n\ |printf\ )["'`](?:[^"'`\n]*\\n)?([^"'`\n\\]+)["'`][^;"\n]*[;\n]\s*
            (?:[^;"\n]*flush[^;\n]*;\s*)? [^;"\n]*(?:scanf|cin\ *>>|\.next|read|gets|getline|input\(\))"#
    );
    let texts = program
        .own_files()
        .into_iter()
        .filter_map(|file| Some(decode(&file.data.head(1 << 16).ok()?)));
    let prompts = |text: String| {
        Vec::from_iter(
            prompt.captures_iter(&text).filter_map(|found| pattern_for(found.extract::<1>().1[0])),
        )
    };
    texts.flat_map(prompts).take(MOST_PROMPTS).collect()
}

fn pattern_for(prompt: &str) -> Option<Regex> {
    // An answer too may be printed just before the program reads.
    pattern!(r"(?i-u)\b(?:enter|type|give)\b|^ *input\b|:-$").find(prompt)?;
    let field = pattern!(r"%l*[disf]|\$?\{[^}]*\}");
    let end = pattern!(r"(?:[0-9]+|-|%l*[disf]|\$?\{[^}]*\})$").find(prompt)?;
    let start = Some(&prompt[..end.start()]).filter(|text| text.contains(char::is_alphabetic))?;
    let start = Vec::from_iter(field.split(start).map(regex::escape)).join("[0-9]+");
    let end = if field.is_match(end.as_str()) { "[0-9]" } else { end.as_str() };
    Regex::new(&format!("^({start}){end}")).ok()
}
