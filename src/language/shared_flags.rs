//! The compiler flags that a lab's shared Makefile or `CMakeLists.txt` gives to one of its answers.
//!
//! The shared file builds every answer, and one broken answer must not spoil another. So it is not
//! run. Its flags go along with the answer, in a small file of their own.

use std::collections::HashMap;

use super::pattern::pattern;
use crate::content::decode;
use crate::model::{Data, File, split_extension};

pub const MAKEFILES: [&str; 3] = ["Makefile", "makefile", "GNUmakefile"];
pub const CMAKE_LISTS: &str = "CMakeLists.txt";
/// The name of the file that carries the flags.
pub const FLAGS_FILE: &str = "shared.flags";

/// Make's own rules use these variables.
const USUAL_VARIABLES: &str = "$(CC) $(CPPFLAGS) $(LDFLAGS) $(LDLIBS)";
/// Variables that refer to each other are followed only until this many have been read.
const MOST_EXPANSIONS: usize = 100;

pub fn is_build_file(name: &str) -> bool {
    MAKEFILES.contains(&name) || name == CMAKE_LISTS
}

/// Returns a file with the flags that a build file among `others` gives to `answer`, if there are
/// any. `names` are those of the answer's files or of its folder.
pub fn shared_flags(answer: &[File], names: &[String], others: &[File]) -> Option<File> {
    let has = |endings: &[&str]| answer.iter().any(|file| endings.contains(&file.extension()));
    let is_cpp = has(&["cpp", "cc", "cxx"]);
    let has_own = answer.iter().any(|own| is_build_file(&own.path) || own.path == FLAGS_FILE);
    if has_own || !is_cpp && !has(&["c"]) {
        return None;
    }
    let stems: Vec<_> = names.iter().map(|name| split_extension(name).0).collect();
    others.iter().filter(|file| is_build_file(&file.path)).find_map(|file| {
        let text = decode(&file.data.head(1 << 16).ok()?).replace('\r', "").replace("\\\n", " ");
        let lines: Vec<_> = text.lines().filter_map(|line| line.split('#').next()).collect();
        let mut flags = match file.path.as_str() {
            CMAKE_LISTS => in_cmake(&lines.join("\n"), &stems, is_cpp),
            _ => in_makefile(&lines, &stems, is_cpp),
        };
        // The answer is linked with the sources of a library that the project makes itself.
        let is_own_library = |flag: &str| {
            flag.strip_prefix("-l").is_some_and(|name| {
                text.contains(&format!("lib{name}."))
                    || text.contains(&format!("add_library({name} "))
            })
        };
        flags.retain(|flag| is_taken(flag) && !is_own_library(flag));
        (!flags.is_empty()).then(|| File::new(FLAGS_FILE, Data::new(flags.join("\n"))))
    })
}

/// Whether it is a definition, a library or a standard of C++. A student's project never turns off
/// the assertions of the problem.
pub fn is_taken(flag: &str) -> bool {
    let shape = pattern!(
        r"^(?:-D[0-9A-Za-z_]+(?:=.*)?|-l[0-9A-Za-z_+-]+|-pthread|-fopenmp|-std=(?:c|gnu)\+\+[0-9a-z]{2})$"
    );
    shape.is_match(flag) && flag != "-lm" && !flag.starts_with("-DNDEBUG")
}

/// The words of the commands that make one of `stems`. What lies under a condition is passed over.
fn in_makefile(lines: &[&str], stems: &[&str], is_cpp: bool) -> Vec<String> {
    let assignment = pattern!(r"^ *(?:export +|override +)?([0-9A-Za-z_]+)\s*([:+?]*)=(.*)");
    let is_ours = |word: &str| word.split(['/', '.']).any(|part| stems.contains(&part));
    let mut variables = HashMap::<String, String>::new();
    let mut goals = Vec::new();
    let own_variables = if is_cpp { "$(CXX) $(CXXFLAGS)" } else { "$(CFLAGS)" };
    let mut commands = format!("{USUAL_VARIABLES} {own_variables}");
    let (mut conditions, mut is_in_our_rule, mut has_rule) = (0_usize, false, false);
    for line in lines {
        match line.split([' ', '(']).find(|word| !word.is_empty()) {
            Some("ifeq" | "ifneq" | "ifdef" | "ifndef") => conditions += 1,
            Some("endif") => conditions = conditions.saturating_sub(1),
            _ if conditions > 0 => {}
            _ if line.starts_with('\t') => commands.extend(is_in_our_rule.then_some(*line)),
            _ => {
                if let Some(found) = assignment.captures(line) {
                    let value = variables.entry(found[1].to_owned()).or_default();
                    if &found[2] != "+" {
                        value.clear();
                    }
                    value.extend([" ", &found[3]]);
                } else if let Some((targets, rest)) = line.split_once(':') {
                    let is_source = |word: &str| word.contains('.') && is_ours(word);
                    // A target such as `debug` may name the source too, but `make` does not build it.
                    if goals.is_empty() && !targets.starts_with('.') {
                        goals.extend(targets.split_whitespace().chain(rest.split_whitespace()));
                    }
                    let is_goal = targets.split_whitespace().any(|own| goals.contains(&own))
                        || goals.iter().any(|own| own.starts_with('$'))
                            && !targets.contains("debug");
                    let makes_it = targets.split_whitespace().any(is_ours)
                        || !has_rule && is_goal && rest.split_whitespace().any(is_source);
                    has_rule |= makes_it;
                    is_in_our_rule =
                        makes_it || ["%", "%.o"].contains(&crate::model::file_name(targets.trim()));
                    // A target may have a variable of its own.
                    let own_value = rest.split_once('=').filter(|_| is_in_our_rule);
                    commands.extend(own_value.into_iter().flat_map(|(_, value)| [" ", value]));
                }
            }
        }
    }
    let reference = pattern!(r"\$[({]([0-9A-Za-z_]+)[)}]");
    for _ in 0..MOST_EXPANSIONS {
        let Some(found) = reference.captures(&commands) else { break };
        let value = variables.get(&found[1]).map_or("", |value| value.trim());
        commands = commands.replacen(&found[0], value, 1);
    }
    let mut flags = Vec::new();
    let plain_words = || commands.split_whitespace().map(str::to_owned).collect();
    for word in shlex::split(&commands).unwrap_or_else(plain_words) {
        if !flags.contains(&word) && (is_cpp || !word.starts_with("-std")) {
            flags.push(word);
        }
    }
    flags
}

/// The flags that CMake gives to every program, and to the one that is made of one of `stems`.
fn in_cmake(text: &str, stems: &[&str], is_cpp: bool) -> Vec<String> {
    let is_ours = |word: &&str| word.split(['/', '.']).any(|part| stems.contains(&part));
    let (mut flags, mut target, mut conditions) = (Vec::new(), None, 0_usize);
    let define = |word: &&str| format!("-D{}", word.trim_start_matches("-D"));
    let link = |word: &&str| match *word {
        "Threads::Threads" => "-pthread".to_owned(),
        _ if word.starts_with('-') => (*word).to_owned(),
        _ => format!("-l{word}"),
    };
    for found in pattern!(r"(?m)^[ \t]*([A-Za-z_]+) *\(([^)]*)\)").captures_iter(text) {
        let (_, [command, words]) = found.extract();
        let mut words: Vec<_> = words.split_whitespace().collect();
        words.retain(|word| !["PRIVATE", "PUBLIC", "INTERFACE"].contains(word));
        let of_target = words.split_first().filter(|(name, _)| Some(**name) == target);
        let of_target = of_target.map_or(&[][..], |(_, rest)| rest);
        match (command.to_lowercase().as_str(), words.as_slice()) {
            ("if" | "function" | "macro", _) => conditions += 1,
            ("endif" | "endfunction" | "endmacro", _) => conditions = conditions.saturating_sub(1),
            _ if conditions > 0 => {}
            ("add_executable", [name, ..]) if words.iter().any(is_ours) => {
                target = target.or(Some(*name));
            }
            ("add_definitions" | "add_compile_definitions", all) => {
                flags.extend(all.iter().map(define));
            }
            ("target_compile_definitions", _) => flags.extend(of_target.iter().map(define)),
            ("link_libraries", all) => flags.extend(all.iter().map(link)),
            ("target_link_libraries", _) => flags.extend(of_target.iter().map(link)),
            ("set", ["CMAKE_CXX_STANDARD", year]) if is_cpp => {
                flags.push(format!("-std=gnu++{year}"));
            }
            _ => {}
        }
    }
    flags
}
