//! Builds styled text, line by line. All text is escaped here, so that it cannot control a
//! terminal.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};

use crate::model::{Verdict, count, escape_controls, shorten};

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();
pub const WARN: Style = AnsiColor::Yellow.on_default();

const WIDEST: usize = 160;

pub fn style_of(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Accepted => GOOD,
        Verdict::Skipped => DIM,
        Verdict::JudgeError => AnsiColor::Magenta.on_default().bold(),
        Verdict::TimeLimit | Verdict::MemoryLimit | Verdict::OutputLimit | Verdict::Missing => WARN,
        Verdict::WrongAnswer | Verdict::RuntimeError | Verdict::CompileError => BAD,
    }
}

#[derive(Default)]
pub struct Page(String);

impl Page {
    /// Adds to the current line.
    pub fn put(&mut self, style: Style, text: impl AsRef<str>) -> &mut Self {
        let _ = write!(
            self.0,
            "{style}{}{style:#}",
            escape_controls(text.as_ref().as_bytes()).replace('\n', "␊")
        );
        self
    }

    pub fn end(&mut self) -> &mut Self {
        self.0.push('\n');
        self
    }

    /// Adds a blank line, unless there already is one.
    pub fn gap(&mut self) {
        if !self.0.ends_with("\n\n") {
            self.end();
        }
    }

    /// Adds a sentence with a label. Any further lines follow as a block.
    pub fn remark(&mut self, kind: &str, style: Style, text: &str) {
        let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
        self.put(style, format!("{kind}: ")).put(PLAIN, first).end();
        self.block(rest, 12, 0);
    }

    /// Adds the first `head` and the last `tail` lines of `text`, each after a vertical bar.
    pub fn block(&mut self, text: &str, head: usize, tail: usize) {
        let lines: Vec<_> = text.lines().collect();
        let hidden = if lines.len() > head + tail + 1 { head..lines.len() - tail } else { 0..0 };
        for (index, line) in lines.iter().enumerate() {
            if !hidden.contains(&index) {
                self.put(DIM, "    │ ").put(PLAIN, shorten(line, WIDEST)).end();
            } else if index == hidden.start {
                self.put(DIM, "    ┆ …").end();
            }
        }
    }

    /// Says that `number` more things were left out, if any were.
    pub fn more(&mut self, number: usize, noun: &str) {
        if number > 0 {
            self.put(
                DIM,
                format!("  … and {} in the reports", count(number, &format!("more {noun}"))),
            )
            .end();
        }
    }

    pub fn finish(self) -> String {
        self.0
    }
}
