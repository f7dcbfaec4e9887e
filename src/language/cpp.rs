//! C++: precompiling `<bits/stdc++.h>`, which takes most of the time of a contest-style build.
//!
//! The precompiled header must not change what a program means. So it is built with the
//! submission's own flags, and is used only where the include comes before anything else.

use super::{Plan, builtin, c};
use crate::model::{Data, File, Language, PROGRAM_DIR, RunSpec};

const HEADER: &str = "bits/stdc++.h";

/// The build of a precompiled header for `plan`, if that is one C++ file that starts by including
/// the header, and is built in the usual way.
pub fn plan_precompiled_header(plan: &Plan) -> Option<Plan> {
    let language = &plan.language;
    let [file] = plan.files.as_slice() else { return None };
    let is_usual = |known: &Language| known.name == language.name && known.build == language.build;
    // These flags would put something before the include, or another file in its place.
    let interferes = |flag: &String| ["-i", "-I", "@"].iter().any(|start| flag.starts_with(start));
    if language.name != "cpp"
        || !builtin().iter().any(is_usual)
        || language.flags.iter().any(interferes)
    {
        return None;
    }
    let code = c::without_comments_and_strings(&String::from_utf8_lossy(&file.data.bytes().ok()?));
    let first_line = code.trim_start().lines().next()?.replace([' ', '\t'], "");
    if first_line != format!("#include<{HEADER}>") || code.matches(HEADER).count() > 1 {
        return None;
    }
    let output = format!("{HEADER}.gch");
    let words = ["-pthread", "-x", "c++-header", "all.h", "-o", &output].map(String::from);
    Some(Plan {
        language: Language { sample: None, ..language.clone() },
        files: vec![
            File::new("all.h", Data::new(first_line + "\n")),
            File::new("bits/.keep", Data::default()),
        ],
        build: plan.build.iter().take(1).chain(&language.flags).cloned().chain(words).collect(),
        entry: None,
        run: Vec::new(),
        ..plan.clone()
    })
}

/// Whether the compiler with this version line looks for a precompiled header. Clang does not.
pub fn finds_precompiled_header(version: &str) -> bool {
    !version.contains("clang")
}

/// Makes a build look for the precompiled header, which it is given at [`PROGRAM_DIR`].
pub fn use_precompiled_header(build: &mut RunSpec) {
    build.argv.insert(1, format!("-I{PROGRAM_DIR}"));
}
