//! What the programs of a systems course expect of their input, their session and the machine.

use super::setting::{Setting, asking, expect};
use crate::support::Project;

in_each_setting!(
    a_childs_exit_does_not_move_the_input,
    input_can_be_sought_mapped_or_cleared,
    the_working_folder_has_one_name,
    a_stop_signal_works_or_is_not_the_students_fault,
    a_stop_signal_may_be_given_by_number,
    a_listing_works_or_is_not_the_students_fault,
    a_missing_locale_has_a_stand_in,
    a_program_finds_a_login_name,
);

fn c(body: &str) -> String {
    let headers = "stdio stdlib string unistd signal dirent locale sys/wait sys/mman sys/stat";
    let includes = headers.split(' ').map(|name| format!("#include <{name}.h>\n"));
    format!("{}int main(void) {{ {body} }}\n", includes.collect::<String>())
}

/// A program that prints each line, once a child has ended by the function `end`.
fn shell(end: &str, shown: &str) -> String {
    c(&format!(
        "char line[99]; for (int n = 0; n < 9 && fgets(line, 99, stdin); n++) {{
         fflush(stdout); if (!fork()) {end}(127); wait(0); fputs({shown}, stdout); }}"
    ))
}

fn a_childs_exit_does_not_move_the_input(setting: Setting) {
    let project = Project::with("reference = 'shell.c'");
    project.file("p/shell.c", shell("exit", "line")).file("p/cases/taken.in", "a\nb\nc\n");
    project.case("stated", "a\nb\nc\n", "a\nb\nc\n");
    project.student("exit.c", shell("exit", "line")).student("strict.c", shell("_exit", "line"));
    project.student("wrong.c", shell("exit", "line + 1"));
    setting.grade(&project, "").verdicts(&[
        ("exit.c", "accepted"),
        ("strict.c", "accepted"),
        ("wrong.c", "wrong_answer"),
    ]);
}

fn input_can_be_sought_mapped_or_cleared(setting: Setting) {
    let project = Project::with("");
    project.case("sum", "1\n2\n", "3\n");
    let sum = |between: &str, sign: char| {
        c(&format!(
            r#"int a, b = 0; scanf("%d", &a); {between}; scanf("%d", &b); printf("%d\n", a {sign} b);"#
        ))
    };
    project.file("p/problem.toml", "reference = 'sum.c'");
    project.file("p/sum.c", sum("rewind(stdin)", '+'));
    project.student("clears.c", sum("rewind(stdin)", '+'));
    project.student("wrong.c", sum("rewind(stdin)", '-'));
    project.student("twice.c", sum(r#"rewind(stdin); scanf("%d", &a)"#, '+'));
    let maps = r#"int fd = 0; if (!fork()) _exit(0); wait(0);
        char *in = mmap(0, 4, PROT_READ, MAP_PRIVATE, fd, 0); printf("%d\n", in[0] + in[2] - 96);"#;
    project.student("maps.c", c(maps));
    let reopens = r#"if (!fork()) _exit(0); wait(0); int a, b;
        fscanf(fopen("/dev/stdin", "r"), "%d%d", &a, &b); printf("%d\n", a + b);"#;
    project.student("reopens.c", c(reopens));
    let right = ["clears.c", "twice.c", "maps.c", "reopens.c"].map(|name| (name, "accepted"));
    setting
        .grade(&project, "")
        .says(&["it seeks in its input"])
        .verdicts(&right)
        .verdicts(&[("wrong.c", "wrong_answer")]);
}

fn the_working_folder_has_one_name(setting: Setting) {
    let project = Project::with("reference = 'folder.c'\n[[case]]");
    project.file("p/folder.c", c("puts(getcwd(0, 0));"));
    project.student("right.c", c(r#"puts(getenv("PWD"));"#));
    project.student("wrong.c", c(r#"puts(getenv("SHELL"));"#));
    project.student(
        "link.c",
        c(r#"char to[999] = ""; readlink("/proc/self/c" "wd", to, 998); puts(to);"#),
    );
    let right = ["right.c", "link.c"].map(|name| (name, "accepted"));
    setting.grade(&project, "").verdicts(&right).verdicts(&[("wrong.c", "wrong_answer")]);
}

/// `right` crashes if it is refused, and `wrong` asks for nothing.
fn works_or_is_ungraded(setting: Setting, right: &str, wrong: &str, reason: &str) {
    let project = asking("", &["a"]);
    project.student("right.c", c(right)).student("wrong.c", c(wrong));
    let run = setting.grade(&project, "");
    match run.results["isolation"] == "namespaces" {
        true => expect(&run, "right.c", "a", "accepted", ""),
        false => expect(&run, "right.c", "a", "judge_error", reason),
    }
    expect(&run, "wrong.c", "a", "runtime_error", "");
}

fn a_stop_signal_works_or_is_not_the_students_fault(setting: Setting) {
    // Under `namespaces`, group 1 is the launcher's, which a program must not join.
    let stops = |signal: &str| {
        format!(
            r#"int status, child = fork(); if (!child) {{ sleep(1); _exit(0); }}
            if (setpgid(0, 1) == 0) return 2;
            kill(child, {signal}); waitpid(child, &status, WUNTRACED); kill(child, SIGKILL);
            if (!WIFSTOPPED(status) || WSTOPSIG(status) != SIGTSTP) return 1; puts("ok");"#
        )
    };
    works_or_is_ungraded(setting, &stops("SIGTSTP"), &stops("SIGTERM"), "SIGTSTP");
}

fn a_stop_signal_may_be_given_by_number(setting: Setting) {
    let stops = |signal: i32| {
        c(&format!(
            r#"int status, child = fork(); if (!child) {{ sleep(1); _exit(0); }}
            kill(child, {signal}); waitpid(child, &status, WUNTRACED); kill(child, 9);
            puts(WIFSTOPPED(status) ? "ok" : "no");"#
        ))
    };
    let project = asking("", &["a"]);
    project.student("right.c", stops(libc::SIGTSTP)).student("wrong.c", stops(libc::SIGTERM));
    setting.grade(&project, "").verdicts(&[("right.c", "accepted"), ("wrong.c", "wrong_answer")]);
}

fn a_listing_works_or_is_not_the_students_fault(setting: Setting) {
    let lists = |folder: &str| format!(r#"if (!opendir("{folder}")) return 1; puts("ok");"#);
    works_or_is_ungraded(setting, &lists("/etc"), &lists("/etcetera"), "the machine's folders");
    works_or_is_ungraded(setting, &lists("../.."), &lists("../../absent"), "the machine's folders");
}

fn a_missing_locale_has_a_stand_in(setting: Setting) {
    let asks = |then: &str| {
        c(&format!(
            r#"const char *name = "xx_YY.UTF-8"; chdir("/"); if (!setlocale(LC_ALL, name)) return 1; {then}"#
        ))
    };
    let project = asking("", &["a"]);
    project.student("right.c", asks(r#"puts("ok");"#)).student("wrong.c", asks(r#"puts("no");"#));
    project.student("crash.c", asks("*(volatile int *)0 = 1;"));
    let expected =
        [("right.c", "accepted"), ("wrong.c", "wrong_answer"), ("crash.c", "runtime_error")];
    setting.grade(&project, "").verdicts(&expected);
}

#[test]
fn a_locale_that_the_machine_lacks_costs_no_points() {
    let asks =
        |locale: &str, word: &str| c(&format!(r#"setlocale(LC_ALL, "{locale}"); puts("{word}");"#));
    let project = asking("reference = 'ok.c'", &["a"]);
    project.file("p/ok.c", asks("xx_YY.ISO-8859-1", "ok"));
    project.student("right.c", asks("xx_YY.UTF-8", "ok")).student("wrong.c", asks("C", "no"));
    let hindered = r#"if (!setlocale(LC_ALL, "xx_YY.UTF-8")) return 1; printf("%'d\n", 1000);"#;
    project.student("hindered.c", c(hindered));
    project.student("unhindered.c", asks("xx_YY.UTF-8", "no"));
    project.student("grouped.c", c(r#"setlocale(LC_ALL, ""); printf("%'d\n", 1000);"#));
    let run = project.grade().says(&["the reference's output may be wrong"]);
    expect(&run, "hindered.c", "a", "judge_error", "the locale xx_YY.UTF-8");
    expect(&run, "grouped.c", "a", "judge_error", "has no country");
    run.verdicts(&[
        ("right.c", "accepted"),
        ("wrong.c", "wrong_answer"),
        ("unhindered.c", "wrong_answer"),
    ]);
}

fn a_program_finds_a_login_name(setting: Setting) {
    let project = asking("", &["a"]);
    project.student("right.c", c(r#"if (!getlogin()) return 1; puts("ok");"#));
    project.student("asks.c", c("getlogin(); return 1;")).student("wrong.c", c("return 1;"));
    let run = setting.grade(&project, "").verdicts(&[("wrong.c", "runtime_error")]);
    let logged_in = std::fs::read_to_string("/proc/self/loginuid").unwrap_or_default();
    if logged_in.parse() == Ok(u32::MAX) || run.row("right.c")["verdict"] == "accepted" {
        run.verdicts(&[("right.c", "accepted"), ("asks.c", "runtime_error")]);
    } else {
        expect(&run, "right.c", "a", "judge_error", "`getlogin`");
    }
}
