//! Whose files a line of the log is about.
//!
//! Submissions are read and built in parallel, so their lines are mixed in the log. The code that
//! decides about files does not know whose they are, so each thread keeps that here.

use std::cell::RefCell;

thread_local! {
    static SUBJECT: RefCell<String> = const { RefCell::new(String::new()) };
}

/// Does `work`. Each line that it logs on this thread starts with the problem and the submission.
pub fn log_about<T>(problem: &str, submission: &str, work: impl FnOnce() -> T) -> T {
    log_as(&format!("{problem}: {submission}: "), work)
}

/// As [`log_about`], with a start that [`log_subject`] returned earlier.
pub fn log_as<T>(subject: &str, work: impl FnOnce() -> T) -> T {
    let outer = SUBJECT.replace(subject.to_owned());
    let result = work();
    SUBJECT.set(outer);
    result
}

/// The start of a line that this thread logs now. It is empty outside [`log_about`].
pub fn log_subject() -> String {
    SUBJECT.with_borrow(String::clone)
}
