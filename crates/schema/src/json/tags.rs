//! Finds what can carry `confluent:tags`, by paths such as `object.lines.array.object.sku`.

use tenon_avro_schema::json::{Json, Value};

use crate::limits::Budget;
use crate::tags::{Visitor, offer_json};
use crate::{EntityType, Error};

pub(super) fn visit(root: &mut Json, visitor: &mut Visitor<'_>) -> Result<(), Error> {
    let budget = Budget::new();
    let mut pending = vec![(String::new(), false, root)];
    while let Some((path, is_property, schema)) = pending.pop() {
        let step = |name: &str| if path.is_empty() { name.to_owned() } else { format!("{path}.{name}") };
        let object = step("object");
        let names = [(&*path, EntityType::Field), (&*object, EntityType::Record)];
        let is_object =
            schema.get("properties").is_some() || schema.get("type").and_then(Json::as_str) == Some("object");
        offer_json(schema, &names[usize::from(!is_property)..1 + usize::from(is_object)], visitor);

        // A list of types counts as an `anyOf` of them.
        let types = schema.get("type").and_then(Json::as_array).unwrap_or_default();
        let branch = |name: &str| match types.iter().position(|own| own.as_str() == Some(name)) {
            Some(index) => step(&format!("anyof.{index}.{name}")),
            None => step(name),
        };
        let (object, array) = (branch("object"), branch("array"));
        let Value::Object(members) = &mut schema.value else { continue };
        let start = pending.len();
        for member in members {
            let prefix = match member.key.as_str() {
                "properties" => object.clone(),
                "items" | "prefixItems" => array.clone(),
                key @ ("definitions" | "$defs") if is_object => format!("{object}.{key}"),
                key @ ("definitions" | "$defs") => step(key),
                key @ ("allOf" | "anyOf" | "oneOf" | "not") => step(&key.to_lowercase()),
                _ => continue,
            };
            let (is_single, holds_properties) = (matches!(&*member.key, "items" | "not"), member.key == "properties");
            let children: Vec<(String, &mut Json)> = match member.value.value {
                Value::Object(_) if is_single => vec![(String::new(), &mut member.value)],
                Value::Object(ref mut named) => {
                    named.iter_mut().map(|m| (format!(".{}", m.key), &mut m.value)).collect()
                }
                Value::Array(ref mut items) => {
                    items.iter_mut().enumerate().map(|(i, s)| (format!(".{i}"), s)).collect()
                }
                _ => continue,
            };
            budget.spend((1 + children.len()) * Budget::steps_for(prefix.len()))?;
            pending.extend(children.into_iter().map(|(name, child)| (prefix.clone() + &name, holds_properties, child)));
        }
        pending[start..].reverse();
    }
    Ok(())
}
