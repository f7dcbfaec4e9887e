//! Work that counts on its author's own main file, or on the folder in which its editor starts it.

use super::versions::{Student, grade};
use crate::support::Project;

#[test]
#[ignore = "needs c++"]
fn what_a_header_gets_from_its_own_main_file_is_no_zero() {
    let project = Project::with(
        "files.'main.cpp' = \"#include <cstdio>\\n#include \\\"R.h\\\"\\nint main() { std::printf(\\\"%d\\\", R().f()); }\"\n[[case]]\nexpected = '3'",
    );
    let main = |start: &str| format!("{start}\nint main() {{ return R().f(); }}\n");
    let (with_map, plain) = (main("#include <map>\n#include \"R.h\""), main("#include \"R.h\""));
    let holds_map =
        |value: i32| format!("struct R {{ std::map<int, int> m; int f() {{ return {value}; }} }};");
    let class: &[Student] = &[
        ("header", "judge_error", &[("R.h", &holds_map(3)), ("main.cpp", &with_map)]),
        ("wrong", "compile_error", &[("R.h", &holds_map(4)), ("main.cpp", &with_map)]),
        ("broken", "compile_error", &[("R.h", &holds_map(3)), ("main.cpp", &plain)]),
        (
            "member",
            "judge_error",
            &[
                ("R.h", "struct R { static int n; int f() { return n; } };"),
                ("main.cpp", &main("#include \"R.h\"\nint R::n = 3;")),
            ],
        ),
        (
            "source",
            "judge_error",
            &[
                ("R.h", "struct R { int f(); };"),
                ("R.cpp", "int R::f() { return 3; }"),
                ("main.cpp", &main("#include \"R.h\"\n#include \"R.cpp\"")),
            ],
        ),
    ];
    grade(&project, class);
}

#[test]
#[ignore = "needs python3"]
fn what_a_module_gets_from_its_own_main_file_is_no_zero() {
    let project = Project::with(
        "files.'main.py' = 'from lab import f; print(f())'\n[[case]]\nexpected = '3'",
    );
    let class: &[Student] = &[
        (
            "path",
            "judge_error",
            &[
                ("main.py", "import sys\nsys.path.append('lib')\nimport lab"),
                ("lab.py", "from helper import f"),
                ("lib/helper.py", "def f(): return 3"),
            ],
        ),
        (
            "circle",
            "judge_error",
            &[("main.py", "print()"), ("lab.py", "import main\ndef f(): return 3")],
        ),
    ];
    grade(&project, class);
}

#[test]
#[ignore = "needs python3"]
fn an_editors_folder_before_every_path_is_no_zero() {
    let project = Project::with(
        "[[case]]\ninput = 'n.txt'\nfiles.'n.txt' = '3'\nexpected_files.'out/r.txt' = '3'",
    );
    let copies = |folder: &str, make: &str, end: &str| {
        format!(
            "import os\ntext = open('{folder}' + input()).read()\n{make}\nopen('{folder}out/r.txt', 'w').write(text + '{end}')\n"
        )
    };
    let class: &[Student] = &[
        ("above", "judge_error", &[("a.py", &copies("../", "os.makedirs('../out')", ""))]),
        (
            "maven",
            "judge_error",
            &[(
                "a.py",
                &copies("src/main/resources/", "os.makedirs('src/main/resources/out')", ""),
            )],
        ),
        ("windows", "judge_error", &[("a.py", &copies("", "os.system(\"md out\")", ""))]),
        ("wrong", "runtime_error", &[("a.py", &copies("../", "os.makedirs('../out')", "4"))]),
    ];
    grade(&project, class);
}
