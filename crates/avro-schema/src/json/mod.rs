//! JSON as schema tools need it: with positions, members in order and numbers as they were typed.
//!
//! [`Json`] is the tree. [`Lexer`] reads the same syntax without building one.

mod lexer;
mod print;

use std::fmt;
use std::ops::Range;

use compact_str::CompactString;
use foldhash::{HashMap, HashMapExt};

pub use self::lexer::{Lexer, plain_prefix};
pub use self::print::{Style, escape, write_string};

/// Arrays and objects nested deeper than this are refused.
pub const MAX_DEPTH: usize = 256;

/// Longer texts are refused by [`Json::parse`].
pub const MAX_LENGTH: usize = 16 << 20;

/// A JSON value and where it stood in its text.
///
/// `Display` prints it compactly, and `{:#}` indents it. Equality ignores positions.
#[derive(Clone)]
pub struct Json {
    /// The value itself.
    pub value: Value,
    /// Its bytes in the text. Empty for a value that was built in code.
    pub span: Span,
}

/// The six kinds of JSON value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    /// `null`.
    Null,
    /// `true` or `false`.
    Bool(bool),
    /// A number, spelled as in the text.
    Number(CompactString),
    /// A string, with its escapes undone.
    String(CompactString),
    /// An array.
    Array(Vec<Json>),
    /// An object. Of members with one key, the last value takes the first one's place.
    Object(Vec<Member>),
}

/// A key and its value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    /// The key, with its escapes undone.
    pub key: CompactString,
    /// The value.
    pub value: Json,
}

/// A range of bytes in a text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    start: u32,
    end: u32,
}

/// A place in a text, as an editor counts it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    /// The line, from 1.
    pub line: usize,
    /// The character in that line, from 1.
    pub column: usize,
}

/// Why a text is not JSON.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {}, column {}: {}", .0.position.line, .0.position.column, .0.message)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    message: String,
    offset: usize,
    position: Position,
}

impl Json {
    /// Parses one value. A byte order mark is ignored.
    pub fn parse(text: &str) -> Result<Self, Error> {
        Self::parse_whole(Lexer::new(text))
    }

    /// Like [`parse`](Self::parse), but also passes over `//` and `/* */` comments.
    pub fn parse_with_comments(text: &str) -> Result<Self, Error> {
        Self::parse_whole(Lexer::new(text).with_comments())
    }

    /// The value of an object's member.
    pub fn get(&self, key: &str) -> Option<&Json> {
        find(self.as_object()?, key)
    }

    /// The text of a string.
    pub fn as_str(&self) -> Option<&str> {
        if let Value::String(text) = &self.value { Some(text) } else { None }
    }

    /// The value of a number that is written as an integer and fits.
    pub fn as_i64(&self) -> Option<i64> {
        if let Value::Number(text) = &self.value { text.parse().ok() } else { None }
    }

    /// The items of an array.
    pub fn as_array(&self) -> Option<&[Json]> {
        if let Value::Array(items) = &self.value { Some(items) } else { None }
    }

    /// The members of an object.
    pub fn as_object(&self) -> Option<&[Member]> {
        if let Value::Object(members) = &self.value { Some(members) } else { None }
    }

    fn parse_whole(mut lexer: Lexer<'_>) -> Result<Self, Error> {
        if lexer.text().len() > MAX_LENGTH {
            return Err(lexer.error_at(0, format!("the text is longer than the limit of {MAX_LENGTH} bytes")));
        }
        let json = Self::parse_nested(&mut lexer, MAX_DEPTH)?;
        lexer.finish()?;
        Ok(json)
    }

    fn parse_nested(lexer: &mut Lexer<'_>, depth: usize) -> Result<Self, Error> {
        let first = lexer.peek();
        let start = lexer.offset();
        let value = match first {
            Some(b'"') => Value::String(lexer.string()?.into()),
            Some(b'[' | b'{') if depth == 0 => return Err(lexer.too_deep(MAX_DEPTH)),
            Some(b'[') => {
                let mut items = Vec::new();
                while lexer.next_item(items.is_empty())? {
                    items.push(Self::parse_nested(lexer, depth - 1)?);
                }
                Value::Array(items)
            }
            Some(b'{') => {
                let mut members = Vec::new();
                while lexer.next_member(members.is_empty())? {
                    let key = lexer.key()?.into();
                    members.push(Member { key, value: Self::parse_nested(lexer, depth - 1)? });
                }
                Value::Object(without_repeated_keys(members))
            }
            Some(b'-' | b'0'..=b'9') => Value::Number(lexer.number()?.into()),
            _ => lexer.keyword()?.map_or(Value::Null, Value::Bool),
        };
        Ok(Self { value, span: Span::new(start..lexer.offset()) })
    }
}

pub(crate) fn find<'a>(members: &'a [Member], key: &str) -> Option<&'a Json> {
    members.iter().find(|member| member.key == key).map(|member| &member.value)
}

fn without_repeated_keys(members: Vec<Member>) -> Vec<Member> {
    // Nearly every object is small, and comparing its keys is cheaper than hashing them.
    if members.len() <= 16 && (1..members.len()).all(|i| find(&members[..i], &members[i].key).is_none()) {
        return members;
    }
    let mut places = HashMap::with_capacity(members.len());
    let mut unique: Vec<Member> = Vec::with_capacity(members.len());
    for member in members {
        let place = *places.entry(member.key.clone()).or_insert(unique.len());
        match unique.get_mut(place) {
            Some(earlier) => *earlier = member,
            None => unique.push(member),
        }
    }
    unique
}

impl Value {
    /// The kind of value, as a message would name it: "a string", "an array".
    pub fn description(&self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Bool(_) => "a boolean",
            Self::Number(_) => "a number",
            Self::String(_) => "a string",
            Self::Array(_) => "an array",
            Self::Object(_) => "an object",
        }
    }
}

impl From<Value> for Json {
    fn from(value: Value) -> Self {
        Self { value, span: Span::default() }
    }
}

impl From<&str> for Json {
    fn from(text: &str) -> Self {
        Value::String(text.into()).into()
    }
}

impl PartialEq for Json {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl Eq for Json {}

impl fmt::Display for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        self.write(Style { indented: f.alternate(), ..Style::default() }, &mut text);
        f.write_str(&text)
    }
}

impl fmt::Debug for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Span {
    /// Callers keep to `MAX_LENGTH`, so the offsets fit.
    pub(crate) fn new(range: Range<usize>) -> Self {
        Self { start: range.start as u32, end: range.end as u32 }
    }

    /// The bytes, as a range that can slice the text.
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

impl Position {
    /// Finds a byte offset's line and column.
    pub fn of(text: &str, offset: usize) -> Self {
        let before = text[..text.floor_char_boundary(offset)].trim_start_matches('\u{feff}');
        let line = before.rsplit('\n').next().unwrap_or_default();
        Self { line: before.matches('\n').count() + 1, column: line.chars().count() + 1 }
    }
}

impl Error {
    /// The cause, without its position.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The offset of the byte at fault.
    pub fn offset(&self) -> usize {
        self.0.offset
    }

    /// The line and column of that byte.
    pub fn position(&self) -> Position {
        self.0.position
    }
}
