//! The gradebook and the adjustments: read before anything is graded, and applied once it is.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::Failure;
use super::grading::{self, Loaded};
use super::show::Show;
use crate::model::{self, Policy, Results, escape_line};
use crate::problem::folder_of;
use crate::report::gradebook::{
    self, ADJUSTMENTS, Adjustments, GRADEBOOK, Gradebook, Person, Request,
};
use crate::report::{self, RESULTS};

#[derive(clap::Args)]
#[group(id = "books")]
#[command(next_help_heading = "Gradebook")]
pub struct Options {
    /// Your gradebook export, or a roster with an id column; a filled copy becomes gradebook.csv
    #[arg(long, value_name = "CSV")]
    gradebook: Option<PathBuf>,
    /// The column to fill, if there is a choice
    #[arg(long, value_name = "NAME", requires = "gradebook")]
    column: Option<String>,
    /// The column that holds the students' ids, if there is a choice
    #[arg(long, value_name = "NAME", requires = "gradebook")]
    id_column: Option<String>,
    /// Scale to this many points [default: what the gradebook says]
    #[arg(long, value_name = "POINTS", requires = "gradebook", value_parser = points)]
    out_of: Option<f64>,
    /// Extensions and manual adjustments [default: the file named last time, or adjustments.csv
    /// among the reports]
    #[arg(long, value_name = "CSV")]
    adjustments: Option<PathBuf>,
}

fn points(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|&most| most > 0.0 && most <= 1e9).ok_or("expected a number above 0")
}

/// Both files, checked against a class.
pub struct Books {
    gradebook: Option<Gradebook>,
    /// `None` where those that are stored in the results stand.
    adjustments: Option<Adjustments>,
    /// Where the adjustments are, or would be.
    file: PathBuf,
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    one.canonicalize().is_ok_and(|one| other.canonicalize().is_ok_and(|other| one == other))
}

impl Options {
    /// With `only`, those students are regraded, and join the others that are in `out`.
    pub fn before_grading(
        &self,
        loaded: &Loaded,
        only: &[String],
        out: &Path,
    ) -> Result<Books, Failure> {
        let problems: Vec<_> =
            loaded.problems.iter().map(|problem| (problem.id.as_str(), &problem.policy)).collect();
        let work = loaded.roster.submissions.iter().flatten();
        let mut names: BTreeMap<_, _> = work.map(|own| (&own.student, &own.student_name)).collect();
        let joins = !only.is_empty() && out.join(RESULTS).exists();
        let earlier = joins.then(|| report::read(out)).transpose()?;
        for student in earlier.iter().flat_map(|earlier| &earlier.students) {
            names.entry(&student.id).or_insert(&student.name);
        }
        let people: Vec<_> = names.into_iter().map(|(id, name)| Person { id, name }).collect();
        self.open(&problems, &people, self.file(gradebook::remembered(out), out)?, out)
    }

    /// For results that were read from `source`, a file or its folder, or that are merged into it.
    pub fn for_results(
        &self,
        results: &Results,
        source: &Path,
        out: &Path,
    ) -> Result<Books, Failure> {
        let lacking = match (&results.shard, results.partial) {
            (Some(_), _) => Some("one shard of a class; give --gradebook to `judge merge`"),
            (None, true) => Some("some of the cases only; grade again without --case"),
            (None, false) => None,
        };
        if let Some(what) = lacking.filter(|_| self.gradebook.is_some()) {
            return Err(Failure::refused(format!(
                "the results in {} cannot fill a gradebook, since they are for {what}",
                source.display()
            )));
        }
        let dir = folder_of(source);
        let problems: Vec<_> =
            results.problems.iter().map(|problem| (problem.id.as_str(), &problem.policy)).collect();
        let people: Vec<_> =
            results.students.iter().map(|own| Person { id: &own.id, name: &own.name }).collect();
        let remembered = results.adjustments_file.clone().or_else(|| gradebook::remembered(dir));
        // An earlier run is shown as it was, and results that travel without their file lose nothing.
        let is_earlier = source.is_file() && !source.ends_with(RESULTS);
        let is_alone = remembered.is_none()
            && dir.join(ADJUSTMENTS).symlink_metadata().is_err()
            && results.problems.iter().any(|problem| !problem.grants.is_empty());
        if self.adjustments.is_none() && (is_earlier || is_alone) {
            let gradebook = self.gradebook(&people, out)?;
            return Ok(Books { gradebook, adjustments: None, file: out.join(ADJUSTMENTS) });
        }
        self.open(&problems, &people, self.file(remembered, dir)?, out)
    }

    /// Forgetting the flag must not take back anybody's extension.
    fn file(&self, remembered: Option<String>, dir: &Path) -> Result<PathBuf, Failure> {
        match (&self.adjustments, remembered.map(PathBuf::from)) {
            (Some(named), _) => Ok(named.clone()),
            (None, Some(earlier)) if earlier.exists() => Ok(earlier),
            (None, Some(earlier)) => Err(Failure::refused(format!(
                "the results in {} were adjusted by {}, which is gone; name it, or an empty file, with --adjustments",
                dir.display(),
                earlier.display()
            ))),
            (None, None) => Ok(dir.join(ADJUSTMENTS)),
        }
    }

    fn open(
        &self,
        problems: &[(&str, &Policy)],
        people: &[Person],
        file: PathBuf,
        out: &Path,
    ) -> Result<Books, Failure> {
        keep_apart(&file, out)?;
        let is_wanted = self.adjustments.is_some() || file.symlink_metadata().is_ok();
        let adjustments = is_wanted.then(|| Adjustments::read(&file, problems, people));
        let adjustments = Some(adjustments.transpose()?.unwrap_or_default());
        Ok(Books { adjustments, gradebook: self.gradebook(people, out)?, file })
    }

    fn gradebook(&self, people: &[Person], out: &Path) -> Result<Option<Gradebook>, Failure> {
        let Some(path) = &self.gradebook else { return Ok(None) };
        keep_apart(path, out)?;
        let (column, id_column) = (self.column.as_deref(), self.id_column.as_deref());
        Ok(Some(Gradebook::open(
            &Request { path, column, id_column, out_of: self.out_of },
            people,
        )?))
    }
}

fn keep_apart(input: &Path, out: &Path) -> Result<(), Failure> {
    if [GRADEBOOK, "grades.csv"].iter().any(|name| is_same_file(input, &out.join(name))) {
        return Err(Failure::refused(format!(
            "{} would be overwritten by a report; rename it, or choose another folder with --out",
            input.display()
        )));
    }
    Ok(())
}

impl Books {
    /// As [`grading::publish`], with the adjustments applied and the gradebook filled.
    pub fn publish(&self, results: &mut Results, out: &Path, show: Show) -> Result<(), Failure> {
        let mut warnings = Vec::new();
        if let Some(adjustments) = &self.adjustments {
            for problem in &mut results.problems {
                problem.grants = adjustments.grants.get(&problem.id).cloned().unwrap_or_default();
            }
            warnings.clone_from(&adjustments.warnings);
        } else if results.problems.iter().any(|problem| !problem.grants.is_empty()) {
            warnings.push("the adjustments are those stored in the results; name others, or an empty file, with --adjustments".into());
        }
        let (own, filled) = (out.join(ADJUSTMENTS), out.join(GRADEBOOK));
        let elsewhere = self.file.canonicalize().ok().filter(|file| !is_same_file(file, &own));
        results.adjustments_file = elsewhere.map(|file| file.to_string_lossy().into_owned());
        grading::publish(results, out, show)?;

        if own.exists() && !is_same_file(&self.file, &own) {
            let (own, file) = (own.display(), self.file.display());
            warnings.push(format!("{own} was not read; the adjustments are those of {file}"));
        }
        warnings.extend(gradebook::doubts(results, &self.file));
        if let Some(book) = &self.gradebook {
            let done = book.write(&model::score(results), out).map_err(|error| {
                Failure::ungraded(format!(
                    "cannot write {error}; make room, and fill it with `judge report`"
                ))
            })?;
            show.say(
                &(escape_line(&format!("Gradebook: {}: {}", filled.display(), done.summary))
                    + "\n"),
            );
            warnings.extend(done.warnings);
        } else if filled.exists() {
            let filled = filled.display();
            warnings
                .push(format!("{filled} is from an earlier run; fill it again with --gradebook"));
        }
        let yellow = anstyle::AnsiColor::Yellow.on_default();
        for warning in warnings {
            show.say(&format!("{yellow}warning:{yellow:#} {}\n", escape_line(&warning)));
        }
        Ok(())
    }
}
