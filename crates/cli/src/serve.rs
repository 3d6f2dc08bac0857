//! `tenon serve`: the registry, until it is told to stop.

use std::io::{self, Write};
use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::path::{Path, PathBuf};

use anyhow::Context;
use java_properties::PropertiesIter;
use tenon_registry::{Options, Server, Storage};
use tracing::level_filters::LevelFilter;

use crate::exit::{Failure, Result};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Settings, with the keys of Confluent's schema-registry.properties. Options given here win.
    #[arg(value_name = "FILE.properties")]
    properties: Option<PathBuf>,
    /// Where to listen. Port 0 takes a free port [default: 127.0.0.1:8081]
    #[arg(long, value_name = "ADDR", value_parser = address)]
    listen: Option<SocketAddr>,
    /// The folder that holds the schemas [default: tenon-data]
    #[arg(long, value_name = "DIR")]
    data_dir: Option<PathBuf>,
    /// The least severe events to log: error, warn, info, or debug for every request.
    #[arg(long, value_name = "LEVEL", default_value = "info")]
    log_level: LevelFilter,
    /// How to write the log, which goes to standard error.
    #[arg(long, value_name = "FORMAT", default_value = "text")]
    log_format: LogFormat,
}

#[derive(Clone, clap::ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

pub(crate) fn run(args: Args) -> Result {
    // A log on a full disk must not take requests down with it.
    let logger = tracing_subscriber::fmt().with_writer(io::stderr).log_internal_errors(false);
    let logger = logger.with_max_level(args.log_level).with_target(false);
    match args.log_format {
        LogFormat::Text => logger.init(),
        LogFormat::Json => logger.json().flatten_event(true).init(),
    }

    let mut options = Options::new(Storage::Folder("tenon-data".into()));
    options.listen = (Ipv4Addr::LOCALHOST, 8081).into();
    if let Some(path) = &args.properties {
        let ignored = options.apply_properties(read_properties(path)?);
        for key in ignored.with_context(|| path.display().to_string()).map_err(Failure::input)? {
            tracing::warn!(key, "this property has no effect");
        }
    }
    options.listen = args.listen.unwrap_or(options.listen);
    options.storage = args.data_dir.map_or(options.storage, Storage::Folder);
    if !options.listen.ip().is_loopback() {
        tracing::warn!(address = %options.listen, "anyone who can reach this address can change the registry");
    }

    let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build()?;
    let _inside = runtime.enter();
    let stop = stop_signal()?;
    let server = Server::start(options)?;
    // For scripts that asked for port 0. Whether anyone reads it is no concern of the server's.
    _ = writeln!(io::stdout(), "{}", server.url());
    runtime.block_on(stop);
    Ok(())
}

fn address(text: &str) -> anyhow::Result<SocketAddr> {
    text.to_socket_addrs().ok().and_then(|mut found| found.next()).context("give HOST:PORT, such as 127.0.0.1:8081")
}

fn read_properties(path: &Path) -> Result<Vec<(String, String)>> {
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    let mut pairs = Vec::new();
    PropertiesIter::new_with_encoding(&bytes[..], encoding_rs::UTF_8)
        .read_into(|key, value| pairs.push((key, value)))
        .with_context(|| path.display().to_string())
        .map_err(Failure::input)?;
    Ok(pairs)
}

/// Starts to catch signals at once, so that one sent during start-up also stops the server cleanly.
#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};

    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(windows)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { _ = interrupt.recv().await })
}
