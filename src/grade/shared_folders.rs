//! Keeps the files of a folder that answers several problems, so that it is not read for each.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::model::{Data, File, MIB};

/// Past about this much memory, further folders are read each time.
const MOST_BYTES: u64 = 128 * MIB;

#[derive(Default)]
pub struct SharedFolders {
    files: HashMap<PathBuf, Vec<File>>,
    bytes: u64,
}

impl SharedFolders {
    pub fn get(&self, folder: &Path) -> Option<Vec<File>> {
        self.files.get(folder).cloned()
    }

    pub fn keep(&mut self, folder: &Path, files: &[File]) {
        // The content of a large file stays on disk.
        let size = |file: &File| file.data.len.min(Data::INLINE as u64) + size_of::<File>() as u64;
        self.bytes += files.iter().map(size).sum::<u64>();
        if self.bytes <= MOST_BYTES {
            self.files.insert(folder.to_owned(), files.to_vec());
        }
    }
}
