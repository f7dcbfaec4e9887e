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
pub struct OtherReadings(Vec<Reading>);

#[derive(Serialize)]
struct Reading {
    entry: Option<String>,
    files: Vec<File>,
    words: String,
}

impl OtherReadings {
    /// The run of each, where `spec` is the usual one, with the words for that reading.
    pub fn runs<'a>(&'a self, spec: &'a RunSpec) -> impl Iterator<Item = (RunSpec, &'a str)> {
        self.0.iter().map(|Reading { entry, files, words }| {
            let mut spec = spec.clone();
            spec.env_mut().extend(entry.clone().map(|path| (ENTRY.into(), path)));
            spec.files.retain(|file| files.iter().all(|own| own.path != file.path));
            spec.place(files.iter().cloned());
            (spec, words.as_str())
        })
    }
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
        let stands_for = |path: &&str| Reading {
            entry: Some(format!("./{path}")),
            files: Vec::new(),
            words: format!("{{entry}} stands for {path}"),
        };
        let mut others = Vec::from_iter(entries.iter().skip(1).map(stands_for));
        if !matches!(case.kind, Kind::Command(_)) {
            return Ok(OtherReadings(others));
        }
        let (scripts, given) = (scripts_of(case, program).join("\n"), given(case, program));
        if entries.is_empty() && line.contains("{entry}") {
            return Err(NotRun::judge_error(UNKNOWN));
        } else if rule_steps::forbids_build_output(&scripts) {
            return Err(NotRun::judge_error(BUILT));
        }

        let unmended = Vec::from_iter(
            program.files().iter().filter_map(|file| program.as_written.of_file(file)),
        );
        let as_written =
            |file: &File| unmended.iter().find(|own| own.path == file.path).unwrap_or(file).clone();
        let own = Vec::from_iter(program.own_files().into_iter().map(as_written));
        let own = Vec::from_iter(&own);
        match language::rule_in(line, &scripts, &given, entry_use == EntryUse::StartsNothing) {
            _ if unmended.is_empty() => {}
            // It may be about the very habit that was forgiven.
            Some(Rule::OnText) => spec.place(unmended.iter().cloned()),
            Some(Rule::ByCompiler) => {
                others.insert(
                    0,
                    Reading {
                        entry: None,
                        files: unmended.clone(),
                        words: "nothing in the source is forgiven".into(),
                    },
                );
            }
            None => rule_steps::search_first(spec, line, &[&own[..], &given].concat()),
        }
        let is_on_text = language::only_reads_text(&scripts, &given);
        let mut missed = program.as_written.tests_for(&scripts, &given);
        let present = || program.files().iter().chain(&case.files);
        if !self.is_strict {
            let plain =
                if is_on_text { rule_steps::as_plain_text(&scripts, &own) } else { Vec::new() };
            let as_read = own
                .iter()
                .map(|file| plain.iter().find(|own| own.path == file.path).unwrap_or(file));
            missed.extend(rule_steps::under_names_of_command(
                &scripts,
                is_on_text,
                &Vec::from_iter(present()),
                &Vec::from_iter(as_read),
            ));
            spec.place(plain);
            rule_steps::hide_originals(spec, line, &own);
        }
        if !self.is_strict && line.contains("{entry}") {
            rule_steps::add_header_folders(spec, &own);
            entries.iter().take(1).for_each(|entry| rule_steps::name_crate(spec, entry));
        }
        if is_on_text {
            rule_steps::hide_packages(spec, &scripts, &own);
            let files = Vec::from_iter(present().chain(&missed));
            let mut ways =
                language::sources_for_rule(&scripts, &files, &given, &own, &self.known_answer)
                    .into_iter();
            spec.place(ways.next().into_iter().flat_map(|way| way.files));
            let is_part =
                |path: &&&str| Some(**path) != main_source || self.source_rules.needs_no_program();
            let part = entries.first().filter(|path| is_part(path) && language::is_ban(&scripts));
            let part = own.iter().find(|file| Some(&file.path.as_str()) == part);
            let headers = part.and_then(|file| language::with_headers(file, &own));
            let reading =
                |way: OtherSources| Reading { entry: None, files: way.files, words: way.reading };
            others.extend(ways.chain(headers).map(reading));
        }
        spec.place(missed);
        others.truncate(MOST_READINGS);
        Ok(OtherReadings(others))
    }
}
