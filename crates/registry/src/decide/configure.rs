//! Decides changes to config and modes.

use std::sync::Arc;

use serde_json::{Map, Value};
use tenon_schema::registry::{Config, ErrorCode, Mode};
use tenon_schema::{Level, Policy};

use super::{Decision, check_writable, delete, rules};
use crate::name;
use crate::record::Record;
use crate::refusal::{Refusal, Result};
use crate::state::State;

/// Patches a scope's config: absent fields stay, and null ones are cleared. Gives the stored result.
pub(crate) fn patch_config(state: &State, scope: &str, mut patch: Map<String, Value>) -> Result<Decision<Config>> {
    name::check_scope(scope)?;
    if let Some(level) = patch.remove("compatibility") {
        patch.insert("compatibilityLevel".to_owned(), level);
    }
    respell::<Level>(patch.get_mut("compatibilityLevel"), "compatibility level")?;
    respell::<Policy>(patch.get_mut("compatibilityPolicy"), "compatibility policy")?;
    let mut fields = match serde_json::to_value(state.own_config(scope)) {
        Ok(Value::Object(fields)) => fields,
        _ => Map::new(),
    };
    fields.extend(patch);
    fields.retain(|_, value| value != "");
    let config: Config = serde_json::from_value(fields.into())
        .map_err(|error| Refusal::status(400, format_args!("Invalid config: {error}")))?;
    config.default_rule_set.iter().chain(&config.override_rule_set).try_for_each(rules::validate)?;
    check_writable(state, scope)?;
    let record = Record::Config { scope: scope.to_owned(), config: Some(Arc::new(config.clone())) };
    Ok(Decision::new(vec![record], config))
}

/// Gives the config that was in force.
pub(crate) fn delete_config(state: &State, scope: &str) -> Result<Decision<Config>> {
    let record = state.own_config(scope).map(|_| Record::Config { scope: scope.to_owned(), config: None });
    if record.is_none() && !scope.is_empty() {
        return Err(Refusal::subject_not_found(scope));
    }
    check_writable(state, scope)?;
    Ok(Decision::new(record.into_iter().collect(), state.config(scope)))
}

/// `None` clears the scope's mode. Without `force`, entering `IMPORT` needs a scope with no live version, and empties
/// it of soft-deleted ones.
pub(crate) fn set_mode(state: &State, scope: &str, mode: Option<Mode>, force: bool) -> Result<Decision<()>> {
    name::check_scope(scope)?;
    if mode == Some(Mode::Forward) && scope != name::GLOBAL {
        return Err(Refusal::new(ErrorCode::INVALID_MODE, format_args!("FORWARD is only valid for {}", name::GLOBAL)));
    }
    check_mutable(state)?;
    let mut records = Vec::new();
    if mode == Some(Mode::Import) && state.mode(scope) != Mode::Import && !force {
        if let Some(live) = state.entries_in(scope).find(|entry| !entry.deleted) {
            return Err(Refusal::not_permitted(format_args!(
                "Cannot import since found existing subjects, such as '{}'. Delete them, or set force=true",
                live.subject
            )));
        }
        records = delete::purge(state, &state.entries_in(scope).collect::<Vec<_>>())?;
    }
    records.push(Record::Mode { scope: scope.to_owned(), mode });
    Ok(Decision::new(records, ()))
}

/// Gives the mode that was in force. On a context, `recursive` also clears the modes of its subjects.
pub(crate) fn delete_mode(state: &State, scope: &str, recursive: bool) -> Result<Decision<Mode>> {
    let (context, bare) = name::split(scope);
    let doomed: Vec<_> = if recursive && bare.is_empty() {
        state.scopes_with_modes().filter(|other| name::context_of(other) == context).collect()
    } else if state.own_mode(scope).is_some() || scope.is_empty() {
        vec![scope]
    } else {
        return Err(Refusal::subject_not_found(scope));
    };
    check_mutable(state)?;
    let records = doomed.into_iter().map(|scope| Record::Mode { scope: scope.to_owned(), mode: None });
    Ok(Decision::new(records.collect(), state.mode(scope)))
}

fn check_mutable(state: &State) -> Result<()> {
    if state.settings.modes_are_mutable {
        return Ok(());
    }
    Err(Refusal::not_permitted("Mode changes are not allowed, because the server has mode.mutability=false"))
}

/// Puts a word typed in any letter case into the spelling that is stored.
fn respell<T>(value: Option<&mut Value>, what: &str) -> Result<()>
where
    T: std::str::FromStr<Err: std::fmt::Display> + ToString,
{
    if let Some(Value::String(word)) = value {
        let parsed = word.parse::<T>();
        let parsed =
            parsed.map_err(|error| Refusal::new(ErrorCode::INVALID_LEVEL, format!("Invalid {what}: {error}")))?;
        *word = parsed.to_string();
    }
    Ok(())
}
