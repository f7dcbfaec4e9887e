//! Finds the name that the machine itself has for a program's user.

/// Returns the name that `/etc/passwd` gives `owner`, or else the launcher's user.
pub fn listed_name(owner: Option<u32>) -> Option<String> {
    let id = owner.unwrap_or_else(|| rustix::process::geteuid().as_raw()).to_string();
    let users = std::fs::read_to_string("/etc/passwd").ok()?;
    let line = users.lines().find(|line| line.split(':').nth(2) == Some(&id))?;
    line.split(':').next().map(str::to_owned)
}
