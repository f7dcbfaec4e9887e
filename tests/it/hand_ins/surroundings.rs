//! What lies around a program on its author's machine: folders, data, and what its build made.

use std::fs::create_dir_all;

use serde_json::json;

use super::versions::{SUM, Student, grade};
use super::{MAIN, RIGHT, WRONG, hand_in, note_kinds};
use crate::support::{ADD, Project};

#[test]
fn one_passed_case_does_not_make_a_template_the_program() {
    let project = Project::with(
        "case = [{ command = '! grep -w goto {entry}' }, { input = '1 2', expected = '3' }]",
    );
    let template = ("main.c", "#include <stdio.h>\nint main() { printf(\"Hello, World!\\n\"); }\n");
    hand_in(&project, "right", &[template, ("lab.c", &format!("{MAIN}{RIGHT}"))]);
    hand_in(&project, "wrong", &[template, ("lab.c", &format!("{MAIN}{WRONG}"))]);
    let run = project.grade();
    assert_eq!(run.each("right", "verdict"), json!(["accepted", "accepted"]));
    assert_eq!(run.each("wrong", "verdict"), json!(["accepted", "wrong_answer"]));
    assert_eq!(note_kinds(&run, "wrong"), ["template_left_out"]);
}

#[test]
fn an_empty_folder_is_there_if_it_was_handed_in() {
    let project = Project::adder("");
    let logs = &*ADD.replacen('\n', "\necho started > output/log || exit 1\n", 1);
    let makes = &*ADD.replacen('\n', "\nmkdir output || exit 1\n", 1);
    for folder in ["has/output", "wrapped/lab/output", "makes/output"] {
        create_dir_all(project.path(&format!("class/{folder}"))).unwrap();
    }
    let class: &[Student] = &[
        ("has", "accepted", &[("main.sh", logs)]),
        ("wrapped", "accepted", &[("lab/main.sh", logs)]),
        ("junk", "accepted", &[("main.sh", logs), ("output/.DS_Store", "")]),
        ("makes", "accepted", &[("main.sh", makes)]),
        ("lacks", "runtime_error", &[("main.sh", logs)]),
    ];
    grade(&project, class);
}

#[test]
#[ignore = "needs make"]
fn a_program_finds_what_its_makefile_made() {
    let project = Project::adder("");
    let starts =
        "#include <unistd.h>\nint main(void) { execl(\"./worker\", \"w\", NULL); return 1; }";
    let both = "all:\n\tcc start.c -o lab\n\tcc work.c -o worker\n";
    let (right, wrong) = (&*format!("{MAIN}{RIGHT}"), &*format!("{MAIN}{WRONG}"));
    create_dir_all(project.path("class/folder/obj")).unwrap();
    let objects = "all:\n\tcc -c work.c -o obj/work.o\n\tcc obj/work.o -o lab\n";
    let windows = "CC = gcc-99\nall:\n\tif not exist bin mkdir bin\n\trm lab.exe\n\
        \t$(CC) -Wl,--stack,9000000 src\\work.c -o bin/lab\n";
    let tests = "all:\n\tcc work.c -o lab\n\tcc start.c -o test_lab\n";
    let class: &[Student] = &[
        (
            "stale",
            "accepted",
            &[("Makefile", both), ("start.c", starts), ("work.c", right), ("worker", "old")],
        ),
        (
            "defines",
            "accepted",
            &[
                ("Makefile", both),
                (
                    "start.c",
                    &format!("#define W \"./worker\"\n{}", starts.replace("\"./worker\"", "W")),
                ),
                ("work.c", right),
            ],
        ),
        (
            "bench",
            "judge_error",
            &[
                ("Makefile", &both.replace("worker", "sum")),
                ("start.c", &starts.replace("worker", "sum")),
                ("work.c", right),
            ],
        ),
        (
            "versions",
            "compile_error",
            &[
                ("Makefile", "clean:\n\ttrue\nold:\n\tcc old.c\nlab:\n\tcc work.c\n"),
                ("old.c", right),
                ("work.c", wrong),
            ],
        ),
        ("starts", "accepted", &[("Makefile", both), ("start.c", starts), ("work.c", right)]),
        ("wrong", "wrong_answer", &[("Makefile", both), ("start.c", starts), ("work.c", wrong)]),
        ("folder", "accepted", &[("Makefile", objects), ("work.c", right)]),
        ("cloned", "accepted", &[("Makefile", objects), ("work.c", right)]),
        (
            "misspelt",
            "compile_error",
            &[("Makefile", &objects.replace("cc obj/", "cc ojb/")), ("work.c", right)],
        ),
        (
            "cleans",
            "accepted",
            &[("Makefile", "clean:\n\trm lab\nlab:\n\tcc work.c -o lab\n"), ("work.c", right)],
        ),
        ("windows", "accepted", &[("Makefile", windows), ("src/work.c", right)]),
        (
            "tests",
            "accepted",
            &[("Makefile", tests), ("start.c", "int main() {}"), ("work.c", right)],
        ),
    ];
    grade(&project, class);
    // The second time, the builds come from the cache.
    project.case("more", "5 6", "11");
    grade(&project, class);
}

#[test]
#[ignore = "needs node and java"]
fn a_program_starts_its_own_parts() {
    let project = Project::with("limits.time = '20s'\ncase = [{ expected = '3' }]");
    let main = "public class Main { public static void main(String[] x) throws Exception { \
        new ProcessBuilder(\"java\", \"-Xmx32m\", \"Worker\").inheritIO().start().waitFor(); } }";
    let worker = "class Worker { public static void main(String[] x) { System.out.println(3); } }";
    let forks = "require('child_process').fork('./child.js');\n";
    let reads = "#include <stdio.h>\nint main(void) { if (fopen(__FILE__, \"r\")) puts(\"3\"); }";
    let class: &[Student] = &[
        ("java", "accepted", &[("Main.java", main), ("Worker.java", worker)]),
        ("node", "accepted", &[("main.js", forks), ("child.js", "console.log(3);\n")]),
        ("source", "accepted", &[("main.c", reads)]),
    ];
    grade(&project, class);
}

#[test]
fn a_students_sample_or_saved_state_decides_no_case() {
    let project = Project::with(
        "case = [{ files = { 'in.txt' = 'a' }, expected = 'a' }, { expected = 'none' }]",
    );
    let reads = "#!/bin/sh\ncat in.txt || echo none\n";
    let class: &[Student] = &[
        ("sample", "accepted", &[("main.sh", reads), ("in.txt", "b")]),
        ("wrong", "wrong_answer", &[("main.sh", "#!/bin/sh\ncat in.txt; true\n"), ("in.txt", "b")]),
    ];
    grade(&project, class);

    let project = Project::with("case = [{ command = '{run} o.txt; grep -x saved o.txt' }]");
    let class: &[Student] = &[
        ("saves", "accepted", &[("main.sh", "#!/bin/sh\necho saved > $1\n")]),
        ("stub", "wrong_answer", &[("main.sh", "#!/bin/sh\n"), ("o.txt", "saved\n")]),
    ];
    grade(&project, class);

    let project = Project::with("case = [{ expected = 'milk' }]");
    let keeps = "#!/bin/sh\necho milk >> todo.txt\ncat todo.txt\n";
    let class: &[Student] = &[
        ("state", "accepted", &[("main.sh", keeps), ("todo.txt", "eggs\n")]),
        (
            "wrong",
            "wrong_answer",
            &[("main.sh", &keeps.replace("milk", "tea")), ("todo.txt", "milk\n")],
        ),
    ];
    assert_eq!(note_kinds(&grade(&project, class), "state"), ["unused_left_out"]);
}

#[test]
fn a_students_own_data_stays_though_a_hidden_case_replaces_it() {
    let project = Project::with(
        "case = [{ expected = 'a' }, { files = { 'words.txt' = 'b' }, expected = 'b', hidden = true }]",
    );
    grade(
        &project,
        &[("own", "accepted", &[("main.sh", "#!/bin/sh\ncat words.txt\n"), ("words.txt", "a")])],
    );
}

#[test]
fn a_wrong_program_does_not_pass_some_cases_with_its_data_and_others_without() {
    let project = Project::with(
        "case = [{ input = 'a', expected = 'yes' }, { input = 'b', expected = 'no' }]",
    );
    let agrees = "#!/bin/sh\n[ -s list.txt ] && echo yes || echo no\necho a >> list.txt\n";
    let run =
        grade(&project, &[("agrees", "wrong_answer", &[("main.sh", agrees), ("list.txt", "a")])]);
    assert_eq!(run.each("agrees", "score"), json!([1, 0]));

    let project = Project::with("case = [{ input = '-5', exit_code = 1 }]");
    let accepts = "#!/bin/sh\n[ -e list.txt ] || exit 1\necho a >> list.txt\n";
    grade(&project, &[("accepts", "wrong_answer", &[("main.sh", accepts), ("list.txt", "a")])]);
}

#[test]
#[ignore = "needs make"]
fn a_shells_prompt_does_not_put_it_in_the_working_folder() {
    let project = Project::with("case = [{ files = { a = '' }, expected = 'a' }]");
    let shell = "#include <stdio.h>\n#include <unistd.h>\n\
        int main(void) { fputs(\"wish> \", stderr); if (execlp(\"ls\", \"ls\", NULL)) perror(\"wish\"); }";
    grade(&project, &[("shell", "accepted", &[("Makefile", "wish: wish.c\n"), ("wish.c", shell)])]);
}

#[test]
fn a_mere_mention_puts_nothing_in_the_working_folder() {
    let project = Project::with("case = [{ files = { a = '' }, expected = 'a' }]");
    let lists = "#include <stdlib.h>\nconst char *own = \"main.c\", *path = \"/bin/\";\n\
        int main(void) { return system(\"ls\"); }";
    create_dir_all(project.path("class/lists/bin")).unwrap();
    grade(&project, &[("lists", "accepted", &[("main.c", lists)])]);
}

#[test]
#[ignore = "needs python3"]
fn text_and_paths_from_windows_work() {
    let project = Project::with("case = [{ expected = '4' }]");
    let counts = "#include <stdio.h>\n#include <string.h>\nint main(void) { char s[9]; \
        fgets(s, 9, fopen(\"words.txt\", \"r\")); printf(\"%zu\", strlen(s)); }";
    project.student("latin/words.txt", b"caf\xe9").student("strict/words.txt", b"caf\xe9");
    let reads = |path: &str| format!("import os\nn = 1\nprint(len(open({path}).read()))\n");
    let data = ("Data/w1.txt", "four");
    let class: &[Student] = &[
        ("crlf", "accepted", &[("main.c", counts), ("words.txt", "abc\r\n")]),
        (
            "binary",
            "wrong_answer",
            &[("main.c", &counts.replace("\"r\"", "\"rb\"")), ("words.txt", "abc\r\n")],
        ),
        ("minds", "accepted", &[("main.c", counts), ("words.txt", "ab\r\n")]),
        ("latin", "accepted", &[("main.py", &reads("'words.txt'"))]),
        ("strict", "runtime_error", &[("main.py", &reads("'words.txt', encoding='utf-8'"))]),
        ("joined", "accepted", &[("main.py", &reads(r"os.getcwd() + '\\data\\w1.txt'")), data]),
        ("apart", "accepted", &[("main.py", &reads(r"'Data' + '\\' + 'w1.txt'")), data]),
        ("filled", "accepted", &[("main.py", &reads("f'data/w{n}.txt'")), data]),
        ("misspelt", "runtime_error", &[("main.py", &reads("f'date/w{n}.txt'")), data]),
    ];
    grade(&project, class);

    let project = Project::with(
        "case = [{ files = { 'data/in' = '' }, expected_files = { 'data/out.txt' = 'x' } }]",
    );
    let writes = |path: &str| format!("print('x', end='', file=open({path}, 'w'))\n");
    let class: &[Student] = &[
        ("backslash", "accepted", &[("main.py", &writes(r"'Data\\out.txt'"))]),
        ("other", "wrong_answer", &[("main.py", &writes("'data/result.txt'"))]),
    ];
    grade(&project, class);
}

#[test]
#[ignore = "needs python3, node and java"]
fn what_the_machine_lacks_is_no_zero_but_a_misspelt_module_is() {
    let imports = |name: &str| format!("import {name}\n{SUM}");
    let declared = r#"{ "dependencies": { "line-asker": "1" } }"#;
    let pair = "import javafx.util.Pair; class Main { public static void main(String[] x) { new Pair<>(1, 2); } }";
    let console =
        "class Main { public static void main(String[] x) { System.console().readLine(); } }";
    let class: &[Student] = &[
        (
            "declared",
            "judge_error",
            &[("main.py", &imports("no_such")), ("requirements.txt", "no-such==1")],
        ),
        ("misspelt", "runtime_error", &[("main.py", &imports("maths"))]),
        (
            "node",
            "judge_error",
            &[("main.js", "require('line-asker');\n"), ("package.json", declared)],
        ),
        ("fx", "judge_error", &[("Main.java", pair)]),
        ("console", "judge_error", &[("Main.java", console)]),
    ];
    grade(&Project::adder(""), class).says(&["no_such, which is not installed"]);
}

#[test]
fn work_is_ungraded_where_only_a_hidden_case_shows_that_its_data_is_in_the_way() {
    let project = Project::with(
        "case = [{ input = 'a', expected = 'a' }, { input = 'list', expected = 'list', hidden = true }]",
    );
    let keeps =
        "#!/bin/sh\nread w\necho $w >> todo.txt\n[ $w = list ] && cat todo.txt || echo $w\n";
    let wrong = &keeps.replace("cat todo.txt", "echo none");
    let class: &[Student] = &[
        ("clean", "accepted", &[("main.sh", keeps)]),
        ("state", "judge_error", &[("main.sh", keeps), ("todo.txt", "eggs\n")]),
        ("wrong", "wrong_answer", &[("main.sh", wrong), ("todo.txt", "eggs\n")]),
    ];
    let run = grade(&project, class).says(&["what its trials had left: todo.txt"]);
    assert_eq!(run.row("state")["score"], json!(null));
    assert_eq!(run.row("wrong")["score"], 1);
}

#[test]
fn work_is_ungraded_where_the_visible_cases_took_away_data_that_a_hidden_one_needs() {
    let project = Project::with(
        "case = [{ input = 'b', expected = 'no' }, { input = 'a', expected = 'yes', hidden = true }]",
    );
    let agrees = "#!/bin/sh\n[ -s list.txt ] && echo yes || echo no\necho a >> list.txt\n";
    grade(&project, &[("agrees", "judge_error", &[("main.sh", agrees), ("list.txt", "a")])]);
}

#[test]
fn a_sample_of_what_most_cases_supply_is_not_there_in_the_others() {
    let project = Project::with(
        "case = [{ files = { 'in.txt' = 'a' }, expected = 'a' }, { files = { 'in.txt' = 'b' }, expected = 'b' },
            { expected = 'none', hidden = true }]",
    );
    let reads = "#!/bin/sh\ncat in.txt || echo none\n";
    let class: &[Student] = &[
        ("sample", "accepted", &[("main.sh", reads), ("in.txt", "c")]),
        ("wrong", "runtime_error", &[("main.sh", "#!/bin/sh\ncat in.txt\n"), ("in.txt", "c")]),
    ];
    assert_eq!(note_kinds(&grade(&project, class), "sample"), ["unused_left_out"]);
}

#[test]
fn an_old_output_passes_no_command_or_driver_that_looks_at_it() {
    let project = Project::with("case = [{ command = '{run} && test -s report.txt' }]");
    let class: &[Student] = &[
        ("saves", "accepted", &[("main.sh", "#!/bin/sh\necho x > report.txt\n")]),
        ("stub", "wrong_answer", &[("main.sh", "#!/bin/sh\n"), ("report.txt", "x")]),
    ];
    grade(&project, class);

    let project = Project::with("files = ['main.c']\nreference = 'store.c'\n[[case]]");
    let store = |body| format!("#include <stdio.h>\nvoid store(const char *path) {{ {body} }}");
    project.file("p/store.c", store("fclose(fopen(path, \"w\"));")).file(
        "p/main.c",
        "#include <stdio.h>\n#define NAME \"o.txt\"\nvoid store(const char *);\n\
         int main(void) { store(NAME); puts(fopen(NAME, \"r\") ? \"yes\" : \"no\"); }",
    );
    grade(&project, &[("stub", "wrong_answer", &[("store.c", &store("")), ("o.txt", "")])]);
}

#[test]
fn nobody_is_scored_where_the_references_answer_depends_on_its_line_ends() {
    let project = Project::with("reference = 'ref'\n[[case]]");
    let counts = "#include <stdio.h>\n#include <string.h>\nint main(void) { char s[9]; \
        fgets(s, 9, fopen(\"words.txt\", \"r\")); printf(\"%zu\", strlen(s)); }";
    project.file("p/ref/main.c", counts).file("p/ref/words.txt", "abc\r\n").shell("a.sh", "echo 4");
    project.grade().verdicts(&[("a.sh", "judge_error")]).says(&["CRLF line ends in words.txt"]);
    project.file("p/ref/words.txt", "abc\n").grade().verdicts(&[("a.sh", "accepted")]);
}

#[test]
#[ignore = "needs python3"]
fn backslashes_between_joined_parts_and_an_outputs_capitals_work() {
    let project = Project::with(
        "case = [{ files = { 'data/in.txt' = 'x' }, expected_files = { 'out.txt' = 'x' } }]",
    );
    let copies = |from: &str, to: &str| {
        format!(
            "d, n = 'data', 'in.txt'\ntext = open({from}).read()\nopen('{to}', 'w').write(text)\n"
        )
    };
    let class: &[Student] = &[
        ("filled", "accepted", &[("main.py", &copies(r"f'{d}\\in.txt'", "out.txt"))]),
        ("added", "accepted", &[("main.py", &copies(r"'data\\' + n", "out.txt"))]),
        ("between", "accepted", &[("main.py", &copies(r"d + '\\' + n", "out.txt"))]),
        ("capitals", "accepted", &[("main.py", &copies("'data/in.txt'", "Out.TXT"))]),
        ("misspelt", "wrong_answer", &[("main.py", &copies("'data/in.txt'", "Output.txt"))]),
    ];
    grade(&project, class);
}

#[test]
#[ignore = "needs python3"]
fn saved_state_is_left_out_though_its_path_is_computed() {
    let project = Project::with("case = [{ expected = 'a' }]");
    let keeps = |path: &str| {
        format!("import os\nN = 'todo'\nopen({path}, 'a').write('a')\nprint(open({path}).read())\n")
    };
    let class: &[Student] = &[
        (
            "joined",
            "accepted",
            &[("main.py", &keeps("os.path.join('data', 'todo.txt')")), ("data/todo.txt", "b")],
        ),
        (
            "beside",
            "accepted",
            &[
                (
                    "main.py",
                    &keeps("P").replace(
                        "N = 'todo'",
                        "P = os.path.join('data', 'todo.txt')\nopen('own.txt')",
                    ),
                ),
                ("data/todo.txt", "b"),
                ("own.txt", ""),
            ],
        ),
        ("added", "accepted", &[("main.py", &keeps("N + '.txt'")), ("todo.txt", "b")]),
    ];
    grade(&project, class);
}

#[test]
#[ignore = "needs make"]
fn a_makefiles_trial_run_and_chores_cost_nothing() {
    let checks =
        &*format!("{}{RIGHT}", MAIN.replace("add(a, b)); }", "add(a, b)); else return 1; }"));
    let runs = "all:\n\tcc main.c -o sum\n\t./sum\n\trm sum\n";
    let library = "all:\n\tcc -c add.c\n\tar rc libadd.a add.o\n\tcc -o sum -L. -ladd main.c\n";
    let class: &[Student] = &[
        ("runs", "accepted", &[("Makefile", runs), ("main.c", checks)]),
        ("wrong", "wrong_answer", &[("Makefile", runs), ("main.c", &checks.replace("a + b", "0"))]),
        (
            "joined",
            "accepted",
            &[("Makefile", "all:\n\tclear && cc main.c -o sum && ./sum\n"), ("main.c", checks)],
        ),
        (
            "listed",
            "accepted",
            &[("Makefile", "all:\n\tcc main.c -o sum; ./sum; rm sum\n"), ("main.c", checks)],
        ),
        ("broken", "compile_error", &[("Makefile", runs), ("main.c", MAIN)]),
        ("library", "accepted", &[("Makefile", library), ("main.c", MAIN), ("add.c", RIGHT)]),
    ];
    grade(&Project::adder(""), class);
}

#[test]
fn a_readme_or_a_sample_spoils_no_case_that_lists_the_folder() {
    let (lists, joins) = ("#!/bin/sh\n# See README.\nls\n", "#!/bin/sh\ncat \"$@\"\n");
    let project = Project::with("case = [{ files = { a = '' }, expected = 'a' }]");
    let class: &[Student] = &[
        ("right", "accepted", &[("main.sh", lists), ("README", "")]),
        ("wrong", "wrong_answer", &[("main.sh", "#!/bin/sh\nls -a\n"), ("README", "")]),
    ];
    grade(&project, class);
    let project = Project::with(
        "case = [{ files = { 'a.txt' = 'a' }, command = '{run} *.txt', expected = 'a' }]",
    );
    grade(&project, &[("right", "accepted", &[("main.sh", joins), ("sample.txt", "b")])]);
}

#[test]
#[ignore = "needs python3"]
fn a_path_that_is_joined_from_parts_finds_the_cases_file() {
    let project = Project::with("[[case]]\nfiles = { 'n.txt' = '7' }\nexpected = '7'");
    let prints =
        |path| format!("import os\nfrom pathlib import Path\nprint(open({path}).read())\n");
    project
        .student("joined.py", prints("os.path.join('src', 'n.txt')"))
        .student("divided.py", prints("Path('src') / 'n.txt'"))
        .student("other.py", prints("os.path.join('src', 'm.txt')"));
    project.grade().verdicts(&[
        ("joined.py", "accepted"),
        ("divided.py", "accepted"),
        ("other.py", "runtime_error"),
    ]);
}

#[test]
fn what_a_trial_left_passes_no_command() {
    let (stub, copies) = ("#!/bin/sh\n", "#!/bin/sh\necho 3 > $1.enc\n");
    let project = Project::with(
        "reference = 'a.sh'\n[[case]]\ncommand = '{run} n && cat n.enc'\nexpected = '3'",
    );
    project.file("p/a.sh", copies);
    let class: &[Student] = &[
        ("right", "accepted", &[("a.sh", copies), ("n.enc", "3")]),
        ("stub", "wrong_answer", &[("a.sh", stub), ("n.enc", "3")]),
    ];
    grade(&project, class);

    let list = |add: &str| format!("#!/bin/sh\nif [ $1 = add ]; then {add}; else cat db.txt; fi\n");
    let right = list("echo $2 > db.txt");
    let project = Project::with(
        "reference = 'a.sh'\n[[case]]\ncommand = '{run} add milk && {run} list'\nexpected = 'milk'",
    );
    project.file("p/a.sh", &right);
    let class: &[Student] = &[
        ("right", "accepted", &[("a.sh", &right), ("db.txt", "milk")]),
        ("stub", "judge_error", &[("a.sh", &list(":")), ("db.txt", "milk")]),
    ];
    grade(&project, class);
}

#[test]
#[ignore = "needs python3"]
fn a_call_finds_no_file_that_the_reference_goes_without() {
    let lab = |save: &str| {
        format!("import os\ndef save(): {save}\ndef has(path): return os.path.exists(path)\n")
    };
    let right = lab("open('n.txt', 'w')");
    let project = Project::with(
        "reference = 'lab.py'\ncase = [{ call = \"has('n.txt')\" }, { call = \"save(); has('n.txt')\" }]",
    );
    project.file("p/lab.py", &right);
    let class: &[Student] = &[
        ("right", "accepted", &[("lab.py", &right), ("n.txt", "1")]),
        ("stub", "wrong_answer", &[("lab.py", &lab("pass")), ("n.txt", "1")]),
    ];
    assert_eq!(grade(&project, class).row("stub")["cases"][1]["verdict"], "wrong_answer");
}

#[test]
#[ignore = "needs make"]
fn what_a_mac_has_built_is_built_again() {
    let project = Project::with(
        "limits.time = '20s'\nrequired = ['lab.c']\n[[case]]\ncommand = 'make -s lab && ./lab'",
    );
    for name in ["lab", "lab.o"] {
        project.student(&format!("mac/{name}"), b"\xcf\xfa\xed\xfe\0\0\0\0");
    }
    let source = ("lab.c", "int main(void) { return 0; }\n");
    grade(
        &project,
        &[("mac", "accepted", &[source]), ("stale", "accepted", &[source, ("lab.o", "old")])],
    );
}

#[test]
#[ignore = "needs make and a sanitizer"]
fn a_students_own_sanitizer_looks_for_leaks_only_if_the_problem_asks() {
    let makefile = ("Makefile", "lab: lab.c\n\tcc -fsanitize=address -o lab lab.c\n");
    let source = |size: u8| {
        format!(
            "#include <stdio.h>\n#include <stdlib.h>\nint main(void) {{ int *n = malloc({size}); scanf(\"%d %d\", n, n + 1); printf(\"%d\", n[0] + n[1]); n = 0; }}\n"
        )
    };
    for (settings, verdict) in [
        ("", "accepted"),
        ("required = ['Makefile', 'lab.c']", "judge_error"),
        ("language.c.flags = ['-fsanitize=address']", "runtime_error"),
        ("env.ASAN_OPTIONS = 'detect_leaks=1'", "runtime_error"),
    ] {
        let class: &[Student] = &[
            ("leaks", verdict, &[makefile, ("lab.c", &source(8))]),
            ("overflows", "runtime_error", &[makefile, ("lab.c", &source(4))]),
        ];
        grade(&Project::adder(&format!("limits.time = '20s'\n{settings}")), class);
    }
}

#[test]
#[ignore = "needs python3"]
fn without_a_reference_an_old_file_earns_nothing_either() {
    let stub = ("lab.py", "def save(n): pass\ndef load(): return int(open('n.db').read())\n");
    for (case, verdict) in [
        ("command = '{run}; wc -l < n.db'\nexpected = '1'", "wrong_answer"),
        ("call = \"save(2); int(open('n.db').read())\"\nexpected = '2'", "runtime_error"),
        ("call = 'save(2); load()'\nexpected = '2'", "judge_error"),
    ] {
        grade(
            &Project::with(&format!("[[case]]\n{case}")),
            &[("stub", verdict, &[stub, ("n.db", "2\n")])],
        );
    }
}
