//! Source code as tokens, without what a copier changes first: comments, layout, names and strings.

use std::hash::{DefaultHasher, Hash, Hasher};

use logos::Logos;

/// One lexer serves all six languages. It only has to be consistent, not right.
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

const KEYWORDS: &str = "and as assert async await bool boolean break byte case catch char class const continue def default del do \
    double elif else enum except extends false False final finally float fn for function if impl in instanceof int is lambda let long \
    loop match mut new None not null or pass private pub public raise return self short sizeof static struct switch this throw true \
    True try typedef unsigned var void while with yield";

/// Lines that start with these only say what is used, and are much the same in everybody's code.
const IMPORTS: [&str; 5] = ["import", "from", "using", "use", "package"];

#[derive(Clone, Copy)]
pub struct Token {
    /// Of its text; but every string has the same.
    pub hash: u64,
    /// Whether the author chose it, and so could have chosen another.
    pub is_name: bool,
    pub line: u32,
}

pub fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Whether files with this extension are code.
pub fn is_code(extension: &str) -> bool {
    "c h cc cpp cxx c++ hh hpp py py3 java rs js mjs cjs sh go"
        .split(' ')
        .any(|known| known.eq_ignore_ascii_case(extension))
}

pub fn tokens(text: &str, extension: &str) -> Vec<Token> {
    let hash_comments = ["py", "py3", "sh"].contains(&extension);
    let (mut lexer, mut tokens) = (Lexeme::lexer(text), Vec::<Token>::new());
    let (mut line, mut counted) = (1, 0);
    while let Some(lexeme) = lexer.next() {
        line += text.as_bytes()[counted..lexer.span().start]
            .iter()
            .filter(|&&byte| byte == b'\n')
            .count() as u32;
        counted = lexer.span().start;
        let (word, rest) = (lexer.slice(), lexer.remainder());
        let past = |end: &str| rest.find(end).map_or(rest.len(), |at| at + end.len());
        let starts_line = tokens.last().is_none_or(|last| last.line < line);
        let (skip, token) = match lexeme {
            Ok(Lexeme::Slashes) if !hash_comments => (past("\n"), None),
            Ok(Lexeme::Comment) if !hash_comments => (past("*/"), None),
            Ok(Lexeme::Hash) if hash_comments || rest.trim_start().starts_with("include") => {
                (past("\n"), None)
            }
            Ok(Lexeme::Word) if starts_line && IMPORTS.contains(&word) && rest.starts_with(' ') => {
                (past("\n").min(past(";")), None)
            }
            // A triple-quoted string is nearly always a comment.
            Ok(Lexeme::Quote) if rest.starts_with(&word.repeat(2)) => {
                (rest[2..].find(&word.repeat(3)).map_or(rest.len(), |at| at + 5), None)
            }
            // In Rust, a lone `'` marks a lifetime.
            Ok(Lexeme::Quote)
                if word == "'"
                    && extension == "rs"
                    && string_end(rest, word).is_none_or(|end| end > 4) =>
            {
                (0, None)
            }
            Ok(Lexeme::Quote) => (string_end(rest, word).unwrap_or(0), Some(("\"", false))),
            Ok(Lexeme::Word) => {
                (0, Some((word, !KEYWORDS.split_whitespace().any(|keyword| keyword == word))))
            }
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
