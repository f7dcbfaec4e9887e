//! Keeps a runtime's or a tool's own use of memory from being charged to the program.

use super::command_lacks::scripts_of;
use super::safeguards::JAVA_OPTIONS;
use crate::exec::Program;
use crate::language::{fill_limits, pattern};
use crate::model::{Case, Limits, MIB, RunSpec};

/// Under these, Java collects garbage early, and only the memory limit refuses a large array.
const ROOMY_HEAP: &str = "-XX:+UseSerialGC -XX:NewRatio=15 -Xms8m ";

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
    let has_own_options = ["-Xm", "-XX:+Use", " @"].iter().any(|sign| scripts.contains(sign));
    if language.name == "javascript" {
        put_first(spec, "NODE_OPTIONS", &fill_limits("--max-old-space-size={memory} ", &limits));
    } else if language.name == "java" && spec.env.contains_key(JAVA_OPTIONS) && !has_own_options {
        put_first(spec, JAVA_OPTIONS, &roomy_heap(&limits));
    }
    keep_java_quiet(spec);
}

fn roomy_heap(limits: &Limits) -> String {
    format!("{ROOMY_HEAP}-Xmx{}m ", 2 * limits.memory / MIB)
}

/// The problem's own options come later, and so they win.
fn put_first(spec: &mut RunSpec, name: &str, options: &str) {
    spec.env_mut().entry(name.into()).or_default().insert_str(0, options);
}

/// Java says on standard error that it has read its variable, so a command that takes that stream passes the options on itself.
fn keep_java_quiet(spec: &mut RunSpec) {
    const QUIET: &str = r#"java() ( options=$JDK_JAVA_OPTIONS; unset JDK_JAVA_OPTIONS; exec java $options "$@" ); "#;
    let can_pass_on = spec.env.get(JAVA_OPTIONS).is_some_and(|own| !own.contains(['"', '\'', '*']));
    let takes_errors = |line: &&String| pattern!(r"java [^;|&\n]*2> ?[^/ ]").is_match(line);
    if let Some(line) = spec.case_command.as_ref().filter(|_| can_pass_on).filter(takes_errors) {
        spec.replace_command(format!("{QUIET}{line}"));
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
        put_first(&mut other, "ASAN_OPTIONS", "quarantine_size_mb=8:");
        runs.push(other);
    }
    // A heap that is smaller than the limit is collected before that is passed.
    let fitted = match program.language.name.as_str() {
        "java" => Some((JAVA_OPTIONS, " -XX:+UseSerialGC -XX:NewRatio=7 -Xms8m -Xmx{heap}m")),
        "javascript" => Some(("NODE_OPTIONS", " --max-old-space-size={heap}")),
        _ => None,
    };
    if let Some((name, options)) = fitted.filter(|_| case.kind.command().is_some()) {
        let mut other = spec.clone();
        other
            .env_mut()
            .entry(name.into())
            .or_default()
            .push_str(&fill_limits(options, &spec.limits));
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
    other
}
