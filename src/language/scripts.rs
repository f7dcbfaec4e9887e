//! What the text of a program shows about its role: a module, a test, or something to be run.

use super::pattern::pattern;
use super::python_modules;
use super::source::Source;

/// Whether it has any of the usual ways to read standard input.
pub fn reads_input(source: &Source) -> bool {
    pattern!(
        r"(?-u)\b(?:input\s*\(|stdin\b|scanf|getchar|cin\b|System\.in\b|readln|fileinput|open\(0|readFileSync\(0)"
    )
    .is_match(&source.text)
}

/// Whether it is Python or JavaScript that defines things, and does nothing when it is run.
pub fn only_defines(source: &Source) -> bool {
    let is_idle = |line: &str| {
        pattern!(
            r#"(?-u)^(?:$|[ \t/*)\]}{'"]|(?:function|class|import|export|async function)\b|(?:module\.)?exports\b|(?:const|let|var) [\w$ ,{}]+=[ ]*(?:require\(|function|\(|[\w '".,;\[\]{}-]*$))"#
        )
        .is_match(line)
    };
    python_modules::only_defines(source)
        || source.language.is_some_and(|language| language.name == "javascript")
            && source.text.contains("export")
            && source.text.lines().all(is_idle)
}

/// Whether only its name marks it as a test, as that of `test_scores.py` does.
pub fn is_misnamed_program(source: &Source, sources: &[Source]) -> bool {
    let stem = source.file.stem().to_lowercase();
    let subject = stem.replace("test", "");
    let subject = subject.trim_matches(['_', '-', '.']);
    let signs = ["unittest", "pytest", "doctest", "assert", "def test", "expect(", "describe("];
    python_modules::is_plain_script(source)
        || subject.len() > 1
            && source.has_main()
            && reads_input(source)
            && !signs.iter().any(|sign| source.text.contains(sign))
            && !sources.iter().any(|own| own.file.stem().eq_ignore_ascii_case(subject))
}
