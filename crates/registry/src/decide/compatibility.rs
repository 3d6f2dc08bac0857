//! Chooses the versions that a new schema must agree with, and reports how it does not.

use std::collections::BTreeSet;
use std::sync::Arc;

use tenon_schema::registry::{Compatibility, Config, Definition, Metadata, Version};
use tenon_schema::{Finding, Level};

use super::candidate::{Candidate, property};
use super::lookup;
use crate::refusal::{Refusal, Result};
use crate::state::{Entry, State};

const RESERVED_PROPERTY: &str = "confluent:reserved";

/// Tests `sent` against one version, or with `None` against those that the level names. Nothing is inherited.
pub(crate) fn test(
    state: &State,
    subject: &str,
    version: Option<Version>,
    sent: &Definition,
    normalize: bool,
) -> Result<Compatibility> {
    let earlier: Vec<_> = match version {
        None => state.live(subject).collect(),
        Some(Version::Latest) => state.live(subject).next_back().into_iter().collect(),
        Some(version) => vec![state.entry(subject, version, false).ok_or_else(|| Refusal::version_not_found(version))?],
    };
    if sent.schema.trim().is_empty() {
        return Err(super::candidate::empty_schema());
    }
    let config = lookup::config(state, subject, normalize);
    let mut candidate = Candidate::parse(state, subject, sent, &config)?;
    match candidate.fault.take() {
        Some(fault) => Err(fault),
        None => check(state, &candidate, earlier.into_iter(), &config),
    }
}

/// Compares `candidate` with `earlier`, which is in ascending order.
pub(super) fn check<'a>(
    state: &State,
    candidate: &Candidate,
    earlier: impl DoubleEndedIterator<Item = &'a Arc<Entry>>,
    config: &Config,
) -> Result<Compatibility> {
    let level = config.level.unwrap_or_default();
    let validates_fields = config.validate_fields.unwrap_or(state.settings.validate_fields);
    let mut newest_first = earlier.rev().peekable();
    let mut findings = if validates_fields { reserved_fields(candidate, newest_first.peek().copied()) } else { vec![] };
    let mut messages: Vec<_> = findings.iter().map(|finding| finding.message.clone()).collect();

    let is_in_group = |entry: &&Arc<Entry>| {
        config.compatibility_group.as_deref().is_none_or(|key| {
            property(entry.content.annotations().0.as_ref(), key)
                == property(candidate.definition.metadata.as_ref(), key)
        })
    };
    let count = match level {
        Level::None => 0,
        _ if level.is_transitive() => usize::MAX,
        _ => 1,
    };
    let parse = |entry: &Arc<Entry>| Ok((entry.version.cast_signed(), state.parse(entry)?));
    let mut compared = newest_first.filter(is_in_group).take(count).map(parse).collect::<Result<Vec<_>>>()?;
    compared.reverse();
    let verdict = tenon_schema::check(&candidate.schema, &compared, level, config.policy.unwrap_or_default());

    findings.extend(verdict.findings);
    findings.extend(candidate.schema.lints());
    messages.extend(verdict.messages);
    let is_compatible = !findings.iter().any(Finding::is_error);
    if !is_compatible {
        messages.push(format!("{{validateFields: '{validates_fields}', compatibility: '{level}'}}"));
    }
    Ok(Compatibility { is_compatible, messages: Some(messages), findings })
}

fn reserved_fields(candidate: &Candidate, latest: Option<&Arc<Entry>>) -> Vec<Finding> {
    let reserved = reserved_names(candidate.definition.metadata.as_ref());
    let before = latest.and_then(|entry| entry.content.annotations().0);
    let dropped = reserved_names(before.as_ref()).into_iter().filter(|name| !reserved.contains(name)).map(|name| {
        let message = format!("The new schema no longer reserves the field name '{name}'");
        let mut finding =
            Finding::error("reserved-name-dropped", name, message, format!("keep it in `{RESERVED_PROPERTY}`"));
        finding.version = latest.map(|entry| entry.version.cast_signed());
        finding
    });
    let used = candidate.schema.field_names().into_iter().filter(|name| reserved.contains(name.as_str())).map(|name| {
        let message = format!("The new schema has a field that conflicts with the reserved field '{name}'");
        Finding::error("reserved-name-used", name, message, "give the field another name")
    });
    dropped.chain(used).collect()
}

fn reserved_names(metadata: Option<&Metadata>) -> BTreeSet<&str> {
    let list = property(metadata, RESERVED_PROPERTY).unwrap_or_default();
    list.split(',').map(str::trim).filter(|name| !name.is_empty()).collect()
}
