//! Steps that only serve the window in which a program's author ran it.

use super::c;
use super::early_exit::body_of_main;
use super::pattern::pattern;
use super::source::{Source, identifiers};
use super::table::is_vendored;
use crate::model::{Note, NoteKind};

/// Applies `change` to each of the student's sources, and says that `what` was ignored.
fn ignore(
    sources: &mut [Source],
    notes: &mut Vec<Note>,
    what: &str,
    change: impl Fn(&Source) -> Option<String>,
) {
    for source in sources.iter_mut().filter(|own| !own.supplied && !is_vendored(&own.file.path)) {
        if change(source).is_some_and(|text| source.rewrite(text)) {
            notes.push(Note::new(
                NoteKind::ReadAs,
                format!("In {}, {what} ignored.", source.file.path),
            ));
        }
    }
}

pub fn ignore_window(sources: &mut [Source], notes: &mut Vec<Note>) {
    ignore(sources, notes, "the codes that clear the screen were", without_clearing);
    ignore(sources, notes, "the steps for a Windows console were", without_windows_steps);
    ignore(sources, notes, "the pause that keeps its window open was", without_last_pause);
}

/// A `getch` whose key is dropped may only wait, and it takes nothing from redirected input.
pub fn ignore_key_pauses(sources: &mut [Source], notes: &mut Vec<Note>) {
    ignore(sources, notes, "the pauses for a key were", |source| {
        let code = (source.is_c_family() && source.text.contains("conio.h"))
            .then(|| c::blanked(&source.text))?;
        let pause = pattern!(
            r"(?mx-u) (?: [;{}:] | \belse | \(void\) | \b(?:if|while)\ *\([\w\ =!<>&|()]*\) | \b(?:char|int)\ +(?<unused>\w+)\ *= | \#define\ +(?i:pause|wait)\w*(?:\(\))? )
            \s* (?<call>_?getche?\ *\(\ *\)) \ *(?:;|$)"
        );
        let (mut text, mut start) = (source.text.clone(), 0);
        while let Some(found) = pause.captures_at(&code, start) {
            let call = found.name("call")?.range();
            if found.name("unused").is_none_or(|name| {
                identifiers(&code).filter(|word| *word == name.as_str()).count() == 1
            }) {
                text.replace_range(call.clone(), &format!("{:>1$}", 0, call.len()));
            }
            start = call.end;
        }
        let main = body_of_main(&code).unwrap_or_default();
        for found in pattern!(r"return +(_?getche?\(\));").captures_iter(&code[main.clone()]) {
            let call = found.get(1)?;
            text.replace_range(
                main.start + call.start()..main.start + call.end(),
                &format!("{:>1$}", 0, call.len()),
            );
        }
        Some(pattern!(r"while *\( *_?kbhit\(\) *\) +0;").replace_all(&text, ";").into_owned())
    });
}

/// `clear` prints nothing here either.
fn without_clearing(source: &Source) -> Option<String> {
    let clears = pattern!(
        r#"(?:\\(?:033|[xu]0*1[bB]|e)(?:\[(?:H|[23]?J|1;1H)|c))+|(")\\(?:f|u000[cC])(" *\))"#
    );
    let form_feed = pattern!(r"(print(?:ln)? *\( *)(?:'\\(?:f|u000[cC])'|\(char\) *12)( *\))");
    let computed = pattern!(
        r#"chr\(27\) *\+ *(["'])\[2J(?:\[H)?|(")\{esc\}\[2J(?:\{esc\}\[1;1H)?(")(?:, *esc *= *27 as char)"#
    );
    let text = form_feed.replace_all(&source.text, r#"$1""$2"#);
    let text = computed.replace_all(&text, "$1$2$3");
    Some(clears.replace_all(&text, "$1$2").into_owned())
}

/// Each step gives way to one that does nothing, and that may throw the same exceptions.
fn without_windows_steps(source: &Source) -> Option<String> {
    let signs = ["cmd", "cls", "pause", "windll", "beep()", "sys.stdout"];
    signs.iter().find(|sign| source.text.contains(**sign))?;
    let steps = [
        (pattern!(r#""cmd(?:\.exe)?(?:", *"| )/[cC](?:", *"| )(?:cls|pause)""#), r#""true""#),
        (pattern!(r#"(new\()"cmd(?:\.exe)?"(\)\s*\.arg[^;]*"(?:cls|pause)")"#), r#"$1"true"$2"#),
        (
            pattern!(r#"(subprocess\.[a-z_]+\(\[?)["'](?:cls|pause)["'](.*shell *= *True)"#),
            r#"$1"true"$2"#,
        ),
        (pattern!(r#"(execSync\()["'](?:cls|pause)["']"#), r#"$1"true""#),
        (pattern!(r"(?:ctypes\.)?windll\.kernel32\.SetConsole[A-Za-z]+\("), "(lambda *_: 1)("),
        (pattern!(r"(getDefaultToolkit\(\))\.beep\(\)"), "$1"),
        // The streams are in UTF-8 already, and a test runner's do not survive being wrapped.
        (
            pattern!(
                r#"(?m)^([ \t]*)sys\.std[a-z]+ *= *(?:io\.TextIOWrapper\(sys\.std[a-z]+\.(?:buffer|detach\(\)), *encoding *= *["'](?:utf|UTF)-?8["'][^()\n]*|codecs\.getwriter\(["']utf-?8["']\)\(sys\.std[a-z]+\.(?:buffer|detach\(\)))\)"#
            ),
            "${1}pass",
        ),
    ];
    let is_imported = |module: &str| {
        let mut imports =
            source.text.lines().filter(|line| line.trim_start().starts_with("import "));
        imports.any(|line| identifiers(line).any(|word| word == module))
    };
    let mut used = [
        ("sys", "sys.stdout ="),
        ("sys", "sys.stdout="),
        ("io", "io.Text"),
        ("codecs", "codecs.get"),
    ]
    .into_iter();
    // A step that lacks its import fails on Windows too.
    if used.any(|(module, sign)| source.text.contains(sign) && !is_imported(module)) {
        return None;
    }
    let replace = |text: String, (step, idle): &(&regex::Regex, &str)| {
        step.replace_all(&text, *idle).into_owned()
    };
    Some(steps.iter().fold(source.text.clone(), replace))
}

/// A last line that is only dropped is left to the keyboard. Here are the pauses that Enter does not end.
fn without_last_pause(source: &Source) -> Option<String> {
    let text = &source.text;
    ["leep", "getpass", "next()", "kbhit", "read_exact"]
        .iter()
        .find(|sign| text.contains(**sign))?;
    let alias = pattern!(r"(?-u)import sleep as (\w+)").captures(text);
    let text = &match alias {
        Some(found) => text
            .replace(&format!("\n{}(", &found[1]), "\nsleep(")
            .replace(&found[0], &format!("{}, sleep", &found[0])),
        None => text.clone(),
    };
    let (start, found) = if source.file.extension() == "py" {
        let pause = pattern!(
            r"(?m)^(?: {0,4}|\t)(?:(?:[a-z]+\.)?sleep\((?<time>[0-9.]+)\)|(?<step>(?:getpass\.)?getpass\(.*\)))(?:\s|#.*|(?:sys\.)?(?:exit|quit)\(0?\))*(?:\z|^if __name__|^main\(\))"
        );
        (0, pause.captures(text)?)
    } else if source.file.extension() == "sh" {
        (0, pattern!(r"(?m)^sleep (?<time>[0-9.]+)(?:\s|#.*|exit 0)*\z").captures(text)?)
    } else {
        let main = body_of_main(&c::blanked(text))?;
        let pause = pattern!(
            r"(?x) [;{}](?:\s|//.*\n)* (?: (?:Thread\.|[a-z.]*TimeUnit\.[A-Z]+\.|(?:std::)?(?:this_)?thread::)?u?sleep(?:_for)?\([A-Za-z_:(]*(?<time>[0-9]+)\)+
                | (?<step> [0-9A-Za-z_]+\.next\(\) | while\ *\(\ *!_?kbhit\(\)\ *\)
                    | (?:std::)?(?:io::)?stdin\(\)\.(?:read_exact\(|lines\(\)\.next\()[^;]* ) ) ;
            (?:\s|//.*|(?:[0-9A-Za-z_]+\.close\(\)|return\ 0|(?:System\.)?exit\(0\));)* \z"
        );
        (main.start, pause.captures(&text[main])?)
    };
    let nothing = if source.file.extension() == "py" { "pass" } else { "" };
    let (pause, idle) = found
        .name("time")
        .map(|time| (time, "0"))
        .or_else(|| Some((found.name("step")?, nothing)))?;
    Some([&text[..start + pause.start()], idle, &text[start + pause.end()..]].concat())
}
