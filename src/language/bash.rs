//! Commands and scripts that were written for bash, though `sh` is to run them.

use super::pattern::pattern;
use super::quoting::ends_unquoted;
use super::shell::commands_in;
use crate::model::{Data, File};

/// Bash is silent about most crashes of a program. With these words before the program, `sh` reports them.
pub const REPORTING_START: [&str; 4] = ["/bin/sh", "-c", "\"$@\"; exit $?", "sh"];
const STARTER: &str = ".judge/start";

/// Whether `script` has, outside quotes, a form that only bash knows. On macOS, `sh` is bash.
pub fn needs_bash(script: &str) -> bool {
    let form = pattern!(
        r"(?m)(?:^|[ ;])(?:\[\[ |\(\(|source )|\{[0-9a-z]+\.\.[0-9a-z]+\}| \$'|\$\{?RANDOM|\[ [^\]\n]* == |pipefail|<\(|<<<|test [^;|&\n]* == |[ ./]\{[0-9A-Za-z_.]*,[0-9A-Za-z_.,]*\}|[a-zA-Z]\+=|\$\[|printf -v|read -[a-z]*[adns]|declare -"
    );
    // The lines of a here-document may be in any language.
    let end = pattern!(r"[^<]<<[^<]").find(script).map_or(script.len(), |found| found.start());
    // These are also misread inside double quotes.
    let is_anywhere = ["$(<", "$RANDOM", "BASH_SOURCE", "printf \"\\x", "printf '\\x"]
        .iter()
        .any(|form| script[..end].contains(form));
    is_anywhere
        || form.find_iter(&script[..end]).any(|found| {
            let before = &script[..found.start()];
            ends_unquoted(before)
                && !before
                    .rsplit('\n')
                    .next()
                    .is_some_and(|line| line.trim_start().starts_with('#'))
        })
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
