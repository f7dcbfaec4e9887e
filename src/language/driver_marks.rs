//! Shows whether a C or C++ driver gets to its end, where the student's code could end the process in
//! a way that no rewriting catches: by `exec`, by `pthread_exit`, or in the wrong branch of a `fork`.

use super::c;
use super::dependencies::read_text;
use super::early_exit::body_of_main;
use super::pattern::pattern;
use super::shell;
use super::source::{Source, identifiers};
use crate::model::File;

/// In a run with this variable, the driver writes its marks to standard error.
pub const SHOW_MARKS: &str = "JUDGE_SHOW_MARKS";
const STARTED: &str = "<driver started>";
const ENDED: &str = "<driver ended>";

/// Whether the C or C++ among `files` could end the process in such a way.
pub fn may_end_process<'a>(mut files: impl Iterator<Item = &'a File>) -> bool {
    let call = || pattern!(r"(?-u)\b(?:exec[lv]p?e?|pthread_exit|thrd_exit|errx?|v?fork) *\(");
    let has_call = |text: &str| {
        ["exec", "_exit", "err.h", "fork"].iter().any(|sign| text.contains(sign))
            && call().is_match(&c::blanked(text))
    };
    files.any(|file| c::is_source(file) && has_call(&read_text(file)))
}

/// Whether the standard error of a run shows a driver that did not get to its end.
pub fn shows_unfinished_driver(stderr: &str) -> bool {
    stderr.contains(STARTED) && !stderr.contains(ENDED)
}

pub fn mark_drivers(sources: &mut [Source]) {
    let is_driver = |own: &Source| own.supplied && own.is_c_family() && own.is_driver();
    let own = sources.iter().filter(|own| !own.supplied).map(|own| &own.file);
    if sources.iter().any(is_driver) && may_end_process(own) {
        for driver in sources.iter_mut().filter(|own| is_driver(own)) {
            with_marks(&driver.text).map(|text| driver.rewrite(text));
        }
    }
}

/// The text of a driver that checks something, with a mark wherever it ends. Every line keeps its number.
pub fn with_marks(driver: &str) -> Option<String> {
    let code = c::blanked(driver);
    let main = body_of_main(&code)?;
    let start = main.start + code[main.clone()].find('{')? + 1;
    let can_fail = identifiers(&code)
        .any(|word| word.starts_with("assert") || ["abort", "exit", "return"].contains(&word));
    if !can_fail
        || code[..main.start].trim_end().trim_end_matches("main").trim_end().ends_with("void")
    {
        return None;
    }
    let (body, end) = (&code[start..main.end], format!("judge_mark(\"{ENDED}\")"));
    let mut marks = vec![(
        start,
        format!("int judge_unused __attribute__((unused)) = judge_mark(\"{STARTED}\");"),
    )];
    marks.extend(
        pattern!(r"(?-u)\breturn\b *(?u:[^ ;])")
            .find_iter(body)
            .map(|found| (start + found.start() + 6, format!(" {end},"))),
    );
    let exits = pattern!(r"(?-u)\b(?:_?exit|_Exit) *\(").find_iter(&code);
    let calls = exits.filter(|found| !code[..found.start()].trim_end().ends_with("void"));
    marks.extend(calls.map(|found| (found.end(), format!("{end} + "))));
    for found in pattern!(r"(?-u)\b(exec[lv]p?e?|pthread_exit) *\(").captures_iter(body) {
        let name = found.get(1)?;
        marks.extend([
            (start + name.start(), format!("({end}, ")),
            (start + name.end(), ")".into()),
        ]);
    }
    // What follows the last assertion may be meant to end the process.
    let is_statement = |found: &regex::Match| {
        body[..found.start()].trim_end().ends_with([';', '{', '}'])
            || body[..found.start()].trim().is_empty()
    };
    let last =
        pattern!(r"(?-u)\bassert *\((?u:[^;]*);").find_iter(body).last().filter(is_statement);
    marks.extend(
        last.filter(|found| !body[found.end()..].trim_start().starts_with("else"))
            .map(|found| (start + found.end(), format!(" {end};"))),
    );
    marks.push((main.end, format!("{end}; ")));
    marks.sort_by_key(|(place, _)| *place);
    let mut text = driver.to_owned();
    marks.iter().rev().for_each(|(place, mark)| text.insert_str(*place, mark));
    // Declarations of their own keep these apart from every header.
    let prefix = if cfg!(target_vendor = "apple") { "_" } else { "" };
    // The first mark takes its own copy of standard error, which either side may later redirect.
    Some(format!(
        "extern char *judge_getenv(const char *) __asm__(\"{prefix}getenv\"); \
        extern int judge_fcntl(int, int, ...) __asm__(\"{prefix}fcntl\"); \
        extern long judge_write(int, const void *, unsigned long) __asm__(\"{prefix}write\"); \
        static int judge_mark(const char *mark) {{ static int to; \
        if (!to) {{ to = judge_getenv(\"{SHOW_MARKS}\") ? judge_fcntl(2, {duplicate}, 500) : -1; }} \
        if (to > 0) {{ judge_write(to, mark, __builtin_strlen(mark)); }} return 0; }}\n\
        #line 1\n{text}",
        duplicate = libc::F_DUPFD
    ))
}

/// A case's `line` with the same marks, if it sources a script and has no `exit` of its own.
pub fn with_marks_in_command(line: &str) -> Option<String> {
    let own_ends = ["exit", "exec ", "<<"];
    if !shell::sources_script(line)
        || own_ends.iter().any(|end| line.replace("trap exit", "").contains(end))
    {
        return None;
    }
    let marked = |steps: &str| {
        format!("echo \"{STARTED}\" >&2; {steps}\ncode=$?; echo \"{ENDED}\" >&2; exit $code")
    };
    // An exit ends only the subshell that holds the whole line.
    let inner = line.trim().strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let is_whole = |inner: &&str| inner.find(')').is_none_or(|end| inner[..end].contains('('));
    let line = inner.filter(is_whole).filter(|inner| !inner.contains(" (")).unwrap_or(line);
    Some(match pattern!(r"\A((?:ba)?sh -c )'([^']*)'\s*\z").captures(line) {
        Some(inner) => format!("{}'{}'", &inner[1], marked(&inner[2])),
        None => marked(line),
    })
}
