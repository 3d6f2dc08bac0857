//! The one writer, and the snapshots that it publishes.
//!
//! The writer takes every job that is waiting, decides each against the state that the ones before it left, and
//! commits them together, so that concurrent writes share one sync of the disk. Only then does it publish the new
//! state and answer them. If the commit fails, they all fail and the state stays as it was.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, mpsc};
use std::time::{SystemTime, UNIX_EPOCH};
use std::{io, iter, thread};

use arc_swap::ArcSwap;
use tenon_schema::registry::ErrorCode;
use tokio::sync::oneshot;

use crate::decide::Decision;
use crate::log::{Log, LogError};
use crate::options::Settings;
use crate::record::Record;
use crate::refusal::{Refusal, Result};
use crate::state::State;

/// Schemas are parsed and compared recursively, and unoptimized builds use large frames.
pub(crate) const STACK_BYTES: usize = 16 << 20;
const MAX_WAITING_JOBS: usize = 1024;
const MIN_EDITS_TO_COMPACT: u64 = 1000;

/// Decides a write, given the newest state.
pub(crate) type Decide<T> = Box<dyn FnOnce(&State) -> Result<Decision<T>> + Send>;

/// Replays the log into a state.
pub(crate) fn load(log: &mut dyn Log, settings: Settings) -> Result<State, LogError> {
    let mut state = State::new(settings);
    log.replay(&mut |ts, key, value| {
        if let Some(record) = Record::decode(key, value)? {
            state.apply(record, ts);
        }
        Ok(())
    })?;
    Ok(state)
}

/// The handle through which requests read and write. `T` is what a write answers.
pub(crate) struct Store<T> {
    settings: Arc<Settings>,
    published: Arc<ArcSwap<State>>,
    jobs: mpsc::SyncSender<Option<Job<T>>>,
    thread: Option<thread::JoinHandle<()>>,
}

impl<T: Send + 'static> Store<T> {
    pub(crate) fn start(log: Box<dyn Log>, state: State) -> io::Result<Self> {
        let (settings, compacted_at) = (Arc::clone(&state.settings), state.edits());
        let published = Arc::new(ArcSwap::from_pointee(state));
        let (jobs, queue) = mpsc::sync_channel(MAX_WAITING_JOBS);
        let writer = Writer { log, published: Arc::clone(&published), compacted_at };
        let thread = thread::Builder::new().name("tenon-writer".into()).stack_size(STACK_BYTES);
        Ok(Self { settings, published, jobs, thread: Some(thread.spawn(move || writer.run(&queue))?) })
    }

    /// The state after the last durable write.
    pub(crate) fn snapshot(&self) -> Arc<State> {
        self.published.load_full()
    }

    pub(crate) fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Queues a write, waiting if the queue is full. Should the writer be gone, `answer` is dropped.
    pub(crate) fn submit(&self, decide: Decide<T>, answer: oneshot::Sender<Result<T>>) {
        _ = self.jobs.send(Some(Job { decide, answer }));
    }

    pub(crate) fn is_running(&self) -> bool {
        self.thread.as_ref().is_some_and(|thread| !thread.is_finished())
    }
}

impl<T> Drop for Store<T> {
    /// Finishes the queued writes and closes the log.
    fn drop(&mut self) {
        _ = self.jobs.send(None);
        if let Some(thread) = self.thread.take() {
            _ = thread.join();
        }
    }
}

struct Job<T> {
    decide: Decide<T>,
    answer: oneshot::Sender<Result<T>>,
}

struct Writer {
    log: Box<dyn Log>,
    published: Arc<ArcSwap<State>>,
    /// [`State::edits`] at the last compaction.
    compacted_at: u64,
}

impl Writer {
    fn run<T>(mut self, queue: &mpsc::Receiver<Option<Job<T>>>) {
        let mut is_open = true;
        while is_open && let Ok(first) = queue.recv() {
            let waiting = iter::once(first).chain(queue.try_iter()).take(MAX_WAITING_JOBS);
            self.commit(waiting.inspect(|job| is_open &= job.is_some()).flatten());
            // Compaction reads the whole log, so it waits for as many edits as there are versions.
            let versions = self.published.load().version_count() as u64;
            self.compact_after(if is_open { versions.max(MIN_EDITS_TO_COMPACT) } else { 1 });
        }
    }

    fn commit<T>(&mut self, jobs: impl Iterator<Item = Job<T>>) {
        let mut state = State::clone(&self.published.load());
        let ts = SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as i64);
        let (mut encoded, mut answers) = (Vec::new(), Vec::new());
        for Job { decide, answer } in jobs {
            let decided =
                catch_unwind(AssertUnwindSafe(|| decide(&state))).unwrap_or_else(|_| Err(Refusal::internal()));
            let outcome = decided.map(|Decision { records, outcome }| {
                for record in records {
                    encoded.push(record.encode());
                    state.apply(record, ts);
                }
                outcome
            });
            answers.push((answer, outcome));
        }
        let stored = if encoded.is_empty() { Ok(()) } else { self.log.append(ts, &encoded) };
        let stored = stored.map(|()| self.published.swap(Arc::new(state))).map_err(|cause| {
            tracing::error!(%cause, "cannot write to the log");
            Refusal::new(ErrorCode::STORE_ERROR, format_args!("The registry cannot write to its log: {cause}"))
        });
        for (answer, outcome) in answers {
            _ = answer.send(stored.as_ref().map_err(Refusal::clone).and(outcome));
        }
    }

    fn compact_after(&mut self, edits: u64) {
        let now = self.published.load().edits();
        if now - self.compacted_at >= edits {
            self.compacted_at = now;
            if let Err(cause) = self.log.compact() {
                tracing::warn!(%cause, "cannot compact the log, which stays as it is");
            }
        }
    }
}
