//! Programs that do by hand what the usual run does not show.

use super::versions::{Student, grade};
use crate::support::Project;

fn contains(expected: &str) -> Project {
    Project::with(&format!(
        "compare.mode = 'contains'\n[[case]]\ninput = \"2\\n3\"\nexpected = '{expected}'"
    ))
}

#[test]
fn enter_parts_any_prompt_from_the_answer() {
    let asks = |prompt: &str, answer: &str| {
        format!(
            "#include <stdio.h>\nint main(void) {{ int a, b; char *p = \"Zahl\"; scanf(\"%d\", &a); \
             printf({prompt}); scanf(\"%d\", &b); printf(\"%d\", {answer}); }}"
        )
    };
    let class: &[Student] = &[
        ("counted", "accepted", &[("a.c", &asks("\"%s %d\", p, 12", "a + b"))]),
        ("dashed", "accepted", &[("a.c", &asks("\"%s -\", p", "a + b"))]),
        ("wrong", "wrong_answer", &[("a.c", &asks("\"%s %d\", p, 12", "a * b + 9"))]),
    ];
    grade(&contains("5"), class);
    let class: &[Student] = &[
        ("right", "accepted", &[("a.c", &asks("\"Enter num 2\"", "25"))]),
        ("joined", "wrong_answer", &[("a.c", &asks("\"Enter num 2\"", "5"))]),
    ];
    grade(&contains("25"), class);
    grade(&contains("-5"), &[("dash", "wrong_answer", &[("a.c", &asks("\"Second-\"", "5"))])]);
    let lines = Project::with(
        "compare.mode = 'contains'\n[[case]]\ninput = \"2\\n3\"\nexpected = \"is even\\nis odd\"",
    );
    let program = r#"#include <stdio.h>
        int main(void) { int n; while (scanf("%d", &n) == 1) printf(n % 2 ? "is odd" : "is even"); }"#;
    grade(&lines, &[("one_line", "wrong_answer", &[("a.c", program)])]);
    let answered = Project::with(
        "reference = 'r.c'\ncompare.extract = '([0-9]+)$'\n[[case]]\ninput = \"2\\n3\"",
    );
    answered.file("p/r.c", asks("\"%s %d\", p, 12", "a + b"));
    grade(&answered, &[("plain", "accepted", &[("a.c", &asks("\"b: \"", "a + b"))])]);
    let anchored = Project::with(
        "compare.mode = 'regex'\n[[case]]\ninput = \"2\\n3\"\nexpected = 'is prime$'",
    );
    grade(&anchored, &[("stub", "wrong_answer", &[("a.c", &asks("\"See if it is prime\"", "0"))])]);
    let spanning =
        Project::with("compare.mode = 'regex'\n[[case]]\ninput = \"2\\n3\"\nexpected = 'b: 5'");
    let program = r#"#include <stdio.h>
        int main(void) { int a, b; printf("Enter num1"); scanf("%d", &a); printf("b: "); scanf("%d", &b); printf("%d", a + b); }"#;
    grade(&spanning, &[("right", "accepted", &[("a.c", program)])]);
}

#[test]
fn the_dash_of_a_label_is_no_minus_sign() {
    let prints = |body: &str| format!("#include <stdio.h>\nint main(void) {{ int n = 5; {body} }}");
    let signed = r#"if (-n < 0) printf("Sum:-%d", n); else printf("Sum:%d", n);"#;
    let class: &[Student] = &[
        ("label", "accepted", &[("a.c", &prints(r#"printf("Sum of %d is:-%d", 2, n);"#))]),
        (
            "apart",
            "accepted",
            &[("a.c", &prints(r#"printf("Number: "); printf("\tSum\t:-%d", n);"#))],
        ),
        ("framed", "accepted", &[("a.c", &prints(r#"printf("----%d----", n);"#))]),
        ("negative", "wrong_answer", &[("a.c", &prints(r#"printf("Sum is:-%d", -n);"#))]),
        ("signed", "wrong_answer", &[("a.c", &prints(signed))]),
    ];
    grade(&contains("5"), class);
}

#[test]
#[ignore = "needs python3"]
fn enter_also_shows_for_a_program_that_reads_a_pipe() {
    let asks = |start: i32| {
        format!("print(sum([int(input('Nombre ' + str(i))) for i in (9, 10)], {start}))")
    };
    let class: &[Student] = &[
        ("right", "accepted", &[("a.py", &asks(0))]),
        ("wrong", "wrong_answer", &[("a.py", &asks(10))]),
    ];
    grade(&contains("5"), class);
}

#[test]
fn a_tolerance_covers_any_unit_and_no_size_or_hexadecimal_number() {
    for (expected, printed, verdict) in [
        ("2.0µs 5.0Ω", "2µs 5.001Ω", "accepted"),
        ("5.0x + 3.0y", "5x + 3y", "accepted"),
        ("2.0µs", "2.0ms", "wrong_answer"),
        ("0x1F", "0.0x1F", "wrong_answer"),
        ("3x4", "3.0x4", "wrong_answer"),
    ] {
        let project = Project::with(&format!(
            "compare.absolute_tolerance = 0.01\n[[case]]\nexpected = '{expected}'"
        ));
        grade(&project, &[("ann", verdict, &[("a.sh", &format!("#!/bin/sh\necho '{printed}'"))])]);
    }
}

#[test]
#[ignore = "needs python3"]
fn a_block_that_stops_for_input_keeps_its_imports_and_constants() {
    let lab = |value: i32| {
        format!(
            "try:\n n = input()\n import math\n PAIR = (1, {value})\nexcept ValueError:\n pass\n\
             def f():\n return math.floor(sum(PAIR))\n"
        )
    };
    let class: &[Student] = &[
        ("right", "accepted", &[("lab.py", &lab(2))]),
        ("wrong", "wrong_answer", &[("lab.py", &lab(3))]),
        (
            "branch",
            "runtime_error",
            &[("lab.py", "def f():\n return math.floor(3)\nif input():\n import math\n")],
        ),
        (
            "star",
            "accepted",
            &[("lab.py", "def f():\n return pow(3, 1, 5)\nif input():\n from math import *\n")],
        ),
        (
            "older",
            "judge_error",
            &[("lab.py", "import math\ndef f():\n return math.factorial(4 / 2) + 1\n")],
        ),
    ];
    grade(&Project::with("[[case]]\ncall = 'f()'\nexpected = '3'"), class);
}

#[test]
#[ignore = "needs node"]
fn a_module_keeps_its_exports_without_its_trials_and_can_be_started() {
    let project = Project::with(
        "required = ['lab.js']\nfiles.'main.js' = 'console.log(require(\"./lab\").f())'\n\
         [[case]]\ncommand = 'node main.js'\nexpected = '3'",
    );
    let block = "function f() { return 3 }\nif (typeof module !== 'undefined') {\n  console.log(f());\n  module.exports = { f };\n}\n";
    let list = "function f() { return 3 }\nconst t = [\n /[(]/\n];\nconsole.log(f());\nmodule.exports = { f };\n";
    grade(
        &project,
        &[("block", "accepted", &[("lab.js", block)]), ("list", "accepted", &[("lab.js", list)])],
    );
    let project = Project::with(
        "required = ['lab.js']\nfiles.'main.js' = 'console.log(require(\"./lab\").f())'\n\
         case = [{ command = 'node main.js', expected = '3' }, { command = 'node lab.js', expected = '4' }]",
    );
    let lab = "const f = exports.f = require('../lib/f')\nif (require.main === module) console.log(f() + 1)\n";
    grade(
        &project,
        &[("below", "accepted", &[("src/lab.js", lab), ("lib/f.js", "module.exports = () => 3")])],
    );
}

#[test]
#[ignore = "needs javac"]
fn a_nested_class_may_be_the_program() {
    let main = |text: &str| {
        format!("public static void main(String[] a) {{ System.out.println(\"{text}\"); }}")
    };
    let file = |text: &str| {
        format!("public class Calc {{ {} static class App {{ {} }} }}", main("demo"), main(text))
    };
    let class: &[Student] = &[
        ("nested", "judge_error", &[("Calc.java", &file("3"))]),
        ("wrong", "wrong_answer", &[("Calc.java", &file("4"))]),
    ];
    grade(&Project::with("[[case]]\nexpected = '3'"), class);
}

#[test]
#[ignore = "needs make"]
fn a_broken_extra_costs_only_the_cases_that_make_it() {
    let three = "#include <stdio.h>\nint main(void) { puts(\"3\"); }";
    let files = [("Makefile", "all: extra lab\n"), ("lab.c", three), ("extra.c", "oops")];
    for (cases, top) in [
        ("{ command = 'make lab && ./lab' }, { command = 'make' }", ""),
        ("{ command = 'make lab && ./lab' }, { command = 'make extra' }, { command = 'make' }", ""),
        (
            "{ expected = '3' }, { command = 'make lab && ./lab', points = 0 }, { command = 'make extra && ./extra', group = 'x' }",
            "group = [{ name = 'x', extra_credit = true }]",
        ),
    ] {
        let project = Project::with(&format!("limits.time = 20\n{top}\ncase = [{cases}]"));
        super::hand_in(&project, "ann", &files);
        assert_eq!(project.grade().row("ann")["score"], 1.0, "{cases}");
    }
}

#[test]
#[ignore = "needs valgrind"]
fn valgrind_is_found_in_a_script_that_another_reads() {
    let project = Project::with(
        "limits.time = 20\nfiles.'vg.sh' = 'VG=\"valgrind -q --error-exitcode=1\"'\nfiles.'t.sh' = '. ./vg.sh; $VG \"$@\"'\n\
         [[case]]\ncommand = 'sh t.sh {run}'\ninput = '1 7'\nexpected = '7'",
    );
    let largest = |start: &str| {
        format!(
            "#include <stdio.h>\nint main(void) {{ int n, most{start}; while (scanf(\"%d\", &n) == 1) if (n > most) most = n; printf(\"%d\", most); }}"
        )
    };
    let class: &[Student] = &[
        ("right", "accepted", &[("a.c", &largest(" = 0"))]),
        ("unset", "wrong_answer", &[("a.c", &largest(""))]),
    ];
    grade(&project, class);
}

#[test]
#[ignore = "needs python3"]
fn timing_a_function_is_a_trial() {
    let lab = |value: i32, end: &str| format!("def f():\n return {value}\n{end}\n");
    let timer = "import timeit\nprint(timeit.timeit('f()', setup='from __main__ import f'))";
    let class: &[Student] = &[
        ("timer", "accepted", &[("lab.py", &lab(3, timer))]),
        ("profiler", "accepted", &[("lab.py", &lab(3, "import cProfile\ncProfile.run('f()')"))]),
        ("wrong", "wrong_answer", &[("lab.py", &lab(4, timer))]),
    ];
    grade(&Project::with("[[case]]\ncall = 'f()'\nexpected = '3'"), class);
    let driver = "required = ['lab.py']\nfiles.'main.py' = 'import lab; print(lab.f())'\n[[case]]\nexpected = '3'";
    grade(&Project::with(driver), &class[..2]);
}

#[test]
#[ignore = "needs javac and c++"]
fn a_folder_that_is_joined_while_the_program_runs_is_no_zero() {
    let java = |path: &str| {
        format!(
            "import java.io.*; import java.nio.file.*;\npublic class Main {{ public static void main(String[] a) throws Exception {{\n\
             String name = \"n.txt\";\nvar text = Files.readString({path});\nSystem.out.println(text); }} }}"
        )
    };
    let cpp = "#include <filesystem>\n#include <fstream>\n#include <iostream>\n\
        int main() { std::ifstream f(std::filesystem::current_path().parent_path() / \"n.txt\"); int n = 0; f >> n; std::cout << n; }";
    let class: &[Student] = &[
        (
            "pieces",
            "judge_error",
            &[("Main.java", &java(r#"Path.of("src" + File.separator + name)"#))],
        ),
        (
            "resolved",
            "judge_error",
            &[("Main.java", &java(r#"Path.of("").toAbsolutePath().resolve("src").resolve(name)"#))],
        ),
        (
            "windows",
            "accepted",
            &[(
                "Main.java",
                &java(r#"Path.of((System.getProperty("user.dir") + "\\").concat(name))"#),
            )],
        ),
        (
            "other",
            "runtime_error",
            &[("Main.java", &java(r#"Path.of("src" + File.separator + name + "s")"#))],
        ),
        ("above", "judge_error", &[("a.cpp", cpp)]),
    ];
    grade(&Project::with("[[case]]\nfiles.'n.txt' = '3'\nexpected = '3'"), class);
}

#[test]
#[ignore = "needs c++"]
fn the_streams_of_other_compilers_are_no_zero() {
    let program = |line: &str| {
        format!("#include <fcntl.h>\n#include <fstream>\nint main() {{ std::ifstream f; {line}; }}")
    };
    let class: &[Student] = &[
        ("mac", "judge_error", &[("a.cpp", &program("namespace fs = std::__fs::filesystem"))]),
        ("older", "judge_error", &[("a.cpp", &program("if (f == NULL) return 1"))]),
        (
            "mode",
            "judge_error",
            &[("a.cpp", &program("int mode = std::ios::in; f.open(\"a\", mode)"))],
        ),
        ("mingw", "judge_error", &[("a.cpp", &program("open(\"a\", O_BINARY)"))]),
        ("wrong", "compile_error", &[("a.cpp", &program("if (f == \"a\") return 1"))]),
    ];
    grade(&Project::with("[[case]]\nexpected = '3'"), class);
}

#[test]
fn a_captured_number_may_have_commas_under_a_tolerance() {
    for (expected, printed, verdict) in [
        ("1201.50", "1,201.5", "accepted"),
        ("1,201.50", "1201.50", "accepted"),
        ("1201.50", "1,202.50", "wrong_answer"),
        ("1201.50", "12,01.50", "wrong_answer"),
        ("1,200", "1200", "wrong_answer"),
    ] {
        let project = Project::with(&format!(
            "compare = {{ extract = 'is ([0-9,.]+)', absolute_tolerance = 0.01 }}\n[[case]]\nexpected = 'is {expected}'"
        ));
        grade(
            &project,
            &[("ann", verdict, &[("a.sh", &format!("#!/bin/sh\necho 'It is {printed}'"))])],
        );
    }
}

#[test]
#[ignore = "needs python3 and rustc"]
fn a_program_may_play_again_as_it_does_at_its_authors_keyboard() {
    let rust = r#"fn main() { loop { let mut s = String::new(); std::io::stdin().read_line(&mut s).unwrap();
        println!("1"); if s != "y\r\n" { break } } }"#;
    let python = "import os, sys\nagain = input() == 'y'\nprint(1, flush=True)\nif again:\n os.execv(sys.executable, ['python'] + sys.argv)";
    let class: &[Student] = &[
        ("windows", "accepted", &[("a.rs", rust)]),
        ("restart", "judge_error", &[("a.py", python)]),
    ];
    grade(&Project::with("[[case]]\ninput = \"y\\nn\\n\"\nexpected = \"1\\n1\""), class);
}

#[test]
#[ignore = "needs make"]
fn a_recipe_for_windows_cleans_here_too() {
    let program = ("lab.c", "int main(void) { return 0; }");
    let makefile = |recipe: &str| format!("lab: lab.c\nclean:\n\t{recipe}\n");
    let class: &[Student] = &[
        (
            "guarded",
            "accepted",
            &[
                program,
                (
                    "Makefile",
                    &makefile("if exist lab.exe del /Q lab.exe\n\t-if exist obj rmdir /s /q obj"),
                ),
            ],
        ),
        (
            "shell",
            "judge_error",
            &[program, ("Makefile", &makefile("powershell -Command \"Remove-Item lab.exe\""))],
        ),
        (
            "condition",
            "wrong_answer",
            &[program, ("Makefile", &makefile("if exist x.o del lab.exe"))],
        ),
        (
            "bracket",
            "accepted",
            &[program, ("Makefile", &makefile("@if exist lab.exe (del lab.exe)"))],
        ),
        ("other", "wrong_answer", &[program, ("Makefile", &makefile("if exist x.exe del x.exe"))]),
    ];
    grade(
        &Project::with(
            "limits.time = 20\n[[case]]\ncommand = 'make && make clean && test ! -e lab'",
        ),
        class,
    );
}

#[test]
#[ignore = "needs rustc"]
fn a_references_overflow_is_no_answer() {
    let project = Project::with("reference = 'r.rs'\n[[case]]\nargs = ['a', 'b']");
    let rust = |kind: &str| {
        format!("fn main() {{ println!(\"{{}}\", std::env::args().count() as {kind} * 100); }}")
    };
    for (kind, verdict) in [("u8", "judge_error"), ("u16", "accepted")] {
        project.file("p/r.rs", rust(kind));
        grade(&project, &[("ann", verdict, &[("a.sh", "#!/bin/sh\necho 300")])]);
    }
}

#[test]
#[ignore = "needs python3"]
fn what_an_import_from_the_top_would_break_is_no_zero() {
    let project = Project::with(
        "required = ['lab.py']\nfiles.'t.py' = 'import lab; assert lab.f() == 3'\n[[case]]\ncommand = 'python3 t.py'",
    );
    let in_block = "try:\n n = input()\n def f():\n  return 3\nexcept ValueError:\n pass\n";
    let catches =
        "from .e import E\nfrom .u import g\ndef f():\n try:\n  g()\n except E:\n  return 3\n";
    let package = [
        ("shop/__init__.py", ""),
        ("shop/lab.py", catches),
        ("shop/e.py", "class E(Exception): pass"),
        ("shop/u.py", "from shop.e import E\ndef g():\n raise E\n"),
    ];
    grade(
        &project,
        &[("block", "judge_error", &[("lab.py", in_block)]), ("twice", "judge_error", &package)],
    );
}

#[test]
#[ignore = "needs javac"]
fn a_call_that_its_packages_forbid_earns_nothing() {
    let project = Project::with(
        "files.'Main.java' = 'public class Main { public static void main(String[] a) { System.out.println(Lab.f()); } }'\n[[case]]\nexpected = '3'",
    );
    let lab = (
        "a/Lab.java",
        "package a;\nimport b.Sum;\npublic class Lab { public static int f() { return Sum.of(1); } }",
    );
    let sum = |class: &str, method: &str| {
        format!("package b;\n{class} class Sum {{ {method} static int of(int n) {{ return 3; }} }}")
    };
    let class: &[Student] = &[
        ("right", "accepted", &[lab, ("b/Sum.java", &sum("public", "public"))]),
        ("method", "compile_error", &[lab, ("b/Sum.java", &sum("public", ""))]),
        ("class", "compile_error", &[lab, ("b/Sum.java", &sum("", "public"))]),
    ];
    grade(&project, class);
}

#[test]
#[ignore = "needs c++"]
fn what_visual_studio_accepts_is_no_zero() {
    let program = |top: &str, line: &str| {
        format!(
            "#include <algorithm>\n#include <iostream>\nusing namespace std;\nstruct P {{}};\n{top}\nint main() {{ string s;\n{line};\ncout << 3; }}"
        )
    };
    let shows = "ostream &operator<<(ostream &o, P &) { return o; }";
    let class: &[Student] = &[
        ("limit", "judge_error", &[("a.cpp", &program("", "double d = DBL_MAX"))]),
        (
            "what",
            "judge_error",
            &[(
                "a.cpp",
                &program("struct E : exception { const char *what() const { return \"\"; } };", ""),
            )],
        ),
        (
            "upper",
            "judge_error",
            &[("a.cpp", &program("", "transform(s.begin(), s.end(), s.begin(), toupper)"))],
        ),
        ("operand", "judge_error", &[("a.cpp", &program(shows, "cout << P()"))]),
        (
            "friend",
            "judge_error",
            &[(
                "a.cpp",
                &program(
                    "template <class T> class A {\ntemplate <class T>\nfriend void g(A<T>); };",
                    "",
                ),
            )],
        ),
        ("unshown", "compile_error", &[("a.cpp", &program("", "cout << P()"))]),
    ];
    let project = Project::with("[[case]]\nexpected = '3'");
    project.file(
        "class/japanese/a.c",
        b"#include <stdio.h>\nchar *s = \"\x83\\\";\nint main(void) { puts(\"3\"); }",
    );
    assert_eq!(grade(&project, class).row("japanese")["verdict"], "judge_error");
}

#[test]
#[ignore = "needs javac and python3"]
fn an_older_toolchain_or_a_desktop_is_no_zero() {
    let java = |line: &str| {
        format!(
            "public class Main {{ public static void main(String[] a) throws Exception {{\n{line};\n}} }}"
        )
    };
    let class: &[Student] = &[
        (
            "bind",
            "judge_error",
            &[("Main.java", &java("javax.xml.bind.DatatypeConverter.printInt(1)"))],
        ),
        (
            "cmd",
            "judge_error",
            &[(
                "Main.java",
                &java("new ProcessBuilder(\"cmd\", \"/c\", \"chcp\", \"65001\").start()"),
            )],
        ),
        ("slip", "compile_error", &[("Main.java", &java("javax.xlm.Converter.printInt(1)"))]),
        ("clock", "judge_error", &[("a.py", "import time\ntime.clock()")]),
        ("temp", "judge_error", &[("a.py", "import os\nos.environ['TEMP']")]),
        ("key", "runtime_error", &[("a.py", "{}['TEMP']")]),
    ];
    grade(&Project::with("[[case]]\nexpected = '3'"), class);
}

#[test]
#[ignore = "needs python3"]
fn remarks_may_follow_the_wait_for_enter() {
    let c = "#include <stdio.h>\nint main(void) { getchar(); puts(\"3\"); getchar();\nwhile (getchar() != '\\n'); // wait\n/* done */\nreturn 0; }";
    let class: &[Student] = &[
        ("comment", "accepted", &[("a.py", "input()\nprint(3)\ninput()\n# The end.\n")]),
        ("pasted", "accepted", &[("a.py", "input()\nprint(3)\ninput()\n\"\"\"\n3\n\"\"\"\n")]),
        (
            "menu",
            "accepted",
            &[("a.py", "input()\nprint(\"\"\"3\n\"\"\")\ninput()\n\"\"\"\n3\n\"\"\"\n")],
        ),
        ("finally", "accepted", &[("a.py", "try:\n input()\n print(3)\nfinally:\n input()\n")]),
        ("loop", "accepted", &[("a.c", c)]),
    ];
    grade(&Project::with("limits.time = 0.3\n[[case]]\ninput = \"1\\n\"\nexpected = '3'"), class);
}

#[test]
#[ignore = "needs javac and python3"]
fn what_only_a_project_or_a_contest_says_is_no_zero() {
    let prints = |top: &str, value: &str| {
        format!(
            "#include <stdio.h>\n#include <stdlib.h>\n{top}\nint main(void) {{ printf(\"%d\", {value}); }}"
        )
    };
    let settings = "<PreprocessorDefinitions>WIN32;N=3;%(PreprocessorDefinitions)</PreprocessorDefinitions><ClCompile Include=\"a.c\" />";
    let class: &[Student] = &[
        ("studio", "accepted", &[("a.c", &prints("", "N")), ("a.vcxproj", settings)]),
        (
            "contest",
            "judge_error",
            &[("a.c", &prints("#ifndef ONLINE_JUDGE\n#include \"debug.h\"\n#endif", "3"))],
        ),
        (
            "both",
            "judge_error",
            &[("a.c", &prints("", "(printf(\"\\033[2J\\033[H\"), INT_MAX % 4)"))],
        ),
        (
            "installed",
            "judge_error",
            &[
                ("pyproject.toml", "[project.scripts]\ns = \"s.cli:main\""),
                ("s/__init__.py", ""),
                ("s/cli.py", "def main():\n print(3)"),
            ],
        ),
        (
            "exercises",
            "accepted",
            &[
                (
                    "Main.java",
                    "public class Main { public static void main(String[] a) { System.out.println(Node.n); } }",
                ),
                ("Node.java", "class Node { static int n = 3; }"),
                ("Lab1.java", "public class Lab1 {}\nclass Node {}"),
            ],
        ),
    ];
    grade(&Project::with("[[case]]\nexpected = '3'"), class);
}

#[test]
fn a_name_that_looks_like_an_option_escapes_no_ban() {
    let class: &[Student] = &[
        ("right", "accepted", &[("-lab.c", "int main(void) { return 0; }")]),
        ("banned", "wrong_answer", &[("-lab.c", "int main(void) { goto a; a: return 0; }")]),
    ];
    grade(&Project::with("[[case]]\ncommand = '! grep -w goto *.c'"), class);
}

#[test]
fn a_screen_may_be_cleared_and_held_in_any_spelling() {
    let c =
        |body: &str| format!("#include <stdio.h>\n#include <conio.h>\nint main(void) {{ {body} }}");
    let class: &[Student] = &[
        ("computed", "accepted", &[("a.c", &c(r#"printf("%c[2J3", 27);"#))]),
        ("held", "accepted", &[("a.c", &c(r#"printf("3"); return _getch();"#))]),
        ("wrong", "wrong_answer", &[("a.c", &c(r#"printf("4%c[2J3", 27);"#))]),
    ];
    grade(&Project::with("[[case]]\nexpected = '3'"), class);
}

#[test]
#[ignore = "needs valgrind"]
fn a_large_local_array_is_no_error_to_valgrind() {
    let project = Project::with(
        "wrapper = 'valgrind -q --error-exitcode=1'\nlimits.time = 20\n[[case]]\nexpected = '3'",
    );
    let c = |body: &str| {
        format!(
            "#include <stdio.h>\nint main(void) {{ int big[1000000]; {body} printf(\"%d\", big[0] ? 3 : 3 + big[0]); }}"
        )
    };
    grade(
        &project,
        &[
            ("large", "accepted", &[("a.c", &c("big[0] = 1;"))]),
            ("unset", "runtime_error", &[("a.c", &c(""))]),
        ],
    );
}

#[test]
#[ignore = "needs javac"]
fn a_helper_may_keep_state_and_exit_where_tests_call_main() {
    let project = Project::with(
        "files.'T.java' = 'public class T { public static void main(String[] a) { Lab.main(a); Lab.main(a); } }'\n\
         [[case]]\ncommand = 'java T'\nexpected = \"3\\n3\"",
    );
    let lab = "public class Lab { public static void main(String[] a) { System.out.println(Sum.add(3)); Sum.quit(); } }";
    let helper = |start: i32| {
        format!(
            "class Sum {{ static int n = {start}; static int add(int k) {{ return n += k; }} static void quit() {{ System.exit(0); }} }}"
        )
    };
    let class: &[Student] = &[
        ("right", "accepted", &[("Lab.java", lab), ("Sum.java", &helper(0))]),
        ("wrong", "wrong_answer", &[("Lab.java", lab), ("Sum.java", &helper(1))]),
    ];
    grade(&project, class);
}
