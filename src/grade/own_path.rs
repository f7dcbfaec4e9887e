//! A program that prints its own path, as a usage message does. The judge chooses that path, and it
//! differs for each program, while the expected text may have the reference's or the handout's.

use bstr::ByteSlice;

use crate::exec::Program;
use crate::language::pattern;
use crate::model::{Case, Data, File, Kind, PROGRAM_DIR, file_name};

/// An output that is larger than this is no usage message.
const LARGEST: u64 = 4096;
const MOST_TRIES: usize = 6;

/// The ways in which a program asks for its own path.
const SIGNS: [&str; 12] = [
    "argv[0]",
    ", *argv)",
    "basename(",
    "progname",
    "program_invocation",
    "__file__",
    "argparse",
    "$0",
    "${0",
    "process.argv[1]",
    "__filename",
    "env::args",
];

/// The names of the reference's files that ask for their own path, and so may print those names.
pub fn names_printed_by(reference: &[File]) -> Vec<String> {
    let asks = |file: &&File| {
        file.data.head(1 << 16).is_ok_and(|text| SIGNS.iter().any(|sign| text.contains_str(sign)))
    };
    reference.iter().filter(asks).map(|file| file.name().to_owned()).collect()
}

/// What `program` would have printed in place of `output`, had it been called as the expected text has it.
pub fn under_other_names(
    output: &Data,
    case: &Case,
    program: &Program,
    reference_names: &[String],
) -> Vec<Data> {
    let read = |data: &Data| {
        Some((data.len <= LARGEST).then(|| data.bytes().ok())??.to_str_lossy().into_owned())
    };
    let given = match &case.kind {
        Kind::Run(run) => run.args.join(" "),
        Kind::Command(command) => command.line.clone(),
        _ => return Vec::new(),
    };
    let Some((output, expected)) = read(output).zip(case.kind.expected().and_then(read)) else {
        return Vec::new();
    };
    let started = program.run.iter().rfind(|word| word.starts_with(PROGRAM_DIR));
    // A browser calls a second download `tool (1).sh`, which must stay one word.
    let name = started.map_or("", |path| file_name(path));
    let (output, name) = (output.replace(name, &name.replace(' ', "_")), name.replace(' ', "_"));
    let is_own = |word: &str| {
        !name.is_empty()
            && file_name(word) == name
            && !word.starts_with(".//")
            && (word.starts_with('/') || SIGNS.iter().any(|sign| program.source_has(sign)))
    };
    let is_of_reference = |word: &str| {
        word.starts_with("/judge/")
            || word.contains("/judge-run-")
            || reference_names.iter().any(|name| name == word)
    };
    // A program that mistakes its own path for its first argument is wrong.
    let input = read(&case.input).unwrap_or_default();
    let is_given = |word: &str| {
        words(&given).chain(words(&input)).any(|own| file_name(own) == file_name(word))
            || case.files.iter().any(|file| file.name() == file_name(word))
    };
    // A pattern has backslashes before its dots.
    let expected = expected.replace("\\.", ".");
    let mut others = Vec::new();
    for wanted in words(&expected) {
        let is_name = || {
            is_of_reference(wanted)
                || wanted.contains('.') && names_program(wanted, &expected)
                || wanted.starts_with("./")
                || [".py", ".sh", ".js"]
                    .iter()
                    .any(|end| wanted.ends_with(end) && name.ends_with(end))
                || program
                    .files()
                    .iter()
                    .any(|own| [own.stem(), own.name()].contains(&file_name(wanted)))
        };
        let may_stand_for_it = |word: &&str| {
            let is_literal = || {
                is_of_reference(wanted)
                    && word.contains(char::is_alphabetic)
                    && names_program(word, &output)
            };
            *word != wanted && (is_own(word) || is_literal())
        };
        if let Some(word) = (is_name() && !is_given(wanted))
            .then(|| words(&output).find(may_stand_for_it))
            .flatten()
        {
            let renamed = output.replace(word, wanted);
            // The length of the name decides where `argparse` breaks its lines.
            let is_rewrapped = renamed.split_whitespace().eq(expected.split_whitespace())
                && program.source_has("argparse");
            others.push(Data::new(if is_rewrapped { expected.clone() } else { renamed }));
        }
        if others.len() == MOST_TRIES {
            break;
        }
    }
    others
}

/// Whether a command itself looks for a usage message with the handout's name, where `program` may
/// print its own path. The judge never sees that output.
pub fn may_fail_by_path(case: &Case, program: &Program) -> bool {
    let Kind::Command(command) = &case.kind else { return false };
    let has_name = |text: &str| {
        pattern!(r"(?i-u)usage:? +(?:\\?\./\w|(?:\w+ )?\w+\.(?:py|js|sh)\b)").is_match(text)
    };
    let holds_name =
        |data: &Data| data.head(LARGEST as usize).is_ok_and(|text| has_name(&text.to_str_lossy()));
    let named = case
        .files
        .iter()
        .chain(&program.supplied)
        .filter(|file| command.line.contains(file.name()));
    let written = command.expected_files.iter().filter_map(|(_, data)| data.as_ref());
    command.expected.is_none()
        && (has_name(&command.line) || named.map(|file| &file.data).chain(written).any(holds_name))
        && program.source_has("sage")
        && SIGNS.iter().chain(&["v[0]"]).any(|sign| program.source_has(sign))
}

/// Whether `word` is the program in a usage message of `text`.
fn names_program(word: &str, text: &str) -> bool {
    let usage = pattern!(
        r"(?i-u)\b(?:usage|run as|run like):? +(?:(?:python3?|node|(?:ba)?sh) +)?([\w./-]+)"
    );
    usage.captures_iter(text).any(|found| &found[1] == word)
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || ":;,'\"".contains(c)).filter(|word| !word.is_empty())
}
