//! Fills a run's folders, and gives it its own copy of the program's folder.
//!
//! On its author's machine, a script's folder is usually the working folder too. Here the two are
//! kept apart, so that a case decides what its working folder lists. Each file of the working
//! folder is linked into the copy, and a file that the run must write is looked for in both.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Seek};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::file_times::{a_moment_ago, copy_with_times};
use super::folder;
use super::run_dirs::RunDirs;
use super::wire::{ProgramCopy, RunRequest};
use crate::model::RunSpec;

/// The folder in which the judge places its own drivers.
const DRIVERS: &str = ".judge/";

/// Decides where the run's copy of the folder `program` goes, and what is linked into it.
pub fn plan(spec: &RunSpec, program: &Path) -> Option<ProgramCopy> {
    let own = spec.own_folder.as_ref()?;
    let is_code = |path: &str| !own.data.contains_key(path) && program.join(path).exists();
    if spec.in_program && own.asks_for_folder && !spec.files.iter().any(|file| is_code(&file.path))
    {
        return Some(ProgramCopy::InWork);
    }
    let mut links = BTreeMap::new();
    for file in spec.files.iter().filter(|file| !file.path.starts_with(DRIVERS)) {
        let is_from_case = own.data.get(&file.path) != Some(&file.data.digest);
        let beside_entry = own
            .entry_folder
            .as_ref()
            .filter(|folder| !Path::new(&file.path).starts_with(folder))
            .map(|folder| format!("{folder}/{}", file.path))
            .filter(|path| is_from_case || !own.data.contains_key(path));
        for path in beside_entry.into_iter().chain([file.path.clone()]) {
            if !is_code(&path) {
                links.insert(path, file.path.clone());
            }
        }
    }
    Some(ProgramCopy::Apart { entry_folder: own.entry_folder.clone(), links })
}

/// Returns the space that the run's copies of the program take.
pub fn size(request: &RunRequest) -> u64 {
    let is_apart = matches!(request.copy, Some(ProgramCopy::Apart { .. }));
    let copies = u64::from(request.in_program) + u64::from(is_apart);
    let program = request.program.as_deref().filter(|_| copies > 0);
    copies * program.and_then(folder::size).unwrap_or(0)
}

/// Puts the program and the request's files in place. `contents` holds those files, joined.
pub fn fill_folders(
    request: &RunRequest,
    dirs: &mut RunDirs,
    contents: Option<&File>,
) -> io::Result<()> {
    let program = request.program.as_deref();
    if let Some(program) = program.filter(|_| request.in_program) {
        copy_with_times(program, &dirs.work, dirs.owner, u64::MAX)?;
    }
    if let Some(mut contents) = contents {
        contents.rewind()?;
        // Sources are older than whatever is built from them, however quick the build is.
        let time = request.keep.is_some().then(a_moment_ago);
        folder::write_files(&dirs.work, &request.files, contents, dirs.owner, time)?;
    }
    match (&request.copy, program) {
        (Some(ProgramCopy::InWork), _) => dirs.sandbox_program.clone_from(&dirs.sandbox_work),
        (Some(ProgramCopy::Apart { links, .. }), Some(program)) => {
            let is_linked =
                |path: &Path| path.to_str().is_some_and(|path| links.contains_key(path));
            folder::copy_except(program, &dirs.program_copy, dirs.owner, u64::MAX, is_linked)?;
            for (path, file) in links {
                let link = dirs.program_copy.join(path);
                // This fails where the program has a file in place of one of the link's folders.
                // The program's file then stays, as its code does.
                if folder::make_owned(link.parent().unwrap_or(&link), dirs.owner).is_ok() {
                    let _ = fs::hard_link(dirs.work.join(file), link);
                }
            }
        }
        _ => {}
    }
    Ok(())
}

/// The places in which a run may write each of the files that are read back from it.
pub struct WrittenFiles(Vec<Vec<Candidate>>);

struct Candidate {
    folder: PathBuf,
    path: PathBuf,
    before: Option<[i64; 4]>,
}

fn stamp(path: &Path) -> Option<[i64; 4]> {
    let found = path.symlink_metadata().ok()?;
    Some([found.ino() as i64, found.len() as i64, found.mtime(), found.mtime_nsec()])
}

impl WrittenFiles {
    pub fn before_run(request: &RunRequest, dirs: &RunDirs) -> Self {
        let candidates = |name: &String| {
            let mut places = vec![(&dirs.work, PathBuf::from(name))];
            if let Some(ProgramCopy::Apart { entry_folder, .. }) = &request.copy {
                let beside_entry = entry_folder.iter().map(|folder| Path::new(folder).join(name));
                let paths = beside_entry.chain([name.into()]);
                places.extend(paths.map(|path| (&dirs.program_copy, path)));
            }
            let candidate = |(folder, path): (&PathBuf, PathBuf)| Candidate {
                before: stamp(&folder.join(&path)),
                folder: folder.clone(),
                path,
            };
            places.into_iter().map(candidate).collect()
        };
        Self(request.collect.iter().map(candidates).collect())
    }

    /// Opens each file in the first place where the run wrote it, or else in the working folder.
    /// No process of the run may be alive.
    pub fn open(&self) -> impl Iterator<Item = Option<File>> {
        self.0.iter().map(|candidates| {
            let is_written = |place: &&Candidate| {
                let now = stamp(&place.folder.join(&place.path));
                now.is_some() && now != place.before
            };
            let place = candidates.iter().find(is_written).or(candidates.first())?;
            folder::open_inside(&place.folder, &place.path)
        })
    }
}
