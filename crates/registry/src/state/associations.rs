//! Associations, indexed by each way that they are asked for.

use std::sync::Arc;

use imbl::OrdMap;
use tenon_schema::registry::Association;

use super::set;

type Index = OrdMap<(String, AssociationKey), Arc<Association>>;

#[derive(Clone, Default)]
pub(crate) struct Associations {
    by_key: OrdMap<AssociationKey, Arc<Association>>,
    by_subject: Index,
    by_resource_id: Index,
}

/// The fields of an association that its record's key holds.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct AssociationKey {
    pub(crate) name: String,
    pub(crate) namespace: String,
    pub(crate) resource_type: String,
    pub(crate) association_type: String,
    pub(crate) subject: String,
}

impl Associations {
    pub(crate) fn of_subject<'a>(&'a self, subject: &'a str) -> impl Iterator<Item = &'a Association> {
        under(&self.by_subject, subject)
    }

    pub(crate) fn of_resource_id<'a>(&'a self, id: &'a str) -> impl Iterator<Item = &'a Association> {
        under(&self.by_resource_id, id)
    }

    /// `-` stands for any namespace or name.
    pub(crate) fn of_resource<'a>(
        &'a self,
        namespace: &'a str,
        name: &'a str,
    ) -> impl Iterator<Item = &'a Association> {
        let first = AssociationKey { name: if name == "-" { "" } else { name }.to_owned(), ..Default::default() };
        self.by_key
            .range(first..)
            .take_while(move |(key, _)| name == "-" || key.name == name)
            .filter(move |(key, _)| namespace == "-" || key.namespace == namespace)
            .map(|(_, association)| &**association)
    }

    pub(super) fn apply(&mut self, key: AssociationKey, association: Option<Association>, ts: i64) {
        if let Some(old) = self.by_key.get(&key) {
            self.by_resource_id.remove(&(old.resource.id.clone(), key.clone()));
        }
        let association = association.map(|association| {
            let create_ts = association.create_ts.or(Some(ts));
            Arc::new(Association { create_ts, update_ts: Some(ts), ..association })
        });
        if let Some(association) = &association {
            self.by_resource_id.insert((association.resource.id.clone(), key.clone()), Arc::clone(association));
        }
        set(&mut self.by_subject, (key.subject.clone(), key.clone()), association.clone());
        set(&mut self.by_key, key, association);
    }
}

impl From<&Association> for AssociationKey {
    fn from(association: &Association) -> Self {
        Self {
            name: association.resource.name.clone(),
            namespace: association.resource.namespace.clone(),
            resource_type: association.resource.kind.clone(),
            association_type: association.association_type.clone(),
            subject: association.subject.clone(),
        }
    }
}

fn under<'a>(index: &'a Index, term: &'a str) -> impl Iterator<Item = &'a Association> {
    index
        .range((term.to_owned(), AssociationKey::default())..)
        .take_while(move |((found, _), _)| found == term)
        .map(|(_, association)| &**association)
}
