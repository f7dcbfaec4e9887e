//! Unpacking zip and tar archives into private folders, within bounds.
//!
//! Every path is rebuilt from its harmless parts. Links are dealt with after all else is written, and
//! only if they lead to a file of the same archive. So nothing is written or read outside the folder.

use std::fs::{self, File, OpenOptions};
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use flate2::bufread::MultiGzDecoder;
use zip::result::ZipError;

use crate::content::{decode, is_junk};
use crate::model::{GIB, MIB, show_size};

#[derive(Clone, Copy)]
pub struct Bounds {
    bytes: u64,
    entries: usize,
    /// A class keeps its links, and `.git`, which tells when a clone was last changed.
    class: bool,
}

impl Bounds {
    pub const CLASS: Self = Self { bytes: 8 * GIB, entries: 500_000, class: true };
    pub const STUDENT: Self = Self { bytes: 256 * MIB, entries: 20_000, class: false };
}

/// For all the archives of one run together.
const MOST_BYTES: u64 = 16 * GIB;
const DEEPEST: usize = 40;

/// Each finishes a sentence that starts with the archive's name.
#[derive(Debug, thiserror::Error)]
pub enum Unopened {
    #[error("is damaged, or is not an archive ({0})")]
    Damaged(String),
    #[error("is locked with a password")]
    Locked,
    #[error("unpacks to more than {} or {} files", show_size(*.0), .1)]
    TooLarge(u64, usize),
    #[error("is packed in a way that the judge cannot read; unpack it in its place")]
    Unsupported,
    #[error("could not be unpacked ({0}); check its permissions, and the room in TMPDIR")]
    Machine(#[from] io::Error),
}

const READABLE: [&str; 4] = [".zip", ".tar.gz", ".tgz", ".tar"];
/// Work in these is left ungraded, rather than called missing.
const FOREIGN: [&str; 5] = [".rar", ".7z", ".tar.xz", ".tar.bz2", ".tar.zst"];

/// The name of an archive without its ending, or `None` for any other name.
pub fn stem(name: &str) -> Option<&str> {
    READABLE.iter().chain(&FOREIGN).find_map(|ending| {
        let (stem, own) = name.split_at_checked(name.len().checked_sub(ending.len())?)?;
        (own.eq_ignore_ascii_case(ending) && !stem.is_empty()).then_some(stem)
    })
}

/// The folders that hold what was unpacked or gathered, each with the name that people know it by.
pub struct Shelf<'a> {
    root: &'a Path,
    labels: Vec<(PathBuf, String)>,
    used: u64,
}

impl<'a> Shelf<'a> {
    pub fn new(root: &'a Path) -> Self {
        Self { root, labels: Vec::new(), used: 0 }
    }

    pub fn folder(&mut self, label: String) -> io::Result<PathBuf> {
        let dir = tempfile::tempdir_in(self.root)?.keep();
        self.labels.push((dir.clone(), label));
        Ok(dir)
    }

    /// A path for messages, which must not change from run to run.
    pub fn show(&self, path: &Path) -> String {
        let known = self.labels.iter().find_map(|(dir, label)| {
            Some(Path::new(label).join(path.strip_prefix(dir).ok()?).components().collect())
        });
        known.unwrap_or_else(|| path.to_owned()).display().to_string()
    }

    /// Unpacks `archive` into the new folder `dir`. Returns the names of what was left out as unsafe.
    pub fn unpack(
        &mut self,
        archive: &Path,
        dir: &Path,
        bounds: Bounds,
    ) -> Result<Vec<String>, Unopened> {
        if self.used > MOST_BYTES {
            let why = format!("the archives before it filled {}", show_size(MOST_BYTES));
            return Err(io::Error::other(why).into());
        }
        fs::create_dir_all(dir)?;
        let mut sink =
            Sink { dir, bounds, bytes: 0, entries: 0, links: Vec::new(), refused: Vec::new() };
        if let Err(error) = sink.fill(archive) {
            let _ = fs::remove_dir_all(dir);
            return Err(error);
        }
        self.used += sink.bytes;
        Ok(sink.refused)
    }
}

struct Sink<'a> {
    dir: &'a Path,
    bounds: Bounds,
    bytes: u64,
    entries: usize,
    /// The name of each link, and that of its target from the top of the archive.
    links: Vec<(String, String)>,
    refused: Vec<String>,
}

fn damaged(error: impl ToString) -> Unopened {
    Unopened::Damaged(crate::model::shorten(&error.to_string(), 100))
}

impl Sink<'_> {
    /// The content decides the kind, since archives get renamed.
    fn fill(&mut self, archive: &Path) -> Result<(), Unopened> {
        const FOREIGN: [&[u8]; 5] =
            [b"Rar!", b"7z\xbc\xaf", b"\xfd7zXZ", b"BZh", b"\x28\xb5\x2f\xfd"];
        let mut file = BufReader::new(File::open(archive)?);
        match file.fill_buf()? {
            [0x1f, 0x8b, ..] => self.tar(MultiGzDecoder::new(file))?,
            head if head.get(257..262) == Some(b"ustar") => self.tar(file)?,
            head if FOREIGN.iter().any(|magic| head.starts_with(magic)) => {
                return Err(Unopened::Unsupported);
            }
            _ => self.zip(file)?,
        }
        let mut shortcuts = Vec::new();
        for (name, target) in std::mem::take(&mut self.links) {
            match self.within(&target) {
                // Which links stay within one student's work is not known until the class is sorted.
                Some(source) if self.bounds.class => {
                    if let Some(path) = self.place(&name, false)? {
                        shortcuts.push((source, path));
                    }
                }
                Some(source) => {
                    let mut source = File::open(source)?;
                    self.file(&name, source.metadata()?.permissions().mode(), &mut source)?;
                }
                None => self.refused.push(name),
            }
        }
        for (source, path) in shortcuts.into_iter().filter(|(_, path)| !path.exists()) {
            std::os::unix::fs::symlink(source, path)?;
        }
        Ok(())
    }

    fn zip(&mut self, file: BufReader<File>) -> Result<(), Unopened> {
        let unopened = |error| match error {
            ZipError::UnsupportedArchive(_) | ZipError::CompressionMethodNotSupported(_) => {
                Unopened::Unsupported
            }
            other => damaged(other),
        };
        let mut zip = zip::ZipArchive::new(file).map_err(unopened)?;
        for index in 0..zip.len() {
            if zip.by_index_data(index).map_err(unopened)?.encrypted() {
                return Err(Unopened::Locked);
            }
            let mut entry = zip.by_index(index).map_err(unopened)?;
            let name = entry.name().map_err(unopened)?.replace('\\', "/");
            if entry.is_symlink() {
                let mut target = Vec::new();
                entry.take(4096).read_to_end(&mut target).map_err(damaged)?;
                self.link(name, &decode(&target), true)?;
            } else if name.ends_with('/') {
                self.place(&name, true)?;
            } else {
                self.admit(&name, entry.size())?;
                self.file(&name, entry.unix_mode().unwrap_or(0), &mut entry)?;
            }
        }
        Ok(())
    }

    fn tar(&mut self, stream: impl Read) -> Result<(), Unopened> {
        // Headers, and entries that are passed over, are inflated too.
        let mut stream = stream.take(2 * self.bounds.bytes);
        let mut read = || {
            for entry in tar::Archive::new(&mut stream).entries().map_err(damaged)? {
                let mut entry = entry.map_err(damaged)?;
                let text = |bytes: &[u8]| decode(&bytes[..bytes.len().min(4096)]);
                let (name, kind) = (text(&entry.path_bytes()), entry.header().entry_type());
                if kind.is_dir() {
                    self.place(&name, true)?;
                } else if kind.is_symlink() || kind.is_hard_link() {
                    let target = text(&entry.link_name_bytes().unwrap_or_default());
                    self.link(name, &target, kind.is_symlink())?;
                } else if kind.is_file() || kind.is_contiguous() || kind.is_gnu_sparse() {
                    self.admit(&name, entry.size())?;
                    self.file(&name, entry.header().mode().unwrap_or(0), &mut entry)?;
                } else if !kind.is_pax_global_extensions() {
                    self.spend(0, 1)?;
                    self.refused.push(name);
                }
            }
            // Only at its end does a gzip stream check its sum.
            io::copy(&mut stream, &mut io::sink()).map(drop).map_err(damaged)
        };
        let outcome = read();
        if stream.limit() == 0 { Err(self.too_large()) } else { outcome }
    }

    fn too_large(&self) -> Unopened {
        Unopened::TooLarge(self.bounds.bytes, self.bounds.entries)
    }

    /// Saves the time of inflating what says itself that it is too large. What lies is caught later.
    fn admit(&self, name: &str, size: u64) -> Result<(), Unopened> {
        let fits = self.is_junk(name) || size <= self.bounds.bytes - self.bytes;
        if fits { Ok(()) } else { Err(self.too_large()) }
    }

    fn spend(&mut self, bytes: usize, entries: usize) -> Result<(), Unopened> {
        (self.bytes, self.entries) = (self.bytes + bytes as u64, self.entries + entries);
        let fits = self.bytes <= self.bounds.bytes && self.entries <= self.bounds.entries;
        if fits { Ok(()) } else { Err(self.too_large()) }
    }

    fn is_junk(&self, name: &str) -> bool {
        let is_history = |part| part == ".git" && self.bounds.class;
        name.split('/').any(|part| is_junk(part) && !is_history(part))
    }

    fn link(&mut self, name: String, target: &str, relative: bool) -> Result<(), Unopened> {
        if !self.is_junk(&name) {
            self.spend(0, 1)?;
            let beside = relative && !target.starts_with('/');
            let target = if beside { format!("{name}/../{target}") } else { target.to_owned() };
            self.links.push((name, target));
        }
        Ok(())
    }

    /// The file that a link stands for, if it is in the archive.
    fn within(&self, target: &str) -> Option<PathBuf> {
        let mut path = Vec::new();
        for part in parts(target) {
            match part {
                ".." => path.truncate(path.len().checked_sub(1)?),
                _ => path.push(part),
            }
        }
        let source = self.dir.join(path.join("/"));
        (!target.starts_with('/') && source.is_file()).then_some(source)
    }

    /// Makes the folders on the way to `name`, and returns its path unless it is left out.
    fn place(&mut self, name: &str, is_dir: bool) -> Result<Option<PathBuf>, Unopened> {
        if self.is_junk(name) {
            return Ok(None);
        }
        self.spend(0, usize::from(!is_dir))?;
        let all: Vec<_> = parts(name).collect();
        let mut fits = all.len() <= DEEPEST && name.len() <= 2048 && !name.contains('\0');
        fits &= !all.contains(&"..");
        let mut path = self.dir.to_owned();
        for (depth, part) in all.iter().enumerate() {
            path.push(storable(part));
            if fits && (is_dir || depth + 1 < all.len()) {
                match fs::create_dir(&path) {
                    Ok(()) => self.spend(0, 1)?,
                    Err(error) if error.kind() == ErrorKind::AlreadyExists => fits = path.is_dir(),
                    Err(error) => return Err(error.into()),
                }
            }
        }
        if fits && (is_dir || !path.is_dir()) {
            return Ok(Some(path));
        }
        self.spend(0, 1)?;
        self.refused.push(name.to_owned());
        Ok(None)
    }

    fn file(&mut self, name: &str, mode: u32, content: &mut dyn Read) -> Result<(), Unopened> {
        let Some(path) = self.place(name, false)? else { return Ok(()) };
        // Of two entries with one name the later stands, as it does with tar and unzip.
        let _ = fs::remove_file(&path);
        let mode = if mode & 0o111 == 0 { 0o644 } else { 0o755 };
        let mut file = OpenOptions::new().write(true).create_new(true).mode(mode).open(path)?;
        // Not `io::copy`: a failure to read is the archive's, and one to write is the judge's.
        let mut piece = [0; 1 << 15];
        loop {
            let length = content.read(&mut piece).map_err(damaged)?;
            if length == 0 {
                return Ok(());
            }
            self.spend(length, 0)?;
            file.write_all(&piece[..length])?;
        }
    }
}

fn parts(name: &str) -> impl Iterator<Item = &str> {
    name.split('/').filter(|part| !matches!(*part, "" | "."))
}

/// A name that is too long for a file system loses its middle: platforms put ids at its start.
fn storable(name: &str) -> String {
    if name.len() <= 255 {
        return name.to_owned();
    }
    let (head, tail) = (name.floor_char_boundary(180), name.ceil_char_boundary(name.len() - 70));
    format!("{}{}", &name[..head], &name[tail..])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn unpack(zip: &[u8], bytes: u64, entries: usize) -> Result<Vec<String>, Unopened> {
        let root = tempfile::tempdir().unwrap();
        let (archive, dir) = (root.path().join("a.zip"), root.path().join("a"));
        fs::write(&archive, zip).unwrap();
        let bounds = Bounds { bytes, entries, class: false };
        let outcome = Shelf::new(root.path()).unpack(&archive, &dir, bounds);
        assert_eq!(dir.exists(), outcome.is_ok());
        outcome
    }

    #[test]
    fn folders_and_copies_for_links_count_against_the_bounds() {
        let options = zip::write::SimpleFileOptions::default();
        let mut zip = zip::ZipWriter::new(io::Cursor::new(Vec::new()));
        zip.start_file(format!("a/b/c/{}", "é".repeat(200)), options).unwrap();
        zip.start_file("data", options).unwrap();
        zip.write_all(&[0; 100]).unwrap();
        zip.add_symlink("a/again", "../data", options).unwrap();
        let zip = zip.finish().unwrap().into_inner();
        assert!(unpack(&zip, 200, 7).unwrap().is_empty());
        assert!(matches!(unpack(&zip, 199, 7), Err(Unopened::TooLarge(..))));
        assert!(matches!(unpack(&zip, 200, 4), Err(Unopened::TooLarge(..))));
    }
}
