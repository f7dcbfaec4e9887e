//! Gives a name to a program's user and group. The machine's files lack them in many containers, and
//! where accounts come from a directory server, which a program cannot reach.

use std::path::Path;

use rustix::process::{getegid, geteuid};

use crate::sandbox::system::USER_NAME;

pub const USERS: &str = "/etc/passwd";
pub const GROUPS: &str = "/etc/group";

pub struct Account {
    user: u32,
    group: u32,
}

impl Account {
    /// The account of a program that runs as `owner`, or else as the launcher's user.
    pub fn of(owner: Option<u32>) -> Self {
        Self {
            user: owner.unwrap_or_else(|| geteuid().as_raw()),
            group: owner.unwrap_or_else(|| getegid().as_raw()),
        }
    }

    pub fn user_line(&self, home: &Path) -> String {
        format!("{USER_NAME}:x:{}:{}::{}:/bin/sh\n", self.user, self.group, home.display())
    }

    pub fn group_line(&self) -> String {
        format!("{USER_NAME}:x:{}:\n", self.group)
    }

    /// Returns the machine's [`USERS`] with a line for this account, if it has none.
    pub fn completed_users(&self, home: &Path) -> Option<String> {
        Some(self.user_line(home) + &text_lacking(USERS, self.user)?)
    }

    /// Returns the machine's [`USERS`] after a line for this account. A look-up finds that line first.
    pub fn renamed_users(&self, home: &Path) -> String {
        self.user_line(home) + &String::from_utf8_lossy(&std::fs::read(USERS).unwrap_or_default())
    }

    /// Returns the machine's [`GROUPS`] with a line for this account, if it has none.
    pub fn completed_groups(&self) -> Option<String> {
        Some(self.group_line() + &text_lacking(GROUPS, self.group)?)
    }
}

fn text_lacking(file: &str, id: u32) -> Option<String> {
    let text = String::from_utf8_lossy(&std::fs::read(file).unwrap_or_default()).into_owned();
    let id = id.to_string();
    let is_listed = text.lines().any(|line| line.split(':').nth(2) == Some(&id));
    (!is_listed).then_some(text)
}
