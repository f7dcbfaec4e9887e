//! A suite and its tests: what each is called, what it is worth, and who may see it.

use std::collections::HashMap;

use globset::GlobMatcher;
use serde::Serialize;

use super::test_name::{function_of, public_names};
use super::{Digest, File, list, round_score};

/// Runs a shell command that writes a JUnit report. Each test in the report is scored on its own.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Suite {
    pub line: String,
    /// The path of the report in the working folder. A `*` in it stands for any text.
    pub report: String,
    /// All of its tests, in the order of the report. This is empty until the reference lists them.
    pub listed: Vec<Test>,
    /// The tests that are scored, in the order of the results. `--case` narrows these, which does
    /// not change the run, so they are no part of its key in the cache.
    #[serde(skip)]
    pub tests: Vec<Test>,
    /// How many more tests the reference's report has, but skips.
    #[serde(skip)]
    pub skipped: usize,
    /// What the problem says about single tests. A later one overrides an earlier one.
    #[serde(skip)]
    pub additions: Vec<Addition>,
    /// Whether a hidden case has the same command, whose output may then tell of hidden tests.
    pub shares_hidden_command: bool,
    /// Whether the command exits with 0 for the reference. Node's own runner does so for any right program.
    pub exits_cleanly: bool,
    /// This is set if the command may run pytest.
    pub pytest: Option<Pytest>,
}

/// What a run of pytest needs to know of the problem.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Pytest {
    /// The paths of the files that the problem supplies or asks for.
    pub given: Vec<String>,
    /// The reference's own `conftest.py` and the like. Every submission is run with these.
    pub settings: Vec<File>,
    /// Whether pytest loads the plugins that it finds, which a variable can turn off.
    pub autoloads: bool,
    pub stop_after_timeouts: Option<usize>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Test {
    /// Its name in the report.
    pub name: String,
    /// Its name in the results. For a hidden test, this lacks the parameters.
    pub label: String,
    /// Where it stood in the reference's report. This tells tests of one name apart.
    pub place: Option<Digest>,
    pub hidden: bool,
    #[serde(skip)]
    pub group: Option<usize>,
    #[serde(skip)]
    pub feedback: Option<String>,
    #[serde(skip)]
    pub points: Option<f64>,
    /// Whether `points` were given to this test, and are not a share of the suite's.
    #[serde(skip)]
    pub has_own_points: bool,
}

/// What a `[[case]]` table, or a pattern in a group's `cases`, adds to some of a suite's tests.
#[derive(Clone, Debug)]
pub struct Addition {
    pub target: Target,
    pub points: Option<f64>,
    pub hidden: Option<bool>,
    pub feedback: Option<String>,
    pub group: Option<TestGroup>,
}

#[derive(Clone, Debug)]
pub enum Target {
    /// The name of a test, or of a function that is tested with several parameters.
    Name(String),
    /// A pattern for `SUITE/TEST`.
    Pattern(GlobMatcher),
}

#[derive(Clone, Debug)]
pub struct TestGroup {
    pub index: usize,
    pub name: String,
    /// How much longer its longest chain of required groups is than that of the suite's own group.
    pub prerequisites: isize,
}

impl TestGroup {
    fn is_within(&self, other: &Self) -> bool {
        let rest = self.name.strip_prefix(&other.name);
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }
}

/// What a suite's tests have unless an addition says otherwise.
pub struct TestDefaults<'a> {
    pub suite_name: &'a str,
    pub group: Option<usize>,
    pub hidden: bool,
    pub feedback: Option<&'a str>,
    /// The points of the whole suite.
    pub points: Option<f64>,
}

impl Suite {
    /// Where a run gathers the reports that a pattern matches.
    pub const GATHERED_REPORTS: &str = ".judge/reports.xml";
    /// Where a test runner notes each test as it begins and ends.
    pub const PROGRESS: &str = ".judge/progress.jsonl";

    /// A suite with the tests of these names. [`Self::with_tests`] completes them.
    pub fn new(line: String, report: String, names: Vec<String>) -> Self {
        let test = |name: String| Test { label: name.clone(), name, ..Test::default() };
        let listed: Vec<_> = names.into_iter().map(test).collect();
        let exits_cleanly =
            line.starts_with("node --test ") && !line.contains([';', '&', '|', '\n']);
        Self { line, report, tests: listed.clone(), listed, exits_cleanly, ..Self::default() }
    }

    pub fn has_report_pattern(&self) -> bool {
        self.report.contains('*')
    }

    /// The files that are read back from a run: its report, and then its progress.
    pub fn written_files(&self) -> [&str; 2] {
        let report = if self.has_report_pattern() { Self::GATHERED_REPORTS } else { &self.report };
        [report, Self::PROGRESS]
    }

    /// Whether some of its tests are hidden, and others are not.
    pub fn is_partly_hidden(&self) -> bool {
        self.listed.iter().any(|test| test.hidden) && self.listed.iter().any(|test| !test.hidden)
    }

    /// Returns a copy with these tests, of which only the name and the place count. The error says
    /// which addition does not fit them.
    pub fn with_tests(&self, tests: Vec<Test>, defaults: &TestDefaults) -> Result<Self, String> {
        let start = |Test { name, place, .. }| Test {
            name,
            place,
            hidden: defaults.hidden,
            group: defaults.group,
            feedback: defaults.feedback.map(str::to_owned),
            ..Test::default()
        };
        let mut listed: Vec<_> = tests.into_iter().map(start).collect();
        let groups = self.apply_additions(&mut listed, defaults.suite_name)?;
        share_points(&mut listed, defaults.points)?;
        let labels = public_names(listed.iter().map(|test| (test.name.as_str(), test.hidden)));
        listed.iter_mut().zip(labels).for_each(|(test, label)| test.label = label);
        // Only earlier results can skip a case, so a test comes after those that its group requires.
        let mut order: Vec<_> = (0..listed.len()).collect();
        order.sort_by_key(|&index| groups[index].map_or(0, |group| group.prerequisites));
        let tests = order.into_iter().map(|index| listed[index].clone()).collect();
        Ok(Self { listed, tests, ..self.clone() })
    }

    /// Returns the group that the additions give each test.
    fn apply_additions(
        &self,
        tests: &mut [Test],
        suite_name: &str,
    ) -> Result<Vec<Option<&TestGroup>>, String> {
        let mut groups: Vec<Option<&TestGroup>> = vec![None; tests.len()];
        for (addition, targets) in self.targets(tests, suite_name)? {
            for &index in &targets {
                let test = &mut tests[index];
                test.hidden = addition.hidden.unwrap_or(test.hidden);
                test.feedback = addition.feedback.clone().or(test.feedback.take());
                if let Some(points) = addition.points {
                    test.points = Some(points / targets.len() as f64);
                    test.has_own_points = true;
                }
                match (groups[index], &addition.group) {
                    (_, None) => {}
                    (Some(old), Some(new)) if old.is_within(new) => {}
                    (Some(old), Some(new)) if !new.is_within(old) => {
                        return Err(format!(
                            "`{suite_name}/{}` would be in both `{}` and `{}`; a test has one group, so narrow the pattern",
                            test.name, old.name, new.name
                        ));
                    }
                    (_, Some(new)) => (groups[index], test.group) = (Some(new), Some(new.index)),
                }
            }
        }
        Ok(groups)
    }

    /// Each addition, with the indexes of the tests that it is for.
    fn targets(
        &self,
        tests: &[Test],
        suite_name: &str,
    ) -> Result<Vec<(&Addition, Vec<usize>)>, String> {
        let mut by_name: HashMap<&str, Vec<usize>> = HashMap::new();
        for (index, test) in tests.iter().enumerate() {
            by_name.entry(function_of(&test.name)).or_default().push(index);
        }
        by_name.extend(tests.iter().enumerate().map(|(index, test)| (&*test.name, vec![index])));
        let full_name = |name: &str| format!("{suite_name}/{name}");
        let mut found = Vec::new();
        for addition in &self.additions {
            let (written, indexes) = match &addition.target {
                Target::Name(name) => {
                    (full_name(name), by_name.get(name.as_str()).cloned().unwrap_or_default())
                }
                Target::Pattern(glob) => {
                    // The brackets of a parameter would be read as a part of the pattern.
                    let fits = |index: &usize| {
                        let name = &tests[*index].name;
                        glob.is_match(full_name(name))
                            || glob.is_match(full_name(function_of(name)))
                            || glob.glob().glob() == full_name(name)
                    };
                    (glob.glob().to_string(), (0..tests.len()).filter(fits).collect())
                }
            };
            if indexes.is_empty() {
                let names = list(tests.iter().map(|test| full_name(&test.name)), 8);
                return Err(format!("no test matches `{written}`; use one of {names}"));
            }
            found.push((addition, indexes));
        }
        Ok(found)
    }
}

/// Shares what is left of the suite's points among the tests that have none of their own.
fn share_points(tests: &mut [Test], total: Option<f64>) -> Result<(), String> {
    let Some(total) = total else { return Ok(()) };
    let taken: f64 = tests.iter().filter_map(|test| test.points).sum();
    let sharing = tests.iter().filter(|test| !test.has_own_points).count();
    let left = total - taken;
    if left < -1e-6 || sharing == 0 && left > 1e-6 {
        return Err(format!(
            "the tests' own points add up to {}, but the suite has {total}; correct them, or remove the suite's `points`",
            round_score(taken)
        ));
    }
    for test in tests.iter_mut().filter(|test| !test.has_own_points) {
        test.points = Some(left.max(0.0) / sharing as f64);
    }
    Ok(())
}
