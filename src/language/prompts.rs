//! The prompts in a source whose ends could be read as a part of a number.

use regex::bytes::Regex;

use super::pattern::pattern;
use crate::content::decode;
use crate::model::File;

const MOST_PROMPTS: usize = 20;

/// Patterns whose group is a text without its end.
pub struct OpenTexts {
    /// These are printed just before the program reads, and end with a number or a dash.
    pub prompts: Vec<Regex>,
    /// These are such as `Sum is:-`, whose dash may after all be a minus sign.
    pub labels: Vec<Regex>,
    /// Whether any `:-` stands before a value, also one that is not sure to be a label's.
    pub has_dash_before_value: bool,
}

impl OpenTexts {
    pub fn of(files: &[&File]) -> Self {
        let prompt = pattern!(
            r#"(?x) (?:input|question)\(f?["'`](?:[^"'`\n]*\\n)?([^"'`\n\\]+)["'`]
            | (?:print[f!]?\(|<<\ *|write\(|echo\ -n\ |printf\ )["'`](?:[^"'`\n]*\\n)?([^"'`\n\\]+)["'`][^;"\n]*[;\n]\s*
                (?:[^;"\n]*flush[^;\n]*;\s*)? [^;"\n]*(?:scanf|cin\ *>>|\.next|read|gets|getline|input\(\))"#
        );
        let texts = Vec::from_iter(
            files.iter().filter_map(|file| Some(decode(&file.data.head(1 << 16).ok()?))),
        );
        let prompts = texts.iter().flat_map(|text| prompt.captures_iter(text));
        let dash = pattern!(r#":-(?:%|\$[({A-Za-z]|\{|["'`])"#);
        Self {
            has_dash_before_value: texts.iter().any(|text| dash.is_match(text)),
            prompts: prompts
                .filter_map(|found| pattern_for(found.extract::<1>().1[0]))
                .take(MOST_PROMPTS)
                .collect(),
            labels: texts.iter().flat_map(|text| dashed_labels(text)).take(MOST_PROMPTS).collect(),
        }
    }
}

/// A dash may be a minus sign where the label also stands without it, and in a program with branches or a lone colon.
fn dashed_labels(text: &str) -> impl Iterator<Item = Regex> {
    let label = pattern!(
        r#"(?:["'`]|\\[nt])((?:[^"'`\n\\]*[A-Za-z})] *)?:|-{2,})(-{1,2})(?:%[0-9.]*l*[difug]|\$?\{|["'] *(?:<<|[+),]))"#
    );
    let may_write_sign = pattern!(r#"[<>]=? *0|0 *[<>]|else|["']:["']"#).is_match(text);
    let is_signed = move |found: &regex::Captures| {
        let line = text[..found.get_match().start()].rsplit('\n').next().unwrap_or_default();
        line.trim_start().starts_with(['#', '/']) || may_write_sign && found[1].ends_with(':')
    };
    let labels = label
        .captures_iter(text)
        .filter(move |found| !is_signed(found))
        .map(|found| found.extract::<2>().1);
    let is_dashed = |[label, _]: &[&str; 2]| {
        let mut rests = text.match_indices(label).map(|(at, _)| &text[at + label.len()..]);
        match *label {
            ":" => !rests.any(|rest| rest.starts_with(['"', '\'', '%', '{', '$'])),
            _ => label.starts_with('-') || rests.all(|rest| rest.starts_with('-')),
        }
    };
    labels.filter(is_dashed).filter_map(|[label, dashes]| {
        let parts = Vec::from_iter(field().split(label).map(regex::escape));
        Regex::new(&format!("^(.*?{}){dashes}", parts.join("-?[0-9.]+"))).ok()
    })
}

/// The place of a value in a format.
fn field() -> &'static regex::Regex {
    pattern!(r"%l*[disf]|\$?\{[^}]*\}")
}

fn pattern_for(prompt: &str) -> Option<Regex> {
    // An answer too may be printed just before the program reads.
    pattern!(r"(?i-u)\b(?:enter|type|give)\b|^ *input\b|:-$").find(prompt)?;
    let field = field();
    let end = pattern!(r"(?:[0-9]+|-|%l*[disf]|\$?\{[^}]*\})$").find(prompt)?;
    let start = Some(&prompt[..end.start()]).filter(|text| text.contains(char::is_alphabetic))?;
    let start = Vec::from_iter(field.split(start).map(regex::escape)).join("[0-9]+");
    let end = if field.is_match(end.as_str()) { "[0-9]" } else { end.as_str() };
    Regex::new(&format!("^({start}){end}")).ok()
}
