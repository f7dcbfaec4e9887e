//! `judge run`: grade, and write reports.

use super::exit::Exit;
use super::progress::Bar;
use super::run_args::Args;
use super::{slurm, watch};
use crate::model::Problem;
use crate::pipeline::{self, Failure, Loaded};

pub fn run(args: &Args) -> Result<Exit, Failure> {
    if args.watch {
        watch::repeat(args, |on_loaded| once(args, on_loaded))
    } else {
        once(args, &mut |_| ())
    }
}

/// Grades once. `on_loaded` is called with the problems as soon as they are loaded.
fn once(args: &Args, on_loaded: &mut dyn FnMut(&[Problem])) -> Result<Exit, Failure> {
    let loaded = pipeline::load(&args.problems, &args.origin(), &args.out(), args.engine.plain())?;
    on_loaded(&loaded.problems);
    if loaded.roster.submissions.iter().all(Vec::is_empty) {
        return Err(no_submissions(args, &loaded));
    }
    let (options, bar) = (args.plain(), Bar::new("grading"));
    let published = match args.slurm {
        Some(count) => pipeline::run_elsewhere(loaded, &options, &bar, |loaded, folder| {
            slurm::grade(args, count.into(), loaded, folder)
        }),
        None => pipeline::run(loaded, &options, &bar),
    };
    drop(bar);
    let mut results = args.output.show(&args.solution).published(published?)?;
    // The exit code of a regrade depends only on the regraded students.
    results.problems.iter_mut().for_each(|problem| {
        problem.submissions.retain(|row| {
            args.student.is_empty()
                || row.student.as_ref().is_none_or(|id| args.student.contains(id))
        })
    });
    Ok(Exit::of(&results, args.fail_under))
}

fn no_submissions(args: &Args, loaded: &Loaded) -> Failure {
    let notes: String = loaded.roster.notes.iter().map(|note| format!("\nnote: {note}")).collect();
    Failure::refused(match (&args.submissions, loaded.problems.first()) {
        (Some(class), _) => format!(
            "{} holds no submissions; each should be a source file, a script, an executable or a folder{notes}",
            class.display()
        ),
        (None, problem) => {
            let own = problem.map(|problem| problem.dir.join("submissions")).unwrap_or_default();
            format!(
                "there are no submissions to grade; name some with --submissions DIR or --solution PATH, or put examples in {}{notes}",
                own.display()
            )
        }
    })
}
