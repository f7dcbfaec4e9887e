//! Make's name in the table of languages, the names of its file, and what it is not to remake.

use super::Plan;
use super::pattern::pattern;
use super::shared_flags::MAKEFILES;
use crate::model::split_extension;

pub const NAME: &str = "make";

/// Whether Make reads the file at `path` when it is started at the top.
pub fn is_makefile(path: &str) -> bool {
    MAKEFILES.contains(&path)
}

/// Has `make -B` leave alone the data that was handed in, and whose rule only makes it where it is missing.
pub(super) fn keep_data(plan: &mut Plan) {
    if plan.language.name != NAME || !plan.build.iter().any(|word| word == "-B") {
        return;
    }
    let rules = pattern!(r"(?m-u)^(\w[ \w./-]*):(?: *;|[ \t]*\r?$)").captures_iter(&plan.script);
    let is_data = |path: &&str| {
        let is_phony = |line: &str| {
            line.starts_with(".PHONY") && line.split([' ', ':']).any(|word| word == *path)
        };
        ["txt", "csv", "tsv", "json", "dat", "db"].contains(&split_extension(path).1)
            && !plan.script.lines().any(is_phony)
            && plan.script.lines().filter(|line| line.starts_with(&format!("{path}:"))).count() < 2
            && plan.files.iter().any(|file| file.path == *path && !file.executable)
    };
    let data = rules.flat_map(|found| found.extract::<1>().1[0].split(' ')).filter(is_data);
    let options = Vec::from_iter(data.map(|path| format!("--old-file={path}")));
    plan.build.extend(options);
}
