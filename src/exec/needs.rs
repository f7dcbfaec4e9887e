//! What a program's source shows that it needs of the sandbox and of the machine.

use std::collections::BTreeMap;

use bstr::ByteSlice;

use super::source_text::SourceText;
use crate::language::pattern;
use crate::model::{File, Provisions};
use crate::sandbox::{can_stand_in, has_locale, has_login_name};

/// The ways of reading letters that need a locale, whatever its country is.
const BY_ENCODING: [&str; 4] = ["wchar_t", "wprintf", "wcout", "mbstowcs"];

/// The ways of printing and of sorting that depend on the locale's country.
const BY_COUNTRY: [&str; 7] =
    ["%'", "strfmon", "currency(", "grouping", "strcoll", "strftime", "localeconv"];

/// These may depend on the country too, so no other locale can stand in for a program that has one.
const PERHAPS_BY_COUNTRY: [&str; 14] = [
    "imbue",
    "::global",
    "use_facet",
    "langinfo",
    "strxfrm",
    "wcscoll",
    "wcsftime",
    "strptime",
    "calendar",
    "locale.format",
    "locale.str",
    "locale.ato",
    "delocalize",
    "from locale",
];

#[derive(Default)]
pub struct Needs {
    pub provisions: Provisions,
    /// Whether it may have been written for the other kind of input, a file or a pipe.
    pub may_need_other_input: bool,
    /// Whether it makes one of the calls that may only be meant to clear the keyboard's buffer.
    pub rewinds_input: bool,
    /// Says what it asks of the machine in vain, and how to supply that.
    pub lack: Option<String>,
    /// The missing locale that the sandbox is to find a stand-in for.
    replaced_locale: Option<String>,
    /// Whether a locale could change what it prints. Many programs set one only for their prompts.
    pub prints_by_locale: bool,
    /// Whether it formats numbers for the country of the user's own locale.
    needs_country: bool,
}

impl Needs {
    pub fn of(files: &[File]) -> Self {
        let mut needs = Self::default();
        let (mut forks, mut seeks_input, mut seeks) = (false, false, false);
        let (mut locales, mut may_print_by_country) = (Vec::new(), false);
        for SourceText { text, is_c, is_python, is_shell } in SourceText::of_each(files) {
            let has = |word: &str| text.as_bytes().contains_str(word);
            if is_c || is_python {
                needs.provisions.login |= has("getlogin");
                needs.prints_by_locale |= BY_COUNTRY.into_iter().chain(BY_ENCODING).any(has);
                needs.needs_country |= formats_for_country(&text);
                locales.extend(locales_named_in(&text));
                may_print_by_country |= may_format_by_country(&text);
            }
            if is_shell {
                needs.provisions.login |= has("logname");
                if has("%'") && pattern!(r"(?-u)%'[\d.]*[dfi]\b").is_match(&text) {
                    let set =
                        pattern!(r#"(?-u)\b(?:LANG|LC_ALL|LC_NUMERIC)=["']?([a-z]{2}_[\w.@-]+)"#);
                    locales.extend(set.captures_iter(&text).map(|found| found[1].to_owned()));
                    (needs.prints_by_locale, may_print_by_country) = (true, true);
                }
            }
            if is_c && has("setlocale") && BY_ENCODING.into_iter().any(has) {
                needs.lack = needs.lack.take().or_else(|| locale_of_windows(&text));
            }
            if is_c {
                forks |= has("fork") && pattern!(r"(?-u)\bfork\s*\(\s*\)").is_match(&text);
                seeks_input |= seeks_standard_input(&text);
                needs.rewinds_input |= has("rewind(stdin") || has("fseek(stdin");
                seeks |= may_seek(&text) || has("poll(");
            }
        }
        // When a child exits, the C library moves the position of a file back to undo what the
        // parent has read ahead. The parent then reads those lines twice.
        needs.provisions.piped_input = forks && !seeks_input;
        needs.may_need_other_input = seeks_input || forks && seeks;
        if let Some(missing) = locales.iter().find(|name| !has_locale(name)) {
            match common_language(&locales).filter(|_| !may_print_by_country) {
                Some(language) => {
                    needs.provisions.stand_in_locale = Some(language);
                    needs.replaced_locale = Some(missing.clone());
                }
                None => needs.lack = Some(describe_missing(missing)),
            }
        }
        if needs.provisions.login && !has_login_name() {
            const NO_LOGIN: &str = "it calls `getlogin`, which finds no name here; \
                grade it as the user who has logged in, without `sudo`";
            needs.lack.get_or_insert_with(|| NO_LOGIN.into());
        }
        needs
    }

    /// Says what the program lacks in a case that sets the variables `env`, and how to supply it.
    pub fn lack_with(&self, env: &BTreeMap<String, String>) -> Option<String> {
        const NO_COUNTRY: &str = "it formats numbers for the user's locale, which has no country \
            here; install one, and name it as `LANG` under `env`";
        let is_set = || env.keys().any(|name| name == "LANG" || name.starts_with("LC_"));
        let unreplaced = self.replaced_locale.as_deref().filter(|_| !can_stand_in(env.iter()));
        let lack = self.lack.clone().or_else(|| unreplaced.map(describe_missing));
        lack.or_else(|| (self.needs_country && !is_set()).then(|| NO_COUNTRY.into()))
    }
}

/// Tells whether it seeks in its input, maps it or asks for its size. All of those need a file, but
/// seeking is also a common way to clear the keyboard's buffer.
fn seeks_standard_input(text: &str) -> bool {
    let is_input = |found: regex::Captures| {
        let [argument] = found.extract().1;
        let argument: String = argument.split_whitespace().collect();
        ["stdin", "0", "STDIN_FILENO", "fileno(stdin)"].contains(&argument.as_str())
    };
    let uses = || {
        pattern!(
            r"(?-u)\b(?:(?:rewind|[fl]seeko?|pread|fstat)\s*\(|MAP_(?:PRIVATE|SHARED|POPULATE)\s*,)\s*(\w+(?:\s*\(\s*\w+\s*\))?)\s*[,)]"
        )
    };
    may_seek(text)
        && (uses().captures_iter(text).any(is_input)
            || text.contains("seekg") && pattern!(r"(?-u)\bcin\s*\.\s*seekg").is_match(text))
}

fn may_seek(text: &str) -> bool {
    ["seek", "rewind", "mmap", "pread", "fstat"].into_iter().any(|word| text.contains(word))
}

fn formats_for_country(text: &str) -> bool {
    text.contains("setlocale")
        && pattern!(r#"(?-u)setlocale\s*\([\w. ]+,\s*(?:""|'')"#).is_match(text)
        && ["locale.currency(", "grouping=True", "%'", "strfmon"]
            .into_iter()
            .any(|word| text.contains(word))
}

/// The pattern finds Python's format `n`, which groups digits.
fn may_format_by_country(text: &str) -> bool {
    BY_COUNTRY.into_iter().chain(PERHAPS_BY_COUNTRY).any(|word| text.contains(word))
        || text.contains("setlocale") && pattern!(r#"(?-u)[:"'][\d.<>^+]*n[}"']"#).is_match(text)
}

/// The names of locales in a file that sets one. A name may reach the call through a variable.
fn locales_named_in(text: &str) -> Vec<String> {
    let sets_locale = text.contains("locale")
        && pattern!(r"(?-u)(?:set|new|\b)locale(?:\s+\w+)?\s*[({]").is_match(text);
    if !sets_locale {
        return Vec::new();
    }
    let name = pattern!(r#"(?-u)["']([a-z]{2}_[A-Z]{2}[\w.@-]{0,20})["']"#);
    name.captures_iter(text).map(|found| found[1].to_owned()).collect()
}

/// Windows names a locale by its language. The C library takes such a name for an old encoding, for
/// which `C.UTF-8` cannot stand in.
fn locale_of_windows(text: &str) -> Option<String> {
    let call = pattern!(r#"(?-u)setlocale\s*\(\s*\w+\s*,\s*"([A-Za-z][a-z]{3,20})""#);
    let name = call.captures(text)?.get(1)?.as_str();
    (!has_locale(name)).then(|| {
        format!(
            "it asks for the locale {name}, which this machine lacks; \
             try it by hand, and give the score in the adjustments file"
        )
    })
}

/// The language of the locales `names`, if one stand-in can serve for all of them. It has the
/// encoding UTF-8, and would hide a locale that is installed.
fn common_language(names: &[String]) -> Option<[char; 2]> {
    let language = names.first()?.get(..2)?;
    let is_served = |name: &String| {
        let encoding = name.split_once('.').map_or("utf8", |(_, encoding)| encoding);
        name.starts_with(language)
            && encoding.replace('-', "").eq_ignore_ascii_case("utf8")
            && !has_locale(name)
    };
    Vec::from_iter(language.chars()).try_into().ok().filter(|_| names.iter().all(is_served))
}

fn describe_missing(locale: &str) -> String {
    format!(
        "it asks for the locale {locale}, which this machine lacks; install it, as with `locale-gen`"
    )
}
