//! `judge run`: grade, and write reports.

use std::path::{Path, PathBuf};

use globset::Glob;

use super::grading::{self, Loaded};
use super::progress::Bar;
use super::{Exit, Failure, books, engine, selection, show, slurm, watch};
use crate::content::with_path;
use crate::explain::{self, Exposing};
use crate::grade::{Grader, unfit_for_trials};
use crate::model::{Problem, Results};
use crate::report::{self, Audience};
use crate::submission::Origin;

const EXAMPLES: &str = "\
Examples:
  judge run problems/forms
  judge run problems/forms --solution forms.py --case 'sample*' --watch
  judge run problems --submissions class/ --fail-under 0
  judge run problems/forms --submissions submissions.zip --gradebook export.csv --column 'Lab 3'
  judge run problems/forms --submissions class/ --stress 200 --similarity
  judge run problems --submissions class/ --slurm 8 -- --time=30 --partition=short";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A problem's folder or its problem.toml, an ICPC package, or a folder of problems
    #[arg(required = true, value_name = "PROBLEM")]
    pub problems: Vec<PathBuf>,
    /// A class: each entry is one submission [default: the problem's own examples]
    #[arg(long, value_name = "DIR|ZIP", conflicts_with = "solution")]
    pub submissions: Option<PathBuf>,
    /// One submission: a source file, an executable or a folder (repeatable)
    #[arg(long, value_name = "PATH")]
    pub solution: Vec<PathBuf>,
    /// Where to write the reports [default: reports/<PROBLEM>/]
    #[arg(short, long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Run only the cases, or the groups, whose names match (repeatable)
    #[arg(long, value_name = "GLOB", value_parser = Glob::new, conflicts_with = "gradebook")]
    pub case: Vec<Glob>,
    /// Regrade only this student, and keep the others' results as they are (repeatable)
    #[arg(long, value_name = "ID", conflicts_with_all = ["shard", "slurm"])]
    student: Vec<String>,
    /// Exit 1 only if a submission earns less than this share of the points
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    fail_under: Option<f64>,
    /// Grade again whenever a problem or a submission is saved
    #[arg(long, conflicts_with_all = ["shard", "slurm", "save_cases"])]
    watch: bool,
    #[command(flatten)]
    output: show::Options,

    /// Also try each submission on N generated inputs, and shrink the first that it fails
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000), help_heading = "Explaining")]
    pub stress: Option<u32>,
    /// Add to the problem, as new cases, the inputs that break submissions with full marks
    #[arg(long, requires = "stress", conflicts_with_all = ["shard", "slurm"], help_heading = "Explaining")]
    save_cases: bool,
    /// Rank pairs of submissions by the code that they share
    #[arg(long, help_heading = "Explaining")]
    pub similarity: bool,

    /// Grade only the Ith of N shares of the class, counted from 1; `judge merge` joins them
    #[arg(long, value_name = "I/N", value_parser = shard, conflicts_with = "gradebook", help_heading = "Many machines")]
    shard: Option<(usize, usize)>,
    /// Take derived time limits from the results in DIR, so that all shards have the same
    #[arg(long, value_name = "DIR", help_heading = "Many machines")]
    pub limits_from: Option<PathBuf>,
    /// Grade as a Slurm job array of N shards, and merge them
    #[arg(long, value_name = "N", conflicts_with = "shard", value_parser = clap::value_parser!(u16).range(1..=10_000), help_heading = "Many machines")]
    slurm: Option<u16>,
    /// Options for sbatch
    #[arg(
        last = true,
        requires = "slurm",
        value_name = "SBATCH_OPTION",
        help_heading = "Many machines"
    )]
    pub sbatch: Vec<String>,
    #[command(flatten)]
    books: books::Options,
    #[command(flatten)]
    pub engine: engine::Options,
}

pub fn percent(text: &str) -> Result<f64, &'static str> {
    let percent = text.trim_end_matches('%').parse().ok();
    percent
        .filter(|percent| (0.0..=100.0).contains(percent))
        .ok_or("expected a number from 0 to 100")
}

fn shard(text: &str) -> Result<(usize, usize), &'static str> {
    let parts =
        text.split_once('/').and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
    parts
        .filter(|&(index, count)| (1..=count).contains(&index) && count <= 10_000)
        .ok_or("expected I/N, such as 2/8, with I from 1 to N")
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
    pub fn out(&self) -> PathBuf {
        let suffix = [
            (!self.solution.is_empty()).then(|| "-solution".into()),
            (!self.case.is_empty()).then(|| "-cases".into()),
            self.shard.map(|(index, count)| format!("-shard-{index}-of-{count}")),
        ];
        let suffix: String = suffix.into_iter().flatten().collect();
        self.out.clone().unwrap_or_else(|| grading::default_out(&self.problems, &suffix))
    }
}

pub fn run(args: &Args) -> Result<Exit, Failure> {
    if args.watch { watch::repeat(args, |seen| once(args, seen)) } else { once(args, &mut |_| ()) }
}

/// `seen` is told of the problems as soon as they are loaded.
fn once(args: &Args, seen: &mut dyn FnMut(&[Problem])) -> Result<Exit, Failure> {
    let out = args.out();
    let mut loaded = Loaded::new(&args.problems, &args.origin(), &out, &args.engine)?;
    seen(&loaded.problems);
    if loaded.roster.submissions.iter().all(Vec::is_empty) {
        return Err(no_submissions(args, &loaded));
    }
    let mut stressed = Vec::new();
    if args.stress.is_some() {
        let mut notes = Vec::new();
        for problem in &loaded.problems {
            match unfit_for_trials(problem) {
                Some(why) => notes.push(format!("{}: --stress {why}", problem.id)),
                None => stressed.push(problem.id.clone()),
            }
        }
        if stressed.is_empty() {
            return Err(Failure::refused(notes.join("\nerror: ")));
        }
        loaded.roster.notes.append(&mut notes);
    }
    if let Some(dir) = &args.limits_from {
        selection::limits(&mut loaded.problems, &report::read(dir)?);
    }
    let books = args.books.before_grading(&loaded, &args.student, &out)?;
    let mut results = match args.slurm {
        Some(count) => slurm::grade(args, count.into(), &mut loaded, &out)?,
        None => grade(args, &mut loaded, &out, &stressed)?,
    };
    let audience = if args.solution.is_empty() { Audience::Staff } else { Audience::Student };
    books.publish(&mut results, &out, args.output.show(audience).annotating(&args.solution))?;
    // A regrade answers for its own students alone.
    results.problems.iter_mut().for_each(|problem| {
        problem.submissions.retain(|row| {
            args.student.is_empty()
                || row.student.as_ref().is_none_or(|id| args.student.contains(id))
        })
    });
    Ok(Exit::of(&results, args.fail_under))
}

/// Grades on this machine. `stressed` are the problems that `--stress` applies to.
fn grade(
    args: &Args,
    loaded: &mut Loaded,
    out: &Path,
    stressed: &[String],
) -> Result<Results, Failure> {
    let earlier = selection::students(&args.student, loaded, out)?;
    let shard = args.shard.map(|which| selection::shard(which, loaded));
    if let Some(problem) = selection::underived(&loaded.problems).filter(|_| shard.is_some()) {
        return Err(Failure::refused(format!(
            "the time limit of {} is derived, and shards must not each derive their own; run `judge check {} --out DIR` once, and give every shard `--limits-from DIR`",
            problem.id,
            problem.dir.display()
        )));
    }
    // An appeal is held to the limit that the class had.
    earlier.iter().for_each(|earlier| selection::limits(&mut loaded.problems, earlier));

    let executor = loaded.executor(&args.engine, out)?;
    let (bar, without) = (Bar::new("grading"), loaded.without.clone());
    let grader = Grader::new(&executor, &bar, &without);
    let mut prepared = loaded.prepare(&grader, false)?;
    let partial = selection::cases(&args.case, &mut prepared, loaded)?;
    let mut problems = grading::grade(&grader, &prepared, &loaded.roster.submissions);
    for ((prepared, submissions), result) in
        prepared.iter().zip(&loaded.roster.submissions).zip(&mut problems)
    {
        let Some(count) = args.stress.filter(|_| stressed.contains(&prepared.problem.id)) else {
            continue;
        };
        let exposing = explain::stress(&grader, prepared, submissions, count, result);
        for case in exposing.iter().filter(|_| args.save_cases) {
            let saved = save(&prepared.problem, case);
            loaded.roster.notes.push(saved.map_or_else(
                |error| format!("cannot save a case: {error}"),
                |path| format!("saved a new case: {}", path.display()),
            ));
        }
    }
    let mut results = grading::results(&executor, &loaded.roster, problems, grader.into_excerpts());
    (results.shard, results.partial, results.similarity) = (shard, partial, args.similarity);
    if let Some(earlier) = earlier {
        results.keep_others(earlier).map_err(|why| {
            Failure::refused(format!(
                "{}: {why}; run without --student, or choose another folder with --out",
                out.display()
            ))
        })?;
    }
    Ok(results)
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

/// Writes a case beside the problem's others, named for its input so that it replaces none.
fn save(problem: &Problem, case: &Exposing) -> std::io::Result<PathBuf> {
    let dir = Some(problem.dir.join("cases"))
        .filter(|dir| dir.is_dir())
        .unwrap_or_else(|| problem.dir.clone());
    let input = dir.join(format!("stress-{}.in", &case.input.digest.to_string()[..8]));
    for (path, data) in
        [(input.clone(), Some(&case.input)), (input.with_extension("out"), case.expected.as_ref())]
    {
        data.map_or(Ok(()), |data| data.write_to(&mut std::fs::File::create(&path)?))
            .map_err(with_path(&path))?;
    }
    Ok(input)
}
