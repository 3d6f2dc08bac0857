//! The REST API. One table routes requests, labels metrics and generates the OpenAPI document.

mod associations;
mod openapi;
mod schemas;
mod service;
mod settings;
mod subjects;
mod view;

use self::Cost::{Quick, Slow};
use crate::http::{Call, Outcome};
use crate::refusal::Result;

pub(crate) struct Route {
    pub(crate) method: &'static str,
    pub(crate) path: &'static str,
    pub(crate) cost: Cost,
    pub(crate) handler: Handler,
    /// The type of the request's body, or empty if it has none. Types are named as in `openapi.json`.
    pub(crate) body: &'static str,
    /// The type of the response, in brackets for a list, or empty for none.
    returns: &'static str,
    /// The names of its query parameters.
    query: &'static str,
    summary: &'static str,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Cost {
    /// A few map lookups.
    Quick,
    /// Parses a schema, walks a list or writes.
    Slow,
}

type Handler = fn(&Call) -> Result<Outcome>;

/// Routes are tried in order, so those that serializers call come first.
#[rustfmt::skip]
pub(crate) static ROUTES: &[Route] = &[
    route("GET", "/schemas/ids/{id}", Quick, schemas::by_id)
        .docs("Get a schema by ID", "", "Schema", "subject format referenceFormat findTags fetchMaxId"),
    route("GET", "/subjects/{subject}/versions/{version}", Quick, subjects::version)
        .docs("Get a version", "", "Schema", "deleted format referenceFormat findTags"),
    route("POST", "/subjects/{subject}", Slow, subjects::lookup)
        .docs("Look a schema up", "SchemaRequest", "Schema", "normalize deleted format"),
    route("POST", "/subjects/{subject}/versions", Slow, subjects::register)
        .docs("Register a schema", "SchemaRequest", "Schema", "normalize format force"),
    route("GET", "/schemas/guids/{guid}", Quick, schemas::by_guid)
        .docs("Get a schema by GUID", "", "Schema", "format"),

    route("GET", "/subjects", Slow, subjects::list)
        .docs("List subjects", "", "[string]", "subjectPrefix deleted deletedOnly offset limit"),
    route("DELETE", "/subjects/{subject}", Slow, subjects::delete)
        .docs("Delete a subject", "", "[integer]", "permanent"),
    route("GET", "/subjects/{subject}/metadata", Slow, subjects::with_metadata)
        .docs("Get the newest version that has the given properties", "", "Schema", "key value deleted format"),
    route("GET", "/subjects/{subject}/versions", Slow, subjects::versions)
        .docs("List a subject's versions", "", "[integer]", "deleted deletedOnly deletedAsNegative offset limit"),
    route("DELETE", "/subjects/{subject}/versions/{version}", Slow, subjects::delete_version)
        .docs("Delete a version", "", "integer", "permanent"),
    route("GET", "/subjects/{subject}/versions/{version}/schema", Slow, subjects::version_text)
        .docs("Get a version's bare text", "", "Text", "deleted format"),
    route("GET", "/subjects/{subject}/versions/{version}/referencedby", Slow, subjects::referenced_by)
        .docs("List the IDs of the schemas that refer to a version", "", "[integer]", "deleted offset limit"),
    route("POST", "/subjects/{subject}/versions/{version}/tags", Slow, subjects::tag)
        .docs("Register a version with other tags, metadata or rules", "TagRequest", "Schema", ""),
    route("POST", "/compatibility/subjects/{subject}/versions", Slow, subjects::test)
        .docs("Test a schema as the level asks", "SchemaRequest", "Compatibility", "normalize verbose"),
    route("POST", "/compatibility/subjects/{subject}/versions/{version}", Slow, subjects::test)
        .docs("Test a schema against one version", "SchemaRequest", "Compatibility", "normalize verbose"),

    route("GET", "/schemas", Slow, schemas::list)
        .docs("List versions", "", "[Schema]",
            "subjectPrefix deleted latestOnly aliases ruleType resourceType associationType lifecycle offset limit"),
    route("GET", "/schemas/ids/{id}/schema", Slow, schemas::text)
        .docs("Get a schema's bare text", "", "Text", "subject format"),
    route("GET", "/schemas/ids/{id}/subjects", Slow, schemas::subjects)
        .docs("List the subjects that hold an ID", "", "[string]", "subject deleted offset limit"),
    route("GET", "/schemas/ids/{id}/versions", Slow, schemas::versions)
        .docs("List the versions that hold an ID", "", "[SubjectVersion]", "subject deleted offset limit"),
    route("GET", "/schemas/guids/{guid}/ids", Slow, schemas::ids_of_guid)
        .docs("List a GUID's ID in each context", "", "[ContextId]", ""),
    route("GET", "/schemas/types", Quick, schemas::types)
        .docs("List the schema types", "", "[string]", ""),

    route("GET", "/config", Quick, settings::config)
        .docs("Get the top-level config", "", "Config", "defaultToGlobal"),
    route("PUT", "/config", Slow, settings::patch_config)
        .docs("Patch the top-level config", "Config", "Config", ""),
    route("DELETE", "/config", Slow, settings::delete_config)
        .docs("Delete the top-level config", "", "Config", ""),
    route("GET", "/config/{subject}", Quick, settings::config)
        .docs("Get the config of a subject or context", "", "Config", "defaultToGlobal"),
    route("PUT", "/config/{subject}", Slow, settings::patch_config)
        .docs("Patch the config of a subject or context", "Config", "Config", ""),
    route("DELETE", "/config/{subject}", Slow, settings::delete_config)
        .docs("Delete the config of a subject or context", "", "Config", ""),
    route("GET", "/mode", Quick, settings::mode)
        .docs("Get the top-level mode", "", "Mode", "defaultToGlobal"),
    route("PUT", "/mode", Slow, settings::set_mode)
        .docs("Set the top-level mode", "Mode", "Mode", "force"),
    route("DELETE", "/mode", Slow, settings::delete_mode)
        .docs("Delete the top-level mode", "", "Mode", "recursive"),
    route("GET", "/mode/{subject}", Quick, settings::mode)
        .docs("Get the mode of a subject or context", "", "Mode", "defaultToGlobal"),
    route("PUT", "/mode/{subject}", Slow, settings::set_mode)
        .docs("Set the mode of a subject or context", "Mode", "Mode", "force"),
    route("DELETE", "/mode/{subject}", Slow, settings::delete_mode)
        .docs("Delete the mode of a subject or context", "", "Mode", "recursive"),
    route("GET", "/contexts", Slow, settings::contexts)
        .docs("List contexts", "", "[string]", "contextPrefix offset limit"),
    route("DELETE", "/contexts/{context}", Slow, settings::delete_context)
        .docs("Delete an empty context", "", "", ""),

    route("GET", "/associations/resources/{namespace}/{name}", Slow, associations::of_resource)
        .docs("List a topic's associations by name", "", "[Association]", associations::FILTERS),
    route("GET", "/associations/resources/{resourceId}", Slow, associations::of_resource_id)
        .docs("List a topic's associations by ID", "", "[Association]", associations::FILTERS),
    route("GET", "/associations/subjects/{subject}", Slow, associations::of_subject)
        .docs("List a subject's associations", "", "[Association]", associations::FILTERS),
    route("POST", "/associations", Slow, associations::create)
        .docs("Create associations", "ResourceAssociations", "ResourceAssociations", "context dryRun"),
    route("PUT", "/associations/resources/{resourceId}", Slow, associations::upsert)
        .docs("Create or update associations", "ResourceAssociations", "ResourceAssociations", "context dryRun"),
    route("DELETE", "/associations/resources/{resourceId}", Slow, associations::delete)
        .docs("Delete associations", "", "", "resourceType associationType cascadeLifecycle dryRun"),
    route("POST", "/associations:batchGet", Slow, associations::batch_get)
        .docs("Get the associations of several topics", "Batch", "BatchResults", "includeSchemas"),
    route("POST", "/associations:batchMutate", Slow, associations::batch_mutate)
        .docs("Change the associations of several topics", "Batch", "BatchResults", "context dryRun"),

    route("GET", "/", Quick, service::empty).docs("Check that the server answers", "", "object", ""),
    route("POST", "/", Quick, service::empty).docs("Check that the server answers", "", "object", ""),
    route("GET", "/v1/metadata/id", Quick, service::id).docs("Get the registry's name", "", "object", ""),
    route("GET", "/v1/metadata/version", Quick, service::version).docs("Get the release", "", "object", ""),
    route("GET", "/v1/metadata/deployment", Quick, service::deployment).docs("Get the deployment", "", "object", ""),
    route("GET", "/health/live", Quick, service::health).docs("Probe for liveness", "", "object", ""),
    route("GET", "/health/ready", Quick, service::health).docs("Probe for readiness", "", "object", ""),
    route("GET", "/metrics", Slow, service::metrics).docs("Get Prometheus metrics", "", "Metrics", ""),
    route("GET", "/openapi.json", Slow, openapi::document).docs("Get this document", "", "object", ""),
];

const fn route(method: &'static str, path: &'static str, cost: Cost, handler: Handler) -> Route {
    Route { method, path, cost, handler, body: "", returns: "", query: "", summary: "" }
}

impl Route {
    const fn docs(self, summary: &'static str, body: &'static str, returns: &'static str, query: &'static str) -> Self {
        Self { body, returns, query, summary, ..self }
    }
}
