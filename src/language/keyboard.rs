//! Programs that were only ever run at a keyboard.

use super::c;
use super::pattern::pattern;
use super::source::Source;
use crate::model::{File, Note, NoteKind};

/// Whether Java, JavaScript or Rust may throw away the input that follows the line which it reads.
pub fn takes_one_line(text: &str) -> bool {
    if text.contains("import static java.lang.System.") || text.contains("InputStream in") {
        return has_several_java_readers(&c::blanked(text).replace("(in)", "(System.in)"));
    }
    if text.contains("System.in") {
        return has_several_java_readers(&c::blanked(text));
    }
    let has = |sign: &str| text.contains(sign);
    has(".question(")
        || has("readSync(0")
        || pattern!(r#"\.once\(["'`]line"#).is_match(text)
        || (has("process.stdin") || has("openStdin"))
            && pattern!(r#"(?:on|once|addListener)\(["'`]data"#).is_match(text)
            && !pattern!(r#"\(["'`](?:end|close)"#).is_match(text)
        || has("stdin()") && has("BufReader::new(")
}

/// A reader in a static field, or one at the top of `main`, is made only once.
fn has_several_java_readers(code: &str) -> bool {
    let mut places = code.match_indices("System.in").map(|(at, _)| &code[..at]);
    let Some(before) = places.next() else { return false };
    let statement = before.rsplit([';', '{', '}']).next().unwrap_or_default();
    let in_main = before.rsplit_once(" main").map_or("", |(_, rest)| rest);
    let is_made_once = statement.contains("static ")
        || in_main.matches('{').count() == in_main.matches('}').count() + 1
            && !pattern!(r"\}[^;{}]*\)[^;{}()]*\{").is_match(in_main);
    places.next().is_some() || !is_made_once
}

/// Whether C or C++ calls `read` on its standard input.
pub fn reads_descriptor(text: &str) -> bool {
    text.contains("read") && pattern!(r"(?-u)\bread *\( *(?:0|STDIN_FILENO) *,").is_match(text)
}

/// Whether Node may call `question` more than once, in so many words or through a function.
pub fn asks_several_questions(file: &File) -> bool {
    let text = file.data.start_of_text(1 << 16);
    let in_function =
        || pattern!(r"(?s)(?:function|=>|while|for ?\().*\.question\(").is_match(&text);
    match text.matches(".question(").count() {
        0 => false,
        1 => in_function(),
        _ => true,
    }
}

/// Whether two readers share the input, and the first may take more than its line.
pub fn mixes_readers(text: &str) -> bool {
    let has = |sign: &str| text.contains(sign);
    has("input(")
        && (has("stdin.buffer") || has("subprocess.") || has("os.exec") || has("os.system(\"py"))
        || has("sync_with_stdio")
            && has("cin")
            && (has("scanf") || has("getchar") || has("in_avail"))
        || has("open(0") && has("closefd")
}

/// Whether JavaScript, Java or Rust counts on the line ends that a Windows console or file gives it.
pub fn counts_on_crlf(text: &str) -> bool {
    let use_of_end = || {
        pattern!(
            r#"(?x) (?:(?:split|useDelimiter|replace(?:All)?|strip_suffix|trim_end_matches)\(|=\ *) ["'`/]\\{1,2}r(?:\\{1,2}n|["'`/])
            | (?:split|useDelimiter)\(["/][^"/\n]{1,4}\|\\r\\n | \.slice\(0,\ *-1\)
            | [=!]=\ *"\w+\\r\\n" | \\r\\n"\ *=> | (?:eq|equals|ends_with)\("\w*\\r\\n"
            | len\(\)\ *-\ *2\] | \.pop\(\);\s*[0-9A-Za-z_]+\.pop\(\);"#
        )
    };
    ["stdin", "System.in", "readFile", "File", "read_to_string"]
        .iter()
        .any(|sign| text.contains(sign))
        && [r"\r", "len()", ".pop()", ".slice("].iter().any(|sign| text.contains(sign))
        && use_of_end().is_match(text)
}

/// Whether Python or Java ends by reading a line that it drops, to keep its window open. The same step
/// elsewhere may skip a header or a separator, and only a prompt can then tell.
pub fn waits_for_enter(text: &str) -> bool {
    let python = || {
        pattern!(
            r#"(?xm) (?:^|;)[\ \t]*(?:[a-z_]+\ *=\ *)?input\(.*(?:[Pp]ress|ENTER|[Hh]it\ )
            | ^(?:(?:(?:[_a-z]|wait|pause|done|end|exit|close|key|dummy)\ *=\ *)?input\(|[a-z_]+\ *=\ *input\(["']).*\s*(?:(?:sys\.)?exit\(0?\)\s*)?\z
            | (?:^|;\ *)input\([^()]*\)\s*\z
            | ^(?:print|(?:sys\.)?exit)\(input\(["'][^()]*\)\)\s*\z
            | ^[\ \t]*finally:\s*input\(.*\s*\z
            | ^def\ (?:pause|wait)[a-z_]*\(\):\s*input\(
            | ^(?:def\ main|if\ __name__).*\n(?:(?:[\ \t].*)?\n)*(?:\ {1,4}|\t)input\(.*\s*(?:\z|^\S)"#
        )
    };
    let java = || {
        pattern!(
            r"(?x-u) [;{}]\s*(?:String\ \w+\ *=\ *)?(?:\w+|new\ Scanner\(System\.in\))\.nextLine\(\);\s*
            (?:(?:\w+\.close\(|System\.exit\(0)\);\s*)* \}\s*(?:\}\s*\z|public|private|static)"
        )
    };
    // A string that is a part of a statement stays.
    let remarks =
        || pattern!(r#"(?m)^[ \t]*#.*\n?|^r?(?s:""".*?"""|'''.*?''')|((?s:""".*?"""|'''.*?'''))"#);
    text.contains("input(") && python().is_match(&remarks().replace_all(text, "$1"))
        || text.contains("nextLine") && java().is_match(&c::blanked(text))
}

/// The same for the last step of a shell script or of C, which fails without a word or never ends.
pub fn ends_by_waiting(text: &str) -> bool {
    let in_c = || {
        pattern!(
            r"(?:getchar|cin\.get)\(\) *[!=]= *(?:'\\n'|10)(?: *\)\s*(?:;|\{\s*\})|(?:[ )&;}]|break|cin\.get\(\) *== *'\\n')*)\s*(?:return 0;\s*)?\}"
        )
    };
    let has_sign = ["get", "read", "pause"].iter().any(|sign| text.contains(sign));
    if !has_sign {
        return false;
    }
    let remarks = pattern!(
        r#"(?m)("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])')|//.*|(?s:/\*.*?\*/)|^[ \t]*#[ \t].*"#
    );
    let text = remarks.replace_all(text, "$1");
    let last = text
        .trim_end()
        .trim_end_matches("exit 0")
        .trim_end()
        .rsplit('\n')
        .next()
        .unwrap_or_default();
    last.starts_with("read ")
        || ["read", "pause"].contains(&last)
        || text.contains("get") && in_c().is_match(&text)
}

/// Makes `fflush(stdin)` and its like drop the rest of the line, as they do at their author's keyboard.
pub fn clear_lines_as_typed(sources: &mut [Source], notes: &mut Vec<Note>) {
    // Only glibc's buffer shows whether the line has already been read to its end.
    const DROP: &str = "__extension__ ({ int key_ = stdin->_IO_read_ptr > stdin->_IO_read_base ? stdin->_IO_read_ptr[-1] : 10; \
        while (key_ != 10 && key_ != -1) key_ = getc(stdin); })";
    let has_sign = |text: &str| {
        ["stdin", "cin.sync", "in_avail", "flushall"].iter().any(|sign| text.contains(sign))
    };
    for source in sources.iter_mut().filter(|own| {
        !own.supplied && own.is_c_family() && cfg!(target_env = "gnu") && has_sign(&own.text)
    }) {
        let clearing = pattern!(
            r"(?-u)\b(?:(?:fflush|rewind|(?:__)?fpurge) *\( *stdin *\)|fseek *\(stdin, *0L?, *SEEK_END\)|setbuf *\(stdin, *NULL\)|_?flushall\(\)|(?:std::)?cin\.(?:sync\(\)|ignore\((?:std::)?cin\.rdbuf\(\)->in_avail\(\)\)))"
        );
        let (code, mut text) = (c::blanked(&source.text), source.text.clone());
        for found in Vec::from_iter(clearing.find_iter(&code)).iter().rev() {
            text.replace_range(found.range(), DROP);
        }
        // Such a stream has a buffer of its own, which the C library cannot clear.
        if !code.contains("sync_with_stdio") && source.rewrite(text) {
            let text = format!(
                "In {}, clearing the keyboard dropped the rest of the line.",
                source.file.path
            );
            notes.push(Note::new(NoteKind::ReadAs, text));
        }
    }
}
