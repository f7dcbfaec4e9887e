//! What a rule on the source needs beside its files: the student's spelling of a name, the folders of headers, and
//! the absence of other people's code.

use std::collections::BTreeSet;

use super::arrange::is_meant_as;
use super::c;
use super::leftovers::is_document;
use super::pattern::pattern;
use super::searches::{descends, only_reads_text};
use super::stubs::is_current;
use super::table::is_vendored;
use super::versions::{folder_of, is_hidden};
use crate::content::normalise;
use crate::model::{Data, File, RunSpec, file_name, stays_inside};

/// Copies of the `own` files under the names by which `scripts` would miss them: in other capitals, in the project's
/// folder around `main_source`, or a header in any. A command that does more than read text gets no data, which may be the program's old output.
pub fn under_names_of_command(
    scripts: &str,
    is_on_text: bool,
    main_source: &str,
    files: &[&File],
    own: &[&File],
) -> Vec<File> {
    let asks_for_absence = pattern!(r"! (?:-[efs] |test |\[ |ls )").is_match(scripts);
    let name = pattern!(r"(?i-u)^(?:\*|[\w/-]+)\.[a-z]\w*$|^(?:readme|makefile|license|authors)$");
    let words = scripts.split(|c: char| c.is_whitespace() || ";|&()<'\",".contains(c));
    let words = words.map(|word| word.trim_start_matches("./"));
    let is_missed = |word: &&str| {
        !asks_for_absence
            && name.is_match(word)
            && (is_on_text
                || pattern!(
                    r"\.(?:md|pdf|docx?|h|hpp|sh|sql|awk|sed|html|css|tex|asm|s|pl|rb|go)$"
                )
                .is_match(word))
            && stays_inside(word)
            && files.iter().all(|file| file.path != *word)
    };
    let copy = |word: &str| {
        if let Some(ending) = word.strip_prefix('*') {
            let file = own
                .iter()
                .find(|file| file.path == format!("{}{}", file.stem(), ending.to_uppercase()))?;
            let is_found =
                files.iter().any(|own| own.path.ends_with(ending) && !own.path.contains('/'));
            return (is_document(word) && !is_found)
                .then(|| File { path: format!("{}{ending}", file.stem()), ..(*file).clone() });
        }
        let is_searched = !word.contains('/')
            && scripts.contains("grep ")
            && !scripts.contains(&format!("-f {word}"));
        let is_moved = |file: &&&File| {
            let is_in_project = !word.contains('/')
                && (is_on_text || is_document(word))
                && (is_document(file.name()) || file.extension() == "txt")
                && main_source.starts_with(folder_of(&file.path));
            is_in_project
                || is_searched
                    && c::is_header(file)
                    && is_current(&file.path)
                    && !is_vendored(&file.path)
        };
        let mut meant = Vec::from_iter(own.iter().filter(|file| is_meant_as(file, word)));
        match meant.iter().any(|file| file.path.eq_ignore_ascii_case(word)) {
            true => meant.retain(|file| file.path.eq_ignore_ascii_case(word)),
            false => {
                meant.retain(|file| is_moved(file) || folder_of(&file.path) == folder_of(word))
            }
        }
        let [only] = meant[..] else { return None };
        Some(File { path: word.to_owned(), ..(*only).clone() })
    };
    BTreeSet::from_iter(words.filter(is_missed)).into_iter().filter_map(copy).collect()
}

/// Those of the `own` text files that an editor has saved with CRLF, a byte-order mark or UTF-16, without that. A
/// rule that names such a byte is about it. A command that does more than read text gets only the scripts so.
pub fn as_plain_text(scripts: &str, is_on_text: bool, own: &[&File]) -> Vec<File> {
    let is_text = |file: &&&File| {
        (is_on_text && ["txt", "md", "csv", "html", ""].contains(&file.extension())
            || ["sh", "sql"].contains(&file.extension())
                && scripts.to_lowercase().contains(&file.name().to_lowercase()))
            && file.data.len <= 1 << 20
            && !is_vendored(&file.path)
    };
    let plain = |file: &&File| {
        let bytes = file.data.bytes().ok()?;
        let text = normalise(&bytes);
        (*text != *bytes && !text.contains(&0))
            .then(|| File { data: Data::new(&*text), ..(*file).clone() })
    };
    let is_about_bytes =
        pattern!(r"\\(?:r|015|x0[dD]|x[eE][fF])|\r|wc +-[a-z]*[cm]").is_match(scripts);
    own.iter().filter(|file| !is_about_bytes && is_text(file)).filter_map(plain).collect()
}

/// Whether `scripts` ask how a source was saved: for its line ends, its byte-order mark or its encoding.
pub fn asks_how_saved(scripts: &str, is_on_text: bool) -> bool {
    let searches = pattern!(r"grep [^|;&\n]*(?:\\(?:r|015|x0[dD]|x[eE][fF])|\r)");
    let asks_tool =
        pattern!(r"(?m)(?:^|[;&(!] *)(?:file|iconv|isutf8) [^|;&\n]*(?:\{entry\}|\.[a-z]+)");
    is_on_text && searches.is_match(scripts)
        || asks_tool.is_match(scripts) && !scripts.contains("{run}")
}

/// Whether `scripts` may hold a source against a copy or a checksum, which can be of either form of it.
pub fn compares_bytes(scripts: &str) -> bool {
    pattern!(r"(?-u)\b(?:sha\d+sum|shasum|md5sum|cksum|cmp|diff)\b").is_match(scripts)
        && !scripts.contains("{run}")
        && !scripts.contains("| diff")
}

/// Keeps a rule that searches all folders out of the packages that a student has installed.
pub fn hide_packages(spec: &mut RunSpec, scripts: &str, own: &[&File]) {
    const PACKAGES: &str = "node_modules";
    if let Some(line) = spec.case_command.as_ref()
        && descends(scripts)
        && !scripts.contains(PACKAGES)
        && own.iter().any(|file| is_vendored(&file.path))
    {
        spec.replace_command(format!("find . -name {PACKAGES} -prune -exec rm -r {{}} +; {line}"));
    }
}

/// Keeps a search of `*` from failing at a folder, which would pass a ban.
pub fn skip_folders(spec: &mut RunSpec) {
    let search = pattern!(r"(grep) ([^;&|\n]* \*(?: |$))");
    if let Some(line) =
        spec.case_command.as_ref().filter(|line| !descends(line) && search.is_match(line))
    {
        spec.replace_command(search.replace_all(line, "$1 -d skip $2").into_owned());
    }
}

/// Keeps a search of all files out of what the judge has built, which names much that the source does not.
pub fn skip_build_output(spec: &mut RunSpec, own: &[&File]) {
    // Such a source would be skipped too.
    let has_zero = |file: &&File| {
        (c::is_source(file) || c::is_header(file))
            && file.data.head(1 << 18).is_ok_and(|text| text.contains(&0))
    };
    let is_wide = |line: &&String| {
        (descends(line) || pattern!(r" \*(?: |$)").is_match(line))
            && !pattern!(r"a\.out|\.(?:class|o|pyc)(?: |$)|grep +-[A-Za-z]*a").is_match(line)
    };
    if let Some(line) =
        spec.case_command.as_ref().filter(is_wide).filter(|_| !own.iter().any(has_zero))
    {
        spec.replace_command(line.replace("grep ", "grep -I "));
    }
}

/// Makes a ban fail by what it finds, where `grep` would rather report that one of its paths is missing.
pub fn count_finds_of_ban(spec: &mut RunSpec) {
    const FINDS: &str = r#"finds() { "$@"; case $? in 0) ;; 2) "$@" -qs ;; *) false ;; esac; }"#;
    let ban = pattern!(r"(?m)((?:^|[;&]) *(?:!|if) )([ef]?grep )");
    let is_due =
        |line: &&String| ban.is_match(line) && !line.contains("sh -c") && !line.contains(" -- ");
    if let Some(line) = spec.case_command.as_ref().filter(is_due) {
        spec.replace_command(format!("{FINDS}; {}", ban.replace_all(line, "${1}finds $2")));
    }
}

/// Lets a compiler that a command starts on `{entry}` find the `own` headers in other folders, as the build does.
pub fn add_header_folders(spec: &mut RunSpec, own: &[&File]) {
    let headers = own
        .iter()
        .filter(|file| c::is_header(file) && is_current(&file.path) && !is_hidden(&file.path));
    let folders = headers
        .map(|file| folder_of(&file.path))
        .filter(|own| pattern!(r"(?-u)^[\w/.-]+$").is_match(own));
    let flags = String::from_iter(
        BTreeSet::from_iter(folders).into_iter().map(|own| format!("-iquote ./{own} ")),
    );
    if let Some(line) = spec.case_command.as_ref().filter(|_| !flags.is_empty()) {
        let compiler = pattern!(r"(?m)(?:^|[;&|(!] *)(?:g?cc|clang|(?:clang|[gc])\+\+) ");
        spec.replace_command(compiler.replace_all(line, format!("${{0}}{flags}")).into_owned());
    }
}

/// Keeps a rule or a compiler from finding a file twice by a pattern: as it was handed in, and as one of the
/// `copies` that another command needs.
pub fn hide_twins(
    spec: &mut RunSpec,
    scripts: &str,
    is_on_text: bool,
    copies: &[(String, String)],
) {
    let has_pattern = scripts.contains("*.c")
        || scripts.contains("*.java")
        || is_on_text && scripts.contains("*.");
    let is_deep = descends(scripts) && (is_on_text || has_pattern && scripts.contains("$(find "));
    let twin = |(copy, original): &'_ (String, String)| {
        let folder = folder_of(original);
        let finds_both = is_deep || has_pattern && scripts.contains(&format!(" {folder}*."));
        let is_named = scripts
            .split([' ', '<', '"', '\'', ';'])
            .any(|word| word.trim_start_matches("./") == copy);
        let hidden = if is_named { original } else { copy };
        (finds_both && !(is_named && scripts.contains("{entry}"))).then(|| hidden.clone())
    };
    let twins = Vec::from_iter(copies.iter().filter_map(twin));
    if let (Some(command), Ok(paths)) =
        (&spec.case_command, shlex::try_join(twins.iter().map(String::as_str)))
        && !twins.is_empty()
    {
        spec.replace_command(format!("rm -f -- {paths}; {command}"));
    }
}

/// Gives `main` to the interpreters that a command starts on `{entry}`, where its other steps read another file.
pub fn start_at(spec: &mut RunSpec, main: &str) {
    let start = pattern!(r#"((?:python[0-9.]*|node|java)(?: +-[uBOEI]+)* +"?\$\{?)JUDGE_ENTRY"#);
    if let Some(line) = spec.case_command.as_ref().filter(|line| start.is_match(line)) {
        spec.replace_command(start.replace_all(line, "${1}JUDGE_MAIN").into_owned());
        spec.env_mut().insert("JUDGE_MAIN".into(), format!("./{main}"));
    }
}

/// Names the crate where `rustc` could not take that name from `entry`, such as `main (1).rs`.
pub fn name_crate(spec: &mut RunSpec, entry: &str) {
    let is_odd = entry.ends_with(".rs") && !pattern!(r"^[\w-]+\.rs$").is_match(file_name(entry));
    if let Some(line) =
        spec.case_command.as_ref().filter(|line| is_odd && !line.contains("--crate-name"))
    {
        spec.replace_command(line.replace("rustc ", "rustc --crate-name main "));
    }
}

/// Makes those steps of `line` that only search the source do so first in `as_written`. Its other steps run the
/// program, and so need the source as it was built.
pub fn search_first(spec: &mut RunSpec, line: &str, as_written: &[&File]) {
    const FOLDER: &str = ".judge-written";
    let Some(command) = spec.case_command.as_ref() else { return };
    let source = pattern!(r"\{entry\}|\.(?:[ch](?:pp)?|java|py|js|rs|sh)(?: |$)");
    let is_made = |word: &str| {
        source.is_match(word)
            && !word.contains(['{', '*'])
            && as_written.iter().all(|file| file.path != word.trim_start_matches("./"))
    };
    let is_search = |(step, _): &(&str, &str)| {
        step.contains("grep ")
            && source.is_match(step)
            && !step.split(' ').any(is_made)
            && !step.contains('>')
            && shlex::split(step).is_some()
            && only_reads_text(step, &[])
    };
    let searches = Vec::from_iter(
        line.split(" && ").zip(command.split(" && ")).filter(is_search).map(|(_, step)| step),
    );
    let is_chain = !pattern!(r"\|\||[;\n]|(?:^| )cd ").is_match(command.trim())
        && line.matches(" && ").count() == command.matches(" && ").count();
    if is_chain && !searches.is_empty() {
        let searches = searches.join(" && ");
        spec.replace_command(format!(
            "(cd {FOLDER} && {searches}) >/dev/null || exit; rm -r {FOLDER}; {command}"
        ));
        spec.place(
            as_written
                .iter()
                .map(|file| File::new(format!("{FOLDER}/{}", file.path), file.data.clone())),
        );
    }
}

/// Whether `scripts` forbid what a build makes. The judge leaves out the student's, and makes its own.
pub fn forbids_build_output(scripts: &str) -> bool {
    pattern!(r#"(?:! (?:find|ls|test)|-z "\$\((?:find|ls)|! -[ef]) [^;&|\n]*(?:\*\.(?:o|class|pyc)|a\.out)(?:[ "')]|$)"#).is_match(scripts)
}
