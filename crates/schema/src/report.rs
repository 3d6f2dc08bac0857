//! Collects the findings of one reader against one writer.

use crate::limits::{Budget, MAX_FINDINGS};
use crate::{Direction, Finding, Policy};

pub(crate) struct Report<'a> {
    pub(crate) direction: Direction,
    pub(crate) policy: Policy,
    pub(crate) budget: &'a Budget,
    pub(crate) findings: Vec<Finding>,
    /// The errors as Confluent's API lists them.
    pub(crate) messages: Vec<String>,
    errors: usize,
}

impl<'a> Report<'a> {
    pub(crate) fn new(direction: Direction, policy: Policy, budget: &'a Budget) -> Self {
        Self { direction, policy, budget, findings: Vec::new(), messages: Vec::new(), errors: 0 }
    }

    pub(crate) fn error(&mut self, finding: Finding, confluent_message: String) {
        self.errors += 1;
        if self.errors <= MAX_FINDINGS {
            self.findings.push(Finding { direction: Some(self.direction), ..finding });
            self.messages.push(confluent_message);
        }
    }

    /// How many errors there were, those past the limit included.
    pub(crate) fn errors(&self) -> usize {
        self.errors
    }

    /// Picks by direction. Given something of the reader and of the writer, it picks that of the new schema.
    pub(crate) fn either<T>(&self, backward: T, forward: T) -> T {
        self.direction.orient(backward, forward).0
    }

    /// What to call the reader and the writer.
    pub(crate) fn sides(&self) -> (&'static str, &'static str) {
        self.direction.orient("the new schema", "the old schema")
    }
}
