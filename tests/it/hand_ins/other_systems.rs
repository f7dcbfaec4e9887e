//! Programs and builds that are right on another system, compiler or console.

use super::versions::{Student, grade};
use crate::support::Project;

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
        (
            "shift",
            "compile_error",
            &[("a.cpp", &program("std::ostream &o = *(std::ostream *) 0; o << 1 == 1"))],
        ),
        ("mingw", "judge_error", &[("a.cpp", &program("open(\"a\", O_BINARY)"))]),
        ("wrong", "compile_error", &[("a.cpp", &program("if (f == \"a\") return 1"))]),
    ];
    grade(&Project::with("[[case]]\nexpected = '3'"), class);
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
