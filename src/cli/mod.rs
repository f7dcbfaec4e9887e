//! The command line. Each command has a file, which parses its arguments, calls the pipeline, prints,
//! and picks the exit code.

mod check;
mod doctor;
mod engine;
mod exit;
mod export;
mod gradebook_options;
mod manual;
mod merge;
mod new;
mod progress;
mod report;
mod run;
mod run_args;
mod schema;
mod show;
mod slurm;
mod solve;
mod stdout;
mod verbose;
mod watch;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::sandbox;

const AFTER_HELP: &str = "\
Examples:
  judge new lab1                                 Start a problem that already runs
  judge run lab1                                 Grade its example submissions
  judge run lab1 --submissions class/            Grade a class
  judge run lab1 --solution main.c               Check one solution

Exit codes:
  0  All is as expected
  1  Some submission fell short
  2  Nothing was graded: bad arguments, a bad problem, no cases or no submissions
  3  The judge, a checker, the reference or a missing toolchain left something ungraded";

/// Grades programs: in parallel, in a sandbox, and with reasons.
#[derive(Parser)]
#[command(name = "judge", version, after_help = AFTER_HELP, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Log each decision and each command line to standard error
    #[arg(short, long, global = true)]
    verbose: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Grade submissions and write reports
    Run(Box<run_args::Args>),
    /// Prove a problem sound: its inputs, its reference and its example submissions
    Check(check::Args),
    /// Score and render reports again from results.json, without running anything
    Report(report::Args),
    /// Join shards into one result
    Merge(merge::Args),
    /// Start a problem that already runs
    New(new::Args),
    /// Make a student's kit, or a Gradescope autograder
    Export(export::Args),
    /// Run a built-in solver on standard input
    Solve(solve::Args),
    /// Show what this machine offers: isolation and toolchains
    Doctor,
    /// Print the JSON Schema of a TOML file, for completion in editors
    Schema(schema::Args),
    /// Print a completion script for a shell
    Completions(manual::Completions),
    /// Print the man page
    Man,
}

/// Runs the command line.
pub fn main() -> ExitCode {
    if std::env::args_os().nth(1).is_some_and(|argument| argument == sandbox::LAUNCHER_ARGUMENT) {
        return sandbox::launcher_main();
    }
    let Cli { command, verbose } = Cli::parse();
    if verbose {
        verbose::start_logging();
    }
    let outcome = match command {
        Command::Run(args) => run::run(&args),
        Command::Check(args) => check::run(&args),
        Command::Report(args) => report::run(&args),
        Command::Merge(args) => merge::run(&args),
        Command::Completions(args) => manual::completions(&args, Cli::command()),
        Command::Man => manual::man(Cli::command()),
        Command::New(args) => new::run(&args),
        Command::Export(args) => export::run(&args),
        Command::Solve(args) => solve::run(&args),
        Command::Doctor => doctor::run(),
        Command::Schema(args) => schema::run(&args),
    };
    sandbox::die_if_interrupted();
    let code = outcome.unwrap_or_else(|failure| exit::print_failure(&failure));
    let lost_output = stdout::finish().err().map(|failure| exit::print_failure(&failure));
    ExitCode::from(lost_output.unwrap_or(code) as u8)
}
