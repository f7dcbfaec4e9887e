//! `judge doctor`: what this machine offers, and how to get what it lacks.

use std::sync::Arc;

use super::exit::Exit;
use super::stdout::say;
use crate::exec::Cache;
use crate::language::{self, MissingProgram, Toolchains};
use crate::model::{Isolation, Language, escape_controls};
use crate::pipeline::Failure;
use crate::sandbox::{self, Sandbox, Scratch};

/// What a kind of isolation gives.
fn description(isolation: Isolation) -> String {
    match isolation {
        Isolation::Namespaces => {
            "a private file system, process table and network, with Landlock and seccomp on top"
                .into()
        }
        Isolation::Landlock => "Landlock and seccomp; programs cannot use sockets".into(),
        Isolation::None => {
            "limits only: programs can read and change your files. Never chosen by `auto`".into()
        }
    }
}

/// What a machine needs in order to offer a kind of isolation.
fn requirement(isolation: Isolation) -> &'static str {
    match isolation {
        Isolation::Namespaces => {
            "it needs unprivileged user namespaces. \
             Ubuntu 24.04: sysctl kernel.apparmor_restrict_unprivileged_userns=0. \
             Docker refuses them by default"
        }
        Isolation::Landlock => {
            "it needs Linux 5.13 or later, with `landlock` in the kernel's lsm= list"
        }
        Isolation::None => "the temporary folder must allow programs to run; set TMPDIR",
    }
}

pub fn run() -> Result<Exit, Failure> {
    sandbox::catch_interrupts()?;
    let scratch = Arc::new(Scratch::new().map_err(Failure::ungraded)?);
    let (mut text, mut chosen) = ("Isolation\n".to_owned(), None);
    for isolation in [Isolation::Namespaces, Isolation::Landlock, Isolation::None] {
        let (what, how) = (description(isolation), requirement(isolation));
        match Sandbox::probe(isolation, &scratch, &[]) {
            Ok((sandbox, _)) => {
                text += &format!("  ✓ {isolation:11} {what}\n");
                text.extend(
                    sandbox.notes.iter().map(|note| format!("    {:11} note: {note}\n", "")),
                );
                chosen =
                    chosen.or(Some(isolation).filter(|&isolation| isolation != Isolation::None));
            }
            Err(unavailable) => {
                let cause = unavailable.cause;
                text += &format!("  ✗ {isolation:11} {cause}\n    {:11} {how}\n", "");
            }
        }
    }
    text += &chosen.map_or(
        "  `judge run` will stop here, unless it is given `--isolation none`.\n".into(),
        |isolation| format!("  `judge run` will use {isolation}.\n"),
    );

    text += "\nToolchains\n";
    let toolchains = Toolchains::new(sandbox::is_system);
    // A language that is selected only by a `#!` line is an old version, which few machines need.
    for language in language::builtin().iter().filter(|language| language.shebang.is_none()) {
        text += &toolchain_line(language, &toolchains);
    }
    text += &format!(
        "\nCache\n  {}\n",
        Cache::location().map_or(
            "none, since there is no home folder; set XDG_CACHE_HOME".into(),
            |dir| format!("{} (safe to delete)", dir.display())
        )
    );
    say(&escape_controls(text.as_bytes()));
    Ok(Exit::Success)
}

/// The line that says whether a language's programs are installed.
fn toolchain_line(language: &Language, toolchains: &Toolchains) -> String {
    let name = &language.name;
    let commands = language.build.first().into_iter().chain(language.run.first());
    let programs = commands.chain(&language.needs).filter(|word| !word.starts_with('{'));
    match programs.map(|program| toolchains.find(program)).collect::<Result<Vec<_>, _>>() {
        Ok(found) => {
            let Some(first) = found.first() else { return String::new() };
            let version = first.version.as_deref().unwrap_or("(no version)");
            format!("  ✓ {name:11} {version}  {}\n", first.path.display())
        }
        Err(MissingProgram(program)) => {
            format!("  ✗ {name:11} `{program}` was not found: {}\n", language::remedy(&program))
        }
    }
}
