//! The text of a program's own code, in which [`super::needs`] and [`super::habits`] look for signs.

use bstr::ByteSlice;

use crate::language::{c, is_vendored};
use crate::model::File;

const OTHER_SOURCES: [&str; 8] = ["py", "java", "js", "mjs", "cjs", "rs", "sh", "bash"];

pub struct SourceText {
    pub text: String,
    /// Whether it is C or C++.
    pub is_c: bool,
    pub is_python: bool,
    pub is_shell: bool,
}

impl SourceText {
    /// Reads the first MiB of each source and script among `files`.
    pub fn of_each(files: &[File]) -> impl Iterator<Item = Self> {
        files.iter().filter(|file| !is_vendored(&file.path)).filter_map(Self::of)
    }

    fn of(file: &File) -> Option<Self> {
        let (is_c, extension) = (c::is_source(file) || c::is_header(file), file.extension());
        let is_script = || file.data.head(2).is_ok_and(|head| head.starts_with(b"#!"));
        if !is_c && !OTHER_SOURCES.contains(&extension) && !is_script() {
            return None;
        }
        let text = file.data.head(1 << 20).ok()?.to_str_lossy().into_owned();
        let interpreter = text.lines().next().filter(|line| line.starts_with("#!")).unwrap_or("");
        let is_python = extension == "py" || interpreter.contains("python");
        let is_shell = extension.ends_with("sh") || !is_python && interpreter.contains("sh");
        Some(Self { text, is_c, is_python, is_shell })
    }
}
