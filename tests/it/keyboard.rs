//! Programs that were only ever run at a keyboard.

use crate::hand_ins::versions::{Student, grade};
use crate::support::Project;

fn two_lines(settings: &str) -> Project {
    Project::with(&format!(
        "limits.time = '10s'\n{settings}\n[[case]]\ninput = \"1\\n2\\n\"\nexpected = '3'"
    ))
}

fn java(read: &str, body: &str) -> String {
    format!(
        "import java.util.*;\npublic class Main {{\n static int read() {{ {read} }}\n public static void main(String[] a) {{ {body} }}\n}}\n"
    )
}

#[test]
#[ignore = "needs Java and Node"]
fn a_reader_for_each_line_gets_one_line_at_a_time() {
    let each = |sign| {
        java(
            "return new Scanner(System.in).nextInt();",
            &format!("System.out.println(read() {sign} read());"),
        )
    };
    let asks = "const lines = require('readline/promises').createInterface({ input: process.stdin });\n\
        (async () => { console.log(+await lines.question('') + +await lines.question('')); lines.close(); })();\n";
    let (right, wrong) = (&*each('+'), &*each('-'));
    let class: &[Student] = &[
        ("scanners", "accepted", &[("Main.java", right)]),
        ("wrong", "runtime_error", &[("Main.java", wrong)]),
        ("asks", "accepted", &[("main.js", asks)]),
    ];
    let run = grade(&two_lines(""), class);
    assert!(
        run.row("scanners")["notes"][0]["text"].as_str().unwrap().contains("one line at a time")
    );
    grade(&two_lines("forgive = false"), &[("strict", "runtime_error", &[("Main.java", right)])]);
    let piped =
        Project::with("limits.time = '10s'\n[[case]]\ncommand = 'seq 2 | {run}'\nexpected = '3'");
    grade(&piped, &[("piped", "judge_error", &[("Main.java", right)])]);
}

#[test]
fn taking_a_read_for_a_line_is_a_mistake_only_where_the_task_is_about_read() {
    let start = "#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>\nchar s[80];\n";
    let lines = format!(
        "{start}int get(void) {{ read(0, s, 79); return atoi(s); }}\nint main(void) {{ int a = get(); printf(\"%d\", a + get()); }}\n"
    );
    grade(&two_lines(""), &[("lines", "judge_error", &[("main.c", &lines)])]);
    let project = two_lines("reference = 'sum.c'");
    project.file(
        "p/sum.c",
        format!(
            "{start}int main(void) {{ read(0, s, 79); printf(\"%d\", atoi(s) + atoi(s + 2)); }}\n"
        ),
    );
    grade(&project, &[("lines", "wrong_answer", &[("main.c", &lines)])]);
}

#[test]
#[ignore = "needs python3 and Java"]
fn enter_is_pressed_for_a_pause_and_not_for_a_line_too_many() {
    let sum = "print(int(input()) + int(input()))\n";
    let pauses = java(
        "return 0;",
        "Scanner s = new Scanner(System.in); System.out.println(s.nextInt() + s.nextInt()); s.nextLine(); s.nextLine();",
    );
    let class: &[Student] = &[
        ("python", "accepted", &[("main.py", &format!("{sum}input()\n"))]),
        ("java", "accepted", &[("Main.java", &pauses)]),
        (
            "early",
            "runtime_error",
            &[("main.py", "n = int(input()) + int(input())\ninput()\nprint(n)\n")],
        ),
        ("reads", "runtime_error", &[("main.py", &format!("{sum}third = input()\n"))]),
        ("wrong", "runtime_error", &[("main.py", &format!("{}input()\n", sum.replace('+', "-")))]),
    ];
    grade(&two_lines(""), class);
}

#[test]
fn clearing_the_keyboard_drops_the_rest_of_the_line() {
    let source = |step: &str, end: &str| {
        format!(
            "#include <stdio.h>\n#include <stdlib.h>\nint main(void) {{ int a; char b[9]; scanf(\"%d\", &a); {step}\n\
        fgets(b, 9, stdin); printf(\"%d\", a + atoi(b)); {end} }}\n"
        )
    };
    let class: &[Student] = &[
        ("flushes", "accepted", &[("main.c", &source("fflush(stdin); fflush(stdin);", ""))]),
        ("forgets", "wrong_answer", &[("main.c", &source("", ""))]),
        ("waits", "accepted", &[("main.c", &source("getchar();", "while (getchar() != '\\n');"))]),
        (
            "script",
            "accepted",
            &[("add.sh", "#!/bin/sh\nread a\nread b\necho $((a + b))\nread key\n")],
        ),
    ];
    grade(
        &Project::with("limits.time = '0.5s'\n[[case]]\ninput = \"1\\n2\\n\"\nexpected = '3'"),
        class,
    );
}

#[test]
#[ignore = "needs python3, Java and Rust"]
fn the_steps_for_the_authors_window_cost_nothing() {
    let sum = "print(int(input()) + int(input()))\n";
    let in_java = |end: &str| {
        let sum =
            "Scanner s = new Scanner(System.in); System.out.println(s.nextInt() + s.nextInt());";
        java("return 0;", &format!("{sum} {end}"))
    };
    let pauses = in_java(
        "try { Runtime.getRuntime().exec(\"cmd /c pause\"); } catch (java.io.IOException e) { throw new Error(e); }",
    );
    let rust = "use std::io::*;\nfn main() { let n: i32 = stdin().lines().take(2).map(|own| own.unwrap().parse::<i32>().unwrap()).sum();\n\
        println!(\"{n}\"); stdin().read_exact(&mut [0]).unwrap(); }\n";
    let class: &[Student] = &[
        (
            "sleeps",
            "accepted",
            &[("main.py", &format!("import time\n{sum}time.sleep(30)  # Stay open.\nexit()\n"))],
        ),
        (
            "hides",
            "accepted",
            &[("main.py", &format!("from getpass import getpass\n{sum}getpass('Press Enter')\n"))],
        ),
        (
            "clears",
            "accepted",
            &[(
                "main.py",
                &format!("import subprocess\nsubprocess.run('cls', shell=True, check=True)\n{sum}"),
            )],
        ),
        ("word", "accepted", &[("Main.java", &in_java("s.next();"))]),
        ("pauses", "accepted", &[("Main.java", &pauses)]),
        ("byte", "accepted", &[("main.rs", rust)]),
        ("wrong", "runtime_error", &[("Main.java", &in_java("s.next();").replace('+', "-"))]),
    ];
    let project =
        Project::with("limits.time = '2s'\n[[case]]\ninput = \"1\\n2\\n\"\nexpected = '3'");
    let run = grade(&project, class);
    assert!(
        run.row("sleeps")["notes"][0]["text"].as_str().unwrap().contains("keeps its window open")
    );
}

#[test]
#[ignore = "needs python3 and Node"]
fn a_console_has_the_line_ends_of_windows_and_shares_out_its_lines() {
    let node = |sign| {
        format!(
            "const lines = require('fs').readFileSync(0, 'utf8').split('\\r\\n');\nconsole.log(+lines[0] {sign} +lines[1]);\n"
        )
    };
    let mixed = "import sys\nprint(int(input()) + int(sys.stdin.buffer.readline()))\n";
    let class: &[Student] = &[
        ("right", "accepted", &[("main.js", &node('+'))]),
        ("wrong", "wrong_answer", &[("main.js", &node('-'))]),
        ("mixed", "judge_error", &[("main.py", mixed)]),
    ];
    grade(&two_lines(""), class);
}

#[test]
fn a_key_comes_after_the_line_end_and_a_terminal_is_not_taken_for_granted() {
    let key = "#include <conio.h>\nint main(void) { int a, b; scanf(\"%d\", &a); b = getch(); printf(\"%d\", a + b - '0'); }\n";
    let silent = "#!/bin/sh\nset -e\nstty -echo\nread a\nread b\necho $((a + b))\n";
    let class: &[Student] = &[
        ("key", "accepted", &[("main.c", key)]),
        ("silent", "judge_error", &[("add.sh", silent)]),
    ];
    grade(&two_lines(""), class);
}

#[test]
#[ignore = "needs Node"]
fn a_cases_file_has_the_line_ends_of_windows_too() {
    let project = Project::with(
        "limits.time = '10s'\n[[case]]\nfiles = { 'n.txt' = \"1\\n2\\n\" }\nexpected = '3'",
    );
    let node = |sign| {
        format!(
            "const lines = require('fs').readFileSync('n.txt', 'utf8').split('\\r\\n');\nconsole.log(+lines[0] {sign} +lines[1]);\n"
        )
    };
    let class: &[Student] = &[
        ("right", "accepted", &[("main.js", &node('+'))]),
        ("wrong", "wrong_answer", &[("main.js", &node('-'))]),
    ];
    grade(&project, class);
}

#[test]
#[ignore = "needs Node"]
fn a_task_on_both_line_ends_keeps_each_as_it_is() {
    let project = Project::with(
        "binary = true\nlimits.time = '10s'\ncase = [{ input = \"a\\r\\nb\", expected = '2' }, { input = \"a\\nb\", expected = '2' }]",
    );
    let source =
        "console.log(require('fs').readFileSync(0, 'utf8').trim().split('\\r\\n').length);\n";
    assert_eq!(
        grade(&project, &[("windows", "wrong_answer", &[("main.js", source)])]).row("windows")["score"],
        1
    );
}
