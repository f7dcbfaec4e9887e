//! Trying the problem's driver after the lines with which a student's own main file starts.

use super::dependencies::read_text;
use super::pattern::pattern;
use super::{Plan, c};
use crate::model::{Data, File, file_name};

/// Puts those lines before the driver. The student's other files may count on them.
pub fn add_own_preamble(plan: &mut Plan) {
    let drivers = plan
        .files
        .iter()
        .enumerate()
        .filter(|(_, file)| !plan.as_written.has(&file.path) && is_main(file));
    let found = drivers.filter_map(|(index, driver)| {
        let own = || {
            plan.handed_in
                .iter()
                .filter(|own| is_main(own) && own.extension() == driver.extension())
        };
        Some((
            index,
            own().find(|own| own.name() == driver.name()).or_else(|| own().next())?.clone(),
        ))
    });
    for (index, own) in Vec::from_iter(found) {
        let (ours, theirs) = (read_text(&own), read_text(&plan.files[index]));
        let text = match own.extension() {
            "py" => with_search_path(&ours, &theirs),
            "rs" => with_macros(&ours, &theirs),
            _ => with_declarations(&ours, &theirs, &mut plan.build),
        };
        if let Some(text) = text {
            plan.files[index].data = Data::new(text);
        }
    }
}

fn is_main(file: &File) -> bool {
    ["main.py", "main.rs"].contains(&file.name())
        || c::is_source(file) && c::find_main(&read_text(file)).is_some()
}

fn with_search_path(own: &str, driver: &str) -> Option<String> {
    let added = pattern!(r#"sys\.path\.(?:append|insert)\((?:[0-9], *)?(["'][^"'\n]*["'])\)"#)
        .captures_iter(own);
    let line = |found: regex::Captures| {
        format!(
            "import os, sys; sys.path.append(os.path.join(os.path.dirname(__file__), {}))\n",
            &found[1]
        )
    };
    let lines = String::from_iter(added.map(line));
    (!lines.is_empty()).then(|| lines + driver)
}

fn with_macros(own: &str, driver: &str) -> Option<String> {
    let start = own.find("macro_rules!")?;
    let end = start + pattern!(r"(?m)^(?:pub )?mod ").find(&own[start..])?.start();
    Some([&own[start..end], driver].concat())
}

/// Takes the includes, the macros, the `using` lines and the static members. A source that is included leaves the `build`.
fn with_declarations(own: &str, driver: &str, build: &mut Vec<String>) -> Option<String> {
    let declaration = pattern!(
        r#"(?mx) ^[\ \t]*\#[\ \t]*(?:include|define).* | ^using\ [\ 0-9A-Za-z_:]+; | ^[A-Za-z][\ 0-9A-Za-z_:<>,*]*[0-9A-Za-z_>]::[0-9A-Za-z_]+\ *(?:=[^;\n]*)?;"#
    );
    let before_main = &own[..c::find_main(own)?.start];
    let lines =
        Vec::from_iter(declaration.find_iter(before_main).map(|found| found.as_str().trim()));
    let places = Vec::from_iter(lines.iter().map(|line| driver.find(line)));
    if places.iter().all(Option::is_some)
        && places.is_sorted()
        && !lines.iter().any(|line| line.starts_with("using"))
    {
        return None;
    }
    let included =
        Vec::from_iter(lines.iter().filter_map(|line| c::quoted_include(line)).map(file_name));
    build.retain(|word| !included.contains(&file_name(word)));
    let stem = |name: &str| name.split('.').next().map(str::to_owned);
    // A header may have no guard against being included twice.
    let is_repeated = |line: &&str| {
        c::quoted_include(line)
            .is_some_and(|name| included.iter().any(|own| stem(own) == stem(file_name(name))))
    };
    let rest = driver.lines().filter(|line| !is_repeated(line) && !lines.contains(&line.trim()));
    Some(lines.iter().copied().chain(rest).flat_map(|line| [line, "\n"]).collect())
}

/// Gives the problem's Python back the names from its own modules that an `import *` has replaced.
pub fn keep_names_of_driver(plan: &mut Plan) {
    let is_given = |file: &File| file.extension() == "py" && !plan.as_written.has(&file.path);
    let given = Vec::from_iter(
        plan.files.iter().filter(|file| is_given(file)).map(|file| file.stem().to_owned()),
    );
    for file in plan.files.iter_mut().filter(|file| is_given(file)) {
        let (old, mut imports) = (read_text(file), String::new());
        let import = pattern!(r"(?m)^from ([0-9A-Za-z_]+) import (?:(\*)|[ 0-9A-Za-z_,]+$)");
        let text = import.replace_all(&old, |found: &regex::Captures| {
            if given.iter().any(|name| *name == found[1]) {
                imports += &format!("; {}", &found[0]);
                return found[0].to_owned();
            }
            [&found[0], if found.get(2).is_some() { &imports } else { "" }].concat()
        });
        if text != old {
            file.data = Data::new(&*text);
        }
    }
}
