//! Loading `bash_guard.bash` before one of the problem's scripts that sources the submission.

use super::pattern::pattern;
use super::shell::commands_in;
use crate::model::{Data, File, RunSpec};

const PATH: &str = ".judge/guard.bash";

pub struct BashGuard {
    /// The names of the scripts that need the guard, and of all scripts, each between slashes.
    sourcing: String,
    scripts: String,
}

impl BashGuard {
    /// Returns the guard, if one of the `supplied` scripts has more to do after it sources a file.
    /// A script with a trap may make its checks at the exit.
    pub fn of(supplied: &[&File]) -> Option<Self> {
        let (mut sourcing, mut scripts) = (String::new(), String::new());
        for file in supplied {
            let Some(text) = commands_in(file) else { continue };
            let name = format!("/{}/", file.name());
            let last = pattern!(r"(?m)^[ \t]*(?:source|\.) .*").find_iter(&text).last();
            let goes_on =
                last.is_some_and(|line| pattern!(r"(?m)^ *[^ #\n]").is_match(&text[line.end()..]));
            if goes_on && !text.contains("trap ") {
                sourcing += &name;
            }
            scripts += &name;
        }
        (!sourcing.is_empty()).then_some(Self { sourcing, scripts })
    }

    pub fn add_to(&self, spec: &mut RunSpec) {
        let Some(line) = &spec.case_command else { return };
        spec.replace_command(format!(r#"export BASH_ENV="$PWD/{PATH}"; {line}"#));
        spec.env_mut().insert("JUDGE_SOURCING".into(), self.sourcing.clone());
        spec.env_mut().insert("JUDGE_SHELL_SCRIPTS".into(), self.scripts.clone());
        spec.place([File::new(PATH, Data::new(include_str!("bash_guard.bash")))]);
    }
}
