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
    /// These may be prompts with such an end, or rows of dashes. They match anywhere, and a second group is the start of a number.
    pub open_ends: Vec<Regex>,
    /// The same for labels such as `Difference-`.
    pub joined_dashes: Vec<Regex>,
    /// The prompts that end as questions do.
    pub closed: Vec<String>,
    /// Whether any text ends with a dash.
    pub has_dash_at_end: bool,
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
        let all = |pattern: &regex::Regex| {
            let found = texts.iter().flat_map(|text| pattern.captures_iter(text));
            Vec::from_iter(found.map(|found| found.extract::<1>().1[0]))
        };
        let prompts = all(prompt);
        let numbered =
            all(pattern!(r#"(?:["'`]|\\[nt])([^"'`\n\\]*[A-Za-z]{2}(?: ?#?[0-9]+| -))["'`]"#));
        let dashed = all(pattern!(
            r#"(?:["'`]|\\[nt])([^"'`\n\\]*[A-Za-z]{2}-)(?:["'`]|%[0-9.]*l*[difug]|\$?\{|\$[(A-Za-z])"#
        ));
        let anywhere = |text: &&str| {
            let (start, end) = split_end(text).filter(|(start, end)| {
                text.ends_with(end) && !start.trim_end().ends_with([':', '='])
            })?;
            // After a word and a space, the same text is the end of another.
            let before = if start.is_empty() { "^" } else { "(?:^ *|[^ ]|[^A-Za-z] +)" };
            Regex::new(&format!("(?m)({before}{start}){end}(-?[0-9])")).ok()
        };
        let dash = pattern!(r#":-(?:%|\$[({A-Za-z]|\{|["'`])"#);
        Self {
            has_dash_before_value: texts.iter().any(|text| dash.is_match(text)),
            closed: prompts
                .iter()
                .filter(|text| text.trim_end().ends_with([':', '?', '>']))
                .take(MOST_PROMPTS)
                .map(|text| text.to_string())
                .collect(),
            has_dash_at_end: texts.iter().any(|text| text.contains("-\"") || text.contains("-'")),
            open_ends: prompts
                .iter()
                .chain(&numbered)
                .filter_map(anywhere)
                .take(MOST_PROMPTS)
                .chain(Regex::new("(?m)(^|[^-:])--+([0-9])"))
                .collect(),
            joined_dashes: dashed.iter().filter_map(anywhere).take(MOST_PROMPTS).collect(),
            prompts: prompts
                .iter()
                .filter_map(|prompt| pattern_for(prompt))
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
    let (start, end) = split_end(prompt)?;
    start.contains(char::is_alphabetic).then(|| Regex::new(&format!("^({start}){end}")).ok())?
}

/// Patterns for the start of `text`, and for the number or dash at its end.
fn split_end(text: &str) -> Option<(String, &str)> {
    let end = pattern!(r"(?:[0-9]+|-|%l*[disf]|\$?\{[^}]*\})$").find(text)?;
    let start =
        Vec::from_iter(field().split(&text[..end.start()]).map(regex::escape)).join("[0-9]+");
    Some((start, if field().is_match(end.as_str()) { "[0-9]" } else { end.as_str() }))
}
