//! Programs whose answer may depend on the day.

use super::dependencies::read_text;
use super::pattern::pattern;
use super::shell;
use super::source::is_own_code;
use crate::model::{File, Language};

/// Whether a source among `files` asks for the date or the time, in any of the built-in languages.
pub fn reads_clock(files: &[File], languages: &[Language]) -> bool {
    let clock = pattern!(
        r"(?x-u) \b(?:today|now|utcnow|localtime|gmtime|gettimeofday|currentTimeMillis)\b\w*\s*\(
        | \btime\s*\(\s*(?:\)|NULL|nullptr|0|&) | \btime\.(?:strftime|ctime|asctime|time_ns)\(
        | new\ (?:Date|GregorianCalendar)\s*\(\s*\) | Calendar\.getInstance | (?:\$\(|`|(?m:^))\ *date\b"
    );
    let is_code = |file: &&File| is_own_code(file, languages) || shell::commands_in(file).is_some();
    files.iter().filter(is_code).any(|file| clock.is_match(&read_text(file)))
}
