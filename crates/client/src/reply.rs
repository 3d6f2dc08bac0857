//! The private thread that does the I/O, and the handle on which callers wait for it.

use std::pin::Pin;
use std::task::{Context, Poll};

use futures_channel::oneshot;

use crate::{Error, Result};

/// The answer to a call that is under way: `.await` it on any executor, or [`wait`](Self::wait) for it.
///
/// Dropping it does not cancel the call.
#[derive(Debug)]
#[must_use = "the call goes on, but its outcome is lost"]
pub struct Reply<T>(oneshot::Receiver<Result<T>>);

impl<T> Reply<T> {
    /// Blocks this thread until the answer arrives. Inside an async runtime this neither panics nor deadlocks.
    pub fn wait(self) -> Result<T> {
        pollster::block_on(self)
    }
}

impl<T> Future for Reply<T> {
    type Output = Result<T>;

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Result<T>> {
        Pin::new(&mut self.0)
            .poll(cx)
            .map(|answer| answer.unwrap_or_else(|_| Err(Error::invalid("the registry client stopped unexpectedly"))))
    }
}

/// A runtime on a thread of its own, which ends when this is dropped.
pub(crate) struct Worker {
    runtime: tokio::runtime::Handle,
    _stop: oneshot::Sender<()>,
}

impl Worker {
    pub(crate) fn start() -> Result<Self> {
        let cannot_start = |error| Error::invalid(format_args!("cannot start the registry client's thread: {error}"));
        let (stop, stopped) = oneshot::channel();
        let (started, handle) = std::sync::mpsc::channel();
        // The runtime is made and dropped on its own thread: dropping it inside the caller's runtime would panic.
        std::thread::Builder::new()
            .name("tenon-client".into())
            // Schemas are parsed here, so give it the stack of a main thread.
            .stack_size(8 << 20)
            .spawn(move || match tokio::runtime::Builder::new_current_thread().enable_all().build() {
                Ok(runtime) => {
                    _ = started.send(Ok(runtime.handle().clone()));
                    _ = runtime.block_on(stopped);
                }
                Err(error) => _ = started.send(Err(error)),
            })
            .map_err(cannot_start)?;
        let runtime = handle.recv().map_err(std::io::Error::other).flatten().map_err(cannot_start)?;
        Ok(Self { runtime, _stop: stop })
    }

    pub(crate) fn spawn<T: Send + 'static>(&self, work: impl Future<Output = Result<T>> + Send + 'static) -> Reply<T> {
        // Not the task's `JoinHandle`, which obeys tokio's cooperative budget and so could stall `wait` inside a task.
        let (sender, receiver) = oneshot::channel();
        self.runtime.spawn(async move { _ = sender.send(work.await) });
        Reply(receiver)
    }
}
