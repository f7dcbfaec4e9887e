//! `--watch`: grading again whenever something that it reads is saved.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use notify::{Config, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use super::exit::{Exit, print_failure};
use super::run_args::Args;
use super::stdout::say;
use crate::content::is_junk;
use crate::exec::Cache;
use crate::model::Problem;
use crate::pipeline::Failure;
use crate::problem::folder_of;
use crate::sandbox::interrupted;
use crate::submission::examples_folder;

/// An editor saves in several steps. A save counts as finished after this long without an event.
const QUIET: Duration = Duration::from_millis(100);

struct Watch {
    watcher: RecommendedWatcher,
    /// Canonical files and folders.
    roots: Vec<PathBuf>,
}

impl Watch {
    fn add(&mut self, path: &Path) -> notify::Result<()> {
        let Some(root) = path
            .canonicalize()
            .ok()
            .filter(|root| !self.roots.iter().any(|known| root.starts_with(known)))
        else {
            return Ok(());
        };
        watch_with_parent(&mut self.watcher, &root)?;
        self.roots.push(root);
        Ok(())
    }

    /// Watches every root again, since replacing a folder ends the watch on it.
    fn renew(&mut self, mut watcher: RecommendedWatcher) {
        // Errors are ignored: if a root is missing for now, the watch on its parent sees it return.
        self.roots.iter().for_each(|root| drop(watch_with_parent(&mut watcher, root)));
        self.watcher = watcher;
    }

    /// Whether a change to `path` should start a run. `written` are the folders that a run itself
    /// writes to.
    fn is_relevant(&self, path: &Path, written: &[PathBuf]) -> bool {
        let is_noise = |part: &std::ffi::OsStr| {
            is_junk(&part.to_string_lossy())
                || part.to_string_lossy().starts_with('.')
                || part == "target"
                || part == "reports"
        };
        let mut inside = self.roots.iter().filter_map(|root| path.strip_prefix(root).ok());
        inside.any(|inside| !inside.iter().any(is_noise))
            && !written.iter().any(|dir| path.starts_with(dir) || dir.starts_with(path))
    }
}

/// Watches `root` and its parent. Editors replace a file when they save it, and a new download
/// replaces a folder. Only a watch on the parent sees those changes.
fn watch_with_parent(watcher: &mut RecommendedWatcher, root: &Path) -> notify::Result<()> {
    let above = watcher.watch(root.parent().unwrap_or(root), RecursiveMode::NonRecursive);
    if root.is_dir() { watcher.watch(root, RecursiveMode::Recursive) } else { above }
}

type OnLoaded<'a> = &'a mut dyn FnMut(&[Problem]);

/// Grades after each save, until Ctrl-C. A mistake in a problem is shown like any result, and the
/// watch goes on.
pub fn repeat(
    args: &Args,
    once: impl Fn(OnLoaded) -> Result<Exit, Failure>,
) -> Result<Exit, Failure> {
    let (sender, events) = mpsc::channel();
    // Read events are ignored, or else each run would start the next.
    let config =
        Config::default().with_event_kinds(EventKindMask::CORE).with_follow_symlinks(false);
    let watcher = || RecommendedWatcher::new(sender.clone(), config.clone());
    let mut watch = Watch { watcher: watcher()?, roots: Vec::new() };
    let problems = args
        .problems
        .iter()
        .flat_map(|path| [folder_of(path).to_owned(), folder_of(path).join("../assignment.toml")]);
    for path in problems.chain(args.submissions.clone()).chain(args.solution.clone()) {
        watch.add(&path).map_err(|error| {
            Failure::refused(format!("cannot watch {}: {error}", path.display()))
        })?;
    }
    loop {
        let outcome = once(&mut |problems| {
            problems.iter().filter_map(examples_folder).for_each(|dir| drop(watch.add(&dir)))
        });
        match outcome {
            _ if interrupted() => return outcome,
            Err(failure) if watch.roots.is_empty() => return Err(failure),
            Err(failure) => drop(print_failure(&failure)),
            Ok(_) => {}
        }
        eprintln!("Watching for changes. Ctrl-C stops.");
        let written = [Some(args.out()), Cache::location()]
            .into_iter()
            .flatten()
            .filter_map(|dir| dir.canonicalize().ok())
            .collect::<Vec<_>>();
        if !wait(&events, |path| watch.is_relevant(path, &written)) {
            return Ok(Exit::Success);
        }
        watch.renew(watcher()?);
        if std::io::stdout().is_terminal() {
            say("\n────────────────────────────────────────\n\n");
        }
    }
}

/// Returns true once something has been saved, or false at Ctrl-C.
fn wait(
    events: &Receiver<notify::Result<notify::Event>>,
    is_relevant: impl Fn(&Path) -> bool,
) -> bool {
    let mut changed = false;
    while !interrupted() {
        match events.recv_timeout(QUIET) {
            Ok(event) => {
                changed |= event.is_ok_and(|event| {
                    event.need_rescan() || event.paths.iter().any(|path| is_relevant(path))
                })
            }
            Err(RecvTimeoutError::Timeout) if changed => return true,
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => break,
        }
    }
    false
}
