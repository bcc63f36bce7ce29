//! AI titles for many sessions: a few requests at a time, as one undo step.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use anyhow::Result;
use parking_lot::Mutex;
use threadkeep_model::{ErrorCode, TitleOrigin};
use threadkeep_providers::{Cancel, ModelRef, ProviderError, Retry};

use super::settings;
use super::title::TitleRequest;
use crate::Client;
use crate::api::{Action, GenerateTitles, TitlePlan, TitlesReport};
use crate::config::Config;
use crate::failure::{Blame, classify};
use crate::library::Core;
use crate::ops::resolve::{self, Resolved};
use crate::ops::{bulk, summary};
use crate::store::sessions::Session;
use crate::store::steps::Operation;

const CONCURRENCY: usize = 4;

pub fn plan_titles(Client { core, .. }: &Client, params: GenerateTitles) -> Result<TitlePlan> {
    let (config, (sessions, _)) = (Config::load(&core.folder)?, bulk::resolve_all(core, &params.selection, |_, _| {})?);
    let mut plan = TitlePlan { sessions: 0, models: Vec::new(), without_model: 0, skipped: 0 };
    for session in &sessions {
        let model = core.store.read(|db| settings::model_of(db, &config, session))?;
        let known = plan.models.iter().find(|offered| Some(&offered.model) == model.as_ref()).cloned();
        // The model is named even for a skipped session, which `generate_title` would still send.
        let offered = known.or_else(|| core.runtime.providers.describe(&config.models, &model?).ok());
        match &offered {
            _ if is_spared(session, &params) => plan.skipped += 1,
            None => plan.without_model += 1,
            Some(_) => plan.sessions += 1,
        }
        plan.models.extend(offered.filter(|offered| !plan.models.contains(offered)));
    }
    Ok(plan)
}

pub fn generate_titles(Client { core, interface }: &Client, params: GenerateTitles) -> Result<TitlesReport> {
    let operation =
        core.store.read(|db| Operation::named(db, *interface, Action::Rename, params.operation_id.clone()))?;
    let run = || {
        let run = core.runtime.begin(&operation.id)?;
        let (mut sessions, failures) = bulk::resolve_all(core, &params.selection, |_, _| {})?;
        let selected = sessions.len() + failures.len();
        sessions.retain(|session| !is_spared(session, &params));
        let report =
            TitlesReport { operation_id: operation.id.clone(), changed: 0, skipped: 0, cancelled: false, failures };
        let batch =
            Batch { core, operation: &operation, params: &params, cancel: &run.cancel, models: Mutex::default() };
        let (report, taken) = (Mutex::new((report, 0)), AtomicUsize::new(0));
        bulk::report_progress(core, &operation.id, 0, sessions.len());
        let work = || {
            while let Some(session) =
                sessions.get(taken.fetch_add(1, Ordering::Relaxed)).filter(|_| !run.cancel.is_cancelled())
            {
                let outcome = batch.title(session).map_err(classify);
                let (report, done) = &mut *report.lock();
                match outcome {
                    Ok(changed) => report.changed += u32::from(changed),
                    Err(error) if error.session_code == ErrorCode::Cancelled => {}
                    Err(error) => report.failures.push(summary::failure(session, error)),
                }
                *done += 1;
                bulk::report_progress(core, &operation.id, *done, sessions.len());
            }
        };
        std::thread::scope(|scope| (0..CONCURRENCY).for_each(|_| drop(scope.spawn(work))));
        let (report, _) = report.into_inner();
        let skipped = (selected - report.failures.len()) as u32 - report.changed;
        Ok(TitlesReport { skipped, cancelled: run.cancel.is_cancelled(), ..report })
    };
    run().during(&operation.id)
}

fn is_spared(session: &Session, params: &GenerateTitles) -> bool {
    let may_be_a_persons = matches!(session.title_origin, Some(TitleOrigin::Manual | TitleOrigin::Unknown));
    may_be_a_persons || session.prompts == 0 || (params.only_untitled == Some(true) && !session.title.is_empty())
}

struct Batch<'a> {
    core: &'a Core,
    operation: &'a Operation,
    params: &'a GenerateTitles,
    cancel: &'a Cancel,
    models: Mutex<HashMap<ModelRef, Standing>>,
}

/// What one request found out about a model holds for all the others.
#[derive(Clone, Copy)]
enum Standing {
    RestingUntil(Instant),
    Unusable(ProviderError),
}

impl Batch<'_> {
    fn title(&self, session: &Resolved) -> Result<bool> {
        // A long run reaches a session well after it was selected.
        let resolved = resolve::resolve_known(self.core, session.id)?;
        if is_spared(&resolved, self.params) {
            return Ok(false);
        }
        let request = TitleRequest::begin(self.core, &resolved)?;
        if is_spared(&request.seen, self.params) {
            return Ok(false);
        }
        let title = self.ask_patiently(&request)?;
        request.commit(self.core, self.operation, &title, self.cancel).map(|_| true)
    }

    fn ask_patiently(&self, request: &TitleRequest) -> Result<String, ProviderError> {
        let mut failures = 0;
        loop {
            let standing = self.models.lock().get(&request.model).copied();
            match standing {
                Some(Standing::Unusable(error)) => return Err(error),
                Some(Standing::RestingUntil(time)) if time > Instant::now() => {
                    self.cancel.sleep(time.saturating_duration_since(Instant::now()))?;
                    continue;
                }
                _ => {}
            }
            let error = match request.ask(self.core, self.cancel) {
                Err(error) if !is_about_the_request(error) => error,
                answer => return answer,
            };
            failures += 1;
            let rest = Retry::default().delay(failures, error).map(|delay| Instant::now() + delay);
            let mut models = self.models.lock();
            let standing = match (rest, models.get(&request.model)) {
                (Some(_), Some(&unusable @ Standing::Unusable(_))) => unusable,
                (Some(rest), Some(&Standing::RestingUntil(other))) => Standing::RestingUntil(rest.max(other)),
                (Some(rest), None) => Standing::RestingUntil(rest),
                (None, _) => Standing::Unusable(error),
            };
            models.insert(request.model.clone(), standing);
        }
    }
}

/// Such a failure says nothing about how other sessions will fare.
fn is_about_the_request(error: ProviderError) -> bool {
    use ProviderError::*;
    matches!(error, Cancelled | EmptyTitle | ContextTooLong | Rejected | Stalled | Junk | PluginFailed)
}
