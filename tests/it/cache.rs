//! The cache and regrades: what runs again, what does not, and what is kept.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::json;

use crate::support::{ADD, JUDGE, Project, Run, SUBTRACT, eventually, within};

fn cached(run: &Run) -> serde_json::Value {
    run.each("a.sh", "cached")
}

#[test]
fn only_what_has_changed_runs_again() {
    let project = Project::adder("");
    let first = project.student("a.sh", SUBTRACT).grade();
    assert_eq!(cached(&first), json!([false, false]));
    let second = project.grade();
    assert_eq!((cached(&second), second.steady()), (json!([true, true]), first.steady()));
    assert_eq!(cached(&project.case("zero", "6 0\n", "6\n").grade()), json!([true, false]));
    let run = project
        .file("p/problem.toml", "[[case]]\nname = 'zero'\npoints = 9\nhidden = true")
        .grade();
    assert_eq!((cached(&run), &run.row("a.sh")["score"]), (json!([true, true]), &json!(9)));
    assert_eq!(cached(&project.grade_with("--no-cache")), json!([false, false]));
}

#[test]
fn each_part_of_the_key_invalidates() {
    let project = Project::new();
    project.file("p/check.sh", "#!/bin/sh\nexit 42").file("data/words", "one").student("a.sh", ADD);
    let mut keys = vec!["input = '1 2'".to_owned(), "expected = '3'".to_owned()];
    let runs_once = |what: &str, run: &dyn Fn() -> Run| {
        assert_eq!([cached(&run()), cached(&run())], [json!([false]), json!([true])], "{what}")
    };
    let changes = [
        "input = '2 1'",
        "expected = '4'",
        "args = 'x'",
        "files.f = 'one'",
        "files.f = 'two'",
        "expected_files.g = ''",
        "exit_code = 1",
        "env.A = 'b'",
        "wrapper = 'env'",
        "limits.time = 3",
        "limits.memory = '1g'",
        "limits.output = '1m'",
        "limits.disk = '9m'",
        "limits.processes = 99",
        "compare.mode = 'tokens'",
        "compare.tolerance = 0.5",
        "compare.ignore_case = true",
        "compare.extract = '\\d'",
        "compare.checker = 'check.sh'",
        "compare.checker_args = 'x'",
    ];
    let write = |top: &str, keys: &[String]| {
        _ = project.file("p/problem.toml", format!("{top}\n[[case]]\n{}", keys.join("\n")))
    };
    write("", &keys);
    runs_once("the first run", &|| project.grade());
    for change in changes {
        keys.retain(|key| key.split(' ').next() != change.split(' ').next());
        keys.push(change.into());
        write("", &keys);
        runs_once(change, &|| project.grade());
    }
    write("expose = '../data'", &keys);
    runs_once("an exposed path", &|| project.grade());
    for (what, path, content) in [
        ("an exposed file", "data/words", "two"),
        ("the checker", "p/check.sh", "#!/bin/sh\nexit 43"),
        ("the source", "class/a.sh", SUBTRACT),
    ] {
        project.file(path, content);
        runs_once(what, &|| project.grade());
    }
    runs_once("the isolation", &|| project.grade_with("--isolation none"));
    let mut copy = std::process::Command::new("cp");
    assert!(copy.arg(JUDGE).arg(project.path("another-judge")).status().unwrap().success());
    runs_once("the judge", &|| {
        project.run(
            &mut project
                .command_of(project.path("another-judge"), "run p --submissions class --out out"),
        )
    });
}

#[test]
fn a_new_toolchain_or_new_flags_build_again() {
    let language = "[language.l]\nextensions = 'l'\nbuild = 'lc {flags}'\nrun = '{output}'";
    let project = Project::adder(language);
    let compiler = |answer: &str| {
        format!(
            "#!/bin/sh\n[ \"$1\" = --version ] && exit\nprintf '#!/bin/sh\\necho {answer}' > a.out; chmod +x a.out"
        )
    };
    project.file("tools/bin/lc", compiler("3")).student("a.l", "");
    let path =
        format!("{}:{}", project.path("tools/bin").display(), std::env::var("PATH").unwrap());
    let grade = || {
        let run =
            project.run(project.command("run p --submissions class --out out").env("PATH", &path));
        json!([run.case("a.l", "small")["cached"], run.case("a.l", "small")["verdict"]])
    };
    assert_eq!([grade(), grade()], [json!([false, "accepted"]), json!([true, "accepted"])]);
    project.file("tools/bin/lc", compiler("4"));
    assert_eq!(grade(), json!([false, "wrong_answer"]));
    project.file("p/problem.toml", format!("{language}\nflags = '-x'"));
    assert_eq!(grade(), json!([false, "wrong_answer"]));
}

#[test]
#[ignore = "needs python3 with venv"]
fn an_edit_in_the_virtual_environment_runs_again() {
    let project = Project::adder("");
    assert!(
        std::process::Command::new("python3")
            .args(["-m", "venv", "--without-pip"])
            .arg(project.path("venv"))
            .status()
            .unwrap()
            .success()
    );
    let version =
        fs::read_dir(project.path("venv/lib")).unwrap().next().unwrap().unwrap().file_name();
    project.student("a.py", "from maths.ops import op\nprint(op(*map(int, input().split())))");
    for (operator, verdict) in [("+", "accepted"), ("-", "wrong_answer")] {
        project.file(
            &format!("venv/lib/{}/site-packages/maths/ops.py", version.display()),
            format!("op = lambda a, b: a {operator} b"),
        );
        project
            .run(
                project
                    .command("run p --submissions class --out out")
                    .env("VIRTUAL_ENV", project.path("venv")),
            )
            .verdicts(&[("a.py", verdict)]);
    }
}

#[test]
fn judge_errors_skips_and_borderline_timings_are_not_cached() {
    let project = Project::adder("compare.checker = 'check.sh'");
    project.file("p/check.sh", "#!/bin/sh\nexit 1").student("a.sh", ADD).grade().exits(3);
    assert_eq!(cached(&project.grade().exits(3)), json!([false, false]));

    project
        .file("p/problem.toml", "[[group]]\nname = 'g'\ncases = '*'\nscoring = 'all'")
        .student("a.sh", SUBTRACT)
        .grade_with("--jobs 1");
    let run = project.file("p/problem.toml", "").grade();
    assert_eq!(
        (cached(&run), run.each("a.sh", "verdict")),
        (json!([true, false]), json!(["wrong_answer", "accepted"]))
    );

    let project = Project::with("limits.time = '300ms'");
    project
        .case("near", "", "")
        .student(
            "a.c",
            "#include <time.h>\nint main(void) { while (clock() < CLOCKS_PER_SEC * 0.28); }",
        )
        .grade();
    let run = project.grade();
    assert_eq!(
        json!([run.case("a.c", "near")["cached"], run.case("a.c", "near")["repeated"]]),
        json!([false, true])
    );
}

#[test]
fn a_damaged_entry_is_a_miss() {
    let project = Project::with("reference = 'r.sh'\n[[case]]\nname = 'long'");
    project.file("p/r.sh", "#!/bin/sh\nseq 20000").student("a.c", "#include <stdio.h>\nint main(void) { for (int i = 1; i <= 20000; i++) printf(\"%d\\n\", i); }");
    let sound = project.grade().exits(0).steady();
    let damages: [fn(&mut Vec<u8>); 4] = [
        |bytes| bytes.truncate(bytes.len() / 2),
        |bytes| bytes[21] ^= 1,
        |bytes| *bytes.last_mut().unwrap() ^= 1,
        |bytes| bytes.fill(0xff),
    ];
    for damage in damages {
        for entry in
            fs::read_dir(project.path("cache/judge")).unwrap().map(|entry| entry.unwrap().path())
        {
            let mut bytes = fs::read(&entry).unwrap();
            damage(&mut bytes);
            fs::write(entry, bytes).unwrap();
        }
        assert_eq!(project.grade().exits(0).steady(), sound);
        assert_eq!(project.grade().case("a.c", "long")["cached"], true);
    }
}

#[test]
fn two_judges_share_a_cache() {
    let project = Project::new();
    (0..40).for_each(|n| _ = project.case(&n.to_string(), format!("{n} 1"), (n + 1).to_string()));
    project.student("a.sh", ADD);
    let judges = [1, 2].map(|n| {
        project
            .command(&format!("run p --submissions class --out out{n}"))
            .stdout(Stdio::null())
            .spawn()
            .unwrap()
    });
    assert_eq!(judges.map(|mut judge| judge.wait().unwrap().code()), [Some(0); 2]);
    assert_eq!(cached(&project.grade().exits(0)), json!(vec![true; 40]));
}

#[test]
fn the_cache_keeps_within_its_bound_and_is_not_needed() {
    let project = Project::adder("");
    (0..30).for_each(|n| _ = project.student(&format!("{n}.sh"), format!("{ADD}# {n}")));
    project
        .run(project.command("run p --submissions class").env("JUDGE_CACHE_SIZE", "40KiB"))
        .exits(0);
    assert_eq!(
        fs::read_dir(project.path("cache/judge"))
            .unwrap()
            .filter(|entry| entry.as_ref().unwrap().file_name() != "CACHEDIR.TAG")
            .count(),
        10
    );
    let blocked = project.file("blocked", "").path("blocked");
    project
        .run(project.command("run p --submissions class").env("XDG_CACHE_HOME", blocked))
        .exits(0)
        .says(&["the cache is off"]);
}

#[test]
fn a_killed_run_resumes() {
    let project = Project::with("limits.time = 20");
    project.case("1", "0", "").case("2", "30", "").shell("a.sh", "read s; sleep $s");
    let mut judge =
        project.command("run p --submissions class --out out --jobs 1").spawn().unwrap();
    let is_filled = |entry: fs::DirEntry| {
        entry.path().extension().is_some_and(|kind| kind == "pack")
            && entry.metadata().unwrap().len() > 0
    };
    eventually("the first case is cached", || {
        fs::read_dir(project.path("cache/judge"))
            .is_ok_and(|entries| entries.flatten().any(is_filled))
    });
    judge.kill().and_then(|()| judge.wait()).unwrap();
    assert_eq!(cached(&project.case("2", "0.0", "").grade().exits(0)), json!([true, false]));
}

#[test]
fn a_regrade_says_who_gained_and_lost_and_keeps_the_earlier_results() {
    let project = Project::adder("");
    project.student("ann.sh", ADD).student("ben.sh", SUBTRACT).grade();
    let first = project.read("out/results.json");
    project.case("small", "1 2\n", "-1\n").grade().says(&[
        "1 gained, 1 lost",
        "ann: 2 → 1  lost on small",
        "ben: 1 → 2  gained on small",
    ]);
    assert_eq!(project.read("out/history/results-0001.json"), first);
    assert!(!project.grade().stdout.contains("Since the last run"));
    fs::remove_file(project.path("class/ben.sh")).unwrap();
    project.grade().says(&["no longer graded: ben"]);
    fs::write(project.path("out/results.json"), "{\"format\": 7}").unwrap();
    project.grade();
    assert_eq!(fs::read_dir(project.path("out/history")).unwrap().count(), 3);
}

#[test]
fn a_regrade_names_the_case_that_turned_and_not_those_whose_points_shifted() {
    let project =
        Project::with("[[group]]\nname = 'all'\ncases = ['*']\npoints = 10\nscoring = 'all'");
    project.case("zero", "5 0\n", "5\n").student("ann.sh", ADD).student("ben.sh", SUBTRACT).grade();
    let run = project.case("zz", "1 2\n", "3\n").grade().says(&["ben: 10 → 0  lost on zz\n"]);
    assert!(!run.stdout.contains("ann: 10"), "{}", run.stdout);
}

#[test]
fn one_student_is_regraded_in_place() {
    let project = Project::adder("");
    project
        .student("ann.sh", SUBTRACT)
        .student("ben.sh", SUBTRACT)
        .student("cat.sh", SUBTRACT)
        .grade();
    project.student("ann.sh", ADD).student("ben.sh", ADD).student("dan.sh", ADD);
    let run = project.grade_with("--student ben").exits(0).says(&["ben: 1 → 2"]);
    let names: Vec<_> = run.results["problems"][0]["submissions"]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| json!([row["name"], row["score"]]))
        .collect();
    assert_eq!(json!(names), json!([["ann.sh", 1], ["ben.sh", 2], ["cat.sh", 1]]));
    assert_eq!(run.text(&run.row("ann.sh")["sources"][0]["text"]), SUBTRACT);
    assert_eq!(
        project.grade_with("--student dan").exits(0).results["students"].as_array().unwrap().len(),
        4
    );
    project.grade_with("--student zed").exits(2).says(&["no student has the id `zed`", "ann, ben"]);
    project.case("zero", "1 0", "1").grade_with("--student ben").says(&["the problem has changed"]);
    assert_eq!(
        project.case("new", "1 1", "2").grade_with("--student ben").exits(2).results["students"]
            .as_array()
            .unwrap()
            .len(),
        4
    );
    fs::remove_file(project.path("p/cases/new.in")).unwrap();
    fs::remove_file(project.path("p/cases/new.out")).unwrap();
    project
        .student("ben.bash", ADD)
        .grade_with("--student ben.bash")
        .says(&["a new row beside ben"]);
}

#[test]
fn watch_follows_a_class_folder_that_is_replaced() {
    let project = Project::adder("");
    project.student("ann.sh", SUBTRACT).file("new/ann.sh", ADD);
    let mut command = project.command("run p --submissions class --watch --out out");
    let mut judge = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let graded = |total: &str| {
        let grades = || fs::read_to_string(project.path("out/grades.csv")).unwrap_or_default();
        within(30, || grades().contains(total))
    };
    let first = graded(",1,2,");
    fs::rename(project.path("class"), project.path("old")).unwrap();
    fs::rename(project.path("new"), project.path("class")).unwrap();
    let replaced = graded(",2,2,");
    project.shell("ann.sh", "true");
    let edited = graded(",0,2,");
    judge.kill().and_then(|()| judge.wait()).unwrap();
    assert_eq!([first, replaced, edited], [true; 3]);
}

#[test]
fn watch_regrades_on_save() {
    let project = Project::adder("");
    project.file("a.sh", SUBTRACT);
    let mut judge = project
        .command("run p --solution . --watch --out out")
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let (sender, lines) = std::sync::mpsc::channel();
    let stderr = BufReader::new(judge.stderr.take().unwrap());
    std::thread::spawn(move || {
        stderr.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
    });
    let next_run = || {
        let said =
            std::iter::from_fn(|| lines.recv_timeout(std::time::Duration::from_secs(60)).ok());
        said.take_while(|line| !line.starts_with("Watching")).collect::<String>()
            + &project.read("out/grades.csv")
    };
    let mut seen = vec![next_run()];
    for (path, content) in
        [("a.sh", ADD), ("p/problem.toml", "tme = 1"), ("p/problem.toml", "exit_code = 1")]
    {
        project.file(path, content);
        seen.push(next_run());
    }
    // Its own reads and reports must not start another run.
    let idle = lines.recv_timeout(std::time::Duration::from_millis(700)).is_err();
    judge.kill().and_then(|()| judge.wait()).unwrap();
    for (seen, expected) in seen.iter().zip([",1,2,", ",2,2,", "unknown key", ",0,2,"]) {
        assert!(seen.contains(expected), "{expected} is not in {seen}");
    }
    assert!(idle);
}

#[test]
#[ignore = "needs g++"]
fn a_precompiled_header_changes_no_meaning() {
    let project = Project::with("language.cpp.flags = ['-H', '-std=c++11']");
    project.case("only", "", "plain");
    let body = "#include <bits/stdc++.h>\nint main() { std::cout << (std::is_same<std::vector<int>::iterator::iterator_type, int *>::value ? \"plain\" : \"debug\"); }";
    (0..6).for_each(|n| _ = project.student(&format!("{n}.cpp"), format!("// {n}\n{body}")));
    project
        .student("debug.cpp", format!("#define _GLIBCXX_DEBUG\n{body}"))
        .student("broken.cpp", format!("{body} oops"));
    let run = project.grade_with("--jobs 1").verdicts(&[
        ("5.cpp", "accepted"),
        ("debug.cpp", "wrong_answer"),
        ("broken.cpp", "compile_error"),
    ]);
    // With -H, the compiler marks a precompiled header that it uses with `!`.
    let used = |name: &str| run.text(&run.row(name)["builds"][0]["log"]).starts_with('!');
    assert_eq!([used("5.cpp"), used("debug.cpp")], [true, false]);
}

#[test]
fn a_reference_that_reads_the_date_is_asked_again() {
    let project = Project::with("reference = 'year.sh'\n[[case]]\nname = 'year'");
    for (body, is_cached) in [("echo 2000", true), ("echo $(date +%Y)", false)] {
        project.file("p/year.sh", format!("#!/bin/sh\n{body}\n")).shell("own.sh", body).grade();
        let reference = project.grade().row("year.sh").clone();
        assert_eq!(reference["cases"][0]["verdict"], "accepted");
        assert_eq!(reference["cases"][0]["cached"] == true, is_cached);
    }
}
