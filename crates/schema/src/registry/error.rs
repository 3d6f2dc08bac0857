//! The registry's error responses.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Finding;

/// The body of a failed request.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ErrorBody {
    /// What kind of failure it is.
    pub error_code: ErrorCode,
    /// What went wrong, for people.
    #[serde(default, deserialize_with = "super::nullable")]
    pub message: String,
    /// Why a schema is invalid or incompatible, as data. Only Tenon sends them.
    #[serde(default, deserialize_with = "super::nullable", skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<Finding>,
}

/// A kind of failure: an HTTP status, followed by two more digits where the registry tells causes apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ErrorCode(pub u32);

impl ErrorCode {
    /// The subject has no visible version.
    pub const SUBJECT_NOT_FOUND: Self = Self(40401);
    /// The subject has no such version.
    pub const VERSION_NOT_FOUND: Self = Self(40402);
    /// No schema has this ID, GUID or content.
    pub const SCHEMA_NOT_FOUND: Self = Self(40403);
    /// The subject is already soft-deleted.
    pub const SUBJECT_SOFT_DELETED: Self = Self(40404);
    /// The subject must be soft-deleted first.
    pub const SUBJECT_NOT_SOFT_DELETED: Self = Self(40405);
    /// The version is already soft-deleted.
    pub const VERSION_SOFT_DELETED: Self = Self(40406);
    /// The version must be soft-deleted first.
    pub const VERSION_NOT_SOFT_DELETED: Self = Self(40407);
    /// The subject has no config of its own.
    pub const CONFIG_NOT_FOUND: Self = Self(40408);
    /// The subject has no mode of its own.
    pub const MODE_NOT_FOUND: Self = Self(40409);
    /// The resource has no such association.
    pub const ASSOCIATION_NOT_FOUND: Self = Self(40410);
    /// The schema is incompatible with an earlier version. Confluent 8.1 and earlier send plain 409.
    pub const INCOMPATIBLE: Self = Self(40901);
    /// The resource already has a different association of this type.
    pub const ASSOCIATION_EXISTS: Self = Self(40903);
    /// The subject has an association.
    pub const SUBJECT_ASSOCIATED: Self = Self(40904);
    /// The subject has a strong association.
    pub const SUBJECT_STRONGLY_ASSOCIATED: Self = Self(40905);
    /// The subject to associate has no live version.
    pub const NO_LIVE_VERSION: Self = Self(40907);
    /// The association is frozen.
    pub const ASSOCIATION_FROZEN: Self = Self(40908);
    /// The schema, its type, a reference or its explicit version is invalid.
    pub const INVALID_SCHEMA: Self = Self(42201);
    /// The version is neither a positive number nor `latest`.
    pub const INVALID_VERSION: Self = Self(42202);
    /// The compatibility level is unknown.
    pub const INVALID_LEVEL: Self = Self(42203);
    /// The mode is unknown, or not allowed here.
    pub const INVALID_MODE: Self = Self(42204);
    /// The mode forbids the write, or the ID or version is taken.
    pub const NOT_PERMITTED: Self = Self(42205);
    /// Another schema refers to this one.
    pub const STILL_REFERENCED: Self = Self(42206);
    /// The subject's name is not allowed.
    pub const INVALID_SUBJECT: Self = Self(42208);
    /// The schema does not fit in a log record.
    pub const SCHEMA_TOO_LARGE: Self = Self(42209);
    /// The rule set is invalid.
    pub const INVALID_RULE_SET: Self = Self(42210);
    /// The context still holds a version.
    pub const CONTEXT_NOT_EMPTY: Self = Self(42211);
    /// The association is invalid.
    pub const INVALID_ASSOCIATION: Self = Self(42212);
    /// The registry could not write to its log.
    pub const STORE_ERROR: Self = Self(50001);
    /// The write timed out, and may still take effect.
    pub const TIMEOUT: Self = Self(50002);
    /// The write could not be passed to the cluster's leader.
    pub const FORWARDING_FAILED: Self = Self(50003);
    /// The cluster has no leader.
    pub const NO_LEADER: Self = Self(50004);

    /// The HTTP status that goes with this code: its first three digits.
    pub fn status(self) -> u16 {
        let mut digits = self.0;
        while digits > 999 {
            digits /= 10;
        }
        digits as u16
    }
}

impl fmt::Display for ErrorCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
