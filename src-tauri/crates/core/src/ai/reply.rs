//! One reply, from the durable prompt to the end of its turn.

use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use anyhow::{Result, ensure};
use parking_lot::{Condvar, Mutex};
use threadkeep_model::{Error, ErrorCode, Lifecycle};
use threadkeep_providers::{self as providers, Cancel, Delta, Finish, ModelRef, ProviderError, Reply, Request};

use super::{chat, context, settings};
use crate::api::{ChatDelta, ChatState, Hint, PartialReply};
use crate::bus::Notice;
use crate::config::Config;
use crate::failure::classify;
use crate::ids;
use crate::library::Core;
use crate::locks::Lease;
use crate::ops::resolve::Resolved;
use crate::store::chats::{self, Ending};
use crate::store::messages::Messages;
use crate::store::sessions::{self, Session};
use crate::store::workspaces;

/// A crash loses at most this much of a reply.
const SAVE_INTERVAL: Duration = Duration::from_millis(400);
/// For a provider that states none. If it is too much, the request is repeated with less.
const USUAL_CONTEXT_TOKENS: u32 = 128_000;

pub enum Opening<'a> {
    Prompt(&'a str),
    /// Answers the last prompt again.
    Retry,
}

pub struct Replying {
    cancel: Cancel,
    so_far: Mutex<PartialReply>,
    ended: (Mutex<bool>, Condvar),
}

impl Replying {
    pub fn so_far(&self) -> PartialReply {
        self.so_far.lock().clone()
    }
}

/// Returns once the prompt is durable. The reply streams on a thread of its own.
pub fn start(core: &Arc<Core>, resolved: &Resolved, opening: Opening) -> Result<ChatState> {
    let so_far = PartialReply { message_id: ids::random_hex(), ..PartialReply::default() };
    let replying =
        Arc::new(Replying { cancel: Cancel::default(), so_far: Mutex::new(so_far), ended: Default::default() });
    chat::ready(core.runtime.bindings.lock().get_mut(&resolved.id))?.replying = Some(replying.clone());
    let begun =
        Job::begin(core, resolved, &replying, &opening).inspect_err(|_| release(core, resolved.id, &replying, None))?;
    let state = chat::announce(core, resolved.id);
    std::thread::spawn(move || begun.run());
    state
}

/// Returns once the reply, if this process has one, has ended and its text is stored.
pub fn stop(core: &Core, session: i64) {
    let replying = core.runtime.bindings.lock().get(&session).and_then(|binding| binding.replying.clone());
    if let Some(replying) = replying {
        replying.cancel.cancel();
        let (ended, changed) = &replying.ended;
        changed.wait_while(&mut ended.lock(), |ended| !*ended);
    }
}

/// Closes the chats of sessions that were archived, trashed or purged, by whichever process.
pub fn stop_where_inactive(core: &Core) -> Result<()> {
    let open: Vec<_> = core.runtime.bindings.lock().keys().copied().collect();
    for session in open {
        let stored = core.store.read(|db| sessions::find(db, session))?;
        if stored.as_ref().is_none_or(|stored| stored.lifecycle != Lifecycle::Active) {
            stop(core, session);
            core.runtime.bindings.lock().remove(&session);
            stored.map(|_| chat::announce(core, session)).transpose()?;
        }
    }
    Ok(())
}

/// Ends, as interrupted, every reply whose process has died.
pub fn close_abandoned(core: &Core) -> Result<()> {
    for (session, key) in core.store.read(chats::replying)? {
        if let Some(_lease) = lease(core, &key)? {
            core.store.write(|tx| chats::end_reply(tx, session, Ending::Interrupted("")))?;
        }
    }
    Ok(())
}

/// Held while a reply runs, so that a session has one writer and a crash can be told from a slow model.
fn lease(core: &Core, session_key: &str) -> Result<Option<Lease>> {
    Ok(Lease::attempt_passing(&core.folder.lock(&format!("reply-{session_key}")))?)
}

fn release(core: &Core, session: i64, replying: &Replying, error: Option<Error>) {
    if let Some(binding) = core.runtime.bindings.lock().get_mut(&session) {
        *binding = chat::Binding { replying: None, error };
    }
    *replying.ended.0.lock() = true;
    replying.ended.1.notify_all();
}

struct Job {
    core: Arc<Core>,
    session: Session,
    config: Config,
    model: ModelRef,
    replying: Arc<Replying>,
    lease: Lease,
}

impl Job {
    fn begin(core: &Arc<Core>, resolved: &Resolved, replying: &Arc<Replying>, opening: &Opening) -> Result<Self> {
        let elsewhere = ErrorCode::RuntimeNotReady.because("A reply is running in another window or script.");
        let (lease, config) = (lease(core, &resolved.key)?.ok_or(elsewhere)?, Config::load(&core.folder)?);
        let (session, model) = core.store.write(|tx| {
            let session = resolved.current(tx)?;
            ensure!(session.lifecycle == Lifecycle::Active, ErrorCode::Archived);
            let model = settings::required_model_of(tx, &config, &session)?;
            let prompt_id = match opening {
                Opening::Prompt(text) => chats::add_prompt(tx, session.id, text)?,
                Opening::Retry => chats::reopen_last_turn(tx, session.id)?,
            };
            chats::begin_reply(tx, session.id, &prompt_id, &replying.so_far().message_id, &model.to_string())?;
            Ok((session, model))
        })?;
        Ok(Self { core: core.clone(), session, config, model, replying: replying.clone(), lease })
    }

    fn run(self) {
        let (streaming, finished) = channel::<()>();
        let answer = std::thread::scope(|scope| {
            let job = &self;
            scope.spawn(move || {
                let mut saved = 0;
                while finished.recv_timeout(SAVE_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                    saved = job.save_progress(saved).map_err(classify).unwrap_or(saved);
                }
            });
            let _streaming = streaming;
            self.ask().map_err(classify)
        });
        let ending = match &answer {
            Ok(Reply { finish: Finish::Complete, usage, .. }) => Ending::Completed(*usage),
            Ok(Reply { finish: Finish::Truncated, .. }) => Ending::Interrupted("The reply reached its length limit."),
            Ok(Reply { finish: Finish::Filtered, .. }) => Ending::Failed("The provider's filter ended the reply."),
            Err(error) if error.session_code == ErrorCode::Cancelled => Ending::Interrupted(""),
            Err(error) => Ending::Failed(error.message),
        };
        let Self { core, session, replying, lease, .. } = self;
        let stored = core.store.write(|tx| {
            chats::save_reply(tx, session.id, &replying.so_far())?;
            chats::end_reply(tx, session.id, ending)
        });
        drop(lease);
        let error =
            stored.map_err(classify).and(answer).err().filter(|error| error.session_code != ErrorCode::Cancelled);
        release(&core, session.id, &replying, error);
        let _ = chat::announce(&core, session.id);
    }

    fn save_progress(&self, saved_deltas: u32) -> Result<u32> {
        let so_far = self.replying.so_far();
        if so_far.deltas > saved_deltas
            && !self.core.store.write(|tx| chats::save_reply(tx, self.session.id, &so_far))?
        {
            // Another process has archived or deleted the session, and closed the turn.
            self.replying.cancel.cancel();
        }
        Ok(so_far.deltas)
    }

    fn ask(&self) -> Result<Reply> {
        let (Core { store, runtime, .. }, Self { session, model, config, .. }) = (&*self.core, self);
        let window = runtime.providers.describe(&config.models, model)?.context_window.unwrap_or(USUAL_CONTEXT_TOKENS);
        let root = store.read(|db| workspaces::folder_of(db, session))?;
        let asking = providers::Session { id: &session.key, workspace_root: root.as_deref().map(Path::new) };
        // A quarter of the window is left for the reply.
        let mut max_tokens = window as usize / 4 * 3;
        loop {
            let context = store.read(|db| context::fit(Messages::now(db, session.id), max_tokens))?;
            if store.write(|tx| chats::set_omitted_turns(tx, session.id, context.omitted_turns))? {
                chat::announce(&self.core, session.id)?;
            }
            let handle = runtime.providers.open(&config.models, model, asking, &self.replying.cancel)?;
            match handle.stream(&Request::chat(context.messages), |delta| self.pass_on(delta)) {
                Err(ProviderError::ContextTooLong) if context.turns > 1 && self.replying.so_far.lock().deltas == 0 => {
                    max_tokens = context.tokens / 2;
                }
                answer => return Ok(answer?),
            }
        }
    }

    fn pass_on(&self, delta: Delta) {
        let mut so_far = self.replying.so_far.lock();
        let (whole, text, is_reasoning) = match delta {
            Delta::Text(text) => (&mut so_far.text, text, false),
            Delta::Reasoning(text) => (&mut so_far.reasoning, text, true),
        };
        whole.push_str(text);
        let (target_key, message_id) = (self.session.key.clone(), so_far.message_id.clone());
        let delta = ChatDelta { target_key, message_id, index: so_far.deltas, text: text.to_owned(), is_reasoning };
        so_far.deltas += 1;
        self.core.bus.send(Notice::Passing(Hint::ChatDelta(delta)));
    }
}
