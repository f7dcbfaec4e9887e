//! Settings as they pass down from an assignment to a problem, its groups and its cases.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::document::Document;
use super::raw::{self, At, InheritedKeys, Quantity, Word, Words};
use crate::builtin;
use crate::language::{self, PLACEHOLDERS};
use crate::model::{
    Checker, ExitCode, Folding, Language, MIB, Mode, OwnLimits, Protocol, Scores, Settings,
    Tolerance, Tool,
};
use crate::problem::mistakes::{closest, suggest};

#[derive(Clone)]
pub struct Inherited {
    pub settings: Arc<Settings>,
    protocol: Protocol,
    checker_args: Vec<String>,

    pub setup: String,
    pub binary: bool,
    pub hidden: bool,
    pub feedback: Option<String>,
}

impl Default for Inherited {
    fn default() -> Self {
        Self {
            settings: Arc::new(Settings { languages: language::builtin(), ..Settings::default() }),
            protocol: Protocol::default(),
            checker_args: Vec::new(),

            setup: String::new(),
            binary: false,
            hidden: false,
            feedback: None,
        }
    }
}

/// Replaces `target` if a value was given, and is valid.
fn set<T, U>(target: &mut U, key: &Option<At<T>>, convert: impl FnOnce(&At<T>) -> Option<U>) {
    if let Some(value) = key.as_ref().and_then(convert) {
        *target = value;
    }
}

impl Document<'_> {
    /// Returns `above` with the changes in `layer`. `own` is given only at the levels that may set
    /// the limits on builds and tools.
    pub fn inherit(
        &self,
        above: &Inherited,
        layer: &InheritedKeys,
        own: Option<&mut OwnLimits>,
    ) -> Inherited {
        let mut here = above.clone();
        set(&mut here.binary, layer.binary, |binary| Some(**binary));
        set(&mut here.setup, layer.setup, |code| Some(format!("{}\n{}", above.setup, **code)));
        if let Some(code) = layer.exit_code.as_ref().and_then(|code| self.exit_code(code)) {
            Arc::make_mut(&mut here.settings).exit_code = code;
        }
        if let Some(name) = layer.may_raise {
            let class = name.rsplit('.').next().unwrap_or_default();
            Arc::make_mut(&mut here.settings).may_raise = Some(class.to_owned());
        }
        if let Some(compare) = layer.compare {
            self.compare(&mut here, compare);
        }
        if let Some(at) = layer.interactor {
            let checker = here.settings.checker.clone().filter(|own| !own.interactive);
            let is_paired = layer.compare.as_ref().is_some_and(|own| own.checker.is_some());
            if checker.is_some() && !is_paired {
                const UNUSED: &str = "an `interactor` replaces the `compare.checker` of a higher level; to run both, name both at one level";
                self.mistakes.borrow_mut().warn_among(&self.path, UNUSED);
            }
            let tool = self.checking_tool(at).and_then(|tool| {
                if let Tool::Builtin(_) = tool {
                    self.refuse(at, "no built-in problem has an interactor; name a program")
                } else {
                    Some(tool)
                }
            });
            here.use_checker(tool, true, checker.filter(|_| is_paired).map(|own| own.tool));
        }
        if let Some(limits) = layer.limits {
            self.limits(Arc::make_mut(&mut here.settings), limits, own);
        }
        for (name, changes) in layer.language {
            self.language(
                Arc::make_mut(&mut Arc::make_mut(&mut here.settings).languages),
                name,
                changes,
            );
        }
        if let Some(wrapper) = layer.wrapper.as_ref().and_then(|words| self.words(words)) {
            Arc::make_mut(&mut here.settings).wrapper = wrapper;
        }
        if let Some(env) = layer.env {
            self.env(&mut Arc::make_mut(&mut here.settings).env, env);
        }
        here
    }

    fn exit_code(&self, at: &At<Word>) -> Option<ExitCode> {
        match &**at {
            Word::Number(code @ 0..=255) => Some(ExitCode::Is(*code as i32)),
            Word::Text(word) if word == "any" => Some(ExitCode::Any),
            _ => self.refuse(at, "this must be a number from 0 to 255, or \"any\""),
        }
    }

    fn compare(&self, here: &mut Inherited, raw: &raw::Compare) {
        set(&mut here.protocol, &raw.protocol, |protocol| Some(**protocol));
        set(&mut here.checker_args, &raw.checker_args, |args| self.words(args));
        let settings = Arc::make_mut(&mut here.settings);
        let comparison = &mut settings.comparison;
        set(&mut comparison.mode, &raw.mode, |mode| Some(**mode));
        set(&mut comparison.folding, &raw.ignore_case, |ignore| {
            Some(if **ignore { Folding::Unicode } else { Folding::None })
        });
        set(&mut comparison.tolerance, &raw.tolerance, |at| {
            self.within(at, 0.0..=1e9)
                .map(|bound| Some(Tolerance { absolute: bound, relative: bound }))
        });
        set(&mut comparison.tolerance, &raw.absolute_tolerance, |at| {
            if raw.tolerance.is_some() {
                return self.refuse(at, "give either `tolerance` or `absolute_tolerance`");
            }
            self.within(at, 0.0..=1e9).map(|absolute| Some(Tolerance { absolute, relative: 0.0 }))
        });
        // A tolerance from a higher level does not apply to a case that searches for text.
        if raw.tolerance.is_none()
            && raw.absolute_tolerance.is_none()
            && raw.mode.is_some()
            && matches!(comparison.mode, Mode::Contains | Mode::Regex)
        {
            comparison.tolerance = None;
        }
        set(&mut comparison.extract, &raw.extract, |at| {
            self.pattern(at).map(|pattern| Some(pattern).filter(|pattern| !pattern.is_empty()))
        });
        if raw.mode.is_some() {
            settings.checker = None;
        }
        let inherited = settings.checker.clone();
        match (&raw.checker, inherited) {
            (Some(at), _) => {
                let has_checker = |tool: &Tool| !matches!(tool, Tool::Builtin(name) if builtin::find(name).is_some_and(|builtin| builtin.check.is_none()));
                let tool = self.checking_tool(at).and_then(|tool| {
                    if has_checker(&tool) {
                        Some(tool)
                    } else {
                        self.refuse(at, "this built-in problem has no checker; remove the key")
                    }
                });
                here.use_checker(tool, false, None);
            }
            (None, Some(checker)) => {
                here.use_checker(Some(checker.tool), checker.interactive, checker.next)
            }
            (None, None) => {}
        }
    }

    fn pattern(&self, at: &At<String>) -> Option<String> {
        let Err(error) = regex::Regex::new(at) else { return Some(at.to_string()) };
        self.refuse(
            at,
            format!(
                "this is not a valid regular expression: {}",
                error.to_string().lines().last().unwrap_or_default().trim_start_matches("error: ")
            ),
        )
    }

    fn limits(&self, settings: &mut Settings, raw: &raw::Limits, own: Option<&mut OwnLimits>) {
        let limits = &mut settings.limits;
        set(&mut limits.time, &raw.time, |time| {
            settings.auto_time = matches!(&**time, Quantity::Text(word) if word == "auto");
            if settings.auto_time { Some(Settings::AUTO_CEILING) } else { self.time(time) }
        });
        set(&mut limits.memory, &raw.memory, |size| self.size(size, 4 * MIB));
        set(&mut limits.output, &raw.output, |size| self.size(size, 1));
        set(&mut limits.disk, &raw.disk, |size| self.size(size, 1));
        set(&mut limits.processes, &raw.processes, |count| {
            self.within(count, 1..=10_000).map(|count| count as u32)
        });
        let Some(own) = own else {
            for key in [&raw.build_time, &raw.build_memory, &raw.tool_time, &raw.tool_memory]
                .into_iter()
                .flatten()
            {
                self.mistake(
                    key.span(),
                    "this limit holds for the whole problem; move it to the [limits] at the top",
                );
            }
            return;
        };
        set(&mut own.build.time, &raw.build_time, |time| self.time(time));
        set(&mut own.build.memory, &raw.build_memory, |size| self.size(size, 4 * MIB));
        set(&mut own.tools.time, &raw.tool_time, |time| self.time(time));
        set(&mut own.tools.memory, &raw.tool_memory, |size| self.size(size, 4 * MIB));
    }

    fn env(&self, env: &mut BTreeMap<String, String>, at: &At<BTreeMap<String, Word>>) {
        for (name, value) in at.iter().map(|(name, value)| (name.clone(), value.text())) {
            if name.is_empty() || name.contains(['=', '\0']) || value.contains('\0') {
                self.mistake(at.span(), &format!("`{name}` cannot be set: a variable's name has no `=`, and neither it nor its value a NUL"));
            }
            env.insert(name, value);
        }
    }

    fn language(&self, languages: &mut Vec<Language>, name: &str, raw: &At<raw::Language>) {
        let name = language::name_of_alias(&name.to_lowercase()).to_owned();
        let is_complete = raw.run.is_some() && (raw.extensions.is_some() || raw.markers.is_some());
        // A problem that defines a language keeps its definition, even if a later release builds
        // that name in.
        if is_complete && !language::is_in_format_1(&name) {
            languages.retain(|own| own.name != name || !language::builtin().contains(own));
        }
        let index =
            languages.iter().position(|language| language.name == name).unwrap_or(languages.len());
        if index == languages.len() {
            if !is_complete {
                let known: Vec<_> =
                    languages.iter().map(|language| language.name.as_str()).collect();
                let remedy = closest(&name, &known)
                    .map_or("a new one needs `extensions` and `run`".into(), |close| {
                        format!("did you mean `{close}`?")
                    });
                return self.mistake(raw.span(), &format!("unknown language `{name}`; {remedy}"));
            }
            languages.push(Language { name, ..Language::default() });
        }
        let language = &mut languages[index];
        let items = |words: &At<Words>| Some(words.items());
        set(&mut language.extensions, &raw.extensions, |words| {
            Some(
                words
                    .items()
                    .iter()
                    .map(|word| word.trim_start_matches(['*', '.']).to_owned())
                    .collect(),
            )
        });
        set(&mut language.build, &raw.build, |words| self.template(words));
        set(&mut language.run, &raw.run, |words| {
            self.template(words).and_then(|run| {
                if run.is_empty() { self.refuse(words, "`run` needs a command") } else { Some(run) }
            })
        });
        set(&mut language.flags, &raw.flags, |words| self.words(words));
        set(&mut language.main, &raw.main, |at| self.pattern(at).map(Some));
        set(&mut language.markers, &raw.markers, items);
        set(&mut language.needs, &raw.needs, items);
        set(&mut language.out_of_memory, &raw.out_of_memory, items);
        set(&mut language.time_factor, &raw.time_factor, |factor| {
            self.within(factor, 0.01..=100.0)
        });
        set(&mut language.memory_factor, &raw.memory_factor, |factor| {
            self.within(factor, 0.1..=100.0)
        });
        if let Some(env) = &raw.env {
            self.env(&mut language.env, env);
        }
        if let Some(flags) = raw
            .flags
            .as_ref()
            .filter(|_| !language.build.iter().chain(&language.run).any(|word| word == "{flags}"))
        {
            self.mistake(
                flags.span(),
                "these flags would not be used; put \"{flags}\" in `build` or `run`",
            );
        }
    }

    fn template(&self, at: &At<Words>) -> Option<Vec<String>> {
        let words = self.words(at)?;
        let named = words.iter().flat_map(|word| {
            word.match_indices('{')
                .filter(|&(start, _)| !word[..start].ends_with('$'))
                .filter_map(|(start, _)| word[start..].split_inclusive('}').next())
        });
        for name in named.filter(|name| {
            name.ends_with('}')
                && name.len() > 2
                && name[1..name.len() - 1].chars().all(|c| c.is_ascii_alphabetic())
        }) {
            if !PLACEHOLDERS.contains(&name) {
                return self.refuse(
                    at,
                    format!("unknown placeholder `{name}`; {}", suggest(name, PLACEHOLDERS)),
                );
            }
            if ["{sources}", "{flags}", "{includes}"].contains(&name)
                && !words.iter().any(|word| word == name)
            {
                return self.refuse(
                    at,
                    format!("`{name}` stands for several words, so it must be a word of its own"),
                );
            }
        }
        Some(words)
    }
}

impl Inherited {
    fn use_checker(&mut self, tool: Option<Tool>, interactive: bool, next: Option<Tool>) {
        let checker = tool.map(|tool| Checker {
            tool,
            protocol: self.protocol,
            args: self.checker_args.clone(),
            interactive,
            scores: Scores::Count,
            next,
        });
        Arc::make_mut(&mut self.settings).checker = checker;
    }
}
