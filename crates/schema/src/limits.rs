//! The bounds past which a schema is refused.

/// The most bytes of text in one schema.
pub const MAX_TEXT_BYTES: usize = 8 << 20;

/// The longest chain of references below one schema.
pub const MAX_REFERENCE_DEPTH: usize = 64;

/// The most distinct schemas that one schema refers to, directly or not.
pub const MAX_REFERENCES: usize = 1000;
