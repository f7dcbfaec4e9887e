//! Paths that a program puts together from constant pieces. Written as one string, such a path is the
//! same, and can be mended as any other.

use std::collections::HashMap;

use regex::{Captures, Regex};

use super::lost_folder::makes_folders;
use super::pattern::pattern;
use super::source::Source;
use super::table::is_vendored;
use crate::model::{Note, NoteKind, file_name};

/// Joins the pieces on each line that names one of the `known` files.
pub fn join_pieces(sources: &mut [Source], known: &[&String], notes: &mut Vec<Note>) {
    let names: Vec<_> = known.iter().map(|path| file_name(path).to_lowercase()).collect();
    let names_known = |text: &str| {
        let text = text.to_lowercase();
        names.iter().any(|name| text.contains(name))
    };
    let paths = sources.iter().map(|own| own.file.path.to_lowercase());
    let paths: Vec<_> = paths.chain(known.iter().map(|path| path.to_lowercase())).collect();
    let is_own =
        |own: &&mut Source| !own.supplied && !is_vendored(&own.file.path) && names_known(&own.text);
    for source in sources.iter_mut().filter(is_own) {
        let folders = constant_folders(&source.text);
        let lines = source.text.split_inclusive('\n');
        let text =
            lines.map(|line| if names_known(line) { joined(line, &folders) } else { line.into() });
        let mut text: String = text.collect();
        // The folder above its own was not handed in.
        let above = pattern!(
            r"(\(__file__\)(?:\.resolve\(\)|\.absolute\(\))?\.parent)(?:\.parent|s\[1\])|(?:os\.path\.)?dirname(\((?:os\.path\.)?dirname\((?:[a-z.]+\()?__file__)"
        );
        if !source.file.path.contains('/') && above.is_match(&text) {
            text = above.replace_all(&text, "$1$2").into_owned();
            let note = format!("In {}, the folder above it was read as its own.", source.file.path);
            notes.push(Note::new(NoteKind::NameCorrected, note));
        }
        source.rewrite(text);

        let entering = pattern!(r#"chdir\(["']([0-9A-Za-z_][0-9A-Za-z_ -]*)/?["']\)"#);
        let has_whole_paths =
            known.iter().all(|path| !path.contains('/') || source.text.contains(*path));
        let Some(found) = entering.captures(&source.text).filter(|_| has_whole_paths) else {
            continue;
        };
        let folder = found[1].to_lowercase();
        let is_there = paths.iter().any(|path| path.split('/').any(|part| part == folder));
        let note =
            format!("In {}, the folder {} was read as its own.", source.file.path, &found[1]);
        if !is_there && !makes_folders(&source.text) {
            source.rewrite(source.text.replace(&found[0], r#"chdir(".")"#));
            notes.push(Note::new(NoteKind::NameCorrected, note));
        }
    }
}

/// The names that `text` sets once, to a string that may be a folder, and that string without its quotes.
fn constant_folders(text: &str) -> HashMap<String, String> {
    let setting = pattern!(
        r#"(?m-u)(?:#define +(\w+) +|\b(\w+)(?:: *&str)? *= *)(?:Path\()?["']([\w. /-]{1,80})["']\)? *(?:;|$)"#
    );
    let settings = setting.captures_iter(text).map(|found| found.extract::<2>().1);
    let is_set_once = |[name, _]: &[&str; 2]| {
        let assignments = pattern!(r"(?-u)\b(\w+) *\+?=(?u:[^=])").captures_iter(text);
        assignments.filter(|found| found[1] == **name).count() <= 1
    };
    settings
        .take(50)
        .filter(is_set_once)
        .map(|[name, folder]| (name.into(), folder.into()))
        .collect()
}

fn joined(line: &str, folders: &HashMap<String, String>) -> String {
    let spell_out = |line: &str, uses: &Regex, form: fn(&str, &str) -> String| {
        let spelt = |found: &Captures| match folders.get(&found[2]) {
            Some(folder) => format!("{}{}", &found[1], form(folder, &found[3])),
            None => found[0].to_owned(),
        };
        uses.replace_all(line, spelt).into_owned()
    };
    let before_string = pattern!(
        r#"(?-u)([(=] *)(\w+)( *[+,]? *["']|\) */ *["']| *\+ *(?:File\.separator|os\.sep))"#
    );
    let line = spell_out(line, before_string, |folder, rest| format!("\"{folder}\"{rest}"));
    let before_slash = pattern!(r#"(?-u)([(=] *)(\w+) */ *(["'][\w-]+\.\w+["'])"#);
    let line = spell_out(&line, before_slash, |folder, rest| {
        format!("Path({}{folder}/{})", &rest[..1], &rest[1..])
    });
    let in_string = pattern!(r#"(?-u)([(= ])f"\{(\w+)\}([\w./-]+")"#);
    let line = spell_out(&line, in_string, |folder, rest| format!("\"{folder}{rest}"));
    let steps = [
        (pattern!(r#"\(System\.getProperty\("user\.dir"\), *""#), "(\""),
        (
            pattern!(r#"["'] *\+ *(?:File\.separator(?:Char)?|(?:os\.)?(?:path\.)?sep) *\+ *["']"#),
            "/",
        ),
        (
            pattern!(
                r#"(?:System\.getProperty\("user\.dir"\)|os\.getcwd\(\)|process\.cwd\(\)|new File\("\.?"\)\.get(?:Absolute|Canonical)Path\(\)) *\+ *(["'])(?:/|\\\\)"#
            ),
            "$1",
        ),
        (pattern!(r#"(?-u)["']([\w. /-]*/)["'] *\+? *(["'])([\w-]+\.\w+["'])"#), "$2$1$3"),
        (pattern!(r#"(?-u)["']([\w. /-]+)["'] *\+? *(["'])(/[\w-]+\.\w+["'])"#), "$2$1$3"),
        (
            pattern!(
                r#"(?-u)((?:Path::new|PathBuf::from)\("[\w. -]+)"\)\.join\("([\w-]+\.\w+"\))"#
            ),
            "$1/$2",
        ),
        (pattern!(r#"(?-u)["']([\w.-]+)["'] */ *(["'])([\w./-]+\.\w+["'])"#), "$2$1/$3"),
        (
            pattern!(
                r#"(?-u)((?:join|Path|Paths\.get|Path\.of|File|resolve)\((?:[\w."'-]+(?:\(\w*\))?, *)*)["']([\w.-]+)/?["'](?: *, *|(\)) */ *)(["'])([\w./-]+\.\w+)["']"#
            ),
            "$1$4$2/$5$4$3",
        ),
    ];
    // Each round takes in one more folder.
    steps
        .iter()
        .cycle()
        .take(3 * steps.len())
        .fold(line, |line, (pieces, whole)| pieces.replace_all(&line, *whole).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn constant_pieces_become_one_string() {
        let folders =
            constant_folders("DIR = 'data/'\n#define TOP \"src\"\nname = 'a'\nname = input()\n");
        for (pieces, whole) in [
            ("open(DIR + 'n.txt')", "open('data/n.txt')"),
            (r#"open(f"{DIR}n.txt")"#, r#"open("data/n.txt")"#),
            (r#"fopen(TOP "/n.txt", "r")"#, r#"fopen("src/n.txt", "r")"#),
            (r#"File("src" + File.separator + "n.txt")"#, r#"File("src/n.txt")"#),
            (r#"File(System.getProperty("user.dir") + "/src/n.txt")"#, r#"File("src/n.txt")"#),
            (r#"open(os.getcwd() + "\\src\\n.txt")"#, r#"open("src\\n.txt")"#),
            (
                r#"Path.of(System.getProperty("user.dir"), "src", "n.txt")"#,
                r#"Path.of("src/n.txt")"#,
            ),
            (r#"Path::new("src").join("n.txt")"#, r#"Path::new("src/n.txt")"#),
            ("Path(TOP) / 'n.txt'", "Path('src/n.txt')"),
            ("join(os.getcwd(), '..', 'data', 'n.txt')", "join(os.getcwd(), '../data/n.txt')"),
            ("Path('lab3') / 'data' / 'n.txt'", "Path('lab3/data/n.txt')"),
            ("open(name + 'n.txt')", "open(name + 'n.txt')"),
        ] {
            assert_eq!(joined(pieces, &folders), whole);
        }
    }
}
