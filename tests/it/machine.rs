//! Ordinary things that work in the sandbox, and refusals that are not the student's fault.

use std::process::Command;

use serde_json::json;

use crate::support::{Project, Run, eventually};

const ANSWER: &str = "[[case]]\nname = 'a'\nexpected = '42'\n";

fn shell(project: &Project, script: &str) -> String {
    let mut command = Command::new("sh");
    command.args(["-ec", script]).current_dir(project.path("")).env("HOME", project.path("home"));
    project.run(&mut command).exits(0).stdout.trim().to_owned()
}

/// Grades with the project's folder `bin` first on the PATH, and with its own home.
fn grade_with_tools(project: &Project, bin: &str, args: &str, env: &[(&str, &str)]) -> Run {
    let mut command = project.command(&format!("run p --submissions class --out out {args}"));
    command.env("PATH", format!("{}:/usr/bin:/bin", project.path(bin).display()));
    command.env("HOME", project.path("home")).env_remove("VIRTUAL_ENV");
    command.envs(env.iter().map(|(name, path)| (name, project.path(path))));
    project.run(&mut command)
}

#[test]
fn a_cases_file_is_found_beside_the_script_and_replaces_data_but_never_code() {
    let project = Project::with(
        "[[case]]\nname = 'run'\nexpected = '42'\nfiles = { 'data.txt' = '42' }\n\
         [[case]]\nname = 'command'\ncommand = '{run}'\nexpected = '42'\nfiles = { 'data.txt' = '42' }\n\
         [[case]]\nname = 'namesake'\nexpected = '42'\nfiles = { 'data.txt' = '42', 'lab.sh' = 'x' }",
    );
    let script = "#!/bin/sh\ncat \"$(dirname \"$0\")/data.txt\"\n";
    project.student("bare/lab.sh", script);
    project.student("stale/lab.sh", script).student("stale/data.txt", "7");
    project.grade().exits(0);
}

#[test]
fn a_file_written_beside_the_script_counts_for_that_case_alone() {
    let project = Project::with(
        "[[case]]\nname = '1'\nexpected_files = { 'out.txt' = '42' }\n\
         [[case]]\nname = '2'\ninput = 'x'\nexpected_files = { 'out.txt' = '42' }\n\
         [[case]]\nname = '3'\ncommand = '{run} && cat out.txt'\nexpected = '42'\n\
         [[case]]\nname = '4'\ninput = 'y'\nexpected_files = { 'out.txt' = '42' }",
    );
    // The second line would end the next run early, if that saw it.
    let script = |answer| {
        format!("echo {answer} >> \"$(dirname \"$0\")/out.txt\"; sed -i '1a exit 1' \"$0\"")
    };
    project.shell("right.sh", &script(42)).shell("wrong.sh", &script(41));
    let run = project.grade_with("--jobs 1");
    assert_eq!(run.each("right.sh", "verdict"), json!(vec!["accepted"; 4]));
    assert_eq!(run.each("wrong.sh", "verdict"), json!(vec!["wrong_answer"; 4]));
}

#[test]
fn only_a_program_that_the_problem_names_and_the_machine_lacks_is_the_judges_error() {
    let project = Project::with(
        "files = ['check.sh']\n\
         [[case]]\nname = 'unmade'\ncommand = './calc'\n\
         [[case]]\nname = 'forged'\ncommand = '{run} cat absent-tool'\n\
         [[case]]\nname = 'piped'\ncommand = 'echo 42 | absent-tool | cat'\nexpected = '42'\n\
         [[case]]\nname = 'supplied'\ncommand = 'sh check.sh'",
    );
    project.file("p/check.sh", "absent-tool\n");
    project.shell("s.sh", "for name; do echo \"sh: 1: $name: not found\" >&2; done; absent-too");
    let run = project.grade().exits(3).says(&["needs `absent-tool`"]);
    let verdicts = json!(["wrong_answer", "wrong_answer", "judge_error", "judge_error"]);
    assert_eq!(run.each("s.sh", "verdict"), verdicts);
}

#[test]
fn a_command_finds_each_of_its_tools_on_the_judges_path() {
    let project = Project::with("[[case]]\ncommand = 'cd . && answer'\nexpected = '42'");
    project.file("tools/bin/answer", "#!/bin/sh\necho 42\n").shell("s.sh", "true");
    grade_with_tools(&project, "tools/bin", "", &[]).exits(0);
}

#[test]
fn a_command_finds_the_tool_behind_a_version_managers_shim() {
    let project = Project::with("[[case]]\ncommand = 'answer'\nexpected = '42'");
    let real = project.path("toolenv/versions/1/bin/answer");
    project.file("toolenv/versions/1/bin/answer", "#!/bin/sh\necho 42\n").shell("s.sh", "true");
    project.file("toolenv/shims/answer", "#!/bin/sh\nexec toolenv exec answer\n");
    project.file("toolenv/shims/toolenv", format!("#!/bin/sh\necho {real:?}\n"));
    grade_with_tools(&project, "toolenv/shims", "", &[]).exits(0);
}

#[test]
fn a_tool_of_the_active_conda_environment_reads_its_data() {
    let project = Project::with("[[case]]\ncommand = 'answer'\nexpected = '42'");
    let data = project.file("conda/share/data", "42").path("conda/share/data");
    project.file("conda/bin/answer", format!("#!/bin/sh\ncat {data:?}\n")).shell("s.sh", "true");
    grade_with_tools(&project, "conda/bin", "", &[("CONDA_PREFIX", "conda")]).exits(0);
}

#[test]
fn a_program_loads_the_libraries_of_its_compiler() {
    // The linker finds the first folder by the judge's variable, and the loader the second by the
    // user's.
    for (marker, env) in [("gcc", &[][..]), ("other", &[("LD_LIBRARY_PATH", "prefix/lib")])] {
        let project = Project::with(ANSWER);
        project.file("prefix/lib/answer.c", "int answer(void) { return 42; }");
        project.file(&format!("prefix/lib/{marker}/x"), "").file("prefix/lib/libc++.so.1", "");
        let cc = shell(
            &project,
            "cd prefix/lib; cc -shared -fPIC answer.c -o libanswer.so; command -v cc",
        );
        let lib = project.path("prefix/lib");
        project.file("prefix/bin/cc", format!("#!/bin/sh\nexec {cc} \"$@\" -L{lib:?} -lanswer\n"));
        let source =
            "#include <stdio.h>\nint answer(void);\nint main(void) { printf(\"%d\", answer()); }";
        project.student("s.c", source);
        grade_with_tools(&project, "prefix/bin", "", env).exits(0);
    }
}

#[test]
fn an_input_that_changes_during_the_run_is_neither_graded_nor_cached() {
    let project = Project::with("limits.time = 60");
    let input = |number| format!("{number}\n{}", "padding\n".repeat(5000));
    project.case("a", "1\n", "1\n").case("b", input(7), "7\n");
    let [paused, go] = ["paused", "go"].map(|name| project.path(name));
    let wait = format!("touch {paused:?}; until [ -e {go:?} ]; do sleep 0.05; done");
    project.shell("s.sh", &format!("read n; if [ $n = 1 ]; then {wait}; fi; echo $n"));
    let args = "--isolation none --jobs 1";
    let first = std::thread::scope(|scope| {
        let judge = scope.spawn(|| project.grade_with(args));
        eventually("the first case runs", || paused.exists());
        project.case("b", input(8), "7\n").file("go", "");
        judge.join().unwrap()
    });
    let first = first.exits(3).says(&["b.in: it changed during the run"]);
    assert_eq!(first.each("s.sh", "verdict"), json!(["accepted", "judge_error"]));
    project.case("b", input(7), "7\n").grade_with(args).exits(0);
}

#[test]
fn an_inherited_limit_on_file_size_is_not_the_students_fault() {
    let project = Project::with(ANSWER);
    project.shell("s.sh", "exec head -c 3000000 /dev/zero > large");
    let script =
        format!("ulimit -f 2000; exec {} run p --submissions class", crate::support::JUDGE);
    project.run(project.command_of("sh", "-c").arg(script)).exits(3).says(&["ulimit -H -f"]);
}

const TIERS: [&str; 2] = ["--isolation namespaces", "--isolation landlock"];

#[test]
#[ignore = "needs Python, Java, Node, user namespaces and Landlock"]
fn each_language_finds_a_cases_file_beside_itself() {
    let project =
        Project::with(&format!("limits.time = 20\n{ANSWER}files = {{ 'data.txt' = '42' }}"));
    let python = "from pathlib import Path\nhere = Path(__file__).resolve().parent\n\
        (here / 'log').write_text('x')\ndef f(): return (here / 'data.txt').read_text()\n\
        if __name__ == '__main__': print(f())";
    project.student("top.py", python).student("nested/src/main.py", python);
    project.student("nested/notes.txt", "").student("nested/src/data.txt", "7");
    project.student(
        "node.js",
        "console.log(require('fs').readFileSync(__dirname + '/data.txt', 'utf8'))",
    );
    let java = "public class App { public static void main(String[] a) throws Exception {\n\
        App.class.getResourceAsStream(\"/data.txt\").transferTo(System.out); } }";
    project.student("App.java", java);
    let calls =
        Project::with("[[case]]\ncall = 'f()'\nexpected = '\"42\"'\nfiles = { 'data.txt' = '42' }");
    calls.student("top.py", python);
    for tier in TIERS {
        project.grade_with(tier).exits(0);
        calls.grade_with(tier).exits(0);
    }
}

#[test]
#[ignore = "needs Python, user namespaces and Landlock"]
fn the_tools_and_data_of_a_virtual_environment_work() {
    let project = Project::with(
        "[[case]]\nname = 'first'\ncommand = 'lint'\nexpected = '42'\n\
         [[case]]\nname = 'later'\ncommand = 'true && lint'\nexpected = '42'\n\
         [[case]]\nname = 'script'\nexpected = '42'",
    );
    shell(&project, "/usr/bin/python3 -m venv --without-pip v");
    let tool = "import sys\nprint(open(sys.prefix + '/share/data').read())\n";
    project.file("v/bin/lint", format!("#!{}\n{tool}", project.path("v/bin/python3").display()));
    project.file("v/share/data", "42").shell("s.sh", "lint").student("s2.py", tool);
    for tier in TIERS {
        grade_with_tools(&project, "v/bin", tier, &[("VIRTUAL_ENV", "v")]).exits(0);
    }
}

#[test]
#[ignore = "needs Python, user namespaces and Landlock"]
fn user_and_editable_packages_are_found_but_a_problems_are_not() {
    let project = Project::with(ANSWER);
    let site = shell(&project, "/usr/bin/python3 -c 'import site; print(site.USER_SITE)'");
    project.file(&format!("{site}/forty.py"), "N = 40").file("p/solution/answer.py", "N = 42");
    project.file("home/lib/two/__init__.py", "N = 2").file("home/lib/pyproject.toml", "42");
    let [lib, solution] =
        ["home/lib", "p/solution"].map(|path| project.path(path).display().to_string());
    project.file(&format!("{site}/editable.pth"), format!("{lib}\n{solution}\n"));
    project.student("right.py", "import forty, two\nprint(forty.N + two.N)");
    project.student("thief.py", "import answer\nprint(answer.N)");
    project.student("nosy.py", format!("print(open('{lib}/pyproject.toml').read())"));
    for tier in TIERS {
        grade_with_tools(&project, "none", tier, &[]).verdicts(&[
            ("right.py", "accepted"),
            ("thief.py", "runtime_error"),
            ("nosy.py", "runtime_error"),
        ]);
    }
}

#[test]
#[ignore = "needs pytest and Landlock"]
fn a_refusal_in_a_suite_or_a_call_leaves_the_student_ungraded() {
    let project = Project::with(
        "reference = 'lab.py'\nlimits.time = 20\n\
         [[case]]\nname = 'call'\ncall = 'f()'\nexpected = '42'\n\
         [[case]]\nname = 'unit'\ncommand = 'pytest --junitxml=r.xml'\njunit = 'r.xml'\n\
         files = { 'test_f.py' = \"from lab import f\\ndef test_f(): assert f() == 42\" }",
    );
    project.file("p/lab.py", "def f(): return 42");
    let server = "import socket\ndef f():\n    server = socket.create_server(('127.0.0.1', 5000))\n    \
        socket.create_connection(('127.0.0.1', 5000))\n    return 42";
    project.student("right/lab.py", server);
    project.student("wrong/lab.py", "import socket\ndef f(): socket.socket(); return 41");
    let run = project.grade_with("--isolation landlock").exits(3);
    assert_eq!(run.each("right", "verdict"), json!(vec!["judge_error"; 2]));
    assert_eq!(run.each("wrong", "verdict"), json!(vec!["wrong_answer"; 2]));
}

#[test]
#[ignore = "needs Maven, user namespaces and Landlock"]
fn maven_starts() {
    let project = Project::with("limits.time = 30\n[[case]]\ncommand = 'mvn -o -version'");
    project.student("App.java", "public class App { public static void main(String[] a) {} }");
    for tier in TIERS {
        project.grade_with(tier).exits(0);
    }
}
