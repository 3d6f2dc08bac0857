//! Decides changes to associations.
//!
//! One request can register a schema and then link it, so its steps run on a [`Draft`] in which each sees the last.

use std::fmt::Display;

use tenon_schema::registry::{
    Association, AssociationEntry, AssociationOp, ErrorCode, Lifecycle, RegisteredSchema, Resource,
    ResourceAssociations, SchemaRequest,
};

use super::register::{Checked, Registration};
use super::{Decision, check_writable, delete, is_importing};
use crate::name;
use crate::record::Record;
use crate::refusal::{Refusal, Result};
use crate::state::{AssociationKey, Shape, State};

const TOPIC: &str = "topic";

/// A state with some records applied that are not yet written.
pub(crate) struct Draft {
    state: State,
    records: Vec<Record>,
    /// The source of new associations' GUIDs. The caller seeds it.
    random: fastrand::Rng,
}

impl Draft {
    pub(crate) fn new(state: &State, seed: u64) -> Self {
        Self { state: state.clone(), records: Vec::new(), random: fastrand::Rng::with_seed(seed) }
    }

    /// The decision, which for a dry run writes nothing.
    pub(crate) fn finish<T>(self, outcome: T, dry_run: bool) -> Decision<T> {
        Decision::new(if dry_run { Vec::new() } else { self.records }, outcome)
    }

    /// Applies every entry of `request` or none. Entries without an `opType` get `default_op`.
    pub(crate) fn write(
        &mut self,
        request: ResourceAssociations,
        default_op: AssociationOp,
        context: &str,
    ) -> Result<ResourceAssociations<RegisteredSchema>> {
        let (state, length) = (self.state.clone(), self.records.len());
        self.write_entries(request, default_op, context).inspect_err(|_| {
            self.state = state;
            self.records.truncate(length);
        })
    }

    /// Deletes a resource's associations of the given types, or of all types if none is given.
    pub(crate) fn delete(&mut self, resource_id: &str, types: &[String], cascade: bool) -> Result<()> {
        let held = self.state.associations.of_resource_id(resource_id);
        let doomed: Vec<_> =
            held.filter(|held| types.is_empty() || types.contains(&held.association_type)).cloned().collect();
        if doomed.is_empty() {
            return Err(not_found(resource_id));
        }
        for association in doomed {
            let subject = &association.subject;
            check_writable(&self.state, subject)?;
            self.push(Record::Association { key: (&association).into(), association: None });
            if association.lifecycle == Lifecycle::Strong {
                if !cascade {
                    return Err(frozen(&association, "set cascadeLifecycle=true to delete it with its subject"));
                }
                let versions: Vec<_> = self.state.versions(subject).iter().collect();
                let records = delete::purge_with_settings(&self.state, subject, &versions)?;
                records.into_iter().for_each(|record| self.push(record));
            }
        }
        Ok(())
    }

    fn write_entries(
        &mut self,
        request: ResourceAssociations,
        default_op: AssociationOp,
        context: &str,
    ) -> Result<ResourceAssociations<RegisteredSchema>> {
        let ResourceAssociations { mut resource, associations: entries } = request;
        if resource.kind.is_empty() {
            TOPIC.clone_into(&mut resource.kind);
        }
        validate(&resource, &entries)?;
        let mut associations = Vec::new();
        for entry in entries {
            match entry.op_type.unwrap_or(default_op) {
                AssociationOp::Delete => {
                    self.delete(&resource.id, &[type_of(&entry).to_owned()], entry.cascade_lifecycle == Some(true))?;
                }
                op => associations.push(self.link(&resource, entry, op == AssociationOp::Create, context)?),
            }
        }
        let lifecycles: Vec<_> =
            self.state.associations.of_resource_id(&resource.id).map(|held| held.lifecycle).collect();
        if lifecycles.iter().any(|lifecycle| *lifecycle != lifecycles[0]) {
            return Err(invalid("all associations of a resource must have the same lifecycle"));
        }
        Ok(ResourceAssociations { resource, associations })
    }

    fn link(
        &mut self,
        resource: &Resource,
        entry: AssociationEntry,
        is_create: bool,
        context: &str,
    ) -> Result<AssociationEntry<RegisteredSchema>> {
        let mut held = self.state.associations.of_resource_id(&resource.id);
        let old = held.find(|held| held.association_type == type_of(&entry)).cloned();
        drop(held);
        let mut new = describe(resource, &entry, old.as_ref().filter(|_| !is_create), context)?;
        let subject = new.subject.clone();
        let normalize = entry.normalize == Some(true);
        let registration =
            entry.schema.map(|request: SchemaRequest| Registration { subject, request, normalize, force: false });
        let checked = registration.as_ref().map(|registration| registration.check(&self.state));
        let is_same_schema = matches!(checked, None | Some(Ok(Checked::Present(_))));

        let is_repeat = old.as_ref().is_some_and(|old| {
            is_same_schema && (&old.subject, &old.resource, old.lifecycle) == (&new.subject, resource, new.lifecycle)
        });
        if !is_repeat {
            check_writable(&self.state, &new.subject)?;
            match &old {
                Some(Association { association_type, .. }) if is_create => {
                    let message = format!("Topic '{}' already has a {association_type} association", resource.name);
                    return Err(Refusal::new(ErrorCode::ASSOCIATION_EXISTS, message));
                }
                Some(old) if old.frozen => return Err(frozen(old, "delete it and create another")),
                Some(old) => self.push(Record::Association { key: old.into(), association: None }),
                None => {}
            }
            self.check_subject(&new, is_create && registration.is_some(), is_same_schema)?;
        }

        let mut schema = None;
        if let (Some(registration), Some(checked)) = (registration, checked) {
            let Decision { records, outcome } = registration.commit(&self.state, checked?)?;
            records.into_iter().for_each(|record| self.push(record));
            schema = Some(RegisteredSchema { ts: None, ..outcome.entry.to_value(Shape::Version) });
        }
        let written = summary(&new, schema);
        if !is_repeat {
            let guid = uuid::Builder::from_random_bytes(self.random.u128(..).to_be_bytes()).into_uuid();
            (new.guid, new.create_ts) = old.map_or((guid.to_string(), None), |old| (old.guid, old.create_ts));
            self.push(Record::Association { key: AssociationKey::from(&new), association: Some(Box::new(new)) });
        }
        Ok(written)
    }

    fn check_subject(&self, new: &Association, creates_schema: bool, is_same_schema: bool) -> Result<()> {
        let (state, subject) = (&self.state, &new.subject);
        let is_strong = new.lifecycle == Lifecycle::Strong;
        if let Some(other) = state.associations.of_subject(subject).next() {
            let message = format!("Subject '{subject}' is already associated with topic '{}'", other.resource.name);
            match other.lifecycle {
                Lifecycle::Strong => return Err(Refusal::new(ErrorCode::SUBJECT_STRONGLY_ASSOCIATED, message)),
                Lifecycle::Weak if is_strong => return Err(Refusal::new(ErrorCode::SUBJECT_ASSOCIATED, message)),
                Lifecycle::Weak => {}
            }
        }
        let is_live = state.live(subject).next().is_some();
        if is_strong && !creates_schema && !is_importing(state, subject) {
            Err(invalid("a strong association is made only by a create that has a `schema`"))
        } else if is_strong && is_live && !is_same_schema {
            Err(invalid(format_args!("subject '{subject}' already holds another schema")))
        } else if is_strong && state.versions(subject).iter().any(|entry| state.referrers(entry).next().is_some()) {
            Err(invalid(format_args!("other schemas refer to subject '{subject}'")))
        } else if !creates_schema && !is_live {
            let message = format!("Subject '{subject}' has no live version: register a schema there first");
            Err(Refusal::new(ErrorCode::NO_LIVE_VERSION, message))
        } else {
            Ok(())
        }
    }

    fn push(&mut self, record: Record) {
        self.state.apply(record.clone(), 0);
        self.records.push(record);
    }
}

/// An association as the responses to writes and batches give it.
pub(crate) fn summary(
    association: &Association,
    schema: Option<RegisteredSchema>,
) -> AssociationEntry<RegisteredSchema> {
    AssociationEntry {
        subject: Some(association.subject.clone()),
        association_type: Some(association.association_type.clone()),
        lifecycle: Some(association.lifecycle),
        frozen: Some(association.frozen),
        schema,
        ..AssociationEntry::default()
    }
}

pub(crate) fn invalid(reason: impl Display) -> Refusal {
    Refusal::new(ErrorCode::INVALID_ASSOCIATION, format_args!("Invalid association: {reason}"))
}

pub(crate) fn not_found(resource_id: &str) -> Refusal {
    Refusal::new(ErrorCode::ASSOCIATION_NOT_FOUND, format_args!("No such association for resource '{resource_id}'."))
}

fn frozen(association: &Association, advice: &str) -> Refusal {
    let message = format!("The association of subject '{}' is frozen: {advice}", association.subject);
    Refusal::new(ErrorCode::ASSOCIATION_FROZEN, message)
}

fn type_of(entry: &AssociationEntry) -> &str {
    entry.association_type.as_deref().filter(|kind| !kind.is_empty()).unwrap_or("value")
}

fn validate(resource: &Resource, entries: &[AssociationEntry]) -> Result<()> {
    let required =
        [("resourceName", &resource.name), ("resourceNamespace", &resource.namespace), ("resourceId", &resource.id)];
    if let Some((field, _)) = required.iter().find(|(_, text)| text.is_empty() || text.contains(char::is_control)) {
        return Err(invalid(format_args!("`{field}` is required, and may hold no control character")));
    }
    if resource.kind != TOPIC {
        return Err(invalid("`resourceType` must be `topic`"));
    }
    match entries.iter().map(type_of).collect::<Vec<_>>()[..] {
        ["key" | "value"] | ["key", "value"] | ["value", "key"] => Ok(()),
        _ => Err(invalid("`associations` must have one entry of type `key`, one of type `value`, or both")),
    }
}

/// The association that `entry` asks for. What it leaves out comes from `old`, or else from the defaults.
fn describe(
    resource: &Resource,
    entry: &AssociationEntry,
    old: Option<&Association>,
    context: &str,
) -> Result<Association> {
    let implied = entry.schema.as_ref().map(|_| Lifecycle::Strong);
    let lifecycle = entry.lifecycle.or(implied).or(old.map(|old| old.lifecycle)).unwrap_or_default();
    let is_strong = lifecycle == Lifecycle::Strong;
    let association_type = type_of(entry).to_owned();
    let owned = format!(":.{}:{}-{association_type}", resource.namespace, resource.name);
    let given = entry.subject.as_deref().filter(|subject| !subject.is_empty());
    let subject = match given.map(|subject| name::qualify(subject, context)) {
        Some(subject) if is_strong && subject != owned => {
            return Err(invalid(format_args!("the subject of this strong association must be '{owned}'")));
        }
        Some(subject) => subject,
        None if is_strong => owned,
        None => old.ok_or_else(|| invalid("a weak association needs a `subject`"))?.subject.clone(),
    };
    name::check_subject(&subject)?;
    if entry.frozen.is_some_and(|frozen| frozen != is_strong) {
        return Err(invalid("strong associations are always frozen, and weak ones never"));
    }
    if entry.schema.is_some() && !is_strong {
        return Err(invalid("a weak association takes no `schema`: register it first"));
    }
    let resource = resource.clone();
    Ok(Association { subject, resource, association_type, lifecycle, frozen: is_strong, ..Association::default() })
}
