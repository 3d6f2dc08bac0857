//! Tags written inside a schema, such as `PII` on a field.

use serde::{Deserialize, Serialize};

/// The tags of one record or field.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SchemaTags {
    /// What is tagged.
    pub schema_entity: SchemaEntity,
    /// Its tags.
    pub tags: Vec<String>,
}

/// A record or field that can carry tags.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SchemaEntity {
    /// A dotted path: `acme.User.ssn` in Avro, `User.ssn` in Protobuf, `object.ssn` in JSON Schema.
    pub entity_path: String,
    /// Whether the path names a record or a field.
    pub entity_type: EntityType,
}

/// The two kinds of [`SchemaEntity`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum EntityType {
    /// A record, message or object.
    #[serde(rename = "sr_record", alias = "SR_RECORD")]
    Record,
    /// A field or property.
    #[serde(rename = "sr_field", alias = "SR_FIELD")]
    Field,
}
