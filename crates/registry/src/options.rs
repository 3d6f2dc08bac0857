//! How to run a registry.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;

use tenon_schema::Level;

/// Where a registry listens and keeps its data. [`Options::apply_properties`] reaches the remaining settings.
#[derive(Clone, Debug)]
pub struct Options {
    /// The address to listen on. Port 0 takes any free port.
    pub listen: SocketAddr,
    /// Where the log is kept.
    pub storage: Storage,
    pub(crate) settings: Settings,
}

/// Where a registry keeps its log.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Storage {
    /// Nowhere: everything is lost when the server stops.
    Memory,
    /// In a SQLite database in this folder, which is created if need be.
    Folder(PathBuf),
}

impl Options {
    /// A registry on a free port of 127.0.0.1, with Confluent's defaults.
    pub fn new(storage: Storage) -> Self {
        Self { listen: (Ipv4Addr::LOCALHOST, 0).into(), storage, settings: Settings::default() }
    }
}

/// What the properties file decides, and the log does not.
#[derive(Clone, Debug)]
pub(crate) struct Settings {
    pub(crate) level: Level,
    pub(crate) validate_fields: bool,
    pub(crate) validate_new_schemas: bool,
    pub(crate) modes_are_mutable: bool,
    pub(crate) group_id: String,
    pub(crate) max_body_bytes: usize,
    pub(crate) schema_pages: PageSize,
    pub(crate) subject_pages: PageSize,
    pub(crate) version_pages: PageSize,
    pub(crate) context_pages: PageSize,
}

/// The `limit` of a list when a request gives none, and the most that it may ask for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PageSize {
    pub(crate) default: usize,
    pub(crate) max: usize,
}

impl PageSize {
    pub(crate) const THOUSAND: Self = Self { default: 1000, max: 1000 };
    const UNBOUNDED: Self = Self { default: usize::MAX, max: usize::MAX };
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            level: Level::Backward,
            validate_fields: false,
            validate_new_schemas: true,
            modes_are_mutable: true,
            group_id: "schema-registry".to_owned(),
            // Room for the longest schema with every quote escaped.
            max_body_bytes: 2 * tenon_schema::limits::MAX_TEXT_BYTES,
            schema_pages: PageSize::THOUSAND,
            subject_pages: PageSize::UNBOUNDED,
            version_pages: PageSize::UNBOUNDED,
            context_pages: PageSize::UNBOUNDED,
        }
    }
}
