//! `list` and `search`.

use console::style;
use threadkeep_model::api::*;

use super::gather;
use crate::arguments::Filter;
use crate::context::{Context, Outcome};
use crate::terminal;

#[derive(clap::Args)]
pub struct Search {
    #[arg(required = true)]
    pub query: Vec<String>,
    #[command(flatten)]
    pub filter: Filter,
    /// List every matching message of this conversation
    #[arg(long = "in", value_name = "SESSION")]
    pub within: Option<String>,
    /// Also match inside words
    #[arg(long)]
    pub inside_words: bool,
    /// Take the query as a regular expression
    #[arg(long, short = 'e')]
    pub regex: bool,
    /// Latest activity first, instead of best match first
    #[arg(long)]
    pub by_date: bool,
    /// How many; 0 for all
    #[arg(long, short = 'n', default_value_t = 20)]
    pub limit: u32,
}

pub fn list(context: &Context, filter: &Filter, order: Option<SessionOrder>, limit: u32) -> Outcome {
    let filter = context.filter(filter)?;
    let (sessions, next) = gather(limit, |limit, cursor| {
        let params = ListSessions { filter: filter.clone(), order, limit: Some(limit), cursor, ..Default::default() };
        Ok(context.client.list_sessions(params).map(|page| (page.sessions, page.next))?)
    })?;
    let (rows, has_more) = (context.session_rows(&sessions)?, next.is_some());
    context.print(&SessionPage { sessions, next }, |_| rows)?;
    mention_more(context, has_more);
    Ok(())
}

pub fn search(context: &Context, search: &Search) -> Outcome {
    let Context { client, .. } = context;
    let params = SearchParams {
        query: search.query.join(" "),
        filter: context.filter(&search.filter)?,
        target: search.within.as_deref().map(|name| context.target(name)).transpose()?,
        options: SearchOptions {
            inside_words: Some(search.inside_words),
            regex: Some(search.regex),
            ..Default::default()
        },
        order: search.by_date.then_some(SearchOrder::Date),
        ..Default::default()
    };
    let find = || -> Outcome<SearchPage> {
        let (mut complete, mut terms, mut invalid_regex) = (true, Vec::new(), false);
        let (hits, next) = gather(search.limit, |limit, cursor| {
            let page = client.search(SearchParams { limit: Some(limit), cursor, ..params.clone() })?;
            (complete, terms, invalid_regex) = (complete && page.complete, page.terms, page.invalid_regex);
            Ok((page.hits, page.next))
        })?;
        Ok(SearchPage { hits, next, complete, terms, invalid_regex })
    };
    let mut page = find()?;
    // The index is behind, or this very search found it damaged.
    if !page.complete && client.sync_status(NoParams {})?.indexing.is_some() {
        context.catch_up("Indexing", || client.sync(NoParams {}).map(drop))?;
        page = find()?;
    }
    if page.invalid_regex {
        eprintln!("That is no regular expression, so it was taken as text.");
    }
    if page.hits.is_empty() && !context.json {
        eprintln!("Nothing found.");
    }
    context.print(&page, |page| page.hits.iter().map(describe).collect())?;
    mention_more(context, page.next.is_some());
    Ok(())
}

fn mention_more(context: &Context, has_more: bool) {
    if has_more && !context.json {
        eprintln!("There are more; --limit 0 prints all.");
    }
}

fn describe(hit: &SearchHit) -> String {
    let units: Vec<u16> = hit.snippet.encode_utf16().collect();
    let piece = |from: u32, to: u32| terminal::block(&String::from_utf16_lossy(&units[from as usize..to as usize]));
    let (mut snippet, mut at) = (String::new(), 0);
    for span in &hit.highlights {
        snippet += &format!("{}{}", piece(at, span.start), style(piece(span.start, span.end)).red().bold());
        at = span.end;
    }
    let (key, time) =
        (style(terminal::short_key(&hit.target_key)).yellow(), style(terminal::time(hit.updated_at)).dim());
    let title = style(terminal::line(&hit.title)).bold();
    format!("{key}  {time}  {:11}  {title}\n    {snippet}{}", hit.agent, piece(at, units.len() as u32))
}
