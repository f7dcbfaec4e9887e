//! What the names in a learning platform's download say. Nothing here reads a file.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::model::Moment;

/// What an entry is to its attempt.
#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    /// One upload, with the name that follows the platform's prefix.
    File(String),
    /// A folder of uploads.
    Folder,
    /// A receipt, a link or typed text.
    Remark,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    /// For Blackboard, this is still `<assignment>_<username>`.
    pub id: String,
    pub name: String,
    /// The start of the entry's name, which the other entries of its attempt share.
    pub attempt: String,
    pub time: Option<Moment>,
    pub late: Option<bool>,
    pub part: Part,
}

macro_rules! pattern {
    ($text:literal) => {{
        static PATTERN: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(concat!("(?s)^", $text, "$")).expect("a valid pattern"));
        &*PATTERN
    }};
}

/// From the groups `attempt`, `id`, `name` and `file`. Without a file, the entry is `otherwise`.
fn label(found: &Captures, otherwise: Part) -> Label {
    let text = |group| found.name(group).map(|text| text.as_str().to_owned());
    Label {
        id: found["id"].to_owned(),
        name: text("name")
            .filter(|name| !name.is_empty())
            .unwrap_or_else(|| found["id"].to_owned()),
        attempt: found["attempt"].to_owned(),
        time: None,
        late: None,
        part: text("file").map_or(otherwise, Part::File),
    }
}

/// `<name>[_LATE]_<user>_<attachment>_<file>`, or `[LATE_]anon_<id>_<attachment>_<file>`.
pub fn canvas(entry: &str) -> Option<Label> {
    let anonymous = pattern!(
        r"(?<attempt>(?<late>LATE_)?anon_(?<id>[0-9A-Za-z]+))_(?:[0-9]+_(?<file>.+)|text\.html|link\.html)"
    );
    let named = pattern!(
        r"(?<attempt>(?<name>[^.]*?)(?<late>_LATE|_late)?_(?<id>[0-9]+))_(?:[0-9]+_(?<file>.+)|text\.html|link\.html)"
    );
    let found = anonymous.captures(entry).or_else(|| named.captures(entry))?;
    Some(Label { late: Some(found.name("late").is_some()), ..label(&found, Part::Remark) })
}

/// `<Full name>_<participant>_assignsubmission_<plugin>`, as a folder or before a file's name.
pub fn moodle(entry: &str) -> Option<Label> {
    let found = pattern!(
        r"(?<attempt>(?<name>.*?)_(?<id>[0-9]+))_assignsubmission_(?<plugin>[a-z0-9]+)(?:_(?<file>.+)|_)?"
    )
    .captures(entry)?;
    let label = label(&found, Part::Folder);
    Some(if &found["plugin"] == "file" { label } else { Label { part: Part::Remark, ..label } })
}

/// `<assignment>_<username>_attempt_<time>_<file>`, or the same with `.txt` for the receipt.
pub fn blackboard(entry: &str) -> Option<Label> {
    let found = pattern!(
        r"(?<attempt>(?<id>.+?)_attempt_(?<date>[0-9]{4}-[0-9]{2}-[0-9]{2})-(?<time>[0-9]{2}-[0-9]{2}-[0-9]{2}))(?:_(?<file>.+)|\.txt)"
    )
    .captures(entry)?;
    let time = Moment::parse(&format!("{} {}", &found["date"], found["time"].replace('-', ":")));
    Some(Label { time: time.ok(), ..label(&found, Part::Remark) })
}

/// `<user>-<assignment> - <Name> - Sep 24, 2024 926 PM`, as a folder or before ` - <file>`.
pub fn brightspace(entry: &str) -> Option<Label> {
    let found = pattern!(
        r"(?<attempt>(?<id>[0-9]+)-[0-9]+ ?- (?<name>.+?) ?- (?<date>[^-]*?[0-9]{4}[^-]*?|[0-9-]{10}) (?<hour>[0-9]{1,2})[:_.h]?(?<minute>[0-9]{2})(?<half>\s?[AaPp]\.?[Mm]\.?)?)(?: ?- (?<file>.+))?"
    )
    .captures(entry)?;
    let half = found.name("half").map_or("", |half| half.as_str());
    let time = format!("{} {}:{}{half}", &found["date"], &found["hour"], &found["minute"]);
    Some(Label { time: Moment::parse(&time).ok(), ..label(&found, Part::Folder) })
}

/// A name less what Canvas adds to keep a student's uploads apart: `Main-1.java`, `x.tar-2.gz`.
pub fn without_suffix(name: &str) -> Option<String> {
    let found = pattern!(
        r"(.+?)-(?:[1-9][0-9]{0,2}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})(\.[^.]+)?"
    )
    .captures(name)?;
    Some(format!("{}{}", &found[1], found.get(2).map_or("", |ending| ending.as_str())))
}

/// The longest start that all `names` share and that ends in `separator`, leaving some of each.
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
                (label.name, label.late, label.id, label.part),
                (name, Some(late), user.to_string(), Part::File(file))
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
                (label.name, label.id, label.part),
                (name, id.to_string(), file.map_or(Part::Folder, Part::File))
            );
        }

        #[test]
        fn blackboard_names_round_trip(head in r"[\p{L} _0-9]{1,9}_[a-z._0-9]{1,8}", time in times(), file in FILE) {
            let stamp = time.strftime("%Y-%m-%d-%H-%M-%S");
            let label = blackboard(&format!("{head}_attempt_{stamp}_{file}")).unwrap();
            prop_assert_eq!(
                (label.id, label.time, label.part),
                (head, Some(Moment::Clock(time)), Part::File(file))
            );
        }

        #[test]
        fn brightspace_names_round_trip(id: u32, name in PERSON, time in times(), file in proptest::option::of(FILE)) {
            let stamp = time.strftime("%b %-d, %Y %-I%M %p");
            let end = file.as_ref().map(|file| format!(" - {file}")).unwrap_or_default();
            let label = brightspace(&format!("{id}-2557369 - {name} - {stamp}{end}")).unwrap();
            prop_assert_eq!(
                (label.id, label.name, label.time, label.part),
                (id.to_string(), name, Some(Moment::Clock(time)), file.map_or(Part::Folder, Part::File))
            );
        }
    }
}
