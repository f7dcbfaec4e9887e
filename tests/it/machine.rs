//! Ordinary things that work in the sandbox, and refusals that are not the student's fault.
