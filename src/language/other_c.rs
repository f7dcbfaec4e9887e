//! Changes that give C and C++ what the standard leaves open, as Windows or a Mac has it. Such a build is never graded.

use regex::Captures;

use super::dependencies::read_text;
use super::pattern::pattern;
use super::source::identifiers;
use super::{Plan, c};
use crate::model::{Data, File};

/// Replaces each of the hand-in's own sources with what `change` makes of it.
fn change_sources(plan: &mut Plan, change: impl Fn(&File, &str) -> Option<String>) {
    let is_own = |file: &&mut File| {
        (c::is_source(file) || c::is_header(file)) && plan.as_written.has(&file.path)
    };
    for file in plan.files.iter_mut().filter(is_own) {
        let old = read_text(file);
        if let Some(text) = change(file, &old).filter(|text| *text != old) {
            file.data = Data::new(text);
        }
    }
}

/// Makes `strcmp` and `isalpha` return nothing but -1, 0 and 1, in a file that may count on that.
pub fn return_one(plan: &mut Plan) {
    const SIGN: &str = "#define judge_sign_(f, ...) __extension__ ({ int r_ = f(__VA_ARGS__); (r_ > 0) - (r_ < 0); })\n";
    change_sources(plan, |_, old| {
        pattern!(
            r"(?-u)(?:[=!]= *|case +)(?:-?1|true|TRUE)\b|\b1 *[=!]=|(?:[=+]|[ )]&) *is[a-z]+\("
        )
        .find(old)?;
        let test = pattern!(
            r"(?-u)\b(?:std::)?is(?:al(?:pha|num)|x?digit|lower|upper|space|punct|print) *\("
        );
        let order =
            pattern!(r"(?-u)\b((?:std::)?(?:strn?(?:case)?|mem)cmp|[\w.\[\]]+\.compare) *\(");
        let text = test.replace_all(old, "!!$0");
        let text = order.replace_all(&text, "judge_sign_($1, ");
        (text != old).then(|| format!("{SIGN}{text}"))
    });
}

/// Whether a format in `text` takes a `long` for an `int`, or a `long double` for a `double`, or the reverse.
fn confuses_longs(text: &str) -> bool {
    let declares = |declaration: &regex::Regex, names: &str| {
        let mut declared = declaration.find_iter(text).flat_map(|own| identifiers(own.as_str()));
        declared.any(|name| identifiers(names).any(|own| own == name))
    };
    let calls = pattern!(r#"(scanf|printf) *\(("[^"\n]*") *,([^;]*);"#).captures_iter(text);
    calls.map(|found| found.extract().1).any(|[function, format, values]| {
        function == "scanf"
            && (format.contains("%d") || format.contains("%i"))
            && declares(pattern!(r"[;{}>]\s*long [^;(]*"), values)
            || format.contains("%ld") && declares(pattern!(r"[;{}]\s*int [^;(]*"), values)
            || format.contains("lf") && text.contains("long double")
    })
}

/// Makes a `long` an `int`, and a `long double` a `double`, where a format confuses them.
pub fn shorten_longs(plan: &mut Plan) {
    change_sources(plan, |_, old| {
        confuses_longs(old).then_some(())?;
        let long =
            pattern!(r"(?-u)\blong(?: +(long|double|int))?\b|(%[-+0-9.]*)(?:l([diux])|L([feg]))");
        let shorten =
            |found: &Captures| match (found.get(1).map(|word| word.as_str()), found.get(2)) {
                (Some("long"), _) => found[0].to_owned(),
                (Some(word), _) => word.to_owned(),
                (None, None) => "int".into(),
                (None, Some(start)) => match found.get(3) {
                    Some(letter) => format!("{}{}", start.as_str(), letter.as_str()),
                    None => format!("{}l{}", start.as_str(), &found[4]),
                },
            };
        Some(long.replace_all(old, shorten).into_owned())
    });
}

/// Evaluates arguments from the left, as clang does, where each is a call.
pub fn evaluate_from_left(plan: &mut Plan) {
    change_sources(plan, |file, old| {
        let call = pattern!(
            r#"([\s;=(<,])([0-9A-Za-z_]+)\(((?:"[^"\n]*", *)?)((?:[0-9A-Za-z_.]+\([^()]*\), *)+[0-9A-Za-z_.]+\([^()]*\))\)"#
        );
        let any_type = if file.extension() == "c" { "__auto_type" } else { "auto" };
        let in_order = |found: &Captures| {
            let (_, [before, function, format, arguments]) = found.extract();
            let calls = Vec::from_iter(
                arguments.split_inclusive(')').map(|own| own.trim_start_matches([',', ' '])),
            );
            let names = Vec::from_iter((0..calls.len()).map(|at| format!("value{at}_")));
            let steps =
                names.iter().zip(&calls).map(|(name, own)| format!("{any_type} {name} = {own}; "));
            format!(
                "{before}__extension__ ({{ {}{function}({format}{}); }})",
                String::from_iter(steps),
                names.join(", ")
            )
        };
        Some(call.replace_all(old, in_order).into_owned())
    });
}
