//! Reads a download that was sorted into folders, or that lies beside its own archive.

use std::collections::HashSet;
use std::path::Path;

use super::{Download, Layout};
use crate::submission::entries::{Entry, Finder};
use crate::submission::error::FindError;

impl Finder<'_> {
    /// Reads `work`, the entries of `dir`, as one download if each is a part of one.
    pub fn sections(&mut self, dir: &Path, work: &[Entry]) -> Result<Option<Download>, FindError> {
        let (folders, files): (Vec<_>, Vec<_>) = work.iter().partition(|entry| entry.is_dir);
        let is_problem = |entry: &&Entry| self.problems.iter().any(|own| own.id == entry.name);
        let is_original = |file: &&Entry| {
            file.is_archive() && folders.iter().any(|folder| folder.name == file.stem())
        };
        if work.len() < 2 || folders.iter().any(is_problem) || !files.iter().all(is_original) {
            return Ok(None);
        }
        let (mut entries, mut students, mut repeated) = (Vec::new(), HashSet::new(), None);
        for folder in &folders {
            let part = self.download(&folder.path).ok().flatten().filter(|part| {
                let is_by_name = !matches!(part.layout, Layout::Git | Layout::Gradescope);
                !folder.is_link && (is_by_name || folders.len() == 1)
            });
            let Some(part) = part else { return Ok(None) };
            let ids: HashSet<_> = part.attempts.into_iter().map(|own| own.student).collect();
            repeated = repeated.or(ids.intersection(&students).min().cloned());
            students.extend(ids);
            entries.extend(self.entries(&folder.path)?);
        }
        let Ok(Some(download)) = self.download_of(dir, entries) else { return Ok(None) };
        if let Some(id) = repeated {
            return Err(FindError::Invalid(format!(
                "{} holds several downloads, and student {id} is in more than one; \
                name the one that counts with --submissions",
                self.unpack_dirs.show(dir)
            )));
        }
        let remedy = "if the archive is the newer, name it with --submissions";
        self.record_unmatched(dir, files.into_iter(), "the folder of its name is graded", remedy);
        Ok(Some(download))
    }
}
