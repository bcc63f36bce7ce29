//! JSON-RPC with one sidecar, one object a line, for as long as it runs.

use std::time::Duration;

use futures_util::StreamExt;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::process::{ChildStdin, ChildStdout};
use tokio::sync::mpsc::{Receiver, Sender, channel};
use tokio::sync::oneshot;
use tokio::task::JoinHandle;
use tokio_util::codec::{FramedRead, LinesCodec};
use tokio_util::task::AbortOnDropHandle;
use tokio_util::task::task_tracker::TaskTrackerToken;

use super::tree::Tree;
use crate::error::ensure;
use crate::runtime::{self, RUNTIME};
use crate::{Cancel, ProviderError, Result};

pub(super) const MAX_FRAME_BYTES: usize = 8 << 20;
/// How long a sidecar has to end by itself. Short, since a cancelled call waits for it.
const GRACE: Duration = Duration::from_millis(500);
const SHUTDOWN_ID: u32 = 1_000_000;
const QUEUE_LENGTH: usize = 16;
const METHOD_NOT_FOUND: i32 = -32601;

/// A response or notification from the sidecar.
#[derive(Deserialize)]
pub(super) struct Frame {
    pub id: Option<Value>,
    pub method: Option<String>,
    #[serde(default)]
    pub params: Value,
    #[serde(default)]
    pub result: Value,
    pub error: Option<Value>,
}

impl Frame {
    pub fn answers(&self, id: u32) -> bool {
        self.method.is_none() && self.id == Some(id.into())
    }
}

pub(super) fn parse<T: DeserializeOwned>(value: Value) -> Result<T> {
    serde_json::from_value(value).map_err(|_| ProviderError::PluginProtocol)
}

pub(super) struct Connection {
    outgoing: Sender<String>,
    incoming: Receiver<Result<Frame>>,
    last_id: u32,
}

impl Connection {
    /// Also gives the lines that are to be written, and the task that reads `output`.
    pub fn reading(
        output: impl AsyncRead + Send + Unpin + 'static,
        acknowledge_shutdown: oneshot::Sender<()>,
    ) -> (Self, Receiver<String>, AbortOnDropHandle<()>) {
        let (outgoing, to_write) = channel(QUEUE_LENGTH);
        let (received, incoming) = channel(QUEUE_LENGTH);
        let replies = outgoing.clone();
        let reader = runtime::spawn(async move {
            if let Err(error) = read_frames(output, &received, &replies, acknowledge_shutdown).await {
                let _ = received.send(Err(error)).await;
            }
        });
        (Self { outgoing, incoming, last_id: 0 }, to_write, reader)
    }

    pub async fn call<T: DeserializeOwned>(&mut self, method: &str, params: Value) -> Result<T> {
        let id = self.request(method, params)?;
        loop {
            let frame = self.next().await?;
            if frame.answers(id) {
                ensure(frame.error.is_none(), ProviderError::PluginFailed)?;
                return parse(frame.result);
            }
        }
    }

    /// Sends a request, and returns the id that its answer will have.
    pub fn request(&mut self, method: &str, params: Value) -> Result<u32> {
        self.last_id += 1;
        send(&self.outgoing, json!({"id": self.last_id, "method": method, "params": params})).map(|()| self.last_id)
    }

    pub fn notify(&self, method: &str) -> Result<()> {
        send(&self.outgoing, json!({"method": method, "params": {}}))
    }

    pub async fn next(&mut self) -> Result<Frame> {
        self.incoming.recv().await.unwrap_or(Err(ProviderError::PluginCrashed))
    }
}

fn line(mut message: Value) -> String {
    message["jsonrpc"] = "2.0".into();
    format!("{message}\n")
}

fn send(outgoing: &Sender<String>, message: Value) -> Result<()> {
    let line = line(message);
    ensure(line.len() <= MAX_FRAME_BYTES, ProviderError::ContextTooLong)?;
    outgoing.try_send(line).map_err(|_| ProviderError::PluginCrashed)
}

/// A running sidecar.
pub(super) struct Sidecar {
    stop: Cancel,
    stopped: JoinHandle<()>,
}

impl Sidecar {
    /// Carries messages until `stop` is cancelled, then asks the sidecar to go and ends whatever is left of it.
    pub fn supervise(
        tree: Tree,
        input: ChildStdin,
        output: ChildStdout,
        stop: Cancel,
        tracked: TaskTrackerToken,
    ) -> (Self, Connection) {
        let (acknowledge, acknowledged) = oneshot::channel();
        let (connection, to_write, reader) = Connection::reading(output, acknowledge);
        let (outgoing, writer) = (connection.outgoing.clone(), runtime::spawn(write_lines(input, to_write)));

        let requested = stop.clone();
        let stopped = RUNTIME.spawn(async move {
            requested.0.cancelled().await;
            let params = json!({"timeoutMillis": GRACE.as_millis()});
            let _ = send(&outgoing, json!({"id": SHUTDOWN_ID, "method": "extension/shutdown", "params": params}));
            let farewell = async {
                let _ = acknowledged.await;
                // Closes the sidecar's input, and waits for it to close its output.
                drop(writer);
                reader.await
            };
            let _ = tokio::time::timeout(GRACE, farewell).await;
            tree.end().await;
            drop(tracked);
        });
        (Self { stop, stopped }, connection)
    }

    /// Returns once its whole process tree is gone.
    pub fn stop(self) {
        self.stop.cancel();
        let _ = RUNTIME.block_on(self.stopped);
    }
}

pub(super) async fn write_lines(
    mut input: impl AsyncWrite + Unpin,
    mut lines: Receiver<String>,
) -> std::io::Result<()> {
    while let Some(line) = lines.recv().await {
        input.write_all(line.as_bytes()).await?;
        input.flush().await?;
    }
    Ok(())
}

async fn read_frames(
    output: impl AsyncRead + Unpin,
    received: &Sender<Result<Frame>>,
    replies: &Sender<String>,
    acknowledge_shutdown: oneshot::Sender<()>,
) -> Result<()> {
    let mut lines = FramedRead::new(output, LinesCodec::new_with_max_length(MAX_FRAME_BYTES));
    let mut acknowledge_shutdown = Some(acknowledge_shutdown);
    let mut has_greeted = false;
    while let Some(text) = lines.next().await {
        let text = text.map_err(|_| ProviderError::PluginProtocol)?;
        if text.trim().is_empty() {
            continue;
        }
        let frame: Frame = serde_json::from_str(&text).map_err(|_| ProviderError::PluginProtocol)?;
        // A sidecar may not speak before it has answered the handshake.
        ensure(has_greeted || frame.method.is_none(), ProviderError::PluginProtocol)?;
        has_greeted = true;

        if frame.method.is_some() && frame.id.is_some() {
            // Refusing every request is what keeps a plugin from publishing or reading anything.
            let error = json!({"code": METHOD_NOT_FOUND, "message": "This host only uses models."});
            let _ = replies.send(line(json!({"id": frame.id, "error": error}))).await;
        } else if frame.answers(SHUTDOWN_ID) {
            drop(acknowledge_shutdown.take());
        } else {
            let _ = received.send(Ok(frame)).await;
        }
    }
    Ok(())
}
