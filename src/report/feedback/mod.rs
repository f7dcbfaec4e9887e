//! `feedback/`: a page for each student, under a unique file name.
//!
//! Each page starts with a mark that names its own file. Only a file with that mark is ever replaced or
//! removed, so an instructor's notes are safe in the folder, and so is a renamed copy of a page.

mod page;

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};

use rayon::prelude::*;

use super::update::Update;
use super::view::View;
use crate::content::with_path;
use crate::model::Digest;

fn mark(name: &str) -> String {
    format!("<!doctype html>\n<!-- judge feedback: {name} -->\n")
}

/// `folder` is the name of the pages' folder among the reports.
pub fn write(view: View, update: &Update, folder: &str) -> io::Result<()> {
    let dir = update.path(folder);
    fs::create_dir_all(&dir).map_err(with_path(&dir))?;
    let names = file_names(view.students.iter().map(|student| student.id.as_str()));
    let wanted: HashSet<_> = names.iter().map(String::as_str).collect();
    let mut present = HashSet::new();
    for entry in fs::read_dir(&dir).map_err(with_path(&dir))? {
        let entry = entry.map_err(with_path(&dir))?;
        let Ok(name) = entry.file_name().into_string() else { continue };
        if wanted.contains(name.as_str()) {
            present.insert(name);
        } else if entry.file_type()?.is_file() {
            let mut head = mark(&name).into_bytes();
            let read = File::open(entry.path()).and_then(|mut file| file.read_exact(&mut head));
            if read.is_ok() && head == mark(&name).as_bytes() {
                update.remove(&format!("{folder}/{name}"))?;
            }
        }
    }
    view.by_student().par_iter().zip(&names).try_for_each(|(view, name)| {
        let (mut html, in_reports) = (mark(name), format!("{folder}/{name}"));
        page::render(view, &mut html).map_err(io::Error::other)?;
        if present.contains(name) {
            let path = dir.join(name);
            let old = fs::read(&path).map_err(with_path(&path))?;
            if old == html.as_bytes() {
                update.record(&in_reports, Digest::of_bytes(&old));
                return Ok(());
            }
            // A power cut can leave one of our own files empty.
            if !old.is_empty() && !old.starts_with(mark(name).as_bytes()) {
                let cause = "a file that judge did not write is in the way";
                return Err(with_path(&path)(io::Error::new(ErrorKind::AlreadyExists, cause)));
            }
        }
        update.write(&in_reports, |_| true, |out| out.write_all(html.as_bytes()))
    })
}

/// Whether an id can be a file's name as it stands, on any system that the page may be sent to.
fn is_plain(id: &str) -> bool {
    let stem = id.split('.').next().unwrap_or_default().to_ascii_lowercase();
    let is_device = matches!(
        stem.as_bytes(),
        b"con"
            | b"prn"
            | b"aux"
            | b"nul"
            | [b'c', b'o', b'm', b'0'..=b'9']
            | [b'l', b'p', b't', b'0'..=b'9']
    );
    id.len() <= 100
        && !is_device
        && id.starts_with(|c: char| c.is_ascii_alphanumeric())
        && id.chars().all(|c| c.is_ascii_alphanumeric() || "-_.@".contains(c))
}

/// Names each page `ID.html` where that is safe. Any other name is the safe part of the id, a `~`
/// and its digest. The names differ even where upper and lower case count as the same.
fn file_names<'a>(ids: impl Iterator<Item = &'a str> + Clone) -> Vec<String> {
    let mut alike: HashMap<String, usize> = HashMap::new();
    ids.clone().for_each(|id| *alike.entry(id.to_ascii_lowercase()).or_default() += 1);
    let name = |id: &str| {
        if is_plain(id) && alike[&id.to_ascii_lowercase()] == 1 {
            return format!("{id}.html");
        }
        // Some file systems store accents in another form, under which the mark would not match.
        let kept = id.chars().take(60).map(|c| if c.is_ascii_alphanumeric() { c } else { '_' });
        let digest = Digest::of_bytes(id.as_bytes()).to_string();
        format!("{}~{}.html", kept.collect::<String>(), &digest[..20])
    };
    ids.map(name).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_safe_and_distinct() {
        let long = "é".repeat(300);
        let ids = ["Bob", "ann", "Ann", "../x", ".._x", "", ".", "-rf", "nul.c", "李", "王", &long];
        let names = file_names(ids.into_iter());
        assert_eq!(names[0], "Bob.html");
        let folded: HashSet<_> = names.iter().map(|name| name.to_lowercase()).collect();
        assert_eq!(folded.len(), ids.len());
        for name in &names[1..] {
            let (kept, _) = name.split_once('~').unwrap();
            assert!(
                name.len() < 100 && kept.bytes().all(|c| c.is_ascii_alphanumeric() || c == b'_')
            );
        }
    }
}
