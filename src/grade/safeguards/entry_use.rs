//! Whether a command starts the file that `{entry}` stands for, or only reads it.

use super::given;
use crate::exec::Program;
use crate::language::{self, shell};
use crate::model::{Case, File, Kind, Ran, RunSpec};

/// The files that a probe leaves: for the main source, and for any other of the student's.
const MARKS: [&str; 2] = [".judge-main", ".judge-part"];

#[derive(Clone, Copy, PartialEq)]
pub enum EntryUse {
    Starts,
    /// It is not started, though other sources may be.
    Reads,
    /// No source of the student's is started.
    StartsNothing,
    /// Only a run with probes can tell.
    Unknown,
}

impl EntryUse {
    /// What the text of the case's command shows. The answer is worth a run only where the problem
    /// supplies the main source, or something has been forgiven.
    pub fn of(case: &Case, program: &Program) -> Self {
        let Some(line) = case.kind.command().filter(|line| line.contains("{entry}")) else {
            return Self::Starts;
        };
        let given = given(case, program);
        if language::only_reads_entry(line, given.iter().copied()) {
            return Self::Reads;
        }
        // Its starts get the problem's main source in any case.
        let has_main = given.iter().any(|file| is_main(file, program));
        let by_name = shell::with_starts_as_run(line);
        if has_main && language::only_reads_entry(&by_name, given.iter().copied()) {
            return Self::Reads;
        }
        let is_open = |main: &&File| {
            matches!(case.kind, Kind::Command(_))
                && by_name == line
                && (given.iter().any(|own| own.path == main.path)
                    || program.as_written.of_file(main).is_some())
        };
        match program.files().iter().find(|file| is_main(file, program)).filter(is_open) {
            Some(main) if language::probe_for(main, MARKS[0]).is_some() => Self::Unknown,
            Some(_) if !language::builds_program(line, &given) => Self::StartsNothing,
            _ => Self::Starts,
        }
    }

    /// The run of `spec` in which each script only shows whether it was started.
    pub fn probe(spec: &RunSpec, program: &Program) -> Option<RunSpec> {
        let (mut spec, line) = (spec.clone(), spec.case_command.as_ref()?);
        spec.replace_command(format!(r#"export JUDGE_MARKS="$PWD"; {line}"#));
        let main = program.files().iter().filter(|file| is_main(file, program));
        let own = program.own_files().into_iter().filter(|file| !language::is_vendored(&file.path));
        let probe =
            |file: &File| language::probe_for(file, MARKS[usize::from(!is_main(file, program))]);
        spec.place(own.chain(main).filter_map(probe));
        spec.collect = MARKS.map(String::from).into();
        Some(spec)
    }

    pub fn shown_by(probe: &Ran) -> Self {
        match probe.files[..] {
            _ if probe.usage.exceeded.is_some() => Self::Starts,
            [None, None] => Self::StartsNothing,
            [None, _] => Self::Reads,
            _ => Self::Starts,
        }
    }
}

fn is_main(file: &File, program: &Program) -> bool {
    Some(&file.path) == program.main_source.as_ref()
}
