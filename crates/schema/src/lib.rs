//! One interface over Avro, Protobuf and JSON Schema: parse with references, print, normalize and compare.
//!
//! Nothing here reads a file or opens a connection.

mod finding;
mod format;
mod level;
pub mod limits;
pub mod registry;
mod schema;
mod tags;
mod verdict;

pub use finding::{Error, Example, Finding, Position, Severity};
pub use format::{Format, UnknownName};
pub use level::{Direction, Level, Policy};
pub use schema::{Dependency, Schema, Strictness};
pub use tags::{EntityType, SchemaEntity, SchemaTags};
pub use verdict::{Verdict, check};
