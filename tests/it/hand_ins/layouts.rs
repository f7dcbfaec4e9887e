//! Problems that look for the student's sources in a folder.

use super::mixed_cases::{HEADER, LIST, with_driver};
use super::versions::{Student, grade};
use crate::support::Project;

const WRONG: &str = "int f(void) { return 2; }\n";
const CART: &str = "def f(): return 1\n";

#[test]
fn a_folder_that_the_problem_names_is_no_wrapper() {
    let class: &[Student] = &[
        ("alone", "accepted", &[("src/list.c", LIST.1)]),
        ("wrapped", "accepted", &[("lab/src/list.c", LIST.1), ("README.md", "")]),
        ("flat", "accepted", &[LIST]),
        ("wrong", "wrong_answer", &[("src/list.c", WRONG)]),
    ];
    for sources in ["src/list.c", "src/*.c"] {
        let project = with_driver(&format!(
            "files = ['list.h']\n[[case]]\nfiles = ['t.c']\ncommand = 'cc -o t t.c {sources} && ./t'"
        ));
        project.file("p/list.h", HEADER.1);
        grade(&project, class);
    }
    let jumps = ("src/list.c", "int f(void) { goto x; x: return 1; }\n");
    let class: &[Student] =
        &[("right", "accepted", &[("src/list.c", LIST.1)]), ("banned", "wrong_answer", &[jumps])];
    grade(&Project::with("[[case]]\ncommand = '! grep -rw goto src/'"), class);
}

#[test]
#[ignore = "needs python3"]
fn a_package_keeps_its_folder_or_gets_it_back() {
    let class: &[Student] = &[
        ("alone", "accepted", &[("shop/cart.py", CART)]),
        (
            "namesake",
            "accepted",
            &[("shop/__init__.py", ""), ("shop/cart.py", CART), ("shop/shop.py", "")],
        ),
        ("contents", "accepted", &[("__init__.py", ""), ("cart.py", CART)]),
        ("wrong", "wrong_answer", &[("shop/cart.py", "def f(): return 2\n")]),
    ];
    for case in [
        "command = 'python3 -c \"from shop.cart import f; print(f())\"'",
        "call = \"from shop.cart import f\\nf()\"",
    ] {
        grade(&Project::with(&format!("[[case]]\n{case}\nexpected = '1'")), class);
    }
}

#[test]
fn a_script_finds_its_projects_root() {
    let project = Project::with("[[case]]\nfiles = { 'data/n.txt' = '2' }\nexpected = '2'");
    let script = "#!/bin/sh\ncd \"$(dirname \"$0\")/..\"\ncat data/n.txt\n";
    grade(&project, &[("below", "accepted", &[("bin/m.sh", script)])]);
}

#[test]
#[ignore = "needs python3"]
fn the_problems_code_finds_the_only_module_in_any_folder_and_under_its_authors_name() {
    let project =
        Project::with("reference = 'lab.py'\nfiles = ['t.py']\n[[case]]\ncommand = 'python3 t.py'");
    project.file("p/lab.py", CART).file("p/t.py", "from lab import f\nassert f() == 1\n");
    let (report, wrong) = (("docs/report.txt", "It works."), "def f(): return 2\n");
    let class: &[Student] = &[
        ("below", "accepted", &[("code/lab.py", CART), report]),
        ("lone", "accepted", &[("ann.py", CART)]),
        ("notepad", "accepted", &[("lab.py.txt", CART)]),
        ("twice", "accepted", &[("lab.py.py", CART), report]),
        ("wrong", "wrong_answer", &[("code/lab.py", wrong), report]),
        ("example", "wrong_answer", &[("work.py", wrong), ("example/lab.py", CART)]),
    ];
    grade(&project, class);
}

#[test]
#[ignore = "needs python3"]
fn a_script_in_a_subfolder_gets_the_problems_helper_and_not_its_own_copy() {
    let project = Project::with("files = ['helper.py']\n[[case]]\nexpected = '2'");
    project.file("p/helper.py", CART);
    let (report, changed) =
        (("docs/report.txt", "It works."), ("code/helper.py", "def f(): return 2\n"));
    let class: &[Student] = &[
        (
            "right",
            "accepted",
            &[("code/a.py", "import helper\nprint(helper.f() + 1)\n"), changed, report],
        ),
        (
            "wrong",
            "wrong_answer",
            &[("code/a.py", "import helper\nprint(helper.f())\n"), changed, report],
        ),
    ];
    grade(&project, class);
}

#[test]
fn a_picture_beside_the_project_hides_none_of_its_paths() {
    let project =
        Project::with("[[case]]\ncommand = 'cc -Iinclude src/*.c && ./a.out && test -s README.md'");
    let main = |code| format!("#include \"list.h\"\nint main(void) {{ return {code}; }}\n");
    let [header, readme, picture] =
        [("lab/include/list.h", HEADER.1), ("lab/README.md", "A lab."), ("shot.png", "PNG")];
    let class: &[Student] = &[
        ("right", "accepted", &[("lab/src/main.c", &main(0)), header, readme, picture]),
        ("wrong", "wrong_answer", &[("lab/src/main.c", &main(1)), header, readme, picture]),
    ];
    grade(&project, class);
}

#[test]
fn the_only_source_stands_in_for_no_second_file_and_no_layout() {
    let both = Project::with("case = [{ command = 'cc main.c' }, { command = 'cc bonus/main.c' }]");
    let flat: &[Student] =
        &[("flat", "wrong_answer", &[("main.c", "int main(void) { return 0; }\n")])];
    grade(&both, flat);
    for line in
        ["test -f src/main.c", "ls src/*.c", "cc bonus/*.c 2>/dev/null", "cc -c util.c 2>/dev/null"]
    {
        grade(
            &Project::with(&format!("case = [{{ expected = '' }}, {{ command = '{line}' }}]")),
            flat,
        );
    }
}

#[test]
#[ignore = "needs pytest"]
fn tests_in_a_folder_import_a_package_beside_a_main_and_a_module_from_src() {
    let with_tests = |line: &str, module: &str| {
        let project = Project::with(&format!("files = ['tests']\n[[case]]\ncommand = '{line}'"));
        project.file(
            "p/tests/test_a.py",
            format!("from {module} import f\ndef test_a(): assert f() == 1\n"),
        );
        project
    };
    let main = ("main.py", "from shop.cart import f\nprint(f())\n");
    grade(
        &with_tests("pytest tests", "shop.cart"),
        &[("main", "accepted", &[("shop/cart.py", CART), main])],
    );
    let class: &[Student] = &[
        ("flat", "accepted", &[("lab.py", CART)]),
        ("below", "accepted", &[("src/lab.py", CART)]),
    ];
    grade(&with_tests("PYTHONPATH=src pytest tests", "lab"), class);
}

#[test]
fn a_folder_in_which_a_command_works_stays_and_is_found_in_other_capitals() {
    let project = Project::with("[[case]]\ncommand = 'cd app && sh m.sh'\nexpected = '1'");
    let (script, notes) = ("#!/bin/sh\necho 1\n", ("notes.txt", "A lab."));
    let class: &[Student] = &[
        ("alone", "accepted", &[("app/m.sh", script), ("README.md", "A lab.")]),
        ("capitals", "accepted", &[("App/m.sh", script), ("other/a.sh", script), notes]),
    ];
    grade(&project, class);
}

#[test]
#[ignore = "needs make"]
fn a_flat_project_and_its_own_targets_are_not_failed_for_their_authors_folder() {
    let main = ("main.c", "#include <stdio.h>\nint main(void) { puts(\"3\"); }\n");
    let makefile = (
        "Makefile",
        "a: main.c\n\tcc -o a main.c\ntest: a\n\t./a | diff - expected.txt\nclean:\n\trm a *~\n",
    );
    let with = |command: &str| {
        Project::with(&format!("case = [{{ expected = '3' }}, {{ command = '{command}' }}]"))
    };
    grade(&with("cc src/*.c"), &[("flat", "accepted", &[main, makefile])]);
    grade(&with("make clean"), &[("backups", "accepted", &[main, makefile])]);
    let class: &[Student] = &[
        ("windows", "accepted", &[main, makefile, ("expected.txt", "3\r\n")]),
        ("wrong", "wrong_answer", &[main, makefile, ("expected.txt", "4\r\n")]),
    ];
    grade(&with("make test"), class);
}

#[test]
fn a_version_that_the_problem_names_stays_and_stands_in_for_no_other() {
    let says = |word: &str| format!("#include <stdio.h>\nint main(void) {{ puts(\"{word}\"); }}\n");
    let (old, new) = (&*says("old"), &*says("new"));
    for path in ["old/sum.c", "v1/sum.c", "sum_old.c"] {
        let project = Project::with(&format!(
            "[[case]]\ncommand = 'cc -o a sum.c && ./a'\nexpected = 'new'\n\
             [[case]]\ncommand = 'cc -o a {path} && ./a'\nexpected = 'old'"
        ));
        let class: &[Student] = &[
            ("both", "accepted", &[("sum.c", new), (path, old)]),
            ("wrong", "wrong_answer", &[("sum.c", new), (path, new)]),
        ];
        grade(&project, class);
    }
    let project = Project::with(
        "case = [{ command = 'cc -o a sum.c && ./a' }, { command = 'cc -o a v2/sum.c && ./a' }]",
    );
    grade(&project, &[("half", "wrong_answer", &[("v2/sum.c", new)])]);
}

#[test]
#[ignore = "needs make"]
fn a_part_that_does_not_compile_costs_only_its_own_cases() {
    let project = Project::with(
        "case = [{ command = 'make one && ./one' }, { command = 'make two && ./two' }]",
    );
    let makefile = ("Makefile", "all: one two\n");
    let (right, broken) = ("int main(void) { return 0; }\n", "int main(void) { return 0 }\n");
    let class: &[Student] = &[
        ("both", "accepted", &[makefile, ("one.c", right), ("two.c", right)]),
        ("half", "wrong_answer", &[makefile, ("one.c", right), ("two.c", broken)]),
    ];
    grade(&project, class);
}

#[test]
#[ignore = "needs python3"]
fn a_call_reaches_a_package_with_relative_imports() {
    let project =
        Project::with("reference = 'ref'\n[[case]]\ncall = \"from shop.cart import f\\nf()\"");
    let (marker, cart) = (("shop/__init__.py", ""), "from .tax import g\ndef f(): return g()\n");
    project.file("p/ref/shop/__init__.py", "").file("p/ref/shop/cart.py", cart);
    project.file("p/ref/shop/tax.py", "def g(): return 1\n");
    let class: &[Student] = &[
        ("right", "accepted", &[marker, ("shop/cart.py", CART)]),
        (
            "wrong",
            "wrong_answer",
            &[marker, ("shop/cart.py", cart), ("shop/tax.py", "def g(): return 2\n")],
        ),
    ];
    grade(&project, class);
}
