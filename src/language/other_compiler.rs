//! C and C++ that another compiler accepts, and that this one refuses or runs by chance.

use std::collections::BTreeSet;

use super::c;
use super::make::is_makefile;
use super::pattern::pattern;
use super::source::{Source, identifiers};
use crate::model::{Note, NoteKind, list};

/// The student's C and C++ files. There are none if the problem's flags ask for a strict compiler.
pub(super) fn forgivable<'s, 'a>(
    sources: &'s mut [Source<'a>],
) -> impl Iterator<Item = &'s mut Source<'a>> {
    let compiled = sources.iter().filter(|own| own.is_c_family()).filter_map(|own| own.language);
    let mut flags = compiled.flat_map(|language| &language.flags);
    let is_strict = flags.any(|flag| flag == "-Werror" || flag == "-pedantic-errors");
    sources.iter_mut().filter(move |own| !is_strict && !own.supplied && own.is_c_family())
}

/// Makes `void main` end with code 0, and a `main` without a last `return` under C89. Here they
/// would end with whatever a register happens to hold.
pub fn give_main_a_result(sources: &mut [Source], notes: &mut Vec<Note>) {
    for source in forgivable(sources).filter(|own| own.text.contains("void")) {
        if with_int_main(&source.text).is_some_and(|text| source.rewrite(text)) {
            let text = format!("In {}, `void main` was read as `int main`.", source.file.path);
            notes.push(Note::new(NoteKind::ReadAs, text));
        }
    }
    if !is_c89(sources) {
        return;
    }
    for source in forgivable(sources).filter(|own| own.file.extension() == "c") {
        if with_last_return(&source.text).is_some_and(|text| source.rewrite(text)) {
            let text = format!("In {}, `main` was ended with code 0.", source.file.path);
            notes.push(Note::new(NoteKind::ReadAs, text));
        }
    }
}

/// Whether a Makefile or the problem's flags ask for the first standard of C.
fn is_c89(sources: &[Source]) -> bool {
    let makefiles = sources.iter().filter(|own| is_makefile(&own.file.path));
    let flags = sources.iter().filter_map(|own| own.language).flat_map(|own| &own.flags);
    let mut texts = makefiles.map(|own| &own.text).chain(flags);
    let signs = ["-ansi", "-std=c89", "-std=c90", "-std=gnu89", "-std=gnu90"];
    texts.any(|text| signs.iter().any(|sign| text.contains(sign)))
}

fn with_last_return(text: &str) -> Option<String> {
    let code = c::blanked(text);
    let name = c::mains(&code).pop()?;
    let end = name.end + c::length_of_body(&code[name.end..])?;
    let ends = pattern!(r"(?-u)[;{}]\s*(?:return\b|exit\s*\()[\w\s()]*;\s*\z");
    (!ends.is_match(&code[name.end..end])).then(|| [&text[..end], &text[end..]].join("return 0; "))
}

fn with_int_main(text: &str) -> Option<String> {
    if !text.match_indices("main").any(|(start, _)| text[..start].trim_end().ends_with("void")) {
        return None;
    }
    let (code, mut edits) = (c::blanked(text), Vec::new());
    for name in c::mains(&code) {
        let before = code[..name.start].trim_end();
        if identifiers(before).last() != Some("void") || !before.ends_with("void") {
            continue;
        }
        let end = name.end + c::length_of_body(&code[name.end..])?;
        edits.push((before.len() - "void".len()..before.len(), "int"));
        for found in pattern!(r"(?-u)\breturn(\s*;)").captures_iter(&code[name.end..end]) {
            let start = name.end + found.get(1)?.start();
            edits.push((start..start, " 0"));
        }
        edits.push((end..end, "return 0; "));
    }
    if edits.is_empty() {
        return None;
    }
    let declarations =
        pattern!(r"(?m-u)^(void)\s+main\s*\([\w\s,*\[\]]*\)\s*;").captures_iter(&code);
    edits.extend(declarations.filter_map(|found| Some((found.get(1)?.range(), "int"))));
    edits.sort_by_key(|(range, _)| range.start);
    let mut changed = text.to_owned();
    edits.into_iter().rev().for_each(|(range, new)| changed.replace_range(range, new));
    Some(changed)
}

/// Lets the C files that include a header share the variables that it defines without a value. The
/// linkers of Visual Studio and of GCC before version 10 do so by themselves.
pub fn share_variables_of_headers(sources: &mut [Source], notes: &mut Vec<Note>) {
    let compiled = sources.iter().filter(|own| own.is_c_family()).filter_map(|own| own.language);
    let names: Vec<_> = compiled.map(|language| language.name.as_str()).collect();
    if names.len() < 2 || names.contains(&"cpp") {
        return;
    }
    for header in forgivable(sources).filter(|own| c::is_header(&own.file)) {
        let mut text = header.text.clone();
        for start in variables_without_values(&header.text).into_iter().rev() {
            text.insert_str(start, "__attribute__((common)) ");
        }
        if header.rewrite(text) {
            let path = &header.file.path;
            let text = format!("The variables in {path} were shared by the files that include it.");
            notes.push(Note::new(NoteKind::ReadAs, text));
        }
    }
}

/// Lets a program have a function or a variable of a name that the standard leaves free, and that
/// this machine's headers take.
pub fn rename_posix_names(sources: &mut [Source], notes: &mut Vec<Note>) {
    let is_cpp = |own: &Source| own.language.is_some_and(|language| language.name == "cpp");
    // In C++, `getline` is standard.
    let own_functions: &[_] =
        if sources.iter().any(is_cpp) { &["random"] } else { &["getline", "random"] };
    let variables = ["random", "index", "y1", "y0", "yn", "j0", "j1", "jn", "gamma"];
    let of_unix =
        ["link", "pause", "sleep", "access", "truncate", "pipe", "alarm", "nice", "select"];
    let macros = ["M_PI", "M_E", "M_SQRT2", "LITTLE_ENDIAN", "BIG_ENDIAN", "unix", "linux"];
    let suspects = [own_functions, &variables, &of_unix, &macros].concat();
    let is_suspect = |own: &&Source| {
        own.is_c_family() && identifiers(&own.text).any(|word| suspects.contains(&word))
    };
    let code: String = sources.iter().filter(is_suspect).map(|own| c::blanked(&own.text)).collect();
    if code.is_empty() {
        return;
    }
    let mut functions = c::names_with_bodies(&code);
    let mut taken: BTreeSet<_> =
        own_functions.iter().filter_map(|name| functions.take(*name)).collect();
    let declared = top_level_statements(&code);
    let declared = declared.iter().flat_map(|(_, outer)| variables_in(outer));
    taken.extend(declared.filter(|name| variables.contains(name)).map(str::to_owned));
    taken.extend(top_level_names(&code).filter(|name| of_unix.contains(&name.as_str())));
    let defined =
        pattern!(r"(?-u)\b(?:double|float|int|bool|auto) +\w+ *[=;{]|\benum\b[\w\s]*\{[\w\s,=]*");
    let defined = defined.find_iter(&code).flat_map(|found| identifiers(found.as_str()));
    taken.extend(defined.filter(|name| macros.contains(name)).map(str::to_owned));
    let supplied =
        || sources.iter().filter(|own| own.supplied).flat_map(|own| identifiers(&own.text));
    taken.retain(|name| !supplied().any(|word| word == name));
    let mut is_changed = false;
    for source in forgivable(sources).filter(|_| !taken.is_empty()) {
        is_changed |= rename_words(source, &taken);
    }
    if is_changed {
        let text =
            format!("The program's own {} did not clash with this machine's.", list(taken, 5));
        notes.push(Note::new(NoteKind::ReadAs, text));
    }
}

/// Adds an underscore to each of `names` in the code of `source`. Returns whether there was any.
pub(super) fn rename_words(source: &mut Source, names: &BTreeSet<String>) -> bool {
    let (code, mut text) = (c::blanked(&source.text), source.text.clone());
    let words = pattern!(r"# *include.*|(?-u:\w+)").find_iter(&code);
    let uses = Vec::from_iter(words.filter(|word| names.contains(word.as_str())));
    uses.iter().rev().for_each(|word| text.insert(word.end(), '_'));
    source.rewrite(text)
}

/// The variables that a top-level statement declares. Each is the last name before its value.
fn variables_in(outer: &str) -> impl Iterator<Item = &str> {
    let declarations = outer.split(',').filter_map(|part| part.split('=').next());
    declarations.filter(|own| !own.contains('(')).filter_map(|own| identifiers(own).last())
}

/// The variables and free functions that `code` defines for the linker.
pub(super) fn top_level_names(code: &str) -> impl Iterator<Item = String> {
    top_level_statements(code).into_iter().flat_map(|(_, outer)| {
        let head = outer.split(['(', '=']).next().unwrap_or_default();
        let others =
            ["extern", "static", "typedef", "using", "struct", "class", "enum", "template"];
        let names = match outer.contains('(') && outer.ends_with('{') {
            _ if head.contains("::") || identifiers(head).any(|own| others.contains(&own)) => {
                Vec::new()
            }
            true => Vec::from_iter(identifiers(head).last()),
            false => variables_in(&outer).collect(),
        };
        names.into_iter().map(str::to_owned).collect::<Vec<_>>()
    })
}

/// Where each top-level definition such as `int count;` starts.
fn variables_without_values(text: &str) -> Vec<usize> {
    let statements = top_level_statements(text).into_iter();
    statements.filter(|(_, outer)| defines_variable(outer)).map(|(start, _)| start).collect()
}

/// Where each top-level statement starts, and its text without what its brackets hold.
fn top_level_statements(text: &str) -> Vec<(usize, String)> {
    let code = c::blanked(text);
    let directive = pattern!(r"(?m)^[ \t]*#(?:.*\\\n)*.*");
    let code = directive.replace_all(&code, |found: &regex::Captures| " ".repeat(found[0].len()));
    let (mut statements, mut start, mut outer, mut depth) = (Vec::new(), 0, String::new(), 0usize);
    for (index, character) in code.char_indices() {
        if depth == 0 && outer.trim().is_empty() {
            start = index;
        }
        if depth == 0 {
            outer.push(character);
        }
        depth += usize::from("{([".contains(character));
        depth = depth.saturating_sub("})]".contains(character).into());
        let ends_function = character == '}' && outer.contains('(');
        if depth == 0 && (character == ';' || ends_function) {
            statements.push((start, std::mem::take(&mut outer)));
        }
    }
    statements
}

fn defines_variable(outer: &str) -> bool {
    let words: Vec<_> = identifiers(outer).collect();
    let is_tagged = words.first().is_some_and(|word| ["struct", "union", "enum"].contains(word));
    let has_name = match outer.rsplit_once('{') {
        Some((_, after)) => identifiers(after).next().is_some(),
        None => words.len() > 1 + usize::from(is_tagged),
    };
    has_name
        && !outer.contains(['(', '='])
        && !words.iter().any(|word| ["extern", "static", "typedef"].contains(word))
}

/// Reads `unsigned int(x)` as the cast that Visual Studio takes it for.
pub fn bracket_casts(sources: &mut [Source], notes: &mut Vec<Note>) {
    for source in forgivable(sources).filter(|own| own.file.extension() != "c") {
        let cast = pattern!(
            r"(?:[=+*/%]|<<|return|srand\() *((?:unsigned|long)(?: (?:int|long|char|short|double))+) *\([^*&]"
        );
        let (code, mut text) = (c::blanked(&source.text), source.text.clone());
        for name in
            Vec::from_iter(cast.captures_iter(&code).filter_map(|found| found.get(1))).iter().rev()
        {
            text.replace_range(name.range(), &format!("({})", name.as_str()));
        }
        if source.rewrite(text) {
            let text = format!("In {}, a cast was read as Visual Studio does.", source.file.path);
            notes.push(Note::new(NoteKind::ReadAs, text));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_global_void_main_gets_a_result() {
        assert_eq!(
            with_int_main("void main();\nvoid f() { return; }\nvoid main() { return ; }").unwrap(),
            "int main();\nvoid f() { return; }\nint main() { return 0 ; return 0; }"
        );
        assert_eq!(with_int_main("struct Menu { void main() {} };\nint main() {}"), None);
        assert_eq!(with_int_main("// void main() {}\nint main() {}"), None);
    }

    #[test]
    fn variables_are_told_from_other_declarations() {
        let text = "#define N 3\nint a[N];\nstruct s;\nstruct s { int b; };\nstruct t { int c; } *d;\n\
            int f(int);\nint g() { int e; }\nextern int h;\nint i = 1;\nstruct s j;\ntypedef int k;";
        let found = variables_without_values(text).into_iter();
        let lines: Vec<_> = found.filter_map(|start| text[start..].lines().next()).collect();
        assert_eq!(lines, ["int a[N];", "struct t { int c; } *d;", "struct s j;"]);
    }
}
