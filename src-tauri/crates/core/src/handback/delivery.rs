//! Titles given here, written to the agent's own list. A rename never waits for this, nor fails because of it.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use anyhow::Result;
use threadkeep_sources::handback;

use crate::config::Config;
use crate::keeping::vault;
use crate::library::Core;
use crate::locks::Lease;
use crate::ops::resolve;
use crate::store::{Sql, titles};

const FIRST_PAUSE: Duration = Duration::from_secs(5);
const LONGEST_PAUSE: Duration = Duration::from_secs(600);

/// When each title that could not be delivered is tried again, by session and title event.
#[derive(Default)]
pub struct Deliveries(HashMap<(i64, i64), (Instant, Duration)>);

impl Deliveries {
    /// Delivers what is due, and returns when to come back.
    pub fn run(&mut self, core: &Core) -> Result<Option<Instant>> {
        let pending = || {
            core.store.read(|db| {
                db.all::<(i64, i64)>("SELECT session, title_sequence FROM deliveries", [], |row| row.try_into())
            })
        };
        let waiting = pending()?;
        self.0.retain(|delivery, _| waiting.contains(delivery));
        if waiting.iter().any(|delivery| self.is_due(delivery)) {
            let _lease = Lease::wait(&core.folder.lock("delivery"))?;
            let is_wanted = Config::load(&core.folder)?.delivers_titles();
            for delivery in pending()?.into_iter().filter(|delivery| self.is_due(delivery)).collect::<Vec<_>>() {
                let is_over = !is_wanted
                    || deliver(core, delivery).unwrap_or_else(|failure| {
                        tracing::warn!("a title could not be delivered: {failure:#}");
                        false
                    });
                if is_over {
                    self.0.remove(&delivery);
                    core.store.write(|tx| {
                        tx.run("DELETE FROM deliveries WHERE session = ? AND title_sequence = ?", delivery)
                    })?;
                } else {
                    let pause = self.0.get(&delivery).map_or(FIRST_PAUSE, |(_, pause)| LONGEST_PAUSE.min(*pause * 2));
                    self.0.insert(delivery, (Instant::now() + pause, pause));
                }
            }
        }
        Ok(self.0.values().map(|&(due, _)| due).min())
    }

    fn is_due(&self, delivery: &(i64, i64)) -> bool {
        self.0.get(delivery).is_none_or(|&(due, _)| due <= Instant::now())
    }
}

/// False if it is worth trying again later.
fn deliver(core: &Core, (session, sequence): (i64, i64)) -> Result<bool> {
    // Catching up first lets a newer rename in the agent overtake ours.
    let Some(session) = resolve::resolve_if_there(core, session)?.filter(|session| session.title_sequence == sequence)
    else {
        return Ok(true);
    };
    let Some((handback, located)) = handback::of(session.agent).zip(session.source()) else { return Ok(false) };
    if !handback.takes_title(&located.found) || !session.is_new_source_title(&session.title) {
        return Ok(true);
    }
    vault::keep_before_change(core, &session)?;
    let sql = "UPDATE sessions SET delivered_title_hash = ? WHERE id = ?";
    core.store.write(|tx| tx.run(sql, [titles::subject(&session.title), session.id]))?;
    fail::fail_point!("delivery.noted");
    match handback.deliver_title(&located.scope, &located.found, &session.title, &core.environment) {
        // Reading our own write back is what marks it as seen.
        Ok(()) => resolve::resolve_if_there(core, session.id).map(|_| true),
        Err(handback::Error::Refused(_) | handback::Error::Unsupported(_)) => Ok(true),
        Err(error) if error.is_temporary() => Ok(false),
        Err(error) => Err(error.into()),
    }
}
