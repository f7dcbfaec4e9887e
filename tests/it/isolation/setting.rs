//! The tiers and users that the judge is tried under, and how to start it in one.

use std::fs;
use std::os::unix::fs::{PermissionsExt, lchown};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use walkdir::WalkDir;

use crate::support::{JUDGE, Project, Run};

/// An ordinary user. It is not nobody, whom a judge that is root gives to programs.
pub const USER: u32 = 61234;

#[derive(Clone, Copy, Debug)]
pub struct Setting {
    pub isolation: &'static str,
    /// The Landlock version of an older kernel.
    pub abi: Option<u8>,
    /// Whether to become [`USER`].
    pub demoted: bool,
}

impl Setting {
    pub const HERE: Self = Self { isolation: "auto", abi: None, demoted: false };

    pub fn all() -> Vec<Self> {
        assert!(is_root(), "this test must run as root");
        let tiers = [
            ("namespaces", None),
            ("landlock", None),
            ("landlock", Some(4)),
            ("landlock", Some(1)),
        ];
        let both = |(isolation, abi)| [false, true].map(|demoted| Self { isolation, abi, demoted });
        tiers.into_iter().flat_map(both).collect()
    }

    /// Those of [`Self::all`] that use all that this kernel has.
    pub fn current() -> Vec<Self> {
        Self::all().into_iter().filter(|setting| setting.abi.is_none()).collect()
    }

    pub fn unconfined(self) -> Self {
        Self { isolation: "none", ..self }
    }

    pub fn is_root(self) -> bool {
        is_root() && !self.demoted
    }

    /// The judge with `args`. Its temporary folder is the project's `tmp/`. An ordinary user is given
    /// the project, a copy of the judge, and `home/`.
    pub fn command(self, project: &Project, args: &str) -> Command {
        // Shown if the test fails.
        println!("{self:?}");
        for dir in ["", "tmp", "home"].map(|dir| project.path(dir)) {
            fs::create_dir_all(&dir).unwrap();
            fs::set_permissions(dir, fs::Permissions::from_mode(0o755)).unwrap();
        }
        let mut command = project.command(args);
        if self.demoted {
            let (usual, copy) = (command, project.path("judge"));
            if !copy.exists() {
                link_tree(Path::new(JUDGE), &copy);
            }
            // What is linked in, here or under `linked/`, keeps its owner.
            let own = |entry: &walkdir::DirEntry| {
                entry.path() != copy && entry.path() != project.path("linked")
            };
            for entry in WalkDir::new(project.path("")).into_iter().filter_entry(own) {
                lchown(entry.unwrap().path(), Some(USER), Some(USER)).unwrap();
            }
            command = Command::new(copy);
            command.args(usual.get_args()).current_dir(project.path("")).uid(USER).gid(USER);
            command.env_clear().env("PATH", "/usr/local/bin:/usr/bin:/bin");
            command.env("HOME", project.path("home")).env("XDG_CACHE_HOME", project.path("cache"));
        }
        command.env("TMPDIR", project.path("tmp"));
        command.env("JUDGE_LANDLOCK_ABI", self.abi.map(|abi| abi.to_string()).unwrap_or_default());
        command
    }

    /// The command that grades `class/` on `p/`.
    pub fn grading(self, project: &Project, args: &str) -> Command {
        let isolation = self.isolation;
        self.command(
            project,
            &format!("run p --submissions class --out out --isolation {isolation} {args}"),
        )
    }

    pub fn grade(self, project: &Project, args: &str) -> Run {
        project.run(&mut self.grading(project, args))
    }
}

pub fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

/// Hard links if it can, and else a copy. Another process makes it: a program that this one had
/// open for writing could not be started while other tests fork.
pub fn link_tree(from: &Path, to: &Path) {
    let copy = |flags| Command::new("cp").arg(flags).args([from, to]).output().unwrap().status;
    assert!(copy("-RTl").success() || copy("-RT").success(), "cannot copy {}", from.display());
}

/// A problem whose cases each give the program a word, and expect `ok`.
pub fn asking(settings: &str, words: &[&str]) -> Project {
    let project = Project::with(settings);
    for word in words {
        project.case(word, format!("{word}\n"), "ok\n");
    }
    project
}

/// Asserts a case's verdict, and that its reason holds `words`.
#[track_caller]
pub fn expect(run: &Run, submission: &str, case: &str, verdict: &str, words: &str) {
    let found = run.case(submission, case);
    let reason = found["reason"].as_str().unwrap_or_default();
    assert!(
        found["verdict"] == verdict && reason.contains(words),
        "{submission} on {case} should be {verdict} ({words}), but is {found}\n{}{}\n{}",
        run.text(&found["output"]),
        run.text(&found["stderr"]),
        run.stdout
    );
}

/// A figure that the judge measured.
pub fn figure(run: &Run, submission: &str, case: &str, field: &str) -> f64 {
    run.case(submission, case)[field].as_f64().unwrap()
}

/// Waits for something that must happen. The deadline only keeps a failure from hanging.
#[track_caller]
pub fn eventually<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(started.elapsed() < Duration::from_secs(90), "never saw that {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// A child of the test, which ends with it even on a failure.
pub struct Owned(pub Child);

impl Drop for Owned {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[derive(Clone)]
pub struct Process {
    pub pid: i32,
    pub parent: i32,
    pub command: String,
}

/// Every process that has not ended.
pub fn processes() -> Vec<Process> {
    let read = |entry: fs::DirEntry| {
        let pid = entry.file_name().to_str()?.parse().ok()?;
        let text = |name| fs::read(entry.path().join(name)).ok();
        let stat = String::from_utf8_lossy(&text("stat")?).into_owned();
        let mut fields = stat.rsplit_once(')')?.1.split_whitespace();
        fields.next().filter(|&state| state != "Z")?;
        let command = String::from_utf8_lossy(&text("cmdline")?).replace('\0', " ");
        Some(Process { pid, parent: fields.next()?.parse().ok()?, command })
    };
    fs::read_dir("/proc").unwrap().flatten().filter_map(read).collect()
}

/// A word that no other test has, by which to find this project's programs.
pub fn tag(project: &Project) -> String {
    format!("tag{}", project.path("").file_name().unwrap().to_string_lossy())
}

pub fn tagged(project: &Project) -> Vec<Process> {
    let tag = tag(project);
    processes().into_iter().filter(|process| process.command.contains(&tag)).collect()
}
