//! Make's name in the table of languages, and the names of its file.

use super::shared_flags::MAKEFILES;

pub const NAME: &str = "make";

/// Whether Make reads the file at `path` when it is started at the top.
pub fn is_makefile(path: &str) -> bool {
    MAKEFILES.contains(&path)
}
