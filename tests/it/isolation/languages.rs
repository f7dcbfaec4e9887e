//! Real toolchains at work in each tier.

use std::path::Path;
use std::process::Command;

use super::setting::{Setting, asking, expect, figure, link_tree};
use crate::support::{Project, shipped};

/// Each reads `/dev/stdin` and writes in `TMPDIR` on a thread. Python imports a package, too.
const PROGRAMS: [(&str, &str); 6] = [
    ("c.c", include_str!("programs/everyday.c")),
    ("cpp.cpp", include_str!("programs/everyday.cpp")),
    ("rust.rs", include_str!("programs/everyday.rs")),
    ("python.py", include_str!("programs/everyday.py")),
    ("Everyday.java", include_str!("programs/Everyday.java")),
    ("node.js", include_str!("programs/everyday.js")),
];

fn output(program: &str, args: &[&str]) -> String {
    let output = Command::new(program).args(args).output().unwrap();
    assert!(output.status.success(), "{program} {args:?}: {output:?}");
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

/// Makes a virtual environment with a package `greeting`, and returns its path.
fn environment(project: &Project, python: &str) -> String {
    let venv = project.path("home/venv").to_string_lossy().into_owned();
    output(python, &["-m", "venv", "--without-pip", &venv]);
    let ask = "import sysconfig; print(sysconfig.get_path('purelib'))";
    let packages = output(&format!("{venv}/bin/python"), &["-c", ask]);
    project.file(&format!("{packages}/greeting.py"), "WORD = 'ok'\n");
    venv
}

#[test]
#[ignore = "needs the six toolchains, root, user namespaces and Landlock"]
fn six_languages_work() {
    for setting in Setting::all() {
        let project = Project::with("[limits]\ntime = 10\nmemory = '256MiB'");
        project.case("echo", "ok\n", "ok\n");
        for (name, source) in PROGRAMS {
            project.student(name, source);
        }
        // Root's own Python and Rust may lie in its closed home.
        let venv =
            environment(&project, if setting.demoted { "/usr/bin/python3" } else { "python3" });
        let mut command = setting.grading(&project, "");
        if setting.demoted {
            let rust = project.path("linked");
            let sysroot = output("rustc", &["--print", "sysroot"]);
            // A new link to `rustc` itself would make other tests take it for a new compiler.
            let copy = format!("{}/bin/rustc", rust.display());
            output("install", &["-D", &format!("{sysroot}/bin/rustc"), &copy]);
            link_tree(&Path::new(&sysroot).join("lib"), &rust.join("lib"));
            command.env("PATH", format!("{}/bin:/usr/local/bin:/usr/bin:/bin", rust.display()));
        }
        let run = project.run(command.env("VIRTUAL_ENV", venv)).exits(0);
        run.verdicts(&PROGRAMS.map(|(name, _)| (name, "accepted")));
    }
}

#[test]
#[ignore = "needs make, root, user namespaces and Landlock"]
fn a_makefiles_objects_are_not_taken_for_its_program() {
    for setting in Setting::all() {
        let project = asking("", &["any"]);
        project
            .student("made/Makefile", "prog: prog.o\n")
            .student("made/prog.c", "#include <stdio.h>\nint main(void) { puts(\"ok\"); }");
        setting.grade(&project, "").exits(0);
    }
}

#[test]
#[ignore = "needs Python, pytest, AddressSanitizer and Landlock"]
fn the_shipped_problems_work_under_landlock_too() {
    let run = Project::new().judge(&format!("run '{}' --isolation landlock", shipped("problems")));
    assert!(!run.exits(0).stdout.contains("not installed"));
}

#[test]
#[ignore = "needs Python, root, user namespaces and Landlock"]
fn tmp_and_multiprocessing_work() {
    for setting in Setting::current() {
        let project = asking("[limits]\ntime = 10", &["fork", "spawn", "forkserver"]);
        let source = "\
import multiprocessing
if __name__ == '__main__':
    open('/tmp/note', 'x').close()
    with multiprocessing.get_context(input()).Pool(2) as pool:
        print(*pool.map(str.lower, 'OK'), sep='')
";
        project.student("pool.py", source);
        let run = setting.grade(&project, "");
        // A fork server listens on a socket.
        let served = if setting.isolation == "namespaces" { "accepted" } else { "judge_error" };
        for (case, verdict) in [("fork", "accepted"), ("spawn", "accepted"), ("forkserver", served)]
        {
            expect(&run, "pool.py", case, verdict, "");
        }
    }
}

#[test]
#[ignore = "needs Python, Java, Node, root, user namespaces and Landlock"]
fn runtimes_run_out_of_memory_only_when_they_should() {
    let programs = [
        ("python.py", include_str!("programs/hungry.py")),
        ("Hungry.java", include_str!("programs/Hungry.java")),
        ("node.js", include_str!("programs/hungry.js")),
    ];
    let (sound, too_large) = (["array", "pieces", "recurse"], ["huge-array", "huge-pieces"]);
    for setting in Setting::current() {
        let project =
            asking("[limits]\ntime = 20\nmemory = '256MiB'", &[&sound[..], &too_large].concat());
        for (name, source) in programs {
            project.student(name, source);
        }
        let run = setting.grade(&project, "");
        for (name, _) in programs {
            sound.iter().for_each(|case| expect(&run, name, case, "accepted", ""));
            assert!(figure(&run, name, "pieces", "memory_kib") > 140_000.0, "{name}");
            for case in too_large {
                expect(&run, name, case, "memory_limit", "256 MiB");
                assert!(figure(&run, name, case, "memory_kib") < 512.0 * 1024.0, "{name} {case}");
            }
        }
    }
}

#[test]
#[ignore = "needs AddressSanitizer, valgrind, root, user namespaces and Landlock"]
fn memory_checkers_work() {
    let source = r#"
        #include <stdio.h>
        #include <stdlib.h>
        char *volatile block;
        int main(void) {
            block = malloc(8);
            int what = getchar();
            if (what == 'o') block[8] = 1;
            if (what != 'l') free(block);
            block = NULL;
            puts("ok");
        }"#;
    let checkers = [
        ("[language.c]\nflags = ['-fsanitize=address']", ["heap-buffer-overflow", "leaked"]),
        (
            "wrapper = ['valgrind', '-q', '--leak-check=full', '--error-exitcode=9']",
            ["Invalid write", "definitely lost"],
        ),
    ];
    for setting in Setting::all() {
        for (checker, complaints) in checkers {
            let project =
                asking(&format!("{checker}\n[limits]\ntime = 20"), &["clean", "overflow", "leak"]);
            project.student("heap.c", source);
            let run = setting.grade(&project, "");
            expect(&run, "heap.c", "clean", "accepted", "");
            for (case, complaint) in ["overflow", "leak"].into_iter().zip(complaints) {
                expect(&run, "heap.c", case, "runtime_error", "exited with code");
                let stderr = run.text(&run.case("heap.c", case)["stderr"]);
                assert!(stderr.contains(complaint), "{stderr}");
            }
        }
    }
}

#[test]
fn a_compiler_may_be_a_link_in_a_folder_of_ones_own() {
    let project = asking("", &["any"]);
    project.student("a.c", "#include <stdio.h>\nint main(void) { puts(\"ok\"); }");
    std::fs::create_dir(project.path("bin")).unwrap();
    std::os::unix::fs::symlink(output("sh", &["-c", "command -v cc"]), project.path("bin/cc"))
        .unwrap();
    let path = format!("{}:{}", project.path("bin").display(), std::env::var("PATH").unwrap());
    project.run(project.command("run p --submissions class").env("PATH", path)).exits(0);
}
