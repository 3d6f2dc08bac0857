//! Reads JSON a token at a time.

use std::borrow::Cow;

use wide::u8x16;

use super::{Details, Error, Position};

/// A cursor over JSON text. The caller looks at the next byte, and asks for the token that it starts.
///
/// Cloning is cheap, so a caller can look ahead and come back.
#[derive(Clone, Debug)]
pub struct Lexer<'a> {
    text: &'a str,
    at: usize,
    comments: bool,
}

/// Counts the leading bytes that a JSON string holds as they are: no quote, backslash or control character.
#[inline]
pub fn plain_prefix(bytes: &[u8]) -> usize {
    let (chunks, tail) = bytes.as_chunks();
    for (i, &chunk) in chunks.iter().enumerate() {
        let chunk = u8x16::from_array(chunk);
        let control = chunk.min(u8x16::splat(0x1f)).simd_eq(chunk);
        let special = control | chunk.simd_eq(u8x16::splat(b'"')) | chunk.simd_eq(u8x16::splat(b'\\'));
        let mask = special.to_bitmask();
        if mask != 0 {
            return 16 * i + mask.trailing_zeros() as usize;
        }
    }
    16 * chunks.len() + tail.iter().take_while(|&&byte| byte >= 0x20 && byte != b'"' && byte != b'\\').count()
}

impl<'a> Lexer<'a> {
    /// Starts at the beginning of `text`, after any byte order mark.
    #[inline]
    pub fn new(text: &'a str) -> Self {
        Self { text, at: text.len() - text.trim_start_matches('\u{feff}').len(), comments: false }
    }

    pub(super) fn with_comments(self) -> Self {
        Self { comments: true, ..self }
    }

    /// The whole text.
    #[inline]
    pub fn text(&self) -> &'a str {
        self.text
    }

    /// How many bytes have been read.
    #[inline]
    pub fn offset(&self) -> usize {
        self.at
    }

    /// Passes over white space, and returns the first byte of the next token.
    #[inline]
    pub fn peek(&mut self) -> Option<u8> {
        loop {
            match self.byte()? {
                b' ' | b'\n' | b'\r' | b'\t' => self.at += 1,
                b'/' if self.comments && self.skip_comment() => {}
                byte => return Some(byte),
            }
        }
    }

    /// Moves to an array's next item, or past its end. With `first`, reads the opening bracket.
    #[inline]
    pub fn next_item(&mut self, first: bool) -> Result<bool, Error> {
        self.next_element(first, b'[', b']')
    }

    /// Moves to an object's next key, or past its end. With `first`, reads the opening brace.
    #[inline]
    pub fn next_member(&mut self, first: bool) -> Result<bool, Error> {
        self.next_element(first, b'{', b'}')
    }

    /// Reads a key and the colon after it.
    #[inline]
    pub fn key(&mut self) -> Result<Cow<'a, str>, Error> {
        let key = self.string()?;
        if self.peek() != Some(b':') {
            return Err(self.expected("`:` after the key"));
        }
        self.at += 1;
        Ok(key)
    }

    /// Moves past `token` if the text goes on with exactly that. The caller vouches that it is whole tokens.
    #[inline]
    pub fn eat(&mut self, token: &str) -> bool {
        let found = self.rest().starts_with(token.as_bytes());
        if found {
            self.at += token.len();
        }
        found
    }

    /// Reads a string, which borrows from the text unless it has escapes.
    #[inline]
    pub fn string(&mut self) -> Result<Cow<'a, str>, Error> {
        if self.peek() != Some(b'"') {
            return Err(self.expected("a string in double quotes"));
        }
        self.at += 1;
        let start = self.plain_run();
        if self.eat("\"") { Ok(Cow::Borrowed(start)) } else { self.escaped_string(start).map(Cow::Owned) }
    }

    /// Reads a number, and returns its spelling.
    #[inline]
    pub fn number(&mut self) -> Result<&'a str, Error> {
        self.peek();
        let start = self.at;
        self.eat("-");
        let leading_zero = self.byte() == Some(b'0');
        if self.digits()? > 1 && leading_zero {
            return Err(self.error_at(start, "a number may not start with 0; remove it, or use a string".into()));
        }
        if self.eat(".") {
            self.digits()?;
        }
        if matches!(self.byte(), Some(b'e' | b'E')) {
            self.at += 1;
            self.at += usize::from(matches!(self.byte(), Some(b'+' | b'-')));
            self.digits()?;
        }
        Ok(&self.text[start..self.at])
    }

    /// Reads `true`, `false` or (as `None`) `null`.
    #[inline]
    pub fn keyword(&mut self) -> Result<Option<bool>, Error> {
        match self.peek() {
            Some(b'n') if self.eat("null") => Ok(None),
            Some(b't') if self.eat("true") => Ok(Some(true)),
            Some(b'f') if self.eat("false") => Ok(Some(false)),
            _ => Err(self.expected("a value")),
        }
    }

    /// Passes over one value that is nested at most `depth` deep.
    pub fn skip(&mut self, depth: usize) -> Result<(), Error> {
        self.skip_nested(depth, depth)
    }

    /// Checks that nothing but white space is left.
    #[inline]
    pub fn finish(&mut self) -> Result<(), Error> {
        if self.peek().is_none() { Ok(()) } else { Err(self.expected("the end of the text after one value")) }
    }

    #[inline]
    fn byte(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    #[inline]
    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    #[cold]
    fn skip_comment(&mut self) -> bool {
        let rest = &self.text[self.at..];
        let length = match rest.as_bytes() {
            [_, b'/', ..] => Some(rest.find('\n').unwrap_or(rest.len())),
            [_, b'*', ..] => rest[2..].find("*/").map(|end| end + 4),
            _ => None,
        };
        self.at += length.unwrap_or(0);
        length.is_some()
    }

    #[inline]
    fn next_element(&mut self, first: bool, open: u8, close: u8) -> Result<bool, Error> {
        let byte = self.peek();
        let separator = self.at;
        if byte == Some(if first { open } else { b',' }) {
            self.at += 1;
            if self.peek() != Some(close) {
                return Ok(true);
            }
            if !first {
                return Err(self.error_at(separator, "trailing comma: JSON allows none here, so remove it".into()));
            }
        } else if first || byte != Some(close) {
            return Err(self.expected_punctuation(first, open, close));
        }
        self.at += 1;
        Ok(false)
    }

    fn skip_nested(&mut self, depth: usize, limit: usize) -> Result<(), Error> {
        match self.peek() {
            Some(b'[' | b'{') if depth == 0 => return Err(self.too_deep(limit)),
            Some(open @ (b'[' | b'{')) => {
                let mut first = true;
                while self.next_element(first, open, if open == b'[' { b']' } else { b'}' })? {
                    if open == b'{' {
                        self.key()?;
                    }
                    self.skip_nested(depth - 1, limit)?;
                    first = false;
                }
            }
            Some(b'"') => drop(self.string()?),
            Some(b'-' | b'0'..=b'9') => drop(self.number()?),
            _ => drop(self.keyword()?),
        }
        Ok(())
    }

    #[inline]
    fn digits(&mut self) -> Result<usize, Error> {
        let count = self.rest().iter().take_while(|byte| byte.is_ascii_digit()).count();
        self.at += count;
        if count > 0 { Ok(count) } else { Err(self.expected("a digit")) }
    }

    #[inline]
    fn plain_run(&mut self) -> &'a str {
        let start = self.at;
        self.at += plain_prefix(self.rest());
        &self.text[start..self.at]
    }

    fn escaped_string(&mut self, start: &str) -> Result<String, Error> {
        let opening_quote = self.at - start.len() - 1;
        let mut text = String::with_capacity(2 * start.len() + 16);
        text.push_str(start);
        while !self.eat("\"") {
            match self.byte() {
                Some(b'\\') => text.push(self.escape()?),
                None | Some(b'\n' | b'\r') => {
                    let message =
                        "this string is not closed on its line; end it with `\"`, or write a line break as \\n";
                    return Err(self.error_at(opening_quote, message.into()));
                }
                Some(byte) => {
                    let message = format!("a string may not hold a control character; write it as \\u{byte:04X}");
                    return Err(self.error_at(self.at, message));
                }
            }
            text.push_str(self.plain_run());
        }
        Ok(text)
    }

    fn escape(&mut self) -> Result<char, Error> {
        let start = self.at;
        let character = match self.rest().get(1) {
            Some(&byte @ (b'"' | b'\\' | b'/')) => byte.into(),
            Some(b'b') => '\u{8}',
            Some(b'f') => '\u{c}',
            Some(b'n') => '\n',
            Some(b'r') => '\r',
            Some(b't') => '\t',
            Some(b'u') => {
                let message = "\\u needs four hex digits, and a surrogate needs its other half";
                let decoded = char::decode_utf16(std::iter::from_fn(|| self.code_unit())).next();
                return decoded.and_then(Result::ok).ok_or_else(|| self.error_at(start, message.into()));
            }
            _ => return Err(self.error_at(start, "unknown escape; write a backslash itself as \\\\".into())),
        };
        self.at += 2;
        Ok(character)
    }

    fn code_unit(&mut self) -> Option<u16> {
        let digits = self.rest().strip_prefix(b"\\u")?.get(..4)?;
        let unit =
            digits.iter().try_fold(0, |unit, &digit| Some(unit << 4 | char::from(digit).to_digit(16)? as u16))?;
        self.at += 6;
        Some(unit)
    }

    #[cold]
    fn expected_punctuation(&self, first: bool, open: u8, close: u8) -> Error {
        self.expected(&if first {
            format!("`{}`", char::from(open))
        } else {
            format!("`,` or `{}`", char::from(close))
        })
    }

    #[cold]
    fn expected(&self, wanted: &str) -> Error {
        let rest = &self.text[self.at..];
        let word: String = rest.chars().take_while(|c| c.is_alphanumeric()).take(24).collect();
        let found = match rest.chars().next() {
            None => "the end of the text".into(),
            Some('\'' | '\u{2018}' | '\u{201c}' | '\u{201d}') => "another kind of quote; JSON uses only `\"`".into(),
            Some('/') if rest.starts_with("/*") && self.comments => "a comment that is never closed".into(),
            Some(c) if word.is_empty() && c.is_ascii_graphic() => format!("`{c}`"),
            Some(c) if word.is_empty() => format!("the character U+{:04X}", u32::from(c)),
            Some(_) => format!("`{word}`"),
        };
        self.error_at(self.at, format!("expected {wanted}, found {found}"))
    }

    #[cold]
    pub(super) fn too_deep(&self, limit: usize) -> Error {
        self.error_at(self.at, format!("arrays and objects are nested deeper than the limit of {limit}"))
    }

    #[cold]
    pub(super) fn error_at(&self, offset: usize, message: String) -> Error {
        Error(Box::new(Details { message, offset, position: Position::of(self.text, offset) }))
    }
}
