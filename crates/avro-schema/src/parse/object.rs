//! Takes the structural keys out of a JSON object. What remains are its attributes.

use compact_str::CompactString;

use super::Fault;
use crate::Location;
use crate::json::{self, Json, Member, Span, Value};

pub(super) struct Object {
    pub(super) members: Vec<Member>,
    pub(super) location: Location,
}

impl Object {
    pub(super) fn get(&self, key: &str) -> Option<&Json> {
        json::find(&self.members, key)
    }

    pub(super) fn take(&mut self, key: &str) -> Option<Json> {
        let position = self.members.iter().position(|member| member.key == key)?;
        Some(self.members.remove(position).value)
    }

    /// Takes a string. Anything else under that key, such as `"doc": null`, stays as an attribute.
    pub(super) fn take_text(&mut self, key: &str) -> Option<(CompactString, Location)> {
        self.get(key)?.as_str()?;
        let Json { value: Value::String(text), span } = self.take(key)? else { return None };
        Some((text, self.at(span)))
    }

    /// Takes a key that `owner` ("a record") cannot do without.
    pub(super) fn require(&mut self, key: &str, owner: &str) -> Result<Json, Fault> {
        self.take(key).ok_or_else(|| {
            let hint = match self.members.iter().find(|member| member.key.eq_ignore_ascii_case(key)) {
                Some(member) => format!(", in lower case, and not \"{}\"", member.key),
                None => String::new(),
            };
            Fault::new(self.location, format!("{owner} needs the key \"{key}\"{hint}"))
        })
    }

    pub(super) fn require_text(&mut self, key: &str, owner: &str) -> Result<(CompactString, Location), Fault> {
        let json = self.require(key, owner)?;
        self.text(json, key)
    }

    pub(super) fn require_list(&mut self, key: &str, owner: &str) -> Result<Vec<Json>, Fault> {
        let json = self.require(key, owner)?;
        match json.value {
            Value::Array(items) => Ok(items),
            other => {
                Err(Fault::new(self.at(json.span), format!("\"{key}\" must be an array, not {}", other.description())))
            }
        }
    }

    pub(super) fn take_aliases(&mut self) -> Result<Vec<CompactString>, Fault> {
        // An empty list stays among the attributes, and so is printed again.
        if self.get("aliases").is_none_or(|aliases| aliases.as_array().is_some_and(<[_]>::is_empty)) {
            return Ok(Vec::new());
        }
        let aliases = self.require_list("aliases", "")?;
        aliases.into_iter().map(|alias| Ok(self.text(alias, "aliases")?.0)).collect()
    }

    pub(super) fn text(&self, json: Json, key: &str) -> Result<(CompactString, Location), Fault> {
        match json.value {
            Value::String(text) => Ok((text, self.at(json.span))),
            other => {
                let message = format!("expected a string in \"{key}\", found {}", other.description());
                Err(Fault::new(self.at(json.span), message))
            }
        }
    }

    pub(super) fn at(&self, span: Span) -> Location {
        Location { span, ..self.location }
    }

    pub(super) fn into_attributes(self) -> Vec<Member> {
        if self.members.is_empty() { Vec::new() } else { self.members }
    }
}
