//! Reads and writes [`Data`]. The model describes it, but does no I/O.

use std::borrow::Cow;
use std::fs;
use std::io::{self, Cursor, Read, Seek, SeekFrom, Write};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use blake3::hazmat::{self, ChainingValue, HasherExt, Mode};

use super::decode;
use crate::model::{Data, FileStamp, Place, escape_controls, show_size};

/// Adds the path to an I/O error, which does not carry one.
pub fn with_path(path: &Path) -> impl Fn(io::Error) -> io::Error {
    move |error| io::Error::new(error.kind(), format!("{}: {error}", path.display()))
}

pub enum Reader {
    Memory(Cursor<Arc<[u8]>>),
    File(fs::File),
    /// A file that must keep this stamp for as long as it is read.
    Original(fs::File, PathBuf, FileStamp),
}

fn stamp(file: &fs::File) -> io::Result<FileStamp> {
    let found = file.metadata()?;
    let (inode, len) = (found.ino() as i64, found.len() as i64);
    Ok(FileStamp([
        inode,
        len,
        found.mtime(),
        found.mtime_nsec(),
        found.ctime(),
        found.ctime_nsec(),
    ]))
}

fn changed(path: &Path) -> io::Error {
    with_path(path)(io::Error::other("it changed during the run; grade again"))
}

fn ensure_unchanged(file: &fs::File, path: &Path, opened: FileStamp) -> io::Result<()> {
    if stamp(file)? == opened { Ok(()) } else { Err(changed(path)) }
}

impl Read for Reader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::Memory(bytes) => bytes.read(buffer),
            Self::File(file) => file.read(buffer),
            Self::Original(file, path, opened) => {
                let read = file.read(buffer)?;
                ensure_unchanged(file, path, *opened).map(|()| read)
            }
        }
    }
}

impl Seek for Reader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        match self {
            Self::Memory(bytes) => bytes.seek(to),
            Self::File(file) | Self::Original(file, ..) => file.seek(to),
        }
    }
}

/// A callback that is given each piece of a file, with the offset of that piece.
type Inspector<'a> = &'a (dyn Fn(u64, &[u8]) + Sync);

/// Hashes the two subtrees of a part of a file. BLAKE3 is a tree, so a large file can be hashed on
/// several threads, and still gets the digest that it would as a stream.
fn hash_halves(
    file: &fs::File,
    offset: u64,
    len: u64,
    inspect: Inspector,
) -> io::Result<(ChainingValue, ChainingValue)> {
    const PIECE: u64 = 1 << 17;
    let subtree = |offset: u64, len: u64| {
        if len > 64 * PIECE {
            let (left, right) = hash_halves(file, offset, len, inspect)?;
            return Ok(hazmat::merge_subtrees_non_root(&left, &right, Mode::Hash));
        }
        let (mut hasher, mut buffer) = (blake3::Hasher::new(), vec![0; PIECE.min(len) as usize]);
        hasher.set_input_offset(offset);
        for start in (offset..offset + len).step_by(PIECE as usize) {
            let piece = &mut buffer[..PIECE.min(offset + len - start) as usize];
            file.read_exact_at(piece, start)?;
            inspect(start, piece);
            hasher.update(piece);
        }
        io::Result::Ok(hasher.finalize_non_root())
    };
    let split = hazmat::left_subtree_len(len);
    let (left, right) = (|| subtree(offset, split), || subtree(offset + split, len - split));
    // A worker may hold a lock here, so it must not take on other work while it waits, as it would
    // in rayon. Only the first few splits are worth a thread.
    if len < 128 * PIECE || len < file.metadata()?.len() / 4 {
        return Ok((left()?, right()?));
    }
    std::thread::scope(|scope| {
        let other = scope.spawn(left);
        let right = right()?;
        Ok((other.join().map_err(|_| io::Error::other("hashing failed"))??, right))
    })
}

impl Data {
    /// Reads the file at `path` byte for byte. A large file is only hashed, and stays on disk.
    pub fn from_file(path: &Path) -> io::Result<Self> {
        Self::scan(path, |_, _| ())
    }

    /// Takes over a file, which is deleted when the data is no longer needed.
    pub fn from_temporary(path: tempfile::TempPath) -> io::Result<Self> {
        let Self { digest, len, .. } = Self::from_file(&path)?;
        Ok(Self { digest, len, place: Place::File(Arc::new(path)), saved: None })
    }

    /// Works like [`Self::from_file`], and also passes each piece of the file to `inspect`. The
    /// pieces may come in any order.
    pub(super) fn scan(path: &Path, inspect: impl Fn(u64, &[u8]) + Sync) -> io::Result<Self> {
        let scan = || {
            let file = fs::File::open(path)?;
            let len = file.metadata()?.len();
            if len <= Self::INLINE as u64 {
                let mut bytes = Vec::with_capacity(len as usize + 1);
                file.take(Self::INLINE as u64 + 1).read_to_end(&mut bytes)?;
                inspect(0, &bytes);
                return Ok(Self::new(bytes));
            }
            let place = Place::Original(Arc::new((path.to_owned(), stamp(&file)?)));
            let (left, right) = hash_halves(&file, 0, len, &inspect)?;
            let digest = hazmat::merge_subtrees_root(&left, &right, Mode::Hash).into();
            Ok(Self { digest, len, place, saved: None })
        };
        scan().map_err(with_path(path))
    }

    pub fn open(&self) -> io::Result<Reader> {
        match &self.place {
            Place::Memory(bytes) => Ok(Reader::Memory(Cursor::new(Arc::clone(bytes)))),
            Place::File(path) => {
                let path = (**path).as_ref();
                fs::File::open(path).map(Reader::File).map_err(with_path(path))
            }
            Place::Original(original) => {
                let (path, hashed) = &**original;
                let file = fs::File::open(path).map_err(with_path(path))?;
                let opened = stamp(&file)?;
                // A file that was only touched, or was saved again as it was, is still good.
                if opened != *hashed && Self::from_file(path)?.digest != self.digest {
                    return Err(changed(path));
                }
                Ok(Reader::Original(file, path.clone(), opened))
            }
        }
    }

    /// Reads all of the data into memory.
    pub fn bytes(&self) -> io::Result<Cow<'_, [u8]>> {
        self.head(usize::MAX)
    }

    /// Reads at most the first `most` bytes.
    pub fn head(&self, most: usize) -> io::Result<Cow<'_, [u8]>> {
        if let Place::Memory(bytes) = &self.place {
            return Ok(Cow::Borrowed(&bytes[..most.min(bytes.len())]));
        }
        let mut bytes = Vec::new();
        self.open()?.take(most as u64).read_to_end(&mut bytes)?;
        Ok(Cow::Owned(bytes))
    }

    /// The first `most` bytes as text, to be searched. What cannot be read has none.
    pub fn start_of_text(&self, most: usize) -> String {
        self.head(most).map(|head| decode(&head)).unwrap_or_default()
    }

    /// Returns about the first `most` bytes, escaped for display. If there is more, a last line
    /// gives the full size.
    pub fn excerpt(&self, most: usize) -> io::Result<String> {
        let head = self.head(most)?;
        if head.len() as u64 == self.len {
            return Ok(escape_controls(&head));
        }
        let line_end = memchr::memrchr(b'\n', &head).filter(|&end| end > most / 2);
        // A cut inside a character would make good UTF-8 look bad.
        let end = line_end
            .or_else(|| head.iter().rposition(|byte| byte & 0xc0 != 0x80))
            .unwrap_or(head.len());
        Ok(format!("{}\n… ({} in all)", escape_controls(&head[..end]), show_size(self.len)))
    }

    pub fn write_to(&self, file: &mut fs::File) -> io::Result<()> {
        match self.open()? {
            Reader::Memory(bytes) => file.write_all(bytes.get_ref()),
            Reader::File(mut source) => io::copy(&mut source, file).map(drop),
            Reader::Original(mut source, path, opened) => {
                io::copy(&mut source, file)?;
                ensure_unchanged(&source, &path, opened)
            }
        }
    }
}

/// Keeps large data that has no file of its own out of memory, in a temporary folder.
#[derive(Clone)]
pub struct SpillDir(pub PathBuf);

impl SpillDir {
    pub fn keep(&self, bytes: &[u8]) -> io::Result<Data> {
        if bytes.len() <= Data::INLINE {
            return Ok(Data::new(bytes));
        }
        let mut file = tempfile::NamedTempFile::new_in(&self.0)?;
        file.write_all(bytes)?;
        let place = Place::File(Arc::new(file.into_temp_path()));
        Ok(Data {
            digest: crate::model::Digest::of_bytes(bytes),
            len: bytes.len() as u64,
            place,
            saved: None,
        })
    }
}

/// Whether it is the few lines that Git LFS leaves in place of a file that it has not fetched.
pub fn is_lfs_pointer(data: &Data) -> bool {
    const START: &[u8] = b"version https://git-lfs.github.com/";
    data.len <= 512 && data.head(START.len()).is_ok_and(|head| *head == *START)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_file_is_only_read_while_it_holds_the_bytes_that_were_hashed() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("input");
        let mut saves = 0;
        let mut save = |byte: u8| {
            fs::write(&path, vec![byte; Data::INLINE + 1]).unwrap();
            saves += 1;
            let time = std::time::UNIX_EPOCH + std::time::Duration::from_secs(saves);
            fs::File::open(&path).unwrap().set_modified(time).unwrap();
        };
        save(b'a');
        let data = Data::from_file(&path).unwrap();
        let mut reader = data.open().unwrap();
        save(b'b');
        for error in [reader.read(&mut [0]).unwrap_err(), data.bytes().unwrap_err()] {
            assert!(error.to_string().contains("input: it changed during the run"), "{error}");
        }
        save(b'a');
        assert_eq!(*data.bytes().unwrap(), [b'a'; Data::INLINE + 1]);
    }

    #[test]
    fn a_file_has_the_digest_of_its_bytes_whatever_its_size() {
        let bytes: Vec<u8> = (0..251).collect::<Vec<_>>().repeat(100_000);
        for len in [0, Data::INLINE, Data::INLINE + 1, 1 << 20, (1 << 23) + 1, bytes.len()] {
            let mut file = tempfile::NamedTempFile::new().unwrap();
            file.write_all(&bytes[..len]).unwrap();
            assert_eq!(
                Data::from_file(file.path()).unwrap().digest,
                crate::model::Digest::of_bytes(&bytes[..len]),
                "{len}"
            );
        }
    }
}
