//! Finds a path's route.

use hyper::Method;
use percent_encoding::percent_decode_str;

use crate::api::{ROUTES, Route};
use crate::name;
use crate::refusal::{Refusal, Result};

pub(super) struct Found {
    pub(super) route: &'static Route,
    /// The context that a `/contexts/{context}` prefix names.
    pub(super) context: Option<String>,
    /// The decoded values of the route's `{parameters}`, in order.
    pub(super) parameters: [String; 2],
}

/// Paths are split before they are decoded, since a subject may hold a `/`.
pub(super) fn find(method: &Method, path: &str) -> Result<Found> {
    let mut path = path.trim_matches('/');
    let mut context = None;
    if let Some((name, rest)) = path.strip_prefix("contexts/").and_then(|rest| rest.split_once('/')) {
        context = Some(name::parse_context(&decode(name)?)?);
        path = rest;
    }
    let method = if method == Method::HEAD { "GET" } else { method.as_str() };
    let mut routes = ROUTES.iter().filter(|route| route.method == method);
    let Some((route, [first, second])) = routes.find_map(|route| Some((route, capture(route.path, path)?))) else {
        return Err(if ROUTES.iter().any(|route| capture(route.path, path).is_some()) {
            Refusal::status(405, "HTTP 405 Method Not Allowed")
        } else {
            Refusal::status(404, "HTTP 404 Not Found")
        });
    };
    Ok(Found { route, context, parameters: [decode(first)?, decode(second)?] })
}

/// The segments of `path` that stand where `pattern` has braces, if the rest agrees.
fn capture<'a>(pattern: &str, mut path: &'a str) -> Option<[&'a str; 2]> {
    let mut pattern = &pattern[1..];
    let mut values = [""; 2];
    for value in &mut values {
        let shared = pattern.bytes().zip(path.bytes()).take_while(|&(a, b)| a == b && a != b'{').count();
        (pattern, path) = (&pattern[shared..], &path[shared..]);
        if !pattern.starts_with('{') {
            break;
        }
        (*value, path) = path.split_at(path.find('/').unwrap_or(path.len()));
        pattern = pattern.split_once('}').filter(|_| !value.is_empty())?.1;
    }
    (pattern == path).then_some(values)
}

fn decode(segment: &str) -> Result<String> {
    let decoded = percent_decode_str(segment).decode_utf8();
    decoded.map(String::from).map_err(|_| Refusal::status(400, format_args!("'{segment}' in the path is not UTF-8")))
}
