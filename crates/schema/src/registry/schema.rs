//! Schemas as they are sent to the registry and returned by it.

use serde::{Deserialize, Serialize};

use super::{Association, Guid, Metadata, RuleSet, SchemaId, nullable};
use crate::{Finding, Format, SchemaTags};

/// Everything that makes up a schema's identity. Equal definitions share an ID.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Definition {
    /// The language that `schema` is written in.
    #[serde(rename = "schemaType", deserialize_with = "nullable")]
    pub format: Format,
    /// The registered schemas that `schema` names.
    #[serde(deserialize_with = "nullable", skip_serializing_if = "Vec::is_empty")]
    pub references: Vec<Reference>,
    /// Tags and properties. In a registration, `None` inherits the previous version's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub metadata: Option<Metadata>,
    /// The rules that clients run. In a registration, `None` inherits the previous version's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule_set: Option<RuleSet>,
    /// The schema's text. In a registration, an empty text reuses the previous version's.
    #[serde(deserialize_with = "nullable", skip_serializing_if = "String::is_empty")]
    pub schema: String,
}

/// A link from one schema to a registered version of another.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Reference {
    /// What the referring text calls it: an Avro full name, a Protobuf import path or a `$ref` URL.
    #[serde(deserialize_with = "nullable")]
    pub name: String,
    /// The subject that holds it, in the referrer's context unless qualified.
    #[serde(deserialize_with = "nullable")]
    pub subject: String,
    /// Its version. `-1` means the latest, and is replaced by that number on registration.
    #[serde(deserialize_with = "nullable")]
    pub version: i32,
}

/// The body of a registration, a lookup or a compatibility test.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct SchemaRequest {
    /// The schema.
    #[serde(flatten)]
    pub definition: Definition,
    /// The ID to give it, in `IMPORT` mode. A negative one counts as absent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<i32>,
    /// The version that it must become. `-1` asks for a new version unless the latest matches.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<i32>,
    /// Tags to write into the schema's text.
    #[serde(deserialize_with = "nullable", skip_serializing_if = "Vec::is_empty")]
    pub schema_tags_to_add: Vec<SchemaTags>,
    /// Tags to take out of the schema's text.
    #[serde(deserialize_with = "nullable", skip_serializing_if = "Vec::is_empty")]
    pub schema_tags_to_remove: Vec<SchemaTags>,
    /// Whether to copy the previous version's inline tags.
    #[serde(deserialize_with = "nullable", skip_serializing_if = "std::ops::Not::not")]
    pub propagate_schema_tags: bool,
}

/// A schema as the registry returns it. Which fields are present depends on the endpoint and the server's release.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct RegisteredSchema {
    /// The subject that holds it. Absent after a registration and by GUID.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subject: Option<String>,
    /// Its version in that subject.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<u32>,
    /// Its ID. Absent by ID and by GUID.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<SchemaId>,
    /// Its GUID. Absent before Confluent 8.0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub guid: Option<Guid>,
    /// The schema, in the registry's printed form.
    #[serde(flatten)]
    pub definition: Definition,
    /// Its inline tags, when asked for with `findTags`.
    #[serde(deserialize_with = "nullable", skip_serializing_if = "Vec::is_empty")]
    pub schema_tags: Vec<SchemaTags>,
    /// When it was last written, in milliseconds since 1970.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ts: Option<i64>,
    /// Whether this version is soft-deleted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deleted: Option<bool>,
    /// The highest ID in its context, when asked for with `fetchMaxId`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_id: Option<SchemaId>,
    /// The aliases of its subject, when asked for.
    #[serde(deserialize_with = "nullable", skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<String>,
    /// The associations of its subject, when asked for.
    #[serde(deserialize_with = "nullable", skip_serializing_if = "Vec::is_empty")]
    pub associations: Vec<Association>,
}

/// One version of one subject.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SubjectVersion {
    /// The subject's name, qualified outside the default context.
    pub subject: String,
    /// The version number.
    pub version: u32,
}

/// The body of `POST /subjects/{subject}/versions/{version}/tags`, which derives a new version from an existing one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct TagRequest {
    /// The version that the result must become.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub new_version: Option<i32>,
    /// Tags to write into the schema's text.
    #[serde(deserialize_with = "nullable", skip_serializing_if = "Vec::is_empty")]
    pub tags_to_add: Vec<SchemaTags>,
    /// Tags to take out of the schema's text.
    #[serde(deserialize_with = "nullable", skip_serializing_if = "Vec::is_empty")]
    pub tags_to_remove: Vec<SchemaTags>,
    /// The new version's metadata.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub metadata: Option<Metadata>,
    /// The new version's rules. Excludes `rules_to_merge` and `rules_to_remove`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule_set: Option<RuleSet>,
    /// Rules to lay over the previous version's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rules_to_merge: Option<RuleSet>,
    /// The names of rules to drop from the previous version's.
    #[serde(deserialize_with = "nullable", skip_serializing_if = "Vec::is_empty")]
    pub rules_to_remove: Vec<String>,
}

/// The response to a compatibility test.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Compatibility {
    /// Whether the schema passes.
    pub is_compatible: bool,
    /// The reasons in Confluent's wording, with `verbose=true`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub messages: Option<Vec<String>>,
    /// The reasons and warnings as data, with `verbose=true`. Only Tenon sends them.
    #[serde(default, deserialize_with = "nullable", skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<Finding>,
}

impl Definition {
    /// A schema with no references, metadata or rules.
    pub fn new(format: Format, schema: impl Into<String>) -> Self {
        Self { format, schema: schema.into(), ..Self::default() }
    }
}

impl From<Definition> for SchemaRequest {
    fn from(definition: Definition) -> Self {
        Self { definition, ..Self::default() }
    }
}
