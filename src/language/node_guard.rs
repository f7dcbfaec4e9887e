//! Loading `node_guard.cjs` before the problem's own JavaScript.

use super::dependencies::read_text;
use super::javascript;
use super::pattern::pattern;
use super::table::is_vendored;
use crate::model::{Data, File, RunSpec};

const PATH: &str = ".judge/guard.cjs";

/// The guards that the problem's scripts need.
pub struct NodeGuard {
    /// The paths of the scripts, one on each line.
    scripts: String,
    guards: String,
}

impl NodeGuard {
    /// Adds the guard to a run, and returns the path that Node must `--require`.
    pub fn add_to(&self, spec: &mut RunSpec) -> &'static str {
        spec.env_mut().insert("JUDGE_SCRIPTS".into(), self.scripts.clone());
        spec.env_mut().insert("JUDGE_GUARDS".into(), self.guards.clone());
        spec.place([File::new(PATH, Data::new(include_str!("node_guard.cjs")))]);
        PATH
    }
}

/// The guard that makes the `supplied` scripts, and one in `line`, fail at a false `console.assert`, if they need one.
/// With `forbids_exit`, they also fail if the submission ends the program, swallows their errors
/// or leaves them waiting.
pub fn node_guard_for(
    supplied: &[&File],
    line: Option<&str>,
    forbids_exit: bool,
) -> Option<NodeGuard> {
    let is_script = |file: &&&File| javascript::is_source(file) && !is_vendored(&file.path);
    let scripts: Vec<_> = supplied.iter().filter(is_script).collect();
    let inline = line.filter(|line| line.contains("node -e") || line.contains("node --eval"));
    if scripts.is_empty() && inline.is_none() {
        return None;
    }
    let text =
        scripts.iter().map(|file| read_text(file)).collect::<String>() + inline.unwrap_or_default();
    let forbids_exit =
        forbids_exit && pattern!(r"assert|throw|exit\( *[1-9]|exitCode").is_match(&text);
    // A script with a timeout of its own leaves a promise unsettled on purpose.
    let waits = pattern!(r"\bawait\b|\.then\(").is_match(&text)
        && !pattern!(r"\.race\(|\.any\(|setTimeout|node:test").is_match(&text);
    let catches_all = ["uncaughtException", "unhandledRejection", "node:test"]
        .iter()
        .any(|own| text.contains(own));
    let guards = [
        ("assert", text.contains("console.assert")),
        ("exit", forbids_exit),
        ("errors", forbids_exit && !catches_all),
        ("waiting", forbids_exit && waits),
    ];
    let wanted: Vec<_> = guards.into_iter().filter_map(|(name, on)| on.then_some(name)).collect();
    if wanted.is_empty() {
        return None;
    }
    let paths: Vec<_> = scripts.iter().map(|file| file.path.as_str()).chain(["[eval]"]).collect();
    Some(NodeGuard { scripts: paths.join("\n"), guards: wanted.join(" ") })
}
