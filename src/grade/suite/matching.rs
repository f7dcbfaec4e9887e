//! Finding a suite's tests in a report that may lack some, have more, or name them a little differently.

use std::collections::{HashMap, HashSet};

use super::junit::{Reported, Status};
use crate::model::{Digest, Test, function_of};

/// Gives each reported test a name of its own, and its place. The second of one name is `NAME #2`.
pub fn identify(report: &[Reported]) -> Vec<Test> {
    let names: HashSet<_> = report.iter().map(|test| test.name.as_str()).collect();
    let mut in_report: HashMap<&str, usize> = HashMap::new();
    let mut in_scope: HashMap<_, usize> = HashMap::new();
    let mut tests = Vec::new();
    for Reported { name, scope, .. } in report {
        let count = in_report.entry(name).or_default();
        let own_name = loop {
            *count += 1;
            let numbered = format!("{name} #{count}");
            match *count {
                1 => break name.clone(),
                _ if !names.contains(numbered.as_str()) => break numbered,
                _ => {}
            }
        };
        let count = in_scope.entry((name, scope)).and_modify(|count| *count += 1).or_default();
        let place = Some(Digest::of(&(name, scope, count)));
        tests.push(Test { name: own_name, place, ..Test::default() });
    }
    tests
}

/// For each listed test, the index of the reported test that decides it, if there is one.
pub fn find(listed: &[Test], report: &[Reported]) -> Vec<Option<usize>> {
    let reported = identify(report);
    let mut pairs = Pairs { found: vec![None; listed.len()], taken: vec![false; report.len()] };
    let by_place: HashMap<_, _> = reported.iter().map(|test| test.place).zip(0..).collect();
    let by_name: HashMap<_, _> = reported.iter().map(|test| &test.name).zip(0..).collect();
    for (index, test) in listed.iter().enumerate() {
        pairs.join(index, by_place.get(&test.place).copied());
    }
    for (index, test) in listed.iter().enumerate() {
        pairs.join(index, by_name.get(&test.name).copied());
    }
    // The key `tests` may name a test without its module or class, and one test under several names.
    for (index, test) in listed.iter().enumerate().filter(|(_, test)| test.place.is_none()) {
        if pairs.found[index].is_none()
            && let Some(own) = worst_named(&test.name, report)
        {
            (pairs.found[index], pairs.taken[own]) = (Some(own), true);
        }
    }
    pairs.join_by_position(listed, report);
    pairs.prefer_repeats_that_fail(report)
}

/// Of the reported tests that the short `name` stands for, one that has failed or was skipped, or else the last.
fn worst_named(name: &str, report: &[Reported]) -> Option<usize> {
    let rank = |own: &usize| {
        (report[*own].status == Status::Passed, report[*own].status == Status::Skipped)
    };
    named(name, report).into_iter().rev().min_by_key(rank)
}

/// Whether `test` stands for several, of which some have passed and the others were skipped.
pub fn is_partly_skipped(test: &Test, found: Option<usize>, report: &[Reported]) -> bool {
    found.is_some_and(|own| report[own].status == Status::Skipped && report[own].name != test.name)
        && test.place.is_none()
        && named(&test.name, report).into_iter().any(|own| report[own].status == Status::Passed)
}

/// The reported tests that the short `name` stands for. A function of that name comes before a class or a module.
/// The tests in a suite of that name always count.
fn named(name: &str, report: &[Reported]) -> Vec<usize> {
    let path = dotted(name);
    let followed_by = |ends: &[Option<u8>]| {
        let is_meant = |own: &usize| {
            let (address, parameters) = split_at_parameters(&report[*own].name);
            let name = format!(".{}{parameters}", address.replace("::", ".").replace('$', "."));
            let mut places = name.match_indices(&path);
            places
                .any(|(start, _)| ends.contains(&name.as_bytes().get(start + path.len()).copied()))
        };
        Vec::from_iter((0..report.len()).filter(is_meant))
    };
    let functions = followed_by(&[None, Some(b'['), Some(b'(')]);
    let is_function = !functions.is_empty() && !name.ends_with(".py");
    let mut found = if is_function { functions } else { followed_by(&[Some(b'.')]) };
    found.extend(
        (0..report.len()).filter(|own| report[*own].suites.iter().any(|suite| suite == name)),
    );
    found.sort_unstable();
    found
}

fn split_at_parameters(name: &str) -> (&str, &str) {
    name.split_at(name.find('[').unwrap_or(name.len()))
}

/// `name` as a report spells it, with a dot before it. It may be in the form that pytest takes.
fn dotted(name: &str) -> String {
    let (path, parameters) = split_at_parameters(name);
    let path = match path.split_once(".py::") {
        Some((file, rest)) => format!("{}.{rest}", file.trim_start_matches("./").replace('/', ".")),
        None => path
            .strip_suffix(".py")
            .map_or(path.into(), |file| file.trim_start_matches("./").replace('/', ".")),
    };
    format!(".{}{parameters}", path.trim_end_matches(".java").replace("::", ".").replace('$', "."))
}

/// The functions that have parameters which `found` does not pair with any listed test, and that
/// pass on all of those.
pub fn with_other_parameters<'a>(
    report: &'a [Reported],
    found: &[Option<usize>],
) -> HashSet<&'a str> {
    let paired: HashSet<_> = found.iter().flatten().map(|&index| &report[index].name).collect();
    let mut passes = HashMap::new();
    for test in report.iter().filter(|test| !paired.contains(&test.name)) {
        let function = function_of(&test.name);
        *passes.entry(function).or_insert(function != test.name) &= test.status == Status::Passed;
    }
    passes.into_iter().filter_map(|(function, passes)| passes.then_some(function)).collect()
}

struct Pairs {
    /// This has an item for each listed test.
    found: Vec<Option<usize>>,
    /// This has an item for each reported test.
    taken: Vec<bool>,
}

impl Pairs {
    fn join(&mut self, listed: usize, reported: Option<usize>) {
        if let Some(reported) = reported.filter(|&reported| !self.taken[reported])
            && self.found[listed].is_none()
        {
            (self.found[listed], self.taken[reported]) = (Some(reported), true);
        }
    }

    /// A parameter's id may come from the submission, as the name of a function does. So where a
    /// function lacks as many ids as it has new ones, they are paired in order.
    fn join_by_position(&mut self, listed: &[Test], report: &[Reported]) {
        let function = |name| Some(function_of(name)).filter(|function| *function != name);
        let mut left: HashMap<_, [Vec<usize>; 2]> = HashMap::new();
        for (index, test) in listed.iter().enumerate() {
            if self.found[index].is_none() {
                left.entry(function(&test.name)).or_default()[0].push(index);
            }
        }
        for (index, test) in report.iter().enumerate() {
            if !self.taken[index] && test.status != Status::Skipped {
                left.entry(function(&test.name)).or_default()[1].push(index);
            }
        }
        // A repeat of a test that was found is not a new id.
        let found = self.found.iter().flatten().map(|&index| &report[index].name);
        let found: HashSet<_> = found.collect();
        for (function, [lacking, mut new]) in left {
            new.retain(|&index| !found.contains(&report[index].name));
            if function.is_some() && lacking.len() == new.len() {
                lacking.into_iter().zip(new).for_each(|(own, other)| self.join(own, Some(other)));
            }
        }
    }

    /// A test is reported once more when its teardown fails, and then it has not passed.
    fn prefer_repeats_that_fail(self, report: &[Reported]) -> Vec<Option<usize>> {
        let key = |index: usize| (&report[index].name, report[index].scope);
        let is_extra_failure = |&index: &usize| {
            !self.taken[index] && matches!(report[index].status, Status::Failed(_))
        };
        let failures = (0..report.len()).filter(is_extra_failure);
        let mut failures: HashMap<_, _> = failures.map(|index| (key(index), index)).collect();
        let mut worst = |index: usize| match report[index].status {
            Status::Passed => failures.remove(&key(index)).unwrap_or(index),
            _ => index,
        };
        self.found.iter().map(|found| found.map(&mut worst)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Reads tests that are written as `SCOPE:NAME`, with `!` after one that fails.
    fn report(tests: &str) -> Vec<Reported> {
        let read = |test: &str| {
            let (scope, name) = test.split_once(':').unwrap_or(("", test));
            let fails = name.ends_with('!');
            let status = if fails { Status::Failed(String::new()) } else { Status::Passed };
            Reported {
                name: name.replace('!', ""),
                scope: Some(Digest::of(&scope)),
                suites: [scope.into()].into(),
                status,
            }
        };
        tests.split(',').map(read).collect()
    }

    #[test]
    fn a_short_name_stands_for_the_worst_of_its_tests() {
        let reported = report(
            "t.m.a,t.m.ab!,t.m.p[1],t.m.p[2]!,q.q,q.r!,C.f(int)[1],D$In.g(),:t.v[::1],Add:one,Add:two!,Mul:t.Add",
        );
        for (name, found) in [
            ("a", Some(0)),
            ("./t/m.py::p", Some(3)),
            ("m.p[1]", Some(2)),
            ("b", None),
            ("q", Some(4)),
            ("q.py", Some(5)),
            ("f", Some(6)),
            ("v[::1]", Some(8)),
            ("In", Some(7)),
            ("Add", Some(10)),
            ("D.java", Some(7)),
            ("t/m.py", Some(3)),
        ] {
            assert_eq!(
                find(&[Test { name: name.into(), ..Test::default() }], &reported),
                [found],
                "{name}"
            );
        }
    }

    #[test]
    fn finds_each_test_once() {
        let table: [(_, _, &[_]); 11] = [
            ("a,b", "b,own,a", &[Some(2), Some(0)]),
            ("add:z,mul:z", "add:z,mul:z!", &[Some(0), Some(1)]),
            ("add:z,mul:z", "mul:z", &[None, Some(0)]),
            ("add:z", "own:z,add:z!", &[Some(1)]),
            ("add:z", "own:z!,add:z", &[Some(1)]),
            ("noon:z,noon:z", "dusk:z,dusk:z!", &[Some(0), Some(1)]),
            ("a,b", "a,a!,b", &[Some(1), Some(2)]),
            ("f[1],f[add]", "f[1],f[<lambda>]", &[Some(0), Some(1)]),
            ("f[1],f[2]", "f[3]", &[None, None]),
            ("f[1],f[2]", "f[1],f[1]", &[Some(0), None]),
            ("a", "b", &[None]),
        ];
        for (reference, student, wanted) in table {
            let found = find(&identify(&report(reference)), &report(student));
            assert_eq!(found, wanted, "{reference} and {student}");
        }
    }

    #[test]
    fn a_number_never_takes_the_name_of_another_test() {
        let names = identify(&report("a,a,a #2")).into_iter().map(|test| test.name);
        assert_eq!(Vec::from_iter(names), ["a", "a #3", "a #2"]);
    }
}
