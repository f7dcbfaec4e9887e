//! The functions that Visual Studio tells its users to call, and that only Windows has.

use std::collections::{BTreeSet, HashSet};

use super::c;
use super::other_compiler::forgivable;
use super::pattern::pattern;
use super::source::{Source, identifiers};
use crate::model::{Note, NoteKind, list};

/// A copy that ends the program if the text does not fit, as it does on Windows.
macro_rules! fits {
    ($size:literal, $used:literal, $text:literal, $copy:literal) => {
        concat!(
            "({ char *to_ = $1; const char *from_ = ",
            $text,
            "; if (",
            $used,
            " + strlen(from_) >= (size_t) (",
            $size,
            ")) __builtin_abort(); ",
            $copy,
            "(to_, from_); 0; })"
        )
    };
}

macro_rules! each_letter {
    ($change:literal) => {
        concat!(
            "({ char *to_ = $1; for (char *at_ = to_; *at_; at_++) *at_ = __builtin_",
            $change,
            "(*at_); to_; })"
        )
    };
}

macro_rules! reverse {
    () => {
        "for (char *low_ = to_, *high_ = to_ + __builtin_strlen(to_); low_ + 1 < high_; low_++) \
        { char one_ = *low_; *low_ = *--high_; *high_ = one_; } to_; })"
    };
}

const REVERSED: &str = concat!("({ char *to_ = $1; ", reverse!());
const IN_BASE: &str = concat!(
    "({ int number_ = $1; char *to_ = $2, *end_ = to_; unsigned base_ = $3; \
    int minus_ = number_ < 0 && base_ == 10; unsigned rest_ = minus_ ? 0u - number_ : number_; \
    do *end_++ = rest_ % base_ + (rest_ % base_ < 10 ? '0' : 'a' - 10); while (rest_ /= base_); \
    if (minus_) *end_++ = '-'; *end_ = 0; ",
    reverse!()
);

/// Words that only Windows has, and what stands for each.
const WORDS: [(&str, &str); 4] =
    [("_MAX_PATH", "260"), ("errno_t", "int"), ("__int64", "long long"), ("_TRUNCATE", "-1")];

/// A function, its number of arguments, and what stands for it. `$1` is the first argument.
const CALLS: [(&str, usize, &str); 36] = [
    ("strcpy_s", 3, fits!("$2", "0", "$3", "strcpy")),
    ("strcpy_s", 2, fits!("sizeof($1)", "0", "$2", "strcpy")),
    ("strcat_s", 3, fits!("$2", "strlen(to_)", "$3", "strcat")),
    ("strcat_s", 2, fits!("sizeof($1)", "strlen(to_)", "$2", "strcat")),
    ("strncpy_s", 4, r#"(__builtin_snprintf($1, $2, "%.*s", (int) ($4), $3), 0)"#),
    ("itoa", 3, IN_BASE),
    ("_itoa", 3, IN_BASE),
    ("strrev", 1, REVERSED),
    ("_strrev", 1, REVERSED),
    ("strupr", 1, each_letter!("toupper")),
    ("strlwr", 1, each_letter!("tolower")),
    ("stricmp", 2, "strcasecmp($1, $2)"),
    ("strcmpi", 2, "strcasecmp($1, $2)"),
    ("_strcmpi", 2, "strcasecmp($1, $2)"),
    ("strncmpi", 3, "strncasecmp($1, $2, $3)"),
    ("strnicmp", 3, "strncasecmp($1, $2, $3)"),
    ("_sleep", 1, "(void) ($1)"),
    ("ltoa", 3, IN_BASE),
    ("strncpy_s", 3, r#"(__builtin_snprintf($1, sizeof($1), "%.*s", (int) ($3), $2), 0)"#),
    ("strtok_s", 3, "strtok_r($1, $2, $3)"),
    ("_strdup", 1, "strdup($1)"),
    ("_stricmp", 2, "strcasecmp($1, $2)"),
    ("fopen_s", 3, "(!(*($1) = fopen($2, $3)))"),
    ("gets_s", 2, r#"(fgets($1, $2, stdin) ? (($1)[__builtin_strcspn($1, "\n")] = 0, $1) : 0)"#),
    (
        "gets_s",
        1,
        r#"(fgets($1, sizeof($1), stdin) ? (($1)[__builtin_strcspn($1, "\n")] = 0, $1) : 0)"#,
    ),
    (
        "gets",
        1,
        r#"({ char *to_ = $1, *end_ = to_; int one_; while ((one_ = getchar()) != EOF && one_ != '\n') *end_++ = one_; one_ == EOF && end_ == to_ ? (char *) 0 : (*end_ = 0, to_); })"#,
    ),
    ("getch", 0, "getchar()"),
    ("_getch", 0, "getchar()"),
    ("getche", 0, "getchar()"),
    ("_getche", 0, "getchar()"),
    ("clrscr", 0, "(void) 0"),
    ("Sleep", 1, "(void) ($1)"),
    ("SetConsoleCP", 1, "(void) 0"),
    ("SetConsoleOutputCP", 1, "(void) 0"),
    ("_countof", 1, "(sizeof($1) / sizeof(($1)[0]))"),
    ("memcpy_s", 4, "(memcpy($1, $3, $4), 0)"),
];

/// The functions that take a format.
const FORMATTED: [&str; 6] =
    ["scanf_s", "fscanf_s", "sscanf_s", "printf_s", "fprintf_s", "sprintf_s"];

/// Only so many calls of a file are replaced, and none that is longer than so many bytes.
const MOST_CALLS: usize = 1000;
const LONGEST_CALL: usize = 2000;

/// Whether a right call of this function is replaced, so that one which stays is a mistake.
pub fn has_stand_in(name: &str) -> bool {
    FORMATTED.contains(&name) || CALLS.iter().any(|(known, ..)| *known == name)
}

/// Puts the standard library's functions in their place, unless the program defines them itself.
pub fn use_standard_functions(sources: &mut [Source], notes: &mut Vec<Note>) {
    let family = || sources.iter().filter(|own| own.is_c_family());
    let code: String = family().map(|own| c::blanked(&own.text)).collect();
    let own_headers: HashSet<_> = family().map(|own| own.file.name().to_lowercase()).collect();
    let defined = c::names_with_bodies(&code);
    let is_cpp = family().any(|own| own.language.is_some_and(|language| language.name == "cpp"));
    let is_lacking = |name: &str| {
        // The curses library has a `getch` of its own.
        has_stand_in(name)
            && !defined.contains(name)
            && !code.contains(&format!("define {name}"))
            && !code.contains("curses.h")
            // C still finds `gets` in the library.
            && (name != "gets" || is_cpp)
    };
    let mut replaced = BTreeSet::new();
    for source in forgivable(sources) {
        let mut names = BTreeSet::new();
        let text = with_keys_after_line_end(&source.text, is_lacking);
        let text = with_standard_calls(&text, is_lacking, &mut names);
        let text = with_standard_words(&text, &code, &mut names);
        let include = pattern!(
            r#"(?mi-u)^[ \t]*#[ \t]*include[ \t]*[<"]((?:conio|windows|process|dos|corecrt\w*|vcruntime\w*)\.h|x(?:string|utility|memory|tree|hash|locale|iosbase|stddef|tr1common))[>"]"#
        );
        let text = include.replace_all(&text, |found: &regex::Captures| {
            if own_headers.contains(&found[1].to_lowercase()) {
                return found[0].to_owned();
            }
            names.insert(format!("<{}>", &found[1]));
            // Windows' own header declares `system` and `exit` too.
            let standard = match found[1].to_lowercase().as_str() {
                "xstring" => return "#include <string>".to_owned(),
                "conio.h" => "stdio",
                own if own.contains("math") => "math",
                _ => "stdlib",
            };
            format!("#include <{standard}.h>")
        });
        if source.rewrite(text.into_owned()) {
            replaced.append(&mut names);
        }
    }
    if !replaced.is_empty() {
        let names = list(replaced, 6);
        let text = format!("The standard library stood in for what only Windows has: {names}.");
        notes.push(Note::new(NoteKind::ReadAs, text));
    }
}

/// `getch` reads the keyboard itself, so the line end that `scanf` has left is no key to it.
fn with_keys_after_line_end(text: &str, is_lacking: impl Fn(&str) -> bool) -> String {
    if !text.contains("getch") || [r"'\r'", r"'\n'", "13"].iter().any(|end| text.contains(end)) {
        return text.to_owned();
    }
    let key = pattern!(r"(?-u)\b(\w+) *= *(_?getche?)\(\);");
    let skipping = |found: &regex::Captures| match is_lacking(&found[2]) {
        true => format!(
            "{} = ({{ int key_ = {}(); key_ == 10 ? getchar() : key_; }});",
            &found[1], &found[2]
        ),
        false => found[0].to_owned(),
    };
    key.replace_all(text, skipping).into_owned()
}

/// Replaces the types and the formats of Windows, unless `code` defines such a type itself.
fn with_standard_words(text: &str, code: &str, names: &mut BTreeSet<String>) -> String {
    let mut text = text.to_owned();
    for (word, standard) in WORDS {
        let is_own = code.contains(&format!("{word};")) || code.contains(&format!("define {word}"));
        if !is_own && identifiers(&text).any(|own| own == word) {
            text = text.replace(word, standard);
            names.insert(word.to_owned());
        }
    }
    if text.contains("%I64") {
        names.insert("%I64".to_owned());
    }
    text.replace("%I64", "%ll")
}

/// Adds to `names` the functions whose calls it replaces. Every line keeps its number.
fn with_standard_calls(
    text: &str,
    is_lacking: impl Fn(&str) -> bool,
    names: &mut BTreeSet<String>,
) -> String {
    let (code, mut changed) = (c::blanked(text), text.to_owned());
    let calls = pattern!(r"(?-u)(\.|->|::)?\b(\w+)\s*\(").captures_iter(&code);
    let calls = calls.filter(|call| call.get(1).is_none() && is_lacking(&call[2]));
    // The last comes first, since a call may be an argument of an earlier one.
    for call in Vec::from_iter(calls.take(MOST_CALLS)).into_iter().rev() {
        let (name, head) = (&call[2], call.get_match().range());
        let rest = &changed[head.end..changed.floor_char_boundary(head.end + LONGEST_CALL)];
        let Some((arguments, length)) = arguments_at(rest) else { continue };
        let Some(new) = standard_call(name, &arguments) else { continue };
        let whole = head.start..head.end + length;
        let lost =
            changed[whole.clone()].matches('\n').count().saturating_sub(new.matches('\n').count());
        changed.replace_range(whole, &(new + &"\n".repeat(lost)));
        names.insert(name.to_owned());
    }
    changed
}

/// Splits the text after a call's opening bracket. Also returns its length up to the call's end.
fn arguments_at(text: &str) -> Option<(Vec<&str>, usize)> {
    let (mut arguments, mut start, mut depth) = (Vec::new(), 0, 0);
    for (index, character) in c::blanked(text).char_indices() {
        if depth == 0 && ",)".contains(character) {
            arguments.push(&text[start..index]);
            start = index + 1;
            if character == ')' {
                let is_empty = matches!(arguments[..], [only] if only.trim().is_empty());
                return Some((if is_empty { Vec::new() } else { arguments }, start));
            }
        }
        depth += i32::from("{([".contains(character)) - i32::from("})]".contains(character));
    }
    None
}

fn standard_call(name: &str, arguments: &[&str]) -> Option<String> {
    if !FORMATTED.contains(&name) {
        let (.., template) = CALLS.iter().find(|own| (own.0, own.1) == (name, arguments.len()))?;
        let argument =
            |found: &regex::Captures| arguments[usize::from(found[1].as_bytes()[0] - b'1')];
        return Some(pattern!(r"\$([1-9])").replace_all(template, argument).into_owned());
    }
    let (name, arguments) = match name.strip_suffix("_s")? {
        "scanf" => ("scanf", without_sizes(arguments, 0)?),
        name @ ("fscanf" | "sscanf") => (name, without_sizes(arguments, 1)?),
        // C++ may leave out the size.
        "sprintf" if !arguments.get(1)?.trim().starts_with('"') => ("snprintf", arguments.to_vec()),
        name => (name, arguments.to_vec()),
    };
    Some(format!("{name}({})", arguments.join(",")))
}

/// Drops the size that `scanf_s` takes after each string or character. To forget one is a mistake.
fn without_sizes<'a>(arguments: &[&'a str], format_index: usize) -> Option<Vec<&'a str>> {
    let format = arguments.get(format_index).filter(|own| own.trim().starts_with('"'))?;
    let (mut kept, mut rest) =
        (arguments[..=format_index].to_vec(), arguments[format_index + 1..].iter());
    let conversion = pattern!(r"%%|%(\*)?[0-9]*[hlLjzt]*(\[\^?\]?[^\]]*\]|[A-Za-z])");
    for found in conversion.captures_iter(format).filter(|own| own.get(1).is_none()) {
        let Some(kind) = found.get(2) else { continue };
        kept.push(rest.next()?);
        if kind.as_str().starts_with(['s', 'c', '[']) {
            rest.next()?;
        }
    }
    Some(kept)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn calls_are_replaced_with_their_sizes_dropped() {
        for (windows, standard) in [
            (
                r#"scanf_s("%d,%9s%*c%%", &n, s, (unsigned) f(1, 2));"#,
                r#"scanf("%d,%9s%*c%%", &n, s);"#,
            ),
            (r#"sscanf_s(t, "%[^,] %c", s, 9, &c, 1);"#, r#"sscanf(t, "%[^,] %c", s, &c);"#),
            (r#"scanf_s("%s", s);"#, r#"scanf_s("%s", s);"#),
            ("memcpy_s(a,\n9,_strdup(b),2);", "(memcpy(a, strdup(b), 2), 0)\n;"),
            (
                r#"sprintf_s(a, 9, "x"); sprintf_s(a, "x");"#,
                r#"snprintf(a, 9, "x"); sprintf(a, "x");"#,
            ),
            ("w.getch(); /* getch() */ getch( );", "w.getch(); /* getch() */ getchar();"),
        ] {
            assert_eq!(with_standard_calls(windows, |_| true, &mut BTreeSet::new()), standard);
        }
    }
}
