//! Prompts that run into the answer after them, where a keyboard's Enter would part the two.

use bstr::ByteSlice;
use regex::bytes::Regex;

use crate::compare::{is_search, values_in};
use crate::exec::Program;
use crate::language::pattern;
use crate::model::{Case, Data, Kind, Mode, RunSpec};

const LARGEST: u64 = 1 << 20;
/// A terminal holds 4,095 bytes that have not been read.
const LARGEST_INPUT: u64 = 4000;
const MOST_LINES: usize = 200;

fn leaves_prompts_free(case: &Case) -> bool {
    let how = &case.settings.comparison;
    ((matches!(case.kind, Kind::Run(_)) || case.kind.prints().is_some()) && case.input.len > 0
        || matches!(case.kind, Kind::Command(_)))
        && case.settings.checker.is_none()
        && (is_search(how.mode) || how.extract.is_some())
}

/// The run of `spec` in which each line is typed when it is awaited, and its Enter shows in the output.
pub fn with_enter_shown(spec: &RunSpec, case: &Case, program: &Program) -> Option<RunSpec> {
    let may_type =
        leaves_prompts_free(case) && case.input.len <= LARGEST_INPUT && case.interactor().is_none();
    let input = may_type.then(|| case.input.bytes().ok())??;
    (1..=MOST_LINES).contains(&input.lines().count()).then(|| {
        let mut typed = spec.clone();
        // C shows an unfinished line only before it reads a terminal.
        let (own, has_c) = (&mut typed.provisions, program.habits().has_c);
        (own.paced_input, own.shows_enter, own.terminal_output, own.typed_input) =
            (true, true, has_c, has_c);
        // Such a program prompts for each value, also where a case has several on one line.
        let reads_words = (has_c || program.source_has(".nextInt("))
            && !["gets", "getline", "getc", "nextLine"].iter().any(|name| program.source_has(name));
        if reads_words
            && input.find_byteset(b" \t").is_some()
            && input.fields_with(char::is_whitespace).count() <= MOST_LINES
        {
            typed.stdin = Data::new(input.replace(" ", "\n").replace("\t", "\n"));
        }
        typed
    })
}

/// `text` without each request such as `Enter number 1:`.
pub fn without_requests(text: &[u8]) -> Vec<u8> {
    let request = pattern!(r"(?im)(^|[:?>.] *)(?:please,? )?(?:enter|type|give) [^:.?!=\n]*[:?>]");
    let mut text = text.to_str_lossy().into_owned();
    // One request may end where the next starts.
    for _ in 0..2 {
        text = request.replace_all(&text, "$1>").into_owned();
    }
    text.into()
}

/// `output` without its requests, if `extract` takes a number from one of them only because it takes any.
pub fn without_numbered_requests(output: &Data, case: &Case) -> Option<Data> {
    let pattern =
        case.settings.comparison.extract.as_ref().filter(|_| leaves_prompts_free(case))?;
    let takes_any = !pattern!(r"[A-Za-z]{3}").is_match(pattern) && output.len <= LARGEST;
    let bare = Data::new(without_requests(&takes_any.then(|| output.bytes())?.ok()?));
    (values(case, &bare) != values(case, output)).then_some(bare)
}

/// The same for the reference, if those numbers stand in its source or count its inputs. Any other may be a result.
pub fn answer_without_requests(output: &Data, case: &Case, reference: &Program) -> Option<Data> {
    let bare = without_numbered_requests(output, case)?;
    let (text, mut count) = (output.start_of_text(LARGEST as usize), 0);
    let request = pattern!(r"(?i)(?:enter|type|give) [^:.?!=\n0-9]*([0-9][^:.?!=\n]*)[:?>]");
    let is_harmless = |found: regex::Captures| {
        reference.source_has(&found[0]) || {
            count += 1;
            found[1].trim_end() == count.to_string()
        }
    };
    request.captures_iter(&text).all(is_harmless).then_some(bare)
}

/// `output` without the prompts that the source spells out, which a call or a pipe gives no Enter after.
pub fn without_known_prompts(output: &Data, case: &Case, program: &Program) -> Option<Data> {
    let is_pattern = leaves_prompts_free(case) && case.settings.comparison.mode == Mode::Regex;
    let usual = (is_pattern && output.len <= LARGEST).then(|| output.bytes())?.ok()?;
    let text =
        program.open_texts().closed.iter().fold(usual.to_vec(), |text, own| text.replace(own, ""));
    (text != *usual).then(|| Data::new(text))
}

pub fn values(case: &Case, output: &Data) -> Option<Vec<Vec<u8>>> {
    values_in(&case.settings.comparison, &output.bytes().ok()?).ok()
}

/// `output` without the ends of such prompts and of dashed labels, if it has one and `case` leaves prompts free.
pub fn parted(output: &Data, case: &Case, program: &Program) -> Option<Data> {
    let texts = leaves_prompts_free(case).then(|| program.open_texts())?;
    without_ends(output, texts.prompts.iter().chain(&texts.labels))
}

/// The same for the reference, whose labels stay. A guess about those would reach the whole class.
pub fn parted_answer(output: &Data, case: &Case, reference: &Program) -> Option<Data> {
    without_ends(output, leaves_prompts_free(case).then(|| reference.open_texts())?.prompts.iter())
}

fn without_ends<'a>(
    output: &Data,
    prompts: impl Iterator<Item = &'a Regex> + Clone,
) -> Option<Data> {
    let (output, mut text) = ((output.len <= LARGEST).then(|| output.bytes())?.ok()?, Vec::new());
    // Further on in a line, the same words may be the label of the answer.
    for mut line in output.lines_with_terminator() {
        while let Some(found) = prompts.clone().find_map(|prompt| prompt.captures(line)) {
            text.extend([&found[1], b": "].concat());
            line = &line[found[0].len()..];
        }
        text.extend(line);
    }
    (text != *output).then(|| Data::new(text))
}

/// `output` without whatever may be such an end, though nothing shows that it is one.
pub fn without_open_ends(output: &Data, case: &Case, program: &Program) -> Option<Data> {
    let texts = leaves_prompts_free(case).then(|| program.open_texts())?;
    without_ends_anywhere(output, texts.open_ends.iter().chain(&texts.joined_dashes))
}

/// `output` without the dash of each label such as `Difference-`.
pub fn without_joined_dashes(output: &Data, case: &Case, program: &Program) -> Option<Data> {
    let texts = leaves_prompts_free(case).then(|| program.open_texts())?;
    without_ends_anywhere(output, texts.joined_dashes.iter())
}

fn without_ends_anywhere<'a>(
    output: &Data,
    texts: impl Iterator<Item = &'a Regex>,
) -> Option<Data> {
    let output = (output.len <= LARGEST).then(|| output.bytes())?.ok()?;
    let text = texts.fold(output.to_vec(), |text, own| own.replace_all(&text, b"$1: $2").into());
    (text != *output).then(|| Data::new(text))
}

/// Whether the end of a prompt may be what makes `output` right.
pub fn may_complete_answer(output: &Data, case: &Case, program: &Program) -> bool {
    let takes_sign = || may_gain_by_dash(case) || case.settings.comparison.extract.is_some();
    is_about_number(case)
        && (parted(output, case, program).is_some()
            || takes_sign() && program.open_texts().has_dash_at_end)
}

/// Whether the answer to `case` is a bare number, which the end of a prompt could complete. One with words may hold the prompt itself.
fn is_about_number(case: &Case) -> bool {
    let is_bare =
        |text: &[u8]| !text.windows(2).any(|pair| pair.iter().all(u8::is_ascii_alphabetic));
    leaves_prompts_free(case)
        && (case.settings.comparison.extract.is_some()
            || case
                .kind
                .expected()
                .is_some_and(|own| own.head(64).is_ok_and(|text| is_bare(&text))))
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

/// Whether `extract` would take a dash for a minus sign that may belong to a label in the reference's `output`.
pub fn has_unsure_sign(output: &Data, case: &Case, reference: &Program) -> bool {
    let others = [without_dashes, without_joined_dashes].map(|read| read(output, case, reference));
    let is_unsigned = |other: &Data| {
        values(case, output).zip(values(case, other)).is_some_and(|(usual, other)| {
            let loses_sign =
                |(usual, other): (&Vec<u8>, &Vec<u8>)| usual.strip_prefix(b"-") == Some(other);
            usual.len() == other.len() && usual.iter().zip(&other).any(loses_sign)
        })
    };
    others.iter().flatten().any(is_unsigned)
}

/// `output` without each dash between a colon and a number, if the program's own text may have put one there.
pub fn without_dashes(output: &Data, case: &Case, program: &Program) -> Option<Data> {
    let text =
        (leaves_prompts_free(case) && output.len <= LARGEST).then(|| output.bytes())?.ok()?;
    let mut places = text.find_iter(":-");
    let has_one = places.any(|at| text.get(at + 2).is_some_and(u8::is_ascii_digit));
    (has_one && program.open_texts().has_dash_before_value)
        .then(|| Data::new(text.replace(":-", ": ")))
}

pub const UNSURE_LABEL: &str = "the dash in its `:-` may be a part of the label, or a minus sign; give the score in the adjustments file";
pub const UNSURE_ANSWER: &str =
    "prints a dash that may be a part of its label, or a minus sign; print a space after the label";
pub const UNSURE_END: &str = "the end of a prompt or a label may have run into its answer; give the score in the adjustments file";
pub const UNSURE_VALUE: &str = "`extract` finds a value in what may be a prompt; put a label into the pattern, or give the score in the adjustments file";
pub const PARTED: &str = "The end of a prompt was not read as the start of the answer.";

/// Whether a Node program that starts a timer has ended at a question, whose answer may have come before it.
pub fn has_asked_too_late(output: &Data, program: &Program) -> bool {
    let ends_with_prompt =
        |text: &[u8]| program.open_texts().closed.iter().any(|own| text.ends_with_str(own));
    program.entry.as_ref().is_some_and(|path| path.ends_with("js"))
        && output.len <= LARGEST
        && ["setTimeout", ".question("].iter().all(|sign| program.source_has(sign))
        && output.bytes().is_ok_and(|text| ends_with_prompt(&text))
}

pub const UNSURE_DELAY: &str = "it may ask its question after a delay, when the input has gone by; \
    try it by hand, and give the score in the adjustments file";
