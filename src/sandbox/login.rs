//! Lets `getlogin` work where nobody has logged in, as in a container or a scheduled job.
//!
//! The C library reads the login id that Linux keeps for each process. A process that has none may
//! set its own, without any privilege. An id that is set is never changed, since audits rely on it.

use std::ffi::CStr;
use std::io::Write;
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use rustix::fs::{Mode, OFlags};
use rustix::process::geteuid;

const LOGIN_ID: &CStr = c"/proc/self/loginuid";
const NOBODY_LOGGED_IN: u32 = u32::MAX;

fn login_id() -> Option<u32> {
    let file = rustix::fs::open(LOGIN_ID, OFlags::RDONLY | OFlags::CLOEXEC, Mode::empty()).ok()?;
    let mut digits = [0; 16];
    let length = rustix::io::read(file, &mut digits).ok()?;
    str::from_utf8(&digits[..length]).ok()?.trim().parse().ok()
}

/// Gives this process the login id of `user`, or of its own user, if it has none. It only makes
/// system calls, so a child may call it before `exec`.
pub fn log_in(user: Option<u32>) {
    let mut digits = std::io::Cursor::new([0; 16]);
    if login_id() == Some(NOBODY_LOGGED_IN)
        && write!(digits, "{}", user.unwrap_or_else(|| geteuid().as_raw())).is_ok()
        && let Ok(file) =
            rustix::fs::open(LOGIN_ID, OFlags::WRONLY | OFlags::CLOEXEC, Mode::empty())
    {
        // `has_login_name` finds out whether this machine refuses.
        let _ = rustix::io::write(file, &digits.get_ref()[..digits.position() as usize]);
    }
}

/// Returns whether `getlogin` is sure to work for a program. It is not if someone other than the
/// judge's user has logged in, as under `sudo`.
pub fn has_login_name() -> bool {
    static WORKS: LazyLock<bool> = LazyLock::new(|| match login_id() {
        Some(NOBODY_LOGGED_IN) => {
            let line = format!("printf {} > {}", geteuid().as_raw(), LOGIN_ID.to_string_lossy());
            let tried = Command::new("/bin/sh").args(["-c", &line]).stderr(Stdio::null()).status();
            tried.is_ok_and(|status| status.success())
        }
        id => id == Some(geteuid().as_raw()),
    });
    !cfg!(target_os = "linux") || *WORKS
}
