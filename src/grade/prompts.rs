//! Prompts that run into the answer after them, where a keyboard's Enter would part the two.

use std::collections::BTreeSet;

use bstr::ByteSlice;

use super::outcome::Findings;
use crate::compare::is_search;
use crate::content::decode;
use crate::exec::Program;
use crate::language::pattern;
use crate::model::{Case, Data, Kind, Note, NoteKind};

const LARGEST: u64 = 1 << 20;
const MOST_PROMPTS: usize = 50;

/// `output` with a line end after each such prompt, if it has one and `case` leaves prompts free.
pub fn with_enter(output: &Data, case: &Case, program: &Program) -> Option<Data> {
    let how = &case.settings.comparison;
    let is_free = matches!(case.kind, Kind::Run(_))
        && case.settings.checker.is_none()
        && (is_search(how.mode) || how.extract.is_some());
    let output =
        (is_free && case.input.len > 0 && output.len <= LARGEST).then(|| output.bytes())?.ok()?;
    let part = |text: Vec<u8>, prompt: &String| text.replace(prompt, format!("{prompt}\n"));
    let text = open_prompts(program).iter().fold(output.to_vec(), part);
    (text.len() > output.len()).then(|| Data::new(text))
}

/// Says on `findings` that they are about such an output.
pub fn noted(findings: Findings) -> Findings {
    let text = "The output was read with Enter after each prompt, as at a keyboard.";
    Findings { note: Some(Note::new(NoteKind::ReadAs, text)), ..findings }
}

/// The program's prompts whose last character could be taken for the start of a number.
fn open_prompts(program: &Program) -> BTreeSet<String> {
    let prompt = pattern!(
        r#"(?x) ["']([^"'\n\\%{]*(?:(?i-u:enter|input|type|give)[^"'\n\\%{]*[0-9-]|[A-Za-z\ ]:-))["']
        \ *[);]"#
    );
    let texts = program
        .own_files()
        .into_iter()
        .filter_map(|file| Some(decode(&file.data.head(1 << 16).ok()?)));
    let prompts =
        |text: String| Vec::from_iter(prompt.captures_iter(&text).map(|found| found[1].to_owned()));
    texts.flat_map(prompts).take(MOST_PROMPTS).collect()
}
