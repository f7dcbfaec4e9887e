//! Bytes that are identified by their digest, and sets of named files made of them.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// The first 128 bits of a BLAKE3 hash: what `b3sum --length 16` prints.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Digest(pub [u8; 16]);

impl Digest {
    pub fn of_bytes(bytes: &[u8]) -> Self {
        blake3::hash(bytes).into()
    }

    /// Hashes a whole value. For any [`Data`] in it, only the content affects the result.
    pub fn of(value: &impl Serialize) -> Self {
        let bytes = postcard::to_extend(value, Vec::with_capacity(1024));
        Self::of_bytes(&bytes.expect("keys are plain data"))
    }
}

impl From<blake3::Hash> for Digest {
    fn from(hash: blake3::Hash) -> Self {
        Self(std::array::from_fn(|i| hash.as_bytes()[i]))
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", u128::from_be_bytes(self.0))
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Serialize for Digest {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            serializer.collect_str(self)
        } else {
            self.0.serialize(serializer)
        }
    }
}

impl<'de> Deserialize<'de> for Digest {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if !deserializer.is_human_readable() {
            return Deserialize::deserialize(deserializer).map(Self);
        }
        let number = u128::from_str_radix(&String::deserialize(deserializer)?, 16);
        number
            .map(|n| Self(n.to_be_bytes()))
            .map_err(|_| de::Error::custom("expected 32 hex digits"))
    }
}

/// Immutable bytes, cheap to clone. Small ones are in memory; large ones stay in a file.
#[derive(Clone)]
pub struct Data {
    pub digest: Digest,
    pub len: u64,
    pub place: Place,
    /// The bytes on disk, where these are a text without its byte-order mark or its CRLF.
    pub saved: Option<Arc<Data>>,
}

#[derive(Clone)]
pub enum Place {
    Memory(Arc<[u8]>),
    /// A guard that deletes a temporary file when its last user is dropped.
    File(Arc<dyn AsRef<Path> + Send + Sync>),
    /// A file that somebody may edit while the judge runs, and its stamp from before it was hashed.
    Original(Arc<(PathBuf, FileStamp)>),
}

/// A file's inode, length and times, of which at least one changes whenever its bytes do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct FileStamp(pub [i64; 6]);

impl Data {
    /// The most bytes that are kept in memory. Larger data is kept in a file.
    pub const INLINE: usize = 32 * 1024;

    pub fn new(bytes: impl AsRef<[u8]>) -> Self {
        let bytes = bytes.as_ref();
        Self {
            digest: Digest::of_bytes(bytes),
            len: bytes.len() as u64,
            place: Place::Memory(bytes.into()),
            saved: None,
        }
    }
}

impl Default for Data {
    fn default() -> Self {
        Self::new([])
    }
}

impl fmt::Debug for Data {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} bytes, {}", self.len, self.digest)
    }
}

impl Serialize for Data {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.digest.serialize(serializer)
    }
}

/// A file with a relative, `/`-separated path that stays inside its folder. In a build or a run, a
/// path that ends in `/` stands for an empty folder.
#[derive(Clone, Debug, Serialize)]
pub struct File {
    pub path: String,
    pub data: Data,
    pub executable: bool,
}

impl File {
    pub fn new(path: impl Into<String>, data: Data) -> Self {
        Self { path: path.into(), data, executable: false }
    }

    pub fn is_folder(&self) -> bool {
        self.path.ends_with('/')
    }

    pub fn name(&self) -> &str {
        file_name(&self.path)
    }

    pub fn stem(&self) -> &str {
        split_extension(self.name()).0
    }

    pub fn extension(&self) -> &str {
        split_extension(self.name()).1
    }
}

/// The last part of a `/`-separated path.
pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// Splits a file name into its stem and its extension, which may be empty.
pub fn split_extension(name: &str) -> (&str, &str) {
    name.rsplit_once('.').filter(|(stem, _)| !stem.is_empty()).unwrap_or((name, ""))
}

/// Whether `path` names something strictly inside the folder that it is joined to.
pub fn stays_inside(path: &str) -> bool {
    path.split('/').all(|part| !matches!(part, "" | "." | "..") && !part.contains('\0'))
}
