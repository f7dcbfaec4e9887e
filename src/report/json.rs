//! `results.json`: writing it, and reading it back.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};
use std::path::Path;

use bstr::ByteSlice;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::ser::Formatter;

use super::with_excerpts::WithExcerpts;
use crate::content::normalise;
use crate::model::{FORMAT, ProblemResult, Results, recover_causes};

#[derive(Debug, thiserror::Error)]
#[error("{path}: {cause}")]
pub struct ReadError {
    path: String,
    cause: String,
}

pub fn write(results: &Results, out: &mut dyn Write) -> io::Result<()> {
    serde_json::to_writer(&mut *out, results)?;
    out.write_all(b"\n")
}

/// As [`write`], for standard output. GitHub reads `##[` there as a command. In JSON it can only
/// occur inside a string, where the escaped form means the same.
pub fn write_for_log(results: &Results, out: &mut dyn Write) -> io::Result<()> {
    struct LogFormatter;

    impl Formatter for LogFormatter {
        fn write_string_fragment<W: Write + ?Sized>(
            &mut self,
            out: &mut W,
            fragment: &str,
        ) -> io::Result<()> {
            out.write_all(fragment.replace("##[", "##\\u005b").as_bytes())
        }
    }

    let mut out = BufWriter::with_capacity(1 << 16, out);
    results.serialize(&mut serde_json::Serializer::with_formatter(&mut out, LogFormatter))?;
    out.write_all(b"\n").and_then(|()| out.flush())
}

/// A file up to this size is read whole, which is about twice as fast as a stream.
const MOST_IN_MEMORY: u64 = 8 << 20;

pub enum JsonFile {
    /// A large class's results, which are too large to hold twice.
    Stream(File),
    /// A small file, or one that an editor or a shell saved with a byte-order mark, as plain UTF-8.
    InMemory(Vec<u8>),
}

impl JsonFile {
    pub fn open(path: &Path) -> io::Result<Self> {
        let (mut file, mut bytes) = (File::open(path)?, Vec::new());
        (&file).take(3).read_to_end(&mut bytes)?;
        let has_bom = encoding_rs::Encoding::for_bom(&bytes).is_some();
        if !has_bom && file.metadata()?.len() > MOST_IN_MEMORY {
            return Ok(Self::Stream(file));
        }
        file.read_to_end(&mut bytes)?;
        Ok(Self::InMemory(if has_bom { normalise(&bytes).into_owned() } else { bytes }))
    }

    /// Reads the fields that `T` has, from the start of the file.
    pub fn parse<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        match self {
            Self::Stream(file) => {
                file.rewind()?;
                Ok(serde_json::from_reader(BufReader::with_capacity(1 << 16, file))?)
            }
            Self::InMemory(bytes) => Ok(serde_json::from_slice(bytes)?),
        }
    }
}

/// Reads the results in a file, and makes sure that their parts fit together.
pub fn read(path: &Path) -> Result<Results, ReadError> {
    #[derive(Deserialize)]
    struct Version {
        format: u64,
    }

    let refuse = |cause: String| ReadError { path: path.display().to_string(), cause };
    let damaged = |what: String| {
        refuse(format!(
            "it is damaged, or is not a judge's results ({what}); grade again, or take a copy from history/"
        ))
    };
    let mut file = JsonFile::open(path).map_err(|error| {
        refuse(format!("cannot read it: {error}; name a folder that `judge run` wrote"))
    })?;
    let parsed = file.parse().map(|WithExcerpts(results)| results);
    let format = match &parsed {
        Ok(results) => u64::from(results.format),
        Err(_) => file.parse::<Version>().map_err(|error| damaged(error.to_string()))?.format,
    };
    if format != u64::from(FORMAT) {
        return Err(refuse(format!(
            "it is in format {format}, but this judge reads format {FORMAT}; upgrade judge"
        )));
    }
    let mut results = parsed.map_err(|error| damaged(error.to_string()))?;
    results.problems.iter_mut().for_each(share_names);
    for problem in &results.problems {
        let mut links =
            problem.groups.iter().flat_map(|group| group.requires.iter().chain(&group.parent));
        let aligned = |row: &crate::model::SubmissionResult| {
            row.cases.iter().map(|case| &case.name).eq(problem.cases.iter().map(|case| &case.name))
        };
        if links.any(|&index| index >= problem.groups.len())
            || !problem.submissions.iter().chain(&problem.other_attempts).all(aligned)
        {
            return Err(damaged(format!(
                "the groups, cases and submissions of {} do not match",
                problem.id
            )));
        }
    }
    results.problems.iter_mut().for_each(recover_causes);
    Ok(results)
}

/// Lets all the results of a case share one copy of its name.
fn share_names(problem: &mut ProblemResult) {
    for row in problem.submissions.iter_mut().chain(&mut problem.other_attempts) {
        for (case, info) in row.cases.iter_mut().zip(&problem.cases) {
            if (&case.name, &case.group) == (&info.name, &info.group) {
                (case.name, case.group) = (info.name.clone(), info.group.clone());
            }
        }
    }
}

/// Reads only the name of the adjustments file, which even damaged results may still give.
pub fn read_adjustments_file(path: &Path) -> Option<String> {
    #[derive(Deserialize)]
    struct Named {
        adjustments_file: Option<String>,
    }
    match JsonFile::open(path).ok()? {
        // Most results name none, and searching is much quicker than parsing.
        JsonFile::InMemory(bytes) if !bytes.contains_str("adjustments_file") => None,
        mut file => file.parse::<Named>().ok()?.adjustments_file,
    }
}
