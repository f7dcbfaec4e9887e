//! Builds that fail here for want of a compiler, a library or a system that their authors had.

use super::newer_toolchain::newer_compiler_needed;
use super::pattern::pattern;
use super::windows_library::has_stand_in;
use crate::model::{File, file_name};

pub(super) const REMEDY: &str = "or give the score in the adjustments file";

/// Says so if a build's first error is the want of a library that comes with an IDE or another system.
pub fn lack_in_build(errors: &str) -> Option<String> {
    let first = errors.split(": error: ").nth(1).unwrap_or_default();
    let package = pattern!(
        r"\Apackage (javafx|lombok|acm|processing|junit|edu\.princeton|com\.(?:google|fasterxml)|org\.(?:jetbrains|junit|apache|json))(?:\.\S*)? does not exist"
    );
    let header = pattern!(
        r"fatal error: (cs50\.h|[./]*std_lib_facilities\.h|n?curses\.h|gmp\.h|raylib\.h|zlib\.h|omp\.h|(?:atcoder|boost|SDL2?|SFML|GL|readline|fmt|openssl)/[^:]*): No such"
    );
    let rust_crate = pattern!(
        r"(?:undeclared crate or module|unlinked crate|unresolved import|find crate for) `(rand|regex|itertools|colored|chrono|serde|text_io|proconio|clap|anyhow|thiserror)`"
    );
    let function = pattern!(
        r"undefined reference to `(strlcpy|strlcat|fpurge|arc4random(?:_uniform)?|omp_[a-z_]+|readline|add_history|initscr|endwin|crypt|(?:SHA(?:1|256)|MD5)(?:_Init)?|EVP_[A-Za-z0-9_]+|__atomic_[a-z0-9_]+|std::experimental::filesystem::[^']+|zlibVersion|gzopen|compressBound|crc32|(?:de|in)flateInit_|sqlite3_[a-z0-9_]+|__gmp[a-z_]+)'"
    );
    if let Some(found) = pattern!(
        r"\Acannot find symbol\n.*\n.*\n *symbol: *variable (Std(?:In|Out|Draw|Random|Audio))\n"
    )
    .captures(first)
    {
        return Some(format!(
            "it uses {} of a textbook's library; add that to `files`, {REMEDY}",
            &found[1]
        ));
    }
    if let Some(found) = pattern!(r"undefined reference to `(sqrt|pow|exp|log(?:2|10)?|a?(?:sin|cos|tan)|l?round|floor|ceil|fmod|hypot)'").captures(errors) {
        return Some(format!("it uses {}, and is linked without `-lm`, which only Linux needs; add that, {REMEDY}", &found[1]));
    }
    let of_others = [
        "extra qualification",
        "need ‘typename’ before",
        "need 'typename' before",
        "use of parameter outside function body",
        "designator order for field",
        "explicit specialization in non-namespace scope",
        "taking address of temporary array",
        "taking address of rvalue",
        "looser exception specification",
    ];
    let of_system = pattern!(
        r"fatal error: (libc\.h|sys/(?:syslimits|malloc|sysctl|event)\.h|direct\.h|(?:dispatch|mach|libkern)/[A-Za-z_]+\.h)|(?:undefined reference to `|error: .)(isnumber|reallocf|pthread_threadid_np|pthread_yield|SIGINFO|CLK_TCK|O_BINARY|O_TEXT|_O_[A-Z]+|_Nocreate|_Noreplace|__fs)\b|error: .(std::__fs)\b|has no member named .(st_[a-z]+timespec|st_birthtime)"
    );
    let mixes_widths = pattern!(r"\Ano matching function for call to .(?:max|min)\(")
        .is_match(first)
        && first.lines().next().is_some_and(|call| {
            call.contains("long long") && ["64_t", "size_t"].iter().any(|kind| call.contains(kind))
        });
    let of_older_streams = pattern!(
        r"\Ano match for .operator[!=]=. \(operand types are .std::(?:basic_)?(?:i|[io]?f)stream.* and .(?:long int|int|bool).\)|\Acannot convert .std::(?:basic_)?if?stream.* to .bool. in (?:return|init)|\Ainvalid conversion from .int. to .std::ios_base::openmode|\Ano matching function for call to .std::basic_[io]?fstream<char>::.*(?:\(const wchar_t|, int&\))"
    );
    let form = (mixes_widths
        || of_older_streams.is_match(first)
        || is_permissive(first, errors)
        || of_others.iter().any(|sign| first.starts_with(sign)))
    .then_some("a form");
    if let Some(name) = form.or_else(|| Some(of_system.captures(errors)?.extract::<1>().1[0])) {
        return Some(format!(
            "it uses {name} that only a Mac or Windows has; try it there, {REMEDY}"
        ));
    }
    let of_java_8 = pattern!(
        r"\A(?:package javax\.(?:xml\.bind|annotation|activation)|invalid use of a restricted identifier 'yield'|reference to (?:Record|Module) is ambiguous\n.*\n.*\n.*java\.lang)"
    );
    if of_java_8.is_match(first) {
        return Some(format!("it uses what only Java 8 allows; try it there, {REMEDY}"));
    }
    if let Some(lack) = encoding_of_windows(errors) {
        return Some(lack);
    }
    let of_cmake = [
        "is not a full path to an existing compiler",
        "is not known to this version of CMake",
        "attempt was made to set the policy",
        "is not a full path and was not found in the PATH",
        "By not providing \"Find",
        "Could NOT find ",
        "/W4: ",
        "/W3: ",
    ];
    if of_cmake.iter().any(|sign| errors.contains(sign)) {
        return Some(format!(
            "its build names another machine's compiler, packages or settings; remove those, {REMEDY}"
        ));
    }
    if errors.contains("warning: [path] bad path element") && errors.contains("-Werror specified") {
        return Some(format!(
            "a jar among its files brings a warning about the class path; add `-Xlint:-path` to `flags`, {REMEDY}"
        ));
    }
    if pattern!(r"Cannot find source file:\s+(cmake-build-|\.(?:idea|vscode)/)").is_match(errors) {
        return Some(format!(
            "its CMakeLists.txt names a file in its editor's folder; move that, {REMEDY}"
        ));
    }
    if errors.contains("or higher is required.  You are running version") {
        return Some(format!(
            "it asks for a newer CMake than this machine has; install that, {REMEDY}"
        ));
    }
    if errors.contains("failed to find a workspace root") {
        return Some(format!(
            "its Cargo.toml takes settings from a workspace that was not handed in; add those, {REMEDY}"
        ));
    }
    let elsewhere = pattern!(
        r"(?m)ld: cannot find (-l[0-9A-Za-z_+-]+)|akefile:[0-9]+: (/[^:\n]+): No such file|No rule to make target .([^'\n]+\.(?:tex|md|pdf)|/[^'\n]+)'|ld: cannot find (/[^:\n]+)|collect2: fatal error: cannot find .(ld).|error: linker `([^`\n]+)` not found| -I ?(/(?:home|afs|u|courses?|class|opt|nfs|Users)/[^ \n]+).*\n.*fatal error: .*No such file"
    );
    if let Some(found) = elsewhere.captures(errors) {
        let (_, [name]) = found.extract();
        return Some(format!("its build needs {name}, which is not here; supply that, {REMEDY}"));
    }
    if errors.contains("ASan runtime does not come first") {
        return Some(format!(
            "its Makefile runs valgrind, which cannot run beside the sanitizer; remove that step, {REMEDY}"
        ));
    }
    if errors.contains("is valid for C/ObjC but not for C++") {
        return Some(format!(
            "its Makefile compiles C as C++, which refuses the problem's flags; correct that, {REMEDY}"
        ));
    }
    if let Some(found) =
        pattern!(r"unrecognized command.line option .(-W[a-z0-9+=-]+)").captures(errors)
    {
        return Some(format!(
            "its Makefile asks for {}, which this machine's compiler does not know; remove that, {REMEDY}",
            &found[1]
        ));
    }
    let of_visual_studio = pattern!(
        r"undefined reference to `((?:__)?(?:max|min)|_?[a-z]+_s)'|error: .(__max|__min|_?[a-z]+_s). was not declared|#include <(crtdbg\.h|io\.h|tchar\.h)>|no matching function for call to .(std::exception)::exception\(const char"
    );
    let mut names = of_visual_studio.captures_iter(errors).map(|found| found.extract::<1>().1[0]);
    if let Some(name) = names.find(|name| !has_stand_in(name)) {
        return Some(format!(
            "it uses {name} as only Visual Studio has it; try it there, {REMEDY}"
        ));
    }
    let of_other_version = || pattern!(r"location: package (org\.junit)\n").captures(first);
    let found =
        package.captures(first).or_else(of_other_version).or_else(|| function.captures(errors));
    let found =
        found.or_else(|| header.captures(errors)).or_else(|| rust_crate.captures(errors))?;
    Some(format!(
        "it uses {}, which this machine lacks; add that library to `flags`, {REMEDY}",
        &found[1]
    ))
}

/// Says so if Python was asked for the code page of Windows.
fn encoding_of_windows(errors: &str) -> Option<String> {
    let unknown =
        || pattern!(r"(?:unknown encoding|encoding problem): ((?i-u:ansi|mbcs))").captures(errors);
    let found = errors.contains("encoding").then(unknown)??;
    Some(format!(
        "it asks for the encoding {}, which only Windows has; name the code page, {REMEDY}",
        &found[1]
    ))
}

/// Whether Visual Studio lets the `first` of these `errors` pass: a temporary object for a reference, a member
/// of a template's base without `this->`, `toupper` as an argument, `for each`, or a friend's parameter named as its class's.
fn is_permissive(first: &str, errors: &str) -> bool {
    let temporary = pattern!(
        r"\Acannot bind non-const lvalue reference of type .(?:std::|[A-Z]).* to an rvalue|\Athere are no arguments to "
    );
    let others = pattern!(
        r"(?x) \Ano\ matching\ function.*<unresolved\ overloaded.*\n.*[,\ ](?:std::)?(?:to(?:upper|lower)|is(?:al|digit|space|upper|lower|punct)[a-z]*)\ *\)
        | \Aexpected\ .\(.\ before\ .each | \Adeclaration\ of\ template\ parameter.*shadows.*\n(?:.*friend|.*template\ *<[^>\n]*>\ *\n)"
    );
    let is_operand = || {
        first.starts_with("no match for")
            && pattern!(r"cannot bind non-const lvalue reference of type .([A-Z][0-9A-Za-z_<>]*)&. to an rvalue of type .[A-Z]").is_match(errors)
    };
    temporary.is_match(first)
        || others.is_match(first)
        || is_operand()
        || first.lines().next().is_some_and(|line| line.contains("was not declared in this scope"))
            && pattern!(r"\A[^\n]*In member function [^\n]*<[A-Z][A-Za-z]*>::").is_match(errors)
}

/// Says what a compiler lacked, where it was a case's command that started it.
pub(super) fn lack_in_commands_build(errors: &str) -> Option<String> {
    if !errors.contains("error") && !errors.contains("CMake Error") {
        return encoding_of_windows(errors);
    }
    let wanted = pattern!(
        r"error: (?:no matching package named|failed to get|failed to download) `([0-9A-Za-z_-]+)"
    );
    if let Some(found) = wanted.captures(errors) {
        return Some(format!(
            "it needs the crate {}, which this machine lacks; remove that, {REMEDY}",
            &found[1]
        ));
    }
    lack_of_c23(errors).or_else(|| lack_in_build(errors)).or_else(|| newer_compiler_needed(errors))
}

/// Says so if the first of these `errors` is about a keyword of C23.
pub fn lack_of_c23(errors: &str) -> Option<String> {
    let first = errors.split(": error: ").nth(1)?;
    pattern!(r"\A(?:unknown type name .bool.|.(?:true|false|nullptr). undeclared)")
        .is_match(first)
        .then(|| format!("it uses the keywords of C23, as GCC 15 allows; install that, {REMEDY}"))
}

/// The name that the linker finds both in the program's `files` and in some other source.
pub(super) fn clash_with_case<'a>(errors: &'a str, files: &[File]) -> Option<&'a str> {
    let clash =
        || pattern!(r"([^\s:]+):[^\s]*: multiple definition of `([^']+)'; [^\s:]+:([^\s:]+):");
    let [one, name, other] =
        errors.contains("multiple def").then(|| clash().captures(errors))??.extract().1;
    let is_own = |path| files.iter().any(|file| file.name() == file_name(path));
    (name != "main" && is_own(one) != is_own(other)).then_some(name)
}
