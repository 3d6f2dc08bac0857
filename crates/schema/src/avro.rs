//! Avro, by way of the Avro crates.

use foldhash::HashMap;
use tenon_avro_schema::json::{Json, Value};
use tenon_avro_schema::{Kind, Location, Parser, RegistryForm};

use crate::language::{Language, Parsed};
use crate::limits::{Budget, MAX_FINDINGS};
use crate::report::Report;
use crate::tags::{Visitor, offer_json};
use crate::{Dependency, EntityType, Error, Finding, Schema, Strictness};

pub(crate) struct Avro(tenon_avro_schema::Schema);

impl Avro {
    pub(crate) fn parse(text: &str, references: &[Dependency], strictness: Strictness) -> Result<Parsed, Error> {
        let parser = if strictness == Strictness::Strict { Parser::STRICT } else { Parser::LENIENT };
        let references = references.iter().map(|dependency| dependency.schema.text());
        let schema = parser.parse_with_references(text, references).map_err(|error| {
            let rule = if error.undefined_name().is_some() { "unknown-type" } else { "invalid-schema" };
            at(Finding::error(rule, error.path(), error.message(), ""), error.location())
        })?;
        Ok((schema.registry_text(RegistryForm::default()), Box::new(Self(schema))))
    }

    pub(crate) fn schema(&self) -> &tenon_avro_schema::Schema {
        &self.0
    }
}

impl Language for Avro {
    fn normalized(&self) -> Result<String, Error> {
        Ok(self.0.registry_text(RegistryForm { normalized: true, inlined: false }))
    }

    fn formatted(&self, format: &str) -> Result<Option<String>, Error> {
        Ok((format == "resolved").then(|| self.0.registry_text(RegistryForm { normalized: false, inlined: true })))
    }

    fn identity(&self) -> Option<String> {
        Some(self.0.registry_text(RegistryForm { normalized: true, inlined: true }))
    }

    fn name(&self) -> Option<String> {
        self.0.name().map(|name| name.full().to_owned())
    }

    fn field_names(&self) -> Vec<String> {
        let Kind::Record(record) = self.0.kind() else { return Vec::new() };
        record.fields().iter().map(|field| field.name().to_owned()).collect()
    }

    fn lints(&self) -> Vec<Finding> {
        let lints = self.0.lints().iter().take(MAX_FINDINGS);
        lints.map(|lint| at(Finding::warning(lint.rule, "", &lint.message, lint.help), lint.location)).collect()
    }

    fn visit_tags(&self, source: &str, visitor: &mut Visitor<'_>) -> Result<String, Error> {
        let budget = Budget::new();
        let mut entities = HashMap::default();
        for node in self.0.nodes().map(|node| &self.0[node]).filter(|node| node.location().document == 0) {
            let Kind::Record(record) = node.kind() else { continue };
            let name = record.name().full();
            budget.spend(record.fields().len() * Budget::steps_for(name.len()))?;
            entities.insert(node.location().span.range(), (name.to_owned(), EntityType::Record));
            for field in record.fields() {
                entities.insert(field.location().span.range(), (format!("{name}.{}", field.name()), EntityType::Field));
            }
        }
        let invalid = |error: tenon_avro_schema::json::Error| Finding::error("invalid-schema", "", error.message(), "");
        let mut root = Json::parse_with_comments(source).map_err(invalid)?;
        let mut pending = vec![&mut root];
        while let Some(json) = pending.pop() {
            if let Some((path, entity_type)) = entities.get(&json.span.range()) {
                offer_json(json, &[(path, *entity_type)], visitor);
            }
            match &mut json.value {
                Value::Array(items) => pending.extend(items.iter_mut().rev()),
                Value::Object(members) => pending.extend(members.iter_mut().rev().map(|member| &mut member.value)),
                _ => {}
            }
        }
        Ok(root.to_string())
    }

    fn compare(&self, _writer: &Schema, _report: &mut Report<'_>) -> Result<(), Error> {
        Ok(())
    }
}

/// Positions in references are dropped, as the caller has only the schema's own text.
fn at(finding: Finding, location: Location) -> Finding {
    if location.document == 0 { finding.at(location.span.range()) } else { finding }
}
