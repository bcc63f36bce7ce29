//! What a search asks for: its controls, and the filters and exclusions that were typed among its words.

use anyhow::Result;
use rusqlite::Connection;
use threadkeep_model::Agent;

use super::places::Places;
use super::{Matcher, Query};
use crate::api::{LifecycleFilter, SearchOptions, SearchRole, SessionFilter};
use crate::store::{Sql, workspaces};

pub struct Request {
    pub query: Query,
    pub matcher: Matcher,
    /// The index cannot help with a regular expression.
    pub is_pattern: bool,
    pub filter: SessionFilter,
    /// What must, or must not, be anywhere in a session for it to count.
    pub conditions: Vec<Condition>,
    /// Some of what was typed is a filter or an exclusion.
    pub has_syntax: bool,
}

pub struct Condition {
    pub query: Query,
    pub matcher: Matcher,
    pub is_wanted: bool,
}

impl Request {
    /// Anything that is not a well-formed filter is text to look for.
    pub fn parse(db: &Connection, typed: &str, options: &SearchOptions, filter: &SessionFilter) -> Result<Self> {
        let (mut options, mut filter) = (options.clone(), filter.clone());
        let (mut words, mut excluded, mut has_syntax) = (Vec::new(), Vec::new(), false);
        for piece in pieces(Query::within_limit(typed)?).filter(|_| options.regex != Some(true)).collect::<Vec<_>>() {
            let is_filter = match piece.split_once(':') {
                Some((name, value)) => {
                    apply(db, &name.to_lowercase(), value.trim_matches('"'), &mut options, &mut filter)?.is_some()
                }
                None => false,
            };
            match piece
                .strip_prefix('-')
                .filter(|rest| rest.starts_with(|first: char| first.is_alphanumeric() || first == '"'))
            {
                _ if is_filter => has_syntax = true,
                Some(unwanted) => excluded.push(unwanted),
                None => words.push(piece),
            }
        }
        if options.regex == Some(true) || (words.is_empty() && !has_syntax) {
            return Self::new(typed, &[], &options, filter, false);
        }
        Self::new(&words.join(" "), &excluded, &options, filter, has_syntax || !excluded.is_empty())
    }

    /// Takes all of `typed` as words, dashes and colons included.
    pub fn literal(typed: &str, options: &SearchOptions, filter: &SessionFilter) -> Result<Self> {
        Self::new(typed, &[], options, filter.clone(), false)
    }

    pub fn has_exclusions(&self) -> bool {
        self.conditions.iter().any(|condition| !condition.is_wanted)
    }

    fn new(
        text: &str,
        excluded: &[&str],
        options: &SearchOptions,
        filter: SessionFilter,
        has_syntax: bool,
    ) -> Result<Self> {
        let places =
            Places { role: options.role, tool_output: options.tool_output != Some(false), touched_files: false };
        let condition = |text: &str, places, is_wanted| {
            let query = Query::phrase(text.trim_matches('"'))?;
            Ok::<_, anyhow::Error>(Condition { matcher: Matcher::new(&query, places)?, query, is_wanted })
        };
        let mut conditions =
            excluded.iter().map(|text| condition(text, Places::ALL, false)).collect::<Result<Vec<_>>>()?;
        conditions.retain(|condition| !condition.query.terms.is_empty());
        let file = options.file.as_deref().filter(|file| !file.trim().is_empty());
        let mut file =
            file.map(|file| condition(file, Places { touched_files: true, ..Places::ALL }, true)).transpose()?;

        let pattern =
            (options.regex == Some(true) && !text.is_empty()).then(|| Matcher::pattern(text, places)).flatten();
        let (is_pattern, query) = (pattern.is_some(), Query::parse(text)?);
        let (query, matcher) = match (pattern, file.take_if(|_| query.terms.is_empty())) {
            (Some(pattern), _) => (query, pattern),
            (None, Some(file)) => (file.query, file.matcher),
            (None, None) => (Query::parse(text)?, Matcher::new(&query, places)?),
        };
        conditions.extend(file);
        Ok(Self { query, matcher, is_pattern, filter, conditions, has_syntax })
    }
}

/// Splits at spaces that are outside quotes.
fn pieces(typed: &str) -> impl Iterator<Item = &str> {
    let mut is_quoted = false;
    let parts = typed.split(move |character: char| {
        is_quoted ^= super::query::QUOTES.contains(&character);
        character.is_whitespace() && !is_quoted
    });
    parts.filter(|piece| !piece.is_empty())
}

/// `None` if this is no filter, or its value means nothing.
fn apply(
    db: &Connection,
    name: &str,
    value: &str,
    options: &mut SearchOptions,
    filter: &mut SessionFilter,
) -> Result<Option<()>> {
    let lower = value.to_lowercase();
    let day = || {
        let date: jiff::civil::Date = value.parse().ok()?;
        Some(date.to_zoned_datetime(jiff::tz::TimeZone::system()).ok()?.timestamp().as_millisecond())
    };
    Ok(match name {
        _ if value.is_empty() => None,
        "agent" => {
            let named = lower
                .parse()
                .ok()
                .or_else(|| Agent::ALL.iter().copied().find(|agent| agent.name().starts_with(&lower)));
            named.map(|agent| filter.agent = Some(agent))
        }
        "in" | "workspace" => {
            let named = db.maybe("SELECT id FROM workspaces WHERE name = ? COLLATE NOCASE", [value])?;
            named.map(|workspace| filter.workspace_id = Some(workspaces::public_id(workspace)))
        }
        "is" => lower.parse::<LifecycleFilter>().ok().map(|lifecycle| filter.lifecycle = Some(lifecycle)),
        "after" => day().map(|start| filter.after = Some(start)),
        "before" => day().map(|start| filter.before = Some(start)),
        "role" => lower.parse::<SearchRole>().ok().map(|role| options.role = Some(role)),
        "output" => matches!(&*lower, "yes" | "no").then(|| options.tool_output = Some(lower == "yes")),
        // `file:///…` is a URL that someone is looking for.
        "file" => (!value.starts_with("//")).then(|| options.file = Some(value.to_owned())),
        _ => None,
    })
}
