//! What a program or a command takes for granted of the machine: file times, its user and `/etc`.

use super::setting::{Setting, asking, expect};
use crate::support::Project;

in_each_setting!(the_user_has_one_name, plain_files_of_etc_and_any_spelling_of_a_locale_work);

fn the_user_has_one_name(setting: Setting) {
    let (variable, listed) = ("echo $USER", "whoami");
    for reference in [variable, listed] {
        let project = Project::with("reference = 'r.sh'\n[[case]]");
        project.file("p/r.sh", format!("#!/bin/sh\n{reference}\n"));
        project.shell("variable.sh", variable).shell("listed.sh", listed);
        project.shell("wrong.sh", "echo x$USER");
        setting.grade(&project, "").verdicts(&[
            ("variable.sh", "accepted"),
            ("listed.sh", "accepted"),
            ("wrong.sh", "wrong_answer"),
        ]);
    }
}

fn plain_files_of_etc_and_any_spelling_of_a_locale_work(setting: Setting) {
    let project = asking("", &["a"]);
    let files = ["/etc/hostname", "/etc/shells"];
    let files =
        Vec::from_iter(files.into_iter().filter(|path| std::path::Path::new(path).exists()));
    project.shell("etc.sh", &format!("cat {} >/dev/null && echo ok", files.join(" ")));
    project.shell("counts.sh", "[ $(printf é | LC_ALL=fo_FO.UTF-8 wc -m) = 1 ] && echo ok");
    for (name, locale) in [("mac.c", "UTF-8"), ("windows.c", ".UTF8")] {
        let main =
            format!(r#"int main(void) {{ puts(setlocale(LC_CTYPE, "{locale}") ? "ok" : "no"); }}"#);
        project.student(name, format!("#include <locale.h>\n#include <stdio.h>\n{main}\n"));
    }
    let right = ["etc.sh", "counts.sh", "mac.c", "windows.c"].map(|name| (name, "accepted"));
    setting.grade(&project, "").verdicts(&right);
}

#[test]
#[ignore = "needs make"]
fn built_files_have_the_times_of_a_real_build() {
    let problem = |round| {
        format!(
            "[[case]]\nname = 'fresh'\ncommand = 'make -q # {round}'\n\
             [[case]]\nname = 'header'\ncommand = 'touch x.h; make -q; test $? = 1 # {round}'"
        )
    };
    let project = Project::new();
    for (name, source, program, header) in
        [("one", "a", "z", "x.h"), ("two", "z", "a", "x.h"), ("lacking", "m", "b", "")]
    {
        let rules = format!(
            "{program}: {source}.o\n\tcc -o $@ $<\n{source}.o: {source}.c {header}\n\tcc -c $<\n"
        );
        project.student(&format!("{name}/Makefile"), rules).student(&format!("{name}/x.h"), "\n");
        let text = "#include \"x.h\"\nint main(void) { return 0; }\n";
        project.student(&format!("{name}/{source}.c"), text);
    }
    // In the second round the commands are new, and the builds come from the cache.
    for round in 0..2 {
        project.file("p/problem.toml", problem(round));
        let run = project.grade().verdicts(&[("one", "accepted"), ("two", "accepted")]);
        expect(&run, "lacking", "fresh", "accepted", "");
        expect(&run, "lacking", "header", "wrong_answer", "");
    }
}

#[test]
#[ignore = "needs Python"]
fn an_interpreter_that_does_not_start_leaves_work_ungraded() {
    let project = Project::with(
        "[[case]]\nname = 'broken'\nexpected = 'ok'\nenv = { PYTHONHOME = '/nowhere' }\n\
         [[case]]\nname = 'sound'\nexpected = 'ok'",
    );
    project.student("right.py", "print('ok')");
    project.student("forged.py", "raise SystemExit('Fatal Python error: init_import_site')");
    let run = project.grade().exits(3);
    expect(&run, "right.py", "broken", "judge_error", "even without a program");
    expect(&run, "right.py", "sound", "accepted", "");
    expect(&run, "forged.py", "sound", "runtime_error", "");
}

#[test]
fn a_locale_that_has_no_stand_in_leaves_work_ungraded() {
    let project = asking("", &["a"]);
    let includes = "#include <locale.h>\n#include <stdio.h>\n#include <wchar.h>\n";
    for (name, print) in [("wide.c", r#"wprintf(L"no")"#), ("narrow.c", r#"puts("no")"#)] {
        let main = format!(r#"int main(void) {{ setlocale(LC_ALL, "Portuguese"); {print}; }}"#);
        project.student(name, format!("{includes}{main}\n"));
    }
    project.shell("groups.sh", r#"LC_ALL=fo_FO.UTF-8 env printf "%'d" 1000"#);
    project.shell("plain.sh", "LC_ALL=fo_FO.UTF-8 echo '50%'");
    project.grade().verdicts(&[
        ("wide.c", "judge_error"),
        ("groups.sh", "judge_error"),
        ("narrow.c", "wrong_answer"),
        ("plain.sh", "wrong_answer"),
    ]);
}
