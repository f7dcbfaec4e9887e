//! The files that `{entry}` may stand for in a rule that only reads the source.
//!
//! That is the main source file, unless the problem supplies it, or starts no program and tests another file.

use super::c;
use super::dependencies::read_text;
use super::new_project::is_editors_template;
use super::pattern::pattern;
use super::searches::only_reads_text;
use super::source::{Source, identifiers, is_own_code};
use super::stubs::is_current;
use crate::model::{File, Language, Problem};

pub struct SourceRules {
    /// The names, without their endings, under which a problem that starts no program uses sources.
    tested_stems: Vec<String>,
    /// Whether the reference or `required` shows that the answer has no other file than those.
    is_settled: bool,
}

/// Whether `line` has `{entry}`, and gives that only to tools, or to `given` scripts, that read it.
pub fn only_reads_entry<'a>(line: &str, given: impl Iterator<Item = &'a File>) -> bool {
    if !line.contains("{entry}") {
        return false;
    }
    let reading = pattern!(
        r#"(?x-u) [\ (|;&!-](?:[ef]?grep|wc|awk|sed|head|tail|flake8|pylint|pycodestyle|pydocstyle|mypy|ruff|black
            |py_compile|doctest|pydoc|cppcheck|cpplint|clang-format|eslint|E|c|fsyntax-only)
        (?:\ (?:[-\w./=,<:\\]+|'[\ -&(-~]*'|"[\ !\#-~]*"))*\ "?(?:\./)?\{entry\}
        | cat\ \{entry\}\ *\|\ *(?:grep|sed|tr|wc|awk)"#
    );
    let mut rest = reading.replace_all(&format!(" {line}"), "").into_owned();
    let given = Vec::from_iter(given);
    let only_reads = |script: &File| {
        let text = read_text(script);
        let is_used = |other: &&File| {
            other.path != script.path && identifiers(&text).any(|word| word == other.stem())
        };
        let starts = pattern!(
            r#"subprocess|runpy|import_module|import__|importlib|import\(|require\((?:[^"']|["']\./)|exec|system\(|popen|spawn|child_process"#
        );
        match script.extension() {
            "sh" => only_reads_text(&text, &[]),
            "py" | "js" => {
                !starts.is_match(&text)
                    && !given.iter().filter(|own| own.stem() != "main").any(is_used)
            }
            _ => false,
        }
    };
    for script in &given {
        let step = format!("{} {{entry}}", script.name());
        if rest.contains(&step) && only_reads(script) {
            rest = rest.replace(&step, "");
        }
    }
    !rest.contains("{entry}")
}

impl SourceRules {
    pub fn of(problem: &Problem) -> Self {
        let (tested_stems, languages) = (tested_stems(problem), &problem.settings.languages);
        let reference = problem.reference_files().unwrap_or_default();
        let required =
            problem.handin.required.iter().map(|path| File::new(path, Default::default()));
        let is_given =
            |file: &File| problem.handin.supplied.iter().any(|own| own.path == file.path);
        let answer = reference.iter().cloned().chain(required);
        let answer: Vec<_> =
            answer.filter(|file| is_own_code(file, languages) && !is_given(file)).collect();
        let is_tested = |file: &File| tested_stems.iter().any(|stem| stem == file.stem());
        let is_settled =
            !answer.is_empty() && answer.iter().all(|file| c::is_header(file) || is_tested(file));
        Self { tested_stems, is_settled }
    }

    /// Whether only such rules name the program, and the other cases test files by their names.
    pub fn needs_no_program(&self) -> bool {
        !self.tested_stems.is_empty()
    }

    /// The paths among `files` that a rule may mean, with the likeliest first.
    pub fn meant<'a>(
        &self,
        files: &'a [File],
        main_source: Option<&'a str>,
        supplied: &[File],
        languages: &[Language],
    ) -> Vec<&'a str> {
        let is_given = |path: &str| supplied.iter().any(|own| own.path == path);
        let is_driven = main_source.is_some_and(is_given);
        if !is_driven && self.tested_stems.is_empty() {
            return Vec::from_iter(main_source);
        }
        let own = files.iter().filter(|file| {
            is_own_code(file, languages)
                && !is_given(&file.path)
                && is_current(&file.path)
                && !is_editors_template(file, languages)
        });
        let is_tested = |file: &&File| {
            self.tested_stems.iter().any(|stem| stem.eq_ignore_ascii_case(file.stem()))
        };
        let is_part = |file: &&File| {
            Source::read((*file).clone(), false, languages)
                .is_ok_and(|own| !own.is_test() && !own.declares_main())
        };
        let mut meant: Vec<_> = own.clone().filter(is_tested).collect();
        // A command that starts the main file by its name says that this is the program.
        if meant.iter().any(|file| Some(file.path.as_str()) == main_source) {
            return Vec::from_iter(main_source);
        }
        if meant.is_empty() && is_driven {
            meant = own.clone().filter(is_part).collect();
            meant.extend(own.clone().filter(|_| !own.clone().any(|file| is_part(&file))));
        }
        if !meant.iter().all(|file| c::is_header(file)) {
            meant.retain(|file| !c::is_header(file));
        }
        if meant.is_empty() {
            return Vec::from_iter(main_source);
        }
        let is_main = |file: &&File| Some(file.path.as_str()) == main_source;
        meant.extend(own.filter(is_main).filter(|_| !self.is_settled));
        let is_first = |(index, file): &(usize, &&File)| {
            meant[..*index].iter().all(|earlier| earlier.data.digest != file.data.digest)
        };
        meant.iter().enumerate().filter(is_first).map(|(_, file)| file.path.as_str()).collect()
    }
}

fn tested_stems(problem: &Problem) -> Vec<String> {
    let lines: Option<Vec<_>> = problem.cases.iter().map(|case| case.kind.command()).collect();
    let lines = lines.unwrap_or_default();
    let given =
        || problem.handin.supplied.iter().chain(problem.cases.iter().flat_map(|case| &case.files));
    let starts_program = |line: &&str| {
        line.contains("{run}") || line.contains("{entry}") && !only_reads_entry(line, given())
    };
    if !lines.iter().any(|line| line.contains("{entry}"))
        || lines.iter().any(starts_program)
        || lines.iter().any(|line| line.contains("./a.out"))
        || !problem.handin.entry.is_empty()
    {
        return Vec::new();
    }
    let tests = given().filter(|file| is_own_code(file, &problem.settings.languages));
    let is_search = |line: &&&str| line.trim_start_matches(['!', ' ']).starts_with("grep ");
    let others = Vec::from_iter(lines.iter().filter(|line| !is_search(line)).copied());
    let text = tests.fold(others.join("\n"), |text, file| text + "\n" + &read_text(file));
    let used = pattern!(
        r#"(?m-u)\b(\w+)\.(?:c|cpp|java|py|js|rs)\b|(?:^|["'; ])(?:from|import) (\w+)|require\(["']\./(\w+)|\bjava (?:-cp [!-~]+ )?(\w+)|include *"(\w+)\.h|\b([A-Z]\w*)\.[a-z]\w*\(|\bnew ([A-Z]\w*)"#
    );
    let stems = used.captures_iter(&text).map(|found| found.extract::<1>().1[0].to_owned());
    stems.filter(|stem| given().all(|file| file.stem() != stem || c::is_header(file))).collect()
}
