//! Fetches the schemas that a schema refers to, and parses them in order.

use std::collections::HashMap;
use std::sync::Arc;

use futures_util::future::BoxFuture;
use tenon_schema::limits::{MAX_REFERENCE_DEPTH, MAX_REFERENCES};
use tenon_schema::{Dependency, Schema, Strictness};

use crate::cache::Cache;
use crate::client::version_request;
use crate::{Definition, Error, Reference, Registered, Result, Version};

pub(crate) struct Resolver {
    cache: Arc<Cache>,
    /// By qualified subject and version, so that a schema reached by two paths is parsed once.
    parsed: HashMap<(String, i32), Schema>,
}

impl Resolver {
    pub(crate) fn new(cache: Arc<Cache>) -> Self {
        Self { cache, parsed: HashMap::new() }
    }

    /// Parses `definition`, which `subject` holds and which lies `depth` references below the first schema.
    pub(crate) fn parse<'a>(
        &'a mut self,
        definition: &'a Definition,
        subject: &'a str,
        depth: usize,
    ) -> BoxFuture<'a, Result<Schema>> {
        Box::pin(async move {
            let mut dependencies = Vec::with_capacity(definition.references.len());
            for reference in &definition.references {
                let schema = self.follow(reference, subject, depth + 1).await?;
                dependencies.push(Dependency { name: reference.name.clone(), schema });
            }
            Schema::parse(definition.format, &definition.schema, &dependencies, Strictness::Lenient).map_err(|error| {
                match depth {
                    0 => Error::unusable(format_args!("invalid schema: {error}")),
                    _ => Error::unusable(format_args!("invalid schema under subject `{subject}`: {error}")),
                }
            })
        })
    }

    async fn follow(&mut self, reference: &Reference, referrer: &str, depth: usize) -> Result<Schema> {
        let subject = in_context_of(referrer, &reference.subject);
        let key = (subject, reference.version);
        if let Some(schema) = self.parsed.get(&key) {
            return Ok(schema.clone());
        }
        if depth > MAX_REFERENCE_DEPTH || self.parsed.len() >= MAX_REFERENCES {
            return Err(Error::unusable(format_args!(
                "the references at `{}` form a cycle, or are more than {MAX_REFERENCE_DEPTH} deep or {MAX_REFERENCES} \
                 in all",
                reference.name
            )));
        }
        let version = u32::try_from(reference.version).map_or(Version::Latest, Version::Number);
        let request = version_request(&key.0, version).map_err(Error::unusable)?.query("deleted", true);
        let target: Registered = self.cache.call(request).await.map_err(|error| {
            let error = if error.is_not_found() { Error::unusable(error) } else { error };
            error.during(format_args!("cannot fetch the reference `{}`", reference.name))
        })?;
        let schema = self.parse(&target.definition, &key.0, depth).await?;
        self.parsed.insert(key, schema.clone());
        Ok(schema)
    }
}

/// Qualifies `subject` with the context of `referrer`, as in `:.prod:orders`, unless it has its own.
fn in_context_of(referrer: &str, subject: &str) -> String {
    match referrer.strip_prefix(":.").and_then(|rest| rest.split_once(':')) {
        Some((context, _)) if !subject.starts_with(":.") => format!(":.{context}:{subject}"),
        _ => subject.to_owned(),
    }
}
