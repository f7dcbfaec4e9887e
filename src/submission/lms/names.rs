//! Parses the names in a learning platform's download. Nothing here reads a file.
//!
//! Each parser first looks for a plain sign, so that a plain class costs no pattern's compilation.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::model::Moment;

/// This says what an entry contributes to its attempt.
#[derive(Clone, Debug, PartialEq)]
pub enum EntryRole {
    /// The entry is one upload, with the name that follows the platform's prefix.
    File(String),
    /// The entry is a folder of uploads.
    Folder,
    /// The entry is a receipt, a link or typed text.
    NoFiles,
    /// The entry is a receipt that lists a file of this name, which the download does not have.
    Absent(String),
}

/// This says whose an entry of a download is, and which attempt it belongs to.
#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    /// For Blackboard, this is still `<assignment>_<username>`.
    pub id: String,
    pub name: String,
    /// This tells the platform's assignments apart. It is empty where names do not give it.
    pub assignment: String,
    /// A gradebook may know the student by this id instead.
    pub other_id: Option<String>,
    /// This is the start of the entry's name, which the other entries of its attempt share.
    pub attempt: String,
    pub time: Option<Moment>,
    pub late: Option<bool>,
    pub role: EntryRole,
}

/// Joins its pieces into a regex that must match a whole name, and compiles that once.
macro_rules! pattern {
    ($($piece:literal)+) => {{
        const TEXT: &str = concat!("(?s)^", $($piece,)+ "$");
        static PATTERN: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(TEXT).expect("a valid pattern"));
        &*PATTERN
    }};
}

/// Makes a label from the groups `attempt`, `id`, `name`, `assignment`, `other` or `login`, and
/// `file`. If there is no `file`, the entry's role is `otherwise`.
fn label(found: &Captures, otherwise: EntryRole) -> Label {
    let text = |group| found.name(group).map(|text| text.as_str().to_owned());
    Label {
        id: found["id"].to_owned(),
        name: text("name")
            .filter(|name| !name.is_empty())
            .unwrap_or_else(|| found["id"].to_owned()),
        assignment: text("assignment").unwrap_or_default(),
        other_id: text("other").or_else(|| text("login")),
        attempt: found["attempt"].to_owned(),
        time: None,
        late: None,
        role: text("file").map_or(otherwise, EntryRole::File),
    }
}

/// Parses `<name>[_LATE]_<user>_<attachment>_<file>` or `[LATE_]anon_<id>_<attachment>_<file>`.
/// A quiz has `_question_<number>` after the user.
pub fn canvas(entry: &str) -> Option<Label> {
    entry.find('_')?;
    let anonymous = pattern!(
        r"(?<attempt>(?<late>LATE_)?anon_(?<id>[0-9A-Za-z]+))"
        r"_(?:[0-9]+_(?<file>.+)|text\.html|link\.html)"
    );
    let named = pattern!(
        r"(?<attempt>(?<name>[^.]*?)(?<late>_LATE|_late)?_(?<id>[0-9]+))"
        r"_(?:[0-9]+_(?<file>.+)|text\.html|link\.html)"
    );
    let quiz =
        pattern!(r"(?<attempt>(?<name>[^.]*?)_?(?<id>[0-9]+))_question_[0-9]+_[0-9]+_(?<file>.+)");
    let found = anonymous
        .captures(entry)
        .or_else(|| quiz.captures(entry))
        .or_else(|| named.captures(entry))?;
    Some(Label { late: Some(found.name("late").is_some()), ..label(&found, EntryRole::NoFiles) })
}

/// Parses a Canvas name of a group such as `team_7`, whose number [`canvas`] takes for the user's.
pub fn canvas_numbered_group(entry: &str) -> Option<Label> {
    entry.find('_')?;
    let found = pattern!(
        r"(?<attempt>(?<name>[^.]*?_[0-9]{1,2})_(?<id>[0-9]{3,}))"
        r"_(?:[0-9]{3,}_(?<file>.+)|text\.html|link\.html)"
    )
    .captures(entry)?;
    let group = Label { late: Some(false), ..label(&found, EntryRole::NoFiles) };
    // The same numbers may also stand later, in the name of a student's file.
    (canvas(entry)?.attempt == group.name).then_some(group)
}

/// Parses `<Full name>_<participant>_assignsubmission_<plugin>`, which is a folder's name or comes
/// before a file's name. A team has its name and number there, and the default team only its name.
pub fn moodle(entry: &str) -> Option<Label> {
    entry.find("_assignsubmission_")?;
    let default_team = pattern!(
        r"(?<attempt>(?<id>[^_]+))_assignsubmission_(?<plugin>[a-z0-9]+)(?:_(?<file>.+)|_)?"
    );
    let found = pattern!(
        r"(?<attempt>(?<name>.*?)_(?<id>[0-9]+))"
        r"_assignsubmission_(?<plugin>[a-z0-9]+)(?:_(?<file>.+)|_)?"
    )
    .captures(entry)
    .or_else(|| default_team.captures(entry))?;
    let label = label(&found, EntryRole::Folder);
    Some(if &found["plugin"] == "file" {
        label
    } else {
        Label { role: EntryRole::NoFiles, ..label }
    })
}

/// Parses `<assignment>_<username>_attempt_<time>_<file>`. A receipt has `.txt` in place of
/// `_<file>`. The word `attempt` is in the course's language, and must be a known one.
pub fn blackboard(entry: &str) -> Option<Label> {
    let (word, label) = blackboard_in_any_language(entry)?;
    let known = pattern!(r"(?i:attempt|versuch|poging|intento|tentativ[aeo]|forsøk|forsøg|försök)");
    known.is_match(&word).then_some(label)
}

/// As [`blackboard`], whatever word stands for `attempt`. It also returns that word.
pub fn blackboard_in_any_language(entry: &str) -> Option<(String, Label)> {
    entry.find('-')?;
    let found = pattern!(
        r"(?<attempt>(?<id>.+?)_(?<word>[^_0-9]+)_"
        r"(?<date>[0-9]{4}-[0-9]{2}-[0-9]{2})-(?<time>[0-9]{2}-[0-9]{2}-[0-9]{2}))"
        r"(?:_(?<file>.+)|\.txt)"
    )
    .captures(entry)?;
    let time = Moment::parse(&format!("{} {}", &found["date"], found["time"].replace('-', ":")));
    Some((found["word"].to_owned(), Label { time: time.ok(), ..label(&found, EntryRole::NoFiles) }))
}

/// Returns `<assignment>_<username>` from the name of a Blackboard entry or attempt.
pub fn blackboard_head(name: &str) -> Option<String> {
    blackboard_in_any_language(&format!("{name}.txt")).map(|(_, label)| label.id)
}

/// Parses `<user>-<assignment> - <Name> - Sep 24, 2024 926 PM`, which is a folder's name or comes
/// before ` - <file>`. The student's id at the institution may come before the name, and `_` may
/// stand for ` - `.
pub fn brightspace(entry: &str) -> Option<Label> {
    entry.find('-')?;
    let found = pattern!(
        r"(?<attempt>(?<id>[0-9]+)-(?<assignment>[0-9]+)(?: ?- |_)"
        r"(?:(?<other>[^\s_]*[0-9][^\s_]*)(?: - |_)|(?<login>[a-z][a-z._@]*) - )?"
        r"(?<name>.+?)(?: ?- |_)"
        r"(?<date>[^_-]*?[0-9]{4}[^_-]*?|[0-9-]{10})[ _]"
        r"(?<hour>[0-9]{1,2})[:_.h]?(?<minute>[0-9]{2})(?<half>\s?[AaPp]\.?[Mm]\.?)?"
        r"(?: ?\([0-9]+\))?)"
        r"(?:(?: ?- |_)(?<file>.+))?"
    )
    .captures(entry)?;
    let half = found.name("half").map_or("", |half| half.as_str());
    let time = format!("{} {}:{}{half}", &found["date"], &found["hour"], &found["minute"]);
    Some(Label { time: Moment::parse(&time).ok(), ..label(&found, EntryRole::Folder) })
}

/// Removes the suffix that Canvas adds to keep a student's uploads apart, as in `Main-1.java` and
/// `x.tar-2.gz`.
pub fn without_suffix(name: &str) -> Option<String> {
    let found = pattern!(
        r"(.+?)-(?:[1-9][0-9]{0,2}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})(\.[^.]+)?"
    )
    .captures(name)?;
    Some(format!("{}{}", &found[1], found.get(2).map_or("", |ending| ending.as_str())))
}

/// Returns the longest prefix of all `names` that ends in `separator` and is not a whole name.
pub fn shared_prefix<'a>(names: &[&'a str], separator: char) -> &'a str {
    let first = names.first().copied().unwrap_or("");
    let mut prefixes = first.rmatch_indices(separator).map(|(at, _)| &first[..=at]);
    let is_shared =
        |prefix: &&str| names.iter().all(|name| name.starts_with(prefix) && name != prefix);
    prefixes.find(is_shared).unwrap_or("")
}

#[cfg(test)]
mod tests {
    use jiff::civil::{DateTime, date};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const PERSON: &str = r"\p{L}[\p{L}' .]{0,12}(-\p{L}{1,6})?\p{L}";
    const FILE: &str =
        r"[\p{L}0-9][\p{L}0-9_ ()-]{0,16}(_12_34_x|_LATE_1_2_| - 2024 926)?\.[a-z]{1,4}";

    fn times() -> impl Strategy<Value = DateTime> {
        (2000..2100i16, 1..=12i8, 1..=28i8, 0..24i8, 0..60i8).prop_map(
            |(year, month, day, hour, minute)| date(year, month, day).at(hour, minute, 0, 0),
        )
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(7),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn any_name_is_read_or_passed_over(
            entry in r"(\PC|\n|_|_[0-9]{1,30}_|_LATE|anon_| - |1-2 - |_assignsubmission_file|_attempt_[0-9]{4}(-[0-9]{2}){5}|Feb 31, 2024 [0-9]{3,4} PM|\.txt){0,9}",
        ) {
            for label in [canvas, moodle, blackboard, brightspace].iter().filter_map(|read| read(&entry)) {
                prop_assert!(!label.id.is_empty() && entry.starts_with(&label.attempt));
            }
            prop_assert!(without_suffix(&entry).is_none_or(|name| name.len() < entry.len()));
            prop_assert!(entry.starts_with(shared_prefix(&[&entry, "é_"], '_')));
        }

        #[test]
        fn canvas_names_round_trip(
            name in r"\p{Ll}{5,12}(_\p{Ll}{5})?[0-9]?", late: bool, user: u64, attachment: u32, file in FILE,
        ) {
            let mark = if late { "_LATE" } else { "" };
            let label = canvas(&format!("{name}{mark}_{user}_{attachment}_{file}")).unwrap();
            prop_assert_eq!(
                (label.name, label.late, label.id, label.role),
                (name, Some(late), user.to_string(), EntryRole::File(file))
            );
        }

        #[test]
        fn canvas_suffixes_come_off(name in r"[\p{L}_]{1,8}(-[1-9])?(\.[a-z]{1,4}){0,2}", copy in 1..500) {
            let (stem, ending) = name.split_at(name.rfind('.').unwrap_or(name.len()));
            prop_assert_eq!(without_suffix(&format!("{stem}-{copy}{ending}")), Some(name.clone()));
        }

        #[test]
        fn moodle_names_round_trip(name in PERSON, id: u32, old: bool, file in proptest::option::of(FILE)) {
            let end = file.as_ref().map_or(if old { "_" } else { "" }.into(), |file| format!("_{file}"));
            let label = moodle(&format!("{name}_{id}_assignsubmission_file{end}")).unwrap();
            prop_assert_eq!(
                (label.name, label.id, label.role),
                (name, id.to_string(), file.map_or(EntryRole::Folder, EntryRole::File))
            );
        }

        #[test]
        fn blackboard_names_round_trip(head in r"[\p{L} _0-9]{1,9}_[a-z._0-9]{1,8}", time in times(), file in FILE) {
            let stamp = time.strftime("%Y-%m-%d-%H-%M-%S");
            let label = blackboard(&format!("{head}_attempt_{stamp}_{file}")).unwrap();
            prop_assert_eq!(
                (label.id, label.time, label.role),
                (head, Some(Moment::Clock(time)), EntryRole::File(file))
            );
        }

        #[test]
        fn brightspace_names_round_trip(id: u32, name in PERSON, time in times(), file in proptest::option::of(FILE)) {
            let stamp = time.strftime("%b %-d, %Y %-I%M %p");
            let end = file.as_ref().map(|file| format!(" - {file}")).unwrap_or_default();
            let label = brightspace(&format!("{id}-2557369 - {name} - {stamp}{end}")).unwrap();
            prop_assert_eq!(
                (label.id, label.name, label.time, label.role),
                (id.to_string(), name, Some(Moment::Clock(time)), file.map_or(EntryRole::Folder, EntryRole::File))
            );
        }
    }
}
