//! What the server says about itself.

use serde_json::json;

use crate::http::{Call, Metrics, Outcome, Reply};
use crate::refusal::{Refusal, Result};

pub(super) fn empty(_: &Call) -> Result<Outcome> {
    Outcome::json(&json!({}))
}

pub(super) fn id(call: &Call) -> Result<Outcome> {
    let clusters = json!({"schema-registry-cluster": call.state.settings.group_id});
    Outcome::json(&json!({"scope": {"path": [], "clusters": clusters}}))
}

pub(super) fn version(_: &Call) -> Result<Outcome> {
    Outcome::json(&json!({"version": env!("CARGO_PKG_VERSION")}))
}

pub(super) fn deployment(_: &Call) -> Result<Outcome> {
    Outcome::json(&json!({"attributes": []}))
}

/// A single node listens only once its log is loaded, so it is ready whenever it is alive. A full disk changes
/// neither, because reads go on.
pub(super) fn health(call: &Call) -> Result<Outcome> {
    if !call.app.store.is_running() {
        return Err(Refusal::status(503, "The registry's writer has stopped: restart the server"));
    }
    Outcome::json(&json!({"status": "UP"}))
}

pub(super) fn metrics(call: &Call) -> Result<Outcome> {
    Ok(Outcome::Reply(Reply { media_type: Some(Metrics::MEDIA_TYPE), ..call.app.metrics.render(&call.state).into() }))
}
