//! The folders that the arguments of a command stand for.

use std::path::Path;

/// The name of the folder at `path`, even if that is `.`.
pub fn folder_name(path: &Path) -> String {
    let named = path
        .file_name()
        .map(Into::into)
        .or_else(|| Some(path.canonicalize().ok()?.file_name()?.to_owned()));
    named.map_or_else(
        || "problem".into(),
        |name: std::ffi::OsString| name.to_string_lossy().into_owned(),
    )
}

/// The folder that a PROBLEM argument stands for.
pub fn folder_of(path: &Path) -> &Path {
    if path.is_file() {
        path.parent().filter(|dir| !dir.as_os_str().is_empty()).unwrap_or(Path::new("."))
    } else {
        path
    }
}
