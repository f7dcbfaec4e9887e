//! Converts settings to the keys of `problem.toml`. A key at its default is left out.

use std::time::Duration;

use serde::Serialize;
use toml::{Table, Value};

use crate::model::{Comparison, Folding, Language, Limits, MIB, OwnLimits, Protocol, Settings};

/// A table under construction.
#[derive(Default)]
pub struct Keys(pub Table);

impl Keys {
    /// Sets a key, unless its value is `None`, an empty list or an empty table.
    pub fn set(&mut self, key: &str, value: impl Serialize) -> &mut Self {
        match Value::try_from(value) {
            Ok(Value::Array(items)) if items.is_empty() => {}
            Ok(Value::Table(table)) if table.is_empty() => {}
            value => self.0.extend(value.map(|value| (key.to_owned(), value))),
        }
        self
    }

    pub fn change<T: Serialize + PartialEq>(&mut self, key: &str, new: T, old: T) -> &mut Self {
        if new != old {
            self.0.extend(Value::try_from(new).map(|value| (key.to_owned(), value)));
        }
        self
    }

    pub fn take(&mut self) -> Table {
        std::mem::take(&mut self.0)
    }

    /// A line for each key.
    pub fn lines(&self) -> String {
        self.0.iter().map(|(key, value)| format!("{key} = {value}\n")).collect()
    }
}

fn size(bytes: u64) -> String {
    if bytes.is_multiple_of(MIB) { format!("{}MiB", bytes / MIB) } else { format!("{bytes} bytes") }
}

fn seconds(time: Duration) -> f64 {
    time.as_secs_f64()
}

pub fn limits(new: &Limits) -> Table {
    let old = Limits::CASE;
    Keys::default()
        .change("time", seconds(new.time), seconds(old.time))
        .change("memory", size(new.memory), size(old.memory))
        .change("output", size(new.output), size(old.output))
        .change("disk", size(new.disk), size(old.disk))
        .change("processes", new.processes, old.processes)
        .take()
}

pub fn own_limits(new: &OwnLimits) -> Table {
    let old = OwnLimits::default();
    Keys::default()
        .change("build_time", seconds(new.build.time), seconds(old.build.time))
        .change("build_memory", size(new.build.memory), size(old.build.memory))
        .change("tool_time", seconds(new.tools.time), seconds(old.tools.time))
        .change("tool_memory", size(new.tools.memory), size(old.tools.memory))
        .take()
}

/// `checker` is the path of the checker in the copy, unless it is an interactor.
pub fn compare(settings: &Settings, checker: Option<&str>) -> Table {
    let (how, mut keys) = (&settings.comparison, Keys::default());
    let is_absolute = how.tolerance.is_some_and(|own| own.relative == 0.0 && own.absolute > 0.0);
    let tolerance_key = if is_absolute { "absolute_tolerance" } else { "tolerance" };
    keys.change("mode", how.mode, Comparison::default().mode)
        .set(tolerance_key, how.tolerance.map(|tolerance| tolerance.absolute))
        .change("ignore_case", how.folding != Folding::None, false)
        .set("extract", &how.extract)
        .set("checker", checker);
    if let Some(checker) = &settings.checker {
        keys.change("protocol", checker.protocol, Protocol::default())
            .set("checker_args", &checker.args);
    }
    keys.take()
}

/// Returns the `[language]` keys that change the languages `above` into `here`.
pub fn languages(here: &[Language], above: &[Language]) -> Table {
    let (mut all, blank) = (Keys::default(), Language::default());
    for new in here {
        let old = above.iter().find(|old| old.name == new.name).unwrap_or(&blank);
        let changes = Keys::default()
            .change("extensions", &new.extensions, &old.extensions)
            .change("build", &new.build, &old.build)
            .change("run", &new.run, &old.run)
            .change("flags", &new.flags, &old.flags)
            .change("main", &new.main, &old.main)
            .change("markers", &new.markers, &old.markers)
            .change("needs", &new.needs, &old.needs)
            .change("env", &new.env, &old.env)
            .change("out_of_memory", &new.out_of_memory, &old.out_of_memory)
            .change("time_factor", new.time_factor, old.time_factor)
            .change("memory_factor", new.memory_factor, old.memory_factor)
            .take();
        all.set(&new.name, changes);
    }
    all.take()
}
