//! Reads a download that was sorted into folders or archives, or that lies beside its own archive.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::{Download, Layout, names};
use crate::submission::archive::Bounds;
use crate::submission::entries::{Entry, Finder};
use crate::submission::error::FindError;

/// Tells, without unpacking it, whether a zip has entries that are named as a platform names them.
fn may_be_download(path: &Path) -> bool {
    let readers = [names::canvas, names::moodle, names::blackboard, names::brightspace];
    let is_labelled = |part: &str| readers.iter().any(|read| read(part).is_some());
    let Ok(Ok(zip)) = std::fs::File::open(path).map(zip::ZipArchive::new) else { return false };
    zip.file_names().flatten().take(20).any(|name| name.split('/').take(2).any(is_labelled))
}

impl Finder<'_> {
    /// Returns the download that a folder or an archive holds, and the folder of its entries.
    fn section(&mut self, entry: &Entry) -> Option<(PathBuf, Download)> {
        let (mut dir, mut refused) = (entry.path.clone(), Vec::new());
        if entry.is_archive() {
            dir = self.unpack_dirs.create(self.unpack_dirs.show(&entry.path)).ok()?;
            refused = self.unpack_dirs.unpack(&entry.path, &dir, Bounds::CLASS).ok()?;
            if let (Ok(None), [only]) = (self.download(&dir), self.entries(&dir).ok()?.as_slice())
                && only.is_dir
                && !only.is_link
            {
                dir.clone_from(&only.path);
            }
        }
        let download = self.download(&dir).ok()??;
        self.note_refused(&entry.path, &refused);
        Some((dir, download))
    }

    /// Reads `work`, the entries of `dir`, as one download, if they are the parts of one and perhaps
    /// some work that was added by hand.
    pub fn sections(&mut self, dir: &Path, work: &[Entry]) -> Result<Option<Download>, FindError> {
        let is_problem = |entry: &Entry| {
            (entry.is_dir || entry.is_archive())
                && self.problems.iter().any(|own| own.id == entry.stem())
        };
        if work.len() < 2 || work.iter().any(is_problem) {
            return Ok(None);
        }
        let (originals, rest): (Vec<_>, Vec<_>) = work.iter().partition(|file| {
            file.is_archive() && work.iter().any(|own| own.is_dir && own.name == file.stem())
        });
        let (mut entries, mut students, mut repeated) = (Vec::new(), HashSet::new(), None);
        let (mut added, mut is_clear, mut is_distinctive) = (Vec::<Entry>::new(), false, false);
        for &entry in &rest {
            let may_be_part = !entry.is_link
                && (entry.is_dir || entry.is_archive() && may_be_download(&entry.path));
            let part = may_be_part.then(|| self.section(entry)).flatten().filter(|(_, part)| {
                !matches!(part.layout, Layout::Git | Layout::Gradescope) || rest.len() == 1
            });
            let Some((folder, part)) = part else {
                added.push(entry.clone());
                continue;
            };
            let ids: HashSet<_> = part.attempts.into_iter().map(|own| own.student).collect();
            // One student's files may look like Canvas's by chance.
            is_distinctive |= part.layout != Layout::Canvas;
            is_clear |= is_distinctive || ids.len() > 1;
            repeated = repeated.or(ids.intersection(&students).min().cloned());
            students.extend(ids);
            entries.extend(self.entries(&folder)?);
        }
        let are_all_folders = added.is_empty() && rest.iter().all(|entry| entry.is_dir);
        if !(are_all_folders || is_clear && students.len() > added.len()) {
            return Ok(None);
        }
        let download = self.download_of(dir, entries).ok().flatten();
        if let Some(id) = repeated.filter(|_| is_distinctive || download.is_some()) {
            return Err(FindError::Invalid(format!(
                "{} holds several downloads, and student {id} is in more than one; \
                name the one that counts with --submissions, or, if the id stands for \
                different people, grade each download in a run of its own",
                self.unpack_dirs.show(dir)
            )));
        }
        let Some(mut download) = download else { return Ok(None) };
        download.others.extend(added);
        let remedy = "if the archive is the newer, name it with --submissions";
        self.record_unmatched(
            dir,
            originals.into_iter(),
            "the folder of its name is graded",
            remedy,
        );
        Ok(Some(download))
    }
}
