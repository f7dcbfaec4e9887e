//! Whose files a line of the log is about.
//!
//! Submissions are read, built and run in parallel, so their lines are mixed in the log. The code
//! that decides about files does not know whose they are, so each thread keeps that here.

use std::cell::RefCell;
use std::sync::Arc;

/// The names that start a line, from the problem's to the most particular.
#[derive(Clone, Default)]
pub struct LogSubject(Vec<Arc<str>>);

thread_local! {
    static CURRENT: RefCell<LogSubject> = RefCell::default();
}

/// Does `work`. Each line that it logs on this thread starts with the problem and `name`.
pub fn log_about<T>(problem: &str, name: &str, work: impl FnOnce() -> T) -> T {
    LogSubject(vec![problem.into(), name.into()]).alone(work)
}

impl LogSubject {
    /// The subject of a line that this thread logs now. It is empty outside [`log_about`].
    pub fn current() -> Self {
        CURRENT.with_borrow(Self::clone)
    }

    /// Does `work` with these names after the current ones, as a checker works for a student.
    pub fn added<T>(&self, work: impl FnOnce() -> T) -> T {
        let mut joined = Self::current();
        let new = self.0.iter().filter(|name| !joined.0.contains(name)).cloned();
        joined.0.extend(Vec::from_iter(new));
        joined.alone(work)
    }

    pub fn line_start(&self) -> String {
        self.0.iter().map(|name| format!("{name}: ")).collect()
    }

    fn alone<T>(self, work: impl FnOnce() -> T) -> T {
        let outer = CURRENT.replace(self);
        let result = work();
        CURRENT.set(outer);
        result
    }
}
