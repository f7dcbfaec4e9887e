//! Problems whose answers may depend on the day.

use super::dependencies::read_text;
use super::pattern::pattern;
use super::shell;
use super::source::is_own_code;
use crate::model::{File, Kind, Problem};

/// Whether the reference, or any code of the problem's that runs with it, asks for the date or the time.
pub fn reads_clock(problem: &Problem) -> bool {
    let Some(reference) = problem.reference_files() else { return false };
    let is_code = |file: &&File| {
        is_own_code(file, &problem.settings.languages) || shell::commands_in(file).is_some()
    };
    let has_sign =
        |files: &[File]| files.iter().filter(is_code).any(|file| is_in(&read_text(file)));
    has_sign(reference)
        || has_sign(&problem.handin.supplied)
        || problem.cases.iter().any(|case| {
            let is_in_call =
                matches!(&case.kind, Kind::Call(call) if is_in(&call.setup) || is_in(&call.code));
            is_in_call || case.kind.command().is_some_and(is_in) || has_sign(&case.files)
        })
}

fn is_in(code: &str) -> bool {
    let signs = ["ime", "now", "ate", "today", "Calendar", "EPOCH", ")T", "srand()", "stat -c"];
    let clock = || {
        pattern!(
            r"(?xm-u) \b(?:today|now|utcnow|localtime|gmtime|gettime|gettimeofday|currentTimeMillis)\w*\s*\(
            | \b(?:sys)?time\s*\(\s*(?:\)|NULL|nullptr|0|&) | \btime\.(?:strftime|ctime|asctime|time_ns)\(
            | new\ (?:java\.util\.)?Date\b | GregorianCalendar | timespec_get | clock_gettime | from\ time\ import | Calendar\.getInstance | EPOCH | \)T\b
            | srand\(\) | [mc]time | lastModified | stat\ -c
            | (?:[(`;|&]|/bin/|^)\ *date(?:\ +[+-]|[)`]|$)"
        )
    };
    signs.iter().any(|sign| code.contains(sign)) && clock().is_match(code)
}

#[cfg(test)]
mod tests {
    use super::is_in;

    #[test]
    fn only_code_that_asks_for_the_time_reads_the_clock() {
        for code in [
            "date.today().year",
            "srand(time(NULL));",
            "new GregorianCalendar()",
            "from time import strftime",
            "echo $EPOCHSECONDS",
            "printf '%(%Y)T'",
            "year=$(date +%Y)",
            "awk 'BEGIN { srand() }'",
            "stat -c %Y n.txt",
        ] {
            assert!(is_in(code), "{code}");
        }
        for code in ["date = input()", "update(now)", "int time = 3;", "date(2020, 1, 1)"] {
            assert!(!is_in(code), "{code}");
        }
    }
}
