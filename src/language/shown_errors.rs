//! The errors that a test runner has caught, which it shows among its output and not on standard error.

use super::pattern::pattern;

const MOST_KEPT: usize = 8;

/// The distinct errors in `output`, each after the lines above it, as the runtime would have printed them.
pub fn errors_shown_in(output: &str) -> String {
    let error = pattern!(r"(?m-u)\b(?:[A-Z]\w*)?Error(?: \[\w+\])?: |\berror: '");
    let mut errors: Vec<String> = Vec::new();
    for found in error.find_iter(output) {
        let start = output[..found.start()].rfind('\n').unwrap_or(0);
        let above: Vec<_> = output[..start].lines().rev().take(2).collect();
        let message = output[found.start()..].lines().next().unwrap_or_default();
        let lines = above.into_iter().rev().chain([message]);
        let cut = |line: &str| line.trim_start_matches('>').chars().take(300).collect::<String>();
        let text = lines.map(|line| cut(line) + "\n").collect::<String>().replace("&apos;", "'");
        if !errors.contains(&text) && !message.starts_with("AssertionError") {
            errors.push(text);
        }
        if errors.len() == MOST_KEPT {
            break;
        }
    }
    errors.concat()
}
