//! Lists and measures the processes below this one, by reading `/proc`.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Read;
use std::os::fd::BorrowedFd;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;

use rustix::process::Pid;

use super::identity::read_proc;
use crate::model::Limits;
use crate::sandbox::sample::Sample;

/// The fields of a `stat` file that matter here. Times are in clock ticks.
struct Stat {
    runnable: bool,
    parent: i32,
    own_time: u64,
    reaped_time: u64,
    threads: u32,
    start_time: u64,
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
        start_time: field(22)?,
        resident: field(24)? * rustix::param::page_size() as u64,
    })
}

fn ids_in(dir: &str) -> Vec<i32> {
    fs::read_dir(dir)
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
        .collect()
}

/// Lists the descendants, parents first. It stops after `most`, because they may multiply faster
/// than it can read them.
fn walk(most: usize) -> Vec<Process> {
    static LISTS_CHILDREN: LazyLock<bool> =
        LazyLock::new(|| Path::new("/proc/thread-self/children").exists());
    let parents: Vec<(i32, i32)> = match *LISTS_CHILDREN {
        true => Vec::new(),
        false => ids_in("/proc")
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
        let Some(mut process_stat) = stat(&format!("/proc/{pid}")) else { continue };
        let threads =
            if process_stat.threads > 1 { ids_in(&format!("/proc/{pid}/task")) } else { vec![pid] };
        for thread in threads {
            pending.extend(children(pid, thread));
            // Once the main thread has exited, only the others show the process's memory.
            if thread != pid
                && (!process_stat.runnable || process_stat.resident == 0)
                && let Some(thread_stat) = stat(&format!("/proc/{pid}/task/{thread}"))
            {
                process_stat.runnable |= thread_stat.runnable;
                process_stat.resident = process_stat.resident.max(thread_stat.resident);
            }
        }
        found.push(Process { pid, stat: process_stat });
    }
    found
}

/// Returns some of the descendants. When these have been killed, another call returns the next
/// ones.
pub fn descendants() -> Vec<Pid> {
    walk(256).into_iter().filter_map(|process| Pid::from_raw(process.pid)).collect()
}

/// Whether a descendant may be waiting to read `input`, and not for time to pass or for another process.
pub fn may_wait_for(input: BorrowedFd) -> bool {
    use libc::{
        SYS_clock_nanosleep, SYS_futex, SYS_nanosleep, SYS_rt_sigsuspend, SYS_wait4, SYS_waitid,
    };
    const OTHER_WAITS: [libc::c_long; 7] = [
        -1,
        SYS_futex,
        SYS_wait4,
        SYS_waitid,
        SYS_nanosleep,
        SYS_clock_nanosleep,
        SYS_rt_sigsuspend,
    ];
    const EVENT_WAITS: &[libc::c_long] = &[
        libc::SYS_epoll_pwait,
        #[cfg(target_arch = "x86_64")]
        libc::SYS_epoll_wait,
    ];
    let argument = |word: &str| u32::from_str_radix(word.strip_prefix("0x")?, 16).ok();
    let inode = rustix::fs::fstat(input).map_or(0, |file| file.st_ino);
    let is_other_pipe = |dir: &str, fd: &str| {
        let path = format!("{dir}/fd/{}", argument(fd)?);
        let file = read_proc(|| fs::metadata(&path).ok())?;
        Some(file.file_type().is_fifo() && file.ino() != inode)
    };
    let may_wait = |dir: String, is_first: bool| {
        let Some(call) = read_proc(|| read(&format!("{dir}/syscall"))) else {
            return Path::new(&dir).exists();
        };
        let mut words = call.split_whitespace();
        match words.next().and_then(|number| number.parse().ok()) {
            Some(libc::SYS_read) => {
                words.next().and_then(|fd| is_other_pipe(&dir, fd)) != Some(true)
            }
            // An event loop says when its next timer is due, in milliseconds. Node has more loops, which read nothing.
            Some(number) if EVENT_WAITS.contains(&number) => {
                is_first
                    && !words.nth(3).and_then(argument).is_some_and(|due| (1..=2000).contains(&due))
            }
            Some(number) => !OTHER_WAITS.contains(&number),
            None => false,
        }
    };
    walk(256).into_iter().any(|Process { pid, .. }| {
        let threads = format!("/proc/{pid}/task");
        ids_in(&threads)
            .into_iter()
            .any(|thread| may_wait(format!("{threads}/{thread}"), thread == pid))
    })
}

/// Returns the size of the files on `dir`'s disk that descendants have deleted but still hold open.
pub fn unlinked_bytes(dir: &Path) -> u64 {
    dir.metadata().map_or(0, |dir| open_unlinked_bytes(|file| file.dev() == dir.dev()))
}

/// Returns the size of the files from `memfd_create` that descendants hold open, apart from the one
/// with the inode `input`.
pub fn memory_file_bytes(input: u64) -> u64 {
    static DEVICE: LazyLock<Option<u64>> = LazyLock::new(|| {
        let file = rustix::fs::memfd_create("probe", rustix::fs::MemfdFlags::CLOEXEC).ok()?;
        Some(File::from(file).metadata().ok()?.dev())
    });
    open_unlinked_bytes(|file| Some(file.dev()) == *DEVICE && file.ino() != input)
}

fn open_unlinked_bytes(counts: impl Fn(&fs::Metadata) -> bool) -> u64 {
    let open = walk(1024).into_iter().flat_map(|process| {
        fs::read_dir(format!("/proc/{}/fd", process.pid)).into_iter().flatten().flatten()
    });
    let unlinked = open
        .filter_map(|fd| read_proc(|| fs::metadata(fd.path()).ok()))
        .filter(|file| file.nlink() == 0 && counts(file));
    unlinked.map(|file| (file.ino(), file.blocks() * 512)).collect::<HashMap<_, _>>().values().sum()
}

/// Samples one run's processes.
#[derive(Default)]
pub struct TreeSampler {
    /// The CPU time of each process when it was last seen, by pid and start time. It is kept here
    /// because the kernel forgets a child's time if the parent ignores SIGCHLD.
    seen: HashMap<(i32, u64), u64>,
    samples: u32,
}

impl TreeSampler {
    /// Measures the run now. `reaped` is the CPU time of the processes that the launcher has
    /// already reaped. Memory only needs to be measured exactly if it may be above `memory_floor`.
    pub fn sample(&mut self, reaped: Duration, memory_floor: u64, limits: &Limits) -> Sample {
        let processes = walk(limits.processes as usize + 1);
        let (mut sample, mut live_ticks) = (Sample::default(), 0);
        for Process { pid, stat } in &processes {
            self.seen.insert((*pid, stat.start_time), stat.own_time);
            live_ticks += stat.own_time + stat.reaped_time;
            sample.memory += stat.resident;
            sample.tasks += stat.threads;
            sample.runnable |= stat.runnable;
        }
        let time = |ticks: u64| {
            Duration::from_millis(ticks * 1000 / rustix::param::clock_ticks_per_second())
        };
        sample.cpu = (reaped + time(live_ticks)).max(time(self.seen.values().sum()));
        self.samples += 1;
        if processes.len() > 1 {
            // This sum counts shared pages many times. The true figure is costly to measure, so it
            // is measured whenever it could exceed the limit, and otherwise only now and then.
            let needs_exact = sample.memory > limits.memory
                || sample.memory > memory_floor && self.samples % 10 == 3;
            sample.memory = if needs_exact { proportional_set_size(&processes) } else { 0 };
        }
        sample
    }
}

/// Returns the memory of all `processes`, with each shared page counted once.
fn proportional_set_size(processes: &[Process]) -> u64 {
    const KCMP_VM: i32 = 1;
    let share = |Process { pid, stat }: &Process| {
        // Between `vfork` and `exec`, a child uses its parent's memory and has none of its own.
        // SAFETY: the call takes no pointers.
        if unsafe { libc::syscall(libc::SYS_kcmp, *pid, stat.parent, KCMP_VM, 0, 0) } == 0 {
            return 0;
        }
        let rollup = read_proc(|| read(&format!("/proc/{pid}/smaps_rollup"))).unwrap_or_default();
        let kib = rollup.lines().find_map(|line| {
            line.strip_prefix("Pss:")?.split_whitespace().next()?.parse::<u64>().ok()
        });
        // The figure is missing if the process has just ended and left its shared pages to the
        // others, or if it hides the figure. Its resident size is then used, which is 0 if it has
        // ended.
        kib.map_or_else(|| threads_resident(*pid), |kib| kib * 1024)
    };
    // Shared pages move between processes while these are read one by one, so the lower of two
    // readings is used.
    let total = || processes.iter().map(share).sum::<u64>();
    total().min(total())
}

fn threads_resident(pid: i32) -> u64 {
    let threads = ids_in(&format!("/proc/{pid}/task"));
    threads
        .into_iter()
        .filter_map(|thread| stat(&format!("/proc/{pid}/task/{thread}")))
        .map(|stat| stat.resident)
        .max()
        .unwrap_or(0)
}
