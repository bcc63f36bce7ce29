//! Finds the records that a rewind left behind.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::ReadError;
use crate::reading::checkpoint::remember;

const MAX_TIPS: usize = 128;

#[derive(Clone, Copy)]
pub enum Parent {
    Known(u64),
    /// The record does not say, so it follows the one before it.
    Previous,
    /// A prompt that starts the conversation afresh.
    None,
}

/// A record, by the hashes of its ids.
pub struct Node {
    pub id: u64,
    pub parent: Parent,
    /// A prompt, reply or command. Only these decide the branch: results and context live as long as their parent.
    pub is_anchor: bool,
    /// Lines of one response stand or fall together, since parallel tool calls look like branches.
    pub response: Option<u64>,
    /// Its messages in the transcript.
    pub marks: Range<usize>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Tree {
    /// The records at which the conversation can go on without abandoning any other.
    tips: Vec<u64>,
    response: Option<u64>,
    previous: Option<u64>,
    /// Empty in a read from a checkpoint, which only checks that the live branch goes on.
    #[serde(skip)]
    nodes: Vec<Node>,
    #[serde(skip)]
    index: HashMap<u64, usize>,
}

impl Tree {
    pub fn contains(&self, id: u64) -> bool {
        self.index.contains_key(&id) || self.tips.contains(&id)
    }

    pub fn add(&mut self, node: Node) -> Result<(), ReadError> {
        let is_first = self.previous.is_none();
        let parent = match node.parent {
            Parent::Known(parent) => Some(parent),
            Parent::Previous => self.previous,
            Parent::None => None,
        };
        let goes_on = is_first || parent.is_some_and(|parent| self.tips.contains(&parent));
        let sees_all = is_first || !self.nodes.is_empty();
        let is_empty = !node.is_anchor && node.marks.is_empty();
        // With no parent to place it by, it could repeat the id of a rewound record and pass that off as a tip.
        let is_doubtful = if is_empty { matches!(node.parent, Parent::Previous) } else { !goes_on };
        if is_doubtful && !sees_all {
            return Err(ReadError::NeedsFullRead);
        }
        if node.is_anchor && !(goes_on && node.response.is_some() && node.response == self.response) {
            self.tips.clear();
            self.response = node.response;
        }
        if goes_on || node.is_anchor {
            remember(&mut self.tips, node.id, MAX_TIPS);
        }
        self.previous = Some(node.id);
        if sees_all {
            self.index.insert(node.id, self.nodes.len());
            self.nodes.push(node);
        }
        Ok(())
    }

    /// The marks of the records that are off the live branch.
    pub fn abandoned(&self) -> impl Iterator<Item = Range<usize>> {
        let mut is_live = self.live_branch();
        let live_nodes = self.nodes.iter().zip(&is_live).filter(|(_, is_live)| **is_live);
        let responses: HashSet<u64> = live_nodes.filter_map(|(node, _)| node.response).collect();
        for (at, node) in self.nodes.iter().enumerate() {
            is_live[at] |= if node.is_anchor {
                node.response.is_some_and(|response| responses.contains(&response))
            } else {
                let parent = self.parent_of(node).filter(|&parent| parent < at).or(at.checked_sub(1));
                parent.is_none_or(|parent| is_live[parent])
            };
        }
        self.nodes.iter().zip(is_live).filter(|(_, is_live)| !is_live).map(|(node, _)| node.marks.clone())
    }

    /// Walks up from the last anchor. At a lost parent or a cycle it goes on with the record before, so that damage
    /// is never taken for a rewind.
    fn live_branch(&self) -> Vec<bool> {
        let mut is_live = vec![false; self.nodes.len()];
        let mut next = self.nodes.iter().rposition(|node| node.is_anchor);
        let mut earliest = usize::MAX;
        while let Some(at) = next {
            is_live[at] = true;
            earliest = earliest.min(at);
            let node = &self.nodes[at];
            next = match node.parent {
                Parent::None => None,
                _ => self.parent_of(node).filter(|&parent| !is_live[parent]).or(earliest.checked_sub(1)),
            };
        }
        is_live
    }

    fn parent_of(&self, node: &Node) -> Option<usize> {
        let Parent::Known(parent) = node.parent else { return None };
        self.index.get(&parent).copied()
    }
}
