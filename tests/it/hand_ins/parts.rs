//! Problems whose commands name the student's programs, folders and packages.

use super::versions::{Student, grade};
use crate::support::Project;

const THREE: &str = "#include <stdio.h>\nint main(void) { puts(\"3\"); return 0; }\n";
const FOUR: &str = "#include <stdio.h>\nint main(void) { puts(\"4\"); return 0; }\n";

fn expects_three(command: &str) -> Project {
    Project::with(&format!("limits.time = 20\n[[case]]\ncommand = '{command}'\nexpected = '3'"))
}

#[test]
#[ignore = "needs make"]
fn a_makefile_in_a_parts_folder_is_forgiven_as_one_at_the_top_is() {
    let makefile = (
        "part1/Makefile",
        "lab: main.c\n\tcc -arch arm64 -c main.c -o obj/m.o\n\tcc -o lab.exe obj/m.o\n",
    );
    let other = ("part2/main.c", FOUR);
    let class: &[Student] = &[
        ("right", "accepted", &[makefile, ("part1/Main.c", THREE), other]),
        (
            "capitals",
            "accepted",
            &[("part1/MakeFile", "lab: lab.c\n"), ("part1/lab.c", THREE), other],
        ),
        ("wrong", "wrong_answer", &[makefile, ("part1/main.c", FOUR), ("part2/main.c", THREE)]),
    ];
    grade(&expects_three("cd part1 && make -s && ./lab"), class);
}

#[test]
fn a_folder_that_is_named_for_the_program_makes_room_for_it() {
    let project = ("calc.sln", "");
    let class: &[Student] = &[
        ("right", "accepted", &[project, ("calc/calc.c", THREE)]),
        ("wrong", "wrong_answer", &[project, ("calc/calc.c", FOUR)]),
    ];
    grade(&expects_three("cc calc.c -o calc && ./calc"), class);
}

#[test]
fn a_crash_counts_where_a_command_names_the_program() {
    let crashes = "#include <stdio.h>\nint main(void) { puts(\"3\"); fflush(stdout); return *(volatile int *)0; }\n";
    let class: &[Student] = &[
        ("refuses", "accepted", &[("calc.c", "int main(void) { return 1; }\n")]),
        ("crashes", "runtime_error", &[("calc.c", crashes)]),
    ];
    grade(&Project::with("[[case]]\ncommand = 'cc -o calc calc.c && ! ./calc'"), class);
    let class: &[Student] = &[("right", "accepted", &[("calc.c", THREE)]), class[1]];
    grade(&expects_three("cc -o calc calc.c && ./calc | sort"), class);
}

#[test]
fn a_script_is_not_failed_for_the_sources_that_lie_beside_it() {
    let (right, broken) = (("calc.sh", "#!/bin/sh\necho 3 $1\n"), ("data/a.c", "hello"));
    let class: &[Student] = &[
        ("right", "accepted", &[right, broken]),
        ("wrong", "wrong_answer", &[("calc.sh", "#!/bin/sh\necho 4 $1\n"), ("calc.c", THREE)]),
    ];
    grade(&expects_three("./calc.sh"), class);
    grade(&Project::with("required = ['calc.sh']\n[[case]]\nexpected = '3'"), class);
}

#[test]
fn a_students_own_test_data_is_not_taken_for_the_problems() {
    let project = Project::with(
        "files = ['data/']\n[[case]]\ncommand = 'cat data/* | {run}'\nexpected = '1'",
    );
    project.file("p/data/a.txt", "a\n");
    grade(
        &project,
        &[("right", "accepted", &[("m.sh", "#!/bin/sh\nwc -l\n"), ("data/mine.txt", "b\n")])],
    );
}

#[test]
#[ignore = "needs a JDK"]
fn the_classes_that_commands_start_are_found_beside_tests_and_unfinished_work() {
    let class = |start: &str| {
        format!("{start} {{ public static void main(String[] a) {{ System.out.println(3); }} }}")
    };
    let (one, two) = (&*class("class One"), &*class("class Two"));
    let files = [("One.java", one), ("Two.java", two), ("Three.java", "class Three { x }")];
    grade(&expects_three("java Two >/dev/null && java One"), &[("right", "accepted", &files)]);

    let test = "package app;\nimport org.junit.Test;\nclass OneTest { @Test void t() {} }";
    let files =
        [("src/app/One.java", &*class("package app;\nclass One")), ("test/app/OneTest.java", test)];
    grade(
        &expects_three("cd src && javac app/One.java && java app.One"),
        &[("right", "accepted", &files)],
    );

    let files = [("part1/src/One.java", one), ("part2/src/Two.java", two)];
    grade(&expects_three("cd part1 && javac *.java && java One"), &[("right", "accepted", &files)]);
}

#[test]
#[ignore = "needs python3"]
fn a_called_module_is_the_one_that_its_package_has() {
    let project = Project::with(
        "setup = \"import bank.fees\\nbank.fees.RATE = 3\"\nentry = 'bank/fees.py'\n[[case]]\ncall = 'fee(1)'\nexpected = '3'",
    );
    let fees = "from .decimal import whole\nRATE = 1\ndef fee(n): return whole(n * RATE)\n";
    let helper =
        ("bank/decimal.py", "from decimal import Decimal\ndef whole(n): return int(Decimal(n))\n");
    let class: &[Student] = &[
        ("right", "accepted", &[("bank/__init__.py", ""), ("bank/fees.py", fees), helper]),
        (
            "wrong",
            "wrong_answer",
            &[("bank/__init__.py", ""), ("bank/fees.py", "def fee(n): return n\n")],
        ),
    ];
    grade(&project, class);
}

#[test]
#[ignore = "needs c++"]
fn an_own_header_in_other_capitals_comes_before_the_systems() {
    let main = "#include <iostream>\n#include \"time.h\"\nint main() { std::cout << HOURS; }\n";
    let files = [("main.cpp", main), ("Time.h", "const int HOURS = 3;\n")];
    grade(&Project::with("[[case]]\nexpected = '3'"), &[("right", "accepted", &files)]);
}

#[test]
fn a_ban_decides_nothing_by_tests_or_by_what_was_built() {
    let project = Project::with(
        "case = [{ expected = '3' }, { command = '! grep -rw printf .' }, { command = '! grep -r GLIBC .' }]",
    );
    let test = ("tests/test_a.sh", "printf 1 | ./a.out\n");
    let class: &[Student] = &[
        ("right", "accepted", &[("main.c", THREE)]),
        ("tested", "judge_error", &[("main.c", THREE), test]),
        ("banned", "wrong_answer", &[("main.c", &THREE.replace("puts", "printf"))]),
    ];
    grade(&project, class);
}

#[test]
fn a_checker_gets_the_data_that_it_names() {
    let project = Project::with("compare.checker = 'c.sh'\n[[case]]\nexpected = '3'");
    project.file(
        "p/c.sh",
        "#!/bin/sh\n[ \"$(cat)\" = \"$(cat 'want.txt' 2>/dev/null)\" ] && exit 42\nexit 43\n",
    );
    project.file("p/want.txt", "3\n");
    let class: &[Student] = &[
        ("right", "accepted", &[("main.c", THREE)]),
        ("silent", "wrong_answer", &[("main.c", "int main(void) { return 0; }\n")]),
    ];
    grade(&project, class);
}

#[test]
#[ignore = "needs python3"]
fn a_file_whose_name_the_reference_puts_together_must_be_in_files() {
    let project = Project::with("reference = 'r.py'\n[[case]]\ninput = '1'");
    project.file(
        "p/r.py",
        "try: print(open(f'level{input()}.txt').read())\nexcept OSError: print('none')\n",
    );
    project.file("p/level1.txt", "a\n");
    grade(&project, &[("constant", "judge_error", &[("a.py", "print('none')\n")])]);
}

#[test]
#[ignore = "needs make"]
fn a_command_that_builds_does_not_get_the_judges_build() {
    let makefile = ("Makefile", "CFLAGS = -Wall\nlab: lab.c\n");
    let warned = &*THREE.replace("puts", "int unused; puts");
    let once = ("Makefile", "lab: lab.c\n\tcc -o prog lab.c\n\tln -s prog lab\n");
    let class: &[Student] = &[
        ("clean", "accepted", &[makefile, ("lab.c", THREE)]),
        ("linked", "accepted", &[once, ("lab.c", THREE)]),
        ("warned", "wrong_answer", &[makefile, ("lab.c", warned)]),
        (
            "built",
            "accepted",
            &[("Makefile", "lab: lab.o\n"), ("lab.c", THREE), ("lab.o", "of another machine")],
        ),
    ];
    for command in ["! make 2>&1 | grep warning", "make CFLAGS=\"-Wall -Werror\""] {
        grade(&Project::with(&format!("limits.time = 20\n[[case]]\ncommand = '{command}'")), class);
    }
    let class: &[Student] = &[
        ("clean", "accepted", &[("lab.c", THREE)]),
        ("warned", "wrong_answer", &[("lab.c", warned)]),
    ];
    grade(&expects_three("cc -Wall -Werror lab.c; ./a.out"), class);
}

#[test]
#[ignore = "needs a JDK"]
fn a_java_program_that_does_not_compile_costs_only_its_own_cases() {
    let project = Project::with(
        "limits.time = 20\ncase = [{ command = 'java Lab' }, { command = 'java Bonus' }]",
    );
    let files = [
        ("Lab.java", "class Lab { public static void main(String[] a) {} }"),
        ("Bonus.java", "class Bonus { x }"),
    ];
    let run = grade(&project, &[("half", "wrong_answer", &files)]);
    assert_eq!(run.row("half")["score"], 1.0);
}

#[test]
fn each_parts_folder_is_found_inside_a_wrapper_of_its_own_name() {
    let files = [("part1/part1/a.c", THREE), ("part2/part2/a.c", FOUR)];
    grade(&expects_three("cd part1 && cc a.c && ./a.out"), &[("nested", "accepted", &files)]);
}

#[test]
#[ignore = "needs make"]
fn a_commands_make_gets_the_sanitizer_of_its_group() {
    let project = Project::with(
        "limits.time = 20\n[[case]]\nname = 'a'\ncommand = 'make -s && ./lab'\n\
         [[group]]\nname = 'checked'\ncases = ['a']\nlanguage.c.flags = ['-fsanitize=address']",
    );
    let makefile = ("Makefile", "lab: lab.c\n");
    let overflow = "#include <stdlib.h>\nint main(void) { volatile char *p = malloc(1); p[2] = 0; free((void *)p); }\n";
    let class: &[Student] = &[
        ("right", "accepted", &[makefile, ("lab.c", THREE)]),
        ("overflow", "wrong_answer", &[makefile, ("lab.c", overflow)]),
    ];
    grade(&project, class);
}

#[test]
fn a_script_that_is_only_handed_in_along_is_not_the_program() {
    let files = [("main.c", THREE), ("demo.sh", "#!/bin/sh\necho demo\n")];
    grade(
        &Project::with("required = ['demo.sh']\n[[case]]\nexpected = '3'"),
        &[("right", "accepted", &files)],
    );
}

#[test]
#[ignore = "needs make"]
fn a_broken_extra_in_the_default_goal_costs_nothing_that_does_not_need_it() {
    let makefile = ("Makefile", "all: extra lab\nclean:\n\trm -f lab extra\n");
    let class: &[Student] = &[
        ("right", "accepted", &[makefile, ("lab.c", THREE), ("extra.c", "oops")]),
        ("broken", "compile_error", &[makefile, ("lab.c", "oops"), ("extra.c", THREE)]),
    ];
    for cases in [
        "{ command = 'make -s lab && ./lab', expected = '3' }, { expected = '3' }",
        "{ command = 'make clean >/dev/null && make lab && ./lab' }",
        "{ command = 'make clean lab && ./lab' }",
        "{ command = 'make -B -j2 lab CFLAGS=-g 2>&1 && ./lab' }",
    ] {
        grade(&Project::with(&format!("limits.time = 20\ncase = [{cases}]")), class);
    }
    let cases = "{ command = './lab' }, { command = 'make extra && ./extra || true' }";
    let project = Project::with(&format!("limits.time = 20\ncase = [{cases}]"));
    grade(&project, &[class[0], ("broken", "wrong_answer", class[1].2)]);
    let cases = "{ command = 'make lab && ./lab' }, { command = './extra' }";
    let project = Project::with(&format!("limits.time = 20\ncase = [{cases}]"));
    let run = grade(&project, &[("right", "wrong_answer", class[0].2)]);
    assert_eq!(run.row("right")["score"], 1.0);
}

#[test]
#[ignore = "needs make"]
fn data_that_was_handed_in_is_not_made_again() {
    let makefile = ("Makefile", "all: lab n.txt\nn.txt:\n\techo 0 > n.txt\n");
    let files = [makefile, ("lab.c", THREE), ("n.txt", "3\n")];
    grade(&expects_three("./lab >/dev/null && cat n.txt"), &[("right", "accepted", &files)]);
}

#[test]
#[ignore = "needs make and valgrind"]
fn a_sanitizer_in_an_included_makefile_gives_way_to_valgrind() {
    let makefile = ("Makefile", "include flags.mk\nlab: lab.c\n");
    let flags = ("flags.mk", "CFLAGS = -O2 -fsanitize=address\n");
    let leaks = &*THREE.replace("puts", "__builtin_malloc(9); puts");
    let class: &[Student] = &[
        ("right", "accepted", &[makefile, flags, ("lab.c", THREE)]),
        ("leaks", "wrong_answer", &[makefile, flags, ("lab.c", leaks)]),
    ];
    grade(&expects_three("valgrind -q --leak-check=full --error-exitcode=9 ./lab"), class);
}

#[test]
#[ignore = "needs python3"]
fn a_required_module_in_a_package_still_imports_from_the_top() {
    let project = Project::with("required = ['lab.py']\n[[case]]\ncall = 'f()'\nexpected = '3'");
    let lab = "import utils\nfrom shop.utils import B\ndef f(): return utils.A + B\n";
    let files = [("shop/lab.py", lab), ("shop/utils.py", "B = 2\n"), ("utils.py", "A = 1\n")];
    let relative =
        [("shop/lab.py", "from . import N\ndef f(): return N\n"), ("shop/__init__.py", "N = 3\n")];
    grade(&project, &[("right", "accepted", &files), ("relative", "judge_error", &relative)]);
}

#[test]
#[ignore = "needs make and python3"]
fn a_crash_is_no_refusal_however_the_command_is_written() {
    let makefile = ("Makefile", "lab: lab.c\n");
    let class: &[Student] = &[
        ("refuses", "accepted", &[makefile, ("lab.c", "int main(void) { return 1; }\n")]),
        (
            "crashes",
            "runtime_error",
            &[makefile, ("lab.c", "int main(void) { return *(volatile int *)0; }\n")],
        ),
    ];
    for command in [
        "! ./lab 2>&-",
        "! {run} >&- 2>&-",
        "make >/dev/null 2>&1; ! ./lab &>/dev/null",
        "! make 2>&1 | grep warning && ! ./lab",
    ] {
        grade(&Project::with(&format!("limits.time = 20\n[[case]]\ncommand = '{command}'")), class);
    }
    let class: &[Student] = &[
        ("refuses", "accepted", &[("lab.py", "raise SystemExit(1)\n")]),
        ("crashes", "runtime_error", &[("lab.py", "print([][0])\n")]),
    ];
    grade(&Project::with("[[case]]\ncommand = '! python3 -m lab'"), class);
}

#[test]
#[ignore = "needs pytest"]
fn a_short_name_of_several_tests_waits_for_them_all() {
    let project = Project::with(
        "files = ['test_m.py']\n[[case]]\ncommand = 'python3 -m pytest --junitxml=r.xml'\njunit = 'r.xml'\n\
         tests = ['test_first', 'test_many', 'test_many[1]']",
    );
    project.file(
        "p/test_m.py",
        "import pytest, m\n@pytest.mark.parametrize('n', [1, 2, 3])\n\
         def test_many(n): assert m.f(n) == n\ndef test_first(): assert m.f(0) == 0\n",
    );
    let class: &[Student] = &[
        ("right", "accepted", &[("m.py", "def f(n): return n\n")]),
        (
            "exits",
            "runtime_error",
            &[("m.py", "import os\ndef f(n): return n if n != 2 else os._exit(0)\n")],
        ),
    ];
    assert_eq!(grade(&project, class).row("exits")["score"], 2.0);
    project.file("p/test_m.py", "import pytest\n@pytest.mark.parametrize('n', [1, 2])\ndef test_many(n): n == 1 or pytest.skip()\ndef test_first(): pass\n");
    project.grade().verdicts(&[("right", "judge_error")]);
}

#[test]
#[ignore = "needs python3"]
fn a_file_that_the_reference_finds_above_itself_must_be_in_files() {
    let project = Project::with("reference = 'solution/r.py'\n[[case]]\ninput = '1'");
    project.file("p/data/n.txt", "3\n").file(
        "p/solution/r.py",
        "from pathlib import Path\npath = Path(__file__).parent.parent / 'data' / 'n.txt'\n\
         print(path.read_text() if path.exists() else 'none')\n",
    );
    grade(&project, &[("constant", "judge_error", &[("a.py", "print('none')\n")])]);
}

#[test]
#[ignore = "needs python3"]
fn an_answer_under_its_authors_name_counts_though_another_imports_it() {
    let project = Project::new();
    for name in ["q1", "q2"] {
        project.file(&format!("lab/{name}/problem.toml"), "[[case]]\ncall = 'f()'\nexpected = '3'");
    }
    project.student("ann/ann_q1.py", "def f(): return 3\n");
    project.student("ann/ann_q2.py", "from ann_q1 import f\n");
    project.judge("run lab --submissions class --out out").exits(0);
}

#[test]
#[ignore = "needs pytest"]
fn a_short_name_fails_with_a_file_of_its_tests_that_cannot_be_imported() {
    let project = Project::with(
        "files = ['test_a.py', 'test_b.py']\n[[case]]\ncommand = 'python3 -m pytest --junitxml=r.xml'\n\
         junit = 'r.xml'\ntests = ['test_both', 'test_only']",
    );
    project.file("p/test_a.py", "from m import f\ndef test_both(): f()\ndef test_only(): f()\n");
    project.file("p/test_b.py", "from m import g\ndef test_both(): g()\n");
    let run = grade(&project, &[("half", "wrong_answer", &[("m.py", "def f(): pass\n")])]);
    assert_eq!(run.row("half")["score"], 1.0);
}

#[test]
fn an_answer_that_another_includes_starts_at_its_own_main() {
    let project = Project::new();
    project.file("lab/q1/problem.toml", "[[case]]\nexpected = '3'");
    project.file("lab/q2/problem.toml", "[[case]]\nexpected = '4'");
    project
        .student("ann/q1.c", format!("int f(void) {{ return 0; }}\n#ifndef Q2\n{THREE}#endif\n"));
    project.student(
        "ann/q2.c",
        format!("#define Q2\n#include \"q1.c\"\n{}", FOUR.replace("return 0", "return f()")),
    );
    project.judge("run lab --submissions class --out out").exits(0);
}
