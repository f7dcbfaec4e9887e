//! Letting a program open its data files by the paths that work on its author's machine.

use std::collections::BTreeSet;

use super::arrange::clashes;
use super::dependencies::read_text;
use super::lost_folder::makes_folders;
use super::path_pieces::join_pieces;
use super::pattern::pattern;
use super::reading::Leniency;
use super::source::{Source, has_source_name};
use super::table::is_vendored;
use super::versions::{folder_of, is_hidden, is_in_old_folder, resolve, without_copy_mark};
use super::{PlanRequest, c};
use crate::model::{File, Note, NoteKind, file_name, stays_inside};

const LONGEST_PATH: usize = 255;

/// A string in a source that looks like the path of a file.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Literal {
    /// The index of the source.
    source: usize,
    /// The text between the quotes.
    text: String,
}

impl Literal {
    /// The path that the running program asks for.
    fn opened(&self) -> String {
        self.text.replace("\\\\", "\\").trim_start_matches("./").to_owned()
    }

    /// The same with slashes.
    fn meant(&self) -> String {
        self.opened().replace('\\', "/").trim_start_matches("./").to_owned()
    }
}

/// `handed_in` are the student's files, under the paths that they came with.
pub fn correct_data_paths(
    sources: &mut Vec<Source>,
    handed_in: &[File],
    request: PlanRequest,
    leniency: Leniency,
    notes: &mut Vec<Note>,
) {
    let is_data = |file: &&File| {
        !has_source_name(file, request.languages)
            && !c::is_header(file)
            && !is_hidden(&file.path)
            && !is_vendored(&file.path)
            && !is_in_old_folder(&file.path)
    };
    if leniency.reading.guesses() {
        respell_outputs(sources, request, notes);
    }
    let own: Vec<_> = handed_in.iter().filter(is_data).collect();
    let supplied = request.handin.supplied.iter().filter(is_data).map(|file| &file.path);
    let given: Vec<_> = leniency.case_files.iter().chain(supplied).collect();
    if own.is_empty() && given.is_empty() && request.outputs.is_empty() {
        return;
    }
    let guess = leniency.reading.guesses();
    // CLion starts a program in a build folder, and other editors in the folder of its source.
    let uses_cmake = handed_in.iter().any(|file| file.name() == "CMakeLists.txt");
    respell_folders(sources, guess, notes);
    if guess {
        respell_separators(sources, notes);
        join_pieces(sources, &Vec::from_iter(given.iter().copied().chain(request.outputs)), notes);
    }
    let literals = literals(sources);
    let folder_of_given = |literal: &Literal| {
        let path = literal.meant();
        given.iter().find_map(|own| Some(folder_before(&path, own)?.to_owned()))
    };
    let folders_of_given: BTreeSet<_> = literals.iter().filter_map(folder_of_given).collect();
    for literal in literals {
        let (opened, meant) = (literal.opened(), literal.meant());
        let is_output = |path: &String| file_name(path).eq_ignore_ascii_case(file_name(&meant));
        let is_there = sources.iter().any(|source| source.file.path == opened);
        let is_own = || {
            is_from_source(&literal, sources)
                && !given.iter().any(|path| file_name(path) == file_name(&meant))
        };
        if given.contains(&&opened)
            || request.outputs.contains(&opened)
            || meant.starts_with("../") && is_own()
        {
            continue;
        }
        // The name of a file that is to be written is a part of the answer, so its capitals are a guess.
        let is_spelt =
            |path: &&String| guess && is_output(path) || file_name(path) == file_name(&meant);
        let outputs = request.outputs.iter().filter(is_spelt);
        let known = given.iter().copied().chain(sources.iter().map(|own| &own.file.path));
        // A path that starts with a slash may be joined to the working folder.
        let joined = meant.strip_prefix('/').filter(|_| guess).and_then(|rest| {
            known.chain(outputs.clone()).find(|path| path.eq_ignore_ascii_case(rest))
        });
        let joined = joined.map(|path| format!("/{path}"));
        // An IDE starts the program above its source, or in a build folder.
        // So it does if the folder holds that source, or the files that the program is given.
        let is_around = |folder: &str| {
            let (source, start) = (&sources[literal.source], format!("{folder}/"));
            let is_home = |file: &File| {
                file.name() == source.file.name() && folder_of(&file.path).ends_with(&start)
            };
            folder == ".."
                || folder.split('/').any(|name| name == "src")
                || handed_in.iter().any(is_home)
                || folders_of_given.contains(folder)
        };
        // A folder that neither came along nor is made may have been around it too.
        let is_outer = |folder: &str| {
            is_around(folder)
                || !folder.is_empty()
                    && !leniency.folders.iter().any(|own| file_name(own) == file_name(folder))
                    && !makes_folders(&sources[literal.source].text)
        };
        let is_written = |path: &&String| {
            path.eq_ignore_ascii_case(&meant)
                || guess
                    && folder_before(&meant, path).is_some_and(is_outer)
                    && !request.leftovers.passed.contains(*path)
        };
        let written = outputs.clone().find(is_written).cloned();
        let is_in_doubt = written
            .as_ref()
            .and_then(|path| folder_before(&meant, path))
            .is_some_and(|folder| !is_around(folder));
        let is_settled = joined.is_some() || request.outputs.iter().any(is_output);
        let starts_below = uses_cmake || sources[literal.source].file.path.contains('/');
        let above = Some(meant.trim_start_matches("../"));
        let above = above.filter(|above| guess && starts_below && *above != meant);
        let is_meant = |path: &&String| path.eq_ignore_ascii_case(above.unwrap_or(&meant));
        let own_paths = sources.iter().map(|source| &source.file.path).filter(|_| above.is_some());
        let path = given.iter().copied().chain(own_paths).find(is_meant).cloned();
        let namesake = given_namesake(&literal, sources, &given, &own, request, guess)
            .filter(|_| path.is_none());
        // Another folder in place of the problem's may be a slip, unless the student's copy lies there.
        let is_in_doubt = is_in_doubt
            || namesake.as_ref().is_some_and(|given| {
                given.contains('/')
                    && !meant.to_lowercase().ends_with(&given.to_lowercase())
                    && meant.split_once('/').is_some_and(|(folder, _)| !is_around(folder))
                    && !own.iter().any(|file| file.path.ends_with(&meant))
            });
        let path = path.or(namesake);
        let path = path.or_else(|| below_lost_folder(&meant, sources, &own).filter(|_| guess));
        let path = if is_settled { joined.or(written) } else { path };
        let found = match path {
            Some(path) => {
                respell(&mut sources[literal.source], &literal.text, &path).then_some(path)
            }
            None if is_there || is_settled || request.leftovers.written.contains(&meant) => None,
            None => add_copy(sources, &literal, &own, guess),
        };
        if let Some(path) = found.filter(|path| *path != opened) {
            sources[literal.source].is_in_doubt |= is_in_doubt;
            let file = &sources[literal.source].file.path;
            let text = format!("In {file}, the path {opened} was read as {path}.");
            notes.push(Note::new(NoteKind::NameCorrected, text));
        }
    }
}

/// Whether the literal leads from the folder of its source to a file that is there, as a module's path does.
fn is_from_source(literal: &Literal, sources: &[Source]) -> bool {
    let Source { file, text, .. } = &sources[literal.source];
    let knows_place =
        ["__file__", "__dirname", "import.meta"].iter().any(|sign| text.contains(sign));
    let starts_there = |line: &str| {
        let before = line.split_once(&literal.text).map_or("", |(before, _)| before);
        pattern!(r"(?:require\(|import\(|from |import ).$").is_match(before)
            || knows_place && pattern!(r"(?:[,/+] *|URL\().$").is_match(before)
    };
    let path = resolve(folder_of(&file.path), &literal.meant());
    text.lines().any(starts_there)
        && sources.iter().any(|own| Some(&own.file.path) == path.as_ref())
}

/// The relative folder that the path `meant` has before `path`.
fn folder_before<'a>(meant: &'a str, path: &str) -> Option<&'a str> {
    let folder = meant.strip_suffix(path)?.strip_suffix('/')?.trim_end_matches('/');
    let is_absolute = meant.starts_with(['/', '~']) || folder.contains(':');
    (!is_absolute && !folder.contains(['{', '%', '$'])).then_some(folder)
}

/// Gives the right capitals to a file that a command or a test reads once the program has written it.
fn respell_outputs(sources: &mut [Source], request: PlanRequest, notes: &mut Vec<Note>) {
    let written = &request.leftovers.written;
    if written.is_empty() {
        return;
    }
    for literal in literals(sources).into_iter().filter(|own| !written.contains(&own.text)) {
        let source = &mut sources[literal.source];
        let meant = written.iter().filter(|path| path.eq_ignore_ascii_case(&literal.text)).min();
        if let Some(path) = meant.filter(|path| respell(source, &literal.text, path)) {
            let text =
                format!("In {}, the path {} was read as {path}.", source.file.path, literal.text);
            notes.push(Note::new(NoteKind::NameCorrected, text));
        }
    }
}

/// The program's own data file that `meant` leads to, through folders that were not handed in.
fn below_lost_folder(meant: &str, sources: &[Source], own: &[&File]) -> Option<String> {
    let is_handed_in =
        own.iter().any(|file| file.path.to_lowercase().ends_with(&meant.to_lowercase()));
    if is_handed_in || meant.starts_with(['/', '~']) || meant.contains([':', '{', '%', '$']) {
        return None;
    }
    let data = sources.iter().filter(|own| !own.supplied && own.language.is_none());
    data.map(|own| &own.file.path).find(|path| meant.ends_with(&format!("/{path}"))).cloned()
}

/// The one of the `given` files that the literal names in a folder of the student's choice, or with a
/// copy's mark. That is a guess, unless the student's `own` file there is a copy of the problem's.
fn given_namesake(
    literal: &Literal,
    sources: &[Source],
    given: &[&String],
    own: &[&File],
    request: PlanRequest,
    guess: bool,
) -> Option<String> {
    let meant = literal.meant();
    let name = without_copy_mark(file_name(&meant)).unwrap_or_else(|| file_name(&meant).to_owned());
    let namesakes: BTreeSet<_> = given.iter().filter(|path| file_name(path) == name).collect();
    let path = namesakes.first().filter(|_| namesakes.len() == 1)?;
    // The literal may be joined to the rest of that path. A program that is told the path needs none.
    if path.ends_with(&meant) || request.leftovers.passed.contains(**path) {
        return None;
    }
    // A program that also names the given file means two files.
    let is_named = |quote| sources[literal.source].text.contains(&format!("{quote}{path}{quote}"));
    if meant.starts_with(['/', '~'])
        || meant.contains([':', '{', '%', '$'])
        || ['"', '\''].into_iter().any(is_named)
    {
        return None;
    }
    let is_copy = || {
        let original = request.handin.supplied.iter().find(|file| file.path == ***path)?;
        let copy = own.iter().find(|file| file.path.ends_with(&meant))?;
        Some(read_text(copy) == read_text(original))
    };
    (guess || is_copy() == Some(true)).then(|| (**path).clone())
}

/// Gives the right capitals to the name of a data folder that a program joins to a file's name.
fn respell_folders(sources: &mut [Source], guess: bool, notes: &mut Vec<Note>) {
    let data = sources.iter().filter(|own| own.language.is_none() && !is_vendored(&own.file.path));
    let folders = data.filter_map(|own| Some(own.file.path.split_once('/')?.0.to_owned()));
    let folders: BTreeSet<_> = folders.collect();
    if folders.is_empty() {
        return;
    }
    for source in sources.iter_mut().filter(|source| !source.supplied) {
        let joined = pattern!(
            r#"(?:join|Path|Paths\.get|Path\.of|File)\([^"'\n]*["']([^"'\n/]+)["'] *(?:,|\) */)"#
        );
        let names = joined.captures_iter(&source.text).map(|found| found[1].to_owned());
        for text in BTreeSet::from_iter(names.filter(|name| !folders.contains(name))) {
            let Some(folder) = folders.iter().find(|own| own.eq_ignore_ascii_case(&text)) else {
                continue;
            };
            let note = format!("In {}, the path {text} was read as {folder}.", source.file.path);
            if respell(source, &text, folder) {
                notes.push(Note::new(NoteKind::NameCorrected, note));
            }
        }
        if !guess {
            continue;
        }
        // The rest of such a path is filled in while the program runs.
        let start = pattern!(r#"(?-u)(["'`])([\w-]+)(?:/|\\\\)([\w-]*(?:[{%$]|["'] *\+))"#);
        let respelt = |found: &regex::Captures| {
            let is_meant = |own: &&String| own.eq_ignore_ascii_case(&found[2]);
            match folders.get(&found[2]).or_else(|| folders.iter().find(is_meant)) {
                Some(folder) => format!("{}{folder}/{}", &found[1], &found[3]),
                None => found[0].to_owned(),
            }
        };
        let lines = source.text.split_inclusive('\n');
        let text =
            lines.map(
                |line| if may_open(line) { start.replace_all(line, respelt) } else { line.into() },
            );
        if source.rewrite(text.collect()) {
            let note =
                format!("In {}, a folder's name was read as Windows reads it.", source.file.path);
            notes.push(Note::new(NoteKind::NameCorrected, note));
        }
    }
}

/// Writes a slash for a backslash that is joined to the name of a file.
fn respell_separators(sources: &mut [Source], notes: &mut Vec<Note>) {
    for source in sources.iter_mut().filter(|own| !own.supplied && own.text.contains(r"\\")) {
        let part = pattern!(
            r#"(?-u)(?:\+ *["']|["'][\w.-]+|\}|%s)\\\\(?:["'] *\+|[{$%]|[\w-]+\.\w{1,8}["'`] *[),;])|(?:dir"|cwd\()\) *\+ *["'](?:\\\\[\w.-]*)+"#
        );
        // A whole path in one string is mended elsewhere, and only if there is such a file.
        let with_slash = |found: &regex::Captures| {
            let is_whole = found[0].starts_with(['"', '\'']) && found[0].ends_with([')', ',', ';']);
            if is_whole { found[0].to_owned() } else { found[0].replace(r"\\", "/") }
        };
        let lines = source.text.split_inclusive('\n');
        let is_path =
            |line: &str| may_open(line) || line.contains("sprintf") || line.contains("snprintf");
        let text =
            lines.map(
                |line| if is_path(line) { part.replace_all(line, with_slash) } else { line.into() },
            );
        if source.rewrite(text.collect()) {
            let text =
                format!("In {}, a backslash in a path was read as a slash.", source.file.path);
            notes.push(Note::new(NoteKind::NameCorrected, text));
        }
    }
}

/// Whether the strings on a line may be paths to open, and not text to print or to compare.
fn may_open(line: &str) -> bool {
    let has = |words: &[&str]| words.iter().any(|word| line.contains(word));
    has(&["open", "File", "fstream", "Path", "read", "Writer("])
        || !has(&["print", "puts", "<<", "console.", "write", "==", "cmp", "equals", "include"])
}

fn literals(sources: &[Source]) -> BTreeSet<Literal> {
    let mut found = BTreeSet::new();
    for (index, source) in sources.iter().enumerate() {
        if source.supplied || is_vendored(&source.file.path) {
            continue;
        }
        let path = pattern!(r#"["']([^"'\n]+\.[0-9A-Za-z]{1,8})["']"#);
        let lines = source.text.lines().filter(|line| may_open(line));
        // Outside a raw string, such a backslash is no separator on any machine.
        let is_escape = |line: &&str| {
            pattern!(r#"[^rR]["'][0-9A-Za-z_. -]*\\[abfnrtv][^"'\n]*\.[a-z]+["']"#).is_match(line)
        };
        let texts = lines.filter(|line| !is_escape(line)).flat_map(|line| path.captures_iter(line));
        // In `"$(dirname "$0")/a.txt"`, the third quote opens no string.
        let texts = texts.filter(|text| text[1].len() <= LONGEST_PATH && !text[1].starts_with(')'));
        found.extend(texts.map(|text| Literal { source: index, text: text[1].to_owned() }));
    }
    found
}

/// Writes `path` in place of the literal, so that the program opens what each case gives it.
fn respell(source: &mut Source, literal: &str, path: &str) -> bool {
    let respelt = |line: &str| {
        let quotes = ['"', '\''].into_iter().filter(|_| may_open(line));
        quotes.fold(line.to_owned(), |line, quote| {
            line.replace(&format!("{quote}{literal}{quote}"), &format!("{quote}{path}{quote}"))
        })
    };
    let text = source.text.split_inclusive('\n').map(respelt).collect();
    source.rewrite(text)
}

/// Puts a copy of the file that the literal means where the program looks for it, and returns the
/// file's own path. With `guess`, the program may have been started in any of its folders.
fn add_copy(
    sources: &mut Vec<Source>,
    literal: &Literal,
    own: &[&File],
    guess: bool,
) -> Option<String> {
    let (opened, meant) = (literal.opened(), literal.meant());
    let ending = format!("/{}", meant.to_ascii_lowercase());
    let ends_alike =
        |file: &&&File| format!("/{}", file.path.to_ascii_lowercase()).ends_with(&ending);
    let file = own.iter().filter(ends_alike).min_by_key(|file| file.path.len())?;
    // Folders that wrap the program have been taken away, so its path may now be shorter.
    let is_it = |source: &&Source| {
        source.file.data.digest == file.data.digest && file.path.ends_with(&source.file.path)
    };
    let now = sources.iter().find(is_it).map(|source| source.file.path.as_str());
    let folder = folder_of(&sources[literal.source].file.path);
    let is_beside = now.is_some_and(|now| now.eq_ignore_ascii_case(&format!("{folder}{meant}")));
    let is_at_top = now.is_some_and(|now| now.len() <= meant.len());
    let mut places = Vec::new();
    places.extend(is_beside.then(|| format!("{folder}{opened}")));
    places.extend((is_at_top || guess).then_some(opened));
    let mut is_added = false;
    for path in places.into_iter().filter(|path| stays_inside(path)) {
        if !sources.iter().any(|source| clashes(&source.file.path, &path)) {
            sources.push(Source::data(File::new(path, file.data.clone())));
            is_added = true;
        }
    }
    is_added.then(|| file.path.clone())
}
