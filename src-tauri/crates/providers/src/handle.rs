use std::time::Instant;

use threadkeep_model::{Usage, text};
use tokio::sync::mpsc;

use crate::runtime::{self, Interrupts};
use crate::{Delta, Finish, ProviderError, Reply, Request, Result, TitleInput, http, plugin, title};

/// What a backend reports while it answers.
pub(crate) enum Event {
    Text(String),
    Reasoning(String),
    /// Nothing to show, but the model is still there.
    Alive,
    End(Finish, Option<Usage>),
}

/// Carries a backend's events to the waiting thread.
pub(crate) struct Events(mpsc::Sender<Result<Event>>);

impl Events {
    pub async fn send(&self, event: Event) -> Result<()> {
        self.0.send(Ok(event)).await.map_err(|_| ProviderError::Cancelled)
    }
}

pub(crate) enum Backend {
    Http(http::Chat),
    Plugin(plugin::Chat),
}

/// A model that is ready for one request, and can do nothing else: it has no tools, prompts or UI to publish.
/// Its sidecars are gone once the request returns, however it ended, or once the handle is dropped.
#[must_use]
pub struct Handle {
    pub(crate) backend: Backend,
    pub(crate) interrupts: Interrupts,
    pub(crate) sidecars: plugin::Running,
}

impl Handle {
    /// Calls `on_delta` on this thread for each piece. After a failure, those pieces are all that there is.
    pub fn stream(self, request: &Request, on_delta: impl FnMut(Delta<'_>)) -> Result<Reply> {
        let Self { backend, interrupts, sidecars } = self;
        interrupts.check()?;
        let (sender, receiver) = mpsc::channel(64);
        let owned = request.clone();
        let task = runtime::spawn(async move {
            let events = Events(sender);
            let ending = match backend {
                Backend::Http(chat) => chat.answer(&owned, &events).await,
                Backend::Plugin(chat) => chat.answer(&owned, &events).await,
            };
            let _ = events.0.send(ending.map(|(finish, usage)| Event::End(finish, usage))).await;
        });
        let reply = collect(receiver, request, &interrupts, on_delta);

        // The backend says goodbye as it is dropped, so that has to come before the sidecars stop.
        task.abort();
        let _ = runtime::RUNTIME.block_on(task);
        drop(sidecars);
        reply.inspect_err(|error| tracing::info!(?error, "a model request ended early"))
    }

    /// A cleaned title that is never empty.
    pub fn title(self, input: &TitleInput) -> Result<String> {
        title::clean(&self.stream(&input.request(), |_| {})?.text).ok_or(ProviderError::EmptyTitle)
    }
}

fn collect(
    mut events: mpsc::Receiver<Result<Event>>,
    request: &Request,
    interrupts: &Interrupts,
    mut on_delta: impl FnMut(Delta<'_>),
) -> Result<Reply> {
    let began = Instant::now();
    let mut reply = Reply::default();
    loop {
        let time_left = request.timeout.checked_sub(began.elapsed()).ok_or(ProviderError::Stalled)?;
        let next = async { events.recv().await.unwrap_or(Err(ProviderError::CutShort)) };
        let (piece, is_reasoning) = match interrupts.wait(time_left.min(request.idle_timeout), next)? {
            Event::Text(piece) => (piece, false),
            Event::Reasoning(piece) => (piece, true),
            Event::Alive => continue,
            Event::End(finish, usage) => return Ok(Reply { finish, usage, ..reply }),
        };
        let kept = text::head(&piece, request.max_bytes - reply.text.len() - reply.reasoning.len());
        let (whole, delta) = match is_reasoning {
            true => (&mut reply.reasoning, Delta::Reasoning(kept)),
            false => (&mut reply.text, Delta::Text(kept)),
        };
        whole.push_str(kept);
        if !kept.is_empty() {
            on_delta(delta);
        }
        if kept.len() < piece.len() {
            return Ok(Reply { finish: Finish::Truncated, ..reply });
        }
    }
}
