//! Finding subjects, versions and IDs in a state.

use std::iter;
use std::ops::Bound;
use std::sync::Arc;

use tenon_schema::registry::{Guid, SchemaId, Version};

use super::{Entry, State, position};
use crate::name::{self, ANY_CONTEXT, DEFAULT_CONTEXT};
use crate::refusal::Refusal;

type Versions = [Arc<Entry>];

impl State {
    /// A subject's versions in ascending order, soft-deleted ones included.
    pub(crate) fn versions(&self, subject: &str) -> &Versions {
        self.subjects.get(subject).map_or(&[], |versions| versions)
    }

    pub(crate) fn live(&self, subject: &str) -> impl DoubleEndedIterator<Item = &Arc<Entry>> + Clone + use<'_> {
        self.visible(subject, false)
    }

    /// The live versions, and the soft-deleted ones too if `deleted`.
    pub(crate) fn visible(
        &self,
        subject: &str,
        deleted: bool,
    ) -> impl DoubleEndedIterator<Item = &Arc<Entry>> + Clone + use<'_> {
        self.versions(subject).iter().filter(move |entry| deleted || !entry.deleted)
    }

    /// `Latest` is always a live version, whatever `deleted` says.
    pub(crate) fn entry(&self, subject: &str, version: Version, deleted: bool) -> Option<&Arc<Entry>> {
        let Version::Number(number) = version else { return self.live(subject).next_back() };
        let versions = self.versions(subject);
        position(versions, number).ok().map(|index| &versions[index]).filter(|entry| deleted || !entry.deleted)
    }

    /// The error for a miss in `subject`: `otherwise`, unless the subject itself is not visible.
    pub(crate) fn miss(&self, subject: &str, deleted: bool, otherwise: Refusal) -> Refusal {
        if self.visible(subject, deleted).next().is_some() { otherwise } else { Refusal::subject_not_found(subject) }
    }

    /// The subjects, in order, that a `subjectPrefix` selects.
    pub(crate) fn subjects<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = (&'a str, &'a Versions)> {
        let (context, start) = name::split(prefix);
        let shared = if context == ANY_CONTEXT { "" } else { prefix };
        self.subjects
            .range::<_, str>((Bound::Included(shared), Bound::Unbounded))
            .map(|(subject, versions)| (&**subject, versions.as_slice()))
            .take_while(move |(subject, _)| subject.starts_with(shared))
            .filter(move |(subject, _)| {
                let (own, bare) = name::split(subject);
                (context == ANY_CONTEXT || own == context) && bare.starts_with(start)
            })
    }

    /// Every version of a subject or a context. The top-level and global scopes span all contexts.
    pub(crate) fn entries_in<'a>(&'a self, scope: &'a str) -> Box<dyn Iterator<Item = &'a Arc<Entry>> + 'a> {
        match scope {
            "" | name::GLOBAL => Box::new(self.subjects.values().flat_map(|versions| versions.iter())),
            _ if name::split(scope).1.is_empty() => Box::new(self.subjects(scope).flat_map(|(_, versions)| versions)),
            _ => Box::new(self.versions(scope).iter()),
        }
    }

    /// The contexts in order, the default one first.
    pub(crate) fn contexts(&self) -> impl Iterator<Item = &str> {
        let named = self.contexts.iter().filter(|(name, context)| context.listed && &***name != DEFAULT_CONTEXT);
        iter::once(DEFAULT_CONTEXT).chain(named.map(|(name, _)| &**name))
    }

    pub(crate) fn has_context(&self, context: &str) -> bool {
        context == DEFAULT_CONTEXT || self.contexts.get(context).is_some_and(|context| context.listed)
    }

    /// Tries `subject`, and then, unless it is qualified, its namesake in each other context.
    pub(crate) fn in_any_context<T>(&self, subject: &str, mut find: impl FnMut(&str) -> Option<T>) -> Option<T> {
        find(subject).or_else(|| {
            let others = self.contexts().skip(1).take_while(|_| !name::is_qualified(subject));
            others.map(|context| name::join(context, subject)).find_map(|namesake| find(&namesake))
        })
    }

    /// The versions that hold an ID, live ones first.
    pub(crate) fn holders(&self, context: &str, id: SchemaId) -> impl Iterator<Item = &Arc<Entry>> + use<'_> {
        self.contexts.get(context).into_iter().flat_map(move |context| context.holders(id))
    }

    /// A version that has this GUID in the context. An import can give one GUID several IDs: the highest wins.
    pub(crate) fn with_guid(&self, context: &str, guid: Guid) -> Option<&Arc<Entry>> {
        let context = self.contexts.get(context)?;
        let (_, id) = context.ids.get_prev(&(guid, SchemaId(u32::MAX))).filter(|(found, _)| *found == guid)?;
        context.holders(*id).next()
    }

    /// The highest ID that the context has ever issued.
    pub(crate) fn highest_id(&self, context: &str) -> SchemaId {
        self.contexts.get(context).map(|context| context.highest_id).unwrap_or_default()
    }

    /// The versions, soft-deleted ones included, that refer to `target`.
    pub(crate) fn referrers<'a>(&'a self, target: &'a Entry) -> impl Iterator<Item = &'a Arc<Entry>> {
        self.referrers
            .range((Arc::clone(&target.subject), target.version, Arc::default(), 0)..)
            .take_while(|(subject, version, ..)| *subject == target.subject && *version == target.version)
            .filter_map(|(.., subject, version)| self.entry(subject, Version::Number(*version), true))
    }

    pub(crate) fn subject_count(&self) -> usize {
        self.subjects.len()
    }

    pub(crate) fn version_count(&self) -> usize {
        self.contexts.values().map(|context| context.holders.len()).sum()
    }
}
