//! Commands and scripts that were written for bash, though `sh` is to run them.

use super::pattern::pattern;
use super::quoting::ends_unquoted;
use super::shell::{commands_in, spell_out_for_sh};
use crate::model::{Data, File};

pub const PATH: &str = "/bin/bash";

/// Bash is silent about most crashes of a program. With these words before the program, `sh` reports them.
pub const REPORTING_START: [&str; 4] = ["/bin/sh", "-c", "\"$@\"; exit $?", "sh"];
const STARTER: &str = ".judge/start";

/// Whether `script` has, outside quotes, a form that only bash knows. On macOS, `sh` is bash.
pub fn needs_bash(script: &str) -> bool {
    let form = pattern!(
        r"(?xm) (?:^|[\ ;]) (?:\[\[\ |\(\() | \[\ [^\]\n]*\ ==\  | test\ [^;|&\n]*\ ==\ 
        | (?:^|[;&|({]|\bdo|\bthen|\bif|!) [\ \t]* (?:source|function|let|pushd|shopt|mapfile|readarray)\ 
        | \{[0-9a-z]+\.\.[0-9a-z]+\} | [\ ./]\{[0-9A-Za-z_./*-]*,[0-9A-Za-z_.,/*-]*\} | [0-9A-Za-z_]\{(?:[A-Za-z_.][0-9A-Za-z_.]*)?,[A-Za-z_.]
        | \[\^ | \ \$' | \$\[ | [0-9A-Za-z_]=\( | [A-Za-z]\+= | <\( | <<< | \|& | >&\ ?[A-Za-z_./]
        | pipefail | printf\ -v | read\ (?:-r\ )?-[a-z]*[adnst] | declare\ -"
    );
    // The lines of a here-document may be in any language.
    let end = pattern!(r"[^<]<<[^<]").find(script).map_or(script.len(), |found| found.start());
    // These are also misread inside double quotes.
    let anywhere = pattern!(
        r#"\$\(<|\$\(\([^)]*(?:\+\+|--)|\$\{?RANDOM|BASH_SOURCE|PIPESTATUS|printf ["'][^"'\n]*\\x|\$\{#?[0-9A-Za-z_]+(?:[/^,]|:[0-9$]|\[[@*0-9$])"#
    );
    anywhere.is_match(&script[..end])
        || form.find_iter(&script[..end]).any(|found| {
            let before = &script[..found.start()];
            ends_unquoted(before)
                && !before
                    .rsplit('\n')
                    .next()
                    .is_some_and(|line| line.trim_start().starts_with('#'))
        })
}

/// Whether `sh` would take `script`, just as it is, in another way than bash does.
pub fn is_misread_by_sh(script: &str) -> bool {
    needs_bash(script) || spell_out_for_sh(script) != script
}

/// Whether dash says in `stderr` that it has met a form which it does not know. Some of these only make
/// one step fail, which may turn a check around.
pub fn is_unknown_to_sh(stderr: &str) -> bool {
    let complaint = || {
        pattern!(
            r"(?xm) ^(?:sh|[^\s:]+\.sh):\ [0-9]+:\ (?: Bad\ substitution | Syntax\ error | arithmetic\ expression
            | (?:\[|test):\ .*unexpected\ operator | read:\ (?:arg\ count|Illegal) | (?:set|printf|kill|trap|wait|ulimit):\ Illegal\ option
            | (?:\[\[|let|declare|typeset|source|function|select|shopt|pushd|popd|mapfile|readarray):\ not\ found )
            | ^trap:\ (?:ERR|DEBUG|RETURN|SIG[A-Z0-9]+):\ bad\ trap"
        )
    };
    stderr.contains(": ") && complaint().is_match(stderr)
}

/// Whether `line` sources one of `files` that was written for bash.
pub fn sources_bash(line: &str, files: &[File]) -> bool {
    let is_for_bash = |text: String| {
        text.lines().next().is_some_and(|first| first.contains("bash")) || needs_bash(&text)
    };
    let mut sourced = files.iter().filter(|file| line.contains(&format!(". ./{}", file.path)));
    line.contains(". ./") && sourced.any(|file| commands_in(file).is_some_and(is_for_bash))
}

/// Whether `script` counts on the `echo` of `sh`, which reads `\n` as a line end.
pub fn needs_escapes_in_echo(script: &str) -> bool {
    pattern!(r#"echo +["'][^"']*\\n[0-9 "'-]"#).is_match(script)
}

/// `script` with the same report on `./a.out`, and the file that it then needs.
pub fn with_crashes_reported(script: &str) -> Option<(String, File)> {
    let start = pattern!(r"(?m)((?:^|[;|(]|&&|\bdo |\bthen )[ \t]*)(\./a\.out(?:[ );|<>]|$))");
    let changed = start.replace_all(script, format!("${{1}}sh {STARTER} $2"));
    (changed != script && !script.contains("$!"))
        .then(|| (changed.into_owned(), File::new(STARTER, Data::new(REPORTING_START[2]))))
}
