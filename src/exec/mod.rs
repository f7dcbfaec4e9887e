//! Building programs and running them, with a cache for both. Whatever runs goes through here.
//!
//! [`Executor`] builds a [`crate::language::Plan`] into a [`Program`], and then runs that alone or
//! against an interactor.

mod build;
mod build_cache;
mod cache;
mod converse;
mod error;
mod executor;
mod habits;
mod header;
mod needs;
mod outcome_cache;
mod program;
mod run;
mod source_text;
mod start_up;
mod terminfo;
mod toolchain_env;

pub use cache::Cache;
pub use converse::Conversation;
pub use error::ExecError;
pub use executor::{Executor, Lane};
pub use outcome_cache::OutcomeCache;
pub use program::Program;
pub use toolchain_env::ToolchainEnv;

pub use crate::sandbox::interrupted;
