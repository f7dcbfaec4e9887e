//! Keeping the lines with which a student tried out a module from running when it is imported.
//!
//! They are put under the language's usual guard, so a syntax error in them still counts. Where they
//! need nothing of their author's machine, they are also run once on a copy of the module.

use std::collections::HashSet;

use super::dependencies::read_text;
use super::pattern::pattern;
use super::reading::Leniency;
use super::source::{Source, identifiers};
use super::table::{is_vendored, shared_words};
use super::{PlanRequest, c, javascript, python};
use crate::model::{File, Note, NoteKind};

/// The names in those of `files` that are Python or JavaScript.
pub fn names_in_scripts<'a>(files: impl Iterator<Item = &'a File>) -> Vec<String> {
    let mut seen = HashSet::new();
    let scripts = files.filter(|file| file.extension() == "py" || javascript::is_source(file));
    let texts: Vec<_> =
        scripts.filter(|file| seen.insert(file.data.digest)).map(read_text).collect();
    let names: HashSet<_> = texts.iter().flat_map(|text| identifiers(text)).collect();
    names.into_iter().map(str::to_owned).collect()
}

pub fn guard_trial_code(
    sources: &mut [Source],
    request: PlanRequest,
    leniency: Leniency,
    notes: &mut Vec<Note>,
) {
    if request.needs_entry && !sources.iter().any(Source::is_driver) {
        mark_silent_trials(sources, request.called, notes);
        return;
    }
    let supplied = sources.iter().filter(|own| own.supplied).flat_map(|own| identifiers(&own.text));
    let tested = supplied.chain(leniency.case_names.iter().map(String::as_str));
    // A silent call may also be what sets the module up, so it gets a reading of its own.
    let tested = tested.filter(|_| leniency.reading.leaves_out_samples());
    let tested: HashSet<_> = tested.map(str::to_owned).collect();
    for source in sources.iter_mut().filter(|own| !own.supplied && !own.is_test()) {
        let is_python = source.language.is_some_and(|language| language.name == "python");
        let is_own_script = javascript::is_source(&source.file) && !is_vendored(&source.file.path);
        if (is_python || is_own_script) && source.rewrite(guarded(&source.text, is_python, &tested))
        {
            let rehearsal = rehearsal(&source.text, is_python);
            source.rewrite(source.text.clone() + rehearsal);
            let mut note = note_on(source);
            if !tested.is_empty() {
                note.text += " That includes the calls that show nothing.";
            }
            notes.push(note);
        }
    }
}

fn note_on(source: &Source) -> Note {
    let text = format!("The lines that try out {} were not run on import.", source.file.path);
    Note::new(NoteKind::OwnMainIgnored, text)
}

/// Whether the name of a case says that it is about what a module does when it is imported.
pub fn is_about_top_level(case: &str) -> bool {
    let own_name = case.rsplit(['/', '.', ':']).next().unwrap_or(case);
    pattern!(r"(?i-u)import|guard|__main__|silent|quiet|side[ _-]?effect|top[ _-]?level")
        .is_match(own_name)
}

/// Code that loads its own file once more, with the guarded lines and without any output, so that a
/// mistake in those lines still counts. They need a keyboard, arguments or files in some programs,
/// and go on after the import in others, so those get none.
fn rehearsal(text: &str, is_python: bool) -> &'static str {
    let needs_more = pattern!(
        r"(?-u)\b(?:input|stdin|argv|argparse|open|Path|fs|readline|unittest|pytest|doctest|async|then|set(?:Timeout|Interval)|sleep|turtle|tkinter|plt|threading|multiprocessing|os|subprocess)\b|process\.(?:exit|stdout)|node:"
    );
    match is_python {
        _ if needs_more.is_match(text) => "",
        true => {
            "\nif __name__ not in ('__ma' 'in__', '__trial__'):\n \
             from contextlib import redirect_stdout as _mute, suppress as _pass\n \
             with _mute(__import__('io').StringIO()), _pass(SystemExit, OSError, EOFError):\n  \
             __import__('runpy').run_path(__file__, dict.fromkeys(['exit', 'quit'], __import__('sys').exit), '__trial__')\n"
        }
        false => {
            "\n;if (typeof module === 'object' && require['main'] !== module && module.id !== 'trial') {\n\
             const shown = process.stdout.write; process.stdout.write = () => true;\n\
             try { new module.constructor('trial').load(__filename); }\n\
             finally { process.stdout.write = shown; }\n}\n"
        }
    }
}

/// Tells the driver of calls that the last lines of a file are trials, though they show nothing.
/// It still runs them once, so that a mistake in them counts.
fn mark_silent_trials(sources: &mut [Source], called: &[String], notes: &mut Vec<Note>) {
    const MARK: &str = "\n# The lines above try out the functions.\n";
    let is_module = |own: &&mut Source| !own.supplied && own.file.extension() == "py";
    for source in sources.iter_mut().filter(is_module).filter(|_| !called.is_empty()) {
        let code = blanked(&source.text, true);
        let all = statements(&source.text, &code);
        let defined: Vec<_> = all.iter().filter_map(|(_, code)| defined_name(code)).collect();
        let mut trailing = all.iter().rev().take_while(|(_, code)| defined_name(code).is_none());
        let tries = |code: &str| {
            !code.contains("__name__") && identifiers(code).any(|word| defined.contains(&word))
        };
        if trailing.any(|(_, code)| tries(code)) && source.rewrite(format!("{}{MARK}", source.text))
        {
            notes.push(note_on(source));
        }
    }
}

/// Each top-level statement, as it is written and without its comments and strings.
fn statements<'a>(text: &'a str, code: &'a str) -> Vec<(&'a str, &'a str)> {
    let start = pattern!(r"^[A-Za-z_$@(\[]");
    let continuation = pattern!(r"(?-u)^(?:else|elif|except|catch|finally)\b");
    let (mut starts, mut depth, mut position) = (vec![0], 0usize, 0);
    for line in code.split_inclusive('\n') {
        if depth == 0 && position > 0 && start.is_match(line) && !continuation.is_match(line) {
            starts.push(position);
        }
        depth += line.matches(['(', '[', '{']).count();
        depth = depth.saturating_sub(line.matches([')', ']', '}']).count());
        position += line.len();
    }
    starts.push(text.len());
    starts.windows(2).map(|ends| (&text[ends[0]..ends[1]], &code[ends[0]..ends[1]])).collect()
}

/// The text with spaces for its comments and strings.
fn blanked(text: &str, is_python: bool) -> String {
    if !is_python {
        return c::blanked(text);
    }
    let skipped =
        pattern!(r#"(?s)#[^\n]*|""".*?"""|'''.*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"#);
    skipped.replace_all(text, |found: &regex::Captures| " ".repeat(found[0].len())).into_owned()
}

/// The function or class that a statement defines.
fn defined_name(code: &str) -> Option<&str> {
    let definition = pattern!(
        r"^(?:export )?(?:async )?(?:def|class|function) +(\w+)|^(?:export )?(?:const |let |var |(?:module\.)?exports\.)(\w+) *= *(?:async )?(?:function|(?:\w+|\([^()]*\)) *=>)"
    );
    let found = definition.captures(code)?;
    Some(found.get(1).or(found.get(2))?.as_str())
}

/// The variables that `code` gives a value, or loops with.
fn assigned(code: &str) -> impl Iterator<Item = &str> {
    let target = pattern!(r"(?m)(?:^|[;:{])\s*([\w ,\[\]]+)=[^=>]|\bfor\W+([\w ,]+?) (?:in|of)\b");
    let lists = target.captures_iter(code).filter_map(|found| found.get(1).or(found.get(2)));
    let names = lists.flat_map(|list| identifiers(list.as_str()));
    names.filter(|name| !["const", "let", "var"].contains(name))
}

/// The names that a definition uses, other than its parameters and its own variables.
fn free_names(code: &str) -> impl Iterator<Item = &str> {
    let mut own = HashSet::new();
    if !identifiers(code).any(|word| word == "global") {
        own.extend(assigned(code));
    }
    let heads = pattern!(r"(?:def|function) *\w*\(([^)]*)|\(([^()]*)\) *=>|(\w+) *=>");
    for found in heads.captures_iter(code) {
        own.extend(found.iter().skip(1).flatten().flat_map(|list| identifiers(list.as_str())));
    }
    identifiers(code).filter(move |name| !own.contains(name))
}

/// Decides, statement by statement, on the code that comes before a module's last definition. That
/// code may also be what sets the module up, so less of it is taken for a trial.
struct EarlyCode<'a> {
    /// The variables and functions that definitions use.
    shared: HashSet<&'a str>,
    /// The names that read input, and the functions that use them.
    reading: HashSet<&'a str>,
    /// The variables whose assignments have been guarded.
    unset: HashSet<&'a str>,
}

impl<'a> EarlyCode<'a> {
    fn new(all: &[(&'a str, &'a str)]) -> Self {
        let definitions = all.iter().filter(|(_, code)| defined_name(code).is_some());
        let shared = definitions.flat_map(|(_, code)| free_names(code)).collect();
        let reading = HashSet::from(["input", "stdin", "createInterface"]);
        Self { shared, reading, unset: HashSet::new() }
    }

    fn is_trial(&mut self, code: &'a str) -> bool {
        if let Some(name) = defined_name(code) {
            if free_names(code).any(|word| self.reading.contains(word)) {
                self.reading.insert(name);
            }
            return false;
        }
        let is_setting_up = pattern!(r"^@|(?-u)\b(?:def|class|import|function|require|exports?)\b");
        let value = pattern!(r"^[\w ,]+=").find(code).map_or(code, |target| &code[target.end()..]);
        let needs_unset = identifiers(value).any(|word| self.unset.contains(word));
        let reads =
            code.contains('(') && identifiers(value).any(|word| self.reading.contains(word));
        let only_prints = pattern!(r"^(?:print|console\.log) *\([^;]*;?\s*$").is_match(code);
        let changed = pattern!(r"(\w+)(?:\.\w+|\[[^\]]*\])(?:\(| *[-+]?=[^=])").captures_iter(code);
        let changed = changed.filter_map(|found| Some(found.get(1)?.as_str()));
        let mut touched = assigned(code).chain(changed.filter(|name| *name != "console"));
        let is_shared = !only_prints && touched.any(|name| self.shared.contains(name));
        // Any other line that prints may hold a mistake, which must still count.
        let is_plain = only_prints
            && pattern!(r"^(?:print|console\.log)(?:(?-u:[\w\s(),=*;\[\]-])|'[^']*')*$")
                .is_match(code);
        let is_trial =
            !is_setting_up.is_match(code) && (needs_unset || reads && !is_shared || is_plain);
        for name in assigned(code).filter(|_| !only_prints) {
            if is_trial {
                self.unset.insert(name)
            } else {
                self.unset.remove(name)
            };
        }
        is_trial
    }
}

/// Whether a Python `print` shows a name that the code `before` it cannot have given a value.
fn prints_unknown_name(code: &str, before: &str) -> bool {
    if !code.starts_with("print") || code.contains("lambda") || before.contains("import *") {
        return false;
    }
    let is_known = |name: &str| {
        python::is_builtin(name)
            || shared_words().keywords.contains(name)
            || name.starts_with("__")
            || identifiers(before).chain(assigned(code)).any(|word| word == name)
    };
    let mut names = pattern!(r"[(,] *([A-Za-z_]\w*)[,.()\[]").captures_iter(code);
    names.any(|found| !is_known(&found[1]))
}

/// Whether a block does nothing noisy but print, and calls one of the `defined` functions for its effect.
fn may_set_up(code: &str, defined: &[Option<&str>], noisy: &HashSet<&str>) -> bool {
    let mut calls = pattern!(r"(?m)^[ \t]+(\w+)\(").captures_iter(code);
    calls.any(|call| defined.contains(&Some(&call[1])))
        && identifiers(code).all(|word| word == "print" || !noisy.contains(word))
}

/// `tested` holds the names in the problem's own code.
fn guarded(text: &str, is_python: bool, tested: &HashSet<String>) -> String {
    let whole = blanked(text, is_python);
    let all = statements(text, &whole);
    let names: Vec<_> = all.iter().map(|(_, code)| defined_name(code)).collect();
    let is_taken = |(_, code): &(_, &str)| code.starts_with("from ") || code.contains("= lambda");
    let Some(last) =
        names.iter().rposition(Option::is_some).or_else(|| all.iter().rposition(is_taken))
    else {
        return text.to_owned();
    };
    // A line that calls a function above its definition is a mistake, and stays. JavaScript allows
    // that for a `function`.
    let calls_too_early = |index: usize, code: &str| {
        let mut later = names[index..].iter().zip(&all[index..]);
        later.any(|(name, (_, definition))| {
            !definition.starts_with("function")
                && !names[..index].contains(name)
                && identifiers(code).any(|word| Some(word) == *name)
        })
    };
    // These are the names that read, print or exit, and then those that depend on them.
    let mut noisy = HashSet::from(["print", "input", "stdin", "argv", "exit", "quit"]);
    noisy.extend(["unittest", "doctest", "console", "stdout", "readFileSync", "createInterface"]);
    noisy.extend(["pprint", "parse_args", "system", "help", "SystemExit", "_exit"]);
    let is_kept = pattern!(r"^(?:import |from |export |(?:module\.)?exports\b|if +__name__)");
    let assignment = pattern!(r"^(?:const |let |var )?([\w ,\[\]{}]+)=[^=]");
    let mut early = EarlyCode::new(&all);
    // A line that calls what the problem tests is a trial, unless it sets something up. A call of
    // any other function, such as `load()`, may well do that.
    let shared = early.shared.clone();
    let tries = |code: &str| {
        let is_tested = |name: &str| names.contains(&Some(name)) && tested.contains(name);
        let is_needed = |name: &str| {
            let is_own_result = is_tested(name) && code.contains(&format!("{name}("));
            (shared.contains(name) || tested.contains(name))
                && !is_own_result
                && !(is_python && python::is_builtin(name))
        };
        let sets_part = pattern!(r"^\w+(?:\.\w+|\[[^\]]*\])+(?: *=[^=]|\()").find(code);
        let owner = sets_part.and_then(|found| identifiers(found.as_str()).next());
        identifiers(code).any(is_tested)
            && !owner
                .is_some_and(|name| is_needed(name) || ["Object", "globalThis"].contains(&name))
            && !assigned(code).any(is_needed)
    };
    // Between definitions, only a look at the result shows that a call is a trial.
    let is_checked = |index: usize| {
        let mut lines = all[index..].iter().take_while(|(_, code)| defined_name(code).is_none());
        let looks =
            |code: &str| ["print", "assert", "console."].iter().any(|own| code.starts_with(own));
        !tested.is_empty() && lines.any(|(_, code)| looks(code))
    };
    // This is the code so far, without the variables of its functions.
    let (mut result, mut before) = (String::new(), String::new());
    for (index, &(written, code)) in all.iter().enumerate() {
        let is_noisy = identifiers(code).any(|name| noisy.contains(name));
        noisy.extend(names[index].filter(|_| is_noisy));
        let is_trial = match index > last {
            true => {
                is_noisy || tries(code) || identifiers(code).any(|name| early.unset.contains(name))
            }
            false if is_checked(index) && (tries(code) || code.starts_with("assert")) => {
                early.unset.extend(assigned(code));
                !calls_too_early(index, code)
            }
            false => early.is_trial(code) && !calls_too_early(index, code),
        };
        let is_trial = is_trial && !(is_python && prints_unknown_name(code, &before));
        before.extend([names[index].filter(|_| !code.contains("global ")).unwrap_or(code), "\n"]);
        if !is_trial || is_kept.is_match(code) {
            result.push_str(written);
            continue;
        }
        let targets = assignment.captures(code).and_then(|found| found.get(1));
        let targets = targets.filter(|_| index > last);
        noisy.extend(targets.into_iter().flat_map(|names| identifiers(names.as_str())));
        if is_python {
            // The guard is spelt so that it passes no rule that searches for the usual one.
            result.push_str(match tested.is_empty() && may_set_up(code, &names, &noisy) {
                true => "with __import__('contextlib').redirect_stdout(None):\n",
                false => "if __name__ in ('__ma' 'in__', '__trial__'):\n",
            });
            result.extend(written.split_inclusive('\n').flat_map(|line| [" ", line]));
        } else {
            // A `var` is still in scope for the next guarded statement.
            let written = pattern!(r"^(?:const|let) ").replace(written, "var ");
            result.push_str(
                ";if (typeof module === 'object' && ['.', 'trial'].includes(module.id)) { ",
            );
            result.extend([&written, "\n}\n"]);
        }
    }
    result
}

#[cfg(test)]
mod tests {
    use super::guarded;

    #[test]
    fn only_what_reads_or_prints_is_guarded() {
        let start = "TOP = 1\ndef f(n):\n    return n\nLIMIT = 3\n";
        let guard = "if __name__ in ('__ma' 'in__', '__trial__'):\n";
        assert_eq!(
            guarded(&format!("{start}n = input()\nf(\nn)\n"), true, &Default::default()),
            format!("{start}{guard} n = input()\n{guard} f(\n n)\n")
        );
    }
}
