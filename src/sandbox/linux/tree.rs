//! The processes below this one, as `/proc` shows them.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;

use rustix::process::Pid;

use super::identity::inspect;
use crate::model::Limits;
use crate::sandbox::process::Sample;

/// The fields of a `stat` file that matter here. Times are in clock ticks.
struct Stat {
    runnable: bool,
    parent: i32,
    own_time: u64,
    reaped_time: u64,
    threads: u32,
    born: u64,
    resident: u64,
}

struct Process {
    pid: i32,
    stat: Stat,
}

fn read(path: &str) -> Option<String> {
    let mut bytes = Vec::with_capacity(1024);
    File::open(path).ok()?.take(1 << 20).read_to_end(&mut bytes).ok()?;
    // A program chooses its own name, which need not be UTF-8.
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

fn stat(dir: &str) -> Option<Stat> {
    let text = read(&format!("{dir}/stat"))?;
    let fields: Vec<_> = text.rsplit_once(')')?.1.split_whitespace().collect();
    let field = |number: usize| fields.get(number - 3)?.parse::<u64>().ok();
    Some(Stat {
        runnable: fields.first() == Some(&"R"),
        parent: field(4)? as i32,
        own_time: field(14)? + field(15)?,
        reaped_time: field(16)? + field(17)?,
        threads: field(20)? as u32,
        born: field(22)?,
        resident: field(24)? * rustix::param::page_size() as u64,
    })
}

fn numbers_in(dir: &str) -> Vec<i32> {
    fs::read_dir(dir)
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
        .collect()
}

/// The descendants, parents first. It stops after `most`, since they may multiply faster than it reads.
fn walk(most: usize) -> Vec<Process> {
    static LISTS_CHILDREN: LazyLock<bool> =
        LazyLock::new(|| Path::new("/proc/thread-self/children").exists());
    let parents: Vec<(i32, i32)> = match *LISTS_CHILDREN {
        true => Vec::new(),
        false => numbers_in("/proc")
            .into_iter()
            .filter_map(|pid| Some((pid, stat(&format!("/proc/{pid}"))?.parent)))
            .collect(),
    };
    let children = |pid: i32, thread: i32| -> Vec<i32> {
        if *LISTS_CHILDREN {
            let list = read(&format!("/proc/{pid}/task/{thread}/children")).unwrap_or_default();
            return list.split_whitespace().filter_map(|child| child.parse().ok()).collect();
        }
        parents.iter().filter(|&&(_, parent)| parent == thread).map(|&(child, _)| child).collect()
    };
    let own = rustix::process::getpid().as_raw_nonzero().get();
    let (mut pending, mut found) = (children(own, own), Vec::new());
    while let Some(pid) = pending.pop().filter(|_| found.len() < most) {
        let Some(mut whole) = stat(&format!("/proc/{pid}")) else { continue };
        let threads =
            if whole.threads > 1 { numbers_in(&format!("/proc/{pid}/task")) } else { vec![pid] };
        for thread in threads {
            pending.extend(children(pid, thread));
            // Once the main thread has exited, only the others show the process's memory.
            if thread != pid
                && (!whole.runnable || whole.resident == 0)
                && let Some(one) = stat(&format!("/proc/{pid}/task/{thread}"))
            {
                whole.runnable |= one.runnable;
                whole.resident = whole.resident.max(one.resident);
            }
        }
        found.push(Process { pid, stat: whole });
    }
    found
}

/// Enough of the descendants to go on with: ending them brings the next ones into view.
pub fn descendants() -> Vec<Pid> {
    walk(256).into_iter().filter_map(|process| Pid::from_raw(process.pid)).collect()
}

/// The size of files on `dir`'s disk that descendants have deleted, but hold open.
pub fn unlinked_bytes(dir: &Path) -> u64 {
    let open = walk(1024).into_iter().flat_map(|process| {
        fs::read_dir(format!("/proc/{}/fd", process.pid)).into_iter().flatten().flatten()
    });
    let unlinked = open.filter_map(|fd| inspect(|| fs::metadata(fd.path()).ok())).filter(|file| {
        file.nlink() == 0 && dir.metadata().is_ok_and(|dir| dir.dev() == file.dev())
    });
    unlinked.map(|file| (file.ino(), file.blocks() * 512)).collect::<HashMap<_, _>>().values().sum()
}

/// Samples one run's processes.
#[derive(Default)]
pub struct Tree {
    /// The CPU time of each process when it was last seen, by pid and birth. A parent that ignores
    /// SIGCHLD makes the kernel forget it.
    seen: HashMap<(i32, u64), u64>,
    samples: u32,
}

impl Tree {
    /// `reaped` is the CPU time of those that the launcher has already reaped. Memory up to
    /// `notable` need not be measured.
    pub fn sample(&mut self, reaped: Duration, notable: u64, limits: &Limits) -> Sample {
        let processes = walk(limits.processes as usize + 1);
        let (mut sample, mut alive) = (Sample::default(), 0);
        for Process { pid, stat } in &processes {
            self.seen.insert((*pid, stat.born), stat.own_time);
            alive += stat.own_time + stat.reaped_time;
            sample.memory += stat.resident;
            sample.tasks += stat.threads;
            sample.runnable |= stat.runnable;
        }
        let time = |ticks: u64| {
            Duration::from_millis(ticks * 1000 / rustix::param::clock_ticks_per_second())
        };
        sample.cpu = (reaped + time(alive)).max(time(self.seen.values().sum()));
        self.samples += 1;
        if processes.len() > 1 {
            // The sum counts shared pages many times. The true figure is costly, so it is taken
            // whenever it could pass the limit, and otherwise only now and then.
            let wanted =
                sample.memory > limits.memory || sample.memory > notable && self.samples % 10 == 3;
            sample.memory = if wanted { proportional(&processes) } else { 0 };
        }
        sample
    }
}

/// The memory of all `processes`, with each shared page counted once.
fn proportional(processes: &[Process]) -> u64 {
    const KCMP_VM: i32 = 1;
    let share = |Process { pid, stat }: &Process| {
        // Between `vfork` and `exec` a child has no memory but its parent's.
        // SAFETY: no pointers.
        if unsafe { libc::syscall(libc::SYS_kcmp, *pid, stat.parent, KCMP_VM, 0, 0) } == 0 {
            return 0;
        }
        let rollup = inspect(|| read(&format!("/proc/{pid}/smaps_rollup"))).unwrap_or_default();
        let kib = rollup.lines().find_map(|line| {
            line.strip_prefix("Pss:")?.split_whitespace().next()?.parse::<u64>().ok()
        });
        // It may have ended just now, and left its shared pages to the others. Or it is hiding.
        kib.map_or_else(|| threads_resident(*pid), |kib| kib * 1024)
    };
    // Pages change hands while processes are read one by one, so the lower of two readings counts.
    let total = || processes.iter().map(share).sum::<u64>();
    total().min(total())
}

fn threads_resident(pid: i32) -> u64 {
    let threads = numbers_in(&format!("/proc/{pid}/task"));
    threads
        .into_iter()
        .filter_map(|thread| stat(&format!("/proc/{pid}/task/{thread}")))
        .map(|stat| stat.resident)
        .max()
        .unwrap_or(0)
}
