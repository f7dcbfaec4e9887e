//! One file of a submission, with what planning needs to know about it.

use std::io;

use super::pattern::{is_match, pattern};
use super::table::{all_facts, is_listed, is_vendored, shared_words};
use super::versions::{folder_of, is_hidden};
use super::{c, java, javascript, python, shebang};
use crate::content::{decode, is_unicode, normalise};
use crate::model::{Data, File, Language, MIB, file_name, split_extension};

/// Larger files are data, whatever their names.
pub const LARGEST_SOURCE: u64 = 16 * MIB;

pub struct Source<'a> {
    pub file: File,
    pub language: Option<&'a Language>,
    /// The text of a source file or script.
    pub text: String,
    /// Whether it is a native program.
    pub native: bool,
    /// Whether the problem supplied it.
    pub supplied: bool,
    /// Whether any `main` in it has been set aside.
    pub is_library: bool,
    /// Whether it is an old script, which is there only in case the program names it.
    pub is_set_aside: bool,
    /// Whether it is a script of the problem's that starts the program, though its name does not say so.
    pub drives: bool,
    /// Whether what was forgiven in it may as well be a mistake.
    pub is_in_doubt: bool,
    /// What its author wrote, if it is source or a script.
    pub as_written: Option<Data>,
    /// The bytes that their editor saved, if those are not plain UTF-8.
    pub as_saved: Option<Data>,
}

impl<'a> Source<'a> {
    /// Source and scripts become clean UTF-8, as their authors saw them.
    pub fn read(mut file: File, supplied: bool, languages: &'a [Language]) -> io::Result<Self> {
        let head = file.data.head(256)?.into_owned();
        let start = decode(&head);
        let language = language_of(file.name(), start.lines().next().unwrap_or(""), languages);
        let native =
            is_machine_code(&head) && !c::is_object_file(&file) && !c::is_shared_library(&file);
        let is_marker = languages.iter().any(|language| language.markers.contains(&file.path));
        let is_code =
            language.is_some() || is_marker || start.starts_with("#!") || c::is_header(&file);
        let (mut text, mut as_saved) = (String::new(), None);
        if is_code && file.data.len <= LARGEST_SOURCE && !native {
            let bytes = file.data.bytes()?;
            text = decode(&bytes);
            // Old DOS editors end a file with Ctrl-Z.
            if let Some(rest) = text.trim_end().strip_suffix('\x1a') {
                text.truncate(rest.len());
            }
            // In Shift JIS, GBK and Big5 a letter may end in the byte of a backslash, which would
            // make the next line a part of the comment.
            if !is_unicode(&bytes) {
                text = pattern!(r"(?m)(//.*[^\x00-\x7f])\\$").replace_all(&text, "$1").into_owned();
            }
            if text.as_bytes() != &*bytes && python::allows_conversion(&bytes, &mut text) {
                log::debug!("converting {} to plain UTF-8", file.path);
                as_saved = Some(file.data.clone());
                file.data = Data::new(&text);
            }
        }
        file.executable |= native || text.starts_with("#!");
        let language = language.filter(|_| !native);
        let as_written = (!text.is_empty()).then(|| file.data.clone());
        Ok(Self { language, text, native, supplied, as_written, as_saved, ..Self::data(file) })
    }

    /// A file of the student's that is no part of the program, whatever it holds.
    pub fn data(file: File) -> Self {
        let text = String::new();
        Self {
            file,
            language: None,
            text,
            native: false,
            supplied: false,
            is_library: false,
            is_set_aside: false,
            drives: false,
            is_in_doubt: false,
            as_written: None,
            as_saved: None,
        }
    }

    /// Replaces its text, and says whether that changed it. A file that keeps an encoding of its
    /// own stays as it is.
    pub fn rewrite(&mut self, text: String) -> bool {
        let changes = text != self.text && self.file.data.len == self.text.len() as u64;
        if changes {
            (self.file.data, self.text) = (Data::new(&text), text);
        }
        changes
    }

    /// Whether its language runs source, so that a file counts only if the program names it.
    pub fn is_interpreted(&self) -> bool {
        self.language.is_some_and(|own| own.run.iter().any(|word| word.contains("{entry}")))
    }

    /// Whether it is C or C++, or a header.
    pub fn is_c_family(&self) -> bool {
        self.language.is_some_and(|language| ["c", "cpp"].contains(&language.name.as_str()))
            || c::is_header(&self.file)
    }

    /// Whether it holds what its language starts from. In most scripting languages any file does.
    pub fn has_main(&self) -> bool {
        let Some(language) = self.language.filter(|_| !self.is_library) else { return false };
        language.main.as_ref().is_none_or(|main| {
            let code = c::unconditional_lines(&c::without_comments_and_strings(&self.text));
            is_match(main, &code)
                && !(java::is_source(&self.file) && java::only_overloads_main(&code))
        })
    }

    /// Whether it has a `main` in a language where only some files have one.
    pub fn declares_main(&self) -> bool {
        self.language.is_some_and(|language| language.main.is_some()) && self.has_main()
    }

    /// Whether it is source, a script or a native program.
    pub fn is_runnable(&self) -> bool {
        self.language.is_some() || self.text.starts_with("#!") || self.native
    }

    /// Whether it looks like the output of an earlier build.
    pub fn is_build_output(&self) -> bool {
        let extension = self.file.extension();
        self.native && ["", "out", "exe", "bin"].contains(&extension)
            || is_listed(extension, |facts| &facts.compiled)
    }

    /// Whether it is a Mac's executable, object file or library, which this machine cannot use, though Make
    /// would take it for up to date.
    pub fn is_from_mac(&self) -> bool {
        const STARTS: [&[u8]; 3] = [b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"!<arch>\n#1/"];
        !cfg!(target_vendor = "apple")
            && ["", "out", "o", "a"].contains(&self.file.extension())
            && self
                .file
                .data
                .head(16)
                .is_ok_and(|head| STARTS.iter().any(|own| head.starts_with(own)))
    }

    pub fn is_named(&self, name: &str) -> bool {
        self.file.path == name || self.file.name() == name
    }

    pub fn is_namesake_of(&self, other: &Self) -> bool {
        self.file.name().eq_ignore_ascii_case(other.file.name())
    }

    /// Whether it imports `other`. A test does not count, since it may import the program itself.
    pub fn imports(&self, other: &Self) -> bool {
        !self.is_test() && self.has_import_of(other)
    }

    pub fn has_import_of(&self, other: &Self) -> bool {
        let signs = &shared_words().import_signs;
        let is_import = |line: &&str| signs.iter().any(|sign| line.contains(sign));
        let mut names = self.text.lines().filter(is_import).flat_map(module_names);
        self.file.path != other.file.path
            && (names.any(|name| name == other.file.stem())
                || javascript::imports_as_folder(&self.file, &self.text, &other.file))
    }

    /// The names of the files that it includes in quotes.
    pub fn includes(&self) -> impl Iterator<Item = &str> {
        self.text.lines().filter_map(c::quoted_include).map(file_name)
    }

    pub fn is_test(&self) -> bool {
        let stem = self.file.stem().to_lowercase();
        // Beginners often call their one Java package `test`.
        let is_for_tests = |folder: &str| {
            ["test", "tests", "__tests__"].contains(&folder)
                && !(java::is_source(&self.file)
                    && java::package_of(&self.text).is_some_and(|own| own == folder))
        };
        stem.starts_with("test")
            || folder_of(&self.file.path).split('/').any(is_for_tests)
            || ["_test", "_tests", ".test", ".spec", ".config"]
                .iter()
                .any(|end| stem.ends_with(end))
            || ["Test", "Tests"].iter().any(|end| self.file.stem().ends_with(end))
            || is_listed(&stem, |facts| &facts.test_stems)
    }

    /// Whether it is a test that a compiler could not build without its framework.
    pub fn is_framework_test(&self) -> bool {
        let mut frameworks = all_facts().filter_map(|facts| facts.test_framework.as_ref());
        self.is_test() && frameworks.any(|pattern| is_match(pattern, &self.text))
    }

    pub fn is_named_main(&self) -> bool {
        let stem = self.file.stem().to_lowercase();
        ["main", "driver"].contains(&stem.as_str()) || is_listed(&stem, |facts| &facts.main_stems)
    }

    /// Whether the problem supplied it for programs to start from.
    pub fn is_driver(&self) -> bool {
        let is_main = || self.declares_main() || self.language.is_some() && self.is_named_main();
        self.drives || self.supplied && is_main()
    }
}

/// The words in `text` that could be the names of modules.
pub fn module_names(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '-')
}

/// The names and keywords in `code`.
pub fn identifiers(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// Whether its extension is that of one of `languages`.
pub fn has_source_name(file: &File, languages: &[Language]) -> bool {
    language_of(file.name(), "", languages).is_some()
}

/// Whether it is source or a header, and not in a tool's folder or among other people's code.
pub fn is_own_code(file: &File, languages: &[Language]) -> bool {
    (has_source_name(file, languages) || c::is_header(file))
        && !is_hidden(&file.path)
        && !is_vendored(&file.path)
}

/// Whether a file on its own could be a program.
pub fn is_runnable(name: &str, head: &[u8], languages: &[Language]) -> bool {
    language_of(name, "", languages).is_some()
        || shebang::is_named_as_shell_script(name)
        || is_machine_code(head)
        || normalise(head).starts_with(b"#!")
}

/// Whether a file that a build made can be started. Linkers mark libraries as executable too.
pub fn is_program(file: &File) -> bool {
    file.executable && !c::is_shared_library(file)
}

fn is_machine_code(head: &[u8]) -> bool {
    let magic: &[&[u8]] =
        if cfg!(target_vendor = "apple") { &[b"\xcf\xfa\xed\xfe"] } else { &[b"\x7fELF"] };
    magic.iter().any(|magic| head.starts_with(magic))
}

fn language_of<'a>(
    name: &str,
    first_line: &str,
    languages: &'a [Language],
) -> Option<&'a Language> {
    let extension = split_extension(name).1;
    let with = |extension: &str| {
        let fits = |language: &&Language| {
            language.extensions.iter().any(|own| own == extension)
                && language
                    .shebang
                    .as_ref()
                    .is_none_or(|word| first_line.starts_with("#!") && first_line.contains(word))
        };
        // The last wins, so that a problem's own language can take over an extension.
        languages.iter().rfind(fits)
    };
    with(extension).or_else(|| with(&extension.to_lowercase().replace("pyw", "py")))
}
