//! What each format provides behind [`Schema`].

use std::any::Any;

use crate::report::Report;
use crate::tags::Visitor;
use crate::{Error, Finding, Schema};

/// The form that a registry stores, and the parsed schema.
pub(crate) type Parsed = (String, Box<dyn Language>);

/// Findings carry byte ranges of the parsed text. Their lines and columns are filled in later.
pub(crate) trait Language: Any + Send + Sync {
    fn normalized(&self) -> Result<String, Error>;

    /// The text for a `format=` that this language knows.
    fn formatted(&self, _format: &str) -> Result<Option<String>, Error> {
        Ok(None)
    }

    /// A text that equivalent schemas share, if that is not simply the stored one.
    fn identity(&self) -> Option<String> {
        None
    }

    fn name(&self) -> Option<String>;

    fn field_names(&self) -> Vec<String>;

    fn lints(&self) -> Vec<Finding>;

    /// Shows `visitor` everything that can carry tags, and returns a text with the changes that it asks for.
    fn visit_tags(&self, source: &str, visitor: &mut Visitor<'_>) -> Result<String, Error>;

    /// Reports what this schema cannot read of `writer`, which has the same format. Fails only past a limit.
    fn compare(&self, writer: &Schema, report: &mut Report<'_>) -> Result<(), Error>;

    /// Warnings that take more than one earlier version to see.
    fn history_warnings(&self, _earlier: &[(i32, Schema)]) -> Vec<Finding> {
        Vec::new()
    }
}
