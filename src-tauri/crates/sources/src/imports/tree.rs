//! Puts a tree of edits and regenerations into reading order.

use std::collections::HashMap;

pub struct Node<'a> {
    pub id: &'a str,
    /// `None` for a root.
    pub parent: Option<&'a str>,
    pub at: Option<i64>,
}

pub struct Visit {
    pub node: usize,
    pub parent: Option<usize>,
    pub is_live: bool,
}

/// Every node once, each abandoned branch before the live one. That ends at `current`, or else at the newest leaf.
pub fn reading_order(nodes: &[Node], current: Option<&str>) -> Vec<Visit> {
    let mut index = HashMap::new();
    let mut by_time: Vec<_> = (0..nodes.len()).filter(|&at| *index.entry(nodes[at].id).or_insert(at) == at).collect();
    by_time.sort_by_key(|&at| nodes[at].at);
    let parents = parents(nodes, &by_time, &index);
    // The last list is of the roots.
    let mut children = vec![Vec::new(); nodes.len() + 1];
    by_time.iter().for_each(|&at| children[parents[at].unwrap_or(nodes.len())].push(at));

    let newest_leaf = || by_time.iter().rfind(|&&at| children[at].is_empty());
    let leaf = current.and_then(|id| index.get(id)).or_else(newest_leaf).copied();
    let mut is_live = vec![false; nodes.len()];
    std::iter::successors(leaf, |&at| parents[at]).for_each(|at| is_live[at] = true);

    let (mut visits, mut pending) = (Vec::with_capacity(by_time.len()), vec![nodes.len()]);
    while let Some(node) = pending.pop() {
        visits.extend(parents.get(node).map(|&parent| Visit { node, parent, is_live: is_live[node] }));
        children[node].sort_by_key(|&child| is_live[child]);
        pending.extend(children[node].iter().rev());
    }
    visits
}

/// A missing parent is replaced by the node before its first child in time. A cycle is cut at its oldest node.
fn parents(nodes: &[Node], by_time: &[usize], index: &HashMap<&str, usize>) -> Vec<Option<usize>> {
    let (mut parents, mut stand_ins) = (vec![None; nodes.len()], HashMap::new());
    for (rank, &at) in by_time.iter().enumerate() {
        let previous = rank.checked_sub(1).map(|rank| by_time[rank]);
        let known = |id| index.get(id).copied().filter(|&parent| parent != at);
        parents[at] = nodes[at].parent.and_then(|id| known(id).or_else(|| *stand_ins.entry(id).or_insert(previous)));
    }
    let mut walked_from = vec![None; nodes.len()];
    for &start in by_time {
        let mut next = Some(start);
        while let Some(at) = next.filter(|&at| walked_from[at].is_none()) {
            (walked_from[at], next) = (Some(start), parents[at]);
        }
        if let Some(entry) = next.filter(|&at| walked_from[at] == Some(start)) {
            let cycle = std::iter::successors(Some(entry), |&at| parents[at].filter(|&parent| parent != entry));
            let oldest = cycle.min_by_key(|&at| (nodes[at].at, at)).unwrap_or(entry);
            parents[oldest] = None;
        }
    }
    parents
}
