//! Splits source code into tokens. It ignores what someone who copies changes first: comments,
//! layout, names and strings.

use std::hash::{DefaultHasher, Hash, Hasher};

use logos::Logos;

use crate::language::Syntax;

/// One lexer serves every language. It only has to be consistent, not right.
#[derive(Logos, Clone, Copy, PartialEq)]
#[logos(skip r"[ \t\r\n\f{};\\]+")]
enum Lexeme {
    #[regex(r"[A-Za-z_$][A-Za-z0-9_$]*")]
    Word,
    #[regex(r"[0-9][0-9A-Za-z_]*")]
    Number,
    #[regex(r#"["'`]"#)]
    Quote,
    #[token("//")]
    Slashes,
    #[token("/*")]
    Comment,
    #[token("#")]
    Hash,
}

#[derive(Clone, Copy)]
pub struct Token {
    /// The hash of its text. All strings have the same hash.
    pub hash: u64,
    /// Whether it is an identifier that the author chose, and so could be renamed.
    pub is_name: bool,
    pub line: u32,
}

pub fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

pub fn tokens(text: &str, syntax: Syntax) -> Vec<Token> {
    let Syntax { hash_comments, lifetimes } = syntax;
    let (mut lexer, mut tokens) = (Lexeme::lexer(text), Vec::<Token>::new());
    let (mut line, mut counted) = (1, 0);
    while let Some(lexeme) = lexer.next() {
        let passed = &text.as_bytes()[counted..lexer.span().start];
        line += passed.iter().filter(|&&byte| byte == b'\n').count() as u32;
        counted = lexer.span().start;
        let (word, rest) = (lexer.slice(), lexer.remainder());
        let past = |end: &str| rest.find(end).map_or(rest.len(), |at| at + end.len());
        let starts_line = tokens.last().is_none_or(|last| last.line < line);
        let (skip, token) = match lexeme {
            Ok(Lexeme::Slashes) if !hash_comments => (past("\n"), None),
            Ok(Lexeme::Comment) if !hash_comments => (past("*/"), None),
            Ok(Lexeme::Hash) if hash_comments || Syntax::is_import_directive(rest) => {
                (past("\n"), None)
            }
            Ok(Lexeme::Word)
                if starts_line && Syntax::is_import_keyword(word) && rest.starts_with(' ') =>
            {
                (past("\n").min(past(";")), None)
            }
            // A triple-quoted string is nearly always a comment.
            Ok(Lexeme::Quote) if rest.starts_with(&word.repeat(2)) => {
                (rest[2..].find(&word.repeat(3)).map_or(rest.len(), |at| at + 5), None)
            }
            // A `'` that does not close after one character marks a lifetime.
            Ok(Lexeme::Quote)
                if word == "'" && lifetimes && string_end(rest, word).is_none_or(|end| end > 4) =>
            {
                (0, None)
            }
            Ok(Lexeme::Quote) => (string_end(rest, word).unwrap_or(0), Some(("\"", false))),
            Ok(Lexeme::Word) => (0, Some((word, !Syntax::is_keyword(word)))),
            _ => (0, Some((word, false))),
        };
        lexer.bump(skip);
        tokens.extend(token.map(|(text, is_name)| Token { hash: hash(text), is_name, line }));
    }
    tokens
}

/// The length of a string's text and its closing quote, if it closes on this line.
fn string_end(rest: &str, quote: &str) -> Option<usize> {
    let mut escaped = false;
    let mut bytes = rest.bytes().take(4096).take_while(|&byte| byte != b'\n' || quote == "`");
    let is_end = |byte: u8| {
        let end = !escaped && quote.as_bytes() == [byte];
        escaped = !escaped && byte == b'\\';
        end
    };
    bytes.position(is_end).map(|at| at + 1)
}
