//! Mistakes that an author's own machine may never have shown.

use regex::Regex;

use super::dependencies::read_text;
use super::pattern::pattern;
use super::plan::SCRIPT;
use super::standards::has_default_flags;
use super::{Plan, c, shell};
use crate::model::{Data, File, Problem, Verdict};

/// What a program may pass more with, and the change to its plan that gives it that.
type Remedy = (&'static str, fn(&mut Plan));

/// Lists the remedies for such mistakes in a program whose build printed `log`. `source_has` looks for a text in it.
pub fn unseen_mistakes(
    log: &str,
    language_name: Option<&str>,
    problem: &Problem,
    has_verdict: impl Fn(Verdict) -> bool,
    source_has: impl Fn(&str) -> bool,
) -> Vec<Remedy> {
    let undeclared = pattern!(
        r"error: .*(?:was not declared in this scope|is not a member of .std|does not name a|incomplete type| undeclared \(?(?:first|here)|unknown type name|storage size of)"
    );
    let is_script = language_name == Some(SCRIPT);
    let waits = ["signal(", "sigaction(", "pthread_create", "<thread>"];
    let is_given_files = !problem.handin.supplied.is_empty()
        || problem.cases.iter().any(|case| !case.files.is_empty());
    let mut scripts =
        problem.reference_files().unwrap_or_default().iter().filter_map(shell::commands_in);
    let reference_hides_prompts = is_script && scripts.any(|text| hidden_prompt().is_match(&text));
    let ends_with_test = is_script && has_verdict(Verdict::RuntimeError);
    let sorts = is_script && source_has("sort") && !source_has("=C");
    let remedies: [(bool, Remedy); 13] = [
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
            source_has("ONLINE_JUDGE"),
            ("where `ONLINE_JUDGE` is defined, as some contests have it", define_online_judge),
        ),
        (source_has("#pragma omp"), ("with `-fopenmp` in `flags`", use_openmp)),
        (
            lists_folder(&source_has),
            ("where a folder is listed in alphabetical order, as on Windows", sort_listings),
        ),
        (
            is_given_files
                && ["/\"", "/'", "/{", "/${", "/%s", ".resolve("].into_iter().any(&source_has),
            (
                "without the folder that it puts before a file's name, which may be its editor's",
                drop_folders,
            ),
        ),
        (
            is_script && source_has("read ") || source_has("getpass("),
            ("with the prompts that `read -p` and `getpass` show only at a terminal", show_prompts),
        ),
        (
            reference_hides_prompts,
            (
                "without its prompts, which the reference's `read -p` shows only at a terminal",
                hide_prompts,
            ),
        ),
        (
            source_has("debug_assert"),
            ("with its `debug_assert!` lines, as in a debug build", run_debug_assertions),
        ),
    ];
    remedies.into_iter().filter_map(|(applies, remedy)| applies.then_some(remedy)).collect()
}

/// Lists the faults that a reference has if its answers change with its plan.
pub fn habits_of_reference(source_has: impl Fn(&str) -> bool) -> Vec<Remedy> {
    const OF_SET: &str = "the reference's answer depends on the order of a set, which differs from run to run; sort it";
    const OF_FOLDER: &str =
        "the reference's answer depends on the order in which this machine lists a folder; sort it";
    let has_set = source_has("set(") && (source_has("def ") || source_has("print("));
    let habits: [(bool, Remedy); 3] = [
        (has_set, (OF_SET, |plan| seed_hashes(plan, "1"))),
        (has_set, (OF_SET, |plan| seed_hashes(plan, "2"))),
        (lists_folder(&source_has), (OF_FOLDER, sort_listings)),
    ];
    habits.into_iter().filter_map(|(applies, remedy)| applies.then_some(remedy)).collect()
}

fn seed_hashes(plan: &mut Plan, seed: &str) {
    if plan.language.name == "python" {
        plan.language.env.insert("PYTHONHASHSEED".into(), seed.into());
    }
}

fn lists_folder(source_has: impl Fn(&str) -> bool) -> bool {
    ["listdir(", "glob(", ".iterdir(", ".list()", ".listFiles("].into_iter().any(source_has)
}

/// Makes each of `steps` in the sources with one of these `extensions`.
fn rewrite(plan: &mut Plan, extensions: &[&str], steps: &[(&Regex, &str)]) {
    for file in plan.files.iter_mut().filter(|file| extensions.contains(&file.extension())) {
        let text = read_text(file);
        let changed = steps
            .iter()
            .fold(text.clone(), |text, (old, new)| old.replace_all(&text, *new).into_owned());
        if changed != text {
            file.data = Data::new(changed);
        }
    }
}

fn sort_listings(plan: &mut Plan) {
    let python = pattern!(
        r#"(?-u)( in |[=(*] *)((?:\w+(?:\([\w."'/]*\))?\.)?(?:listdir|r?glob|iterdir)\([\w ."'/*,\[\]]*\))"#
    );
    rewrite(plan, &["py"], &[(python, "${1}sorted($2, key=lambda own: str(own).lower())")]);
    let java = pattern!(r#"(?-u)([:=] *)((?:new [\w.]+\([\w."/\[\]]*\)|\w+)\.list(?:Files)?\(\))"#);
    let sorted = "${1}java.util.Optional.ofNullable($2).map(own_ -> { java.util.Arrays.sort(own_); return own_; }).orElse(null)";
    rewrite(plan, &["java"], &[(java, sorted)]);
}

/// Takes away a folder that is joined to a name while the program runs.
fn drop_folders(plan: &mut Plan) {
    let steps = [
        (pattern!(r#"(?-u)([(=] *f?["'`])(?:\./)?[\w.][\w .-]*/(["'] *[+;\n]|\$?\{|%s)"#), "$1$2"),
        (pattern!(r#"(?-u)(Paths\.get|Path\.of)\("[\w.]+"\)\.resolve"#), r#"$1("").resolve"#),
    ];
    rewrite(plan, &["py", "java", "js", "c", "cpp", "rs"], &steps);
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

fn hidden_prompt() -> &'static Regex {
    pattern!(r#"(^|[\s;])read((?: -[a-z]+)*) -([a-z]*)p +("[^"\n]*"|'[^'\n]*')"#)
}

fn show_prompts(plan: &mut Plan) {
    change_script(plan, hidden_prompt(), "${1}printf %s $4 && read$2 -${3}p ''");
    rewrite(plan, &["py"], &[(pattern!(r"(?:getpass\.)?getpass\((?:prompt *= *)?"), "input(")]);
}

fn hide_prompts(plan: &mut Plan) {
    let prompt =
        pattern!(r#"(^|[\s;])(?:echo -n|printf) +(?:"[^"\n]*"|'[^'\n]*') *[;\n]\s*(read\s)"#);
    change_script(plan, prompt, "$1$2");
}

fn ignore_last_test(plan: &mut Plan) {
    let ending_after_test = pattern!(r"(?s)(?:&&|grep |diff |cmp |let |expr |\(\().*");
    change_script(plan, ending_after_test, "$0\n[ $$? -le 1 ]\n");
}

fn sort_alphabetically(plan: &mut Plan) {
    change_script(
        plan,
        pattern!(r"(?m)((?:^|[|(;&`])[ \t]*(?:/usr/bin/)?sort)([ \t)`;|]|$)"),
        "$1 -f$2",
    );
}

fn use_openmp(plan: &mut Plan) {
    if has_default_flags(plan) {
        plan.build.push("-fopenmp".into());
    }
}

fn define_online_judge(plan: &mut Plan) {
    for file in &mut plan.files {
        if c::is_source(file) {
            file.data = Data::new(format!("#define ONLINE_JUDGE 1\n#line 1\n{}", read_text(file)));
        } else if file.extension() == "java" {
            let asked = r#"getProperty("ONLINE_JUDGE")"#;
            file.data =
                Data::new(read_text(file).replace(asked, r#"getProperty("ONLINE_JUDGE", "true")"#));
        }
    }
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
