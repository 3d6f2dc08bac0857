//! The one error type.

use std::fmt;
use std::sync::Arc;

use tenon_schema::Finding;
use tenon_schema::registry::{ErrorBody, ErrorCode};

/// The result of a registry call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failed call or a bad setting. Its text holds the whole chain of causes, and never a secret.
#[derive(Clone)]
pub struct Error(Arc<Details>);

#[derive(Clone)]
struct Details {
    kind: Kind,
    message: String,
}

#[derive(Clone)]
enum Kind {
    /// A setting, argument or response that no retry will mend.
    Invalid,
    /// A registered schema that cannot be parsed.
    Unusable,
    Unreachable,
    Refused {
        status: u16,
        code: Option<ErrorCode>,
        findings: Vec<Finding>,
    },
}

impl Error {
    /// Whether the same call may succeed later: the registry was unreachable, slow or overloaded. The client's own
    /// retries have already been spent.
    pub fn is_retriable(&self) -> bool {
        matches!(self.0.kind, Kind::Unreachable | Kind::Refused { status: 408 | 429 | 500 | 502..=504, .. })
    }

    /// Whether the registry said that the subject, version or schema does not exist. A 404 from a wrong base path
    /// or a proxy does not count.
    pub fn is_not_found(&self) -> bool {
        self.code().is_some_and(|code| code.status() == 404 && code != ErrorCode(404))
    }

    /// Whether a registration was refused for being incompatible with an earlier version.
    pub fn is_incompatible(&self) -> bool {
        self.status() == Some(409)
    }

    /// Whether a schema was fetched but could not be parsed, or its references are missing or pass a limit.
    pub fn is_unusable_schema(&self) -> bool {
        matches!(self.0.kind, Kind::Unusable)
    }

    /// The HTTP status, if there was an answer.
    pub fn status(&self) -> Option<u16> {
        match self.0.kind {
            Kind::Refused { status, .. } => Some(status),
            _ => None,
        }
    }

    /// The registry's `error_code`, if it sent one.
    pub fn code(&self) -> Option<ErrorCode> {
        match self.0.kind {
            Kind::Refused { code, .. } => code,
            _ => None,
        }
    }

    /// Why a schema is invalid or incompatible. Only Tenon's registry sends these.
    pub fn findings(&self) -> &[Finding] {
        match &self.0.kind {
            Kind::Refused { findings, .. } => findings,
            _ => &[],
        }
    }

    pub(crate) fn invalid(message: impl fmt::Display) -> Self {
        Self::new(Kind::Invalid, message)
    }

    pub(crate) fn unusable(message: impl fmt::Display) -> Self {
        Self::new(Kind::Unusable, message)
    }

    pub(crate) fn unreachable(cause: reqwest::Error) -> Self {
        Self::new(Kind::Unreachable, causes(&cause.without_url()))
    }

    /// Keeps only a body in the registry's own form, since a proxy's page may echo the request's headers.
    pub(crate) fn refused(status: reqwest::StatusCode, body: &[u8]) -> Self {
        let (code, findings, message) = match serde_json::from_slice(body) {
            Ok(ErrorBody { error_code, message, findings }) => {
                (Some(error_code), findings, format!("{message} (error {error_code})"))
            }
            Err(_) => (None, Vec::new(), format!("HTTP {status}")),
        };
        let help = match status.as_u16() {
            300..=399 => "; redirects are not followed, so set the URL that it leads to",
            401 | 403 => "; check the credentials and what they are allowed to do",
            404 if code.is_none_or(|code| code == ErrorCode(404)) => "; check the URL and its base path",
            _ => "",
        };
        Self::new(Kind::Refused { status: status.as_u16(), code, findings }, format_args!("{message}{help}"))
    }

    /// Puts what was being done in front of the message.
    pub(crate) fn during(mut self, action: impl fmt::Display) -> Self {
        let details = Arc::make_mut(&mut self.0);
        details.message = format!("{action}: {}", details.message);
        self
    }

    fn new(kind: Kind, message: impl fmt::Display) -> Self {
        Self(Arc::new(Details { kind, message: message.to_string() }))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

/// An error followed by its sources, which is where reqwest keeps the useful part.
pub(crate) fn causes(error: &(dyn std::error::Error + 'static)) -> String {
    std::iter::successors(Some(error), |error| error.source()).map(ToString::to_string).collect::<Vec<_>>().join(": ")
}
