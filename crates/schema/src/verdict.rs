//! Decides whether a schema may follow a subject's earlier versions.

use foldhash::HashSet;

use crate::limits::Budget;
use crate::report::Report;
use crate::{Direction, Finding, Level, Policy, Schema};

/// How many characters of the old schema Confluent's messages quote.
const QUOTED_CHARACTERS: usize = 10_240;

/// Compares `new` with `earlier`, which lists `(version, schema)` from oldest to newest.
///
/// Only the last entry decides the verdict unless the level [is transitive](Level::is_transitive). Versions are tried
/// newest first, and the first that conflicts ends the check. At any level but `NONE`, every entry is searched for a
/// Protobuf field number that the new schema reuses.
///
/// ```
/// use tenon_schema::{Format, Level, Policy, Schema, Strictness, check};
///
/// let parse = |text| Schema::parse(Format::Avro, text, &[], Strictness::Strict);
/// let earlier = [(1, parse(r#""int""#)?)];
///
/// assert!(check(&parse(r#""long""#)?, &earlier, Level::Backward, Policy::Strict).is_compatible());
/// # Ok::<(), tenon_schema::Error>(())
/// ```
pub fn check(new: &Schema, earlier: &[(i32, Schema)], level: Level, policy: Policy) -> Verdict {
    let new = new.as_written();
    let mut verdict = Verdict::default();
    for (version, old) in earlier.iter().rev().take(if level.is_transitive() { usize::MAX } else { 1 }) {
        let directions = level.directions();
        // A change of format is one fact, whichever way the level looks.
        let count = if new.format() == old.format() { directions.len() } else { 1 };
        for &direction in directions.iter().take(count) {
            let (findings, messages) = compare(new, old, direction, policy);
            verdict.findings.extend(findings.into_iter().map(|finding| Finding { version: Some(*version), ..finding }));
            verdict.messages.extend(messages);
        }
        if !verdict.messages.is_empty() {
            verdict.messages.extend([format!("{{oldSchemaVersion: {version}}}"), quote(old.text())]);
            break;
        }
    }
    if level != Level::None {
        verdict.findings.extend(new.rules().history_warnings(earlier));
    }
    let mut warned = HashSet::default();
    verdict
        .findings
        .retain(|finding| finding.is_error() || warned.insert((finding.rule.clone(), finding.path.clone())));
    verdict.findings = verdict.findings.into_iter().map(|finding| new.locate(finding)).collect();
    verdict.findings.sort_by_key(|finding| !finding.is_error());
    verdict
}

/// The outcome of [`check`].
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Verdict {
    /// Errors, which refuse the schema, and then warnings, which do not.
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

fn compare(new: &Schema, old: &Schema, direction: Direction, policy: Policy) -> (Vec<Finding>, Vec<String>) {
    if new.format() != old.format() {
        let message = format!("the schema type changed from {} to {}", old.format(), new.format());
        let finding = Finding::error("schema-type-changed", "", message, "register it under a new subject");
        return (vec![finding], vec!["Incompatible because of different schema type".to_owned()]);
    }
    let budget = Budget::new();
    let mut report = Report::new(direction, policy, &budget);
    let (reader, writer) = direction.orient(new, old);
    match reader.rules().compare(writer, &mut report) {
        Ok(()) => (report.findings, report.messages),
        Err(error) => (vec![Finding { position: None, ..error.finding().clone() }], vec![error.to_string()]),
    }
}

fn quote(text: &str) -> String {
    match text.char_indices().nth(QUOTED_CHARACTERS) {
        Some((end, _)) => format!("{{oldSchema: <truncated> '{}...'}}", &text[..end]),
        None => format!("{{oldSchema: '{text}'}}"),
    }
}
