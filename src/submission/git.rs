//! Finds out when a git clone's checked-out commit was made.
//!
//! The files are read directly. Running `git` there would obey a configuration that the student may
//! have written, and that can name programs to run.
//!
//! No crate is used, because each costs too much build time for one timestamp. With SHA-256 and no
//! default features, `gix` adds 58 crates, and `gix-pack`, which reads only packs, adds 27. `git2`
//! adds 6, but compiles over 100,000 lines of C. `gix` and `git2` also open a repository's files
//! themselves, whereas this module opens only plain files inside `.git`.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use flate2::read::ZlibDecoder;
use jiff::Timestamp;
use regex::Regex;

use crate::content::decode;
use crate::language::pattern;
use crate::model::Problem;

/// No more than this many bytes are read of an object or a file. Real commits and lists of refs are
/// far smaller.
const MOST_BYTES: u64 = 4 << 20;
const LONGEST_DELTA_CHAIN: usize = 64;
const MOST_COMMITS: usize = 50;

// These are the types of the objects in a pack that can lead to a commit or a folder.
const COMMIT: u8 = 1;
const TREE: u8 = 2;
const OFFSET_DELTA: u8 = 6;
const REF_DELTA: u8 = 7;

/// Those who made recent commits in several of these `clones`, as staff do, and each title that one of them used in several.
pub fn shared_authors<'a>(clones: impl Iterator<Item = &'a Path>) -> BTreeSet<String> {
    let authors = |repository: Repository| {
        let marks = |own: String| [author(&own).map(str::to_owned), titled(&own)];
        BTreeSet::from_iter(repository.history().flat_map(marks).flatten())
    };
    let mut seen = BTreeSet::new();
    clones
        .filter_map(Repository::of)
        .flat_map(authors)
        .filter(|own| !seen.insert(own.clone()))
        .collect()
}

/// Returns the committer's time, or `None` if the repository is damaged or of a kind that is not
/// read here. Somebody else's later commits do not count if they change only documents at the top,
/// unless `documents_count`. Those of `staff` may also change tests, settings and marks, apart from what is `graded`.
pub fn commit_time(
    clone: &Path,
    documents_count: bool,
    staff: &BTreeSet<String>,
    graded: &BTreeSet<&str>,
) -> Option<Timestamp> {
    let repository = Repository::of(clone)?;
    let history = Vec::from_iter(repository.history());
    let leaves_all_but = |aside: &Regex, pair: &[String]| {
        let work =
            |commit| repository.work(commit, |name| aside.is_match(name) && !graded.contains(name));
        work(&pair[0]).is_some_and(|own| Some(own) == work(&pair[1]))
    };
    let of_staff = pattern!(
        r"(?i-u)\.(?:md|pdf|txt|csv|json|log|ya?ml)$|^\.|^tests?$|^test_|^feedback|^(?:auto)?grad(?:ing|es?)$|^makefile$"
    );
    // Whoever has worked on this program last, and on no other in that way, is its student, though a classmate has the same name in git.
    let last_work = history.windows(2).find(|pair| !leaves_all_but(of_staff, pair));
    let worker = last_work
        .filter(|pair| titled(&pair[0]).is_some_and(|own| !staff.contains(&own)))
        .and_then(|pair| author(&pair[0]));
    let is_repeated = |commit: &str| titled(commit).is_some_and(|own| staff.contains(&own));
    let is_by_staff = |commit: &str| {
        author(commit)
            .is_some_and(|own| staff.contains(own) && (Some(own) != worker || is_repeated(commit)))
    };
    // Students who never gave git their names share an author too, but have no commit under another to go back to.
    let has_student = history.iter().any(|own| !is_by_staff(own) && !is_by_bot(own));
    let leaves_work = |pair: &&[String]| match has_student && is_by_staff(&pair[0]) {
        true => leaves_all_but(of_staff, pair),
        false => {
            let documents = pattern!(r"(?i-u)\.(?:md|pdf)$|^\.github$|^(?:feedback|grades?)\.txt$");
            !documents_count && leaves_all_but(documents, pair)
        }
    };
    let passed_over = history.windows(2).take_while(leaves_work).count();
    let commits = history.get(..=passed_over)?;
    let last = commits.last()?;
    let (student, parent) = (author(last), field(last, "parent "));
    let is_bot = is_by_bot(last);
    // A shallow clone does not show what somebody else has changed, or when the student last did anything.
    if (is_bot || is_by_staff(last)) && parent.is_some_and(|id| repository.commit(id).is_none()) {
        return None;
    }
    // The student may have written nothing but documents into a bot's starter.
    let is_starter = is_bot && parent.is_none();
    let commit = commits.iter().find(|commit| is_starter || author(commit) == student)?;
    Timestamp::from_second(field(commit, "committer ")?.rsplit(' ').nth(1)?.parse().ok()?).ok()
}

/// The names at the top of a clone that `problem` requires or that its commands have, and that it does not supply.
pub fn graded_names(problem: &Problem) -> BTreeSet<&str> {
    fn top(path: &str) -> &str {
        path.trim_start_matches("./").split('/').next().unwrap_or(path)
    }
    let lines = problem.cases.iter().filter_map(|case| case.kind.command());
    let words = lines.flat_map(|line| line.split([' ', '<', ';', '"', '\'']));
    let required = problem.handin.required.iter().map(String::as_str);
    let given = problem.cases.iter().flat_map(|case| &case.files).chain(&problem.handin.supplied);
    let named = BTreeSet::from_iter(words.chain(["CMakeLists.txt"]).map(top));
    let own = &named - &given.map(|file| top(&file.path)).collect();
    own.into_iter().chain(required.map(top)).collect()
}

/// Whether `problem` requires a document, or has a command that may look at one.
pub fn asks_for_document(problem: &Problem) -> bool {
    let names_one = |text: &str| pattern!(r"(?i-u)readme|\.(?:md|pdf|github)\b").is_match(text);
    let commands = problem.cases.iter().filter(|case| case.kind.command().is_some());
    let supplied = problem.handin.supplied.iter().filter(|_| commands.clone().next().is_some());
    let mut scripts = commands.clone().flat_map(|case| &case.files).chain(supplied);
    problem.handin.required.iter().any(|path| names_one(path))
        || commands.clone().filter_map(|case| case.kind.command()).any(names_one)
        || scripts.any(|file| file.data.head(1 << 14).is_ok_and(|head| names_one(&decode(&head))))
}

fn is_by_bot(commit: &str) -> bool {
    author(commit).is_some_and(|own| pattern!(r"(?i-u)\[bot\]|github[ -]action").is_match(own))
}

fn author(commit: &str) -> Option<&str> {
    field(commit, "author ")?.split_once('>').map(|(author, _)| author)
}

/// The author of `commit`, and the first line of its message.
fn titled(commit: &str) -> Option<String> {
    Some(format!("{}\n{}", author(commit)?, commit.split_once("\n\n")?.1.lines().next()?))
}

fn field<'a>(commit: &'a str, name: &str) -> Option<&'a str> {
    commit.lines().take_while(|line| !line.is_empty()).find_map(|line| line.strip_prefix(name))
}

fn is_id(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_hexdigit()) && matches!(text.len(), 40 | 64)
}

struct Repository(PathBuf);

impl Repository {
    fn of(clone: &Path) -> Option<Self> {
        Some(Self(clone.canonicalize().ok()?.join(".git")))
    }

    /// Opens only a plain file inside the repository, since a pipe would block and a link could
    /// lead anywhere.
    fn open(&self, name: impl AsRef<Path>) -> Option<File> {
        let real = self.0.join(name).canonicalize().ok()?;
        (real.starts_with(&self.0) && real.is_file()).then(|| File::open(real).ok())?
    }

    fn text(&self, name: &str) -> Option<String> {
        Some(String::from_utf8_lossy(&read_bounded(self.open(name)?)?).trim().to_owned())
    }

    /// Returns the checked-out commit.
    fn head_commit(&self) -> Option<String> {
        let mut value = self.text("HEAD")?;
        if let Some(name) = value.strip_prefix("ref: ") {
            value = self.text(name).or_else(|| {
                let packed = self.text("packed-refs")?;
                let mut refs = packed.lines().filter_map(|line| line.split_once(' '));
                Some(refs.find(|&(_, own)| own == name)?.0.to_owned())
            })?;
        }
        self.commit(&value)
    }

    fn commit(&self, id: &str) -> Option<String> {
        Some(String::from_utf8_lossy(&self.object(id)?).into_owned())
    }

    /// The checked-out commit and its first parents, as far back as they are read.
    fn history(&self) -> impl Iterator<Item = String> {
        let parent = |commit: &String| self.commit(field(commit, "parent ")?);
        std::iter::successors(self.head_commit(), parent).take(MOST_COMMITS)
    }

    /// The entries of the top folder of `commit`, apart from those whose names are set aside.
    fn work(&self, commit: &str, is_aside: impl Fn(&str) -> bool) -> Option<Vec<u8>> {
        let id = field(commit, "tree ")?;
        let (tree, mut work) = (self.object(id)?, Vec::new());
        let mut rest = &tree[..];
        while let Some(end) = memchr::memchr(0, rest) {
            let entry = rest.split_off(..end + 1 + id.len() / 2)?;
            let mode_and_name = String::from_utf8_lossy(&entry[..end]);
            let name = mode_and_name.split_once(' ')?.1;
            if !is_aside(name) {
                work.extend(entry);
            }
        }
        Some(work)
    }

    fn object(&self, hex: &str) -> Option<Vec<u8>> {
        is_id(hex).then_some(())?;
        if let Some(loose) = self.open(format!("objects/{}/{}", &hex[..2], &hex[2..])) {
            let bytes = read_bounded(ZlibDecoder::new(loose))?;
            return Some(bytes[memchr::memchr(0, &bytes)? + 1..].to_vec());
        }
        let byte = |at| u8::from_str_radix(&hex[at..at + 2], 16).ok();
        let id: Vec<u8> = (0..hex.len()).step_by(2).map(byte).collect::<Option<_>>()?;
        let paths = fs::read_dir(self.0.join("objects/pack")).ok()?.flatten().take(1000);
        paths
            .map(|entry| entry.path())
            .filter(|path| path.extension() == Some("idx".as_ref()))
            .find_map(|path| {
                let (index, data) = (self.open(&path)?, self.open(path.with_extension("pack"))?);
                let pack = Pack { index, data, id_len: id.len() };
                pack.read(pack.find(&id)?, LONGEST_DELTA_CHAIN)
            })
    }
}

fn read_bounded(reader: impl Read) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(MOST_BYTES).read_to_end(&mut bytes).ok().map(|_| bytes)
}

/// This is a pack with its index of version 2, as `gitformat-pack(5)` describes them.
struct Pack {
    index: File,
    data: File,
    /// An id has this many bytes: 20 for SHA-1, and 32 for SHA-256.
    id_len: usize,
}

impl Pack {
    fn number<const N: usize>(&self, at: u64) -> Option<u64> {
        let mut bytes = [0; N];
        self.index.read_exact_at(&mut bytes, at).ok()?;
        Some(bytes.iter().fold(0, |number, &byte| number << 8 | u64::from(byte)))
    }

    /// Finds the offset at which an object starts in the pack.
    fn find(&self, id: &[u8]) -> Option<u64> {
        const IDS: u64 = 8 + 256 * 4;
        self.number::<8>(0).filter(|&magic| magic == 0xff74_4f63_0000_0002)?;
        let (count, id_len) = (self.number::<4>(IDS - 4)?, self.id_len as u64);
        let (mut low, mut high, mut found) = (0, count, vec![0; self.id_len]);
        while low < high {
            let middle = (low + high) / 2;
            self.index.read_exact_at(&mut found, IDS + middle * id_len).ok()?;
            match found.as_slice().cmp(id) {
                std::cmp::Ordering::Less => low = middle + 1,
                std::cmp::Ordering::Greater => high = middle,
                std::cmp::Ordering::Equal => {
                    let offsets = IDS + count * (id_len + 4);
                    let offset = self.number::<4>(offsets + middle * 4)?;
                    return match offset.checked_sub(1 << 31) {
                        Some(large) => self.number::<8>(offsets + count * 4 + large * 8),
                        None => Some(offset),
                    };
                }
            }
        }
        None
    }

    fn read(&self, offset: u64, deltas_left: usize) -> Option<Vec<u8>> {
        let mut reader = BufReader::new(&self.data);
        reader.seek(SeekFrom::Start(offset)).ok()?;
        let base = match varint(&mut reader)?[0] >> 4 & 7 {
            COMMIT | TREE => return read_bounded(ZlibDecoder::new(reader)),
            OFFSET_DELTA => {
                let digits = varint(&mut reader)?;
                let back =
                    digits.iter().fold(0, |sum, byte| (sum << 7 | u64::from(byte & 127)) + 1);
                offset.checked_sub(back - 1)?
            }
            REF_DELTA => {
                let mut id = vec![0; self.id_len];
                reader.read_exact(&mut id).ok()?;
                self.find(&id)?
            }
            _ => return None,
        };
        let delta = read_bounded(ZlibDecoder::new(reader).take(MOST_BYTES / 16))?;
        apply_delta(&self.read(base, deltas_left.checked_sub(1)?)?, &delta)
    }
}

/// Reads the bytes of a variable-length number, in which every byte but the last has its top bit
/// set.
fn varint(reader: &mut impl Read) -> Option<Vec<u8>> {
    let mut digits = Vec::new();
    while digits.last().is_none_or(|last| last & 128 != 0) {
        digits.push(read_byte(reader).filter(|_| digits.len() < 8)?);
    }
    Some(digits)
}

fn read_byte(reader: &mut impl Read) -> Option<u8> {
    let mut byte = [0];
    reader.read_exact(&mut byte).ok().map(|()| byte[0])
}

/// Applies a delta, which holds two sizes and then instructions to copy from `base` or to insert.
fn apply_delta(base: &[u8], mut delta: &[u8]) -> Option<Vec<u8>> {
    varint(&mut delta).and_then(|_| varint(&mut delta))?;
    let mut result = Vec::new();
    while let Some(instruction) = read_byte(&mut delta) {
        if instruction & 128 == 0 {
            result.extend(delta.split_off(..usize::from(instruction))?);
            continue;
        }
        let mut field = |first: u8, bytes: u8| {
            (0..bytes)
                .filter(|byte| instruction >> (first + byte) & 1 == 1)
                .try_fold(0, |sum, byte| {
                    Some(sum | usize::from(read_byte(&mut delta)?) << (8 * byte))
                })
        };
        let (start, length) = (field(0, 4)?, field(4, 3)?);
        result.extend(base.get(start..)?.get(..if length == 0 { 1 << 16 } else { length })?);
        if result.len() as u64 > MOST_BYTES {
            return None;
        }
    }
    Some(result)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_delta_copies_and_inserts_but_never_past_its_base() {
        assert_eq!(apply_delta(b"abcdef", b"\x06\x05\x91\x02\x03\x02xy").unwrap(), b"cdexy");
        assert_eq!(apply_delta(b"abcdef", b"\x06\x05\x91\x05\x03"), None);
        assert_eq!(apply_delta(b"abcdef", b"\x06\x05\x09xy"), None);
    }
}
