//! Why a request fails, in Confluent's codes.

use std::fmt::Display;

use tenon_schema::Finding;
use tenon_schema::registry::{ErrorBody, ErrorCode, Version};

pub(crate) type Result<T, E = Refusal> = std::result::Result<T, E>;

/// The error that a client is sent.
#[derive(Clone, Debug)]
pub(crate) struct Refusal(pub(crate) Box<ErrorBody>);

impl Refusal {
    pub(crate) fn new(error_code: ErrorCode, message: impl Display) -> Self {
        Self(Box::new(ErrorBody { error_code, message: message.to_string(), findings: Vec::new() }))
    }

    /// A failure that has no code beyond its HTTP status.
    pub(crate) fn status(status: u32, message: impl Display) -> Self {
        Self::new(ErrorCode(status), message)
    }

    pub(crate) fn with_findings(mut self, findings: Vec<Finding>) -> Self {
        self.0.findings = findings;
        self
    }

    pub(crate) fn subject_not_found(subject: &str) -> Self {
        Self::new(ErrorCode::SUBJECT_NOT_FOUND, format_args!("Subject '{subject}' not found."))
    }

    pub(crate) fn version_not_found(version: Version) -> Self {
        Self::new(ErrorCode::VERSION_NOT_FOUND, format_args!("Version {version} not found."))
    }

    pub(crate) fn invalid_schema(reason: impl Display) -> Self {
        Self::new(ErrorCode::INVALID_SCHEMA, format_args!("Invalid schema: {reason}"))
    }

    pub(crate) fn not_permitted(reason: impl Display) -> Self {
        Self::new(ErrorCode::NOT_PERMITTED, reason)
    }

    pub(crate) fn internal() -> Self {
        Self::status(500, "Internal server error. The server's log has the cause.")
    }
}

impl From<tenon_schema::Error> for Refusal {
    fn from(error: tenon_schema::Error) -> Self {
        Self::invalid_schema(&error).with_findings(vec![error.into()])
    }
}
