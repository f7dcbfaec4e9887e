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
        let may_fail = pattern!(r"System\.exit\( *[^0 ]").is_match(&source.text);
        if as_method(&source.text, &tests).is_some_and(|text| source.rewrite(text)) {
            // The tests cannot see an exit code, which may be the very mistake.
            source.is_in_doubt |= may_fail;
            let text = format!(
                "Each call of `main` in {} stood for a start of the program.",
                source.file.path
            );
            notes.push(Note::new(NoteKind::ReadAs, text));
        }
    }
}

/// Makes `main` set its class's fields anew, return where the program would exit, and declare no exception.
fn as_method(text: &str, tests: &str) -> Option<String> {
    let (text, settings) = with_fields_to_reset(text, tests);
    let exit = pattern!(r"System\.exit\([^;]*\) *;");
    let text = exit.replace_all(&text, "{ if (true) throw new java.io.IOError(null); }");
    let code = c::blanked(&text);
    let main = body_of_main(&code)?;
    let start = main.start + code[main.clone()].find('{')? + 1;
    let before = pattern!(r"(?-u)throws [\w\s.,]+\{\z").replace(&text[..start], "{");
    let (body, after) = (&text[start..main.end], &text[main.end..]);
    Some(format!(
        "{before} try {{ {settings}{body}}} catch (java.io.IOError own_) {{}} catch (RuntimeException own_) {{ throw own_; }} \
         catch (Exception own_) {{ throw new RuntimeException(own_); }}{after}"
    ))
}

/// Returns `text` without `final` on the static fields that hold state, and the statements that set them anew.
fn with_fields_to_reset(text: &str, tests: &str) -> (String, String) {
    let field = pattern!(
        r"static\s+(final\s+)?([0-9A-Za-z_.<>\[\], ]+?)\s+([0-9A-Za-z_]+)\s*(?:=([^;{]*))?;"
    );
    let (code, mut changed, mut settings) = (c::blanked(text), text.to_owned(), String::new());
    for found in field.captures_iter(&code) {
        let before = &code[..found.get_match().start()];
        let value = match (found.get(4), &found[2]) {
            (Some(value), _) => &text[value.range()],
            (None, "int" | "long" | "double") => "0",
            _ => continue,
        };
        let is_constant =
            found.get(1).is_some() && !value.contains("new ") && !value.contains("System.");
        let is_set_by_tests =
            [" =", "="].iter().any(|sign| tests.contains(&format!(".{}{sign}", &found[3])));
        if is_constant
            || is_set_by_tests
            || before.matches('{').count() != before.matches('}').count() + 1
        {
            continue;
        }
        if let Some(word) = found.get(1) {
            changed.replace_range(word.start()..word.start() + "final".len(), "     ");
        }
        settings += &format!("{} = {}; ", &found[3], value.replace('\n', " "));
    }
    (changed, settings)
}
