//! Undoing what the author's system or editor did to files, and what is no part of the program.

use std::collections::HashSet;

use bstr::ByteSlice;
use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::CaseTools;
use super::dependencies::read_text;
use super::pattern::pattern;
use super::source::{LARGEST_SOURCE, Source, identifiers};
use super::table::is_vendored;
use super::{c, java, shell};
use crate::content::{decode, normalise};
use crate::model::{Data, File, Language, Note, NoteKind, file_name, list};

const TEXT_EXTENSIONS: [&str; 3] = ["txt", "csv", "tsv"];

/// Joins the letters and the accents that macOS keeps apart in file names. It finds a file under
/// either spelling, and programs use the joined one.
pub fn compose_names(files: &mut [File]) {
    for index in 0..files.len() {
        let path = &files[index].path;
        if is_nfc(path) {
            continue;
        }
        let composed: String = path.nfc().collect();
        let stem = file_name(path).split('.').next().unwrap_or_default();
        let is_named = |other: &File| !is_nfc(stem) && read_text(other).contains(stem);
        if !files.iter().any(|other| other.path == composed || is_named(other)) {
            log::debug!("joining the accents in the name of {path}");
            files[index].path = composed;
        }
    }
}

/// Drops the imports that an editor added for a library of its own, and that nothing uses.
pub fn drop_unused_imports(sources: &mut [Source], notes: &mut Vec<Note>) {
    if !sources.iter().any(|own| java::is_source(&own.file)) {
        return;
    }
    let import = pattern!(
        r"\bimport[ \t]+(?:static[ \t]+)?(?:org|com|javafx|javax\.xml|jdk|sun|junit|lombok|java\.lang\.StringTemplate)\.[\w.]*?(\w+|\*)[ \t]*;"
    );
    // If a program does use something under a `*`, it fails to build either way.
    let mut flags = sources.iter().filter_map(|own| own.language).flat_map(|own| &own.flags);
    let has_library = sources.iter().any(|own| own.file.extension() == "jar")
        || flags.any(|flag| flag.contains("junit"));
    let packages: Vec<_> = sources.iter().filter_map(|own| java::package_of(&own.text)).collect();
    for source in sources.iter_mut().filter(|own| !own.supplied && java::is_source(&own.file)) {
        let code = c::blanked(&source.text);
        let rest = import.replace_all(&code, "");
        let used: HashSet<_> = identifiers(&rest).collect();
        let mut text = source.text.clone();
        for found in import.captures_iter(&code) {
            let is_own = packages.iter().any(|package| found[0].contains(package.as_str()));
            let may_be_used = used.contains(&found[1]) || has_library && &found[1] == "*";
            if !is_own && !may_be_used {
                text.replace_range(found.get_match().range(), &" ".repeat(found[0].len()));
            }
        }
        if source.rewrite(text) {
            let text =
                format!("In {}, unused imports of libraries were ignored.", source.file.path);
            notes.push(Note::new(NoteKind::ReadAs, text));
        }
    }
}

/// Drops the includes of Apple's inner headers, which an editor adds as it completes a name.
pub fn drop_inner_headers(sources: &mut [Source], notes: &mut Vec<Note>) {
    let has_sign =
        |own: &&mut Source| ["<_", "<sys/_", "<malloc/"].iter().any(|sign| own.text.contains(sign));
    for source in
        sources.iter_mut().filter(|own| !own.supplied && own.is_c_family()).filter(has_sign)
    {
        let include = pattern!(r"(?m-u)^#include *<(?:_|sys/_|malloc/)[\w/.]*>");
        if source.rewrite(include.replace_all(&source.text, "").into_owned()) {
            let text = format!(
                "In {}, the includes of Apple's inner headers were ignored.",
                source.file.path
            );
            notes.push(Note::new(NoteKind::ReadAs, text));
        }
    }
}

/// Takes `MAIN.C` for C if nothing in the hand-in is C++. Only here does a capital mean C++.
pub fn read_capital_c_as_c(files: &mut [File], notes: &mut Vec<Note>) {
    let is_cpp = |file: &File| {
        let signs = ["iostream", "std::", "namespace", "class ", "<cstd"];
        file.extension() == "cpp"
            || file.extension() == "C" && signs.iter().any(|sign| read_text(file).contains(sign))
    };
    if files.iter().any(is_cpp) {
        return;
    }
    for index in 0..files.len() {
        let Some(path) = files[index].path.strip_suffix(".C").map(|stem| format!("{stem}.c"))
        else {
            continue;
        };
        if !files.iter().any(|own| own.path == path) {
            notes
                .push(Note::new(NoteKind::ReadAs, format!("{} was read as C.", files[index].path)));
            files[index].path = path;
        }
    }
}

/// Gives a program its own text files as Windows does: C gets LF for CRLF, and the other languages
/// understand Windows-1252. A program that minds such things itself gets the bytes as they are.
pub fn read_text_as_on_windows(sources: &mut [Source], notes: &mut Vec<Note>) {
    let is_text = |own: &Source| {
        !own.supplied
            && TEXT_EXTENSIONS.contains(&own.file.extension())
            && own.file.data.len <= LARGEST_SOURCE
    };
    if !sources.iter().any(is_text) {
        return;
    }
    let code =
        || sources.iter().filter(|own| own.language.is_some() && !is_vendored(&own.file.path));
    let text: String = code().map(|own| own.text.as_str()).collect();
    let is_c = code().any(Source::is_c_family);
    let decodes = code().any(|own| java::is_source(&own.file) || own.file.extension() == "py");
    let minds_bytes = pattern!(r#"["']rb|binary|ncoding|Charset|ecode|8859|1252|(?i-u:utf|latin)"#);
    if !(is_c || decodes) || minds_bytes.is_match(&text) {
        return;
    }
    let mut changed = Vec::new();
    for source in sources.iter_mut().filter(|own| is_text(own) && text.contains(own.file.stem())) {
        let Ok(bytes) = source.file.data.bytes() else { continue };
        let converted = match is_c {
            _ if bytes.contains(&0) => continue,
            true if bytes.contains_str("\r\n") => bytes.replace("\r\n", "\n"),
            false if !bytes.is_utf8() => decode(&bytes).into_bytes(),
            _ => continue,
        };
        source.file.data = Data::new(converted);
        changed.push(source.file.path.clone());
    }
    note_text_from_windows(changed, notes);
}

/// Gives LF to the outputs that a student's own tests expect, since the program writes CRLF only on Windows.
pub fn read_own_answers_as_on_windows(
    sources: &mut [Source],
    tools: CaseTools,
    notes: &mut Vec<Note>,
) {
    let compares = |own: &Source| {
        let by_bytes = || own.is_test() && pattern!(r#"read_bytes|["']rb["']"#).is_match(&own.text);
        !own.supplied
            && (by_bytes()
                || shell::commands_in(&own.file)
                    .is_some_and(|text| pattern!(r"(?-u)\b(?:diff|cmp) ").is_match(&text)))
    };
    if !tools.commands || !tools.diff && !sources.iter().any(compares) {
        return;
    }
    let is_answer = |own: &&mut Source| {
        !own.supplied
            && own.text.is_empty()
            && own.file.data.len <= LARGEST_SOURCE
            && pattern!(r"(?i-u)exp|out|ans|gold|correct|result|want").is_match(&own.file.path)
    };
    let mut changed = Vec::new();
    for source in sources.iter_mut().filter(is_answer) {
        let Ok(bytes) = source.file.data.bytes() else { continue };
        let text = normalise(&bytes);
        if *text != *bytes && !text.contains(&0) {
            source.file.data = Data::new(&*text);
            changed.push(source.file.path.clone());
        }
    }
    note_text_from_windows(changed, notes);
}

fn note_text_from_windows(paths: Vec<String>, notes: &mut Vec<Note>) {
    if !paths.is_empty() {
        let text = format!("This was read as text from Windows: {}.", list(paths, 5));
        notes.push(Note::new(NoteKind::ReadAs, text));
    }
}

/// The files of a C or C++ program with LF in its own text files, and the first that this changes.
pub fn with_unix_line_ends(files: &[File], languages: &[Language]) -> Option<(String, Vec<File>)> {
    let is_text = |file: &File| TEXT_EXTENSIONS.contains(&file.extension());
    files.iter().find(|file| is_text(file))?;
    let read = |file: &File| Source::read(file.clone(), false, languages).ok();
    let mut sources: Vec<_> = files.iter().map(read).collect::<Option<_>>()?;
    sources.iter().find(|own| own.is_c_family())?;
    read_text_as_on_windows(&mut sources, &mut Vec::new());
    let is_changed =
        |(old, new): &(&File, &Source)| is_text(old) && old.data.digest != new.file.data.digest;
    let path = files.iter().zip(&sources).find(is_changed)?.0.path.clone();
    Some((path, sources.into_iter().map(|own| own.file).collect()))
}
