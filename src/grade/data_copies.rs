//! A student's copies and samples of a file that a case gives the program.

use bstr::ByteSlice;

use crate::content::normalise;
use crate::exec::Program;
use crate::model::{Case, File};

/// The case's own version for each such copy, so that the program reads that one by whatever path.
pub fn replacements(case: &Case, program: &Program) -> Vec<File> {
    let mut replaced = Vec::new();
    for given in case.files.iter().filter(|file| !case.kind.passes_path(&file.path)) {
        let Some(usual) = program.supplied.iter().find(|own| own.path == given.path) else {
            continue;
        };
        let is_copy = |own: &&File| {
            let has_same_text = || {
                let [own, usual] = [own, usual].map(|file| file.data.bytes().ok());
                own.zip(usual).is_some_and(|(own, usual)| normalise(&own) == normalise(&usual))
            };
            own.name().starts_with(usual.stem())
                && own.data.len > 0
                && !program.supplied.iter().chain(&case.files).any(|other| other.path == own.path)
                && (own.data.digest == usual.data.digest || has_same_text())
        };
        let copies = program.data().iter().filter(is_copy);
        replaced.extend(copies.map(|copy| File { path: copy.path.clone(), ..given.clone() }));
    }
    replaced.extend(case.files.iter().filter_map(|given| over_tested_copy(given, program)));
    replaced
}

/// The case's module in place of the copy that the student's own tests import from `src/`.
fn over_tested_copy(given: &File, program: &Program) -> Option<File> {
    let path = (given.extension() == "py").then(|| format!("src/{}", given.path))?;
    let imports_it = |file: &&File| {
        let imports =
            [format!("src.{} ", given.stem()), format!("from src import {}", given.stem())];
        file.name().contains("test")
            && file
                .data
                .head(1 << 16)
                .is_ok_and(|text| imports.iter().any(|own| text.contains_str(own)))
    };
    program.own_files().iter().any(imports_it).then(|| File { path, ..given.clone() })
}

/// The case's files in place of the student's samples of the same names in other folders. A program
/// that is told a file's path has to use that.
pub fn over_samples(case: &Case, program: &Program) -> Vec<File> {
    let is_given =
        |path: &str| program.supplied.iter().chain(&case.files).any(|own| own.path == path);
    let over = |sample: &File| {
        let mut namesakes = case.files.iter().filter(|given| given.name() == sample.name());
        let given =
            namesakes.next().filter(|_| namesakes.next().is_none() && !is_given(&sample.path))?;
        (!case.kind.passes_path(&given.path) && given.data.digest != sample.data.digest)
            .then(|| File { path: sample.path.clone(), ..given.clone() })
    };
    program.data().iter().filter_map(over).collect()
}
