//! The file that `{entry}` stands for in a rule on the source, where no case starts the program.
//! It is the one that the problem tests, whichever other file has a `main`.

use super::dependencies::read_text;
use super::pattern::pattern;
use super::source::{has_source_name, is_own_code};
use super::stubs::is_current;
use crate::model::{File, Language, Problem};

/// The names, without their endings, under which the commands and tests of such a `problem` use sources.
pub fn tested_stems(problem: &Problem) -> Vec<String> {
    let lines: Option<Vec<_>> = problem.cases.iter().map(|case| case.kind.command()).collect();
    let lines = lines.unwrap_or_default().join("\n");
    if !lines.contains("{entry}") || lines.contains("{run}") || !problem.handin.entry.is_empty() {
        return Vec::new();
    }
    let given =
        || problem.handin.supplied.iter().chain(problem.cases.iter().flat_map(|case| &case.files));
    let tests = given().filter(|file| is_own_code(file, &problem.settings.languages));
    let text = tests.fold(lines, |text, file| text + "\n" + &read_text(file));
    let used = pattern!(
        r#"(?m-u)\b(\w+)\.(?:c|cpp|java|py|js|rs)\b|(?:^|["'; ])(?:from|import) (\w+)|require\(["']\./(\w+)|\bjava (?:-cp [!-~]+ )?(\w+)"#
    );
    let stems = used.captures_iter(&text).map(|found| found.extract::<1>().1[0].to_owned());
    stems.filter(|stem| given().all(|file| file.stem() != stem)).collect()
}

/// The name of the only source among `files` that has one of these `stems`.
pub fn tested_file<'a>(
    files: &'a [File],
    stems: &[String],
    languages: &[Language],
) -> Option<&'a str> {
    let is_tested = |file: &&File| {
        stems.iter().any(|stem| stem == file.stem())
            && has_source_name(file, languages)
            && is_current(&file.path)
    };
    let mut tested = files.iter().filter(is_tested);
    tested.next().filter(|_| tested.next().is_none()).map(File::name)
}
