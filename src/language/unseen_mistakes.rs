//! Mistakes that an author's own machine may never have shown.

use super::dependencies::read_text;
use super::pattern::pattern;
use super::plan::SCRIPT;
use super::{
    Layout, Plan, c, interactor, java, java_packages, kept_streams, other_c, own_copies,
    own_preamble, python, shell, trial_changes as change,
};
use crate::model::{Case, ExitCode, File, Kind, Problem, Verdict};

/// What a program may pass more with, and the change to its plan that gives it that.
type Remedy = (&'static str, fn(&mut Plan));

/// Lists the remedies for such mistakes in a program whose build printed `log`. `source_has` looks for a text in it.
pub fn unseen_mistakes(
    log: &str,
    language_name: Option<&str>,
    (problem, layout): (&Problem, &Layout),
    uses_valgrind: bool,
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
    let uses_files =
        is_given_files || problem.cases.iter().any(|case| !case.kind.written_files().is_empty());
    let mut scripts =
        problem.reference_files().unwrap_or_default().iter().filter_map(shell::commands_in);
    let reference_hides_prompts = scripts.any(|text| change::hidden_prompt().is_match(&text));
    let only_compares = |case: &Case| {
        matches!(&case.kind, Kind::Command(own) if (own.expected.is_some() || own.compares_output)
            && case.settings.exit_code == ExitCode::Is(0)
            && !["$?", "&&", "||", "!", "if "].iter().any(|sign| own.line.contains(sign)))
    };
    let ends_with_test = is_script
        && (has_verdict(Verdict::RuntimeError) || problem.cases.iter().any(only_compares));
    let sorts = is_script && source_has("sort") && !source_has("=C");
    let joins_folder = [
        "/\"",
        "/'",
        "/{",
        "/${",
        "/%s",
        ".resolve(",
        "join(",
        "File(",
        "Path",
        "parent_path",
        "\"../",
        "'../",
        "src/",
        "\\{",
        "\\%s",
        "\\\"",
    ]
    .into_iter()
    .any(&source_has);
    let mut remedies: Vec<Remedy> = Vec::new();
    let mut add =
        |applies: bool, cause, change| remedies.extend(applies.then_some((cause, change)));
    add(
        undeclared.is_match(log),
        "with the headers that <iostream> or <stdlib.h> brings along under other compilers",
        change::add_headers as fn(&mut Plan),
    );
    add(
        log.contains("[-Wreturn-type]"),
        "without the default -O2, since one of its functions lacks a `return`",
        change::remove_optimiser,
    );
    add(
        has_verdict(Verdict::TimeLimit) && waits.into_iter().any(&source_has),
        "without the default -O2, since it waits on a variable that is not `volatile`",
        change::remove_optimiser,
    );
    add(
        has_verdict(Verdict::TimeLimit)
            && ["> 0)", ">0)", "> 0;", ">0;"].into_iter().any(&source_has)
            && ["*= 2", "*=2", "<<=", "* 2;", "*2;", "i+=i", "i += i"].into_iter().any(&source_has),
        "without the default -O2, since it waits for an integer to overflow",
        change::remove_optimiser,
    );
    add(
        [
            "fork",
            "system(",
            "execl",
            "execv",
            "write(1",
            "write (1",
            "popen(",
            "write(STDOUT",
            "subprocess",
        ]
        .into_iter()
        .any(&source_has)
            && problem.cases.iter().any(|case| {
                let given = problem.handin.supplied.iter().chain(&case.files);
                case.kind.command().is_some_and(|line| {
                    shell::scripts_behind(line, given.clone()).concat().contains(['|', '>'])
                        || given.clone().any(|own| {
                            own.extension() == "py" && read_text(own).contains("subprocess")
                        })
                })
            }),
        "if what it prints is sent at once, as on a terminal, where the command redirects that",
        interactor::send_at_once,
    );
    add(
        !problem.handin.supplied.is_empty(),
        "with what it has added to its own copy of a file that the problem supplies",
        own_copies::restore,
    );
    add(
        ends_with_test,
        "if a last test or search that finds nothing is not taken for its exit code",
        change::ignore_last_test,
    );
    add(
        sorts,
        "where `sort` ignores capitals, as it does in most locales",
        change::sort_alphabetically,
    );
    add(
        ends_with_test && sorts,
        "where `sort` ignores capitals, and a last test is not taken for its exit code",
        |plan| {
            change::ignore_last_test(plan);
            change::sort_alphabetically(plan);
        },
    );
    add(
        source_has("ONLINE_JUDGE") || log.contains("No such file"),
        "where `ONLINE_JUDGE` is defined, as some contests have it",
        change::define_online_judge,
    );
    add(
        problem.handin.supplied.iter().any(c::is_source),
        "with the definitions in its Makefile",
        change::define_as_makefile_does,
    );
    add(
        has_verdict(Verdict::WrongAnswer) && source_has("import numpy"),
        "where NumPy prints a number without its type, as it did before version 2",
        change::print_as_numpy_1,
    );
    add(
        ["System.in", "= System.out", "(System.out", "stdin", "stdout"]
            .into_iter()
            .any(&source_has)
            && kept_streams::are_replaced_by(problem),
        "if a stream that it keeps in a variable follows the tests, which replace standard input or output",
        kept_streams::follow,
    );
    let is_c = matches!(language_name, Some("c" | "cpp"));
    add(
        is_c,
        "where `strcmp` and `isalpha` return no more than 1, as on Windows or a Mac",
        other_c::return_one,
    );
    add(
        is_c,
        "where arguments are evaluated from the left, as on a Mac",
        other_c::evaluate_from_left,
    );
    add(
        is_c,
        "where a `long` is no larger than the type that its format names, as on Windows",
        other_c::shorten_longs,
    );
    add(
        has_verdict(Verdict::TimeLimit)
            && problem.package.is_none()
            && problem.cases.iter().any(|case| case.interactor().is_some()),
        "if what it prints is sent at once, as on a terminal; set `forgive = false` if the task says to flush",
        interactor::send_at_once,
    );
    let calls_own_built_in = |case: &Case| {
        let Kind::Call(call) = &case.kind else { return false };
        let mut names = python::called_functions(&call.code).into_iter();
        names.any(|name| {
            python::is_builtin(name)
                && [format!("def {name}("), format!("def {name} ("), format!("{name} = lambda")]
                    .iter()
                    .any(|own| source_has(own))
        })
    };
    add(
        problem.reference.is_none() && problem.cases.iter().any(calls_own_built_in),
        "if a call means Python's built-in function, and not its own of that name",
        |plan| drop(plan.language.env.insert("JUDGE_PREFERS_BUILTINS".into(), "1".into())),
    );
    add(source_has("#pragma omp"), "with `-fopenmp` in `flags`", change::use_openmp);
    add(
        lists_folder(&source_has),
        "where a folder is listed in alphabetical order, as on Windows",
        change::sort_listings,
    );
    add(
        uses_files && joins_folder,
        "without the folder that it puts before a file's name, which may be its editor's",
        change::drop_folders,
    );
    add(
        uses_files
            && (["mkdir", "makedirs", "\"md ", "\"MD ", "MKDIR"].into_iter().any(&source_has)
                || log.contains("mkdir(")),
        "if it may make its folder as on Windows",
        change::make_folders_as_on_windows,
    );
    add(
        is_script && source_has("read ") || source_has("getpass("),
        "with the prompts that `read -p` and `getpass` show only at a terminal",
        change::show_prompts,
    );
    add(
        reference_hides_prompts,
        "without its prompts, which the reference's `read -p` shows only at a terminal",
        change::hide_prompts,
    );
    add(
        source_has("debug_assert"),
        "with its `debug_assert!` lines, as in a debug build",
        change::run_debug_assertions,
    );
    let cleans = |case: &Case| {
        let given = problem.handin.supplied.iter().chain(&case.files);
        case.kind.command().is_some_and(|line| {
            shell::scripts_behind(line, given).concat().matches(" clean").count() == 1
        })
    };
    add(
        source_has("rm ") && problem.cases.iter().any(cleans),
        "if its Makefile's `rm` may miss a file that its author's folder had",
        change::force_removal,
    );
    add(
        language_name == Some("java") && problem.handin.supplied.iter().any(java::is_source),
        "if the problem's classes import its own from their packages",
        java_packages::keep_packages,
    );
    add(
        !problem.handin.supplied.is_empty()
            && (has_verdict(Verdict::CompileError) || language_name == Some("python")),
        "if the driver starts with the includes and declarations of its own main file",
        own_preamble::add_own_preamble,
    );
    add(
        !problem.handin.supplied.is_empty()
            && language_name == Some("python")
            && source_has(" import *"),
        "if its helpers do not replace the driver's through `import *`",
        own_preamble::keep_names_of_driver,
    );
    add(
        language_name == Some("java"),
        "if another class in its file is started",
        change::start_other_class,
    );
    add(
        uses_valgrind && has_verdict(Verdict::TimeLimit),
        "with the default -O2, under which valgrind would miss some mistakes",
        change::insist_on_optimiser,
    );
    add(
        problem.cases.iter().any(|case| case.kind.command().is_some()),
        "with its text files saved as plain UTF-8",
        change::save_text_as_utf8,
    );
    add(layout.compiles_top, "with copies of all its sources at the top", change::copy_to_top);
    let is_script_lab = layout.started.iter().any(|name| name.ends_with(".sh")) && !is_given_files;
    add(
        is_script_lab,
        "if the last test or search of each script is not taken for its exit code",
        change::ignore_last_tests,
    );
    add(layout.looks_in_src(), "with copies of its sources in src/", change::copy_into_src);
    remedies
}

/// Lists the faults that a reference has if its answers change with its plan.
pub fn habits_of_reference(files: &[File], cases: &[Case]) -> Vec<Remedy> {
    const OF_SET: &str = "the reference's answer depends on the order of a set, which differs from run to run; sort it";
    const OF_TABLE: &str = "the reference's answer depends on the order of a hash table, such as a set or a HashMap, which a right program need not share; \
        sort it, or state the answer";
    const OF_OPTIMISER: &str = "the reference gives another answer without the default -O2; \
        look for a variable that it never sets, a missing `return` or an overflow";
    const OF_OVERFLOW: &str = "the reference's answer comes from an integer that overflows, which stops a debug build; \
        use a wider type, or `wrapping_add` and its like if that is meant";
    const OF_CHANCE: &str = "the reference's answer depends on a seed that it takes from the clock; take the seed from the input";
    const OF_FOLDER: &str =
        "the reference's answer depends on the order in which this machine lists a folder; sort it";
    const OF_LOCALE: &str = "the reference's answer depends on whether `sort` ignores capitals, as it does on most desktops; write `sort -f` or `LC_ALL=C sort`";
    let code = || files.iter().filter(|file| ["py", "java", "c"].contains(&file.extension()));
    let sorts = files
        .iter()
        .filter_map(shell::commands_in)
        .any(|text| text.contains("sort") && !text.contains("=C"));
    let text: String = code().map(read_text).collect();
    let source_has = |sign: &str| text.contains(sign);
    let has_set = code().any(|file| file.extension() == "py")
        && ["set(", "(set)", "{", ".keys()"].into_iter().any(source_has)
        && pattern!(r#"\b(?:frozen)?set[()]|[ =(*]\{[0-9a-z_\[\]]+, *[0-9a-z_\[\]]+[,}]|\{\*|\*\{|\.keys\(\) *[-&|^]|\{[^{}:\n]* for |[ =(]\{["'][^{}:\n]*,"#)
            .is_match(&text);
    let has_table = ["new HashSet", "new HashMap", "Hashtable", "toSet()", "toMap(", "groupingBy("]
        .into_iter()
        .any(source_has);
    let has_unordered = files
        .iter()
        .filter(|file| c::is_source(file))
        .any(|file| read_text(file).contains("unordered_"));
    // The trial's sets are of another class.
    let asks_for_type = |case: &Case| matches!(&case.kind, Kind::Call(call) if call.code.contains("type(") || call.code.contains("__class__"));
    let has_python_set = !cases.iter().any(asks_for_type)
        && has_set
        && !["def set(", "type("].into_iter().any(source_has);
    let is_seeded =
        |file: &File| ["srand(", "seed("].iter().any(|call| read_text(file).contains(call));
    let habits: [(bool, Remedy); 9] = [
        (files.iter().any(is_seeded), (OF_CHANCE, change::seed_at_other_time)),
        (files.iter().any(|file| file.extension() == "rs"), (OF_OVERFLOW, change::check_overflow)),
        (files.iter().any(c::is_source), (OF_OPTIMISER, change::remove_optimiser)),
        (has_unordered || has_python_set, (OF_TABLE, change::reorder_tables)),
        (has_table, (OF_TABLE, change::keep_order_of_insertion)),
        (has_set, (OF_SET, |plan| change::seed_hashes(plan, "1"))),
        (has_set, (OF_SET, |plan| change::seed_hashes(plan, "2"))),
        (lists_folder(source_has), (OF_FOLDER, change::sort_listings)),
        (sorts, (OF_LOCALE, change::sort_alphabetically)),
    ];
    habits.into_iter().filter_map(|(applies, remedy)| applies.then_some(remedy)).collect()
}

fn lists_folder(source_has: impl Fn(&str) -> bool) -> bool {
    ["listdir(", "glob(", ".iterdir(", ".list()", ".listFiles(", "readdir("]
        .into_iter()
        .any(source_has)
}
