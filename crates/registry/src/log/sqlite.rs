//! The log as one table of a SQLite database.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::Path;

use rusqlite::{Connection, TransactionBehavior};

use super::{Encoded, Log, LogError, Visit};
use crate::Error;

/// The layout of the database, kept in `PRAGMA user_version`. Every later release must open every earlier format.
const FORMAT: i32 = 1;
/// "Tnon", kept in `PRAGMA application_id`.
const APPLICATION_ID: i32 = 0x546e_6f6e;

pub(crate) struct SqliteLog {
    connection: Connection,
    /// The system releases the lock however the process ends. Declared last, to outlive the connection.
    _lock: File,
}

impl SqliteLog {
    pub(crate) fn open(folder: &Path) -> Result<Self, Error> {
        let failed = |cause: LogError| Error::Storage { folder: folder.to_owned(), cause };
        create_folder(folder).map_err(|error| failed(error.into()))?;
        let lock = File::create(folder.join("lock")).map_err(|error| failed(error.into()))?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => Error::FolderInUse(folder.to_owned()),
            TryLockError::Error(error) => failed(error.into()),
        })?;
        Ok(Self { connection: connect(&folder.join("registry.db")).map_err(failed)?, _lock: lock })
    }
}

impl Log for SqliteLog {
    fn replay(&mut self, visit: &mut Visit) -> Result<(), LogError> {
        let mut select = self.connection.prepare("SELECT position, ts, key, value FROM log ORDER BY position")?;
        let mut rows = select.query([])?;
        while let Some(row) = rows.next()? {
            let position: i64 = row.get(0)?;
            visit(row.get(1)?, row.get_ref(2)?.as_str()?, row.get_ref(3)?.as_str_or_null()?)
                .map_err(|cause| format!("record {position} of its log is unreadable: {cause}"))?;
        }
        Ok(())
    }

    fn append(&mut self, ts: i64, records: &[Encoded]) -> Result<(), LogError> {
        let transaction = self.connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let mut insert = transaction.prepare_cached("INSERT INTO log (ts, key, value) VALUES (?, ?, ?)")?;
        for Encoded { key, value } in records {
            insert.execute((ts, key, value))?;
        }
        drop(insert);
        Ok(transaction.commit()?)
    }

    // An index on the key would make this cheaper, and every append dearer as the table grows.
    fn compact(&mut self) -> Result<(), LogError> {
        Ok(self.connection.execute_batch(
            "DELETE FROM log WHERE value IS NULL OR position NOT IN (SELECT max(position) FROM log GROUP BY key)",
        )?)
    }
}

fn create_folder(folder: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    // Metadata may hold sensitive properties.
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    let is_new = !folder.exists();
    builder.recursive(true).create(folder)?;
    // SQLite syncs the folder's entries, but not the folder's own entry in its parent.
    if is_new && cfg!(unix) {
        File::open(folder.join(".."))?.sync_all()?;
    }
    Ok(())
}

fn connect(path: &Path) -> Result<Connection, LogError> {
    // A relative path that starts with `file:` would be read as a URI.
    let connection = Connection::open(std::path::absolute(path)?)?;
    let pragma = |name| connection.pragma_query_value(None, name, |row| row.get::<_, i32>(0));
    let is_new = pragma("schema_version")? == 0;
    match (pragma("application_id")?, pragma("user_version")?) {
        _ if is_new => {}
        (APPLICATION_ID, FORMAT) => {}
        (APPLICATION_ID, format) => {
            return Err(format!("it has format {format}, and this release reads up to {FORMAT}: upgrade Tenon").into());
        }
        _ => return Err("registry.db is another program's database".into()),
    }
    // `fullfsync` is what makes a commit durable on macOS.
    connection.execute_batch(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA temp_store = MEMORY;",
    )?;
    if is_new {
        connection.execute_batch(&format!(
            "BEGIN IMMEDIATE;
             CREATE TABLE log (position INTEGER PRIMARY KEY, ts INTEGER NOT NULL, key TEXT NOT NULL, value TEXT) STRICT;
             PRAGMA application_id = {APPLICATION_ID};
             PRAGMA user_version = {FORMAT};
             COMMIT;"
        ))?;
    }
    Ok(connection)
}
