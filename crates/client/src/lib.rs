//! A caching client for Confluent-compatible schema registries.
//!
//! Every call returns a [`Reply`], which async code awaits on any executor and other code waits for. The requests
//! themselves run on one private thread for each [`Client`].
//!
//! ```
//! use tenon_client::{Client, ClientConfig, Definition, Format, Submission};
//!
//! # let registry = tenon_registry::Server::in_memory()?;
//! # let url = registry.url();
//! let client = Client::new(&ClientConfig::new(url))?;
//! let submission = Submission::new("names-value", Definition::new(Format::Avro, r#""string""#));
//! let id = client.register(&submission).wait()?.id;
//! assert_eq!(client.schema_by_id(id, None).wait()?.definition.schema, r#""string""#);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! This crate knows nothing of message bytes: framing and encoding are in `tenon-serdes`.

mod auth;
mod cache;
mod client;
mod config;
mod error;
mod folder;
mod keys;
mod properties;
mod references;
mod reply;
mod request;
mod transport;

pub use client::{Client, Registered, Submission};
pub use config::{Auth, ClientConfig, OAuth, Pem, Secret, Tls};
pub use error::{Error, Result};
pub use properties::{Properties, Property};
pub use reply::Reply;
pub use tenon_schema::registry::{
    Association, Compatibility, Config, Definition, ErrorCode, Guid, Reference, SchemaId, Version,
};
pub use tenon_schema::{Finding, Format, Level, Schema};
