//! The problem's scripts that `sh` runs, which is often not the bash that their author had.

use super::bash;
use super::dependencies::read_text;
use super::make::is_makefile;
use super::pattern::pattern;
use super::shell::{commands_in, is_own_word, provides_for_failure, spell_out_for_sh};
use crate::model::{Data, File};

/// The changed copies of those `supplied` scripts that `line` may give to `sh`. In them, bash's forms
/// mean what they do there. With `forbids_exit`, they fail if the submission exits while it is sourced.
/// With `needs_bash`, bash runs them whatever their text shows.
pub fn fit_to_sh(
    supplied: &[&File],
    line: &str,
    forbids_exit: bool,
    needs_bash: bool,
) -> Vec<File> {
    // One script may start another.
    let line = &supplied
        .iter()
        .filter_map(|file| commands_in(file))
        .fold(line.to_owned(), |all, own| all + "\n" + &own);
    let fit = |file: &&File| {
        if is_makefile(&file.path) {
            let (text, recipes) = (read_text(file), commands_in(file)?);
            return (bash::is_misread_by_sh(&recipes) && !text.contains("SHELL"))
                .then(|| ((*file).clone(), text + "\nSHELL := bash\n", false));
        }
        let bytes = file.data.bytes().ok().filter(|_| file.extension() == "sh")?;
        let text = str::from_utf8(&bytes).ok()?;
        let is_given_to = |shell: &str| {
            let words: Vec<_> =
                line.split_whitespace().filter(|word| !word.starts_with('-')).collect();
            words.windows(2).any(|pair| pair[0] == shell && pair[1].ends_with(file.name()))
        };
        let names_bash = text.lines().next().is_some_and(|first| first.contains("bash"));
        if !is_given_to("sh") && (names_bash || is_given_to("bash")) {
            return Some(((*file).clone(), text.to_owned(), true));
        }
        let mut fitted = spell_out_for_sh(text);
        if forbids_exit && !text.contains("trap ") {
            fitted = with_sourcing_watched(&fitted, supplied);
        }
        let is_started = is_given_to("sh")
            || line.contains(&format!("./{}", file.name()))
                && ![". ./", "source ./"]
                    .iter()
                    .any(|step| line.contains(&format!("{step}{}", file.name())));
        let uses_bash = is_started && (needs_bash || bash::needs_bash(text));
        if uses_bash {
            let start = if fitted.starts_with("#!") {
                fitted.find('\n').map_or(0, |end| end + 1)
            } else {
                0
            };
            let option =
                if !names_bash && bash::needs_escapes_in_echo(text) { "-O xpg_echo " } else { "" };
            fitted.insert_str(
                start,
                &format!("[ -n \"${{BASH_VERSION-}}\" ] || exec bash {option}\"$0\" \"$@\"\n"),
            );
        }
        Some(((*file).clone(), fitted, uses_bash))
    };
    let (mut scripts, mut starter) = (Vec::new(), None);
    for (file, mut text, uses_bash) in supplied.iter().filter_map(fit) {
        if uses_bash
            && must_not_crash(&text)
            && let Some((changed, own)) = bash::with_crashes_reported(&text)
        {
            (text, starter) = (changed, Some(own));
        }
        let data = Data::new(text);
        scripts.extend((data.digest != file.data.digest).then_some(File { data, ..file }));
    }
    scripts.extend(starter);
    scripts
}

/// A checker or another tool of the problem's, changed so that bash runs it if it was written for that,
/// and so that the want of a program shows. `is_absent` says whether this machine lacks one.
pub fn fit_tool(file: &File, is_absent: impl Fn(&str) -> bool) -> Option<File> {
    commands_in(file).filter(|_| !is_makefile(&file.path))?;
    let bytes = file.data.bytes().ok()?;
    let text = str::from_utf8(&bytes).ok()?;
    let show = |line: &str| {
        let silenced =
            pattern!(r"(?:^|[|;&(`])\s*(?:(?:if|!) +)*([A-Za-z][0-9A-Za-z_+.-]*) [^|;&()`]*2>");
        let mut programs = silenced.captures_iter(line).map(|found| found.extract::<1>().1[0]);
        let hides_lack = !provides_for_failure(line)
            && programs.any(|name| !is_own_word(name) && is_absent(name));
        match hides_lack {
            true => pattern!(r"2> ?(?:/dev/null|&1)").replace_all(line, "").into_owned(),
            false => line.to_owned(),
        }
    };
    let mut fitted: String = text.split_inclusive('\n').map(show).collect();
    if bash::is_misread_by_sh(text) && !bash::needs_escapes_in_echo(text) && !is_absent("bash") {
        let first_line = pattern!(r"\A#! ?(?:/bin/|/usr/bin/env )sh\b");
        fitted = first_line.replace(&fitted, format!("#!{}", bash::PATH)).into_owned();
    }
    (fitted != text).then(|| File { data: Data::new(fitted), ..file.clone() })
}

/// Whether `script` starts `./a.out` or a pipe with another built program or with Python, and has no plan for a crash.
pub fn must_not_crash(script: &str) -> bool {
    (script.contains("./a.out")
        || pattern!(
            r"(?m)^\./[%0-9A-Za-z_)]+ [^;&|\n]*\||^python3? [0-9A-Za-z_]+\.py [^;&|\n]*[>|]"
        )
        .is_match(script))
        && !provides_for_failure(&script.replace("|| exec bash", ""))
        && !["$?", "SEGV", "egmentation", "bort", "ssert", "cd ", "timeout"]
            .iter()
            .any(|sign| script.contains(sign))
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
        r#"(?m)(^|-c ['"]|[;&(] *(?:do +|then +)?)((?:source|\.) +[0-9A-Za-z_./${}"-]+(?: +[12]?> ?(?:/dev/null|&[12]))*)( *(?:;|&&|\n)\s*[^\s'"])"#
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
