//! What the sandbox promises: containment, sound measurement, and a judge that fails safely.
//!
//! Each check takes a [`Setting`]. Plain `cargo test` runs it under the tier that `auto` picks, as the
//! current user. Its ignored twin runs it under every tier, as root and as an ordinary user.

/// Makes both tests of each check.
macro_rules! in_each_setting {
    ($($check:ident),+ $(,)?) => {$(
        mod $check {
            use crate::isolation::setting::Setting;

            #[test]
            fn here() {
                super::$check(Setting::HERE);
            }

            #[test]
            #[ignore = "needs root, user namespaces and Landlock"]
            fn everywhere() {
                Setting::all().into_iter().for_each(super::$check);
            }
        }
    )+};
}

mod author_machine;
mod choosing;
mod containment;
mod failures;
mod habits;
mod languages;
mod limits;
mod loading;
mod ordinary;
mod setting;
mod systems_programs;
mod terminals;
mod timing;
