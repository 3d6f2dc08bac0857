//! Keeps answers on disk, one file each, so that a service can start while the registry is down.

use std::io::Write;
use std::path::{Path, PathBuf};

use md5::{Digest, Md5};
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

const FORMAT_VERSION: u32 = 1;

pub(crate) struct Folder {
    path: PathBuf,
    /// Part of every key, so that a folder shared between registries never mixes up their IDs.
    registry: String,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    registry: String,
    request: String,
    response: String,
}

impl Folder {
    pub(crate) fn open(path: &Path, mut urls: Vec<&str>) -> Result<Self> {
        std::fs::create_dir_all(path).map_err(|error| {
            Error::invalid(format_args!("cannot make the cache folder {}: {error}", path.display()))
        })?;
        urls.sort_unstable();
        Ok(Self { path: path.to_owned(), registry: urls.join(",") })
    }

    /// A file that is missing, damaged or from another format counts as no answer.
    pub(crate) fn read(&self, request: &str) -> Option<String> {
        let stored: Stored = serde_json::from_slice(&std::fs::read(self.file(request)).ok()?).ok()?;
        (stored.version == FORMAT_VERSION && stored.registry == self.registry && stored.request == request)
            .then_some(stored.response)
    }

    /// Stores an answer, or with `None` removes one. The call itself has succeeded, so a failure is only logged.
    pub(crate) fn update(&self, request: &str, response: Option<&str>) {
        match response {
            None => _ = std::fs::remove_file(self.file(request)),
            Some(response) if self.read(request).as_deref() == Some(response) => {}
            Some(response) => {
                if let Err(error) = self.write(request, response) {
                    tracing::warn!(%error, folder = %self.path.display(), "cannot write to the schema cache folder");
                }
            }
        }
    }

    fn write(&self, request: &str, response: &str) -> std::io::Result<()> {
        let stored = Stored {
            version: FORMAT_VERSION,
            registry: self.registry.clone(),
            request: request.to_owned(),
            response: response.to_owned(),
        };
        let mut file = tempfile::NamedTempFile::new_in(&self.path)?;
        file.write_all(&serde_json::to_vec(&stored)?)?;
        file.persist(self.file(request))?;
        Ok(())
    }

    fn file(&self, request: &str) -> PathBuf {
        let digest = Md5::new_with_prefix(&self.registry).chain_update("\n").chain_update(request).finalize();
        self.path.join(format!("{}.json", hex::encode(digest)))
    }
}
