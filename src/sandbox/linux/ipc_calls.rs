//! Gives a run under `landlock` System V objects and POSIX message queues of its own.
//!
//! The launcher creates each one without a key or a lasting name, lets the run use no others, and
//! removes them when the run ends.
#![allow(non_upper_case_globals, reason = "system calls keep the names that `libc` gives them")]

use std::collections::HashMap;
use std::ffi::{CString, OsString};
use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};

use libc::*;
use rustix::fs::{Mode, OFlags};

use super::caller::{Answer, Caller, error};
use super::syscall_result;

/// The machine's tables are shared, so one run may only fill a small part of them.
const MOST_OBJECTS: usize = 256;
const MOST_SEMAPHORES_IN_SET: u64 = 1024;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Memory,
    Semaphores,
    Queue,
}

#[derive(Clone, Copy)]
struct Object {
    kind: Kind,
    key: i32,
    id: i32,
}

impl Object {
    /// Makes this kind's `ctl` call. The buffer is larger than any of their structures.
    fn control(self, command: i32, buffer: &mut [u32; 64]) -> io::Result<i64> {
        let buffer = buffer.as_mut_ptr();
        // SAFETY: no command uses more of the buffer than its structure's size.
        syscall_result(unsafe {
            match self.kind {
                Kind::Memory => syscall(SYS_shmctl, self.id, command, buffer),
                Kind::Semaphores => syscall(SYS_semctl, self.id, 0, command, buffer),
                Kind::Queue => syscall(SYS_msgctl, self.id, command, buffer),
            }
        })
    }
}

pub struct IpcCalls {
    owner: Option<u32>,
    objects: Vec<Object>,
    queues: HashMap<OsString, OwnedFd>,
}

impl IpcCalls {
    pub fn new(owner: Option<u32>) -> Self {
        Self { owner, objects: Vec::new(), queues: HashMap::new() }
    }

    /// Returns `None` if the call is not one of these.
    pub fn answer(&mut self, caller: &Caller) -> Option<io::Result<Answer>> {
        let [first, second, third, ..] = caller.args;
        let (id, none) = (first as i32, IPC_STAT as u64);
        Some(match caller.call {
            SYS_shmget => self.get(Kind::Memory, id, second, third as i32),
            SYS_semget => self.get(Kind::Semaphores, id, second, third as i32),
            SYS_msgget => self.get(Kind::Queue, id, 0, second as i32),
            SYS_shmat => self.allow(Kind::Memory, id, none),
            SYS_shmctl => self.allow(Kind::Memory, id, second),
            SYS_shmdt => Ok(Answer::Continue),
            SYS_semop | SYS_semtimedop => self.allow(Kind::Semaphores, id, none),
            SYS_semctl => self.allow(Kind::Semaphores, id, third),
            SYS_msgsnd | SYS_msgrcv => self.allow(Kind::Queue, id, none),
            SYS_msgctl => self.allow(Kind::Queue, id, second),
            SYS_mq_open => self.open_queue(caller),
            SYS_mq_unlink => {
                caller.string(first).and_then(|name| match self.queues.remove(&name) {
                    Some(_) => Ok(Answer::Value(0)),
                    None => error(ENOENT),
                })
            }
            _ => return None,
        })
    }

    fn get(&mut self, kind: Kind, key: i32, size: u64, flags: i32) -> io::Result<Answer> {
        if key != IPC_PRIVATE {
            match self.objects.iter().find(|object| object.kind == kind && object.key == key) {
                Some(_) if flags & IPC_CREAT != 0 && flags & IPC_EXCL != 0 => return error(EEXIST),
                Some(object) => return Ok(Answer::Value(object.id.into())),
                None if flags & IPC_CREAT == 0 => return error(ENOENT),
                None => {}
            }
        }
        let is_too_large = kind == Kind::Semaphores && size as u32 as u64 > MOST_SEMAPHORES_IN_SET;
        if self.objects.len() >= MOST_OBJECTS || is_too_large {
            return error(ENOSPC);
        }
        // SAFETY: the calls take no pointers.
        let id = syscall_result(unsafe {
            match kind {
                Kind::Memory => syscall(SYS_shmget, IPC_PRIVATE, size, 0o600),
                Kind::Semaphores => syscall(SYS_semget, IPC_PRIVATE, size, 0o600),
                Kind::Queue => syscall(SYS_msgget, IPC_PRIVATE, 0o600),
            }
        })?;
        let object = Object { kind, key, id: id as i32 };
        self.objects.push(object);
        if let Some(owner) = self.owner {
            // Each structure starts with the key, the owner and the group.
            let mut status = [0; 64];
            object.control(IPC_STAT, &mut status)?;
            status[1..3].fill(owner);
            object.control(IPC_SET, &mut status)?;
        }
        Ok(Answer::Value(id))
    }

    /// Lets a call through if it is on one of the run's objects. The id is in a register, which the
    /// program cannot change while it waits.
    fn allow(&mut self, kind: Kind, id: i32, command: u64) -> io::Result<Answer> {
        const IPC_64: i32 = 0x100;
        const GETPID_TO_SETALL: std::ops::RangeInclusive<i32> = 11..=17;
        let is_own = |object: &Object| object.kind == kind && object.id == id;
        let Some(index) = self.objects.iter().position(is_own) else { return error(EINVAL) };
        match command as i32 & !IPC_64 {
            IPC_RMID => {
                self.objects.swap_remove(index).control(IPC_RMID, &mut [0; 64]).map(Answer::Value)
            }
            // This could open the object to the machine's other users.
            IPC_SET => Ok(Answer::Value(0)),
            IPC_STAT => Ok(Answer::Continue),
            command if kind == Kind::Semaphores && GETPID_TO_SETALL.contains(&command) => {
                Ok(Answer::Continue)
            }
            // The other commands describe the machine's objects.
            _ => error(EINVAL),
        }
    }

    fn open_queue(&mut self, caller: &Caller) -> io::Result<Answer> {
        let [name, flags, _, attributes, ..] = caller.args;
        let (name, flags) = (caller.string(name)?, flags as i32);
        if self.queues.contains_key(&name) {
            if flags & O_CREAT != 0 && flags & O_EXCL != 0 {
                return error(EEXIST);
            }
        } else if flags & O_CREAT == 0 {
            return error(ENOENT);
        } else if self.queues.len() >= MOST_OBJECTS {
            return error(ENOSPC);
        } else {
            let attributes = (attributes != 0).then(|| caller.words(attributes)).transpose()?;
            self.queues.insert(name.clone(), create_queue(attributes)?);
        }
        let path = format!("/proc/self/fd/{}", self.queues[&name].as_raw_fd());
        let how = OFlags::from_bits_retain((flags & (O_ACCMODE | O_NONBLOCK)) as u32);
        Ok(Answer::Descriptor(rustix::fs::open(path, how | OFlags::CLOEXEC, Mode::empty())?, true))
    }

    /// Returns the resident size of the run's shared memory, which need not be attached anywhere.
    pub fn shared_memory(&self) -> u64 {
        let is_own = |id: &str| {
            let mut segments = self.objects.iter().filter(|object| object.kind == Kind::Memory);
            segments.any(|object| id.parse() == Ok(object.id))
        };
        if self.objects.is_empty() {
            return 0;
        }
        let table = std::fs::read_to_string("/proc/sysvipc/shm").unwrap_or_default();
        let resident = |row: &str| {
            let columns: Vec<_> = row.split_whitespace().collect();
            columns.get(14).filter(|_| is_own(columns[1]))?.parse::<u64>().ok()
        };
        table.lines().filter_map(resident).sum()
    }
}

/// Creates a message queue that has no name.
fn create_queue(attributes: Option<[u64; 8]>) -> io::Result<OwnedFd> {
    let now = std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
    let name = CString::new(format!("judge-{}-{now}", std::process::id()))?;
    let attributes = attributes.as_ref().map_or(std::ptr::null(), |words| words.as_ptr());
    let flags = O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC;
    // SAFETY: the attributes, if any, have the layout of `struct mq_attr`. The descriptor is new.
    unsafe {
        let fd = syscall_result(syscall(SYS_mq_open, name.as_ptr(), flags, 0o600, attributes))?;
        syscall(SYS_mq_unlink, name.as_ptr());
        Ok(OwnedFd::from_raw_fd(fd as i32))
    }
}

impl Drop for IpcCalls {
    fn drop(&mut self) {
        for object in &self.objects {
            let _ = object.control(IPC_RMID, &mut [0; 64]);
        }
    }
}
