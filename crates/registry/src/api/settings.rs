//! `/config`, `/mode` and `/contexts`.

use serde::Deserialize;
use tenon_schema::registry::{Config, ErrorCode, Mode, ModeBody};

use crate::decide::{configure, delete};
use crate::http::{Call, Outcome, Reply};
use crate::name;
use crate::refusal::{Refusal, Result};

pub(super) fn config(call: &Call) -> Result<Outcome> {
    let (state, scope) = (&call.state, call.subject());
    if scope.is_empty() || call.flag("defaultToGlobal") {
        return Outcome::json(&state.config(scope));
    }
    let own = state.own_config(scope).ok_or_else(|| {
        let message = format!("Subject '{scope}' does not have subject-level compatibility configured");
        Refusal::new(ErrorCode::CONFIG_NOT_FOUND, message)
    })?;
    Outcome::json(&Config { level: own.level.or(Some(state.settings.level)), ..own.clone() })
}

pub(super) fn patch_config(call: &Call) -> Result<Outcome> {
    let (scope, patch) = (call.subject().to_owned(), call.json()?);
    Outcome::write(move |state| {
        Ok(configure::patch_config(state, &scope, patch)?.map(|config| Reply::json(&config.as_update())))
    })
}

pub(super) fn delete_config(call: &Call) -> Result<Outcome> {
    let scope = call.subject().to_owned();
    Outcome::write(move |state| Ok(configure::delete_config(state, &scope)?.map(|config| Reply::json(&config))))
}

pub(super) fn mode(call: &Call) -> Result<Outcome> {
    let scope = call.subject();
    if call.state.own_mode(scope).is_none() && !scope.is_empty() && !call.flag("defaultToGlobal") {
        let message = format!("Subject '{scope}' does not have subject-level mode configured");
        return Err(Refusal::new(ErrorCode::MODE_NOT_FOUND, message));
    }
    Outcome::json(&ModeBody { mode: Some(call.state.mode(scope)) })
}

pub(super) fn set_mode(call: &Call) -> Result<Outcome> {
    #[derive(Deserialize)]
    struct Body {
        // Required, though it may be null: a misspelt field must not lift a read-only mode.
        #[serde(deserialize_with = "Option::deserialize")]
        mode: Option<String>,
    }
    let mode = call.json::<Body>()?.mode.map(|word| word.parse::<Mode>()).transpose();
    let mode = mode.map_err(|error| Refusal::new(ErrorCode::INVALID_MODE, format_args!("Invalid mode: {error}")))?;
    let (scope, force) = (call.subject().to_owned(), call.flag("force"));
    Outcome::write(move |state| {
        Ok(configure::set_mode(state, &scope, mode, force)?.map(|()| Reply::json(&ModeBody { mode })))
    })
}

pub(super) fn delete_mode(call: &Call) -> Result<Outcome> {
    let (scope, recursive) = (call.subject().to_owned(), call.flag("recursive"));
    Outcome::write(move |state| {
        Ok(configure::delete_mode(state, &scope, recursive)?.map(|mode| Reply::json(&ModeBody { mode: Some(mode) })))
    })
}

pub(super) fn contexts(call: &Call) -> Result<Outcome> {
    let prefix = name::parse_context(&call.value("contextPrefix").unwrap_or_default())?;
    let contexts = call.state.contexts().filter(|context| context.starts_with(&prefix));
    Outcome::json(&call.page(contexts, call.state.settings.context_pages)?)
}

pub(super) fn delete_context(call: &Call) -> Result<Outcome> {
    let context = name::parse_context(&call.parameters[0])?;
    Outcome::write(move |state| Ok(delete::context(state, &context)?.map(|()| Reply::no_content())))
}
