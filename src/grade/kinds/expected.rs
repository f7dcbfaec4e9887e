//! Expected output and expected files, which several kinds of case have.

use super::interface::Finished;
use crate::compare::{self, CompareError, Mismatch, is_search};
use crate::content::normalise;
use crate::exec::ExecError;
use crate::grade::outcome::Findings;
use crate::model::{Assessment, Checker, Comparison, Data, ExpectedFile, Mode, Ran, Settings};

const CHECKS_FILE: &str = "the checker would accept its file, but is given only standard output; \
    make the case a command that prints the file, such as `{run} >/dev/null && cat out.txt`";

impl From<CompareError> for ExecError {
    fn from(error: CompareError) -> Self {
        Self::Other(error.to_string())
    }
}

impl From<Option<Mismatch>> for Findings {
    fn from(mismatch: Option<Mismatch>) -> Self {
        let Some(Mismatch { message, diff, hint }) = mismatch else { return Self::right() };
        Self { diff, hint, ..Self::wrong(message) }
    }
}

/// Whether the expected output is a regular expression, which no reference can supply.
pub fn is_pattern(settings: &Settings) -> bool {
    settings.checker.is_none() && settings.comparison.mode == Mode::Regex
}

fn compare(how: &Comparison, expected: &Data, actual: &Data) -> Result<Findings, ExecError> {
    let same_is_right = how.extract.is_none() && !is_search(how.mode);
    let is_same = |own: &Data| (own.digest, own.len) == (actual.digest, actual.len);
    if same_is_right && (is_same(expected) || expected.saved.as_deref().is_some_and(is_same)) {
        return Ok(Findings::right());
    }
    Ok(compare::compare(how, &mut expected.open()?, &mut actual.open()?)?.into())
}

/// Every byte of a file that is not text counts. The expected one may have been loaded as text.
fn compare_binary(expected: &Data, written: &Data) -> Result<Findings, ExecError> {
    let exactly = Comparison { mode: Mode::Exact, ..Comparison::default() };
    let findings = compare(&exactly, expected, written)?;
    let is_same_as_text = !findings.assessment.is_right()
        && written.len <= 2 * expected.len
        && *normalise(&written.bytes()?) == *expected.bytes()?;
    Ok(if is_same_as_text { Findings::right() } else { findings })
}

/// Returns an error if the comparison mode cannot use the expected output.
pub fn validate_output(expected: Option<&Data>, settings: &Settings) -> Result<(), ExecError> {
    let how = &settings.comparison;
    let is_searched = settings.checker.is_none() && (how.extract.is_some() || is_search(how.mode));
    match expected.filter(|_| is_searched) {
        Some(expected) => Ok(compare::validate(how, &expected.bytes()?)?),
        None => Ok(()),
    }
}

impl Finished<'_> {
    /// Assesses standard output, by the case's checker if it has one.
    pub(super) fn assess_output(&self, expected: Option<&Data>) -> Result<Findings, ExecError> {
        let settings = &self.case.settings;
        match (settings.checker.as_ref().filter(|checker| !checker.interactive), expected) {
            (Some(checker), _) => self.check_output(checker, expected),
            (None, Some(expected)) => compare(&settings.comparison, expected, &self.ran.stdout),
            (None, None) => Ok(Findings::right()),
        }
    }

    fn check_output(
        &self,
        checker: &Checker,
        expected: Option<&Data>,
    ) -> Result<Findings, ExecError> {
        let output = &self.ran.stdout;
        let mut findings = self.checkers.check(self.executor, self.case, checker, output)?;
        if let (Assessment::Wrong(_), Some(expected @ Data { len: 1.., .. })) =
            (&findings.assessment, expected)
        {
            findings.diff = compare::diff(&mut expected.open()?, &mut output.open()?)?;
        }
        Ok(findings)
    }

    /// Whether the case's checker would accept the `written` file, and not an empty one.
    fn checker_accepts_file(&self, expected: &Data, written: &Data) -> Result<bool, ExecError> {
        let checker = self.case.settings.checker.as_ref().filter(|own| !own.interactive);
        let Some(checker) = checker else { return Ok(false) };
        let mut case = self.case.clone();
        case.kind.set_expected(Some(expected.clone()));
        let accepts = |output| {
            self.checkers
                .check(self.executor, &case, checker, output)
                .map(|own| own.assessment.is_right())
        };
        Ok(accepts(written)? && !accepts(&Data::default())?)
    }

    /// Returns `so_far`, unless that is right and one of the case's expected files is wrong.
    pub fn assess_files(&self, so_far: Findings) -> Result<Findings, ExecError> {
        let files = self.case.kind.expected_files();
        let has_no_output = self.case.kind.expected().is_none_or(|own| own.len == 0);
        if let ([(_, Some(expected))], [Some(written)], Assessment::Wrong(_)) =
            (files, &self.ran.files[..], &so_far.assessment)
            && has_no_output
            && self.checker_accepts_file(expected, written)?
        {
            return Ok(Assessment::Failed(CHECKS_FILE.into()).into());
        }
        if files.is_empty() || !so_far.assessment.is_right() {
            return Ok(so_far);
        }
        // Patterns apply only to standard output. A file's whole content is compared.
        let how = &self.case.settings.comparison;
        let mode = if is_search(how.mode) { Mode::Lines } else { how.mode };
        let how = Comparison { mode, extract: None, ..how.clone() };
        for ((name, expected), written) in files.iter().zip(&self.ran.files) {
            let Some((expected, written)) = expected.as_ref().zip(written.as_ref()) else {
                return Ok(Findings::wrong(format!("did not write the file {name}")));
            };
            let Findings { assessment, diff, .. } = match expected.head(1 << 13)?.contains(&0) {
                true => compare_binary(expected, written)?,
                false => compare(&how, expected, written)?,
            };
            if let Assessment::Wrong(reason) = assessment {
                if self.checker_accepts_file(expected, written)? {
                    return Ok(Assessment::Failed(CHECKS_FILE.into()).into());
                }
                let reason = format!("in the file {name}, {reason}");
                return Ok(Findings { diff, ..Findings::wrong(reason) });
            }
        }
        Ok(so_far)
    }
}

/// Returns `files`, with any missing content taken from the reference's run.
pub fn answered_files(files: &[ExpectedFile], ran: &Ran) -> Result<Vec<ExpectedFile>, String> {
    let answer = |((name, given), written): (&ExpectedFile, &Option<Data>)| {
        let content = given.as_ref().or(written.as_ref());
        let content = content.ok_or_else(|| format!("did not write the file {name}"))?;
        Ok((name.clone(), Some(content.clone())))
    };
    files.iter().zip(&ran.files).map(answer).collect()
}
