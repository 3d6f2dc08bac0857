//! Tags and properties that describe a schema.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::nullable;

/// Tags and properties kept beside a schema's text.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Metadata {
    /// The tags of each field path. A path may hold wildcards.
    #[serde(deserialize_with = "nullable", skip_serializing_if = "BTreeMap::is_empty")]
    pub tags: BTreeMap<String, BTreeSet<String>>,
    /// Free-form properties.
    #[serde(deserialize_with = "super::scalars_as_text", skip_serializing_if = "BTreeMap::is_empty")]
    pub properties: BTreeMap<String, String>,
    /// The names of properties whose values are sensitive.
    #[serde(deserialize_with = "nullable", skip_serializing_if = "BTreeSet::is_empty")]
    pub sensitive: BTreeSet<String>,
}

impl Metadata {
    /// Lays `other` over this: its tags and properties replace those of the same key, and sensitive names add up.
    #[must_use]
    pub fn overlaid(mut self, other: Self) -> Self {
        self.tags.extend(other.tags);
        self.properties.extend(other.properties);
        self.sensitive.extend(other.sensitive);
        self
    }
}
