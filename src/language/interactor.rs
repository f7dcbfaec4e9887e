//! Interactors that were only ever tried on a terminal, which shows each line at once.

use super::dependencies::read_text;
use super::{Plan, c};
use crate::model::Data;

const BY_LINES: &str = "\n__attribute__((constructor)) static void judge_lines_(void) { setvbuf(stdout, 0, _IOLBF, 0); }\n";

/// Makes an interactor that never flushes its output send each line.
pub fn send_each_line(plan: &mut Plan) {
    let mut texts = plan.files.iter().map(read_text);
    if texts.any(|text| ["flush", "setbuf", "setvbuf"].iter().any(|sign| text.contains(sign))) {
        return;
    }
    if plan.language.name == "python" {
        plan.language.env.insert("PYTHONUNBUFFERED".into(), "1".into());
    }
    for file in plan.files.iter_mut().filter(|file| c::is_source(file)) {
        let text = read_text(file);
        if c::find_main(&text).is_some() {
            file.data = Data::new(format!("{text}\n#include <stdio.h>{BY_LINES}"));
        }
    }
}
