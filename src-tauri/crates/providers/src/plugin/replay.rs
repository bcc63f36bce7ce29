//! Runs recorded bytes through the code that reads a sidecar, with no process.

use serde_json::json;
use tokio::io::{AsyncWriteExt, duplex, sink};
use tokio::sync::oneshot;

use super::connection::{Connection, parse, write_lines};
use super::{Chat, Running};
use crate::handle::Backend;
use crate::runtime::{self, Interrupts};
use crate::{Cancel, Handle, Reply, Request, Result};

/// The reply that a sidecar gives by printing `output`, `piece` bytes at a time. For fuzzing.
#[doc(hidden)]
pub fn replay_sidecar(output: &[u8], piece: usize) -> Result<Reply> {
    let ((mut near, far), output) = (duplex(piece), output.to_vec());
    let (connection, to_write, _reader) = Connection::reading(far, oneshot::channel().0);
    let _printer = runtime::spawn(async move { near.write_all(&output).await });
    let _listener = runtime::spawn(write_lines(sink(), to_write));
    let backend = Backend::Plugin(Chat::new(connection, parse(json!({"ref": "replay"}))?));
    let interrupts = Interrupts { cancel: Cancel::default(), shutdown: Cancel::default() };
    Handle { backend, interrupts, sidecars: Running::default() }.stream(&Request::chat(Vec::new()), |_| {})
}
