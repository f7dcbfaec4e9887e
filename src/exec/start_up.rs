//! Tells whether an interpreter has failed before it came to the program.

use super::{Executor, Lane, Program};
use crate::model::{Data, Provisions, Ran, RunSpec};
use crate::sandbox::Job;

/// What an interpreter prints when it cannot start. A program could print these too, so they only
/// bring on the test.
const SIGNS: [&str; 6] = [
    "Fatal Python error",
    "Error occurred during initialization of",
    "Could not create the Java Virtual Machine",
    "error while loading shared libraries",
    "is not allowed in NODE_OPTIONS",
    "OpenSSL configuration error",
];

/// For each language, its interpreter and the arguments with which that runs no program.
const INTERPRETERS: [(&str, &str, &[&str]); 3] = [
    ("python", "python3", &["-c", "pass"]),
    ("java", "java", &["-Xmx32m", "-XX:-UsePerfData", "-version"]),
    ("javascript", "node", &["-e", "0"]),
];

impl Executor {
    /// Says why, if the run `ran` of `spec` failed and the interpreter also fails without any file of
    /// the submission's.
    pub fn failure_to_start(&self, program: &Program, spec: &RunSpec, ran: &Ran) -> Option<String> {
        // Java and Node need about 40 MiB to do nothing.
        let is_too_small = ran.usage.exceeded == Some(crate::model::Exceeded::Memory)
            && spec.limits.memory < 64 << 20;
        if ran.usage.succeeded() || ran.usage.exceeded.is_some() && !is_too_small {
            return None;
        }
        let (_, name, args) =
            INTERPRETERS.into_iter().find(|(language, ..)| *language == program.language.name)?;
        // Java reports this on standard output.
        let printed = ran.stdout.excerpt(256).unwrap_or_default() + &ran.stderr;
        if !is_too_small && !SIGNS.iter().any(|sign| printed.contains(sign)) {
            return None;
        }
        let mut tools = program.tools.clone();
        let interpreter = tools.add(&*self.toolchains.find(name).ok()?);
        let mut bare = RunSpec {
            program: None,
            argv: [interpreter].into_iter().chain(args.iter().map(|&arg| arg.into())).collect(),
            case_args: 0,
            stdin: Data::default(),
            in_program: false,
            own_folder: None,
            files: Vec::new(),
            collect: Vec::new(),
            provisions: Provisions::default(),
            ..spec.clone()
        };
        bare.exposure.add(&tools.exposure);
        let tried = self.launch(Lane::Submission, &Job::new(&bare, None)).ok()?;
        if is_too_small && tried.usage.exceeded.is_some() {
            return Some(format!(
                "`{name}` goes past the memory limit even without a program; raise `limits.memory`"
            ));
        }
        let last_line = tried.stderr.trim().lines().last().unwrap_or("it says nothing");
        (!tried.usage.succeeded()).then(|| {
            format!(
                "`{name}` does not start here even without a program ({last_line}); \
                 repair it or its environment, and grade again"
            )
        })
    }
}
