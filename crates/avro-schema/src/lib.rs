//! Avro 1.12 schemas: the model, the parser, the printed forms and fingerprints.
//!
//! This crate knows nothing of data. Most programs use it through `tenon-avro`.
//!
//! ```
//! use tenon_avro_schema::{Kind, Schema};
//!
//! let schema = Schema::parse(r#"{"type": "record", "name": "rail.Stop", "fields": [
//!     {"name": "code", "type": "string", "x-unique": true}
//! ]}"#)?;
//!
//! let Kind::Record(stop) = schema.kind() else { unreachable!() };
//! let code = stop.field("code").unwrap();
//! assert_eq!(schema.describe(code.node()), "string");
//! assert_eq!(code.attribute("x-unique").unwrap().to_string(), "true");
//! # Ok::<(), tenon_avro_schema::Error>(())
//! ```

mod defaults;
mod error;
mod fingerprint;
pub mod json;
mod logical;
mod model;
mod name;
mod parse;
mod print;
mod schema;

pub use self::defaults::Primitive;
pub use self::error::{Error, Lint};
pub use self::logical::{Logical, TimeUnit};
pub use self::model::{Enum, Field, Fixed, Kind, Location, Named, Node, NodeId, Record};
pub use self::name::Name;
pub use self::parse::Parser;
pub use self::print::RegistryForm;
pub use self::schema::Schema;
