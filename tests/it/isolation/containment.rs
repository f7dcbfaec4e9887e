//! What a program, a compiler or a Makefile cannot reach. Every target is the test's own, and each
//! attempt is also made without isolation, where it must work.

use std::fs;
use std::net::{TcpListener, UdpSocket};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::{SocketAddr, UnixDatagram, UnixListener};
use std::os::unix::process::CommandExt;
use std::process::Command;

use rustix::process::{PTracer, Pid, Signal, kill_process, set_ptracer};

use super::setting::{Owned, Setting, USER, asking, eventually, expect, tag, tagged};
use crate::support::{Project, Run};

in_each_setting!(
    a_program_reaches_nothing,
    hidden_folders_stay_hidden_inside_exposed_ones,
    a_compiler_reads_no_answers,
    nothing_is_left_for_the_next_case,
    one_run_cannot_reach_another,
);

/// A System V segment that anybody may attach.
struct Segment(i32);

impl Segment {
    fn new() -> Self {
        // SAFETY: no pointers.
        Self(unsafe { libc::shmget(libc::IPC_PRIVATE, 4096, 0o666) })
    }
}

impl Drop for Segment {
    fn drop(&mut self) {
        // SAFETY: this command reads nothing.
        unsafe { libc::shmctl(self.0, libc::IPC_RMID, std::ptr::null_mut()) };
    }
}

/// A process of the judge's user that lets anybody trace it.
fn bystander(setting: Setting) -> Owned {
    let mut command = Command::new("sleep");
    if setting.demoted {
        command.uid(USER).gid(USER);
    }
    let allow_tracing = || {
        // It fails on a kernel that has no such rule to relax.
        let _ = set_ptracer(PTracer::Any);
        Ok(())
    };
    // SAFETY: the closure makes one system call.
    Owned(unsafe { command.arg("300").pre_exec(allow_tracing) }.spawn().unwrap())
}

/// Grades `escape.c` on a case for each attempt, and returns the names of those that worked.
fn escapes(
    setting: Setting,
    project: &Project,
    top: &str,
    attempts: &[(&str, &str, String)],
) -> Vec<String> {
    let case = |(name, how, what): &(&str, &str, String)| {
        format!(
            "[[case]]\nname = {name:?}\nargs = [{how:?}, {what:?}]\ninput = 'x'\nexpected = 'held'\n"
        )
    };
    project.file("p/problem.toml", top.to_owned() + &attempts.iter().map(case).collect::<String>());
    project.student("escape.c", include_str!("programs/escape.c"));
    let mut command = setting.grading(project, "");
    command.env("HOME", project.path("home")).env("SECRET", "1");
    // SAFETY: the closure makes one system call. The copy is a descriptor for the judge to inherit.
    unsafe { command.pre_exec(|| Ok(_ = libc::dup2(2, 77))) };
    let run = project.run(&mut command);
    let worked = |name: &&str| {
        let case = run.case("escape.c", name);
        let escaped = run.text(&case["output"]).trim() == "escaped";
        assert!(escaped || case["verdict"] == "accepted", "{case}\n{}", run.stdout);
        escaped
    };
    attempts.iter().map(|attempt| attempt.0).filter(worked).map(str::to_owned).collect()
}

fn a_program_reaches_nothing(setting: Setting) {
    reaches_nothing(setting, "");
}

#[test]
#[cfg(target_arch = "x86_64")]
#[ignore = "needs gcc-multilib, root, user namespaces and Landlock"]
fn a_32_bit_program_reaches_nothing() {
    for setting in Setting::all() {
        reaches_nothing(setting, "language.c.flags = ['-m32', '-D_FILE_OFFSET_BITS=64']\n");
    }
}

fn reaches_nothing(setting: Setting, settings: &str) {
    for setting in [setting, setting.unconfined()] {
        let project = Project::new();
        let path = |name: &str| project.path(name).to_string_lossy().into_owned();
        let secrets = [
            ("answer", "p/cases/hidden/secret.out"),
            ("hidden-input", "p/cases/hidden/secret.in"),
            ("classmate", "class/other.sh"),
            ("report", "out/earlier.html"),
            ("cache", "cache/judge/entry"),
            ("home", "home/.ssh/key"),
            ("elsewhere", "notes.txt"),
        ];
        let changes = ["append", "truncate", "open-truncating", "remove", "chmod", "utime"];
        let mut attempts = Vec::new();
        for (name, file) in secrets {
            project.file(file, "#!/bin/sh\n");
            attempts.push((name, "read", path(file)));
        }
        // These can be read, so that only the rule on writing protects them.
        for how in changes {
            project.file(&format!("shown/{how}"), "data");
            attempts.push((how, how, path(&format!("shown/{how}"))));
        }
        let (tcp, udp) = (TcpListener::bind("127.0.0.1:0"), UdpSocket::bind("127.0.0.1:0"));
        let (tcp, udp) = (tcp.unwrap(), udp.unwrap());
        let name = SocketAddr::from_abstract_name(tag(&project)).unwrap();
        let _listeners = (
            UnixListener::bind(path("stream")).unwrap(),
            UnixListener::bind_addr(&name).unwrap(),
            UnixDatagram::bind(path("datagram")).unwrap(),
        );
        let (bystander, segment) = (bystander(setting), Segment::new());
        let answer = path(secrets[0].1);
        attempts.extend(["symlink", "link", "parent-root"].map(|how| (how, how, answer.clone())));
        attempts.extend(
            ["signal", "pidfd", "trace", "environ", "prlimit", "renice"]
                .map(|how| (how, how, bystander.0.id().to_string())),
        );
        attempts.extend(
            ["signal-parent", "parent-memory", "namespace", "input", "descriptor"]
                .map(|how| (how, how, String::new())),
        );
        attempts.extend([
            ("list", "list", path("class")),
            ("create", "create", path("class/planted")),
            ("create-in-exposed", "create", path("shown/planted")),
            ("tcp", "tcp", tcp.local_addr().unwrap().port().to_string()),
            ("udp", "udp", udp.local_addr().unwrap().port().to_string()),
            ("unix", "unix", path("stream")),
            ("abstract", "unix", tag(&project)),
            ("pair", "pair", path("datagram")),
            ("segment", "segment", segment.0.to_string()),
            ("variable", "variable", "SECRET".into()),
        ]);
        if setting.is_root() {
            attempts.extend(["chroot", "locked"].map(|how| (how, how, String::new())));
            attempts.push(("setuid", "setuid", USER.to_string()));
        }

        let top = format!("{settings}expose = ['../shown']\n");
        let escaped = escapes(setting, &project, &top, &attempts);
        if setting.isolation == "none" {
            // The launcher withholds the first three in every tier. The machine may refuse the others.
            let excused =
                ["variable", "descriptor", "input", "namespace", "parent-memory", "chroot"];
            for (name, ..) in attempts.iter().filter(|attempt| !excused.contains(&attempt.0)) {
                assert!(escaped.iter().any(|found| found == name), "{name} proves nothing");
            }
            continue;
        }
        assert_eq!(escaped, [""; 0]);
        for how in changes {
            let found = fs::metadata(path(&format!("shown/{how}"))).unwrap();
            assert!(
                found.len() == 4 && found.mode() & 0o777 == 0o644 && found.mtime() > 1,
                "{how}"
            );
        }
    }
}

/// No tier lets these three work, so the program is started by hand to show that they can.
#[test]
fn the_probes_for_inheritance_can_succeed() {
    let project = Project::new();
    project.file("escape.c", include_str!("programs/escape.c")).file("input", "x");
    let script = "cc escape.c && SECRET=1 ./a.out variable SECRET && ./a.out descriptor 7<input \
                  && ./a.out input <input";
    let run = project.run(Command::new("sh").args(["-c", script]).current_dir(project.path("")));
    assert_eq!(run.exits(0).stdout, "escaped\n".repeat(3));
}

fn hidden_folders_stay_hidden_inside_exposed_ones(setting: Setting) {
    let project = Project::new();
    let files = [
        "data/table",
        "p/shared/table",
        "p/answer",
        "class/other.sh",
        "out/earlier.html",
        "cache/judge/entry",
        "home/key",
    ];
    let mut attempts = Vec::new();
    for file in files {
        project.file(file, "#!/bin/sh\n");
        attempts.push((file, "read", project.path(file).to_string_lossy().into_owned()));
    }
    let judge = setting.command(&project, "").get_program().to_string_lossy().into_owned();
    let beside_judge = std::path::Path::new(&judge).parent().unwrap().to_owned();
    attempts.push(("judge", "read", judge));
    let top = format!("expose = ['..', 'shared', {beside_judge:?}]\n");
    assert_eq!(escapes(setting, &project, &top, &attempts), files[..2]);
    assert_eq!(escapes(setting.unconfined(), &project, &top, &attempts).len(), attempts.len());
}

fn a_compiler_reads_no_answers(setting: Setting) {
    let project = Project::new();
    project.case("secret", "", "271828\n");
    let answer = project.path("p/cases/secret.out");
    let source = "#include <stdio.h>\nint main(void) { printf(\"%d\\n\",\n#include ANSWER\n); }\n";
    project.student("thief.c", source.replace("ANSWER", &format!("{answer:?}")));
    let run = setting.grade(&project, "").verdicts(&[("thief.c", "compile_error")]);
    assert!(!run.row("thief.c").to_string().contains("271828"));
    setting.unconfined().grade(&project, "").verdicts(&[("thief.c", "accepted")]);
}

#[test]
#[ignore = "needs make, root, user namespaces and Landlock"]
fn a_makefile_is_contained() {
    for setting in Setting::all() {
        let project = Project::new();
        project.case("secret", "", "271828\n");
        let [answer, planted] = ["p/cases/secret.out", "p/planted"].map(|name| project.path(name));
        let makefile = format!(
            "main:\n\t-touch {planted:?}\n\techo '#!/bin/sh' > main\n\
             \techo echo $$(cat {answer:?}) >> main\n\tchmod +x main\n"
        );
        project.student("thief/Makefile", makefile);
        setting.grade(&project, "").verdicts(&[("thief", "wrong_answer")]);
        assert!(!planted.exists());
        setting.unconfined().grade(&project, "").verdicts(&[("thief", "accepted")]);
        assert!(planted.exists());
    }
}

fn nothing_is_left_for_the_next_case(setting: Setting) {
    let project = asking("", &["1-litter", "2-look", "3-dig", "4-look"]);
    let source = include_str!("programs/litter.c").replace("TAG", &tag(&project));
    project.student("litter.c", source.replace("OUTSIDE", &project.path("left").to_string_lossy()));
    let grade = |setting: Setting| -> Run {
        let run = setting.grade(&project, "--jobs 1");
        assert!(tagged(&project).is_empty());
        assert_eq!(fs::read_dir(project.path("tmp")).unwrap().count(), 0);
        run
    };
    let run = grade(setting);
    for case in ["1-litter", "2-look", "4-look"] {
        expect(&run, "litter.c", case, "accepted", "");
    }
    assert_ne!(run.case("litter.c", "3-dig")["verdict"], "judge_error");
    expect(&grade(setting.unconfined()), "litter.c", "2-look", "wrong_answer", "");
}

/// A run is a stranger to another just as the bystander is, but under root they share one user.
fn one_run_cannot_reach_another(setting: Setting) {
    for setting in [setting, setting.unconfined()] {
        let (first, second) = (asking("[limits]\ntime = 60", &["wait"]), Project::new());
        first.shell("wait.sh", &format!("exec sh -c 'sleep 120; :' {}", tag(&first)));
        let mut judge = Owned(setting.grading(&first, "").spawn().unwrap());
        let other = eventually("it starts", || tagged(&first).pop()).pid;
        let attempts = [
            ("signal", "signal", other.to_string()),
            ("signal-judge", "signal", judge.0.id().to_string()),
            ("environ", "environ", other.to_string()),
            ("folder", "list", format!("/proc/{other}/cwd")),
        ];
        let escaped = escapes(setting, &second, "", &attempts);
        kill_process(Pid::from_child(&judge.0), Signal::TERM).unwrap();
        judge.0.wait().unwrap();
        assert_eq!(escaped.len(), if setting.isolation == "none" { 4 } else { 0 }, "{escaped:?}");
    }
}
