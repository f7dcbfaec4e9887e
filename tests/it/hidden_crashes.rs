//! A crash fails its case even where a command or a thread keeps it from the exit code.

use serde_json::json;

use crate::own_checks::beside;
use crate::support::Project;

const HIDING: &str = r#"limits.time = "20s"
case = [
    { command = "{run} | sort", expected = "1" },
    { command = "{run} 2>/dev/null | sort", expected = "1" },
    { command = "{run} > o; diff o e", files = { e = "1\n" } },
    { command = 'test "$({run})" = 1' },
]"#;

fn c(end: &str) -> String {
    let headers = ["assert", "stdio", "stdlib", "unistd", "sys/wait"];
    let includes = headers.map(|name| format!("#include <{name}.h>\n")).concat();
    format!("{includes}int main(void) {{ puts(\"1\"); fflush(stdout); {end} }}\n")
}

/// Each student is a file's name, its text and its score on each of the cases of [`HIDING`].
#[track_caller]
fn scores(settings: &str, class: &[(&str, &str, u32)]) {
    let project = Project::with(&format!("{settings}\n{HIDING}"));
    for (name, text, _) in class {
        project.student(name, text);
    }
    let run = project.grade();
    for (name, _, score) in class {
        assert_eq!(run.each(name, "score"), json!(vec![score; 4]), "{name}:\n{}", run.stdout);
    }
}

#[test]
fn an_abort_fails_but_a_message_about_one_does_not() {
    let says = c(r#"fputs("Aborted\n", stderr); return 3;"#);
    scores("", &[("aborts.c", &c("abort();"), 0), ("says.c", &says, 1)]);
}

#[test]
#[ignore = "needs the sanitizers"]
fn a_sanitizers_report_fails_unless_it_is_of_a_child_that_is_meant_to_fault() {
    let overflow = "char *volatile p = malloc(3); p[3] = 1;";
    let class = [
        ("heap.c", &*c(overflow), 0),
        ("number.c", &c("volatile int n = 2147483647; n++;"), 0),
        ("child.c", &c(&format!("if (!fork()) {{ {overflow} }} wait(0);")), 0),
        ("faults.c", &c("if (!fork()) { int *volatile p = 0; *p = 1; } wait(0);"), 1),
    ];
    scores("language.c.flags = ['-fsanitize=address,undefined']", &class);
}

#[test]
#[ignore = "needs python3, Java, node and rustc"]
fn an_uncaught_exception_fails() {
    let java =
        "class A { public static void main(String[] a) { System.out.println(1); a[0] = null; } }";
    let class = [
        ("a.py", "print(1)\n1 / 0\n", 0),
        ("right.py", "print(1)\n", 1),
        ("a.js", "console.log(1); null.x;\n", 0),
        ("a.rs", "fn main() { println!(\"1\"); panic!() }\n", 0),
        ("A.java", java, 0),
    ];
    scores("", &class);
}

#[test]
#[ignore = "needs python3 and rustc"]
fn a_command_may_read_only_the_start_of_the_output() {
    let project = Project::with(
        "case = [{ command = '{run} | head -1', expected = '1' }, { command = '{run} | grep -q 1' }]",
    );
    project
        .student("long.py", "for n in range(1, 10**6): print(n)\n")
        .student("long.rs", "fn main() { for n in 1..1000000 { println!(\"{n}\") } }\n")
        .student("asks.py", "print(1)\ninput()\n");
    project.grade().verdicts(&["long.py", "long.rs", "asks.py"].map(|name| (name, "accepted")));
}

#[test]
fn a_command_may_ask_for_an_abort() {
    let project = Project::with(
        r#"case = [
            { command = "{run}; test $? -eq 134" },
            { command = "{run} 2>&1 | grep -q Assert" },
            { command = "! {run}", may_raise = "Aborted" },
            { command = "! {run}" },
            { command = "./a.out | sort" },
        ]"#,
    );
    project.student("aborts.c", c("assert(0);")).student("exits.c", c("return 1;"));
    let run = project.grade();
    assert_eq!(run.each("aborts.c", "score"), json!([1, 1, 1, 0, 0]));
    assert_eq!(run.each("exits.c", "score"), json!([0, 0, 1, 1, 1]));
}

#[test]
#[ignore = "needs Java and python3"]
fn a_drivers_assertion_counts_in_any_thread() {
    let driver = "public class Driver { public static void main(String[] a) throws Exception {\n\
        Thread t = new Thread(() -> { assert Calc.three() == 3; });\n\
        t.start(); t.join(); System.out.println(\"ok\"); } }";
    let calc = |body| format!("public class Calc {{ static int three() {{ {body} }} }}");
    let class = [
        ("right", &*calc("return 3;"), 1),
        ("own", &calc("new Thread(() -> { throw new AssertionError(); }).start(); return 3;"), 1),
        ("wrong", &calc("return 0;"), 0),
        ("stub", &calc("throw new UnsupportedOperationException();"), 0),
    ];
    beside(("Driver.java", driver), "Calc.java", "expected = 'ok'", &class);

    let driver = "import lib, threading\ndef check():\n    assert lib.three() == 3\n\
        threading.Thread(target=check).start()\n";
    let class = [("right", "def three(): return 3\n", 1), ("wrong", "def three(): return 0\n", 0)];
    beside(("main.py", driver), "lib.py", "", &class);
}
