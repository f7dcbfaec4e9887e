//! The progress bar. It appears only on a terminal, and only once the work has taken a while.

use std::io::IsTerminal;
use std::path::Path;
use std::sync::Once;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::grade::Progress;
use crate::model::escape_line;
use crate::pipeline::Observer;

pub struct Bar {
    bar: ProgressBar,
    started: Instant,
    shown: Once,
}

impl Bar {
    /// `what` names the activity, such as "grading".
    pub fn new(what: &'static str) -> Self {
        let style =
            ProgressStyle::with_template("{prefix} {wide_bar} {human_pos}/{human_len}, {elapsed}")
                .unwrap_or_else(|_| ProgressStyle::default_bar());
        Self {
            bar: ProgressBar::with_draw_target(Some(0), ProgressDrawTarget::hidden())
                .with_style(style)
                .with_prefix(what),
            started: Instant::now(),
            shown: Once::new(),
        }
    }
}

impl Progress for Bar {
    fn expect(&self, cases: usize) {
        self.bar.inc_length(cases as u64);
    }

    fn advance(&self, cases: usize) {
        self.bar.inc(cases as u64);
        if self.started.elapsed() > Duration::from_millis(400) {
            self.shown.call_once(|| {
                if std::io::stderr().is_terminal() {
                    self.bar.set_draw_target(ProgressDrawTarget::stderr_with_hz(10));
                    self.bar.enable_steady_tick(Duration::from_millis(500));
                }
            });
        }
    }
}

impl Observer for Bar {
    fn waits_for(&self, dir: &Path) {
        let dir = escape_line(&dir.to_string_lossy());
        eprintln!("Another judge is using {dir}. Waiting for it to finish; Ctrl-C stops.");
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
