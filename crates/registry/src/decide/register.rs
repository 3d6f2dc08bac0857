//! Decides a registration, in two steps.
//!
//! [`Registration::check`] parses and compares, which can be slow, so it runs on a snapshot and away from the writer.
//! [`Registration::commit`] assigns the ID against the newest state, and checks again only if something that the first
//! step relied on has changed since.

use std::sync::Arc;

use tenon_schema::Finding;
use tenon_schema::registry::{Config, ErrorCode, SchemaId, SchemaRequest, Version};

use super::candidate::{Candidate, VERSION_PROPERTY, empty_schema, property};
use super::{Decision, check_writable, compatibility, is_importing, lookup, rules};
use crate::name;
use crate::record::Record;
use crate::refusal::{Refusal, Result};
use crate::state::{Content, Entry, Stamp, State};

/// IDs and versions are Java `int`s to every client.
const MAX_NUMBER: u32 = i32::MAX as u32;

pub(crate) struct Registration {
    pub(crate) subject: String,
    pub(crate) request: SchemaRequest,
    pub(crate) normalize: bool,
    /// Skips the compatibility check.
    pub(crate) force: bool,
}

pub(crate) enum Checked {
    /// The subject already has the schema, and nothing is to be written.
    Present(Arc<Entry>),
    New(Approved),
}

/// Proof that a schema passed its checks in a state with this stamp. Only `check` makes one.
pub(crate) struct Approved {
    stamp: Stamp,
    version: u32,
    /// The ID that an import asks for.
    id: Option<SchemaId>,
    content: Arc<Content>,
    warnings: Vec<Finding>,
}

pub(crate) struct Registered {
    pub(crate) entry: Entry,
    pub(crate) warnings: Vec<Finding>,
}

impl Registration {
    pub(crate) fn check(&self, state: &State) -> Result<Checked> {
        name::check_subject(&self.subject)?;
        if self.request.definition.schema.trim().is_empty() && self.changes_nothing() {
            return Err(empty_schema());
        }
        self.request.definition.rule_set.iter().try_for_each(rules::validate)?;
        if is_importing(state, &self.subject) { self.check_import(state) } else { self.check_evolution(state) }
    }

    pub(crate) fn commit(&self, state: &State, checked: Checked) -> Result<Decision<Registered>> {
        let Approved { version, id, content, warnings, .. } = match checked {
            Checked::New(approved) if approved.stamp == state.stamp(&self.subject) => approved,
            Checked::New(_) => return self.commit(state, self.check(state)?),
            Checked::Present(entry) => {
                return Ok(Decision::new(vec![], Registered { entry: Entry::clone(&entry), warnings: vec![] }));
            }
        };
        let context = name::context_of(&self.subject);
        let is_import = id.is_some();
        let id = assign_id(state, context, &content, id)?;
        let entry = Entry { subject: self.subject.as_str().into(), version, id, content, deleted: false, ts: 0 };

        let mut records = Vec::new();
        if !state.has_context(context) {
            records.push(Record::Context { context: context.to_owned(), listed: true });
        }
        records.push(Record::Schema(entry.clone()));
        // The schema moves from its soft-deleted versions to the new one. An import keeps the history as it is given.
        let replaced = state.versions(&self.subject).iter().filter(|old| !is_import && old.deleted && old.id == id);
        records.extend(
            replaced
                .filter(|old| state.referrers(old).next().is_none())
                .map(|old| Record::Purge { subject: Arc::clone(&old.subject), version: old.version }),
        );
        Ok(Decision::new(records, Registered { entry, warnings }))
    }

    fn check_evolution(&self, state: &State) -> Result<Checked> {
        let Self { subject, request, .. } = self;
        let config = lookup::config(state, subject, self.normalize);
        let parsed = Candidate::parse(state, subject, &request.definition, &config);
        // A repeat succeeds whatever the mode.
        if !self.edits_tags()
            && !has_layers(&config)
            && !request.definition.schema.trim().is_empty()
            && let Ok(candidate) = &parsed
            && let Some(entry) = self.find(state, candidate)
        {
            return Ok(Checked::Present(entry));
        }
        check_writable(state, subject)?;
        if self.id().is_some() {
            return Err(Refusal::not_permitted(format_args!(
                "Subject {subject} is not in import mode: leave out `id`, or set its mode to IMPORT"
            )));
        }

        let mut candidate = parsed?;
        let latest = state.entry(subject, Version::Latest, false);
        if let Some(latest) = latest.filter(|_| request.propagate_schema_tags) {
            candidate.set_schema(candidate.schema.with_tags_of(&state.parse(latest)?)?, &config);
        }
        if self.edits_tags() {
            let tagged = candidate.schema.with_tags(&request.schema_tags_to_add, &request.schema_tags_to_remove)?;
            candidate.set_schema(tagged, &config);
        }
        candidate.inherit(latest, &config);
        if let Some(entry) = self.find(state, &candidate) {
            return Ok(Checked::Present(entry));
        }
        if let Some(fault) = candidate.fault.take() {
            return Err(fault);
        }

        let version = next_version(state, subject)?;
        if let Some(asked) = self.version().filter(|asked| *asked != version) {
            return Err(Refusal::invalid_schema(format_args!(
                "version {asked} was asked for, and the subject's next version is {version}"
            )));
        }
        if request.version.is_some_and(|version| version != 0)
            || self.edits_tags()
            || property(candidate.definition.metadata.as_ref(), VERSION_PROPERTY).is_some()
        {
            candidate.set_version_property(version);
        }
        let warnings = if self.force { Vec::new() } else { self.check_compatibility(state, &candidate, &config)? };
        Ok(self.approve(state, candidate, version, warnings))
    }

    fn check_import(&self, state: &State) -> Result<Checked> {
        let subject = &self.subject;
        let config = Config { validate_new_schemas: Some(false), ..Config::default() };
        let candidate = Candidate::parse(state, subject, &self.request.definition, &config)?;
        let Some(id) = self.id() else {
            let refusal = || format!("Subject {subject} is not in read-write mode: an import must give an `id`");
            return self.find(state, &candidate).map(Checked::Present).ok_or_else(|| Refusal::not_permitted(refusal()));
        };
        let is_same = |entry: &&Arc<Entry>| entry.id == id && entry.content == *candidate.content();
        let held = match self.version() {
            Some(version) => state.entry(subject, version.into(), true),
            None => state.live(subject).rfind(is_same),
        };
        match held {
            Some(entry) if !is_same(&entry) => Err(Refusal::not_permitted(format_args!(
                "Version {} of subject {subject} already holds another schema or ID: delete it permanently first",
                entry.version
            ))),
            Some(entry) if !entry.deleted => Ok(Checked::Present(Arc::clone(entry))),
            _ => {
                let version = self.version().map_or_else(|| next_version(state, subject), Ok)?;
                Ok(self.approve(state, candidate, version, Vec::new()))
            }
        }
    }

    /// Returns the warnings.
    fn check_compatibility(&self, state: &State, candidate: &Candidate, config: &Config) -> Result<Vec<Finding>> {
        let report = compatibility::check(state, candidate, state.live(&self.subject), config)?;
        if report.is_compatible {
            return Ok(report.findings);
        }
        let message = format!(
            "Schema being registered is incompatible with an earlier schema for subject \"{}\", details: [{}]",
            self.subject,
            report.messages.unwrap_or_default().join(", ")
        );
        Err(Refusal::new(ErrorCode::INCOMPATIBLE, message).with_findings(report.findings))
    }

    fn approve(&self, state: &State, candidate: Candidate, version: u32, warnings: Vec<Finding>) -> Checked {
        let content = Arc::clone(candidate.content());
        state.remember(&content, candidate.schema);
        Checked::New(Approved { stamp: state.stamp(&self.subject), version, id: self.id(), content, warnings })
    }

    /// The live version that makes this request a repeat.
    fn find(&self, state: &State, candidate: &Candidate) -> Option<Arc<Entry>> {
        let live = state.live(&self.subject);
        let latest = live.clone().next_back()?.version;
        let eligible = live.filter(|entry| {
            self.id().is_none_or(|id| id == entry.id)
                && match self.request.version {
                    Some(1..) => false,
                    Some(..=-1) => entry.version == latest,
                    _ => true,
                }
        });
        candidate.find(state, eligible).cloned()
    }

    fn id(&self) -> Option<SchemaId> {
        u32::try_from(self.request.id?).ok().map(SchemaId)
    }

    fn version(&self) -> Option<u32> {
        u32::try_from(self.request.version?).ok().filter(|version| *version > 0)
    }

    fn edits_tags(&self) -> bool {
        !self.request.schema_tags_to_add.is_empty() || !self.request.schema_tags_to_remove.is_empty()
    }

    /// Whether the request would only copy the latest version, as does a bare schema posted without its wrapper.
    fn changes_nothing(&self) -> bool {
        let SchemaRequest { definition, version, .. } = &self.request;
        definition.metadata.is_none() && definition.rule_set.is_none() && version.is_none() && !self.edits_tags()
    }
}

fn has_layers(config: &Config) -> bool {
    config.default_metadata.is_some()
        || config.override_metadata.is_some()
        || config.default_rule_set.is_some()
        || config.override_rule_set.is_some()
}

fn next_version(state: &State, subject: &str) -> Result<u32> {
    after(state.versions(subject).last().map_or(0, |entry| entry.version), "version")
}

/// An ID, and within a context a GUID, never stands for two schemas.
fn assign_id(state: &State, context: &str, content: &Arc<Content>, asked: Option<SchemaId>) -> Result<SchemaId> {
    let namesake = state.with_guid(context, content.guid);
    if let Some(Entry { subject, version, .. }) = namesake.filter(|entry| entry.content != *content).map(Arc::as_ref) {
        return Err(Refusal::invalid_schema(format_args!(
            "it would share its GUID with version {version} of subject '{subject}', which is a different schema; \
             add a description or a metadata property to tell them apart"
        )));
    }
    match (asked, namesake) {
        (Some(id), _) if state.holders(context, id).next().is_some_and(|holder| holder.content != *content) => {
            Err(Refusal::not_permitted(format_args!("Overwrite new schema with id {id} is not permitted.")))
        }
        (Some(id), _) => Ok(id),
        (None, Some(entry)) => Ok(entry.id),
        (None, None) => after(state.highest_id(context).0, "ID").map(SchemaId),
    }
}

fn after(highest: u32, what: &str) -> Result<u32> {
    if highest >= MAX_NUMBER {
        return Err(Refusal::not_permitted(format_args!("No {what} is left after {MAX_NUMBER}")));
    }
    Ok(highest + 1)
}
