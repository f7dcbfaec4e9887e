//! Gives a rule on the source the student's files that it means.

use super::Safeguards;
use crate::exec::Program;
use crate::grade::command_lacks::scripts_of;
use crate::grade::outcome::NotRun;
use crate::language::{self, OtherSources, Rule};
use crate::model::{Case, File, Kind, RunSpec};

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
        spec.place(as_written_for(Rule::OnText, line, case, program));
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
        let as_written = as_written_for(Rule::ByCompiler, line, case, program);
        let unmended = (!as_written.is_empty()).then(|| {
            let mut spec = spec.clone();
            spec.place(as_written);
            (spec, "nothing in the source is forgiven".to_owned())
        });
        unmended.into_iter().chain(entries).chain(sources).take(MOST_READINGS).collect()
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
        let given = Vec::from_iter(program.supplied.iter().chain(&case.files));
        let as_written = |file| program.as_written(file).unwrap_or_else(|| file.clone());
        let own: Vec<_> = program.own_files().into_iter().map(as_written).collect();
        language::sources_for_rule(&scripts, &files, &given, &Vec::from_iter(&own), &self.reference)
    }
}

/// What the student wrote in the files that were rewritten, if the command `line` is such a `rule`.
/// That may be about the very habit that was forgiven.
fn as_written_for(rule: Rule, line: &str, case: &Case, program: &Program) -> Vec<File> {
    let files = Vec::from_iter(program.files().iter().filter_map(|file| program.as_written(file)));
    let given = Vec::from_iter(program.supplied.iter().chain(&case.files));
    let is_such =
        || language::rule_in(line, &scripts_of(case, program).join("\n"), &given) == Some(rule);
    if !files.is_empty() && is_such() { files } else { Vec::new() }
}
