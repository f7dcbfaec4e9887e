//! Shell commands: the programs that they start, and the message for one that is missing.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::pattern::pattern;
use super::quoting::{ends_unquoted, fill, variable_after, with_documents_filled};
use crate::model::{Data, File};

/// The shell runs these itself, so no installed program has to bear their names.
const BUILT_IN: &str = "alias bg break builtin case cd command continue declare done esac eval \
    exec exit export fg fi for function getopts hash if in jobs let local mapfile popd pushd read \
    readonly return select set shift shopt source times trap type typeset ulimit umask unalias \
    unset until wait while";

/// Each of these is followed by another command.
const PREFIXES: [&str; 14] = [
    "!", "if", "then", "elif", "else", "while", "until", "do", "exec", "time", "env", "timeout",
    "nice", "xargs",
];

/// Whether `word` is a keyword or a built-in command of the shell.
pub fn is_own_word(word: &str) -> bool {
    BUILT_IN.split_whitespace().any(|own| own == word)
}

/// The programs that `script` starts by a bare name or by an absolute path. A relative path names
/// one of the submission's files instead.
pub fn programs_started_by(script: &str) -> BTreeSet<String> {
    let plain = pattern!(r#"(?m)'[^']*'|"(?:[^"\\]|\\.)*"|\$\{[^}]*\}|\{\w+\}|(?:^|\s)#.*$"#);
    // A command may stand inside double quotes too.
    let substituted = pattern!(r#""\$\(([^"()]*)\)""#).replace_all(script, "%$$($1) ");
    let script = substituted.replace("\\\n", " ");
    let script = plain.replace_all(&script, "%");
    let is_defined = |name: &str| {
        [format!("{name}()"), format!("{name} ()")].iter().any(|head| script.contains(head))
    };
    let leads_to_command = |word: &&str| {
        PREFIXES.contains(word)
            || word.contains('=')
            || word.starts_with(|c: char| c == '-' || c.is_ascii_digit())
    };
    let is_program = |word: &&str| {
        pattern!(r"^(/[\w+./-]+|[A-Za-z][\w+.-]*)$").is_match(word)
            && !is_own_word(word)
            && !is_defined(word)
    };
    let commands = script.split([';', '|', '&', '(', '{', '`', '\n']);
    let first_words = commands.filter_map(|command| {
        command.split_whitespace().find(|word| !leads_to_command(word)).map(|word| {
            // The parenthesis closes a subshell.
            word.trim_end_matches(')')
        })
    });
    first_words.filter(is_program).map(str::to_owned).collect()
}

/// Replaces `{entry}` by the variable `JUDGE_ENTRY`, and `{run}` by the shell's own arguments. Also
/// returns a file that the script may then need.
///
/// Inside quotes or a function those arguments are out of reach, and some places take only one word. There `{run}` becomes the path
/// of the program, or of a script that starts it.
pub fn fill_placeholders(script: &str) -> (String, Option<File>) {
    const WRITER: &str = ".judge/write_starter.sh";
    let script = fill(script, "{entry}", |before| variable_after(before, "JUDGE_ENTRY"));
    let has_arguments = |before: &str| {
        ends_unquoted(before)
            && !pattern!(
                r"(?-u)\w *\(\)\s*[{(]|\bfunction +\w+\s*\{|\bset +--\s|\bshift\b|(?:\w=|sh -c +)\z"
            )
            .is_match(before)
    };
    let filled = fill(&script, "{run}", |before| match has_arguments(before) {
        true => r#""$@""#.into(),
        false => variable_after(before, "JUDGE_RUN"),
    });
    let filled = with_documents_filled(&filled);
    if !filled.contains("JUDGE_RUN") {
        return (filled, None);
    }
    let saved = format!(r#"JUDGE_RUN=$(/bin/sh {WRITER} "$@"); export JUDGE_RUN; {filled}"#);
    (saved, Some(File::new(WRITER, Data::new(include_str!("write_starter.sh")))))
}

/// Whether `steps` go on after a failure in a way of their own.
pub fn provides_for_failure(steps: &str) -> bool {
    steps.replace("|| exit 1", "").contains("||")
}

/// Spells out what `sh` would take in another way than bash, and without a word.
pub fn spell_out_for_sh(script: &str) -> String {
    let script = spell_out_redirections(script);
    if !script.contains("echo -") {
        return script;
    }
    // The `echo` of `sh` would print its option.
    let echo = pattern!(r"(?m)(^|[;|&(] *|^ +)(echo -(?:en?|ne|n -e) )");
    let spelled = echo.replace_all(&script, |found: &regex::Captures| {
        let is_command = ends_unquoted(&script[..found.get_match().start()]);
        format!("{}{}{}", &found[1], if is_command { "env " } else { "" }, &found[2])
    });
    spelled.into_owned()
}

/// To `sh`, bash's `&> file` would mean a job in the background, which never fails.
fn spell_out_redirections(script: &str) -> String {
    if !script.contains("&>") {
        return script.to_owned();
    }
    let both = pattern!(r#"([^&])&(>>? *(?:"[^"]*"|'[^']*'|[^ \t\n;|&()<>"'])+)"#);
    let spelled = both.replace_all(script, |found: &regex::Captures| {
        match ends_unquoted(&script[..found.get_match().start() + found[1].len()]) {
            true => format!("{} {} 2>&1", &found[1], &found[2]),
            false => found[0].to_owned(),
        }
    });
    spelled.into_owned()
}

/// Returns `script` with `{run}` wherever it gives `{entry}` to an interpreter.
pub fn with_starts_as_run(script: &str) -> Cow<'_, str> {
    match script.contains("{entry}") {
        true => pattern!(r"(?:python[0-9.]*|node|java)(?: +-[uBOEI]+)* +\{entry\}")
            .replace_all(script, "{run}"),
        false => script.into(),
    }
}

/// Returns `script` without the redirections that throw the program's errors away, since these show
/// whether it crashed. What the script prints stays as it is. It may start the program by a name.
pub fn keep_errors(script: &str, is_by_name: bool) -> String {
    let (unread, discarded) = match is_by_name {
        true => (
            with_unread_errors_discarded(script),
            pattern!(
                r"((?:\./|python3? |java |node )(?:[^;|&]|>&-)*?)(?:2> ?/dev/null|2>&-|(> ?/dev/null) +2>&1)"
            ),
        ),
        false => (
            script.into(),
            pattern!(
                r"(\{(?:run|entry)\}(?:[^;|&]|>&-)*?)(?:2> ?/dev/null|2>&-|(> ?/dev/null) +2>&1)"
            ),
        ),
    };
    let kept = discarded.replace_all(&unread, "$1$2");
    if without_piped_builds(&kept).contains("2>&1") { script.to_owned() } else { kept.into_owned() }
}

/// `script` with `/dev/null` in place of each file that it saves errors in and never names again.
fn with_unread_errors_discarded(script: &str) -> Cow<'_, str> {
    let saved = pattern!(r"(?-u)> ?(\w[\w.]*) +2>&1|2> ?(\w[\w.]*)");
    saved.replace_all(script, |found: &regex::Captures| {
        let words = script.split(|c: char| !c.is_alphanumeric() && !"_.".contains(c));
        let is_read = words.filter(|word| *word == found.extract::<1>().1[0]).count() > 1;
        let hiding = if found.get(1).is_some() { ">/dev/null 2>&1" } else { "2>/dev/null" };
        if is_read { &found[0] } else { hiding }.to_owned()
    })
}

/// `script` without the steps that only search a build's messages, or drop them.
pub fn without_piped_builds(script: &str) -> Cow<'_, str> {
    let step = pattern!(
        r"(?-u)\b(?:make(?: -\w+| all)*|(?:g?cc|[gc]\+\+|javac) [ \w.*=+-]+?) (?:2>&1 *\| *grep |> ?/dev/null 2>&1)"
    );
    step.replace_all(script, "")
}

/// Returns `script`, changed so that each start of the program is followed by a line on its
/// standard error, which [`reported_exit_codes`] reads. `"$@"`, `./a.out` and an interpreter
/// that is given the main source start the program.
pub fn with_exit_codes_reported(script: &str, is_by_name: bool) -> String {
    const REPORTER: &str =
        r#"/bin/sh -c '"$@"; code=$?; printf "\njudge-exit-code %d\n" $code >&2; exit $code' sh"#;
    let start = pattern!(
        r#"(?m)((?:^|[;|&(]|\.judge/start)\s*)(\./a\.out\b|(?:python[0-9.]*|node|java)(?: +-[uBOEI]+)* +"\$JUDGE_ENTRY")|"\$@""#
    );
    let named = pattern!(
        r#"(?m-u)((?:^|[;|&(]|\bdo |\bthen |\.judge/start)\s*(?:timeout \d+s? +|env +|\w+=\w* +)*)(\./\w|bin/|build/|(?:python[\d.]*|node|java) )|"\$@""#
    );
    let reported =
        if is_by_name { named } else { start }.replace_all(script, |found: &regex::Captures| {
            match found.get(2) {
                _ if !ends_unquoted(&script[..found.get_match().start()]) => found[0].to_owned(),
                Some(program) => format!("{}{REPORTER} {}", &found[1], program.as_str()),
                None => format!("{REPORTER} {}", &found[0]),
            }
        });
    reported.into_owned()
}

pub fn reported_exit_codes(stderr: &str) -> impl Iterator<Item = i32> {
    stderr.lines().filter_map(|line| line.strip_prefix("judge-exit-code ")?.parse().ok())
}

/// The fault that killed the program, if a bash inside the command says so. It quotes the command.
pub fn fault_reported_by_bash(stderr: &str) -> Option<&str> {
    let message = pattern!(
        r"[0-9] (Segmentation fault|Floating point exception|Bus error|Illegal instruction) .*JUDGE_RUN"
    );
    Some(message.captures(stderr)?.get(1)?.as_str())
}

/// Whether `script` looks at an exit code, and compares something with `code`.
pub fn tests_for_exit_code(script: &str, code: i32) -> bool {
    let compared = pattern!(r#"(?:-eq|-ne|-g[te]|=|\bgrep(?: +-\w+)*|\bin) +["']?(\d+)\b"#);
    script.contains("$?")
        && compared.captures_iter(script).any(|found| found[1].parse() == Ok(code))
}

/// Whether `script` pipes into a tool that may be content with a part of what it is sent.
pub fn reads_only_part(script: &str) -> bool {
    pattern!(r"\|\s*(?:head|[ef]?grep)\b").is_match(script)
}

/// Whether `stderr` shows that the shell script called `name` cannot be read, or that it lacks a
/// program or a file.
pub fn script_is_broken(name: &str, stderr: &str) -> bool {
    let of_shell = pattern!(
        r"(?m)^(.+?): (?:line )?\d+: (?:\S+: (?:(?:command )?not found|unbound variable|parameter not set)$|[Ss]yntax error|cannot open |\[: .*unexpected operator)"
    );
    let of_tool = pattern!(
        r"(?m)^\w+: (?:\S+: No such file or directory$|(?:unrecognized|invalid) option )|^\S+: (?:can't open file|No module named) |^ModuleNotFoundError: |^[gm]?awk: (?:cmd\. )?line:? ?[0-9]+: (?:.*syntax error|missing |runaway )|^sed: -e expression"
    );
    of_shell.captures_iter(stderr).any(|found| found[1].ends_with(name))
        || name.ends_with(".sh") && of_tool.is_match(stderr)
}

/// Whether `stderr` shows that the shell `script` lacks a program, on a line that does not provide
/// for that with `||`.
pub fn lacks_program(script: &File, stderr: &str) -> bool {
    if !stderr.contains("not found") {
        return false;
    }
    let text = commands_in(script).unwrap_or_default();
    let message = pattern!(r"(?m)^(.+?): (?:line )?([0-9]+): [^ ]+: (?:command )?not found$");
    message.captures_iter(stderr).any(|found| {
        let line = found[2].parse().ok().and_then(|n: usize| text.lines().nth(n.checked_sub(1)?));
        found[1].ends_with(script.name()) && line.is_some_and(|line| !line.contains("||"))
    })
}

fn is_makefile(file: &File) -> bool {
    ["makefile", "gnumakefile"].contains(&file.name().to_ascii_lowercase().as_str())
        || file.extension() == "mk"
}

/// Whether `line` has the shell read a script as a part of itself.
pub fn sources_script(line: &str) -> bool {
    line.contains("source ") || line.contains(". ./")
}

/// `line`, and then the commands in each of `files` that it runs, or that one of those runs.
pub fn scripts_behind<'a>(line: &str, files: impl Iterator<Item = &'a File>) -> Vec<String> {
    let (mut scripts, mut unused) = (vec![line.to_owned()], Vec::from_iter(files));
    while let Some(index) =
        unused.iter().position(|file| scripts.iter().any(|script| may_run(script, file)))
    {
        scripts.extend(commands_in(unused.swap_remove(index)));
    }
    scripts
}

/// Whether `script` names `file`, or starts Make if that is a Makefile.
fn may_run(script: &str, file: &File) -> bool {
    script.contains(file.name())
        || is_makefile(file) && programs_started_by(script).contains("make")
}

/// The shell commands in `file`, if it is a shell script or a Makefile.
pub fn commands_in(file: &File) -> Option<String> {
    let head = file.data.head(1 << 16).ok()?;
    let text = String::from_utf8_lossy(&head);
    if is_makefile(file) {
        let recipes = text.lines().filter_map(|line| line.strip_prefix('\t'));
        let recipes: Vec<_> = recipes.map(|line| line.trim_start_matches(['@', '-'])).collect();
        // These parentheses hold one of Make's variables, not a subshell.
        return Some(recipes.join("\n").replace("$(", "%"));
    }
    let is_script = file.extension() == "sh" || pattern!(r"^#!.*\b(ba|da)?sh\b").is_match(&text);
    is_script.then(|| text.into_owned())
}

/// The programs that a shell, Make or a tool such as `env` says that it did not find.
pub fn reported_missing(stderr: &str) -> impl Iterator<Item = &str> {
    let message = pattern!(
        r"(?m)[ '‘]([\w+./-]+)['’]?: (?:(?:[Cc]ommand )?not found|No such file or directory)$"
    );
    message.captures_iter(stderr).filter_map(|found| Some(found.get(1)?.as_str()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_word_that_starts_each_command() {
        let table: [(&str, &[&str]); 6] = [
            ("./calc 1 2 | sort -n > out && cat out", &["cat", "sort"]),
            ("cd src; X=1 timeout 5 lint main.py 2>&1", &["lint"]),
            ("echo 'a; b' \"c | d\" # e; f", &["echo"]),
            ("if ! {run} x; then /opt/x/report $(date); fi", &["/opt/x/report", "date"]),
            ("check() { diff a b; }\ncheck", &["diff"]),
            ("bin/calc ${HOME} \\\n more", &[]),
        ];
        for (script, programs) in table {
            assert_eq!(Vec::from_iter(programs_started_by(script)), programs, "{script}");
        }
    }

    #[test]
    fn reads_each_tools_message() {
        let stderr = "sh: 1: a: not found\n./t.sh: line 3: b: command not found\n\
            make: c: No such file or directory\nenv: ‘d’: No such file or directory\nnot found\n";
        assert_eq!(Vec::from_iter(reported_missing(stderr)), ["a", "b", "c", "d"]);
    }
}
