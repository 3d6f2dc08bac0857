//! From an HTTP request to a handler, and from its outcome to a response.
//!
//! Handlers are plain functions of a snapshot. Quick ones run on the thread that read the request. Any that may
//! parse a schema or walk a list runs on a pool, so that it holds up no other request.

mod call;
mod metrics;
mod repeats;
mod reply;
mod router;

use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use hyper::body::{Body, Incoming};
use hyper::header::{ACCEPT, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};
use hyper::{Request, Response};
use tenon_schema::registry::MEDIA_TYPE;
use tokio::sync::oneshot;

pub(crate) use self::call::Call;
pub(crate) use self::metrics::Metrics;
use self::repeats::Repeats;
pub(crate) use self::reply::{Outcome, Reply};
use crate::api::{Cost, Route};
use crate::refusal::{Refusal, Result};
use crate::store::Store;

/// How long a client may take to send a request's head, and then its body.
pub(crate) const READ_TIMEOUT: Duration = Duration::from_secs(60);
const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");
/// In order of preference.
pub(crate) const JSON_TYPES: [&str; 3] = [MEDIA_TYPE, "application/vnd.schemaregistry+json", "application/json"];

/// What all requests share.
pub(crate) struct App {
    pub(crate) store: Store<Reply>,
    pub(crate) metrics: Metrics,
    repeats: Repeats,
}

impl App {
    pub(crate) fn new(store: Store<Reply>) -> Self {
        Self { store, metrics: Metrics::new(), repeats: Repeats::new() }
    }

    pub(crate) async fn respond(self: Arc<Self>, request: Request<Incoming>) -> Response<Full<Bytes>> {
        let started = Instant::now();
        let (mut head, body) = request.into_parts();
        let found = router::find(&head.method, head.uri.path());
        let route = found.as_ref().ok().map(|found| found.route);
        let outcome = async {
            let found = found?;
            let max_bytes = self.store.settings().max_body_bytes;
            let body =
                if found.route.body.is_empty() { Bytes::new() } else { read(&head.headers, body, max_bytes).await? };
            self.run(Call::new(Arc::clone(&self), found, head.uri.clone(), body)).await
        };
        let Reply { status, media_type, body } = outcome.await.unwrap_or_else(Reply::from);

        let id = head.headers.remove(REQUEST_ID).unwrap_or_else(new_request_id);
        let media_type = media_type.unwrap_or_else(|| negotiate(&head.headers));
        let elapsed = started.elapsed();
        self.metrics.observe(route, status, elapsed);
        tracing::debug!(method = %head.method, path = head.uri.path(), status = status.as_u16(), ?elapsed, ?id, "request");

        let mut response = Response::new(Full::new(body));
        *response.status_mut() = status;
        // The request's map has room already, and hyper passes it on to the connection's next request.
        head.headers.clear();
        head.headers.insert(CONTENT_TYPE, HeaderValue::from_static(media_type));
        head.headers.insert(REQUEST_ID, id);
        *response.headers_mut() = head.headers;
        response
    }

    async fn run(&self, call: Call) -> Result<Reply> {
        let Route { cost, handler, .. } = *call.route;
        if cost == Cost::Quick && !call.edits_schema() {
            return handler(&call).and_then(Outcome::into_reply);
        }
        if let Some(reply) = self.repeats.get(&call) {
            return Ok(reply);
        }
        let (answer, answered) = oneshot::channel();
        tokio::task::spawn_blocking(move || {
            if answer.is_closed() {
                return;
            }
            match handler(&call) {
                Ok(Outcome::Write(decide)) => call.app.store.submit(decide, answer),
                Ok(Outcome::Repeatable(reply)) => {
                    call.app.repeats.insert(&call, &reply);
                    _ = answer.send(Ok(reply));
                }
                outcome => _ = answer.send(outcome.and_then(Outcome::into_reply)),
            }
        });
        answered.await.unwrap_or_else(|_| Err(Refusal::internal()))
    }
}

async fn read(headers: &HeaderMap, body: Incoming, max_bytes: usize) -> Result<Bytes> {
    if let Some(declared) = headers.get(CONTENT_TYPE) {
        let declared = essence(declared.to_str().unwrap_or_default());
        if !JSON_TYPES.iter().chain(&["application/octet-stream"]).any(|known| known.eq_ignore_ascii_case(declared)) {
            let message = format!("Unsupported media type '{declared}': send the header 'Content-Type: {MEDIA_TYPE}'");
            return Err(Refusal::status(415, message));
        }
    }
    let too_large = || Refusal::status(413, format_args!("The request's body is over the limit of {max_bytes} bytes"));
    if body.size_hint().lower() > max_bytes as u64 {
        return Err(too_large());
    }
    match tokio::time::timeout(READ_TIMEOUT, Limited::new(body, max_bytes).collect()).await {
        Ok(Ok(collected)) => Ok(collected.to_bytes()),
        Ok(Err(error)) if error.is::<LengthLimitError>() => Err(too_large()),
        Ok(Err(error)) => Err(Refusal::status(400, format_args!("The request's body cannot be read: {error}"))),
        Err(_) => Err(Refusal::status(408, "The request's body did not arrive in time")),
    }
}

/// All three types name the same JSON, so weights are not worth honouring.
fn negotiate(headers: &HeaderMap) -> &'static str {
    let accepted = headers.get(ACCEPT).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let is_accepted = |offered: &&str| accepted.split(',').any(|range| essence(range).eq_ignore_ascii_case(offered));
    JSON_TYPES.into_iter().find(is_accepted).unwrap_or(MEDIA_TYPE)
}

/// A media type without its parameters.
fn essence(media_type: &str) -> &str {
    media_type.split_once(';').map_or(media_type, |(essence, _)| essence).trim()
}

fn new_request_id() -> HeaderValue {
    let id = uuid::Builder::from_random_bytes(fastrand::u128(..).to_be_bytes()).into_uuid();
    HeaderValue::from_str(id.hyphenated().encode_lower(&mut uuid::Uuid::encode_buffer())).expect("a UUID is ASCII")
}
