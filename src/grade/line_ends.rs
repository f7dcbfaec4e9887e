//! Inputs whose last line has no end, although a person at a keyboard would have pressed Enter,
//! and inputs with the line ends of Windows.

use std::collections::HashSet;

use bstr::ByteSlice;

use crate::language::pattern;
use crate::model::{Case, Data, Digest, Problem};

/// Only an input of up to so many bytes is tried again.
const LARGEST: u64 = 1 << 20;

/// The inputs that lack the end by their author's habit, and not to test for that.
#[derive(Default)]
pub struct OpenInputs {
    inputs: HashSet<Digest>,
    /// Whether other inputs do have it, so that the difference may be meant after all.
    is_mixed: bool,
    /// The inputs of a package that was made on Windows. Any other problem's have been converted.
    with_crlf: HashSet<Digest>,
}

impl OpenInputs {
    /// It is a habit in an input of one line, and in longer ones if most of them lack it.
    pub fn of(problem: &Problem) -> Self {
        let (mut own, mut longer, mut longer_count) = (Self::default(), Vec::new(), 0);
        for case in problem.cases.iter().filter(|case| (1..=LARGEST).contains(&case.input.len)) {
            let Ok(input) = case.input.bytes() else { continue };
            if problem.package.is_some() && input.ends_with(b"\r\n") {
                own.with_crlf.insert(case.input.digest);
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
        if 2 * longer.len() > longer_count {
            own.inputs.extend(longer);
        }
        own
    }

    /// The input of `case` as it would be typed, if that differs.
    pub fn typed(&self, case: &Case) -> Option<Data> {
        if let Some(input) = self.with_lf(case) {
            return Some(input);
        }
        self.is_sure(case)?;
        Some(Data::new([&case.input.bytes().ok()?[..], b"\n"].concat()))
    }

    /// The input of `case` with LF, if a package has it with CRLF.
    fn with_lf(&self, case: &Case) -> Option<Data> {
        let has_crlf = self.with_crlf.contains(&case.input.digest) && case.interactor().is_none();
        has_crlf.then(|| Some(Data::new(case.input.bytes().ok()?.replace("\r\n", "\n"))))?
    }

    /// Whether a pass on the typed input counts, if `case` has one. Otherwise staff must decide.
    pub fn is_sure(&self, case: &Case) -> Option<bool> {
        let is_open = self.inputs.contains(&case.input.digest) && case.interactor().is_none();
        is_open.then_some(!self.is_mixed)
    }
}

fn is_about_the_end(case: &Case) -> bool {
    let sign = pattern!(
        r"(?i-u)new[ _-]?line|line[ _-]?end|trailing|unterminated|\b(?:eo[fl]|nl)\b|_(?:eo[fl]|nl)"
    );
    // Feedback may as well speak of a line end in the output.
    let is_about_input =
        |text: &String| sign.is_match(text) && text.to_lowercase().contains("input");
    sign.is_match(&case.name) || case.feedback.as_ref().is_some_and(is_about_input)
}
