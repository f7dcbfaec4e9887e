//! Programs that are right on their authors' machines, and too new for the toolchain here.

use super::dependencies::read_text;
use super::pattern::pattern;
use super::{Plan, c, java, newer_library};

const REMEDY: &str = "install a newer one, or give the score in the adjustments file";

/// The first release of Java in which `main` needs no class, no modifier and no parameter.
const SIMPLE_MAIN: u32 = 25;

/// Says what the program needs, if the toolchain is older. `versions` name the toolchain, and
/// `errors` are those of a failed build.
pub fn newer_toolchain_needed(
    plan: &Plan,
    versions: &[String],
    errors: Option<&str>,
) -> Option<String> {
    let need = newer_jdk(plan, versions, errors)
        .or_else(|| newer_cpp_library(errors?))
        .or_else(|| newer_rust(errors?))
        .or_else(|| newer_python(versions, errors?))?;
    Some(format!("{need}; {REMEDY}"))
}

/// The same for the `errors` of a C, C++ or Rust compiler that a case's command started.
pub fn newer_compiler_needed(errors: &str) -> Option<String> {
    Some(format!("{}; {REMEDY}", newer_cpp_library(errors).or_else(|| newer_rust(errors))?))
}

fn newer_cpp_library(errors: &str) -> Option<String> {
    let header = pattern!(
        r"fatal error: '?(format|print|generator|mdspan|flat_map|flat_set)(?:: No such|' file not)"
    );
    let function = pattern!(
        r"\A(?:.(\w+[fl]). is not a member of .std.|.*basic_string.* has no member named .(contains).)"
    );
    let first = errors.split(": error: ").nth(1).unwrap_or_default();
    let is_newer = |name: &&str| {
        [
            "sqrt", "pow", "fabs", "floor", "ceil", "sin", "cos", "tan", "exp", "log", "fmod",
            "contain",
        ]
        .contains(&&name[..name.len() - 1])
    };
    let function = function.captures(first).map(|found| found.extract::<1>().1[0]).filter(is_newer);
    let function = function.or_else(|| newer_library::c_name_in(first));
    let function = function.or(errors.contains("| import std;").then_some("import std"));
    let is_module = || {
        pattern!(r"\| *(?:export +)?(?:import +[<A-Za-z][0-9A-Za-z_.>]*;|module[ ;])")
            .is_match(first)
            && errors.contains("-fmodules")
    };
    let function = function.or_else(|| is_module().then_some("import"));
    let header = header.captures(errors).map(|found| format!("includes <{}>", &found[1]));
    let need = header.or_else(|| Some(format!("uses `{}`", function?)))?;
    Some(format!("it {need}, which this machine's compiler is too old for"))
}

fn newer_rust(errors: &str) -> Option<String> {
    let signs = [
        "requires rustc ",
        "this version of Cargo is older",
        "lock file version",
        "let chains are only allowed",
    ];
    let is_newer = signs.iter().any(|sign| errors.contains(sign));
    is_newer.then(|| "its project asks for a newer Rust than this machine has".into())
}

/// Python 3.12 has `type` statements, type parameters, and f-strings with any string inside them.
/// Python 3.14 takes several exceptions without brackets.
fn newer_python(versions: &[String], errors: &str) -> Option<String> {
    let version = versions.iter().find_map(|own| own.strip_prefix("Python 3."))?;
    let present: u32 = version.split('.').next()?.parse().ok()?;
    let line = errors.lines().skip_while(|line| !line.trim_start().starts_with("File ")).nth(1)?;
    let is_newer = pattern!(
        r#"(?x-u) ^\s*(?:type\ \w+(?:\[\w+\])?\ *= | (?:def|class)\ \w+\[[A-Z]\w*[\],:])
        | \bf"(?u:[^"]*)\{[\w\ .,()\[\]+*-]*"(?u:[^"]*)"(?u:[^{}]*)\}(?u:.*)"
        | \bf'(?u:[^']*)\{[\w\ .,()\[\]+*-]*'(?u:[^']*)'(?u:[^{}]*)\}(?u:.*)'"#
    )
    .is_match(line)
        || errors.contains("unterminated string")
            && pattern!(r#"(?-u)\bf["'](?u:[^"']*)\{(?:[\w .,()\[\]+*/%<>=!-]*[\w,(\[+*/%-])? *$"#)
                .is_match(line)
        || errors.contains("f-string expression part cannot include a backslash");
    let is_newest =
        pattern!(r"^ *except +[A-Z][0-9A-Za-z_.]*(?:, *[a-z_.]*[A-Z][0-9A-Za-z_]+)+ *:")
            .is_match(line);
    let needed = if is_newest { 14 } else { is_newer.then_some(12)? };
    (present < needed)
        .then(|| format!("it is written for Python 3.{needed}, and this machine has 3.{present}"))
}

fn newer_jdk(plan: &Plan, versions: &[String], errors: Option<&str>) -> Option<String> {
    let version = versions.iter().find_map(|own| own.strip_prefix("javac "))?;
    let present: u32 = version.split('.').next()?.trim().parse().ok()?;
    let first_error = errors.and_then(|log| log.split(": error: ").nth(1)).unwrap_or_default();
    let may_start = errors.is_none() || first_error.starts_with("class, interface");
    let is_simple = may_start && has_simple_main(plan)
        || first_error.contains("symbol:   variable IO\n")
        || first_error.contains("'_' is a keyword")
        || first_error.starts_with("call to super must be first");
    let needed = match is_simple {
        true => format!("Java {SIMPLE_MAIN}"),
        false => lacks_feature(plan, first_error).then(|| "a later Java".to_owned())?,
    };
    (present < SIMPLE_MAIN)
        .then(|| format!("it is written for {needed}, and this machine's JDK is {present}"))
}

/// Whether the program starts at a `main` that is not `public static`, or has no parameter.
fn has_simple_main(plan: &Plan) -> bool {
    let entry = plan.files.iter().find(|file| Some(&file.path) == plan.entry.as_ref());
    let text = entry.filter(|file| java::is_source(file)).map(read_text).unwrap_or_default();
    let code = c::without_comments_and_strings(&text);
    let main =
        pattern!(r"([\w\s]*)\bvoid\s+main\s*\(\s*(?:\)|(?:final\s+)?(String\s*\w*\s*[\[.]))");
    let mains: Vec<_> =
        main.captures_iter(&code).filter(|own| !own[1].contains("private")).collect();
    let is_usual = |own: &regex::Captures| {
        let is_public = own[1].contains("public") || code.contains("interface ");
        own.get(2).is_some() && is_public && own[1].contains("static")
    };
    !mains.is_empty() && !mains.iter().any(is_usual)
}

fn lacks_feature(plan: &Plan, error: &str) -> bool {
    // A student's own class of such a name simply lacks the method.
    let is_own = |class: &str| {
        let mut sources = plan.files.iter().filter(|file| java::is_source(file)).map(read_text);
        sources.any(|text| {
            ["class", "interface"].iter().any(|kind| text.contains(&format!("{kind} {class}<")))
        }) || plan.files.iter().any(|file| file.stem() == class)
    };
    error.contains(" a preview feature")
        || error.starts_with("an enum switch case label must be the unqualified name")
            && pattern!(r"case +[A-Z][0-9A-Za-z_]*\.").is_match(error)
        || pattern!(r"\Ano suitable method found for indexOf\((?:String|char|int),int,int\)")
            .is_match(error)
        || error.contains("is a subtype of pattern type")
        || error.contains("\nimport module ")
        || pattern!(r"(?m)^.*(?:instanceof|case) +[A-Z]\w*\( *[a-zA-Z][\w<>]* \w+").is_match(error)
        || newer_library::java_class_in(error).is_some_and(|class| !is_own(class))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn newer_python_is_told_from_a_mistake() {
        let is_newer = |line: &str, version: &str| {
            let errors =
                format!("  File \"a.py\", line 1\n    {line}\n    ^\nSyntaxError: invalid");
            newer_python(&[format!("Python {version}")], &errors).is_some()
        };
        for line in [r#"print(f"é {d["s"]}")"#, "f'{' '.join(a)}'", "type N = int", "def f[T](a):"]
        {
            assert!(is_newer(line, "3.11.2") && !is_newer(line, "3.12.0"), "{line}");
        }
        for line in [r#"print(f"{a")"#, r#"print(f"{a} {b}", "c""#, "def f[a]:"] {
            assert!(!is_newer(line, "3.11.2"), "{line}");
        }
    }
}
