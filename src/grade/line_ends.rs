//! Inputs whose last line has no end, although a person at a keyboard would have pressed Enter,
//! and inputs with the line ends or the byte-order mark of Windows.

use std::collections::HashSet;

use bstr::ByteSlice;

use super::command_lacks::scripts_of;
use crate::content::normalise;
use crate::exec::Program;
use crate::language::pattern;
use crate::model::{Case, Data, Digest, File, Problem, RunSpec};

/// Only an input of up to so many bytes is tried again.
const LARGEST: u64 = 1 << 20;
const MARK: &[u8] = "\u{feff}".as_bytes();

/// The inputs that lack the end by their author's habit, and not to test for that.
#[derive(Default)]
pub struct OpenInputs {
    inputs: HashSet<Digest>,
    /// Whether other inputs do have it, so that the difference may be meant after all.
    is_mixed: bool,
    /// The inputs of a package that was made on Windows. Any other problem's have been converted.
    of_windows: HashSet<Digest>,
    is_package: bool,
}

impl OpenInputs {
    /// It is a habit in an input of one line, and in longer ones if most of them lack it.
    pub fn of(problem: &Problem) -> Self {
        let (mut own, mut longer, mut longer_count) = (Self::default(), Vec::new(), 0);
        for case in problem.cases.iter().filter(|case| (1..=LARGEST).contains(&case.input.len)) {
            let Ok(input) = case.input.bytes() else { continue };
            if problem.package.is_some() && (input.ends_with(b"\r\n") || input.starts_with(MARK)) {
                own.of_windows.insert(case.input.digest);
            }
            let is_longer = input.trim_ascii_end().contains(&b'\n');
            longer_count += usize::from(is_longer);
            own.is_mixed |= input.ends_with(b"\n");
            if input.ends_with(b"\n") || !input.is_utf8() || is_about_the_end(case) {
                continue;
            }
            match is_longer {
                true => longer.push(case.input.digest),
                false => own.inputs.extend([case.input.digest]),
            }
        }
        own.is_package = problem.package.is_some();
        if 2 * longer.len() > longer_count {
            own.inputs.extend(longer);
        }
        own
    }

    /// The input of `case` as it would be typed, if that differs.
    pub fn typed(&self, case: &Case) -> Option<Data> {
        if let Some(input) = self.as_plain_text(case) {
            return Some(input);
        }
        self.is_sure(case)?;
        Some(Data::new([&case.input.bytes().ok()?[..], b"\n"].concat()))
    }

    /// The input of `case` as any other problem would have it, if it is one of those.
    fn as_plain_text(&self, case: &Case) -> Option<Data> {
        let is_of_windows =
            self.of_windows.contains(&case.input.digest) && case.interactor().is_none();
        is_of_windows.then(|| Some(Data::new(normalise(&case.input.bytes().ok()?))))?
    }

    /// The byte-order mark that an editor has put before a package's answer to `case`.
    pub fn mark_of_answer(&self, case: &Case) -> Option<&'static [u8]> {
        let answer = case.kind.expected().filter(|_| self.is_package)?;
        answer.head(MARK.len()).is_ok_and(|start| *start == *MARK).then_some(MARK)
    }

    /// Whether a pass on the typed input counts, if `case` has one. Otherwise staff must decide.
    pub fn is_sure(&self, case: &Case) -> Option<bool> {
        let is_open = self.inputs.contains(&case.input.digest) && case.interactor().is_none();
        is_open.then_some(!self.is_mixed)
    }
}

/// The run of `spec` with a line end after each file that its command feeds to the program, if one lacks that.
pub fn with_redirected_input_ended(
    spec: &RunSpec,
    case: &Case,
    program: &Program,
) -> Option<RunSpec> {
    let command = spec.case_command.as_ref().filter(|_| !is_about_the_end(case))?;
    let line =
        scripts_of(case, program).concat().replace("< ", "<").replace("./", "").replace('"', "");
    let command = pattern!(r#"((?:printf|echo -n) (?:[0-9A-Za-z]+|'[^'\\]+'|"[^"\\]+")) *\|"#)
        .replace_all(command, "{ $1; echo; } |");
    let ended = |file: &File| {
        let is_fed = [format!("<{}", file.path), format!("cat {} |", file.path)]
            .iter()
            .any(|own| line.contains(own))
            || (file.extension() == "in" || file.name().starts_with("in"))
                && (line.contains("<$") || line.contains("cat *"));
        let text =
            (is_fed && (1..=LARGEST).contains(&file.data.len)).then(|| file.data.bytes())?.ok()?;
        (!text.ends_with(b"\n") && text.is_utf8())
            .then(|| File { data: Data::new([&text, &b"\n"[..]].concat()), ..file.clone() })
    };
    let files = Vec::from_iter(program.supplied.iter().chain(&case.files).filter_map(ended));
    (!files.is_empty() || spec.case_command.as_deref() != Some(&command)).then(|| {
        let mut other = spec.clone();
        other.replace_command(command.into_owned());
        other.place(files);
        other
    })
}

fn is_about_the_end(case: &Case) -> bool {
    let sign = pattern!(
        r"(?i-u)new[ _-]?line|line[ _-]?end|trailing|unterminated|\b(?:eo[fl]|nl)\b|_(?:eo[fl]|nl)"
    );
    // Feedback may as well speak of a line end in the output.
    let is_about_input = |text: &String| {
        let lack = pattern!(
            r"(?i-u)\b(?:no|without|lacks?)(?: an?| the)?(?: final| trailing)? (?:new ?line|line end)"
        );
        sign.is_match(text) && text.to_lowercase().contains("input")
            || lack.is_match(text) && !pattern!(r"(?i-u)print|output").is_match(text)
    };
    sign.is_match(&case.name) || case.feedback.as_ref().is_some_and(is_about_input)
}
