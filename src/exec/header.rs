//! Precompiling `<bits/stdc++.h>`, which is most of the time that a contest-style C++ build takes.
//!
//! It must not change what a program means. So it is built with the submission's own flags, is used
//! only where the include comes before anything else, and any build that fails with it is done again
//! without it.

use std::collections::HashMap;
use std::sync::Arc;

use super::{Executor, Lane, Program, ToolchainEnv, lock};
use crate::language::Plan;
use crate::model::{Digest, Handin, Limits, PROGRAM_DIR, Ran};
use crate::sandbox::Job;

/// It costs about as much as three builds, so it is not made for fewer than this many submissions.
const WORTHWHILE: usize = 8;

#[derive(Default)]
pub struct Headers {
    expected: usize,
    /// For each set of flags: how many builds have wanted it, and the header once it is there.
    wanted: HashMap<Digest, (usize, Option<Arc<Program>>)>,
}

impl Executor {
    /// Says how many submissions are about to be built, cached ones included.
    pub fn expect_builds(&self, builds: usize) {
        lock(&self.headers).expected = builds;
    }

    /// One worker makes the header. The others do not wait for it: they build without it meanwhile.
    pub(super) fn header_for(
        &self,
        plan: &Plan,
        tools: &ToolchainEnv,
        limits: Limits,
    ) -> Option<Arc<Program>> {
        let header = plan.header()?;
        let key = Digest::of(&(&header.build, &header.language.env));
        {
            let mut headers = lock(&self.headers);
            let worthwhile = headers.expected >= WORTHWHILE;
            let (wanted, made) = headers.wanted.entry(key).or_default();
            *wanted += 1;
            // The first to ask may be the only one that a regrade has to build.
            if *wanted != 2 || !worthwhile {
                return made.clone();
            }
        }
        // Clang would not look for it.
        let compiler = self.toolchains.find(header.build.first()?).ok()?;
        compiler.version.as_ref().filter(|version| !version.contains("clang"))?;
        let made = Arc::new(
            self.build(&header, tools, &Handin::default(), limits, false).ok()?.program.ok()?,
        );
        made.dir(self).ok()?;
        lock(&self.headers).wanted.entry(key).or_default().1 = Some(Arc::clone(&made));
        Some(made)
    }

    /// The run of a build that succeeded with `header`.
    pub(super) fn compile_with(&self, header: &Program, job: Job) -> Option<Ran> {
        let mut spec = job.spec.clone();
        spec.argv.insert(1, format!("-I{PROGRAM_DIR}"));
        let job = Job { spec: &spec, program: Some(header.dir(self).ok()?), ..job };
        self.launch(Lane::Submission, &job).ok().filter(|ran| ran.usage.succeeded())
    }
}
