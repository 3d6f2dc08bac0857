//! One HTTP request, independent of which server takes it.

use std::fmt::{Display, Write};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::Method;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, Result};

/// Everything but the characters that RFC 3986 leaves unreserved.
pub(crate) const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

#[derive(Clone)]
pub(crate) struct Request {
    pub(crate) method: Method,
    /// The encoded path and query, to be added to a base URL.
    pub(crate) target: String,
    pub(crate) body: Option<String>,
    pub(crate) retention: Retention,
    /// Whether success changes what other calls would answer.
    pub(crate) writes: bool,
    /// The body that a 404 stands for, from servers that lack the endpoint.
    pub(crate) if_missing: Option<&'static str>,
}

/// How long a successful answer stays true.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Retention {
    None,
    Latest,
    Forever,
}

/// The form of a successful response.
pub(crate) trait Answer: Sized + Send + 'static {
    fn parse(body: &str) -> Result<Self, String>;
}

/// A response that is any JSON value of type `T`.
pub(crate) struct Json<T>(pub(crate) T);

impl<T: DeserializeOwned + Send + 'static> Answer for Json<T> {
    fn parse(body: &str) -> Result<Self, String> {
        // The position alone, as serde's message may quote the body.
        serde_json::from_str(body)
            .map(Json)
            .map_err(|error| format!("unexpected content at line {}, column {}", error.line(), error.column()))
    }
}

impl Request {
    pub(crate) fn new(method: Method, segments: &[&str]) -> Result<Self> {
        let mut target = String::new();
        for segment in segments {
            // URL parsers resolve dot segments even when they are percent-encoded.
            if matches!(*segment, "" | "." | "..") {
                return Err(Error::invalid(format_args!("`{segment}` cannot be used as a name in a registry URL")));
            }
            _ = write!(target, "/{}", utf8_percent_encode(segment, RESERVED));
        }
        Ok(Self { method, target, body: None, retention: Retention::None, writes: false, if_missing: None })
    }

    pub(crate) fn get(segments: &[&str]) -> Result<Self> {
        Self::new(Method::GET, segments)
    }

    pub(crate) fn query(mut self, name: &str, value: impl Display) -> Self {
        let separator = if self.target.contains('?') { '&' } else { '?' };
        _ = write!(self.target, "{separator}{name}={}", utf8_percent_encode(&value.to_string(), RESERVED));
        self
    }

    pub(crate) fn json(self, body: &impl Serialize) -> Result<Self> {
        Ok(Self { body: Some(serde_json::to_string(body).map_err(Error::invalid)?), ..self })
    }

    pub(crate) fn kept(self, retention: Retention) -> Self {
        Self { retention, ..self }
    }

    pub(crate) fn writing(self) -> Self {
        Self { writes: true, ..self }
    }

    /// Equal for requests that have the same answer. The cache folder stores it, so its form must not change.
    pub(crate) fn key(&self) -> String {
        format!("{} {}\n{}", self.method, self.target, self.body.as_deref().unwrap_or_default())
    }
}
