//! Exercises in which students write a class or a function that the standard library has too, such
//! as Java's `Stack`, C++'s `swap` or Python's `sum`. Where the student's is missing, the problem's
//! driver or tests would find the library's. `library_functions.rs` does the same for C.

use std::collections::BTreeSet;

use super::dependencies::read_text;
use super::pattern::pattern;
use super::source::identifiers;
use super::{Plan, c, java, python};
use crate::model::{Data, File, RunSpec};

const JAVA_TYPES: &str = "ArrayDeque ArrayList Arrays BigDecimal BigInteger BitSet Calendar \
    Character Collection Collections Color Currency Date Deque Dictionary Dimension Duration File \
    HashMap HashSet Hashtable Iterator LinkedHashMap LinkedList List Map Math Optional Path Period \
    Point Polygon PriorityQueue Queue Random Rectangle Scanner Set Shape SortedMap SortedSet Stack \
    StringBuffer StringBuilder StringTokenizer Time Timer TreeMap TreeSet Vector Year";

const CPP_FUNCTIONS: &str = "abs accumulate binary_search clamp copy count equal fill find gcd \
    isalpha isdigit lcm max max_element merge min min_element partition pow remove replace reverse \
    rotate round search sort sqrt stoi strcat strcmp strcpy strlen swap to_string tolower toupper \
    unique";

/// The names that the reference defines, that the problem's own source uses, and that a library has.
#[derive(Default)]
pub struct LibraryNames {
    /// Each is a package, if there is one, and the name of a type.
    java: BTreeSet<(Option<String>, String)>,
    cpp: BTreeSet<String>,
    python: BTreeSet<String>,
}

/// What a submission lacks.
pub enum Lack<'a> {
    /// A function that the C library has too.
    Function(&'a str),
    /// The same, where the reference may only have written it for its own use.
    PerhapsHelper(&'a str),
    /// The same, where the driver declares it and there is no reference.
    PerhapsAskedFor(&'a str),
    Class(&'a str),
    /// C++ overloads names, so the reference's function may be only a helper of its own.
    PerhapsFunction(&'a str),
}

fn texts_of<'a>(files: &'a [File], endings: &'a [&str]) -> impl Iterator<Item = String> {
    files.iter().filter(|file| endings.contains(&file.extension())).map(read_text)
}

const CPP_ENDINGS: &[&str] = &["cpp", "cc", "cxx", "h", "hpp", "hh", "tpp"];

fn cpp_code(files: &[File]) -> String {
    texts_of(files, CPP_ENDINGS).map(|text| c::blanked(&text) + "\n").collect()
}

fn java_types(files: &[File]) -> BTreeSet<(Option<String>, String)> {
    let mut types = BTreeSet::new();
    for text in texts_of(files, &["java"]) {
        let package = java::package_of(&text);
        let code = c::blanked(&text);
        types.extend(java::type_names(&code).map(|name| (package.clone(), name.to_owned())));
    }
    types
}

fn is_among(name: &str, list: &str) -> bool {
    list.split(' ').any(|known| known == name)
}

impl LibraryNames {
    pub fn of(supplied: &[File], reference: &[File]) -> Self {
        if reference.is_empty() {
            return Self::default();
        }
        // Tests that import a function from the library do not ask the student for it.
        let mut python = python::redefined_builtins(reference);
        for text in texts_of(supplied, &["py"]) {
            let imports = library_import().captures_iter(&text);
            imports.for_each(|found| {
                python.retain(|name| !identifiers(&found[1]).any(|word| word == name))
            });
        }
        Self {
            java: required_types(supplied, reference),
            cpp: required_functions(supplied, reference),
            python,
        }
    }

    /// Keeps the library from answering for the submission that `plan` builds.
    pub fn apply(&self, plan: &mut Plan, supplied: &[File]) -> Result<(), Lack<'_>> {
        if supplied.is_empty() {
            return Ok(());
        }
        self.lack_in(&plan.files, supplied)?;
        self.hide_from_python(plan, supplied);
        Ok(())
    }

    /// Does the same in the run of a case, for the tests that it has been `given`.
    pub fn apply_to_run(
        &self,
        spec: &mut RunSpec,
        files: &[File],
        given: &[File],
    ) -> Result<(), Lack<'_>> {
        if !self.python.is_empty() {
            let bound = &python::bound_names(files) | &python::imported_names(files);
            let mut lacking = &self.python - &bound;
            lacking.retain(|name| python::is_builtin(name));
            let scripts =
                spec.files.iter_mut().filter(|own| given.iter().any(|file| file.path == own.path));
            scripts.for_each(|script| hide_builtins(script, &lacking, files));
            let mut unwritten = &self.python - &python::bound_names(files);
            unwritten.retain(|name| python::is_library_function(name));
            for file in files.iter().filter(|own| {
                given.iter().all(|file| file.path != own.path)
                    && given.iter().any(|file| file.extension() == "py")
            }) {
                let mut module = file.clone();
                hide_imports(&mut module, &unwritten);
                spec.place((module.data.digest != file.data.digest).then_some(module));
            }
            if let Some(line) = &spec.case_command {
                let tested = line.split("==").next().unwrap_or_default();
                let names = lacking.iter().filter(|name| is_given_literal(name, tested));
                let stand_ins = String::from_iter(names.map(|name| format!("{name} = None; ")));
                let import = pattern!(r#"(?-u)(-c ["'])(from \w+ import \*)"#);
                spec.replace_command(
                    import.replace_all(line, format!("${{1}}{stand_ins}$2")).into_owned(),
                );
            }
        }
        self.lack_in(&[files, given].concat(), given)
    }

    fn lack_in(&self, files: &[File], supplied: &[File]) -> Result<(), Lack<'_>> {
        if !self.java.is_empty() && files.iter().any(java::is_source) {
            let declared = java_types(files);
            if let Some((_, name)) = self.java.iter().find(|wanted| !declared.contains(wanted)) {
                return Err(Lack::Class(name));
            }
        }
        let is_own = |file: &&File| supplied.iter().all(|other| other.path != file.path);
        if !self.cpp.is_empty()
            && files
                .iter()
                .any(|file| file.extension() != "h" && CPP_ENDINGS.contains(&file.extension()))
        {
            let code = cpp_code(&Vec::from_iter(files.iter().filter(is_own).cloned()));
            let defined = c::defined_names(&code);
            let is_defined = |name: &&String| {
                defined.contains(*name)
                    || ["define", "auto"]
                        .iter()
                        .any(|word| code.contains(&format!("{word} {name}")))
            };
            if let Some(name) = self.cpp.iter().find(|name| !is_defined(name)) {
                return Err(Lack::PerhapsFunction(name));
            }
        }
        Ok(())
    }

    fn hide_from_python(&self, plan: &mut Plan, supplied: &[File]) {
        let is_own = |file: &&File| supplied.iter().all(|other| other.path != file.path);
        if !self.python.is_empty() {
            let own = Vec::from_iter(plan.files.iter().filter(is_own).cloned());
            let bound = &python::bound_names(&own) | &python::imported_names(&own);
            let (mut lacking, mut unwritten) =
                (&self.python - &bound, &self.python - &python::bound_names(&own));
            lacking.retain(|name| python::is_builtin(name));
            unwritten.retain(|name| python::is_library_function(name));
            plan.files
                .iter_mut()
                .chain(&mut plan.data)
                .filter(|file| is_own(&&**file))
                .for_each(|file| hide_imports(file, &unwritten));
            for file in plan.files.iter_mut().chain(&mut plan.data).filter(|file| !is_own(&&**file))
            {
                hide_builtins(file, &lacking, &own);
            }
        }
    }
}

fn required_types(supplied: &[File], reference: &[File]) -> BTreeSet<(Option<String>, String)> {
    let is_used = |(package, name): &(Option<String>, String)| {
        texts_of(supplied, &["java"]).any(|text| {
            let code = c::blanked(&text);
            // An import of the very name, or a type of the driver's own, comes before the package's.
            let others = [".", "class ", "interface ", "record ", "enum "];
            java::package_of(&text) == *package
                && identifiers(&code).any(|word| word == name)
                && !others.iter().any(|before| code.contains(&format!("{before}{name}")))
        })
    };
    let types = java_types(reference).into_iter();
    types.filter(|own| is_among(&own.1, JAVA_TYPES) && is_used(own)).collect()
}

fn required_functions(supplied: &[File], reference: &[File]) -> BTreeSet<String> {
    let driver = cpp_code(supplied);
    let is_included = |file: &&File| {
        let include = format!("{}\"", file.name());
        texts_of(supplied, CPP_ENDINGS).any(|text| text.contains(&include))
    };
    let included = cpp_code(&Vec::from_iter(reference.iter().filter(is_included).cloned()));
    let (global, of_driver) = (c::defined_names(&included), c::names_with_bodies(&driver));
    let calls = pattern!(r"[^\w.:>](\w+)\s*\(").captures_iter(&driver);
    let is_function_at_top = |name: &str| {
        let mut places = pattern!(r"[^\w:](\w+)\s*\(").captures_iter(&included);
        places.any(|found| {
            let before = || &included[..found.get_match().end()];
            found[1] == *name && before().matches('{').count() == before().matches('}').count()
        })
    };
    let names: BTreeSet<_> = calls.map(|found| found[1].to_owned()).collect();
    let names = names.into_iter().filter(|name| is_among(name, CPP_FUNCTIONS));
    names
        .filter(|name| global.contains(name) && !of_driver.contains(name))
        .filter(|name| is_function_at_top(name))
        .collect()
}

/// Makes the `lacking` functions fail in a script that imports every name of one of the `own` files.
fn hide_builtins(script: &mut File, lacking: &BTreeSet<String>, own: &[File]) {
    if !["py", "txt", "rst", "doctest"].contains(&script.extension()) || lacking.is_empty() {
        return;
    }
    let text = read_text(script);
    let star = pattern!(r"(?m)^(?: *>>> )?from +(?:\w*\.)*(\w+) +import +\*");
    let is_of_submission =
        |found: &regex::Captures| own.iter().any(|file| *file.stem() == found[1]);
    let Some(import) = star.captures_iter(&text).find(is_of_submission) else { return };
    let (before, after) =
        text.split_at(import.get_match().start() + import[0].find("from").unwrap_or(0));
    // This stays on the line of the import, so that every line keeps its number.
    let tests_others =
        python::bound_names(own).iter().any(|name| text.contains(&format!("{name}(")));
    let stand_in = |name: &String| {
        let doubt = if tests_others
            && !is_given_literal(name, &text)
            && !text.contains(&format!("test_{name}"))
        {
            PERHAPS_HELPER
        } else {
            ""
        };
        let message = format!("{name} is not defined, and the built-in does not count{doubt}");
        format!(
            "{name} = lambda *_, **__: __import__('builtins').exec('raise NameError({message:?})'); "
        )
    };
    // A test may also use the built-in to work out its answer.
    let tested = text.lines().filter_map(|line| line.split("==").next()).flat_map(identifiers);
    let tested: BTreeSet<_> = tested.map(str::to_owned).collect();
    let stand_ins = String::from_iter(lacking.intersection(&tested).map(stand_in));
    script.data = Data::new(format!("{before}{stand_ins}{after}"));
}

/// This ends the error about a function that the tests may only use for their own ends.
pub(super) const PERHAPS_HELPER: &str = ", though the reference may have it only as a helper";

/// Whether `code` calls the function `name` on a literal, as a test of that very function does.
fn is_given_literal(name: &str, code: &str) -> bool {
    let mut calls = pattern!(r#"([0-9A-Za-z_]+)\(-?[0-9\[("'{][^()]*\)"#).captures_iter(code);
    calls.any(|found| found[1] == *name)
}

fn library_import() -> &'static regex::Regex {
    pattern!(
        r"(?m)^from +(?:c?math|functools|heapq|itertools|operator|random|statistics) +import (.*)"
    )
}

/// Keeps a module from passing on a library's function for an `unwritten` one. The module's own code
/// still finds what it has imported.
fn hide_imports(module: &mut File, unwritten: &BTreeSet<String>) {
    if module.extension() != "py" || unwritten.is_empty() {
        return;
    }
    let text = read_text(module);
    let import = library_import();
    let is_imported = |name: &&String| {
        let mut lists = import.captures_iter(&text);
        lists
            .any(|found| found[1].contains('*') || identifiers(&found[1]).any(|word| word == *name))
    };
    let hide = |name| {
        let message = format!("{name} is not defined, and the one of the library does not count");
        format!(
            "{name:?}: property(lambda _: lambda *_, **__: exec('raise NameError({message:?})')), "
        )
    };
    let hidden = String::from_iter(unwritten.iter().filter(is_imported).map(hide));
    if !hidden.is_empty() {
        let kind = "__import__('types').ModuleType";
        let own = "__import__('sys').modules[__name__]";
        module.data = Data::new(format!(
            "{text}\nif __name__ in __import__('sys').modules: {own}.__class__ = {kind}.__class__('module', ({kind},), {{{hidden}}})\n"
        ));
    }
}
