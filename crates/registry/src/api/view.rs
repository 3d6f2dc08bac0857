//! An entry as a response, with the changes that `format`, `referenceFormat`, `findTags` and `fetchMaxId` ask for.

use tenon_schema::registry::RegisteredSchema;

use crate::http::{Call, Reply};
use crate::name;
use crate::refusal::Result;
use crate::state::{Entry, Shape, State};

pub(super) fn reply(call: &Call, entry: &Entry, shape: Shape) -> Result<Reply> {
    if !call.edits_schema() {
        return Ok(entry.json(shape).into());
    }
    let mut schema = formatted(&call.state, entry, shape, call.value("format").as_deref())?;
    if call.value("referenceFormat").is_some_and(|format| format.eq_ignore_ascii_case("qualified")) {
        for reference in &mut schema.definition.references {
            reference.subject = name::qualify(&reference.subject, entry.context());
        }
    }
    let wanted: Vec<_> = call.values("findTags").collect();
    if !wanted.is_empty() {
        schema.schema_tags = call.state.parse(entry)?.tags();
        for entity in &mut schema.schema_tags {
            entity.tags.retain(|tag| wanted.iter().any(|wanted| wanted == "*" || wanted == tag));
        }
        schema.schema_tags.retain(|entity| !entity.tags.is_empty());
    }
    if call.flag("fetchMaxId") {
        schema.max_id = Some(call.state.highest_id(entry.context()));
    }
    Ok(Reply::json(&schema))
}

/// The bare text, not quoted.
pub(super) fn text(call: &Call, entry: &Entry) -> Result<Reply> {
    Ok(formatted(&call.state, entry, Shape::ByGuid, call.value("format").as_deref())?.definition.schema.into())
}

pub(super) fn formatted(state: &State, entry: &Entry, shape: Shape, format: Option<&str>) -> Result<RegisteredSchema> {
    let mut schema = entry.to_value(shape);
    if let Some(format) = format.filter(|format| !format.is_empty()) {
        schema.definition.schema = state.parse(entry)?.formatted(format)?;
    }
    Ok(schema)
}
