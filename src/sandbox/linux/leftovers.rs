//! Under `namespaces`, keeps the loopback network and the IPC objects of one run from the next. A
//! new namespace takes longer than a small run, so one is only made after a run has used the old.

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use rustix::mount::{MountFlags, UnmountFlags, mount, unmount};
use rustix::net::{AddressFamily, SocketType};

use super::syscall_result;
use crate::sandbox::folder::make_dir;

pub struct Leftovers {
    /// The network's counters. There are none if the loopback device could not be started.
    traffic: Option<Unused>,
    /// The folder that lists POSIX message queues, and its size when it is empty. There is none if
    /// the kernel has no such queues.
    queues: Option<(File, u64)>,
    queues_path: PathBuf,
}

/// A file in `/proc`, and what it held before any program ran.
struct Unused(File, Vec<u8>);

fn contents(file: &File) -> io::Result<Vec<u8>> {
    // The loopback device comes first, after two lines of headings.
    let mut bytes = vec![0; 400];
    let read = file.read_at(&mut bytes, 0)?;
    bytes.truncate(read);
    Ok(bytes)
}

impl Leftovers {
    pub fn new(dir: &Path) -> io::Result<Self> {
        let queues_path = dir.join("queues");
        make_dir(&queues_path, 0o700)?;
        Ok(Self {
            traffic: start_loopback().ok(),
            queues: mount_queues(&queues_path).ok(),
            queues_path,
        })
    }

    /// Returns the folder of message queues. Without it, one that a run left would not be noticed.
    pub fn queues(&self) -> Option<&Path> {
        self.queues.is_some().then_some(&self.queues_path)
    }

    /// Removes what the last run left. Returns whether the folder of queues is now another one.
    pub fn remove(&mut self) -> io::Result<bool> {
        let has_queues = match &self.queues {
            Some((folder, empty)) => folder.metadata()?.len() != *empty,
            None => false,
        };
        let is_renewed = has_queues || has_ipc_objects();
        if is_renewed {
            // SAFETY: the call takes no pointers. It destroys the old namespace and all that is in
            // it.
            syscall_result(unsafe { libc::unshare(libc::CLONE_NEWIPC) })?;
            if self.queues.take().is_some() {
                unmount(&self.queues_path, UnmountFlags::DETACH)?;
                self.queues = Some(mount_queues(&self.queues_path)?);
            }
        }
        // A closed connection holds its port for a while.
        if let Some(Unused(file, before)) = &self.traffic
            && contents(file)? != *before
        {
            // SAFETY: the call takes no pointers.
            syscall_result(unsafe { libc::unshare(libc::CLONE_NEWNET) })?;
            self.traffic = Some(start_loopback()?);
        }
        Ok(is_renewed)
    }
}

fn start_loopback() -> io::Result<Unused> {
    let counters = File::open("/proc/self/net/dev")?;
    let socket = rustix::net::socket(AddressFamily::INET, SocketType::DGRAM, None)?;
    // SAFETY: all zeros is a valid `ifreq`, which is the type that this request reads.
    syscall_result(unsafe {
        let mut request: libc::ifreq = std::mem::zeroed();
        request.ifr_name[..2].copy_from_slice(&[b'l' as _, b'o' as _]);
        request.ifr_ifru.ifru_flags = libc::IFF_UP as _;
        libc::ioctl(socket.as_raw_fd(), libc::SIOCSIFFLAGS as _, &request)
    })?;
    let before = contents(&counters)?;
    Ok(Unused(counters, before))
}

fn mount_queues(path: &Path) -> io::Result<(File, u64)> {
    let flags = MountFlags::NOSUID | MountFlags::NODEV | MountFlags::NOEXEC;
    mount("mqueue", path, "mqueue", flags, None)?;
    let folder = File::open(path)?;
    let size = folder.metadata()?.len();
    Ok((folder, size))
}

/// Returns the resident size of this namespace's System V shared memory.
pub fn shared_memory() -> u64 {
    (shm_info().resident * rustix::param::page_size()) as u64
}

/// The kernel's `struct shm_info`, which describes the System V shared memory of this IPC
/// namespace. Sizes are in pages.
#[derive(Default)]
#[repr(C)]
struct ShmInfo {
    count: libc::c_int,
    total: usize,
    resident: usize,
    swap: [usize; 3],
}

fn shm_info() -> ShmInfo {
    const SHM_INFO: i32 = 14;
    let mut shm_info = ShmInfo::default();
    // SAFETY: the pointer is to the structure that this call fills.
    unsafe { libc::syscall(libc::SYS_shmctl, 0, SHM_INFO, &raw mut shm_info) };
    shm_info
}

/// Returns whether this IPC namespace holds any System V shared memory, semaphores or queues.
fn has_ipc_objects() -> bool {
    const MSG_INFO: i32 = 12;
    const SEM_INFO: i32 = 19;
    let (mut sem, mut msg) = ([0i32; 32], [0i32; 32]);
    // SAFETY: each buffer is larger than the structure that its call fills.
    unsafe {
        libc::syscall(libc::SYS_semctl, 0, 0, SEM_INFO, sem.as_mut_ptr());
        libc::syscall(libc::SYS_msgctl, 0, MSG_INFO, msg.as_mut_ptr());
    }
    // These fields are `semusz` and `msgpool`. Each counts the objects that exist.
    shm_info().count > 0 || sem[7] > 0 || msg[0] > 0
}
