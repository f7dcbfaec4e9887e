//! The shell script around a suite's command.

use crate::language::python::pytest::{self, Request};
use crate::language::shell;
use crate::model::{Data, File, Suite};

/// The script that runs the suite's command.
pub fn script(suite: &Suite) -> String {
    let mut line = shell::spell_out_for_sh(&suite.line);
    if let Some(known) = &suite.pytest {
        line = pytest::with_plugin(&line, known);
    }
    if !suite.has_report_pattern() {
        return line;
    }
    let escaped = suite.report.replace('\\', r"\\").replace('[', r"\[").replace('?', r"\?");
    let pattern = format!("./{}", escaped.replace("**/", "*"));
    let pattern = shlex::try_quote(&pattern).unwrap_or_default();
    let reports = format!("find . -path ./.judge -prune -o -type f -path {pattern}");
    // A report that was handed in is removed first. The pattern may match other files too.
    format!(
        "{reports} -exec grep -q '<testcase' '{{}}' ';' -exec rm -f '{{}}' ';'; ({line}\n); code=$?; \
         {reports} -print0 | LC_ALL=C sort -z | xargs -0 cat /dev/null > {}; exit $code",
        Suite::GATHERED_REPORTS
    )
}

/// The files that the script needs. They replace any that were handed in.
pub fn files_to_place(suite: &Suite) -> Vec<File> {
    let mut files = vec![File::new(Suite::PROGRESS, Data::default())];
    if let Some(known) = &suite.pytest {
        files.extend(known.settings.iter().cloned().chain(pytest::plugin_files()));
        files.push(Request::first(suite).to_file());
    }
    files
}
