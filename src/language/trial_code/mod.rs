//! Keeping the lines with which a student tried out a module from running when it is imported.
//!
//! They are put under the language's usual guard, so a syntax error in them still counts. Where they
//! need nothing of their author's machine, they are also run once on a copy of the module.

mod guards;
mod statements;

use std::collections::HashSet;

use self::guards::guarded;
use self::statements::{blanked, defined_name, names_taken, shows_value, statements};
use super::dependencies::read_text;
use super::pattern::pattern;
use super::reading::Leniency;
use super::source::{Source, identifiers};
use super::table::is_vendored;
use super::{PlanRequest, javascript};
use crate::model::{File, Note, NoteKind, file_name};

/// The names that those of `files` which are Python or JavaScript may take from a submission.
pub fn names_in_scripts<'a>(files: impl Iterator<Item = &'a File>) -> Vec<String> {
    let mut seen = HashSet::new();
    let scripts = files.filter(|file| file.extension() == "py" || javascript::is_source(file));
    let scripts = scripts.filter(|file| seen.insert(file.data.digest));
    let names: HashSet<_> = scripts.flat_map(|file| names_taken(&read_text(file))).collect();
    Vec::from_iter(names)
}

pub fn guard_trial_code(
    sources: &mut [Source],
    request: PlanRequest,
    leniency: Leniency,
    notes: &mut Vec<Note>,
) {
    if request.needs_entry && !sources.iter().any(Source::is_driver) {
        if leniency.reading.is_bold() {
            mark_silent_trials(sources, request.called, notes);
        }
        if !request.tools.importing {
            return;
        }
    }
    let supplied = sources.iter().filter(|own| own.supplied).flat_map(|own| names_taken(&own.text));
    let tested = supplied.chain(leniency.case_names.iter().cloned());
    // A silent call may also be what sets the module up, so it gets a reading of its own.
    let tested = tested.filter(|_| leniency.reading.is_bold());
    let tested: HashSet<_> = tested.collect();
    let paths = sources.iter().map(|own| &own.file.path).chain(leniency.case_files);
    let at_hand: Vec<_> = paths.map(|path| file_name(path).to_owned()).collect();
    for source in sources.iter_mut().filter(|own| !own.supplied && !own.is_test()) {
        let is_python = source.language.is_some_and(|language| language.name == "python");
        let is_own_script = javascript::is_source(&source.file) && !is_vendored(&source.file.path);
        if !is_python && !is_own_script {
            continue;
        }
        let mut guarded = guarded(&source.text, is_python, &tested, &at_hand);
        // An open reader of input keeps a test runner's process from ending.
        if !is_python && !request.needs_entry && source.text.contains("createInterface(") {
            guarded.text += "\n;process.stdin.unref?.();\n";
        }
        if source.rewrite(guarded.text) {
            source.is_in_doubt |= guarded.has_unseen_call;
            let rehearsal = rehearsal(&source.text, is_python);
            source.rewrite(source.text.clone() + rehearsal);
            let mut note = note_on(source);
            if !tested.is_empty() {
                note.text += " That includes the calls that show nothing.";
            }
            notes.push(note);
        }
    }
}

fn note_on(source: &Source) -> Note {
    let text = format!("The lines that try out {} were not run on import.", source.file.path);
    Note::new(NoteKind::OwnMainIgnored, text)
}

/// Whether the name of a case says that it is about what a module does when it is imported.
pub fn is_about_top_level(case: &str) -> bool {
    let own_name = case.rsplit(['/', '.', ':']).next().unwrap_or(case);
    pattern!(r"(?i-u)import|guard|__main__|silent|quiet|side[ _-]?effect|top[ _-]?level")
        .is_match(own_name)
}

/// Code that loads its own file once more, with the guarded lines and without any output, so that a
/// mistake in those lines still counts. They need a keyboard, arguments or files in some programs,
/// and go on after the import in others, so those get none. An exception from inside a function is no
/// such mistake: the lines may be there to show it, and the cases tell whether it is right. Lines that
/// take long are cut short.
fn rehearsal(text: &str, is_python: bool) -> &'static str {
    let needs_more = pattern!(
        r"(?-u)\b(?:input|stdin|argv|argparse|open|Path|fs|readline|unittest|pytest|doctest|async|then|set(?:Timeout|Interval)|sleep|timeit|cProfile|turtle|tkinter|plt|threading|multiprocessing|os|subprocess|document|window|alert)\b|process\.(?:exit|stdout)|node:|\.json|(?:stream *= *|Handler\()sys\.stdout"
    );
    match is_python {
        _ if needs_more.is_match(text) => "",
        true => {
            r"
if __name__ not in ('__ma' 'in__', '__trial__'):
 from contextlib import redirect_stdout as _mute, suppress as _pass
 import signal as _signal
 try:
  with _pass(ValueError):
   _signal.signal(_signal.SIGVTALRM, lambda *_: __import__('sys').exit())
   _signal.setitimer(_signal.ITIMER_VIRTUAL, 0.1, 0.1)
  with _mute(__import__('io').StringIO()), _pass(SystemExit, OSError, EOFError):
   __import__('runpy').run_path(__file__, dict.fromkeys(['exit', 'quit'], __import__('sys').exit), '__trial__')
 except Exception as _error:
  _places = __import__('traceback').extract_tb(_error.__traceback__)
  if isinstance(_error, (NameError, AssertionError)) or all(_at.filename != __file__ or _at.name[0] == '<' for _at in _places):
   raise
 finally:
  _signal.setitimer(_signal.ITIMER_VIRTUAL, 0)
"
        }
        false => {
            r"
;if (typeof module === 'object' && require['main'] !== module && module.id !== 'trial') {
const shown = process.stdout.write; process.stdout.write = () => true;
const names = { trial: new module.constructor('trial'), path: __filename };
try { module.require('vm').runInNewContext('trial.load(path)', names, { timeout: 500, displayErrors: false }); }
catch (error) {
const isInFunction = (place) => place.includes(__filename) && /^ *at [^<\/]* \(/.test(place);
const isSlow = Object(error).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT';
if (error instanceof ReferenceError || !isSlow && !String(error.stack).split('\n').some(isInFunction)) throw error;
}
finally { process.stdout.write = shown; }
}
"
        }
    }
}

/// Tells the driver of calls that the last lines of a file are trials, though they show nothing.
/// It still runs them once, so that a mistake in them counts. They may as well be a wrong way to set
/// the module up, so the reading is in doubt.
fn mark_silent_trials(sources: &mut [Source], called: &[String], notes: &mut Vec<Note>) {
    const MARK: &str = "\n# The lines above try out the functions.\n";
    let is_module = |own: &&mut Source| !own.supplied && own.file.extension() == "py";
    for source in sources.iter_mut().filter(is_module).filter(|_| !called.is_empty()) {
        let code = blanked(&source.text, true);
        let all = statements(&source.text, &code, true);
        let defined: Vec<_> = all.iter().filter_map(|(_, code)| defined_name(code)).collect();
        let mut trailing = all.iter().rev().take_while(|(_, code)| defined_name(code).is_none());
        let is_unseen = !trailing.clone().any(|(_, code)| shows_value(code));
        let tries = |code: &str| {
            !code.contains("__name__") && identifiers(code).any(|word| defined.contains(&word))
        };
        let fills = trailing
            .clone()
            .any(|(_, code)| pattern!(r"(?-u)^\w+\.(?:append|add|extend|insert)\(").is_match(code))
            && !is_unseen;
        if (fills || trailing.any(|(_, code)| tries(code)))
            && source.rewrite(format!("{}{MARK}", source.text))
        {
            source.is_in_doubt |= is_unseen || fills;
            notes.push(note_on(source));
        }
    }
}
