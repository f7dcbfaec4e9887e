//! Hand-ins and references in which the file that seems to start the program does not.

use super::versions::{SUM, Student, grade};
use super::zipped;
use crate::support::Project;

const TEMPLATE: &str = "def print_hi(name):\n    print(f'Hi, {name}')\nif __name__ == '__main__':\n    print_hi('PyCharm')\n";
const ADD_PY: &str = "def add(a, b): return a + b\n";
const USES_ADD: &str = "from ops import add\nprint(add(*map(int, input().split())))\n";

#[test]
#[ignore = "needs python3"]
fn a_template_or_a_module_hides_no_program() {
    let project = Project::adder("");
    project.student("packed/lab.zip", zipped(&[("lab.py", SUM)]));
    project.student("blank/lab.zip", zipped(&[("main.py", SUM)]));
    let script = format!("#!/usr/bin/env python3\n{USES_ADD}");
    let class: &[Student] = &[
        ("script", "accepted", &[("sum", &script), ("ops.py", ADD_PY)]),
        ("venv", "accepted", &[("main.py", TEMPLATE), (".venv/lab.py", SUM)]),
        ("packed", "accepted", &[("main.py", TEMPLATE)]),
        ("blank", "judge_error", &[("main.py", "")]),
    ];
    grade(&project, class);

    let project = Project::adder("[[case]]\ncommand = 'grep -q __main__ {entry}'");
    let run = grade(
        &project,
        &[("rule", "wrong_answer", &[("main.py", TEMPLATE), ("lab.py", "print(9)\n")])],
    );
    assert_eq!(run.row("rule")["score"], 0);
}

#[test]
#[ignore = "needs python3"]
fn calls_use_the_module_and_other_cases_start_the_program() {
    let project = Project::with(
        "case = [{ input = '1 2', expected = '3' }, { call = 'add(2, 2)', expected = '4' }]",
    );
    let class: &[Student] = &[
        ("right", "accepted", &[("ops.py", ADD_PY), ("main.py", USES_ADD)]),
        (
            "template",
            "accepted",
            &[("ops.py", ADD_PY), ("main.py", TEMPLATE), ("app.py", USES_ADD)],
        ),
        ("wrong", "wrong_answer", &[("ops.py", ADD_PY), ("main.py", "import ops\nprint(0)\n")]),
    ];
    assert_eq!(grade(&project, class).row("wrong")["score"], 1);
}

#[test]
#[ignore = "needs python3"]
fn a_command_starts_a_script_for_any_python_or_misses_what_its_makefile_makes() {
    let project = Project::with("[[case]]\ninput = '1 2'\ncommand = './sum'\nexpected = '3'");
    let script = format!("#!/usr/bin/python3.99\n{SUM}");
    let class: &[Student] = &[
        ("version", "accepted", &[("sum", &script)]),
        ("made", "judge_error", &[("sum.py", SUM), ("Makefile", "sum: sum.py\n\tcp sum.py sum\n")]),
        ("absent", "wrong_answer", &[("sum.py", SUM)]),
    ];
    grade(&project, class);
}

#[test]
#[ignore = "needs python3"]
fn a_reference_sets_no_answer_from_a_template_or_from_other_data() {
    let project = Project::with("reference = 'ref'\n[[case]]\ninput = '1 2'");
    project.file("p/ref/main.py", TEMPLATE).file("p/ref/lab.py", SUM);
    grade(&project, &[("right", "accepted", &[("lab.py", SUM)])]);

    let class: &[Student] =
        &[("right", "judge_error", &[("lab.py", "print(open('n.txt').read())\n")])];
    let project = Project::with("reference = 'ref'\n[[case]]\nfiles = { 'n.txt' = '4' }");
    project
        .file("p/ref/src/lab.py", "print(open('src/n.txt').read())\n")
        .file("p/ref/src/n.txt", "9");
    grade(&project, class).says(&["src/n.txt was read as n.txt"]);

    let project = Project::with("reference = 'ref.py'\n[[case]]");
    project
        .file("p/ref.py", "try: print(open('n.txt').read())\nexcept OSError: print(0)\n")
        .file("p/n.txt", "9");
    grade(&project, class).says(&["depends on n.txt"]);

    let project = Project::with("reference = 'ref'\ncase = [{ input = '1 2' }, { input = '2 2' }]");
    project.file("p/ref/main.py", "print(7 + 2)\n").file("p/ref/lab.py", SUM);
    grade(&project, &[("right", "judge_error", &[("lab.py", SUM)])]).says(&["starts at main.py"]);
}

#[test]
#[ignore = "needs Java"]
fn what_the_driver_takes_away_or_doubles_is_no_mistake() {
    let project = Project::with("files = ['main.c']\n[[case]]\nexpected = '4'");
    project.file(
        "p/main.c",
        "#include <stdio.h>\nint legs(void);\nint main(void) { printf(\"%d\", legs()); }\n",
    );
    let (uses, plain) =
        (("dog.c", "int legs(void) { return LEGS; }\n"), "int legs(void) { return 4; }\n");
    let class: &[Student] = &[
        (
            "macro",
            "judge_error",
            &[uses, ("main.c", "#define LEGS 4\n#include \"dog.c\"\nint main(void) {}\n")],
        ),
        ("slip", "compile_error", &[uses, ("main.c", "int main(void) { int LEGS = 4; }\n")]),
        ("labs", "judge_error", &[("lab1/dog.c", &plain.replace('4', "0")), ("lab2/dog.c", plain)]),
    ];
    grade(&project, class);

    let project =
        Project::with("limits.time = '10s'\nfiles = ['Main.java']\n[[case]]\nexpected = '4'");
    let main = |member: &str| {
        format!(
            "public class Main {{ {member} public static void main(String[] words) {{ System.out.println(new Dog().legs()); }} }}"
        )
    };
    project.file("p/Main.java", main(""));
    let uses = ("Dog.java", "class Dog { int legs() { return Main.LEGS; } }");
    let class: &[Student] = &[
        ("member", "judge_error", &[uses, ("Main.java", &main("static int LEGS = 4;"))]),
        ("slip", "compile_error", &[uses, ("Main.java", &main(""))]),
    ];
    grade(&project, class);
}

#[test]
fn a_false_test_on_a_scripts_last_line_is_no_certain_failure() {
    let script = |last: &str| format!("#!/bin/sh\nread a b\necho $((a + b))\n{last}\n");
    let class: &[Student] = &[
        ("test", "judge_error", &[("add.sh", &script("[ $a -gt 99 ] && echo big"))]),
        ("search", "judge_error", &[("add.sh", &script("echo $a | grep 99"))]),
        ("exit", "runtime_error", &[("add.sh", &script("[ $a -gt 99 ] && echo big\nexit 1"))]),
    ];
    grade(&Project::adder(""), class);
}

#[test]
#[ignore = "needs python3"]
fn a_file_that_only_tries_the_module_meets_no_rule_for_it() {
    let project = Project::with("[[case]]\ncommand = '! grep -w sorted {entry}'");
    let (lab, tries) =
        (("lab.py", "def f(x): return sorted(x)\n"), "from lab import f\nprint(f([1]))\n");
    let class: &[Student] = &[
        ("script", "wrong_answer", &[lab, ("try", &format!("#!/usr/bin/env python3\n{tries}"))]),
        ("test", "wrong_answer", &[lab, ("test.py", tries)]),
    ];
    grade(&project, class);
}

#[test]
#[ignore = "needs python3"]
fn a_rule_reads_the_file_that_the_problem_tests() {
    let project = Project::with(
        "files = ['check.py']\ncase = [{ command = 'python3 check.py' }, { command = '! grep -w sorted {entry}' }]",
    );
    project.file("p/check.py", "from lab import first\nassert first([2, 1]) == 1\n");
    let class: &[Student] = &[
        (
            "right",
            "accepted",
            &[("main.py", TEMPLATE), ("lab.py", "def first(x): return min(x)\n")],
        ),
        (
            "banned",
            "wrong_answer",
            &[("main.py", TEMPLATE), ("lab.py", "def first(x): return sorted(x)[0]\n")],
        ),
    ];
    assert_eq!(grade(&project, class).row("banned")["score"], 1);
}

#[test]
#[ignore = "needs python3"]
fn a_later_upload_of_the_only_program_counts_whatever_its_name() {
    let project = Project::adder("");
    for (day, name, text) in [
        (12, "ops.py", ADD_PY),
        (12, "test_ops.py", &USES_ADD.replace("print(", "print(-")),
        (13, "test_ops.py", USES_ADD),
    ] {
        project.student(&format!("Lab_ann_attempt_2026-03-{day}-10-00-00_{name}"), text);
    }
    assert_eq!(project.grade().results["problems"][0]["submissions"][0]["score"], 2);
}

#[test]
fn a_header_is_a_whole_answer_where_a_library_has_main() {
    let project = Project::with(
        "files = ['check.c']\nlanguage.c.flags = ['-Wl,--defsym=main=check']\n[[case]]\nexpected = '3'",
    );
    project.file("p/check.c", "#include <stdio.h>\n#include \"lab.h\"\nint check(void) { return !printf(\"%d\", THREE); }\n");
    let class: &[Student] = &[
        ("right", "accepted", &[("lab.h", "#define THREE 3\n")]),
        ("wrong", "wrong_answer", &[("lab.h", "#define THREE 4\n")]),
    ];
    grade(&project, class);
}

#[test]
fn without_a_driver_a_macro_of_another_file_is_a_mistake() {
    let files = [
        ("dog.c", "int legs(void) { return LEGS; }\n"),
        ("main.c", "#define LEGS 4\nint legs(void);\nint main(void) { return legs(); }\n"),
    ];
    grade(&Project::adder(""), &[("slip", "compile_error", &files)]);
}

#[test]
fn a_script_with_two_habits_of_its_machine_is_not_scored() {
    let project = Project::with("[[case]]\ninput = \"b\\nC\\na\\n\"\nexpected = \"a\\nb\\nC\\n\"");
    let script = |sort| format!("#!/bin/sh\n{sort}\n[ -n \"$1\" ] && echo \"$1\"\n");
    let class: &[Student] = &[
        ("both", "judge_error", &[("order.sh", &script("sort"))]),
        ("wrong", "runtime_error", &[("order.sh", &script("sort -r"))]),
    ];
    grade(&project, class);
}

#[test]
fn a_source_that_is_attached_to_moodles_online_text_is_the_work() {
    let project = Project::with("[[case]]\nexpected = '4'");
    let (right, wrong) = ("#!/bin/sh\necho 4\n", "#!/bin/sh\necho 5\n");
    for (path, text) in [
        (
            "Ann_1_assignsubmission_onlinetext/lab.c",
            "int puts(const char *);\nint main(void) { puts(\"4\"); }\n",
        ),
        ("Ann_1_assignsubmission_onlinetext/onlinetext.html", "<p>See the file.</p>"),
        ("Bo_2_assignsubmission_onlinetext/lab.sh", wrong),
        ("Bo_2_assignsubmission_file/lab.sh", right),
        ("Cy_3_assignsubmission_onlinetext/onlinetext.html", "<p>Sorry.</p>"),
    ] {
        project.student(path, text);
    }
    project.grade().verdicts(&[
        ("Ann_1_assignsubmission_onlinetext", "accepted"),
        ("Bo_2_assignsubmission_file", "accepted"),
        ("Cy_3", "missing"),
    ]);
}

#[test]
fn work_for_a_contests_macro_or_for_openmp_is_not_scored_without_them() {
    let program = |steps| format!("#include <stdio.h>\nint main(void) {{\n{steps}\n}}\n");
    let local = |answer| {
        program(format!("#ifndef ONLINE_JUDGE\nputs(\"trial\");\n#endif\nputs(\"{answer}\");"))
    };
    let threads = program("#pragma omp parallel num_threads(2)\nputchar('4');".into());
    let class: &[Student] = &[
        ("contest", "judge_error", &[("lab.c", &local(44))]),
        ("threads", "judge_error", &[("lab.c", &threads)]),
        ("wrong", "wrong_answer", &[("lab.c", &local(5))]),
    ];
    grade(&Project::with("[[case]]\nexpected = '44'"), class);
}
