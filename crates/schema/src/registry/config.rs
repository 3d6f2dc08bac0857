//! Settings of a subject, a context or the whole registry.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use super::{Metadata, ParseError, RuleSet};
use crate::{Level, Policy};

/// How the registry treats new versions. Every field is optional.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Config {
    /// The subject that this one stands for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alias: Option<String>,
    /// The subject that this one stands for when looking up encryption keys.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alias_for_deks: Option<String>,
    /// Whether to normalize every schema, as `normalize=true` does for one request.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub normalize: Option<bool>,
    /// Whether to enforce the field names listed in the metadata property `confluent:reserved`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub validate_fields: Option<bool>,
    /// Whether new schemas are held to the strict rules for names, defaults and references.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub validate_new_schemas: Option<bool>,
    /// Stored for Confluent's clients. It has no effect.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub validate_rules: Option<bool>,
    /// The compatibility level. Reads call it `compatibilityLevel`; see [`Config::as_update`].
    #[serde(rename = "compatibilityLevel", alias = "compatibility", skip_serializing_if = "Option::is_none")]
    pub level: Option<Level>,
    /// How strictly JSON Schemas are compared.
    #[serde(rename = "compatibilityPolicy", skip_serializing_if = "Option::is_none")]
    pub policy: Option<Policy>,
    /// A metadata property. Only versions that agree on its value are compared.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub compatibility_group: Option<String>,
    /// Metadata that a new version's own is laid over.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default_metadata: Option<Metadata>,
    /// Metadata laid over a new version's own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub override_metadata: Option<Metadata>,
    /// Rules that a new version's own are laid over.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default_rule_set: Option<RuleSet>,
    /// Rules laid over a new version's own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub override_rule_set: Option<RuleSet>,
}

/// Which writes the registry takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Mode {
    /// The registry assigns IDs and versions.
    #[default]
    ReadWrite,
    /// Only the mode can be changed.
    ReadOnly,
    /// An older spelling of [`Mode::ReadOnly`].
    #[serde(rename = "READONLY_OVERRIDE")]
    ReadOnlyOverride,
    /// The caller supplies IDs, and compatibility is not checked.
    Import,
    /// Like [`Mode::Import`], for all contexts at once.
    Forward,
}

/// The body of `/mode` requests and responses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ModeBody {
    /// The mode. `None` clears it.
    pub mode: Option<Mode>,
}

impl Config {
    /// This config as `PUT /config` spells it, where the level is called `compatibility`.
    pub fn as_update(&self) -> impl Serialize + use<> {
        #[derive(Serialize)]
        struct Update {
            #[serde(skip_serializing_if = "Option::is_none")]
            compatibility: Option<Level>,
            #[serde(flatten)]
            rest: Config,
        }
        Update { compatibility: self.level, rest: Self { level: None, ..self.clone() } }
    }
}

impl Mode {
    /// The API's spelling.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::ReadWrite => "READWRITE",
            Self::ReadOnly => "READONLY",
            Self::ReadOnlyOverride => "READONLY_OVERRIDE",
            Self::Import => "IMPORT",
            Self::Forward => "FORWARD",
        }
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl FromStr for Mode {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        [Self::ReadWrite, Self::ReadOnly, Self::ReadOnlyOverride, Self::Import, Self::Forward]
            .into_iter()
            .find(|mode| mode.as_str().eq_ignore_ascii_case(text))
            .ok_or_else(|| ParseError::new(text, "a mode: use READWRITE, READONLY, IMPORT or FORWARD"))
    }
}
