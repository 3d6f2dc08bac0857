//! What the parser has to say about a text.

use crate::Location;
use crate::json::Position;

/// Why a text is not a schema.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {}, column {}{}: {}", .0.position.line, .0.position.column, self.at_path(), .0.message)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    message: String,
    location: Location,
    position: Position,
    path: String,
    undefined: Option<String>,
}

/// Something that a schema may say, but that is probably a mistake.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Lint {
    /// A stable name: `ignored-logical-type`, `misplaced-logical-type`, `union-default-not-first`,
    /// `attributes-on-reference`, or `invalid-default` (which is an error unless parsing is lenient).
    pub rule: &'static str,
    /// What is wrong.
    pub message: String,
    /// What to change.
    pub help: &'static str,
    /// Where it is.
    pub location: Location,
}

impl Error {
    pub(crate) fn new(message: String, location: Location, text: &str, path: String) -> Self {
        let position = Position::of(text, location.span.range().start);
        Self(Box::new(Details { message, location, position, path, undefined: None }))
    }

    pub(crate) fn for_undefined_name(mut self, name: Option<String>) -> Self {
        self.0.undefined = name;
        self
    }

    /// The cause and the remedy, without the position.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The text and the bytes at fault.
    pub fn location(&self) -> Location {
        self.0.location
    }

    /// The line and column at fault.
    pub fn position(&self) -> Position {
        self.0.position
    }

    /// A JSON pointer to the value at fault, such as `/fields/1/type`. It is empty for the root and for bad JSON.
    pub fn path(&self) -> &str {
        &self.0.path
    }

    /// The full name that was used but never defined, if that is the cause: another text may supply it.
    pub fn undefined_name(&self) -> Option<&str> {
        self.0.undefined.as_deref()
    }

    fn at_path(&self) -> String {
        if self.0.path.is_empty() { String::new() } else { format!(" ({})", self.0.path) }
    }
}
