//! Parses a Python literal: whatever `ast.literal_eval` accepts, and whatever `repr` writes for the
//! same types.

use super::number::Numeric;
use super::string;
use super::value::{DictClass, Kind, Value};

/// Python's own parser has the same limit on nesting. It also bounds every later recursion over the
/// value.
const DEEPEST: usize = 200;

const UNCLOSED: &str = "a comma or a closing bracket is missing";

type Parsed<T> = Result<T, &'static str>;

/// Parses all of `source` as one value, or returns the reason why it is not one. Integers in bases
/// other than ten may have at most `most_digits` digits.
pub fn literal(source: &str, most_digits: usize) -> Parsed<Value> {
    let mut parser = Parser { source, at: 0, depth: 0, most_digits };
    let mut value = parser.value()?;
    if parser.eat(",") {
        let mut items = vec![value];
        while !parser.rest().is_empty() {
            items.push(parser.value()?);
            if !parser.eat(",") {
                break;
            }
        }
        value = Value { kind: Kind::Tuple(items), span: 0..source.len(), class: None };
    }
    if parser.rest().is_empty() { Ok(value) } else { Err("something follows the value") }
}

struct Parser<'a> {
    source: &'a str,
    at: usize,
    depth: usize,
    most_digits: usize,
}

impl<'a> Parser<'a> {
    /// Skips white space and comments, and returns the rest of the source.
    fn rest(&mut self) -> &'a str {
        let mut rest = self.source[self.at..].trim_ascii_start();
        while rest.starts_with('#') {
            rest = rest.split_once('\n').map_or("", |(_, next)| next.trim_ascii_start());
        }
        self.at = self.source.len() - rest.len();
        rest
    }

    fn eat(&mut self, token: &str) -> bool {
        let found = self.rest().starts_with(token);
        if found {
            self.at += token.len();
        }
        found
    }

    fn expect(&mut self, token: &str, otherwise: &'static str) -> Parsed<()> {
        if self.eat(token) { Ok(()) } else { Err(otherwise) }
    }

    fn value(&mut self) -> Parsed<Value> {
        if self.depth > DEEPEST {
            return Err("it is nested too deeply");
        }
        self.depth += 1;
        let start = self.source.len() - self.rest().len();
        let mut classes =
            [("Counter(", DictClass::Counter), ("OrderedDict(", DictClass::Ordered)].into_iter();
        let class = classes.find(|(name, _)| self.eat(name)).map(|(_, class)| class);
        let kind = if class.is_some() {
            self.dict_argument()?
        } else if self.eat("[") {
            Kind::List(self.items(Vec::new(), "]")?)
        } else if self.eat("(") {
            self.parenthesised()?
        } else if self.eat("{") {
            self.braced()?
        } else if self.eat("set") || self.eat("frozenset") {
            self.set_call()?
        } else {
            self.scalar()?
        };
        self.depth -= 1;
        let end = self.source[..self.at].trim_ascii_end().len();
        Ok(Value { kind, span: start..end, class })
    }

    /// Adds to `items` up to the closing bracket. If `items` is not empty, its last item must have
    /// just been read.
    fn items(&mut self, mut items: Vec<Value>, close: &str) -> Parsed<Vec<Value>> {
        while self.has_item(items.is_empty(), close)? {
            items.push(self.value()?);
        }
        Ok(items)
    }

    /// Consumes the comma before the next item, or the closing bracket. Returns whether an item
    /// follows.
    fn has_item(&mut self, first: bool, close: &str) -> Parsed<bool> {
        if !first && !self.eat(",") {
            return self.expect(close, UNCLOSED).map(|()| false);
        }
        Ok(!self.eat(close))
    }

    fn parenthesised(&mut self) -> Parsed<Kind> {
        if self.eat(")") {
            return Ok(Kind::Tuple(Vec::new()));
        }
        let first = self.value()?;
        Ok(if self.eat(")") { first.kind } else { Kind::Tuple(self.items(vec![first], ")")?) })
    }

    fn braced(&mut self) -> Parsed<Kind> {
        if self.eat("}") {
            return Ok(Kind::Dict(Vec::new()));
        }
        let first = self.value()?;
        if !self.eat(":") {
            return set(self.items(vec![first], "}")?);
        }
        let mut entries = vec![(first, self.value()?)];
        while self.has_item(false, "}")? {
            let key = self.value()?;
            self.expect(":", "a key has no colon after it")?;
            entries.push((key, self.value()?));
        }
        entries.iter().try_for_each(|(key, _)| require_hashable(key))?;
        Ok(Kind::dict(entries))
    }

    fn dict_argument(&mut self) -> Parsed<Kind> {
        if self.eat(")") {
            return Ok(Kind::Dict(Vec::new()));
        }
        match self.value()?.kind {
            dict @ Kind::Dict(_) => self.expect(")", UNCLOSED).map(|()| dict),
            _ => Err("such a class takes a dict, as in Counter({'a': 1})"),
        }
    }

    fn set_call(&mut self) -> Parsed<Kind> {
        self.expect("(", "a name is not a value")?;
        if self.eat(")") {
            return Ok(Kind::Set(Vec::new()));
        }
        let items = match self.value()?.kind {
            Kind::Set(items) | Kind::List(items) | Kind::Tuple(items) => items,
            _ => return Err("a set is written {1, 2}"),
        };
        self.expect(")", UNCLOSED)?;
        set(items)
    }

    fn scalar(&mut self) -> Parsed<Kind> {
        if let Some(strings) = self.strings()? {
            return Ok(strings);
        }
        if self.eat("None") {
            return Ok(Kind::None);
        }
        let number = if self.eat("True") {
            Numeric::boolean(true)
        } else if self.eat("False") {
            Numeric::boolean(false)
        } else {
            self.complex()?
        };
        Ok(Kind::Number(Box::new(number)))
    }

    /// Reads adjacent string literals, and joins them as Python does.
    fn strings(&mut self) -> Parsed<Option<Kind>> {
        let Some(mut all) = string::literal(self.rest())? else {
            return Ok(None);
        };
        self.at += all.length;
        while let Some(next) = string::literal(self.rest())? {
            if next.is_bytes != all.is_bytes {
                return Err("bytes and a string stand side by side");
            }
            self.at += next.length;
            all.points.extend(next.points);
        }
        Ok(Some(if all.is_bytes { Kind::Bytes(all.points) } else { Kind::Str(all.points) }))
    }

    fn complex(&mut self) -> Parsed<Numeric> {
        let (first, first_is_imaginary) = self.signed()?;
        if !self.rest().starts_with(['+', '-']) {
            return Ok(first);
        }
        match self.signed()? {
            (second, true) if !first_is_imaginary => Ok(first.with_imaginary(&second)),
            _ => Err("a sum is not a value"),
        }
    }

    /// Reads a number with its sign. Also returns whether it was written as an imaginary number.
    fn signed(&mut self) -> Parsed<(Numeric, bool)> {
        let negative = !self.eat("+") && self.eat("-");
        let word = self.word();
        let number = match word {
            "float" => self.float_call()?,
            "inf" | "nan" | "infj" | "nanj" => Numeric::parse(word, self.most_digits)?,
            _ if word.starts_with(|c: char| c.is_ascii_digit() || c == '.') => {
                Numeric::parse(word, self.most_digits)?
            }
            "" => return Err("a value is missing"),
            _ => return Err("a name is not a value"),
        };
        Ok((if negative { number.negated() } else { number }, word.ends_with(['j', 'J'])))
    }

    /// Reads a name or an unsigned number.
    fn word(&mut self) -> &'a str {
        let rest = self.rest();
        let hexadecimal = rest.starts_with("0x") || rest.starts_with("0X");
        let belongs = |&(at, c): &(usize, char)| match c {
            '+' | '-' => !hexadecimal && rest[..at].ends_with(['e', 'E']),
            _ => c.is_alphanumeric() || matches!(c, '_' | '.'),
        };
        let length =
            rest.char_indices().find(|next| !belongs(next)).map_or(rest.len(), |(at, _)| at);
        self.at += length;
        &rest[..length]
    }

    fn float_call(&mut self) -> Parsed<Numeric> {
        const USAGE: &str = "float takes a string, as in float('inf')";
        self.expect("(", USAGE)?;
        let Some(Kind::Str(points)) = self.strings()? else {
            return Err(USAGE);
        };
        self.expect(")", USAGE)?;
        let text: Option<String> = points.into_iter().map(char::from_u32).collect();
        Numeric::float(text.ok_or(USAGE)?.trim())
    }
}

fn set(items: Vec<Value>) -> Parsed<Kind> {
    items.iter().try_for_each(require_hashable)?;
    Ok(Kind::set(items))
}

fn require_hashable(value: &Value) -> Parsed<()> {
    match &value.kind {
        Kind::List(_) | Kind::Dict(_) => Err("a list or a dict cannot be a key or be in a set"),
        Kind::Tuple(items) => items.iter().try_for_each(require_hashable),
        _ => Ok(()),
    }
}
