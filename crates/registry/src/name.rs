//! Subject names and their contexts.
//!
//! `:.prod:orders` is the subject `orders` in the context `.prod`. The state holds names in one spelling: qualified,
//! except in the default context. A *scope*, which config and modes attach to, is a subject, a context (`:.prod:`),
//! the default context (the empty string) or [`GLOBAL`].

use tenon_schema::registry::ErrorCode;

use crate::refusal::{Refusal, Result};

pub(crate) const DEFAULT_CONTEXT: &str = ".";
/// The scope that every context falls back on.
pub(crate) const GLOBAL: &str = ":.__GLOBAL:";
/// The context that stands for all of them in a prefix.
pub(crate) const ANY_CONTEXT: &str = "*";
const MAX_BYTES: usize = 4096;

/// The context and the bare name.
pub(crate) fn split(subject: &str) -> (&str, &str) {
    if is_qualified(subject) {
        subject[1..].split_once(':').unwrap_or((&subject[1..], ""))
    } else {
        (DEFAULT_CONTEXT, subject)
    }
}

pub(crate) fn context_of(subject: &str) -> &str {
    split(subject).0
}

pub(crate) fn join(context: &str, bare: &str) -> String {
    if context == DEFAULT_CONTEXT { bare.to_owned() } else { format!(":{context}:{bare}") }
}

/// The state's spelling of `subject`, which lies in `context` unless it names its own.
pub(crate) fn qualify(subject: &str, context: &str) -> String {
    let (own, bare) = split(subject);
    join(if is_qualified(subject) { own } else { context }, bare)
}

pub(crate) fn is_qualified(subject: &str) -> bool {
    subject.starts_with(":.") || subject.starts_with(":*:")
}

/// Reads a context's name as URLs give it: `prod`, `.prod` or `:.prod:`.
pub(crate) fn parse_context(text: &str) -> Result<String> {
    let bare = text.trim_matches(':');
    if bare.contains(':') {
        return Err(Refusal::status(400, format_args!("Invalid context name '{text}': it must not contain ':'.")));
    }
    Ok(format!(".{}", bare.strip_prefix('.').unwrap_or(bare)))
}

/// Refuses a name that cannot hold schemas.
pub(crate) fn check_subject(subject: &str) -> Result<()> {
    match split(subject) {
        (".__GLOBAL", _) => Err(invalid(subject, "the context .__GLOBAL holds only config and modes")),
        (_, "") => Err(invalid(subject, "it has no name after its context")),
        _ => check_scope(subject),
    }
}

/// Refuses a name that cannot hold config or a mode.
pub(crate) fn check_scope(scope: &str) -> Result<()> {
    let (context, bare) = split(scope);
    if scope.len() > MAX_BYTES {
        let start = &scope[..scope.floor_char_boundary(40)];
        Err(invalid(start, &format!("the whole name is longer than {MAX_BYTES} bytes")))
    } else if scope.contains(char::is_control) {
        Err(invalid(scope, "it contains a control character"))
    } else if matches!(bare, "__GLOBAL" | "__EMPTY") {
        Err(invalid(scope, "the name is reserved"))
    } else if context == ANY_CONTEXT || join(context, bare) != scope {
        Err(invalid(scope, "it must name exactly one context"))
    } else {
        Ok(())
    }
}

fn invalid(subject: &str, reason: &str) -> Refusal {
    let subject = subject.escape_debug();
    Refusal::new(ErrorCode::INVALID_SUBJECT, format_args!("The subject '{subject}' is not valid: {reason}."))
}
