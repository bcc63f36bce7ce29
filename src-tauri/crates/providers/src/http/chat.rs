use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use genai::adapter::AdapterKind;
use genai::chat::{
    ChatFrameSink, ChatMessage, ChatOptions, ChatRequest, ChatStreamEvent, FrameCtx, RawFrameRef, StopReason,
};
use genai::resolver::{AuthData, Endpoint};
use genai::{Headers, ModelIden, ServiceTarget};
use threadkeep_model::Usage;
use tracing::instrument::WithSubscriber;

use super::{Server, failure, options, overrun};
use crate::error::ensure;
use crate::handle::{Event, Events};
use crate::{Finish, ProviderError, ProviderKind, Request, Result, Speaker};

pub(crate) struct Chat {
    server: Server,
    client: genai::Client,
    model: String,
}

impl Chat {
    pub fn new(server: Server, model: &str) -> Result<Self> {
        // Gemini takes the model's name as part of the path.
        let is_path_safe = model.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c));
        ensure(is_path_safe || server.kind != ProviderKind::Gemini, ProviderError::ModelNotFound)?;
        let client = genai::Client::builder().with_reqwest(server.client.clone()).build();
        Ok(Self { client: client.map_err(|error| failure::of_genai(&error))?, server, model: model.to_owned() })
    }

    pub async fn answer(self, request: &Request, events: &Events) -> Result<(Finish, Option<Usage>)> {
        for options in options::candidates(self.server.kind, &self.model, request) {
            let frames = Arc::new(Frames::default());
            // genai logs response bodies, which can quote the key or the conversation.
            let attempt = self.attempt(request, options, &frames, events).with_subscriber(tracing::Dispatch::none());
            match attempt.await {
                Err(ProviderError::Rejected) if frames.began.get().is_none() => {}
                ending => return ending.map_err(|error| self.server.explain(error)),
            }
        }
        Err(ProviderError::Rejected)
    }

    async fn attempt(
        &self,
        request: &Request,
        options: ChatOptions,
        frames: &Arc<Frames>,
        events: &Events,
    ) -> Result<(Finish, Option<Usage>)> {
        let messages = request.messages.iter().map(|message| match message.role {
            Speaker::System => ChatMessage::system(&message.content),
            Speaker::User => ChatMessage::user(&message.content),
            Speaker::Assistant => ChatMessage::assistant(&message.content),
        });
        let options = options.with_raw_frame_sink_arc(frames.clone());
        let response =
            self.client.exec_chat_stream(self.target(), ChatRequest::new(messages.collect()), Some(&options));
        let mut stream = response.await.map_err(|error| failure::of_genai(&error))?.stream;

        while let Some(event) = overrun::next(&mut stream, &frames.count).await? {
            let event = match event.map_err(|error| failure::of_genai(&error))? {
                ChatStreamEvent::Chunk(chunk) => Event::Text(chunk.content),
                ChatStreamEvent::ReasoningChunk(chunk) => Event::Reasoning(chunk.content),
                // For Gemini, genai also reports an end when the stream merely stops.
                ChatStreamEvent::End(end)
                    if end.captured_stop_reason.is_none() && self.server.kind == ProviderKind::Gemini =>
                {
                    break;
                }
                ChatStreamEvent::End(end) => {
                    return Ok((finish(end.captured_stop_reason.as_ref()), end.captured_usage.map(usage)));
                }
                _ => Event::Alive,
            };
            events.send(event).await?;
        }
        match (frames.began.get(), frames.stop_reason.get()) {
            (_, Some(reason)) => Ok((finish(Some(reason)), None)),
            (Some(()), None) => Err(ProviderError::CutShort),
            (None, None) => Err(ProviderError::Junk),
        }
    }

    /// Spells out address, key and protocol, so that genai looks up none of them.
    fn target(&self) -> ServiceTarget {
        let Server { kind, root, credential, .. } = &self.server;
        let auth = match (credential, kind) {
            (Ok(key), _) => AuthData::Key(key.expose().to_owned()),
            (Err(_), ProviderKind::OpenAi) => {
                AuthData::RequestOverride { url: format!("{root}chat/completions"), headers: Headers::default() }
            }
            (Err(_), _) => AuthData::Key(String::new()),
        };
        let adapter = match kind {
            ProviderKind::OpenAi => AdapterKind::OpenAI,
            ProviderKind::Anthropic => AdapterKind::Anthropic,
            ProviderKind::Gemini => AdapterKind::Gemini,
        };
        // genai drops everything up to the first `::`, so give it something to drop.
        let model = ModelIden::new(adapter, format!("model::{}", self.model));
        ServiceTarget { endpoint: Endpoint::from_owned(root.to_string()), auth, model }
    }
}

/// What the raw events reveal about a stream that stops without its closing event.
#[derive(Default)]
struct Frames {
    count: AtomicU64,
    began: OnceLock<()>,
    /// Some OpenAI-compatible servers end here, with no `[DONE]`.
    stop_reason: OnceLock<StopReason>,
}

impl ChatFrameSink for Frames {
    fn on_frame(&self, _: &FrameCtx, frame: RawFrameRef<'_>) {
        self.count.fetch_add(1, Ordering::Relaxed);
        let Some(json) = frame.json() else { return };
        self.began.get_or_init(|| ());
        if let Some(reason) = json["choices"][0]["finish_reason"].as_str().filter(|reason| !reason.is_empty()) {
            self.stop_reason.get_or_init(|| reason.to_owned().into());
        }
    }
}

fn finish(reason: Option<&StopReason>) -> Finish {
    match reason {
        Some(StopReason::MaxTokens(_)) => Finish::Truncated,
        Some(StopReason::ContentFilter(_)) => Finish::Filtered,
        _ => Finish::Complete,
    }
}

fn usage(usage: genai::chat::Usage) -> Usage {
    let count = |tokens: Option<i32>| tokens.and_then(|tokens| u64::try_from(tokens).ok()).unwrap_or(0);
    let cached = count(usage.prompt_tokens_details.and_then(|details| details.cached_tokens));
    Usage { input: count(usage.prompt_tokens).saturating_sub(cached), cached, output: count(usage.completion_tokens) }
}
