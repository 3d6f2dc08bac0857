//! The log's records, and their bytes: those of Confluent's `_schemas` topic.
//!
//! What Confluent's records lack goes in extra value fields or in keyed `NOOP` records, both of which its reader
//! skips. Keys are compacted by their bytes, so their spelling and field order must never change.

use std::borrow::Cow;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use tenon_schema::Format;
use tenon_schema::registry::{Association, Config, Guid, Mode, SchemaId};

use crate::log::{Encoded, LogError};
use crate::state::{AssociationKey, Content, Entry, Shape};

const TENANT: &str = "default";
const HIGHEST_ID: &str = "highestId";

/// One change to the state.
#[derive(Clone, Debug)]
pub(crate) enum Record {
    /// Adds a version, or replaces it to mark it soft-deleted. The log supplies its time.
    Schema(Entry),
    /// Deletes a version permanently.
    Purge {
        subject: Arc<str>,
        version: u32,
    },
    /// Soft-deletes the versions up to `version` that exist at this point.
    DeleteSubject {
        subject: String,
        version: u32,
    },
    /// Forgets the soft-deleted versions in a scope.
    ClearScope {
        scope: String,
    },
    Config {
        scope: String,
        config: Option<Arc<Config>>,
    },
    Mode {
        scope: String,
        mode: Option<Mode>,
    },
    Context {
        context: String,
        listed: bool,
    },
    Association {
        key: AssociationKey,
        association: Option<Box<Association>>,
    },
    /// Remembers the highest ID that a context has issued, for when compaction has erased the schema that had it.
    HighestId {
        context: String,
        id: SchemaId,
    },
}

impl Record {
    pub(crate) fn encode(&self) -> Encoded {
        let (key, value) = match self {
            Self::Schema(entry) => (Key::schema(&entry.subject, entry.version), Some(entry.json(Shape::Record))),
            Self::Purge { subject, version } => (Key::schema(subject, *version), None),
            Self::DeleteSubject { subject, version } => {
                (Key::scoped("DELETE_SUBJECT", subject), Some(value(subject, Watermark { version: *version })))
            }
            Self::ClearScope { scope } => (Key::scoped("CLEAR_SUBJECT", scope), Some(value(scope, ()))),
            Self::Config { scope, config } => (Key::scoped("CONFIG", scope), config.as_ref().map(|c| value(scope, c))),
            Self::Mode { scope, mode } => (Key::scoped("MODE", scope), mode.map(|mode| value(scope, Moded { mode }))),
            Self::Context { context, listed } => {
                let key = Key { tenant: TENANT.into(), context: context.into(), ..Key::scoped("CONTEXT", "") };
                (key, listed.then(|| json(&Tenanted { tenant: TENANT, fields: Listed { context } })))
            }
            Self::Association { key, association } => {
                (Key::association(key), association.as_ref().map(|fields| json(&Tenanted { tenant: TENANT, fields })))
            }
            Self::HighestId { context, id } => {
                let key = Key { context: context.into(), tenon: HIGHEST_ID.into(), ..Key::scoped("NOOP", "") };
                (key, Some(json(&Highest { id: *id })))
            }
        };
        Encoded { key: json(&key), value }
    }

    /// Reads a record, or `None` for one that has no effect.
    pub(crate) fn decode(key: &str, value: Option<&str>) -> Result<Option<Self>, LogError> {
        let key: Key = serde_json::from_str(key)?;
        let subject = key.subject.unwrap_or_default();
        Ok(Some(match (&*key.keytype, value) {
            ("SCHEMA", _) => {
                let (subject, version) = (Arc::from(subject), key.version.ok_or("the key has no version")?);
                match value {
                    Some(value) => Self::Schema(decode_entry(subject, version, value)?),
                    None => Self::Purge { subject, version },
                }
            }
            ("DELETE_SUBJECT", Some(value)) => {
                let Watermark { version } = serde_json::from_str(value)?;
                Self::DeleteSubject { subject: subject.into(), version }
            }
            ("CLEAR_SUBJECT", Some(_)) => Self::ClearScope { scope: subject.into() },
            ("CONFIG", _) => {
                Self::Config { scope: subject.into(), config: value.map(serde_json::from_str).transpose()? }
            }
            ("MODE", _) => {
                let mode = value.map(serde_json::from_str).transpose()?.map(|Moded { mode }| mode);
                Self::Mode { scope: subject.into(), mode }
            }
            ("CONTEXT", _) => Self::Context { context: key.context.into(), listed: value.is_some() },
            ("ASSOC", _) => Self::Association {
                key: AssociationKey {
                    name: key.resource_name.into(),
                    namespace: key.resource_namespace.into(),
                    resource_type: key.resource_type.into(),
                    association_type: key.association_type.into(),
                    subject: subject.into(),
                },
                association: value.map(serde_json::from_str).transpose()?,
            },
            ("NOOP", Some(value)) if key.tenon == HIGHEST_ID => {
                let Highest { id } = serde_json::from_str(value)?;
                Self::HighestId { context: key.context.into(), id }
            }
            ("NOOP" | "DELETE_SUBJECT" | "CLEAR_SUBJECT", _) => return Ok(None),
            (other, _) => return Err(format!("the key type `{other}` is unknown").into()),
        }))
    }
}

/// The fields of every kind of key, in an order that gives each kind Confluent's bytes.
#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Key<'a> {
    #[serde(borrow)]
    keytype: Cow<'a, str>,
    #[serde(skip_serializing_if = "str::is_empty")]
    tenant: Cow<'a, str>,
    #[serde(skip_serializing_if = "str::is_empty")]
    context: Cow<'a, str>,
    #[serde(skip_serializing_if = "str::is_empty")]
    resource_name: Cow<'a, str>,
    #[serde(skip_serializing_if = "str::is_empty")]
    resource_namespace: Cow<'a, str>,
    #[serde(skip_serializing_if = "str::is_empty")]
    resource_type: Cow<'a, str>,
    #[serde(skip_serializing_if = "str::is_empty")]
    association_type: Cow<'a, str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    subject: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    version: Option<u32>,
    /// Which of our extensions a `NOOP` record carries.
    #[serde(skip_serializing_if = "str::is_empty")]
    tenon: Cow<'a, str>,
    magic: u8,
}

impl<'a> Key<'a> {
    fn scoped(keytype: &'a str, scope: &'a str) -> Self {
        Self { keytype: keytype.into(), subject: (!scope.is_empty()).then(|| scope.into()), ..Self::default() }
    }

    fn schema(subject: &'a str, version: u32) -> Self {
        Self { version: Some(version), magic: 1, ..Self::scoped("SCHEMA", subject) }
    }

    fn association(key: &'a AssociationKey) -> Self {
        Self {
            tenant: TENANT.into(),
            resource_name: (&key.name).into(),
            resource_namespace: (&key.namespace).into(),
            resource_type: (&key.resource_type).into(),
            association_type: (&key.association_type).into(),
            ..Self::scoped("ASSOC", &key.subject)
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Watermark {
    version: u32,
}

#[derive(Serialize, Deserialize)]
struct Moded {
    mode: Mode,
}

#[derive(Serialize, Deserialize)]
struct Highest {
    id: SchemaId,
}

#[derive(Serialize)]
struct Listed<'a> {
    context: &'a str,
}

#[derive(Serialize)]
struct Tenanted<T> {
    tenant: &'static str,
    #[serde(flatten)]
    fields: T,
}

fn value(subject: &str, fields: impl Serialize) -> String {
    #[derive(Serialize)]
    struct Value<'a, T> {
        #[serde(skip_serializing_if = "str::is_empty")]
        subject: &'a str,
        #[serde(flatten)]
        fields: T,
    }
    json(&Value { subject, fields })
}

/// Prints one of our own types, all of which have string keys and so cannot fail.
pub(crate) fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("the registry's types are valid JSON")
}

/// A record that we wrote carries its GUID and is already in our spelling, so loading it neither unescapes nor hashes
/// the schema. Any other writer's record is read in full.
fn decode_entry(subject: Arc<str>, version: u32, value: &str) -> serde_json::Result<Entry> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Value<'a> {
        id: SchemaId,
        guid: Option<Guid>,
        schema_type: Option<Format>,
        #[serde(borrow)]
        references: Option<&'a RawValue>,
        metadata: Option<&'a RawValue>,
        rule_set: Option<&'a RawValue>,
        schema: &'a RawValue,
        #[serde(default)]
        deleted: bool,
    }
    let Value { id, guid, schema_type, references, metadata, rule_set, schema, deleted } = serde_json::from_str(value)?;
    let content = match guid {
        Some(guid) => {
            Content::from_json(guid, schema_type.unwrap_or_default(), references, metadata, rule_set, schema)?
        }
        None => Content::new(&serde_json::from_str(value)?),
    };
    Ok(Entry { subject, version, id, content: Arc::new(content), deleted, ts: 0 })
}
