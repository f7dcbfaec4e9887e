//! Gives a rule on the source the student's files that it means.

use serde::Serialize;

use super::{EntryUse, Safeguards, given};
use crate::exec::Program;
use crate::grade::command_lacks::scripts_of;
use crate::grade::outcome::NotRun;
use crate::language::{self, OtherSources, Rule, rule_steps};
use crate::model::{Case, File, Kind, RunSpec};

const ENTRY: &str = "JUDGE_ENTRY";
const MOST_READINGS: usize = 8;

/// The other files that a rule may mean.
#[derive(Default, Serialize)]
pub struct OtherReadings {
    rivals: Vec<Reading>,
    /// The sources as they were saved, if a pass with those counts as well.
    as_saved: Vec<File>,
}

#[derive(Serialize)]
struct Reading {
    entry: Option<String>,
    files: Vec<File>,
    words: String,
}

impl From<OtherSources> for Reading {
    fn from(OtherSources { files, reading }: OtherSources) -> Self {
        Self { entry: None, files, words: reading }
    }
}

impl OtherReadings {
    /// The run of each, where `spec` is the usual one, with the words for that reading.
    pub fn runs<'a>(&'a self, spec: &'a RunSpec) -> impl Iterator<Item = (RunSpec, &'a str)> {
        self.rivals.iter().map(|Reading { entry, files, words }| {
            let mut spec = with_replaced(spec, files);
            spec.env_mut().extend(entry.clone().map(|path| (ENTRY.into(), path)));
            (spec, words.as_str())
        })
    }

    pub fn run_as_saved(&self, spec: &RunSpec) -> Option<RunSpec> {
        (!self.as_saved.is_empty()).then(|| with_replaced(spec, &self.as_saved))
    }
}

fn with_replaced(spec: &RunSpec, files: &[File]) -> RunSpec {
    let mut spec = spec.clone();
    spec.files.retain(|file| files.iter().all(|own| own.path != file.path));
    spec.place(files.iter().cloned());
    spec
}

impl Safeguards {
    /// Gives the command of `case` the likeliest files for `{entry}` and for the names that it misses.
    pub fn name_sources(
        &self,
        spec: &mut RunSpec,
        case: &Case,
        program: &Program,
        entry_use: EntryUse,
    ) -> Result<OtherReadings, NotRun> {
        const UNKNOWN: &str = "cannot tell which source file {entry} stands for; name the files in the command, and list them in `required`";
        const BUILT: &str = "no command can see the build output that was handed in, since the judge replaces that with its own; remove the case";
        let Some(line) = case.kind.command() else { return Ok(OtherReadings::default()) };
        let (main_source, languages) = (program.main_source.as_deref(), &case.settings.languages);
        let entries = match entry_use {
            EntryUse::Starts | EntryUse::Unknown => Vec::from_iter(main_source),
            _ => {
                self.source_rules.meant(program.files(), main_source, &program.supplied, languages)
            }
        };
        let entry = entries.first().map(|path| format!("./{path}"));
        spec.env_mut().insert(ENTRY.into(), entry.unwrap_or_default());
        if let Some(main) = main_source.filter(|main| entries.first() != Some(main)) {
            rule_steps::start_at(spec, main);
        }
        let stands_for = |path: &&str| Reading {
            entry: Some(format!("./{path}")),
            files: Vec::new(),
            words: format!("{{entry}} stands for {path}"),
        };
        let mut others = Vec::from_iter(entries.iter().skip(1).map(stands_for));
        if !matches!(case.kind, Kind::Command(_)) {
            return Ok(OtherReadings { rivals: others, as_saved: Vec::new() });
        }
        if entries.is_empty() && line.contains("{entry}") {
            return Err(NotRun::judge_error(UNKNOWN));
        }
        let command = Command::of(line, case, program);
        if command.is_on_text && rule_steps::forbids_build_output(&command.scripts) {
            return Err(NotRun::judge_error(BUILT));
        }
        others.splice(..0, command.show_as_written(spec, entry_use).map(Reading::from));
        let mut missed = program.as_written.tests_for(&command.scripts, &command.given);
        if !self.is_strict {
            rule_steps::hide_twins(
                spec,
                &command.scripts,
                command.is_on_text,
                &program.as_written.copies,
            );
            missed.extend(command.forgive_machine(spec, entries.first().copied()));
        }
        if command.is_on_text {
            let is_part =
                |path: &&str| Some(*path) != main_source || self.source_rules.needs_no_program();
            let part = entries.first().copied().filter(is_part);
            let ways = command.give_sources(spec, &missed, part, &self.known_answer);
            others.extend(ways.into_iter().map(Reading::from));
        } else {
            let own = Vec::from_iter(&command.own);
            others
                .extend(language::without_own_tests(line, &command.given, &own).map(Reading::from));
        }
        let files = Vec::from_iter(command.present.iter().copied().chain(&missed));
        spec.place(language::stand_ins_for_search(
            &command.scripts,
            &files,
            &Vec::from_iter(&command.own),
        ));
        spec.place(missed);
        others.truncate(MOST_READINGS);
        let mut as_saved = program.as_written.as_saved.clone();
        if rule_steps::asks_how_saved(&command.scripts, command.is_on_text) {
            spec.place(std::mem::take(&mut as_saved));
        } else if !rule_steps::compares_bytes(&command.scripts) {
            as_saved.clear();
        }
        Ok(OtherReadings { rivals: others, as_saved })
    }
}

/// A case's command, and the files that it meets.
struct Command<'a> {
    line: &'a str,
    /// The line, and the problem's scripts behind it.
    scripts: String,
    /// Whether those start nothing but tools for text.
    is_on_text: bool,
    given: Vec<&'a File>,
    /// All files in the working folder.
    present: Vec<&'a File>,
    /// The student's files, as they wrote them.
    own: Vec<File>,
    /// Those of them that the build has in another form.
    unmended: Vec<File>,
}

impl<'a> Command<'a> {
    fn of(line: &'a str, case: &'a Case, program: &'a Program) -> Self {
        let (scripts, given) = (scripts_of(case, program).join("\n"), given(case, program));
        let (mut own, mut unmended) = (Vec::new(), Vec::new());
        for file in program.own_files() {
            let written = program.as_written.of_file(file);
            unmended.extend(written.clone());
            own.push(written.unwrap_or_else(|| file.clone()));
        }
        let present = program.files().iter().chain(&case.files).collect();
        let is_on_text = language::only_reads_text(&scripts, &given);
        Self { line, scripts, is_on_text, given, present, own, unmended }
    }

    /// Shows a rule what the student wrote, since it may be about the very habit that was forgiven. For a compiler
    /// that is only another reading.
    fn show_as_written(&self, spec: &mut RunSpec, entry_use: EntryUse) -> Option<OtherSources> {
        self.unmended.first()?;
        let starts_nothing = entry_use == EntryUse::StartsNothing;
        match language::rule_in(self.line, &self.scripts, &self.given, starts_nothing) {
            Some(Rule::OnText) => spec.place(self.unmended.iter().cloned()),
            Some(Rule::ByCompiler) => {
                return Some(OtherSources {
                    files: self.unmended.clone(),
                    reading: "nothing in the source is forgiven".into(),
                });
            }
            None => {
                let files = Vec::from_iter(self.own.iter().chain(self.given.iter().copied()));
                rule_steps::search_first(spec, self.line, &files);
            }
        }
        None
    }

    /// Makes up for the names, folders and line ends of the student's machine, and returns the copies that this takes.
    fn forgive_machine(&self, spec: &mut RunSpec, entry: Option<&str>) -> Vec<File> {
        let own = Vec::from_iter(&self.own);
        if let Some(entry) = entry.filter(|_| self.line.contains("{entry}")) {
            rule_steps::add_header_folders(spec, &own);
            rule_steps::name_crate(spec, entry);
        }
        let plain = rule_steps::as_plain_text(&self.scripts, self.is_on_text, &own);
        let as_read =
            own.iter().map(|file| plain.iter().find(|own| own.path == file.path).unwrap_or(file));
        let mut copies = rule_steps::under_names_of_command(
            &self.scripts,
            self.is_on_text,
            entry.unwrap_or_default(),
            &self.present,
            &Vec::from_iter(as_read),
        );
        spec.place(plain);
        if self.is_on_text {
            copies.extend(language::copies_for_patterns(&self.scripts, &self.present, &own));
        }
        copies
    }

    /// Gives a rule on the text the sources that it would miss even with the `added` files, and returns the less
    /// likely ways to do that. `part` is what `{entry}` stands for, if that is no whole program.
    fn give_sources(
        &self,
        spec: &mut RunSpec,
        added: &[File],
        part: Option<&str>,
        answer: &[File],
    ) -> Vec<OtherSources> {
        let own = Vec::from_iter(&self.own);
        rule_steps::skip_folders(spec);
        rule_steps::skip_build_output(spec, &own);
        rule_steps::count_finds_of_ban(spec);
        rule_steps::hide_packages(spec, &self.scripts, &own);
        let files = Vec::from_iter(self.present.iter().copied().chain(added));
        let mut ways = language::sources_for_rule(&self.scripts, &files, &self.given, &own, answer)
            .into_iter();
        spec.place(ways.next().into_iter().flat_map(|way| way.files));
        let part = own
            .iter()
            .find(|file| Some(file.path.as_str()) == part && language::is_ban(&self.scripts));
        ways.chain(part.and_then(|file| language::with_headers(file, &own))).collect()
    }
}
