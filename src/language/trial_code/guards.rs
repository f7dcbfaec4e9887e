//! Deciding which top-level statements are trials, and putting those under a guard.

use std::collections::HashSet;

use super::statements::{assigned, blanked, defined_name, free_names, shows_value, statements};
use crate::language::pattern::pattern;
use crate::language::source::identifiers;
use crate::language::table::shared_words;
use crate::language::{javascript, python};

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
        let reading = HashSet::from(["input", "stdin", "createInterface", "parse_args"]);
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

/// Whether a block does nothing noisy but print, and calls or changes something that is `shared`.
fn may_set_up(code: &str, is_shared: impl Fn(&str) -> bool, noisy: &HashSet<&str>) -> bool {
    let step = pattern!(r"(?m)(?:^[ \t]|[:;])[ \t]*(\w+)(?:[(.\[]| *[-+]?=[^=])");
    let mut steps = step.captures_iter(code);
    steps.any(|step| &step[1] != "print" && is_shared(&step[1]))
        && identifiers(code).all(|word| word == "print" || !noisy.contains(word))
}

/// Whether a statement gives a function the name of a data file that stayed on its author's machine,
/// names a folder there, or writes a sample over a file.
fn reads_absent_file(written: &str, code: &str, at_hand: &[String]) -> bool {
    let path = pattern!(r#"\(["']([^"'\n]+\.(?:txt|csv|tsv|json|dat))["']"#);
    let elsewhere = pattern!(r#"[(=] *r?["'](?:[A-Z]:[/\\]|/Users/|/home/)"#);
    let is_code = |found: regex::Match| !code[found.start()..].starts_with(' ');
    // To make a file that is not there may be what sets the module up.
    let writes = pattern!(r#", *["'][wax]\+?["']"#).is_match(written);
    let is_in_the_way = |found: regex::Captures| {
        is_code(found.get_match()) && at_hand.iter().any(|name| found[1].ends_with(name)) == writes
    };
    !identifiers(code).any(|word| ["def", "class", "function", "try", "exists"].contains(&word))
        && (path.captures_iter(written).any(is_in_the_way)
            || elsewhere.find_iter(written).any(is_code))
}

pub struct Guarded {
    pub text: String,
    /// Whether a call was guarded whose result nothing looks at. It may be a trial, or a mistake.
    pub has_unseen_call: bool,
}

/// `tested` holds the names in the problem's own code, and `at_hand` those of the files that a run may have.
pub fn guarded(
    text: &str,
    is_python: bool,
    tested: &HashSet<String>,
    at_hand: &[String],
) -> Guarded {
    let whole = blanked(text, is_python);
    let all = statements(text, &whole, is_python);
    let names: Vec<_> = all.iter().map(|(_, code)| defined_name(code)).collect();
    let is_taken = |(_, code): &(_, &str)| code.starts_with("from ") || code.contains("= lambda");
    let Some(last) =
        names.iter().rposition(Option::is_some).or_else(|| all.iter().rposition(is_taken))
    else {
        return Guarded { text: text.to_owned(), has_unseen_call: false };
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
    noisy.extend([
        "pprint",
        "parse_args",
        "system",
        "help",
        "SystemExit",
        "_exit",
        "timeit",
        "cProfile",
        "pstats",
    ]);
    noisy.extend(["document", "window", "alert"].into_iter().filter(|_| !is_python));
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
        !tested.is_empty() && lines.any(|(_, code)| shows_value(code))
    };
    // This is the code so far, without the variables of its functions.
    let (mut result, mut before) = (String::new(), String::new());
    let mut has_unseen_call = false;
    let is_module = !is_python && javascript::has_module_syntax(text);
    for (index, &(written, code)) in all.iter().enumerate() {
        let is_test =
            names[index].is_some_and(|name| name.starts_with("test")) && code.contains("assert");
        let logs = ["logging.info(", "logging.debug(", "logging.warning("]
            .iter()
            .any(|call| code.starts_with(call));
        let is_noisy = is_test || logs || identifiers(code).any(|name| noisy.contains(name));
        noisy.extend(names[index].filter(|_| is_noisy));
        let lacks_data = names[index].is_none()
            && reads_absent_file(written, code, at_hand)
            && !assigned(code).any(|name| shared.contains(name));
        let is_trial = match index > last {
            _ if lacks_data => {
                early.unset.extend(assigned(code));
                !calls_too_early(index, code)
            }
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
        has_unseen_call |= !is_noisy && tries(code) && !is_checked(index);
        let targets = assignment.captures(code).and_then(|found| found.get(1));
        let targets = targets.filter(|_| index > last);
        noisy.extend(targets.into_iter().flat_map(|names| identifiers(names.as_str())));
        if index > last && identifiers(code).any(|word| word == "input") {
            noisy.extend(assigned(code));
        }
        if is_python {
            // The guard is spelt so that it passes no rule that searches for the usual one.
            let is_shared = |name: &str| names.contains(&Some(name)) || shared.contains(name);
            result.push_str(match tested.is_empty() && may_set_up(code, is_shared, &noisy) {
                true => "with __import__('contextlib').redirect_stdout(__import__('sys').stdout if __name__ == '__ma' 'in__' else None):\n",
                false => "if __name__ in ('__ma' 'in__', '__trial__'):\n",
            });
            result.extend(written.split_inclusive('\n').flat_map(|line| [" ", line]));
        } else if pattern!(r"exports(?:\.[0-9A-Za-z_]+)? *=").is_match(code)
            && !pattern!(r"function|=>").is_match(code)
        {
            // The block is needed for its exports.
            result.extend([";{ const console = { ...globalThis.console, ...(module.id !== '.' && { log() {} }) }; ", written, "\n}\n"]);
        } else {
            // A `var` is still in scope for the next guarded statement.
            let written = pattern!(r"^(?:const|let) ").replace(written, "var ");
            result.push_str(match is_module {
                true => ";if (decodeURI(import.meta.url).endsWith('/' + process.argv[1]?.split('/').pop())) { ",
                false => ";if (typeof module === 'object' && ['.', 'trial'].includes(module.id)) { ",
            });
            result.extend([&written, "\n}\n"]);
        }
    }
    Guarded { text: result, has_unseen_call }
}

#[cfg(test)]
mod tests {
    use super::guarded;

    #[test]
    fn only_what_reads_or_prints_is_guarded() {
        let start = "TOP = 1\ndef f(n):\n    return n\nLIMIT = 3\n";
        let guard = "if __name__ in ('__ma' 'in__', '__trial__'):\n";
        assert_eq!(
            guarded(&format!("{start}n = input()\nf(\nn)\n"), true, &Default::default(), &[]).text,
            format!("{start}{guard} n = input()\n{guard} f(\n n)\n")
        );
    }
}
