//! Parsing stored schemas when they are first needed, with their references.
//!
//! The cache only saves time. What an entry parses to never changes, because a referenced version can be neither
//! overwritten nor permanently deleted.

use std::collections::HashMap;

use quick_cache::sync::Cache;
use tenon_schema::limits::{MAX_REFERENCE_DEPTH, MAX_REFERENCES};
use tenon_schema::registry::{Reference, Version};
use tenon_schema::{Dependency, Schema, Strictness};

use super::{Content, Entry, State};
use crate::name;
use crate::refusal::{Refusal, Result};

/// How much text the cached schemas may have between them. Parsed, they take several times that.
const CACHED_TEXT_BYTES: u64 = 1 << 20;

pub(super) type SchemaCache = Cache<u64, Schema, ByText>;

#[derive(Clone)]
pub(super) struct ByText;

impl quick_cache::Weighter<u64, Schema> for ByText {
    fn weight(&self, _: &u64, schema: &Schema) -> u64 {
        schema.text().len() as u64 + 256
    }
}

pub(super) fn new_cache() -> SchemaCache {
    Cache::with_weighter(1000, CACHED_TEXT_BYTES, ByText)
}

impl State {
    pub(crate) fn parse(&self, entry: &Entry) -> Result<Schema> {
        Resolver::new(self).parse(entry, 0)
    }

    /// Keeps the parsed form of content about to be stored, which the subject's next version will be checked against.
    pub(crate) fn remember(&self, content: &Content, schema: Schema) {
        self.parsed.insert(content.serial, schema);
    }

    /// `None` for an entry that does not parse, which is then equivalent to nothing.
    pub(crate) fn equivalence_key(&self, entry: &Entry) -> Option<[u8; 16]> {
        let cell = &entry.content.equivalence_key;
        cell.get().copied().or_else(|| {
            let key = self.parse(entry).ok()?.equivalence_key();
            Some(*cell.get_or_init(|| key))
        })
    }
}

/// Follows the references of one schema, parsing each schema that it meets once.
pub(crate) struct Resolver<'a> {
    state: &'a State,
    seen: HashMap<u64, Schema>,
}

impl<'a> Resolver<'a> {
    pub(crate) fn new(state: &'a State) -> Self {
        Self { state, seen: HashMap::new() }
    }

    /// The version, live or soft-deleted, that a reference made in `context` points at.
    pub(crate) fn target(&self, reference: &Reference, context: &str) -> Result<&'a Entry> {
        let Reference { name, subject, version } = reference;
        if name.is_empty() || subject.is_empty() || matches!(version, 0 | ..=-2) {
            return Err(Refusal::invalid_schema(format_args!(
                "the reference '{name}' needs a name, a subject, and a version that is positive or -1"
            )));
        }
        let version = u32::try_from(*version).map_or(Version::Latest, Version::Number);
        let subject = name::qualify(subject, context);
        self.state.entry(&subject, version, true).map(|entry| &**entry).ok_or_else(|| {
            Refusal::invalid_schema(format_args!(
                "the reference '{name}' points at version {version} of subject '{subject}', which does not exist; \
                 register that first"
            ))
        })
    }

    pub(crate) fn dependencies(&mut self, references: &[Reference], context: &str) -> Result<Vec<Dependency>> {
        self.dependencies_at(references, context, 0)
    }

    fn dependencies_at(&mut self, references: &[Reference], context: &str, depth: usize) -> Result<Vec<Dependency>> {
        if references.len().max(self.seen.len()) > MAX_REFERENCES {
            return Err(Refusal::invalid_schema(format_args!("it refers to more than {MAX_REFERENCES} schemas")));
        }
        if depth >= MAX_REFERENCE_DEPTH && !references.is_empty() {
            return Err(Refusal::invalid_schema(format_args!("its references nest over {MAX_REFERENCE_DEPTH} deep")));
        }
        let resolve = |reference: &Reference| {
            let schema = self.parse(self.target(reference, context)?, depth + 1)?;
            Ok(Dependency { name: reference.name.clone(), schema })
        };
        references.iter().map(resolve).collect()
    }

    fn parse(&mut self, entry: &Entry, depth: usize) -> Result<Schema> {
        let serial = entry.content.serial;
        if let Some(schema) = self.seen.get(&serial).cloned().or_else(|| self.state.parsed.get(&serial)) {
            return Ok(schema);
        }
        let definition = entry.content.definition();
        let dependencies = self.dependencies_at(&definition.references, entry.context(), depth)?;
        let schema = Schema::parse(definition.format, &definition.schema, &dependencies, Strictness::Lenient);
        let schema = schema.map_err(|error| {
            let Entry { subject, version, .. } = entry;
            Refusal::invalid_schema(format_args!("stored version {version} of '{subject}' does not parse: {error}"))
        })?;
        self.seen.insert(serial, schema.clone());
        self.state.parsed.insert(serial, schema.clone());
        Ok(schema)
    }
}
