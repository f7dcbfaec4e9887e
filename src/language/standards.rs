//! The language standard and the definitions with which a C or C++ program was written.

use std::collections::BTreeSet;

use super::dependencies::read_text;
use super::makefile_flags::needs_older_cpp;
use super::pattern::pattern;
use super::shared_flags::{FLAGS_FILE, is_taken};
use super::source::{Source, identifiers};
use super::{Plan, builtin, c};
use crate::model::{Language, Note, NoteKind};

/// Older compilers know C23 by its working name, and lack its new keywords.
const C23: [&str; 3] = ["-std=gnu2x", "-includestdbool.h", "-Dnullptr=((void*)0)"];

/// Builds with what the author's `CMakeLists.txt` sets, unless the problem has flags of its own.
pub fn use_authors_flags(plan: &mut Plan, sources: &[Source], notes: &mut Vec<Note>) {
    use_shared_flags(plan, sources, notes);
    let Some(index) = plan.build.iter().position(|word| word.starts_with("-std=gnu")) else {
        return;
    };
    let language = &plan.language;
    if !has_default_flags(plan) {
        return;
    }
    let project = sources.iter().find(|own| !own.supplied && own.file.path == "CMakeLists.txt");
    let settings = project.map(|own| read_text(&own.file)).unwrap_or_default();
    let settings: String =
        settings.lines().filter_map(|line| line.split('#').next()).collect::<Vec<_>>().join("\n");
    let is_cpp = language.name == "cpp";
    let mut flags = standard_in(&settings, is_cpp).unwrap_or_default();
    if flags.is_empty() && !is_cpp && needs_c23(sources) {
        flags.extend(C23.map(String::from));
    }
    flags.retain(|flag| *flag != plan.build[index]);
    flags.extend(definitions_in(&settings));
    flags.extend(definitions_of_visual_studio(sources));
    if !flags.is_empty() {
        let text = format!("The program was compiled as its author did, with {}.", flags.join(" "));
        notes.push(Note::new(NoteKind::ReadAs, text));
        plan.build.splice(index + 1..index + 1, flags);
    }
}

pub(super) fn has_default_flags(Plan { language, .. }: &Plan) -> bool {
    builtin().iter().any(|own| own.name == language.name && own.flags == language.flags)
}

/// Keeps the optimiser from removing a leak or a stray access that valgrind would have reported, and from
/// adding or removing a call of the library.
pub fn keep_allocations(plan: &mut Plan) {
    if ["c", "cpp"].contains(&plan.language.name.as_str())
        && has_default_flags(plan)
        && let Some(index) = plan.build.iter().position(|word| word == "-O2")
    {
        plan.build.splice(index + 1..index + 1, KEEP_ALLOCATIONS.split(' ').map(String::from));
    }
}

/// `plan` without the default optimiser, under which valgrind does not see that a variable was never set.
pub fn for_valgrind(plan: &Plan) -> Option<Plan> {
    let is_default = ["c", "cpp"].contains(&plan.language.name.as_str()) && has_default_flags(plan);
    let index = plan.build.iter().position(|word| word == "-O2").filter(|_| is_default)?;
    let mut plan = plan.clone();
    plan.build[index] = "-O0".into();
    Some(plan)
}

pub(super) const KEEP_ALLOCATIONS: &str =
    "-fno-builtin -fno-tree-dce -fno-tree-dse -fno-dce -fno-dse";

/// Under these the library keeps names such as `index` and `select` to itself, and POSIX is still there.
const STRICT_C: &str =
    "-std=c17 -D_POSIX_C_SOURCE=200809L -DM_PI=3.14159265358979323846 -Werror=int-conversion";

/// The same plan under each other usual standard that could avoid these `errors`, if nobody has chosen
/// one. They are those of a plain `g++`, of Visual Studio and of a plain `rustc`, and strict C.
pub fn with_other_standards(plan: &Plan, errors: &str) -> Vec<(Plan, Note)> {
    let is_standard = |word: &String| word.starts_with("-std=") || word.starts_with("--edition");
    let has = |signs: &[&str]| signs.iter().any(|sign| errors.contains(sign));
    let is_renaming =
        |error: &str| error.lines().next().is_some_and(|line| line.contains("changes meaning of"));
    let others: &[&str] = match plan.language.name.as_str() {
        _ if plan.build.iter().filter(|word| is_standard(word)).count() != 1
            || !has_default_flags(plan) =>
        {
            &[]
        }
        // Other compilers let a member have the name of its type, as in `Color Color;`.
        "cpp"
            if has(&["changes meaning of"])
                && errors.split(": error: ").skip(1).all(is_renaming) =>
        {
            &["-fpermissive -std=gnu++20"]
        }
        "cpp" if needs_older_cpp(errors) => &["-std=gnu++17", "-std=gnu++14"],
        "cpp" => &["-std=gnu++17"],
        "c" if has(&["conflicting types", "redeclared as", "numeric constant"]) => &[STRICT_C],
        "rust" => &["--edition=2015"],
        _ => &[],
    };
    let with = |flags: &&str| {
        let words = plan.build.iter().flat_map(|word| match is_standard(word) {
            true => Vec::from_iter(flags.split(' ')),
            false => vec![word.as_str()],
        });
        let standard = flags.split(' ').next().unwrap_or_default();
        let text = format!("The program builds only under another standard, and got {standard}.");
        (
            Plan { build: words.map(str::to_owned).collect(), ..plan.clone() },
            Note::new(NoteKind::ReadAs, text),
        )
    };
    others.iter().map(with).collect()
}

/// `plan` with the standard and the libraries of the `usual` command, if a group's flags have only lost them.
pub fn with_usual_standard(plan: &Plan, usual: &str) -> Option<Plan> {
    let Language { name, flags, .. } = &plan.language;
    if !["c", "cpp"].contains(&name.as_str())
        || plan.build.first().is_none_or(|word| word == "sh")
        || flags.iter().any(|flag| flag.starts_with("-std=") || flag == "-ansi")
    {
        return None;
    }
    let is_lost = |word: &String| {
        [
            "-std=",
            "-fpermissive",
            "-includestdbool",
            "-Dnullptr",
            "-D_POSIX",
            "-DM_PI",
            "-lm",
            "-pthread",
        ]
        .iter()
        .any(|start| word.starts_with(start))
    };
    let mut plan = plan.clone();
    plan.build.extend(shlex::split(usual)?.into_iter().filter(is_lost));
    Some(plan)
}

/// Whether the flags of `plan` only serve checks at run time, and so are not there to refuse any program.
pub fn only_adds_checks(Plan { language, .. }: &Plan) -> bool {
    const HARMLESS: [&str; 7] =
        ["-g", "-O", "-l", "-pthread", "-fsanitize", "-fno-sanitize", "-fno-omit"];
    let is_harmless = |flag: &String| HARMLESS.iter().any(|start| flag.starts_with(start));
    ["c", "cpp"].contains(&language.name.as_str()) && language.flags.iter().all(is_harmless)
}

/// Adds the flags that came with an answer to its build. The problem's own standard stays.
fn use_shared_flags(plan: &mut Plan, sources: &[Source], notes: &mut Vec<Note>) {
    let Some(file) = sources.iter().find(|own| own.file.path == FLAGS_FILE) else { return };
    let language = &plan.language;
    let known = builtin();
    let usual = known.iter().find(|own| own.name == language.name);
    let Some(usual) = usual.filter(|own| ["c", "cpp"].contains(&own.name.as_str())) else { return };
    let text = read_text(&file.file);
    let mut flags: Vec<_> = text.lines().filter(|flag| is_taken(flag)).collect();
    flags.retain(|flag| !flag.starts_with("-std") || usual.flags == language.flags);
    if usual.build != language.build || flags.is_empty() {
        return;
    }
    // Older compilers know C++23 only by its working name.
    let spelt = |flag: &&str| match flag.strip_prefix("-std=").and_then(|own| own.split_once("++"))
    {
        Some((_, "23" | "26")) => "-std=gnu++2b".to_owned(),
        Some((_, year)) => format!("-std=gnu++{year}"),
        None => (*flag).to_owned(),
    };
    plan.build.extend(flags.iter().map(spelt));
    let text = format!("The program was compiled as its project says, with {}.", flags.join(" "));
    notes.push(Note::new(NoteKind::ReadAs, text));
}

fn standard_in(settings: &str, is_cpp: bool) -> Option<Vec<String>> {
    if settings.is_empty() {
        return None;
    }
    let mut found = pattern!(r"CMAKE_(C|CXX)_STANDARD +([0-9]{2})").captures_iter(settings);
    let year = found.find(|own| (&own[1] == "CXX") == is_cpp)?.get(2)?.as_str();
    // Older compilers know the newest standards only by their working names.
    let flags = match (is_cpp, year) {
        (true, "23" | "26") => "-std=gnu++2b".to_owned(),
        (true, "11" | "14" | "17" | "20") => format!("-std=gnu++{year}"),
        (false, "23") => C23.join(" "),
        _ => return None,
    };
    Some(flags.split(' ').map(str::to_owned).collect())
}

/// Only a project with one program and no conditions shows which definitions count.
fn definitions_in(settings: &str) -> Vec<String> {
    let has_condition = settings.lines().any(|line| {
        line.trim_start().to_lowercase().starts_with("if")
            || line.trim_start().starts_with("function")
            || line.contains("]]")
    });
    if !settings.contains("definitions")
        || has_condition
        || settings.matches("add_executable").count() > 1
    {
        return Vec::new();
    }
    let command = pattern!(
        r"(?m)^(?:add_(?:compile_)?definitions\(|target_compile_definitions\(\S+ +[A-Z]+ )([^)]*)\)"
    );
    let folder = pattern!(r"\$\{(?:CMAKE|CMAKE_CURRENT|PROJECT)_SOURCE_DIR\}");
    let settings = folder.replace_all(settings, ".").replace("\\\"", "\"");
    let words = command
        .captures_iter(&settings)
        .flat_map(|own| Some(own.get(1)?.as_str()))
        .flat_map(str::split_whitespace);
    let plain = pattern!(r#"(?-u)^\w+(?:=[\w.-]+|="[\w./-]*")?$"#);
    let names = words.map(|word| word.trim_start_matches("-D"));
    // A student's project never turns off the assertions of the problem.
    names
        .filter(|name| plain.is_match(name) && *name != "NDEBUG")
        .map(|name| format!("-D{name}"))
        .collect()
}

/// Only those with a value count, since the others name the system and the kind of build.
fn definitions_of_visual_studio(sources: &[Source]) -> BTreeSet<String> {
    let projects = sources.iter().filter(|own| !own.supplied && own.file.extension() == "vcxproj");
    let text = String::from_iter(projects.map(|own| read_text(&own.file)));
    let first = pattern!(r"<PreprocessorDefinitions>([^<]*)").captures(&text);
    let items = first.iter().flat_map(|found| found[1].split(';'));
    items
        .filter(|own| {
            pattern!(r"(?-u)^[A-Z]\w*=[\w.-]+$").is_match(own) && !own.starts_with("NDEBUG")
        })
        .map(|own| format!("-D{own}"))
        .collect()
}

/// Whether it uses the keywords of C23, which is what GCC compiles by default from version 15 on.
fn needs_c23(sources: &[Source]) -> bool {
    let code = || sources.iter().filter(|own| own.is_c_family()).map(|own| own.text.as_str());
    let uses = |words: &[&str]| {
        let mut suspects = code().filter(|text| words.iter().any(|word| text.contains(word)));
        suspects.any(|text| identifiers(&c::blanked(text)).any(|word| words.contains(&word)))
    };
    let has_own_truth = |text: &str| {
        pattern!(r"(?-u)stdbool|define\s+(?:bool|true|false)\b|\bbool\s*;|enum[\w\s{,=]*\bfalse\b")
            .is_match(text)
    };
    uses(&["nullptr"]) || uses(&["bool", "true", "false"]) && !code().any(has_own_truth)
}
