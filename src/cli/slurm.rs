//! `--slurm`: the shards as a Slurm job array. Slurm does the scheduling; this submits, waits and merges.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use clap::ValueEnum;

use super::progress::Bar;
use super::run_args::Args;
use crate::content::with_path;
use crate::model::Results;
use crate::pipeline::{self, Failure, Loaded, lock_folder};
use crate::report::ReportsFolder;
use crate::sandbox::{interrupted, wait_for};

/// Slurm's controller may be briefly unreachable. Waiting stops after this many failed polls in a
/// row.
const MOST_FAILED_POLLS: u32 = 20;

pub fn grade(
    args: &Args,
    count: usize,
    loaded: Loaded,
    out: &ReportsFolder,
) -> Result<Results, Failure> {
    let dir = out.shards_dir();
    let shards: Vec<_> = (1..=count).map(|index| dir.join(index.to_string())).collect();
    fs::create_dir_all(&dir).map_err(with_path(&dir))?;
    let limits = dir.join("limits");
    let is_derived = pipeline::derive_limits(loaded, &limits, &Bar::new("deriving time limits"))?;
    let limits = if is_derived { Some(limits) } else { args.limits_from.clone() };
    let bar = Bar::new("grading");
    // Results from an earlier run must not make a failed shard look finished. They are renamed, not
    // removed, since they may never have been merged.
    for shard in &shards {
        lock_folder(shard, &bar)?.set_results_aside();
    }
    let command = shard_command(args, limits.as_deref())?;
    let shown = quote(&dir)?;
    let of = |index: &str| format!("{command} --shard {index}/{count} --out {shown}/{index}");
    let jobs =
        args.engine.jobs.map_or("\"${SLURM_CPUS_PER_TASK:-1}\"".into(), |jobs| jobs.to_string());
    let script = dir.join("job.sh");
    let text = format!(
        "#!/bin/sh\ncd {} || exit\nexec {} --jobs {jobs}\n",
        quote(std::env::current_dir()?)?,
        of("\"$SLURM_ARRAY_TASK_ID\"")
    );
    fs::write(&script, text).map_err(with_path(&script))?;

    // In a log's name, Slurm reads `%` as a pattern.
    let logs = format!(
        "--output={}/%a.log",
        std::path::absolute(&dir)?.to_string_lossy().replace('%', "%%")
    );
    let options = ["--job-name=judge".into(), logs].into_iter().chain(args.sbatch.iter().cloned());
    let answer = slurm(
        "sbatch",
        options.chain([
            "--parsable".into(),
            format!("--array=1-{count}"),
            script.to_string_lossy().into_owned(),
        ]),
    )
    .map_err(|cause| {
        Failure::refused(format!(
            "{cause}; check the options after `--`, or grade here without --slurm"
        ))
    })?;
    let job =
        answer.trim().lines().last().and_then(|line| line.split(';').next()).unwrap_or_default();
    eprintln!("Submitted {count} shards as Slurm job {job}.");
    wait_for_job(job, count)?;

    let mut failed = Vec::new();
    for (shard, index) in shards.iter().zip(1..) {
        if !lock_folder(shard, &bar)?.has_results() {
            let command = of(&index.to_string());
            failed.push(format!(
                "shard {index}/{count} failed; its log is {shown}/{index}.log. Repeat it with:\n  {command}\n"
            ));
        }
    }
    if !failed.is_empty() {
        let folders = shards.iter().map(quote).collect::<Result<Vec<_>, _>>()?.join(" ");
        return Err(Failure::ungraded(format!(
            "{}Then join the shards with:\n  judge merge {folders} --out {}",
            failed.concat(),
            quote(out.dir())?
        )));
    }
    pipeline::merge_shards(&shards)
}

fn quote(word: impl AsRef<OsStr>) -> Result<String, Failure> {
    let word = word.as_ref();
    let quoted = word.to_str().and_then(|word| shlex::try_quote(word).ok());
    quoted.map(Into::into).ok_or_else(|| {
        Failure::refused(format!(
            "{} is not UTF-8, so it cannot be put in a job script; rename it",
            word.display()
        ))
    })
}

/// Returns this run's command, without the options that only the merge needs. A shard exits 0
/// whatever its students score.
fn shard_command(args: &Args, limits: Option<&Path>) -> Result<String, Failure> {
    let mut words = vec![quote(std::env::current_exe()?)?, "run".into()];
    words.extend(args.problems.iter().map(quote).collect::<Result<Vec<_>, _>>()?);
    let paths = [("--submissions", args.submissions.as_deref()), ("--limits-from", limits)];
    let paths = paths.into_iter().filter_map(|(flag, path)| Some((flag, path?.as_os_str())));
    let solutions = args.solution.iter().map(|path| ("--solution", path.as_os_str()));
    for (flag, value) in
        paths.chain(solutions).chain(args.case.iter().map(|glob| ("--case", glob.glob().as_ref())))
    {
        words.push(format!("{flag}={}", quote(value)?));
    }
    words.extend(
        args.engine
            .isolation
            .to_possible_value()
            .map(|choice| format!("--isolation={}", choice.get_name())),
    );
    words.extend(args.stress.map(|count| format!("--stress={count}")));
    let switches = [
        (args.similarity, "--similarity"),
        (args.engine.no_cache, "--no-cache"),
        (log::log_enabled!(log::Level::Debug), "--verbose"),
        (true, "--fail-under=0"),
    ];
    words.extend(switches.into_iter().filter(|&(on, _)| on).map(|(_, switch)| switch.to_owned()));
    Ok(words.join(" "))
}

/// Waits until no shard is queued or running. Ctrl-C cancels them.
fn wait_for_job(job: &str, count: usize) -> Result<(), Failure> {
    let (mut shown, mut failures, mut pause) = (None, 0, Duration::from_millis(250));
    loop {
        if interrupted() {
            let outcome = slurm("scancel", [job.to_owned()]).map_or_else(
                |cause| format!("Cannot cancel Slurm job {job}: {cause}"),
                |_| format!("Cancelled Slurm job {job}."),
            );
            eprintln!("{outcome}");
            return Err(Failure::ungraded(outcome));
        }
        match slurm(
            "squeue",
            ["--noheader", "--array", "--format=%T", "--jobs", job].map(String::from),
        ) {
            Ok(states) if states.trim().is_empty() => return Ok(()),
            // Slurm forgets a job some minutes after its end.
            Err(cause) if cause.contains("Invalid job id") => return Ok(()),
            Err(cause) if failures == MOST_FAILED_POLLS => {
                return Err(Failure::ungraded(format!(
                    "{cause}; job {job} may still be running, so join its shards later with `judge merge`"
                )));
            }
            Err(_) => failures += 1,
            Ok(states) => {
                let (left, waiting) = (
                    states.lines().count(),
                    states.lines().filter(|&state| state == "PENDING").count(),
                );
                if shown.replace((left, waiting)) != Some((left, waiting)) {
                    eprintln!(
                        "{} of {count} shards done, {} running, {waiting} waiting",
                        count.saturating_sub(left),
                        left - waiting
                    );
                }
                failures = 0;
            }
        }
        // Administrators ask that the controller not be polled too often.
        let _ = wait_for(Vec::new(), Some(pause));
        pause = pause.mul_f64(1.2).min(Duration::from_secs(10));
    }
}

/// Runs one of Slurm's commands, in its own process group so that Ctrl-C does not stop it: an
/// interrupted `sbatch` would leave a job whose number nobody knows.
fn slurm(program: &str, args: impl IntoIterator<Item = String>) -> Result<String, String> {
    let args: Vec<_> = args.into_iter().collect();
    log::debug!("running {program} {}", args.join(" "));
    let output = Command::new(program)
        .args(args)
        .stdin(Stdio::null())
        .process_group(0)
        .output()
        .map_err(|error| format!("cannot run {program}: {error}"))?;
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    if output.status.success() {
        Ok(text(&output.stdout))
    } else {
        Err(format!("{program} failed: {}", text(&output.stderr).trim()))
    }
}
