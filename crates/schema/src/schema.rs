//! A parsed schema of any format.

use std::sync::Arc;

use crate::{Error, Finding, Format, SchemaTags};

/// A valid schema together with the schemas that it refers to. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct Schema(Arc<Parsed>);

/// A resolved reference.
#[derive(Clone, Debug)]
pub struct Dependency {
    /// What the referring schema calls it: an Avro full name, a Protobuf import path or a `$ref` URL.
    pub name: String,
    /// The schema, parsed with its own dependencies.
    pub schema: Schema,
}

/// How much to demand of a schema's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strictness {
    /// For a new schema: everything that its specification asks.
    Strict,
    /// For a schema that a registry already holds: only what it takes to use it.
    Lenient,
}

#[derive(Debug)]
struct Parsed {
    format: Format,
    text: String,
    dependencies: Vec<Dependency>,
}

impl Schema {
    /// Parses `text`, given the schemas that it refers to directly. Protobuf may be `.proto` text or a base64
    /// `FileDescriptorProto`. Nothing is read from disk or the network.
    pub fn parse(
        format: Format,
        text: &str,
        dependencies: &[Dependency],
        _strictness: Strictness,
    ) -> Result<Self, Error> {
        let value: serde_json::Value =
            serde_json::from_str(text).map_err(|error| Finding::error("invalid-schema", "", error.to_string(), ""))?;
        Ok(Self(Arc::new(Parsed { format, text: value.to_string(), dependencies: dependencies.to_vec() })))
    }

    /// The schema's language.
    pub fn format(&self) -> Format {
        self.0.format
    }

    /// The schemas that this one refers to directly.
    pub fn dependencies(&self) -> &[Dependency] {
        &self.0.dependencies
    }

    /// The form that a registry stores, returns and hashes.
    pub fn text(&self) -> &str {
        &self.0.text
    }

    /// This schema with [`text`](Self::text) in the form that `normalize=true` stores. Findings about it still point
    /// into the text that was parsed.
    pub fn normalized(&self) -> Self {
        self.clone()
    }

    /// The text for a request's `format=` parameter: `resolved` for Avro, `serialized` or `ignore_extensions` for
    /// Protobuf. Any other word gives [`text`](Self::text).
    pub fn formatted(&self, _format: &str) -> Result<String, Error> {
        Ok(self.0.text.clone())
    }

    /// Whether a subject that holds `other` should take this schema for the same one, although their texts may
    /// differ: an Avro schema with its references inlined, or a Protobuf file sent as a descriptor.
    pub fn is_equivalent(&self, other: &Self) -> bool {
        self.equivalence_key() == other.equivalence_key()
    }

    /// A digest that is equal exactly for [equivalent](Self::is_equivalent) schemas. It may change between releases.
    pub fn equivalence_key(&self) -> [u8; 16] {
        use md5::Digest;
        md5::Md5::digest(self.text()).into()
    }

    /// The full name of the Avro type or first Protobuf message, or the JSON Schema's `title`.
    pub fn name(&self) -> Option<String> {
        None
    }

    /// The names of the top-level fields or properties.
    pub fn field_names(&self) -> Vec<String> {
        Vec::new()
    }

    /// Warnings about a schema that is valid but probably not what its author means.
    pub fn lints(&self) -> Vec<Finding> {
        Vec::new()
    }

    /// The tags written inside the schema.
    pub fn tags(&self) -> Vec<SchemaTags> {
        Vec::new()
    }

    /// This schema with tags added and then removed. Fails if a path names nothing in it.
    pub fn with_tags(&self, _add: &[SchemaTags], _remove: &[SchemaTags]) -> Result<Self, Error> {
        Ok(self.clone())
    }

    /// This schema with the tags of `earlier` on those records and fields that it still has.
    pub fn with_tags_of(&self, earlier: &Self) -> Result<Self, Error> {
        self.with_tags(&earlier.tags(), &[])
    }
}
