//! Associations, which link a topic to the subjects of its keys and values.

use serde::{Deserialize, Serialize};

use super::{ErrorBody, RegisteredSchema, SchemaRequest, nullable};

/// A link between a resource and a subject.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Association {
    /// The subject.
    pub subject: String,
    /// A random identifier of the association itself.
    pub guid: String,
    /// The topic.
    #[serde(flatten)]
    pub resource: Resource,
    /// `key` or `value`.
    pub association_type: String,
    /// Whether the subject belongs to the resource.
    #[serde(deserialize_with = "nullable")]
    pub lifecycle: Lifecycle,
    /// Whether the association is closed to updates.
    #[serde(deserialize_with = "nullable")]
    pub frozen: bool,
    /// When it was created, in milliseconds since 1970.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub create_ts: Option<i64>,
    /// When it was last written, in milliseconds since 1970.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub update_ts: Option<i64>,
}

/// What a subject is associated with. Empty fields are absent.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Resource {
    /// The topic's name.
    #[serde(rename = "resourceName", deserialize_with = "nullable", skip_serializing_if = "String::is_empty")]
    pub name: String,
    /// The ID of its Kafka cluster.
    #[serde(rename = "resourceNamespace", deserialize_with = "nullable", skip_serializing_if = "String::is_empty")]
    pub namespace: String,
    /// The topic's ID.
    #[serde(rename = "resourceId", deserialize_with = "nullable", skip_serializing_if = "String::is_empty")]
    pub id: String,
    /// Always `topic`.
    #[serde(rename = "resourceType", deserialize_with = "nullable", skip_serializing_if = "String::is_empty")]
    pub kind: String,
}

/// Who owns an associated subject.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Lifecycle {
    /// The subject exists on its own, and resources may share it.
    #[default]
    Weak,
    /// The subject is created and deleted with the association.
    Strong,
}

/// The associations of one resource. `S` is [`SchemaRequest`] in a write and [`RegisteredSchema`] in its response.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, bound(deserialize = "S: Deserialize<'de> + Default"))]
pub struct ResourceAssociations<S = SchemaRequest> {
    /// The topic.
    #[serde(flatten)]
    pub resource: Resource,
    /// At most one entry for its keys and one for its values.
    #[serde(deserialize_with = "nullable")]
    pub associations: Vec<AssociationEntry<S>>,
}

/// One entry of [`ResourceAssociations`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct AssociationEntry<S = SchemaRequest> {
    /// What to do with it, in a batch.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub op_type: Option<AssociationOp>,
    /// The subject.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subject: Option<String>,
    /// `key`, or by default `value`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub association_type: Option<String>,
    /// Weak by default, and strong if there is a `schema`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lifecycle: Option<Lifecycle>,
    /// True for strong associations, and false for weak ones.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frozen: Option<bool>,
    /// The schema of a strong association's subject.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub schema: Option<S>,
    /// Whether to normalize `schema`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub normalize: Option<bool>,
    /// Whether deleting a strong association, in a batch, also deletes its subject.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cascade_lifecycle: Option<bool>,
}

/// What a batch does with an entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum AssociationOp {
    /// Creates it, unless a different one exists.
    Create,
    /// Creates or updates it.
    Upsert,
    /// Deletes it.
    Delete,
}

/// One request of `POST /associations:batchGet`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct AssociationQuery {
    /// The topic, by ID or by namespace and name.
    #[serde(flatten)]
    pub resource: Resource,
    /// The types to return. Empty means all.
    #[serde(deserialize_with = "nullable", skip_serializing_if = "Vec::is_empty")]
    pub association_types: Vec<String>,
    /// The lifecycle to return. `None` means both.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lifecycle: Option<Lifecycle>,
}

/// The body of a batch: [`AssociationQuery`] values to read, or [`ResourceAssociations`] to write.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AssociationBatch<R> {
    /// The requests, each of which succeeds or fails by itself.
    pub requests: Vec<R>,
}

/// The response to a batch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AssociationResults {
    /// One result for each request, in order.
    pub results: Vec<AssociationResult>,
}

/// The outcome of one request in a batch.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct AssociationResult {
    /// The associations, on success.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<ResourceAssociations<RegisteredSchema>>,
    /// The reason, on failure.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<ErrorBody>,
}
