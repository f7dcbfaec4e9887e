//! Keeps a runtime's or a tool's own use of memory from being charged to the program.

use super::command_lacks::scripts_of;
use super::safeguards::JAVA_OPTIONS;
use crate::exec::Program;
use crate::language::fill_limits;
use crate::model::{Case, RunSpec};

const FITTED_HEAP: &str = "-XX:+UseSerialGC -XX:NewRatio=7 -Xms8m -Xmx{heap}m ";

/// Sizes the heap of a runtime that the command of `case` starts by itself, and the stacks of threads under a tool.
pub fn fit(spec: &mut RunSpec, case: &Case, program: &Program) {
    let (language, limits) = (&program.language, spec.limits);
    let is_plain = case.kind.command().is_none() && case.settings.wrapper.is_empty();
    if is_plain && language.flags.is_empty() {
        return;
    }
    let scripts = scripts_of(case, program).concat()
        + &case.settings.wrapper.concat()
        + &String::from_iter(case.settings.env.values().cloned());
    let is_tight = ["valgrind", "ulimit -v", "-m32"].iter().any(|sign| scripts.contains(sign))
        || language.flags.iter().any(|flag| flag == "-m32");
    spec.provisions.small_stack |=
        is_tight && ["thread", "async(", "thrd_create"].iter().any(|sign| program.source_has(sign));
    if case.kind.command().is_none_or(|line| line.trim() == "{run}") {
        return;
    }
    let starts_java = spec.env.contains_key(JAVA_OPTIONS);
    // The problem's own options come later, and so they win.
    let mut put_first = |name: &str, options: &str| {
        let known = spec.env_mut().entry(name.into()).or_default();
        known.insert_str(0, &fill_limits(options, &limits));
    };
    match language.name.as_str() {
        "javascript" => put_first("NODE_OPTIONS", "--max-old-space-size={heap} "),
        "java" if starts_java && !scripts.contains("-Xm") && !scripts.contains("-XX:+Use") => {
            put_first(JAVA_OPTIONS, FITTED_HEAP);
        }
        _ => {}
    }
}

/// The runs that could keep the memory limit, where that of `spec` has not.
pub fn thriftier_runs(spec: &RunSpec, case: &Case, program: &Program) -> Vec<RunSpec> {
    let mut runs = Vec::new();
    let has_sanitizer = program
        .language
        .flags
        .iter()
        .chain(&scripts_of(case, program))
        .any(|own| own.contains("sanitize"));
    // AddressSanitizer holds back 256 MB of what has been freed.
    if has_sanitizer || program.source_has("-fsanitize") {
        let mut other = spec.clone();
        other
            .env_mut()
            .entry("ASAN_OPTIONS".into())
            .or_default()
            .insert_str(0, "quarantine_size_mb=8:");
        runs.push(other);
    }
    // A script in another language may have started Java.
    if program.language.name == "java"
        && case.kind.command().is_some()
        && !spec.env.contains_key(JAVA_OPTIONS)
    {
        let mut other = spec.clone();
        other.env_mut().insert(JAVA_OPTIONS.into(), fill_limits(FITTED_HEAP, &spec.limits));
        runs.push(other);
    }
    // Java needs about four times the size of its stack to report that it has overflowed.
    let stack = spec.argv.iter().position(|word| word.starts_with("-Xss"));
    if let Some(at) = stack.filter(|_| {
        ["Throwable ", "(Error ", "| Error "].iter().any(|sign| program.source_has(sign))
    }) {
        let mut other = spec.clone();
        other.argv[at] = "-Xss4m".into();
        runs.push(other);
    }
    runs
}

/// The run of `spec` with room in Java's heap for one array that nearly fills the memory limit.
pub fn with_whole_heap(spec: &RunSpec) -> RunSpec {
    let (usual, whole) =
        (fill_limits("-Xmx{heap}m", &spec.limits), fill_limits("-Xmx{memory}m", &spec.limits));
    let enlarge = |word: &mut String| {
        *word = word.replace(&usual, &whole).replace("NewRatio=7", "NewRatio=63")
    };
    let mut other = spec.clone();
    other.argv.iter_mut().for_each(enlarge);
    other.env_mut().get_mut(JAVA_OPTIONS).map(enlarge);
    other
}
