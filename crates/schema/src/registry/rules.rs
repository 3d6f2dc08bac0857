//! Rule sets: conditions and transformations that the registry stores and clients run.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::nullable;

/// The rules that go with a schema.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct RuleSet {
    /// Rules that convert a message between versions.
    #[serde(deserialize_with = "nullable", skip_serializing_if = "Vec::is_empty")]
    pub migration_rules: Vec<Rule>,
    /// Rules that check or change a message's fields.
    #[serde(deserialize_with = "nullable", skip_serializing_if = "Vec::is_empty")]
    pub domain_rules: Vec<Rule>,
    /// Rules that change a message's encoded bytes.
    #[serde(deserialize_with = "nullable", skip_serializing_if = "Vec::is_empty")]
    pub encoding_rules: Vec<Rule>,
    /// Where the rules run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub enable_at: Option<EnableAt>,
}

/// One condition or transformation.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Rule {
    /// Its name, unique in the rule set.
    #[serde(deserialize_with = "nullable")]
    pub name: String,
    /// What it is for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub doc: Option<String>,
    /// Whether it checks or changes.
    #[serde(deserialize_with = "nullable")]
    pub kind: RuleKind,
    /// When it runs.
    #[serde(deserialize_with = "nullable")]
    pub mode: RuleMode,
    /// The executor that runs it, such as `CEL` or `ENCRYPT`.
    #[serde(rename = "type", deserialize_with = "nullable")]
    pub rule_type: String,
    /// The tags of the fields that it applies to.
    #[serde(deserialize_with = "nullable", skip_serializing_if = "BTreeSet::is_empty")]
    pub tags: BTreeSet<String>,
    /// Settings for the executor.
    #[serde(deserialize_with = "super::scalars_as_text", skip_serializing_if = "BTreeMap::is_empty")]
    pub params: BTreeMap<String, String>,
    /// The expression to evaluate.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expr: Option<String>,
    /// The action after a success. Two, separated by a comma, serve the two directions of a two-way mode.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub on_success: Option<String>,
    /// The action after a failure, written like `on_success`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub on_failure: Option<String>,
    /// Whether clients skip it.
    #[serde(deserialize_with = "nullable")]
    pub disabled: bool,
}

/// What a rule does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum RuleKind {
    /// Changes the message.
    #[default]
    Transform,
    /// Accepts or refuses the message.
    Condition,
}

/// When a rule runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum RuleMode {
    /// When writing and when reading.
    #[default]
    WriteRead,
    /// When writing.
    Write,
    /// When reading.
    Read,
    /// When converting to a newer version.
    Upgrade,
    /// When converting to an older version.
    Downgrade,
    /// When converting either way.
    UpDown,
}

/// Where a rule set runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum EnableAt {
    /// Everywhere.
    All,
    /// In clients.
    Client,
    /// In a gateway.
    Gateway,
    /// In the broker.
    Server,
    /// Nowhere.
    None,
}

impl RuleSet {
    /// Every rule: migration, then domain, then encoding rules.
    pub fn iter(&self) -> impl Iterator<Item = &Rule> {
        self.migration_rules.iter().chain(&self.domain_rules).chain(&self.encoding_rules)
    }

    /// Keeps only the rules that `keep` accepts.
    pub fn retain(&mut self, keep: impl Fn(&Rule) -> bool) {
        for rules in [&mut self.migration_rules, &mut self.domain_rules, &mut self.encoding_rules] {
            rules.retain(&keep);
        }
    }

    /// Lays `other` over this: each of its rules replaces the one of the same name, and goes to the end of its list.
    #[must_use]
    pub fn overlaid(mut self, other: Self) -> Self {
        let replaced: BTreeSet<_> = other.iter().map(|rule| &rule.name).collect();
        self.retain(|rule| !replaced.contains(&rule.name));
        self.migration_rules.extend(other.migration_rules);
        self.domain_rules.extend(other.domain_rules);
        self.encoding_rules.extend(other.encoding_rules);
        self.enable_at = other.enable_at.or(self.enable_at);
        self
    }
}

impl RuleKind {
    /// The API's spelling.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Transform => "TRANSFORM",
            Self::Condition => "CONDITION",
        }
    }
}

impl RuleMode {
    /// The API's spelling.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::WriteRead => "WRITEREAD",
            Self::Write => "WRITE",
            Self::Read => "READ",
            Self::Upgrade => "UPGRADE",
            Self::Downgrade => "DOWNGRADE",
            Self::UpDown => "UPDOWN",
        }
    }
}

impl EnableAt {
    /// The API's spelling.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::All => "ALL",
            Self::Client => "CLIENT",
            Self::Gateway => "GATEWAY",
            Self::Server => "SERVER",
            Self::None => "NONE",
        }
    }
}
