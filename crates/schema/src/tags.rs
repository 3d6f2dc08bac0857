//! Tags written inside a schema, such as `PII` on a field.

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};
use tenon_avro_schema::json::{Json, Member, Value};

use crate::language::Language;
use crate::{Error, Finding};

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

/// Is shown a record or field by each of its names, the usual one first, with its tags. Returns new tags to set.
pub(crate) type Visitor<'a> = dyn FnMut(&[(&str, EntityType)], &[&str]) -> Option<Vec<String>> + 'a;

pub(crate) fn list(language: &dyn Language, source: &str) -> Vec<SchemaTags> {
    let mut found = Vec::new();
    // What was visited stays valid if the walk passes a limit.
    _ = language.visit_tags(source, &mut |names, tags| {
        if let ([(path, entity_type), ..], [_, ..]) = (names, tags) {
            let schema_entity = SchemaEntity { entity_path: (*path).to_owned(), entity_type: *entity_type };
            found.push(SchemaTags { schema_entity, tags: tags.iter().map(|&tag| tag.to_owned()).collect() });
        }
        None
    });
    found
}

/// Tags to add and remove, by entity.
pub(crate) struct Edits<'a> {
    edits: Vec<Edit<'a>>,
    by_name: HashMap<(&'a str, EntityType), Vec<usize>>,
}

struct Edit<'a> {
    request: &'a SchemaTags,
    removes: bool,
    applied: bool,
}

impl<'a> Edits<'a> {
    pub(crate) fn new(add: &'a [SchemaTags], remove: &'a [SchemaTags]) -> Self {
        let edit = |removes| move |request| Edit { request, removes, applied: false };
        let edits: Vec<_> = add.iter().map(edit(false)).chain(remove.iter().map(edit(true))).collect();
        let mut by_name = HashMap::<_, Vec<_>>::default();
        for (index, edit) in edits.iter().enumerate() {
            let SchemaEntity { entity_path, entity_type } = &edit.request.schema_entity;
            by_name.entry((entity_path.trim_start_matches('.'), *entity_type)).or_default().push(index);
        }
        Self { edits, by_name }
    }

    /// The entity's new tags, if they change.
    pub(crate) fn apply(&mut self, names: &[(&str, EntityType)], tags: &[&str]) -> Option<Vec<String>> {
        let (mut wanted, mut unwanted) = (tags.to_vec(), HashSet::default());
        let by_name: &HashMap<(&str, EntityType), _> = &self.by_name;
        for &index in names.iter().filter_map(|name| by_name.get(name)).flatten() {
            let Edit { request, removes, applied } = &mut self.edits[index];
            *applied = true;
            let named = request.tags.iter().map(String::as_str);
            if *removes { unwanted.extend(named) } else { wanted.extend(named) }
        }
        wanted.retain(|&tag| unwanted.insert(tag));
        (wanted != tags).then(|| wanted.into_iter().map(str::to_owned).collect())
    }

    pub(crate) fn all_applied(&self) -> Result<(), Error> {
        let Some(edit) = self.edits.iter().find(|edit| !edit.applied) else { return Ok(()) };
        let SchemaEntity { entity_path: path, entity_type } = &edit.request.schema_entity;
        let what = if *entity_type == EntityType::Record { "record" } else { "field" };
        let help = "write a path like `acme.User.ssn` in Avro, `User.ssn` in Protobuf or `object.ssn` in JSON Schema";
        Err(Finding::error("unknown-path", path, format!("the schema has no {what} `{path}`"), help).into())
    }
}

/// Shows `visitor` the `confluent:tags` of an Avro or JSON Schema object, and stores what it returns.
pub(crate) fn offer_json(object: &mut Json, names: &[(&str, EntityType)], visitor: &mut Visitor<'_>) {
    const KEY: &str = "confluent:tags";
    let current: Vec<_> =
        object.get(KEY).and_then(Json::as_array).unwrap_or_default().iter().filter_map(Json::as_str).collect();
    let (Some(tags), Value::Object(members)) = (visitor(names, &current), &mut object.value) else { return };
    let value = Json::from(Value::Array(tags.iter().map(|tag| Json::from(tag.as_str())).collect()));
    match members.iter().position(|member| member.key == KEY) {
        Some(place) if tags.is_empty() => _ = members.remove(place),
        Some(place) => members[place].value = value,
        None => members.push(Member { key: KEY.into(), value }),
    }
}
