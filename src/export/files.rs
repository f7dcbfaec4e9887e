//! Writing one file of a copy.

use std::fs::{self, OpenOptions};
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use crate::content::with_path;
use crate::model::Data;

/// Writes `data` to `path`, and makes the folders above it.
pub fn put(path: &Path, data: &Data, executable: bool) -> io::Result<()> {
    let write = || {
        path.parent().map(fs::create_dir_all).transpose()?;
        let mode = if executable { 0o777 } else { 0o666 };
        data.write_to(
            &mut OpenOptions::new()
                .write(true)
                .create(true)
                .truncate(true)
                .mode(mode)
                .open(path)?,
        )
    };
    write().map_err(with_path(path))
}
