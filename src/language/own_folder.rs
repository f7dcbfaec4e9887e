//! What a program needs of the folder that it lies in, and of the toolchain that built it.

use super::output::is_native;
use crate::model::{File, Language, OwnFolder};

/// The ways in which a program asks for the folder that it lies in.
const ASKS_FOR_FOLDER: &str = "__file__|dirname|__filename|import\\.meta|sys\\.path\\[0\\]|\
    /proc/self/exe|current_exe|parent_path|getCodeSource|BASH_SOURCE|\\$\\{0%";
/// The ways in which machine code learns its own path. Most only want it for a usage message.
const ASKS_FOR_PATH: &str = r"argv\s*\[\s*0|\*\s*argv\s*[^\s\[)]|env::args|program_invocation";

/// Says how a run gets its own copy of the program's folder. Machine code that never learns where
/// it lies gets none, since the copy would take a good part of a tiny run's time.
pub fn own_folder(
    language: &Language,
    entry: Option<&str>,
    files: &[File],
    data: &[File],
) -> Option<OwnFolder> {
    use std::sync::LazyLock;

    use regex::bytes::Regex;
    static SIGNS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        [ASKS_FOR_FOLDER, ASKS_FOR_PATH].map(|signs| Regex::new(signs).expect("a valid pattern"))
    });
    let mentions = |signs: &Regex| {
        files.iter().any(|file| file.data.head(1 << 20).is_ok_and(|text| signs.is_match(&text)))
    };
    let is_machine_code = is_native(&language.name) || is_rust(language);
    let asks_for_folder = mentions(&SIGNS[0]);
    if files.is_empty() || is_machine_code && !asks_for_folder && !mentions(&SIGNS[1]) {
        return None;
    }
    let entry_folder = entry.filter(|_| !is_machine_code).and_then(|entry| entry.rsplit_once('/'));
    let is_data = |file: &&File| !language.extensions.iter().any(|own| own == file.extension());
    Some(OwnFolder {
        entry_folder: entry_folder.map(|(folder, _)| folder.to_owned()),
        data: data
            .iter()
            .filter(is_data)
            .map(|file| (file.path.clone(), file.data.digest))
            .collect(),
        asks_for_folder,
    })
}

/// Whether a built program may load libraries that were installed with its compiler.
pub fn loads_toolchain_libraries(language: &Language) -> bool {
    !is_rust(language)
}

fn is_rust(language: &Language) -> bool {
    matches!(language.name.as_str(), "rust" | "cargo")
}
