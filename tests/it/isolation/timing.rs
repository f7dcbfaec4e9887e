//! CPU time, the clock, and verdicts that do not depend on the machine's mood.

use std::collections::BTreeSet;
use std::process::Command;

use super::limits::{NAME, greedy};
use super::setting::{Owned, Setting, asking, expect, figure};
use crate::support::Project;

in_each_setting!(time_is_that_of_the_tree, an_uninitialised_variable_holds_the_same_each_time);

fn time_is_that_of_the_tree(setting: Setting) {
    let project = greedy(
        "[limits]\ntime = '500ms'\n\
         [[case]]\nname = 'spin'\nlimits.time = '100ms'\n\
         [[case]]\nname = 'nap'\nlimits.time = '50ms'",
        &["idle", "workers", "orphan", "forgotten", "spin", "nap"],
    );
    project.shell("sound.sh", "echo ok");
    let run = setting.grade(&project, "").verdicts(&[("sound.sh", "accepted")]);
    for (case, cpu_ms) in
        [("idle", 0.0..100.0), ("workers", 295.0..450.0), ("orphan", 195.0..350.0)]
    {
        expect(&run, NAME, case, "accepted", "");
        let used = figure(&run, NAME, case, "cpu_ms");
        assert!(cpu_ms.contains(&used), "{case} used {used} ms");
    }
    expect(&run, NAME, "forgotten", "time_limit", "of CPU time");
    expect(&run, NAME, "spin", "time_limit", "the limit is 100 ms");
    expect(&run, NAME, "nap", "time_limit", "by the clock but only");
    expect(&run, NAME, "nap", "time_limit", "sleeping, or waiting for input");
}

#[test]
fn a_run_near_the_limit_is_repeated_alone() {
    let project = greedy("[limits]\ntime = '500ms'", &["idle", "near", "over"]);
    let run = project.grade();
    let table =
        [("idle", "accepted", false), ("near", "accepted", true), ("over", "time_limit", true)];
    for (case, verdict, repeated) in table {
        expect(&run, NAME, case, verdict, "");
        assert_eq!(run.case(NAME, case)["repeated"] == true, repeated, "{case}");
    }
    // A doubtful timing is never taken from the cache.
    assert_eq!(project.grade().each(NAME, "cached"), serde_json::json!([true, false, false]));
}

/// Each ends with the test, or else after two minutes of CPU time.
fn busy_loops() -> [Owned; 4] {
    let script = ["-c", "ulimit -t 120; while :; do :; done"];
    [(); 4].map(|()| Owned(Command::new("sh").args(script).spawn().unwrap()))
}

#[test]
fn an_endless_loop_is_not_repeated_however_busy_the_machine() {
    let cases = 4 * std::thread::available_parallelism().unwrap().get();
    let project = greedy("[limits]\ntime = '100ms'", &[]);
    for case in 0..cases {
        project.case(&case.to_string(), format!("spin {case}\n"), "ok\n");
    }
    let run = project.grade_with(&format!("--jobs {cases}"));
    expect(&run, NAME, "0", "time_limit", "");
    assert_ne!(run.case(NAME, "0")["repeated"], true);
    assert_eq!(project.grade().case(NAME, "0")["cached"], true);
}

fn accepted_beside_busy_loops(setting: Setting) {
    let project = greedy("[limits]\ntime = '200ms'", &[]);
    for case in 0..50 {
        // The inputs differ, so that each is really run.
        project.case(&case.to_string(), format!("share {case}\n"), "ok\n");
    }
    let _busy = busy_loops();
    let run = setting.grade(&project, "--no-cache --jobs 4").exits(0);
    assert_eq!(run.each(NAME, "verdict"), serde_json::json!(vec!["accepted"; 50]));
    assert!(figure(&run, NAME, "0", "cpu_ms") >= 119.0);
}

#[test]
fn sixty_percent_of_the_limit_is_accepted_on_a_busy_machine() {
    accepted_beside_busy_loops(Setting::HERE);
}

#[test]
#[ignore = "needs root, user namespaces and Landlock"]
fn sixty_percent_of_the_limit_is_accepted_on_a_busy_machine_everywhere() {
    Setting::current().into_iter().for_each(accepted_beside_busy_loops);
}

fn an_uninitialised_variable_holds_the_same_each_time(setting: Setting) {
    let project = asking("[language.c]\nflags = ['-O0']", &["a", "b", "c", "d", "e", "f"]);
    // What is left on the stack is mostly addresses: of the stack, the heap and the libraries.
    let source = r#"
        #include <stdio.h>
        #include <stdlib.h>
        void leave(void) { void *volatile left[3] = {(void *)left, malloc(1), stdout}; }
        void find(void) { void *volatile left[3]; printf("%p %p %p\n", left[0], left[1], left[2]); }
        int main(void) { leave(); find(); }"#;
    project.student("careless.c", source);
    let mut outputs = BTreeSet::new();
    for jobs in [1, 3] {
        let run = setting.grade(&project, &format!("--no-cache --jobs {jobs}"));
        if run.stdout.contains("addresses stay random") {
            assert!(!can_steady_addresses());
            return;
        }
        let keys = run.each("careless.c", "output");
        outputs.extend(keys.as_array().unwrap().iter().map(|key| run.text(key).to_owned()));
    }
    assert!(outputs.len() == 1 && outputs.first().unwrap().contains("0x"), "{outputs:?}");
}

/// Docker, for one, refuses. The setting is this thread's alone.
fn can_steady_addresses() -> bool {
    // SAFETY: no pointers.
    unsafe { libc::personality(libc::ADDR_NO_RANDOMIZE as _) != -1 }
}

#[test]
fn a_build_that_never_ends_has_its_own_limit() {
    let project = Project::adder(
        "[limits]\nbuild_time = '200ms'\n\
         [language.slow]\nextensions = ['slow']\nbuild = ['sh', '{entry}']\nrun = ['true']",
    );
    project.student("endless.slow", "ulimit -t 20; while :; do :; done");
    project.grade().verdicts(&[("endless.slow", "compile_error")]).says(&["200 ms", "build_time"]);
}

#[test]
fn an_interactor_that_rejects_outranks_the_crash_that_follows() {
    let project = asking("interactor = 'talk.sh'", &["a"]);
    project.file("p/talk.sh", "#!/bin/sh\nread guess\nexit 43\n");
    project.shell("guess.sh", "echo 1; read reply; kill -SEGV $$");
    project.grade().verdicts(&[("guess.sh", "wrong_answer")]);
}
