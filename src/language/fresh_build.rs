//! Commands that build the program for themselves, and whose result the judge's earlier build could change.

use bstr::ByteSlice;

use super::dependencies::read_text;
use super::make::{self, is_makefile};
use super::pattern::pattern;
use super::{Plan, c, shell};
use crate::model::File;

/// What a run in a folder without the earlier build is good for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FreshRun {
    /// It decides the case.
    Decides,
    /// It decides, unless it lacks a file. The command makes only a part, and may count on the rest.
    DecidesIfComplete,
    /// It decides if a source does not compile. Otherwise the command may count on the earlier build.
    DecidesIfBroken,
    /// It can only show that the earlier build was in the way.
    Excuses,
}

/// A command, and the files around it.
pub struct Building<'a> {
    pub line: &'a str,
    pub compares_output: bool,
    pub supplied: &'a [File],
    pub of_case: &'a [File],
    /// The files that were built from.
    pub sources: &'a [File],
}

impl Building<'_> {
    /// Returns `None` unless the command builds before it uses the program.
    pub fn fresh_run(&self) -> Option<FreshRun> {
        if self.line.contains("{run}") {
            return None;
        }
        let scripts = self.given().filter(|file| file.extension() == "sh");
        let text = shell::scripts_behind(self.line, scripts).join("\n");
        if self.has_python_that_reads_warnings() {
            return Some(FreshRun::DecidesIfComplete);
        }
        let first = pattern!(
            r#"(?m)^((?:[^#\n]*?(?:[;&(`!]|if |timeout [0-9]+ |=[A-Za-z.]* ))??[ \t]*)((?:/usr/bin/|g)?make|javac|g?cc|clang|[gc]\+\+|(?:(?:ba)?sh |\./)(?:build|compile)\.sh)((?: +(?:[0-9A-Za-z_=+.,/*:-]|"[^"]*"|'[^']*')+)*)(?: |$|[;&|)`>])"#
        ).captures(&text)?;
        let (tool, words) = (first.get(2)?, first.get(3)?);
        let before = text[..tool.start()].lines().filter(|line| !line.starts_with('#'));
        let uses_program =
            pattern!(r"\./[0-9A-Za-z_-]+(?: |$|;)|(?:^|[ ;&|])java |\.o |rm [^-]|mv ");
        if minds_ages(&text) || before.into_iter().any(|line| uses_program.is_match(line)) {
            return None;
        }
        let (rest, words) = (&text[words.end()..], shlex::split(words.as_str())?);
        let has = |ending: &str| words.iter().any(|word| word.ends_with(ending));
        // After such a step, what the judge has built would stand in for what did not compile.
        let goes_on = pattern!(r"\A[^;\n&]*(?:&1)? *[;\n]\s*\S").is_match(rest);
        match tool.as_str() {
            name if name.ends_with("make") => {
                self.of_make(&words, first[1].trim_end(), rest, goes_on)
            }
            "javac" => has("-d").then_some(FreshRun::Excuses),
            script if script.ends_with(".sh") => {
                let is_own = self.given().all(|file| !script.ends_with(&file.path));
                is_own.then_some(FreshRun::Decides)
            }
            _ if (has(".c") || has(".cpp")) && !has(".o") && !has(".a") && goes_on => {
                let output = words.iter().skip_while(|word| *word != "-o").nth(1);
                let product = output.map_or(if has("-c") { ".o" } else { "a.out" }, String::as_str);
                let makes_other = pattern!(r"^-(?:fsyntax-only|[ES]$|M|o.)");
                let mut later = rest.split(|c: char| c.is_whitespace() || ";&|()".contains(c));
                let is_product = |word: &str| {
                    word.trim_start_matches("./") == product
                        || product == ".o" && word.ends_with(".o")
                };
                (later.any(is_product)
                    && (product == "a.out" || !rest.contains("a.out"))
                    && !words.iter().any(|word| makes_other.is_match(word)))
                .then_some(FreshRun::DecidesIfBroken)
            }
            _ => None,
        }
    }

    /// The sources, without what their author's own build has left among them.
    pub fn fresh_files(&self) -> Vec<File> {
        without_products(self.sources, |file| self.given().any(|own| own.path == file.path))
    }

    fn given(&self) -> impl Iterator<Item = &File> {
        self.supplied.iter().chain(self.of_case)
    }

    /// Make finds nothing to do, even where the command reads its warnings, sets its flags or brings a header.
    fn of_make(
        &self,
        words: &[String],
        before: &str,
        rest: &str,
        goes_on: bool,
    ) -> Option<FreshRun> {
        let is_target =
            |word: &&String| word.starts_with(char::is_alphabetic) && !word.contains('=');
        let targets = Vec::from_iter(words.iter().filter(is_target).map(String::as_str));
        if targets.iter().any(|target| target.contains("clean")) {
            return None;
        }
        if words.iter().any(|word| word == "-n") {
            return Some(FreshRun::Excuses);
        }
        let step = rest.split(['\n', ';']).next()?.split("&&").next()?.replace("||", "");
        let is_kept = pattern!(r"\||> *[$A-Za-z/]").is_match(&step.replace("/dev/null", ""))
            || self.compares_output
                && step.trim() == "2>&1"
                && words.iter().any(|word| word == "-s")
            || before.ends_with("$(")
            || before.ends_with('`');
        let is_shown = !is_kept && !step.contains('>') && !words.iter().any(|word| word == "-s");
        let is_variant = |target: &str| {
            ["debug", "release", "asan", "sanitize"].contains(&target) || self.has_own_flags(target)
        };
        let is_looked_for = |name: &str| {
            let mut tests = pattern!(r"(?:test|\[) -[xfe] (?:\./)?([^ ;&\n]*)").captures_iter(rest);
            tests.any(|found| name.is_empty() || &found[1] == name)
        };
        let is_whole = targets.iter().all(|target| *target == "all" || is_looked_for(target));
        let sets = |sign: &str| words.iter().any(|word| word.contains(sign));
        let makes_classes = self.sources.iter().any(|file| file.extension() == "java");
        let matters = sets("FLAGS=")
            || is_kept && rest.contains("arning")
            || sets("CC=")
            || sets("CXX=")
            || targets.iter().any(|target| is_variant(target))
            || is_whole
                && (is_kept
                    || sets("=")
                    || makes_classes
                    || is_looked_for("")
                    || self.of_case.iter().any(c::is_header))
            || is_whole && goes_on && !targets.is_empty();
        Some(match (matters && !(is_shown && self.compares_output), is_whole) {
            (false, _) => FreshRun::Excuses,
            (true, false) => FreshRun::DecidesIfComplete,
            (true, true) => FreshRun::Decides,
        })
    }

    /// Whether the Makefile sets flags for `target` and what that needs.
    fn has_own_flags(&self, target: &str) -> bool {
        let text = self
            .sources
            .iter()
            .find(|file| is_makefile(&file.path))
            .map(read_text)
            .unwrap_or_default();
        let mut rules = text.lines().filter_map(|line| line.strip_prefix(target));
        rules.any(|rest| pattern!(r"(?-u)^ *: *\w+ *[+:]?= *-").is_match(rest))
    }

    fn has_python_that_reads_warnings(&self) -> bool {
        let is_started = |file: &&File| file.extension() == "py" && self.line.contains(file.name());
        self.given().filter(is_started).map(read_text).any(|text| {
            pattern!(r#"["']make["' ]"#).is_match(&text)
                && (text.contains("arning")
                    || pattern!(r#"assert not \w+\.stderr|stderr *== *b?["']{2}"#).is_match(&text))
                && !text.contains("clean")
                && !minds_ages(&text)
        })
    }
}

/// Whether `commands` ask what is left to do after a build.
fn minds_ages(commands: &str) -> bool {
    pattern!(r"up.to.date|othing to be|touch|utime|make +-[a-z]*q").is_match(commands)
}

/// `line` without Make's words on an earlier build, where its output is to be `expected`.
pub fn with_make_silent(line: &str, expected: &[u8]) -> Option<String> {
    let rest = line.strip_prefix("make &&")?;
    let shows_build = ["make", "cc", "++"].iter().any(|word| expected.contains_str(word));
    (!shows_build).then(|| format!("make -s &&{rest}"))
}

/// `files` without the objects, libraries and executables of an earlier build, unless the problem has given them.
pub fn without_products(files: &[File], is_given: impl Fn(&File) -> bool) -> Vec<File> {
    let recipes =
        String::from_iter(files.iter().filter(|file| is_makefile(file.name())).map(read_text));
    let is_made = |file: &File| match file.extension() {
        "o" | "obj" => files.iter().any(|own| c::is_source(own) && own.stem() == file.stem()),
        "a" | "so" => recipes.contains(&format!("{}:", file.name())),
        _ => file.data.head(4).is_ok_and(|head| *head == *b"\x7fELF"),
    };
    files.iter().filter(|file| is_given(file) || !is_made(file)).cloned().collect()
}

/// Where Make does not build everything anew, an old object would pass for its broken source.
pub fn plan_without_products(plan: &Plan, supplied: &[File]) -> Plan {
    let mut plan = plan.clone();
    if plan.language.name == make::NAME {
        let is_given = |file: &File| supplied.iter().any(|own| own.path == file.path);
        plan.files = without_products(&plan.files, is_given);
        plan.data.retain(|own| plan.files.iter().any(|file| file.path == own.path));
    }
    plan
}

#[cfg(test)]
mod tests {
    use super::FreshRun::*;
    use super::*;

    #[test]
    fn only_a_command_that_means_to_build_is_decided_without_the_earlier_build() {
        for (line, run) in [
            ("! make 2>&1 | grep warning", Some(Decides)),
            ("make 2>err; test ! -s err", Some(Decides)),
            ("out=$(make 2>&1); echo $out", Some(Decides)),
            ("test -f Makefile && LC_ALL=C make CFLAGS=\"-g -O0\" && ./lab", Some(Decides)),
            ("make lab && test -x lab", Some(Decides)),
            ("cc main.c; ./a.out", Some(DecidesIfBroken)),
            ("make && ./lab | grep -x 3", Some(Excuses)),
            ("make -s debug && ./lab", Some(DecidesIfComplete)),
            ("make >/dev/null 2>&1 && ./lab | sort", Some(Excuses)),
            ("make test | grep OK", Some(Excuses)),
            ("make && make clean", Some(Excuses)),
            ("mkdir out && javac -d out Main.java", Some(Excuses)),
            ("make | grep 'up to date'", None),
            ("make clean && test ! -e lab", None),
            ("./lab && make CFLAGS=-g", None),
            ("cc --version; ./a.out", None),
            ("cc -c main.c 2>w; ./a.out", None),
            ("cc -c main.c && ./a.out", None),
        ] {
            let command = Building {
                line,
                compares_output: false,
                supplied: &[],
                of_case: &[],
                sources: &[],
            };
            assert_eq!(command.fresh_run(), run, "{line}");
        }
    }
}
