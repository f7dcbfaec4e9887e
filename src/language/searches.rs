//! Commands that search the sources with `grep`. One operand that is not there makes `grep` fail even
//! where it finds its text, so that `! grep goto *.c *.h` would pass all work without a header.

use std::collections::BTreeSet;

use super::dependencies::read_text;
use super::pattern::pattern;
use super::versions::folder_of;
use crate::model::{Data, File, file_name, stays_inside};

/// An empty file for each operand in `scripts` that names none of `files`. Its name is the very pattern,
/// which the shell then passes on. A ban on `*.c` is taken to cover `*.cpp`.
pub fn stand_ins_for_search(scripts: &str, files: &[&File]) -> Vec<File> {
    // Other steps may ask whether there is such a file, or what it lacks.
    let may_mind = || {
        pattern!(r"(?-u)\b(?:ls|find|cd|stat) |(?:test|\[) (?:! )?-[defs] | -[a-zA-Z]*L")
            .is_match(scripts)
    };
    if !scripts.contains("grep ") || may_mind() {
        return Vec::new();
    }
    let builds = pattern!(r"(?-u)\b(?:g?cc|clang|make|javac)\b|[gc]\+\+").is_match(scripts);
    let mut operands = BTreeSet::new();
    for word in scripts.split(|c: char| c.is_whitespace() || ";|&()\"'=".contains(c)) {
        let word = word.trim_start_matches("./");
        match pattern!(r"^([0-9A-Za-z_/*]*\*\.)\{([a-z,]+)\}$").captures(word) {
            Some(found) => {
                operands.extend(found[2].split(',').map(|ending| format!("{}{ending}", &found[1])))
            }
            None => operands.extend([word.to_owned()]),
        }
    }
    let is_operand = |word: &String| {
        pattern!(r"^[0-9A-Za-z_/*]*\*\.(?:[ch](?:pp|c|h)?|java|py|js|rs)$").is_match(word)
            || !builds && pattern!(r"^[0-9A-Za-z_/]+(?:\.h(?:pp)?|/)$").is_match(word)
    };
    let is_there = |word: &str| {
        let is_named = |file: &&File| match file_name(word).strip_prefix('*') {
            Some(ending) if word.starts_with("*/") || word.starts_with("**/") => {
                file.path.matches('/').count() == 1 && file.path.ends_with(ending)
            }
            Some(ending) => folder_of(&file.path) == folder_of(word) && file.path.ends_with(ending),
            None => file.path == word || word.ends_with('/') && file.path.starts_with(word),
        };
        files.iter().any(is_named)
    };
    let stand_in = |word: String| {
        let is_ban = word == "*.c" && !builds && scripts.contains("! grep ");
        let kin = files.iter().filter(|file| is_ban && file.extension() == "cpp");
        File::new(word, Data::new(kin.map(|file| read_text(file) + "\n").collect::<String>()))
    };
    let is_absent = |word: &String| stays_inside(word.trim_end_matches('/')) && !is_there(word);
    operands.into_iter().filter(is_operand).filter(is_absent).map(stand_in).collect()
}
