//! End-to-end tests of the `judge` binary, a topic a file.
//!
//! Plain `cargo test` needs only Rust, a C compiler and `sh`. A test that needs more is ignored, with
//! the reason; `.ci/run` installs what those need and runs them too.

mod support;

mod builtin;
