//! One interface over Avro, Protobuf and JSON Schema: parse with references, print, normalize and compare.
//!
//! Nothing here reads a file or opens a connection.

mod avro;
mod finding;
mod format;
#[cfg(feature = "json")]
mod json;
mod language;
mod level;
pub mod limits;
#[cfg(feature = "protobuf")]
mod protobuf;
pub mod registry;
mod report;
mod schema;
mod tags;
mod verdict;

pub use finding::{Error, Example, Finding, Position, Severity};
pub use format::{Format, UnknownName};
pub use level::{Direction, Level, Policy};
pub use schema::{Dependency, Schema, Strictness};
pub use tags::{EntityType, SchemaEntity, SchemaTags};
pub use verdict::{Verdict, check};
