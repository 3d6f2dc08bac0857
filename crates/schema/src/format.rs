//! The three schema languages.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// A schema language: the registry's `schemaType`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Format {
    /// Apache Avro, which the registry assumes when no type is named.
    #[default]
    Avro,
    /// JSON Schema, drafts 4 to 2020-12.
    Json,
    /// Protocol Buffers, `proto2` and `proto3`.
    Protobuf,
}

impl Format {
    /// Every format.
    pub const ALL: [Self; 3] = [Self::Avro, Self::Json, Self::Protobuf];

    /// The registry's spelling: `AVRO`, `JSON` or `PROTOBUF`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Avro => "AVRO",
            Self::Json => "JSON",
            Self::Protobuf => "PROTOBUF",
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl FromStr for Format {
    type Err = UnknownName;

    fn from_str(name: &str) -> Result<Self, UnknownName> {
        by_name("schema type", name, &Self::ALL)
    }
}

/// A word that names no [`Format`], [`Level`](crate::Level) or [`Policy`](crate::Policy).
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{found}` is not a {what}; use one of {choices}")]
pub struct UnknownName {
    what: &'static str,
    found: String,
    choices: String,
}

/// Finds the choice that prints as `name`, in any letter case and with `-` for `_`.
pub(crate) fn by_name<T: Copy + fmt::Display>(what: &'static str, name: &str, all: &[T]) -> Result<T, UnknownName> {
    let wanted = name.replace('-', "_");
    all.iter().copied().find(|choice| choice.to_string().eq_ignore_ascii_case(&wanted)).ok_or_else(|| UnknownName {
        what,
        found: name.to_owned(),
        choices: all.iter().map(T::to_string).collect::<Vec<_>>().join(", "),
    })
}
