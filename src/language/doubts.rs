//! Hand-ins that must not be scored as they are, since only staff can say what was meant.

use std::collections::BTreeSet;

use super::pattern::pattern;
use super::source::{Source, is_runnable};
use super::versions::{is_older_version, is_version};
use super::{PlanRequest, Unplanned, c, entry, scripts};
use crate::model::{File, Language, list};

/// Keeps another program of the student's from earning points for a required file that is blank.
pub fn check_required_is_filled(
    sources: &[Source],
    first: &Source,
    request: PlanRequest,
) -> Result<(), Unplanned> {
    let is_required =
        |own: &&Source| own.language.is_some() && request.handin.required.contains(&own.file.path);
    match Vec::from_iter(sources.iter().filter(is_required))[..] {
        [only]
            if scripts::is_blank(only)
                && first.declares_main()
                && !first.supplied
                && !first.is_named_main()
                && !request.names(&first.file.path) =>
        {
            let (current, other) = (only.file.path.clone(), first.file.path.clone());
            Err(Unplanned::StandIn { current, other })
        }
        _ => Ok(()),
    }
}

/// A blank `main.c` beside a program in `main2.c` may be unfinished work, or just an unused file.
pub fn check_main_is_filled(sources: &[Source], first: &Source) -> Result<(), Unplanned> {
    let is_rival = |own: &&Source| {
        own.declares_main()
            && !own.supplied
            && is_version(&own.file.path, &first.file.path)
            && !is_older_version(&own.file.path, &first.file.path)
    };
    match sources.iter().find(is_rival).filter(|_| !first.has_main() && scripts::is_blank(first)) {
        Some(other) => {
            let (current, other) = (first.file.path.clone(), other.file.path.clone());
            Err(Unplanned::StandIn { current, other })
        }
        None => Ok(()),
    }
}

/// Keeps a draft from earning points for the file that was meant to hold `main`, and has a slip in it.
pub fn check_main_is_spelt(
    sources: &[Source],
    first: &Source,
    request: PlanRequest,
) -> Result<(), Unplanned> {
    if !first.declares_main()
        || first.supplied
        || first.is_named_main()
        || request.names(&first.file.path)
    {
        return Ok(());
    }
    let is_meant = |own: &&Source| {
        let slip = || {
            let code = c::without_comments_and_strings(&own.text);
            pattern!(r"(?-u)\b(?:int|void|fn)\s+(?:[Mm](?:ain|ian|ani|aim|an)|MAIN)\s*\(")
                .is_match(&code)
        };
        !own.supplied
            && own.language == first.language
            && (own.is_named_main()
                || request.names(&own.file.path)
                || own.file.stem().eq_ignore_ascii_case(request.problem))
            && !own.has_main()
            && !own.is_library
            && !entry::is_part_of(own, first)
            && slip()
    };
    let Some(meant) = sources.iter().find(is_meant) else { return Ok(()) };
    Err(Unplanned::StandIn { current: meant.file.path.clone(), other: first.file.path.clone() })
}

/// A document may quote source, and is no program for that.
const DOCUMENTS: [&str; 9] = ["doc", "docx", "htm", "html", "log", "md", "pdf", "rst", "tex"];

/// These are zip files too.
const PACKED_DOCUMENTS: [&str; 10] =
    ["docx", "jar", "key", "numbers", "odp", "ods", "odt", "pages", "pptx", "xlsx"];

/// Whether it is a notebook, TypeScript, an archive that was not opened, or source under another one.
pub(super) fn may_hold_source(file: &File, languages: &[Language]) -> bool {
    let plain = pattern!(r"(?: ?\([0-9]+\)|[.-][0-9]+|\.gz|\.rtf| +)$").replace(file.name(), "");
    let is_packed = || {
        let head = file.data.head(4).unwrap_or_default();
        [&b"PK\x03\x04"[..], b"\x1f\x8b", b"BZh9", b"\xfd7zX"]
            .iter()
            .any(|start| head.starts_with(start))
    };
    let looks_like_source = || {
        let start = pattern!(
            r"(?m)^(?:#include *[<\x22]|def \w+\(.*:|public class \w+|.*\binput\(.*\)|.*console\.log\(|fn main\(|echo .*\$)"
        );
        start.is_match(&String::from_utf8_lossy(&file.data.head(4096).unwrap_or_default()))
    };
    matches!(file.extension(), "ipynb" | "ts" | "rar" | "7z")
        || !DOCUMENTS.contains(&file.extension().to_lowercase().as_str())
            && !is_runnable(file.name(), b"", languages)
            && !c::is_header(file)
            && looks_like_source()
        || plain != file.name() && is_runnable(&plain, b"", languages)
        || !PACKED_DOCUMENTS.contains(&file.extension().to_lowercase().as_str()) && is_packed()
}

pub fn nothing_runnable(files: &[File], request: PlanRequest) -> Unplanned {
    let languages = request.languages;
    if let Some(file) = files.iter().find(|file| may_hold_source(file, languages)) {
        return Unplanned::OtherForm(file.path.clone());
    }
    let extensions = languages.iter().flat_map(|language| language.extensions.first());
    let known: BTreeSet<_> = extensions.map(|extension| format!(".{extension}")).collect();
    Unplanned::Missing(format!(
        "nothing runnable in {}: expected source ({}), a script with a #! line, or an executable",
        list(files.iter().map(|file| &file.path), 5),
        list(known, 20)
    ))
}
