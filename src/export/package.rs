//! Writing a frozen ICPC package as a package again, since `problem.toml` cannot express all of one.

use std::collections::BTreeSet;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use super::files::put;
use crate::content::read_tree;
use crate::model::{Data, Problem, Tool};

/// Writes its cases, and what is needed to judge them: no submission, statement or input validator.
pub fn write(problem: &Problem, dir: &Path) -> io::Result<()> {
    let mut copied = BTreeSet::from(["problem.yaml".to_owned(), "include".to_owned()]);
    for case in &problem.cases {
        let stem = format!("data/{}", case.name);
        copied.extend(
            ["in", "ans", "yaml", "hint", "files"].map(|ending| format!("{stem}.{ending}")),
        );
        for (end, _) in stem.match_indices('/') {
            let folder = &stem[..end];
            copied.extend(
                ["testdata.yaml", "test_group.yaml"].map(|name| format!("{folder}/{name}")),
            );
        }
    }
    if let Some(Tool::Source { name, .. }) = problem.settings.checker.as_ref().map(|c| &c.tool) {
        copied.insert(name.clone());
    }
    for name in copied {
        let path = problem.dir.join(&name);
        if path.is_file() {
            let executable = path.metadata()?.permissions().mode() & 0o111 != 0;
            put(&dir.join(name), &Data::from_file(&path)?, executable)?;
        } else if path.is_dir() {
            for file in read_tree(&path, &problem.dir, &[]).map_err(io::Error::other)? {
                put(&dir.join(&name).join(file.path), &file.data, file.executable)?;
            }
        }
    }
    // The copy lacks the submissions from which a time limit is derived, so the limit is written.
    let limit = problem.cases.first().map(|case| case.settings.limits.time).unwrap_or_default();
    put(&dir.join(".timelimit"), &Data::new(format!("{}\n", limit.as_secs_f64())), false)
}
