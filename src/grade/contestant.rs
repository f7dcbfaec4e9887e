//! Reading and building a submission, or the reference.

use std::sync::Arc;

use super::{Grader, Prepared};
use crate::content::{decode, read_tree};
use crate::exec::{ExecError, Program};
use crate::language::{self, Plan, PlanRequest, Unplanned};
use crate::model::{
    BuildInfo, Digest, File, Language, SourceInfo, Submission, SubmissionResult, Tool, Verdict,
    escape_controls,
};

/// Sources are kept in the results up to this many bytes a file, and four times that a submission.
const KEPT_SOURCE: u64 = 128 * 1024;

#[derive(Clone, Copy)]
pub enum Entrant<'a> {
    Submission(&'a Submission),
    Reference(&'a Tool),
}

/// A program, or the verdict of every case that would have used it.
pub type Built = Result<Arc<Program>, (Verdict, String)>;

/// A submission, built once for each set of languages that the problem's cases use.
#[derive(Clone)]
pub struct Contestant {
    /// Without its cases.
    pub row: SubmissionResult,
    pub builds: Vec<Built>,
}

impl Contestant {
    /// Names the file in which its outcomes are cached.
    pub fn key(&self) -> Digest {
        Digest::of(&self.builds.iter().flatten().next().map(|program| program.key))
    }
}

const NEEDS_MAKEFILE: &str = "a group's compiler flags cannot be applied: it builds only with its Makefile; give the group `language.make.flags` instead, such as \"CC=cc -fsanitize=address\"";

/// Where a group changes a compiler's flags, which a Makefile would not pass on, the sources are
/// compiled directly. `usual` are the languages without that change.
fn without_makefile(
    plan: &Plan,
    files: &[File],
    request: PlanRequest,
    usual: &[Language],
) -> Option<Plan> {
    if plan.language.name != "make" || !usual.contains(&plan.language) || request.languages == usual
    {
        return None;
    }
    let languages: Vec<_> =
        request.languages.iter().filter(|language| language.name != "make").cloned().collect();
    let direct = language::plan(files, PlanRequest { languages: &languages, ..request }).ok()?;
    usual
        .iter()
        .any(|language| {
            language.name == direct.language.name && language.flags != direct.language.flags
        })
        .then_some(direct)
}

impl Grader<'_> {
    pub fn enter(&self, prepared: &Prepared, entrant: Entrant) -> Contestant {
        let (mut row, example) = match entrant {
            Entrant::Submission(submission) => (
                SubmissionResult::new(&submission.name, Some(&submission.student)),
                submission.example,
            ),
            Entrant::Reference(tool) => (SubmissionResult::new(&tool.name(), None), false),
        };
        let files = match entrant {
            Entrant::Submission(submission) => self
                .read(prepared, submission)
                .inspect(|files| row.sources = self.keep_sources(files)),
            Entrant::Reference(Tool::Source { files, .. }) => Ok(files.to_vec()),
            Entrant::Reference(Tool::Builtin(name)) => {
                let built = self
                    .executor
                    .builtin(name)
                    .map(Arc::new)
                    .map_err(|error| (Verdict::JudgeError, error.to_string()));
                return Contestant { row, builds: vec![built; prepared.variants.len()] };
            }
        };
        let mut done: Vec<(Language, Built)> = Vec::new();
        let mut builds = Vec::new();
        for (variant, languages) in prepared.variants.iter().enumerate() {
            let problem = &prepared.problem;
            let request = PlanRequest {
                problem: &problem.id,
                handin: &problem.handin,
                languages,
                needs_entry: prepared.needs_entry,
                focus: if let Entrant::Submission(submission) = entrant {
                    &submission.focus
                } else {
                    &[]
                },
                called: &prepared.called,
                outputs: &prepared.outputs,
            };
            let plan = files.as_ref().map_err(Clone::clone).and_then(|files| {
                language::plan(files, request).map_err(|error| match error {
                    // Packages come with solutions in every language that contests know.
                    Unplanned::Missing(_) if example && problem.package.is_some() => {
                        (Verdict::Skipped, "its language is not one that this judge knows".into())
                    }
                    Unplanned::Missing(reason) => (Verdict::Missing, reason),
                    Unplanned::TooLong(_) => (Verdict::CompileError, error.to_string()),
                    other => (Verdict::JudgeError, other.to_string()),
                })
            });
            let built = plan.and_then(|plan| {
                if let Some(direct) = files.as_ref().ok().and_then(|files| {
                    without_makefile(&plan, files, request, &prepared.variants[0])
                }) {
                    let built = self.build(prepared, &direct, variant, example, &mut row);
                    return built.map_err(|(verdict, reason)| match verdict {
                        Verdict::CompileError if matches!(builds.first(), Some(Ok(_))) => {
                            (Verdict::JudgeError, NEEDS_MAKEFILE.into())
                        }
                        _ => (verdict, reason),
                    });
                }
                if let Some((_, built)) =
                    done.iter().find(|(language, _)| *language == plan.language)
                {
                    return built.clone();
                }
                let built = self.build(prepared, &plan, variant, example, &mut row);
                done.push((plan.language, built.clone()));
                built
            });
            builds.push(built);
        }
        row.reason =
            builds.iter().find_map(|built| built.as_ref().err()).map(|(_, reason)| reason.clone());
        Contestant { row, builds }
    }

    fn read(
        &self,
        prepared: &Prepared,
        submission: &Submission,
    ) -> Result<Vec<File>, (Verdict, String)> {
        let path = submission.path.as_ref().map_err(Clone::clone)?;
        // A package's own submissions may link to anything in the package.
        let boundary = if submission.example && prepared.problem.package.is_some() {
            &prepared.problem.dir
        } else {
            path
        };
        let files = read_tree(path, boundary, self.without)
            .map_err(|error| (Verdict::JudgeError, error.to_string()))?;
        Ok(if submission.focus.is_empty() {
            files
        } else {
            language::reachable(files, &submission.focus)
        })
    }

    pub(super) fn keep_sources(&self, files: &[File]) -> Vec<SourceInfo> {
        let mut room = 4 * KEPT_SOURCE;
        let mut info = |file: &File| {
            let bytes = (file.data.len <= KEPT_SOURCE.min(room)
                && !file.path.contains("node_modules/"))
            .then(|| file.data.bytes().ok())
            .flatten();
            let text = bytes.map(|bytes| decode(&bytes)).filter(|text| !text.contains('\0'));
            room -= text.as_ref().map_or(0, |_| file.data.len);
            SourceInfo {
                path: file.path.clone(),
                digest: file.data.digest,
                text: text
                    .and_then(|text| self.excerpts().keep_text(&escape_controls(text.as_bytes()))),
            }
        };
        files.iter().map(&mut info).collect()
    }

    fn build(
        &self,
        prepared: &Prepared,
        plan: &Plan,
        variant: usize,
        example: bool,
        row: &mut SubmissionResult,
    ) -> Built {
        let problem = &prepared.problem;
        row.language = Some(plan.language.name.clone());
        let build = match self.executor.build(
            plan,
            &prepared.tools,
            &problem.handin,
            problem.own_limits.build,
            prepared.needs_entry,
        ) {
            Ok(_) if example && let Some(name) = &prepared.lacks => {
                return Err((Verdict::Skipped, format!("`{name}` is not installed")));
            }
            Ok(build) => build,
            Err(ExecError::Missing(missing)) if example => {
                return Err((Verdict::Skipped, format!("`{}` is not installed", missing.0)));
            }
            Err(error) => return Err((Verdict::JudgeError, error.to_string())),
        };
        let hidden =
            problem.cases.iter().all(|case| case.hidden || prepared.variant_of(case) != variant)
                && variant > 0;
        row.builds.push(BuildInfo {
            command: build.command,
            toolchain: build.toolchain,
            log: self.excerpts().keep_text(&build.log),
            hidden,
        });
        build.program.map(Arc::new).map_err(|reason| (Verdict::CompileError, reason))
    }
}
