//! What a check has to say, as plain data for the REST API and the command line.

use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use tenon_avro_schema::json;

use crate::Direction;

/// One fault in a schema, or one difference from an earlier version.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Finding {
    /// The rule's stable name, such as `field-needs-default`.
    pub rule: String,
    /// Whether the schema is refused because of this.
    pub severity: Severity,
    /// The element concerned, in the format's own notation. Empty for the schema as a whole.
    pub path: String,
    /// The earlier version that the schema conflicts with.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub version: Option<i32>,
    /// Which side fails to read the other.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub direction: Option<Direction>,
    /// What is wrong.
    pub message: String,
    /// What to change.
    pub help: String,
    /// Where to look in the text of the new schema.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub position: Option<Position>,
    /// For Avro, a message that one side writes and the other cannot read.
    #[serde(default)]
    pub example: Option<Example>,
}

impl Finding {
    /// A finding that refuses the schema.
    pub fn error(rule: &str, path: impl Into<String>, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self {
            rule: rule.to_owned(),
            severity: Severity::Error,
            path: path.into(),
            version: None,
            direction: None,
            message: message.into(),
            help: help.into(),
            position: None,
            example: None,
        }
    }

    /// A finding that stands beside the verdict without changing it.
    pub fn warning(rule: &str, path: impl Into<String>, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(rule, path, message, help) }
    }

    /// Whether the schema is refused because of this.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// The rule as Confluent spells an `errorType`.
    pub(crate) fn error_type(&self) -> String {
        self.rule.replace('-', "_").to_uppercase()
    }

    /// Notes the bytes concerned, where `0..0` stands for none. [`located`](Self::located) completes the position.
    pub(crate) fn at(self, Range { start, end }: Range<usize>) -> Self {
        Self { position: (end > 0).then_some(Position { line: 0, column: 0, start, end }), ..self }
    }

    /// Works out the line and column in `source`, or drops the position if there is no text to point into.
    pub(crate) fn located(self, source: Option<&str>) -> Self {
        let position = self.position.zip(source).map(|(Position { start, end, .. }, source)| {
            let json::Position { line, column } = json::Position::of(source, start);
            Position { line, column, start, end }
        });
        Self { position, ..self }
    }
}

/// Whether a [`Finding`] refuses the schema.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// The schema is refused.
    Error,
    /// The schema is accepted, but may not do what its author means.
    Warning,
}

/// A stretch of a schema's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position {
    /// The line on which it starts, from 1.
    pub line: usize,
    /// The character in that line at which it starts, from 1.
    pub column: usize,
    /// The offset of its first byte.
    pub start: usize,
    /// The offset just past its last byte.
    pub end: usize,
}

/// An Avro message that proves an incompatibility.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Example {
    /// The message in Avro's binary encoding, without framing.
    pub hex: String,
    /// The same message as a JSON value.
    pub json: Box<serde_json::value::RawValue>,
}

impl PartialEq for Example {
    fn eq(&self, other: &Self) -> bool {
        self.hex == other.hex && self.json.get() == other.json.get()
    }
}

/// Why a text is not a schema, or why a schema cannot be edited or printed as asked.
#[derive(Clone, Debug, PartialEq)]
pub struct Error(Box<Finding>);

impl Error {
    /// The fault, with its position and help.
    pub fn finding(&self) -> &Finding {
        &self.0
    }
}

impl From<Finding> for Error {
    fn from(finding: Finding) -> Self {
        Self(Box::new(finding))
    }
}

impl From<Error> for Finding {
    fn from(error: Error) -> Self {
        *error.0
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)?;
        if let Some(Position { line, column, .. }) = self.0.position {
            write!(f, " (line {line}, column {column})")?;
        }
        if !self.0.help.is_empty() {
            write!(f, "; {}", self.0.help)?;
        }
        Ok(())
    }
}

impl std::error::Error for Error {}
