//! Work that is right with its author's compiler or build tool, and mistakes that look like it.

use super::versions::{Student, grade};
use super::{MAIN, RIGHT, WRONG, note_kinds};
use crate::support::Project;

fn program(start: &str, body: &str) -> String {
    format!("#include <stdio.h>\n{start} {{ int a, b;\n{body} }}\n")
}

const ADDS: &str = r#"scanf("%d %d", &a, &b); printf("%d\n", a + b);"#;

#[test]
fn void_main_ends_with_zero_unless_the_problem_is_strict() {
    let plain = &*program("void main()", ADDS);
    let class: &[Student] = &[
        ("plain", "accepted", &[("lab.c", plain)]),
        (
            "returns",
            "accepted",
            &[("lab.c", &program("void main(void)", &format!("{ADDS} return;")))],
        ),
        ("wrong", "wrong_answer", &[("lab.c", &plain.replace('+', "*"))]),
        (
            "exits",
            "runtime_error",
            &[("lab.c", &program("void main()", &format!("{ADDS} exit(3);")))],
        ),
    ];
    assert_eq!(note_kinds(&grade(&Project::adder(""), class), "plain"), ["read_as"]);
    let strict = Project::adder("language.c.flags = ['-Wall', '-Werror']");
    grade(&strict, &[("plain", "compile_error", &[("lab.c", plain)])]);
}

#[test]
fn visual_studios_functions_work_and_their_misuse_does_not() {
    let start = "#include <conio.h>\n#include <Windows.h>\n#include <string.h>\nint main(void)";
    let right = program(
        start,
        r#"char s[9], t[9]; scanf_s("%d %s", &a, s, (unsigned) _countof(s)); strcpy_s(t, 9, s);
        sscanf_s(t, "%d", &b); printf_s("%d\n", a + b); Sleep(5); _getch();"#,
    );
    let line = r#"char s[9]; gets_s(s, 9); sscanf_s(s, "%d %d", &a, &b); printf("%d\n", a + b);"#;
    let own = program(
        "int getch(void) { return getchar() - '0'; }\nint main(void)",
        r#"a = getch(); scanf_s("%d", &b); printf("%d\n", a + b);"#,
    );
    let class: &[Student] = &[
        ("right", "accepted", &[("lab.c", &right)]),
        ("line", "accepted", &[("lab.c", &program("int main(void)", line))]),
        ("own", "accepted", &[("lab.c", &own)]),
        ("wrong", "wrong_answer", &[("lab.c", &right.replace('+', "*"))]),
        ("sizeless", "compile_error", &[("lab.c", &right.replace(", (unsigned) _countof(s)", ""))]),
    ];
    grade(&Project::adder(""), class).says(&["what only Windows has"]);
    grade(&Project::adder("forgive = false"), &[("right", "compile_error", &[("lab.c", &right)])]);
}

#[test]
fn a_variable_in_a_header_is_shared_but_a_function_is_not() {
    let main = &*format!("#include \"add.h\"\n{MAIN}");
    let add = "#include \"add.h\"\nint add(int a, int b) { return total = a + b; }\n";
    let with = |header| [("main.c", main), ("add.c", add), ("add.h", header)];
    let class: &[Student] = &[
        ("shared", "accepted", &with("int total;\n")),
        ("valued", "compile_error", &with("int total = 1;\n")),
        ("function", "compile_error", &with("int total;\nint one(void) { return 1; }\n")),
    ];
    grade(&Project::adder(""), class);
}

#[test]
fn exiting_does_not_pass_a_driver_that_asserts() {
    let driver =
        "#include <assert.h>\nint add(int, int);\nint main(void) { assert(add(1, 2) == 3); }\n";
    let exits = "#include <stdlib.h>\nint add(int a, int b) { exit(EXIT_SUCCESS); }\n";
    let guards =
        "#include <stdlib.h>\nint add(int a, int b) { if (a < 0) exit(0); return a + b; }\n";
    for case in ["command = '{run}'", "expected = ''"] {
        let project = Project::with(&format!("files = ['main.c']\n[[case]]\n{case}"));
        project.file("p/main.c", driver).student("exits.c", exits).student("guards.c", guards);
        let run = project.grade().verdicts(&[("guards.c", "accepted")]);
        assert_eq!(run.row("exits.c")["score"], 0, "{case}");
    }
}

#[test]
#[ignore = "needs make"]
fn a_makefile_gets_its_folders_objects_and_libraries() {
    let (main, add) = (("main.c", MAIN), ("add.c", RIGHT));
    let folder = "MKDIR = mkdir\nbin/sum: bin\n\tcc main.c add.c -o $@\nbin:\n\t$(MKDIR) bin\n";
    let (linked, stale) =
        (("Makefile", "sum: main.c\n\tcc main.c add.o -o sum\n"), ("add.o", "Mach-O"));
    let library = "sum: libadd.so\n\tcc main.c -L. -ladd -o sum\nlibadd.so:\n\tcc -shared -fPIC add.c -o $@\n";
    let class: &[Student] = &[
        ("folder", "accepted", &[main, add, ("Makefile", folder), ("bin/.keep", "")]),
        ("object", "accepted", &[main, add, linked, stale]),
        ("changed", "wrong_answer", &[main, ("add.c", WRONG), linked, stale]),
        ("library", "accepted", &[main, add, ("Makefile", library)]),
        (
            "outside",
            "judge_error",
            &[main, add, ("Makefile", "all:\n\tcc main.c add.c -o ../sum\n")],
        ),
    ];
    grade(&Project::adder(""), class);
}

#[test]
fn rust_is_built_as_cargo_built_it() {
    let manifest = |more: &str| {
        format!("[package]\nname = 'sum'\nversion = '0.1.0'\nedition = '2024'\n{more}")
    };
    let main = "fn main() { let text = std::io::read_to_string(std::io::stdin()).unwrap();
        if let Some((a, b)) = text.trim().split_once(' ') && let (Ok(a), Ok(b)) = (a.parse::<i32>(), b.parse::<i32>()) {
        println!(\"{}\", a + b); } }";
    let (workspace, uses_rand) =
        ("[workspace]\nmembers = ['sum']\n", "use rand::Rng;\nfn main() {}\n");
    let class: &[Student] = &[
        ("lone", "accepted", &[("main.rs", main)]),
        ("flat", "accepted", &[("Cargo.toml", &manifest("")), ("main.rs", main)]),
        (
            "needs",
            "judge_error",
            &[("Cargo.toml", &manifest("[dependencies]\nrand = '0.8'")), ("main.rs", uses_rand)],
        ),
        (
            "newer",
            "judge_error",
            &[("Cargo.toml", &manifest("rust-version = '1.999'")), ("src/main.rs", main)],
        ),
        (
            "member",
            "accepted",
            &[
                ("Cargo.toml", workspace),
                ("sum/Cargo.toml", &manifest("")),
                ("sum/src/main.rs", main),
            ],
        ),
        (
            "typo",
            "compile_error",
            &[("Cargo.toml", &manifest("")), ("main.rs", &main.replace("trim", "trin"))],
        ),
    ];
    grade(&Project::adder(""), class);
}

#[test]
#[ignore = "needs a JDK"]
fn java_is_built_without_a_twin_of_a_helper_and_starts_at_a_real_main() {
    let sum = "public class Sum { public static void main(String[] x) { var in = new java.util.Scanner(System.in);
        System.out.println(Calc.add(in.nextInt(), in.nextInt())); } }\n";
    let calc = "class Calc { static int add(int a, int b) { return a + b; } }\n";
    let (whole, overloads) = (
        &*format!("{sum}{calc}"),
        &*format!("class Main {{ static void main(int n) {{}} }}\n{calc}"),
    );
    let class: &[Student] = &[
        (
            "twin",
            "accepted",
            &[("Sum.java", whole), ("Notes.java", &format!("class Notes {{}}\n{calc}"))],
        ),
        ("own", "wrong_answer", &[("Sum.java", &whole.replace('+', "*")), ("Calc.java", calc)]),
        ("overload", "accepted", &[("Sum.java", sum), ("Main.java", overloads)]),
    ];
    grade(&Project::adder("limits.time = '20s'"), class);
}

#[test]
fn more_of_windows_works_and_a_string_that_does_not_fit_fails() {
    let start = "#include <corecrt_math.h>\n#include <string.h>\nint main(void)";
    let body = r#"char s[9], t[9] = ""; FILE *f; errno_t e = fopen_s(&f, "none", "r"); __int64 c;
        scanf_s("%d %I64d", &a, &c); itoa(a + c + !e, s, 10); strrev(strupr(strrev(s)));
        strcat_s(t, 9, s); strncpy_s(s, 9, t, _TRUNCATE); puts(s);"#;
    let overflows = program(start, &format!("char s[2]; strcpy_s(s, 2, \"hello\"); {ADDS}"));
    let own =
        program("int getline(char s[], int n) { return 0; }\nint index;\nint main(void)", ADDS);
    let class: &[Student] = &[
        ("right", "accepted", &[("lab.c", &program(start, body))]),
        ("overflows", "runtime_error", &[("lab.c", &overflows)]),
        (
            "capital",
            "accepted",
            &[("LAB.C", &program("#include <_types.h>\nint new;\nint main(void)", ADDS))],
        ),
        ("names", "accepted", &[("lab.c", &format!("#include <string.h>\n{own}"))]),
    ];
    grade(&Project::adder(""), class);
}

#[test]
#[ignore = "needs c++"]
fn the_authors_standard_counts_unless_the_problem_has_flags() {
    let newer =
        &*program("int main(void)", &format!("bool ok = true; if (ok) {{ {ADDS} }} return ZERO;"));
    let cmake = ("CMakeLists.txt", "set(CMAKE_C_STANDARD 23)\nadd_compile_definitions(ZERO=0)\n");
    let older = "#include <iostream>\nint main() { char *s = new char[9]; int b; \
        std::cin >> s >> b; std::cout << atoi(s) + b; }";
    let class: &[Student] = &[
        ("newer", "accepted", &[("main.c", newer), cmake]),
        ("forgot", "compile_error", &[("main.c", newer)]),
        (
            "global",
            "accepted",
            &[(
                "main.cpp",
                "#include <iostream>\nusing namespace std;\nint size;\nint main() { int b; cin >> size >> b; cout << size + b; }",
            )],
        ),
        ("older", "accepted", &[("main.cpp", older)]),
        (
            "data",
            "accepted",
            &[(
                "main.cpp",
                &format!(
                    "#include <iostream>\nusing namespace std;\nstruct data {{}};\ndata d;\nint random() {{ return 4; }}\n{older}"
                ),
            )],
        ),
        (
            "template",
            "accepted",
            &[(
                "main.cpp",
                &format!(
                    "template <class T> struct A {{ A<T>(); }};\n{}",
                    older.replace("*s = new char[9]", "s[9]")
                ),
            )],
        ),
    ];
    grade(&Project::adder(""), class);
    let strict = Project::adder("language.c.flags = ['-std=gnu11']");
    grade(&strict, &[("newer", "compile_error", &[("main.c", newer), cmake])]);
}

#[test]
fn a_draft_earns_nothing_for_a_file_with_a_slip() {
    let right = &*format!("{MAIN}{RIGHT}");
    let class: &[Student] = &[
        ("slip", "judge_error", &[("main.c", &right.replace("main", "mian")), ("lab.c", right)]),
        ("disabled", "accepted", &[("main.c", "// int main() {}\n"), ("lab.c", right)]),
    ];
    grade(&Project::adder(""), class);
    let project = Project::adder("required = ['add.c']\nfiles = ['main.c']");
    project.file("p/main.c", MAIN);
    grade(&project, &[("blank", "judge_error", &[("add.c", ""), ("scratch.c", RIGHT)])]);
}

#[test]
#[ignore = "needs java"]
fn ignoring_packages_does_not_hide_a_forgotten_import() {
    let project =
        Project::with("limits.time = '20s'\nfiles = ['Main.java']\ncase = [{ expected = '3' }]");
    let driver =
        "class Main { public static void main(String[] x) { System.out.println(Add.three()); } }";
    project.file("p/Main.java", driver);
    let helper = ("util/Help.java", "package util; public class Help { public static int n = 3; }");
    let add = |import| {
        format!(
            "package lab; {import} public class Add {{ static int three() {{ return Help.n; }} }}"
        )
    };
    let class: &[Student] = &[
        ("imports", "accepted", &[helper, ("lab/Add.java", &add("import util.Help;"))]),
        ("forgets", "compile_error", &[helper, ("lab/Add.java", &add(""))]),
    ];
    grade(&project, class);
}

#[test]
#[ignore = "needs c++"]
fn names_and_keywords_of_other_standards_work() {
    let project = Project::with("case = [{ input = 'ab', expected = '2' }]");
    let program = |globals: &str, value: &str| {
        format!(
            "#include <math.h>\n#include <stdio.h>\n#include <string.h>\n{globals}\n\
             int main(void) {{ char s[9]; printf(\"%d\", (int) ({value})); }}"
        )
    };
    project
        .student("bessel.cpp", program("static const double y0 = 0,\n y1 = 2;", "y0 + y1"))
        .student("array.c", program("int i, j1[2] = { 1, 2 };", "j1[1]"))
        .student("calls.c", program("double zero = 0;", "j0(zero) + 1"))
        .student("line.cpp", program("", "strlen(gets(s))"))
        .student("truth.c", program("bool yes = true;", "yes + 1"))
        .student("wrong.c", program("bool yes = false;", "yes + 1"));
    let right = ["bessel.cpp", "array.c", "calls.c", "line.cpp", "truth.c"];
    let run = project.grade().verdicts(&right.map(|name| (name, "accepted")));
    run.verdicts(&[("wrong.c", "wrong_answer")]);
}

#[test]
#[ignore = "needs make and AddressSanitizer"]
fn a_makefile_does_not_switch_off_the_problems_checks() {
    let project =
        Project::adder("language.c.flags = ['-Wall', '-Werror', '-fsanitize=address', '-DZERO=0']");
    let (plain, implicit) =
        (("Makefile", "lab: lab.c\n\tgcc -o lab lab.c\n"), ("Makefile", "lab: lab.o\n"));
    let stricter =
        ("Makefile", "CC := gcc\nCFLAGS = -Wconversion\nLDFLAGS = -static\nall: lab test_a\n");
    let with = |body: &str| {
        format!("#include <stdlib.h>\n{MAIN}int add(int a, int b) {{ {body} return a + b; }}")
    };
    let class: &[Student] = &[
        ("right", "accepted", &[plain, ("lab.c", &with("a += ZERO;"))]),
        (
            "stricter",
            "accepted",
            &[
                stricter,
                ("lab.c", &with("char c = a; a = c;")),
                ("test_a.c", "int main(void) { int unused; }"),
            ],
        ),
        (
            "silenced",
            "compile_error",
            &[("Makefile", "lab:\n\t/usr/bin/gcc -w -o lab lab.c\n"), ("lab.c", &with("int c;"))],
        ),
        ("unused", "compile_error", &[plain, ("lab.c", &with("int c;"))]),
        (
            "overflows",
            "runtime_error",
            &[implicit, ("lab.c", &with("char *c = malloc(a); c[a] = 1; free(c);"))],
        ),
    ];
    grade(&project, class);
}

#[test]
fn a_program_may_take_a_name_that_only_the_gnu_library_has() {
    let own = format!(
        "#include <stdlib.h>\n#include <string.h>\n#include <math.h>\nint select(int n) {{ return *strdup(\"a\") * M_PI; }}\nint unix;\n{MAIN}{RIGHT}"
    );
    let windows = format!("{MAIN}int add(int a, int b) {{ return max(a, b); }}");
    let class: &[Student] = &[
        ("own", "accepted", &[("lab.c", &own)]),
        ("windows", "judge_error", &[("lab.c", &windows)]),
    ];
    grade(&Project::adder(""), class);
}

#[test]
fn a_file_that_visual_studio_excludes_is_not_the_program() {
    let project =
        r#"<ClCompile Include="lab.c" /><ClCompile Include="main.c"><ExcludedFromBuild>true"#;
    let (right, wrong) = (format!("{MAIN}{RIGHT}"), format!("{MAIN}{}", RIGHT.replace('+', "-")));
    let files = [("lab.c", &*right), ("main.c", &wrong), ("lab.vcxproj", project)];
    grade(&Project::adder(""), &[("ann", "accepted", &files)]);
}

#[test]
#[ignore = "needs rustc"]
fn rust_may_be_in_the_edition_of_a_plain_rustc() {
    let program =
        "fn show(n: &std::fmt::Display) { println!(\"{}\", n); }\nfn main() { show(&3); }";
    grade(
        &Project::with("case = [{ expected = '3' }]"),
        &[("ann", "accepted", &[("main.rs", program)])],
    );
}

#[test]
#[ignore = "needs make"]
fn a_main_without_a_return_ends_with_zero_under_c89() {
    let makefile = ("Makefile", "lab: lab.c\n\tcc -ansi -o lab lab.c\n");
    let with = |end: &str| program("int main(void)", &format!("{ADDS} {end}"));
    let class: &[Student] = &[
        ("plain", "accepted", &[makefile, ("lab.c", &with(""))]),
        ("branch", "accepted", &[makefile, ("lab.c", &with("if (a < 0) return 1;"))]),
        ("fails", "runtime_error", &[makefile, ("lab.c", &with("return 1;"))]),
    ];
    grade(&Project::adder(""), class);
}

#[test]
fn a_character_of_the_windows_console_is_left_to_staff() {
    let project = Project::with("[[case]]\nexpected = '20°C'");
    let with = |call: &str| program("int main(void)", &format!("printf({call});"));
    let class: &[Student] = &[
        ("code", "judge_error", &[("lab.c", &with(r#""%d%cC", 20, 248"#))]),
        ("octal", "judge_error", &[("lab.c", &with(r#""%d\370C", 20"#))]),
        ("unicode", "accepted", &[("lab.c", &with(r#""%d\302\260C", 20"#))]),
        ("wrong", "wrong_answer", &[("lab.c", &with(r#""%d\302\260C", 248"#))]),
    ];
    grade(&project, class).says(&["by its code on a Windows console"]);
}
