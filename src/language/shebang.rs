//! Starting a shell script as its author's shell does, whatever its first line says.
//!
//! In the usual reading, a case that looks at the file sees its first line as it is.

use super::PlanRequest;
use super::dependencies::read_text;
use super::doubts::may_hold_source;
use super::make::is_makefile;
use super::pattern::pattern;
use super::source::Source;
use super::stubs::is_current;
use super::versions::is_version;
use crate::model::{Data, File, Note, NoteKind, split_extension};

/// Only so many bytes of a script without a `#!` line are read.
const LARGEST: u64 = 1 << 20;

fn has_shell_ending(name: &str) -> bool {
    ["sh", "bash"].contains(&split_extension(name).1.to_lowercase().as_str())
}

/// Whether the name is that of a shell script, and not of one that only builds or starts a program.
pub fn is_named_as_shell_script(name: &str) -> bool {
    let chores = ["build", "clean", "compile", "install", "make", "run", "setup", "start", "test"];
    has_shell_ending(name) && !chores.contains(&split_extension(name).0.to_lowercase().as_str())
}

/// Whether a required `script` does more than show, build or start a program.
pub fn may_be_answer(script: &Source) -> bool {
    let side_name =
        pattern!(r"(?i-u)demo|tim(?:e|ing)|bench|submit|check|exec|compile|build|test|run");
    let steps = Vec::from_iter(
        script.text.lines().filter(|line| !line.trim().is_empty() && !line.starts_with('#')),
    );
    let builds = pattern!(r"(?-u)\b(?:g?cc|make|javac|rustc|cargo|activate)\b|\+\+ |a\.out");
    let is_launcher = matches!(steps[..], [only] if pattern!(r"^(?:exec )?(?:(?:python3?|node) [^-]|java |\./)").is_match(only));
    !side_name.is_match(script.file.stem())
        && !is_launcher
        && !steps.iter().any(|step| builds.is_match(step))
}

/// Whether the script `text` reads `other` with `source` or a dot.
fn sources_it(text: &str, other: &Source) -> bool {
    let mut lines = text.lines().map(str::trim_start);
    lines.any(|line| {
        (line.starts_with("source ") || line.starts_with(". ")) && line.contains(other.file.name())
    })
}

/// Has bash start the scripts that lack a `#!` line, if they are all that can be started or the problem
/// asks for them. Beside a program, such a file is one that it only reads.
pub fn supply_missing(sources: &mut [Source], request: PlanRequest, notes: &mut Vec<Note>) {
    let own = || sources.iter().filter(|own| !own.supplied);
    let is_program = |script: &Source| {
        let is_helper = |other: &Source| {
            let is_its_test = other.is_test() && other.text.contains(script.file.name());
            // A script that reads the input, or pipes what another makes of it, is no demonstration.
            let text = read_text(&script.file);
            let name = other.file.name();
            let uses_input = |line: &str| {
                let pipes = |(before, after): (&str, &str)| {
                    !before.contains('|') && after.trim_start().starts_with('|')
                };
                line.trim_start().starts_with("read ") || line.split_once(name).is_some_and(pipes)
            };
            let is_its_step = text.contains(name) && text.lines().any(uses_input);
            sources_it(&text, other)
                || is_its_step && has_shell_ending(other.file.name())
                || is_version(&other.file.path, &script.file.path)
                || is_its_test && !sources_it(&other.text, script)
        };
        let is_rival = |other: &Source| {
            other.is_runnable() && !is_helper(other)
                || may_hold_source(&other.file, request.languages)
        };
        (own().count() == 1 || is_named_as_shell_script(script.file.name())) && !own().any(is_rival)
    };
    let lacks_line = |own: &&Source| {
        has_shell_ending(own.file.name()) && !own.is_runnable() && own.file.data.len <= LARGEST
    };
    let scripts =
        own().filter(lacks_line).filter(|own| request.names(&own.file.path) || is_program(own));
    let paths: Vec<_> = scripts.map(|own| own.file.path.clone()).collect();
    for script in sources.iter_mut().filter(|own| paths.contains(&own.file.path)) {
        let file = &mut script.file;
        let text = read_text(file);
        (file.data, file.executable) = (Data::new(&text), true);
        script.as_written = Some(file.data.clone());
        script.text = format!("#!bash\n{text}");
        let text = format!("{} does not start with a #! line, so bash ran it.", file.path);
        notes.push(Note::new(NoteKind::ReadAs, text));
    }
}

/// Says so if the shell script `entry` is graded, and one that is not its helper was passed over only
/// because that has no `#!` line.
pub fn script_passed_over(files: &[File], entry: &str) -> Option<String> {
    let graded = files.iter().find(|file| has_shell_ending(entry) && file.path.ends_with(entry))?;
    let text = read_text(graded);
    let is_rival = |file: &&File| {
        let own = || read_text(file);
        is_named_as_shell_script(file.name())
            && file.path != graded.path
            && is_current(&file.path)
            && !(text.contains(file.name()) && is_named_as_shell_script(graded.name()))
            && !own().starts_with("#!")
    };
    let other = &files.iter().find(is_rival).filter(|_| text.starts_with("#!"))?.path;
    Some(format!(
        "{entry} fails, and the answer may be {other}, which has no #! line; remove the one that does not count"
    ))
}

/// Says so if a shell script that reads input, and names none of the other sources, lies beside a program that does not build.
pub fn script_beside_broken_source(files: &[File]) -> Option<String> {
    let is_rival = |file: &&File| {
        let text = read_text(file);
        pattern!(r"(?m-u)(?:^|[ ;(|])(?:read|awk) ").is_match(&text)
            && !pattern!(
                r"(?-u)\b(?:g?cc|clang|make|javac?|python3?|node|cargo|rustc)\b|\+\+ |\./\w"
            )
            .is_match(&text)
    };
    let mut scripts =
        files.iter().filter(|file| has_shell_ending(&file.path) && is_current(&file.path));
    let path = &scripts.find(is_rival)?.path;
    Some(format!(
        "its other source does not compile, and the answer may be {path}; remove the one that does not count"
    ))
}

/// Mends a `#!` line with a path of Homebrew's or the like, for a command that starts the file itself.
pub fn find_interpreters(sources: &mut [Source], notes: &mut Vec<Note>) {
    for script in sources.iter_mut().filter(|own| !own.supplied && own.text.starts_with("#!")) {
        let elsewhere = pattern!(r"(?-u)\A#! */(?:usr/local|opt/\w+)/bin/(\w+) *\n");
        let python =
            pattern!(r"\A#! *(?:\S*/python|(?:\S*/|\S*/env +)python3\.[0-9]+)(?: +-u)? *\n");
        let text = python.replace(&script.text, "#!/usr/bin/env python3\n");
        if script.rewrite(elsewhere.replace(&text, "#!/usr/bin/env $1\n").into_owned()) {
            let text =
                format!("The interpreter of {} was looked for on the PATH.", script.file.path);
            notes.push(Note::new(NoteKind::ReadAs, text));
        }
    }
}

/// Sends a script's `cd` into `/tmp` to the run's own temporary folder. Without namespaces, the
/// sandbox can redirect every use of `/tmp` but that one.
pub fn follow_temporary_folder(sources: &mut [Source], notes: &mut Vec<Note>) {
    const CD: &str = r#"cd() { case ${1-} in "$TMPDIR"*) command cd "$@";; /tmp|/tmp/*) command cd "$TMPDIR${1#/tmp}";; *) command cd "$@";; esac; }; "#;
    let enters = |own: &&mut Source| {
        !own.supplied
            && own.text.contains("/tmp")
            && pattern!(r"\A#!.*sh[ \n](?s:.*)cd ").is_match(&own.text)
    };
    for script in sources.iter_mut().filter(enters) {
        if script.rewrite(script.text.replacen('\n', &format!("\n{CD}"), 1)) {
            let text = format!("{} was given a /tmp of its own.", script.file.path);
            notes.push(Note::new(NoteKind::ReadAs, text));
        }
    }
}

/// Whether a script starts itself by its own name. A comment or a usage message does not count.
pub fn starts_itself(script: &Source) -> bool {
    let call = format!("./{} ", script.file.name());
    script.text.lines().any(|line| {
        line.split_once(&call).is_some_and(|(before, _)| {
            !pattern!(r"(?:^|\s)#|[Uu]sage|echo [^$`]*$").is_match(before)
        })
    })
}

/// Lets a script or a command start a file without a `#!` line, which an upload has robbed of its mode.
pub fn make_helpers_executable(
    sources: &mut [Source],
    request: PlanRequest,
    notes: &mut Vec<Note>,
) {
    let scripts =
        sources.iter().filter(|own| own.text.starts_with("#!") || is_makefile(&own.file.path));
    let start = pattern!(r"(?m-u)(?:^|[;|&(`\t@]) *\./([\w.-]+)");
    let started = scripts.flat_map(|own| start.captures_iter(&own.text));
    let started: Vec<_> = started.map(|found| found[1].to_owned()).collect();
    for own in sources.iter_mut().filter(|own| {
        !own.supplied
            && !own.file.executable
            && (started.contains(&own.file.path)
                || request.layout.started.contains(own.file.name()))
    }) {
        own.file.executable = true;
        notes.push(Note::new(NoteKind::ReadAs, format!("{} was made executable.", own.file.path)));
    }
}

/// On macOS and Fedora, `sh` is bash.
pub fn use_bash_for_sh(sources: &mut [Source], request: PlanRequest, notes: &mut Vec<Note>) {
    let is_for_sh = |own: &&mut Source| {
        !own.supplied
            && own.text.starts_with("#!")
            && own.text.lines().next().is_some_and(|line| line.trim_end().ends_with("/sh"))
    };
    for script in sources.iter_mut().filter(is_for_sh) {
        let needs_bash = pattern!(
            r"\[\[ |<<<|<\(|\$'|=\(|\[@\]|(?:^|[^$])\(\(| == |\.\.[0-9]+\}|\$\{[0-9A-Za-z_]+(?:[/^,]|:[0-9$])|\$RANDOM|\$\[|&>|(?m-u:^\s*(?:function|let|declare|source|select) |\bread (?:-r )?-\w*[ansdt]|\becho -n?e)"
        );
        if needs_bash.is_match(&script.text) {
            match request.layout.started.contains(script.file.name()) {
                true => drop(script.rewrite(script.text.replacen("/sh", "/bash", 1))),
                false => script.text.insert_str(0, "#!bash\n"),
            }
            let text = format!("{} was run by bash, which is `sh` on macOS.", script.file.path);
            notes.push(Note::new(NoteKind::ReadAs, text));
        }
    }
}
