//! Why a registry cannot start.

use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;

/// Why a registry cannot start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Properties are invalid, or ask for something that this server lacks. Each line names a key and what to do.
    #[error("these properties cannot be honoured:\n  {}", .0.join("\n  "))]
    Properties(Vec<String>),
    /// The address is taken, or is not this machine's.
    #[error("cannot listen on {address}: {cause}")]
    Listen {
        /// The address asked for.
        address: SocketAddr,
        /// The system's reason.
        cause: io::Error,
    },
    /// Another server holds the data folder.
    #[error("another registry is using {}: stop it, or choose another data folder", .0.display())]
    FolderInUse(PathBuf),
    /// The data folder cannot be created, opened or understood.
    #[error("cannot open the registry in {}: {cause}", folder.display())]
    Storage {
        /// The data folder.
        folder: PathBuf,
        /// What is wrong with it.
        cause: Box<dyn std::error::Error + Send + Sync>,
    },
    /// The system refused a thread or a socket.
    #[error("cannot start the registry: {0}")]
    System(#[from] io::Error),
}
