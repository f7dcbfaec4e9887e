//! `judge run`: grade, and write reports.

use std::path::PathBuf;

use globset::{Glob, GlobSetBuilder};

use super::grading::{self, Loaded};
use super::progress::Bar;
use super::{Exit, Failure, engine};
use crate::grade::{Grader, Prepared};
use crate::model::list;
use crate::report::Audience;
use crate::submission::Origin;

const EXAMPLES: &str = "\
Examples:
  judge run problems/forms
  judge run problems/forms --solution forms.py --case 'sample*'
  judge run problems --submissions class/ --fail-under 0";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A problem's folder or its problem.toml, an ICPC package, or a folder of problems
    #[arg(required = true, value_name = "PROBLEM")]
    problems: Vec<PathBuf>,
    /// A class: each entry is one submission [default: the problem's own examples]
    #[arg(long, value_name = "DIR|ZIP", conflicts_with = "solution")]
    submissions: Option<PathBuf>,
    /// One submission: a source file, an executable or a folder (repeatable)
    #[arg(long, value_name = "PATH")]
    solution: Vec<PathBuf>,
    /// Where to write the reports [default: reports/<PROBLEM>/]
    #[arg(short, long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Run only the cases, or the groups, whose names match (repeatable)
    #[arg(long, value_name = "GLOB", value_parser = Glob::new)]
    case: Vec<Glob>,
    /// Exit 1 only if a submission earns less than this share of the points
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    fail_under: Option<f64>,
    #[command(flatten)]
    engine: engine::Options,
}

fn percent(text: &str) -> Result<f64, String> {
    text.trim_end_matches('%')
        .parse()
        .ok()
        .filter(|percent| (0.0..=100.0).contains(percent))
        .ok_or_else(|| "expected a number from 0 to 100".into())
}

impl Args {
    fn origin(&self) -> Origin<'_> {
        match &self.submissions {
            Some(class) => Origin::Class(class),
            None if self.solution.is_empty() => Origin::Examples,
            None => Origin::Solutions(&self.solution),
        }
    }

    /// A partial run has a folder of its own, so that it never replaces a class's results.
    fn out(&self) -> PathBuf {
        let parts = [(!self.solution.is_empty(), "-solution"), (!self.case.is_empty(), "-cases")];
        let suffix: String =
            parts.into_iter().filter(|&(applies, _)| applies).map(|(_, suffix)| suffix).collect();
        self.out.clone().unwrap_or_else(|| grading::default_out(&self.problems, &suffix))
    }
}

pub fn run(args: &Args) -> Result<Exit, Failure> {
    let out = args.out();
    let mut loaded = Loaded::new(&args.problems, &args.origin(), &out, &args.engine)?;
    if loaded.roster.submissions.iter().all(Vec::is_empty) {
        return Err(no_submissions(args, &loaded));
    }
    let executor = loaded.executor(&args.engine, &out)?;
    let (bar, without) = (Bar::new(), loaded.without.clone());
    let grader = Grader::new(&executor, &bar, &without);
    let mut prepared = loaded.prepare(&grader, false)?;
    select_cases(&args.case, &mut prepared, &mut loaded)?;
    let problems = grading::grade(&grader, &prepared, &loaded.roster.submissions);
    let mut results = grading::results(&executor, &loaded.roster, problems, grader.into_excerpts());
    drop(bar);
    grading::publish(
        &mut results,
        &out,
        if args.solution.is_empty() { Audience::Staff } else { Audience::Student },
    )?;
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

/// Narrows each problem to the cases that match, and drops the problems that have none.
fn select_cases(
    globs: &[Glob],
    prepared: &mut Vec<Prepared>,
    loaded: &mut Loaded,
) -> Result<(), Failure> {
    if globs.is_empty() {
        return Ok(());
    }
    let wanted =
        globs.iter().fold(&mut GlobSetBuilder::new(), |set, glob| set.add(glob.clone())).build()?;
    let names = list(
        prepared.iter().flat_map(|prepared| &prepared.problem.cases).map(|case| &case.name),
        12,
    );
    for index in (0..prepared.len()).rev() {
        if prepared[index].select(|name| wanted.is_match(name)) == 0 {
            prepared.remove(index);
            loaded.roster.submissions.remove(index);
        }
    }
    if prepared.is_empty() {
        return Err(Failure::refused(format!(
            "no case matches --case {}; the cases are {names}",
            list(globs.iter().map(Glob::glob), 5)
        )));
    }
    Ok(())
}
