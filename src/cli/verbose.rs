//! `-v`: the log of the judge's decisions and of the commands that it runs.
//!
//! Any module adds to it with `log::debug!`. A message may name students, files and cases, but must
//! never hold a case's input, arguments, command or expected output, nor what a program printed.

use std::io::Write;

use crate::content::LogSubject;
use crate::model::escape_line;
use crate::report::github::escape_workflow_commands;

pub fn start_logging() {
    env_logger::Builder::new()
        .filter_module("judge", log::LevelFilter::Debug)
        // Students choose the names of their files, which must not be able to control a terminal or
        // CI.
        .format(|out, record| {
            let line = format!("{}{}", LogSubject::current().line_start(), record.args());
            writeln!(out, "judge: {}", escape_workflow_commands(&escape_line(&line)))
        })
        .init();
}
