//! Translates a package's scoring settings into the judge's groups and points.

use std::sync::Arc;

use super::rules::Rules;
use super::yaml::{PackageResult, Yaml};
use crate::model::{Group, Problem, Scores, Scoring};

/// A folder under `data/` that has cases in it, or below it.
pub struct DataFolder {
    pub name: String,
    /// The keys of the folder's configuration that have not been read yet, which are those on
    /// scoring.
    pub yaml: Yaml,
    pub cases: Vec<usize>,
    pub children: Vec<DataFolder>,
}

const LEGACY_KEYS: [&str; 6] =
    ["on_reject", "grading", "grader_flags", "accept_score", "reject_score", "range"];

impl DataFolder {
    fn uses_legacy_keys(&self) -> bool {
        LEGACY_KEYS.iter().any(|key| self.yaml.has(key))
            || self.children.iter().any(Self::uses_legacy_keys)
    }

    fn all_cases(&self) -> Vec<usize> {
        self.cases.iter().copied().chain(self.children.iter().flat_map(Self::all_cases)).collect()
    }
}

struct GroupBuilder<'a> {
    problem: &'a mut Problem,
    rules: &'a Rules,
}

/// Creates the problem's groups from the folders under `root`, and gives each case its points.
pub fn build_groups(problem: &mut Problem, root: DataFolder, rules: &Rules) -> PackageResult<()> {
    let mut builder = GroupBuilder { problem, rules };
    if !rules.scoring {
        builder.pass_fail(root, None)?;
        builder.problem.groups[0] =
            Group { points: Some(1.0), scoring: Scoring::All, ..builder.problem.groups[0].clone() };
        return Ok(());
    }
    if rules.legacy || root.uses_legacy_keys() {
        return builder.legacy(root, None, &LegacyGrader::default(), true).map(drop);
    }
    root.yaml.finish()?;
    root.children.into_iter().try_for_each(|child| builder.modern(child, None).map(drop))
}

/// The settings of the legacy default grader, which a folder inherits.
#[derive(Clone)]
struct LegacyGrader {
    /// Whether judging stops at the first rejection (`on_reject: break`).
    stops_at_rejection: bool,
    flags: Vec<String>,
    accept_score: f64,
    /// The top of `range`, if it has one.
    max_score: Option<f64>,
}

impl Default for LegacyGrader {
    fn default() -> Self {
        Self { stops_at_rejection: true, flags: Vec::new(), accept_score: 1.0, max_score: None }
    }
}

impl LegacyGrader {
    fn read(&self, yaml: &mut Yaml) -> PackageResult<Self> {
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
            stops_at_rejection: yaml
                .text("on_reject")?
                .map_or(self.stops_at_rejection, |policy| policy == "break"),
            accept_score: yaml.number("accept_score")?.unwrap_or(self.accept_score),
            max_score: yaml.words("range")?.map_or(self.max_score, |range| {
                range.get(1)?.parse().ok().filter(|max_score: &f64| max_score.is_finite())
            }),
            flags,
        })
    }

    /// Returns the last flag that is one of `modes`. If there is none, it returns the first of
    /// `modes`, which is the default.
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

/// What a legacy group's parent needs to know about it.
struct Subgroup {
    group: usize,
    worth: f64,
    /// Whether one rejected case, anywhere in the group, rejects the whole group.
    strict: bool,
}

impl GroupBuilder<'_> {
    fn add_group(&mut self, name: &str, parent: Option<usize>) -> usize {
        self.problem.groups.push(Group { name: name.to_owned(), parent, ..Group::default() });
        self.problem.groups.len() - 1
    }

    /// Puts the cases in `group`, and makes each worth `points`.
    fn assign_cases(&mut self, cases: &[usize], group: usize, points: f64, scores: Scores) {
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

    fn pass_fail(&mut self, mut node: DataFolder, parent: Option<usize>) -> PackageResult<()> {
        let grader = LegacyGrader::default().read(&mut node.yaml)?;
        let needs_scoring = ["always_accept", "accept_if_any_accepted", "ignore_sample"];
        if let Some(flag) = needs_scoring.into_iter().find(|flag| grader.has(flag)) {
            let feature = format!("the grader flag `{flag}` in a pass-fail problem");
            return Err(node.yaml.unsupported(&feature));
        }
        node.yaml.finish()?;
        let group = self.add_group(&node.name, parent);
        self.assign_cases(&node.cases, group, 1.0, Scores::Ignored);
        node.children.into_iter().try_for_each(|child| self.pass_fail(child, Some(group)))
    }

    /// Returns whether any group that was added after `group` sums its scores. While `group` is
    /// being built, these are the groups inside it.
    fn has_summed_subgroup(&self, group: usize) -> bool {
        self.problem.groups[group + 1..].iter().any(|inner| inner.scoring == Scoring::Sum)
    }

    /// Makes each of `subgroups` require all those before it, which has the same effect as stopping
    /// at the first rejected one.
    fn require_in_order(&mut self, subgroups: &[Subgroup]) {
        for (index, subgroup) in subgroups.iter().enumerate() {
            let earlier = subgroups[..index].iter().map(|earlier| earlier.group);
            self.problem.groups[subgroup.group].requires.extend(earlier);
        }
    }

    /// Adds the group for `node`, and those below it, by the rules of the legacy grader. Its cases
    /// are worth nothing unless `counts` is set.
    fn legacy(
        &mut self,
        mut node: DataFolder,
        parent: Option<usize>,
        above: &LegacyGrader,
        counts: bool,
    ) -> PackageResult<Subgroup> {
        let grader = above.read(&mut node.yaml)?;
        let yaml = node.yaml.clone();
        node.yaml.finish()?;
        let aggregate = grader.mode(&["sum", "avg", "min"]);
        let verdict_mode = grader.mode(&["worst_error", "first_error", "always_accept"]);
        let strict = verdict_mode != "always_accept" && !grader.has("accept_if_any_accepted");
        let group = self.add_group(&node.name, parent);
        let is_ignored = |child: &DataFolder| {
            parent.is_none() && child.name == "sample" && grader.has("ignore_sample")
        };
        let is_summed = aggregate == "sum";
        // The format gives no maximum for a case that the validator scores, so each case gets a
        // share of the group's `range`. A score above that share is a judge error, so a wrong guess
        // changes no grade.
        let bound = grader.max_score.filter(|_| self.rules.validator_scores);
        let mut child_maximums = Vec::new();
        for child in &node.children {
            child_maximums.push(match child.yaml.has("range") {
                _ if is_ignored(child) => Some(0.0),
                true => grader.read(&mut child.yaml.clone())?.max_score,
                false => (is_summed && child.name == "sample").then_some(0.0),
            });
        }
        let share_count =
            node.cases.len() + child_maximums.iter().filter(|maximum| maximum.is_none()).count();
        let left =
            |max_score: f64| (max_score - child_maximums.iter().flatten().sum::<f64>()).max(0.0);
        let share = bound.map(|max_score| {
            if is_summed { left(max_score) / share_count.max(1) as f64 } else { max_score }
        });
        let case_points = if counts { share.unwrap_or(grader.accept_score) } else { 0.0 };
        let scores = match self.rules.validator_scores && counts {
            true => Scores::CountOr(grader.accept_score),
            false => Scores::Ignored,
        };
        self.assign_cases(&node.cases, group, case_points, scores);

        let (mut subgroups, mut has_ignored_child) = (Vec::new(), false);
        for (child, maximum) in node.children.into_iter().zip(child_maximums) {
            let ignore = is_ignored(&child);
            let above = LegacyGrader {
                max_score: share.map(|share| maximum.unwrap_or(share)),
                ..grader.clone()
            };
            let subgroup = self.legacy(child, Some(group), &above, counts && !ignore)?;
            has_ignored_child |= ignore;
            subgroups.extend((!ignore).then_some(subgroup));
        }
        let worths: Vec<_> = node
            .cases
            .iter()
            .map(|_| case_points)
            .chain(subgroups.iter().map(|subgroup| subgroup.worth))
            .collect();
        let total: f64 = worths.iter().sum();
        let all_strict = subgroups.iter().all(|subgroup| subgroup.strict);
        let worth = match aggregate {
            "min" if worths.iter().any(|&worth| worth != worths[0]) => {
                return Err(yaml.unsupported("the grader flag `min` over parts of unequal worth"));
            }
            "min" | "avg" => total / worths.len().max(1) as f64,
            _ => total,
        };
        if let Some(max_score) = bound.filter(|max_score| worth > max_score + 1e-6) {
            return Err(yaml.refuse(format!(
                "its parts are worth {worth}, but its `range` allows only {max_score}; \
                 give each group a `range` of its own, so that they add up"
            )));
        }
        let only_wraps_one_group = worths.len() == 1 && node.cases.is_empty();
        let has_no_effect = worth == 0.0 && !strict;
        let can_require_in_order = node.cases.is_empty()
            && subgroups.split_last().is_some_and(|(_, before)| {
                before.iter().all(|subgroup| subgroup.strict && (!strict || subgroup.worth == 0.0))
            });
        let scoring = match aggregate {
            _ if only_wraps_one_group || has_ignored_child || has_no_effect => Scoring::Sum,
            "min" if all_strict && !self.rules.validator_scores => Scoring::All,
            "min" if all_strict || !self.has_summed_subgroup(group) => Scoring::Min,
            "min" => {
                let feature = "the grader flag `min` over groups that give partial scores";
                return Err(yaml.unsupported(feature));
            }
            _ if strict && all_strict => Scoring::All,
            _ if !strict && !grader.stops_at_rejection => Scoring::Sum,
            _ if can_require_in_order => {
                self.require_in_order(&subgroups);
                Scoring::Sum
            }
            _ => {
                return Err(yaml.unsupported(
                    "this mix of `on_reject` and `grader_flags`, \
                     which scores a group only up to its first rejection,",
                ));
            }
        };
        let own = &mut self.problem.groups[group];
        (own.scoring, own.points) = (scoring, (aggregate != "sum").then_some(worth));
        Ok(Subgroup { group, worth, strict: strict && all_strict })
    }

    /// Adds the group for `node`, and those below it, by the rules of the 2025-09 format. Returns
    /// what the group is worth.
    fn modern(&mut self, mut node: DataFolder, parent: Option<usize>) -> PackageResult<f64> {
        let yaml = &mut node.yaml;
        if yaml.has("static_validation_score") {
            return Err(yaml.unsupported("`static_validation_score`"));
        }
        // Drafts of this version keep the same three settings under `scoring`.
        let mut draft = yaml.table("scoring")?;
        let max_score = yaml.text("max_score")?.or(draft.text("score")?);
        let aggregate = yaml.text("score_aggregation")?.or(draft.text("aggregation")?);
        let requires =
            yaml.words("require_pass")?.or(draft.words("require_pass")?).unwrap_or_default();
        draft.finish()?;
        let yaml = yaml.clone();
        yaml.clone().finish()?;

        let (is_sample, is_secret) = (node.name == "sample", node.name == "secret");
        let max_score = match max_score.as_deref().map(str::parse::<f64>) {
            _ if is_sample => 0.0,
            None if is_secret => 100.0,
            Some(Ok(max_score)) if (0.0..=1e9).contains(&max_score) => max_score,
            _ => return Err(yaml.unsupported("a group with an unbounded `max_score`")),
        };
        let default_aggregate = if is_secret || is_sample { "sum" } else { "pass-fail" };
        let scoring = match aggregate.as_deref().unwrap_or(default_aggregate) {
            "pass-fail" => Scoring::All,
            "sum" => Scoring::Sum,
            "min" => Scoring::Min,
            other => return Err(yaml.unsupported(&format!("the `score_aggregation` `{other}`"))),
        };
        let earlier = |name: &String| {
            self.problem.groups.iter().position(|group| group.name == *name && *name != "secret")
        };
        let unknown = |name: &String| {
            yaml.refuse(format!(
                "`require_pass` names `{name}`, which is not an earlier group; \
                 write it as its path under data/"
            ))
        };
        // A package need not have samples, so a requirement on missing samples is dropped.
        let requires = requires
            .iter()
            .filter(|name| *name != "sample" || earlier(name).is_some())
            .map(|name| earlier(name).ok_or_else(|| unknown(name)))
            .collect::<PackageResult<_>>()?;
        let group = self.add_group(&node.name, parent);
        self.problem.groups[group] = Group {
            scoring,
            requires,
            points: Some(max_score),
            ..self.problem.groups[group].clone()
        };

        let has_subgroups = is_secret && node.children.iter().any(|child| child.yaml.path.exists());
        if !has_subgroups {
            let cases = node.all_cases();
            node.children.into_iter().try_for_each(refuse_scoring_keys)?;
            let case_points =
                if scoring == Scoring::Min { max_score } else { max_score / cases.len() as f64 };
            let counts = scoring != Scoring::All && !is_sample;
            self.assign_cases(
                &cases,
                group,
                case_points,
                if counts { Scores::Count } else { Scores::Ignored },
            );
            return Ok(max_score);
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
            .collect::<PackageResult<Vec<_>>>()?;
        let all_equal = worths.iter().all(|&worth| worth == worths[0]);
        self.problem.groups[group].points = match scoring {
            Scoring::All => Some(max_score),
            Scoring::Sum if worths.iter().sum::<f64>() > max_score + 1e-6 => {
                return Err(yaml.refuse(format!(
                    "the groups are worth more than the `max_score` of {max_score}; \
                     correct one or the other"
                )));
            }
            Scoring::Sum => None,
            Scoring::Min if all_equal && !self.has_summed_subgroup(group) => Some(worths[0]),
            Scoring::Min => {
                return Err(yaml.unsupported(
                    "`score_aggregation: min` over groups that are summed, or of unequal worth,",
                ));
            }
        };
        Ok(max_score)
    }
}

/// Refuses scoring keys in and below a folder that only organises cases and is not a group.
fn refuse_scoring_keys(node: DataFolder) -> PackageResult<()> {
    node.yaml.finish()?;
    node.children.into_iter().try_for_each(refuse_scoring_keys)
}
