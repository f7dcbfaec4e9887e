//! One TOML file being loaded: reading it, and turning its values into the model's.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::io::Read;
use std::ops::{Range, RangeInclusive};
use std::path::{Path, PathBuf};
use std::time::Duration;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use toml::de::DeTable;

use super::raw::{At, Files, Quantity, Text, Words, schema_of};
use super::schema::SchemaCheck;
use crate::builtin;
use crate::content::{SpillDir, decode, normalise, read_tree};
use crate::language;
use crate::model::{
    Data, FORMAT, File, GIB, Language, MIB, Tool, parse_duration, parse_size, show_size,
    stays_inside,
};
use crate::problem::mistakes::suggest;
use crate::problem::{Mistakes, fixtures, not_text, python_helpers};

const LARGEST: u64 = 16 * MIB;

pub struct Document<'a> {
    pub path: PathBuf,
    text: String,
    pub spill_dir: &'a SpillDir,
    pub mistakes: &'a RefCell<Mistakes>,
    /// The files and folders that it refers to, which are therefore not cases.
    pub claimed: RefCell<Vec<PathBuf>>,
}

impl<'a> Document<'a> {
    /// A file that does not exist reads as an empty one. One that cannot be parsed gives `None`.
    pub fn read<T: DeserializeOwned + JsonSchema + Default>(
        path: PathBuf,
        spill_dir: &'a SpillDir,
        mistakes: &'a RefCell<Mistakes>,
    ) -> Option<(Self, T)> {
        let mut document =
            Self { path, text: String::new(), spill_dir, mistakes, claimed: RefCell::default() };
        if document.path.symlink_metadata().is_err() {
            let misnamed = document.path.with_extension("toml.txt");
            if misnamed.exists() {
                mistakes.borrow_mut().in_file(
                    &misnamed,
                    "an editor seems to have added `.txt`; take it off the name",
                );
            }
            return Some((document, T::default()));
        }
        let mut bytes = Vec::new();
        let read = std::fs::File::open(&document.path)
            .and_then(|file| file.take(LARGEST + 1).read_to_end(&mut bytes));
        let refusal = match read {
            Err(error) => format!("cannot read it: {error}"),
            Ok(len) if len as u64 > LARGEST => format!(
                "it is larger than {}; keep large cases in .in and .out files",
                show_size(LARGEST)
            ),
            Ok(_) if normalise(&bytes).contains(&0) => {
                "it is not text, or is UTF-16 without a byte-order mark; save it as UTF-8".into()
            }
            Ok(_) => {
                document.text = decode(&bytes);
                return document.parse().map(|raw| (document, raw));
            }
        };
        mistakes.borrow_mut().in_file(&document.path, refusal);
        None
    }

    fn parse<T: DeserializeOwned + JsonSchema>(&self) -> Option<T> {
        let (mut table, errors) = DeTable::parse_recoverable(&self.text);
        // One typo often gives several errors, so only the first on each line is reported.
        let mut lines = Vec::new();
        for error in errors.iter().take(200) {
            let span = error.span().unwrap_or(0..0);
            let line_start = self.text[..self.text.floor_char_boundary(span.start)]
                .rfind('\n')
                .map_or(0, |end| end + 1);
            let line = self.text[line_start..].lines().next().unwrap_or("");
            let remedy = match () {
                () if line.contains(['“', '”', '‘', '’']) => {
                    "; replace the curly quotes with straight ones"
                }
                () if line.contains('\\') => "; in 'single quotes' a backslash is only a backslash",
                () => "",
            };
            if !lines.contains(&line_start) {
                lines.push(line_start);
                self.mistake(
                    span,
                    &format!(
                        "this is not valid TOML: {}{remedy}",
                        error.message().trim().replace('\n', "; ")
                    ),
                );
            }
        }
        if !errors.is_empty() {
            return None;
        }
        if let Some(format) = table.get_ref().get("format")
            && let Some(number) =
                format.get_ref().as_integer().filter(|number| number.as_str() != FORMAT.to_string())
        {
            self.mistake(format.span(), &format!("this file is in format {number}, but this judge reads format {FORMAT}; upgrade judge"));
            return None;
        }
        let schema = schema_of::<T>();
        let check = SchemaCheck { report: &|span, message| self.mistake(span, message) };
        check.conform_table(table.get_mut(), &schema, &schema);
        T::deserialize(toml::de::Deserializer::from(table))
            .map_err(|error| self.mistake(error.span().unwrap_or(0..0), error.message()))
            .ok()
    }

    pub fn dir(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new("."))
    }

    pub fn mistake(&self, span: Range<usize>, message: &str) {
        self.mistakes.borrow_mut().in_text(&self.path, &self.text, span, message);
    }

    /// Reports a mistake in `at`, and returns `None`.
    pub fn refuse<T, U>(&self, at: &At<T>, message: impl AsRef<str>) -> Option<U> {
        self.mistake(at.span(), message.as_ref());
        None
    }

    pub fn within<T: PartialOrd + Copy + std::fmt::Display>(
        &self,
        at: &At<T>,
        range: RangeInclusive<T>,
    ) -> Option<T> {
        if range.contains(at) {
            Some(**at)
        } else {
            self.refuse(at, format!("this must be from {} to {}", range.start(), range.end()))
        }
    }

    pub fn points(&self, at: &At<f64>) -> Option<f64> {
        self.within(at, 0.0..=1e9)
    }

    pub fn time(&self, at: &At<Quantity>) -> Option<Duration> {
        let time = match &**at {
            Quantity::Number(seconds) => Duration::try_from_secs_f64(*seconds).ok(),
            Quantity::Text(text) => parse_duration(text),
        };
        let in_range = time
            .filter(|time| (Duration::from_millis(1)..=Duration::from_secs(86_400)).contains(time));
        in_range.or_else(|| {
            self.refuse(
                at,
                "this must be a time from 1 ms to a day, such as 1.5, \"2s\" or \"500ms\"",
            )
        })
    }

    pub fn size(&self, at: &At<Quantity>, least: u64) -> Option<u64> {
        match &**at {
            Quantity::Number(number) => self.refuse(
                at,
                format!("a size needs its unit; write \"{number}MiB\" if that is what you mean"),
            ),
            Quantity::Text(text) => match parse_size(text) {
                Some(size) if (least..=1024 * GIB).contains(&size) => Some(size),
                Some(_) => {
                    self.refuse(at, format!("this must be from {} to 1024 GiB", show_size(least)))
                }
                None => self.refuse(
                    at,
                    "this must be a size with its unit, such as \"256MiB\" or \"1 GB\"",
                ),
            },
        }
    }

    /// Reads a command as a list of words. A single string is split as a shell would split it.
    pub fn words(&self, at: &At<Words>) -> Option<Vec<String>> {
        let words = match &**at {
            Words::One(line) => shlex::split(line).or_else(|| {
                self.refuse(at, "a quote is left open; or write a list, one item a word")
            })?,
            many => many.items(),
        };
        if words.iter().any(|word| word.contains('\0')) {
            self.refuse(at, "a command cannot hold a NUL")
        } else {
            Some(words)
        }
    }

    /// Resolves a path relative to this file's folder, and reports a mistake if it does not exist.
    pub fn existing<T>(&self, at: &At<T>, name: &str) -> Option<PathBuf> {
        let path = self.dir().join(name);
        if name.is_empty() || !path.exists() {
            let beside = std::fs::read_dir(path.parent().unwrap_or(self.dir()))
                .into_iter()
                .flatten()
                .flatten();
            let mut beside: Vec<_> =
                beside.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
            beside.sort();
            return self.refuse(
                at,
                format!(
                    "{} does not exist; {}",
                    path.display(),
                    suggest(crate::model::file_name(name), beside.iter().map(String::as_str))
                ),
            );
        }
        self.claimed.borrow_mut().push(path.clone());
        Some(path)
    }

    pub fn tool(&self, at: &At<String>) -> Option<Tool> {
        if let Some(name) = at.strip_prefix("builtin:") {
            let known = || builtin::ALL.iter().map(|builtin| builtin.name);
            return builtin::find(name).map(|builtin| Tool::Builtin(builtin.name)).or_else(|| {
                self.refuse(
                    at,
                    format!("there is no built-in `{name}`; {}", suggest(name, known())),
                )
            });
        }
        let mut files = self.tree(at, &self.existing(at, at)?)?;
        let entry = (files.len() == 1).then(|| files[0].path.clone());
        // A checker's `testlib.h` usually lies beside it.
        if files.len() == 1 {
            let folder = self.dir().join(&**at).with_file_name("");
            let mut read = 0;
            while let Some(text) = files.get(read).map(|file| file.data.start_of_text(1 << 16)) {
                for name in language::c::local_headers(&text).filter(|name| stays_inside(name)) {
                    if files.iter().all(|own| own.path != name) {
                        files.extend(
                            Data::from_file(&folder.join(name)).map(|data| File::new(name, data)),
                        );
                    }
                }
                read += 1;
            }
            if !self.dir().join(&**at).is_dir() {
                python_helpers::add_imported(&mut files, &folder);
            }
        }
        Some(Tool::Source { name: at.to_string(), files: files.into(), entry })
    }

    /// A checker or an interactor in one file gets the data beside it that it names.
    pub fn checking_tool(&self, at: &At<String>) -> Option<Tool> {
        let mut tool = self.tool(at)?;
        let path = self.dir().join(&**at);
        if let Tool::Source { files, .. } = &mut tool
            && path.is_file()
        {
            let text = decode(&files[0].data.head(1 << 18).unwrap_or_default());
            let names = language::pattern!(r#"(?-u)["']([\w/-]+\.(?:txt|csv|tsv|json|dat))["']"#);
            let names = BTreeSet::from_iter(
                names.captures_iter(&text).map(|found| found.extract::<1>().1[0]),
            );
            // A trial by hand may have left these.
            let of_run = language::pattern!(r"^(?:in|input|out|output|result|student|actual)\.");
            let read = |name: &str| {
                Some(File::new(name, Data::from_file(&path.with_file_name(name)).ok()?))
            };
            let data = names
                .into_iter()
                .filter(|name| stays_inside(name) && !of_run.is_match(name))
                .filter_map(read);
            *files = files.iter().cloned().chain(data).collect();
        }
        Some(tool)
    }

    fn tree<T>(&self, at: &At<T>, path: &Path) -> Option<Vec<File>> {
        read_tree(path, Path::new("/"), &[])
            .map_err(|error| self.mistake(at.span(), &error.to_string()))
            .ok()
    }

    pub fn text<T>(&self, at: &At<T>, text: &Text, binary: bool) -> Option<Data> {
        let data = match text {
            Text::Inline(word) if binary => self.spill_dir.keep(word.text().as_bytes()),
            Text::Inline(word) => {
                if word.text().contains("\r\n") {
                    self.mistakes.borrow_mut().warn_among(&self.path, not_text::WRITTEN_CRLF);
                }
                self.spill_dir.keep(&normalise(word.text().as_bytes()))
            }
            Text::Linked(link) => {
                let path = self.existing(at, &link.file)?;
                let data = self.spill_dir.read_case(&path, binary);
                data.inspect(|data| self.check_text(&path, data, binary))
            }
        };
        data.map_err(|error| self.mistake(at.span(), &format!("cannot read {error}"))).ok()
    }

    /// Warns if `data`, which was read from `path`, is neither declared `binary` nor plain text.
    pub fn check_text(&self, path: &Path, data: &Data, binary: bool) {
        if !binary {
            not_text::warn(path, data, &mut self.mistakes.borrow_mut());
        }
    }

    /// Checks that `name` is a path inside a working folder, and returns it.
    pub fn inner_name<T>(&self, at: &At<T>, name: &str) -> Option<String> {
        let name = name.trim_start_matches("./").trim_end_matches('/');
        if stays_inside(name) {
            Some(name.to_owned())
        } else {
            self.refuse(at, format!("`{name}` must be a path inside the working folder, without `..`; to take a file from elsewhere, write {{ \"NAME\" = {{ file = \"PATH\" }} }}"))
        }
    }

    /// As [`Self::files`], for those that a case places in the working folder.
    pub fn fixtures(&self, at: &At<Files>, binary: bool) -> Vec<File> {
        let known = self.claimed.borrow().len();
        let files = self.files(at, binary);
        for path in &self.claimed.borrow()[known..] {
            fixtures::warn_of_losses(path, &self.path, &mut self.mistakes.borrow_mut());
        }
        files
    }

    /// Reads a set of files. A listed path keeps its name, and a folder includes all its contents.
    pub fn files(&self, at: &At<Files>, binary: bool) -> Vec<File> {
        let copy = |name: &str, from: &str| {
            let path = self.existing(at, from)?;
            let mut files = self.tree(at, &path)?;
            for file in &mut files {
                let source = if path.is_dir() { path.join(&file.path) } else { path.clone() };
                file.path = self.inner_name(
                    at,
                    &if path.is_dir() {
                        format!("{}/{}", name.trim_end_matches('/'), file.path)
                    } else {
                        name.to_owned()
                    },
                )?;
                // An image or an archive among them is not text, and must not be normalised.
                if !binary && file.data.head(8192).is_ok_and(|head| !normalise(&head).contains(&0))
                {
                    file.data = self
                        .spill_dir
                        .read_case(&source, false)
                        .map_err(|error| self.mistake(at.span(), &error.to_string()))
                        .ok()?;
                    // Source is read in whichever encoding it has.
                    let is_its =
                        |own: &Language| own.extensions.iter().any(|e| e == file.extension());
                    if !language::builtin().iter().any(is_its) && !language::is_header(file) {
                        self.check_text(&source, &file.data, binary);
                    }
                }
            }
            Some(files)
        };
        match &**at {
            Files::Names(names) => {
                names.items().iter().filter_map(|name| copy(name, name)).flatten().collect()
            }
            Files::Contents(contents) => {
                let one = |(name, text): (&String, &Text)| match text {
                    Text::Linked(link) => copy(name, &link.file),
                    Text::Inline(_) => Some(vec![File::new(
                        self.inner_name(at, name)?,
                        self.text(at, text, binary)?,
                    )]),
                };
                contents.iter().filter_map(one).flatten().collect()
            }
        }
    }
}
