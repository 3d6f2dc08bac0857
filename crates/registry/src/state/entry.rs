//! A stored version, held as the JSON that clients are sent.

use std::fmt::Write;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use serde_json::value::RawValue;
use tenon_schema::Format;
use tenon_schema::registry::{Definition, Guid, Metadata, Reference, RegisteredSchema, RuleSet, SchemaId};

use crate::name;
use crate::record::json;

/// One version of one subject.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub(crate) subject: Arc<str>,
    pub(crate) version: u32,
    pub(crate) id: SchemaId,
    pub(crate) content: Arc<Content>,
    pub(crate) deleted: bool,
    pub(crate) ts: i64,
}

/// What an ID stands for, shared by the versions that hold the ID.
#[derive(Debug)]
pub(crate) struct Content {
    pub(crate) guid: Guid,
    pub(crate) format: Format,
    pub(crate) references: Box<[Reference]>,
    /// The GUID and the whole definition as a JSON object: the only copy of the text, and ready to send.
    json: Box<str>,
    /// Whether it has metadata or rules, which saves decoding `json` to learn that it has neither.
    is_annotated: bool,
    /// The key of its parsed form in the cache. The GUID would not do: references mean different things in different
    /// contexts, and after a permanent delete.
    pub(super) serial: u64,
    pub(super) equivalence_key: OnceLock<[u8; 16]>,
}

/// Which fields surround the definition.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Shape {
    Version,
    ById,
    ByGuid,
    /// The answer to a registration.
    Registered,
    /// The value of a log record.
    Record,
}

impl Entry {
    pub(crate) fn context(&self) -> &str {
        name::context_of(&self.subject)
    }

    pub(crate) fn json(&self, shape: Shape) -> String {
        let content = &self.content.json;
        let mut out = String::with_capacity(content.len() + self.subject.len() + 100);
        let mut number = itoa::Buffer::new();
        out.push('{');
        if matches!(shape, Shape::Version | Shape::ById | Shape::Record) {
            out.extend(["\"subject\":", &json(&self.subject), ","]);
        }
        if shape != Shape::ByGuid {
            out.extend(["\"version\":", number.format(self.version), ","]);
        }
        if matches!(shape, Shape::Version | Shape::Registered | Shape::Record) {
            out.extend(["\"id\":", number.format(self.id.0), ","]);
        }
        out.push_str(&content[1..content.len() - 1]);
        if matches!(shape, Shape::Version | Shape::ById | Shape::ByGuid) {
            out.extend([",\"ts\":", number.format(self.ts)]);
        }
        if shape != Shape::Registered {
            out.push_str(if self.deleted { ",\"deleted\":true" } else { ",\"deleted\":false" });
        }
        out.push('}');
        out
    }

    /// The same fields as a value, for responses that change them.
    pub(crate) fn to_value(&self, shape: Shape) -> RegisteredSchema {
        serde_json::from_str(&self.json(shape)).expect("an entry prints a registered schema")
    }

    /// The subject, in the state's spelling, and the version that each reference points at.
    pub(crate) fn targets(&self) -> impl Iterator<Item = (String, u32)> {
        let references = self.content.references.iter();
        references.map(|target| (name::qualify(&target.subject, self.context()), target.version.unsigned_abs()))
    }
}

impl Content {
    pub(crate) fn new(definition: &Definition) -> Self {
        #[derive(serde::Serialize)]
        struct Fields<'a> {
            guid: Guid,
            #[serde(flatten)]
            definition: &'a Definition,
        }
        let guid = Guid::of(definition);
        let is_annotated = definition.metadata.is_some() || definition.rule_set.is_some();
        let json = json(&Fields { guid, definition });
        Self::assemble(guid, definition.format, definition.references.clone(), &json, is_annotated)
    }

    /// Puts together what [`Content::new`] printed, from its members.
    pub(crate) fn from_json(
        guid: Guid,
        format: Format,
        references: Option<&RawValue>,
        metadata: Option<&RawValue>,
        rule_set: Option<&RawValue>,
        schema: &RawValue,
    ) -> serde_json::Result<Self> {
        let mut json = String::with_capacity(schema.get().len() + 100);
        _ = write!(json, r#"{{"guid":"{guid}","schemaType":"{format}""#);
        let members =
            [("references", references), ("metadata", metadata), ("ruleSet", rule_set), ("schema", Some(schema))];
        for (name, value) in members {
            if let Some(value) = value {
                json.extend([",\"", name, "\":", value.get()]);
            }
        }
        json.push('}');
        // Damage must show now, since `definition` takes the JSON on trust.
        metadata.map(|raw| serde_json::from_str::<Metadata>(raw.get())).transpose()?;
        rule_set.map(|raw| serde_json::from_str::<RuleSet>(raw.get())).transpose()?;
        if !schema.get().starts_with('"') {
            return Err(serde::de::Error::custom("`schema` is not a string"));
        }
        let references = references.map(|raw| serde_json::from_str(raw.get())).transpose()?.unwrap_or_default();
        Ok(Self::assemble(guid, format, references, &json, metadata.is_some() || rule_set.is_some()))
    }

    pub(crate) fn definition(&self) -> Definition {
        serde_json::from_str(&self.json).expect("content is printed from a definition")
    }

    pub(crate) fn annotations(&self) -> (Option<Metadata>, Option<RuleSet>) {
        let Definition { metadata, rule_set, .. } =
            if self.is_annotated { self.definition() } else { Definition::default() };
        (metadata, rule_set)
    }

    fn assemble(guid: Guid, format: Format, references: Vec<Reference>, json: &str, is_annotated: bool) -> Self {
        static SERIAL: AtomicU64 = AtomicU64::new(0);
        Self {
            guid,
            format,
            references: references.into(),
            json: json.into(),
            is_annotated,
            serial: SERIAL.fetch_add(1, Ordering::Relaxed),
            equivalence_key: OnceLock::new(),
        }
    }
}

impl PartialEq for Content {
    /// Equal GUIDs are not enough: they leave out the format, and the boundaries between hashed strings.
    fn eq(&self, other: &Self) -> bool {
        self.guid == other.guid && self.json == other.json
    }
}
