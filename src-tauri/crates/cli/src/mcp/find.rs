//! The tools that find conversations.

use std::path::Path;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use threadkeep_model::api::*;
use threadkeep_model::{Lifecycle, text};

use super::excerpt::{self, line};
use super::history::{History, describe};
use super::tools::{Answer, Request};

const BYTES_BEFORE_MATCH: usize = 120;
const SNIPPET_BYTES: usize = 400;
const PROJECTS_PER_PAGE: usize = 100;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Search {
    /// Words that must all occur in one message or title. "Quotes" make a phrase, and -word excludes. Across
    /// conversations these narrow it: agent:codex, after:2026-01-31, before:2026-03-01, role:user, file:main.rs
    query: String,
    /// List every matching message of this conversation instead, newest first.
    conversation: Option<String>,
    /// Only this project: its name, or an absolute folder in it, such as your working directory.
    project: Option<String>,
    /// 10 by default, up to 30.
    limit: Option<u32>,
    /// `next_cursor` of the previous answer to the same query.
    cursor: Option<String>,
}

impl Request for Search {
    const NAME: &str = "search_conversations";
    const DESCRIPTION: &str = "Search the user's past AI conversations, from every agent and project: prompts, \
        replies, reasoning, tool calls and their output. Matches words, not meanings, so use a few distinctive ones, \
        such as an identifier or part of an error. Returns the best hit of each conversation. For its context, give \
        the hit's `conversation` to read_conversation, with its `message` as `around`.";

    fn answer(self, history: &History) -> Answer {
        let page = history.client.search(SearchParams {
            query: self.query,
            filter: filter(history, self.project.as_deref())?,
            target: self.conversation.map(|id| history.session(&id)).transpose()?.map(|session| session.target),
            limit: Some(self.limit.unwrap_or(10).min(30)),
            cursor: self.cursor,
            ..Default::default()
        })?;
        // The query itself can ask for the trash.
        let visible = page.hits.iter().filter(|hit| hit.lifecycle != Lifecycle::Trashed);
        // A conversation may be purged between the search and the reading of its hit.
        let hits: Vec<_> = visible.filter_map(|hit| show_hit(history, hit).ok()).collect();
        Ok(json!({ "next_cursor": page.next.filter(|_| !hits.is_empty()), "hits": hits }))
    }
}

fn show_hit(history: &History, hit: &SearchHit) -> Answer {
    let mut shown = describe(&history.client.get_session(TargetParams { target: hit.target.clone() })?);
    shown["subagent_of"] = json!(hit.parent);
    if let Some((message, place)) = hit.message_id.as_ref().zip(hit.place.as_ref()) {
        // The hit's own snippet may begin or end inside a secret.
        let start = (place.offset as usize).saturating_sub(BYTES_BEFORE_MATCH);
        let snippet = excerpt::read(history, &hit.target, message, place.part, start..start + SNIPPET_BYTES)?;
        shown["match"] = json!({
            "message": message, "role": place.message_kind.role(), "rewound": place.retracted,
            "part": place.part, "offset": start, "snippet": text::one_line(&snippet.text, usize::MAX),
        });
    }
    Ok(shown)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListConversations {
    /// Only this project: its name, or an absolute folder in it, such as your working directory.
    project: Option<String>,
    /// Only this agent: claude-code, codex, reasonix, gemini-cli, opencode, chatgpt, claude-ai or threadkeep.
    agent: Option<String>,
    /// List the archived conversations instead of the active ones.
    archived: Option<bool>,
    /// 20 by default, up to 50.
    limit: Option<u32>,
    /// `next_cursor` of the previous answer.
    cursor: Option<String>,
}

impl Request for ListConversations {
    const NAME: &str = "list_conversations";
    const DESCRIPTION: &str = "List the user's past AI conversations, latest activity first, with their ids, titles \
        and folders. Use it for questions such as \"what did I last work on here?\". To find a topic, use \
        search_conversations.";

    fn answer(self, history: &History) -> Answer {
        let filter = SessionFilter {
            lifecycle: Some(if self.archived == Some(true) {
                LifecycleFilter::Archived
            } else {
                LifecycleFilter::Active
            }),
            agent: self
                .agent
                .map(|name| name.parse().map_err(|known| format!("Unknown agent; {known}")))
                .transpose()?,
            ..filter(history, self.project.as_deref())?
        };
        let limit = Some(self.limit.unwrap_or(20).min(50));
        let page =
            history.client.list_sessions(ListSessions { filter, limit, cursor: self.cursor, ..Default::default() })?;
        Ok(json!({ "conversations": page.sessions.iter().map(describe).collect::<Value>(), "next_cursor": page.next }))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListProjects {
    /// `next_offset` of the previous answer.
    offset: Option<u32>,
}

impl Request for ListProjects {
    const NAME: &str = "list_projects";
    const DESCRIPTION: &str = "List the projects that the conversations are grouped in, with their folders and \
        counts. A name or folder from here narrows search_conversations and list_conversations.";

    fn answer(self, history: &History) -> Answer {
        let (projects, offset) = (history.projects()?, self.offset.unwrap_or(0) as usize);
        let show = |(workspace, archived): &(Workspace, u32)| {
            let (name, folder) = (line(&workspace.name), workspace.root.as_deref().map(line));
            json!({ "name": name, "folder": folder, "active": workspace.sessions, "archived": archived })
        };
        Ok(json!({
            "projects": projects.iter().skip(offset).take(PROJECTS_PER_PAGE).map(show).collect::<Value>(),
            "next_offset": Some(offset + PROJECTS_PER_PAGE).filter(|&next| next < projects.len()),
        }))
    }
}

fn filter(history: &History, project: Option<&str>) -> Answer<SessionFilter> {
    let Some(project) = project else { return Ok(SessionFilter::default()) };
    let workspaces: Vec<_> = history.projects()?.into_iter().map(|(workspace, _)| workspace).collect();
    let mut named = workspaces.iter().filter(|workspace| workspace.name.to_lowercase() == project.to_lowercase());
    let holds =
        |workspace: &&Workspace| workspace.root.as_ref().is_some_and(|root| Path::new(project).starts_with(root));
    let innermost = || workspaces.iter().filter(holds).max_by_key(|workspace| workspace.root.as_ref().map(String::len));
    let workspace = named.next().or_else(innermost).ok_or("There is no such project. list_projects shows them.")?;
    if named.next().is_some() {
        return Err("Several projects have that name. Give its folder instead.".into());
    }
    Ok(SessionFilter { workspace_id: Some(workspace.workspace_id.clone()), ..Default::default() })
}
