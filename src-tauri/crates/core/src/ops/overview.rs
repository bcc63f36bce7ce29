//! Counts over many sessions: the overview page, and the groups of a list by date.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::{Result, ensure};
use rusqlite::Connection;
use threadkeep_model::{Agent, Lifecycle, Usage};

use crate::Client;
use crate::api::*;
use crate::failure::invalid;
use crate::store::listing::Criteria;
use crate::store::{Named, Sql, usage, workspaces};

const MOST_BOUNDARIES: usize = 1000;

pub fn count_by_activity(client: &Client, params: CountByActivity) -> Result<Counts> {
    let is_valid = params.boundaries.len() <= MOST_BOUNDARIES && params.boundaries.is_sorted_by(|a, b| a >= b);
    ensure!(is_valid, invalid("Give at most 1,000 boundaries, latest first."));
    client.core.store.read(|db| {
        let clause = Criteria::new(db, &params.filter, &[Lifecycle::Active])?.clause();
        let mut counts = vec![0; params.boundaries.len() + 1];
        for updated_at in db.column::<i64>(&format!("SELECT updated_at FROM sessions WHERE {clause}"), [])? {
            counts[params.boundaries.partition_point(|&boundary| boundary > updated_at)] += 1;
        }
        Ok(Counts { counts })
    })
}

struct Row {
    agent: Agent,
    workspace: i64,
    prompts: u32,
    updated_at: i64,
    usage: Usage,
    models: BTreeMap<String, Usage>,
}

pub fn overview(client: &Client, _: NoParams) -> Result<Overview> {
    client.core.store.read(|db| {
        let rows = rows(db)?;
        let (mut total, mut agents, mut models, mut places) =
            (Share::default(), HashMap::new(), HashMap::new(), HashMap::new());
        for row in rows.values() {
            let wholes = [&mut total, agents.entry(row.agent).or_default(), places.entry(row.workspace).or_default()];
            wholes.into_iter().for_each(|share| count(share, row.prompts, row.usage));
            for (model, &usage) in &row.models {
                count(models.entry(model.clone()).or_default(), row.prompts, usage);
            }
        }
        let named = |(workspace, share): (i64, Share)| {
            let name = db.value("SELECT name FROM workspaces WHERE id = ?", [workspace])?;
            Ok(WorkspaceShare { workspace_id: workspaces::public_id(workspace), name, share })
        };
        Ok(Overview {
            total,
            days: days(db, &rows)?,
            agents: largest_first(agents, |agent| agent.name())
                .map(|(agent, share)| AgentShare { agent, share })
                .collect(),
            models: largest_first(models, String::clone).map(|(model, share)| ModelShare { model, share }).collect(),
            workspaces: largest_first(places, |&id| id).map(named).collect::<Result<_>>()?,
        })
    })
}

/// The listed sessions, each with its subagents' tokens.
fn rows(db: &Connection) -> Result<HashMap<i64, Row>> {
    let sql =
        "SELECT id, agent, workspace, prompts, updated_at, model FROM sessions WHERE listed AND lifecycle != 'trashed'";
    let listed = db.all(sql, [], |row| {
        let (id, Named(agent), workspace, prompts, updated_at, model): (i64, _, _, _, _, Option<String>) =
            row.try_into()?;
        let models = model.into_iter().map(|model| (model, Usage::default())).collect();
        Ok((id, Row { agent, workspace, prompts, updated_at, usage: Usage::default(), models }))
    })?;
    let mut rows: HashMap<_, _> = listed.into_iter().collect();
    let sql = "SELECT id, parent FROM sessions WHERE relation = 'subagent'";
    let parents: HashMap<i64, Option<i64>> = db.all(sql, [], |row| row.try_into())?.into_iter().collect();
    for (session, model, usage) in usage::by_model(db)? {
        if let Some(row) = parents.get(&session).unwrap_or(&Some(session)).and_then(|session| rows.get_mut(&session)) {
            let sums = [Some(&mut row.usage), model.map(|model| row.models.entry(model).or_default())];
            sums.into_iter().flatten().for_each(|sum| add(sum, usage));
        }
    }
    Ok(rows)
}

/// A session is active on the days of its prompts and of its last message, as in a filter's date range.
fn days(db: &Connection, rows: &HashMap<i64, Row>) -> Result<Vec<Day>> {
    let mut moments: Vec<(i64, i64)> =
        db.all("SELECT at, session FROM events WHERE at NOT NULL", [], |row| row.try_into())?;
    moments.retain(|(_, session)| rows.contains_key(session));
    moments.extend(rows.iter().map(|(&session, row)| (row.updated_at, session)));
    moments.sort_unstable();
    let (zone, mut days, mut rest) = (jiff::tz::TimeZone::system(), Vec::new(), &moments[..]);
    while let Some(&(first, _)) = rest.first() {
        let start = jiff::Timestamp::from_millisecond(first)?.to_zoned_datetime(zone.clone()).start_of_day()?;
        let end = start
            .tomorrow()
            .and_then(|tomorrow| tomorrow.start_of_day())
            .map_or(i64::MAX, |end| end.timestamp().as_millisecond());
        let (day, later) = rest.split_at(rest.partition_point(|&(at, _)| at < end));
        let sessions = day.iter().map(|&(_, session)| session).collect::<BTreeSet<_>>().len() as u32;
        days.push(Day { date: start.date().to_string(), start: start.timestamp().as_millisecond(), end, sessions });
        rest = later;
    }
    Ok(days)
}

fn count(share: &mut Share, prompts: u32, usage: Usage) {
    (share.sessions, share.prompts) = (share.sessions + 1, share.prompts + prompts);
    add(&mut share.usage, usage);
}

fn add(sum: &mut Usage, Usage { input, cached, output }: Usage) {
    *sum = Usage { input: sum.input + input, cached: sum.cached + cached, output: sum.output + output };
}

fn largest_first<K, Name: Ord>(
    shares: HashMap<K, Share>,
    name: impl Fn(&K) -> Name,
) -> impl Iterator<Item = (K, Share)> {
    let mut shares: Vec<_> = shares.into_iter().collect();
    shares.sort_by_key(|(key, share)| (std::cmp::Reverse(share.sessions), name(key)));
    shares.into_iter()
}
