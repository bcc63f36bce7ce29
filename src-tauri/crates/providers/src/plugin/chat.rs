//! One streamed answer from a sidecar.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Deserialize;
use serde_json::json;
use threadkeep_model::Usage;
use tokio::time::{Instant, timeout_at};

use super::connection::{Connection, MAX_FRAME_BYTES, parse};
use crate::error::ensure;
use crate::handle::{Event, Events};
use crate::{Finish, ProviderError, Request, Result};

const STREAM_ID: &str = "es_1";
/// How long after the end of a stream its missing chunks may still come.
const GAP_TIMEOUT: Duration = Duration::from_secs(1);
const MAX_EARLY_CHUNKS: usize = 4096;
const EFFORTS_LEAST_FIRST: [&str; 5] = ["none", "off", "disabled", "minimal", "low"];

/// A model as its sidecar describes it.
#[derive(Deserialize)]
pub(super) struct Descriptor {
    #[serde(rename = "ref")]
    pub reference: String,
    model: Option<String>,
    efforts: Option<Vec<String>>,
}

#[derive(Deserialize)]
struct Numbered {
    seq: u64,
    chunk: Chunk,
}

#[derive(Deserialize)]
struct Chunk {
    #[serde(rename = "type")]
    kind: String,
    #[serde(default)]
    text: String,
    usage: Option<ReportedUsage>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ReportedUsage {
    prompt_tokens: u64,
    completion_tokens: u64,
    cache_hit_tokens: u64,
    finish_reason: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct End {
    last_seq: u64,
    error: String,
    interrupted: bool,
}

pub(crate) struct Chat {
    connection: Connection,
    descriptor: Descriptor,
    is_streaming: bool,
}

impl Chat {
    pub(super) fn new(connection: Connection, descriptor: Descriptor) -> Self {
        Self { connection, descriptor, is_streaming: false }
    }

    pub async fn answer(mut self, request: &Request, events: &Events) -> Result<(Finish, Option<Usage>)> {
        let open_id = self.open(request)?;
        let mut chunks = InOrder::default();
        let mut ended: Option<(End, Instant)> = None;
        let mut reported = None;

        while ended.as_ref().is_none_or(|(end, _)| chunks.delivered < end.last_seq) {
            let next = self.connection.next();
            let frame = match ended {
                Some((_, deadline)) => timeout_at(deadline, next).await.map_err(|_| ProviderError::CutShort)??,
                None => next.await?,
            };
            if frame.answers(open_id) {
                ensure(frame.result["accepted"] == true, ProviderError::PluginFailed)?;
            }
            match frame.method.as_deref().filter(|_| frame.params["streamId"] == STREAM_ID) {
                Some("extension/provider/stream/chunk") => chunks.add(parse(frame.params)?)?,
                Some("extension/provider/stream/end") => {
                    self.is_streaming = false;
                    ended.get_or_insert((parse(frame.params)?, Instant::now() + GAP_TIMEOUT));
                }
                _ => {}
            }
            while let Some(chunk) = chunks.next() {
                reported = chunk.usage.or(reported);
                let event = match &*chunk.kind {
                    "text" => Event::Text(chunk.text),
                    "reasoning" => Event::Reasoning(chunk.text),
                    "error" => return Err(ProviderError::PluginFailed),
                    _ => Event::Alive,
                };
                events.send(event).await?;
            }
            if let Some((end, _)) = &ended {
                ensure(end.error.is_empty(), ProviderError::PluginFailed)?;
                ensure(!end.interrupted, ProviderError::CutShort)?;
            }
        }
        Ok(reported.map_or((Finish::Complete, None), ReportedUsage::ending))
    }

    fn open(&mut self, request: &Request) -> Result<u32> {
        let Descriptor { reference, model, efforts } = &self.descriptor;
        let mut params = json!({
            "streamId": STREAM_ID,
            "providerRef": reference,
            "seqBase": 1,
            "request": {"messages": request.messages, "tools": [], "maxTokens": request.max_tokens.unwrap_or(0)},
        });
        if let Some(model) = model {
            params["model"] = json!(model);
        }
        let least =
            EFFORTS_LEAST_FIRST.into_iter().find(|effort| efforts.iter().flatten().any(|known| known == effort));
        if let Some(effort) = least.filter(|_| request.least_reasoning) {
            params["effort"] = json!(effort);
        }
        self.connection.request("extension/provider/stream/open", params).inspect(|_| self.is_streaming = true)
    }
}

impl Drop for Chat {
    fn drop(&mut self) {
        if self.is_streaming {
            let _ = self.connection.request("extension/provider/stream/cancel", json!({"streamId": STREAM_ID}));
        }
    }
}

impl ReportedUsage {
    fn ending(self) -> (Finish, Option<Usage>) {
        let finish = match &*self.finish_reason {
            "length" => Finish::Truncated,
            "content_filter" => Finish::Filtered,
            _ => Finish::Complete,
        };
        let (cached, output) = (self.cache_hit_tokens, self.completion_tokens);
        (finish, Some(Usage { input: self.prompt_tokens.saturating_sub(cached), cached, output }))
    }
}

/// Puts chunks in order and drops repeats.
#[derive(Default)]
struct InOrder {
    delivered: u64,
    early: BTreeMap<u64, Chunk>,
    early_bytes: usize,
}

impl InOrder {
    fn add(&mut self, Numbered { seq, chunk }: Numbered) -> Result<()> {
        if seq > self.delivered && !self.early.contains_key(&seq) {
            self.early_bytes += chunk.text.len();
            self.early.insert(seq, chunk);
        }
        ensure(self.early.len() <= MAX_EARLY_CHUNKS && self.early_bytes <= MAX_FRAME_BYTES, ProviderError::CutShort)
    }

    fn next(&mut self) -> Option<Chunk> {
        let chunk = self.early.remove(&(self.delivered + 1))?;
        self.delivered += 1;
        self.early_bytes -= chunk.text.len();
        Some(chunk)
    }
}
