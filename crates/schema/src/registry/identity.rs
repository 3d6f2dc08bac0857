//! The ways to name a schema: ID, GUID and version.

use std::{fmt, str::FromStr};

use md5::{Digest, Md5};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Definition, Metadata, Rule, RuleSet};

/// A schema's number within its context: the four bytes that follow a message's magic byte.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct SchemaId(pub u32);

/// A hash of a schema's [`Definition`], which is the same in every context and every registry.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Guid(pub [u8; 16]);

/// A version of a subject, as written in a URL.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Version {
    /// The highest version that is not deleted.
    Latest,
    /// A version number, counted from 1.
    Number(u32),
}

/// The ID that a GUID has in one context.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ContextId {
    /// The context's name with its leading dot. The default context is `.`.
    pub context: String,
    /// The schema's ID there.
    pub id: SchemaId,
}

/// Text that does not spell the value asked for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseError {
    found: String,
    expected: &'static str,
}

impl ParseError {
    pub(super) fn new(found: &str, expected: &'static str) -> Self {
        Self { found: found.to_owned(), expected }
    }
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "'{}' is not {}", self.found, self.expected)
    }
}

impl std::error::Error for ParseError {}

impl fmt::Display for SchemaId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl From<u32> for Version {
    fn from(number: u32) -> Self {
        Self::Number(number)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Latest => f.write_str("latest"),
            Self::Number(number) => number.fmt(f),
        }
    }
}

impl FromStr for Version {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        match text.parse::<i32>() {
            Ok(number @ 1..) => Ok(Self::Number(number.unsigned_abs())),
            Ok(-1) => Ok(Self::Latest),
            _ if text.eq_ignore_ascii_case("latest") => Ok(Self::Latest),
            _ => Err(ParseError::new(text, "a version: use a number from 1 to 2147483647, or 'latest'")),
        }
    }
}

impl Guid {
    /// Hashes a definition as Confluent does. Its text must be the registry's printed form for the GUIDs to agree.
    pub fn of(definition: &Definition) -> Self {
        let mut hash = Md5::new_with_prefix(&definition.schema);
        for reference in &definition.references {
            hash.update(&reference.name);
            hash.update(&reference.subject);
            hash.update(reference.version.to_be_bytes());
        }
        if let Some(metadata) = &definition.metadata {
            hash_metadata(&mut hash, metadata);
        }
        if let Some(rules) = &definition.rule_set {
            hash_rule_set(&mut hash, rules);
        }
        Self(hash.finalize().into())
    }
}

impl fmt::Display for Guid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(uuid::Uuid::from_bytes(self.0).hyphenated().encode_lower(&mut uuid::Uuid::encode_buffer()))
    }
}

impl fmt::Debug for Guid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Guid({self})")
    }
}

impl FromStr for Guid {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        uuid::Uuid::try_parse(text)
            .map(|uuid| Self(uuid.into_bytes()))
            .map_err(|_| ParseError::new(text, "a GUID: use 32 hex digits, with or without dashes"))
    }
}

impl Serialize for Guid {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Guid {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

fn hash_metadata(hash: &mut Md5, metadata: &Metadata) {
    hash.update([1]);
    for path in java_order(metadata.tags.keys()) {
        hash.update(path);
        java_order(&metadata.tags[path]).for_each(|tag| hash.update(tag));
    }
    for key in java_order(metadata.properties.keys()) {
        hash.update(key);
        hash.update(&metadata.properties[key]);
    }
    java_order(&metadata.sensitive).for_each(|name| hash.update(name));
}

fn hash_rule_set(hash: &mut Md5, rules: &RuleSet) {
    hash.update([1]);
    rules.iter().for_each(|rule| hash_rule(hash, rule));
    if let Some(enable_at) = rules.enable_at {
        hash.update(enable_at.as_str());
    }
}

fn hash_rule(hash: &mut Md5, rule: &Rule) {
    hash.update(&rule.name);
    hash.update(rule.doc.as_deref().unwrap_or_default());
    hash.update(rule.kind.as_str());
    hash.update(rule.mode.as_str());
    hash.update(&rule.rule_type);
    java_order(&rule.tags).for_each(|tag| hash.update(tag));
    for key in java_order(rule.params.keys()) {
        hash.update(key);
        hash.update(&rule.params[key]);
    }
    for text in [&rule.expr, &rule.on_success, &rule.on_failure].into_iter().flatten() {
        hash.update(text);
    }
    if rule.disabled {
        hash.update([1]);
    }
}

/// Java sorts strings by UTF-16 code unit, which differs from Rust's order beyond U+FFFF.
fn java_order<'a>(strings: impl IntoIterator<Item = &'a String>) -> impl Iterator<Item = &'a String> {
    let mut sorted: Vec<_> = strings.into_iter().collect();
    sorted.sort_by(|a, b| a.encode_utf16().cmp(b.encode_utf16()));
    sorted.into_iter()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn guids_cover_text_references_and_metadata() {
        let reference = json!({"name": "a.B", "subject": "b-value", "version": 1});
        for (definition, guid) in [
            (json!({"schema": "\"string\""}), "095d71cf-1255-6b9d-5e33-0ad575b3df5d"),
            (json!({"schema": "\"string\"", "metadata": null}), "095d71cf-1255-6b9d-5e33-0ad575b3df5d"),
            (json!({"schema": "\"string\"", "metadata": {}}), "cecc02e2-232b-87f1-1b0c-aa0e70dbb74d"),
            (
                json!({"schema": "\"string\"", "metadata": {"properties": {"owner": "ops"}}}),
                "deb8b8c9-8527-17a5-641f-886469dfcc94",
            ),
            (
                json!({"schema": "[\"null\",\"a.B\"]", "references": [reference]}),
                "d777cc44-1144-1ab4-e972-a88b3a6acd61",
            ),
        ] {
            let computed = Guid::of(&serde_json::from_value(definition).unwrap());
            assert_eq!(computed.to_string(), guid);
            assert_eq!(guid.replace('-', "").parse(), Ok(computed));
        }
    }

    #[test]
    fn versions_are_positive_or_latest() {
        assert_eq!("LATEST".parse(), Ok(Version::Latest));
        assert_eq!("-1".parse(), Ok(Version::Latest));
        assert_eq!("2147483647".parse(), Ok(Version::Number(2_147_483_647)));
        for text in ["0", "-2", "2147483648", "first", ""] {
            assert!(text.parse::<Version>().is_err(), "{text}");
        }
    }
}
