//! Programs that were written at a terminal, and meet a file and a pipe here.

use super::setting::{Setting, asking};
use crate::support::Project;

in_each_setting!(
    output_around_a_child_may_be_as_on_a_terminal,
    both_outputs_of_a_buffering_reference_are_right,
    a_prompt_comes_before_a_childs_output,
    input_may_be_opened_twice,
);

fn c(body: &str) -> String {
    let headers = ["stdio", "stdlib", "unistd", "sys/wait"];
    let includes = headers.map(|name| format!("#include <{name}.h>\n")).concat();
    format!("{includes}int main(void) {{ {body} }}\n")
}

fn forks(first: &str) -> String {
    c(&format!(r#"{first}; if (!fork()) {{ puts("child"); return 0; }} wait(0); puts("end");"#))
}

fn output_around_a_child_may_be_as_on_a_terminal(setting: Setting) {
    let project = Project::with(
        "[[case]]\nexpected = \"start\\nchild\\nend\"\n\
         [[case]]\ncommand = '{run}'\nexpected = \"start\\nchild\\nend\"",
    );
    let table = [
        ("doubled.c", forks(r#"puts("start")"#), "accepted"),
        ("reordered.c", c(r#"puts("start"); system("echo child"); puts("end");"#), "accepted"),
        ("lost.c", c(r#"puts("start\nchild"); execlp("echo", "echo", "end", NULL);"#), "accepted"),
        ("file.c", c(r#"puts("end"); system("echo start; echo child");"#), "accepted"),
        ("wrong.c", forks(r#"puts("start\nstart")"#), "wrong_answer"),
    ];
    for (name, source, _) in &table {
        project.student(name, source);
    }
    setting.grade(&project, "").verdicts(&table.map(|(name, _, verdict)| (name, verdict)));
}

fn both_outputs_of_a_buffering_reference_are_right(setting: Setting) {
    let project = Project::with("reference = 'r.c'\n[[case]]");
    project.file("p/r.c", forks(r#"puts("start")"#));
    project.student("same.c", forks(r#"puts("start")"#));
    project.student("flushes.c", forks(r#"puts("start"); fflush(stdout)"#));
    project.student("wrong.c", forks(r#"puts("begin")"#));
    let verdicts = [("same.c", "accepted"), ("flushes.c", "accepted"), ("wrong.c", "wrong_answer")];
    for _cached in [false, true] {
        setting.grade(&project, "").says(&["something else on a terminal"]).verdicts(&verdicts);
    }
}

fn a_prompt_comes_before_a_childs_output(setting: Setting) {
    let project = Project::with("");
    project.case("two", "echo a\necho b\n", "> a\n> b\n> ");
    let shell = |prompt| {
        c(&format!(r#"char s[99]; while (printf("{prompt}"), fgets(s, 99, stdin)) system(s);"#))
    };
    project.student("right.c", shell("> ")).student("wrong.c", shell("$ "));
    setting.grade(&project, "").verdicts(&[("right.c", "accepted"), ("wrong.c", "wrong_answer")]);
}

fn input_may_be_opened_twice(setting: Setting) {
    let script = |sign| format!("read a </dev/stdin; read b </dev/stdin; echo $((a {sign} b))");
    let project = Project::with("");
    project.case("sum", "1\n2\n", "3\n");
    project.shell("right.sh", &script('+')).shell("wrong.sh", &script('-'));
    setting.grade(&project, "").verdicts(&[("right.sh", "accepted"), ("wrong.sh", "wrong_answer")]);
}

#[test]
#[ignore = "needs Node"]
fn nodes_output_is_whole_after_an_exit() {
    let project = Project::with(
        "reference = 'r.js'\nlimits.time = 20\n[[case]]\n\
         [[case]]\ncommand = '{run} | (sleep 0.5; wc -c)'\nexpected = '3000001'",
    );
    let prints = |count| format!("console.log('x'.repeat({count})); process.exit(0);");
    project.file("p/r.js", prints(3_000_000));
    project.student("exits.js", prints(3_000_000)).student("cut.js", prints(65_536));
    project.student("ends.js", "console.log('x'.repeat(3000000));");
    let verdicts = [("exits.js", "accepted"), ("ends.js", "accepted"), ("cut.js", "wrong_answer")];
    project.grade().verdicts(&verdicts);

    project
        .file("p/1.in", "")
        .file("p/1.out", "x".repeat(3_000_000))
        .file("p/problem.toml", "limits.time = 20");
    project.grade_with("--isolation none").verdicts(&verdicts);
}

#[test]
#[ignore = "needs Python and Node"]
fn scripts_may_count_on_a_terminal_or_a_pipe() {
    let project = asking("limits.time = 20", &["a"]);
    let pool = "import multiprocessing as m\nif __name__ == '__main__':\n    \
                with m.Pool(2) as p: p.map(print, ['ok'])";
    let selects = "import selectors\nselectors.DefaultSelector().register(0, 1)\nprint('ok')";
    project.student("pool.py", pool).student("selects.py", selects);
    project.student("size.py", "import os\nassert os.get_terminal_size().columns\nprint('ok')");
    project.student("unref.js", "process.stdin.unref(); console.log('ok');");
    project
        .grade()
        .verdicts(&["pool.py", "size.py", "selects.py", "unref.js"].map(|name| (name, "accepted")));
}

#[test]
#[ignore = "needs make and ncurses"]
fn clear_and_tput_succeed_and_print_nothing() {
    let project = asking("", &["a"]);
    let styles = "set -e; clear; tput bold; tput setaf 1; tput cup 1 2; tput sgr0";
    project.shell("styles.sh", &format!("{styles}; echo ok; clear"));
    project.shell("colours.sh", "tput setaf 1 2>/dev/null && printf '\\033[31m'; echo ok");
    project.shell("wrong.sh", &format!("{styles}; echo no"));
    project.shell("resets.sh", "echo ok; tput reset");
    project.student("made/Makefile", "main: main.c\n\tclear\n\tcc -o main main.c\n");
    project.student("made/main.c", c(r#"puts("ok");"#));
    let right = ["styles.sh", "colours.sh", "resets.sh", "made"].map(|name| (name, "accepted"));
    project.grade().verdicts(&right).verdicts(&[("wrong.sh", "wrong_answer")]);
}

#[test]
fn a_second_output_that_the_reference_may_not_mean_earns_nothing() {
    let project = Project::with("reference = 'r.c'\n[[case]]");
    project
        .file("p/r.c", c(r#"puts(isatty(1) ? "red" : "plain"); fflush(stdout); system("true");"#));
    project.shell("plain.sh", "echo plain").shell("red.sh", "echo red");
    project.grade().verdicts(&[("plain.sh", "accepted"), ("red.sh", "wrong_answer")]);

    let project = Project::with("reference = 'r.c'\n[[case]]\ninput = 'x'");
    project.file("p/r.c", c(r#"if (isatty(0)) puts("$"); puts("a"); system("echo b");"#));
    project.shell("flushes.sh", "echo a; echo b").shell("prompts.sh", "echo $; echo a; echo b");
    project.grade().verdicts(&[("flushes.sh", "accepted"), ("prompts.sh", "wrong_answer")]);

    let project = Project::with("reference = 'r.sh'\n[[case]]\ninput = \"a b\\n\"");
    project.file("p/r.sh", "#!/bin/sh\nwc -l < /dev/stdin\nwc -w < /dev/stdin\n");
    project.shell("file.sh", "echo 1; echo 2").shell("pipe.sh", "echo 1; echo 0");
    project.grade().verdicts(&[("file.sh", "accepted"), ("pipe.sh", "judge_error")]);
}

#[test]
#[ignore = "needs python3"]
fn a_program_that_counts_on_output_that_never_waits_is_ungraded() {
    let project = asking("", &["a"]);
    let program =
        "import os\nos.set_blocking(1, False)\nprint('no' if os.get_blocking(1) else 'ok')";
    project.student("ann.py", program).grade().exits(3).says(&["makes its output non-blocking"]);
}

#[test]
fn an_input_is_typed_with_its_line_end_unless_the_case_is_about_that() {
    let case =
        |name, input| format!("[[case]]\nname = '{name}'\ninput = \"{input}\"\nexpected = '1'\n");
    for cases in [
        case("a", "1") + &case("b", "01"),
        case("a", "1") + &case("b", "01") + &case("no-newline", "001"),
        case("a", "1\\n") + &case("b", "01\\n") + &case("trailing", "1"),
        case("a", "1") + "feedback = 'Print a newline.'\n" + &case("b", "01"),
    ] {
        let project = Project::with(&format!("limits.time = '300ms'\n{cases}"));
        project.shell("loop.sh", "while read n; do expr $n + 0; done");
        project.student("drains.c", c(r#"while (getchar() != '\n'); puts("1");"#));
        let run = project.shell("wrong.sh", "read n && echo 2").grade();
        let scores = ["loop.sh", "drains.c", "wrong.sh"].map(|name| &run.row(name)["score"]);
        assert_eq!(scores, [2, 2, 0], "{cases}");
    }
    let project = Project::with(&(case("a", "1") + &case("b", "1\\n") + &case("c", "01\\n")));
    let run = project.shell("loop.sh", "read n && echo 1").grade();
    run.verdicts(&[("loop.sh", "judge_error")]).says(&["put `no-newline` in the case's name"]);
}
