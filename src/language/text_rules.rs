//! Commands that only look at the text of the sources, and the sources that they would miss.

use std::collections::BTreeSet;

use super::dependencies::read_text;
use super::pattern::pattern;
use super::rule_patterns::passed_over_by_patterns;
use super::searches::{descends, is_named_as_test, kin_of, only_reads_text, only_searches};
use super::shared_flags::is_build_file;
use super::source::is_own_code;
use super::source_rules::only_reads_entry;
use super::stubs::is_current;
use super::table::builtin;
use super::{c, shell};
use crate::model::{Data, File, file_name};

/// How a command looks at the source, where it does nothing else.
#[derive(PartialEq)]
pub enum Rule {
    /// It searches the source, or gives `{entry}` to a tool.
    OnText,
    /// It asks a C compiler for its warnings, and so may meet what only differs between machines.
    ByCompiler,
}

/// The kind of rule that the command `line` is, with the `scripts` behind it. It may be known that
/// it `starts_nothing`.
pub fn rule_in(line: &str, scripts: &str, given: &[&File], starts_nothing: bool) -> Option<Rule> {
    let is_one_step = !line.contains(['&', ';', '\n']) && !line.contains("{run}");
    if pattern!(r"(?:^|[ |(])(?:g?cc|clang|[gc]\+\+) ").is_match(line) {
        let is_alone = line.contains(" -c ") || !given.iter().any(|file| c::is_source(file));
        return (is_alone && line.contains(" -Werror")).then_some(Rule::ByCompiler);
    }
    let reads_entry = || {
        only_reads_entry(line, given.iter().copied())
            && !line.contains("doctest")
            && !line.contains("pydoc")
            && !line.contains("javac")
    };
    (starts_nothing && !line.contains("{run}")
        || scripts.contains("grep ") && only_reads_text(scripts, given)
        || is_one_step && reads_entry())
    .then_some(Rule::OnText)
}

/// Whether `scripts` pass only where they find nothing.
pub fn is_ban(scripts: &str) -> bool {
    pattern!(
        r"! (?:[ef]?grep|cat) |if [ef]?grep [^\n]*[;\n] *then\s+(?:echo [^;\n]*[;\n]\s*)?exit 1"
    )
    .is_match(scripts)
}

/// The source `entry` with the text of the `own` headers that it includes.
pub fn with_headers(entry: &File, own: &[&File]) -> Option<OtherSources> {
    let text = read_text(entry);
    let is_included = |file: &&&File| {
        c::is_header(file)
            && text.lines().filter_map(c::quoted_include).any(|path| file_name(path) == file.name())
    };
    let headers = Vec::from_iter(own.iter().filter(is_included));
    let reading = format!("{{entry}} takes in {}", headers.first()?.path);
    let whole = headers.iter().fold(text.clone(), |all, file| all + "\n" + &read_text(file));
    Some(OtherSources { files: vec![File::new(&entry.path, Data::new(whole))], reading })
}

/// What a rule is given in place of the sources that it would miss, and how to say that.
pub struct OtherSources {
    pub files: Vec<File>,
    pub reading: String,
}

/// The ways to give a rule the `own` sources that it does not find by its names and patterns, with the
/// likeliest first. A name may be that of a helper, unless it is that of the `reference`'s only source.
pub fn sources_for_rule(
    scripts: &str,
    files: &[&File],
    given: &[&File],
    own: &[&File],
    reference: &[File],
) -> Vec<OtherSources> {
    if !only_searches(scripts) || !only_reads_text(scripts, given) {
        return Vec::new();
    }
    let operand = pattern!(r"(?m-u)[ <](?:\./)?(\w+\.(?:c|cpp|java|py|js|rs|sh))\b");
    let operands = operand.captures_iter(scripts).map(|found| found.extract::<1>().1[0]);
    let mut names = Vec::from_iter(BTreeSet::from_iter(operands));
    names.retain(|name| files.iter().all(|file| file.path != *name));
    let empty = |name: &&str| File::new(*name, Data::default());
    let without: Vec<_> = names.iter().map(empty).collect();
    let reference = Vec::from_iter(reference);
    let may_be_helper = |name: &str| {
        let is_whole = kin_of(name, &reference).map(File::name).eq([name]);
        kin_of(name, own).next().is_some() && !is_whole
    };
    let mut ways = Vec::new();
    for name in names.iter().filter(|name| !is_named_as_test(name)) {
        let is_unnamed = |file: &&File| {
            !scripts.contains(&format!(" {}", file.path))
                && reference.iter().all(|own| own.name() != file.name())
        };
        for file in kin_of(name, own).filter(is_unnamed) {
            let others = without.iter().filter(|other| other.path != *name).cloned();
            let files = others.chain([File::new(*name, file.data.clone())]).collect();
            ways.push(OtherSources { files, reading: format!("{name} stands for {}", file.path) });
        }
    }
    if ways.is_empty() || names.iter().any(|name| may_be_helper(name)) {
        ways.insert(0, OtherSources { files: without, reading: "it is taken as it stands".into() });
    }
    let patterns = is_ban(scripts).then(|| passed_over_by_patterns(scripts, files, own));
    for (path, joined) in patterns.into_iter().flatten() {
        let files = [&ways[0].files[..], &[joined]].concat();
        ways.push(OtherSources { files, reading: format!("its patterns take in {path}") });
    }
    let folder = pattern!(r"(?-u) (?:\./)?(?:(src)(?:/| |$)|(\w+)/\*\.)").captures(scripts);
    let folder = folder
        .filter(|_| is_ban(scripts) && !scripts.contains(" *."))
        .map(|found| format!("{}/", found.extract::<1>().1[0]));
    if let Some(folder) = folder.filter(|own| !files.iter().any(|file| file.path.starts_with(own)))
    {
        let languages = builtin();
        let work =
            own.iter().filter(|file| is_own_code(file, &languages) && is_current(&file.path));
        let moved =
            work.map(|file| File::new(format!("{folder}{}", file.name()), file.data.clone()));
        ways.push(OtherSources {
            files: ways[0].files.iter().cloned().chain(moved).collect(),
            reading: format!("the sources are read as if they were in {folder}"),
        });
    }
    let passed_over = passed_over(scripts, given, own);
    if let Some(first) = passed_over.first() {
        let files = ways[0]
            .files
            .iter()
            .cloned()
            .chain(passed_over.iter().map(|file| empty(&file.path.as_str())));
        ways.push(OtherSources {
            files: files.collect(),
            reading: format!("it passes over {}", first.path),
        });
    }
    ways
}

/// Whether `file` is a test, a test library or a tool's settings, and `scripts` show no interest in those.
fn is_beside_program(file: &File, scripts: &str) -> bool {
    let of_tools = pattern!(
        r"^(?:setup\.py|conftest\.py|[a-z.]+\.config\.[cm]?js|doctest\.h|catch\.hpp|acutest\.h)$"
    );
    (is_named_as_test(file.name())
        || file.path.starts_with("tests/")
        || of_tools.is_match(file.name()))
        && !scripts.to_lowercase().contains("test")
}

/// The way in which a check among the `given` Python may be meant, if that `line` starts looks through all sources.
pub fn without_own_tests(line: &str, given: &[&File], own: &[&File]) -> Option<OtherSources> {
    let is_started = |file: &&&File| file.extension() == "py" && line.contains(file.name());
    let text = String::from_iter(given.iter().filter(is_started).map(|file| read_text(file)));
    let searches = pattern!(r#"glob\(["'][*/]+\.py"#).is_match(&text);
    let aside = own
        .iter()
        .filter(|file| searches && file.extension() == "py" && is_beside_program(file, &text));
    let files = Vec::from_iter(aside.map(|file| File::new(&file.path, Data::default())));
    Some(OtherSources { reading: format!("it passes over {}", files.first()?.path), files })
}

/// The files that a wide search finds and may not mean: all but the student's code for a ban, and the problem's own
/// sources for any other.
fn passed_over<'a>(scripts: &str, given: &[&'a File], own: &[&'a File]) -> Vec<&'a File> {
    if is_ban(scripts) && (descends(scripts) || pattern!(r" \*(?: |$)").is_match(scripts)) {
        let languages = builtin();
        let is_prose = |file: &&File| {
            !is_own_code(file, &languages)
                && !is_build_file(file.name())
                && shell::commands_in(file).is_none()
        };
        own.iter()
            .copied()
            .filter(|file| is_prose(file) || is_beside_program(file, scripts))
            .collect()
    } else if is_ban(scripts) && scripts.contains("*.") {
        own.iter()
            .copied()
            .filter(|file| own.len() > 1 && is_beside_program(file, scripts))
            .collect()
    } else if !scripts.contains('!') && (descends(scripts) || scripts.contains("*.")) {
        let languages = builtin();
        let is_unnamed = |file: &&File| {
            is_own_code(file, &languages)
                && file.extension() != "sh"
                && !scripts.contains(file.name())
        };
        given.iter().copied().filter(is_unnamed).collect()
    } else {
        Vec::new()
    }
}
