//! A request as its handler sees it.

use std::borrow::Cow;
use std::sync::Arc;

use bytes::Bytes;
use hyper::Uri;
use serde::de::DeserializeOwned;
use tenon_schema::Format;
use tenon_schema::registry::{ErrorCode, SchemaRequest, Version};

use super::App;
use super::router::Found;
use crate::api::Route;
use crate::name::{self, DEFAULT_CONTEXT};
use crate::options::PageSize;
use crate::refusal::{Refusal, Result};
use crate::state::State;

pub(crate) struct Call {
    pub(crate) app: Arc<App>,
    /// The snapshot that the whole request reads.
    pub(crate) state: Arc<State>,
    /// The path's parameters. A subject or scope comes first, in the state's spelling and with any alias followed.
    pub(crate) parameters: [String; 2],
    /// The context that the path's prefix names.
    pub(crate) context: Option<String>,
    pub(super) route: &'static Route,
    pub(super) uri: Uri,
    pub(super) body: Bytes,
}

impl Call {
    pub(super) fn new(app: Arc<App>, found: Found, uri: Uri, body: Bytes) -> Self {
        let Found { route, context, parameters } = found;
        let mut call = Self { state: app.store.snapshot(), app, parameters, context, route, uri, body };
        if route.path.starts_with("/config") || route.path.starts_with("/mode") {
            call.parameters[0] = call.qualify(call.subject());
        } else if route.path.contains("{subject}") {
            call.parameters[0] = call.resolve(call.subject());
        }
        call
    }

    pub(crate) fn subject(&self) -> &str {
        &self.parameters[0]
    }

    pub(crate) fn version(&self) -> Result<Version> {
        let parsed = self.parameters[1].parse();
        parsed.map_err(|error| Refusal::new(ErrorCode::INVALID_VERSION, format_args!("Invalid version: {error}")))
    }

    /// Puts a name into the path's context, unless it has its own.
    pub(crate) fn qualify(&self, subject: &str) -> String {
        name::qualify(subject, self.context.as_deref().unwrap_or(DEFAULT_CONTEXT))
    }

    /// Qualifies a subject, and follows its alias by one hop.
    pub(crate) fn resolve(&self, subject: &str) -> String {
        let subject = self.qualify(subject);
        self.state.alias_target(&subject).unwrap_or(subject)
    }

    /// Every value of a query parameter.
    pub(crate) fn values<'a>(&'a self, name: &'a str) -> impl Iterator<Item = Cow<'a, str>> {
        self.query().filter(move |(key, _)| key == name).map(|(_, value)| value)
    }

    pub(crate) fn value<'a>(&'a self, name: &'a str) -> Option<Cow<'a, str>> {
        self.values(name).next()
    }

    /// Python sends `True`. As in Java, any other word is false.
    pub(crate) fn flag(&self, name: &str) -> bool {
        self.value(name).is_some_and(|value| value.eq_ignore_ascii_case("true"))
    }

    /// Whether the query asks for something other than the stored response.
    pub(crate) fn edits_schema(&self) -> bool {
        self.query().any(|(key, value)| match &*key {
            "format" | "findTags" | "referenceFormat" => !value.is_empty(),
            "fetchMaxId" => value.eq_ignore_ascii_case("true"),
            _ => false,
        })
    }

    /// Applies `offset` and `limit`. A limit that is out of range becomes the default one.
    pub(crate) fn page<I: IntoIterator>(&self, items: I, size: PageSize) -> Result<Vec<I::Item>> {
        let number = |name| match self.value(name).as_deref() {
            None | Some("") => Ok(0),
            Some(text) => text
                .parse::<i64>()
                .map(|number| usize::try_from(number).unwrap_or(0))
                .map_err(|_| Refusal::status(400, format_args!("`{name}` must be a whole number, and is '{text}'"))),
        };
        let limit = Some(number("limit")?).filter(|limit| (1..=size.max).contains(limit)).unwrap_or(size.default);
        Ok(items.into_iter().skip(number("offset")?).take(limit).collect())
    }

    pub(crate) fn json<T: DeserializeOwned>(&self) -> Result<T> {
        // Windows editors put a byte order mark in the files that `curl -d @FILE` sends.
        let body = self.body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.body);
        if matches!(body.trim_ascii(), b"" | b"null") {
            return Err(Refusal::status(422, "The request needs a JSON body"));
        }
        serde_json::from_slice(body)
            .map_err(|error| Refusal::status(400, format_args!("Invalid request body: {error}")))
    }

    /// Reads the body, with a precise error for the two usual mistakes.
    pub(crate) fn schema_request(&self) -> Result<SchemaRequest> {
        self.json().map_err(|refusal| {
            let body: serde_json::Value = self.json().unwrap_or_default();
            match body["schemaType"].as_str().map(str::parse::<Format>) {
                Some(Err(error)) => Refusal::invalid_schema(error),
                Some(Ok(format)) if body["schemaType"] != format.as_str() => {
                    Refusal::invalid_schema(format_args!("write the schema type as `{format}`"))
                }
                _ if body["schema"].is_object() || body["schema"].is_array() => Refusal::status(
                    400,
                    "Invalid request body: `schema` must be a string, so quote the schema as `jq -Rs '{schema: .}'` does",
                ),
                _ => refusal,
            }
        })
    }

    fn query(&self) -> form_urlencoded::Parse<'_> {
        form_urlencoded::parse(self.uri.query().unwrap_or_default().as_bytes())
    }
}
