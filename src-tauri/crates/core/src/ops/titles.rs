//! Reading and saving titles, under whichever authority a session has: our log, or its agent's own record.

use anyhow::{Result, ensure};
use threadkeep_model::api::{Action, Mutation, SetTitle, TargetParams, TitleSnapshot};
use threadkeep_model::{ErrorCode, TitleOrigin};
use threadkeep_sources::{TitleError, TitleLock};

use super::resolve::{self, Resolved};
use super::summary;
use crate::Client;
use crate::failure::{Blame, invalid};
use crate::keeping::vault;
use crate::library::Core;
use crate::store::Tx;
use crate::store::changes::ChangeKind;
use crate::store::facets::Facet;
use crate::store::sessions::{self, Session};
use crate::store::steps::Operation;
use crate::store::titles::{self, MAX_TITLE_CHARS};

pub fn title_snapshot(Client { core, .. }: &Client, params: TargetParams) -> Result<TitleSnapshot> {
    resolve::on(core, &params.target, |resolved| {
        let session = snapshot(core, resolved)?;
        Ok(TitleSnapshot { title: session.shown_title(), title_version: session.title_version().unwrap_or_default() })
    })
}

/// The session with a title version, which is made now if its agent's record has none.
pub fn snapshot(core: &Core, resolved: &Resolved) -> Result<Session> {
    if resolved.title_version().is_some() {
        return Ok(Session::clone(resolved));
    }
    with_authority(core, resolved, |tx, authority| {
        if let Some(lock) = &mut authority.lock {
            lock.ensure_token().map_err(explain)?;
        }
        authority.absorb(tx)?;
        Ok(authority.session.clone())
    })
}

pub fn set_title(Client { core, interface }: &Client, params: SetTitle) -> Result<Mutation> {
    let operation = Operation::new(*interface, Action::Rename);
    resolve::on(core, &params.target, |resolved| {
        let title = titles::clean(&params.title);
        ensure!(title.chars().count() <= MAX_TITLE_CHARS, invalid("A title has at most 500 characters."));
        with_authority(core, resolved, |tx, authority| {
            let is_expected =
                params.expected_version.is_none() || params.expected_version == authority.session.title_version();
            ensure!(is_expected, ErrorCode::TitleConflict);
            let text = authority.save_in_source(tx, &title)?;
            operation.set(tx, &authority.session, Facet::Title { text, origin: Some(TitleOrigin::Manual) })?;
            summary::mutation(tx, resolved.id, &operation.id)
        })
    })
    .during(&operation.id)
}

/// A session whose title nobody else can change until the transaction ends.
pub struct Authority {
    pub session: Session,
    lock: Option<Box<dyn TitleLock>>,
}

/// Takes the agent's lock, if its record is the authority, and then opens one transaction.
pub fn with_authority<T>(
    core: &Core,
    resolved: &Resolved,
    change: impl FnOnce(&Tx, &mut Authority) -> Result<T>,
) -> Result<T> {
    // The agent's lock can take seconds, so it is never waited for inside a transaction.
    let lock = resolved.title_is_in_source().then(|| {
        let unreachable = ErrorCode::Unsupported.because("This title is kept in a folder that is no longer a source.");
        let located = resolved.source().ok_or(unreachable)?;
        vault::keep_before_change(core, resolved)?;
        located.source.lock_title(&located.found).map_err(explain)
    });
    let lock = lock.transpose()?;
    let mut authority = Authority { session: Session::clone(resolved), lock };
    core.store.write(|tx| {
        authority.session = resolved.current(tx)?;
        ensure!(authority.session.title_is_in_source() == authority.lock.is_some(), ErrorCode::TargetChanged);
        authority.absorb(tx)?;
        change(tx, &mut authority)
    })
}

impl Authority {
    /// Writes the agent's record, if that is the authority, and returns the title that then stands.
    pub fn save_in_source(&mut self, tx: &Tx, title: &str) -> Result<String> {
        let Some(lock) = &mut self.lock else { return Ok(title.to_owned()) };
        let token = lock.save(title).map_err(explain)?;
        fail::fail_point!("title.source_saved");
        // Clearing a title may uncover an older one of the agent's.
        let standing = titles::from_source(&lock.read().map_err(explain)?.title.unwrap_or_default());
        titles::remember_source(tx, self.session.id, &standing, Some(&token))?;
        Ok(standing)
    }

    /// Takes in what happened to the agent's record since the session was resolved.
    fn absorb(&mut self, tx: &Tx) -> Result<()> {
        let Some(lock) = &self.lock else { return Ok(()) };
        let (owned, session) = (lock.read().map_err(explain)?, &self.session);
        let text = titles::from_source(&owned.title.unwrap_or_default());
        let is_news = session.is_new_source_title(&text) || session.is_new_source_token(owned.token.as_deref());
        if is_news {
            titles::append(tx, session.id, &text, Some(TitleOrigin::Manual))?;
        }
        if is_news || owned.token != session.source_title_token {
            titles::remember_source(tx, session.id, &text, owned.token.as_deref())?;
            tx.hint(ChangeKind::Metadata, session.id, None)?;
            self.session = sessions::get(tx, session.id)?;
        }
        Ok(())
    }
}

fn explain(error: TitleError) -> anyhow::Error {
    match error {
        TitleError::Busy => ErrorCode::OperationBusy.into(),
        TitleError::Damaged => {
            let advice = "The agent's title record is damaged. Move the conversation to keep its title here instead.";
            ErrorCode::SessionDamaged.because(advice).into()
        }
        TitleError::Io(error) => error.into(),
    }
}
