//! What an agent wrote and which changes were acknowledged, to hold a library to after a fault.

use std::collections::BTreeMap;

use rand::RngExt;
use rand::rngs::StdRng;
use rand::seq::IteratorRandom;
use serde_json::{Value, json};
use threadkeep_testbed::{Claude, Home, append};

use crate::process::{Rpc, run};

#[derive(Debug, Clone, PartialEq)]
struct Row {
    title: String,
    lifecycle: String,
    pinned: bool,
    workspace: String,
    prompts: u64,
}

/// Sessions go by their first prompt, and a copy by its operation id.
type Rows = BTreeMap<String, Row>;

pub struct Change {
    pub method: &'static str,
    pub params: Value,
    name: String,
    /// `None` once it is purged.
    after: Option<Row>,
}

pub struct Ledger {
    pub home: Home,
    pub random: StdRng,
    pub acknowledged: u32,
    agents: BTreeMap<String, Claude>,
    rows: Rows,
    /// By `ref`, the names of copies.
    copies: BTreeMap<String, String>,
    copied: Vec<String>,
    purged: Vec<String>,
    workspaces: Vec<String>,
    count: u32,
}

impl Ledger {
    pub fn new(home: Home, random: StdRng) -> Self {
        // A title that is handed to the agent would survive the loss of ours, and so hide it.
        append(&home.library().join("config.toml"), "deliver_titles = false\n");
        let mut rpc = Rpc::start(&home);
        let mut create = |name| {
            let made = rpc.call("create_workspace", json!({ "name": name, "root": format!("/work/{name}") }));
            made["workspaceId"].as_str().unwrap().to_owned()
        };
        let workspaces = vec![create("shop"), create("other"), create("third")];
        assert!(rpc.finish());
        let (agents, rows, copies, copied, purged) = Default::default();
        Self { home, random, acknowledged: 0, agents, rows, copies, copied, purged, workspaces, count: 0 }
    }

    /// The agent starts a session, and goes on with an older one.
    pub fn work(&mut self, turns: u32) {
        if let Some((name, agent)) = self.agents.iter_mut().choose(&mut self.random) {
            agent.turn("more", &words(&mut self.random, 200));
            self.rows.get_mut(name).unwrap().prompts += 1;
        }
        self.count += 1;
        let name = format!("zq{}planted", self.count);
        let mut agent = self.home.claude(self.count, "shop", &[&name]);
        (0..turns).for_each(|_| drop(agent.turn("more", &words(&mut self.random, 150))));
        let (title, workspace, prompts) = (name.clone(), self.workspaces[0].clone(), u64::from(turns) + 1);
        self.rows.insert(name.clone(), Row { title, lifecycle: "active".into(), pinned: false, workspace, prompts });
        self.agents.insert(name, agent);
    }

    pub fn choose(&mut self) -> Change {
        self.count += 1;
        let (name, row) = self.rows.iter().choose(&mut self.random).unwrap();
        let (mut name, mut row, fresh) = (name.clone(), row.clone(), format!("made{}", self.count));
        let mut params = json!({ "target": self.target(&name) });
        let is_original = self.agents.contains_key(&name);
        let method = match (row.lifecycle.as_str(), self.random.random_range(0..6)) {
            ("trashed", 0..4) if self.rows.len() > 2 => {
                return Change { method: "purge_session", params, name, after: None };
            }
            ("trashed", _) | ("archived", 0..3) => {
                row.lifecycle = "active".into();
                "restore_session"
            }
            ("archived", _) | (_, 0) => {
                row.lifecycle = "trashed".into();
                "delete_session"
            }
            (_, 1) => {
                row.lifecycle = "archived".into();
                "archive_session"
            }
            (_, 2) => {
                row.workspace = self.workspaces.iter().choose(&mut self.random).unwrap().clone();
                params["workspaceId"] = row.workspace.clone().into();
                "move_session"
            }
            (_, 3) if is_original => {
                (params["operationId"], name, row.pinned) = (fresh.clone().into(), fresh, false);
                "copy_session"
            }
            (_, 4) => {
                (row.pinned, params["pinned"]) = (!row.pinned, (!row.pinned).into());
                "pin_session"
            }
            _ => {
                (params["title"], row.title) = (fresh.clone().into(), fresh);
                "set_title"
            }
        };
        Change { method, params, name, after: Some(row) }
    }

    #[track_caller]
    pub fn acknowledge(&mut self, change: Change, reply: &Value) {
        let result = reply.get("result").unwrap_or_else(|| panic!("{}: {reply}", change.method));
        if change.method == "copy_session" {
            self.copies.insert(result["ref"]["sessionId"].as_str().unwrap().into(), change.name.clone());
        }
        self.acknowledged += 1;
        self.take(change);
    }

    #[track_caller]
    pub fn change(&mut self, rpc: &mut Rpc) {
        let change = self.choose();
        let reply = rpc.reply(change.method, change.params.clone());
        self.acknowledge(change, &reply);
    }

    /// Every acknowledged change is there, no session is doubled, and a change with no answer is whole or absent.
    #[track_caller]
    pub fn verify(&mut self, unanswered: Option<Change>) {
        let mut rpc = Rpc::start(&self.home);
        rpc.call("sync", json!({}));
        let sessions = rpc.call("list_sessions", json!({ "lifecycle": "all", "limit": 500 }))["sessions"].take();
        let mut found = Rows::new();
        for session in sessions.as_array().unwrap() {
            let text = |field: &str| session[field].as_str().unwrap().to_owned();
            let name = match session["target"]["ref"]["sessionId"].as_str().filter(|_| session["sourcePath"].is_null())
            {
                Some(id) => {
                    let late = || unanswered.as_ref().expect("a copy that nobody asked for").name.clone();
                    self.copies.entry(id.into()).or_insert_with(late).clone()
                }
                None => text("preview"),
            };
            let (title, lifecycle, workspace) = (text("title"), text("lifecycle"), text("workspaceId"));
            let (pinned, prompts) = (session["pinned"] == true, session["userMessages"].as_u64().unwrap());
            let earlier = found.insert(name, Row { title, lifecycle, pinned, workspace, prompts });
            assert!(earlier.is_none(), "doubled: {session}");
        }
        if let Some(change) = unanswered.filter(|change| found.get(&change.name) == change.after.as_ref()) {
            self.take(change);
        }
        assert_eq!(found, self.rows);
        for name in self.agents.keys().sample(&mut self.random, 3) {
            let page = rpc.call("search", json!({ "query": name, "target": self.target(name) }));
            assert_eq!(page["hits"].as_array().unwrap().len(), 2, "{name}");
        }
        assert!(rpc.finish());
        assert_eq!(run(&self.home, &["check"]), "The library is sound.\n");
    }

    /// Of those purged sessions of which no copy was ever made.
    pub fn assert_purged_text_is_gone(&self) {
        for word in &self.purged {
            assert_eq!(self.home.traces_of(word), [""; 0], "{word}");
        }
    }

    fn take(&mut self, Change { method, params, name, after }: Change) {
        if method == "copy_session" {
            let original = self.agents.iter().find(|(_, agent)| json!(agent.target()) == params["target"]).unwrap().0;
            self.copied.push(original.clone());
        }
        match after {
            Some(row) => drop(self.rows.insert(name, row)),
            None => {
                self.rows.remove(&name);
                if self.agents.remove(&name).is_some() && !self.copied.contains(&name) {
                    self.purged.push(name);
                }
            }
        }
    }

    fn target(&self, name: &str) -> Value {
        match self.agents.get(name) {
            Some(agent) => json!(agent.target()),
            None => {
                let (id, _) = self.copies.iter().find(|(_, copy)| *copy == name).unwrap();
                json!({ "ref": { "hostId": "local", "sessionId": id } })
            }
        }
    }
}

/// Text that compresses badly, so that it takes space and time.
pub fn words(random: &mut StdRng, count: u32) -> String {
    (0..count).map(|_| format!("w{:x} ", random.random_range(0..40_000))).collect()
}
