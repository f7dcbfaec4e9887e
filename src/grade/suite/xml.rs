//! Splitting a report into tags and text, however damaged it is.
//!
//! Test runners copy a program's messages into their reports, not always escaped, and a report may
//! be cut short. A parser would refuse all of it, and one test's message would void every test.

/// A piece of a document. Comments and declarations are left out.
#[derive(Debug, PartialEq)]
pub enum Piece<'a> {
    Open(Tag<'a>),
    Close(&'a str),
    /// Text whose entities are still to be replaced.
    Text(&'a str),
    /// The content of a CDATA section.
    Verbatim(&'a str),
}

#[derive(Debug, PartialEq)]
pub struct Tag<'a> {
    pub name: &'a str,
    attributes: Vec<(&'a str, &'a str)>,
    /// Whether it closes itself.
    pub is_empty: bool,
}

impl Tag<'_> {
    pub fn attribute(&self, name: &str) -> Option<String> {
        let (_, value) = self.attributes.iter().find(|(key, _)| *key == name)?;
        Some(unescape(&value.replace(['\n', '\t', '\r'], " ")))
    }
}

pub struct Pieces<'a> {
    rest: &'a str,
    /// For comments and for CDATA, whether the rest may still hold the end of one. Without this, a
    /// text with many beginnings would be searched again for each.
    may_end: [bool; 2],
}

pub fn pieces(text: &str) -> Pieces<'_> {
    Pieces { rest: text, may_end: [true; 2] }
}

impl<'a> Iterator for Pieces<'a> {
    type Item = Piece<'a>;

    fn next(&mut self) -> Option<Piece<'a>> {
        while self.section(0, "<!--", "-->").is_some() {}
        if let Some(text) = self.section(1, "<![CDATA[", "]]>") {
            return Some(Piece::Verbatim(text));
        }
        self.tag().or_else(|| self.text())
    }
}

impl<'a> Pieces<'a> {
    fn section(&mut self, kind: usize, start: &str, end: &str) -> Option<&'a str> {
        let found = self.rest.strip_prefix(start).filter(|_| self.may_end[kind])?.split_once(end);
        self.may_end[kind] = found.is_some();
        let (content, rest) = found?;
        self.rest = rest;
        Some(content)
    }

    fn tag(&mut self) -> Option<Piece<'a>> {
        let after = self.rest.strip_prefix('<')?;
        let closed = after.strip_prefix('/');
        let (name, mut rest) = split_name(closed.unwrap_or(after))?;
        let mut attributes = Vec::new();
        while let Some((attribute, after)) = split_attribute(rest) {
            attributes.push(attribute);
            rest = after;
        }
        // A stray quote in a message ends the attributes early, and the remainder is passed over.
        let (remainder, rest) = rest.split_at(rest.find(['<', '>']).unwrap_or(rest.len()));
        let is_empty = remainder.ends_with('/') && rest.starts_with('>');
        self.rest = rest.strip_prefix('>').unwrap_or(rest);
        let name = name.rsplit(':').next().unwrap_or(name);
        Some(match closed {
            Some(_) => Piece::Close(name),
            None => Piece::Open(Tag { name, attributes, is_empty }),
        })
    }

    fn text(&mut self) -> Option<Piece<'a>> {
        let first = self.rest.chars().next()?.len_utf8();
        let end = self.rest[first..].find('<').map_or(self.rest.len(), |at| first + at);
        let (text, rest) = self.rest.split_at(end);
        self.rest = rest;
        Some(Piece::Text(text))
    }
}

fn split_name(text: &str) -> Option<(&str, &str)> {
    let end = text.find(|c: char| !c.is_ascii_alphanumeric() && !"_-.:".contains(c));
    let split = text.split_at(end.unwrap_or(text.len()));
    text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_').then_some(split)
}

fn split_attribute(text: &str) -> Option<((&str, &str), &str)> {
    let (name, rest) = split_name(text.trim_start())?;
    let rest = rest.trim_start().strip_prefix('=')?.trim_start();
    let quote = rest.chars().next().filter(|c| ['"', '\''].contains(c))?;
    let (value, rest) = rest[1..].split_once(quote)?;
    Some(((name, value), rest))
}

/// Replaces entities. An `&` that starts none stays as it is.
pub fn unescape(text: &str) -> String {
    let mut parts = text.split('&');
    let mut plain = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let entity = part.split_once(';').and_then(|(name, rest)| Some((character(name)?, rest)));
        let (first, rest) = entity.unwrap_or(('&', part));
        plain.push(first);
        plain.push_str(rest);
    }
    plain
}

fn character(entity: &str) -> Option<char> {
    match entity {
        "lt" => Some('<'),
        "gt" => Some('>'),
        "amp" => Some('&'),
        "quot" => Some('"'),
        "apos" => Some('\''),
        _ => char::from_u32(match entity.strip_prefix("#x") {
            Some(digits) => u32::from_str_radix(digits, 16).ok()?,
            None => entity.strip_prefix('#')?.parse().ok()?,
        }),
    }
}
