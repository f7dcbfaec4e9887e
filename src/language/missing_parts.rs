//! Parts of a program that its author had, and that are not among the sources which were built.

use bstr::ByteSlice;

use super::dependencies::read_text;
use super::lacking_in_build::REMEDY;
use super::pattern::pattern;
use super::{c, java};
use crate::model::File;

/// Says so if a build's `errors` may be for want of a library, or of a part that was `handed_in` only compiled.
pub fn missing_part(errors: &str, handed_in: &[File]) -> Option<String> {
    java_library(errors, handed_in)
        .or_else(|| known_package(errors, handed_in))
        .or_else(|| compiled_part(errors, handed_in))
}

/// Says so if a missing package is one that a build file declares, or that lies in a jar which was left out.
fn known_package(errors: &str, handed_in: &[File]) -> Option<String> {
    let found =
        pattern!(r"(?-u)package ((?:(?:com|org|net|io|de|edu)\.)?(\w+))[\w.]* does not exist")
            .captures(errors)?;
    let is_own = |file: &File| {
        java::is_source(file) && read_text(file).contains(&format!("package {}", &found[1]))
    };
    let has_it = |file: &&File| match file.extension() {
        "jar" => file
            .data
            .bytes()
            .is_ok_and(|bytes| bytes.contains_str(found[1].replace('.', "/") + "/")),
        _ if file.name() == "pom.xml" || file.name().starts_with("build.gradle") => read_text(file)
            .split_once("dependenc")
            .is_some_and(|(_, rest)| rest.contains(&found[2])),
        _ => false,
    };
    let may_be_library = !found[1].starts_with("java") && !handed_in.iter().any(is_own);
    let path = &handed_in.iter().find(has_it).filter(|_| may_be_library)?.path;
    Some(format!(
        "it needs the package {} from {path}; add that library to `flags`, {REMEDY}",
        &found[1]
    ))
}

/// An import with `*` has been dropped before the build, so that only its classes are missed.
fn java_library(errors: &str, handed_in: &[File]) -> Option<String> {
    let is_missed = errors.contains("does not exist")
        || pattern!(r"symbol: +(?:(?:class|variable) [A-Z]|method )").is_match(errors);
    let sources = handed_in.iter().filter(|file| is_missed && java::is_source(file));
    let code = String::from_iter(sources.map(|file| c::blanked(&read_text(file))));
    let import = pattern!(
        r"(?-u)\bimport +(?:static +)?((?:com|org|net|io|edu|de|info)\.\w+|lombok|javafx|acm|processing)\b[\w.]*(\*?)"
    );
    let is_lacking = |[name, star]: &[&str; 2]| {
        !code.contains(&format!("package {name}"))
            && !["org.junit", "org.w3c", "org.xml", "com.sun"].contains(name)
            && (!star.is_empty() || errors.contains(&format!("package {name}")))
    };
    let [name, _] = import.captures_iter(&code).map(|found| found.extract().1).find(is_lacking)?;
    Some(format!(
        "it imports from {name}, which this machine lacks; add that library to `flags`, {REMEDY}"
    ))
}

fn compiled_part(errors: &str, handed_in: &[File]) -> Option<String> {
    let missed = pattern!(r"(?-u)symbol: +(?:class|variable) (\w+)|undefined reference to `(\w+)'");
    let names = Vec::from_iter(
        missed.captures_iter(errors).map(|found| found.extract::<1>().1[0]).take(20),
    );
    let has_source = |part: &File| {
        let is_source = |file: &&File| c::is_source(file) || java::is_source(file);
        handed_in.iter().filter(is_source).any(|file| {
            file.stem() == part.stem()
                || read_text(file).contains(&format!("class {}", part.stem()))
        })
    };
    let defines_one = |file: &&File| match file.extension() {
        "class" => names.contains(&file.stem()),
        "o" => file.data.head(1 << 20).is_ok_and(|bytes| {
            names.iter().any(|name| *name != "main" && bytes.contains_str(format!("\0{name}\0")))
        }),
        _ => false,
    };
    let path = &handed_in.iter().filter(defines_one).find(|file| !has_source(file))?.path;
    Some(format!(
        "it needs {path}, which has no source; list that in `files` if it was handed out, {REMEDY}"
    ))
}

/// Says so if a clone names a submodule that holds none of its `files`.
pub fn empty_submodule(files: &[File]) -> Option<String> {
    let list = files.iter().find(|file| file.name() == ".gitmodules")?;
    let (text, top) = (read_text(list), list.path.strip_suffix(".gitmodules")?);
    let mut paths = pattern!(r"(?m)^\s*path *= *(.*\S)")
        .captures_iter(&text)
        .map(|found| found.extract::<1>().1[0]);
    let path = paths
        .find(|path| !files.iter().any(|file| file.path.starts_with(&format!("{top}{path}/"))))?;
    Some(format!(
        "its submodule {path} is empty; run `git submodule update --init` in the student's clone"
    ))
}

/// Says so if `stderr` shows that the problem's `__main__.py` has looked for a lone program under another name.
pub(super) fn under_other_name(stderr: &str, files: &[File]) -> Option<String> {
    stderr.contains("ModuleNotFoundError").then_some(())?;
    let lack = pattern!(
        r#"__main__\.py", line [0-9]+, in <module>\n.*\n(?: +\^+\n)?ModuleNotFoundError: No module named '([0-9A-Za-z_]+)'"#
    );
    let found = lack.captures(stderr)?;
    let mut own =
        files.iter().filter(|file| file.extension() == "py" && file.name() != "__main__.py");
    let path = &own.next().filter(|_| own.next().is_none())?.path;
    Some(format!(
        "its {path} may be the {}.py that __main__.py imports; rename it, {REMEDY}",
        &found[1]
    ))
}

/// Says so if the descriptor of a Java module, which is left out, names a service.
pub fn service_of_module(files: &[File]) -> Option<String> {
    let provides =
        |file: &&File| java::is_module_descriptor(file) && read_text(file).contains("provides ");
    let path = &files.iter().find(provides)?.path;
    Some(format!(
        "its {path} provides a service, and it was not run as a module; try it by hand, {REMEDY}"
    ))
}

/// Says so if `stderr` misses a module of Perl's that is none of the `files`, and whose name has a namespace or is well known.
pub(super) fn perl_module(stderr: &str, files: &[File]) -> Option<String> {
    let lack = || {
        pattern!(
            r"(?-u)Can't locate ((?:\w+/)+\w+|DateTime|JSON|Moose?|Moo|Readonly|YAML)\.pm in @INC"
        )
    };
    let path = stderr.contains("@INC").then(|| lack().captures(stderr))??.extract::<1>().1[0];
    let top = path.split('/').next()?;
    files.iter().all(|file| !file.path.split(['/', '.']).any(|part| part == top)).then(|| {
        format!("it uses {}, which is not installed; install it, {REMEDY}", path.replace('/', "::"))
    })
}
