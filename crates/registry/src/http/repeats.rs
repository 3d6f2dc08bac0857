//! Remembers the replies to lookups and to registrations that changed nothing.
//!
//! Every instance of a service sends the same bytes when it starts. Matching those bytes answers it without parsing
//! either the request or the schema.

use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::fast::RandomState;
use quick_cache::sync::Cache;

use super::{Call, Reply};
use crate::state::Stamp;

const CAPACITY_BYTES: u64 = 4 << 20;

pub(super) struct Repeats {
    cache: Cache<u64, Arc<Exchange>, BySize>,
    hasher: RandomState,
}

/// Holds copies, since a request's own bytes would keep the connection's whole buffer alive.
struct Exchange {
    target: Box<str>,
    body: Box<[u8]>,
    stamp: Stamp,
    reply: Reply,
}

#[derive(Clone)]
struct BySize;

impl quick_cache::Weighter<u64, Arc<Exchange>> for BySize {
    fn weight(&self, _: &u64, exchange: &Arc<Exchange>) -> u64 {
        (size_of::<Exchange>() + exchange.target.len() + exchange.body.len() + exchange.reply.body.len()) as u64
    }
}

impl Repeats {
    pub(super) fn new() -> Self {
        Self { cache: Cache::with_weighter(1000, CAPACITY_BYTES, BySize), hasher: RandomState::default() }
    }

    pub(super) fn get(&self, call: &Call) -> Option<Reply> {
        // Only requests with a body are remembered, which tells them from a GET or DELETE of the same path.
        let known = self.cache.get(&self.key(call))?;
        let is_same = *known.target == *target(call) && *known.body == *call.body;
        (is_same && known.stamp == call.state.stamp(call.subject())).then(|| known.reply.clone())
    }

    pub(super) fn insert(&self, call: &Call, reply: &Reply) {
        let stamp = call.state.stamp(call.subject());
        let exchange =
            Exchange { target: target(call).into(), body: call.body[..].into(), stamp, reply: reply.clone() };
        self.cache.insert(self.key(call), Arc::new(exchange));
    }

    fn key(&self, call: &Call) -> u64 {
        self.hasher.hash_one((target(call), &call.body[..]))
    }
}

fn target(call: &Call) -> &str {
    call.uri.path_and_query().map_or("", |target| target.as_str())
}
