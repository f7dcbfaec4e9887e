//! JavaScript: locating Node, and reading its stack traces.

use std::path::Path;

use super::crash::{Crash, place};
use super::pattern::pattern;
use super::probe::{Location, output_lines};

pub fn is_runtime(program: &str) -> bool {
    program == "node"
}

/// Asks Node where it really is, since `path` may be a version manager's shim.
pub fn locate(path: &Path) -> Option<Location> {
    let answer = output_lines(path, &["-p", "process.execPath + '\\nNode ' + process.version"])?;
    Some(Location { version: answer.get(1).cloned(), ..Location::at(answer.first()?) })
}

pub fn is_require_line(line: &str) -> bool {
    line.contains("require(")
}

pub fn read_crash(stderr: &str) -> Option<Crash> {
    let error = pattern!(r"(?m)^(\w*Error)(?: \[\w+\])?: (.*)\n    at ").captures(stderr)?;
    let own_frame =
        pattern!(r"(?m)^    at (?:.* \()?(?:file://)?([^\s/():][^():]*\.[cm]?js):(\d+):");
    let own_place = own_frame.captures(stderr).and_then(|frame| place(&frame));
    Some(Crash::from_captures(&error, own_place))
}
