//! What the text of a program shows about its role: a module, a test, or something to be run.

use super::pattern::pattern;
use super::source::Source;
use super::versions::folder_of;
use super::{PlanRequest, c, called_names, python_modules};
use crate::model::{File, Language};

/// Whether it has any of the usual ways to read standard input.
pub fn reads_input(source: &Source) -> bool {
    reads_standard_input(&source.text)
}

fn reads_standard_input(code: &str) -> bool {
    pattern!(
        r"(?-u)\b(?:input\s*\(|stdin\b|scanf|getchar|cin\b|System\.in\b|readln|fileinput|open\(0|readFileSync\(0)"
    )
    .is_match(code)
}

/// Whether `code`, which may be a shell script, reads standard input or its arguments.
pub fn takes_input(code: &str) -> bool {
    reads_standard_input(code)
        || pattern!(r"(?m-u)argv|argparse|args\[|\$[1@*]|^\s*read ").is_match(code)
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

/// Finds the problem's script that is to start the program: the one that `entry` names, or else the
/// only one that uses the student's modules. Without `guess`, those must do nothing by themselves.
pub fn mark_driver(sources: &mut [Source], request: PlanRequest, guess: bool) {
    let is_script = |own: &Source| own.supplied && own.is_interpreted();
    if !sources.iter().any(is_script)
        || sources.iter().any(Source::is_driver)
        || !request.needs_entry
        || !request.called.is_empty()
    {
        return;
    }
    let modules = || sources.iter().filter(|own| !own.supplied && own.is_interpreted());
    let drives = |script: &Source| match &request.handin.entry[..] {
        [] => {
            (guess || modules().all(only_defines))
                && !only_defines(script)
                && modules().any(|module| script.has_import_of(module))
                && !sources.iter().any(|other| other.imports(script))
                && !["pytest", "unittest", "describe("]
                    .iter()
                    .any(|sign| script.text.contains(sign))
        }
        [entry, ..] => script.is_named(entry),
    };
    let found = (0..sources.len()).filter(|&own| is_script(&sources[own]) && drives(&sources[own]));
    if let [index] = found.collect::<Vec<_>>()[..] {
        sources[index].drives = true;
    }
}

/// Whether it holds nothing but comments and includes.
pub fn is_blank(source: &Source) -> bool {
    let code = c::without_comments_and_strings(&source.text);
    code.lines().map(str::trim).all(|line| ["", "pass"].contains(&line) || line.starts_with('#'))
}

/// Whether it is named as a script that makes input for a program, or checks or starts one.
pub fn is_named_as_tool(source: &Source) -> bool {
    let name = pattern!(
        r"^(?:gen|generate|generator|check|checker|compare|verify|validate|stress|bench|benchmark|plot|build)(?:[_0-9-].*)?$"
    );
    source.is_interpreted()
        && name.is_match(&source.file.stem().to_lowercase())
        && !is_blank(source)
}

pub fn is_named_as_example(source: &Source) -> bool {
    pattern!(r"(?i-u)example|demo|sample|^test$|_try$").is_match(source.file.stem())
}

/// Whether it is a test by more than its name.
pub fn makes_checks(source: &Source) -> bool {
    source.is_test() && has_checks(source)
}

fn has_checks(source: &Source) -> bool {
    let signs = ["unittest", "pytest", "doctest", "assert", "def test", "expect(", "describe("];
    signs.iter().any(|sign| source.text.contains(sign))
}

/// Whether only its name marks it as a test, as that of `test_scores.py` does.
pub fn is_misnamed_program(source: &Source, sources: &[Source]) -> bool {
    let stem = source.file.stem().to_lowercase();
    let subject = stem.replace("test", "");
    let subject = subject.trim_matches(['_', '-', '.']);
    let is_about_no_file = subject.len() > 1
        && !sources.iter().any(|own| own.file.stem().eq_ignore_ascii_case(subject));
    // A file that is blank, reads input itself or lies elsewhere may be the unfinished program.
    let is_its_module = |own: &Source| {
        !is_blank(own)
            && !called_names::has_only_stubs(own, &["main".into()])
            && !reads_input(own)
            && own.file.path.starts_with(folder_of(&source.file.path))
    };
    let mut modules = sources.iter().filter(|own| own.language.is_some() && !own.is_test());
    python_modules::is_plain_script(source)
        || source.has_main()
            && reads_input(source)
            && !has_checks(source)
            && (is_about_no_file || modules.all(is_its_module))
}

/// Whether all the code among `files` is Python or JavaScript that does nothing when it is run.
pub fn does_nothing(files: &[File], languages: &[Language]) -> bool {
    let read = |file: &File| Source::read(file.clone(), false, languages);
    !files.is_empty() && files.iter().all(|file| read(file).is_ok_and(|own| only_defines(&own)))
}
