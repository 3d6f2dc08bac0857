//! The registry's calls.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use reqwest::Method;
use serde::de::DeserializeOwned;
use tenon_schema::registry::RegisteredSchema;

use crate::cache::Cache;
use crate::references::Resolver;
use crate::reply::Worker;
use crate::request::{Answer, Json, Request, Retention};
use crate::{
    Association, ClientConfig, Compatibility, Config, Definition, Guid, Reply, Result, Schema, SchemaId, Version,
};

/// A connection to one registry. Clones share its connections, its cache and its thread.
///
/// Answers that cannot change, such as a schema by ID, are cached without expiry. Those about the latest version
/// last for [`latest_ttl`](ClientConfig::latest_ttl). Lists, configs and compatibility tests are never cached.
#[derive(Clone)]
pub struct Client {
    cache: Arc<Cache>,
    worker: Arc<Worker>,
}

/// A schema offered to a subject, to be registered, looked up or tested.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Submission {
    /// The subject.
    pub subject: String,
    /// The schema.
    pub definition: Definition,
    /// Whether the registry should normalize the schema first.
    pub normalize: bool,
}

/// A schema that a registry holds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Registered {
    /// Its ID.
    pub id: SchemaId,
    /// Its GUID, from registries that have them.
    pub guid: Option<Guid>,
    /// A subject that holds it, if the registry named one.
    pub subject: Option<String>,
    /// Its version in that subject, if the registry named it.
    pub version: Option<u32>,
    /// Its text, references, metadata and rules, as the registry stores them.
    pub definition: Definition,
}

impl Client {
    /// Checks the settings and starts the client's thread. No connection is made until the first call.
    pub fn new(config: &ClientConfig) -> Result<Self> {
        Ok(Self { cache: Arc::new(Cache::new(config)?), worker: Arc::new(Worker::start()?) })
    }

    /// Registers a schema, or finds it if the subject already has it.
    pub fn register(&self, submission: &Submission) -> Reply<Registered> {
        let subject = submission.subject.clone();
        let request = submission.post(&["subjects", &subject, "versions"]);
        self.run(|cache| async move {
            let Acknowledged(registered) = cache.call(request?.kept(Retention::Forever).writing()).await?;
            if !registered.definition.schema.is_empty() {
                return Ok(Registered { subject: Some(subject), ..registered });
            }
            // Older registries answer with the ID alone, which leaves out any rules that they have added.
            let stored = by_id(&cache, registered.id, Some(&subject)).await?;
            Ok(Registered { subject: Some(subject), version: registered.version, ..stored })
        })
    }

    /// Finds the version of a subject that matches a schema.
    pub fn lookup(&self, submission: &Submission) -> Reply<Registered> {
        self.call(submission.post(&["subjects", &submission.subject]).map(|request| request.kept(Retention::Forever)))
    }

    /// Tests a schema against one version, or with `None` as a registration would, and asks for the reasons.
    pub fn check_compatibility(&self, submission: &Submission, against: Option<Version>) -> Reply<Compatibility> {
        let version = against.map(|version| version.to_string());
        let mut path = vec!["compatibility", "subjects", &submission.subject, "versions"];
        path.extend(version.as_deref());
        self.json(submission.post(&path).map(|request| request.query("verbose", true)))
    }

    /// The schema with an ID. IDs are unique only within a context, which `subject` selects.
    pub fn schema_by_id(&self, id: SchemaId, subject: Option<&str>) -> Reply<Registered> {
        let subject = subject.map(str::to_owned);
        self.run(|cache| async move { by_id(&cache, id, subject.as_deref()).await })
    }

    /// The schema with a GUID.
    pub fn schema_by_guid(&self, guid: Guid) -> Reply<Definition> {
        self.run(|cache| async move {
            let request = Request::get(&["schemas", "guids", &guid.to_string()])?.kept(Retention::Forever);
            cache.call(request).await.map(|Stored(stored)| stored.definition)
        })
    }

    /// One version of a subject.
    pub fn version(&self, subject: &str, version: Version) -> Reply<Registered> {
        self.call(version_request(subject, version))
    }

    /// The newest version of a subject whose metadata has all these properties, even if it is soft-deleted.
    pub fn latest_with_metadata(&self, subject: &str, properties: &BTreeMap<String, String>) -> Reply<Registered> {
        self.call(Request::get(&["subjects", subject, "metadata"]).map(|request| {
            let request = request.query("deleted", true).kept(Retention::Latest);
            properties.iter().fold(request, |request, (key, value)| request.query("key", key).query("value", value))
        }))
    }

    /// Fetches what a schema refers to, directly or not, and parses it. References lie in the context of `subject`.
    pub fn parse(&self, definition: &Definition, subject: Option<&str>) -> Reply<Schema> {
        let (definition, subject) = (definition.clone(), subject.unwrap_or_default().to_owned());
        self.run(|cache| async move { Resolver::new(cache).parse(&definition, &subject, 0).await })
    }

    /// The subjects associated with a topic's keys or values; `kind` is `key` or `value`. Without a Kafka cluster's
    /// ID, any cluster matches. A registry that knows nothing of associations gives an empty list.
    pub fn associations(&self, cluster: Option<&str>, topic: &str, kind: &str) -> Reply<Vec<Association>> {
        self.json(Request::get(&["associations", "resources", cluster.unwrap_or("-"), topic]).map(|request| {
            let request = request.query("resourceType", "topic").query("associationType", kind);
            Request { if_missing: Some("[]"), ..request.kept(Retention::Latest) }
        }))
    }

    /// The names of the subjects that have a live version.
    pub fn subjects(&self) -> Reply<Vec<String>> {
        self.json(Request::get(&["subjects"]))
    }

    /// The numbers of a subject's live versions, ascending.
    pub fn versions(&self, subject: &str) -> Reply<Vec<u32>> {
        self.json(Request::get(&["subjects", subject, "versions"]))
    }

    /// The config that governs a subject, whether its own or inherited; or with `None`, the registry's.
    pub fn config(&self, subject: Option<&str>) -> Reply<Config> {
        self.json(config_request(Method::GET, subject).map(|request| request.query("defaultToGlobal", true)))
    }

    /// Changes those fields of a subject's config, or the registry's, that `changes` sets.
    pub fn update_config(&self, subject: Option<&str>, changes: &Config) -> Reply<()> {
        let request = config_request(Method::PUT, subject).and_then(|request| request.json(&changes.as_update()));
        self.run(|cache| async move { cache.call(request?).await.map(|Json(serde::de::IgnoredAny)| ()) })
    }

    /// Deletes a subject and returns its version numbers. A `permanent` delete must follow an ordinary one.
    pub fn delete_subject(&self, subject: &str, permanent: bool) -> Reply<Vec<u32>> {
        self.delete(&["subjects", subject], permanent)
    }

    /// Deletes one version and returns its number. A `permanent` delete must follow an ordinary one.
    pub fn delete_version(&self, subject: &str, version: Version, permanent: bool) -> Reply<u32> {
        self.delete(&["subjects", subject, "versions", &version.to_string()], permanent)
    }

    /// How long an answer about a latest version is trusted. `None` is for ever.
    pub fn latest_ttl(&self) -> Option<Duration> {
        self.cache.latest_ttl
    }

    fn delete<T: DeserializeOwned + Send + 'static>(&self, path: &[&str], permanent: bool) -> Reply<T> {
        self.json(Request::new(Method::DELETE, path).map(|request| request.query("permanent", permanent).writing()))
    }

    fn json<T: DeserializeOwned + Send + 'static>(&self, request: Result<Request>) -> Reply<T> {
        self.run(|cache| async move { cache.call(request?).await.map(|Json(value)| value) })
    }

    fn call<T: Answer>(&self, request: Result<Request>) -> Reply<T> {
        self.run(|cache| async move { cache.call(request?).await })
    }

    fn run<T: Send + 'static, F>(&self, work: impl FnOnce(Arc<Cache>) -> F) -> Reply<T>
    where
        F: Future<Output = Result<T>> + Send + 'static,
    {
        let (work, worker) = (work(self.cache.clone()), self.worker.clone());
        self.worker.spawn(async move {
            // The thread must outlast this call even if every client is dropped meanwhile.
            let _worker = worker;
            work.await
        })
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client").field("urls", &self.cache.transport.urls()).finish_non_exhaustive()
    }
}

impl Submission {
    /// Offers `definition` to `subject`, without normalizing it.
    pub fn new(subject: impl Into<String>, definition: Definition) -> Self {
        Self { subject: subject.into(), definition, normalize: false }
    }

    fn post(&self, path: &[&str]) -> Result<Request> {
        Request::new(Method::POST, path)?.query("normalize", self.normalize).json(&self.definition)
    }
}

pub(crate) fn version_request(subject: &str, version: Version) -> Result<Request> {
    let retention = if version == Version::Latest { Retention::Latest } else { Retention::Forever };
    Ok(Request::get(&["subjects", subject, "versions", &version.to_string()])?.kept(retention))
}

fn config_request(method: Method, subject: Option<&str>) -> Result<Request> {
    Request::new(method, &Vec::from_iter(["config"].into_iter().chain(subject)))
}

async fn by_id(cache: &Arc<Cache>, id: SchemaId, subject: Option<&str>) -> Result<Registered> {
    let request = Request::get(&["schemas", "ids", &id.to_string()])?.kept(Retention::Forever);
    let request = subject.into_iter().fold(request, |request, subject| request.query("subject", subject));
    cache.call(request).await.map(|Stored(stored)| Registered::new(id, stored))
}

impl Registered {
    fn new(id: SchemaId, RegisteredSchema { guid, subject, version, definition, .. }: RegisteredSchema) -> Self {
        Self { id, guid, subject, version, definition }
    }
}

/// An answer that has a schema's text.
struct Stored(RegisteredSchema);

/// An answer that has an ID.
struct Acknowledged(Registered);

impl Answer for Stored {
    fn parse(body: &str) -> Result<Self, String> {
        let Json(stored) = Json::<RegisteredSchema>::parse(body)?;
        if stored.definition.schema.is_empty() { Err("it has no `schema`".into()) } else { Ok(Self(stored)) }
    }
}

impl Answer for Acknowledged {
    fn parse(body: &str) -> Result<Self, String> {
        let Json(stored) = Json::<RegisteredSchema>::parse(body)?;
        Ok(Self(Registered::new(stored.id.ok_or("it has no `id`")?, stored)))
    }
}

impl Answer for Registered {
    fn parse(body: &str) -> Result<Self, String> {
        let Stored(stored) = Stored::parse(body)?;
        Ok(Self::new(stored.id.ok_or("it has no `id`")?, stored))
    }
}
