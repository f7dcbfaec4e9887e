//! Stands in for `chmod` where the launcher may not read a program's memory to learn which file it
//! means, as under Yama's stricter modes.

use std::fs::OpenOptions;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::Path;

use super::add_permissions;
use crate::sandbox::folder;

/// Builds only need `chmod` so that a linked program, or a script
/// that a Makefile wrote, can be run.
pub fn make_programs_executable(run: &Path) {
    let _ = folder::visit(run, |path, found| {
        let open = || {
            OpenOptions::new()
                .read(true)
                .custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK)
                .open(&path)
        };
        if found.is_file()
            && found.mode() & 0o100 == 0
            && open().is_ok_and(|file| is_program(&file))
        {
            add_permissions(run, &path, 0o111);
        }
        Ok(())
    });
}

/// Returns whether a file starts like a native program or a script. An object file is neither.
fn is_program(file: &std::fs::File) -> bool {
    let mut head = [0; 18];
    let kind = |head: &[u8; 18]| u16::from_ne_bytes([head[16], head[17]]);
    std::os::unix::fs::FileExt::read_at(file, &mut head, 0).is_ok()
        && (head.starts_with(b"\x7fELF") && kind(&head) != libc::ET_REL || head.starts_with(b"#!"))
}
