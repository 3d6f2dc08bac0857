//! A running registry: its threads, its socket and its clean stop.

use std::convert::Infallible;
use std::net::SocketAddr;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use tokio::net::{TcpListener, TcpSocket};
use tokio::sync::oneshot;

use crate::http::{App, READ_TIMEOUT};
use crate::log::{Log, NoLog, SqliteLog};
use crate::state::State;
use crate::store::{self, STACK_BYTES, Store};
use crate::{Error, Options, Storage};

/// How long a stop waits for requests in progress.
const GRACE: Duration = Duration::from_secs(5);
/// How many requests may be parsing or comparing schemas at once. More wait their turn.
const MAX_SLOW_REQUESTS: usize = 32;
const BACKLOG: u32 = 4096;

/// A registry that serves on threads of its own, so it suits blocking and async callers alike.
///
/// Dropping it finishes the requests in progress, closes the log and frees the address.
#[derive(Debug)]
#[must_use = "the registry stops when this is dropped"]
pub struct Server {
    address: SocketAddr,
    url: String,
    running: Option<(oneshot::Sender<()>, thread::JoinHandle<()>)>,
}

impl Server {
    /// Starts an empty registry on a free port of 127.0.0.1.
    pub fn in_memory() -> Result<Self, Error> {
        Self::start(Options::new(Storage::Memory))
    }

    /// Loads the log and starts serving. Requests are answered from the moment that this returns.
    pub fn start(options: Options) -> Result<Self, Error> {
        let Options { listen, storage, settings } = options;
        let Storage::Folder(folder) = storage else {
            return Self::serve(listen, Box::new(NoLog), State::new(settings));
        };
        let mut log = SqliteLog::open(&folder)?;
        let state = store::load(&mut log, settings).map_err(|cause| Error::Storage { folder, cause })?;
        Self::serve(listen, Box::new(log), state)
    }

    /// The base URL for clients, such as `http://127.0.0.1:8081`.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// The address that it listens on.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    pub(crate) fn serve(address: SocketAddr, log: Box<dyn Log>, state: State) -> Result<Self, Error> {
        let listener = bind(address).map_err(|cause| Error::Listen { address, cause })?;
        let address = listener.local_addr()?;
        let versions = state.version_count();
        let app = Arc::new(App::new(Store::start(log, state)?));
        let (stop, stopped) = oneshot::channel();
        let (report, started) = std::sync::mpsc::channel();
        // The runtime lives and dies on a thread of its own, because neither may happen inside the caller's runtime.
        let thread = thread::Builder::new().name("tenon-accept".into()).spawn(move || {
            let run = || {
                let runtime = runtime()?;
                let listener = runtime.block_on(async { listener.listen(BACKLOG) })?;
                _ = report.send(Ok(()));
                runtime.block_on(accept(listener, app, stopped));
                Ok(())
            };
            _ = report.send(run());
        })?;
        started.recv().map_err(std::io::Error::other)?.map_err(|cause| Error::Listen { address, cause })?;
        tracing::info!(%address, versions, "the registry is ready");
        Ok(Self { address, url: format!("http://{address}"), running: Some((stop, thread)) })
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            _ = thread.join();
            tracing::info!(address = %self.address, "the registry has stopped");
        }
    }
}

fn bind(address: SocketAddr) -> std::io::Result<TcpSocket> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    // Lets a restart take the address at once. On Windows the same option would let two servers share it.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    Ok(socket)
}

fn runtime() -> std::io::Result<tokio::runtime::Runtime> {
    tokio::runtime::Builder::new_multi_thread()
        .thread_name("tenon-http")
        .thread_stack_size(STACK_BYTES)
        .max_blocking_threads(MAX_SLOW_REQUESTS)
        .enable_all()
        .build()
}

async fn accept(listener: TcpListener, app: Arc<App>, mut stopped: oneshot::Receiver<()>) {
    let connections = GracefulShutdown::new();
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(READ_TIMEOUT);
    loop {
        let accepted = tokio::select! {
            accepted = listener.accept() => accepted,
            _ = &mut stopped => break,
        };
        match accepted {
            Ok((stream, _)) => {
                _ = stream.set_nodelay(true);
                let app = Arc::clone(&app);
                let service = service_fn(move |request| {
                    let response = Arc::clone(&app).respond(request);
                    async { Ok::<_, Infallible>(response.await) }
                });
                tokio::spawn(connections.watch(http.serve_connection(TokioIo::new(stream), service)));
            }
            // Usually the process is out of file descriptors, which only time can cure.
            Err(cause) => {
                tracing::warn!(%cause, "cannot accept a connection");
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
        }
    }
    drop(listener);
    _ = tokio::time::timeout(GRACE, connections.shutdown()).await;
}
