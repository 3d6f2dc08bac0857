//! JSON Schema.

#[allow(dead_code)]
mod number;
mod tags;

use tenon_avro_schema::json::{Json, Style, Value};

use self::number::Decimal;
use crate::language::{Language, Parsed};
use crate::report::Report;
use crate::tags::Visitor;
use crate::{Dependency, Error, Finding, Schema, Strictness};

pub(crate) struct JsonSchema {
    root: Json,
}

impl JsonSchema {
    pub(crate) fn parse(text: &str, _references: Vec<Dependency>, _strictness: Strictness) -> Result<Parsed, Error> {
        let mut root = Json::parse(text).map_err(|error| {
            Finding::error("invalid-syntax", "", error.message(), "").at(error.offset()..error.offset())
        })?;
        respell_numbers(&mut root, &|number| number);
        Ok((root.to_string(), Box::new(Self { root })))
    }
}

impl Language for JsonSchema {
    fn normalized(&self) -> Result<String, Error> {
        Ok(sorted(&self.root))
    }

    fn name(&self) -> Option<String> {
        self.root.get("title")?.as_str().map(str::to_owned)
    }

    fn field_names(&self) -> Vec<String> {
        let properties = self.root.get("properties").and_then(Json::as_object).unwrap_or_default();
        properties.iter().map(|property| property.key.to_string()).collect()
    }

    fn lints(&self) -> Vec<Finding> {
        Vec::new()
    }

    fn visit_tags(&self, _source: &str, visitor: &mut Visitor<'_>) -> Result<String, Error> {
        let mut root = self.root.clone();
        tags::visit(&mut root, visitor)?;
        Ok(root.to_string())
    }

    fn compare(&self, _writer: &Schema, _report: &mut Report<'_>) -> Result<(), Error> {
        Ok(())
    }
}

fn sorted(json: &Json) -> String {
    let mut text = String::new();
    json.write(Style { sorted: true, ..Style::default() }, &mut text);
    text
}

fn respell_numbers(json: &mut Json, change: &impl Fn(Decimal) -> Decimal) {
    match &mut json.value {
        Value::Number(text) => {
            if let Some(number) = Decimal::parse(text) {
                *text = change(number).to_string().into();
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|item| respell_numbers(item, change)),
        Value::Object(members) => members.iter_mut().for_each(|member| respell_numbers(&mut member.value, change)),
        _ => {}
    }
}
