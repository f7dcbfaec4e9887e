//! Tells by its name a file that is for people to read from one that a program may need.

use super::{file_name, split_extension};

/// A file with one of these extensions is for people to read, and is no program's data.
const REPORT_EXTENSIONS: [&str; 9] =
    ["pdf", "doc", "docx", "odt", "rtf", "pages", "ppt", "pptx", "tex"];

pub fn is_report(name: &str) -> bool {
    REPORT_EXTENSIONS.contains(&split_extension(name).1.to_lowercase().as_str())
}

/// Tells whether a program could need the file at this path, as its code or as its data.
pub fn may_be_needed(path: &str) -> bool {
    let name = file_name(path).to_lowercase();
    let shown = ["md", "png", "jpg", "jpeg", "heic", "mp4", "mov"];
    !(is_report(&name) || name.starts_with("readme") || shown.contains(&split_extension(&name).1))
}
