//! The data types of the registry's REST API, shared by its client and its server.
//!
//! Each type serializes as Confluent Schema Registry spells it: absent and empty fields are left out, and reading
//! accepts `null` for any of them and ignores unknown ones.

mod association;
mod config;
mod error;
mod identity;
mod metadata;
mod rules;
mod schema;

pub use association::{
    Association, AssociationBatch, AssociationEntry, AssociationOp, AssociationQuery, AssociationResult,
    AssociationResults, Lifecycle, Resource, ResourceAssociations,
};
pub use config::{Config, Mode, ModeBody};
pub use error::{ErrorBody, ErrorCode};
pub use identity::{ContextId, Guid, ParseError, SchemaId, Version};
pub use metadata::Metadata;
pub use rules::{EnableAt, Rule, RuleKind, RuleMode, RuleSet};
pub use schema::{Compatibility, Definition, Reference, RegisteredSchema, SchemaRequest, SubjectVersion, TagRequest};

/// The media type of the API's requests and responses.
pub const MEDIA_TYPE: &str = "application/vnd.schemaregistry.v1+json";

/// Reads `null` as the type's default, since clients send it for fields that they leave unset.
fn nullable<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: serde::Deserializer<'de>,
    T: serde::Deserialize<'de> + Default,
{
    <Option<T> as serde::Deserialize>::deserialize(deserializer).map(Option::unwrap_or_default)
}

/// Reads a map of strings, taking numbers and booleans for their text as Confluent does.
fn scalars_as_text<'de, D>(deserializer: D) -> Result<std::collections::BTreeMap<String, String>, D::Error>
where
    D: serde::Deserializer<'de>,
{
    use serde_json::Value;

    nullable::<D, serde_json::Map<String, Value>>(deserializer)?
        .into_iter()
        .filter(|(_, value)| !value.is_null())
        .map(|(key, value)| match value {
            Value::String(text) => Ok((key, text)),
            Value::Number(_) | Value::Bool(_) => Ok((key, value.to_string())),
            _ => Err(serde::de::Error::custom(format_args!("the value of `{key}` must be a string"))),
        })
        .collect()
}
