//! Small programs made from a submission's plan, to be built with the same toolchain and flags.

use super::entry::code;
use super::{Plan, builtin};
use crate::model::{Data, File, Language};

const HEADER: &str = "bits/stdc++.h";

impl Plan {
    /// A program that must build if the toolchain and the flags are sound.
    pub fn sample(&self, supplied: &[File]) -> Option<Self> {
        let name = format!("Sample.{}", self.language.extensions.first()?);
        let mut files = supplied.to_vec();
        files.push(File::new(&name, Data::new(self.language.sample.as_ref()?)));
        Some(
            Self { files, entry: Some(name.clone()), ..self.clone() }
                .with_commands(vec![&name], "Sample"),
        )
    }

    /// The build of a precompiled `<bits/stdc++.h>`, if this is one C++ file that starts by
    /// including it, and is built in the usual way.
    pub fn header(&self) -> Option<Self> {
        let language = &self.language;
        let usual = |known: &Language| {
            known.name == "cpp" && known.name == language.name && known.build == language.build
        };
        let [file] = self.files.as_slice() else { return None };
        // These would put something before the include, or another file in its place.
        let interferes = |flag: &String| {
            flag.starts_with("-i") || flag.starts_with("-I") || flag.starts_with('@')
        };
        if !builtin().iter().any(usual) || language.flags.iter().any(interferes) {
            return None;
        }
        let text = code(&String::from_utf8_lossy(&file.data.bytes().ok()?));
        let first = text.trim_start().lines().next()?.replace([' ', '\t'], "");
        if first != format!("#include<{HEADER}>") || text.matches(HEADER).count() > 1 {
            return None;
        }
        let output = format!("{HEADER}.gch");
        let words = ["-pthread", "-x", "c++-header", "all.h", "-o", &output].map(String::from);
        Some(Self {
            language: Language { sample: None, ..language.clone() },
            files: vec![
                File::new("all.h", Data::new(first + "\n")),
                File::new("bits/.keep", Data::default()),
            ],
            build: self.build.iter().take(1).chain(&language.flags).cloned().chain(words).collect(),
            run: Vec::new(),
            ..self.clone()
        })
    }
}
