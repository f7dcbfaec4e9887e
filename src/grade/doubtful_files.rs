//! What in a hand-in's files keeps a failure from being held against its author.

use bstr::ByteSlice;
use unicode_normalization::UnicodeNormalization;

use crate::content::{decode, is_beyond_western, is_lfs_pointer, is_unicode};
use crate::language::{self, pattern};
use crate::model::{File, Kind, Problem, file_name};

/// Only so many bytes of a source or of an answer are looked at.
const MOST_READ: usize = 1 << 18;

/// Says why `files`, which start at `entry`, may not be the program that their author ran.
pub fn doubt_about_files(files: &[File], entry: Option<&str>, problem: &Problem) -> Option<String> {
    let entry = entry.filter(|entry| !problem.handin.required.iter().any(|own| own == entry));
    lost_data(files)
        .or_else(|| language::empty_submodule(files))
        .or_else(|| language::service_of_module(files))
        .or_else(|| language::stub_beside_work(files, problem))
        .or_else(|| language::stub_before_version(files, entry?))
        .or_else(|| language::script_passed_over(files, entry?))
        .or_else(|| language::doubt_about_crate(files, problem))
        .or_else(|| language::part_in_replaced_file(files, &problem.handin.supplied))
        .or_else(|| language::program_beside_main(files))
        .or_else(|| start_in_project_file(files, problem))
        .or_else(|| packed_part(files, problem))
        .or_else(|| path_to_made_file(files, problem))
        .or_else(|| language::helper_hidden_by_pytest(files, problem))
        .or_else(|| header_from_template(files))
        .or_else(|| step_of_cmake(files))
        .or_else(|| file_in_editor_folder(files, problem))
        .or_else(|| unknown_encoding(files, problem))
        .or_else(|| console_characters(files, problem))
        .or_else(|| order_of_locale(files, problem))
        .or_else(|| language::module_under_two_names(files, &problem.handin.required))
        .or_else(|| needs_other_awk(files))
        .or_else(|| several_readers(files, problem))
        .or_else(|| language::foreign_form(files))
}

/// An installed package starts at the function that its `pyproject.toml` names, which nothing else need call.
fn start_in_project_file(files: &[File], problem: &Problem) -> Option<String> {
    let text = |file: &File| decode(&file.data.head(MOST_READ).unwrap_or_default());
    let settings = text(files.iter().find(|file| file.name() == "pyproject.toml")?);
    let found = pattern!(r#"(?-u)scripts\]\s*[\w-]+ *= *"[\w.]+:(\w+)""#).captures(&settings)?;
    let code = String::from_iter(files.iter().filter(|file| file.extension() == "py").map(text));
    let is_started = problem.cases.iter().any(|case| matches!(case.kind, Kind::Run(_)));
    (is_started && code.matches(&format!("{}(", &found[1])).count() == 1).then(|| {
        format!("only its pyproject.toml starts `{}`; call that in its file, or give the score in the adjustments file", &found[1])
    })
}

/// Says so if a file that the commands need is not among those that were `built`, but seems to be among
/// the `files` under another name, or in a jar.
pub fn misnamed_part(files: &[File], built: &[File], problem: &Problem) -> Option<String> {
    let mut lines = problem.cases.iter().filter_map(|case| case.kind.command()).peekable();
    lines.peek().filter(|_| !problem.handin.strict)?;
    let is_code = |file: &&File| {
        language::is_own_code(file, &problem.settings.languages) || file.name() == "Makefile"
    };
    let of_reference =
        problem.reference_files().unwrap_or_default().iter().filter(is_code).map(File::name);
    let wanted = problem.handin.required.iter().map(|path| file_name(path)).chain(of_reference);
    let mut lacking = wanted
        .filter(|name| files.iter().chain(built).all(|own| !own.name().eq_ignore_ascii_case(name)));
    let has_code = built
        .iter()
        .filter(is_code)
        .any(|own| problem.handin.supplied.iter().all(|given| given.path != own.path));
    lacking.find_map(|name| {
        let stem = name.split('.').next()?;
        let may_hold_it = |file: &&File| match file.name().to_lowercase().strip_prefix(&stem.to_lowercase()) {
            _ if file.extension() == "ipynb" => !has_code && name.ends_with(".py"),
            _ if file.extension() == "jar" => file.data.bytes().is_ok_and(|bytes| bytes.contains_str(name)) && name.ends_with(".java"),
            Some(".txt" | " (1)") if name == "Makefile" => true,
            Some(rest) if !has_code && name != stem && (["", ".txt"].contains(&rest) || file.stem() == name && rest.ends_with(".txt")) => {
                file.data.head(MOST_READ).is_ok_and(|head| head.contains(&b'(') && !head.contains(&0))
            }
            _ => false,
        };
        let path = &files.iter().find(may_hold_it)?.path;
        Some(format!("{path} may hold the {name} that the commands need; rename or unpack it, or give the score in the adjustments file"))
    })
}

/// A path in the source that leads to a file which a command makes only in another folder, or in other capitals.
fn path_to_made_file(files: &[File], problem: &Problem) -> Option<String> {
    let lines = problem.cases.iter().filter_map(|case| case.kind.command());
    let making = || pattern!(r"^(?:printf|echo) [^;&|]*> *([0-9a-z_]+\.(?:txt|csv))");
    let name = lines.filter_map(|line| making().captures(line)).next()?.extract::<1>().1[0];
    let misses_it = |file: &&File| {
        let text = file.data.start_of_text(MOST_READ);
        let in_folder = pattern!(r#"(?:[^.][/\\]|src" *[,+] *"|separator *\+ *"|src/";.*")$"#);
        text.to_ascii_lowercase().match_indices(name).any(|(at, _)| {
            let line = text[..at].rsplit('\n').next().unwrap_or_default();
            in_folder.is_match(line) || line.ends_with(['"', '\'']) && !text[at..].starts_with(name)
        })
    };
    let mut code =
        files.iter().filter(|file| language::is_own_code(file, &problem.settings.languages));
    let path = &code.find(misses_it).filter(|_| !problem.handin.strict)?.path;
    Some(format!(
        "{path} looks for {name} where the command does not make it; give that in the case's `files`"
    ))
}

/// A source that a command names may be in an archive that was left packed.
fn packed_part(files: &[File], problem: &Problem) -> Option<String> {
    let is_wanted = |archive: &&File| {
        let start = format!(" {}.", archive.stem());
        archive.extension() == "zip"
            && files.iter().filter(|file| file.stem() == archive.stem()).count() == 1
            && problem
                .cases
                .iter()
                .filter_map(|case| case.kind.command())
                .any(|line| line.contains(&start))
    };
    Some(format!(
        "{} may hold a file that a command needs; unpack it",
        files.iter().find(is_wanted)?.path
    ))
}

/// On most desktops a shell puts names in alphabetical order, where here the capitals come first.
fn order_of_locale(files: &[File], problem: &Problem) -> Option<String> {
    // It also overlooks accents and spaces, which no option of `sort` makes up for.
    let is_in_dictionary_order = |text: &[u8]| {
        let letters = |line: &[u8]| {
            String::from_iter(line.to_str_lossy().nfd().filter(char::is_ascii_alphabetic))
                .to_lowercase()
        };
        !text.lines().is_sorted_by_key(<[u8]>::to_ascii_lowercase)
            && text.lines().all(|line| line.find_byteset("0123456789").is_none())
            && text.lines().is_sorted_by_key(letters)
    };
    let orders = |text: String| {
        let by_shell = pattern!(r"(?m-u)(?:^|[;|(`]) *ls\b| in (?:[!-~]*/)?\*|\[\[ [ -~]* [<>] ");
        let by_sort = || text.contains("sort") && any_answer(problem, is_in_dictionary_order);
        !text.contains("=C") && (by_shell.is_match(&text) || by_sort())
    };
    let is_script = |file: &&File| {
        let starts_ls = |head: &[u8]| {
            pattern!(r#"(?:system|popen|run|call|output|exec(?:Sync)?)\(\[?["']ls[ "']"#)
                .is_match(&decode(head))
        };
        match file.extension() {
            "sh" => language::shell::commands_in(file).is_some_and(orders),
            "py" | "c" | "cpp" | "js" => {
                file.data.head(MOST_READ).is_ok_and(|head| starts_ls(&head))
            }
            _ => false,
        }
    };
    let path = &files.iter().find(is_script)?.path;
    let is_alphabetical = |text: &[u8]| {
        !text.lines().is_sorted() && text.lines().is_sorted_by_key(<[u8]>::to_ascii_lowercase)
    };
    (any_answer(problem, is_alphabetical) || any_answer(problem, is_in_dictionary_order)).then(|| {
        format!("{path} may count on the alphabetical order of another locale; give the score in the adjustments file")
    })
}

/// Tests that start Java give it all input at once, and the first of several readers then takes it all.
fn several_readers(files: &[File], problem: &Problem) -> Option<String> {
    let holds = |file: &File, extension, test: fn(&str) -> bool| {
        file.extension() == extension
            && file.data.head(MOST_READ).is_ok_and(|head| test(&decode(&head)))
    };
    let feeds_java =
        |file| holds(file, "py", |text| text.contains("input=") && text.contains("java"));
    let commands = problem.cases.iter().filter(|case| case.kind.command().is_some());
    let mut tests = commands.flat_map(|case| &case.files).chain(&problem.handin.supplied);
    let path =
        &files.iter().find(|file| holds(file, "java", language::keyboard::takes_one_line))?.path;
    (!problem.handin.strict && tests.any(feeds_java)).then(|| {
        format!("{path} was written for a keyboard, and the tests give it all input at once; give the score in the adjustments file")
    })
}

fn needs_other_awk(files: &[File]) -> Option<String> {
    let needs_it = |file: &&File| {
        let program = (file.extension() == "awk").then(|| file.data.head(MOST_READ).ok()).flatten();
        let script = program.map(|text| format!("awk '{}'", decode(&text).replace('\'', "")));
        script
            .or_else(|| language::shell::commands_in(file))
            .is_some_and(|text| language::needs_gawk(&text))
    };
    let path = &files.iter().find(needs_it)?.path;
    Some(format!(
        "{path} may need more than this machine's mawk; install gawk, or give the score in the adjustments file"
    ))
}

/// Says so if a clone or a download has only a pointer for a file that the program names or may be.
fn lost_data(files: &[File]) -> Option<String> {
    let is_needed = |pointer: &&File| {
        let languages = language::builtin();
        let code = || {
            files.iter().filter(|file| file.executable || language::is_own_code(file, &languages))
        };
        let names_it = |file: &File| {
            file.data.head(1 << 18).is_ok_and(|text| decode(&text).contains(pointer.name()))
        };
        language::is_own_code(pointer, &languages)
            || ["jar", "a", "so"].contains(&pointer.extension())
            || code().any(names_it)
    };
    let path =
        &files.iter().filter(|file| is_lfs_pointer(&file.data)).take(20).find(is_needed)?.path;
    Some(format!("{path} is only a Git LFS pointer; run `git lfs pull` in the student's clone"))
}

/// CMake and Autoconf make `config.h` from `config.h.in`, and a plain build runs neither.
fn header_from_template(files: &[File]) -> Option<String> {
    let headers = files.iter().filter_map(|file| file.name().strip_suffix(".in"));
    let mut headers = headers.filter(|name| name.ends_with(".h") || name.ends_with(".hpp"));
    let name = headers.find(|name| !files.iter().any(|file| file.name() == *name))?;
    Some(format!("its project makes {name} from a template; build it once, and add that file"))
}

/// A plain build neither copies a file under another name, nor puts headers before each source.
fn step_of_cmake(files: &[File]) -> Option<String> {
    let list = files.iter().find(|file| file.name() == "CMakeLists.txt")?;
    let text = decode(&list.data.head(MOST_READ).ok()?);
    let mut copies = pattern!(r#"(?m)^ *configure_file\(\s*"?([^\s"]+)"?\s+"?([^\s")]+\.[a-z]+)"#)
        .captures_iter(&text);
    (text.contains("target_precompile_headers") || copies.any(|found| file_name(&found[1]) != file_name(&found[2])))
        .then(|| format!("its {} has a step that a plain build lacks; try it by hand, or give the score in the adjustments file", list.path))
}

/// Such folders are not read.
fn file_in_editor_folder(files: &[File], problem: &Problem) -> Option<String> {
    let mut code =
        files.iter().filter(|file| language::is_own_code(file, &problem.settings.languages));
    code.find_map(|file| {
        let head = file.data.head(MOST_READ).ok()?;
        crate::content::EDITOR_FOLDERS.iter().find(|name| head.contains_str(name))?;
        let text = decode(&head);
        let found = pattern!(r#"(\.(?:venv|vscode|idea))(?:[/\\]+|["'] *[,/] *["'])[0-9A-Za-z_/-]+\.[a-z]+["']"#).captures(&text)?;
        Some(format!("{} names a file in {}/, which is left out; move that file, or give the score in the adjustments file", file.path, &found[1]))
    })
}

/// Source that is not Unicode is read as Western text. That cannot be right where its strings are to
/// hold another script, and nothing says which encoding is.
fn unknown_encoding(files: &[File], problem: &Problem) -> Option<String> {
    let has_unknown_letters = |file: &&File| {
        let is_unknown = |bytes: &[u8]| {
            !is_unicode(bytes)
                && pattern!(r#"["'][^"'\n]*[^\x00-\x7f][^"'\n]*["']"#).is_match(&decode(bytes))
                && language::python::declared_encoding(bytes, &decode(bytes)).is_none()
        };
        language::is_own_code(file, &problem.settings.languages)
            && file.data.len <= MOST_READ as u64
            && file.data.bytes().is_ok_and(|bytes| is_unknown(&bytes))
    };
    // Java takes any letters in a name, and only one in a character. In Shift JIS and Big5, a letter may end with
    // the byte of a backslash.
    let has_unknown_code = |file: &&File| {
        let is_java = file.extension() == "java";
        let is_unknown = |bytes: &[u8]| {
            !is_unicode(bytes) && {
                let text = decode(bytes);
                pattern!(r#"(?m)[^\x00-\x7f]\\(?:"[ ,;)]*$|"[,;)]|\r?$)"#).is_match(&text)
                    || is_java
                        && (pattern!(r"'[^\x00-\x7f]{2}'").is_match(&text)
                            || pattern!(r"[^\x00-\x7f]{3}").is_match(&language::c::blanked(&text)))
            }
        };
        (is_java || language::c::is_source(file) || language::c::is_header(file))
            && file.data.head(MOST_READ).is_ok_and(|bytes| is_unknown(&bytes))
    };
    if let Some(File { path, .. }) = files.iter().find(has_unknown_code) {
        return Some(format!(
            "{path} is not UTF-8, so its letters are not known; save it as UTF-8"
        ));
    }
    let path = &files.iter().find(has_unknown_letters)?.path;
    any_answer(problem, is_beyond_western)
        .then(|| format!("{path} is not UTF-8, so its text cannot be compared; save it as UTF-8"))
}

/// Whether `test` holds for the start of an output that a case expects.
fn any_answer(problem: &Problem, test: impl Fn(&[u8]) -> bool) -> bool {
    let compared = problem.cases.iter().flat_map(|case| {
        let step =
            case.kind.command().and_then(|line| line.split_once("diff ")).unwrap_or_default().1;
        let given = case.files.iter().chain(&problem.handin.supplied);
        given
            .filter(move |file| step.split(' ').any(|word| word == file.path))
            .map(|file| &file.data)
    });
    let mut answers = problem
        .cases
        .iter()
        .flat_map(|own| own.kind.expected().or(own.kind.prints()))
        .chain(compared);
    answers.any(|data| data.head(MOST_READ).is_ok_and(|head| test(&head)))
}

/// A Windows console shows the byte 248 as `°`. Which letter a byte stands for depends on its country.
fn console_characters(files: &[File], problem: &Problem) -> Option<String> {
    let is_c = |file: &&File| language::c::is_source(file) || language::c::is_header(file);
    files.iter().find(is_c)?;
    if !any_answer(problem, |text| !text.is_ascii() && text.is_utf8()) {
        return None;
    }
    let byte = pattern!(
        r#"(?x) (?: char\ *[)(] | <char>\( | char\ +[0-9A-Za-z_]+\ *= | %c.*", (?:.*,)? )
                \ *\(? (?: 1[3-9][0-9] | 2[0-4][0-9] | 0[xX][89a-fA-F][0-9a-fA-F] ) \ *[,;)<]
            | (?: ["'\ ] | %[.0-9a-z]+ ) [0-9A-Za-z]* \\ (?: x[89a-fA-F][0-9a-fA-F] | [23][0-7][0-7] ) [^\\]"#
    );
    let spells_byte = |file: &&File| {
        file.data.head(MOST_READ).is_ok_and(|head| {
            let text = decode(&head);
            byte.is_match(&text)
                || !is_unicode(&head) && pattern!(r"'[^\x00-\x7f]'").is_match(&text)
        })
    };
    let path = &files.iter().filter(is_c).find(spells_byte)?.path;
    Some(format!(
        "{path} prints a character by its code on a Windows console; \
         look at its output, and give the score in the adjustments file"
    ))
}
