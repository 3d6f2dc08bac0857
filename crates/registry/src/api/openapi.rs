//! The OpenAPI document: the types and parameters in `openapi.json`, and a path for each route.

use serde_json::{Map, Value, json};

use super::{ROUTES, Route};
use crate::http::{Call, JSON_TYPES, Metrics, Outcome};
use crate::refusal::Result;

pub(super) fn document(_: &Call) -> Result<Outcome> {
    let mut document: Value = serde_json::from_str(include_str!("openapi.json")).expect("the file is valid JSON");
    document["info"]["version"] = env!("CARGO_PKG_VERSION").into();
    for route in ROUTES {
        document["paths"][route.path][route.method.to_lowercase()] = operation(route);
    }
    Outcome::json(&document)
}

fn operation(route: &Route) -> Value {
    let in_path = route.path.split(['{', '}']).skip(1).step_by(2).map(|name| format!("path.{name}"));
    let in_query = route.query.split_whitespace().map(String::from);
    let parameters = in_path.chain(in_query).map(|name| json!({"$ref": format!("#/components/parameters/{name}")}));
    let (status, success) = match route.returns {
        "" => ("204", json!({"description": "Done"})),
        "BatchResults" => ("207", json!({"description": "One result a request", "content": content(route.returns)})),
        returns => ("200", json!({"description": "Success", "content": content(returns)})),
    };
    let mut operation = json!({
        "summary": route.summary,
        "parameters": parameters.collect::<Vec<_>>(),
        "responses": {status: success, "default": {"description": "Failure", "content": content("Error")}},
    });
    if !route.body.is_empty() {
        operation["requestBody"] = json!({"required": true, "content": content(route.body)});
    }
    operation
}

fn content(kind: &str) -> Map<String, Value> {
    let media_types = if kind == "Metrics" { &[Metrics::MEDIA_TYPE][..] } else { &JSON_TYPES };
    media_types.iter().map(|media_type| (media_type.to_string(), json!({"schema": schema(kind)}))).collect()
}

fn schema(kind: &str) -> Value {
    match kind.strip_prefix('[').and_then(|kind| kind.strip_suffix(']')) {
        Some(item) => json!({"type": "array", "items": schema(item)}),
        None if kind.starts_with(char::is_lowercase) => json!({"type": kind}),
        None => json!({"$ref": format!("#/components/schemas/{kind}")}),
    }
}
