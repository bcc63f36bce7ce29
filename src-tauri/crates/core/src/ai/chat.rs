//! Runtime bindings: the chats that are open in this process, and the commands that need one.

use std::sync::Arc;

use anyhow::{Result, ensure};
use threadkeep_model::{Agent, Error, ErrorCode, Lifecycle, Target};

use super::reply::{self, Opening, Replying};
use super::settings;
use crate::Client;
use crate::api::*;
use crate::bus::Notice;
use crate::config::Config;
use crate::failure::invalid;
use crate::library::Core;
use crate::ops::resolve::{self, Resolved};
use crate::store::changes::ChangeKind;
use crate::store::{chats, sessions, workspaces};

const MAX_TEXT_BYTES: usize = 4 << 20;

#[derive(Default)]
pub struct Binding {
    pub replying: Option<Arc<Replying>>,
    pub error: Option<Error>,
}

pub fn new_chat(Client { core, .. }: &Client, params: NewChat) -> Result<ChatState> {
    let model = params.model.as_deref().map(|model| settings::known_model(core, model)).transpose()?;
    let session = core.store.write(|tx| {
        let workspace =
            params.workspace_id.as_deref().map_or(Ok(workspaces::DEFAULT), |id| workspaces::resolve(tx, id))?;
        let session =
            sessions::create_canonical(tx, Agent::Threadkeep, workspace, workspaces::root(tx, workspace)?.as_deref())?;
        model.map(|model| chats::set_model(tx, session, &model.to_string())).transpose()?;
        Ok(session)
    })?;
    bind(core, &resolve::resolve_known(core, session)?)
}

pub fn continue_here(client: &Client, ContinueHere { target, operation_id }: ContinueHere) -> Result<ChatState> {
    let target = match resolve::resolve(&client.core, &target)?.can_chat() {
        true => target,
        false => Target {
            session_ref: client.copy_session(CopySession { target, operation_id })?.session_ref,
            ..Target::default()
        },
    };
    open_chat(client, TargetParams { target })
}

pub fn open_chat(Client { core, .. }: &Client, params: TargetParams) -> Result<ChatState> {
    resolve::on(core, &params.target, |resolved| bind(core, resolved))
}

pub fn close_chat(Client { core, .. }: &Client, params: TargetParams) -> Result<ChatState> {
    resolve::on(core, &params.target, |resolved| {
        reply::stop(core, resolved.id);
        core.runtime.bindings.lock().remove(&resolved.id);
        announce(core, resolved.id)
    })
}

pub fn chat_state(Client { core, .. }: &Client, params: TargetParams) -> Result<ChatState> {
    resolve::on(core, &params.target, |resolved| state(core, resolved.id))
}

pub fn send_message(Client { core, .. }: &Client, ChatText { target, text }: ChatText) -> Result<ChatState> {
    resolve::on(core, &target, |resolved| {
        ensure_ready(core, resolved)?;
        ensure!(!text.trim().is_empty(), invalid("Write a message first."));
        reply::start(core, resolved, Opening::Prompt(within_limit(&text)?))
    })
}

pub fn retry_reply(Client { core, .. }: &Client, params: TargetParams) -> Result<ChatState> {
    resolve::on(core, &params.target, |resolved| {
        ensure_ready(core, resolved)?;
        reply::start(core, resolved, Opening::Retry)
    })
}

pub fn stop_reply(Client { core, .. }: &Client, params: TargetParams) -> Result<ChatState> {
    resolve::on(core, &params.target, |resolved| {
        ensure!(core.runtime.bindings.lock().contains_key(&resolved.id), ErrorCode::RuntimeNotOpen);
        reply::stop(core, resolved.id);
        state(core, resolved.id)
    })
}

pub fn set_chat_model(Client { core, .. }: &Client, params: SetChatModel) -> Result<ChatState> {
    resolve::on(core, &params.target, |resolved| {
        ensure_ready(core, resolved)?;
        let model = settings::known_model(core, &params.model)?;
        core.store.write(|tx| {
            chats::set_model(tx, resolved.current(tx)?.id, &model.to_string())?;
            tx.hint(ChangeKind::Metadata, resolved.id, None)
        })?;
        announce(core, resolved.id)
    })
}

pub fn save_draft(Client { core, .. }: &Client, ChatText { target, text }: ChatText) -> Result<Done> {
    resolve::on(core, &target, |resolved| {
        core.store.write(|tx| chats::set_draft(tx, resolved.current(tx)?.id, within_limit(&text)?)).map(|()| Done {})
    })
}

/// Tells followers the chat's state, and returns it.
pub fn announce(core: &Core, session: i64) -> Result<ChatState> {
    let state = state(core, session)?;
    core.bus.send(Notice::Passing(Hint::ChatChanged(Box::new(state.clone()))));
    Ok(state)
}

pub fn ready(binding: Option<&mut Binding>) -> Result<&mut Binding> {
    let binding = binding.ok_or(ErrorCode::RuntimeNotOpen)?;
    ensure!(binding.replying.is_none(), ErrorCode::RuntimeNotReady.because("Wait for the reply, or stop it."));
    Ok(binding)
}

fn ensure_ready(core: &Core, resolved: &Resolved) -> Result<()> {
    ready(core.runtime.bindings.lock().get_mut(&resolved.id)).map(drop)
}

fn within_limit(text: &str) -> Result<&str> {
    ensure!(text.len() <= MAX_TEXT_BYTES, invalid("A message is at most 4 MiB."));
    Ok(text)
}

fn bind(core: &Core, resolved: &Resolved) -> Result<ChatState> {
    let fed = ErrorCode::Unsupported.because("This conversation follows its source. Continue it here as a copy.");
    ensure!(resolved.can_chat(), fed);
    ensure!(resolved.lifecycle == Lifecycle::Active, ErrorCode::Archived);
    reply::close_abandoned(core)?;
    core.runtime.bindings.lock().entry(resolved.id).or_default();
    announce(core, resolved.id)
}

fn state(core: &Core, session: i64) -> Result<ChatState> {
    let (status, reply, error) = match core.runtime.bindings.lock().get(&session) {
        None => (ChatStatus::Closed, None, None),
        Some(Binding { replying: None, error }) => (ChatStatus::Ready, None, error.clone()),
        Some(Binding { replying: Some(replying), .. }) => (ChatStatus::Replying, Some(replying.so_far()), None),
    };
    let config = Config::load(&core.folder)?;
    core.store.read(|db| {
        let (session, (draft, omitted_turns)) =
            (sessions::get(db, session)?, chats::draft_and_omitted_turns(db, session)?);
        let model = settings::model_of(db, &config, &session)?.map(|model| model.to_string());
        Ok(ChatState {
            target: session.target(),
            target_key: session.key,
            status,
            model,
            draft,
            omitted_turns,
            reply,
            error,
        })
    })
}
