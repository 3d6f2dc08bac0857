//! `/associations`.

use hyper::StatusCode;
use tenon_schema::registry::{
    Association, AssociationBatch, AssociationOp, AssociationQuery, AssociationResult, AssociationResults, Lifecycle,
    RegisteredSchema, ResourceAssociations, Version,
};

use crate::decide::associate::{self, Draft};
use crate::http::{Call, Outcome, Reply};
use crate::name;
use crate::options::PageSize;
use crate::refusal::{Refusal, Result};
use crate::state::{Shape, State};

pub(super) const FILTERS: &str = "resourceType associationType lifecycle offset limit";
const MAX_BATCH: usize = 1000;

/// Which associations a request is about. An empty field accepts all.
pub(super) struct Filter {
    resource_type: String,
    types: Vec<String>,
    pub(super) lifecycle: Option<Lifecycle>,
}

impl Filter {
    pub(super) fn of(call: &Call) -> Result<Self> {
        let lifecycle = match call.value("lifecycle").map(|word| word.to_uppercase()).as_deref() {
            None | Some("NONE") => None,
            Some("WEAK") => Some(Lifecycle::Weak),
            Some("STRONG") => Some(Lifecycle::Strong),
            Some(other) => {
                return Err(associate::invalid(format_args!("the lifecycle '{other}' is not WEAK or STRONG")));
            }
        };
        let resource_type = call.value("resourceType").unwrap_or_default().into();
        Ok(Self { resource_type, types: call.values("associationType").map(String::from).collect(), lifecycle })
    }

    pub(super) fn accepts(&self, association: &Association) -> bool {
        (self.resource_type.is_empty() || self.resource_type == association.resource.kind)
            && (self.types.is_empty() || self.types.contains(&association.association_type))
            && self.lifecycle.is_none_or(|lifecycle| lifecycle == association.lifecycle)
    }
}

pub(super) fn of_resource(call: &Call) -> Result<Outcome> {
    list(call, call.state.associations.of_resource(&call.parameters[0], &call.parameters[1]))
}

pub(super) fn of_resource_id(call: &Call) -> Result<Outcome> {
    list(call, call.state.associations.of_resource_id(&call.parameters[0]))
}

pub(super) fn of_subject(call: &Call) -> Result<Outcome> {
    list(call, call.state.associations.of_subject(call.subject()))
}

pub(super) fn create(call: &Call) -> Result<Outcome> {
    write(call, call.json()?, AssociationOp::Create)
}

pub(super) fn upsert(call: &Call) -> Result<Outcome> {
    let mut request: ResourceAssociations = call.json()?;
    if !request.resource.id.is_empty() && request.resource.id != call.parameters[0] {
        return Err(associate::invalid("`resourceId` differs from the one in the path"));
    }
    request.resource.id.clone_from(&call.parameters[0]);
    write(call, request, AssociationOp::Upsert)
}

pub(super) fn delete(call: &Call) -> Result<Outcome> {
    let (id, filter, cascade) = (call.parameters[0].clone(), Filter::of(call)?, call.flag("cascadeLifecycle"));
    if !matches!(&*filter.resource_type, "" | "topic") {
        return Err(associate::not_found(&id));
    }
    draft(call, move |draft, _| draft.delete(&id, &filter.types, cascade).map(|()| Reply::no_content()))
}

pub(super) fn batch_get(call: &Call) -> Result<Outcome> {
    let with_schemas = call.flag("includeSchemas");
    let results = batch(call)?.into_iter().map(|query| get(&call.state, query, with_schemas));
    Ok(Outcome::Reply(multi_status(results)))
}

pub(super) fn batch_mutate(call: &Call) -> Result<Outcome> {
    let requests = batch(call)?;
    draft(call, move |draft, context| {
        Ok(multi_status(requests.into_iter().map(|request| draft.write(request, AssociationOp::Create, context))))
    })
}

fn list<'a>(call: &Call, associations: impl Iterator<Item = &'a Association>) -> Result<Outcome> {
    let filter = Filter::of(call)?;
    Outcome::json(&call.page(associations.filter(|held| filter.accepts(held)), PageSize::THOUSAND)?)
}

fn get(state: &State, query: AssociationQuery, with_schemas: bool) -> Result<ResourceAssociations<RegisteredSchema>> {
    let AssociationQuery { resource, association_types: types, lifecycle } = query;
    let mut found: Vec<_> = match (&*resource.id, &*resource.namespace, &*resource.name) {
        ("", _, "") => return Err(associate::invalid("give a `resourceId` or a `resourceName`")),
        ("", "", name) => state.associations.of_resource("-", name).collect(),
        ("", namespace, name) => state.associations.of_resource(namespace, name).collect(),
        (id, ..) => state.associations.of_resource_id(id).collect(),
    };
    let filter = Filter { resource_type: resource.kind.clone(), types, lifecycle };
    found.retain(|held| filter.accepts(held));
    found.truncate(PageSize::THOUSAND.max);
    let associations = found.iter().map(|held| {
        let latest = state.entry(&held.subject, Version::Latest, false).filter(|_| with_schemas);
        associate::summary(held, latest.map(|entry| entry.to_value(Shape::Version)))
    });
    let resource = found.first().map_or(&resource, |held| &held.resource).clone();
    Ok(ResourceAssociations { resource, associations: associations.collect() })
}

fn write(call: &Call, request: ResourceAssociations, op: AssociationOp) -> Result<Outcome> {
    draft(call, move |draft, context| Ok(Reply::json(&draft.write(request, op, context)?)))
}

/// Runs `change` on the writer, with the context that unqualified subjects are in.
fn draft(call: &Call, change: impl FnOnce(&mut Draft, &str) -> Result<Reply> + Send + 'static) -> Result<Outcome> {
    let context =
        name::parse_context(call.value("context").as_deref().or(call.context.as_deref()).unwrap_or_default())?;
    let (dry_run, seed) = (call.flag("dryRun"), fastrand::u64(..));
    Outcome::write(move |state| {
        let mut draft = Draft::new(state, seed);
        let reply = change(&mut draft, &context)?;
        Ok(draft.finish(reply, dry_run))
    })
}

fn batch<R: serde::de::DeserializeOwned>(call: &Call) -> Result<Vec<R>> {
    let AssociationBatch { requests } = call.json()?;
    if requests.len() > MAX_BATCH {
        return Err(associate::invalid(format_args!("a batch holds at most {MAX_BATCH} requests")));
    }
    Ok(requests)
}

fn multi_status(results: impl Iterator<Item = Result<ResourceAssociations<RegisteredSchema>>>) -> Reply {
    let results = results.map(|result| match result {
        Ok(result) => AssociationResult { result: Some(result), error: None },
        Err(Refusal(error)) => AssociationResult { result: None, error: Some(*error) },
    });
    Reply::json(&AssociationResults { results: results.collect() }).with_status(StatusCode::MULTI_STATUS)
}
