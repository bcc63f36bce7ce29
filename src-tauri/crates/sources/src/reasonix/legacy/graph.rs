//! The shape of a schema 2 log: its heads and how its messages link up, without their text.

use std::collections::HashMap;

use super::entry::{Entry, Schema};
use crate::ReadError;
use crate::reading::log::Log;
use crate::reasonix::places::MAIN_HEAD;

#[derive(Default)]
pub struct Graph {
    /// `main` is the first.
    pub heads: Vec<Head>,
    pub nodes: Vec<Node>,
    pub index: HashMap<String, usize>,
    /// The record that replaces a message's.
    pub patches: HashMap<String, String>,
    pub redactions: HashMap<String, String>,
    head_index: HashMap<String, usize>,
    selected: Option<usize>,
}

#[derive(Default)]
pub struct Head {
    pub id: String,
    pub name: Option<String>,
    pub forked_from: Option<String>,
    pub is_retired: bool,
    pub leaf: Option<usize>,
    pub system_message: Option<String>,
    last_active: u64,
}

pub struct Node {
    pub id: String,
    pub head: usize,
    /// Always an earlier node, so no chain has a cycle.
    parent: Option<usize>,
}

impl Graph {
    /// Reads the whole log and rewinds it.
    pub fn scan(log: &mut Log) -> Result<Self, ReadError> {
        let mut graph = Self::default();
        graph.head(MAIN_HEAD);
        log.records(|line, offset| Entry::parse(line, Schema::Graph).map(|entry| graph.apply(&entry, offset)))?;
        log.rewind();
        Ok(graph)
    }

    pub fn find_head(&self, id: &str) -> Option<usize> {
        self.head_index.get(id).copied()
    }

    /// The head that the file's own path and title stand for: `main`, or once that is retired, the current one.
    pub fn primary(&self) -> usize {
        let is_live = |&head: &usize| !self.heads[head].is_retired;
        let most_recent = || (0..self.heads.len()).filter(is_live).max_by_key(|&head| self.heads[head].last_active);
        Some(0).filter(is_live).or(self.selected.filter(is_live)).or_else(most_recent).unwrap_or(0)
    }

    /// For each node, whether it is in the history of one of `heads`.
    pub fn reached_from<'a>(&self, heads: impl IntoIterator<Item = &'a Head>) -> Vec<bool> {
        let mut reached = vec![false; self.nodes.len()];
        for head in heads {
            let mut next = head.leaf;
            while let Some(node) = next.filter(|&node| !reached[node]) {
                reached[node] = true;
                next = self.nodes[node].parent;
            }
        }
        reached
    }

    fn apply(&mut self, entry: &Entry, offset: u64) {
        let record = || entry.messages().first().map(|record| record.get().to_owned());
        match &*entry.r#type {
            "message" if !self.index.contains_key(&*entry.id) => {
                let head = self.head(entry.head());
                let parent = self.node_or_leaf(&entry.parent, head);
                self.move_leaf(head, Some(self.nodes.len()), offset);
                self.index.insert(entry.id.to_string(), self.nodes.len());
                self.nodes.push(Node { id: entry.id.to_string(), head, parent });
            }
            "fork" if !entry.new_head.is_empty() && self.find_head(&entry.new_head).is_none() => {
                let (origin, head) = (self.head(entry.head()), self.head(&entry.new_head));
                self.move_leaf(head, self.node_or_leaf(&entry.from, origin), offset);
                self.heads[head].name = entry.name.non_empty();
                self.heads[head].forked_from = Some(entry.head().to_owned());
                self.heads[head].system_message = self.heads[origin].system_message.clone();
            }
            "rewind" => {
                let head = self.head(entry.head());
                self.move_leaf(head, self.node_or_leaf(&entry.to, head), offset);
            }
            "select" => self.selected = self.find_head(entry.head()),
            "retire" => self.head_mut(entry.head()).is_retired = true,
            "rename" => self.head_mut(entry.head()).name = entry.name.non_empty(),
            "system" => self.head_mut(entry.head()).system_message = record(),
            "patch" => self.patches.extend(record().map(|record| (entry.target.to_string(), record))),
            "redact" => {
                let targets = entry.targets.iter().flat_map(|targets| &targets.0);
                let replaced =
                    targets.filter_map(|(id, records)| Some((id.clone(), records.first()?.get().to_owned())));
                self.redactions.extend(replaced);
            }
            _ => {}
        }
    }

    /// A message that the log has lost is bridged, so that the ones before it stay in the history.
    fn node_or_leaf(&self, id: &str, head: usize) -> Option<usize> {
        self.index.get(id).copied().or(self.heads[head].leaf).filter(|_| !id.is_empty())
    }

    fn move_leaf(&mut self, head: usize, leaf: Option<usize>, offset: u64) {
        (self.heads[head].leaf, self.heads[head].last_active) = (leaf, offset);
    }

    fn head_mut(&mut self, id: &str) -> &mut Head {
        let head = self.head(id);
        &mut self.heads[head]
    }

    fn head(&mut self, id: &str) -> usize {
        self.find_head(id).unwrap_or_else(|| {
            self.head_index.insert(id.to_owned(), self.heads.len());
            self.heads.push(Head { id: id.to_owned(), ..Head::default() });
            self.heads.len() - 1
        })
    }
}
