//! Events that may match, grouped by session.

use std::collections::HashMap;

pub struct Candidates {
    pub session: i64,
    pub score: f32,
    best: i64,
    others: Vec<i64>,
}

impl Candidates {
    /// The best first, then in storage order, which is the cheapest to verify.
    pub fn events(&mut self) -> impl Iterator<Item = i64> {
        let others = std::iter::once_with(|| {
            self.others.sort_unstable();
            self.others.iter().copied()
        });
        std::iter::once(self.best).chain(others.flatten())
    }
}

#[derive(Default)]
pub struct Grouping {
    groups: Vec<Candidates>,
    by_session: HashMap<i64, usize>,
    last: usize,
}

impl Grouping {
    pub fn add(&mut self, session: i64, event: i64, score: f32) {
        // Neighbouring documents nearly always share their session.
        if self.groups.get(self.last).is_none_or(|group| group.session != session) {
            self.last = *self.by_session.entry(session).or_insert(self.groups.len());
        }
        match self.groups.get_mut(self.last) {
            None => self.groups.push(Candidates { session, score, best: event, others: Vec::new() }),
            Some(group) if score > group.score => {
                group.score = score;
                group.others.push(std::mem::replace(&mut group.best, event));
            }
            Some(group) => group.others.push(event),
        }
    }

    pub fn by_session(self) -> HashMap<i64, Candidates> {
        self.groups.into_iter().map(|candidates| (candidates.session, candidates)).collect()
    }

    /// Best score first.
    pub fn ranked(mut self) -> Vec<Candidates> {
        self.groups.sort_unstable_by(|a, b| b.score.total_cmp(&a.score).then(b.best.cmp(&a.best)));
        self.groups
    }
}
