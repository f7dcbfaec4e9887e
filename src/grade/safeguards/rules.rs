//! Gives a rule on the source the student's files that it means.

use super::Safeguards;
use crate::exec::Program;
use crate::grade::command_lacks::scripts_of;
use crate::grade::outcome::NotRun;
use crate::language::{self, OtherSources};
use crate::model::{Case, Kind, RunSpec};

const ENTRY: &str = "JUDGE_ENTRY";
const MOST_READINGS: usize = 8;

impl Safeguards {
    /// Gives the command of `case` the likeliest files for `{entry}` and for the names that it misses.
    pub fn name_sources(
        &self,
        spec: &mut RunSpec,
        case: &Case,
        program: &Program,
    ) -> Result<(), NotRun> {
        const UNKNOWN: &str = "cannot tell which source file {entry} stands for; name the files in the command, and list them in `required`";
        let Some(line) = case.kind.command() else { return Ok(()) };
        let entry = self.entries(line, case, program).first().map(|path| format!("./{path}"));
        if entry.is_none() && line.contains("{entry}") && matches!(case.kind, Kind::Command(_)) {
            return Err(NotRun::judge_error(UNKNOWN));
        }
        spec.env_mut().insert(ENTRY.into(), entry.unwrap_or_default());
        // A rule may be about the very habit that was forgiven.
        let given = program.supplied.iter().chain(&case.files);
        if language::is_rule(line, &scripts_of(case, program).join("\n"), given) {
            spec.place(program.files().iter().filter_map(|file| program.as_written(file)));
        }
        spec.place(self.other_sources(case, program).into_iter().take(1).flat_map(|way| way.files));
        Ok(())
    }

    /// The runs of a rule on the other files that it may mean, each with the words for that reading.
    pub fn other_readings_of_rule(
        &self,
        spec: &RunSpec,
        case: &Case,
        program: &Program,
    ) -> Vec<(RunSpec, String)> {
        let Some(line) = case.kind.command() else { return Vec::new() };
        let entries = self.entries(line, case, program).into_iter().skip(1).map(|path| {
            let mut spec = spec.clone();
            spec.env_mut().insert(ENTRY.into(), format!("./{path}"));
            (spec, format!("{{entry}} stands for {path}"))
        });
        let sources = self.other_sources(case, program).into_iter().skip(1).map(|way| {
            let mut spec = spec.clone();
            spec.files.retain(|file| way.files.iter().all(|own| own.path != file.path));
            spec.place(way.files);
            (spec, way.reading)
        });
        entries.chain(sources).take(MOST_READINGS).collect()
    }

    fn entries<'a>(&self, line: &str, case: &Case, program: &'a Program) -> Vec<&'a str> {
        let main_source = program.main_source.as_deref();
        if !language::only_reads_entry(line, program.supplied.iter().chain(&case.files)) {
            return Vec::from_iter(main_source);
        }
        self.source_rules.meant(
            program.files(),
            main_source,
            &program.supplied,
            &case.settings.languages,
        )
    }

    fn other_sources(&self, case: &Case, program: &Program) -> Vec<OtherSources> {
        if !matches!(case.kind, Kind::Command(_)) {
            return Vec::new();
        }
        let files = Vec::from_iter(program.files().iter().chain(&case.files));
        let scripts = scripts_of(case, program).join("\n");
        let as_written = |file| program.as_written(file).unwrap_or_else(|| file.clone());
        let own: Vec<_> = program.own_files().into_iter().map(as_written).collect();
        language::sources_for_rule(&scripts, &files, &Vec::from_iter(&own), &self.reference)
    }
}
