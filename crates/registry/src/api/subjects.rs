//! `/subjects` and `/compatibility`.

use std::collections::BTreeSet;

use serde::Serialize;
use tenon_schema::Finding;
use tenon_schema::registry::{
    Compatibility, Definition, ErrorCode, RegisteredSchema, RuleSet, SchemaRequest, TagRequest, Version,
};

use super::view;
use crate::decide::register::{Checked, Registered, Registration};
use crate::decide::{Decision, compatibility, delete, lookup, rules};
use crate::http::{Call, Outcome, Reply};
use crate::options::PageSize;
use crate::refusal::{Refusal, Result};
use crate::state::{Entry, Shape};

pub(super) fn list(call: &Call) -> Result<Outcome> {
    let everywhere = if call.context.is_some() { "" } else { ":*:" };
    let prefix = call.qualify(call.value("subjectPrefix").as_deref().unwrap_or(everywhere));
    let (deleted, deleted_only) = (call.flag("deleted"), call.flag("deletedOnly"));
    let subjects = call.state.subjects(&prefix).filter(|(_, versions)| {
        let is_deleted = versions.iter().all(|entry| entry.deleted);
        if deleted_only { is_deleted } else { deleted || !is_deleted }
    });
    Outcome::json(&call.page(subjects.map(|(subject, _)| subject), call.state.settings.subject_pages)?)
}

pub(super) fn versions(call: &Call) -> Result<Outcome> {
    let as_negative = call.flag("deletedAsNegative");
    let deleted_only = call.flag("deletedOnly") && !as_negative;
    let mut visible =
        call.state.visible(call.subject(), call.flag("deleted") || as_negative || deleted_only).peekable();
    visible.peek().ok_or_else(|| Refusal::subject_not_found(call.subject()))?;
    let numbers = visible
        .filter(|entry| entry.deleted || !deleted_only)
        .map(|entry| i64::from(entry.version) * if entry.deleted && as_negative { -1 } else { 1 });
    Outcome::json(&call.page(numbers, call.state.settings.version_pages)?)
}

pub(super) fn version(call: &Call) -> Result<Outcome> {
    view::reply(call, find(call, call.flag("deleted"))?, Shape::Version).map(Outcome::Reply)
}

pub(super) fn version_text(call: &Call) -> Result<Outcome> {
    view::text(call, find(call, call.flag("deleted"))?).map(Outcome::Reply)
}

pub(super) fn referenced_by(call: &Call) -> Result<Outcome> {
    let deleted = call.flag("deleted");
    let referrers = call.state.referrers(find(call, true)?).filter(|entry| deleted || !entry.deleted);
    Outcome::json(&call.page(referrers.map(|entry| entry.id).collect::<BTreeSet<_>>(), PageSize::THOUSAND)?)
}

pub(super) fn with_metadata(call: &Call) -> Result<Outcome> {
    let (subject, deleted) = (call.subject(), call.flag("deleted"));
    let wanted: Vec<_> = call.values("key").zip(call.values("value")).collect();
    let found = call.state.visible(subject, deleted).rfind(|entry| {
        let properties = entry.content.annotations().0.unwrap_or_default().properties;
        wanted.iter().all(|(key, value)| properties.get(&**key).is_some_and(|held| held == value))
    });
    let missing = || call.state.miss(subject, deleted, Refusal::new(ErrorCode::SCHEMA_NOT_FOUND, "Schema not found"));
    view::reply(call, found.ok_or_else(missing)?, Shape::Version).map(Outcome::Reply)
}

pub(super) fn lookup(call: &Call) -> Result<Outcome> {
    let sent = call.schema_request()?.definition;
    let entry = lookup::lookup(&call.state, call.subject(), &sent, call.flag("normalize"), call.flag("deleted"))?;
    matched(call, &sent, entry, Shape::Version)
}

pub(super) fn register(call: &Call) -> Result<Outcome> {
    submit(call, call.schema_request()?)
}

pub(super) fn tag(call: &Call) -> Result<Outcome> {
    let TagRequest {
        new_version,
        tags_to_add,
        tags_to_remove,
        metadata,
        mut rule_set,
        rules_to_merge,
        rules_to_remove,
    } = call.json()?;
    let (subject, version) = (call.subject(), call.version()?);
    let base = call.state.entry(subject, version, false);
    let base = base.ok_or_else(|| call.state.miss(subject, false, Refusal::version_not_found(version)))?;
    if rules_to_merge.is_some() || !rules_to_remove.is_empty() {
        if rule_set.is_some() {
            return Err(rules::invalid("give either `ruleSet`, or `rulesToMerge` and `rulesToRemove`"));
        }
        let latest = call.state.entry(subject, Version::Latest, false).and_then(|entry| entry.content.annotations().1);
        let mut merged = RuleSet::overlaid(latest.unwrap_or_default(), rules_to_merge.unwrap_or_default());
        merged.retain(|rule| !rules_to_remove.contains(&rule.name));
        rule_set = Some(merged);
    }
    let base = base.content.definition();
    let request = SchemaRequest {
        definition: Definition { metadata: metadata.or(base.metadata), rule_set, ..base },
        // An edit that leads back to an earlier version's text must still become the latest.
        version: new_version.filter(|version| *version > 0).or(Some(-1)),
        schema_tags_to_add: tags_to_add,
        schema_tags_to_remove: tags_to_remove,
        ..SchemaRequest::default()
    };
    submit(call, request)
}

pub(super) fn test(call: &Call) -> Result<Outcome> {
    let version = (!call.parameters[1].is_empty()).then(|| call.version()).transpose()?;
    let sent = call.schema_request()?.definition;
    let tested = compatibility::test(&call.state, call.subject(), version, &sent, call.flag("normalize"));
    Outcome::json(&match tested {
        Ok(report) if call.flag("verbose") => report,
        Ok(Compatibility { is_compatible, .. }) => Compatibility { is_compatible, ..Compatibility::default() },
        Err(Refusal(error)) if call.flag("verbose") && error.error_code == ErrorCode::INVALID_SCHEMA => {
            Compatibility { is_compatible: false, messages: Some(vec![error.message]), findings: error.findings }
        }
        Err(refusal) => return Err(refusal),
    })
}

pub(super) fn delete(call: &Call) -> Result<Outcome> {
    let (subject, permanent) = (call.subject().to_owned(), call.flag("permanent"));
    Outcome::write(move |state| Ok(delete::subject(state, &subject, permanent)?.map(|versions| Reply::json(&versions))))
}

pub(super) fn delete_version(call: &Call) -> Result<Outcome> {
    let (subject, version, permanent) = (call.subject().to_owned(), call.version()?, call.flag("permanent"));
    Outcome::write(move |state| {
        Ok(delete::version(state, &subject, version, permanent)?.map(|version| Reply::json(&version)))
    })
}

fn find(call: &Call, deleted: bool) -> Result<&Entry> {
    let (state, version) = (&call.state, call.version()?);
    let found = state.in_any_context(call.subject(), |subject| state.entry(subject, version, deleted));
    Ok(found.ok_or_else(|| state.miss(call.subject(), deleted, Refusal::version_not_found(version)))?)
}

fn submit(call: &Call, request: SchemaRequest) -> Result<Outcome> {
    #[derive(Serialize)]
    struct WithFindings {
        #[serde(flatten)]
        schema: RegisteredSchema,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        findings: Vec<Finding>,
    }
    let (normalize, force) = (call.flag("normalize"), call.flag("force"));
    let registration = Registration { subject: call.subject().to_owned(), request, normalize, force };
    let checked = match registration.check(&call.state)? {
        Checked::Present(entry) => return matched(call, &registration.request.definition, &entry, Shape::Registered),
        checked => checked,
    };
    let format = call.value("format").map(String::from);
    Outcome::write(move |state| {
        let Decision { records, outcome: Registered { entry, warnings } } = registration.commit(state, checked)?;
        let reply = if format.is_none() && warnings.is_empty() {
            entry.json(Shape::Registered).into()
        } else {
            let schema = view::formatted(state, &entry, Shape::Registered, format.as_deref())?;
            Reply::json(&WithFindings { schema, findings: warnings })
        };
        Ok(Decision::new(records, reply))
    })
}

/// The reply for a schema that is already there. It is repeatable unless it depends on more than the subject.
fn matched(call: &Call, sent: &Definition, entry: &Entry, shape: Shape) -> Result<Outcome> {
    let reply = view::reply(call, entry, shape)?;
    let is_repeatable = *entry.subject == *call.subject()
        && sent.references.iter().all(|reference| reference.version > 0)
        && !call.flag("fetchMaxId");
    Ok(if is_repeatable { Outcome::Repeatable(reply) } else { Outcome::Reply(reply) })
}
