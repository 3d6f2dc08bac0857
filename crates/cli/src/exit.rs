//! How a command ends: its message and its exit status.

use std::io::{self, Write};
use std::process::ExitCode;

pub(crate) const HELP: &str =
    "Exit status: 0 on success, 1 if the input is invalid, incompatible or undecodable, 2 on any other failure.";

pub(crate) type Result<T = ()> = std::result::Result<T, Failure>;

/// Why a command failed. `?` turns any error into [`Failure::Other`].
#[derive(Debug)]
pub(crate) enum Failure {
    /// The input is at fault: status 1.
    Input(anyhow::Error),
    /// Anything else, such as a missing file or an unreachable server: status 2.
    Other(anyhow::Error),
}

impl Failure {
    /// For `map_err`, where the error is the input's fault.
    pub(crate) fn input(error: impl Into<anyhow::Error>) -> Self {
        Self::Input(error.into())
    }
}

impl<E: Into<anyhow::Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::Other(error.into())
    }
}

/// Prints the failure, if there is one, and gives the exit status.
pub(crate) fn status(result: Result) -> ExitCode {
    let (status, error) = match result {
        Ok(()) => return ExitCode::SUCCESS,
        // The reader has all that it wants, as with `| head`.
        Err(Failure::Other(error)) if is_broken_pipe(&error) => return ExitCode::SUCCESS,
        Err(Failure::Input(error)) => (1, error),
        Err(Failure::Other(error)) => (2, error),
    };
    _ = writeln!(io::stderr(), "error: {error:#}");
    ExitCode::from(status)
}

/// Looks no deeper than the error itself, since a broken connection to a server is a real failure.
fn is_broken_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
