//! The problem's flags that check a program, which a Makefile or a kindred language must not escape.

use super::dependencies::read_text;
use super::make::{self, is_makefile};
use super::pattern::pattern;
use super::source::Source;
use super::{PlanRequest, builtin};
use crate::model::{Data, Language, Note, NoteKind};

/// Gives the problem's sanitizers, and its warnings if they are errors, to each compiler that the
/// Makefile starts. A Makefile that the problem requires, or has flags for, builds in its own way.
pub fn add_to_makefile(sources: &mut [Source], request: PlanRequest, notes: &mut Vec<Note>) {
    let flags_of = |name: &str| {
        let language = request.languages.iter().find(|own| own.name == name);
        language.map(|own| with_checks_of_kin(own, request).flags).unwrap_or_default()
    };
    let is_cpp = sources.iter().any(|own| own.language.is_some_and(|own| own.name == "cpp"));
    let flags = flags_of(if is_cpp { "cpp" } else { "c" });
    let are_errors =
        flags.iter().any(|own| own.starts_with("-Werror") || own == "-pedantic-errors");
    let matching = |shape: &regex::Regex| {
        Vec::from_iter(flags.iter().map(String::as_str).filter(|flag| shape.is_match(flag)))
            .join(" ")
    };
    let sanitizers = matching(pattern!(r"^-f(?:no-)?sanitize[a-z=,-]+$"));
    let mut warnings = matching(pattern!(r"^-(?:W[a-z0-9+=-]+|pedantic(?:-errors)?)$"));
    if !are_errors {
        warnings.clear();
    }
    let checks = format!("{warnings} {sanitizers}").trim().to_owned();
    // Which warnings there are also depends on these.
    if are_errors {
        warnings +=
            &format!(" {}", matching(pattern!(r"^-(?:O[0-3sg]?|std=[a-z0-9+]+|D[0-9A-Za-z_=]+)$")));
    }
    let is_own = |own: &&mut Source| {
        let path = &own.file.path;
        !own.supplied && is_makefile(path) && !request.names(path) && !own.text.trim().is_empty()
    };
    let has_c = sources.iter().any(Source::is_c_family);
    let Some(makefile) = sources.iter_mut().find(is_own) else { return };
    if checks.is_empty() || !has_c || !flags_of(make::NAME).is_empty() {
        return;
    }
    if makefile.rewrite(with_checks(&makefile.text, &warnings, &sanitizers)) {
        let text = format!("{} was given the problem's {checks}.", makefile.file.path);
        notes.push(Note::new(NoteKind::ReadAs, text));
    }
    let recipes = makefile.text.clone();
    let compiler = pattern!(r"(?m)^[ \t]*(?:g?cc|clang|(?:clang|[gc])\+\+) ");
    for script in sources.iter_mut().filter(|own| {
        !own.supplied && own.file.extension() == "sh" && recipes.contains(own.file.name())
    }) {
        let text = read_text(&script.file);
        script.file.data =
            Data::new(&*compiler.replace_all(&text, format!("${{0}}{sanitizers} {warnings} ")));
    }
}

/// Keeps a student's own AddressSanitizer from looking for leaks, as it does not on a Mac. A problem
/// that requires the Makefile may count on that check, so the reading is then in doubt.
pub fn ignore_own_leak_check(sources: &mut [Source], request: PlanRequest, notes: &mut Vec<Note>) {
    const FLAG: &str = "-fsanitize=address";
    const SWITCH: &str = "\n#ifdef JUDGE_IGNORES_LEAKS\n#ifdef __cplusplus\nextern \"C\"\n#endif\n\
        int __lsan_is_turned_off(void);\nint __lsan_is_turned_off(void) { return 1; }\n#endif\n";
    let mut flags = request.languages.iter().flat_map(|language| &language.flags);
    let asks_for_it = |own: &&mut Source| {
        !own.supplied
            && is_makefile(&own.file.path)
            && own.text.contains(FLAG)
            && !own.text.contains("leak")
    };
    let Some(makefile) = sources.iter_mut().find(asks_for_it) else { return };
    if request.tools.leak_check || flags.any(|flag| flag.contains("-fsanitize=")) {
        return;
    }
    makefile.rewrite(makefile.text.replace(FLAG, &format!("-DJUDGE_IGNORES_LEAKS {FLAG}")));
    makefile.is_in_doubt |= request.names(&makefile.file.path);
    let text =
        format!("The sanitizer in {} did not look for leaks, as on a Mac.", makefile.file.path);
    notes.push(Note::new(NoteKind::ReadAs, text));
    for source in
        sources.iter_mut().filter(|own| !own.supplied && own.is_c_family() && own.declares_main())
    {
        source.rewrite(source.text.clone() + SWITCH);
    }
}

/// The problem's flags take the place of the Makefile's own of that kind. The student's tests are not
/// held to the warnings.
fn with_checks(makefile: &str, warnings: &str, sanitizers: &str) -> String {
    let own_flag = pattern!(r"([ \t=])(-[a-zOW][a-z0-9+=,-]*)");
    let text = own_flag.replace_all(makefile, |found: &regex::Captures| {
        let flag = &found[2];
        let is_warning = flag == "-w"
            || flag.starts_with("-pedantic")
            || flag.starts_with("-O")
            || (flag.starts_with("-std=") || flag == "-ansi") && warnings.contains("-std=")
            || flag.starts_with("-W") && !flag.contains(',');
        let is_in_the_way = flag == "-static" || flag.starts_with("-fsanitize=");
        let is_replaced =
            is_warning && !warnings.is_empty() || is_in_the_way && !sanitizers.is_empty();
        found[usize::from(is_replaced)].to_owned()
    });
    let compiler = pattern!(
        r"(?m)((?:^\t@?|&& |; )(?:/[a-z/]+/)?(?:gcc|cc|c[189][1789]|g\+\+|c\+\+|clang|clang\+\+)(?:-[0-9]+)?) "
    );
    let text = compiler.replace_all(&text, "$1 $$(JUDGE_CHECKS) ");
    format!(
        "{text}\n\
        JUDGE_IS_TEST = $(filter test_% tests.% %_test.c %_test.cpp %_test.o,$(notdir $@ $^))\n\
        JUDGE_CHECKS = {sanitizers} $(if $(JUDGE_IS_TEST),,{warnings})\n\
        JUDGE_CC := $(CC)\nJUDGE_CXX := $(CXX)\n\
        override CC = $(JUDGE_CC) $(JUDGE_CHECKS)\noverride CXX = $(JUDGE_CXX) $(JUDGE_CHECKS)\n"
    )
}

/// `language`, with the checks that the problem has asked of its kin, if it has no flags of its own.
/// The kin are C and C++, and Rust with and without Cargo.
pub fn with_checks_of_kin(language: &Language, request: PlanRequest) -> Language {
    let mut own = language.clone();
    let kin = match language.name.as_str() {
        "c" => "cpp",
        "cpp" => "c",
        "cargo" => "rust",
        _ => return own,
    };
    let Some(kin) = request.languages.iter().find(|other| other.name == kin) else { return own };
    let check = pattern!(
        r"(?x) -f(?:no-)?sanitize[a-z=,-]+ | -C\ ?(?:overflow-checks|debug-assertions)[a-z=]* | -[DF]\ ?(?:warnings|unsafe.code)\b"
    );
    let flags = kin.flags.join(" ");
    let checks: Vec<_> =
        check.find_iter(&flags).map(|found| found.as_str().replace(' ', "")).collect();
    let is_default = |other: &Language| {
        other.name == own.name && (&other.flags, &other.build) == (&own.flags, &own.build)
    };
    if checks.is_empty() || !builtin().iter().any(is_default) {
        return own;
    }
    if kin.name == "rust" {
        own.env.entry("RUSTFLAGS".into()).or_insert_with(|| checks.join(" "));
    } else {
        // The optimiser would remove some of what a sanitizer is to find.
        own.flags.retain(|flag| flag != "-O2");
        own.flags.extend(
            kin.flags.iter().filter(|flag| flag.starts_with("-O") || *flag == "-g").cloned(),
        );
        own.flags.extend(checks);
    }
    own
}
