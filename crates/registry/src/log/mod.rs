//! Where records are kept. A log knows keys, values and order, and nothing of what they mean.

mod sqlite;

pub(crate) use sqlite::SqliteLog;

pub(crate) type LogError = Box<dyn std::error::Error + Send + Sync>;

/// Receives a stored record's time in milliseconds since 1970, its key and its value.
pub(crate) type Visit<'a> = dyn FnMut(i64, &str, Option<&str>) -> Result<(), LogError> + 'a;

/// A record's bytes. No value makes it a tombstone.
#[derive(Debug)]
pub(crate) struct Encoded {
    pub(crate) key: String,
    pub(crate) value: Option<String>,
}

/// An ordered list of records that is compacted by key, as a Kafka topic is.
pub(crate) trait Log: Send {
    /// Visits every record in order.
    fn replay(&mut self, visit: &mut Visit) -> Result<(), LogError>;

    /// Adds all of the records or none, and returns once they would survive a loss of power.
    fn append(&mut self, ts: i64, records: &[Encoded]) -> Result<(), LogError>;

    /// Drops tombstones, and every record that a later one with the same key replaces.
    fn compact(&mut self) -> Result<(), LogError>;
}

/// The log of a registry in memory. Nothing outlives the state, so there is nothing to keep.
pub(crate) struct NoLog;

impl Log for NoLog {
    fn replay(&mut self, _: &mut Visit) -> Result<(), LogError> {
        Ok(())
    }

    fn append(&mut self, _: i64, _: &[Encoded]) -> Result<(), LogError> {
        Ok(())
    }

    fn compact(&mut self) -> Result<(), LogError> {
        Ok(())
    }
}
