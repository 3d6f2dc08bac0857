//! Prometheus metrics. They are labelled by route and never by subject, so their number is bounded.

use std::time::Duration;

use hyper::StatusCode;
use prometheus_client::encoding::{EncodeLabelSet, text};
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::{Registry, Unit};

use crate::api::Route;
use crate::state::State;

pub(crate) struct Metrics {
    registry: Registry,
    requests: Family<Labels, Histogram, fn() -> Histogram>,
    subjects: Gauge,
    versions: Gauge,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
struct Labels {
    method: &'static str,
    route: &'static str,
    status: u16,
}

impl Metrics {
    pub(crate) const MEDIA_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

    pub(super) fn new() -> Self {
        let mut registry = Registry::with_prefix("tenon_registry");
        let requests =
            Family::new_with_constructor((|| Histogram::new(exponential_buckets(1e-4, 4.0, 9))) as fn() -> _);
        let (subjects, versions) = (Gauge::default(), Gauge::default());
        registry.register_with_unit("request_duration", "Time to answer a request", Unit::Seconds, requests.clone());
        registry.register("subjects", "Subjects, soft-deleted ones included", subjects.clone());
        registry.register("versions", "Versions of all subjects, soft-deleted ones included", versions.clone());
        Self { registry, requests, subjects, versions }
    }

    pub(super) fn observe(&self, route: Option<&Route>, status: StatusCode, elapsed: Duration) {
        let (method, route) = route.map_or(("", "unknown"), |route| (route.method, route.path));
        self.requests.get_or_create(&Labels { method, route, status: status.as_u16() }).observe(elapsed.as_secs_f64());
    }

    pub(crate) fn render(&self, state: &State) -> String {
        self.subjects.set(state.subject_count() as i64);
        self.versions.set(state.version_count() as i64);
        let mut out = String::new();
        text::encode(&mut out, &self.registry).expect("writing to a string cannot fail");
        out
    }
}
