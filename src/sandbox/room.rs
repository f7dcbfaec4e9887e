//! The place where a launcher runs programs: made ready before each run, and clean after it.

use std::io;
use std::os::fd::BorrowedFd;
use std::path::PathBuf;

use rustix::process::Pid;

use super::process::{Exec, inherited_limits};
use super::wire::{Request, Setup};
use super::{folder, os};
use crate::model::{Exceeded, Isolation, Limits, MIB, PROGRAM_DIR, TEMP_DIR, Usage};

pub struct Room {
    dir: PathBuf,
    /// Absent under `--isolation none`.
    cell: Option<os::Cell>,
}

/// The folders of one run.
pub struct Places {
    /// The working folder, as the launcher reaches it.
    pub work: PathBuf,
    /// A plain folder that holds all that the run can write. Absent if it has a file system of its own.
    pub on_host: Option<PathBuf>,
    /// The user that the program runs as, if not the launcher's.
    pub owner: Option<u32>,
    pub seen_work: String,
    pub seen_temp: String,
    pub seen_program: String,
}

impl Places {
    /// Makes a working folder and a temporary one under `dir`.
    pub fn on_host(
        dir: &std::path::Path,
        request: &Request,
        owner: Option<u32>,
    ) -> io::Result<Self> {
        let run = dir.join("run");
        let [work, temp] = ["work", "tmp"].map(|name| run.join(name));
        folder::make_dir(&run, 0o755)?;
        folder::make_owned(&work, owner)?;
        folder::make_owned(&temp, owner)?;
        let seen = |path: &PathBuf| path.to_string_lossy().into_owned();
        let seen_program = request.program.as_ref().map(seen).unwrap_or_default();
        Ok(Self {
            seen_work: seen(&work),
            seen_temp: seen(&temp),
            seen_program,
            work,
            on_host: Some(run),
            owner,
        })
    }

    /// Puts these folders in place of their stand-ins.
    pub fn fill(&self, text: &str) -> String {
        text.replace(PROGRAM_DIR, &self.seen_program).replace(TEMP_DIR, &self.seen_temp)
    }

    /// Takes these folders out of a message, so that it names files as the student does.
    pub fn strip(&self, text: String) -> String {
        let folders =
            [&self.seen_program, &self.seen_work].into_iter().filter(|folder| !folder.is_empty());
        let text = folders.fold(text, |text, folder| {
            text.replace(&format!("{folder}/"), "").replace(folder, ".")
        });
        text.replace(&self.seen_temp, "/tmp")
    }
}

impl Room {
    /// Also returns what the kernel cannot enforce.
    pub fn new(setup: Setup) -> io::Result<(Self, Vec<String>)> {
        let mut notes = inherited_limits();
        notes.extend(os::steady_addresses());
        let cell = (setup.isolation != Isolation::None)
            .then(|| os::Cell::new(&setup, &mut notes))
            .transpose()?;
        let room = Self { dir: setup.dir, cell };
        folder::make_dir(&room.spool(), 0o700)?;
        Ok((room, notes))
    }

    /// Where large outputs wait for the judge.
    pub fn spool(&self) -> PathBuf {
        self.dir.join("spool")
    }

    pub fn prepare(&mut self, request: &Request) -> io::Result<Places> {
        match &mut self.cell {
            Some(cell) => cell.prepare(request),
            None => Places::on_host(&self.dir, request, None),
        }
    }

    pub fn spawn(&mut self, mut exec: Exec, places: &Places, limits: &Limits) -> io::Result<Pid> {
        // A program that the judge has just written may still be open in a child that another of its
        // threads is starting.
        let mut tries = 0;
        loop {
            let spawned = match &mut self.cell {
                Some(cell) => cell.spawn(&mut exec, places, limits),
                None => exec.spawn(&places.work),
            };
            match spawned {
                Err(error) if error.kind() == io::ErrorKind::ExecutableFileBusy && tries < 100 => {
                    tries += 1
                }
                Err(error) => {
                    return Err(io::Error::other(
                        places.strip(format!("cannot start {}: {error}", exec.argv[0])),
                    ));
                }
                Ok(pid) => return Ok(pid),
            }
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
    }

    /// Readable when the program has made a system call that the launcher must decide.
    pub fn questions(&self) -> Option<BorrowedFd<'_>> {
        self.cell.as_ref()?.questions()
    }

    pub fn answer(&self, first: Pid, places: &Places) {
        if let Some(cell) = &self.cell {
            cell.answer(first, places);
        }
    }

    /// Memory that the run holds without any of its processes having it mapped.
    pub fn detached_memory(&self) -> u64 {
        self.cell.as_ref().map_or(0, os::Cell::detached_memory)
    }

    /// Whether the run has used up its disk space.
    pub fn is_full(&self, places: &Places, limits: &Limits) -> bool {
        match &places.on_host {
            Some(run) => folder::size(run)
                .is_none_or(|size| size + os::unlinked_bytes(run) > folder::in_pages(limits.disk)),
            None => rustix::fs::statvfs(&places.work)
                .is_ok_and(|free| free.f_bavail == 0 || free.f_favail == 0),
        }
    }

    /// A program that shares a full disk with the judge may have failed through no fault of its own.
    pub fn check_host_disk(&self, usage: &Usage, request: &Request) -> io::Result<()> {
        let run = self.dir.join("run");
        let Ok(free) = rustix::fs::statvfs(&run) else { return Ok(()) };
        let (bytes, no_inodes) =
            (free.f_bavail.saturating_mul(free.f_frsize), free.f_files > 0 && free.f_favail == 0);
        // A compiler deletes what it could not finish, so the disk need not still be full.
        let failed_near_full = !usage.succeeded() && bytes < request.limits.disk.min(32 * MIB);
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

    pub fn tidy(&mut self) -> io::Result<()> {
        if let Some(cell) = &mut self.cell {
            cell.tidy()?;
        }
        folder::wipe(&self.dir.join("run"))
    }
}
