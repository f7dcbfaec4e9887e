//! C and C++ that clang, which is `gcc` on a Mac, accepts with a warning and that GCC refuses.

use std::collections::BTreeMap;

use super::c;
use super::make::is_makefile;
use super::other_compiler::forgivable;
use super::pattern::pattern;
use super::source::{Source, identifiers};
use crate::model::{Note, NoteKind};

/// Writes the value of a `const int` where C asks for a constant: in an array's size and after `case`.
pub fn fold_constants(sources: &mut [Source], notes: &mut Vec<Note>) {
    let family = || sources.iter().filter(|own| own.is_c_family());
    if family().any(|own| own.language.is_some_and(|language| language.name == "cpp")) {
        return;
    }
    let with_constants = family().filter(|own| own.text.contains("const"));
    let values = constants_in(&with_constants.map(|own| c::blanked(&own.text)).collect::<String>());
    for source in forgivable(sources).filter(|_| !values.is_empty()) {
        let (code, mut text) = (c::blanked(&source.text), source.text.clone());
        let places = pattern!(
            r"(?-u)\b(?:char|short|int|long|float|double|bool|struct +\w+|[A-Z]\w*|\w+_t)[ *]+\w+ *(?:\[[\w +*/-]+\] *)+|\bcase +\w+ *:"
        );
        let words = places.find_iter(&code).flat_map(|place| {
            let words = pattern!(r"(?-u)\w+").find_iter(place.as_str());
            words.map(move |word| (place.start() + word.start(), word.as_str()))
        });
        for (start, word) in Vec::from_iter(words).into_iter().rev() {
            if let Some(value) = values.get(word) {
                text.replace_range(start..start + word.len(), value);
            }
        }
        if source.rewrite(text) {
            let path = &source.file.path;
            let text = format!(
                "In {path}, a `const` variable counted as a constant, as it does for clang."
            );
            notes.push(Note::new(NoteKind::ReadAs, text));
        }
    }
}

/// The value of each whole-number constant in `code` whose name stands for nothing else.
fn constants_in(code: &str) -> BTreeMap<String, String> {
    const LONGEST_VALUE: usize = 200;
    let declaration = pattern!(
        r"(?-u)\b(const +)?(?:(?:unsigned|short|int|long|size_t|char|double|float)[ *]+)+(const +)?(\w+) *(?:= *([\w +*/()-]+)[;,]|[=;,)\[])"
    );
    let mut values = BTreeMap::<String, Option<String>>::new();
    for found in declaration.captures_iter(code) {
        let is_constant = (found.get(1).is_some() || found.get(2).is_some())
            && !identifiers(&found[0]).any(|word| ["double", "float"].contains(&word));
        let spell = |word: &str| match word.starts_with(|c: char| c.is_alphabetic() || c == '_') {
            true => values.get(word)?.clone(),
            false => Some(word.to_owned()),
        };
        let value = found.get(4).filter(|_| is_constant).and_then(|own| {
            let words = pattern!(r"[0-9A-Za-z_]+|.").find_iter(own.as_str());
            let value: String = words.map(|word| spell(word.as_str())).collect::<Option<_>>()?;
            (value.len() < LONGEST_VALUE).then(|| format!("({value})"))
        });
        let known = values.entry(found[3].to_owned()).or_insert_with(|| value.clone());
        known.take_if(|known| Some(&*known) != value.as_ref());
    }
    values.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
}

/// Reads a no-break space between the words of the code as a space. Text from slides has them.
pub fn use_plain_spaces(sources: &mut [Source], notes: &mut Vec<Note>) {
    for source in forgivable(sources).filter(|own| own.text.contains('\u{a0}')) {
        let (code, mut text) = (c::blanked(&source.text), source.text.clone());
        for (start, space) in code.match_indices('\u{a0}') {
            text.replace_range(start..start + space.len(), "  ");
        }
        if source.rewrite(text) {
            let text = format!("In {}, no-break spaces were read as spaces.", source.file.path);
            notes.push(Note::new(NoteKind::ReadAs, text));
        }
    }
}

/// Declares the functions that a Mac has in its standard headers, and glibc only on request. Without
/// a declaration, the pointer that one returns is cut short.
pub fn declare_extensions(sources: &mut [Source], notes: &mut Vec<Note>) {
    let mut names = vec!["strcasestr", "memmem", "strptime", "strchrnul"];
    if sources
        .iter()
        .any(|own| !own.supplied && is_makefile(&own.file.path) && own.text.contains("-std=c"))
    {
        names.extend(["strdup", "strndup", "strsep", "strtok_r", "fdopen", "popen", "realpath"]);
    }
    for source in forgivable(sources).filter(|own| own.file.extension() == "c") {
        let Some(name) = identifiers(&source.text).find(|word| names.contains(word)) else {
            continue;
        };
        let text = format!("In {}, `{name}` was declared, as it is on a Mac.", source.file.path);
        if !c::names_with_bodies(&c::blanked(&source.text)).contains(name)
            && !source.text.contains("_GNU_SOURCE")
            && source.rewrite(format!("#define _GNU_SOURCE\n#line 1\n{}", source.text))
        {
            notes.push(Note::new(NoteKind::ReadAs, text));
        }
    }
}

/// The `<cmath>` of a Mac and of Visual Studio also has its overloads outside `std`. Here, a plain `abs`
/// would cut a fraction off.
pub fn use_overloads_of_cmath(sources: &mut [Source], notes: &mut Vec<Note>) {
    let needs_them = |text: &str| {
        text.contains("<cmath>")
            && !text.contains("using namespace std")
            && pattern!(r"(?-u)[ (,=<>!*/+-](?:abs|isnan|isinf|isfinite) *\(")
                .is_match(&c::blanked(text))
    };
    for source in forgivable(sources).filter(|own| needs_them(&own.text)) {
        if source.rewrite(source.text.replace("<cmath>", "<math.h>")) {
            let text = format!(
                "In {}, <cmath> also gave its names without `std::`, as on a Mac.",
                source.file.path
            );
            notes.push(Note::new(NoteKind::ReadAs, text));
        }
    }
}

/// Writes the standard's names for a Mac's inner namespace, and for the clock that is two on a Mac.
pub fn use_portable_names(sources: &mut [Source], notes: &mut Vec<Note>) {
    for source in forgivable(sources) {
        let mut text = source.text.replace("std::__1::", "std::");
        if text.contains("steady_clock") {
            text = text.replace("high_resolution_clock", "steady_clock");
        }
        if source.rewrite(text) {
            let text =
                format!("In {}, names were read as a Mac's library has them.", source.file.path);
            notes.push(Note::new(NoteKind::ReadAs, text));
        }
    }
}
