//! The steps of a student's Makefile that need its author at a terminal, such as trying the program out.
//!
//! A run may as well be the test that a case asks for. So only the default goal loses its runs, and that is in
//! doubt where a case may reach them.

use super::PlanRequest;
use super::makefile::own_makefile;
use super::pattern::pattern;
use super::source::Source;
use crate::model::{Note, NoteKind};

/// Skips such steps, and links libraries in the order that this machine's linker needs.
pub fn skip_chores(sources: &mut [Source], request: PlanRequest, notes: &mut Vec<Note>) {
    let Some(makefile) = own_makefile(sources) else { return };
    let Skipped { text, rules, runs } = without_chores(&makefile.text);
    let path = makefile.file.path.clone();
    if makefile.rewrite(text) {
        // A case can still ask for a rule by its name.
        let loses_test = request.tools.has_tests
            && (!runs.is_empty() || rules.iter().any(|name| name != "run"))
            || runs.iter().any(|name| pattern!(r"(?i-u)test|check|^(?:t|run)$").is_match(name));
        makefile.is_in_doubt |= request.tools.make && loses_test;
        let text =
            format!("In {path}, the steps that build nothing, such as a trial run, were skipped.");
        notes.push(Note::new(NoteKind::ReadAs, text));
    }
    let link = pattern!(r"(?m)^(\t.*?)((?: -l\w+)+)( .*(?:\.o|\.c|\.cpp|\$\^)\b[^;&|\\\r\n]*)$");
    if makefile.rewrite(link.replace_all(&makefile.text, "$1$3$2").into_owned()) {
        let text = format!("In {path}, libraries were linked after the files that use them.");
        notes.push(Note::new(NoteKind::ReadAs, text));
    }
}

/// The target and the prerequisites of the rule that `line` starts.
fn rule_in(line: &str) -> Option<(&str, &str)> {
    let (target, needs) = line.split_once(':')?;
    let is_rule = !line.starts_with(['\t', ' ', '.', '#'])
        && !target.contains('=')
        && !needs.starts_with('=');
    is_rule.then(|| (target.trim(), needs.trim()))
}

/// The program that a step of a recipe starts.
fn started_by(step: &str) -> Option<&str> {
    let start = pattern!(r"^(?:time |valgrind [^.]*)?\./([\w.$(){}@<]+)[^>|&]*$");
    Some(start.captures(step.trim().trim_start_matches(['@', '-']))?.get(1)?.as_str())
}

/// Whether the rule for `target` starts a program, and compiles nothing.
fn only_runs(text: &str, target: &str) -> bool {
    let after = text.lines().skip_while(|line| rule_in(line).is_none_or(|(own, _)| own != target));
    let mut recipe = after.skip(1).take_while(|line| line.starts_with('\t'));
    let compiles = pattern!(r"(?i-u)cc\b|\+\+|cxx|clang| -o ");
    let is_named_so = ["run", "test", "check"].iter().any(|name| target.starts_with(name));
    !recipe.clone().any(|line| compiles.is_match(line))
        && recipe.any(|line| started_by(line).is_some() || is_named_so && line.contains("./"))
}

/// A Makefile without the chores of its default goal.
struct Skipped {
    text: String,
    /// The rules that the default goal no longer needs.
    rules: Vec<String>,
    /// The programs that no longer run, and the rules that ran them.
    runs: Vec<String>,
}

fn without_chores(text: &str) -> Skipped {
    let first = text.lines().find_map(rule_in);
    let is_needed = |target: &str| {
        let others = text
            .lines()
            .filter(|line| !line.starts_with(['\t', '#']) && !line.starts_with(".PHONY"));
        let mut words = others
            .flat_map(|line| rule_in(line).map_or(line, |(_, needs)| needs).split([' ', '=']));
        target.contains(['$', '%', ' ']) || words.any(|word| word == target)
    };
    let (mut result, mut rules, mut runs) = (String::new(), Vec::new(), Vec::new());
    let (mut target, mut keeps_runs, mut started) = ("", false, None);
    // A first rule that only runs the program gives way to what it needs.
    let goal = first.filter(|(own, needs)| {
        *own != "all" && !needs.is_empty() && !needs.contains(' ') && only_runs(text, own)
    });
    for line in text.split_inclusive('\n') {
        if let Some((own, needs)) = rule_in(line) {
            let is_default =
                own == "all" || first.is_some_and(|(name, _)| name == own) && goal.is_none();
            (target, started) = (own, None);
            keeps_runs = !is_default && (only_runs(text, own) || !is_needed(own));
            let is_chore = |need: &&str| {
                is_default
                    && (only_runs(text, need)
                        || own == "all" && *need == "clean" && !needs.starts_with("clean"))
            };
            let (dropped, kept): (Vec<_>, Vec<_>) = needs.split(' ').partition(is_chore);
            result += &if dropped.is_empty() {
                line.to_owned()
            } else {
                format!("{own}: {}\n", kept.join(" "))
            };
            rules.extend(dropped.into_iter().filter(|need| *need != "clean").map(str::to_owned));
        } else if !line.starts_with('\t')
            || line.contains("; do")
            || line.contains("; then")
            || line.trim_end().ends_with('\\')
        {
            result += line;
        } else {
            let chore = pattern!(
                r"^(?:clear|cls|dsymutil|codesign|git|open|say)(?: |$)|^(?:sudo )?(?:cp|install) .* (?:~|\$[({]HOME[)}]|/usr/local)/"
            );
            let separator = if line.contains(';') { ";" } else { "&&" };
            let mut steps: Vec<_> = line.split(separator).collect();
            let count = steps.len();
            steps.retain(|step| {
                let program = started_by(step).filter(|_| !keeps_runs);
                runs.extend(program.into_iter().flat_map(|name| [target, name]).map(str::to_owned));
                started = program.or(started);
                let step = step.trim().trim_start_matches(['@', '-']);
                let removes_it =
                    started.is_some_and(|name| step.starts_with("rm ") && step.contains(name));
                step.contains("&&") || program.is_none() && !removes_it && !chore.is_match(step)
            });
            result += &match steps.len() {
                0 => "\t@true\n".to_owned(),
                kept if kept == count => line.to_owned(),
                _ => format!("\t{}\n", steps.join(separator).trim()),
            };
        }
    }
    if let Some((name, needs)) = goal.filter(|_| !text.contains(".DEFAULT_GOAL")) {
        result += &format!("\n.DEFAULT_GOAL := {needs}\n");
        rules.push(name.to_owned());
    }
    Skipped { text: result, rules, runs }
}
