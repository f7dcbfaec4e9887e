//! The environment in which a launcher runs programs. It is prepared before each run, and cleaned
//! after it.

use std::io;
use std::os::fd::BorrowedFd;
use std::path::PathBuf;

use rustix::process::Pid;

use super::process::{Exec, inherited_limit_notes};
use super::run_dirs::RunDirs;
use super::wire::{RunRequest, Setup};
use super::{folder, os};
use crate::model::{Exceeded, Isolation, Limits, MIB, Refusal, SharedFolders, SharedUse, Usage};

pub struct RunEnvironment {
    dir: PathBuf,
    /// This is `None` under `--isolation none`.
    isolator: Option<os::Isolator>,
    /// Whether the last run ended before its first sample, and printed little.
    pub last_run_was_brief: bool,
}

impl RunEnvironment {
    /// Sets up the environment. Also returns notes on what the kernel cannot enforce.
    pub fn new(setup: Setup) -> io::Result<(Self, Vec<String>)> {
        let mut notes = inherited_limit_notes();
        notes.extend(os::disable_aslr());
        let isolator = (setup.isolation != Isolation::None)
            .then(|| os::Isolator::new(&setup, &mut notes))
            .transpose()?;
        let environment = Self { dir: setup.dir, isolator, last_run_was_brief: false };
        folder::make_dir(&environment.spool(), 0o700)?;
        Ok((environment, notes))
    }

    /// Returns the folder where large outputs are stored until the judge takes them.
    pub fn spool(&self) -> PathBuf {
        self.dir.join("spool")
    }

    pub fn prepare(&mut self, request: &RunRequest, shared: SharedFolders) -> io::Result<RunDirs> {
        match &mut self.isolator {
            Some(isolator) => isolator.prepare(request, shared),
            None => folder::make_run_dirs(&self.dir, request, None),
        }
    }

    pub fn spawn(&mut self, mut exec: Exec, dirs: &RunDirs, limits: &Limits) -> io::Result<Pid> {
        // A program that the judge has just written may still be open for writing, in a child that
        // another of the judge's threads is starting. `exec` fails until it is closed, so it is
        // retried.
        let mut tries = 0;
        loop {
            let spawned = match &mut self.isolator {
                Some(isolator) => isolator.spawn(&mut exec, dirs, limits),
                None => exec.spawn(&dirs.work),
            };
            match spawned {
                Err(error) if error.kind() == io::ErrorKind::ExecutableFileBusy && tries < 100 => {
                    tries += 1
                }
                Err(error) => {
                    return Err(io::Error::other(
                        dirs.strip_paths(format!("cannot start {}: {error}", exec.argv[0])),
                    ));
                }
                Ok(pid) => return Ok(pid),
            }
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
    }

    /// Returns a descriptor that becomes readable when the program has made a system call that the
    /// launcher must allow or refuse.
    pub fn seccomp_listener(&self) -> Option<BorrowedFd<'_>> {
        self.isolator.as_ref()?.seccomp_listener()
    }

    pub fn answer_notification(&mut self, first: Pid) {
        if let Some(isolator) = &mut self.isolator {
            isolator.answer_notification(first);
        }
    }

    /// Answers the calls that the launcher has kept waiting, if it now can.
    pub fn resume_calls(&mut self) {
        if let Some(isolator) = &mut self.isolator {
            isolator.resume_calls();
        }
    }

    /// Returns whether [`Self::must_restart`] can come true for the run that is prepared.
    pub fn may_restart(&self) -> bool {
        self.isolator.as_ref().is_some_and(os::Isolator::may_restart)
    }

    /// Returns whether the program wants `/tmp`, so that it must start again with that redirected.
    pub fn must_restart(&self) -> bool {
        self.isolator.as_ref().is_some_and(os::Isolator::must_restart)
    }

    pub fn shared_use(&self) -> SharedUse {
        self.isolator.as_ref().map_or(SharedUse::NotAsked, os::Isolator::shared_use)
    }

    pub fn refused(&self) -> Option<Refusal> {
        self.isolator.as_ref()?.refused()
    }

    /// Returns the memory that the run holds but that none of its processes has mapped.
    pub fn detached_memory(&self) -> u64 {
        self.isolator.as_ref().map_or(0, os::Isolator::detached_memory)
    }

    /// Returns whether the run has used up its disk space.
    pub fn is_full(&self, dirs: &RunDirs, limits: &Limits) -> bool {
        match &dirs.host_dir {
            Some(run) => folder::size(run).is_none_or(|size| {
                size + os::unlinked_bytes(run) > folder::round_up_to_pages(limits.disk)
            }),
            None => rustix::fs::statvfs(&dirs.work)
                .is_ok_and(|free| free.f_bavail == 0 || free.f_favail == 0),
        }
    }

    /// Fails if the host's disk is full or nearly so. The program shares that disk with the judge,
    /// so it may have failed through no fault of its own.
    pub fn check_host_disk(
        &self,
        dirs: &RunDirs,
        usage: &Usage,
        limits: &Limits,
    ) -> io::Result<()> {
        let Some(Ok(free)) = dirs.host_dir.as_ref().map(rustix::fs::statvfs) else { return Ok(()) };
        let (bytes, no_inodes) =
            (free.f_bavail.saturating_mul(free.f_frsize), free.f_files > 0 && free.f_favail == 0);
        // A compiler deletes the files that it could not finish, so the disk may no longer be full.
        let failed_near_full = !usage.succeeded() && bytes < limits.disk.min(32 * MIB);
        if usage.exceeded != Some(Exceeded::Disk)
            && (bytes < MIB / 4 || no_inodes || failed_near_full)
        {
            return Err(io::Error::other(format!(
                "the disk that holds {} is full; free some space, or set TMPDIR",
                self.dir.display()
            )));
        }
        Ok(())
    }

    pub fn clean_up(&mut self) -> io::Result<()> {
        if let Some(isolator) = &mut self.isolator {
            isolator.clean_up()?;
        }
        folder::wipe(&self.dir.join("run"))
    }
}
