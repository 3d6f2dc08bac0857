//! Decides what a request does to the registry.
//!
//! Each function here reads a [`State`] and returns the records to append, or the reason for refusing. None touches
//! storage or the clock, so every kind of log gives the same answers.

pub(crate) mod associate;
mod candidate;
pub(crate) mod compatibility;
pub(crate) mod configure;
pub(crate) mod delete;
pub(crate) mod lookup;
pub(crate) mod register;
pub(crate) mod rules;

use tenon_schema::registry::Mode;

use crate::record::Record;
use crate::refusal::{Refusal, Result};
use crate::state::State;

/// The records that a write appends, and what its caller is told once they are durable.
pub(crate) struct Decision<T> {
    pub(crate) records: Vec<Record>,
    pub(crate) outcome: T,
}

impl<T> Decision<T> {
    pub(crate) fn new(records: Vec<Record>, outcome: T) -> Self {
        Self { records, outcome }
    }

    pub(crate) fn map<U>(self, convert: impl FnOnce(T) -> U) -> Decision<U> {
        Decision::new(self.records, convert(self.outcome))
    }
}

fn check_writable(state: &State, scope: &str) -> Result<()> {
    match state.mode(scope) {
        Mode::ReadOnly | Mode::ReadOnlyOverride if scope.is_empty() => {
            Err(Refusal::not_permitted("The registry is in read-only mode"))
        }
        Mode::ReadOnly | Mode::ReadOnlyOverride => {
            Err(Refusal::not_permitted(format_args!("Subject {scope} is in read-only mode")))
        }
        Mode::ReadWrite | Mode::Import | Mode::Forward => Ok(()),
    }
}

fn is_importing(state: &State, scope: &str) -> bool {
    matches!(state.mode(scope), Mode::Import | Mode::Forward)
}
