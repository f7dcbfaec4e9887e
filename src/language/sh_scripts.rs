//! The problem's scripts that `sh` runs, which is often not the bash that their author had.

use super::pattern::pattern;
use super::shell::{needs_bash, spell_out_for_sh};
use crate::model::{Data, File};

/// The changed copies of those `supplied` scripts that `line` may give to `sh`. In them, bash's forms
/// mean what they do there. With `forbids_exit`, they fail if the submission exits while it is sourced.
pub fn fit_to_sh(supplied: &[&File], line: &str, forbids_exit: bool) -> Vec<File> {
    let fit = |file: &&File| {
        let bytes = file.data.bytes().ok().filter(|_| file.extension() == "sh")?;
        let text = str::from_utf8(&bytes).ok()?;
        let is_given_to = |shell: &str| {
            let words: Vec<_> = line.split_whitespace().collect();
            words.windows(2).any(|pair| pair[0] == shell && pair[1].ends_with(file.name()))
        };
        let names_bash = text.lines().next().is_some_and(|first| first.contains("bash"));
        if !is_given_to("sh") && (names_bash || is_given_to("bash")) {
            return None;
        }
        let mut fitted = spell_out_for_sh(text);
        if forbids_exit && !text.contains("trap ") {
            fitted = with_sourcing_watched(&fitted, supplied);
        }
        let is_started = is_given_to("sh")
            || line.contains(&format!("./{}", file.name())) && !line.contains(". ./");
        if is_started && needs_bash(text) {
            let start = if fitted.starts_with("#!") {
                fitted.find('\n').map_or(0, |end| end + 1)
            } else {
                0
            };
            fitted.insert_str(
                start,
                "[ -n \"${BASH_VERSION-}\" ] || exec bash -O xpg_echo \"$0\" \"$@\"\n",
            );
        }
        (fitted != text).then(|| File { data: Data::new(fitted), ..(*file).clone() })
    };
    supplied.iter().filter_map(fit).collect()
}

/// Only a line of its own that is not the last is watched. An indented one may be in a subshell.
fn with_sourcing_watched(script: &str, supplied: &[&File]) -> String {
    const TRAP: &str =
        r#"trap 'echo "the submission exited while the tests were sourcing it" >&2; exit 1' EXIT"#;
    let sourcing = pattern!(r"(?m)^\. [^;&|#\n]+$");
    let watched = sourcing.replace_all(script, |found: &regex::Captures| {
        let rest = &script[found.get_match().end()..];
        let is_last = !pattern!(r"(?m)^ *[^ #\n]").is_match(rest);
        let is_own = supplied.iter().any(|file| found[0].contains(file.name()));
        match is_last || is_own || rest.lines().take(2).any(|next| next.contains("$?")) {
            true => found[0].to_owned(),
            false => format!("{TRAP}; {}; trap - EXIT", &found[0]),
        }
    });
    watched.into_owned()
}

/// A case's `line` that fails if the submission exits while the line itself sources it. The added words
/// mean the same inside any quotes.
pub fn watch_sourcing_in(line: &str, supplied: &[&File]) -> Option<String> {
    if !line.contains(". ") && !line.contains("source ") || line.contains("trap ") {
        return None;
    }
    let sourcing = pattern!(
        r#"(?m)(^|-c ['"]|[;&] *)((?:source|\.) +[0-9A-Za-z_./${}"-]+)( *(?:;|&&|\n)\s*[^\s'"])"#
    );
    let watched = sourcing.replace_all(line, |found: &regex::Captures| {
        let [before, step, after] = found.extract().1;
        match supplied.iter().any(|file| step.contains(file.name())) {
            true => found[0].to_owned(),
            false => format!("{before}{{ trap exit\\ 1 EXIT; if {step}; then trap - EXIT; else trap - EXIT; false; fi; }}{after}"),
        }
    });
    (watched != line).then(|| watched.into_owned())
}
