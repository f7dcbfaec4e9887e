//! Seeing to it that `cargo test` runs the problem's tests, and no others.

use super::dependencies::read_text;
use super::pattern::pattern;
use super::source::Source;
use crate::model::{Data, File, Note, NoteKind};

/// Whether `line` is a `cargo test` that chooses no tests, and shows all that it prints.
pub fn runs_all(line: &str) -> bool {
    pattern!(
        r"^cargo test(?: +(?:-q|--(?:quiet|offline|release|locked|frozen|no-fail-fast|nocapture|test-threads[= ][0-9]+)?|2>&1))*$"
    )
    .is_match(line.trim())
}

fn has_tests(file: &File) -> bool {
    file.extension() == "rs" && read_text(file).contains("#[test]")
}

fn has_examples(file: &File) -> bool {
    file.extension() == "rs" && read_text(file).contains("```")
}

/// The name by which Cargo knows `file` as a test of the whole crate.
fn target_of(file: &File) -> Option<&str> {
    let name = file.path.strip_prefix("tests/")?.strip_suffix(".rs")?;
    name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c)).then_some(name)
}

/// `script` without the student's own tests among `files`, unless the `reference` shows that they
/// are a part of the answer. Only a reference shows that for the tests inside the program's sources.
pub fn without_own_tests(
    script: &str,
    files: &[File],
    supplied: &[&File],
    reference: Option<&[File]>,
) -> Option<String> {
    let is_own = |file: &&File| supplied.iter().all(|given| given.path != file.path);
    let tests = supplied.iter().filter(|file| has_tests(file));
    let targets: Vec<_> = tests.map(|file| target_of(file)).collect();
    let answer = || reference.unwrap_or_default().iter().filter(is_own);
    if targets.is_empty() || answer().any(|file| target_of(file).is_some()) {
        return None;
    }
    if reference.is_some()
        && !answer().any(|file| has_tests(file) || has_examples(file))
        && let Some(targets) = targets.into_iter().collect::<Option<Vec<_>>>()
    {
        let chosen = format!("cargo test --test {}", targets.join(" --test "));
        return Some(script.replacen("cargo test", &chosen, 1));
    }
    let is_module =
        |name: &&str| supplied.iter().any(|file| read_text(file).contains(&format!("mod {name};")));
    let strays = files.iter().filter(is_own).filter_map(target_of).filter(|name| !is_module(name));
    let removal: String = strays.map(|name| format!("rm -f tests/{name}.rs; ")).collect();
    (!removal.is_empty()).then(|| removal + script)
}

/// Copies of `files` without their tests and examples, if the problem supplies the tests that count.
pub fn without_inner_tests(
    files: &[File],
    supplied: &[&File],
    reference: Option<&[File]>,
) -> Vec<File> {
    let is_own_test = |file: &&File| {
        (has_tests(file) || has_examples(file))
            && supplied.iter().all(|given| given.path != file.path)
    };
    let are_answer = reference.unwrap_or_default().iter().any(|file| is_own_test(&file))
        || !supplied.iter().any(|file| has_tests(file));
    let without = |file: &File| {
        let text = read_text(file).replace("#[test]", "#[allow(dead_code, unused_attributes)]");
        let text = pattern!(r"(?-u)#\[cfg\(test\)\](\s*mod \w+\s*\{)")
            .replace_all(&text, "#[cfg(any())]$1");
        let text =
            pattern!(r"(?s)(//[/!] *```)[a-z_,]*(\n.*?```)").replace_all(&text, "${1}text$2");
        File::new(&file.path, Data::new(if target_of(file).is_some() { "" } else { &text }))
    };
    files.iter().filter(|file| !are_answer && is_own_test(file)).map(without).collect()
}

/// Whether `output` shows that `line` has built the crate, and run none of the `supplied` tests.
pub fn ran_none(line: &str, supplied: &[&File], output: &str) -> bool {
    let texts = supplied.iter().filter(|file| has_tests(file)).map(|file| read_text(file));
    let texts: String = texts.collect();
    let lacks_target = |file: &&File| {
        target_of(file)
            .is_some_and(|name| output.contains(&format!("no test target named `{name}`")))
    };
    if supplied.iter().any(lacks_target) {
        return true;
    }
    if texts.is_empty() || !runs_all(line) || !output.contains("test result: ok") {
        return false;
    }
    // The student's manifest may give the name of the problem's target to another file.
    let is_replaced = |file: &&File| {
        target_of(file).is_some_and(|name| output.contains(&format!("/deps/{name}-")))
            && !output.contains(&format!("Running {} ", file.path))
    };
    if supplied.iter().any(is_replaced) && !output.contains("error") {
        return true;
    }
    let mut names = pattern!(r"(?-u)\bfn (\w+)").captures_iter(&texts);
    // Under `--quiet`, Cargo counts its tests and does not name them.
    match output.contains(" ... ") {
        true => {
            !output.contains("error")
                && !names.any(|name| output.contains(&format!("{} ", &name[1])))
        }
        false => !pattern!(r"(?m)^running [1-9]|^error").is_match(output),
    }
}

/// Lets a lone source build as a program too, where `rustc --test` needs no `main`.
pub fn give_library_a_main(sources: &mut [Source], notes: &mut Vec<Note>) {
    let mut rust = sources.iter_mut().filter(|own| own.file.extension() == "rs");
    if let (Some(only), None) = (rust.next(), rust.next())
        && !only.has_main()
        && only.rewrite(format!("{}\nfn main() {{}}\n", only.text))
    {
        notes.push(Note::new(
            NoteKind::ReadAs,
            format!("{} was built as a library.", only.file.path),
        ));
    }
}
