//! A Gradescope autograder: the frozen problems, the running `judge` binary, and the two scripts
//! that Gradescope runs.

mod programs;

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use walkdir::WalkDir;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::content::with_path;
use crate::model::{Case, Language, MIB, Problem, file_name, list, show_size, show_time};

/// The folder of the zip that holds the problems.
pub const PROBLEMS: &str = "problems";

/// The memory that a program can use, out of the default container's 768 MB.
const MEMORY: u64 = 640 * MIB;

pub struct Choices<'a> {
    pub packages: &'a [String],
    /// Gradescope's word for when students see hidden cases.
    pub reveal: &'a str,
    pub allow_unisolated: bool,
    /// How long grading may take before it is stopped.
    pub deadline: Duration,
}

/// Adds the judge and the scripts to `dir`, which holds the problems.
pub fn add_tools(dir: &Path, problems: &[Problem], choices: &Choices) -> io::Result<()> {
    let own = crate::sandbox::own_binary()?;
    let copy =
        |from: &Path, to: &str| fs::copy(from, dir.join(to)).map(drop).map_err(with_path(from));
    copy(&own, "judge")?;
    fs::create_dir(dir.join("lib"))?;
    for (name, path) in libraries(&own)? {
        copy(&path, &format!("lib/{name}"))?;
    }
    let mut packages: BTreeSet<&str> = programs::needs(problems).packages;
    packages.extend(choices.packages.iter().map(String::as_str));
    let setup = include_str!("setup.sh").replace("@PACKAGES@", &Vec::from_iter(packages).join(" "));
    let run = include_str!("run_autograder")
        .replace("@REVEAL@", choices.reveal)
        .replace("@UNISOLATED@", if choices.allow_unisolated { "yes" } else { "no" })
        .replace("@SECONDS@", &choices.deadline.as_secs().to_string());
    for (name, script) in [("setup.sh", setup), ("run_autograder", run)] {
        fs::write(dir.join(name), script)?;
        fs::set_permissions(dir.join(name), fs::Permissions::from_mode(0o755))?;
    }
    Ok(())
}

/// Lists the loader and the libraries that `binary` uses here, by the names that it asks for. With
/// `LD_TRACE_LOADED_OBJECTS` set, glibc's loader lists them and runs nothing. A static binary has
/// none.
fn libraries(binary: &Path) -> io::Result<Vec<(String, PathBuf)>> {
    let mut command = Command::new(binary);
    command.arg("--version").env("LD_TRACE_LOADED_OBJECTS", "1").env_remove("LD_PRELOAD");
    let listing =
        String::from_utf8_lossy(&command.output().map_err(with_path(binary))?.stdout).into_owned();
    let library = |line: &str| {
        let (names, _address) = line.trim().rsplit_once(" (")?;
        let (name, path) = names.split_once(" => ").unwrap_or((names, names));
        path.starts_with('/').then(|| (file_name(name).to_owned(), PathBuf::from(path)))
    };
    Ok(listing.lines().filter_map(library).collect())
}

/// Zips what is in `dir`.
pub fn pack(dir: &Path, out: File) -> io::Result<()> {
    let mut zip = ZipWriter::new(out);
    for entry in WalkDir::new(dir).min_depth(1).sort_by_file_name() {
        let entry = entry.map_err(io::Error::other)?;
        let (name, found) = (entry.relative_path().to_string_lossy(), entry.path().metadata()?);
        let options = SimpleFileOptions::default()
            .unix_permissions(if found.permissions().mode() & 0o111 == 0 { 0o644 } else { 0o755 });
        if found.is_dir() {
            zip.add_directory(name, options)?;
            continue;
        }
        // Machine code would take most of the time to compress, and gain the least.
        let method = if name.starts_with(PROBLEMS) {
            CompressionMethod::Deflated
        } else {
            CompressionMethod::Stored
        };
        zip.start_file(
            name,
            options.compression_method(method).large_file(found.len() >= 1 << 31),
        )?;
        io::copy(&mut File::open(entry.path())?, &mut zip)?;
    }
    Ok(zip.finish().map(drop)?)
}

/// Returns warnings if the problems need more time, memory or programs than the container has.
pub fn warnings(problems: &[Problem], choices: &Choices) -> Vec<String> {
    let deadline = choices.deadline;
    let most = |case: &Case, factor: fn(&Language) -> f64| {
        case.settings.languages.iter().map(factor).fold(1.0, f64::max)
    };
    let mut slowest = Duration::ZERO;
    for problem in problems {
        // Half a CPU doubles the time, and makes each timeout doubtful, so that it is run again.
        let time =
            |case: &Case| 4 * case.settings.limits.cutoff().mul_f64(most(case, |l| l.time_factor));
        let mut times: Vec<_> = problem.cases.iter().map(time).collect();
        times.sort_by(|a, b| b.cmp(a));
        // Past `stop_after_timeouts`, a doubtful case is still run once, but is not repeated.
        let repeated = problem.stop_after_timeouts.unwrap_or(usize::MAX);
        slowest += times.iter().take(repeated).sum::<Duration>()
            + times.iter().skip(repeated).sum::<Duration>() / 2;
    }
    let memory =
        |case: &Case| (case.settings.limits.memory as f64 * most(case, |l| l.memory_factor)) as u64;
    let largest = problems.iter().flat_map(|problem| &problem.cases).map(memory).max().unwrap_or(0);
    let mut unknown = programs::needs(problems).unknown;
    unknown.retain(|program| !choices.packages.contains(program));
    let warnings = [
        (!unknown.is_empty()).then(|| format!(
            "setup.sh may not install {}; export with --package NAME for the Ubuntu package of each",
            list(&unknown, 20)
        )),
        (slowest > deadline).then(|| format!(
            "on half a CPU, a program that never ends could take {}, and is left ungraded after {}; give the container a whole CPU, lower `time`, or set `stop_after_timeouts`",
            show_time(slowest),
            show_time(deadline)
        )),
        (largest > MEMORY).then(|| format!(
            "a program may use {}, but the default container has 768 MB in all; give it more in Gradescope's settings, or lower `memory`",
            show_size(largest)
        )),
    ];
    warnings.into_iter().flatten().collect()
}
