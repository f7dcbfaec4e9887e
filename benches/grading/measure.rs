//! Timing contenders in turn, and the contenders that several workloads share.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

pub const JOBS: usize = 2;

/// Runs once, and returns its peak memory in MiB if it knows it.
pub type Contender<'a> = &'a dyn Fn() -> Option<f64>;

/// One contender's time in each round, and its largest memory.
#[derive(Default)]
pub struct Measured {
    seconds: Vec<f64>,
    mib: Option<f64>,
}

/// The contenders take turns, so that a machine whose speed drifts is the same for all in a round.
pub fn race<const N: usize>(rounds: usize, contenders: [Contender; N]) -> [Measured; N] {
    let mut all = contenders.map(|_| Measured::default());
    for _ in 0..rounds {
        for (contender, measured) in contenders.iter().zip(&mut all) {
            let started = Instant::now();
            let mib = contender();
            measured.seconds.push(started.elapsed().as_secs_f64());
            measured.mib = measured.mib.into_iter().chain(mib).reduce(f64::max);
        }
    }
    all
}

/// The least, the median and the greatest.
fn spread(mut values: Vec<f64>) -> [f64; 3] {
    values.sort_by(f64::total_cmp);
    [0, values.len() / 2, values.len() - 1].map(|index| values[index])
}

/// Prints a row: what was measured, against what, and the most that the ratio should be. The ratio
/// is taken in each round, and shown as its median and range.
pub fn row(what: &str, measured: &Measured, baseline: (&str, &Measured), target: Option<f64>) {
    let rounds = measured.seconds.iter().zip(&baseline.1.seconds);
    let [least, ratio, greatest] = spread(rounds.map(|(own, base)| own / base).collect());
    let median = |measured: &Measured| spread(measured.seconds.clone())[1];
    let memory = measured.mib.map(|mib| format!("{mib:.0} MiB")).unwrap_or_default();
    let verdict = target
        .map(|most| format!("target {most:.3}× {}", if ratio <= most { "met" } else { "MISSED" }));
    println!(
        "{what:42} {:8.3} s {memory:>8} {ratio:7.3}× {:14} {:26} {}",
        median(measured),
        format!("({least:.2}–{greatest:.2})"),
        format!("{} ({:.3} s)", baseline.0, median(baseline.1)),
        verdict.unwrap_or_default()
    );
}

/// Prints whether the peak memory stayed under `most` MiB.
pub fn memory_row(measured: &Measured, most: f64) {
    let is_met = measured.mib.is_some_and(|mib| mib < most);
    println!("  memory: target {most} MiB {}", if is_met { "met" } else { "MISSED" });
}

/// A folder for one workload, with its problem in `p/` and its class in `class/`.
pub struct Workload {
    dir: tempfile::TempDir,
    runs: AtomicUsize,
}

impl Workload {
    pub fn new() -> Self {
        Self { dir: tempfile::tempdir().unwrap(), runs: AtomicUsize::new(0) }
    }

    pub fn path(&self, path: &str) -> PathBuf {
        let path = self.dir.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    pub fn write(&self, path: &str, text: impl AsRef<[u8]>) {
        fs::write(self.path(path), text).unwrap();
    }

    /// Cases that ask for a sum.
    pub fn sums(&self, count: usize) {
        for n in 0..count {
            self.write(&format!("p/cases/{n}.in"), format!("{n} 7\n"));
            self.write(&format!("p/cases/{n}.out"), format!("{}\n", n + 7));
        }
    }

    /// Runs a shell command here, and returns the peak memory of its largest process.
    #[expect(clippy::zombie_processes, reason = "wait4 reaps it")]
    pub fn shell(&self, line: &str, code: i32) -> f64 {
        let mut command = Command::new("sh");
        let child = command
            .args(["-c", line])
            .current_dir(self.dir.path())
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        let mut status = 0;
        // SAFETY: all zeros is a valid `rusage`, and both pointers outlive the call.
        let usage = unsafe {
            let mut usage: libc::rusage = std::mem::zeroed();
            libc::wait4(child.id() as i32, &mut status, 0, &mut usage);
            usage
        };
        assert_eq!(libc::WEXITSTATUS(status), code, "{line}");
        usage.ru_maxrss as f64 / 1024.0
    }

    /// The whole `judge run`, with an empty cache and a new folder for its reports.
    pub fn judge(&self, args: &str, code: i32) -> Option<f64> {
        self.runs.fetch_add(1, Ordering::Relaxed);
        self.judge_again(args, code)
    }

    /// The same with the cache and the reports that the last run left.
    pub fn judge_again(&self, args: &str, code: i32) -> Option<f64> {
        let (judge, run) = (env!("CARGO_BIN_EXE_judge"), self.runs.load(Ordering::Relaxed));
        let cache = format!("XDG_CACHE_HOME=\"$PWD/cache{run}\"");
        Some(self.shell(&format!("{cache} exec '{judge}' run p {args} --out out{run} --jobs {JOBS} --isolation namespaces"), code))
    }

    /// `judge report` on the results in `stored/`.
    pub fn report(&self) -> Option<f64> {
        Some(self.shell(&format!("exec '{}' report stored", env!("CARGO_BIN_EXE_judge")), 0))
    }

    /// Spawns `argv` on each case and compares its output. No limits, no isolation and no report.
    pub fn bare_loop(&self, argv: &[&Path], cases: usize) -> Option<f64> {
        let (next, dir) = (AtomicUsize::new(0), self.path("p/cases"));
        let work = || {
            for n in std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed))
                .take_while(|&n| n < cases)
            {
                let input = File::open(dir.join(format!("{n}.in"))).unwrap();
                let mut command = Command::new(argv[0]);
                // Cargo's library path would slow every start, and the judge's programs do not get it.
                let output = command
                    .args(&argv[1..])
                    .env_clear()
                    .stdin(input)
                    .stderr(Stdio::inherit())
                    .output()
                    .unwrap();
                assert_eq!(output.stdout, fs::read(dir.join(format!("{n}.out"))).unwrap());
            }
        };
        std::thread::scope(|scope| (0..JOBS).for_each(|_| drop(scope.spawn(work))));
        None
    }

    pub fn shell_loop(&self, program: &str) -> Option<f64> {
        let cases = format!(
            "for i in \"$@\"; do timeout 2 {program} < $i | diff - ${{i%.in}}.out || exit 255; done"
        );
        self.shell(
            &format!(
                "ls p/cases/*.in | env -u LD_LIBRARY_PATH xargs -n 100 -P {JOBS} sh -c '{cases}' sh"
            ),
            0,
        );
        None
    }

    /// `oj test`. Its update check finds fresh answers in its cache, so it stays off the network.
    pub fn oj(&self, program: &str) -> Option<f64> {
        let now = std::time::UNIX_EPOCH.elapsed().unwrap().as_secs();
        let entry = serde_json::json!({ "time": now, "version": "0.0.0" });
        let known =
            serde_json::json!({ "online-judge-tools": entry, "online-judge-api-client": entry });
        self.write("oj/online-judge-tools/pypi.json", known.to_string());
        self.shell(&format!("env -u LD_LIBRARY_PATH XDG_CACHE_HOME=\"$PWD/oj\" oj test -d p/cases -c '{program}' -j {JOBS} 2>&1"), 0);
        None
    }
}

/// What a command prints, if it is installed and succeeds.
pub fn ask(line: &str) -> Option<String> {
    let output = Command::new("sh")
        .args(["-c", line])
        .output()
        .ok()
        .filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
