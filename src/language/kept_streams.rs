//! Programs that keep standard input or output in a variable, where the problem's tests replace those streams.

use regex::Regex;

use super::dependencies::read_text;
use super::pattern::pattern;
use super::{Plan, c, java};
use crate::model::{Data, File, Problem};

/// An object that passes each use on to the stream of the moment.
const IN_PYTHON: &str = "type('Stream', (), {'__getattr__': lambda _, name: getattr(__import__('sys').STREAM, name), \
    '__iter__': lambda _: iter(__import__('sys').STREAM), '__next__': lambda _: next(__import__('sys').STREAM)})()";

pub fn are_replaced_by(problem: &Problem) -> bool {
    let step =
        pattern!(r#"System\.set(?:In|Out)|sys["', .]+std(?:in|out)|cap(?:sys|fd)|redirect_stdout"#);
    let given =
        problem.handin.supplied.iter().chain(problem.cases.iter().flat_map(|case| &case.files));
    given
        .filter(|file| ["py", "java"].contains(&file.extension()))
        .any(|file| step.is_match(&read_text(file)))
}

/// Makes each use of such a variable reach the stream of the moment.
pub fn follow(plan: &mut Plan) {
    let fields =
        Vec::from_iter(plan.files.iter().filter(|file| java::is_source(file)).flat_map(fields_of));
    for file in &mut plan.files {
        let text = read_text(file);
        let changed = match file.extension() {
            "py" if plan.as_written.has(&file.path) => in_python(&text),
            "java" => {
                fields.iter().fold(text.clone(), |text, field| field.follow_in(&text, file.stem()))
            }
            _ => continue,
        };
        if changed != text {
            file.data = Data::new(changed);
        }
    }
}

fn in_python(text: &str) -> String {
    let stand_in = |stream: &str| IN_PYTHON.replace("STREAM", stream);
    let text =
        &text.replace("from sys import *", "from sys import *\nfrom sys import stdin, stdout");
    let import = pattern!(r"(?m-u)^from sys import [\w, ]+");
    let text = import.replace_all(text, |found: &regex::Captures| {
        let names = pattern!(r"(?-u)\b(std(?:in|out))(?: as (\w+))?").captures_iter(&found[0]);
        names.fold(found[0].to_owned(), |line, own| {
            format!(
                "{line}; {} = {}",
                own.get(2).map_or(&own[1], |name| name.as_str()),
                stand_in(&own[1])
            )
        })
    });
    let kept = pattern!(
        r"(?m-u)((?:^|; *)\w+ *= *|[(,] *\w+ *= *)(?:sys\.)?(std(?:in|out))((?:\.\w+)*)( *(?:[#;,)\r]|$))"
    );
    let text = kept.replace_all(&text, |found: &regex::Captures| match found.extract().1 {
        [start, stream, "", end] => format!("{start}{}{end}", stand_in(stream)),
        [start, stream, method, end] => {
            format!("{start}lambda *values: __import__('sys').{stream}{method}(*values){end}")
        }
    });
    text.into_owned()
}

/// A field in Java whose value is made from a standard stream.
struct Field {
    owner: String,
    name: String,
    declaration: String,
    /// A method that makes the value anew once the stream has changed.
    method: String,
}

fn fields_of(file: &File) -> Vec<Field> {
    let field = pattern!(r"(?-u)\b(?:static|private) +(?:\w+ +)*?([\w.]+) +(\w+) *[=;]");
    let setting = pattern!(r"([0-9A-Za-z_]+) *=\s*((?:new [^;=]*)?(System\.(?:in|out))[^;]*);");
    let text = read_text(file);
    let code = c::blanked(&text);
    let read = |found: regex::Captures| {
        let (_, [class, name]) = found.extract();
        let start = found.get_match().start();
        let set = setting.captures_iter(&code[start..]).find(|own| own[1] == *name)?;
        let (value, stream) = (&text[start..][set.get(2)?.range()], &set[3]);
        let method = format!(
            " static Object {name}_of; static {class} {name}_kept; public static {class} {name}_now() {{ \
             if ({name}_of != {stream}) {{ {name}_of = {stream}; {name}_kept = {value}; }} return {name}_kept; }}"
        );
        let declaration = text[start..=start + code[start..].find(';')?].into();
        Some(Field { owner: file.stem().into(), name: name.into(), declaration, method })
    };
    field.captures_iter(&code).filter_map(read).collect()
}

impl Field {
    fn follow_in(&self, text: &str, stem: &str) -> String {
        let Self { owner, name, declaration, method } = self;
        let bare = if stem == owner { r"this\.|[^\w\s.]\s*|return |\n\s*|" } else { "" };
        let Ok(used) = Regex::new(&format!(r"((?:{bare}\b{owner}\.){name})( *[.,);])")) else {
            return text.into();
        };
        let text = used.replace_all(text, "${1}_now()$2");
        text.replacen(declaration, &format!("{declaration}{method}"), usize::from(stem == owner))
    }
}
