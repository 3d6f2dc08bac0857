//! Finds the version of a subject that a schema matches.

use std::sync::Arc;

use tenon_schema::registry::{Config, Definition, ErrorCode, Version};

use super::candidate::{Candidate, empty_schema};
use crate::refusal::{Refusal, Result};
use crate::state::{Entry, State};

/// Matches `sent` as it is, and then with the metadata and rules that registering it would inherit.
pub(crate) fn lookup<'a>(
    state: &'a State,
    subject: &str,
    sent: &Definition,
    normalize: bool,
    deleted: bool,
) -> Result<&'a Arc<Entry>> {
    let mut fault = None;
    let found = state.in_any_context(subject, |subject| {
        let versions = state.visible(subject, deleted);
        versions.clone().next()?;
        let config = config(state, subject, normalize);
        let parsed = match sent.schema.trim() {
            "" => Err(empty_schema()),
            _ => Candidate::parse(state, subject, sent, &config),
        };
        let mut candidate = parsed.map_err(|refusal| _ = fault.get_or_insert(refusal)).ok()?;
        candidate.find(state, versions.clone()).or_else(|| {
            let has_changed = candidate.inherit(state.entry(subject, Version::Latest, false), &config);
            has_changed.then(|| candidate.find(state, versions))?
        })
    });
    found.ok_or_else(|| {
        let otherwise = fault.unwrap_or_else(|| Refusal::new(ErrorCode::SCHEMA_NOT_FOUND, "Schema not found"));
        state.miss(subject, deleted, otherwise)
    })
}

/// The config in force, with the request's own `normalize` added.
pub(super) fn config(state: &State, subject: &str, normalize: bool) -> Config {
    let mut config = state.config(subject);
    if normalize {
        config.normalize = Some(true);
    }
    config
}
