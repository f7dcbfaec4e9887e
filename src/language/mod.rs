//! Everything that the judge knows about programming languages: how a set of files is built and
//! run, which installed programs that needs, and how to read what those programs print.
//!
//! Data is in `builtin.toml`, whose keys are explained by [`crate::model::Language`] and
//! [`table::Facts`]. An ordinary language is one table there. A language that needs code also has
//! a file with its name, which the general files call: [`gather`] and [`entry`] for rules on its
//! files, [`toolchain`] to locate its runtime, and [`output`] to read its crashes.
//!
//! A hand-in can be read in several ways, which [`reading`] names and [`tidy`] carries out.

// These modules serve every language.
mod arrange;
mod as_written;
mod assertions;
pub mod bash;
mod bash_guard;
mod blank;
mod called_main;
mod called_names;
mod case_drivers;
mod checking_flags;
mod clang;
mod clashes;
mod clock;
mod clutter;
mod console;
mod copies;
mod crash;
mod data_paths;
mod dependencies;
mod doubts;
mod driver;
mod driver_marks;
mod early_exit;
mod entry;
mod exceptions;
mod failing_exits;
mod file_size;
mod fit_driver;
mod fit_layout;
mod foreign_forms;
pub mod fresh_build;
mod gather;
mod in_place;
mod kept_streams;
pub mod keyboard;
mod lacking;
mod lacking_in_build;
mod late_names;
mod layout;
mod layout_signs;
mod left_behind;
mod leftovers;
mod library_functions;
mod library_names;
mod linked_parts;
mod lost_folder;
mod missing_parts;
mod named_code;
mod named_sources;
mod new_project;
mod newer_library;
mod newer_toolchain;
mod node_guard;
mod other_c;
mod other_compiler;
mod other_machine;
mod other_program;
mod output;
mod own_copies;
mod own_folder;
mod own_preamble;
mod packed;
mod parts;
mod path_pieces;
mod pattern;
mod plan;
mod probe;
mod project_files;
mod prompts;
mod python_modules;
mod quoting;
mod reading;
mod references;
mod replaced_parts;
mod request;
mod rule_patterns;
pub mod rule_steps;
mod sample;
mod scripts;
mod searches;
mod set_aside;
mod sh_scripts;
mod shared_flags;
mod shebang;
mod shell_functions;
mod shown_errors;
mod source;
mod source_rules;
mod standards;
mod start_probe;
mod stubs;
mod subprojects;
mod surroundings;
mod syntax;
mod table;
mod template;
mod test_runner;
mod text_rules;
mod tidy;
mod toolchain;
mod top_folders;
mod trial_changes;
mod trial_code;
mod trial_data;
mod twins;
mod uncaught;
mod unseen_mistakes;
mod unused;
mod uploads;
mod versions;
mod windows_library;

// Each of these modules holds the code for one language.
pub mod c;
mod cargo;
mod cargo_tests;
pub mod cpp;
mod interactor;
mod java;
mod java_packages;
mod javascript;
pub mod make;
mod make_chores;
mod makefile;
mod makefile_flags;
pub mod python;
mod rust;
pub mod shell;
mod without_makefile;

pub use as_written::AsWritten;
pub use assertions::{java_assertion_options, keep_assertions_of_tool};
pub use bash_guard::BashGuard;
pub use blank::blank_program;
pub use c::is_header;
pub use cargo::{doubt_about_crate, needs_project_above, program_beside_main};
pub use case_drivers::{fit_to_case_driver, sources_compiled_by};
pub use clashes::clash_in_build;
pub use clock::reads_clock;
pub use crash::Crash;
pub use dependencies::{reachable, used_from_above};
pub use driver::{error_in_setup, error_in_supplied, lack_in, missing_fixture, refusal_in};
pub use driver_marks::{
    SHOW_MARKS, may_end_process, shows_unfinished_driver, with_marks_in_command,
};
pub use early_exit::{
    EarlyExit, FAIL_ON_EXIT, forbids_early_exit, has_compiled_driver, has_death_tests,
    may_exit_early, prints,
};
pub use exceptions::is_exception_of;
pub use failing_exits::{with_failing_exits, without_main_block};
pub use file_size::reports_oversized_file;
pub use fit_driver::LIBRARIES_WITH_MAIN;
pub use fit_layout::climbs;
pub use foreign_forms::foreign_form;
pub use interactor::send_each_line;
pub use java_packages::lack_of_moved_package;
pub use javascript::{imported_packages, package_in};
pub use lacking::{
    lack_in_run, lack_of_environment, lack_of_package, lacks_module, mac_form_in,
    module_under_two_names, needs_gawk,
};
pub use lacking_in_build::{lack_in_build, lack_of_c23};
pub use layout::Layout;
pub use left_behind::LeftBehind;
pub use leftovers::{Leftovers, is_saved_by, saved_before, with_named_starts_as_run, writes_file};
pub use library_functions::LibraryFunctions;
pub use library_names::{Lack, LibraryNames};
pub use lost_folder::lack_of_folder;
pub use makefile_flags::with_flags_of_mac;
pub use missing_parts::{empty_submodule, missing_part, service_of_module};
pub use named_sources::{searches_sources, sources_named_by};
pub use new_project::is_editors_template;
pub use newer_library::let_errors_through;
pub use newer_toolchain::newer_toolchain_needed;
pub use node_guard::{NodeGuard, node_guard_for};
pub use other_machine::with_unix_line_ends;
pub use other_program::other_programs;
pub use output::{is_native, last_message, places_in, read_crash, shows_uncaught_exception};
pub use own_copies::clash_with_copy;
pub use own_folder::{loads_toolchain_libraries, own_folder};
pub use packed::{Packed, role_of_archive};
pub use parts::{has_parts, needs_no_build, with_named_goals, without_broken_classes};
pub(crate) use pattern::pattern;
pub use plan::{Plan, plan, plan_hand_in};
pub use prompts::OpenTexts;
pub use python_modules::{helper_hidden_by_pytest, leave_out_namesakes};
pub use reading::{Leniency, Reading};
pub use replaced_parts::{part_in_own_main, part_in_replaced_file};
pub use request::{CaseTools, PlanRequest, Unplanned};
pub use rule_patterns::copies_for_patterns;
pub use scripts::does_nothing;
pub use searches::{only_reads_text, stand_ins_for_search};
pub use sh_scripts::{fit_to_sh, fit_tool, must_not_crash, watch_sourcing_in};
pub use shared_flags::shared_flags;
pub use shebang::{script_beside_broken_source, script_passed_over};
pub use shell_functions::shell_functions_of;
pub use shown_errors::errors_shown_in;
pub use shown_errors::{show_errors_of_driver, showing_errors};
pub use source::{identifiers, is_own_code, is_program, is_runnable};
pub use source_rules::{SourceRules, only_reads_entry};
pub use standards::{for_valgrind, only_adds_checks, with_other_standards, with_usual_standard};
pub use start_probe::{builds_program, probe_for};
pub use stubs::{doubt_about_stub, is_current, is_stub, stub_before_version, stub_beside_work};
pub use syntax::Syntax;
pub use table::{
    builtin, fixed_env, is_in_format_1, is_vendored, name_of_alias, name_of_icpc_code,
    optional_packages, packages, remedy,
};
pub use template::{JAVA_COUNTRY, PLACEHOLDERS, fill_limits};
pub use test_runner::{AnswerFiles, commands_behind, ran_no_tests};
pub use text_rules::{
    OtherSources, Rule, is_ban, rule_in, sources_for_rule, with_headers, without_own_tests,
};
pub use toolchain::{Installed, MissingProgram, Toolchains, exposure_of, needs_of_script};
pub use trial_code::{is_about_top_level, names_in_scripts};
pub use uncaught::{
    ABORTED, Exited, assertion_failed_in_thread, exit_codes_asking_for, is_end_of_input,
    reports_broken_pipe, signal_reported_by_shell, uncaught_failure,
};
pub use unseen_mistakes::{habits_of_reference, unseen_mistakes};
pub use uploads::{Uploaded, needed_by};
pub use versions::without_copy_mark;
pub use without_makefile::{NEEDS_MAKEFILE, plan_without_makefile};
