//! The signs in a program's source that another way of running it may be worth a try.
//!
//! They only save runs that could change nothing. No verdict rests on them, so they can be loose.

use super::source_text::SourceText;
use crate::language::{keyboard, pattern};
use crate::model::File;
use crate::sandbox::has_locale;

/// With one of these, something else may write before a buffer is written, or it may be lost.
const PAST_THE_BUFFER: [&str; 17] = [
    "fork",
    "clone(",
    "system(",
    "system (",
    "popen",
    "execl",
    "execv",
    "spawn",
    "subprocess",
    "multiprocessing",
    "ProcessPool",
    "_exit",
    "_Exit",
    "os.write",
    "stdout.buffer",
    "write(1",
    "STDOUT_FILENO",
];

/// These can fail on a file, and work on a pipe.
const NEED_A_PIPE: [&str; 9] = [
    "selectors",
    "epoll",
    "connect_read_pipe",
    "add_reader",
    "FIFO",
    "stdin.end(",
    ".unref(",
    ".ref(",
    "/fd/0",
];

const ASK_FOR_USER: [&str; 13] = [
    "whoami",
    "USER",
    "LOGNAME",
    "logname",
    "getlogin",
    "getpw",
    "getuser",
    "getent",
    "expanduser",
    "user.name",
    "userInfo",
    "id -",
    "$(id",
];

const READ_CHARACTERS: [&str; 5] = ["getc", "cin.get", "%c", "read(", "peek("];

const NEED_A_TERMINAL: [&str; 4] =
    ["os.get_terminal_size", "TIOCGWINSZ", "tput reset", "tput init"];

const READ_TERMINAL_TYPE: [&str; 6] = ["$TERM", "{TERM", "\"TERM", "'TERM", "tput ", "terminal:"];

#[derive(Default)]
pub struct Habits {
    /// Whether its output may be doubled, reordered or lost unless it goes to a terminal.
    pub depends_on_buffering: bool,
    /// Whether it has C or C++, which also write an unfinished line before they read a terminal.
    pub has_c: bool,
    pub needs_terminal: bool,
    /// Whether it is JavaScript that may exit while its output is still waiting for a pipe.
    pub may_drop_output: bool,
    pub may_need_pipe: bool,
    pub reads_characters: bool,
    /// Whether it may lose all but the first line of what it reads at once.
    pub takes_one_line: bool,
    /// Whether it is C that may take each `read` for a line.
    pub reads_descriptor: bool,
    pub mixes_readers: bool,
    pub counts_on_crlf: bool,
    pub waits_for_enter: bool,
    pub ends_by_waiting: bool,
    pub may_have_large_array: bool,
    pub asks_for_user: bool,
    pub reads_terminal_type: bool,
    /// The locales that it sets, and that this machine lacks.
    pub missing_locales: Vec<String>,
}

impl Habits {
    pub fn of(files: &[File]) -> Self {
        let mut habits = Self::default();
        let mut java_readers = 0;
        for SourceText { text, is_c, is_python, is_shell } in SourceText::of_each(files) {
            let has = |word: &str| text.contains(word);
            let buffers = is_c || is_python;
            habits.has_c |= is_c;
            habits.needs_terminal |= NEED_A_TERMINAL.into_iter().any(has);
            habits.may_drop_output |= has("process.exit");
            habits.depends_on_buffering |= buffers && PAST_THE_BUFFER.into_iter().any(has);
            // Each opening of `/dev/stdin` reads a file from its start.
            habits.may_need_pipe |= NEED_A_PIPE.into_iter().any(has)
                || text.matches("/dev/stdin").count() > usize::from(!is_shell);
            habits.reads_characters |= READ_CHARACTERS.into_iter().any(has);
            java_readers += usize::from(has("System.in"));
            habits.takes_one_line |= java_readers > 1 || keyboard::takes_one_line(&text);
            habits.reads_descriptor |= is_c && keyboard::reads_descriptor(&text);
            habits.mixes_readers |= keyboard::mixes_readers(&text);
            habits.counts_on_crlf |= !is_c && !is_python && keyboard::counts_on_crlf(&text);
            habits.waits_for_enter |= keyboard::waits_for_enter(&text);
            habits.ends_by_waiting |= (is_c || is_shell) && keyboard::ends_by_waiting(&text);
            habits.may_have_large_array |=
                is_c && pattern!(r"[0-9]{6}|\]\[|1e[67]|<< *2[0-9]|\* *1024").is_match(&text);
            habits.asks_for_user |= ASK_FOR_USER.into_iter().any(has);
            habits.reads_terminal_type |= READ_TERMINAL_TYPE.into_iter().any(has);
            if has("LC_") || has("LANG=") || has("locale") {
                habits.missing_locales.extend(missing_locales(&text));
            }
        }
        habits.missing_locales.sort();
        habits.missing_locales.dedup();
        habits.missing_locales.truncate(8);
        habits
    }
}

/// Finds names in any spelling, such as `.UTF8` on Windows or `UTF-8` on macOS.
fn missing_locales(text: &str) -> impl Iterator<Item = String> {
    let setting = pattern!(
        r#"(?-u)(?:locale\s*\((?:[\w. ]+,)?[\s(]*["']|\b(?:LANG|LC_[A-Z]+)=["']?)(\.?\w[\w.@-]{1,40})"#
    );
    let names = setting.captures_iter(text).map(|found| found[1].to_owned());
    names.filter(|name| !has_locale(name))
}
