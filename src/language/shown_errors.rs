//! The errors that a test runner has caught, which it shows among its output and not on standard error.

use super::Plan;
use super::pattern::pattern;
use crate::model::{Data, File};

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

/// The problem's `script` as it would be if it hid no error of the programs that it starts or imports.
pub fn showing_errors(script: &File) -> Option<File> {
    let steps: &[_] = match script.extension() {
        "sh" => &[(pattern!(r"(?:> ?/dev/null +)?2> ?(?:/dev/null|&1)|&> ?/dev/null"), "")],
        "py" => &[
            (pattern!(r" 2> ?(?:/dev/null|&1)"), ""),
            (
                pattern!(r"(?:subprocess\.)?getoutput\("),
                "(lambda line: __import__('os').popen(line).read())(",
            ),
            (
                pattern!(r"(?m)^( *except[^:\n]*:) *([a-z])"),
                "$1 __import__('traceback').print_exc(); $2",
            ),
            (pattern!(r"capture_output *= *True"), "stdout=-1"),
            (pattern!(r"stderr *= *(?:[a-z]+\.)?(?:PIPE|DEVNULL|STDOUT)"), "stderr=None"),
            (
                pattern!(
                    r"(?m)^( *except(?: [^:\n]*(?:Exception|ImportError|NotFoundError|AttributeError)[^:\n]*)?:[ \t\r]*(?:#.*)?\n)([ \t]+)"
                ),
                "$1${2}__import__('traceback').print_exc()\n$2",
            ),
        ],
        "js" => &[(pattern!(r"(?-u)catch *\((\w+)\) *\{"), "$0 console.error($1);")],
        _ => return None,
    };
    let old = script.data.start_of_text(1 << 20);
    let text = steps
        .iter()
        .fold(old.clone(), |text, (old, new)| old.replace_all(&text, *new).into_owned());
    (text != old).then(|| File { data: Data::new(text), ..script.clone() })
}

/// Does that to the problem's files in `plan`.
pub fn show_errors_of_driver(plan: &mut Plan) {
    for file in plan.files.iter_mut().filter(|file| !plan.as_written.has(&file.path)) {
        if let Some(changed) = showing_errors(file) {
            *file = changed;
        }
    }
}
