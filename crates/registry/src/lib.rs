//! A schema registry with Confluent's REST API, to run by itself or inside a test.
//!
//! ```
//! let registry = tenon_registry::Server::in_memory()?;
//! assert!(registry.url().starts_with("http://127.0.0.1:"));
//! # Ok::<(), tenon_registry::Error>(())
//! ```
//!
//! The registry is a log and a state machine. `decide` turns a state and a request into records, `store` makes them
//! durable in a `log`, and applying them builds the next `state`. Readers take an immutable snapshot and never wait.
//!
//! Invariants: a write is answered only once it is durable, and an ID is never issued twice.

mod api;
mod decide;
mod error;
mod http;
mod log;
mod name;
mod options;
mod properties;
mod record;
mod refusal;
mod server;
mod state;
mod store;

pub use error::Error;
pub use options::{Options, Storage};
pub use server::Server;
