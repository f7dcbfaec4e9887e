//! Forms of code that work only with its author's system, notebook or tools.

use super::dependencies::read_text;
use super::lacking_in_build::REMEDY;
use super::make::is_makefile;
use super::pattern::pattern;
use super::table::is_vendored;
use crate::model::File;

/// Says so if one of `files` has such a form, which may be why it fails here.
pub fn foreign_form(files: &[File]) -> Option<String> {
    let mut own = files.iter().filter(|file| file.data.len <= 1 << 18 && !is_vendored(&file.path));
    let (path, form) = own.find_map(|file| Some((&file.path, form_in(file)?)))?;
    Some(format!("{path} has {form}; try it on a machine like its author's, {REMEDY}"))
}

fn form_in(file: &File) -> Option<&'static str> {
    let is_make = is_makefile(&file.path);
    if !is_make && !["py", "java", "js", "mjs", "rs", "sh", "toml"].contains(&file.extension()) {
        return None;
    }
    let text = read_text(file);
    let has = |signs: &[&str]| signs.iter().any(|sign| text.contains(sign));
    let starts_line =
        |signs: &[&str]| text.lines().any(|line| signs.iter().any(|sign| line.starts_with(sign)));
    let forms = match file.extension() {
        _ if is_make => vec![
            (
                has(&["# DO NOT DELETE"]) && has(&[" /usr/", " /Library/"]),
                "the paths of another system's headers",
            ),
            (has(&["Windows_NT"]) && !has(&["else", "?="]), "settings for Windows alone"),
        ],
        "py" => vec![
            (has(&["subprocess"]) && has(&["[\"py\",", "['py',"]), "Windows' launcher `py`"),
            (
                starts_line(&["!pip ", "%pip ", "%matplotlib", "get_ipython()"]),
                "a line for a notebook",
            ),
            (
                has(&["%#d", "%#m", "%#I", "%#H"]) && has(&["time", "date"]),
                "a date format of Windows",
            ),
            (
                has(&["environ", "getenv"])
                    && pattern!(
                        r#"(?:environ\[|getenv\()["'](?:USERNAME|USERPROFILE|APPDATA)["'][\])]"#
                    )
                    .is_match(&text),
                "a variable of Windows",
            ),
            (
                has(&["set_blocking("])
                    && pattern!(r"set_blocking\( *(?:[12]|sys\.std(?:out|err)[^,]*) *, *False")
                        .is_match(&text),
                "a call that makes its output non-blocking, which the sandbox ignores",
            ),
        ],
        "java" => vec![(
            has(&["System.in, \""])
                && pattern!(r#"System\.in, "(?i-u:cp|ibm|iso|latin|windows)"#).is_match(&text),
            "the encoding of another console",
        )],
        // Before Node 24 this is always false, so the program ends without a word.
        "js" | "mjs" => {
            vec![(has(&["import.meta.main"]), "`import.meta.main`, which needs Node 24")]
        }
        "sh" => vec![
            (
                has(&["\\d"])
                    && pattern!(r#"(?m)^[^#\n]*grep(?: -[A-OQ-Za-z]+)* +(?:'[^'\n]*|"[^"\n]*)\\d"#)
                        .is_match(&text),
                "`\\d` for a digit, as only a Mac's grep knows it",
            ),
            (
                has(&["grep"])
                    && !has(&["P ", "perl", "python"])
                    && pattern!(r#"(?m)^ *[A-Za-z_]+=["'][^"'\n]*\\d"#).is_match(&text),
                "`\\d` for a digit, as only a Mac's grep knows it",
            ),
            (
                has(&["wc -"])
                    && pattern!(
                        r#"wc -[lwc] +["$0-9A-Za-z_.{}]+ *\| *tr -s . . *\| *cut -d ?. . -f ?2"#
                    )
                    .is_match(&text),
                "a `cut` that counts on the spaces before the count of a Mac's `wc`",
            ),
        ],
        "rs" => vec![
            (starts_line(&["#![feature("]), "a feature of nightly Rust"),
            (has(&["var(\"CARGO_PKG"]), "a variable that only `cargo run` sets"),
        ],
        _ => vec![
            (starts_line(&["rustc-wrapper"]), "a wrapper for the compiler"),
            (starts_line(&["workspace=\"..", "workspace = \".."]), "a workspace above its folder"),
        ],
    };
    forms.into_iter().find(|(is_there, _)| *is_there).map(|(_, form)| form)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Data;

    #[test]
    fn only_what_needs_another_machine_is_found() {
        for (path, foreign, plain) in [
            ("a.py", "!pip install numpy", "# !pip install numpy"),
            ("a.py", "date.strftime('%#d')", "date.strftime('%d')"),
            ("a.py", "os.environ['USERNAME']", "USERNAME = input()"),
            ("A.java", "new Scanner(System.in, \"Cp850\")", "new Scanner(System.in, \"UTF-8\")"),
            ("a.py", "os.set_blocking(1, False)", "os.set_blocking(0, False)"),
            ("a.mjs", "if (import.meta.main) main();", "main(import.meta.url);"),
            ("a.sh", r"grep -cE '\d+' $1", r"grep -cP '\d+' $1"),
            (
                "a.sh",
                "wc -l $1 | tr -s ' ' | cut -d' ' -f2",
                "wc -l $1 | tr -s ' ' | cut -d' ' -f1",
            ),
            ("a.rs", "#![feature(test)]", "#![allow(unused)]"),
            (".cargo/config.toml", "rustc-wrapper = 'sccache'", "jobs = 2"),
            ("Makefile", "# DO NOT DELETE\na.o: /usr/include/a.h", "# DO NOT DELETE\na.o: a.h"),
            ("Makefile", "ifeq ($(OS),Windows_NT)\nendif", "ifeq ($(OS),Windows_NT)\nelse\nendif"),
        ] {
            let is_found = |text| foreign_form(&[File::new(path, Data::new(text))]).is_some();
            assert_eq!([foreign, plain].map(is_found), [true, false], "{foreign}");
        }
    }
}
