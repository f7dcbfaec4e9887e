//! A Java `main` that was written to be started once, where the problem's tests call it.

use regex::Regex;

use super::dependencies::read_text;
use super::early_exit::body_of_main;
use super::pattern::pattern;
use super::source::{Source, identifiers};
use super::{PlanRequest, c, java};
use crate::model::{File, Note, NoteKind};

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
    if !sources.iter_mut().any(|own| is_called(&own)) {
        return;
    }
    let mut resets = String::new();
    for source in sources.iter_mut().filter(|own| !own.supplied && java::is_source(&own.file)) {
        let (text, calls) = with_fields_to_reset(&source.text, &tests, is_called(&source));
        // The tests cannot see an exit code, which may be the very mistake.
        source.is_in_doubt |= pattern!(r"[ .;{})]exit\( *[^0 )]").is_match(&c::blanked(&text))
            && exit_in(&text).is_match(&text);
        let text = exit_in(&text)
            .replace_all(&text, "${1}{ if (true) throw new java.io.IOError(null); }")
            .into_owned();
        if source.rewrite(text) {
            resets += &calls;
        }
    }
    for source in sources.iter_mut().filter(is_called) {
        if as_method(&source.text, &resets).is_some_and(|text| source.rewrite(text)) {
            let text = format!(
                "Each call of `main` in {} stood for a start of the program.",
                source.file.path
            );
            notes.push(Note::new(NoteKind::ReadAs, text));
        }
    }
}

/// Whether `file` keeps a reader of its input in a type whose fields are not set anew.
pub fn keeps_reader(file: &File) -> bool {
    let field = pattern!(
        r"(?:enum|interface|static (?:final )?class) [^{};]+\{[^{}]*= *new [^{};]*System\.in\)"
    );
    java::is_source(file) && field.is_match(&c::blanked(&read_text(file)))
}

/// The pattern of a statement that ends the program in `text`.
fn exit_in(text: &str) -> &'static Regex {
    match text.contains("import static java.lang.System.") && !text.contains("void exit") {
        true => pattern!(r"([\s;{})])(?:System\.)?exit\([^;]*\) *;"),
        false => pattern!(r"()System\.exit\([^;]*\) *;"),
    }
}

/// Makes `main` start with `settings`, return where the program would exit, and declare no exception.
fn as_method(text: &str, settings: &str) -> Option<String> {
    let code = c::blanked(text);
    let main = body_of_main(&code)?;
    let start = main.start + code[main.clone()].find('{')? + 1;
    let before = pattern!(r"(?-u)throws [\w\s.,]+\{\z").replace(&text[..start], "{");
    let (body, after) = (&text[start..main.end], &text[main.end..]);
    Some(format!(
        "{before} try {{ {settings}{body}}} catch (java.io.IOError own_) {{}} catch (RuntimeException own_) {{ throw own_; }} \
         catch (Exception own_) {{ throw new RuntimeException(own_); }}{after}"
    ))
}

/// Returns `text` with a method after each static field that holds state, which sets it anew, and the calls of
/// those. In a class that the tests name, other than the one that `has_main`, these are only the fields that read input,
/// since tests may set up the others.
fn with_fields_to_reset(text: &str, tests: &str, has_main: bool) -> (String, String) {
    let field = pattern!(
        r"static\s+(final\s+)?([0-9A-Za-z_.<>\[\], ]+?)\s+([0-9A-Za-z_]+)\s*(?:=([^;{]*))?;"
    );
    let (code, mut changed, mut settings) = (c::blanked(text), text.to_owned(), String::new());
    let package = java::package_of(text).map_or(String::new(), |name| format!("{name}."));
    for found in Vec::from_iter(field.captures_iter(&code)).into_iter().rev() {
        let before = &code[..found.get_match().start()];
        let value = match (found.get(4), &found[2]) {
            (Some(value), _) => &text[value.range()],
            (None, "int" | "long" | "double") => "0",
            (None, class)
                if class.starts_with(char::is_uppercase)
                    && found.get(1).is_none()
                    && !code.contains("static {") =>
            {
                "null"
            }
            _ => continue,
        };
        let is_constant =
            found.get(1).is_some() && !value.contains("new ") && !value.contains("System.");
        let is_set_by_tests =
            [" =", "="].iter().any(|sign| tests.contains(&format!(".{}{sign}", &found[3])));
        let is_outermost =
            |at: usize| code[..at].matches('{').count() == code[..at].matches('}').count();
        let types = pattern!(r"(?-u)\b(class|interface|enum|record) +(\w+)").captures_iter(before);
        let owner = types.filter(|own| is_outermost(own.get_match().start())).last();
        let Some(owner) = owner.filter(|own| &own[1] == "class") else { continue };
        if is_constant
            || !has_main
                && !value.contains("System.in")
                && identifiers(tests).any(|word| word == &owner[2])
            || is_set_by_tests
            || before.matches('{').count() != before.matches('}').count() + 1
        {
            continue;
        }
        let (name, value) = (&found[3], value.replace('\n', " "));
        let method =
            format!(" public static void {name}_anew() throws Exception {{ {name} = {value}; }}");
        changed.insert_str(found.get_match().end(), &method);
        if let Some(word) = found.get(1) {
            changed.replace_range(word.start()..word.start() + "final".len(), "     ");
        }
        settings.insert_str(0, &format!("{package}{}.{name}_anew(); ", &owner[2]));
    }
    (changed, settings)
}
