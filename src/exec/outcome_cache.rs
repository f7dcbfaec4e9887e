//! Caches all the outcomes of one program in one file. A file for each outcome would cost a sixth
//! of a run's time.
//!
//! Records are appended as cases finish, so a run that is killed keeps what it had done.

use std::collections::HashMap;
use std::fs::{File, OpenOptions};
use std::io::{self, Read, Write};
use std::sync::atomic::Ordering;
use std::sync::{Arc, OnceLock};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::cache::{Cache, frame, unframe};
use super::{ExecError, Executor, Lane, Program};
use crate::model::{Data, Digest, MIB, Place, Ran, Refusal, RunSpec, SharedUse, Usage};

const KIND: &str = "pack";
/// Edits to a problem leave records that nothing asks for. A file that grows past this is emptied.
const LARGEST: u64 = 64 * MIB;

#[derive(Serialize, Deserialize)]
struct Record {
    key: Digest,
    run: Digest,
    value: Vec<u8>,
}

/// One program's cached outcomes. If the cache is off, this is empty and stores nothing.
#[derive(Default)]
pub struct OutcomeCache<'a> {
    place: Option<(&'a Cache, Digest)>,
    records: HashMap<Digest, Record>,
    appender: OnceLock<Option<File>>,
}

impl<'a> OutcomeCache<'a> {
    pub fn open(cache: Option<&'a Cache>, program: Digest) -> Self {
        let mut outcomes = Self::default();
        let Some(cache) = cache else { return outcomes };
        outcomes.place = Some((cache, program));
        let mut bytes = Vec::new();
        let _ = cache.open(KIND, program).map(|file| file.take(LARGEST).read_to_end(&mut bytes));
        if bytes.len() as u64 == LARGEST {
            cache.write(KIND, program, |_| Ok(()));
            return outcomes;
        }
        let mut rest = bytes.as_slice();
        while !rest.is_empty() {
            let Some(record) = unframe::<Record>(&mut rest) else {
                // The file is rewritten, since records appended after the damage could never be
                // read.
                cache.write(KIND, program, |file| {
                    file.write_all(&outcomes.records.values().flat_map(frame).collect::<Vec<_>>())
                });
                break;
            };
            // This run's own records are ignored, so two students who hand in the same file are
            // each run and timed.
            if record.run != cache.run {
                outcomes.records.insert(record.key, record);
            }
        }
        outcomes
    }

    pub fn is_on(&self) -> bool {
        self.place.is_some()
    }

    pub fn get<T: DeserializeOwned>(&self, key: Digest) -> Option<T> {
        postcard::from_bytes(&self.records.get(&key)?.value).ok()
    }

    pub fn put(&self, key: Digest, value: &impl Serialize) {
        let Some((cache, program)) = self.place else { return };
        let appender = self.appender.get_or_init(|| {
            OpenOptions::new().append(true).create(true).open(cache.path(KIND, program)).ok()
        });
        if let (Some(mut file), Ok(value)) = (appender.as_ref(), postcard::to_stdvec(value)) {
            cache.grown.store(true, Ordering::Relaxed);
            // A record takes a single write, so that two judges' records cannot interleave.
            let _ = file.write(&frame(&Record { key, run: cache.run, value }));
        }
    }
}

/// A whole run, as it is cached. Large outputs are entries of their own.
#[derive(Serialize, Deserialize)]
struct CachedRun {
    usage: Usage,
    stderr: String,
    refused: Option<Refusal>,
    stdout: Blob,
    files: Vec<Option<Blob>>,
}

#[derive(Serialize, Deserialize)]
enum Blob {
    Inline(Vec<u8>),
    Entry(Digest),
}

impl Executor {
    /// Runs one of a problem's own programs for its output, which is cached if `keep` says so.
    pub fn produce(
        &self,
        outcomes: &OutcomeCache,
        program: &Program,
        spec: &RunSpec,
        keep: impl Fn(&Ran) -> bool,
    ) -> Result<Ran, ExecError> {
        let key = Digest::of(&("output", spec));
        let from_cached = |cached: CachedRun| {
            let files = cached
                .files
                .into_iter()
                .map(|file| file.map_or(Some(None), |blob| self.read_blob(blob).map(Some)))
                .collect::<Option<_>>()?;
            Some(Ran {
                usage: cached.usage,
                stdout: self.read_blob(cached.stdout)?,
                stderr: cached.stderr,
                refused: cached.refused,
                shared_use: SharedUse::default(),
                files,
            })
        };
        if let Some(ran) = outcomes.get(key).and_then(from_cached) {
            let log = || log::debug!("cache hit for the output of {}", spec.command_line());
            program.log_subject.added(log);
            return Ok(ran);
        }
        let ran = self.run(Lane::Tool, program, spec)?;
        if let Some((cache, _)) = outcomes.place.filter(|_| keep(&ran)) {
            let store = |data: &Data| match &data.place {
                Place::Memory(bytes) => Blob::Inline(bytes.to_vec()),
                Place::File(_) | Place::Original(..) => {
                    cache.write("data", data.digest, |file| data.write_to(file));
                    Blob::Entry(data.digest)
                }
            };
            let files = ran.files.iter().map(|file| file.as_ref().map(store)).collect();
            outcomes.put(
                key,
                &CachedRun {
                    usage: ran.usage,
                    stderr: ran.stderr.clone(),
                    refused: ran.refused,
                    stdout: store(&ran.stdout),
                    files,
                },
            );
        }
        Ok(ran)
    }

    /// A large entry is copied out, since another judge may remove it while this one runs.
    fn read_blob(&self, blob: Blob) -> Option<Data> {
        let digest = match blob {
            Blob::Inline(bytes) => return Some(Data::new(bytes)),
            Blob::Entry(digest) => digest,
        };
        let mut copy = tempfile::NamedTempFile::new_in(self.sandbox.scratch.spill_dir().0).ok()?;
        io::copy(&mut self.cache.as_ref()?.open("data", digest)?, copy.as_file_mut()).ok()?;
        let data = Data::from_file(copy.path()).ok().filter(|data| data.digest == digest)?;
        Some(Data { place: Place::File(Arc::new(copy.into_temp_path())), ..data })
    }
}
