//! One session that its agent left in several places when it changed its format.

use std::collections::HashMap;

use super::ids::hash;
use crate::Found;

/// The first session with a key keeps it. A later one becomes its alias if `is_covered(later, first)`; otherwise it
/// may hold messages of its own, and stays a session that the first succeeds.
pub fn fold(all: impl IntoIterator<Item = Found>, is_covered: impl Fn(&Found, &Found) -> bool) -> Vec<Found> {
    let (mut sessions, mut holders) = (Vec::<Found>::new(), HashMap::new());
    for mut found in all {
        let holder = *holders.entry(found.key.clone()).or_insert(sessions.len());
        if let Some(first) = sessions.get_mut(holder) {
            if is_covered(&found, first) {
                first.aliases.push(found.address().into_owned());
                continue;
            }
            found.key = format!("{}@{:016x}", first.key, hash(&found.address()));
            found.facts.successor = Some(first.key.clone());
        }
        sessions.push(found);
    }
    sessions
}
