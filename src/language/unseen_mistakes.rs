//! Mistakes that an author's own machine may never have shown.

use regex::Regex;

use super::dependencies::read_text;
use super::pattern::pattern;
use super::plan::SCRIPT;
use super::standards::has_default_flags;
use super::{Plan, c, shell};
use crate::model::{Data, File, Verdict};

/// What a program may pass more with, and the change to its plan that gives it that.
type Remedy = (&'static str, fn(&mut Plan));

/// Lists the remedies for such mistakes in a program whose build printed `log`. `source_has` looks for a text in it.
pub fn unseen_mistakes(
    log: &str,
    language_name: Option<&str>,
    has_verdict: impl Fn(Verdict) -> bool,
    source_has: impl Fn(&str) -> bool,
) -> Vec<Remedy> {
    let undeclared = pattern!(
        r"error: .*(?:was not declared in this scope|is not a member of .std|does not name a|incomplete type| undeclared \(?(?:first|here)|unknown type name|storage size of)"
    );
    let is_script = language_name == Some(SCRIPT);
    let waits = ["signal(", "sigaction(", "pthread_create", "<thread>"];
    let ends_with_test = is_script && has_verdict(Verdict::RuntimeError);
    let sorts = is_script && source_has("sort") && !source_has("=C");
    let remedies: [(bool, Remedy); 7] = [
        (
            undeclared.is_match(log),
            (
                "with the headers that <iostream> or <stdlib.h> brings along under other compilers",
                add_headers,
            ),
        ),
        (
            log.contains("[-Wreturn-type]"),
            (
                "without the default -O2, since one of its functions lacks a `return`",
                remove_optimiser,
            ),
        ),
        (
            has_verdict(Verdict::TimeLimit) && waits.into_iter().any(&source_has),
            (
                "without the default -O2, since it waits on a variable that is not `volatile`",
                remove_optimiser,
            ),
        ),
        (
            ends_with_test,
            (
                "if a last test or search that finds nothing is not taken for its exit code",
                ignore_last_test,
            ),
        ),
        (sorts, ("where `sort` ignores capitals, as it does in most locales", sort_alphabetically)),
        (
            ends_with_test && sorts,
            (
                "where `sort` ignores capitals, and a last test is not taken for its exit code",
                |plan| {
                    ignore_last_test(plan);
                    sort_alphabetically(plan);
                },
            ),
        ),
        (
            source_has("debug_assert"),
            ("with its `debug_assert!` lines, as in a debug build", run_debug_assertions),
        ),
    ];
    remedies.into_iter().filter_map(|(applies, remedy)| applies.then_some(remedy)).collect()
}

/// Changes the text of the program, if it is a shell script.
fn change_script(plan: &mut Plan, old: &Regex, new: &str) {
    let is_started = |file: &&mut File| Some(&file.path) == plan.entry.as_ref();
    if let Some(file) =
        plan.files.iter_mut().find(is_started).filter(|own| shell::commands_in(own).is_some())
    {
        file.data = Data::new(old.replace_all(&read_text(file), new).into_owned());
    }
}

fn ignore_last_test(plan: &mut Plan) {
    let ending_after_test = pattern!(r"(?s)(?:&&|grep |diff |cmp |let |expr |\(\().*");
    change_script(plan, ending_after_test, "$0\n[ $$? -le 1 ]\n");
}

fn sort_alphabetically(plan: &mut Plan) {
    change_script(plan, pattern!(r"(?m)((?:^|[|(;&`])[ \t]*sort)([ \t)`;|]|$)"), "$1 -f$2");
}

fn run_debug_assertions(plan: &mut Plan) {
    for file in plan.files.iter_mut().filter(|file| file.extension() == "rs") {
        file.data = Data::new(read_text(file).replace("debug_assert!", "assert!"));
    }
}

/// Builds as an editor does, unless the problem has chosen the flags.
fn remove_optimiser(plan: &mut Plan) {
    if has_default_flags(plan) {
        plan.build.retain(|word| word != "-O2");
    }
}

/// Includes what the standard headers of a Mac, of MinGW or of Visual Studio do.
fn add_headers(plan: &mut Plan) {
    const OF_CPP: &str = "algorithm array climits cmath cstdint cstring functional limits memory unordered_map vector";
    const OF_C: &str = "errno.h limits.h signal.h stdint.h sys/resource.h sys/wait.h";
    for file in plan.files.iter_mut().filter(|file| c::is_source(file) || c::is_header(file)) {
        let text = read_text(file);
        let has = |headers: &[&str]| headers.iter().any(|name| text.contains(&format!("<{name}>")));
        let of_cpp = has(&["iostream", "fstream", "sstream", "string", "vector"]).then_some(OF_CPP);
        let of_c = has(&["stdlib.h", "cstdlib"]).then_some(OF_C);
        let names = of_cpp.into_iter().chain(of_c).flat_map(|names| names.split(' '));
        let mut added: String = names.map(|name| format!("#include <{name}>\n")).collect();
        if has(&["math.h", "cmath"]) && text.contains("MAXFLOAT") {
            added += "#define MAXFLOAT __FLT_MAX__\n";
        }
        if !added.is_empty() {
            file.data = Data::new(format!("{added}#line 1\n{text}"));
        }
    }
}
