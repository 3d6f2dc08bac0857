//! Decides soft and permanent deletes.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use tenon_schema::registry::{ErrorCode, Version};

use super::{Decision, check_writable};
use crate::name;
use crate::record::Record;
use crate::refusal::{Refusal, Result};
use crate::state::{Entry, State};

/// Deletes one version, and gives its number.
pub(crate) fn version(state: &State, subject: &str, version: Version, permanent: bool) -> Result<Decision<u32>> {
    let entry = state.entry(subject, version, true);
    let entry = entry.ok_or_else(|| state.miss(subject, true, Refusal::version_not_found(version)))?;
    check_writable(state, subject)?;
    let number = entry.version;
    let records = match (permanent, entry.deleted) {
        (false, true) => {
            let message = format!(
                "Subject '{subject}' Version {number} was soft deleted. Set permanent=true to delete permanently"
            );
            return Err(Refusal::new(ErrorCode::VERSION_SOFT_DELETED, message));
        }
        (true, false) => {
            let message =
                format!("Subject '{subject}' Version {number} was not deleted first before being permanently deleted");
            return Err(Refusal::new(ErrorCode::VERSION_NOT_SOFT_DELETED, message));
        }
        (false, false) => {
            check_unreferenced(state, &[entry], false)?;
            if state.live(subject).nth(1).is_none() {
                check_unassociated(state, subject)?;
            }
            vec![Record::Schema(Entry { deleted: true, ..Entry::clone(entry) })]
        }
        (true, true) => purge_with_settings(state, subject, &[entry])?,
    };
    Ok(Decision::new(records, number))
}

/// Deletes a subject, and gives the versions affected.
pub(crate) fn subject(state: &State, subject: &str, permanent: bool) -> Result<Decision<Vec<u32>>> {
    let highest = state.versions(subject).last().ok_or_else(|| Refusal::subject_not_found(subject))?.version;
    check_writable(state, subject)?;
    check_unassociated(state, subject)?;
    let doomed: Vec<_> = state.visible(subject, permanent).collect();
    let records = match (permanent, state.live(subject).next()) {
        (false, None) => {
            let message = format!("Subject '{subject}' was soft deleted. Set permanent=true to delete permanently");
            return Err(Refusal::new(ErrorCode::SUBJECT_SOFT_DELETED, message));
        }
        (true, Some(_)) => {
            let message = format!("Subject '{subject}' was not deleted first before being permanently deleted");
            return Err(Refusal::new(ErrorCode::SUBJECT_NOT_SOFT_DELETED, message));
        }
        (false, Some(_)) => {
            check_unreferenced(state, &doomed, false)?;
            // Compaction keeps only a subject's last such record, so it must also cover what earlier ones deleted.
            vec![Record::DeleteSubject { subject: subject.to_owned(), version: highest }]
        }
        (true, None) => purge_with_settings(state, subject, &doomed)?,
    };
    Ok(Decision::new(records, doomed.iter().map(|entry| entry.version).collect()))
}

/// Takes an empty context off the list. Its IDs stay used.
pub(crate) fn context(state: &State, context: &str) -> Result<Decision<()>> {
    if let Some((subject, _)) = state.subjects(&name::join(context, "")).next() {
        let message = format!("Context '{context}' is not empty: permanently delete '{subject}' and any other subject");
        return Err(Refusal::new(ErrorCode::CONTEXT_NOT_EMPTY, message));
    }
    let is_listed = context != name::DEFAULT_CONTEXT && state.has_context(context);
    let record = is_listed.then(|| Record::Context { context: context.to_owned(), listed: false });
    Ok(Decision::new(record.into_iter().collect(), ()))
}

/// Removes versions of one subject for good, and with the last of them its config and mode.
pub(super) fn purge_with_settings(state: &State, subject: &str, doomed: &[&Arc<Entry>]) -> Result<Vec<Record>> {
    let mut records = purge(state, doomed)?;
    if doomed.len() == state.versions(subject).len() {
        records.extend(state.own_mode(subject).map(|_| Record::Mode { scope: subject.to_owned(), mode: None }));
        records.extend(state.own_config(subject).map(|_| Record::Config { scope: subject.to_owned(), config: None }));
    }
    Ok(records)
}

/// Removes versions for good. The highest IDs are recorded first, so that no part of these records can free one.
pub(super) fn purge(state: &State, doomed: &[&Arc<Entry>]) -> Result<Vec<Record>> {
    check_unreferenced(state, doomed, true)?;
    let highest: BTreeMap<_, _> =
        doomed.iter().map(|entry| (entry.context(), state.highest_id(entry.context()))).collect();
    let marks = highest.into_iter().map(|(context, id)| Record::HighestId { context: context.to_owned(), id });
    let purges =
        doomed.iter().rev().map(|entry| Record::Purge { subject: Arc::clone(&entry.subject), version: entry.version });
    Ok(marks.chain(purges).collect())
}

/// Referrers that go together with their target do not count, nor do soft-deleted ones against a soft delete.
fn check_unreferenced(state: &State, doomed: &[&Arc<Entry>], permanent: bool) -> Result<()> {
    let going: HashSet<_> = doomed.iter().map(|entry| (&entry.subject, entry.version)).collect();
    for target in doomed {
        let referrers: BTreeSet<_> = state
            .referrers(target)
            .filter(|entry| (permanent || !entry.deleted) && !going.contains(&(&entry.subject, entry.version)))
            .take(10)
            .map(|entry| format!("'{}' version {}", entry.subject, entry.version))
            .collect();
        if !referrers.is_empty() {
            let message = format!(
                "One or more references exist to version {} of subject '{}'. Delete these first: {}",
                target.version,
                target.subject,
                Vec::from_iter(referrers).join(", ")
            );
            return Err(Refusal::new(ErrorCode::STILL_REFERENCED, message));
        }
    }
    Ok(())
}

fn check_unassociated(state: &State, subject: &str) -> Result<()> {
    let Some(association) = state.associations.of_subject(subject).next() else { return Ok(()) };
    let topic = &association.resource.name;
    let message = format!("Subject '{subject}' is associated with the topic '{topic}': delete the association first");
    Err(Refusal::new(ErrorCode::SUBJECT_ASSOCIATED, message))
}
