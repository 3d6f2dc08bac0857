//! The bounds past which a schema is refused, with the rule `limit-exceeded`.

use std::cell::Cell;

use crate::{Error, Finding};

/// The most bytes in one schema's text, as sent and as printed.
pub const MAX_TEXT_BYTES: usize = 8 << 20;

/// The most bytes in a schema and all that it refers to.
pub const MAX_TOTAL_BYTES: usize = 16 << 20;

/// The longest chain of references below one schema.
pub const MAX_REFERENCE_DEPTH: usize = 64;

/// The most distinct schemas that one schema refers to, directly or not.
pub const MAX_REFERENCES: usize = 1000;

/// The deepest nesting of blocks and option values in a `.proto` file.
pub const MAX_PROTOBUF_DEPTH: usize = 40;

/// The most bytes in a full Protobuf name.
pub const MAX_NAME_BYTES: usize = 1024;

/// The most steps that resolving one schema, or comparing two, may take. A step is about one field or subschema.
pub const MAX_STEPS: usize = 5_000_000;

/// The most errors reported for one version in one direction.
pub const MAX_FINDINGS: usize = 100;

/// Counts work, so that a schema built to be costly is refused rather than waited for.
pub(crate) struct Budget(Cell<usize>);

impl Budget {
    pub(crate) fn new() -> Self {
        Self(Cell::new(MAX_STEPS))
    }

    /// The cost of building, hashing or comparing a text.
    pub(crate) fn steps_for(bytes: usize) -> usize {
        1 + bytes / 16
    }

    pub(crate) fn spend(&self, steps: usize) -> Result<(), Error> {
        let left = self.0.get().checked_sub(steps);
        self.0.set(left.unwrap_or(0));
        left.map(drop).ok_or_else(|| {
            let message = format!("the schema takes more than {MAX_STEPS} steps to resolve or compare");
            exceeded(message, "split it, or give it fewer alternatives and shorter names").into()
        })
    }
}

pub(crate) fn exceeded(message: String, help: &str) -> Finding {
    Finding::error("limit-exceeded", "", message, help)
}

pub(crate) fn too_long(what: &str) -> Error {
    exceeded(format!("{what} is longer than {MAX_TEXT_BYTES} bytes"), "move parts of it into references").into()
}
