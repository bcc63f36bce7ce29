//! The end of a read: its position, problems, turn ends, title and other facts.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use rusqlite::params;
use threadkeep_model::{Lifecycle, TitleOrigin, TurnEnd};
use threadkeep_sources::{Facts, Reading};

use super::{Located, kin};
use crate::store::changes::ChangeKind;
use crate::store::problems::Tally;
use crate::store::projection::{self, Glance};
use crate::store::sessions::{self, Session};
use crate::store::sources::{self, SourceRow};
use crate::store::{Sql, Tx, events, titles, workspaces};

pub struct Ending {
    pub source: SourceRow,
    /// From a survey, which lists the session and leaves it to be read.
    pub glance: Option<Glance>,
    /// `None` if the file could not be read to its end.
    pub reading: Option<Reading>,
    pub problems: Tally,
    pub turn_ends: HashMap<i64, TurnEnd>,
    /// This file is, or now becomes, the one that the session follows.
    pub feeds: bool,
    pub replaced: bool,
    pub rebuilt: bool,
    pub has_new_messages: bool,
    pub active_at: i64,
}

impl Ending {
    pub fn record_source(&self, tx: &Tx, located: &Located) -> Result<()> {
        // A session whose address now leads to another one needs an identity of its own to stay reachable.
        tx.run(
            "UPDATE sessions SET canonical_id = coalesce(canonical_id, ?), address = NULL, missing = 1
             WHERE address = ? AND identity != ?",
            params![crate::ids::random_hex(), located.address(), located.identity],
        )?;
        sources::put(tx, &self.source, &located.found.aliases)?;
        self.problems.store(tx, &located.address(), located.source.agent())
    }

    pub fn settle(&self, tx: &Tx, session: i64, located: &Located) -> Result<()> {
        self.record_source(tx, located)?;
        if !self.feeds {
            return Ok(());
        }
        let before = sessions::get(tx, session)?;
        let facts = self.reading.as_ref().map_or(&located.found.facts, |reading| &reading.facts);
        self.take_facts(tx, &before, located, facts)?;
        match &self.glance {
            Some(glance) => projection::show_glance(tx, session, glance)?,
            None => projection::end_survey(tx, session)?,
        }
        if let Some(reading) = &self.reading {
            take_title(tx, &before, facts, located.found.owns_title)?;
            offer_titles_by_message(tx, &reading.titles_by_message, &before)?;
        }
        if !before.settled {
            take_title_by_message(tx, session)?;
        }
        kin::link(tx, &sessions::get(tx, session)?, facts)?;

        let after = sessions::get(tx, session)?;
        let shown = |session: &Session| {
            (session.shown_title(), session.title_version(), session.address.clone(), session.problems, session.missing)
        };
        if (before.settled || before.listed) && shown(&before) != shown(&after) {
            tx.hint(ChangeKind::Metadata, session, None)?;
        }
        tx.hint_tree()
    }

    fn take_facts(&self, tx: &Tx, before: &Session, located: &Located, facts: &Facts) -> Result<()> {
        // Only messages count as activity: a rename in the agent must not move the row.
        let active_at = sessions::plausible_time(self.active_at);
        let updated_at = if self.has_new_messages || !before.settled { active_at } else { before.updated_at };
        let created_at = if before.settled { before.created_at } else { facts.created_at.unwrap_or(updated_at) };
        tx.run(
            "UPDATE sessions SET address = ?, missing = 0, settled = ?, source_owns_title = ?, problems = ?,
             file_generation = file_generation + ?, storage_generation = storage_generation + ?,
             project = coalesce(?, project), model = coalesce(?, model), topic_id = coalesce(?, topic_id),
             created_at = ?, updated_at = ? WHERE id = ?",
            params![
                located.address(),
                self.glance.is_none(),
                located.found.owns_title,
                self.problems.total(),
                self.replaced,
                self.rebuilt,
                facts.project,
                facts.model,
                facts.topic_id,
                sessions::plausible_time(created_at),
                updated_at,
                before.id
            ],
        )?;
        if !before.settled && !before.listed {
            let lifecycle = if facts.archived { Lifecycle::Archived } else { Lifecycle::Active };
            let sql = "UPDATE sessions SET lifecycle = ?, pinned = ? WHERE id = ?";
            tx.run(sql, params![lifecycle.name(), facts.pinned, before.id])?;
        }
        if let Some(folder) =
            facts.project.as_deref().filter(|_| before.project.is_none() && before.placement_mark == 0)
        {
            tx.run("UPDATE sessions SET workspace = ? WHERE id = ?", [workspaces::for_folder(tx, folder)?, before.id])?;
        }
        Ok(())
    }
}

pub fn drop_purged_title(facts: &mut Facts, tombstones: &HashSet<i64>) {
    facts.title.take_if(|title| tombstones.contains(&titles::subject(&titles::from_source(&title.text))));
}

pub fn take_title(tx: &Tx, session: &Session, facts: &Facts, source_owns_title: bool) -> Result<()> {
    let token = facts.title_token.as_deref();
    let was_saved = source_owns_title && session.canonical_id.is_none() && session.is_new_source_token(token);
    let (text, origin) = match &facts.title {
        Some(title) => (titles::from_source(&title.text), title.origin),
        None if was_saved => (String::new(), TitleOrigin::Manual),
        None => {
            return tx.run("UPDATE sessions SET source_title_token = ? WHERE id = ?", (token, session.id)).map(drop);
        }
    };
    let sql = "UPDATE sessions SET delivered_title_hash = NULL WHERE id = ? AND delivered_title_hash = ?";
    let is_our_own = tx.run(sql, [session.id, titles::subject(&text)])? > 0;
    let is_news = session.is_new_source_title(&text) && !is_our_own;
    let origin = match origin {
        TitleOrigin::Unknown if session.source_title_hash.is_some() || session.has_chosen_title() => {
            TitleOrigin::Manual
        }
        origin => origin,
    };
    if was_saved || (is_news && !(origin == TitleOrigin::Automatic && session.has_chosen_title())) {
        titles::append(tx, session.id, &text, Some(origin))?;
    }
    titles::remember_source(tx, session.id, &text, token)
}

/// Keeps the titles for sessions that are read later, and gives them to those already here.
fn offer_titles_by_message(tx: &Tx, offered: &[(String, String)], from: &Session) -> Result<()> {
    for (message_id, title) in offered {
        let (subject, title) = (events::subject(message_id), titles::from_source(title));
        let kept = tx.run(
            "INSERT OR IGNORE INTO message_titles SELECT ?, ?
             WHERE NOT EXISTS (SELECT 1 FROM tombstones WHERE identity = 0 AND subject = ?1)",
            params![subject, title],
        )?;
        if kept > 0 {
            let sql = "SELECT id FROM sessions WHERE agent = ?
                       AND EXISTS (SELECT 1 FROM events WHERE session = sessions.id AND subject = ?)";
            for holder in tx.column(sql, params![from.agent.name(), subject])? {
                take_title_by_message(tx, holder)?;
            }
        }
    }
    Ok(())
}

fn take_title_by_message(tx: &Tx, session: i64) -> Result<()> {
    let title: Option<String> = tx.maybe(
        "SELECT title FROM message_titles CROSS JOIN events USING (subject)
         WHERE session = ? AND ord IS NOT NULL ORDER BY ord DESC LIMIT 1",
        [session],
    )?;
    let Some(title) = title else { return Ok(()) };
    let current = sessions::get(tx, session)?;
    if current.source_title_hash.is_none() && !current.has_chosen_title() && current.title != title {
        titles::append(tx, session, &title, Some(TitleOrigin::Automatic))?;
        tx.hint(ChangeKind::Metadata, session, None)?;
    }
    Ok(())
}
