//! `judge doctor`: what this machine offers, and how to get what it lacks.

use std::sync::Arc;

use super::{Exit, Failure, say};
use crate::exec::Cache;
use crate::language::{self, Toolchains};
use crate::model::{Isolation, Language, escape_controls};
use crate::sandbox::{self, Sandbox, Scratch};

const TIERS: [(Isolation, &str, &str); 3] = [
    (
        Isolation::Namespaces,
        "a private file system, process table and network, with Landlock and seccomp on top",
        "it needs unprivileged user namespaces. Ubuntu 24.04: sysctl kernel.apparmor_restrict_unprivileged_userns=0. Docker refuses them by default",
    ),
    (
        Isolation::Landlock,
        "Landlock and seccomp; no private /tmp or /dev/shm, so no Python multiprocessing",
        "it needs Linux 5.13 or later, with `landlock` in the kernel's lsm= list",
    ),
    (
        Isolation::None,
        "limits only: programs can read and change your files. Never chosen by `auto`",
        "the temporary folder must allow programs to run; set TMPDIR",
    ),
];

/// The package that has a program, on Debian and Ubuntu.
fn remedy(program: &str) -> &'static str {
    match program {
        "cc" => "apt install gcc",
        "c++" => "apt install g++",
        "python3" => "apt install python3",
        "java" | "javac" => "apt install default-jdk-headless",
        "node" => "apt install nodejs",
        "make" => "apt install make",
        "rustc" | "cargo" => "install Rust with rustup",
        _ => "put it on the PATH",
    }
}

pub fn run() -> Result<Exit, Failure> {
    sandbox::catch_interrupts()?;
    let scratch = Arc::new(Scratch::new().map_err(Failure::ungraded)?);
    let (mut text, mut chosen) = ("Isolation\n".to_owned(), None);
    for (isolation, what, how) in TIERS {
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
                text += &format!("  ✗ {isolation:11} {}\n    {:11} {how}\n", unavailable.cause, "")
            }
        }
    }
    text += &chosen.map_or(
        "  `judge run` will stop here, unless it is given `--isolation none`.\n".into(),
        |isolation| format!("  `judge run` will use {isolation}.\n"),
    );

    text += "\nToolchains\n";
    let toolchains = Toolchains::new(sandbox::is_system);
    // Python 2 is known only so that old contest solutions are not run as Python 3.
    for language in language::builtin().iter().filter(|language| language.shebang.is_none()) {
        text += &toolchain(language, &toolchains);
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

fn toolchain(language: &Language, toolchains: &Toolchains) -> String {
    let programs = language
        .build
        .first()
        .into_iter()
        .chain(language.run.first())
        .chain(&language.needs)
        .filter(|word| !word.starts_with('{'));
    match programs.map(|program| toolchains.find(program)).collect::<Result<Vec<_>, _>>() {
        Ok(found) => found
            .first()
            .map(|first| {
                format!(
                    "  ✓ {:11} {}  {}\n",
                    language.name,
                    first.version.as_deref().unwrap_or("(no version)"),
                    first.path.display()
                )
            })
            .unwrap_or_default(),
        Err(missing) => format!(
            "  ✗ {:11} `{}` was not found: {}\n",
            language.name,
            missing.0,
            remedy(&missing.0)
        ),
    }
}
