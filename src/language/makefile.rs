//! Undoing what makes a Makefile work on its author's machine, and fail in a fresh build here.

use std::collections::BTreeSet;

use regex::Captures;

use super::dependencies::read_text;
use super::gather::leave_out;
use super::make::is_makefile;
use super::pattern::pattern;
use super::source::Source;
use super::standards::KEEP_ALLOCATIONS;
use super::{Plan, PlanRequest, bash, shell};
use crate::model::{Data, Note, NoteKind, PROGRAM_DIR, file_name, list};

pub(super) fn own_makefile<'s, 'a>(sources: &'s mut [Source<'a>]) -> Option<&'s mut Source<'a>> {
    sources
        .iter_mut()
        .find(|own| !own.supplied && !own.text.is_empty() && is_makefile(&own.file.path))
}

/// Lets the Makefile find at the top the sources that it names in a folder which is no longer there.
pub fn follow_moved_sources(sources: &mut [Source], notes: &mut Vec<Note>) {
    let paths: BTreeSet<_> = sources.iter().map(|own| own.file.path.clone()).collect();
    let Some(makefile) = own_makefile(sources) else { return };
    let named = pattern!(r"(?-u)[ \t=](\w+/)(\w+\.c\w{0,2})\b").captures_iter(&makefile.text);
    let mut moved =
        named.filter(|found| paths.contains(&found[2])).map(|found| found[1].to_owned());
    let Some(folder) = moved.find(|folder| !paths.iter().any(|path| path.starts_with(folder)))
    else {
        return;
    };
    if makefile.rewrite(makefile.text.replace(&folder, "")) {
        let text =
            format!("In {}, the files in {folder} were looked for at the top.", makefile.file.path);
        notes.push(Note::new(NoteKind::ReadAs, text));
    }
}

/// Takes out the sanitizers and the static linking that valgrind cannot work with, and keeps the optimiser from hiding a leak.
pub fn fit_to_valgrind(sources: &mut [Source], request: PlanRequest, notes: &mut Vec<Note>) {
    let included = own_makefile(sources).map(|own| own.text.clone()).unwrap_or_default();
    let included = Vec::from_iter(
        included.lines().filter(|line| line.trim_start_matches(['-', 's']).starts_with("include ")),
    );
    for source in sources.iter_mut().filter(|own| !own.supplied) {
        let is_included = |line: &&str| {
            line.split_whitespace().any(|word| word.trim_start_matches("./") == source.file.path)
        };
        if included.iter().any(is_included) {
            source.text = read_text(&source.file);
        } else if !is_makefile(&source.file.path) {
            continue;
        }
        fit_file_to_valgrind(source, request, notes);
    }
}

fn fit_file_to_valgrind(makefile: &mut Source, request: PlanRequest, notes: &mut Vec<Note>) {
    let optimiser = pattern!(r"(?m)[ =]-O[123s]?( |$)");
    makefile.rewrite(
        optimiser.replace_all(&makefile.text, format!("$0 {KEEP_ALLOCATIONS}$1")).into_owned(),
    );
    let sanitizer = pattern!(
        r"(?m)-fsanitize=[a-z,]*(?:address|leak|thread)[a-z,]*|(?-u:\B)-static(?:-libasan)?(?: |$)"
    );
    // Another case may ask for a target such as `asan`.
    let mut is_asked_for = false;
    let strip = |line: &str| {
        if !line.starts_with('\t') {
            let name = line.split([':', '=']).next().unwrap_or_default();
            is_asked_for = request.tools.sanitizer && name.to_lowercase().contains("san");
        }
        if is_asked_for { line.to_owned() } else { sanitizer.replace_all(line, "").into_owned() }
    };
    let text = makefile.text.split_inclusive('\n').map(strip).collect();
    if makefile.rewrite(text) {
        let path = &makefile.file.path;
        let text = format!("In {path}, the flags under which valgrind cannot work were left out.");
        notes.push(Note::new(NoteKind::ReadAs, text));
    }
}

pub fn fit_to_machine(sources: &mut Vec<Source>, request: PlanRequest, notes: &mut Vec<Note>) {
    let uses_maths = sources.iter().any(|own| own.is_c_family() && own.text.contains("<math.h>"));
    let present =
        sources.iter().filter_map(|own| Some(own.file.path.split_once('/')?.0.to_owned()));
    let present: BTreeSet<_> = present.collect();
    let Some(makefile) = own_makefile(sources) else { return };
    let path = makefile.file.path.clone();
    let other_compiler = pattern!(
        r"(?m)(^\t@?|^\w+[ \t]*[:?]?=[ \t]*)(?:/[\w/]+/)?(?:clang(\+\+)?(?:-[0-9]+|\.exe)?|g(?:cc|(\+\+))(?:-[0-9]+|\.exe))( |$)"
    );
    let plain = |found: &Captures| {
        let is_cpp = found.get(2).or(found.get(3)).is_some();
        format!("{}{}{}", &found[1], if is_cpp { "c++" } else { "cc" }, &found[4])
    };
    if makefile.rewrite(other_compiler.replace_all(&makefile.text, plain).into_owned()) {
        // With this kind of note, a failed build is not held against the student.
        let text = format!("This machine's compiler stood in for the one that {path} names.");
        notes.push(Note::new(NoteKind::BuildFileLeftOut, text));
    }
    let mut tell =
        |what: &str| notes.push(Note::new(NoteKind::ReadAs, format!("In {path}, {what}.")));

    if makefile.rewrite(with_posix_commands(&makefile.text)) {
        tell("commands and paths for Windows were read as they are meant");
    }

    if request.tools.make
        && !request.tools.exe
        && !makefile.text.contains("\tcp ")
        && makefile.rewrite(without_exe(&makefile.text))
    {
        tell("programs were named without `.exe`, which Windows adds by itself");
    }
    if let Some(goal) = goal_after_clean(&makefile.text) {
        makefile.rewrite(format!("{}\n.DEFAULT_GOAL := {goal}\n", makefile.text));
        // Where the Makefile is a part of the answer, its first target may be too.
        makefile.is_in_doubt |= request.names(&path);
        tell(&format!("the first target builds no program, so {goal} was built"));
    }
    let mut folders = output_folders(&makefile.text);
    folders.retain(|folder| !present.contains(folder));
    let folders = Vec::from_iter(folders).join(" ");
    if !folders.is_empty() {
        makefile.rewrite(format!("{}\n$(shell mkdir -p {folders})\n", makefile.text));
        tell(&format!("the folders to build in were made first: {folders}"));
    }
    // The judge rebuilds every target, even a folder that is already there.
    let text = pattern!(r"(?m)^(\t@?mkdir|\w+[ \t]*[:?]?=[ \t]*@?mkdir)(?: +([^-\s])|[ \t]*$)")
        .replace_all(&makefile.text, "$1 -p $2");
    if makefile.rewrite(text.into_owned()) {
        tell("`mkdir` was allowed to find its folder already made");
    }
    let apple_flags = pattern!(
        r"([ \t=])(?:-(?:arch|framework) +\w+|-isysroot +\$\(shell xcrun[^)]*\)|-stdlib=libc\+\+|-mmacosx-version-min=[0-9.]+|-Wl,(?:-dead_strip|-stack_size,\w+|--stack[,=][0-9]+)|-ferror-limit=[0-9]+|-fcolor-diagnostics|-Weverything|-glldb|-mconsole|-mwindows|-mcpu=apple-\w+)"
    );
    if makefile.rewrite(apple_flags.replace_all(&makefile.text, "$1").into_owned()) {
        tell("the flags that only another system's compiler knows were ignored");
    }
    let text = pattern!(r"(?-u)(-std=(?:c|gnu))23\b").replace_all(&makefile.text, "${1}2x");
    if makefile.rewrite(text.into_owned()) {
        tell("C23 was asked for by the name that older compilers know too");
    }
    if makefile
        .rewrite(makefile.text.replace(" -dynamiclib", " -shared -fPIC").replace(".dylib", ".so"))
    {
        tell("a library for macOS was built as one for this machine");
    }
    let recipes = shell::commands_in(&makefile.file).unwrap_or_default();
    if bash::is_misread_by_sh(&recipes) && !makefile.text.contains("SHELL") {
        makefile.rewrite(format!("{}\nSHELL := bash\n", makefile.text));
        tell("the recipes were run by bash, which is `sh` on macOS");
    }
    if uses_maths && makefile.rewrite(with_maths_library(&makefile.text)) {
        tell("the maths library was linked, which macOS and Windows do not need");
    }

    let count = sources.len();
    leave_out(sources, "it lists the headers of another machine", |own| {
        own.file.extension() == "d"
            && !own.supplied
            && pattern!(r"\A\S+\.o\b[^\n]*:").is_match(&read_text(&own.file))
    });
    if sources.len() < count {
        tell("the .d files of an earlier build were not used");
    }
}

/// Leaves out a Makefile that only packs the work up or cleans it.
pub fn leave_out_chores(sources: &mut Vec<Source>, request: PlanRequest, notes: &mut Vec<Note>) {
    let Some(makefile) = own_makefile(sources) else { return };
    let (path, text) = (makefile.file.path.clone(), &makefile.text);
    let chores = ["clean", "dist", "handin", "submit", "tar", "turnin", "zip"];
    let targets = pattern!(r"(?m)^([^\s.#:=][^:=\n]*):(?:$|[^=])").captures_iter(text);
    let are_chores: Vec<_> = targets.map(|found| chores.contains(&found[1].trim())).collect();
    if !are_chores.is_empty() && !are_chores.contains(&false) && !request.names(&path) {
        leave_out(sources, "it builds nothing", |own| own.file.path == path);
        let text = format!("{path} builds nothing, so the sources were compiled directly.");
        notes.push(Note::new(NoteKind::BuildFileLeftOut, text));
    }
}

/// Leaves out a Makefile that needs a source or a part that was not handed in. That file may be
/// another program's, or a forgotten one, so the reading is in doubt.
pub fn leave_out_incomplete(
    sources: &mut Vec<Source>,
    request: PlanRequest,
    notes: &mut Vec<Note>,
) {
    let names: BTreeSet<_> = sources.iter().map(|own| own.file.name().to_lowercase()).collect();
    let Some(makefile) = own_makefile(sources) else { return };
    let path = makefile.file.path.clone();
    let rules = makefile.text.lines().filter(|line| !line.starts_with(['#', '\t']));
    let words = rules
        .flat_map(|line| line.split_once(':').map_or(line, |(_, needs)| needs).split_whitespace());
    let is_needed = |word: &&str| {
        pattern!(r"^(?:\.\./\S+\.(?:mk|inc)|[0-9A-Za-z_/-]+\.(?:c|cpp))$").is_match(word)
    };
    let mut needed = words.filter(is_needed).map(file_name);
    let goals = makefile.text.lines().filter_map(|line| line.strip_prefix("all:"));
    let cannot_be_made = |goal: &&str| {
        let has_rule = |line: &str| {
            line.split_once(':').is_some_and(|(targets, _)| {
                targets.contains(['$', '%']) || targets.split(' ').any(|own| own == *goal)
            })
        };
        goal.chars().all(char::is_alphanumeric)
            && !makefile.text.lines().any(has_rule)
            && !names.iter().any(|name| name.starts_with(&format!("{goal}.")))
    };
    let absent = needed.find(|name| !names.contains(&name.to_lowercase()));
    let absent = absent.or_else(|| goals.flat_map(str::split_whitespace).find(cannot_be_made));
    let Some(name) = absent.filter(|_| !request.names(&path)) else { return };
    let text = format!("{path} needs {name}, so the sources were compiled without it.");
    notes.push(Note::new(NoteKind::ReadAs, text));
    leave_out(sources, "it needs a file that was not handed in", |own| own.file.path == path);
    sources.iter_mut().for_each(|source| source.is_in_doubt = true);
}

/// CLion writes its own version of CMake into each project, whatever that needs.
pub fn accept_older_cmake(sources: &mut [Source], notes: &mut Vec<Note>) {
    let version =
        pattern!(r"(?i-u)(cmake_minimum_required *\( *VERSION +)(?:3\.[2-9][0-9]|[4-9]\.)[0-9.]*");
    for project in
        sources.iter_mut().filter(|own| !own.supplied && own.file.name() == "CMakeLists.txt")
    {
        let text = read_text(&project.file);
        if version.is_match(&text) {
            project.file.data = Data::new(&*version.replace(&text, "${1}3.16"));
            let text = format!("{} was allowed to use an older CMake.", project.file.path);
            notes.push(Note::new(NoteKind::ReadAs, text));
        }
    }
}

/// What its author asks for by name, if the first target builds no program: `all`, or the only program.
fn goal_after_clean(text: &str) -> Option<String> {
    let targets = pattern!(r"(?m-u)^([\w$][\w$()./-]*) *:(?:$|[ \t\w])").captures_iter(text);
    let targets: Vec<_> = targets.map(|found| found[1].to_owned()).collect();
    let is_chore =
        |name: &&String| ["clean", "help"].contains(&name.as_str()) || name.ends_with(".o");
    let named = pattern!(r"(?m-u)^\.DEFAULT_GOAL *:?= *([\w$()]+)")
        .captures(text)
        .map(|found| found[1].to_owned());
    named.as_ref().or(targets.first()).filter(is_chore)?;
    let goals: Vec<_> = targets
        .iter()
        .filter(|name| {
            !is_chore(name)
                && !["run", "test", "debug", "zip", "dist", "submit"].contains(&name.as_str())
        })
        .collect();
    goals.iter().find(|name| **name == "all" || goals.len() == 1).map(|name| name.to_string())
}

/// The folders into which a Makefile builds without making them. Git and uploads lose empty ones.
fn output_folders(text: &str) -> BTreeSet<String> {
    let folder = pattern!(r"(?m-u)(?:^|-o +|= *)(obj|objs|objects|bin|build|out)(?:/| *$)");
    let found = folder.captures_iter(text).filter(|_| !text.contains("mkdir"));
    let is_target = |name: &String| text.lines().any(|line| line.starts_with(&format!("{name}:")));
    let names = found.filter(|own| own[0].ends_with('/') || text.contains(")/"));
    names.map(|own| own[1].to_owned()).filter(|name| !is_target(name)).collect()
}

fn without_exe(text: &str) -> String {
    let program = pattern!(r"(?-u)([\w$()/-]+)\.exe\b");
    let named =
        if program.is_match(text) { program } else { pattern!(r"(?m-u) -o +([\w-]+)(?: |$)") };
    let names =
        BTreeSet::from_iter(named.captures_iter(text).map(|found| found.extract::<1>().1[0]));
    let all = Vec::from_iter(names).join(" ");
    let plain = program.replace_all(text, "$1");
    let plain = pattern!(r"(?m)= *\.exe *$").replace_all(&plain, "=");
    if all.is_empty() { plain.into_owned() } else { plain.replace(" *.exe", &format!(" {all}")) }
}

/// What was built elsewhere has been left out, so removing it must not fail either.
fn with_posix_commands(text: &str) -> String {
    let text =
        pattern!(r"(?m)^(\t@?)if not exist \S+ (?:mkdir|md) ").replace_all(text, "${1}mkdir -p ");
    let removal = pattern!(
        r"(?m)^(\t[@-]?)(?:(?:if exist|IF EXIST) (\S+) |cmd /[cC] )\(? *((?i-u:del|erase|rmdir|rd) [^()\r\n]*)(?:\)(?: else \(echo[^()\n]*\))?)?"
    );
    // A condition on another file may be the mistake.
    let text = removal.replace_all(&text, |found: &Captures| match found.get(2) {
        Some(path) if !found[3].contains(path.as_str()) => found[0].to_owned(),
        _ => [&found[1], &found[3]].concat(),
    });
    let text =
        pattern!(r"(?m)^(\t[@-]?)(?:rmdir|rd)(?: /[A-Za-z])+ ").replace_all(&text, "${1}rm -rf ");
    let text = pattern!(r"(?m)^(\t@?)(?:-?(?:del|DEL|erase)(?: /[A-Za-z])*|rm) +([^-\s])")
        .replace_all(&text, "${1}rm -f $2");
    let text = pattern!(r"(?m)^(\t@?rm -r)( .*\.dSYM)").replace_all(&text, "${1}f$2");
    let text =
        pattern!(r"(?m-u)^(\t@?rm -f [\w*. ]*?)\b(\w+)\.exe\b").replace_all(&text, "$1$2 $2.exe");
    let path = pattern!(r"(?-u)(?:\b\w+|\.)(?:\\\w+)+\.(?:c|cpp|h|hpp|o|exe)\b");
    path.replace_all(&text, |found: &Captures| found[0].replace('\\', "/")).into_owned()
}

/// Links the maths library in each command that may link a C program, and in Make's own rules.
fn with_maths_library(text: &str) -> String {
    // With this option, the library need not come after the files that use it.
    const FLAG: &str = "-Wl,--no-as-needed,-lm";
    let command = pattern!(r"(?m)^\t@?(?:gcc|cc|clang|\$[({](?:CC|COMPILER)[)}]) (.*)");
    let linked = |found: &Captures| {
        let words: Vec<_> = found[1].split_whitespace().collect();
        let is_done = words.contains(&"-c") || words.last() == Some(&"-lm");
        let start = &found[0][..found[0].len() - found[1].len()];
        if is_done { found[0].to_owned() } else { format!("{start}{FLAG} {}", &found[1]) }
    };
    let links_itself = command.captures_iter(text).any(|found| !found[1].contains("-c "));
    let text = command.replace_all(text, linked).into_owned();
    if links_itself { text } else { format!("{text}\nLDLIBS += -lm\n") }
}

/// Compiles again the objects that a Makefile links and has no rule for. Its author made them by
/// hand, and those that were handed in may be older than their sources, or for another machine.
pub fn rebuild_objects(sources: &mut [Source], notes: &mut Vec<Note>) {
    let is_own_makefile = |own: &Source| !own.supplied && is_makefile(&own.file.path);
    let Some(index) = sources.iter().position(is_own_makefile) else { return };
    // Where Make goes on after a compiler's error, an old object would stand in for the broken source.
    let goes_on = pattern!(r"(?m)^\t(?:@?-|@?for )[^\n]* -c |^\t[^\n#]* -c [^\n&]*;");
    if goes_on.is_match(&sources[index].text) {
        let paths = Vec::from_iter(sources.iter().map(|own| own.file.path.clone()));
        for object in sources.iter_mut().filter(|own| !own.supplied) {
            let has_source = |stem| {
                [".c", ".cpp"].iter().any(|ending| paths.contains(&format!("{stem}{ending}")))
            };
            if object.file.path.strip_suffix(".o").is_some_and(has_source) {
                object.file.data = crate::model::Data::default();
            }
        }
    }
    let text = &sources[index].text;
    let is_only_linked = |object: &Source| {
        let path = &object.file.path;
        let Some(stem) = path.strip_suffix(".o").filter(|_| !object.supplied) else { return false };
        let has_source =
            |ending| sources.iter().any(|own| own.file.path == format!("{stem}{ending}"));
        let mut lines =
            text.lines().filter(|line| line.split_whitespace().any(|word| word == path));
        let is_link = |line: &str| line.starts_with('\t') && !line.contains("rm ");
        [".c", ".cpp"].into_iter().any(has_source)
            && lines.clone().any(is_link)
            && lines.all(|line| line.starts_with('\t'))
            && !text.contains(&format!("{stem}.c"))
            && !["*.c", "%.o", ".c.o"].iter().any(|sign| text.contains(sign))
    };
    let objects = sources.iter().filter(|own| is_only_linked(own));
    let objects: Vec<_> = objects.map(|own| own.file.path.clone()).collect();
    let goal = format!("with-objects: {} $(.DEFAULT_GOAL)", objects.join(" "));
    let text = format!("{text}\n{goal}\n.DEFAULT_GOAL := with-objects\n");
    if !objects.is_empty() && sources[index].rewrite(text) {
        let text = format!("This was compiled again from its source: {}.", list(objects, 5));
        notes.push(Note::new(NoteKind::ReadAs, text));
    }
}

/// Lets a program find the shared libraries that its Makefile builds, as it does on macOS and Windows.
pub fn find_own_libraries(plan: &mut Plan, notes: &mut Vec<Note>) {
    if plan.script.contains("-shared") && !plan.language.env.contains_key("LD_LIBRARY_PATH") {
        let folders = ["", "/lib", "/build", "/bin"].map(|own| format!("{PROGRAM_DIR}{own}"));
        plan.language.env.insert("LD_LIBRARY_PATH".into(), folders.join(":"));
        let text = "The libraries that the Makefile builds were put on the library path.";
        notes.push(Note::new(NoteKind::ReadAs, text));
    }
}
