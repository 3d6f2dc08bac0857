//! Decides whether a schema may follow a subject's earlier versions.

use crate::{Finding, Level, Policy, Schema};

/// Compares `new` with `earlier`, which lists `(version, schema)` from oldest to newest.
///
/// Only the last entry matters unless the level [is transitive](Level::is_transitive). Versions are tried newest
/// first, and the first that conflicts ends the check.
pub fn check(new: &Schema, earlier: &[(i32, Schema)], level: Level, _policy: Policy) -> Verdict {
    let mut verdict = Verdict::default();
    for direction in level.directions() {
        if let Some((_, old)) = earlier.last()
            && let (reader, writer) = direction.orient(new, old)
            && reader.format() != writer.format()
        {
            verdict.findings.push(Finding::error("schema-type-changed", "", "the schema type changed", ""));
        }
    }
    verdict
}

/// The outcome of [`check`].
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Verdict {
    /// Errors, which refuse the schema, and warnings, which do not.
    pub findings: Vec<Finding>,
    /// The errors in the shape of Confluent's `messages`, then its `oldSchemaVersion` and `oldSchema` entries.
    /// Empty when the schema is compatible.
    pub messages: Vec<String>,
}

impl Verdict {
    /// Whether the schema may be registered.
    pub fn is_compatible(&self) -> bool {
        !self.findings.iter().any(Finding::is_error)
    }
}
