//! One run of one program: what is asked for, and how it ended.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Data, Digest, File, GIB, MIB, count};

/// A placeholder, in an argument or a variable, for the folder of the built program. The sandbox
/// fills in placeholders, so a [`RunSpec`] is the same wherever it runs. No real argument can hold
/// a NUL.
pub const PROGRAM_DIR: &str = "\0program";
/// A placeholder for the run's private folder for temporary files.
pub const TEMP_DIR: &str = "\0temp";

/// How programs are contained. The strongest tier comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Isolation {
    Namespaces,
    Landlock,
    None,
}

impl fmt::Display for Isolation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Namespaces => "namespaces",
            Self::Landlock => "landlock",
            Self::None => "none",
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limits {
    /// CPU time of the whole process tree.
    pub time: Duration,
    /// Resident bytes of the whole process tree.
    pub memory: u64,
    /// Bytes on standard output.
    pub output: u64,
    /// Bytes of files written.
    pub disk: u64,
    /// Processes and threads at one time.
    pub processes: u32,
}

impl Limits {
    pub const CASE: Self = Self {
        time: Duration::from_secs(2),
        memory: 512 * MIB,
        output: 64 * MIB,
        disk: 256 * MIB,
        processes: 256,
    };
    pub const BUILD: Self = Self {
        time: Duration::from_secs(60),
        memory: 2 * GIB,
        output: 64 * MIB,
        disk: GIB,
        processes: 1024,
    };
    /// The limits for checkers, interactors, validators and generators.
    pub const TOOL: Self =
        Self { time: Duration::from_secs(30), memory: 2 * GIB, output: 256 * MIB, ..Self::CASE };

    /// How long a program may take by the clock, not counting time spent queued for a CPU.
    pub fn wall(&self) -> Duration {
        self.time * 2 + Duration::from_secs(1)
    }

    /// The CPU time at which a program is stopped. It is above the limit, so that a slightly slow
    /// program can be told apart from an endless loop.
    pub fn cutoff(&self) -> Duration {
        self.time.mul_f64(1.5)
    }
}

/// Everything that decides what a run does. The cache hashes this value whole.
#[derive(Clone, Debug, Serialize)]
pub struct RunSpec {
    /// The key of the build that appears at [`PROGRAM_DIR`].
    pub program: Option<Digest>,
    pub argv: Vec<String>,
    /// How many words at the end of `argv` come from a case. They are never logged.
    #[serde(skip)]
    pub case_args: usize,
    /// The word of `argv` that is a case's shell command. It may hold the case's input and answer,
    /// so it is never logged.
    #[serde(skip)]
    pub case_command: Option<String>,
    /// The case that the run is for, by which the log names it.
    #[serde(skip)]
    pub case_name: Option<String>,
    /// Most runs of a program share these.
    pub env: Arc<BTreeMap<String, String>>,
    pub stdin: Data,
    /// Whether the working folder starts as a copy of the built program's folder.
    pub in_program: bool,
    /// Without this, the program's folder is read-only.
    pub own_folder: Option<Arc<OwnFolder>>,
    /// These are placed in the working folder, where a later file replaces an earlier one.
    pub files: Vec<File>,
    /// Files to read back from the working folder.
    pub collect: Vec<String>,
    pub exposure: Exposure,
    pub shared_folders: SharedFolders,
    pub provisions: Provisions,
    /// The names of further locales for which `C.UTF-8` stands in.
    pub other_locales: Vec<String>,
    pub limits: Limits,
}

/// What the sandbox does only for the programs that need it, so that other runs pay nothing for it.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Provisions {
    /// Standard input is a pipe, whose position nobody can move back, in place of a file.
    pub piped_input: bool,
    /// Standard output is a terminal, in place of a pipe.
    pub terminal_output: bool,
    /// Standard input is that terminal too, if the input can be typed.
    pub typed_input: bool,
    /// Standard input, a pipe or that terminal, gets each line only when the program waits for it.
    pub paced_input: bool,
    /// Each of those lines also puts [`Self::ENTER`] into the output, where a terminal would echo it.
    pub shows_enter: bool,
    /// `$USER` is the name that the machine's list of users has for the program's user.
    pub listed_user: bool,
    /// In a redirected run, that list has the usual `$USER` for the program's user.
    pub renamed_user: bool,
    /// The program counts as logged in if nobody is, so that `getlogin` finds its user.
    pub login: bool,
    /// The stack has a usual size, and not that of the memory limit. Each thread gets one as large.
    pub small_stack: bool,
    /// The code of a language, such as `pt`, for whose locales `C.UTF-8` stands in.
    pub stand_in_locale: Option<[char; 2]>,
}

impl Provisions {
    /// This is ASCII's record separator, which no text holds.
    pub const ENTER: u8 = 0x1e;
}

impl RunSpec {
    pub fn env_mut(&mut self) -> &mut BTreeMap<String, String> {
        Arc::make_mut(&mut self.env)
    }

    /// Appends arguments that come from a case, and so must not be logged.
    pub fn add_case_args(&mut self, args: &[String]) {
        self.argv.extend_from_slice(args);
        self.case_args += args.len();
    }

    /// Puts `line` in place of the case's shell command.
    pub fn replace_command(&mut self, line: String) {
        for word in self.argv.iter_mut().filter(|word| self.case_command.as_ref() == Some(word)) {
            word.clone_from(&line);
        }
        self.case_command = Some(line);
    }

    /// The command line as it is logged.
    pub fn command_line(&self) -> String {
        let own = &self.argv[..self.argv.len().saturating_sub(self.case_args)];
        let show = |word: &String| {
            if self.case_command.as_ref() == Some(word) {
                return "[the case's command]".to_owned();
            }
            let word = word.replace(PROGRAM_DIR, "PROGRAM").replace(TEMP_DIR, "TMPDIR");
            shlex::try_quote(&word).unwrap_or_default().into_owned()
        };
        let left_out = (self.case_args > 0)
            .then(|| format!("[and {} of the case]", count(self.case_args, "argument")));
        let case = self.case_name.as_ref().map(|name| format!("[for the case {name}]"));
        own.iter().map(show).chain(left_out).chain(case).collect::<Vec<_>>().join(" ")
    }

    /// Adds files to the working folder. They do not count against what the program may write.
    pub fn place(&mut self, files: impl IntoIterator<Item = File>) {
        for file in files {
            self.limits.disk += file.data.len.next_multiple_of(4096);
            self.files.push(file);
        }
    }
}

/// Gives a run its own copy of the program's folder, in which it may write. The files of the
/// working folder are found there too, since on the author's machine the two are one folder.
#[derive(Debug, Serialize)]
pub struct OwnFolder {
    /// The folder of the script that starts the program, if that is not the top one.
    pub entry_folder: Option<String>,
    /// The program's data files. A case's file may replace one of these, but never code.
    pub data: BTreeMap<String, Digest>,
    /// Whether the source asks which folder it lies in. A command then runs it from the working
    /// folder, so that the command sees what the program writes beside itself.
    pub asks_for_folder: bool,
}

/// What a run may read beyond the system's own folders.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Exposure {
    pub paths: Vec<PathBuf>,
    /// Packages that a toolchain imports from elsewhere. Nobody asked for these by name, so they
    /// stay hidden if they lie inside a problem or a submission.
    pub libraries: Vec<PathBuf>,
    /// Folders of which only some `libraries` are shown, and which the toolchain lists to find them.
    pub listable: Vec<PathBuf>,
    /// Hashes that change when the software installed at `paths` changes.
    pub fingerprints: Vec<Digest>,
    /// Whether some of it can be read by its owner alone.
    pub private: bool,
}

impl Exposure {
    pub fn add(&mut self, other: &Self) {
        for (own, more) in [
            (&mut self.paths, &other.paths),
            (&mut self.libraries, &other.libraries),
            (&mut self.listable, &other.listable),
        ] {
            own.extend(more.iter().cloned());
            own.sort();
            own.dedup();
        }
        self.fingerprints.extend(&other.fingerprints);
        self.private |= other.private;
    }
}

/// How the first process of a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum End {
    Exited(i32),
    Signaled(i32),
}

/// The limit that a run went past.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Exceeded {
    Cpu,
    Wall,
    Memory,
    Output,
    Disk,
    Processes,
}

/// What the sandbox measured. It says nothing on whether the answer is right.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Usage {
    pub end: End,
    pub exceeded: Option<Exceeded>,
    /// Whether the sandbox ended it.
    pub stopped: bool,
    pub cpu: Duration,
    pub wall: Duration,
    /// The part of `wall` spent ready to run while others had the CPUs.
    pub stalled: Duration,
    pub memory: u64,
}

impl Usage {
    /// The usage of a program that did nothing.
    pub const NOTHING: Self = Self {
        end: End::Exited(0),
        exceeded: None,
        stopped: false,
        cpu: Duration::ZERO,
        wall: Duration::ZERO,
        stalled: Duration::ZERO,
        memory: 0,
    };

    pub fn succeeded(&self) -> bool {
        self.exceeded.is_none() && self.end == End::Exited(0)
    }

    pub fn timed_out(&self) -> bool {
        matches!(self.exceeded, Some(Exceeded::Cpu | Exceeded::Wall))
    }

    /// Whether a busy machine could have changed this run's verdict, so that it must be repeated
    /// alone.
    pub fn is_borderline(&self, limits: &Limits) -> bool {
        if self.stopped {
            // Waiting for a CPU uses no CPU time, so it cannot explain half as much again.
            self.timed_out() && self.cpu <= limits.cutoff() && self.stalled > self.wall / 4
        } else {
            // The kernel sends this when the whole machine is out of memory.
            self.end == End::Signaled(libc::SIGKILL)
                || self.cpu >= limits.time.mul_f64(0.9)
                || self.wall.saturating_sub(self.stalled) >= limits.wall().mul_f64(0.9)
        }
    }
}

/// Something harmless that a program really tried to use, and that its sandbox cannot offer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Refusal {
    /// It bound a socket, and went on to accept, connect or send.
    Sockets,
    /// It made something in `/tmp`, and used that in a way that cannot be redirected.
    TempFolder,
    Inotify,
    Terminal,
    /// It listed one of the machine's folders, in which something is hidden.
    Listing,
    /// It sent `SIGTSTP` to a process that the kernel does not stop for that signal.
    StopSignal,
    /// It asked for the machine's network interfaces.
    MachineFacts,
    /// It asked for those, and went on with its work on the network, as looking up a name does.
    Survived,
    /// It has a signal handler that may have made a watched call fail.
    Interrupted,
}

/// What a run finds at `/tmp` and the other shared folders, in a sandbox that has none of its own.
///
/// A call that the launcher looks at is slow, and a signal can make it fail with `EINTR`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum SharedFolders {
    /// The launcher looks at each call that creates a file. If one does so in a shared folder, the
    /// run starts again, redirected.
    #[default]
    Watched,
    /// The launcher looks at no such call, and the folders cannot be used.
    Closed,
    /// The launcher looks at every path, and sends it to a folder of the run's own.
    Redirected,
    /// The same, but every signal handler gets `SA_RESTART`. That changes the program, so such a run
    /// only shows whether it uses a shared folder.
    Probed,
}

/// Whether a run needed [`SharedFolders::Redirected`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum SharedUse {
    /// The question does not arise in its sandbox.
    #[default]
    NotAsked,
    NotSeen,
    /// None was seen, but a signal may have interrupted the very call that would have shown it.
    Unsure,
    /// It used a shared folder, or was refused something by its path, or a signal may have made a
    /// run without redirection fail.
    Seen,
}

/// A finished run.
#[derive(Clone, Debug)]
pub struct Ran {
    pub usage: Usage,
    pub stdout: Data,
    /// The beginning and the end of standard error, safe to show.
    pub stderr: String,
    pub refused: Option<Refusal>,
    pub shared_use: SharedUse,
    /// One entry for each name in [`RunSpec::collect`].
    pub files: Vec<Option<Data>>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_doubtful_runs_are_borderline() {
        let limits = Limits { time: Duration::from_secs(1), ..Limits::CASE };
        let table = [
            // cpu, wall and stalled in ms; the limit passed; stopped; borderline
            (600, 2500, 1900, None, false, false),
            (950, 960, 0, None, false, true),
            (1200, 1210, 0, Some(Exceeded::Cpu), false, true),
            (1500, 1520, 20, Some(Exceeded::Cpu), true, false),
            (1510, 4000, 2490, Some(Exceeded::Cpu), true, false),
            (1100, 5000, 1900, Some(Exceeded::Cpu), true, true),
            (200, 5000, 1900, Some(Exceeded::Wall), true, true),
            (1, 2900, 0, None, false, true),
            (1, 3000, 0, Some(Exceeded::Wall), true, false),
            (200, 900, 700, Some(Exceeded::Memory), true, false),
        ];
        for (cpu, wall, stalled, exceeded, stopped, borderline) in table {
            let [cpu, wall, stalled] = [cpu, wall, stalled].map(Duration::from_millis);
            let usage =
                Usage { end: End::Exited(0), exceeded, stopped, cpu, wall, stalled, memory: 0 };
            assert_eq!(usage.is_borderline(&limits), borderline, "{usage:?}");
        }
    }
}
