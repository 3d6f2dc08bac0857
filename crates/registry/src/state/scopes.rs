//! The config and mode that are in force for a subject or a context.

use std::sync::Arc;

use imbl::OrdMap;
use tenon_schema::registry::{Config, Mode};

use super::State;
use crate::name;

impl State {
    /// The record stored for exactly this scope.
    pub(crate) fn own_config(&self, scope: &str) -> Option<&Config> {
        self.configs.get(scope).map(Arc::as_ref)
    }

    pub(crate) fn own_mode(&self, scope: &str) -> Option<Mode> {
        self.modes.get(scope).copied()
    }

    /// The config in force. As in Confluent, the nearest record wins as a whole: it borrows a few switches from the
    /// top-level record, but a missing level comes from the server's properties.
    pub(crate) fn config(&self, scope: &str) -> Config {
        let mut config = nearest(&self.configs, scope).map(|config| Config::clone(config)).unwrap_or_default();
        config.level.get_or_insert(self.settings.level);
        if let (Some(_), Some(top)) = (self.own_config(scope), self.own_config("")) {
            config.normalize = config.normalize.or(top.normalize);
            config.validate_fields = config.validate_fields.or(top.validate_fields);
            config.validate_new_schemas = config.validate_new_schemas.or(top.validate_new_schemas);
            config.validate_rules = config.validate_rules.or(top.validate_rules);
            config.policy = config.policy.or(top.policy);
            config.compatibility_group = config.compatibility_group.or_else(|| top.compatibility_group.clone());
        }
        config
    }

    /// The mode in force.
    pub(crate) fn mode(&self, scope: &str) -> Mode {
        nearest(&self.modes, scope).copied().unwrap_or_default()
    }

    /// The scopes that have a mode of their own.
    pub(crate) fn scopes_with_modes(&self) -> impl Iterator<Item = &str> {
        self.modes.keys().map(String::as_str)
    }

    /// The subject that `subject` stands for, if it is an alias.
    pub(crate) fn alias_target(&self, subject: &str) -> Option<String> {
        let target = self.own_config(subject)?.alias.as_ref()?;
        Some(name::qualify(target, name::context_of(subject)))
    }

    /// Each alias with its target.
    pub(crate) fn aliases(&self) -> impl Iterator<Item = (&str, String)> {
        self.configs.keys().filter_map(|alias| Some((alias.as_str(), self.alias_target(alias)?)))
    }
}

fn nearest<'a, T>(records: &'a OrdMap<String, T>, scope: &str) -> Option<&'a T> {
    records
        .get(scope)
        .or_else(|| records.get(&name::join(name::context_of(scope), "")))
        .or_else(|| records.get(name::GLOBAL))
}
