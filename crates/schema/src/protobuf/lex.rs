//! Reads the words, strings and punctuation of a `.proto` file.

use super::ast::Span;
use crate::limits::MAX_NAME_BYTES;
use crate::{Error, Finding};

/// A place in the text, always at the start of a token.
pub(super) struct Lexer<'a> {
    text: &'a str,
    rest: &'a str,
    /// The offset just past the last token taken.
    end: usize,
}

impl<'a> Lexer<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let mut lexer = Self { text, rest: text, end: 0 };
        lexer.advance(if text.starts_with('\u{feff}') { 3 } else { 0 });
        lexer
    }

    pub(super) fn offset(&self) -> usize {
        self.text.len() - self.rest.len()
    }

    /// From `start` to the end of the last token taken.
    pub(super) fn span_from(&self, start: usize) -> Span {
        start..self.end
    }

    pub(super) fn at_end(&self) -> bool {
        self.rest.is_empty()
    }

    pub(super) fn at(&self, symbol: char) -> bool {
        self.rest.starts_with(symbol)
    }

    pub(super) fn at_string(&self) -> bool {
        self.rest.starts_with(['"', '\''])
    }

    pub(super) fn eat(&mut self, symbol: char) -> bool {
        let found = self.at(symbol);
        if found {
            self.advance(symbol.len_utf8());
        }
        found
    }

    pub(super) fn expect(&mut self, symbol: char) -> Result<(), Error> {
        if self.eat(symbol) { Ok(()) } else { Err(self.expected(&format!("`{symbol}`"))) }
    }

    /// The keyword, dotted name or number that comes next, or `""`.
    pub(super) fn peek_word(&self) -> &'a str {
        let numeric = self.rest.starts_with(|first: char| first.is_ascii_digit() || matches!(first, '-' | '.'));
        let continues = |byte: &u8| is_word_byte(*byte) || (numeric && *byte == b'+');
        &self.rest[..self.rest.bytes().take_while(continues).count()]
    }

    pub(super) fn eat_word(&mut self, keyword: &str) -> bool {
        let found = self.peek_word() == keyword;
        if found {
            self.advance(keyword.len());
        }
        found
    }

    /// Takes a word. `what` describes it, should there be none.
    pub(super) fn word(&mut self, what: &str) -> Result<&'a str, Error> {
        let word = self.peek_word();
        if word.is_empty() {
            return Err(self.expected(what));
        }
        if word.len() > MAX_NAME_BYTES {
            return Err(super::name_too_long(self.offset()..self.offset() + word.len()));
        }
        self.advance(word.len());
        Ok(word)
    }

    /// Takes the name in a declaration.
    pub(super) fn name(&mut self) -> Result<(String, Span), Error> {
        let start = self.offset();
        if !is_name(self.peek_word()) {
            return Err(self.expected("a name"));
        }
        Ok((self.word("a name")?.to_owned(), self.span_from(start)))
    }

    /// Takes a name with dots in it. Formatters break long ones across lines.
    pub(super) fn dotted_name(&mut self, what: &str) -> Result<String, Error> {
        let start = self.offset();
        let mut name = self.word(what)?.to_owned();
        while name.ends_with('.') || self.at('.') {
            name.push_str(self.word(what)?);
        }
        if name.len() > MAX_NAME_BYTES {
            return Err(super::name_too_long(self.span_from(start)));
        }
        if !is_dotted_name(&name) {
            return Err(syntax_error(self.span_from(start), format!("expected {what}, found `{name}`"), ""));
        }
        Ok(name)
    }

    pub(super) fn number(&mut self) -> Result<i32, Error> {
        let number = integer(self.peek_word()).and_then(|number| i32::try_from(number).ok());
        let number = number.ok_or_else(|| self.expected("a whole number that fits 32 bits"))?;
        self.word("a number")?;
        Ok(number)
    }

    /// Takes a string, joining adjacent literals.
    pub(super) fn string(&mut self) -> Result<Vec<u8>, Error> {
        if !self.at_string() {
            return Err(self.expected("a quoted string"));
        }
        let mut bytes = Vec::new();
        while self.at_string() {
            let (quote, body) = (self.rest.as_bytes()[0], &self.rest.as_bytes()[1..]);
            let mut length = 0;
            while body.get(length).is_some_and(|&byte| byte != quote) {
                length += if body[length] == b'\\' { 2 } else { 1 };
            }
            if length >= body.len() {
                let span = self.offset()..self.offset() + 1;
                return Err(syntax_error(span, "this string never ends".into(), "add the closing quote"));
            }
            unescape(&body[..length], &mut bytes);
            self.advance(length + 2);
        }
        Ok(bytes)
    }

    /// Takes a string that must be text.
    pub(super) fn text(&mut self) -> Result<String, Error> {
        let start = self.offset();
        String::from_utf8(self.string()?)
            .map_err(|_| syntax_error(self.span_from(start), "this string is not valid UTF-8".into(), ""))
    }

    /// An error about the next token.
    pub(super) fn expected(&self, what: &str) -> Error {
        let word = self.peek_word();
        let token = match self.rest.chars().next() {
            Some(first) if word.is_empty() => &self.rest[..first.len_utf8()],
            _ => &word[..word.len().min(60)],
        };
        let found = match token {
            "" => "the end of the file".to_owned(),
            "/" if self.rest.starts_with("/*") => "a comment that never ends".to_owned(),
            _ if token.bytes().all(|byte| byte.is_ascii_graphic()) => format!("`{token}`"),
            _ => format!("the character {}", token.escape_unicode()),
        };
        syntax_error(self.offset()..self.offset() + token.len(), format!("expected {what}, found {found}"), "")
    }

    fn advance(&mut self, length: usize) {
        self.rest = &self.rest[length..];
        self.end = self.offset();
        loop {
            self.rest = self.rest.trim_ascii_start();
            if let Some(comment) = self.rest.strip_prefix("//") {
                self.rest = comment.trim_start_matches(|letter| !matches!(letter, '\n' | '\r'));
            } else if let Some((_, after)) = self.rest.strip_prefix("/*").and_then(|comment| comment.split_once("*/")) {
                self.rest = after;
            } else {
                return;
            }
        }
    }
}

pub(super) fn syntax_error(span: Span, message: String, help: &str) -> Error {
    Finding::error("invalid-syntax", "", message, help).at(span).into()
}

/// Registries hold names with hyphens, so only new schemas are held to protoc's rule.
pub(super) fn is_name(word: &str) -> bool {
    word.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && word.bytes().all(|byte| is_word_byte(byte) && byte != b'.')
}

pub(super) fn is_dotted_name(name: &str) -> bool {
    name.strip_prefix('.').unwrap_or(name).split('.').all(is_name)
}

pub(super) fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'-')
}

/// The value of a decimal, octal or hexadecimal literal.
pub(super) fn integer(word: &str) -> Option<i128> {
    let (sign, digits) = word.strip_prefix('-').map_or((1, word), |digits| (-1, digits));
    let magnitude = match digits.as_bytes() {
        [b'0', b'x' | b'X', ..] => u64::from_str_radix(&digits[2..], 16),
        [b'0', _, ..] => u64::from_str_radix(digits, 8),
        _ => digits.parse(),
    };
    magnitude.ok().map(|magnitude| sign * i128::from(magnitude))
}

/// Undoes C's escapes.
pub(super) fn unescape(mut text: &[u8], out: &mut Vec<u8>) {
    while let Some((&byte, rest)) = text.split_first() {
        text = rest;
        let Some((&letter, after)) = text.split_first().filter(|_| byte == b'\\') else {
            out.push(byte);
            continue;
        };
        let (digits, radix, most) = match letter {
            b'0'..=b'7' => (text, 8, 3),
            b'x' | b'X' => (after, 16, 2),
            b'u' => (after, 16, 4),
            b'U' => (after, 16, 8),
            _ => (after, 16, 0),
        };
        let values = digits.iter().take(most).map_while(|&digit| char::from(digit).to_digit(radix));
        let (count, code) = values.fold((0, 0), |(count, code), value| (count + 1, code * radix + value));
        text = &digits[count..];
        match letter {
            _ if count == 0 => out.push(ESCAPES.iter().find(|pair| pair.0 == letter).map_or(letter, |pair| pair.1)),
            b'u' | b'U' => {
                let character = char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER);
                out.extend(character.encode_utf8(&mut [0; 4]).bytes());
            }
            _ => out.push(code as u8),
        }
    }
}

/// The letter after a backslash, and the byte that it stands for.
pub(super) const ESCAPES: [(u8, u8); 10] = [
    (b'a', 0x07),
    (b'b', 0x08),
    (b'f', 0x0c),
    (b'n', b'\n'),
    (b'r', b'\r'),
    (b't', b'\t'),
    (b'v', 0x0b),
    (b'\\', b'\\'),
    (b'\'', b'\''),
    (b'"', b'"'),
];
