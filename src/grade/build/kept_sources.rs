//! The text of the sources that the results keep.

use crate::content::decode;
use crate::grade::grader::Grader;
use crate::language;
use crate::model::{File, SourceInfo, escape_controls};

/// Sources are kept in the results up to this many bytes a file, and four times as many for a
/// submission.
const KEPT_SOURCE: u64 = 128 * 1024;

/// Lists files for the results, and stores the text of as many as there is room for. Code gets
/// its room first.
pub fn keep_sources(grader: &Grader, files: &[File]) -> Vec<SourceInfo> {
    let mut room = 4 * KEPT_SOURCE;
    let mut info = |file: &File| {
        let fits = file.data.len <= KEPT_SOURCE.min(room) && !language::is_vendored(&file.path);
        let bytes = fits.then(|| file.data.bytes().ok()).flatten();
        let text = bytes.map(|bytes| decode(&bytes)).filter(|text| !text.contains('\0'));
        room -= text.as_ref().map_or(0, |_| file.data.len);
        let keep = |text: String| grader.excerpts().keep_text(&escape_controls(text.as_bytes()));
        SourceInfo { path: file.path.clone(), digest: file.data.digest, text: text.and_then(keep) }
    };
    let languages = language::builtin();
    let mut ordered: Vec<_> = files.iter().enumerate().collect();
    ordered.sort_by_cached_key(|(_, file)| !language::is_own_code(file, &languages));
    let mut infos: Vec<_> = ordered.into_iter().map(|(index, file)| (index, info(file))).collect();
    infos.sort_by_key(|(index, _)| *index);
    infos.into_iter().map(|(_, info)| info).collect()
}
