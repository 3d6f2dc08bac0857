//! Remembers answers, shares concurrent requests, and falls back on old answers during an outage.
//!
//! Invariant: a failure other than "not found" is never remembered.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};
use reqwest::Method;

use crate::folder::Folder;
use crate::request::{Answer, Request, Retention};
use crate::transport::Transport;
use crate::{ClientConfig, Error, Result};

/// How long a caller waits for a fresh answer when an old one is at hand. The request goes on behind it.
const PATIENCE: Duration = Duration::from_secs(2);

/// How long an old answer stands in before the registry is tried again.
const OUTAGE_RESPITE: Duration = Duration::from_secs(10);

type Outcome = Result<Arc<str>>;
type Check = fn(&str) -> Result<(), String>;

pub(crate) struct Cache {
    pub(crate) transport: Transport,
    entries: quick_cache::sync::Cache<String, Entry>,
    in_flight: Mutex<HashMap<String, Shared<BoxFuture<'static, Outcome>>>>,
    /// Counts this client's own writes, each of which outdates every entry that has an expiry.
    writes: AtomicU64,
    folder: Option<Folder>,
    pub(crate) latest_ttl: Option<Duration>,
    missing_ttl: Duration,
}

#[derive(Clone)]
struct Entry {
    outcome: Outcome,
    expiry: Option<Expiry>,
}

#[derive(Clone, Copy)]
struct Expiry {
    since: Instant,
    ttl: Duration,
    writes: u64,
}

impl Cache {
    pub(crate) fn new(config: &ClientConfig) -> Result<Self> {
        let transport = Transport::new(config)?;
        Ok(Self {
            folder: config.cache_dir.as_deref().map(|path| Folder::open(path, transport.urls())).transpose()?,
            transport,
            entries: quick_cache::sync::Cache::new(config.cache_capacity),
            in_flight: Mutex::default(),
            writes: AtomicU64::new(0),
            latest_ttl: config.latest_ttl,
            missing_ttl: config.missing_ttl,
        })
    }

    pub(crate) async fn call<T: Answer>(self: &Arc<Self>, request: Request) -> Result<T> {
        let check: Check = |body| T::parse(body).map(drop);
        let body = match request.retention {
            Retention::None => self.send(&request, check).await?,
            _ => self.cached(request, check).await?,
        };
        T::parse(&body).map_err(Error::invalid)
    }

    async fn cached(self: &Arc<Self>, request: Request, check: Check) -> Outcome {
        let key = request.key();
        let old = match self.entries.get(&key) {
            Some(entry) if entry.expiry.is_none_or(|expiry| self.is_current(expiry)) => return entry.outcome,
            Some(entry) => entry.outcome.ok(),
            None => self.folder.as_ref().and_then(|folder| folder.read(&key)).map(Arc::from),
        };
        let flight = self.join_flight(&key, request, check);
        let Some(old) = old else { return flight.await };
        match tokio::time::timeout(PATIENCE, flight).await {
            Ok(outcome) if !outcome.as_ref().is_err_and(Error::is_retriable) => outcome,
            _ => {
                tracing::warn!("the schema registry does not answer, so an earlier answer is used");
                self.entries.insert(key, Entry { outcome: Ok(old.clone()), expiry: Some(self.expiry(OUTAGE_RESPITE)) });
                Ok(old)
            }
        }
    }

    fn join_flight(self: &Arc<Self>, key: &str, request: Request, check: Check) -> Shared<BoxFuture<'static, Outcome>> {
        let mut in_flight = self.in_flight.lock().unwrap_or_else(PoisonError::into_inner);
        let flight = in_flight.entry(key.to_owned()).or_insert_with_key(|key| {
            let flight = self.clone().fetch(key.clone(), request, check).boxed().shared();
            tokio::spawn(flight.clone());
            flight
        });
        flight.clone()
    }

    async fn fetch(self: Arc<Self>, key: String, request: Request, check: Check) -> Outcome {
        // Taken first, so that a write that overtakes this request outdates its answer.
        let writes = self.writes.load(Ordering::Relaxed);
        let outcome = self.send(&request, check).await;
        self.in_flight.lock().unwrap_or_else(PoisonError::into_inner).remove(&key);
        let ttl = match &outcome {
            Ok(_) if request.retention == Retention::Forever => None,
            Ok(_) => Some(self.latest_ttl.unwrap_or(Duration::MAX)),
            Err(error) if error.is_not_found() => Some(self.missing_ttl),
            Err(_) => return outcome,
        };
        if let Some(folder) = &self.folder {
            folder.update(&key, outcome.as_deref().ok());
        }
        let expiry = ttl.map(|ttl| Expiry { writes, ..self.expiry(ttl) });
        self.entries.insert(key, Entry { outcome: outcome.clone(), expiry });
        outcome
    }

    async fn send(&self, request: &Request, check: Check) -> Outcome {
        let outcome = self.transport.send(request, check).await;
        if request.writes {
            self.writes.fetch_add(1, Ordering::Relaxed);
        }
        // Even a delete that seems to have failed may have taken effect.
        if request.method == Method::DELETE {
            self.entries.clear();
        }
        outcome.map(Arc::from)
    }

    fn expiry(&self, ttl: Duration) -> Expiry {
        Expiry { since: Instant::now(), ttl, writes: self.writes.load(Ordering::Relaxed) }
    }

    fn is_current(&self, expiry: Expiry) -> bool {
        expiry.since.elapsed() < expiry.ttl && expiry.writes == self.writes.load(Ordering::Relaxed)
    }
}
