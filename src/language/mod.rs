//! From a set of files to the commands that build and run them, and the programs those need.

mod dependencies;
mod derived;
mod entry;
mod gather;
mod java;
mod plan;
mod template;
mod toolchain;

use std::sync::{Arc, LazyLock};

pub use dependencies::reachable;
pub use gather::is_runnable;
pub use plan::{Plan, PlanRequest, Unplanned, plan};
pub use template::{PLACEHOLDERS, fill_limits};
pub use toolchain::{Installed, MissingProgram, Toolchains, exposure_of};

use crate::model::Language;

/// Whether the first release had this language built in. A problem from then may define any other.
pub fn is_in_format_1(name: &str) -> bool {
    ["c", "cpp", "python", "python2", "java", "rust", "javascript", "cargo", "make"].contains(&name)
}

/// The languages that every problem starts from.
pub fn builtin() -> Arc<Vec<Language>> {
    #[derive(serde::Deserialize)]
    struct Table {
        language: Vec<Language>,
    }
    static ALL: LazyLock<Arc<Vec<Language>>> = LazyLock::new(|| {
        Arc::new(
            toml::from_str::<Table>(include_str!("builtin.toml"))
                .expect("every test loads it")
                .language,
        )
    });
    Arc::clone(&ALL)
}
