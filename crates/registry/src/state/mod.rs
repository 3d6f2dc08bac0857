//! Everything that the log's records add up to.
//!
//! A state is made of persistent maps, so a copy is cheap and shares what it does not change. It depends only on the
//! records that compaction keeps, never on those it drops, so a restart changes no answer.

mod associations;
mod entry;
mod parsed;
mod query;
mod scopes;

use std::sync::Arc;

use imbl::{OrdMap, OrdSet};
use tenon_schema::registry::{Config, Guid, Mode, SchemaId};

pub(crate) use self::associations::{AssociationKey, Associations};
pub(crate) use self::entry::{Content, Entry, Shape};
pub(crate) use self::parsed::Resolver;
use self::parsed::SchemaCache;
use crate::name;
use crate::options::Settings;
use crate::record::Record;

#[derive(Clone)]
pub(crate) struct State {
    pub(crate) settings: Arc<Settings>,
    pub(crate) associations: Associations,
    subjects: OrdMap<Arc<str>, Arc<Subject>>,
    contexts: OrdMap<Arc<str>, Context>,
    configs: OrdMap<String, Arc<Config>>,
    modes: OrdMap<String, Mode>,
    /// Each reference, as its target's subject and version, then its referrer's.
    referrers: OrdSet<(Arc<str>, u32, Arc<str>, u32)>,
    /// How many records did something other than add a version.
    edits: u64,
    parsed: Arc<SchemaCache>,
}

/// Stays equal for as long as nothing changes that a lookup or a check in one subject could depend on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Stamp {
    edits: u64,
    versions: usize,
}

/// A subject's versions in ascending order, soft-deleted ones included. Never empty.
type Subject = Vec<Arc<Entry>>;

/// A space of IDs.
#[derive(Clone, Default)]
struct Context {
    listed: bool,
    highest_id: SchemaId,
    holders: OrdMap<Holder, Arc<Entry>>,
    ids: OrdSet<(Guid, SchemaId)>,
}

/// Sorts the versions that hold an ID, live ones first.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Holder {
    id: SchemaId,
    deleted: bool,
    subject: Arc<str>,
    version: u32,
}

impl State {
    pub(crate) fn new(settings: Settings) -> Self {
        Self {
            settings: Arc::new(settings),
            associations: Associations::default(),
            subjects: OrdMap::new(),
            contexts: OrdMap::new(),
            configs: OrdMap::new(),
            modes: OrdMap::new(),
            referrers: OrdSet::new(),
            edits: 0,
            parsed: Arc::new(parsed::new_cache()),
        }
    }

    /// Applies a record that the log took at `ts`.
    pub(crate) fn apply(&mut self, record: Record, ts: i64) {
        if !matches!(record, Record::Schema(_) | Record::Context { listed: true, .. }) {
            self.edits += 1;
        }
        match record {
            Record::Schema(entry) => self.put(Entry { ts, ..entry }),
            Record::Purge { subject, version } => self.remove(&subject, version),
            Record::DeleteSubject { subject, version } => {
                let doomed: Vec<_> = self.live(&subject).filter(|entry| entry.version <= version).cloned().collect();
                doomed.into_iter().for_each(|entry| self.put(Entry { deleted: true, ..Entry::clone(&entry) }));
            }
            Record::ClearScope { scope } => {
                let doomed: Vec<_> = self.entries_in(&scope).filter(|entry| entry.deleted).cloned().collect();
                doomed.iter().for_each(|entry| self.remove(&entry.subject, entry.version));
            }
            Record::Config { scope, config } => set(&mut self.configs, scope, config),
            Record::Mode { scope, mode } => set(&mut self.modes, scope, mode),
            Record::Context { context, listed } => self.context_mut(&context).listed = listed,
            Record::Association { key, association } => self.associations.apply(key, association.map(|a| *a), ts),
            Record::HighestId { context, id } => self.context_mut(&context).raise(id),
        }
    }

    pub(crate) fn edits(&self) -> u64 {
        self.edits
    }

    pub(crate) fn stamp(&self, subject: &str) -> Stamp {
        Stamp { edits: self.edits, versions: self.versions(subject).len() }
    }

    fn put(&mut self, mut entry: Entry) {
        if let Some(holder) = self.holders(entry.context(), entry.id).next() {
            if holder.content != entry.content {
                tracing::warn!(subject = &*entry.subject, entry.version, %entry.id, "skipping a record whose ID is taken");
                return;
            }
            entry.content = Arc::clone(&holder.content);
        }
        if let Some((subject, versions)) = self.subjects.get_key_value(&*entry.subject) {
            entry.subject = Arc::clone(subject);
            if position(versions, entry.version).is_ok() {
                self.edits += 1;
                self.remove(&entry.subject, entry.version);
            }
        }
        let entry = Arc::new(entry);
        let context = self.context_mut(entry.context());
        context.raise(entry.id);
        context.holders.insert(Holder::of(&entry), Arc::clone(&entry));
        context.ids.insert((entry.content.guid, entry.id));
        for (subject, version) in entry.targets() {
            self.referrers.insert((subject.into(), version, Arc::clone(&entry.subject), entry.version));
        }
        match self.subjects.get_mut(&*entry.subject).map(Arc::make_mut) {
            Some(versions) => versions.insert(versions.partition_point(|held| held.version < entry.version), entry),
            None => _ = self.subjects.insert(Arc::clone(&entry.subject), Arc::new(vec![entry])),
        }
    }

    fn remove(&mut self, subject: &str, version: u32) {
        let Some(versions) = self.subjects.get_mut(subject).map(Arc::make_mut) else { return };
        let Ok(index) = position(versions, version) else { return };
        let entry = versions.remove(index);
        if versions.is_empty() {
            self.subjects.remove(subject);
        }
        for (subject, version) in entry.targets() {
            self.referrers.remove(&(subject.into(), version, Arc::clone(&entry.subject), entry.version));
        }
        let context = self.context_mut(entry.context());
        context.holders.remove(&Holder::of(&entry));
        if context.holders(entry.id).next().is_none() {
            context.ids.remove(&(entry.content.guid, entry.id));
        }
    }

    fn context_mut(&mut self, context: &str) -> &mut Context {
        if !self.contexts.contains_key(context) {
            let listed = context == name::DEFAULT_CONTEXT;
            self.contexts.insert(context.into(), Context { listed, ..Context::default() });
        }
        self.contexts.get_mut(context).expect("the context was just added")
    }
}

impl Context {
    fn raise(&mut self, id: SchemaId) {
        self.highest_id = self.highest_id.max(id);
    }

    fn holders(&self, id: SchemaId) -> impl Iterator<Item = &Arc<Entry>> + use<'_> {
        let from = self.holders.range(Holder { id, ..Holder::default() }..);
        from.take_while(move |(holder, _)| holder.id == id).map(|(_, entry)| entry)
    }
}

impl Holder {
    fn of(entry: &Entry) -> Self {
        Self { id: entry.id, deleted: entry.deleted, subject: Arc::clone(&entry.subject), version: entry.version }
    }
}

fn position(versions: &[Arc<Entry>], version: u32) -> Result<usize, usize> {
    versions.binary_search_by_key(&version, |entry| entry.version)
}

fn set<K: Ord + Clone, V: Clone>(map: &mut OrdMap<K, V>, key: K, value: Option<V>) {
    match value {
        Some(value) => map.insert(key, value),
        None => map.remove(&key),
    };
}
