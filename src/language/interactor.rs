//! Interactors and their partners that were only ever tried on a terminal, which shows each line at once.

use super::dependencies::read_text;
use super::pattern::pattern;
use super::{Plan, c};
use crate::model::Data;

const IN_C: &str = "#include <stdio.h>\n\
    __attribute__((constructor)) static void judge_lines_(void) { setvbuf(stdout, 0, _IOLBF, 0); }";
/// Python is too slow at writing each line, so it flushes only when it is about to wait.
const IN_PYTHON: &str = "import io, sys; sys.stdin = io.TextIOWrapper(io.BufferedReader(type('Input', (io.FileIO,), \
    {'readinto': lambda own, to, out=sys.stdout, read=io.FileIO.readinto: out.flush() or read(own, to)})(0, closefd=False))); $0";

/// Makes an interactor that prints more often than it flushes send each line before it reads.
pub fn send_each_line(plan: &mut Plan) {
    for file in &mut plan.files {
        let text = read_text(file);
        let prints = pattern!(r"(?-u)\b(?:print(?:f|ln)?\(|puts\(|cout\b|stdout\.write)")
            .find_iter(&text)
            .count();
        let flushes = pattern!(r"flush(?:\(stdout|\(\)| *= *True|;)|endl").find_iter(&text).count();
        if prints <= flushes {
            continue;
        }
        if file.extension() == "py" && plan.entry.as_ref() == Some(&file.path) {
            let import = pattern!(r"(?m)^(?:import|from) [a-z]");
            file.data = Data::new(&*import.replace(&text, IN_PYTHON));
        } else if file.extension() == "java" {
            let writer = pattern!(r"(PrintWriter\((?:new [A-Za-z.]+\()*System\.out\)*)\);");
            file.data = Data::new(&*writer.replace_all(&text, "$1, true);"));
        } else if c::is_source(file) && c::find_main(&text).is_some() {
            let tied = pattern!(r"cin\.tie\((?:0|NULL|nullptr)\)")
                .replace_all(&text, "cin.tie(&std::cout)");
            file.data = Data::new(format!("{tied}\n{IN_C}\n"));
        }
    }
}

/// Makes a program in C or Python send all that it prints at once.
pub fn send_at_once(plan: &mut Plan) {
    if plan.language.name == "python" {
        plan.language.env.insert("PYTHONUNBUFFERED".into(), "1".into());
    }
    for file in plan.files.iter_mut().filter(|file| c::is_source(file)) {
        let text = read_text(file);
        if c::find_main(&text).is_some() {
            file.data = Data::new(format!("{text}\n{}\n", IN_C.replace("_IOLBF", "_IONBF")));
        }
    }
}
