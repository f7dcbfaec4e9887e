//! Changes to a plan that give a program what another machine would have. Such a build is never graded.

use std::borrow::Cow;
use std::collections::BTreeMap;

use regex::Regex;

use super::dependencies::read_text;
use super::make::is_makefile;
use super::pattern::pattern;
use super::searches::is_work;
use super::standards::has_default_flags;
use super::versions::is_hidden;
use super::{Plan, c, java, shell};
use crate::model::{Data, File};

pub fn seed_hashes(plan: &mut Plan, seed: &str) {
    if plan.language.name == "python" {
        plan.language.env.insert("PYTHONHASHSEED".into(), seed.into());
    }
}

/// Makes each of `steps` in the sources with one of these `extensions`.
fn rewrite(plan: &mut Plan, extensions: &[&str], steps: &[(&Regex, &str)]) {
    for file in plan.files.iter_mut().filter(|file| extensions.contains(&file.extension())) {
        let text = read_text(file);
        let changed = steps
            .iter()
            .fold(text.clone(), |text, (old, new)| old.replace_all(&text, *new).into_owned());
        if changed != text {
            file.data = Data::new(changed);
        }
    }
}

pub fn sort_listings(plan: &mut Plan) {
    let python = pattern!(
        r#"(?-u)( in |[=(*] *)((?:\w+(?:\([\w."'/]*\))?\.)?(?:listdir|r?glob|iterdir)\([\w ."'/*,\[\]]*\))"#
    );
    rewrite(plan, &["py"], &[(python, "${1}sorted($2, key=lambda own: str(own).lower())")]);
    let java = pattern!(r#"(?-u)([:=] *)((?:new [\w.]+\([\w."/\[\]]*\)|\w+)\.list(?:Files)?\(\))"#);
    let sorted = "${1}java.util.Optional.ofNullable($2).map(own_ -> { java.util.Arrays.sort(own_); return own_; }).orElse(null)";
    rewrite(plan, &["java"], &[(java, sorted)]);
    rewrite(
        plan,
        &["c"],
        &[(pattern!(r"#include *<dirent\.h>"), concat!("$0\n", include_str!("sorted_readdir.h")))],
    );
}

const PROGRAMS: [&str; 6] = ["py", "java", "js", "c", "cpp", "rs"];

/// Takes away a folder that is joined to a name while the program runs, and an editor's `src/` or `../`, from all paths.
pub fn drop_folders(plan: &mut Plan) {
    let joined = pattern!(
        r#"(?-u)[(=,] *f?["'`]((?:[\w.][\w .-]*(?:/|\\\\))+)(?:["']\)? *[+;\n]|\$?\{|%s)"#
    );
    let code = String::from_iter(
        plan.files.iter().filter(|file| PROGRAMS.contains(&file.extension())).map(read_text),
    );
    let named = joined.captures_iter(&code).map(|found| regex::escape(&found[1])).take(8);
    let folders =
        Vec::from_iter(named.chain([r"(?:(?:src|\.\.)(?:/|\\\\))+".to_owned()])).join("|");
    // The first branch passes over the paths of other sources.
    let start = format!(
        r#"(?m)(^.*(?:#include|require\(|import ).*["']\.\..*)|([(=,+] *f?["'`]/?)(?:{folders})"#
    );
    let Ok(start) = Regex::new(&start) else { return };
    let steps = [
        (pattern!(r#""\\\\src"#), "\"/src"),
        (&start, "$1$2"),
        (
            pattern!(r#"(?-u)(["'])[\w.]+(["'] *\+ *(?:File\.separator|os\.sep|path\.sep))"#),
            "$1.$2",
        ),
        (pattern!(r#"(?-u)\.resolve\("[\w.]+"\)(\.resolve)"#), "$1"),
        (
            pattern!(r#"(?-u)(File|Paths\.get|Path\.of|join)\((?:["'][\w.]+["'], *)+(\w+\))"#),
            r#"$1(".", $2"#,
        ),
        (pattern!(r#"(?-u)(?: */ *["'][\w.]+["'])+( */ *\w)"#), "$1"),
        (pattern!(r#"File\("src(?:/[a-z]+)*"\)"#), r#"File(".")"#),
        (pattern!(r"(current_path\(\))(?:\.parent_path\(\))+"), "$1"),
        (pattern!(r"\(__FILE__\)\.parent_path\(\)"), r#"(".")"#),
        (
            pattern!(r#"(?-u)((?:join|File|Paths\.get|Path\.of)\(["'])[\w./]+(["'], *["'\w])"#),
            "$1.$2",
        ),
        (pattern!(r#"(?-u)(Paths\.get|Path\.of)\("[\w./]+"\)\.resolve"#), r#"$1("").resolve"#),
    ];
    rewrite(plan, &PROGRAMS, &steps);
}

pub fn make_folders_as_on_windows(plan: &mut Plan) {
    let separator = (pattern!(r#"(?-u)(["'][\w./-]+)\\\\(\w)"#), "$1/$2");
    let command =
        pattern!(r#"(system *\(["'])(?i-u:(?:if not exist [!-~]+ )?(?:md|mkdir)) (?:\.\\\\)?"#);
    rewrite(plan, &PROGRAMS, &[separator, separator, (command, "${1}mkdir -p ")]);
    let call = pattern!(r#"(?-u)\bmkdir\(([\w".()/]+)\)( *[;=!)])"#);
    rewrite(plan, &["c", "cpp"], &[(call, "mkdir($1, 0777)$2")]);
}

/// Changes the text of the program, if it is a shell script.
fn change_script(plan: &mut Plan, old: &Regex, new: &str) {
    let is_started = |file: &&mut File| Some(&file.path) == plan.entry.as_ref();
    if let Some(file) =
        plan.files.iter_mut().find(is_started).filter(|own| shell::commands_in(own).is_some())
    {
        file.data = Data::new(old.replace_all(&read_text(file), new).into_owned());
    }
}

pub fn hidden_prompt() -> &'static Regex {
    pattern!(r#"(^|[\s;])read((?: -[a-z]+)*) -([a-z]*)p +("[^"\n]*"|'[^'\n]*')"#)
}

pub fn show_prompts(plan: &mut Plan) {
    change_script(plan, hidden_prompt(), "${1}printf %s $4 && read$2 -${3}p ''");
    rewrite(plan, &["py"], &[(pattern!(r"(?:getpass\.)?getpass\((?:prompt *= *)?"), "input(")]);
}

pub fn hide_prompts(plan: &mut Plan) {
    let prompt =
        pattern!(r#"(^|[\s;])(?:echo -n|printf) +(?:"[^"\n]*"|'[^'\n]*') *[;\n]\s*(read\s)"#);
    change_script(plan, prompt, "$1$2");
    rewrite(plan, &["py"], &[(pattern!(r#"input\((?:"[^"\n]*"|'[^'\n]*')\)"#), "input()")]);
    let in_c = pattern!(
        r#"(?:printf\("[^"%\n]*"\)|(?:std::)?cout *<< *"[^"\n]*");(\s*(?:scanf|(?:std::)?cin))"#
    );
    rewrite(plan, &["c", "cpp"], &[(in_c, "$1")]);
}

pub fn ignore_last_test(plan: &mut Plan) {
    change_script(plan, ending_after_test(), WITHOUT_LAST_TEST);
}

/// The same for all scripts.
pub fn ignore_last_tests(plan: &mut Plan) {
    rewrite(plan, &["sh"], &[(ending_after_test(), WITHOUT_LAST_TEST)]);
}

const WITHOUT_LAST_TEST: &str = "$0\n[ $$? -le 1 ]\n";

fn ending_after_test() -> &'static Regex {
    pattern!(r"(?s)(?:&&|grep |diff |cmp |let |expr |\(\().*")
}

pub fn sort_alphabetically(plan: &mut Plan) {
    change_script(
        plan,
        pattern!(r"(?m)((?:^|[|(;&`])[ \t]*(?:/usr/bin/)?sort)([ \t)`;|]|$)"),
        "$1 -f$2",
    );
}

/// Gives the compiler the definitions in a student's Makefile that is not used.
pub fn define_as_makefile_does(plan: &mut Plan) {
    let makefile = plan
        .handed_in
        .iter()
        .find(|file| is_makefile(file.name()))
        .map(read_text)
        .unwrap_or_default();
    if ["c", "cpp"].contains(&&*plan.language.name)
        && plan.build.first().is_some_and(|word| word != "sh")
    {
        let definitions =
            pattern!(r"(?m-u)[ =]-D ?(\w+(?:=[\w.-]+)?)(?: |$)").captures_iter(&makefile);
        plan.build.extend(
            definitions.map(|found| format!("-D{}", &found[1])).filter(|word| word != "-DNDEBUG"),
        );
    }
}

pub fn print_as_numpy_1(plan: &mut Plan) {
    let import = pattern!(r"(?m-u)^import numpy(?: as \w+)?\b");
    rewrite(plan, &["py"], &[(import, "__import__('numpy').set_printoptions(legacy='1.25'); $0")]);
}

pub fn seed_at_other_time(plan: &mut Plan) {
    let direct = pattern!(r"((?:srand|seed) ?\()((?:[^;\n]*[^0-9A-Za-z_;\n])?time(?:_ns)? ?\()");
    let kept = pattern!(r"(?-u)\btime\(&?\w*\)\)?;?\s*(?:srand|random\.seed)\(");
    rewrite(plan, &["c", "cpp", "cc", "py"], &[(direct, "${1}7919 + $2"), (kept, "${0}7919 + ")]);
}

pub fn save_text_as_utf8(plan: &mut Plan) {
    let is_text = |file: &&mut File| {
        ["txt", "html", "css", "md", "csv", "sql", "awk", "sed"].contains(&file.extension())
            && plan.handed_in.iter().any(|own| own.data.digest == file.data.digest)
            && file.data.bytes().is_ok_and(|bytes| {
                str::from_utf8(&bytes).map_or(true, |text| text.starts_with('\u{feff}'))
            })
    };
    for file in plan.files.iter_mut().chain(&mut plan.data).filter(is_text) {
        file.data = Data::new(read_text(file));
    }
}

pub fn use_openmp(plan: &mut Plan) {
    if has_default_flags(plan) {
        plan.build.push("-fopenmp".into());
    }
}

pub fn define_online_judge(plan: &mut Plan) {
    if !plan.files.iter().any(|file| read_text(file).contains("ONLINE_JUDGE")) {
        return;
    }
    for file in &mut plan.files {
        if c::is_source(file) {
            file.data = Data::new(format!("#define ONLINE_JUDGE 1\n#line 1\n{}", read_text(file)));
        } else if file.extension() == "java" {
            let asked = r#"getProperty("ONLINE_JUDGE")"#;
            file.data =
                Data::new(read_text(file).replace(asked, r#"getProperty("ONLINE_JUDGE", "true")"#));
        }
    }
}

pub fn run_debug_assertions(plan: &mut Plan) {
    for file in plan.files.iter_mut().filter(|file| file.extension() == "rs") {
        file.data = Data::new(read_text(file).replace("debug_assert!", "assert!"));
    }
}

pub fn check_overflow(plan: &mut Plan) {
    match &*plan.language.name {
        "rust" if has_default_flags(plan) => plan.build.push("-Coverflow-checks=on".into()),
        "cargo" => plan.build.push("--config=profile.release.overflow-checks=true".into()),
        _ => {}
    }
}

/// Builds as an editor does, unless the problem has chosen the flags.
pub fn remove_optimiser(plan: &mut Plan) {
    if has_default_flags(plan) {
        plan.build.retain(|word| word != "-O2");
    }
}

/// The last such flag wins, also in the build for valgrind.
pub fn insist_on_optimiser(plan: &mut Plan) {
    if has_default_flags(plan) && plan.build.iter().any(|word| word == "-O2") {
        plan.build.push("-O2".into());
    }
}

/// Includes what the standard headers of a Mac, of MinGW or of Visual Studio do.
pub fn add_headers(plan: &mut Plan) {
    const OF_CPP: &str = "algorithm array cfloat climits cmath cstdint cstring ctime functional iterator limits memory stdexcept tuple typeinfo unordered_map vector";
    const OF_C: &str = "errno.h float.h limits.h signal.h stdint.h sys/resource.h sys/wait.h";
    for file in plan.files.iter_mut().filter(|file| c::is_source(file) || c::is_header(file)) {
        let text = read_text(file);
        let has = |headers: &[&str]| headers.iter().any(|name| text.contains(&format!("<{name}>")));
        let of_cpp = has(&["iostream", "fstream", "sstream", "string", "vector"]).then_some(OF_CPP);
        let of_c = has(&["stdlib.h", "cstdlib"]).then_some(OF_C);
        let names = of_cpp.into_iter().chain(of_c).flat_map(|names| names.split(' '));
        let mut added: String = names.map(|name| format!("#include <{name}>\n")).collect();
        if has(&["math.h", "cmath"]) && text.contains("MAXFLOAT") {
            added += "#define MAXFLOAT __FLT_MAX__\n";
        }
        if !added.is_empty() {
            file.data = Data::new(format!("{added}#line 1\n{text}"));
        }
    }
}

pub fn keep_order_of_insertion(plan: &mut Plan) {
    if !plan.files.iter().any(|file| read_text(file).contains("Map::new")) {
        let table = pattern!(r"(?:Collectors\.)?toMap\((?:[^()]|\([^()]*\))*\)");
        let sorted = "java.util.stream.Collectors.collectingAndThen($0, own_ -> new java.util.TreeMap<>(own_))";
        rewrite(plan, &["java"], &[(table, sorted)]);
    }
    let steps = [
        (pattern!(r"(?-u)\bnew Hash(Set|Map)\b"), "new java.util.LinkedHash$1"),
        (pattern!(r"(?-u)(?:import java\.util\.Hashtable;)"), ""),
        (pattern!(r"(?-u)\b(?:java\.util\.)?Hashtable\b"), "java.util.LinkedHashMap"),
        (
            pattern!(r"(?:Collectors\.)?toSet\(\)"),
            "java.util.stream.Collectors.toCollection(java.util.LinkedHashSet::new)",
        ),
        (
            pattern!(
                r"((?:Collectors\.)?groupingBy\((?:[^(),]|\([^()]*\))+,)( *(?:Collectors\.)?[a-z][A-Za-z]*\()"
            ),
            "$1 java.util.LinkedHashMap::new,$2",
        ),
        (
            pattern!(r"((?:Collectors\.)?groupingBy\((?:[^(),]|\([^()]*\))+)\)"),
            "$1, java.util.LinkedHashMap::new, java.util.stream.Collectors.toList())",
        ),
    ];
    rewrite(plan, &["java"], &steps);
}

/// Changes the order of the hash tables of C++, and of the sets of Python that no seed has an effect on.
pub fn reorder_tables(plan: &mut Plan) {
    const REVERSED: &str = "${1}type('set', (set,), {'__iter__': lambda own: reversed([*set.__iter__(own)]), \
        '__repr__': lambda own: repr(set(own))})(";
    let built = pattern!(r#"(?m)^([^"'\n]*[ =(*])\{([^{}:\n]* for [^{}\n]*)\}"#);
    rewrite(plan, &["py"], &[(built, "${1}set($2)"), (pattern!(r"([ =(*,\[])set\("), REVERSED)]);
    let steps = [(pattern!(r"(?-u)\bunordered_((?:multi)?(?:set|map))\b"), "$1")];
    rewrite(plan, &["cpp", "cc", "h", "hpp"], &steps);
}

/// Lets each `rm` in a student's Makefile pass over a file that is not there.
pub fn force_removal(plan: &mut Plan) {
    for file in plan.files.iter_mut().filter(|file| is_makefile(file.name())) {
        let text = read_text(file);
        let removal = pattern!(r"(?m)(^\t@?|[;&] *)rm +((?:-[rRv]+ +)?[^-\s])");
        if let Cow::Owned(text) = removal.replace_all(&text, "${1}rm -f $2") {
            file.data = Data::new(text);
        }
    }
}

/// Puts copies of the C and C++ in subfolders at the top, where their names are free.
pub fn copy_to_top(plan: &mut Plan) {
    let is_below = |file: &&File| {
        (c::is_source(file) || c::is_header(file))
            && is_work(file)
            && !is_hidden(&file.path)
            && !file.path.starts_with("test")
            && plan.files.iter().all(|own| own.path != file.name())
    };
    let copies =
        plan.files.iter().filter(is_below).map(|file| (file.name().to_owned(), file.data.clone()));
    let copies = BTreeMap::from_iter(copies);
    plan.files.extend(copies.into_iter().map(|(name, data)| File::new(name, data)));
}

/// Puts copies of the C or Java sources into `src/`, if there is no such folder. Those in subfolders are
/// also there by their names alone.
pub fn copy_into_src(plan: &mut Plan) {
    if plan.files.iter().any(|file| file.path.starts_with("src/")) {
        return;
    }
    let is_compiled = |file: &&File| {
        (c::is_source(file) || c::is_header(file) || java::is_source(file))
            && is_work(file)
            && !is_hidden(&file.path)
    };
    let mut copies = BTreeMap::new();
    for file in plan.files.iter().filter(is_compiled) {
        let paths = [Some(file.name()), c::is_header(file).then_some(&*file.path)];
        copies.extend(
            paths.into_iter().flatten().map(|path| (format!("src/{path}"), file.data.clone())),
        );
    }
    plan.files.extend(copies.into_iter().map(|(path, data)| File::new(path, data)));
}

/// Starts the next likeliest class with a `main` in the program's file.
pub fn start_other_class(plan: &mut Plan) {
    let entry = plan.files.iter().find(|file| Some(&file.path) == plan.entry.as_ref());
    let text = entry.filter(|file| java::is_source(file)).map(read_text).unwrap_or_default();
    let mut classes = java::main_classes(&text).into_iter();
    let Some((started, other)) = classes.next().zip(classes.next()) else { return };
    for word in plan.run.iter_mut().filter(|word| **word == started) {
        word.clone_from(&other);
    }
}
