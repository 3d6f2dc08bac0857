//! A schema that a client sent, parsed and ready to compare with stored ones.

use std::cell::OnceCell;
use std::sync::Arc;

use tenon_schema::limits::MAX_TEXT_BYTES;
use tenon_schema::registry::{Config, Definition, ErrorCode, Lifecycle, Metadata, Reference, RuleSet, Version};
use tenon_schema::{Schema, Strictness};

use crate::name;
use crate::refusal::{Refusal, Result};
use crate::state::{Content, Entry, Resolver, State};

/// The metadata property that holds a version's own number.
pub(super) const VERSION_PROPERTY: &str = "confluent:version";

pub(super) struct Candidate {
    pub(super) schema: Schema,
    /// What would be stored: the printed text, and references with `-1` replaced by a number.
    pub(super) definition: Definition,
    /// Why it may not become a new version. It can still match a stored one.
    pub(super) fault: Option<Refusal>,
    content: OnceCell<Arc<Content>>,
    equivalence_key: OnceCell<[u8; 16]>,
}

impl Candidate {
    /// Parses `sent` for `subject`. An empty text stands for that of the latest version.
    pub(super) fn parse(state: &State, subject: &str, sent: &Definition, config: &Config) -> Result<Self> {
        if sent.schema.len() > MAX_TEXT_BYTES {
            let message = format!("The schema has {} bytes, and the limit is {MAX_TEXT_BYTES}", sent.schema.len());
            return Err(Refusal::new(ErrorCode::SCHEMA_TOO_LARGE, message));
        }
        let latest;
        let mut source = sent;
        if sent.schema.trim().is_empty() {
            let entry = state.entry(subject, Version::Latest, false).ok_or_else(empty_schema)?;
            latest = entry.content.definition();
            source = &latest;
        }
        let is_strict = config.validate_new_schemas.unwrap_or(state.settings.validate_new_schemas);
        let context = name::context_of(subject);
        let mut resolver = Resolver::new(state);
        let mut references = source.references.clone();
        let mut fault = None;
        for reference in &mut references {
            let target = resolver.target(reference, context)?;
            reference.version = target.version.cast_signed();
            fault = fault.or_else(|| target_fault(state, target, is_strict));
        }
        if config.normalize == Some(true) {
            sort(&mut references);
        }
        let dependencies = resolver.dependencies(&references, context)?;
        let parse = |strictness| Schema::parse(source.format, &source.schema, &dependencies, strictness);
        let schema = match parse(if is_strict { Strictness::Strict } else { Strictness::Lenient }) {
            Ok(schema) => schema,
            Err(error) => {
                let error = Refusal::from(error);
                let schema = parse(Strictness::Lenient).map_err(|_| error.clone())?;
                fault.get_or_insert(error);
                schema
            }
        };
        let (metadata, rule_set) = (sent.metadata.clone(), sent.rule_set.clone());
        let definition = Definition { format: source.format, references, metadata, rule_set, schema: String::new() };
        let mut candidate = Self {
            schema: schema.clone(),
            definition,
            fault,
            content: OnceCell::new(),
            equivalence_key: OnceCell::new(),
        };
        candidate.set_schema(schema, config);
        Ok(candidate)
    }

    pub(super) fn set_schema(&mut self, schema: Schema, config: &Config) {
        self.schema = if config.normalize == Some(true) { schema.normalized() } else { schema };
        self.definition.schema = self.schema.text().to_owned();
        self.content.take();
        self.equivalence_key.take();
    }

    /// Takes the metadata and rules of `latest` where the request has none, and lays them between the config's
    /// defaults and overrides. Returns whether that changed anything.
    pub(super) fn inherit(&mut self, latest: Option<&Arc<Entry>>, config: &Config) -> bool {
        let (metadata, rule_set) = latest.map(|entry| entry.content.annotations()).unwrap_or_default();
        let own = self.definition.metadata.clone().or(metadata);
        let layers = [config.default_metadata.clone(), own, config.override_metadata.clone()];
        let metadata = layers.into_iter().flatten().reduce(Metadata::overlaid);
        let own = self.definition.rule_set.clone().or(rule_set);
        let layers = [config.default_rule_set.clone(), own, config.override_rule_set.clone()];
        let rule_set = layers.into_iter().flatten().reduce(RuleSet::overlaid);
        let changes = (&metadata, &rule_set) != (&self.definition.metadata, &self.definition.rule_set);
        if changes {
            (self.definition.metadata, self.definition.rule_set) = (metadata, rule_set);
            self.content.take();
        }
        changes
    }

    /// Records the version's own number in its metadata.
    pub(super) fn set_version_property(&mut self, version: u32) {
        let metadata = self.definition.metadata.get_or_insert_default();
        metadata.properties.insert(VERSION_PROPERTY.to_owned(), version.to_string());
        self.content.take();
    }

    pub(super) fn content(&self) -> &Arc<Content> {
        self.content.get_or_init(|| Arc::new(Content::new(&self.definition)))
    }

    /// The newest of `entries` that is this very schema, or failing that an equivalent one.
    pub(super) fn find<'a>(
        &self,
        state: &State,
        entries: impl DoubleEndedIterator<Item = &'a Arc<Entry>> + Clone,
    ) -> Option<&'a Arc<Entry>> {
        let mut newest_first = entries.rev();
        let same = newest_first.clone().find(|entry| entry.content == *self.content());
        same.or_else(|| newest_first.find(|entry| self.is_equivalent(state, entry)))
    }

    fn is_equivalent(&self, state: &State, entry: &Entry) -> bool {
        let key = || *self.equivalence_key.get_or_init(|| self.schema.equivalence_key());
        if entry.content.format != self.definition.format || state.equivalence_key(entry) != Some(key()) {
            return false;
        }
        // A schema with its references inlined matches one stored with them.
        let (mut own, mut stored) = (self.definition.references.clone(), entry.content.references.to_vec());
        sort(&mut own);
        sort(&mut stored);
        let (metadata, rule_set) = entry.content.annotations();
        (own.is_empty() || own == stored)
            && rule_set == self.definition.rule_set
            && is_same_metadata(self.definition.metadata.clone(), metadata)
    }
}

pub(super) fn property<'a>(metadata: Option<&'a Metadata>, key: &str) -> Option<&'a str> {
    metadata?.properties.get(key).map(String::as_str)
}

pub(super) fn empty_schema() -> Refusal {
    Refusal::invalid_schema(r#"it is empty; send its text as a string, as in {"schema": "{\"type\": \"string\"}"}"#)
}

fn target_fault(state: &State, target: &Entry, is_strict: bool) -> Option<Refusal> {
    let Entry { subject, version, .. } = target;
    let reason = if target.deleted && is_strict {
        "is soft-deleted"
    } else if state.associations.of_subject(subject).any(|held| held.lifecycle == Lifecycle::Strong) {
        "belongs to a strong association"
    } else {
        return None;
    };
    Some(Refusal::invalid_schema(format_args!("it refers to version {version} of subject '{subject}', which {reason}")))
}

fn sort(references: &mut Vec<Reference>) {
    references.sort_by(|a, b| (&a.subject, a.version, &a.name).cmp(&(&b.subject, b.version, &b.name)));
    references.dedup();
}

/// The version property does not count when only the stored side has it.
fn is_same_metadata(sent: Option<Metadata>, stored: Option<Metadata>) -> bool {
    match stored {
        Some(mut stored)
            if stored.properties.contains_key(VERSION_PROPERTY)
                && property(sent.as_ref(), VERSION_PROPERTY).is_none() =>
        {
            stored.properties.remove(VERSION_PROPERTY);
            sent.unwrap_or_default() == stored
        }
        stored => sent == stored,
    }
}
