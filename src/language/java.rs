//! Java: its rules on names, which students' files and LMS downloads seldom keep, its class path,
//! and its stack traces.

use std::collections::{BTreeMap, BTreeSet};

use super::c::{blanked, without_comments_and_strings};
use super::crash::{Crash, place};
use super::pattern::pattern;
use crate::model::File;

pub fn is_source(file: &File) -> bool {
    file.extension() == "java"
}

/// Whether it declares a module. An IDE writes such a file, and may ask for a test framework in it.
pub fn is_module_descriptor(file: &File) -> bool {
    file.name() == "module-info.java"
}

/// The path that the compiler requires of `file`, if it is Java and may not have just any name.
pub fn proper_path(file: &File, text: &str) -> Option<String> {
    if !is_source(file) {
        return None;
    }
    let outline = outline(&without_comments_and_strings(text));
    let folder = file.path.strip_suffix(file.name()).unwrap_or_default();
    if !outline.is_compact {
        return Some(format!("{folder}{}.java", outline.public?));
    }
    // The class of a compact source file takes the file's name, which must then be a valid one.
    let name = file.stem().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    let is_valid = name == file.stem() && !name.starts_with(|c: char| c.is_ascii_digit());
    (!is_valid).then(|| format!("{folder}Main_{name}.java"))
}

pub fn package_of(text: &str) -> Option<String> {
    let code = without_comments_and_strings(text);
    Some(pattern!(r"^\s*package\s+([\w.]+)\s*;").captures(&code)?[1].to_owned())
}

/// Whether `text` is in `package`, or names something in it.
pub fn names_package(text: &str, package: &str) -> bool {
    let code = without_comments_and_strings(text);
    let mut names = code.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '.');
    package_of(text).is_some_and(|own| own == package)
        || names.any(|name| member_of(name, package).is_some())
}

/// What follows `package` in the qualified name of one of its types, or in an import of them all.
fn member_of<'a>(name: &'a str, package: &str) -> Option<&'a str> {
    let member = name.strip_prefix(package)?.strip_prefix('.')?;
    (!member.starts_with(char::is_lowercase)).then_some(member)
}

/// The text as it would be if the classes of `packages` were in none. Every line keeps its number.
pub fn without_packages(text: &str, packages: &BTreeSet<String>) -> String {
    let (code, mut result, mut copied) = (blanked(text), String::new(), 0);
    let mention = pattern!(r"\b(package|import)[ \t]+([\w.]+)\*?[ \t]*;|[\w.]+");
    for found in mention.captures_iter(&code) {
        let whole = found.get_match();
        let name = found.get(2).unwrap_or(whole).as_str();
        let member = packages.iter().find_map(|package| member_of(name, package));
        let replacement = match (found.get(1).map(|word| word.as_str()), member) {
            (Some("package"), _) if packages.contains(name) => "",
            (Some("import"), Some(_)) => "",
            (None, Some(member)) if !member.is_empty() => member,
            _ => continue,
        };
        result.extend([&text[copied..whole.start()], replacement]);
        copied = whole.end();
    }
    result + &text[copied..]
}

/// The text with its imports of members from `packages` spelt out at each use, since nothing can be
/// imported from a class in no package. `classes` are the texts in which their members are found.
pub fn without_static_imports(
    text: &str,
    packages: &BTreeSet<String>,
    classes: &[String],
) -> String {
    let (code, mut edits) = (blanked(text), BTreeMap::new());
    let import = pattern!(r"\bimport[ \t]+(?:static[ \t]+)?([\w.]+)\.(\w+|\*)[ \t]*;");
    let words = || pattern!(r"(\.\s*|::)?\b(\w+)").captures_iter(&code);
    let declared = pattern!(
        r"\b(?:int|long|double|float|boolean|char|void|var|class|enum|record|interface|[A-Z]\w*)[\[\]>]* +(\w+)"
    );
    let declared: BTreeSet<_> =
        declared.captures_iter(&code).map(|own| own[1].to_owned()).collect();
    let bare = pattern!(r"\bcase\s[\w\s,]+|\benum\s+\w+\s*\{[^;}]*").find_iter(&code);
    let bare = Vec::from_iter(bare.map(|found| found.range()));
    let constants: BTreeSet<_> = classes
        .iter()
        .flat_map(|text| enum_constants(&without_comments_and_strings(text)))
        .collect();
    for found in import.captures_iter(&code) {
        let class = packages.iter().find_map(|own| member_of(&found[1], own));
        let Some(class) = class.filter(|name| !name.is_empty()) else {
            continue;
        };
        let members = match &found[2] {
            "*" => static_members(class, classes),
            member => BTreeSet::from([member.to_owned()]),
        };
        edits.insert(found.get_match().start(), (found.get_match().end(), String::new()));
        for word in words() {
            let (before, Some(name)) = (word.get(1).map_or("", |own| own.as_str()), word.get(2))
            else {
                continue;
            };
            // An enum's constants are bare in its own body, and as the labels of a `switch`.
            let is_bare = bare.iter().any(|found| found.contains(&name.start()))
                && constants.contains(name.as_str());
            let is_use = !before.starts_with(['.', ':']) && !is_bare;
            if is_use && members.contains(name.as_str()) && !declared.contains(name.as_str()) {
                edits.insert(name.start(), (name.start(), format!("{class}.")));
            }
        }
    }
    let (mut result, mut copied) = (String::new(), 0);
    for (start, (end, new)) in edits {
        if start >= copied {
            result.extend([&text[copied..start], &new]);
            copied = end;
        }
    }
    result + &text[copied..]
}

/// The static members, inner types and enum constants in the one of `classes` that declares `class`.
fn static_members(class: &str, classes: &[String]) -> BTreeSet<String> {
    let member =
        pattern!(r"\b(?:class|enum|record|interface)\s+(\w+)|\bstatic\s[^=;(){}]*?(\w+)\s*[(=;]");
    let mut codes = classes.iter().map(|text| without_comments_and_strings(text));
    let code =
        codes.find(|code| type_names(code).any(|name| class.split('.').next() == Some(name)));
    let code = code.unwrap_or_default();
    let names = member.captures_iter(&code).map(|found| found.extract::<1>().1[0]);
    let names = names.filter(|name| class.split('.').all(|outer| outer != *name));
    names.map(str::to_owned).chain(enum_constants(&code)).collect()
}

fn enum_constants(code: &str) -> Vec<String> {
    let lists = pattern!(r"\benum\s+\w+\s*\{([^;}]*)").captures_iter(code);
    let items = lists.flat_map(|found| found.extract::<1>().1[0].split(','));
    items.filter_map(|item| Some(item.split('(').next()?.trim().to_owned())).collect()
}

/// The types that `code` declares at its top level. The code need not be valid.
pub fn type_names(code: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0usize;
    let token = pattern!(r"\b(?:class|interface|enum|record)\s+(\w+)|[{}]");
    token.captures_iter(code).filter_map(move |found| {
        depth = (depth + usize::from(&found[0] == "{")).saturating_sub((&found[0] == "}").into());
        Some(found.get(1).filter(|_| depth == 0)?.as_str())
    })
}

/// Whether each `main` in `code` has parameters with which no program starts, as `main(int n)` has.
pub fn only_overloads_main(code: &str) -> bool {
    let mains = pattern!(r"\bvoid\s+main\s*\(([^)]*)").captures_iter(code);
    let can_start = |own: &str| {
        own.trim().is_empty()
            || own.contains("String") && own.contains(['[', '.']) && !own.contains(',')
    };
    let parameters: Vec<_> = mains.map(|found| found.extract::<1>().1[0]).collect();
    !parameters.is_empty() && !parameters.into_iter().any(can_start)
}

/// The binary name of the class in `text` at which the program starts.
pub fn main_class(text: &str) -> Option<String> {
    main_classes(text).into_iter().next()
}

/// The binary names of all classes in `text` at which it could start, the likeliest first.
pub fn main_classes(text: &str) -> Vec<String> {
    outline(&without_comments_and_strings(text)).mains
}

/// The class path: `dir`, each jar among `files`, and the folders in which IDEs and build tools look
/// for resources, which `path` spells. Any class path among `flags` comes last.
pub fn class_path(
    dir: &str,
    files: &[File],
    flags: &[String],
    path: impl Fn(&str) -> String,
) -> String {
    let jars = files.iter().filter(|file| file.extension() == "jar").map(|jar| path(&jar.path));
    let resources = files.iter().filter(|file| !is_source(file) && !file.path.contains(':'));
    let roots: BTreeSet<_> = resources.filter_map(|file| resource_root(&file.path)).collect();
    let roots = roots.into_iter().map(&path);
    let is_option = |flag: &str| ["-cp", "-classpath", "--class-path"].contains(&flag);
    let given = flags.windows(2).filter(|pair| is_option(&pair[0])).map(|pair| pair[1].as_str());
    let given = given.chain(flags.iter().filter_map(|flag| flag.strip_prefix("--class-path=")));
    let own = std::iter::once(dir.to_owned()).chain(jars).chain(roots);
    own.chain(given.map(str::to_owned)).collect::<Vec<_>>().join(":")
}

fn resource_root(path: &str) -> Option<&str> {
    let slashed = format!("/{path}");
    let root = |name: &str| slashed.find(name).map(|start| &path[..start + name.len() - 2]);
    ["/resources/", "/src/", "/res/"]
        .into_iter()
        .find_map(root)
        .filter(|_| !slashed.contains("/src/test/"))
}

pub fn read_crash(stderr: &str) -> Option<Crash> {
    let trace = &stderr[stderr.find("Exception in thread \"")?..];
    let exception =
        pattern!(r#"(?m)^Exception in thread "[^"]*" (?:[\w$]+\.)*([\w$]+)(?::(.*))?$"#);
    let exception = exception.captures(trace)?;
    // The library's frames start with their module and a slash.
    let own_frame = pattern!(r"(?m)^\tat [\w$.<>]+\(([\w$]+\.java):(\d+)\)");
    let own_place = own_frame.captures(trace).and_then(|frame| place(&frame));
    Some(Crash::from_captures(&exception, own_place))
}

/// The names in one source file.
#[derive(Debug, Default, PartialEq)]
struct Outline {
    /// The top-level public type, after which the file must be named.
    public: Option<String>,
    /// The binary names of the classes that have `main`. All but the first may have it for their tests.
    mains: Vec<String>,
    /// Whether `main` is outside every class, as Java 25 allows.
    is_compact: bool,
}

/// `code` has had its comments and strings blanked.
fn outline(code: &str) -> Outline {
    let tokens = pattern!(r"[\w$.]+|[{};(]").find_iter(code);
    let tokens: Vec<_> = tokens.map(|token| token.as_str()).collect();
    let (mut outline, mut package) = (Outline::default(), String::new());
    let mut mains = Vec::new();
    // `open` has an item for each open brace: the type that the brace opens, if it opens one.
    let (mut open, mut declared, mut public) = (Vec::new(), None, false);
    for (index, &token) in tokens.iter().enumerate() {
        let next = |ahead: usize| tokens.get(index + ahead).copied().unwrap_or("");
        match token {
            "package" if open.is_empty() => package = format!("{}.", next(1)),
            "public" => public = open.is_empty(),
            "class" | "interface" | "enum" | "record"
                if next(1).starts_with(|c: char| c.is_alphabetic() || c == '_') =>
            {
                declared = Some(next(1));
                if public && outline.public.is_none() {
                    outline.public = Some(next(1).to_owned());
                }
            }
            "void" if (next(1), next(2)) == ("main", "(") => {
                let before = tokens[..index].iter().rev().take(4);
                let is_static =
                    before.take_while(|word| !"{};".contains(**word)).any(|word| *word == "static");
                let can_start =
                    ["{", "throws", "final"].contains(&next(3)) || next(3).contains("String");
                let names: Vec<&str> = open.iter().flatten().copied().collect();
                outline.is_compact |= open.is_empty() && can_start;
                if (is_static || can_start) && !names.is_empty() {
                    mains.push((!is_static, names.join("$")));
                }
            }
            "{" => {
                open.push(declared.take());
                public = false;
            }
            "}" => drop(open.pop()),
            ";" => declared = None,
            _ => {}
        }
    }
    let rank = |(is_instance, name): &(bool, String)| {
        (*is_instance, Some(name) != outline.public.as_ref(), name != "Main", name.contains('$'))
    };
    mains.sort_by_key(rank);
    mains.retain(|_| !outline.is_compact);
    outline.mains = mains.into_iter().map(|(_, name)| format!("{package}{name}")).collect();
    outline
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_compact_source_file_gets_a_name_that_a_class_can_have() {
        let path = |name| proper_path(&File::new(name, Default::default()), "void main() {}");
        assert_eq!(path("a/s-3.java").unwrap(), "a/Main_s_3.java");
        assert_eq!(path("1004.java").unwrap(), "Main_1004.java");
        assert_eq!(path("Sum.java"), None);
    }

    #[test]
    fn packages_are_removed_from_code_and_not_from_strings() {
        let text =
            "package lab;\nimport lab.util.*;\nimport java.util.List;\nlab.A a = lab.b(\"lab.A\");";
        let packages = ["lab".into(), "lab.util".into()].into();
        assert_eq!(
            without_packages(text, &packages),
            "\n\nimport java.util.List;\nA a = lab.b(\"lab.A\");"
        );
    }

    #[test]
    fn finds_the_class_that_has_main() {
        let code = "package a.b; class Helper { int record; void main(int x) {} }
            public final class Outer<T> { Object k = Outer.class;
                static class In { public static void main(String[] a) {} } }";
        assert_eq!(
            outline(code),
            Outline {
                public: Some("Outer".into()),
                mains: vec!["a.b.Outer$In".into()],
                is_compact: false
            }
        );
        for (code, main) in [
            ("class Stack { M } public class Sum { M }", "Sum"),
            ("class Sum { static class Node { M } M }", "Sum"),
            ("class Stack { M } class Main { M }", "Main"),
            ("package lab; class Sum { static int n; void main() {} }", "lab.Sum"),
            ("public class Sum { void main() {} } class Start { M }", "Start"),
        ] {
            let code = code.replace(" M ", " public static void main(String[] a) {} ");
            assert_eq!(outline(&code).mains[0], main, "{code}");
        }
    }
}
