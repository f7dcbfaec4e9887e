//! A package's ways of scoring, put in terms of groups and points.

use std::sync::Arc;

use super::Rules;
use super::yaml::{Loaded, Yaml};
use crate::model::{Group, Problem, Scores, Scoring};

/// A folder under `data/` that has cases in it, or below it.
pub struct Node {
    pub name: String,
    /// What is left of its configuration: the keys on scoring.
    pub yaml: Yaml,
    pub cases: Vec<usize>,
    pub children: Vec<Node>,
}

const LEGACY_KEYS: [&str; 6] =
    ["on_reject", "grading", "grader_flags", "accept_score", "reject_score", "range"];

impl Node {
    fn uses_legacy_keys(&self) -> bool {
        LEGACY_KEYS.iter().any(|key| self.yaml.has(key))
            || self.children.iter().any(Self::uses_legacy_keys)
    }

    fn all_cases(&self) -> Vec<usize> {
        self.cases.iter().copied().chain(self.children.iter().flat_map(Self::all_cases)).collect()
    }
}

struct Builder<'a> {
    problem: &'a mut Problem,
    rules: &'a Rules,
}

pub fn arrange(problem: &mut Problem, root: Node, rules: &Rules) -> Loaded<()> {
    let mut builder = Builder { problem, rules };
    if !rules.scoring {
        builder.pass_fail(root, None)?;
        builder.problem.groups[0] =
            Group { points: Some(1.0), scoring: Scoring::All, ..builder.problem.groups[0].clone() };
        return Ok(());
    }
    if rules.legacy || root.uses_legacy_keys() {
        return builder.legacy(root, None, &Grader::default(), true).map(drop);
    }
    root.yaml.finish()?;
    root.children.into_iter().try_for_each(|child| builder.modern(child, None).map(drop))
}

/// The settings of the legacy default grader, which a folder inherits.
#[derive(Clone)]
struct Grader {
    breaks: bool,
    flags: Vec<String>,
    accept_score: f64,
    /// The top of `range`, if it has one.
    most: Option<f64>,
}

impl Default for Grader {
    fn default() -> Self {
        Self { breaks: true, flags: Vec::new(), accept_score: 1.0, most: None }
    }
}

impl Grader {
    fn read(&self, yaml: &mut Yaml) -> Loaded<Self> {
        const FLAGS: [&str; 8] = [
            "worst_error",
            "first_error",
            "always_accept",
            "sum",
            "avg",
            "min",
            "ignore_sample",
            "accept_if_any_accepted",
        ];
        if yaml.text("grading")?.is_some_and(|grading| grading != "default") {
            return Err(yaml.unsupported("a custom grader (`grading: custom`)"));
        }
        if yaml.number("reject_score")?.is_some_and(|score| score != 0.0) {
            return Err(yaml.unsupported("a `reject_score` other than 0"));
        }
        let flags = yaml.words("grader_flags")?.unwrap_or_else(|| self.flags.clone());
        if let Some(flag) = flags.iter().find(|flag| !FLAGS.contains(&flag.as_str())) {
            return Err(yaml.unsupported(&format!("the grader flag `{flag}`")));
        }
        Ok(Self {
            breaks: yaml.text("on_reject")?.map_or(self.breaks, |policy| policy == "break"),
            accept_score: yaml.number("accept_score")?.unwrap_or(self.accept_score),
            most: yaml.words("range")?.map_or(self.most, |range| {
                range.get(1)?.parse().ok().filter(|most: &f64| most.is_finite())
            }),
            flags,
        })
    }

    /// The last of `modes` that is among the flags, or else the first of them.
    fn mode(&self, modes: &[&'static str]) -> &'static str {
        self.flags
            .iter()
            .rev()
            .find_map(|flag| modes.iter().find(|mode| *mode == flag))
            .unwrap_or(&modes[0])
    }

    fn has(&self, flag: &str) -> bool {
        self.flags.iter().any(|own| own == flag)
    }
}

/// What a legacy group looks like from the one around it.
struct Part {
    group: usize,
    worth: f64,
    /// Whether one rejected case, anywhere in it, rejects it.
    strict: bool,
}

impl Builder<'_> {
    fn open(&mut self, name: &str, parent: Option<usize>) -> usize {
        self.problem.groups.push(Group { name: name.to_owned(), parent, ..Group::default() });
        self.problem.groups.len() - 1
    }

    fn place(&mut self, cases: &[usize], group: usize, points: f64, scores: Scores) {
        for &index in cases {
            let case = &mut self.problem.cases[index];
            (case.group, case.points) = (Some(group), Some(points));
            if scores != Scores::Ignored && case.settings.checker.is_some() {
                Arc::make_mut(&mut case.settings)
                    .checker
                    .iter_mut()
                    .for_each(|checker| checker.scores = scores);
            }
        }
    }

    fn pass_fail(&mut self, mut node: Node, parent: Option<usize>) -> Loaded<()> {
        let grader = Grader::default().read(&mut node.yaml)?;
        if let Some(flag) = ["always_accept", "accept_if_any_accepted", "ignore_sample"]
            .into_iter()
            .find(|flag| grader.has(flag))
        {
            return Err(node
                .yaml
                .unsupported(&format!("the grader flag `{flag}` in a pass-fail problem")));
        }
        node.yaml.finish()?;
        let group = self.open(&node.name, parent);
        self.place(&node.cases, group, 1.0, Scores::Ignored);
        node.children.into_iter().try_for_each(|child| self.pass_fail(child, Some(group)))
    }

    fn legacy(
        &mut self,
        mut node: Node,
        parent: Option<usize>,
        above: &Grader,
        counts: bool,
    ) -> Loaded<Part> {
        let grader = above.read(&mut node.yaml)?;
        let yaml = node.yaml.clone();
        node.yaml.finish()?;
        let aggregate = grader.mode(&["sum", "avg", "min"]);
        let strict = grader.mode(&["worst_error", "first_error", "always_accept"])
            != "always_accept"
            && !grader.has("accept_if_any_accepted");
        let group = self.open(&node.name, parent);
        // The format gives no maximum for a case that the validator scores, so the range must. A
        // score above a case's share of it is a judge error, so a wrong guess changes no grade.
        let is_ignored = |child: &Node| {
            parent.is_none() && child.name == "sample" && grader.has("ignore_sample")
        };
        let is_summed = aggregate == "sum";
        let bound = grader.most.filter(|_| self.rules.scores);
        let mut claims = Vec::new();
        for child in &node.children {
            claims.push(match child.yaml.has("range") {
                _ if is_ignored(child) => Some(0.0),
                true => grader.read(&mut child.yaml.clone())?.most,
                false => (is_summed && child.name == "sample").then_some(0.0),
            });
        }
        let sharers = node.cases.len() + claims.iter().filter(|claim| claim.is_none()).count();
        let left = |most: f64| (most - claims.iter().flatten().sum::<f64>()).max(0.0);
        let share =
            bound.map(|most| if is_summed { left(most) / sharers.max(1) as f64 } else { most });
        let each = if counts { share.unwrap_or(grader.accept_score) } else { 0.0 };
        let scores = match self.rules.scores && counts {
            true => Scores::CountOr(grader.accept_score),
            false => Scores::Ignored,
        };
        self.place(&node.cases, group, each, scores);

        let (mut parts, mut ignored) = (Vec::new(), false);
        for (child, claim) in node.children.into_iter().zip(claims) {
            let ignore = is_ignored(&child);
            let above =
                Grader { most: share.map(|share| claim.unwrap_or(share)), ..grader.clone() };
            let part = self.legacy(child, Some(group), &above, counts && !ignore)?;
            ignored |= ignore;
            parts.extend((!ignore).then_some(part));
        }
        let worths: Vec<_> =
            node.cases.iter().map(|_| each).chain(parts.iter().map(|part| part.worth)).collect();
        let total: f64 = worths.iter().sum();
        let all_strict = parts.iter().all(|part| part.strict);
        let worth = match aggregate {
            "min" if worths.iter().any(|&worth| worth != worths[0]) => {
                return Err(yaml.unsupported("the grader flag `min` over parts of unequal worth"));
            }
            "min" | "avg" => total / worths.len().max(1) as f64,
            _ => total,
        };
        if let Some(most) = bound.filter(|most| worth > most + 1e-6) {
            return Err(yaml.refuse(format!(
                "its parts are worth {worth}, but its `range` allows only {most}; give each group a `range` of its own, so that they add up"
            )));
        }
        let scoring = match (aggregate, parts.as_slice()) {
            _ if worths.len() == 1 && node.cases.is_empty() || ignored || worth == 0.0 && !strict => Scoring::Sum,
            ("min", _) if all_strict && !self.rules.scores => Scoring::All,
            ("min", _) if all_strict || self.problem.groups.iter().skip(group + 1).all(|inner| inner.scoring != Scoring::Sum) => Scoring::Min,
            ("min", _) => return Err(yaml.unsupported("the grader flag `min` over groups that give partial scores")),
            _ if strict && all_strict => Scoring::All,
            _ if !strict && !grader.breaks => Scoring::Sum,
            // Stopping at the first rejected group is each group requiring those before it.
            (_, [before @ .., _]) if node.cases.is_empty() && before.iter().all(|part| part.strict && (!strict || part.worth == 0.0)) => {
                for (index, part) in parts.iter().enumerate() {
                    self.problem.groups[part.group].requires.extend(before[..index].iter().map(|earlier| earlier.group));
                }
                Scoring::Sum
            }
            _ => return Err(yaml.unsupported("this mix of `on_reject` and `grader_flags`, which scores a group only up to its first rejection,")),
        };
        let own = &mut self.problem.groups[group];
        (own.scoring, own.points) = (scoring, (aggregate != "sum").then_some(worth));
        Ok(Part { group, worth, strict: strict && all_strict })
    }

    /// Returns what the group is worth.
    fn modern(&mut self, mut node: Node, parent: Option<usize>) -> Loaded<f64> {
        let yaml = &mut node.yaml;
        if yaml.has("static_validation_score") {
            return Err(yaml.unsupported("`static_validation_score`"));
        }
        // Drafts of this version keep the same three things under `scoring`.
        let mut draft = yaml.table("scoring")?;
        let most = yaml.text("max_score")?.or(draft.text("score")?);
        let aggregate = yaml.text("score_aggregation")?.or(draft.text("aggregation")?);
        let requires =
            yaml.words("require_pass")?.or(draft.words("require_pass")?).unwrap_or_default();
        draft.finish()?;
        let yaml = yaml.clone();
        yaml.clone().finish()?;

        let (is_sample, is_secret) = (node.name == "sample", node.name == "secret");
        let most = match most.as_deref().map(str::parse::<f64>) {
            _ if is_sample => 0.0,
            None if is_secret => 100.0,
            Some(Ok(most)) if (0.0..=1e9).contains(&most) => most,
            _ => return Err(yaml.unsupported("a group with an unbounded `max_score`")),
        };
        let scoring = match aggregate.as_deref().unwrap_or(if is_secret || is_sample {
            "sum"
        } else {
            "pass-fail"
        }) {
            "pass-fail" => Scoring::All,
            "sum" => Scoring::Sum,
            "min" => Scoring::Min,
            other => return Err(yaml.unsupported(&format!("the `score_aggregation` `{other}`"))),
        };
        let earlier = |name: &String| {
            self.problem.groups.iter().position(|group| group.name == *name && *name != "secret")
        };
        let unknown = |name: &String| {
            yaml.refuse(format!("`require_pass` names `{name}`, which is not an earlier group; write it as its path under data/"))
        };
        // A package need not have samples.
        let requires = requires
            .iter()
            .filter(|name| *name != "sample" || earlier(name).is_some())
            .map(|name| earlier(name).ok_or_else(|| unknown(name)))
            .collect::<Loaded<_>>()?;
        let group = self.open(&node.name, parent);
        self.problem.groups[group] =
            Group { scoring, requires, points: Some(most), ..self.problem.groups[group].clone() };

        if !(is_secret && node.children.iter().any(|child| child.yaml.path.exists())) {
            let cases = node.all_cases();
            node.children.into_iter().try_for_each(plain)?;
            let each = if scoring == Scoring::Min { most } else { most / cases.len() as f64 };
            let counts = scoring != Scoring::All && !is_sample;
            self.place(&cases, group, each, if counts { Scores::Count } else { Scores::Ignored });
            return Ok(most);
        }
        if !node.cases.is_empty() {
            return Err(yaml.refuse(
                "data/secret has both groups and cases of its own; move the cases into a group",
            ));
        }
        let worths = node
            .children
            .into_iter()
            .map(|child| self.modern(child, Some(group)))
            .collect::<Loaded<Vec<_>>>()?;
        self.problem.groups[group].points = match scoring {
            Scoring::All => Some(most),
            Scoring::Sum if worths.iter().sum::<f64>() > most + 1e-6 => return Err(yaml.refuse(format!("the groups are worth more than the `max_score` of {most}; correct one or the other"))),
            Scoring::Sum => None,
            Scoring::Min if worths.iter().all(|&worth| worth == worths[0]) && self.problem.groups[group + 1..].iter().all(|inner| inner.scoring != Scoring::Sum) => Some(worths[0]),
            Scoring::Min => return Err(yaml.unsupported("`score_aggregation: min` over groups that are summed, or of unequal worth,")),
        };
        Ok(most)
    }
}

/// A folder that only keeps cases tidy may not say how they are scored.
fn plain(node: Node) -> Loaded<()> {
    node.yaml.finish()?;
    node.children.into_iter().try_for_each(plain)
}
