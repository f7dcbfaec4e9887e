//! Merges results: the shards of a class, or one student's regrade with everyone else's results.

use std::collections::{HashMap, HashSet};

use super::regrade::{Regrade, check_shared_files, doubt_skips, split_students};
use super::{
    Cause, IntakeNote, Positions, ProblemResult, Remark, Results, Role, Shard, join_intake, list,
};

const NEW_POLICY: &str =
    "the policy or the weight has changed, and the new one counts for the other students too";

const PROBLEM_CHANGED: &str = "the problem has changed since the other students were graded; run without --student to regrade everyone";

/// Merges shards. Each comes with a name for messages. The error lists all that is wrong with them.
pub fn merge(mut shards: Vec<(String, Results)>) -> Result<Results, Vec<String>> {
    let index = |results: &Results| results.shard.as_ref().map(|shard| shard.index);
    shards.sort_by_key(|(_, results)| index(results));
    let wrong = merge_errors(&shards);
    let mut shards = shards.into_iter().map(|(_, results)| results);
    let Some(mut whole) = shards.next().filter(|_| wrong.is_empty()) else { return Err(wrong) };
    let mut positions = whole.shard.take().map(|shard| shard.positions).unwrap_or_default();
    for mut part in shards {
        let places = part.shard.take().map(|shard| shard.positions).unwrap_or_default();
        positions.iter_mut().zip(places).for_each(|(all, more)| all.extend(more));
        whole.add_students_of(part);
    }
    whole.sort_rows(&positions);
    Ok(whole)
}

/// Lists the reasons why `shards` cannot be merged. They must be sorted by index.
fn merge_errors(shards: &[(String, Results)]) -> Vec<String> {
    let (mut wrong, mut seen): (Vec<String>, Vec<(&String, &Results, &Shard)>) = Default::default();
    for (name, results) in shards {
        let Some(shard) = &results.shard else {
            wrong.push(format!(
                "{name} is not a shard; name only folders that `judge run --shard` wrote"
            ));
            continue;
        };
        let called = format!("shard {}/{} ({name})", shard.index, shard.count);
        if let Some((other, ..)) =
            seen.iter().find(|(.., other)| (other.index, other.count) == (shard.index, shard.count))
        {
            wrong.push(format!("{called} is repeated in {other}; name it once"));
        }
        if let Some(&(first_name, first, first_shard)) = seen.first() {
            let differ = |same: fn(&ProblemResult, &ProblemResult) -> bool| {
                results.problems.iter().zip(&first.problems).any(|(one, other)| !same(one, other))
            };
            let differences = [
                (shard.count != first_shard.count, "the number of shards"),
                (shard.class != first_shard.class, "the list of submissions, or their files"),
                (results.judge_version != first.judge_version, "the judge's version"),
                (results.problems.len() != first.problems.len(), "the problems"),
                (differ(|a, b| a.id == b.id && a.weight == b.weight), "the problems"),
                (differ(same_cases), "the list of cases"),
                (differ(same_limits), "the time limits"),
                (differ(|a, b| a.digest == b.digest), "the problems"),
                (differ(|a, b| a.policy == b.policy), "the policy"),
                (differ(|a, b| a.grants == b.grants), "the adjustments"),
            ];
            if let Some((_, what)) = differences.iter().find(|(differs, _)| *differs) {
                wrong.push(format!("{called} does not match {first_name} in {what}; run them all again with the same arguments"));
            }
        }
        seen.push((name, results, shard));
    }
    let count = seen.first().map_or(0, |(.., shard)| shard.count.min(100_000));
    let missing: Vec<_> = (1..=count)
        .filter(|&index| !seen.iter().any(|(.., shard)| shard.index == index))
        .map(|index| format!("{index}/{count}"))
        .collect();
    if !missing.is_empty() {
        wrong.push(format!(
            "missing: shard {}; run it with --shard, and name its folder too",
            list(missing, 20)
        ));
    }
    wrong
}

/// Older results of the same problem may have a hidden test's parameters in its name.
fn adopt_names(new: &ProblemResult, old: &mut ProblemResult) {
    if new.digest != old.digest || new.cases.len() != old.cases.len() {
        return;
    }
    for (index, case) in new.cases.iter().enumerate().filter(|(_, case)| case.hidden) {
        let rows = old.submissions.iter_mut().chain(&mut old.other_attempts);
        let results = rows.filter_map(|row| row.cases.get_mut(index));
        results.for_each(|result| result.name = case.name.clone());
        old.cases[index].name = case.name.clone();
    }
}

fn same_cases(one: &ProblemResult, other: &ProblemResult) -> bool {
    one.cases.iter().map(|case| &case.name).eq(other.cases.iter().map(|case| &case.name))
}

fn same_limits(one: &ProblemResult, other: &ProblemResult) -> bool {
    one.cases.iter().zip(&other.cases).all(|(a, b)| a.time_limit_ms == b.time_limit_ms)
}

/// Gives regraded work the time that an earlier run took from a worksheet, so that leaving out
/// `--gradebook` does not take back a late penalty.
fn keep_worksheet_times(
    problem: &mut ProblemResult,
    earlier: &ProblemResult,
    is_late_folder: bool,
) {
    let known = earlier
        .submissions
        .iter()
        .filter_map(|row| Some((&row.student, (row, row.arrival.as_ref()?))));
    let known: HashMap<_, _> =
        known.filter(|(_, (_, own))| own.from_worksheet || !own.worksheet.is_empty()).collect();
    for row in &mut problem.submissions {
        if let Some((arrival, &(old_row, old))) = row.arrival.as_mut().zip(known.get(&row.student))
            && arrival.time.is_none()
        {
            arrival.clone_from(old);
            let mut needed = row.sources.iter().filter(|own| super::may_be_needed(&own.path));
            let is_new =
                needed.any(|new| old_row.sources.iter().all(|own| own.digest != new.digest));
            // Work that could not be read has no files to compare. In the class's own folder, it has
            // only been put right.
            let is_repaired = old_row.sources.is_empty() && !is_late_folder;
            // If a worksheet has told of newer work, the stored time is already that work's.
            let is_expected = old.worksheet.graded_as_of.is_some();
            arrival.worksheet.replaced |= is_new && !is_repaired && !is_expected;
            (arrival.worksheet.regraded, arrival.worksheet.graded_as_of) = (true, None);
        }
    }
}

fn add_new<T: PartialEq>(all: &mut Vec<T>, more: Vec<T>) {
    for text in more {
        if !all.contains(&text) {
            all.push(text);
        }
    }
}

impl Results {
    /// Adds the students of `other`, which has the same problems. Its reference rows are dropped.
    fn add_students_of(&mut self, other: Self) {
        // The merged results report the weakest isolation that any part had.
        self.isolation = self.isolation.max(other.isolation);
        self.similarity |= other.similarity;
        add_new(&mut self.isolation_notes, other.isolation_notes);
        add_new(&mut self.notes, other.notes);
        self.students.extend(other.students);
        self.students.sort_by(|a, b| a.id.cmp(&b.id));
        self.excerpts.texts.extend(other.excerpts.texts);
        self.excerpts.diffs.extend(other.excerpts.diffs);
        for (problem, other) in self.problems.iter_mut().zip(other.problems) {
            add_new(&mut problem.remarks.errors, other.remarks.errors);
            add_new(&mut problem.remarks.warnings, other.remarks.warnings);
            problem.other_attempts.extend(other.other_attempts);
            problem
                .submissions
                .extend(other.submissions.into_iter().filter(|row| row.role == Role::Submission));
        }
    }

    /// Puts each problem's rows in order: the reference's first, and those without a position last.
    fn sort_rows(&mut self, positions: &[Positions]) {
        for (problem, positions) in self.problems.iter_mut().zip(positions) {
            problem.submissions.sort_by_key(|row| {
                row.student
                    .as_ref()
                    .map(|student| positions.get(student).copied().unwrap_or(usize::MAX))
            });
        }
    }

    /// Removes the notes that came from reading the class, and returns them.
    fn take_intake(&mut self) -> Vec<IntakeNote> {
        let sentences: HashSet<_> = self.intake.iter().map(IntakeNote::sentence).collect();
        self.notes.retain(|note| !sentences.contains(note));
        std::mem::take(&mut self.intake)
    }

    /// Adds everyone from `earlier` who is not in these results, as they were graded then.
    /// `is_whole_class` says that the regrade read the class's own folder, and not only late work.
    pub fn keep_others(&mut self, mut earlier: Self, is_whole_class: bool) -> Result<(), String> {
        if !self.partial && !earlier.partial {
            self.problems
                .iter()
                .zip(&mut earlier.problems)
                .for_each(|(new, old)| adopt_names(new, old));
        }
        let mut pairs = self.problems.iter().zip(&earlier.problems);
        if self.problems.len() != earlier.problems.len()
            || !pairs.all(|(new, old)| new.id == old.id && same_cases(new, old))
            || earlier.shard.is_some()
        {
            return Err("its results are for other problems or other cases, so one student cannot be put in beside them; run without --student, or choose another folder with --out".into());
        }
        let late_folder = if is_whole_class {
            None
        } else {
            std::mem::replace(&mut self.class, earlier.class.take())
        };
        let class = self.class.clone().unwrap_or_else(|| "the class's folder".into());
        let with_remedy = |why: String| {
            format!("{why}; put all of the student's work in {class}, and regrade from there")
        };
        if !is_whole_class {
            check_shared_files(self, &earlier).map_err(with_remedy)?;
        }
        let (mut new, old) = (self.take_intake(), earlier.take_intake());
        // A folder of late work need not have every problem.
        let misses_problem = |note: &IntakeNote| {
            note.action.as_ref().is_some_and(|action| action.cause == Cause::NotDownloaded)
        };
        new.retain(|note| is_whole_class || !misses_problem(note));
        self.intake = join_intake(new, old, |id| self.students.iter().any(|own| own.id == id));
        self.intake.extend(split_students(&self.students, &earlier.students));
        self.notes.splice(..0, self.intake.iter().map(IntakeNote::sentence));
        // A plain folder of late work knows its students only by their ids.
        for student in self.students.iter_mut().filter(|own| own.name == own.id) {
            if let Some(known) = earlier.students.iter().find(|old| old.id == student.id) {
                student.name.clone_from(&known.name);
            }
        }
        let is_ours =
            |id: Option<&String>| self.students.iter().any(|student| Some(&student.id) == id);
        earlier.students.retain(|student| !is_ours(Some(&student.id)));
        self.late_work = std::mem::take(&mut earlier.late_work);
        let mut regrade =
            Regrade { late_folder: late_folder.as_deref(), late_work: &mut self.late_work };
        let mut orders = Vec::new();
        for (problem, old) in self.problems.iter_mut().zip(&mut earlier.problems) {
            orders.push(
                old.submissions.iter().filter_map(|row| row.student.clone()).zip(0..).collect(),
            );
            keep_worksheet_times(problem, old, late_folder.is_some());
            // These apply until an adjustments file is read.
            problem.grants.clone_from(&old.grants);
            doubt_skips(problem, old);
            for row in old.submissions.iter_mut().chain(&mut old.other_attempts) {
                row.outdated |= old.digest != problem.digest;
            }
            let mut has_old_rows = !earlier.students.is_empty();
            for student in &self.students {
                has_old_rows |=
                    regrade.keep_earlier_work(&student.id, problem, old).map_err(with_remedy)?;
            }
            // Old errors are dropped, since they may be fixed. The other students' rows still show
            // them.
            old.remarks.errors.clear();
            if old.digest != problem.digest && has_old_rows {
                problem.remarks.warnings.push(Remark::new(Cause::ProblemChanged, PROBLEM_CHANGED));
            }
            // A warning about a changed policy applies to one run only, so it is not kept.
            old.remarks.warnings.retain(|warning| warning.cause != Cause::PolicyChanged);
            if (&old.policy, old.weight) != (&problem.policy, problem.weight) {
                problem.remarks.warnings.push(Remark::new(Cause::PolicyChanged, NEW_POLICY));
            }
        }
        self.add_students_of(earlier);
        self.sort_rows(&orders);
        Ok(())
    }
}
