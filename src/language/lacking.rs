//! Programs that fail here for want of a library or a terminal that their authors had.

use super::c;
use super::dependencies::{has_import, read_text};
use super::lacking_in_build::{REMEDY, clash_with_case, lack_in_commands_build};
use super::make::is_makefile;
use super::pattern::pattern;
use super::python_modules::NOTEBOOK_SIGNS;
use super::source::{identifiers, module_names};
use super::table::is_vendored;
use super::test_runner::has_standard_name;
use super::versions::folder_of;
use super::{
    called_main, javascript, keyboard, late_names, missing_parts, newer_library, python, shell,
};
use crate::model::{File, file_name};

/// Students install these without a word, or have them on Windows. Any other name that a hand-in does not declare may be a slip.
const COMMON_PACKAGES: &str = "IPython PIL _tkinter bs4 colorama cs50 cv2 dateutil easygui emoji flask google \
    graphics matplotlib msilib msvcrt networkx nltk numpy openpyxl pandas plotly prettytable pyfiglet pygame \
    pyinputplus pyperclip pytz requests rich scipy seaborn sklearn sortedcontainers sympy tabulate tensorflow termcolor \
    click dotenv inflect more_itertools python_ta replit typing_extensions tkinter torch tqdm winreg winsound yaml chalk lodash prompt-sync readline-sync";

/// Students' machines have these, and a bare server may not.
const COMMON_TOOLS: &str = "bc cal clang clang++ column dc dos2unix ed file figlet gawk gsed hexdump jest jot jq leaks md5 mocha ncal nodemon perl \
    powershell py python rename rev rsync sponge strings tree ts-node tsc unzip uuidgen vitest xxd zip";

/// An editor may import from these in vain too, and Node always has them.
const NODE_MODULES: [&str; 12] = [
    "assert", "buffer", "console", "crypto", "events", "fs", "os", "path", "process", "readline",
    "stream", "util",
];

/// What GNU's tools say to the options of a Mac's.
const MAC_FORMS: &[(&str, &str)] = &[
    ("find: unknown predicate", "find -s"),
    ("find: paths must precede", "-depth 1"),
    ("find: invalid mode", "-perm +"),
    ("xargs: invalid option", "xargs -J"),
    ("mktemp: too few X", "mktemp -"),
    ("base64: invalid option", "base64 -D"),
    ("find: unknown predicate", "find -E"),
    ("sed: can't read ", "sed -i ''"),
    ("sed: can't read ", "sed -i \"\""),
    ("stat: invalid option", "stat -f"),
    ("stat: cannot read file system information", "stat -f"),
    ("date: invalid option", "date -j"),
    ("date: invalid option", "date -v"),
    ("tail: invalid option", "tail -r"),
    ("cut: invalid option", "cut -w"),
];

/// What later versions of Python or of NumPy say to code that earlier ones run.
const OF_OLDER_PYTHON: &[(&str, &str)] = &[
    ("was removed in the NumPy 2", "numpy"),
    ("'numpy' has no attribute 'product'", "product"),
    ("'numpy' has no attribute 'cumproduct'", "cumproduct"),
    ("'numpy' has no attribute 'trapz'", "trapz"),
    ("'numpy' has no attribute 'in1d'", "in1d"),
    ("cannot import name 'product' from 'numpy'", "product"),
    ("has no attribute 'ptp'", "ptp"),
    ("was removed from the ndarray class", "numpy"),
    ("was a deprecated alias for the builtin", "numpy"),
    ("mutable default <class '__main__.", "dataclass"),
    ("invalid mode: 'rU'", "rU"),
    ("Passing coroutines is forbidden", "wait("),
    ("global flags not at the start", "(?"),
    ("'time' has no attribute 'clock'", "clock("),
    ("'float' object cannot be interpreted as an integer", "math.factorial("),
    ("'collections' has no attribute 'Iterable'", "Iterable"),
    ("'collections' has no attribute 'Mapping'", "Mapping"),
    ("' from 'collections' (", "Iterable"),
    ("' from 'collections' (", "Mapping"),
    ("Population must be a sequence", "sample("),
];

/// An error, what the source holds if its author's desktop is the cause, and what it then uses.
const OF_DESKTOPS: &[(&str, &str, &str)] = &[
    ("ImportError: win32 only", "import", "a module that only Windows has"),
    ("has no attribute 'windll'", "windll", "a module that only Windows has"),
    ("Cannot run program \"cmd", "\"cls\"", "Windows' `cmd` to clear the screen"),
    ("Cannot run program \"cmd", "\"cmd", "Windows' `cmd`"),
    ("has no attribute 'startfile'", "startfile(", "a function that only Windows has"),
    ("KeyError: 'TEMP'", "environ", "a variable of Windows"),
    ("unsupported locale setting", ".1252", "a locale of Windows"),
    ("/Desktop/", "home()", "a desktop's folder"),
    ("/Desktop/", "~/Desktop", "a desktop's folder"),
    ("/Documents/", "home()", "a desktop's folder"),
    ("/Documents/", "~/Documents", "a desktop's folder"),
    ("No such file or directory: 'say'", "say", "a Mac's `say`"),
    ("No such file or directory: 'afplay'", "afplay", "a Mac's `afplay`"),
];

/// The files in which a hand-in declares its packages.
const MANIFESTS: [&str; 8] = [
    "environment.yml",
    "environment.yaml",
    "setup.cfg",
    "uv.lock",
    "requirements.txt",
    "pyproject.toml",
    "Pipfile",
    "package.json",
];

/// Says what a program of these `files` lacks, if its standard error shows that.
pub fn lack_in_run(stderr: &str, files: &[File]) -> Option<String> {
    let own = || files.iter().filter(|file| !is_vendored(&file.path));
    let has = |text: &str| own().any(|file| read_text(file).contains(text));
    if let Some(tool) = lacking_tool(stderr).filter(|tool| has(tool) && !has("PATH=")) {
        return Some(format!("it uses `{tool}`, which this machine lacks; install it, {REMEDY}"));
    }
    if stderr.contains("ASan runtime does not come first") && has("-fsanitize") {
        return Some(format!("its own sanitizer cannot run under valgrind; remove that, {REMEDY}"));
    }
    let of_valgrind = [
        "valgrind:  Fatal error at startup",
        "valgrind: failed to start tool",
        "valgrind: Unrecognised instruction",
    ];
    if of_valgrind.iter().any(|sign| stderr.contains(sign))
        && ["-m32", "-march="].into_iter().any(has)
    {
        return Some(format!(
            "this machine's valgrind cannot run what its Makefile builds; remove `-m32` or `-march`, {REMEDY}"
        ));
    }
    if let Some(path) = started_in_other_capitals(stderr, files) {
        return Some(format!(
            "its own script starts {path} in other capitals; rename it, {REMEDY}"
        ));
    }
    if let Some(form) = mac_form_in(stderr, has) {
        return Some(format!("it uses `{form}` as only a Mac has it; try it there, {REMEDY}"));
    }
    let no_terminal = pattern!(
        r"/dev/tty'?(?:: (?:No such|Permission)|\n)|interactive reading from TTY|\.(?:clearLine|cursorTo|moveCursor|setRawMode) is not a function"
    );
    let has_sign = ["/dev/tty", "TTY", "not a function"].iter().any(|sign| stderr.contains(sign));
    let sets_terminal = stderr.contains("Inappropriate ioctl")
        && ["stty", "termios", "get_terminal_size"].into_iter().any(has);
    if sets_terminal || has_sign && no_terminal.is_match(stderr) {
        return Some(format!("it needs a terminal of its own; try it by hand, {REMEDY}"));
    }
    if let Some(name) = made_by_unused_makefile(stderr, files) {
        return Some(format!(
            "only its Makefile makes {name}, and that is run only for C and C++; start the command with `make &&`"
        ));
    }
    let no_screen = ["java.awt.HeadlessException", "libawt_xawt.so", "TclError: no display name"];
    if no_screen.iter().any(|sign| stderr.contains(sign)) {
        return Some(format!("it needs a screen for its window; try it by hand, {REMEDY}"));
    }
    if stderr.contains("/pytest/__init__.py\", line")
        && let Some(File { path, .. }) = own().find(|file| has_standard_name(file))
    {
        return Some(format!("its {path} hides a module that pytest needs; rename it, {REMEDY}"));
    }
    let fixture = || pattern!(r"fixture '(\w+)' not found").captures(stderr);
    if let Some(found) = stderr.contains("fixture '").then(fixture).flatten()
        && own().any(|file| {
            file.name() == "conftest.py" && read_text(file).contains(&format!("def {}(", &found[1]))
        })
    {
        return Some(format!(
            "its tests need {} from its conftest.py, which is not used; move that to their file, {REMEDY}",
            &found[1]
        ));
    }
    if let Some(name) = clash_with_case(stderr, files) {
        return Some(format!(
            "its {name} has the name of one in a case's driver; rename either, {REMEDY}"
        ));
    }
    if let Some(lack) = missing_parts::perl_module(stderr, files) {
        return Some(lack);
    }
    if stderr.contains(super::library_names::PERHAPS_HELPER) {
        return Some(format!(
            "it lacks a function that the reference has under a built-in's name; rename that if it is only a helper, {REMEDY}"
        ));
    }
    let is_checked = ["CalledProcessError", "returncode"].iter().any(|sign| stderr.contains(sign));
    if is_checked
        && stderr.contains("EOFError")
        && own().any(|file| keyboard::waits_for_enter(&read_text(file)))
    {
        return Some(format!(
            "it may only be waiting for a last Enter, which the tests do not press; try it by hand, {REMEDY}"
        ));
    }
    let is_spent =
        ["NoSuchElementException", "Scanner closed"].iter().any(|sign| stderr.contains(sign));
    if is_spent && has(".main(") && own().any(called_main::keeps_reader) {
        return Some(format!(
            "it keeps one reader of its input, where the tests call `main` several times; try it by hand, {REMEDY}"
        ));
    }
    if let Some(lack) = lack_in_commands_build(stderr) {
        return Some(lack);
    }
    let has_sign = ["Error", "re.error", "java.io.", "is not a function"]
        .iter()
        .any(|sign| stderr.contains(sign));
    if !has_sign {
        return None;
    }
    // Node's JUnit report does not say why a file of tests could not be loaded.
    let is_unloaded = stderr.contains("Error: test failed]");
    let mut names = javascript::imported_packages(if is_unloaded { files } else { &[] });
    names.retain(|name| {
        !files.iter().any(|own| own.path.contains(&format!("node_modules/{name}/")))
    });
    // A file inside a package, such as `express/lib/response`, is missing with its package.
    names.extend(
        missing_module(stderr)
            .and_then(|path| path.split('/').find(|_| !path.starts_with(['/', '@'])))
            .map(str::to_owned),
    );
    names.retain(|name| {
        !name.contains(['.', '/', ' ', ':']) && !NODE_MODULES.contains(&name.as_str())
    });
    for name in names.iter().map(String::as_str) {
        let spelt = |word: &str| word.to_lowercase().replace('_', "-");
        let declares = |file: &File| {
            file.extension() == "py"
                && read_text(file).split("# ///").nth(1).is_some_and(|header| header.contains(name))
                || MANIFESTS.contains(&file.name())
                    && read_text(file)
                        .lines()
                        .filter_map(|line| line.split('#').next())
                        .flat_map(module_names)
                        .any(|word| spelt(word) == spelt(name))
        };
        let is_own = |file: &File| {
            !file.path.starts_with('.')
                && file.path.split(['/', '.']).any(|part| spelt(part) == spelt(name))
        };
        let is_package = COMMON_PACKAGES.split(' ').any(|known| known == name)
            || own().any(declares)
            || own().any(|file| imports_in_vain(&read_text(file), name));
        if is_package && !own().any(is_own) {
            return Some(format!(
                "it imports {name}, which is not installed; install it, {REMEDY}"
            ));
        }
    }
    if let Some(name) =
        missing_module(stderr).filter(|_| has("sys.path.") && (has("\"../") || has("'../")))
    {
        return Some(format!(
            "it imports {name} from outside its folder; put that beside it, {REMEDY}"
        ));
    }
    if let Some(name) = newer_library::in_run(stderr, has).filter(|name| has(name)) {
        return Some(format!(
            "it uses `{name}`, which this machine's interpreter is too old for; install a newer one, {REMEDY}"
        ));
    }
    if let Some(lack) = late_names::lack_in(stderr, files)
        .or_else(|| missing_parts::under_other_name(stderr, files))
    {
        return Some(lack);
    }
    let is_circular =
        stderr.contains("circular import") && stderr.matches("main.py\", line").count() > 1;
    if is_circular
        && own().any(|file| read_text(file).lines().any(|line| line == "import main"))
        && !has("main.")
    {
        return Some(format!(
            "it imports main without using it, which the driver does not allow; remove that, {REMEDY}"
        ));
    }
    if OF_OLDER_PYTHON.iter().any(|(error, code)| stderr.contains(error) && has(code)) {
        return Some(format!(
            "it uses what only an earlier Python or NumPy allows; try it there, {REMEDY}"
        ));
    }
    let misused = pattern!(r"(?-u)TypeError: (\w+)\(\) (?:takes \d|missing \d|got an unexpected)")
        .captures(stderr);
    if let Some(found) = misused.filter(|own| python::is_builtin(&own[1]) && has(" import *")) {
        return Some(format!(
            "its `{}` may only be a helper that hides Python's own from the tests; rename it, {REMEDY}",
            &found[1]
        ));
    }
    if annotates_with_later_class(stderr, has) {
        return Some(format!(
            "it names a class in an annotation before defining it, as Python 3.14 allows; install that, {REMEDY}"
        ));
    }
    if stderr.contains("ERR_USE_AFTER_CLOSE") && has("setTimeout") && has(".question(") {
        return Some(format!(
            "it asks its next question after a delay, when the input has gone by; try it by hand, {REMEDY}"
        ));
    }
    if let Some(name) = ["prompt", "alert"].iter().find(|name| {
        stderr.contains(&format!("ReferenceError: {name} is not defined")) && !has("prompt-sync")
    }) {
        return Some(format!("it uses `{name}` as a browser has it; try it there, {REMEDY}"));
    }
    let is_notebook = || NOTEBOOK_SIGNS.into_iter().any(has) && !has("def display");
    if stderr.contains("NameError: name 'display' is not defined") && is_notebook() {
        return Some(format!("it uses `display` as a notebook has it; try it there, {REMEDY}"));
    }
    if let Some((.., what)) =
        OF_DESKTOPS.iter().find(|(error, code, _)| stderr.contains(error) && has(code))
    {
        return Some(format!("it uses {what}; try it there, {REMEDY}"));
    }
    (stderr.contains("Cannot invoke \"java.io.Console.") && has("System.console()")).then(|| {
        format!("it uses `System.console()`, which needs a terminal; try it by hand, {REMEDY}")
    })
}

/// The file that `stderr` misses, if a Makefile among `files` names it, and there is no C to build.
fn made_by_unused_makefile<'a>(stderr: &'a str, files: &[File]) -> Option<&'a str> {
    let makefile = files.iter().find(|file| is_makefile(&file.path))?;
    let has = |extension: &str| files.iter().any(|file| file.extension() == extension);
    if files.iter().any(c::is_source)
        || !["py", "java", "js", "rs"].into_iter().any(has)
        || stderr.contains("make")
    {
        return None;
    }
    let jar =
        pattern!(r"Unable to access jarfile (\S+)").captures(stderr).and_then(|found| found.get(1));
    let started = shell::reported_missing(stderr).filter(|path| path.starts_with("./"));
    let text = read_text(makefile);
    if stderr.contains("Could not find or load main class") && text.contains("javac -d") {
        return Some("its classes");
    }
    let is_made = |name: &&str| text.split([' ', ':', '=', '\t', '\n']).any(|word| word == *name);
    started.chain(jar.map(|path| path.as_str())).map(file_name).find(is_made)
}

/// The option of a Mac's tool that `stderr` is about. `has` looks for a text in the scripts.
pub fn mac_form_in(stderr: &str, has: impl Fn(&str) -> bool) -> Option<&'static str> {
    MAC_FORMS.iter().find(|(error, form)| stderr.contains(error) && has(form)).map(|own| own.1)
}

/// Whether `script` has a form that this machine's awk lacks. Debian's usual one mostly says nothing.
pub fn needs_gawk(script: &str) -> bool {
    let form = || {
        pattern!(
            r#"(?s)\bawk [^'"]*(?:'[^']*|"[^"]*)(?:[\]a-z0-9.)]\{[0-9]+(?:,[0-9]*)?\}|\\[wsdy<>]|PROCINFO|(?:strtonum|gensub|asorti?)\(|IGNORECASE|[0-9A-Za-z_]\[[0-9A-Za-z_$]+\]\[[0-9A-Za-z_$]+\]|match\([^,\n]*,[^,\n]*/ *,)|=\$\(awk ["'][^"']*exit[^"']*["']\)"#
        )
    };
    script.contains("awk ")
        && (pattern!(r#"awk -F ?["'][^"']*\\[wsdWSD]"#).is_match(script)
            || form().is_match(
                &pattern!(r#"(-F|-v [A-Za-z_]+=) ?(?:"[^"]*"|'[^']*')"#).replace_all(script, "$1"),
            ))
        && std::fs::canonicalize("/usr/bin/awk").is_ok_and(|path| path.ends_with("mawk"))
}

/// The one of `files` that an interpreter did not find, since a script among them spells it otherwise.
fn started_in_other_capitals<'a>(stderr: &str, files: &'a [File]) -> Option<&'a str> {
    let has_sign =
        ["Cannot find module '", "can't open file"].iter().any(|sign| stderr.contains(sign));
    let found = has_sign.then(|| {
        pattern!(r"(?:Cannot find module|can't open file) '([^']+)'").captures(stderr)
    })??;
    let name = file_name(&found[1]);
    let starts = |file: &File| {
        (file.path == javascript::MANIFEST || file.extension() == "sh")
            && read_text(file).contains(name)
    };
    let meant =
        files.iter().find(|file| file.name() != name && file.name().eq_ignore_ascii_case(name))?;
    files.iter().any(starts).then_some(&meant.path)
}

/// The common tool that a shell did not find, or the function that only GNU's awk has.
fn lacking_tool(stderr: &str) -> Option<&str> {
    if stderr.contains(" never defined") {
        let function =
            pattern!(r"function (asorti?|gensub|patsplit|strtonum|isarray) never defined");
        return Some(function.captures(stderr)?.get(1)?.as_str());
    }
    let is_common = |name: &&str| {
        COMMON_TOOLS.split_whitespace().any(|tool| tool == *name)
            || name.contains("env/bin/")
            || name.ends_with(".exe") && !name.contains('/')
    };
    ["not found", "env/bin/", "make: "]
        .iter()
        .any(|sign| stderr.contains(sign))
        .then(|| shell::reported_missing(stderr).find(is_common))?
}

/// Whether `text` takes a name from `module`, and never uses it. An editor adds such lines by itself.
fn imports_in_vain(text: &str, module: &str) -> bool {
    let import = pattern!(
        r#"(?m-u)^from (\w+)[\w.]* import (\w+)$|\b(?:const|var|let) [{ ]*(\w+)[ }]*= *require\(["']([\w-]+)"#
    );
    import.captures_iter(text).any(|found| {
        let (from, name) = match found.extract().1 {
            [from, name] if found[0].starts_with("from") => (from, name),
            [name, from] => (from, name),
        };
        let rest = text.replace(&found[0], "");
        from == module && !identifiers(&rest).any(|word| word == name)
    })
}

fn annotates_with_later_class(stderr: &str, has: impl Fn(&str) -> bool) -> bool {
    let error = pattern!(r"(?m)^(.*)\n(?:[ ^~]+\n)?NameError: name '(\w+)' is not defined");
    error.captures_iter(stderr).any(|found| {
        let annotations = pattern!(r"(?:\w: *|-> *)([^=,)]*)").captures_iter(&found[1]);
        let is_head = pattern!(r"^ *(?:(?:async )?def |\w+: )").is_match(&found[1]);
        let mut names =
            annotations.flat_map(|own| identifiers(own.get(1).map_or("", |own| own.as_str())));
        is_head && names.any(|name| name == &found[2]) && has(&format!("class {}", &found[2]))
    })
}

/// The module that Python or Node says is not installed.
fn missing_module(stderr: &str) -> Option<&str> {
    let missing = pattern!(
        r"(?m)^(?:ModuleNotFoundError:(?: No module named)?|Error(?: \[\w+\])?: Cannot find (?:module|package)) '?([^'\n]*)"
    );
    Some(missing.captures(stderr)?.get(1)?.as_str())
}

/// Says so if `stderr` is about a module that the files which were `handed_in` may have had from their virtual environment.
pub fn lack_of_environment(
    stderr: &str,
    handed_in: &[File],
    may_have: impl Fn(&str) -> bool,
) -> Option<String> {
    let name = missing_module(stderr)?.split('.').next()?;
    let own = || handed_in.iter().filter(|file| file.extension() == "py");
    let is_own =
        |file: &File| file.path.split(['/', '.']).any(|part| part.eq_ignore_ascii_case(name));
    (own().any(|file| has_import(file, name)) && !own().any(is_own) && may_have(name)).then(|| {
        format!(
            "it imports {name}, which its virtual environment may have had; install it, {REMEDY}"
        )
    })
}

/// Says so if a module of a package that was `handed_in` is imported both with and without the package's name.
/// It then exists twice, if the module that the problem requires has been taken out of the package.
pub fn module_under_two_names(handed_in: &[File], required: &[String]) -> Option<String> {
    let is_moved =
        |file: &&File| file.path.contains('/') && required.iter().any(|name| name == file.name());
    let moved = handed_in.iter().find(is_moved)?;
    let package = file_name(folder_of(&moved.path).trim_end_matches('/'));
    let text = read_text(moved);
    let mut near = pattern!(r"(?m-u)^from \.(\w+) import")
        .captures_iter(&text)
        .map(|found| found.extract::<1>().1[0]);
    let name = near.find(|name| {
        handed_in.iter().any(|file| {
            file.extension() == "py" && read_text(file).contains(&format!("{package}.{name}"))
        })
    })?;
    Some(format!(
        "it imports both .{name} and {package}.{name}, which differ outside its package; use one of them, {REMEDY}"
    ))
}

/// Says so if `stderr` may only show that a module was taken out of the package in which it was `handed_in`.
pub fn lack_of_package(stderr: &str, handed_in: &[File], planned: &[File]) -> Option<String> {
    let has_moved = |file: &&File| {
        file.extension() == "py"
            && file.path.contains('/')
            && planned.iter().all(|own| own.path != file.path)
            && pattern!(r"(?m)^from \.").is_match(&read_text(file))
    };
    let File { path, .. } = handed_in.iter().find(has_moved)?;
    let offers = |name: &str| {
        handed_in.iter().any(|file| {
            file.name() == "__init__.py" && identifiers(&read_text(file)).any(|word| word == name)
        })
    };
    (stderr.contains("attempted relative import") || missing_module(stderr).is_some_and(offers))
        .then(|| format!("{path} works only inside its package; change its imports, {REMEDY}"))
}

/// Whether a program failed because a module that it imports is not installed.
pub fn lacks_module(stderr: &str) -> bool {
    missing_module(stderr).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Data;

    #[test]
    fn a_newer_function_counts_only_if_the_source_uses_it() {
        for (stderr, source) in [
            (
                "ImportError: cannot import name 'batched' from 'itertools'",
                "from itertools import batched",
            ),
            ("AttributeError: 'int' object has no attribute 'is_integer'", "n.is_integer()"),
            ("TypeError: Object.groupBy is not a function", "Object.groupBy(a, f)"),
            ("TypeError: a.union is not a function", "new Set().union(b)"),
        ] {
            let lack = |text| lack_in_run(stderr, &[File::new("main", Data::new(text))]);
            assert!(lack(source).is_some_and(|why| why.contains("too old")), "{stderr}");
            assert_eq!(lack("pass"), None);
        }
    }

    #[test]
    fn another_machines_habit_is_told_from_a_mistake() {
        let undefined =
            |line| format!("    {line}\n    ^^^^\nNameError: name 'Node' is not defined");
        let no_module = "ModuleNotFoundError: No module named 'pyparsing'".to_owned();
        for (stderr, source, is_lack) in [
            (undefined("def next(self) -> Node:"), "class Node:", true),
            (undefined("def next(self) -> Node:"), "class Nod:", false),
            (undefined("def next(self, n: int = Node()):"), "class Node:", false),
            (undefined("head = Node()"), "class Node:", false),
            (no_module.clone(), "from pyparsing import line\nprint(1)", true),
            (no_module, "from pyparsing import line\nprint(line())", false),
            ("Can't locate Text/CSV.pm in @INC".into(), "use Text::CSV;", true),
            ("Can't locate stirct.pm in @INC".into(), "use stirct;", false),
            ("java.io.IOException: Cannot run program \"cmd\"".into(), "\"cls\"", true),
        ] {
            let lack = lack_in_run(&stderr, &[File::new("main", Data::new(source))]);
            assert_eq!(lack.is_some(), is_lack, "{stderr}\n{source}");
        }
    }
}
