//! Shows whether a C or C++ driver gets to its end, where the student's code could end the process in
//! a way that no rewriting catches: by `exec`, by `pthread_exit`, or in the wrong branch of a `fork`.

use super::c;
use super::dependencies::read_text;
use super::early_exit::body_of_main;
use super::pattern::pattern;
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

/// The text of a driver that checks something and ends by leaving `main`. Every line keeps its number.
pub fn with_marks(driver: &str) -> Option<String> {
    let code = c::blanked(driver);
    let main = body_of_main(&code)?;
    let start = main.start + code[main.clone()].find('{')? + 1;
    let has_other_end = pattern!(r"(?-u)\b(?:_?exit|_Exit|pthread_exit) *\( *(?u:[^1-9 ])")
        .is_match(&code.replace("(EXIT_FAILURE", "(1"));
    let can_fail = identifiers(&code)
        .any(|word| word.starts_with("assert") || ["abort", "exit", "return"].contains(&word));
    if has_other_end
        || !can_fail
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
    // What follows the last assertion may be meant to end the process.
    let last = pattern!(r"(?-u)[;{}]\s*assert *\((?u:[^;]*);").find_iter(body).last();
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
    Some(format!(
        "extern char *judge_getenv(const char *) __asm__(\"{prefix}getenv\"); \
        extern long judge_write(int, const void *, unsigned long) __asm__(\"{prefix}write\"); \
        static int judge_mark(const char *mark) {{ return judge_getenv(\"{SHOW_MARKS}\") && judge_write(2, mark, __builtin_strlen(mark)); }}\n\
        #line 1\n{text}"
    ))
}
