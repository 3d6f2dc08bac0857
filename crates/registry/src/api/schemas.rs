//! `/schemas`.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use tenon_schema::Format;
use tenon_schema::registry::{ContextId, ErrorCode, RegisteredSchema, SchemaId, SubjectVersion};

use super::{associations, view};
use crate::http::{Call, Outcome};
use crate::name;
use crate::refusal::{Refusal, Result};
use crate::state::{Entry, Shape};

pub(super) fn by_id(call: &Call) -> Result<Outcome> {
    view::reply(call, holder(call)?, Shape::ById).map(Outcome::Reply)
}

pub(super) fn text(call: &Call) -> Result<Outcome> {
    view::text(call, holder(call)?).map(Outcome::Reply)
}

pub(super) fn subjects(call: &Call) -> Result<Outcome> {
    Outcome::json(&call.page(version_in_each_subject(call)?.into_keys(), call.state.settings.subject_pages)?)
}

pub(super) fn versions(call: &Call) -> Result<Outcome> {
    let versions = version_in_each_subject(call)?.into_iter();
    let versions = versions.map(|(subject, version)| SubjectVersion { subject: subject.to_owned(), version });
    Outcome::json(&call.page(versions, call.state.settings.version_pages)?)
}

pub(super) fn by_guid(call: &Call) -> Result<Outcome> {
    let entry = with_guid(call).next().ok_or_else(|| not_found(call))?;
    view::reply(call, entry, Shape::ByGuid).map(Outcome::Reply)
}

pub(super) fn ids_of_guid(call: &Call) -> Result<Outcome> {
    let ids = with_guid(call).map(|entry| ContextId { context: entry.context().to_owned(), id: entry.id });
    Outcome::json(&ids.collect::<Vec<_>>())
}

pub(super) fn types(_: &Call) -> Result<Outcome> {
    Outcome::json(&Format::ALL)
}

pub(super) fn list(call: &Call) -> Result<Outcome> {
    let state = &call.state;
    let prefix = call.qualify(call.value("subjectPrefix").as_deref().unwrap_or_default());
    let (deleted, latest_only, rule_type) = (call.flag("deleted"), call.flag("latestOnly"), call.value("ruleType"));
    let filter = associations::Filter::of(call)?;
    let wants_associations =
        ["resourceType", "associationType", "lifecycle"].iter().any(|name| call.value(name).is_some());
    let associations = |subject| state.associations.of_subject(subject).filter(|held| filter.accepts(held));

    let entries = state
        .subjects(&prefix)
        .filter(|(subject, _)| match call.value("lifecycle") {
            None => true,
            Some(_) => associations(subject).next().is_some() == filter.lifecycle.is_some(),
        })
        .flat_map(|(subject, _)| {
            let visible = state.visible(subject, deleted);
            let older = if latest_only { visible.clone().count().saturating_sub(1) } else { 0 };
            visible.skip(older)
        })
        .filter(|entry| {
            rule_type.as_deref().is_none_or(|wanted| {
                entry.content.annotations().1.is_some_and(|rules| rules.iter().any(|rule| rule.rule_type == wanted))
            })
        });

    let mut aliases = HashMap::<String, Vec<String>>::new();
    if call.flag("aliases") {
        state.aliases().for_each(|(alias, target)| aliases.entry(target).or_default().push(alias.to_owned()));
    }
    let page = call.page(entries, state.settings.schema_pages)?.into_iter().map(|entry| RegisteredSchema {
        aliases: aliases.get(&*entry.subject).cloned().unwrap_or_default(),
        associations: associations(&entry.subject).filter(|_| wants_associations).cloned().collect(),
        ..entry.to_value(Shape::Version)
    });
    Outcome::json(&page.collect::<Vec<_>>())
}

/// The version that the path's ID means, given the `subject` that the query may name. Soft-deleted ones count.
fn holder(call: &Call) -> Result<&Entry> {
    let state = &call.state;
    let id = SchemaId(call.parameters[0].parse().map_err(|_| not_found(call))?);
    let subject = call.resolve(call.value("subject").as_deref().unwrap_or_default());
    let found = match name::split(&subject) {
        (context, "") => state.holders(context, id).next(),
        _ => state
            .in_any_context(&subject, |subject| state.versions(subject).iter().rfind(|entry| entry.id == id))
            .or_else(|| state.holders(name::DEFAULT_CONTEXT, id).next().filter(|_| !name::is_qualified(&subject))),
    };
    Ok(found.ok_or_else(|| not_found(call))?)
}

fn version_in_each_subject(call: &Call) -> Result<BTreeMap<&str, u32>> {
    let (entry, deleted) = (holder(call)?, call.flag("deleted"));
    let mut versions = BTreeMap::new();
    for holder in call.state.holders(entry.context(), entry.id).filter(|holder| deleted || !holder.deleted) {
        let version = versions.entry(&*holder.subject).or_default();
        *version = holder.version.max(*version);
    }
    Ok(versions)
}

/// A version with the path's GUID from each context that has one.
fn with_guid(call: &Call) -> impl Iterator<Item = &Arc<Entry>> {
    let guid = call.parameters[0].parse().ok();
    call.state.contexts().filter_map(move |context| call.state.with_guid(context, guid?))
}

fn not_found(call: &Call) -> Refusal {
    Refusal::new(ErrorCode::SCHEMA_NOT_FOUND, format_args!("Schema {} not found", call.parameters[0]))
}
