//! A Java `main` that was written to be started once, where the problem's tests call it.

use super::dependencies::read_text;
use super::early_exit::body_of_main;
use super::pattern::pattern;
use super::source::Source;
use super::{PlanRequest, c, java};
use crate::model::{Note, NoteKind};

pub fn fit_to_callers(sources: &mut [Source], request: PlanRequest, notes: &mut Vec<Note>) {
    let supplied = sources.iter().filter(|own| own.supplied).map(|own| &own.file);
    let tests = supplied.chain(request.case_sources).filter(|file| java::is_source(file));
    let tests: String = tests.map(read_text).collect();
    // Tests that trap an exit are about that exit.
    if !tests.contains(".main(")
        || ["SecurityManager", "SystemExit"].iter().any(|sign| tests.contains(sign))
    {
        return;
    }
    let is_called = |own: &&mut Source| {
        !own.supplied
            && java::is_source(&own.file)
            && tests.contains(&format!("{}.main(", own.file.stem()))
    };
    for source in sources.iter_mut().filter(is_called) {
        if as_method(&source.text).is_some_and(|text| source.rewrite(text)) {
            let text = format!(
                "Each call of `main` in {} stood for a start of the program.",
                source.file.path
            );
            notes.push(Note::new(NoteKind::ReadAs, text));
        }
    }
}

/// Makes `main` return in place of a successful exit, declare no exception, and open its input anew.
fn as_method(text: &str) -> Option<String> {
    let code = c::blanked(text);
    let main = body_of_main(&code)?;
    let start = main.start + code[main.clone()].find('{')? + 1;
    let (before, after) = (&text[..start], &text[main.end..]);
    let exit = pattern!(r"System\.exit\( *0 *\) *;");
    let mut body = exit.replace_all(&text[start..main.end], "{ if (true) return; }").into_owned();
    let reader = pattern!(
        r"(?-u)(static\s+)(?:final\s+)?([\w.]+\s+((?:\w+)\s*=\s*new [\w. (]*System\.in\)+;))"
    );
    for found in reader.captures_iter(before) {
        body.insert_str(0, &found[3]);
    }
    let mut before = reader.replace_all(before, "$1$2").into_owned();
    if let Some(throws) = pattern!(r"(?-u)throws [\w\s.,]+\{\z").find(&before) {
        before.replace_range(throws.range(), "{");
        body = format!(
            "try {{{body}}} catch (RuntimeException own_) {{ throw own_; }} \
             catch (Exception own_) {{ throw new RuntimeException(own_); }}"
        );
    }
    Some([&before, &body, after].concat())
}
